//! The command-line front end: arguments, files, and the exit status.

mod agenda;
mod args;
mod check;
mod cluster;
mod described;
mod disk;
mod env;
mod explore;
mod folder;
mod graph;
mod interrupt;
mod list;
mod make;
mod matrix;
mod merge;
mod messages;
mod models;
mod output;
mod parts;
mod planner;
mod reference;
mod replay;
mod report;
mod session;
mod subject;
mod suite_folder;
mod tests;
mod verdicts;
mod weave;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::lsp;
use crate::source::Diagnostic;
use args::Command;
use session::Session;

const UNEXPECTED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INCOMPLETE: u8 = 3;
/// As a shell reports a command that Ctrl-C ends.
const INTERRUPTED: u8 = 130;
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
    let status = stacker::grow(STACK_BYTES, || execute(&command));
    crate::spin::end_idle_groups();
    status
}

fn execute(command: &Command) -> ExitCode {
    let is_well = match command {
        Command::Weave(arguments) => {
            Session::run(&arguments.inputs, |session| weave::weave(session, arguments))
        }
        Command::List(arguments) => {
            Session::run(&arguments.inputs, |session| list::list(session, arguments))
        }
        Command::Xml(arguments) => {
            Session::run(&arguments.inputs, |session| weave::xml(session, arguments))
        }
        Command::Check(arguments) => return check::check(arguments),
        Command::Merge(arguments) => return merge::merge(arguments),
        Command::Slurm(action) => return cluster::slurm(action),
        Command::Report(arguments) => succeeds(report::report(arguments)),
        Command::Graph(arguments) => return graph::graph(arguments),
        Command::Step(arguments) => return graph::step(arguments),
        Command::Tests(arguments) => return tests::tests(arguments),
        Command::Parts(arguments) => return parts::parts(arguments, parts::Aim::Verdict),
        Command::Blame(arguments) => return parts::parts(arguments, parts::Aim::Blame),
        Command::Env(arguments) => return env::env(arguments),
        Command::Replay(arguments) => succeeds(replay::replay(arguments)),
        Command::Library(arguments) => print(reference::library(arguments)),
        Command::Completions { shell } => print(Ok(reference::completions(*shell))),
        Command::Man => {
            print(reference::manual_page().map_err(|error| Diagnostic::error(error.to_string())))
        }
        // The protocol prescribes these statuses.
        Command::Lsp { .. } => {
            return if lsp::serve() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
    };
    if is_well { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) }
}

/// Prints the result of a command that reads no model, and tells whether all went well.
fn print(text: Result<Vec<u8>, Diagnostic>) -> bool {
    let mut outputs = output::Outputs::default();
    let added = text.and_then(|text| outputs.add(&disk::Disk::default(), None, text));
    succeeds(added.and_then(|()| outputs.commit()))
}

fn succeeds(outcome: Result<(), Diagnostic>) -> bool {
    let Err(error) = outcome else { return true };
    let _ = messages::report(&Default::default(), &[error], Default::default(), Default::default());
    false
}
