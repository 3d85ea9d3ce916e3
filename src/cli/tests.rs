//! `weave tests`.

use std::path::Path;
use std::process::ExitCode;

use rayon::prelude::*;

use super::UNEXPECTED;
use super::args::Tests;
use super::explore::{self, Explorer};
use super::session::Session;
use super::suite_folder::{extension, write_folder};
use crate::graph::Graph;
use crate::promela::Kind;
use crate::report::counted;
use crate::source::{Diagnostic, Span, limits};
use crate::testcases::{C_TEMPLATE, Order, Probe, Programs, Suite, default_calls};

const PROBE: &str = "<observe>";

pub fn tests(arguments: &Tests) -> ExitCode {
    explore::run(&arguments.exploring, |explorer| {
        let outcome = run(explorer, arguments);
        hide_probe(explorer.session);
        outcome
    })
}

/// Of the advice that records calls, the user wrote only the expressions.
fn hide_probe(Session { store, diagnostics, .. }: &mut Session<'_>) {
    let is_generated = |span: Span| {
        let span = store.sources.visible(span);
        let file = store.sources.file(span);
        let line = file.line_starts()[file.line(span.start) as usize - 1] as usize;
        file.name == PROBE && file.bytes[line..].starts_with(b"atomic ")
    };
    diagnostics.amend(|message| message.labels.retain(|(span, _)| !is_generated(*span)));
}

fn probe(explorer: &mut Explorer<'_, '_>, arguments: &Tests) -> Option<Probe> {
    let model = explorer.session.read(true)?.model;
    let mut calls = match &arguments.calls {
        Some(text) => explorer.select(&model, "calls", text)?,
        None => default_calls(&model),
    };
    calls.retain(|call| model.code.node(*call).is(Kind::Call));
    if calls.is_empty() {
        return explorer.refuse(
            Diagnostic::error("there is no inline call to make tests of")
                .note("a test model is a loop of `atomic { precondition -> call(…) }`"),
        );
    }
    let Session { store, diagnostics, .. } = &mut *explorer.session;
    let observed = arguments.observe.iter().map(|text| (PROBE, text));
    for (name, text) in observed.chain([("<caller>", &arguments.caller)]) {
        let text =
            store.sources.add(Path::new(name), text.replace(['\r', '\n'], " ").into()).content();
        match model.read_expression(text) {
            Ok(Some(_)) => {}
            Ok(None) => diagnostics.push(Diagnostic::error("this must be one expression").at(text)),
            Err(errors) => diagnostics.extend(errors),
        }
    }
    let is_well = !explorer.session.diagnostics.has_errors();
    is_well.then(|| Probe::new(&model, &calls, &arguments.caller, &arguments.observe))
}

/// A target that fails is no oracle.
fn failure(graph: &Graph) -> Option<Diagnostic> {
    let route = graph.routes.iter().find(|route| route.failure.is_some());
    let text = route.map_or_else(
        || graph.states.iter().find_map(|state| state.failure.as_ref()),
        |route| route.failure.as_ref(),
    )?;
    let error = Diagnostic::error(format!(
        "the model is no oracle, as it fails: {}",
        crate::graph::violation(text)
    ));
    let place = route.map(|route| graph.node(route.steps[route.failing_step].1).span());
    let is_own = route
        .is_some_and(|route| graph.statements[route.steps[route.failing_step].1].file == PROBE);
    let note = if is_own {
        "it fails in an argument, or in `--observe` or `--caller`"
    } else {
        "`weave check` shows how"
    };
    Some(place.into_iter().filter(|_| !is_own).fold(error, Diagnostic::at).note(note))
}

fn run(explorer: &mut Explorer<'_, '_>, arguments: &Tests) -> Option<()> {
    let (store, output) =
        (explorer.session.store.clone(), arguments.exploring.inputs.output.as_deref());
    let template = match arguments.template.as_deref() {
        Some(name) if name == Path::new("c") && !name.is_file() => {
            Some(store.sources.add(Path::new("test.c"), C_TEMPLATE.into()))
        }
        Some(path) => Some(explorer.session.diagnostics.keep(explorer.session.disk.load(
            &store.sources,
            path,
            limits::SOURCE_BYTES,
        ))?),
        None => None,
    };
    let probe = probe(explorer, arguments)?;
    // The inputs are read again, and so give their warnings again.
    explorer.session.diagnostics = Default::default();
    explorer.session.own_aspect = Some((PROBE, probe.aspect.clone()));
    let work = explorer.session.read(true)?;
    let graph = explorer.explore(&work)?.graph;
    explorer.warn_of_claims(&graph.model);
    if let Some(error) = failure(&graph) {
        explorer.status = Some(UNEXPECTED);
        return explorer.refuse(error);
    }
    let (order, diagnostics) = (
        if arguments.shortest { Order::BreadthFirst } else { Order::DepthFirst },
        &mut explorer.session.diagnostics,
    );
    let suite = diagnostics.keep(Suite::new(&graph, &probe, order))?;
    if suite.calls.is_empty() {
        return explorer.refuse(Diagnostic::error(
            "no run of the model gets to a call, so the tests would check nothing",
        ));
    }
    diagnostics.extend(suite.ambiguity.map(|calls| {
        let warning =
            Diagnostic::warning("a call can end in several ways, so no program passes all cases");
        calls
            .into_iter()
            .filter_map(|call| suite.calls.get_index(call))
            .fold(warning, |warning, (text, _)| warning.note(text))
    }));
    diagnostics.extend(suite.unended.map(|call| {
        let name = &suite.calls[call].call;
        Diagnostic::warning(format!(
            "some case expects nothing behind `{name}`, as it does not see that call end"
        ))
        .note("a call must be inside `atomic`, must not block, and must not jump out")
    }));
    let text = match template.zip(output) {
        None => {
            return explorer.session.write(
                output,
                (0..suite.count())
                    .into_par_iter()
                    .map(|case| suite.json_line(case))
                    .collect::<String>()
                    .into(),
            );
        }
        Some((template, folder)) => {
            let text = store.sources.string(template.content());
            let programs = diagnostics.keep(Programs::new(template, &text, &suite))?;
            let files = diagnostics.keep(write_folder(
                folder,
                &extension(template),
                &suite,
                &programs,
                arguments.per_file.get(),
            ))?;
            format!("{} in {}\n", counted(suite.count(), "test case"), counted(files, "program"))
        }
    };
    explorer.session.write(None, text.into())
}
