//! `weave graph` and `weave step`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::ValueEnum;

use super::args::{self, GraphFormat};
use super::explore::{self, Explorer};
use crate::graph::{Drawing, Graph, Mark, Pattern, Style, Values};
use crate::report::graph::{self as forms, Stepper};
use crate::source::Diagnostic;

fn mark(explorer: &mut Explorer<'_, '_>, graph: &Graph, text: &str) -> Option<Mark> {
    let is_label =
        Mark::range(&graph.model.code, &format!("{text}..")).is_some_and(|nodes| !nodes.is_empty());
    if is_label && !text.contains("..") {
        let error =
            Diagnostic::error(format!("`{text}` is a label, and a mark is a range or a pointcut"));
        return explorer.refuse(
            error.note(format!("write `{text}..`, or `label(\"{text}\")` for its statement alone")),
        );
    }
    let nodes = Mark::range(&graph.model.code, text)
        .or_else(|| explorer.select(&graph.model, "mark", text))?;
    Some(Mark::new(graph, text, &nodes)).filter(|mark| !mark.points.is_empty()).or_else(|| {
        let error = Diagnostic::error(format!("no process can be at `{text}`"));
        explorer.refuse(error.note("a range needs its labels in one process, in that order, and no process rests inside a `d_step`"))
    })
}

fn proctype(graph: &Graph, name: &str) -> Result<usize, Diagnostic> {
    let names = || graph.proctypes().map(|proctype| &graph.layout.proctypes[proctype]);
    let unknown =
        || Diagnostic::error(format!("the model has no proctype `{name}`")).suggest(name, names());
    graph.proctypes().find(|proctype| graph.layout.proctypes[*proctype] == name).ok_or_else(unknown)
}

fn check_collapsed(style: &Style, drawings: &[Drawing]) -> Result<(), Diagnostic> {
    let Some(names) = &style.collapsed else { return Ok(()) };
    let processes = || drawings.iter().filter(|drawing| drawing.proctype.is_some());
    if processes().next().is_none() {
        return Err(Diagnostic::error(
            "`--collapse` is for the graph of a process; name one with `--process`",
        ));
    }
    let known = || processes().flat_map(|drawing| &drawing.frames).map(|frame| frame.short_name());
    names.iter().find(|name| !known().any(|own| own == *name)).map_or(Ok(()), |name| {
        Err(Diagnostic::error(format!("there is no section or inline call `{name}` to collapse"))
            .suggest(name, known()))
    })
}

fn draw(explorer: &mut Explorer<'_, '_>, arguments: &args::Graph) -> Option<()> {
    let inputs = &arguments.exploring.inputs;
    let by_name =
        || GraphFormat::from_str(inputs.output.as_ref()?.extension()?.to_str()?, true).ok();
    let format = arguments.format.or_else(by_name).unwrap_or(GraphFormat::Dot);
    let extension = inputs.output.as_ref().and_then(|path| path.extension()?.to_str());
    if arguments.format.is_none() && matches!(extension, Some("png" | "pdf" | "jpg")) {
        return explorer.refuse(
            Diagnostic::error("`weave graph` writes dot, svg, json or html")
                .note("for another picture, pipe the DOT into `dot -Tpng`"),
        );
    }
    let is_page = format == GraphFormat::Html;
    if !is_page && arguments.playing.replay.is_some() {
        return explorer
            .refuse(Diagnostic::error("only `--format html` can play a counterexample"));
    }
    let work = explorer.session.read(true)?;
    let explored = explorer.explore_or(&work, arguments.process.is_some() && !is_page)?;
    let (graph, walk) = (&explored.graph, explorer.walk(&explored, &arguments.playing)?);
    let style = Style {
        left_out: if arguments.no_patterns {
            Pattern::value_variants().into()
        } else {
            arguments.no_pattern.clone()
        },
        marks: arguments
            .mark
            .iter()
            .map(|text| mark(explorer, graph, text))
            .collect::<Option<_>>()?,
        collapsed: arguments.collapse.clone(),
    };
    let diagnostics = &mut explorer.session.diagnostics;
    let chosen = diagnostics
        .keep(arguments.process.as_ref().map(|name| proctype(graph, name)).transpose())?;
    let values = Values::of(graph);
    let proctypes =
        graph.proctypes().filter(|proctype| chosen.map_or(is_page, |chosen| chosen == *proctype));
    let mut drawings =
        Vec::from_iter(proctypes.map(|proctype| graph.draw_process(proctype, &style)));
    drawings.extend((is_page || chosen.is_none()).then(|| graph.draw(&values, &style)));
    diagnostics.keep(check_collapsed(&style, &drawings))?;
    let mut overlaps = drawings.iter().flat_map(forms::overlaps);
    diagnostics.extend(overlaps.next().map(|(_, first)| {
        Diagnostic::warning(format!("marks overlap in {} of the nodes", 1 + overlaps.count()))
            .note(first)
    }));
    let text = match format {
        GraphFormat::Dot => forms::dot(graph, &drawings[0], forms::Purpose::Export),
        GraphFormat::Json => forms::json(graph, &values, &drawings[0]),
        GraphFormat::Svg => {
            let too_large = |why| {
                Diagnostic::error(why).note("`--process` draws less; `--format dot`, `json` and `html` take a graph of any size")
            };
            diagnostics.keep(
                forms::svg(graph, &drawings[0], &super::interrupt::CANCEL)
                    .and_then(|svg| svg.map_err(too_large)),
            )?
        }
        GraphFormat::Html => {
            let files =
                inputs.model.iter().chain(&inputs.aspects).map(|path| path.display().to_string());
            let (page, gaps) = diagnostics.keep(forms::html(
                &Vec::from_iter(files).join(" + "),
                graph,
                &values,
                &drawings,
                walk.as_ref(),
                &super::interrupt::CANCEL,
            ))?;
            diagnostics.extend(gaps.into_iter().map(Diagnostic::warning));
            page
        }
    };
    explorer.session.write(inputs.output.as_deref(), text.into())
}

pub fn graph(arguments: &args::Graph) -> ExitCode {
    explore::run(&arguments.exploring, |explorer| draw(explorer, arguments))
}

/// Ends with the input, the output, or Ctrl-C.
fn converse(stepper: &mut Stepper<'_>) -> io::Result<()> {
    let (sender, commands) = channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let (mut answer, is_typed) = (Some(stepper.greeting()), io::stdin().is_terminal());
    while let Some(text) = answer {
        write!(io::stdout(), "{text}\n> ").and_then(|()| io::stdout().flush())?;
        let command = loop {
            match commands.recv_timeout(Duration::from_millis(50)) {
                Ok(command) => break command,
                Err(RecvTimeoutError::Timeout) if !super::interrupt::CANCEL.is_cancelled() => {}
                Err(_) => return writeln!(io::stdout()),
            }
        };
        if !is_typed {
            writeln!(io::stdout(), "{}", command.trim())?;
        }
        answer = stepper.obey(&command);
    }
    Ok(())
}

pub fn step(arguments: &args::Step) -> ExitCode {
    explore::run(&arguments.exploring, |explorer| {
        let inputs = &arguments.exploring.inputs;
        if inputs.output.is_some() || inputs.model.as_deref() == Some(Path::new("-")) {
            return explorer.refuse(Diagnostic::error(
                "`weave step` talks on standard input and output, so it takes no `-` and no `-o`",
            ));
        }
        let work = explorer.session.read(true)?;
        let explored = explorer.explore(&work)?;
        let (graph, walk) = (&explored.graph, explorer.walk(&explored, &arguments.playing)?);
        explorer.session.tell_messages();
        // A reader such as `head` may stop early.
        let _ = converse(&mut Stepper {
            graph,
            values: &Values::of(graph),
            walk: walk.as_ref(),
            history: Vec::new(),
        });
        Some(())
    })
}
