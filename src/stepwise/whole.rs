//! The same question for a model of any form, from its whole state graph.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::space::Space;
use super::system::symbol_values;
use super::{Action, Answer, Invariant, Rules, Verdict};
use crate::cancel::Cancel;
use crate::graph::{Graph, Values, violation};
use crate::promela::{Kind, Node};
use crate::source::Diagnostic;

/// The options that a statement starts, from the outermost.
fn started_by(statement: Node<'_>) -> Vec<Node<'_>> {
    let starts = |inner: &Node<'_>, outer: &Node<'_>| {
        outer.openers().nth(1) == Some(*inner) || matches!(outer.kind(), Kind::If | Kind::Do)
    };
    let chain = std::iter::successors(Some(statement), |inner| {
        inner.parent().filter(|outer| starts(inner, outer))
    });
    Vec::from_iter(chain.filter(|node| node.is(Kind::Option))).into_iter().rev().collect()
}

/// A rule fires with its guard. The rest of an option that is not one step counts as steps of the plant.
fn actions(graph: &Graph, rules: &Rules) -> (Vec<Action>, Vec<usize>) {
    let mut actions = IndexMap::new();
    let of_route = graph.routes.iter().map(|route| {
        let options = Vec::from_iter(
            route.steps.iter().flat_map(|(_, transition)| started_by(graph.node(*transition))),
        );
        let is_rule = |option: &&Node<'_>| {
            rules.has(**option)
                && !option.ancestors().any(|outer| outer.is(Kind::Option) && rules.has(outer))
        };
        let statement = route.steps[0].1;
        let rule = options.iter().find(is_rule);
        let named = rule
            .or(options.first())
            .map(|option| Action { is_rule: rule.is_some(), ..rules.action(*option) });
        let action = named.unwrap_or_else(|| {
            let node = graph.node(statement);
            let name = graph.statements[statement].text.clone();
            Action { name, span: node.span(), is_rule: false, option: node.id }
        });
        let entry = actions.entry(action.option);
        let place = entry.index();
        entry.or_insert(action);
        place
    });
    let of_route = of_route.collect();
    (actions.into_values().collect(), of_route)
}

pub fn search_graph(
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
