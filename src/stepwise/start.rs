//! The state in which the loops of a model start: the first, or that in which `init` has set all up.

use rustc_hash::FxHashMap;

use super::form::{Form, Obstacle};
use super::system::{Unfit, symbol_values};
use super::{Invariant, PartExplorer, harness};
use crate::semantics::Model;
use crate::spin::explore::{Explored, Layout, Snapshot};

const LONGEST_SET_UP: usize = 100_000;

pub struct Start {
    pub layout: Layout,
    values: Box<[i32]>,
}

impl Start {
    pub fn find(
        model: &Model,
        form: &Form<'_>,
        invariant: &Invariant,
        explorer: &PartExplorer<'_>,
    ) -> Result<Self, Unfit> {
        let Explored { automata, mut log } =
            explorer.explore(&harness::at_rest(model, form), LONGEST_SET_UP)?;
        let start = Self { layout: automata.layout, values: log.states.pop().unwrap_or_default() };
        let Some(init) = form.starter else { return Ok(start) };

        let layout = &start.layout;
        let is_one_run = log.edges.len() == log.states.len()
            && log.edges.iter().all(|edge| edge.to == edge.from + 1);
        let has_ended = start
            .snapshot()
            .processes
            .iter()
            .all(|own| layout.proctypes[own.proctype] != "init" || own.is_at_valid_end);
        let fails =
            !log.failures.is_empty() || log.routes.iter().any(|route| route.failure.is_some());
        let places = FxHashMap::from_iter(layout.globals.iter().map(|own| &*own.name).zip(0..));
        let symbols = symbol_values(layout);
        let is_bad =
            log.states.iter().any(|values| invariant.breach(&places, &symbols, values).is_some());
        let what = if !is_one_run || !has_ended {
            "an `init` that makes choices, or does not end"
        } else if fails || is_bad {
            "an `init` that fails before it has set all up"
        } else {
            return Ok(start);
        };
        Err(Unfit::Obstacles(vec![Obstacle::of_shape(what, init)]))
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        self.layout.snapshot(&self.values).unwrap_or_default()
    }
}
