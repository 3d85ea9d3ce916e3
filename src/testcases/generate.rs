//! From a test model to its test cases: weaves the probe, explores the graph, and says what is doubtful.

use rustc_hash::FxHashSet;

use super::arguments::doubts;
use super::observed::{Observed, Observer};
use super::probe::{Probe, default_calls};
use super::{Order, TestSuite};
use crate::environment::is_description;
use crate::graph::explorer::Explorer;
use crate::graph::{Graph, violation};
use crate::inputs::Session;
use crate::promela::{Kind, Node};
use crate::source::{Diagnostic, Diagnostics, Span};
use crate::suite::Cases;

/// Messages call the aspect that records the calls by this name.
const PROBE: &str = "<observe>";

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The values of these expressions are expected after each call.
    pub observed: &'a [String],
    /// This pointcut selects the calls. Without one, they are those that the test model itself makes.
    pub calls: Option<&'a str>,
    /// This expression tells who makes a call. Without one, that is its process.
    pub caller: Option<&'a str>,
    pub order: Order,
    /// Whether a case is left out if another makes all its calls.
    pub is_distinct: bool,
    /// Whether the values of an `mtype` are written by name.
    pub names_mtypes: bool,
    /// This tells which cases of a description are wanted.
    pub cases: &'a Cases,
}

impl Request<'_> {
    pub fn generate(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let mut suite = if is_description(&explorer.session.inputs.model) {
            self.of_description(explorer)?
        } else {
            explorer.session.diagnostics.keep(self.cases.check_names(&[]))?;
            self.of_model(explorer)?
        };
        let session = &mut *explorer.session;
        if suite.calls.is_empty() {
            let message = "no run of the model gets to a call, so the tests would check nothing";
            return session.refuse(Diagnostic::error(message));
        }
        if self.is_distinct {
            suite.keep_distinct(self.caller.is_some());
        }
        session.diagnostics.keep(suite.check_size())?;
        warn_of_doubts(&suite, &mut session.diagnostics);
        Some(suite)
    }

    pub(super) fn of_model(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let suite = self.weave_and_explore(explorer);
        hide_probe(explorer.session);
        suite
    }

    fn weave_and_explore(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let generated = explorer.session.generated.clone();
        let (probe, warnings) = self.probe(explorer.session)?;
        // The inputs are read again, and so give their warnings again.
        explorer.session.diagnostics = Diagnostics::default();
        explorer.session.diagnostics.extend(warnings);
        explorer.session.generated = generated;
        explorer.session.own_aspect = Some((PROBE, probe.aspect.clone()));
        let matched = explorer.session.read()?;
        let graph = explorer.explore(&matched)?.graph;
        explorer.warn_of_claims(&graph.model);
        let session = &mut *explorer.session;
        if let Some(error) = failure(&graph) {
            return session.refuse(error);
        }
        session.diagnostics.keep(TestSuite::of_graph(&graph, &probe, self.order, explorer.cancel))
    }

    /// Also gives the warnings about the arguments of the calls.
    fn probe(&self, session: &mut Session) -> Option<(Probe, Vec<Diagnostic>)> {
        let model = session.read()?.model;
        let chosen = match self.calls {
            Some(text) => session.select(&model, "calls", text)?,
            None => default_calls(&model),
        };
        let mut calls = Vec::from_iter(chosen.iter().map(|id| model.code.node(*id)));
        calls.retain(|call| call.is(Kind::Call));
        // A call inside another is part of that.
        let ids = FxHashSet::from_iter(calls.iter().map(|call| call.id));
        calls.retain(|call| !call.ancestors().any(|outer: Node<'_>| ids.contains(&outer.id)));
        let Some(&call) = calls.last() else {
            return session.refuse(
                Diagnostic::error("there is no inline call to make tests of")
                    .note("a test model is a loop of `atomic { precondition -> call(…) }`"),
            );
        };
        if self.observed.is_empty() {
            return session.refuse(Diagnostic::error(
                "name what is expected after each call with `--observe`",
            ));
        }
        let caller = self.caller.unwrap_or("_pid");
        let observer = Observer { model: &model, call, names_mtypes: self.names_mtypes };
        let observed = session.diagnostics.keep_all(observer.observe(PROBE, self.observed));
        session.diagnostics.keep_all(model.read_flag("<caller>", caller))?;
        let warnings = calls.iter().flat_map(|call| doubts(&model, *call)).collect();
        Some((Probe::new(&model, &calls, caller, observed?, self.names_mtypes), warnings))
    }
}

/// Of the advice that records calls, the user wrote only the expressions.
fn hide_probe(Session { store, diagnostics, .. }: &mut Session) {
    let is_generated = |span: Span| {
        let span = store.sources.visible(span);
        let file = store.sources.file(span);
        let line = file.line_starts()[file.line(span.start) as usize - 1] as usize;
        file.name == PROBE && file.bytes[line..].starts_with(b"atomic ")
    };
    diagnostics.amend(|message| message.labels.retain(|(span, _)| !is_generated(*span)));
}

/// A model that fails is no oracle.
fn failure(graph: &Graph) -> Option<Diagnostic> {
    let no_oracle = |text: &str| {
        Diagnostic::error(format!("the model is no oracle, as it fails: {}", violation(text)))
    };
    const HINT: &str = "`weave check` shows how";
    for route in &graph.routes {
        let Some(text) = &route.failure else { continue };
        let (_, transition) = route.steps[route.failing_step];
        if graph.statements[transition].file == PROBE {
            let hint = "it fails in an argument, or in `--observe` or `--caller`";
            return Some(no_oracle(text).note(hint));
        }
        return Some(no_oracle(text).at(graph.node(transition).span()).note(HINT));
    }
    let text = graph.states.iter().find_map(|state| state.failure.as_ref())?;
    Some(no_oracle(text).note(HINT))
}

fn warn_of_doubts(suite: &TestSuite, diagnostics: &mut Diagnostics) {
    if let Some(calls) = suite.ambiguity {
        let mut warning =
            Diagnostic::warning("a call can end in several ways, so no program passes all cases");
        for ((text, _), _) in calls.into_iter().filter_map(|call| suite.calls.get_index(call)) {
            warning = warning.note(text);
        }
        diagnostics.push(warning);
    }
    let is_unset = |own: &Observed| {
        !own.names.is_empty()
            && suite
                .calls
                .values()
                .any(|call| call.expected.get(&own.text).is_some_and(|value| value.is_number()))
    };
    if let Some(own) = suite.observed.iter().find(|own| own.counts_with_names || is_unset(own)) {
        let why = if own.counts_with_names {
            "it computes with an `mtype`, or orders one"
        } else {
            "it is not always set, and a case then expects the number 0"
        };
        let message = format!("the tests of `{}` still depend on Spin's numbers", own.text);
        diagnostics.push(Diagnostic::warning(message).note(why));
    }
    for name in suite.unended() {
        let warning = Diagnostic::warning(format!(
            "some case expects nothing after `{name}`, as it does not see that call end"
        ));
        let hint = "a call must not block for ever, and must not jump out";
        diagnostics.push(warning.note(hint));
    }
}
