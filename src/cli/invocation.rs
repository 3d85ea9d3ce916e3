//! What the commands that read one model share: their messages, their outputs and their status.

use std::path::Path;

use super::args::{Exploring, Inputs};
use super::{Status, console, interrupt, suite};
use crate::cancel::Cancel;
use crate::disk::Outputs;
use crate::graph::explorer::Explorer;
use crate::inputs::Session;
use crate::source::{Diagnostic, Sources};
use crate::supervisor::Supervisor;

pub struct Invocation<'a> {
    pub session: Session,
    /// A command sets this if it is neither success nor bad input.
    pub status: Option<Status>,
    arguments: &'a Inputs,
    outputs: Outputs,
    supervisor: Option<&'a Supervisor>,
}

impl<'a> Invocation<'a> {
    /// Runs a command, and writes its outputs if it gives `Some`.
    pub fn run(arguments: &'a Inputs, command: impl FnOnce(&mut Self) -> Option<()>) -> Status {
        let session = Session::new(arguments.plain());
        let outputs = Outputs::default();
        let mut invocation = Self { session, status: None, arguments, outputs, supervisor: None };
        let has_inputs = suite::take_cell(&mut invocation.session, arguments).is_some();
        if has_inputs && command(&mut invocation).is_some() {
            let written = std::mem::take(&mut invocation.outputs).commit();
            if invocation.session.diagnostics.keep(written).is_none() {
                invocation.status = None;
            }
        }
        let has_errors = invocation.session.diagnostics.has_errors();
        invocation.show_messages();
        invocation.status.unwrap_or(if has_errors { Status::BadInput } else { Status::Success })
    }

    /// Runs a command that starts Spin, within its timeout.
    pub fn run_exploring(
        arguments: &'a Exploring,
        command: impl FnOnce(&mut Invocation<'_>, &Cancel) -> Option<()>,
    ) -> Status {
        interrupt::supervised(|supervisor| {
            let time = arguments.options().budget.time;
            let style = arguments.inputs.common.style;
            supervisor.set_timeout(time, move || {
                let seconds = time.as_secs_f64();
                let message = format!("no result within {seconds} s; `--timeout` allows more");
                console::show(&Sources::default(), &[Diagnostic::error(message)], style);
            });
            Invocation::run(&arguments.inputs, |invocation| {
                invocation.supervisor = Some(supervisor);
                let outcome = command(invocation, supervisor.token());
                // The reader of the output, such as a pager, may take any time.
                supervisor.clear_timeout();
                if supervisor.token().is_cancelled() {
                    // The errors of work that was cut short would only mislead.
                    invocation.session.take_messages();
                    return None;
                }
                outcome
            })
        })
    }

    /// From here on, `--timeout` limits only each search, and not the whole command.
    pub fn clear_timeout(&self) {
        if let Some(supervisor) = self.supervisor {
            supervisor.clear_timeout();
        }
    }

    /// Does work on the state graph, and notes it if a search was cut short.
    pub fn explore<T>(
        &mut self,
        arguments: &Exploring,
        cancel: &Cancel,
        work: impl FnOnce(&mut Explorer<'_>) -> Option<T>,
    ) -> Option<T> {
        let mut explorer = Explorer::new(&mut self.session, arguments.options(), cancel);
        let result = work(&mut explorer);
        if explorer.is_incomplete {
            self.status = Some(Status::Incomplete);
        }
        result
    }

    pub fn show_messages(&mut self) {
        let messages = self.session.take_messages();
        console::show(&self.session.store.sources, &messages, self.arguments.common.style);
    }

    /// With no path, the bytes are for standard output.
    pub fn write(&mut self, path: Option<&Path>, bytes: impl Into<Vec<u8>>) -> Option<()> {
        let added = self.outputs.add(&self.session.disk, path, bytes.into());
        if added.is_err() {
            self.status = None;
        }
        self.session.diagnostics.keep(added)
    }

    /// Writes to the file of `-o`, or else to standard output.
    pub fn write_result(&mut self, bytes: impl Into<Vec<u8>>) -> Option<()> {
        self.write(self.arguments.output.as_deref(), bytes)
    }
}
