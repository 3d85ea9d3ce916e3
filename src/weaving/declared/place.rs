//! Where each declared unit goes.
//!
//! Data and inlines go in front of the model's first process, where all advice sees them, or after
//! the last thing of the model's that they need. Processes go last, so that the model's keep their pids.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::defined_by;
use crate::promela::{Code, Kind, Node, Symbol, words};
use crate::semantics::Model;
use crate::weaving::snippet::Snippet;

#[derive(Default)]
pub struct Placement<'a> {
    /// Each unit and the lexeme of the model that it goes in front of, in the order of the output.
    pub units: Vec<(u32, Node<'a>)>,
    /// The lexeme in front of which the directives go.
    pub first: u32,
    /// The names of data that must go after `first`, each with its lexeme.
    pub late: FxHashMap<Symbol, u32>,
}

/// For a unit that goes after the model, its rank there. A claim can name any process.
pub fn goes_last(unit: Node<'_>) -> Option<u8> {
    match unit.kind() {
        Kind::Proctype | Kind::Init => Some(1),
        Kind::Ltl | Kind::Never | Kind::Trace | Kind::Notrace => Some(2),
        _ => None,
    }
}

/// The words that a unit is written with, and those of the macros among them.
fn vocabulary(unit: Node<'_>, codes: &[&Code]) -> FxHashSet<Symbol> {
    let code = unit.code;
    let site = unit
        .lexemes()
        .iter()
        .map(|lexeme| lexeme.site)
        .reduce(|first, next| first.to(next))
        .unwrap_or_default();
    let text = &code.preprocessed.flat.bytes[site.range()];
    let mut pending: Vec<_> =
        words(text).filter_map(|word| code.store.symbols.find(&text[word])).collect();
    let mut found = FxHashSet::default();
    while let Some(word) = pending.pop() {
        if found.insert(word) {
            let macros =
                codes.iter().filter_map(|code| code.preprocessed.macros.get(word, u32::MAX));
            pending.extend(macros.flat_map(|defined| &defined.body).map(|token| token.symbol));
        }
    }
    found
}

impl<'a> Placement<'a> {
    pub fn of(model: &'a Model, globals: &[&'a Snippet]) -> Self {
        let code = &model.code;
        let codes: Vec<&Code> = globals.iter().map(|snippet| &snippet.code).chain([code]).collect();
        let units: Vec<_> = code.root().children().collect();
        let end = code.lexeme_count();
        let start = |position: usize| units.get(position).map_or(end, |unit| unit.range().start);
        let first_unit_after = |offset: u32| {
            start(units.partition_point(|unit| unit.lexemes()[0].site.start < offset))
        };
        let first = start(units.iter().take_while(|unit| !unit.kind().is_process()).count());
        let last_mtype = units.iter().rposition(|unit| unit.is(Kind::Mtype));
        // For each name, the lexeme of the model from which it is known.
        let mut known_from: FxHashMap<Symbol, u32> = FxHashMap::default();
        for (position, &unit) in units.iter().enumerate() {
            if !unit.is(Kind::Inline) {
                for name in defined_by(unit).filter_map(Node::name) {
                    known_from.insert(name, start(position + 1));
                }
            }
        }
        let mut placement = Self { first, ..Self::default() };
        for unit in globals.iter().flat_map(|snippet| snippet.code.root().children()) {
            if goes_last(unit).is_some() {
                placement.units.push((end, unit));
                continue;
            }
            let mut index = first;
            for word in vocabulary(unit, &codes) {
                // The body of an inline is read where it is called, but its macros are replaced here.
                if !unit.is(Kind::Inline)
                    && let Some(&known) = known_from.get(&word)
                {
                    index = index.max(known);
                }
                if let Some(offset) = code.preprocessed.macros.last_change(word) {
                    index = index.max(first_unit_after(offset));
                }
            }
            // An `mtype` in front of the model's would change the numbers of its symbols.
            if unit.is(Kind::Mtype)
                && let Some(position) = last_mtype
            {
                index = index.max(start(position + 1));
            }
            for name in defined_by(unit).filter_map(Node::name) {
                known_from.insert(name, index);
                if index > first {
                    placement.late.insert(name, index);
                }
            }
            placement.units.push((index, unit));
        }
        placement.units.sort_by_key(|(index, unit)| (*index, goes_last(*unit)));
        placement
    }

    /// The units that go in front of this lexeme of the model.
    pub fn units_before(&self, lexeme: u32) -> &[(u32, Node<'a>)] {
        let start = self.units.partition_point(|(index, _)| *index < lexeme);
        let end = self.units.partition_point(|(index, _)| *index <= lexeme);
        &self.units[start..end]
    }
}
