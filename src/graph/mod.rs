//! A model's behaviour as graphs: its states as Spin finds them, in the user's own terms, and how they are drawn.

mod assertions;
mod composed;
mod drawing;
pub mod explorer;
mod marks;
mod patterns;
mod process;
mod statements;
pub mod stepper;
mod trail;
mod values;
mod view;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use drawing::{Drawing, DrawnEdge, DrawnNode, End, FrameKind, Pattern, Style};
use marks::Mark;
pub use statements::{Position, Statement};
pub use trail::Walk;
pub use values::Values;
pub use view::View;

use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::explore::{
    self, Automata, Automaton, Edge, Explored, Layout, Log, Route, Simulator, Snapshot, Stage,
    Transition,
};
use crate::spin::without_slow_ones;
use crate::spin::{NamedPrints, Outcome, Reason, Verdict};
use crate::trace::Listing;

/// States are numbered breadth first, from 0.
pub struct Graph {
    /// The woven model.
    pub model: Rc<Model>,
    pub layout: Layout,
    pub automata: Vec<Automaton>,
    pub transitions: Vec<Transition>,
    /// One for each transition.
    pub statements: Vec<Statement>,
    /// The transitions that leave each control point of each proctype.
    points: FxHashMap<(usize, u32), Vec<usize>>,
    named_prints: Option<NamedPrints>,
    /// Empty if only the graphs of the processes were asked for.
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    pub routes: Vec<Route>,
}

pub struct State {
    values: Box<[i32]>,
    /// Those that leave it, by pid.
    pub edges: Range<usize>,
    /// The last edge of a shortest path to it.
    pub entry: Option<usize>,
    pub failure: Option<String>,
}

/// Why there is no graph.
pub struct Refusal {
    pub error: Diagnostic,
    pub is_incomplete: bool,
    /// The graph has more states than the limit allows.
    pub is_too_large: bool,
}

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self { error, is_incomplete: false, is_too_large: false }
    }
}

impl Refusal {
    /// `listing` is that of `model`.
    pub fn of(outcome: Outcome, model: &Model, listing: &Listing) -> Self {
        let Outcome { verdict, reason, message, notes, line, .. } = outcome;
        let mut error = Diagnostic { notes, ..Diagnostic::error(message) };
        if let Some(line) = line.and_then(|line| listing.line(line)) {
            error = error.at(model.code.store.sources.visible(model.code.node(line.node).span()));
        }
        let is_too_large = reason == Some(Reason::Limit);
        if is_too_large {
            error = error.note("make the model smaller, or raise `--limit`");
        }
        Self { error, is_incomplete: verdict == Verdict::Incomplete, is_too_large }
    }
}

/// The text that pan is made from, and what puts its prints right.
fn text_for_pan(listing: &Listing) -> (Vec<u8>, Option<NamedPrints>) {
    let text = without_slow_ones(listing, None);
    match NamedPrints::of(&text) {
        Some(prints) => (prints.text.clone(), Some(prints)),
        None => (text, None),
    }
}

impl Graph {
    /// Without `most_states`, it has only the graphs of the processes.
    pub fn explore(
        model: Rc<Model>,
        listing: &Listing,
        request: explore::Request<'_>,
        most_states: Option<usize>,
    ) -> Result<Self, Refusal> {
        let (text, named_prints) = text_for_pan(listing);
        let Explored { automata, log } = explore::explore(request, &text, most_states)
            .map_err(|outcome| Refusal::of(*outcome, &model, listing))?;
        let mut graph = Self::without_states(model, listing, automata, named_prints);
        if !log.states.is_empty() {
            let mut routes;
            (graph.states, graph.edges, routes) = breadth_first(log);
            routes.iter_mut().for_each(|route| graph.reword(route));
            graph.routes = routes;
        }
        Ok(graph)
    }

    /// The graphs of the processes, and a simulator in place of the states. It is for a trail that `has_claim`, or not.
    pub fn simulate<'r>(
        model: Rc<Model>,
        listing: &Listing,
        request: explore::Request<'r>,
        has_claim: bool,
    ) -> Result<(Self, Simulator<'r>), Refusal> {
        let (text, named_prints) = text_for_pan(listing);
        let (simulator, automata) = Simulator::build(request, &text, has_claim)
            .map_err(|outcome| Refusal::of(*outcome, &model, listing))?;
        Ok((Self::without_states(model, listing, automata, named_prints), simulator))
    }

    fn without_states(
        model: Rc<Model>,
        listing: &Listing,
        Automata { layout, automata, transitions }: Automata,
        named_prints: Option<NamedPrints>,
    ) -> Self {
        let statements =
            transitions.iter().map(|step| Statement::new(&model.code, listing, step)).collect();
        let mut points: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, step) in transitions.iter().enumerate().filter(|(_, step)| !step.is_escape) {
            points.entry((step.proctype, step.from)).or_default().push(index);
        }
        let (states, edges, routes) = Default::default();
        Self {
            model,
            layout,
            automata,
            transitions,
            statements,
            points,
            named_prints,
            states,
            edges,
            routes,
        }
    }

    /// Puts what pan says of a route into the user's words.
    fn reword(&self, route: &mut Route) {
        self.reword_failure(route);
        if let Some(prints) = &self.named_prints {
            route.output = prints.restore(&route.output);
        }
    }

    pub fn stage(&self) -> Stage<'_> {
        Stage::new(&self.model, &self.layout, &self.automata, &self.transitions)
    }

    pub fn snapshot(&self, state: usize) -> Snapshot<'_> {
        self.layout.snapshot(&self.states[state].values).unwrap_or_default()
    }

    pub fn route(&self, edge: usize) -> &Route {
        &self.routes[self.edges[edge].route]
    }

    pub fn is_deadlock(&self, state: usize) -> bool {
        self.states[state].edges.is_empty()
            && self.snapshot(state).processes.iter().any(|process| !process.is_at_valid_end)
    }

    /// What is wrong with a state itself.
    pub fn fault(&self, state: usize) -> Option<String> {
        self.states[state]
            .failure
            .as_deref()
            .map(violation)
            .or_else(|| self.is_deadlock(state).then(|| "deadlock".into()))
    }

    pub fn process_name(&self, proctype: usize, pid: impl std::fmt::Display) -> String {
        format!("{}[{pid}]", self.layout.proctypes[proctype])
    }

    pub fn shortest_path(&self, state: usize) -> Vec<usize> {
        let entries = std::iter::successors(self.states[state].entry, |edge| {
            self.states[self.edges[*edge].from].entry
        });
        Vec::from_iter(entries).into_iter().rev().collect()
    }

    /// A shortest path to a failed assertion or a deadlock.
    pub fn nearest_fault(&self) -> Option<Walk> {
        self.states.iter().enumerate().find_map(|(number, state)| {
            let failing = state.edges.clone().find(|edge| self.route(*edge).failure.is_some());
            let failure = failing.and_then(|edge| self.route(edge).failure.as_deref());
            let title = failure.map(violation).or_else(|| self.fault(number))?;
            let edges = self.shortest_path(number).into_iter().chain(failing).collect();
            Some(Walk { title, edges, cycle_start: None })
        })
    }
}

/// The message for a failure of a route or a state.
pub fn violation(assertion: &str) -> String {
    format!("assertion violated {assertion}")
}

fn breadth_first(
    Log { states: mut values, edges: mut found, routes, mut failures, .. }: Log,
) -> (Vec<State>, Vec<Edge>, Vec<Route>) {
    found.sort_by_key(|edge| (edge.from, routes[edge.route].steps.first().map(|(pid, _)| *pid)));
    let mut numbers = vec![None; values.len()];
    let mut queue = VecDeque::from([(0, None)]);
    let mut states = Vec::new();
    let mut edges = Vec::new();
    numbers[0] = Some(0);
    while let Some((old, entry)) = queue.pop_front() {
        let from = states.len();
        let first = edges.len();
        for edge in found[found.partition_point(|edge| edge.from < old)..]
            .iter()
            .take_while(|edge| edge.from == old)
        {
            let to = *numbers[edge.to].get_or_insert_with(|| {
                queue.push_back((edge.to, Some(edges.len())));
                from + queue.len()
            });
            edges.push(Edge { from, to, route: edge.route });
        }
        let values = std::mem::take(&mut values[old]);
        let failure = failures.remove(&old);
        states.push(State { values, edges: first..edges.len(), entry, failure });
    }
    (states, edges, routes.into_iter().collect())
}
