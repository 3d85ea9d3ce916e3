//! Labels on a statement that gets advice in front of it.
//!
//! The label stays in front of the advice, so that a jump runs it. A label that also marks the wait
//! at the statement gets a copy there, and each `P@L` then asks for either.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{At, Context, Enclosure, Guard, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Code, Kind, Node, Symbol, sym};
use crate::semantics::plain_select_width;
use crate::weaving::pieces::{Piece, Run};
use crate::weaving::snippet::Snippet;

/// A proctype and one of its labels.
type Target = (Symbol, Symbol);

#[derive(Default)]
pub(super) struct Labels {
    remote: Option<FxHashSet<Target>>,
    copies: FxHashMap<Target, Vec<Symbol>>,
}

fn remote_labels(code: &Code) -> impl Iterator<Item = (Node<'_>, Target)> {
    let remotes =
        code.root().subtree().filter(|node| node.is(Kind::Remote) && node.operator() == sym::AT);
    remotes.filter_map(|remote| Some((remote, (remote.subject()?.base().name()?, remote.name()?))))
}

/// Whether Spin gives a label on `node` to the loop that it makes of it, behind the first assignment.
pub(super) fn labels_its_loop(node: Node<'_>) -> bool {
    node.is(Kind::For) || (node.is(Kind::Select) && plain_select_width(node).is_none())
}

impl<'a> Planner<'a, '_> {
    fn is_remote(&mut self, target: Target) -> bool {
        let codes = std::iter::once(&self.model.code)
            .chain(self.reader.snippets.all().map(|snippet| &snippet.code));
        self.labels
            .remote
            .get_or_insert_with(|| {
                codes.flat_map(remote_labels).map(|(_, target)| target).collect()
            })
            .contains(&target)
    }

    /// Whether a label says something about a process that waits there.
    pub(super) fn marks_wait(&mut self, label: Node<'a>) -> bool {
        let target = label.process().and_then(Node::name).zip(label.name());
        label.label_kind().is_some() || target.is_some_and(|target| self.is_remote(target))
    }

    /// Writes a copy of each label.
    pub(super) fn copy_labels(&mut self, labels: &[Node<'a>], usage: Use<'a>, context: Context) {
        for &label in labels {
            let Some(name) = label.name() else { continue };
            let is_inside = label
                .ancestors()
                .skip(1)
                .any(|outer| matches!(outer.kind(), Kind::Atomic | Kind::DStep));
            if context.enclosure != Enclosure::None && !is_inside && label.is_liveness_label() {
                let reason = format!(
                    "the label `{}` would have to move inside `atomic`, where it does not count",
                    label.name_text()
                );
                self.refuse(usage, usage.point, &reason, "advise the whole `atomic` block");
            }
            let copy = self.reader.fresh_name(name);
            if let Some(process) = label.process().and_then(Node::name) {
                self.labels.copies.entry((process, name)).or_default().push(copy);
            }
            self.words(&[copy, sym::COLON]);
        }
    }

    /// Gives new names to the labels in the pieces from `first` on, which copy `whole`.
    pub(super) fn rename_labels_from(&mut self, first: usize, whole: Node<'a>) {
        let mut pieces = self.pieces.list.split_off(first);
        let mut copies: FxHashMap<Symbol, Symbol> = FxHashMap::default();
        let named = |run: &Run<'a>, kind: Kind| -> Vec<(Node<'a>, u32, Symbol)> {
            let code = run.code;
            let owner = if std::ptr::eq(code, whole.code) { whole } else { code.root() };
            let names = owner
                .subtree()
                .filter(|node| node.is(kind))
                .filter_map(|node| Some((node, node.name_index()?)));
            let name = |(node, index)| {
                (node, index, run.renamed(index).unwrap_or(code.lexeme(index).symbol))
            };
            names.filter(|(_, index)| run.range.contains(index)).map(name).collect()
        };
        for piece in &pieces {
            let Piece::Copy(run) = piece else { continue };
            for (label, _, name) in named(run, Kind::Label) {
                let copy = self.reader.fresh_name(name);
                if let (Entry::Vacant(slot), process) =
                    (copies.entry(name), label.process().and_then(Node::name))
                {
                    slot.insert(copy);
                    process.into_iter().for_each(|process| {
                        self.labels.copies.entry((process, name)).or_default().push(copy)
                    });
                }
            }
        }
        for piece in pieces.iter_mut().filter(|_| !copies.is_empty()) {
            let Piece::Copy(run) = piece else { continue };
            let mut renames: BTreeMap<u32, Symbol> =
                run.renames.iter().flat_map(|known| known.iter().copied()).collect();
            let mentions = [Kind::Label, Kind::Goto].into_iter().flat_map(|kind| named(run, kind));
            renames
                .extend(mentions.filter_map(|(_, index, name)| Some((index, *copies.get(&name)?))));
            run.renames = Some(renames.into_iter().collect());
        }
        self.pieces.list.append(&mut pieces);
    }

    /// Spin takes a label at the start of a block only on a `do`, which advice may put in second place.
    pub(super) fn keep_label_from_start(&mut self, at: &At<'a>, has_before: bool, guard: Guard) {
        let replacing =
            self.uses_at(at, Timing::Around).into_iter().find(|&usage| {
                let keeps_start =
                    |snippet: &Snippet| {
                        snippet.code.root().steps().next().is_some_and(|first| {
                            first.is(Kind::Do) || snippet.hole(first).is_some()
                        })
                    };
                usage.is_atomic() || !self.snippet(usage).is_some_and(keeps_start)
            });
        match replacing {
            Some(usage) if guard != Guard::No => self.refuse(
                usage,
                at.node,
                "its label would be on a guard, which Spin does not take",
                "advise the options of the loop",
            ),
            None if !has_before => {}
            _ => self.words(&[sym::SKIP, sym::SEMICOLON]),
        }
    }

    /// Writes the labels of a statement and its plain `before` advice.
    pub(super) fn before_labelled(
        &mut self,
        at: &At<'a>,
        labels: Range<u32>,
        before: &[Use<'a>],
        spot: &mut Spot<'a>,
    ) {
        let (node, context) = (at.node, spot.context);
        let keeps_labels = labels_its_loop(node);
        let mut marks = std::mem::take(&mut spot.entry.marks);
        if !keeps_labels {
            self.copy(at, labels.clone());
            self.gap(at, super::sequence::start(node).max(labels.end));
            marks.extend(node.labels().filter(|_| !labels.is_empty()));
        }
        let is_labelled = !labels.is_empty();
        marks.retain(|&label| self.marks_wait(label));
        self.note_steps(before, context);
        if marks.is_empty() {
            self.advise(before, context);
        } else {
            self.advise_as_one_step(before, context);
            self.pieces.list.pop_if(|last| matches!(last, Piece::Seam));
        }
        let is_written = before
            .iter()
            .any(|&usage| self.snippet(usage).is_some_and(|snippet| !snippet.is_empty()));
        if is_written {
            self.gap(at, super::sequence::start(node).max(labels.end));
            // The first step of a loop that Spin makes cannot carry a label, and cannot block.
            self.copy_labels(if keeps_labels { &[] } else { &marks }, before[0], context);
            // Spin moves an escape into a labelled `atomic`, so the label must not leave it bare.
            if marks.is_empty() && is_labelled && node.is(Kind::Unless) {
                let label = self.fresh("label");
                self.words(&[label, sym::COLON]);
            }
            spot.entry.opens_block = false;
            spot.entry.is_leading = false;
        }
        spot.entry.marks = marks;
        if keeps_labels {
            self.copy(at, labels);
        }
    }

    /// Leaves no unmarked state between a label and its copy.
    fn advise_as_one_step(&mut self, uses: &[Use<'a>], context: Context) {
        let snippets: Vec<_> = uses.iter().filter_map(|&usage| self.snippet(usage)).collect();
        let steps: usize = snippets
            .iter()
            .map(|snippet| {
                snippet.code.root().subtree().filter(|node| node.kind().is_step()).count()
            })
            .sum();
        if steps <= 1 || context.enclosure != Enclosure::None {
            return self.advise(uses, context);
        }
        self.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
        self.advise(uses, Context { enclosure: Enclosure::Atomic, ..context });
        self.words(&[sym::CLOSE_BRACE, sym::SEMICOLON]);
    }

    /// The plan, with each `P@L` widened to the copies of `L`.
    pub(super) fn finish(mut self) -> Vec<Piece<'a>> {
        let pieces = std::mem::take(&mut self.pieces.list);
        if self.labels.copies.is_empty() {
            return pieces;
        }
        let mut widened: FxHashMap<*const Code, Vec<(Node<'a>, Target)>> = FxHashMap::default();
        for piece in pieces {
            let (Piece::Copy(run) | Piece::Repeat(run)) = &piece else {
                self.pieces.push(piece);
                continue;
            };
            let copies = &self.labels.copies;
            let remotes = widened.entry(run.code).or_insert_with(|| {
                remote_labels(run.code).filter(|(_, target)| copies.contains_key(target)).collect()
            });
            let like = |run| {
                if matches!(piece, Piece::Copy(_)) { Piece::Copy(run) } else { Piece::Repeat(run) }
            };
            let mut start = run.range.start;
            let first = remotes.partition_point(|(remote, _)| remote.range().start < start);
            for &(remote, target) in remotes[first..]
                .iter()
                .take_while(|(remote, _)| remote.range().end <= run.range.end)
            {
                if remote.range().start >= start {
                    self.pieces.list.extend(
                        (start < remote.range().start)
                            .then(|| like(run.part(start..remote.range().start))),
                    );
                    self.widen(run, remote, target, matches!(piece, Piece::Copy(_)));
                    start = remote.range().end;
                }
            }
            self.pieces
                .list
                .extend((start < run.range.end).then(|| like(run.part(start..run.range.end))));
        }
        self.pieces.list
    }

    fn widen(&mut self, run: &Run<'a>, remote: Node<'a>, target: Target, is_in_place: bool) {
        let range = remote.range();
        self.origin = Some(run.code.lexeme(range.start).origin);
        if is_in_place && std::ptr::eq(run.code, &self.model.code) {
            self.pieces.push(Piece::Gap(range.start));
        }
        self.words(&[sym::OPEN_PAREN]);
        self.pieces.push(Piece::Repeat(run.part(range.clone())));
        for copy in self.labels.copies[&target].clone() {
            self.words(&[sym::OR]);
            self.pieces.push(Piece::Repeat(run.part(range.start..range.end - 1)));
            self.words(&[copy]);
        }
        self.words(&[sym::CLOSE_PAREN]);
    }
}
