//! The states from which a failure cannot be escaped, and the runs of rules that always lead to one.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::Space;

/// A longer run of rules explains nothing, and this keeps the time linear in the path.
const LONGEST_RUN: usize = 6;
/// After following this many moves, no further run is looked at.
const MOST_WORK: usize = 50_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plant {
    /// It takes any step that leads towards the failure.
    Hostile,
    /// It takes a step that escapes, if it has one.
    Helpful,
}

/// A state is lost if it is bad, if all its moves lead to lost ones, or if a hostile plant has one that does.
pub fn lost_states(space: &Space, plant: Plant) -> Vec<bool> {
    let mut earlier = vec![Vec::new(); space.moves.len()];
    for (from, moves) in space.moves.iter().enumerate() {
        for &(action, to) in moves {
            earlier[to].push((from, plant == Plant::Hostile && !space.actions[action].is_rule()));
        }
    }
    let mut is_lost = space.is_bad.clone();
    let mut escapes = Vec::from_iter(space.moves.iter().map(Vec::len));
    let mut pending = Vec::from_iter((0..is_lost.len()).filter(|state| is_lost[*state]));
    while let Some(state) = pending.pop() {
        for &(from, is_forced) in &earlier[state] {
            escapes[from] -= 1;
            if !is_lost[from] && (is_forced || escapes[from] == 0) {
                is_lost[from] = true;
                pending.push(from);
            }
        }
    }
    is_lost
}

/// The rules that lead to a state that is not lost at least once.
pub fn safe_rules(space: &Space, is_lost: &[bool]) -> FxHashSet<usize> {
    let safe = space.moves.iter().flatten().filter(|(_, to)| !is_lost[*to]);
    let actions = FxHashSet::from_iter(safe.map(|(action, _)| *action));
    actions.into_iter().flat_map(|action| &space.actions[action].rules).copied().collect()
}

/// Tells whether runs of rules are *safe somewhere*: some path fires them in a row, with only steps of the
/// plant between, and the last leads to a state that is not lost.
struct Runs<'a> {
    space: &'a Space,
    is_lost: &'a [bool],
    /// A long path has the same runs again and again.
    known: FxHashMap<&'a [usize], usize>,
    work: usize,
}

impl<'a> Runs<'a> {
    /// How many of these rules, from the first, are safe somewhere.
    fn safe_length(&mut self, rules: &'a [usize]) -> usize {
        if let Some(&length) = self.known.get(rules) {
            return length;
        }
        let length = if self.work > MOST_WORK { rules.len() } else { self.follow(rules) };
        self.known.insert(rules, length);
        length
    }

    fn follow(&mut self, rules: &[usize]) -> usize {
        let Space { moves, actions, .. } = self.space;
        let mut is_reached = vec![true; moves.len()];
        for (length, rule) in rules.iter().enumerate() {
            self.work += moves.len() + self.space.edges();
            let reached = moves.iter().zip(&is_reached).filter(|(_, is_reached)| **is_reached);
            let possible = reached.flat_map(|(moves, _)| moves);
            let own = possible.filter(|(action, _)| actions[*action].rules.contains(rule));
            let mut pending = Vec::from_iter(own.map(|(_, to)| *to));
            if pending.iter().all(|state| self.is_lost[*state]) {
                return length;
            }
            is_reached.fill(false);
            while let Some(state) = pending.pop() {
                if !std::mem::replace(&mut is_reached[state], true) {
                    let plant =
                        moves[state].iter().filter(|(action, _)| !actions[*action].is_rule());
                    pending.extend(plant.map(|(_, to)| *to));
                }
            }
        }
        rules.len()
    }
}

/// The runs of two or more `rules` that are safe nowhere, while each shorter run inside them is safe somewhere.
pub fn unsafe_runs(space: &Space, is_lost: &[bool], rules: &[usize]) -> Vec<Range<usize>> {
    let mut runs = Runs { space, is_lost, known: FxHashMap::default(), work: 0 };
    let mut found = Vec::new();
    let mut bound = rules.len();
    for start in (0..rules.len()).rev() {
        bound = bound.min(start + LONGEST_RUN);
        let end = start + runs.safe_length(&rules[start..bound]);
        if end < bound {
            found.push(start..end + 1);
            bound = end;
        }
    }
    found.into_iter().rev().filter(|run| run.len() > 1).collect()
}
