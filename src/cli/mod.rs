//! The command-line front end: arguments, files, and the exit status.

mod args;
mod disk;
mod list;
mod make;
mod session;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use crate::source::{Diagnostic, render_human, render_json, render_short};
use crate::{tree, weaving};
use args::{Command, Inputs, MessageFormat};
use disk::Output;
use session::Session;

const BAD_INPUT: u8 = 2;
/// Room for the deepest nesting that the limits allow. Only the pages that are used cost memory.
const STACK_BYTES: usize = 512 << 20;

/// Runs `weave` with these arguments, of which the first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = match args::parse(arguments.into_iter().collect()) {
        Ok(command) => command,
        Err(error) => {
            // With nowhere to write a message, the status still tells.
            let _ = error.print();
            return if error.use_stderr() { ExitCode::from(BAD_INPUT) } else { ExitCode::SUCCESS };
        }
    };
    stacker::grow(STACK_BYTES, || execute(&command))
}

fn execute(command: &Command) -> ExitCode {
    let mut session = Session::new(command.inputs());
    let outputs = match command {
        Command::Weave(arguments) => weave(&mut session, arguments),
        Command::List(arguments) => list::list(&mut session, arguments),
        Command::Xml(_) => xml(&mut session),
    };
    let written = session.disk.write(&outputs.unwrap_or_default());
    session.diagnostics.keep(written);
    let _ = report(&session, command.inputs());
    if session.diagnostics.has_errors() { ExitCode::from(BAD_INPUT) } else { ExitCode::SUCCESS }
}

fn weave(session: &mut Session<'_>, arguments: &args::Weave) -> Option<Vec<Output>> {
    let line_markers = !arguments.no_line_markers && !arguments.diff;
    let (model, aspects) = session.read(line_markers);
    let model = model?;
    let mut text = session.weave(&model, &aspects, line_markers)?.text;
    if arguments.diff {
        let plain = session.weave(&model, &Default::default(), line_markers)?.text;
        let name = &session.store.sources.file(model.code.source).name;
        let (plain, woven) = (String::from_utf8_lossy(&plain), String::from_utf8_lossy(&text));
        let diff = similar::TextDiff::configure()
            .algorithm(similar::Algorithm::Patience)
            .diff_lines(&plain, &woven);
        text =
            diff.unified_diff().header(name, &format!("{name} (woven)")).to_string().into_bytes();
    }
    let target = &arguments.inputs.output;
    let mut outputs = vec![Output { path: target.clone(), bytes: text }];
    if let (Some(path), Some(target)) = (&arguments.depfile, target) {
        let bytes = session.diagnostics.keep(make::rule(target, &session.disk.files_read()))?;
        outputs.insert(0, Output { path: Some(path.clone()), bytes });
    }
    Some(outputs)
}

fn xml(session: &mut Session<'_>) -> Option<Vec<Output>> {
    let (model, aspects) = session.read(true);
    let model = model?;
    let text = if session.inputs.aspects.is_empty() {
        tree::to_xml(&model.code)
    } else {
        let woven: weaving::Woven = session.weave(&model, &aspects, true)?;
        tree::to_xml(
            &woven.parse(&model).map_err(|errors| session.diagnostics.extend(errors)).ok()?,
        )
    };
    Some(vec![Output { path: session.inputs.output.clone(), bytes: text.into_bytes() }])
}

fn report(session: &Session<'_>, inputs: &Inputs) -> io::Result<()> {
    /// More than this many are counted, not drawn.
    const MOST_DRAWN: usize = 50;
    let (sources, diagnostics) = (&session.store.sources, session.diagnostics.list());
    let mut out = BufferedStandardStream::stderr(match inputs.color {
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Auto if io::stderr().is_terminal() => ColorChoice::Auto,
        _ => ColorChoice::Never,
    });
    match inputs.message_format {
        MessageFormat::Short => diagnostics
            .iter()
            .try_for_each(|one| out.write_all(render_short(sources, one).as_bytes()))?,
        MessageFormat::Json => diagnostics
            .iter()
            .try_for_each(|one| out.write_all(render_json(sources, one).as_bytes()))?,
        MessageFormat::Human => {
            let mut drawn: Vec<Diagnostic> = diagnostics.to_vec();
            if drawn.len() > MOST_DRAWN {
                drawn.sort_by_key(|one| one.severity);
                let more = drawn.split_off(MOST_DRAWN).len();
                drawn.push(Diagnostic::warning(format!(
                    "{more} more messages; `--message-format short` shows them all"
                )));
            }
            render_human(sources, &drawn, &mut out).map_err(io::Error::other)?;
        }
    }
    out.flush()
}
