//! Rebuilds the state graph from the log of the search.
//!
//! `@d DEPTH` enters a depth, and `@s DEPTH PID PROCTYPE POINT ID` is a step from one, after what that
//! printed (`@p`) and failed (`@f`). `@v` has the values of the `New state` that follows; `Old state` and
//! `Stack state` name a known one. Inside `atomic` or a rendezvous, a depth has no state. `@b DEPTH` goes back
//! to one at which an `atomic` blocks, and which gets a state after all.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Automata, Taken};
use crate::spin::report::Report;

/// All that happens between two states.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Route {
    /// Each a pid and the index of a transition.
    pub steps: Vec<(u32, usize)>,
    pub output: String,
    /// The first assertion that fails, in pan's words.
    pub failure: Option<String>,
    /// The index of its step.
    pub failing_step: usize,
    /// Its last step has no meaning, for this reason. A model with such a step has no graph.
    pub fault: Option<String>,
}

impl Route {
    /// Adds a step that the simulator has taken.
    pub fn push(&mut self, taken: Taken) {
        if self.failure.is_none() && taken.failure.is_some() {
            self.failure = taken.failure;
            self.failing_step = self.steps.len();
        }
        self.steps.push((taken.pid, taken.transition));
        self.output += &taken.output;
        self.fault = taken.fault;
    }
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub route: usize,
}

#[derive(Default)]
pub struct Log {
    pub states: Vec<Box<[i32]>>,
    /// How many all states have.
    pub values: usize,
    pub edges: Vec<Edge>,
    pub routes: IndexSet<Route, FxBuildHasher>,
    /// The states in which something fails that is no step, such as the index in a false guard.
    pub failures: FxHashMap<usize, String>,
    /// For each of those, the id of the transition that was tried.
    pub tried: FxHashMap<usize, Option<u32>>,
}

#[derive(Default)]
struct Level {
    state: Option<usize>,
    /// The steps since the last state.
    run: usize,
    step: Option<(u32, usize)>,
    output: String,
    failure: Option<String>,
}

pub struct LogParser {
    pub log: Log,
    transitions: FxHashMap<[u32; 3], usize>,
    levels: Vec<Level>,
    values: Vec<i32>,
    output: String,
    /// Each with the last state on its way, and its depth and transition.
    failures: Vec<(usize, [Option<u32>; 2], String)>,
    misread: Option<String>,
}

impl LogParser {
    pub fn new(automata: &Automata) -> Self {
        let transitions = automata.indices();
        let (log, levels, values, output, failures, misread) = Default::default();
        Self { log, transitions, levels, values, output, failures, misread }
    }

    /// pan stores no state inside `atomic`, so it follows a loop there for ever. Gives a transition of that.
    pub fn endless_step(&self) -> Option<usize> {
        const LONGEST_RUN: usize = 100_000;
        let [.., earlier, last] = &self.levels[..] else { return None };
        earlier.step.filter(|_| last.run > LONGEST_RUN).map(|(_, transition)| transition)
    }

    /// Tells whether the line is one of the log's.
    pub fn read(&mut self, line: &str) -> bool {
        let understood = match line.split_once(' ').unwrap_or((line, "")) {
            ("@d", depth) => depth.parse().ok().map(|depth| self.enter(depth)),
            ("@b", depth) => depth.parse().ok().map(|depth: usize| self.levels.truncate(depth + 1)),
            ("@s", step) => self.step(step),
            ("@v", values) => values
                .split_ascii_whitespace()
                .try_for_each(|value| value.parse().map(|value| self.values.push(value)))
                .ok(),
            ("@p", text) => {
                self.output += text;
                Some(())
            }
            ("", "") => Some(()),
            ("@f", failure) => self.fail(failure),
            ("\tNew" | "\tOld" | "\tStack", rest) => self.arrive(rest),
            _ => return false,
        };
        self.misread =
            self.misread.take().or_else(|| understood.is_none().then(|| line.trim().into()));
        true
    }

    fn fail(&mut self, text: &str) -> Option<()> {
        let mut parts = text.splitn(3, ' ');
        let step @ [depth, _] = [(); 2].map(|()| parts.next()?.parse::<u32>().ok());
        let state =
            self.levels.iter().take(depth? as usize + 1).rev().find_map(|level| level.state);
        self.failures.push((state.unwrap_or(0), step, parts.next()?.into()));
        Some(())
    }

    /// For what failed without leading to a step.
    fn blame_state(&mut self) {
        for (state, [_, id], text) in self.failures.drain(..) {
            self.log.tried.entry(state).or_insert(id);
            self.log.failures.entry(state).or_insert(text);
        }
    }

    fn enter(&mut self, depth: usize) {
        self.blame_state();
        self.levels.truncate(depth);
        let run = self
            .levels
            .last()
            .filter(|level| level.state.is_none())
            .map_or(0, |level| level.run + 1);
        self.levels.resize_with(depth + 1, || Level { run, ..Level::default() });
    }

    fn step(&mut self, text: &str) -> Option<()> {
        let mut numbers = text.split(' ').map(|number| number.parse::<u32>().ok());
        let [depth, pid, proctype, from, id] = [(); 5].map(|()| numbers.next().flatten());
        let transition = *self.transitions.get(&[proctype?, from?, id?])?;
        self.levels.truncate(depth? as usize + 1);
        let failure = self
            .failures
            .extract_if(.., |(_, own, _)| *own == [depth, id])
            .map(|(.., text)| text)
            .reduce(|first, _| first);
        self.blame_state();
        let level = self.levels.last_mut()?;
        (level.step, level.failure) = (Some((pid?, transition)), failure);
        level.output = std::mem::take(&mut self.output);
        Some(())
    }

    fn arrive(&mut self, text: &str) -> Option<()> {
        let state: usize = text.strip_prefix("state ")?.parse().ok()?;
        if !self.values.is_empty() {
            (state == self.log.states.len()).then_some(())?;
            self.log.values += self.values.len();
            self.log.states.push(self.values.drain(..).collect());
        }
        (state < self.log.states.len()).then_some(())?;
        let (last, earlier) = self.levels.split_last_mut()?;
        last.state = Some(state);
        let Some(start) = earlier.iter().rposition(|level| level.state.is_some()) else {
            return Some(());
        };
        let levels = &earlier[start..];
        let route = Route {
            steps: levels.iter().filter_map(|level| level.step).collect(),
            output: String::from_iter(levels.iter().map(|level| &*level.output))
                .replace('\x1f', "\n"),
            failure: levels.iter().find_map(|level| level.failure.clone()),
            fault: None,
            failing_step: levels.iter().position(|level| level.failure.is_some()).unwrap_or(0),
        };
        let route = self.log.routes.insert_full(route).0;
        self.log.edges.push(Edge { from: earlier[start].state?, to: state, route });
        Some(())
    }

    /// The error says how the graph differs from what pan counted.
    pub fn finish(mut self, report: &Report, must_differ: bool) -> Result<Log, String> {
        self.blame_state();
        let (Log { states, edges, .. }, figures) = (&self.log, report.figures.unwrap_or_default());
        if let Some(line) = self.misread {
            Err(format!("its log has `{line}`"))
        } else if states.len() as u64 != figures.states
            || edges.len() as u64 + 1 != figures.transitions
        {
            let nodes = states.len();
            let edges = edges.len();
            Err(format!(
                "{nodes} nodes and {edges} edges, but {} states and {} transitions",
                figures.states, figures.transitions
            ))
        } else if must_differ && FxHashSet::from_iter(states).len() < states.len() {
            Err("two of its states have the same values".into())
        } else {
            Ok(self.log)
        }
    }
}
