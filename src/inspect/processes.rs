//! The processes that `--process` names: by their proctype, by their pid, or as in `P[1]`.

use std::collections::BTreeSet;

use crate::source::Diagnostic;
use crate::trace::cause::Process;
use crate::trace::{Step, Trace};

/// If it is empty, all processes are chosen.
pub struct Choice(BTreeSet<Process>);

impl Choice {
    pub fn of(names: &[String], trace: &Trace) -> Result<Self, Diagnostic> {
        let movers = BTreeSet::from_iter(
            trace.steps.iter().chain(&trace.blocked).map(|step| (step.pid, &step.process)),
        );
        let movers =
            movers.into_iter().map(|(pid, process)| Process { pid, process: process.clone() });
        let all = BTreeSet::from_iter(
            movers.chain(trace.cause.idle.iter().map(|idle| idle.process.clone())),
        );
        let mut chosen = BTreeSet::new();
        for name in names {
            let is_named = |own: &&Process| {
                [own.process.clone(), own.pid.to_string(), own.to_string()].contains(name)
            };
            if !all.iter().any(|own| is_named(&own)) {
                let known = Vec::from_iter(all.iter().map(Process::to_string)).join(", ");
                let error = Diagnostic::error(format!("that failure has no process `{name}`"));
                return Err(error.note(format!("it has {known}")));
            }
            chosen.extend(all.iter().filter(is_named).cloned());
        }
        Ok(Self(chosen))
    }

    pub fn has(&self, step: &Step) -> bool {
        self.0.is_empty()
            || self.0.iter().any(|own| own.pid == step.pid && own.process == step.process)
    }

    /// The process, if exactly one is chosen.
    pub fn only(&self) -> Option<&Process> {
        self.0.first().filter(|_| self.0.len() == 1)
    }
}
