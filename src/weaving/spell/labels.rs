//! Changes to labels and remote references in pieces that are already spelt.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Speller;
use crate::promela::{Code, Kind, Node, Symbol, sym};
use crate::semantics::Model;
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::pieces::{Piece, Run};

/// The names of a proctype and of one of its labels, as in `P@L`.
pub type RemoteLabel = (Symbol, Symbol);

/// Each `P@L` in `code`, in order.
pub fn remote_references(code: &Code) -> impl Iterator<Item = (Node<'_>, RemoteLabel)> {
    code.root()
        .subtree_of(&[Kind::Remote])
        .filter(|node| node.operator() == sym::AT)
        .filter_map(|remote| Some((remote, (remote.subject()?.base().name()?, remote.name()?))))
}

/// The second copy of a part of the model, whose labels need new names.
pub struct SecondCopy<'a> {
    original: Node<'a>,
    first_piece: usize,
}

/// A label or a `goto` in a run, with the name that it has there.
struct Mention<'a> {
    node: Node<'a>,
    lexeme: u32,
    name: Symbol,
}

impl<'a> SecondCopy<'a> {
    /// The copy is all that is written from now on.
    pub fn begin(out: &Speller<'a>, original: Node<'a>) -> Self {
        Self { original, first_piece: out.pieces.list.len() }
    }

    /// The labels that the copy defines, each with its present name.
    pub fn labels(&self, out: &Speller<'a>) -> Vec<(Node<'a>, Symbol)> {
        let mut labels = Vec::new();
        for piece in &out.pieces.list[self.first_piece..] {
            if let Piece::Copy(run) = piece {
                let defined = self.mentions(run, Kind::Label);
                labels.extend(defined.into_iter().map(|label| (label.node, label.name)));
            }
        }
        labels
    }

    /// Renames the labels of the copy, and its jumps to them.
    pub fn rename(self, out: &mut Speller<'a>, new_names: &FxHashMap<Symbol, Symbol>) {
        if new_names.is_empty() {
            return;
        }
        for piece in &mut out.pieces.list[self.first_piece..] {
            let Piece::Copy(run) = piece else { continue };
            let earlier = run.renames.as_deref().unwrap_or_default();
            let mut renames: BTreeMap<u32, Symbol> = earlier.iter().copied().collect();
            for kind in [Kind::Label, Kind::Goto] {
                for mention in self.mentions(run, kind) {
                    if let Some(&name) = new_names.get(&mention.name) {
                        renames.insert(mention.lexeme, name);
                    }
                }
            }
            run.renames = Some(renames.into_iter().collect());
        }
    }

    fn mentions(&self, run: &Run<'a>, kind: Kind) -> Vec<Mention<'a>> {
        let is_original = std::ptr::eq(run.code, self.original.code);
        let owner = if is_original { self.original } else { run.code.root() };
        let mut mentions = Vec::new();
        for node in owner.subtree().filter(|node| node.is(kind)) {
            if let Some(lexeme) = node.name_index()
                && run.range.contains(&lexeme)
            {
                let name = run.renamed(lexeme).unwrap_or(run.code.lexeme(lexeme).symbol);
                mentions.push(Mention { node, lexeme, name });
            }
        }
        mentions
    }
}

/// An inline and its caller can have a label of one name, until advice has the call written out. This gives
/// such labels distinct names in each process that `has_advice`.
pub fn tell_namesakes_apart<'a>(
    out: &mut Speller<'a>,
    model: &'a Model,
    names: &FreshNames<'a>,
    has_advice: impl Fn(Node<'a>) -> bool,
) {
    let code = &model.code;
    let new_names = model.jumps().distinct_names(|label| names.like(code.node(label).keyword()));
    let mut by_lexeme = BTreeMap::new();
    for (id, name) in new_names {
        let mention = code.node(id);
        if mention.process().is_some_and(&has_advice) {
            by_lexeme.extend(mention.name_index().map(|lexeme| (lexeme, name)));
        }
    }
    for piece in &mut out.pieces.list {
        if let Piece::Copy(run) | Piece::Repeat(run) = piece
            && std::ptr::eq(run.code, code)
            && by_lexeme.range(run.range.clone()).next().is_some()
        {
            let mut renames = BTreeMap::from_iter(
                by_lexeme.range(run.range.clone()).map(|(at, name)| (*at, *name)),
            );
            renames.extend(run.renames.as_deref().unwrap_or_default().iter().copied());
            run.renames = Some(renames.into_iter().collect());
        }
    }
}

/// Turns each `P@L` into `(P@L || P@L_w1)`, for each copy that the label has.
pub fn widen_remote_references<'a>(
    out: &mut Speller<'a>,
    copies: &FxHashMap<RemoteLabel, Vec<Symbol>>,
) {
    if copies.is_empty() {
        return;
    }
    let mut references_by_code: FxHashMap<*const Code, Vec<(Node<'a>, RemoteLabel)>> =
        FxHashMap::default();
    for piece in std::mem::take(&mut out.pieces.list) {
        let (run, same_kind): (_, fn(Run<'a>) -> Piece<'a>) = match &piece {
            Piece::Copy(run) => (run, Piece::Copy),
            Piece::Repeat(run) => (run, Piece::Repeat),
            _ => {
                out.pieces.push(piece);
                continue;
            }
        };
        let references = references_by_code.entry(run.code).or_insert_with(|| {
            remote_references(run.code).filter(|(_, label)| copies.contains_key(label)).collect()
        });
        let is_in_place = matches!(piece, Piece::Copy(_)) && std::ptr::eq(run.code, out.model);
        let mut written = run.range.start;
        let first = references.partition_point(|(reference, _)| reference.range().start < written);
        for (reference, label) in &references[first..] {
            let range = reference.range();
            if range.end > run.range.end {
                break;
            }
            // A reference can stand in the index of another, which is already written.
            if range.start < written {
                continue;
            }
            if written < range.start {
                out.pieces.push(same_kind(run.part(written..range.start)));
            }
            if is_in_place {
                out.pieces.push(Piece::Gap(range.start));
            }
            written = range.end;
            disjunction(out, run.part(range), &copies[label]);
        }
        if written < run.range.end {
            out.pieces.push(same_kind(run.part(written..run.range.end)));
        }
    }
}

fn disjunction<'a>(out: &mut Speller<'a>, reference: Run<'a>, copies: &[Symbol]) {
    let without_label = reference.part(reference.range.start..reference.range.end - 1);
    out.origin = Some(reference.code.lexeme(reference.range.start).origin);
    out.words(&[sym::OPEN_PAREN]);
    out.pieces.push(Piece::Repeat(reference));
    for &copy in copies {
        out.words(&[sym::OR]);
        out.pieces.push(Piece::Repeat(without_label.clone()));
        out.words(&[copy]);
    }
    out.words(&[sym::CLOSE_PAREN]);
}
