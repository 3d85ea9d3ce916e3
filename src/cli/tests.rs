//! `weave tests`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use rayon::prelude::*;

use super::UNEXPECTED;
use super::args::Tests;
use super::disk::start_of;
use super::explore::{self, Explorer};
use crate::graph::Graph;
use crate::promela::Kind;
use crate::report::counted;
use crate::source::{Diagnostic, File, limits};
use crate::spin;
use crate::testcases::{C_TEMPLATE, Order, Probe, Programs, Suite, default_calls};

const LIST_FILE: &str = "tests.jsonl";
const PROBE: &str = "<observe>";
const PREFIX: &str = "test-";

pub fn tests(arguments: &Tests) -> ExitCode {
    explore::run(&arguments.exploring, |explorer| run(explorer, arguments))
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

/// `.c` for `test.c.j2` and for `test.c`.
fn extension(template: &File) -> String {
    let path = &template.path;
    let is_jinja = path.extension().is_some_and(|end| {
        ["j2", "jinja", "jinja2", "tmpl", "in"].iter().any(|known| end == *known)
    });
    let own = if is_jinja { path.with_extension("") } else { path.clone() };
    own.extension().map(|end| format!(".{}", end.display())).unwrap_or_default()
}

/// Replaces the programs of an earlier run, and nothing else. The list goes first and comes last, so a
/// folder that has one is whole. Gives the number of programs.
fn write_folder(
    folder: &Path,
    extension: &str,
    suite: &Suite,
    programs: &Programs<'_>,
    per_file: usize,
) -> Result<usize, Diagnostic> {
    let unwritable = |error: io::Error| {
        Diagnostic::error(format!("cannot write `{}`: {error}", folder.display()))
    };
    let (list, name) =
        (folder.join(LIST_FILE), |number: usize| format!("{PREFIX}{:06}{extension}", number + 1));
    let is_program = |name: &str| {
        name.strip_prefix(PREFIX)
            .and_then(|rest| rest.strip_suffix(extension))
            .is_some_and(|number| number.len() >= 6 && number.parse::<u32>().is_ok())
    };
    programs.render(0..1)?;
    fs::create_dir_all(folder).map_err(unwritable)?;
    let entries: Vec<_> = fs::read_dir(folder).and_then(Iterator::collect).map_err(unwritable)?;
    let earlier = Vec::from_iter(
        entries
            .iter()
            .filter(|entry: &&fs::DirEntry| entry.file_name().to_str().is_some_and(is_program))
            .map(fs::DirEntry::path),
    );
    let is_own =
        start_of(&list, 32).is_ok_and(|start| start.starts_with(b"{\"case\":1,\"setup\":"));
    if let Some(other) = earlier.first().or(list.exists().then_some(&list)).filter(|_| !is_own) {
        return Err(Diagnostic::error(format!(
            "`{}` is in the way, and `weave tests` did not write it",
            other.display()
        )));
    }
    let (staging, files) = (
        tempfile::TempDir::with_prefix_in(".weave", folder).map_err(unwritable)?,
        suite.count().div_ceil(per_file),
    );
    let write_list = || {
        let mut file = io::BufWriter::new(fs::File::create(staging.path().join(LIST_FILE))?);
        (0..suite.count())
            .try_for_each(|case| file.write_all(suite.json_line(case).as_bytes()))
            .and_then(|()| file.flush())
    };
    let write_program = |number: usize| {
        let text = programs
            .render(number * per_file..suite.count().min((number + 1).saturating_mul(per_file)))?;
        let written = if spin::is_interrupted() {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            fs::write(staging.path().join(name(number)), text)
        };
        written.map_err(unwritable)
    };
    let (listed, written) =
        rayon::join(write_list, || (0..files).into_par_iter().try_for_each(write_program));
    written.and(listed.map_err(unwritable))?;
    let commit = || {
        is_own.then_some(&list).into_iter().chain(&earlier).try_for_each(fs::remove_file)?;
        (0..files)
            .map(name)
            .chain([LIST_FILE.into()])
            .try_for_each(|name| fs::rename(staging.path().join(&name), folder.join(name)))
    };
    commit().map(|()| files).map_err(unwritable)
}
