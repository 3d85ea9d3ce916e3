//! Which rules of a description occur in some case. One that never does checks nothing.

use rustc_hash::FxHashSet;

use super::cases::Cell;
use super::compose::Composed;
use crate::source::Diagnostic;

/// Where each rule that was seen starts.
#[derive(Default)]
pub struct Coverage(FxHashSet<u32>);

impl Coverage {
    pub fn of(composed: &Composed) -> Self {
        let nodes = composed.nodes.iter();
        let codes = nodes.clone().flat_map(|node| &node.assertions).chain(&composed.inits);
        let steps = nodes.flat_map(|node| &node.steps).map(|step| step.span.start);
        Self(steps.chain(codes.map(|code| code.span.start)).collect())
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A class without objects was left out on purpose.
    pub fn warning(&self, cells: &[Cell]) -> Option<Diagnostic> {
        let has_objects = |class: usize| {
            cells.iter().any(|cell| cell.count > 0 && cell.world.ids(class).next().is_some())
        };
        let classes = cells.first()?.world.description.classes.iter().enumerate();
        let rules = classes.filter(|(index, _)| has_objects(*index)).flat_map(|(_, class)| {
            let assertions = class.assertions.iter().map(|(_, code)| code.span);
            class.transitions.iter().map(|transition| transition.span).chain(assertions)
        });
        let mut unseen = rules.filter(|span| !self.0.contains(&span.start)).peekable();
        unseen.peek()?;
        let warning = Diagnostic::warning("some rules occur in no case, so they check nothing");
        Some(unseen.fold(warning, Diagnostic::at))
    }
}
