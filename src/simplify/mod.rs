//! Finds what a search can leave out of a model without changing its verdict.
//!
//! A [`Plan`] has the facts: which values can still matter at each point (`liveness`), which steps need
//! no state before them (`joins`), and which processes are interchangeable (`twins`). Two things act on
//! a plan. `spin::extension` has pan apply it to each state that it stores, and `text` rewrites the model.

mod cells;
mod effects;
mod joins;
mod liveness;
#[cfg(test)]
mod tests;
mod text;
mod twins;

use serde::{Deserialize, Serialize};

pub use cells::{Cell, CellId, Cells, Element};
pub use joins::Joins;
pub use liveness::Liveness;
pub use text::{Purpose, rewritten};

use crate::promela::{Kind, Node};
use crate::semantics::flow::Flow;
use crate::semantics::{Independence, Model, Watch};

/// The words for these are part of the JSON output and of stored results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rewrite {
    /// A variable is 0 wherever no run can use its value. This is sound for every search.
    Reset,
    /// A variable on which nothing depends is left out. This is sound for every search.
    Drop,
    /// An independent step is taken together with the one before it. This is sound unless the search
    /// is fair, or can count steps.
    Join,
    /// The reduction takes steps for local whose globals are private or constant. This is sound
    /// where joining is.
    Private,
    /// States that differ only in which of some identical processes is where count as one. This is
    /// sound for a safety search without a claim.
    Symmetry,
}

impl Rewrite {
    pub fn word(self) -> &'static str {
        match self {
            Self::Reset => "reset",
            Self::Drop => "drop",
            Self::Join => "join",
            Self::Private => "private",
            Self::Symmetry => "symmetry",
        }
    }
}

pub struct Plan<'a> {
    pub model: &'a Model,
    /// These are the processes, without the claims. The lists below have the same order.
    pub flows: Vec<Flow<'a>>,
    pub cells: Cells<'a>,
    pub liveness: Liveness,
    /// There are none if the search can tell when a step is taken.
    pub joins: Option<Vec<Joins>>,
    /// Whether the instances of each process are interchangeable.
    pub are_twins: Vec<bool>,
    /// These globals are private to one process, or constant. There are none without joins.
    pub unshared: Vec<Node<'a>>,
}

impl<'a> Plan<'a> {
    /// The error says why the model cannot be simplified at all.
    pub fn of(model: &'a Model, watch: Watch) -> Result<Self, &'static str> {
        let root = model.code.root();
        if root.has_any(&[Kind::CCode, Kind::CExpr, Kind::CState]) {
            return Err("its embedded C may use any variable");
        }
        let mut flows = Flow::all(model);
        flows.retain(|flow| flow.process.kind().is_runnable());
        let cells = Cells::of(model);
        let liveness = Liveness::of(model, &flows, &cells, watch)
            .ok_or("it has too many statements and variables")?;
        let mut joins = None;
        let mut unshared = Vec::new();
        if model.hides_independent_steps(&flows, watch) {
            let unused = liveness.unused_references.clone();
            let independence = Independence::ignoring(model, &flows, watch, unused);
            joins = Some(joins::find(model, &flows, &independence, watch));
            unshared.extend(cells.globals().filter(|decl| independence.is_unshared(*decl)));
        }
        let are_twins = twins::find(model, &flows, watch, &liveness);
        Ok(Self { model, flows, cells, liveness, joins, are_twins, unshared })
    }

    /// The rewrites that change anything in this model.
    pub fn rewrites(&self) -> Vec<Rewrite> {
        let Liveness { live, observed, used, .. } = &self.liveness;
        let is_dead_somewhere = |position: usize, cell| live[position].iter().any(|set| !set[cell]);
        let can_be_reset = |cell: CellId| {
            let owner = self.cells.list[cell].variable().process();
            let may_use =
                |position: &usize| owner.is_none_or(|own| own == self.flows[*position].process);
            let mut users = (0..self.flows.len()).filter(may_use);
            !observed[cell] && users.all(|position| is_dead_somewhere(position, cell))
        };
        let joins = || self.flows.iter().zip(self.joins.iter().flatten());
        let has_join = joins().any(|(flow, joins)| {
            let mut releasing = flow.steps.iter().filter(|step| !step.keeps_control);
            releasing.any(|step| step.to.is_some_and(|to| joins.is_joined[to]))
        });
        let is_used = |decl: &Node<'_>| self.cells.of_variable(*decl).any(|cell| used[cell]);
        let found = [
            (Rewrite::Reset, used.ones().any(can_be_reset)),
            (Rewrite::Drop, !used.is_full()),
            (Rewrite::Join, has_join),
            (Rewrite::Private, self.unshared.iter().any(is_used)),
            (Rewrite::Symmetry, self.are_twins.contains(&true)),
        ];
        found.into_iter().filter(|(_, applies)| *applies).map(|(rewrite, _)| rewrite).collect()
    }
}
