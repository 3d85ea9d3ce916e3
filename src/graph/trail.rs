//! Finds a counterexample of `weave check` in the graph.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Graph;
use crate::spin::{Reason, Trail};

/// A path from the initial state.
pub struct Walk {
    pub title: String,
    pub edges: Vec<usize>,
    /// The index of the first edge that repeats for ever.
    pub cycle_start: Option<usize>,
}

impl Graph {
    /// A check merges statements, so a trail leaves out some that a process has no choice about.
    fn can_pass_over(&self, trail: &Trail, place: usize, (pid, transition): (u32, usize)) -> bool {
        let step = &self.transitions[transition];
        trail.steps[..place].last().is_some_and(|(last, _)| *last == pid)
            && self.leaving(step.proctype, step.from).count() == 1
    }

    /// The place in the trail after an edge, if that can follow at `place`.
    fn follow(&self, trail: &Trail, mut place: usize, edge: usize) -> Option<usize> {
        for &(pid, transition) in &self.route(edge).steps {
            match trail.steps.get(place) {
                Some(next) if *next == (pid, self.transitions[transition].id) => place += 1,
                // The failure may lie inside an `atomic`.
                None if self.route(edge).failure.is_some()
                    && place > 0
                    && trail.steps[place - 1].0 == pid =>
                {
                    break;
                }
                _ if self.can_pass_over(trail, place, (pid, transition)) => {}
                _ => return None,
            }
        }
        Some(place)
    }

    /// `reason` is why the check failed.
    pub fn walk(&self, trail: &Trail, reason: Reason, title: String) -> Option<Walk> {
        let mut queue = VecDeque::from([(0, 0)]);
        let mut entries = FxHashMap::default();
        let mut last = None;
        while let Some(here @ (state, place)) = queue.pop_front() {
            let has_failed = |&(_, edge): &(_, usize)| self.route(edge).failure.is_some();
            let is_end = match reason {
                Reason::InvalidEnd => self.is_deadlock(state),
                Reason::Assertion if !trail.ends_in_claim => {
                    entries.get(&here).is_some_and(has_failed)
                        || self.states[state].failure.is_some()
                }
                _ => true,
            };
            // A trail can end with the step that was tried in vain.
            if is_end
                && place + usize::from(self.states[state].failure.is_some()) >= trail.steps.len()
            {
                last = Some(here);
                break;
            }
            for edge in self.states[state].edges.clone() {
                let next =
                    self.follow(trail, place, edge).map(|place| (self.edges[edge].to, place));
                if let Some(next) =
                    next.filter(|next| *next != (0, 0) && !entries.contains_key(next))
                {
                    entries.insert(next, (here, edge));
                    queue.push_back(next);
                }
            }
        }
        let mut path =
            Vec::from_iter(std::iter::successors(entries.get(&last?), |(earlier, _)| {
                entries.get(earlier)
            }));
        path.reverse();
        let cycle_start = trail.cycle_start.map(|start| {
            path.iter()
                .rposition(|((_, place), _)| *place <= start && start < trail.steps.len())
                .unwrap_or(path.len())
        });
        Some(Walk { title, edges: path.into_iter().map(|(_, edge)| *edge).collect(), cycle_start })
    }
}
