//! Narrows down the elements on which a query is tried.
//!
//! Each query is a pass over the tree, so an aspect with advice for each line or name would take quadratic
//! time. A *clue* is something that an index can look up, and that every match has. XPath still decides.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::aspect::{Construct, Pattern, Pointcut, Selector};
use crate::promela::{Kind, Node, NodeId, Symbol};
use crate::semantics::Model;

pub(super) enum Clue {
    /// The first and the last of the lines on which it may start.
    Lines(u32, u32),
    /// It has this word outside the statements in it, or stands for that in some way.
    Word(String),
    /// It is inside something that has one of these clues.
    Inside(Vec<Clue>),
}

fn word(pattern: &Pattern) -> Option<Vec<Clue>> {
    let is_word = pattern.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_word.then(|| vec![Clue::Word(pattern.text.clone())])
}

/// Each match has one of these clues. `None` if nothing is known of its matches.
pub(super) fn of(pointcut: &Pointcut) -> Option<Vec<Clue>> {
    match &pointcut.selector {
        Selector::Lines(first, last) => Some(vec![Clue::Lines(*first, *last)]),
        Selector::Construct(
            Construct::Assign
            | Construct::Set
            | Construct::Get
            | Construct::Decl
            | Construct::Label
            | Construct::Goto
            | Construct::Call
            | Construct::Run
            | Construct::Proctype,
            Some(pattern),
        )
        | Selector::Channel { channel: Some(pattern), .. } => word(pattern),
        Selector::WithoutScoped(inner) | Selector::Contains(inner, _) => of(inner),
        Selector::Inside(outer) => Some(vec![Clue::Inside(of(outer)?)]),
        Selector::All(operands) => {
            let is_wide =
                |clues: &Vec<Clue>| clues.iter().any(|clue| matches!(clue, Clue::Inside(_)));
            operands.iter().filter_map(of).min_by_key(is_wide)
        }
        Selector::Any(operands) => {
            let clues: Option<Vec<_>> = operands.iter().map(of).collect();
            Some(clues?.into_iter().flatten().collect())
        }
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct ClueIndex {
    by_line: BTreeMap<u32, Vec<NodeId>>,
    by_word: FxHashMap<Symbol, Vec<NodeId>>,
    /// These may stand for any word: through a macro, a parameter of an inline, or a channel variable.
    indirect: Vec<NodeId>,
}

fn is_selectable(node: Node<'_>) -> bool {
    node.is_join_point() || matches!(node.kind(), Kind::Block | Kind::Empty)
}

impl ClueIndex {
    pub fn of(model: &Model) -> Self {
        let code = &model.code;
        let mut index = Self::default();
        for node in code.root().subtree() {
            if node.is_join_point() {
                for position in node.positions() {
                    index.by_line.entry(position.line).or_default().push(node.id);
                }
            }
            let Some(name) = node.name_index().or(node.is(Kind::Const).then(|| node.range().start))
            else {
                continue;
            };
            let mut outwards = std::iter::once(node).chain(node.ancestors());
            let Some(owner) = outwards.find(|outer| is_selectable(*outer)) else { continue };
            let lexeme = code.lexeme(name);
            index.by_word.entry(lexeme.symbol).or_default().push(owner.id);
            let holds_channels = || {
                let decl = node.kind().is_reference().then(|| model.names().resolve(node));
                decl.flatten()
                    .is_some_and(|decl| model.channels().received_by(decl).next().is_some())
            };
            if !code.store.origins.is_written(lexeme.origin) || holds_channels() {
                index.indirect.push(owner.id);
            }
        }
        index.indirect.dedup();
        index
    }

    /// The nodes that may have one of the clues.
    pub fn candidates(&self, model: &Model, clues: &[Clue]) -> Vec<NodeId> {
        let mut found = Vec::new();
        for clue in clues {
            match clue {
                Clue::Lines(first, last) => {
                    let lines = self.by_line.range(first..).take_while(|(line, _)| *line <= last);
                    found.extend(lines.flat_map(|(_, nodes)| nodes));
                }
                Clue::Inside(clues) => {
                    let outer = self.candidates(model, clues).into_iter();
                    found.extend(outer.flat_map(|id| model.code.node(id).ids()).map(NodeId));
                }
                Clue::Word(word) => {
                    let symbol = model.code.store.symbols.find(word.as_bytes());
                    found.extend(
                        symbol.and_then(|own| self.by_word.get(&own)).into_iter().flatten(),
                    );
                }
            }
        }
        if clues.iter().any(|clue| matches!(clue, Clue::Word(_))) {
            found.extend(&self.indirect);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
