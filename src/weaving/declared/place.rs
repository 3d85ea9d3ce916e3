//! Where each declared unit goes.
//!
//! Data and inlines go in front of the model's first process, where all advice sees them, or behind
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
    /// The names of data that must go behind `first`, each with its lexeme.
    pub late: FxHashMap<Symbol, u32>,
}

/// For a unit that goes behind the model, its rank there. A claim can name any process.
pub fn goes_last(unit: Node<'_>) -> Option<u8> {
    match unit.kind() {
        Kind::Proctype | Kind::Init => Some(1),
        Kind::Ltl | Kind::Never | Kind::Trace | Kind::Notrace => Some(2),
        _ => None,
    }
}

/// The words that a unit is written with, and those of the macros among them.
fn vocabulary(unit: Node<'_>, codes: &[&Code]) -> FxHashSet<Symbol> {
    let (code, lexemes) = (unit.code, unit.lexemes());
    let site = lexemes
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
        let (units, end): (Vec<_>, _) = (code.root().children().collect(), code.lexeme_count());
        let start = |position: usize| units.get(position).map_or(end, |unit| unit.range().start);
        let behind = |offset: u32| {
            start(units.partition_point(|unit| unit.lexemes()[0].site.start < offset))
        };
        let first = start(units.iter().take_while(|unit| !unit.kind().is_process()).count());
        // An `mtype` in front of the model's would change the numbers of its symbols.
        let behind_symbols =
            units.iter().rposition(|unit| unit.is(Kind::Mtype)).map_or(0, |last| start(last + 1));
        let mut known_from: FxHashMap<Symbol, u32> = FxHashMap::default();
        for (position, &unit) in units.iter().enumerate().filter(|(_, unit)| !unit.is(Kind::Inline))
        {
            known_from.extend(
                defined_by(unit).filter_map(Node::name).map(|name| (name, start(position + 1))),
            );
        }
        let mut placement = Self { first, ..Self::default() };
        for unit in globals.iter().flat_map(|snippet| snippet.code.root().children()) {
            let need = |word: Symbol| {
                // The body of an inline is read where it is called, but its macros are replaced here.
                let declared = known_from.get(&word).copied().filter(|_| !unit.is(Kind::Inline));
                declared.max(code.preprocessed.macros.last_change(word).map(behind))
            };
            let needs = vocabulary(unit, &codes).into_iter().filter_map(need);
            let index =
                needs.chain(unit.is(Kind::Mtype).then_some(behind_symbols)).fold(first, u32::max);
            if goes_last(unit).is_none() {
                let names = || defined_by(unit).filter_map(Node::name).map(|name| (name, index));
                known_from.extend(names());
                placement.late.extend(names().filter(|_| index > first));
            }
            placement.units.push((goes_last(unit).map_or(index, |_| end), unit));
        }
        placement.units.sort_by_key(|(index, unit)| (*index, goes_last(*unit)));
        placement
    }
}
