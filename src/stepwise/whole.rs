//! The same question for a model of any form, from its whole state graph.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{guards, mark, printed_marks, started_by};
use super::space::Space;
use super::system::symbol_values;
use super::{Action, Answer, Invariant, Rules, Verdict};
use crate::cancel::Cancel;
use crate::graph::{Graph, Refusal, Values, violation};
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::spin::explore::{Request, Route};
use crate::trace::Listing;

pub struct Whole<'a> {
    pub model: &'a Rc<Model>,
    pub listing: Listing,
    pub request: Request<'a>,
    pub invariant: &'a Invariant,
    pub rules: &'a Rules,
}

impl Whole<'_> {
    /// A `d_step` must not block halfway, and an `if` with an `else` is meant never to block. So where no option
    /// is left to take, such an `if` in a step does nothing.
    fn choices_that_would_block(blocked: &[Node<'_>]) -> FxHashSet<NodeId> {
        let choice_of = |guard: &Node<'_>| {
            let options = started_by(*guard);
            let is_in_step = |option: &&Node<'_>| {
                option.ancestors().any(|own| matches!(own.kind(), Kind::Atomic | Kind::DStep))
            };
            let choice = options.iter().find(is_in_step)?.parent()?;
            let d_step = guard.ancestors().find(|outer| outer.is(Kind::DStep));
            let must_go_on = match guards(choice).into_iter().find(|own| own.is(Kind::Else)) {
                Some(otherwise) => blocked.contains(&otherwise),
                None => d_step.is_some_and(|d_step| !guards(d_step).contains(guard)),
            };
            must_go_on.then_some(choice.id)
        };
        blocked.iter().filter_map(choice_of).collect()
    }

    /// The listing, with text in front of some statements. No line moves, so each still leads to its node.
    fn listing_without(&self, removed: &[usize]) -> Listing {
        let code = &self.model.code;
        let mut prefixes = FxHashMap::<NodeId, String>::default();
        // A `d_step` is one transition, so only a print tells which rules fire in it.
        let d_steps = code.root().subtree_of(&[Kind::DStep]);
        for (place, rule) in d_steps.flat_map(|d_step| self.rules.marks(d_step)) {
            *prefixes.entry(place.id).or_default() += &mark(rule);
        }
        let options = removed.iter().flat_map(|rule| &self.rules.all[*rule].options);
        let blocked = Vec::from_iter(options.flat_map(|option| guards(code.node(*option))));
        for guard in &blocked {
            prefixes.insert(guard.id, "false; ".into());
        }
        let mut unguarded = Self::choices_that_would_block(&blocked);
        let mut text = Vec::new();
        for (mut words, line) in
            self.listing.text.split_inclusive(|byte| *byte == b'\n').zip(&self.listing.lines)
        {
            if let Some(prefix) = prefixes.remove(&line.node) {
                text.extend(prefix.bytes());
                // An `else` can only be a guard.
                if let Some(rest) =
                    words.strip_prefix(b"else").filter(|_| code.node(line.node).is(Kind::Else))
                {
                    text.extend(b"skip");
                    words = rest;
                }
            }
            if words.starts_with(b"fi") && unguarded.remove(&line.node) {
                text.extend(b":: else; ");
            }
            text.extend(words);
        }
        Listing { text, ..self.listing.clone() }
    }

    pub fn explore(&self, removed: &[usize], most_states: usize) -> Result<Graph, Refusal> {
        Graph::explore(
            self.model.clone(),
            &self.listing_without(removed),
            self.request,
            Some(most_states),
        )
    }

    pub fn search(&self, graph: &Graph) -> Result<Answer, Diagnostic> {
        search_graph(graph, self.invariant, self.rules, self.request.cancel)
    }
}

/// A rule fires with its guard. The rest of an option that is not one step counts as steps of the plant.
fn action(graph: &Graph, rules: &Rules, route: &Route) -> Action {
    let options =
        route.steps.iter().flat_map(|(_, transition)| started_by(graph.node(*transition)));
    let options = Vec::from_iter(options);
    let marked = printed_marks(&route.output).filter(|rule| *rule < rules.all.len());
    let fired = options.iter().filter_map(|option| rules.number(*option)).chain(marked);
    let statement = route.steps[0].1;
    let node = graph.node(statement);
    let action = rules.action(options.first().copied().unwrap_or(node), fired);
    if action.is_rule() || !options.is_empty() {
        return action;
    }
    Action { name: graph.statements[statement].text.clone(), span: node.span(), ..action }
}

/// Also gives the action of each route.
fn actions(graph: &Graph, rules: &Rules) -> (Vec<Action>, Vec<usize>) {
    let mut actions = IndexMap::new();
    let mut of_route = Vec::new();
    for route in &graph.routes {
        let action = action(graph, rules, route);
        let entry = actions.entry((action.option, action.rules.clone()));
        of_route.push(entry.index());
        entry.or_insert(action);
    }
    (actions.into_values().collect(), of_route)
}

fn search_graph(
    graph: &Graph,
    invariant: &Invariant,
    rules: &Rules,
    cancel: &Cancel,
) -> Result<Answer, Diagnostic> {
    let globals = Vec::from_iter(graph.layout.globals.iter().map(|variable| &*variable.name));
    let places = FxHashMap::from_iter(
        invariant.reads(&globals)?.into_iter().map(|place| (globals[place], place)),
    );
    let (symbols, (actions, of_route)) = (symbol_values(&graph.layout), actions(graph, rules));
    let breach = |state: usize| invariant.breach(&places, &symbols, graph.snapshot(state).globals);
    // A state of the graph, and the assertion that failed on the way to it.
    let next = |&(state, failure): &(usize, Option<&String>)| {
        let is_well = failure.or(graph.states[state].failure.as_ref()).is_none();
        let edges = graph.edges[graph.states[state].edges.clone()].iter();
        let moves = edges.map(|edge| {
            (of_route[edge.route], (edge.to, graph.routes[edge.route].failure.as_ref()))
        });
        (is_well && breach(state).is_none()).then(|| moves.collect())
    };
    let (space, states) = Space::search(actions, (0, None), usize::MAX, cancel, next);
    let bad = space.is_bad.iter().position(|is_bad| *is_bad).map(|found| {
        let (state, failure) = states[found];
        let failure = failure.or(graph.states[state].failure.as_ref());
        (
            found,
            Verdict::Fails,
            failure.map_or(breach(state).unwrap_or_default().into(), |text| violation(text)),
        )
    });
    let stuck = || {
        Some((
            states.iter().position(|(state, _)| graph.is_deadlock(*state))?,
            Verdict::Deadlock,
            "no process can move".into(),
        ))
    };
    let (end, verdict, message) = bad.or_else(stuck).unwrap_or((0, Verdict::Holds, String::new()));
    let path = space.path(end);
    let all = Values::of(graph);
    let values = |state: usize| {
        all.varying(states[state].0).map(|(name, value)| (name.into(), value.into())).collect()
    };
    let values = [0].into_iter().chain(path.iter().map(|(_, to)| *to)).map(values).collect();
    let is_deadlock_free = (verdict != Verdict::Fails).then_some(verdict == Verdict::Holds);
    Ok(Answer { path, values, is_deadlock_free, ..Answer::new(verdict, message, space) })
}
