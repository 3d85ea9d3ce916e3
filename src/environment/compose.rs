//! Runs the machines of one graph together, breadth first, into one machine without guards.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::evaluate::{Evaluator, Scratch};
use super::language::description::{Piece, Template, Transition};
use super::value::Value;
use super::world::{MOST_VALUES, World};
use crate::promela::tidy;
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
    pub nodes: Vec<Node>,
    /// For each state, the node and its step that first led to it.
    arrivals: Vec<Option<(usize, usize)>>,
    steps: usize,
}

/// What one step changes: a slot, its new value, and the text that says so.
type Change = (usize, i32, Span);

struct Stepper<'a> {
    world: &'a World,
    evaluator: Evaluator<'a>,
    state: &'a [i32],
    /// For each step found, the state that it leads to.
    found: Vec<(Step, Vec<i32>)>,
    tries: usize,
}

/// The most steps that are tried in one state.
const MOST_TRIES: usize = 1_000_000;

pub fn compose(world: &World, graph: &[Value], most_states: usize) -> Result<Composed, Diagnostic> {
    let (inits, states, nodes) = Default::default();
    let mut composed = Composed { inits, states, nodes, arrivals: vec![None], steps: 0 };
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
                stepper.enter(id);
                let value = stepper.evaluator.number(&var.initial)?;
                state[world.var_slots[index] + id as usize - 1] =
                    stepper.within_domain(index, id, value, var.initial.span)?;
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
            self.nodes
                .get(step.to)
                .map(|node| Vec::from_iter(node.assertions.iter().map(|code| &code.text)))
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

impl<'a> Stepper<'a> {
    fn new(
        world: &'a World,
        graph: &'a [Value],
        state: &'a [i32],
        scratch: &'a mut Scratch,
    ) -> Self {
        Self {
            world,
            evaluator: Evaluator::new(world, graph, state, scratch),
            state,
            found: Vec::new(),
            tries: 0,
        }
    }

    fn enter(&mut self, id: i64) {
        self.evaluator.locals().splice(.., [Value::of(id)]);
    }

    fn with<T>(&mut self, local: i64, run: impl FnOnce(&mut Self) -> T) -> T {
        self.evaluator.locals().push(Value::of(local));
        let result = run(self);
        self.evaluator.locals().pop();
        result
    }

    /// The code, and the same on one line and without brackets around negative values.
    fn fill(&mut self, template: &Template) -> Result<(Code, String), Diagnostic> {
        let mut text = String::new();
        let mut plain = String::new();
        for piece in &template.pieces {
            let (part, is_negative) = match piece {
                Piece::Text(part, _) => (part.into(), false),
                Piece::Value(term) => self
                    .evaluator
                    .number(term)
                    .map(|value| (std::borrow::Cow::from(value.to_string()), value < 0))?,
            };
            plain += &part;
            text.extend(if is_negative { ["(", &part, ")"] } else { ["", &part, ""] });
        }
        let bare =
            |text: &'_ str| text.trim_matches(|c: char| c == ';' || c.is_whitespace()).to_owned();
        Ok((
            Code { text: bare(&text), is_block: template.is_block, span: template.span },
            tidy(bare(&plain).as_bytes()),
        ))
    }

    /// Finds the assertions and the steps of one object.
    fn visit(
        &mut self,
        class: usize,
        id: i64,
        assertions: &mut Vec<Code>,
    ) -> Result<(), Diagnostic> {
        let machine = &self.world.description.classes[class];
        let now = self.state[self.slot(class, id)] as usize;
        self.enter(id);
        for (_, template) in machine.assertions.iter().filter(|(states, _)| states.contains(&now)) {
            let code = self.fill(template)?.0;
            assertions.push(Code { text: tidy(code.text.as_bytes()), ..code });
        }
        machine
            .transitions
            .iter()
            .filter(|transition| transition.from == now)
            .try_for_each(|transition| self.bind(class, id, transition, 0))
    }

    fn slot(&self, class: usize, id: i64) -> usize {
        self.world.state_slots[class] + id as usize - 1
    }

    /// Tries each value of the `for`s from `bound` on.
    fn bind(
        &mut self,
        class: usize,
        id: i64,
        transition: &Transition,
        bound: usize,
    ) -> Result<(), Diagnostic> {
        self.tries += 1;
        if self.tries > MOST_TRIES {
            return Err(Diagnostic::error(format!(
                "the steps of one state pass the limit of {MOST_TRIES}"
            ))
            .at(transition.span));
        }
        if let Some(members) = transition.binders.get(bound) {
            let values = self.evaluator.list(members, MOST_VALUES)?;
            return values.into_iter().try_for_each(|value| {
                self.with(value, |this| this.bind(class, id, transition, bound + 1))
            });
        }
        if !self.evaluator.holds(transition.guard.as_ref())? {
            return Ok(());
        }
        let (call, title) =
            transition.call.as_ref().map(|call| self.fill(call)).transpose()?.unzip();
        let states = &self.world.description.classes[class].states;
        let arrow = || {
            format!(
                "{} {} -> {}",
                self.world.object_name(class, id),
                states[transition.from].text,
                states[transition.to].text
            )
        };
        let title = title.unwrap_or_else(arrow);
        let changes = self
            .changes(class, id, transition)
            .map_err(|error| error.note(format!("in the step {title}")))?;
        let mut next = self.state.to_vec();
        changes.into_iter().for_each(|(slot, value, _)| next[slot] = value);
        self.found.push((Step { title, call, to: 0, span: transition.span }, next));
        Ok(())
    }

    fn changes(
        &mut self,
        class: usize,
        id: i64,
        transition: &Transition,
    ) -> Result<Vec<Change>, Diagnostic> {
        let world = self.world;
        let mut changes = vec![(self.slot(class, id), transition.to as i32, transition.span)];
        let clash = |changes: &[Change], (slot, value, _): Change| {
            changes.iter().find(|other| other.0 == slot && other.1 != value).copied()
        };
        for update in &transition.updates {
            let owner = self.evaluator.number(&update.object)?;
            let value = self.evaluator.number(&update.value)?;
            let span = update.object.span.to(update.value.span);
            let change = (
                world.var_slots[update.var] + owner as usize - 1,
                self.within_domain(update.var, owner, value, span)?,
                span,
            );
            if let Some((_, other, place)) = clash(&changes, change) {
                let error = Diagnostic::error(format!(
                    "this step is ambiguous: it sets `{}` twice",
                    self.var_name(update.var, owner)
                ));
                return Err(error
                    .label(span, format!("to {value}"))
                    .label(place, format!("to {other}")));
            }
            changes.push(change);
        }
        for sync in &transition.syncs {
            for other in self.evaluator.list(&sync.objects, MOST_VALUES)? {
                let change = (self.slot(sync.class, other), sync.to as i32, sync.span);
                let is_ready = (sync.class, other) != (class, id)
                    && self.state[change.0] as usize == sync.from;
                if !is_ready
                    || !self.with(other, |this| this.evaluator.holds(sync.filter.as_ref()))?
                {
                    continue;
                }
                if let Some((_, state, place)) = clash(&changes, change) {
                    let to = |state: usize| {
                        format!("to {}", world.description.classes[sync.class].states[state].text)
                    };
                    let error = Diagnostic::error(format!(
                        "this step is ambiguous: it moves `{}` in two ways",
                        world.object_name(sync.class, other)
                    ));
                    return Err(error
                        .label(sync.span, to(sync.to))
                        .label(place, to(state as usize)));
                }
                changes.push(change);
            }
        }
        Ok(changes)
    }

    fn var_name(&self, var: usize, id: i64) -> String {
        let var = &self.world.description.vars[var];
        format!("{}.{}", self.world.object_name(var.class, id), var.name.text)
    }

    fn within_domain(
        &mut self,
        var: usize,
        id: i64,
        value: i64,
        span: Span,
    ) -> Result<i32, Diagnostic> {
        let domain = &self.world.description.vars[var].domain;
        let outer = std::mem::replace(self.evaluator.locals(), vec![Value::of(id)]);
        let is_within = self.evaluator.is_among(value, domain);
        *self.evaluator.locals() = outer;
        let error = || {
            Diagnostic::error(format!(
                "`{}` would be {value}, outside its domain",
                self.var_name(var, id)
            ))
        };
        if is_within? {
            Ok(value as i32)
        } else {
            Err(error().at(span).label(domain.span(), "the domain"))
        }
    }
}
