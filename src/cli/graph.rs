//! `weave graph` and `weave step`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::args::{self, GraphFormat};
use super::invocation::Invocation;
use crate::cancel::Cancel;
use crate::graph::Values;
use crate::graph::stepper::Stepper;
use crate::report::graph::{self as forms, StepperView};
use crate::source::Diagnostic;

pub fn graph(
    invocation: &mut Invocation<'_>,
    arguments: &args::Graph,
    cancel: &Cancel,
) -> Option<()> {
    let format = invocation.session.diagnostics.keep(arguments.format())?;
    let view = arguments.view(format);
    let needs_no_states = view.process.is_some() && !view.has_all_graphs;
    if needs_no_states {
        // The process is drawn even if the search runs out of time.
        invocation.clear_timeout();
    }
    let explored = invocation.explore(&arguments.exploring, cancel, |explorer| {
        let matched = explorer.session.read()?;
        if needs_no_states {
            explorer.explore_processes(&matched)
        } else {
            explorer.explore(&matched)
        }
    })?;
    let session = &mut invocation.session;
    let walk = session.diagnostics.keep(explored.walk(arguments.playing.played()))?;
    let graph = &explored.graph;
    let values = Values::of(graph);
    let drawings = view.draw(graph, &values, session, cancel)?;
    let text = match format {
        GraphFormat::Dot => forms::dot(graph, &drawings[0], forms::Purpose::Export),
        GraphFormat::Json => forms::json(graph, &values, &drawings[0]),
        GraphFormat::Svg => {
            match session.diagnostics.keep(forms::svg(graph, &drawings[0], cancel))? {
                Ok(picture) => picture,
                Err(why) => {
                    let hint = "`--process` draws less; \
                            `--format dot`, `json` and `html` take a graph of any size";
                    return session.refuse(Diagnostic::error(why).note(hint));
                }
            }
        }
        GraphFormat::Html => {
            let files = std::iter::once(&session.inputs.model).chain(&session.inputs.aspects);
            let title = Vec::from_iter(files.map(|path| path.display().to_string())).join(" + ");
            let page = forms::html(&title, graph, &values, &drawings, walk.as_ref(), cancel);
            let (page, gaps) = session.diagnostics.keep(page)?;
            session.diagnostics.extend(gaps.into_iter().map(Diagnostic::warning));
            page
        }
    };
    invocation.write_result(text)
}

pub fn step(
    invocation: &mut Invocation<'_>,
    arguments: &args::Step,
    cancel: &Cancel,
) -> Option<()> {
    let reads_standard_input = invocation.session.inputs.model == Path::new("-");
    if reads_standard_input || arguments.exploring.inputs.output.is_some() {
        return invocation.session.refuse(Diagnostic::error(
            "`weave step` talks on standard input and output, so it takes no `-` and no `-o`",
        ));
    }
    let explored = invocation.explore(&arguments.exploring, cancel, |explorer| {
        let matched = explorer.session.read()?;
        explorer.explore(&matched)
    })?;
    let walk = invocation.session.diagnostics.keep(explored.walk(arguments.playing.played()))?;
    invocation.clear_timeout();
    invocation.show_messages();
    let graph = &explored.graph;
    // A reader such as `head` may stop early.
    let _ = converse(Stepper::new(graph, walk.as_ref()), &Values::of(graph), cancel);
    Some(())
}

/// Ends with the input, the output, or Ctrl-C.
fn converse(mut stepper: Stepper<'_>, values: &Values, cancel: &Cancel) -> io::Result<()> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let is_typed = io::stdin().is_terminal();
    let mut answer = Some(StepperView { stepper: &stepper, values }.greeting());
    while let Some(text) = answer {
        write!(io::stdout(), "{text}\n> ")?;
        io::stdout().flush()?;
        let line = loop {
            match lines.recv_timeout(Duration::from_millis(50)) {
                Ok(line) => break line,
                Err(RecvTimeoutError::Timeout) if !cancel.is_cancelled() => {}
                Err(_) => return writeln!(io::stdout()),
            }
        };
        if !is_typed {
            writeln!(io::stdout(), "{}", line.trim())?;
        }
        let reply = stepper.obey(&line);
        answer = StepperView { stepper: &stepper, values }.reply(&reply);
    }
    Ok(())
}
