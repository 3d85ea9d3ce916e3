//! The spanning tree, and the calls on the way to each of its leaves.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::probe::Event;
use super::{Call, Probe};
use crate::cancel::Cancel;
use crate::graph::Graph;
use crate::source::Diagnostic;

/// The JSON of that many takes some GB.
const MOST_CALLS: usize = 20_000_000;

#[derive(Clone, Copy)]
pub enum Order {
    DepthFirst,
    /// The cases are as short as can be.
    BreadthFirst,
}

/// A call that has begun, by its pid and its index.
type Open = Option<(i64, usize)>;

/// A place in the tree, after a call that has ended.
#[derive(Clone, Copy)]
struct Link {
    earlier: Option<usize>,
    call: usize,
    length: usize,
    /// The first link after the same calls.
    twin: usize,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    last: Option<usize>,
    open: Open,
}

pub struct TestSuite {
    /// Each different call once, under its JSON.
    pub calls: IndexMap<String, Call>,
    /// The calls before the first choice, which all cases share.
    pub setup: Vec<usize>,
    links: Vec<Link>,
    leaves: Vec<Option<usize>>,
    /// Two calls that start alike after the same calls, and end otherwise.
    pub ambiguity: Option<[usize; 2]>,
    /// A call that some case makes without seeing it end.
    pub unended: Option<usize>,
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
}

impl Builder<'_> {
    fn intern(&mut self, call: Call) -> usize {
        self.suite.calls.insert_full(serde_json::to_string(&call).unwrap_or_default(), call).0
    }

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
                    open = Some((pid, self.intern(call)));
                }
                (Event::End { pid, values }, Some((own, call))) if pid == own => {
                    let whole = self.intern(self.probe.returned(&self.suite.calls[call], &values));
                    self.beginnings.insert(whole, call);
                    ended.push(whole);
                }
                (Event::End { .. }, other) => open = other,
            }
        }
        Ok((ended, open))
    }

    fn link(&mut self, earlier: Option<usize>, call: usize) -> Option<usize> {
        let TestSuite { links, ambiguity, unended, .. } = &mut self.suite;
        let before = earlier.map(|earlier| links[earlier]);
        let own = links.len();
        let twin = self.beginnings.get(&call).map_or(own, |beginning| {
            *self.twins.entry((before.map(|link| link.twin), *beginning)).or_insert(own)
        });
        links.push(Link { earlier, call, length: before.map_or(0, |link| link.length) + 1, twin });
        *ambiguity = ambiguity.or((links[twin].call != call).then_some([links[twin].call, call]));
        *unended = unended.or((!self.beginnings.contains_key(&call)).then_some(call));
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

    fn leaf(&mut self, Progress { last, open }: Progress) {
        let last = open.into_iter().fold(last, |last, (_, call)| self.link(last, call));
        self.suite.leaves.push(last);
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
    pub fn new(
        graph: &Graph,
        probe: &Probe,
        order: Order,
        cancel: &Cancel,
    ) -> Result<Self, Diagnostic> {
        let suite = Self {
            calls: IndexMap::new(),
            setup: Vec::new(),
            links: Vec::new(),
            leaves: Vec::new(),
            ambiguity: None,
            unended: None,
        };
        let mut builder = Builder {
            graph,
            probe,
            suite,
            known: FxHashMap::default(),
            beginnings: FxHashMap::default(),
            twins: FxHashMap::default(),
        };
        let mut reached = vec![None; graph.states.len()];
        let mut stack = vec![(0, Progress::default(), graph.states[0].edges.clone())];
        reached[0] = Some(Progress::default());
        while let Some((state, progress, edges)) = stack.last_mut() {
            cancel.check()?;
            let state = *state;
            let progress = *progress;
            let Some(edge) = edges.next() else {
                if graph.states[state].edges.is_empty() {
                    builder.leaf(progress);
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
                builder.leaf(next);
            }
        }
        let mut suite = builder.suite;
        suite.setup = suite.path(reached[end_of_setup(graph)].and_then(|progress| progress.last));
        if suite.leaves.iter().flatten().map(|leaf| suite.links[*leaf].length).sum::<usize>()
            > MOST_CALLS
        {
            return Err(Diagnostic::error(format!(
                "the test cases pass the limit of {MOST_CALLS} calls in all"
            ))
            .note("`--shortest` covers the same steps with shorter cases"));
        }
        Ok(suite)
    }

    fn path(&self, last: Option<usize>) -> Vec<usize> {
        let links = std::iter::successors(last, |link| self.links[*link].earlier);
        Vec::from_iter(links.map(|link| self.links[link].call)).into_iter().rev().collect()
    }

    pub fn count(&self) -> usize {
        self.leaves.len()
    }

    /// The calls after the set-up. Cases count from 0 here.
    pub fn case(&self, index: usize) -> Vec<usize> {
        self.path(self.leaves[index]).split_off(self.setup.len())
    }

    pub fn json_line(&self, index: usize) -> String {
        let list = |calls: &[usize]| {
            Vec::from_iter(calls.iter().filter_map(|call| Some(&**self.calls.get_index(*call)?.0)))
                .join(",")
        };
        format!(
            "{{\"case\":{},\"setup\":[{}],\"calls\":[{}]}}\n",
            index + 1,
            list(&self.setup),
            list(&self.case(index))
        )
    }
}
