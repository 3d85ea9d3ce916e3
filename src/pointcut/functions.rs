//! The functions that compiled pointcuts add to XPath. Each tests the context element.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sxd_xpath::context::Evaluation;
use sxd_xpath::function::{Args, Error, Function};
use sxd_xpath::{Context, Value};

use super::conditions::{AdviceEffects, Watch};
use super::document::node_id;
use super::pattern::Matcher;
use super::subject::{Fit, Subject};
use super::{Query, Selection};
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::{Model, Rendezvous, can_jump_out, has_preemption};
use crate::source::Diagnostic;

/// For a channel that advice declares anew, what it is then.
pub type ChangedChannels = FxHashMap<NodeId, Rendezvous>;

/// What the aspects change in the model, as far as pointcuts depend on that.
#[derive(Clone, Default)]
pub struct Changes {
    pub channels: ChangedChannels,
    pub effects: AdviceEffects,
    /// Whether a process gains a `provided` clause.
    pub adds_clause: bool,
}

pub struct State {
    model: Rc<Model>,
    changes: Changes,
    watches: RefCell<FxHashMap<String, Rc<Watch>>>,
    /// The conditions whose changes the current query has asked for.
    followed: RefCell<Vec<Rc<Watch>>>,
    matchers: RefCell<FxHashMap<(Subject, String), Matcher>>,
    /// This has what is known of each channel variable so far.
    rendezvous: RefCell<FxHashMap<NodeId, Rendezvous>>,
    pub stages: RefCell<Vec<Selection>>,
    /// The statements with a variable that may or may not be the one that a pattern asks for.
    doubts: RefCell<Vec<(NodeId, Fit, String, String)>>,
}

impl State {
    pub fn new(model: &Rc<Model>, changes: &Changes) -> Rc<Self> {
        Rc::new(Self {
            model: model.clone(),
            changes: changes.clone(),
            watches: RefCell::default(),
            followed: RefCell::default(),
            matchers: RefCell::default(),
            rendezvous: RefCell::default(),
            stages: RefCell::default(),
            doubts: RefCell::default(),
        })
    }

    /// The condition that is the only argument of a function.
    fn watch(&self, mut arguments: Args<'_>) -> Result<Rc<Watch>, Error> {
        arguments.exactly(1)?;
        let read = |text: &String| Rc::new(Watch::new(&self.model, text, &self.changes.effects));
        let mut watches = self.watches.borrow_mut();
        Ok(watches.entry(arguments.pop_string()?).or_insert_with_key(read).clone())
    }

    pub fn diagnostics(&self, query: &Query) -> Vec<Diagnostic> {
        let mut doubts = self.doubts.take();
        doubts.sort();
        let stages = self.stages.borrow();
        let is_selected = |node: Node<'_>| {
            let mut around = std::iter::once(node).chain(node.ancestors());
            around.any(|node| {
                stages.last().is_some_and(|selection| selection.binary_search(&node.id).is_ok())
            })
        };
        let warning = |(id, fit, pattern, variable): (NodeId, Fit, String, String)| {
            let operation = self.model.code.node(id);
            let (message, label) = match (fit, is_selected(operation)) {
                (Fit::Sometimes, true) => (
                    format!("`{variable}` can hold `{pattern}`, and other channels too"),
                    "selected whichever it holds",
                ),
                (Fit::UnknownIndex, false) => (
                    format!("`{variable}` may be `{pattern}`, but is not selected"),
                    "the index is not a constant",
                ),
                _ => return None,
            };
            Some(Diagnostic::warning(message).at(query.span).label(operation.span(), label))
        };
        let mut found: Vec<_> = doubts.into_iter().filter_map(warning).collect();
        for watch in self.followed.take() {
            found.extend(watch.blind_spots(&self.model, query.span));
        }
        found
    }
}

type Test = fn(&State, Node<'_>, Args<'_>) -> Result<bool, Error>;

struct Predicate(Rc<State>, Test);

impl Function for Predicate {
    fn evaluate<'d>(
        &self,
        context: &Evaluation<'_, 'd>,
        arguments: Vec<Value<'d>>,
    ) -> Result<Value<'d>, Error> {
        let Self(state, test) = self;
        let node = node_id(context.node).map(|id| state.model.code.node(id));
        node.map_or(Ok(false), |node| test(state, node, Args(arguments))).map(Value::Boolean)
    }
}

pub fn context<'d>(state: &Rc<State>) -> Context<'d> {
    let tests: [(&str, Test); 16] = [
        ("matches", matches),
        ("may-affect", may_affect),
        ("may-start-false", |state, node, arguments| {
            Ok(state.watch(arguments)?.may_start_false(&state.model, node))
        }),
        ("member", |state, node, arguments| any_member(state, [node], arguments)),
        ("guarded-by", guarded_by),
        ("pair-of", pair_of),
        ("is-number", |state, node, _| Ok(is_number(&state.model, node))),
        ("compares", |_, node, mut arguments| {
            arguments.exactly(1)?;
            Ok(node.comparisons().count() >= arguments.pop_number()? as usize)
        }),
        ("is-guard", |_, node, _| Ok(node.is_guard())),
        ("is-statement", |_, node, _| Ok(is_statement(node))),
        ("is-rendezvous", |state, node, _| Ok(rendezvous(state, node) != Rendezvous::Never)),
        ("is-buffered", |state, node, _| Ok(rendezvous(state, node) != Rendezvous::Always)),
        ("can-jump-out", |_, node, _| Ok(can_jump_out(node))),
        ("has-preemption", |state, node, _| {
            Ok(state.changes.adds_clause || has_preemption(node.code))
        }),
        // sxd-xpath lacks this one and `id`. The tree has no languages and no attributes of type ID.
        ("lang", |_, _, _| Ok(false)),
        ("on-lines", on_lines),
    ];
    let mut context = Context::new();
    for (name, test) in tests {
        context.set_function(name, Predicate(state.clone(), test));
    }
    context.set_function("id", NoNodes);
    context
}

struct NoNodes;

impl Function for NoNodes {
    fn evaluate<'d>(&self, _: &Evaluation<'_, 'd>, _: Vec<Value<'d>>) -> Result<Value<'d>, Error> {
        Ok(Value::Nodeset(Default::default()))
    }
}

/// `matches(subject, pattern)`: whether that part of the element fits the pattern.
fn matches(state: &State, node: Node<'_>, mut arguments: Args<'_>) -> Result<bool, Error> {
    arguments.exactly(2)?;
    let pattern = arguments.pop_string()?;
    let subject = arguments.pop_string()?;
    let known = Subject::named(&subject)
        .ok_or_else(|| Error::Other(format!("unknown subject `{subject}`")))?;
    let key = (known, pattern);
    let mut matchers = state.matchers.borrow_mut();
    if !matchers.contains_key(&key) {
        matchers.insert(key.clone(), Matcher::new(key.0, &key.1).map_err(Error::Other)?);
    }
    let fit = key.0.fit(&state.model, node, &matchers[&key]);
    if matches!(fit, Fit::Sometimes | Fit::UnknownIndex) {
        let variable = key.0.in_doubt(node, &matchers[&key]).map(Node::text).unwrap_or_default();
        state.doubts.borrow_mut().push((node.id, fit, key.1, variable));
    }
    Ok(fit >= Fit::Sometimes)
}

/// `may-affect(condition)`.
fn may_affect(state: &State, node: Node<'_>, arguments: Args<'_>) -> Result<bool, Error> {
    let watch = state.watch(arguments)?;
    let mut followed = state.followed.borrow_mut();
    if !followed.iter().any(|known| Rc::ptr_eq(known, &watch)) {
        followed.push(watch.clone());
    }
    Ok(watch.is_affected_by(&state.model, node))
}

/// Whether the stage with the given number selected one of `nodes`.
fn any_member<'a>(
    state: &State,
    nodes: impl IntoIterator<Item = Node<'a>>,
    mut arguments: Args<'_>,
) -> Result<bool, Error> {
    arguments.exactly(1)?;
    let number = arguments.pop_number()? as usize;
    let stages = state.stages.borrow();
    let stage = stages
        .get(number.wrapping_sub(1))
        .ok_or_else(|| Error::Other(format!("there is no stage {number}")))?;
    Ok(nodes.into_iter().any(|node| stage.binary_search(&node.id).is_ok()))
}

/// `guarded-by(stage)`.
fn guarded_by(state: &State, option: Node<'_>, arguments: Args<'_>) -> Result<bool, Error> {
    let mut guards = Vec::from_iter(option.openers().skip(1));
    // Stretches sort last, and macro calls are looked for only if a stage has any.
    let is_stretch = |id: &NodeId| option.code.node(*id).is_stretch();
    if state.stages.borrow().iter().any(|stage| stage.last().is_some_and(is_stretch)) {
        guards.extend(option.openers().skip(1).flat_map(Node::macro_calls_here));
    }
    any_member(state, guards, arguments)
}

/// `pair-of(first, second)`: whether those stages have selected its statements, or macro calls that are no
/// more than those.
fn pair_of(state: &State, pair: Node<'_>, arguments: Args<'_>) -> Result<bool, Error> {
    arguments.exactly(2)?;
    for (statement, stage) in pair.steps().zip(arguments.0) {
        let calls = statement.macro_calls_here().filter(|call| call.ids() == statement.ids());
        if !any_member(state, calls.chain([statement]), Args(vec![stage]))? {
            return Ok(false);
        }
    }
    Ok(pair.is(Kind::Pair))
}

/// Whether it is a variable whose values are counts, unlike truth values, names and channels.
fn is_number(model: &Model, node: Node<'_>) -> bool {
    let decl = node.kind().is_reference().then(|| model.names().resolve(node)).flatten();
    let keyword = decl.and_then(Node::declared_type).map(Node::text).unwrap_or_default();
    matches!(keyword.as_str(), "byte" | "short" | "int" | "unsigned")
}

fn is_statement(node: Node<'_>) -> bool {
    (node.is_join_point() || node.is_stretch())
        && !node.is(Kind::Option)
        && node.process().is_some_and(|process| process != node)
}

fn rendezvous(State { model, changes, rendezvous, .. }: &State, node: Node<'_>) -> Rendezvous {
    let Some(decl) = node.subject().and_then(|channel| model.names().resolve(channel)) else {
        return Rendezvous::Never;
    };
    let current = |own: Node<'_>| {
        changes.channels.get(&own.id).copied().unwrap_or_else(|| Rendezvous::of_declaration(own))
    };
    let find = || model.channels().rendezvous(decl, current);
    *rendezvous.borrow_mut().entry(decl.id).or_insert_with(find)
}

/// `on-lines(first, last)`.
fn on_lines(_: &State, node: Node<'_>, mut arguments: Args<'_>) -> Result<bool, Error> {
    arguments.exactly(2)?;
    let last = arguments.pop_number()?;
    let first = arguments.pop_number()?;
    Ok(node.positions().any(|position| (first..=last).contains(&position.line.into())))
}
