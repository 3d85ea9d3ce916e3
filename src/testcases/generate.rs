//! From a test model to its test cases: weaves the probe, explores the graph, and says what is doubtful.

use std::path::Path;

use super::probe::{Probe, default_calls};
use super::{Order, TestSuite};
use crate::graph::explorer::Explorer;
use crate::graph::{Graph, violation};
use crate::inputs::Session;
use crate::promela::Kind;
use crate::source::{Diagnostic, Diagnostics, Span};

/// Messages call the aspect that records the calls by this name.
const PROBE: &str = "<observe>";

pub struct Request<'a> {
    /// The values of these expressions are expected after each call.
    pub observed: &'a [String],
    /// This pointcut selects the calls. Without one, they are those that the test model itself makes.
    pub calls: Option<&'a str>,
    /// This expression tells who makes a call.
    pub caller: &'a str,
    pub order: Order,
}

impl Request<'_> {
    pub fn generate(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let suite = self.weave_and_explore(explorer);
        hide_probe(explorer.session);
        suite
    }

    fn weave_and_explore(&self, explorer: &mut Explorer<'_>) -> Option<TestSuite> {
        let probe = self.probe(explorer.session)?;
        // The inputs are read again, and so give their warnings again.
        explorer.session.diagnostics = Diagnostics::default();
        explorer.session.own_aspect = Some((PROBE, probe.aspect.clone()));
        let matched = explorer.session.read()?;
        let graph = explorer.explore(&matched)?.graph;
        explorer.warn_of_claims(&graph.model);
        let session = &mut *explorer.session;
        if let Some(error) = failure(&graph) {
            return session.refuse(error);
        }
        let suite = session.diagnostics.keep(TestSuite::new(
            &graph,
            &probe,
            self.order,
            explorer.cancel,
        ))?;
        if suite.calls.is_empty() {
            let message = "no run of the model gets to a call, so the tests would check nothing";
            return session.refuse(Diagnostic::error(message));
        }
        warn_of_doubts(&suite, &mut session.diagnostics);
        Some(suite)
    }

    fn probe(&self, session: &mut Session) -> Option<Probe> {
        let model = session.read()?.model;
        let mut calls = match self.calls {
            Some(text) => session.select(&model, "calls", text)?,
            None => default_calls(&model),
        };
        calls.retain(|call| model.code.node(*call).is(Kind::Call));
        if calls.is_empty() {
            return session.refuse(
                Diagnostic::error("there is no inline call to make tests of")
                    .note("a test model is a loop of `atomic { precondition -> call(…) }`"),
            );
        }
        let Session { store, diagnostics, .. } = session;
        let observed = self.observed.iter().map(|text| (PROBE, text.as_str()));
        for (name, text) in observed.chain([("<caller>", self.caller)]) {
            let line = text.replace(['\r', '\n'], " ");
            let text = store.sources.add(Path::new(name), line.into()).content();
            match model.read_expression(text) {
                Ok(Some(_)) => {}
                Ok(None) => {
                    diagnostics.push(Diagnostic::error("this must be one expression").at(text))
                }
                Err(errors) => diagnostics.extend(errors),
            }
        }
        if diagnostics.has_errors() {
            return None;
        }
        Some(Probe::new(&model, &calls, self.caller, self.observed))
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
        for (text, _) in calls.into_iter().filter_map(|call| suite.calls.get_index(call)) {
            warning = warning.note(text);
        }
        diagnostics.push(warning);
    }
    if let Some(call) = suite.unended {
        let name = &suite.calls[call].call;
        let warning = Diagnostic::warning(format!(
            "some case expects nothing after `{name}`, as it does not see that call end"
        ));
        let hint = "a call must be inside `atomic`, must not block, and must not jump out";
        diagnostics.push(warning.note(hint));
    }
}
