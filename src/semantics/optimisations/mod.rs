//! Where Spin's own optimisations can lose a run of this model, and what keeps them from it.
//!
//! Spin tells local steps from global ones by their text, and is wrong about some (`locality`). Its
//! partial order reduction and its statement merging both rest on that (`steps`). Some features let a
//! model see what either of them changes (`observers`), and Spin's analysis of variables overlooks
//! some of their uses (`variables`).

mod locality;
mod observers;
mod steps;
mod variables;

pub use super::independence::Watch;
pub use locality::Merging;

use super::flow::Flow;
use super::{Model, has_preemption};
use crate::promela::preprocess::Line;
use crate::promela::{Kind, Node};
use crate::source::Span;

#[derive(Clone)]
pub struct Hazard<'a> {
    pub node: Node<'a>,
    /// What Spin gets wrong, as a sentence about the node.
    pub cause: String,
    pub remedy: Remedy,
}

impl Hazard<'_> {
    /// Where it is written. The step that ends a process is its closing brace.
    pub fn span(&self) -> Span {
        if !self.node.kind().is_process() {
            return self.node.site();
        }
        let code = self.node.code;
        let end = self.node.range().end;
        code.store.sources.visible(code.span(end - 1..end))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The reduction is to take the steps on these lines for global.
    Share(Vec<Line>),
    NoReduction,
    NoMerging,
    /// Variables that Spin takes for dead are to keep their values.
    NoResets,
    /// Variables that Spin takes for unread are to stay in the state.
    NoHiding,
    /// Steps that Spin takes for equal are each to have their own code.
    NoCaching,
}

impl Remedy {
    /// The flag of `spin -a` that is the remedy. The others are a matter of pan's reduction.
    pub fn spin_flag(&self) -> Option<&'static str> {
        match self {
            Self::Share(_) | Self::NoReduction => None,
            Self::NoResets => Some("-o1"),
            Self::NoHiding => Some("-o2"),
            Self::NoMerging => Some("-o3"),
            Self::NoCaching => Some("-o5"),
        }
    }
}

impl Model {
    /// Whether a search cannot tell when an independent step is taken, so that it may be taken at once.
    pub fn hides_independent_steps<'a>(&'a self, flows: &[Flow<'a>], watch: Watch) -> bool {
        let is_claim = |unit: &Node<'_>| matches!(unit.kind(), Kind::Ltl | Kind::Never);
        let mut claims = self.code.root().children().filter(is_claim);
        !watch.is_fair()
            && !has_preemption(&self.code)
            && !observers::is_unoptimised(self)
            && observers::hazards(self, flows, watch).is_empty()
            && claims.all(|claim| !watch.includes(claim) || claim.ignores_stuttering())
    }
}

/// The hazards of each of some searches.
pub fn hazards<'a>(model: &'a Model, watches: &[Watch]) -> Vec<Vec<Hazard<'a>>> {
    let flows = Flow::all(model);
    let of_variables = variables::hazards(model, &flows);
    let of_search = |&watch: &Watch| {
        let mut found = observers::hazards(model, &flows, watch);
        if found.is_empty() && !observers::is_unoptimised(model) {
            found = steps::hazards(model, &flows, watch);
        }
        found.extend_from_slice(&of_variables);
        found
    };
    watches.iter().map(of_search).collect()
}
