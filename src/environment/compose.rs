//! Runs the machines of one graph together, breadth first, into one machine without guards.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::evaluate::Scratch;
use super::lists::Lists;
use super::stepper::Stepper;
use super::value::Value;
use super::world::World;
use crate::source::{Diagnostic, Span};

/// Promela with its values put in, and the text of the description that it comes from.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub is_block: bool,
    pub span: Span,
}

pub struct Step {
    /// The call as it is printed, or else the object and its arrow.
    pub title: String,
    pub call: Option<Code>,
    /// This must hold right after the call.
    pub expectation: Option<Code>,
    pub to: usize,
    pub span: Span,
}

#[derive(Default)]
pub struct Node {
    pub assertions: Vec<Code>,
    pub steps: Vec<Step>,
}

pub struct Composed {
    pub inits: Vec<Code>,
    /// The state of each object, and then each `var`.
    pub states: IndexSet<Vec<i32>, FxBuildHasher>,
    /// The arrays and sequences in the states are numbers of these.
    pub lists: Lists,
    pub nodes: Vec<Node>,
    /// For each state, the node and its step that first led to it.
    arrivals: Vec<Option<(usize, usize)>>,
    steps: usize,
}

pub fn compose(world: &World, graph: &[Value], most_states: usize) -> Result<Composed, Diagnostic> {
    let (inits, states, lists, nodes) = Default::default();
    let mut composed = Composed { inits, states, lists, nodes, arrivals: vec![None], steps: 0 };
    match composed.explore(world, graph, most_states) {
        Ok(()) => Ok(composed),
        Err(error) => Err(composed.blame(composed.nodes.len(), world.blame_graph(graph, error))),
    }
}

impl Composed {
    pub fn transitions(&self) -> usize {
        self.steps
    }

    /// Whether all its states were looked at.
    pub fn is_whole(&self) -> bool {
        self.nodes.len() == self.states.len()
    }

    fn explore(
        &mut self,
        world: &World,
        graph: &[Value],
        most_states: usize,
    ) -> Result<(), Diagnostic> {
        let mut scratch = Scratch::default();
        let mut state = vec![0; world.state_size];
        let mut stepper = Stepper::new(world, graph, &[], &mut scratch);
        for (index, var) in world.description.vars.iter().enumerate() {
            for id in world.ids(var.class) {
                state[world.var_slots[index] + id as usize - 1] = stepper.first_value(index, id)?;
            }
        }
        let mut stepper = Stepper::new(world, graph, &state, &mut scratch);
        for (class, id) in world.objects() {
            stepper.enter(id);
            for init in &world.description.classes[class].inits {
                self.inits.push(stepper.fill(init)?.0);
            }
        }
        self.states.insert(state);
        while !self.is_whole() && self.states.len() <= most_states && self.steps <= 10 * most_states
        {
            let from = self.nodes.len();
            let mut node = Node::default();
            let mut stepper = Stepper::new(world, graph, &self.states[from], &mut scratch);
            for (class, id) in world.objects() {
                stepper.visit(class, id, &mut node.assertions)?;
            }
            for (step, next) in stepper.found {
                let (to, is_new) = self.states.insert_full(next);
                self.arrivals.extend(is_new.then_some(Some((from, node.steps.len()))));
                node.steps.push(Step { to, ..step });
            }
            self.steps += node.steps.len();
            self.nodes.push(node);
        }
        self.lists = scratch.lists;
        Ok(())
    }

    /// Adds the shortest way to a state to a message.
    fn blame(&self, state: usize, diagnostic: Diagnostic) -> Diagnostic {
        let way = std::iter::successors(self.arrivals[state], |(from, _)| self.arrivals[*from]);
        let mut titles: Vec<&str> =
            way.map(|(from, step)| &*self.nodes[from].steps[step].title).collect();
        titles.reverse();
        diagnostic.note(if titles.is_empty() {
            "at the start".into()
        } else {
            format!("after {}", titles.join(", "))
        })
    }

    /// A target cannot know which of two steps with the same call was taken.
    pub fn doubt(&self, world: &World, graph: &[Value]) -> Option<Diagnostic> {
        let expected = |step: &Step| {
            let codes = self.nodes.get(step.to)?.assertions.iter().chain(&step.expectation);
            Some(Vec::from_iter(codes.map(|code| code.text.clone())))
        };
        self.nodes.iter().enumerate().find_map(|(state, node)| {
            let mut calls: Vec<&Step> =
                node.steps.iter().filter(|step| step.call.is_some()).collect();
            calls.sort_by_key(|step| &step.title);
            let differ = |[first, second]: &&[&Step; 2]| {
                first.title == second.title
                    && expected(first)
                        .zip(expected(second))
                        .is_some_and(|(first, second)| first != second)
            };
            let [first, second] = calls.array_windows().find(differ)?;
            let warning = Diagnostic::warning(
                "two steps make the same call in one state, but expect different results",
            );
            let warning = warning
                .label(first.span, format!("calls {}", first.title))
                .label(second.span, "and so does this");
            Some(self.blame(state, world.blame_graph(graph, warning)))
        })
    }
}
