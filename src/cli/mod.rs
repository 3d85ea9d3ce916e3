//! The command-line front end: arguments in, and drawings and an exit status out.

mod args;
mod check;
mod console;
mod env;
mod graph;
mod interrupt;
mod invocation;
mod list;
mod parts;
mod reference;
mod replay;
mod report;
mod status;
mod step;
mod suite;
mod testcases;
mod weave;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::source::{Diagnostic, Sources};
use crate::stepwise::Aim;
use crate::workers::STACK_BYTES;
use crate::{disk, lsp};
use args::{Command, MessageStyle};
use interrupt::supervised;
use invocation::Invocation;
use status::Status;

/// Runs `weave` with these arguments, of which the first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let status = match args::parse(arguments.into_iter().collect()) {
        Ok(command) => stacker::grow(STACK_BYTES, || execute(&command)),
        Err(error) => {
            // With nowhere to write a message, the status still tells.
            let _ = error.print();
            if error.use_stderr() { Status::BadInput } else { Status::Success }
        }
    };
    ExitCode::from(status as u8)
}

fn execute(command: &Command) -> Status {
    match command {
        Command::Weave(own) => Invocation::run(&own.inputs, |run| weave::weave(run, own)),
        Command::List(own) => Invocation::run(&own.inputs, |run| list::list(run, own)),
        Command::Xml(own) => Invocation::run(&own.inputs, |run| weave::xml(run, own)),
        Command::Check(own) => check::check(own),
        Command::Init { schema } => status_of(suite::init(*schema)),
        Command::Merge(own) => check::merge(own),
        Command::Slurm(action) => check::slurm(action),
        Command::Report(own) => supervised(|supervisor| report::report(own, supervisor.token())),
        Command::Replay(own) => supervised(|supervisor| replay::replay(own, supervisor.token())),
        Command::Env(own) => supervised(|supervisor| env::env(own, supervisor.token())),
        Command::Graph(own) => {
            Invocation::run_exploring(&own.exploring, |run, cancel| graph::graph(run, own, cancel))
        }
        Command::Step(own) => {
            Invocation::run_exploring(&own.exploring, |run, cancel| step::step(run, own, cancel))
        }
        Command::Tests(own) => Invocation::run_exploring(&own.exploring, |run, cancel| {
            testcases::tests(run, own, cancel)
        }),
        Command::Parts(own) => Invocation::run_exploring(&own.exploring, |run, cancel| {
            parts::parts(run, own, Aim::Verdict, cancel)
        }),
        Command::Blame(own) => Invocation::run_exploring(&own.exploring, |run, cancel| {
            parts::parts(run, own, Aim::Blame, cancel)
        }),
        Command::Library(own) => status_of(reference::library(own).and_then(disk::print)),
        Command::Completions { shell } => status_of(disk::print(reference::completions(*shell))),
        Command::Man => {
            let page =
                reference::manual_page().map_err(|error| Diagnostic::error(error.to_string()));
            status_of(page.and_then(disk::print))
        }
        // The protocol prescribes the statuses 0 and 1.
        Command::Lsp { .. } => {
            if lsp::serve() {
                Status::Success
            } else {
                Status::Unexpected
            }
        }
    }
}

/// Shows the error of a command that reads no model.
fn status_of(outcome: Result<(), Diagnostic>) -> Status {
    let Err(error) = outcome else { return Status::Success };
    console::show(&Sources::default(), &[error], MessageStyle::default());
    Status::BadInput
}
