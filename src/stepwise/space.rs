//! A graph in which bad states are not expanded, and what a search of it comes to.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::cancel::Cancel;
use crate::promela::NodeId;
use crate::source::Span;

/// One kind of step.
pub struct Action {
    pub name: String,
    pub span: Span,
    /// The same for one option in several processes.
    pub option: NodeId,
    /// These fire in it, in this order. A step of the plant has none.
    pub rules: Vec<usize>,
}

impl Action {
    pub fn is_rule(&self) -> bool {
        !self.rules.is_empty()
    }
}

/// An action, and the state that it leads to.
pub type Move = (usize, usize);

/// States are numbered breadth first, from 0.
#[derive(Default)]
pub struct Space {
    pub actions: Vec<Action>,
    pub moves: Vec<Vec<Move>>,
    pub is_bad: Vec<bool>,
    /// The state before each, and the action from there.
    entries: Vec<Option<(usize, usize)>>,
    /// If not, the states past the limit are missing.
    pub is_whole: bool,
}

impl Space {
    /// `next` gives the moves of a state, or `None` if that is bad. Also gives the states.
    pub fn search<S: Hash + Eq>(
        actions: Vec<Action>,
        initial: S,
        limit: usize,
        cancel: &Cancel,
        mut next: impl FnMut(&S) -> Option<Vec<(usize, S)>>,
    ) -> (Self, IndexSet<S, FxBuildHasher>) {
        let mut space = Self { actions, entries: vec![None], ..Self::default() };
        let mut states = IndexSet::from_iter([initial]);
        while let Some(state) = states
            .get_index(space.moves.len())
            .filter(|_| states.len() <= limit && !cancel.is_cancelled())
        {
            let found = next(state);
            let from = space.moves.len();
            space.is_bad.push(found.is_none());
            let moves = found.into_iter().flatten().map(|(action, state)| {
                let (to, is_new) = states.insert_full(state);
                space.entries.extend(is_new.then_some(Some((from, action))));
                (action, to)
            });
            let moves = moves.collect();
            space.moves.push(moves);
        }
        space.is_whole = space.moves.len() == states.len();
        (space, states)
    }

    /// A shortest one.
    pub fn path(&self, state: usize) -> Vec<Move> {
        let states = std::iter::successors(Some(state), |state| Some(self.entries[*state]?.0));
        Vec::from_iter(states.filter_map(|state| Some((self.entries[state]?.1, state))))
            .into_iter()
            .rev()
            .collect()
    }

    /// Whether a step of the plant can be taken.
    pub fn is_open_to_plant(&self, state: usize) -> bool {
        self.moves[state].iter().any(|(action, _)| !self.actions[*action].is_rule())
    }

    pub fn states(&self) -> usize {
        self.entries.len()
    }

    pub fn edges(&self) -> usize {
        self.moves.iter().map(Vec::len).sum()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Fails,
    Deadlock,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// A variable leaves its range.
    Range,
    /// An option blocks after its guard, so that other processes see half of it.
    Blocking,
}

pub struct Answer {
    pub verdict: Verdict,
    pub message: String,
    pub notes: Vec<String>,
    pub space: Space,
    pub path: Vec<Move>,
    /// The names and values in each state of the path, from the initial one on.
    pub values: Vec<Vec<(String, String)>>,
    /// `None` if it is not known.
    pub is_deadlock_free: Option<bool>,
    /// Empty if the whole graph was searched.
    pub kept: Vec<String>,
    /// Some states count as bad only because the parts cannot tell what follows them.
    pub(super) gap: Option<Gap>,
    /// For each process, its different steps on the kept variables.
    pub projected: Vec<usize>,
}

impl Answer {
    pub(super) fn new(verdict: Verdict, message: impl Into<String>, space: Space) -> Self {
        let (notes, path, values, kept, projected) = Default::default();
        Self {
            verdict,
            message: message.into(),
            notes,
            space,
            path,
            values,
            is_deadlock_free: None,
            gap: None,
            kept,
            projected,
        }
    }
}
