//! Finds a smallest set of rules without which the invariant holds.
//!
//! Such a set has a rule of each path to a failure. So a set that still fails is extended by each rule of
//! one such path in turn, breadth first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::Rule;
use super::space::Space;
use crate::cancel::Cancel;
use crate::promela::NodeId;

/// Past these, the sets of two or more rules are not all tried.
const MOST_MOVES: usize = 100_000_000;
const MOST_SEARCHES: usize = 60;

type Set = BTreeSet<usize>;

pub struct Removal {
    pub rules: Vec<usize>,
    /// Without them, the model gets to a state in which nothing moves, and it has none with them.
    pub stalls: bool,
    /// If not, a smaller set may do.
    pub is_smallest: bool,
    /// So many other options are never taken without them.
    idled: usize,
    states: usize,
}

pub enum Outcome {
    Found(Removal),
    /// The invariant fails without any rule.
    PlantAlone,
    Unknown,
}

/// What is left of a graph without some rules.
#[derive(Default)]
struct Remainder {
    /// These are the rules on a shortest path to a bad state, if there is one.
    failure: Option<Vec<usize>>,
    stalls: bool,
    taken: FxHashSet<NodeId>,
    states: usize,
}

pub struct Remover<'a> {
    pub space: &'a Space,
    pub rules: &'a [Rule],
    /// This has Spin search the model without these rules.
    pub search_without: &'a dyn Fn(&[usize]) -> Option<Space>,
    pub cancel: &'a Cancel,
}

struct Trials<'a> {
    remover: &'a Remover<'a>,
    whole: Remainder,
    /// Whether a whole cycle may be removed.
    takes_cycles: bool,
    moves: usize,
    searches: usize,
}

/// The search goes on past bad states only if `is_complete`.
fn remainder(space: &Space, rules: &[Rule], removed: &Set, is_complete: bool) -> Remainder {
    let is_left = Vec::from_iter(
        space.actions.iter().map(|action| !action.rules.iter().any(|rule| removed.contains(rule))),
    );
    let mut is_taken = vec![false; is_left.len()];
    let mut entries = vec![None; space.moves.len()];
    let mut pending = VecDeque::from([0]);
    let mut left = Remainder::default();
    while let Some(state) = pending.pop_front() {
        left.states += 1;
        if space.is_bad[state] && left.failure.is_none() {
            let way =
                std::iter::successors(entries[state], |(from, _): &(usize, usize)| entries[*from]);
            left.failure =
                Some(way.flat_map(|(_, action)| &space.actions[action].rules).copied().collect());
            if !is_complete {
                break;
            }
        }
        let mut moves = space.moves[state].iter().filter(|(action, _)| is_left[*action]).peekable();
        left.stalls |= moves.peek().is_none() && !space.is_bad[state];
        for &(action, to) in moves {
            is_taken[action] = true;
            if to != 0 && entries[to].is_none() {
                entries[to] = Some((state, action));
                pending.push_back(to);
            }
        }
    }
    for (action, _) in space.actions.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken) {
        left.taken.insert(action.option);
        left.taken.extend(action.rules.iter().flat_map(|rule| &rules[*rule].options));
    }
    left
}

impl Trials<'_> {
    /// There is no answer if Spin would have to search, and cannot.
    fn without(&mut self, removed: &Set) -> Option<Remainder> {
        let Remover { space, rules, search_without, cancel } = *self.remover;
        cancel.check().ok()?;
        self.moves += space.states() + space.edges();
        let left = remainder(space, rules, removed, false);
        // A path that has none of these rules stays a path, whatever else becomes possible.
        if left.failure.is_some() || !removed.iter().any(|rule| rules[*rule].holds_others_back) {
            return Some(left);
        }
        self.searches += 1;
        if self.searches > 2 * MOST_SEARCHES {
            return None;
        }
        let searched = search_without(&Vec::from_iter(removed.iter().copied()))?;
        Some(remainder(&searched, rules, &Set::new(), false))
    }

    fn may_remove(&self, rule: usize) -> bool {
        self.takes_cycles || !self.remover.rules[rule].is_cycle
    }

    fn is_spent(&self) -> bool {
        self.moves > MOST_MOVES || self.searches > MOST_SEARCHES
    }

    fn removal(&self, removed: &Set, left: &Remainder, is_smallest: bool) -> Removal {
        let own = removed.iter().flat_map(|rule| &self.remover.rules[*rule].options);
        let own = FxHashSet::from_iter(own);
        let idled = self.whole.taken.difference(&left.taken).filter(|option| !own.contains(option));
        Removal {
            rules: removed.iter().copied().collect(),
            stalls: left.stalls && !self.whole.stalls,
            is_smallest,
            idled: idled.count(),
            states: left.states,
        }
    }

    /// All smallest sets, unless there are too many sets to try.
    fn smallest(&mut self) -> Vec<Removal> {
        let mut level = BTreeSet::from([Set::new()]);
        let mut is_smallest = true;
        let mut found = Vec::new();
        while found.is_empty() && !level.is_empty() {
            let mut larger = BTreeSet::new();
            let mut is_settled = true;
            for set in level {
                if set.len() > 1 && self.is_spent() {
                    return found;
                }
                match self.without(&set) {
                    Some(Remainder { failure: Some(path), .. }) => {
                        let path =
                            Set::from_iter(path.into_iter().filter(|rule| self.may_remove(*rule)));
                        larger.extend(path.into_iter().map(|rule| &set | &Set::from([rule])));
                    }
                    Some(left) => found.push(self.removal(&set, &left, is_smallest)),
                    None => is_settled = false,
                }
            }
            is_smallest &= is_settled;
            level = larger;
        }
        found
    }

    /// Removes the last rule of a failing path until there is none, and then puts back what it can.
    fn greedy(&mut self) -> Option<Removal> {
        let mut removed = Set::new();
        let mut left = self.without(&removed)?;
        while let Some(path) = &left.failure {
            removed.insert(*path.iter().find(|rule| self.may_remove(**rule))?);
            left = self.without(&removed)?;
        }
        for rule in removed.clone() {
            let fewer = &removed - &Set::from([rule]);
            if let Some(more) = self.without(&fewer).filter(|more| more.failure.is_none()) {
                (removed, left) = (fewer, more);
            }
        }
        Some(self.removal(&removed, &left, false))
    }
}

impl Remover<'_> {
    /// Of several smallest sets, the best is one that nothing else in the model depends on. The next best
    /// has a rule of the first of `suspects`, or else of the second.
    pub fn best(&self, suspects: [&[usize]; 2]) -> Outcome {
        let Self { space, rules, .. } = *self;
        if remainder(space, rules, &Set::from_iter(0..rules.len()), false).failure.is_some() {
            return Outcome::PlantAlone;
        }
        let whole = remainder(space, rules, &Set::new(), true);
        let mut trials =
            Trials { remover: self, whole, takes_cycles: false, moves: 0, searches: 0 };
        let rank = |removal: &Removal| {
            let is_harmless = removal.idled == 0 && !removal.stalls;
            let is_clear = suspects.map(|own| !removal.rules.iter().any(|rule| own.contains(rule)));
            (!is_harmless, is_clear, removal.stalls, removal.idled, Reverse(removal.states))
        };
        let find = |trials: &mut Trials<'_>| {
            trials.smallest().into_iter().min_by_key(rank).or_else(|| trials.greedy())
        };
        let mut best = find(&mut trials);
        // A cycle is blamed as a whole only if it fails without the rules in it.
        if best.is_none() && rules.iter().any(|rule| rule.is_cycle) {
            best = find(&mut Trials { takes_cycles: true, moves: 0, searches: 0, ..trials });
        }
        best.map_or(Outcome::Unknown, Outcome::Found)
    }
}
