//! The spanning tree, and the calls on the way to each of its leaves.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::probe::Event;
use super::suite::{Group, Leaf, Link};
use super::{Probe, TestSuite};
use crate::cancel::Cancel;
use crate::graph::Graph;
use crate::source::Diagnostic;

/// The end of a call is looked for among this many states.
const FARTHEST_END: usize = 10_000;

#[derive(Clone, Copy)]
pub enum Order {
    DepthFirst,
    /// The cases are as short as can be.
    BreadthFirst,
}

/// A call that has begun, by its pid and its index.
type Open = Option<(i64, usize)>;

#[derive(Clone, Copy, Default)]
struct Progress {
    last: Option<usize>,
    open: Open,
}

struct Builder<'a> {
    graph: &'a Graph,
    probe: &'a Probe,
    suite: TestSuite,
    /// What a route does after an open call: the calls that it ends, and the one that it leaves open.
    known: FxHashMap<(usize, Open), (Vec<usize>, Open)>,
    /// Each call that has ended, as it began.
    beginnings: FxHashMap<usize, usize>,
    /// The first link for each twin and beginning of the next call.
    twins: FxHashMap<(Option<usize>, usize), usize>,
    /// For each link, the first one after the same calls.
    twin_of: Vec<usize>,
    /// The edges from a state to the end of the call that a pid is in.
    endings: FxHashMap<(usize, i64), Vec<usize>>,
}

impl Builder<'_> {
    fn read(&mut self, route: usize, mut open: Open) -> Result<(Vec<usize>, Open), Diagnostic> {
        let mut ended = Vec::new();
        for event in self.probe.events(&self.graph.routes[route].output) {
            match (event, open.take()) {
                (Event::Begin { pid, call }, Some((other, earlier))) if pid != other => {
                    let message = format!(
                        "a call of `{}` can start before one of `{}` has ended",
                        call.call, self.suite.calls[earlier].call
                    );
                    return Err(Diagnostic::error(message)
                        .note("a test makes one call at a time; put each into `atomic`"));
                }
                // The earlier one has jumped out of its inline.
                (Event::Begin { pid, call }, earlier) => {
                    ended.extend(earlier.map(|(_, call)| call));
                    open = Some((pid, self.suite.intern(call)));
                }
                (Event::End { pid, values }, Some((own, call))) if pid == own => {
                    let whole = self.probe.returned(&self.suite.calls[call], &values);
                    let whole = self.suite.intern(whole);
                    self.beginnings.insert(whole, call);
                    ended.push(whole);
                }
                (Event::End { .. }, other) => open = other,
            }
        }
        Ok((ended, open))
    }

    fn link(&mut self, earlier: Option<usize>, call: usize) -> Option<usize> {
        let TestSuite { links, ambiguity, .. } = &mut self.suite;
        let own = links.len();
        let twin = self.beginnings.get(&call).map_or(own, |beginning| {
            *self.twins.entry((earlier.map(|link| self.twin_of[link]), *beginning)).or_insert(own)
        });
        self.twin_of.push(twin);
        links.push(Link {
            earlier,
            call,
            length: earlier.map_or(0, |link| links[link].length) + 1,
        });
        *ambiguity = ambiguity.or((links[twin].call != call).then_some([links[twin].call, call]));
        Some(own)
    }

    fn follow(
        &mut self,
        Progress { last, open }: Progress,
        edge: usize,
    ) -> Result<Progress, Diagnostic> {
        let key = (self.graph.edges[edge].route, open);
        if !self.known.contains_key(&key) {
            let found = self.read(key.0, open)?;
            self.known.insert(key, found);
        }
        let (ended, open) = self.known[&key].clone();
        Ok(Progress {
            last: ended.into_iter().fold(last, |last, call| self.link(last, call)),
            open,
        })
    }

    /// A shortest way to the end of the call of `pid`, on which no other call begins. There may be none.
    fn ending(&self, start: usize, pid: i64) -> Vec<usize> {
        let graph = self.graph;
        let mut entries = IndexMap::from([(start, None)]);
        for next in 0..FARTHEST_END {
            let Some((&state, _)) = entries.get_index(next) else { break };
            for edge in graph.states[state].edges.clone() {
                match self.probe.events(&graph.route(edge).output).first() {
                    None => _ = entries.entry(graph.edges[edge].to).or_insert(Some(edge)),
                    Some(Event::End { pid: own, .. }) if *own == pid => {
                        let way = std::iter::successors(Some(edge), |edge| {
                            entries[&graph.edges[*edge].from]
                        });
                        return Vec::from_iter(way).into_iter().rev().collect();
                    }
                    Some(_) => {}
                }
            }
        }
        Vec::new()
    }

    /// A path can meet the tree in the middle of a call. The case then goes on until that has ended.
    fn leaf(&mut self, state: usize, mut progress: Progress) -> Result<(), Diagnostic> {
        if let Some((pid, call)) = progress.open {
            if !self.endings.contains_key(&(state, pid)) {
                self.endings.insert((state, pid), self.ending(state, pid));
            }
            let ending = self.endings[&(state, pid)].clone();
            if ending.is_empty() {
                progress.last = self.link(progress.last, call);
            }
            for edge in ending {
                progress = self.follow(progress, edge)?;
            }
        }
        self.suite.leaves.push(Leaf { last: progress.last, group: 0 });
        Ok(())
    }
}

/// The last state that all paths pass once, before the first choice or loop.
fn end_of_setup(graph: &Graph) -> usize {
    let mut entries = vec![0; graph.states.len()];
    entries[0] = 1;
    graph.edges.iter().for_each(|edge| entries[edge.to] += 1);
    let is_passed = |state: &usize| graph.states[*state].edges.len() == 1 && entries[*state] == 1;
    let last = (0..graph.states.len()).find(|state| !is_passed(state)).unwrap_or(0);
    if graph.states[last].edges.is_empty() { 0 } else { last }
}

impl TestSuite {
    pub(super) fn of_graph(
        graph: &Graph,
        probe: &Probe,
        order: Order,
        cancel: &Cancel,
    ) -> Result<Self, Diagnostic> {
        let suite = Self {
            observed: probe.observed.clone(),
            value_names: probe.value_names().cloned().collect(),
            ..Self::default()
        };
        let (known, beginnings, twins, twin_of, endings) = Default::default();
        let mut builder =
            Builder { graph, probe, suite, known, beginnings, twins, twin_of, endings };
        let mut reached = vec![None; graph.states.len()];
        let mut stack = vec![(0, Progress::default(), graph.states[0].edges.clone())];
        reached[0] = Some(Progress::default());
        while let Some((state, progress, edges)) = stack.last_mut() {
            cancel.check()?;
            let state = *state;
            let progress = *progress;
            let Some(edge) = edges.next() else {
                if graph.states[state].edges.is_empty() {
                    builder.leaf(state, progress)?;
                }
                stack.pop();
                continue;
            };
            let next = builder.follow(progress, edge)?;
            let to = graph.edges[edge].to;
            let is_in_tree = match order {
                Order::DepthFirst => reached[to].is_none(),
                Order::BreadthFirst => graph.states[to].entry == Some(edge),
            };
            if is_in_tree {
                reached[to] = Some(next);
                stack.push((to, next, graph.states[to].edges.clone()));
            } else {
                builder.leaf(to, next)?;
            }
        }
        let mut suite = builder.suite;
        let setup = suite.path(reached[end_of_setup(graph)].and_then(|progress| progress.last));
        suite.groups.push(Group { setup, environment: None });
        Ok(suite)
    }
}
