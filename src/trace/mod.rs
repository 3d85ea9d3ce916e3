//! A run of a model in the user's own terms: the [`Trace`], and its [`Step`]s.
//!
//! Spin speaks of the lines of a [`Listing`], which knows the statement and the author of each. `spin`
//! makes a trace from those. Text, JSON, charts, pages and the database only draw it.

pub mod cause;
mod event;
mod formula;
mod layout;
mod listing;
mod rewrite;
mod statement_diff;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use cause::Cause;
pub use event::EVENT;
pub use formula::{Fairness, Formula, PROPOSITION, is_proposition, operator_of};
pub use listing::{Author, Form, Line, Listing, Role, files_of};
pub use statement_diff::StatementLines;
pub use wording::{condition, whole, written};

/// A statement as the user wrote it, on one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Statement {
    pub file: String,
    pub line: u32,
    pub text: String,
}

/// A message that a step sends or receives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub is_send: bool,
    /// This is Spin's number for the channel, which is the same under all its names.
    pub queue: u32,
    pub channel: String,
    pub fields: String,
}

/// One statement that a process executes, or at which it is blocked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub pid: u32,
    pub process: String,
    #[serde(flatten)]
    pub statement: Statement,
    pub is_advice: bool,
    /// Each variable that it changes has its new value here.
    pub changes: Vec<(String, String)>,
    pub transfer: Option<Transfer>,
    /// This is what it prints, without the line breaks at the end.
    pub output: String,
    /// Whether its text tells what has happened, and is no statement.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_event: bool,
    /// These variables were given a value that they cannot hold, which is here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<(String, i32)>,
}

/// What is needed beside the woven text and the trail to replay a failure as it was first shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// A statement from any other file is advice.
    pub model_files: Vec<String>,
    /// The weaver has written these lines of the listing.
    pub glue_lines: Vec<u32>,
    /// These tell by the name of a file whether it is still as it was.
    pub digests: BTreeMap<String, String>,
    pub spin_flags: Vec<String>,
    pub compiler_flags: Vec<String>,
    /// A model with embedded C can include files from this folder.
    pub c_folder: Option<String>,
}

/// A failing run. The database has ids in place of the steps, as its traces share most of theirs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace<S = Step> {
    /// This many steps come before the first that is kept.
    pub omitted: usize,
    pub steps: Vec<S>,
    /// The steps from this index on repeat for ever. Past the last, it is the final state that does.
    pub cycle_start: Option<usize>,
    /// A deadlock has the place of each process that is stuck.
    pub blocked: Vec<S>,
    /// These are the globals at the end.
    pub values: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Failed::is_unrecorded")]
    pub failed: Failed,
    #[serde(default, skip_serializing_if = "Cause::is_empty")]
    pub cause: Cause,
    /// Releases up to 0.4.0 did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
}

/// Which step of a trace fails. JSON has its index, or `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Failed {
    Step(usize),
    /// No single step is to blame for a deadlock, a cycle or a violated formula.
    NoStep,
    /// Releases up to 0.3.0 did not store it. [`Trace::complete_record`] fills it in.
    #[default]
    Unrecorded,
}

impl Failed {
    fn is_unrecorded(&self) -> bool {
        *self == Self::Unrecorded
    }
}

impl<S> Trace<S> {
    pub fn is_failed(&self, index: usize) -> bool {
        self.failed == Failed::Step(index)
    }

    /// The number of the first step of the cycle, which may be among those that are omitted.
    pub fn first_of_cycle(&self) -> Option<usize> {
        let known = self.cause.cycle.as_ref().map(|cycle| cycle.first_step);
        known.or(self.cycle_start.map(|start| self.omitted + start + 1))
    }

    /// The same trace with each step in another form.
    pub fn try_map<T, E>(self, mut convert: impl FnMut(S) -> Result<T, E>) -> Result<Trace<T>, E> {
        Ok(Trace {
            omitted: self.omitted,
            steps: self.steps.into_iter().map(&mut convert).collect::<Result<_, E>>()?,
            cycle_start: self.cycle_start,
            blocked: self.blocked.into_iter().map(&mut convert).collect::<Result<_, E>>()?,
            values: self.values,
            failed: self.failed,
            cause: self.cause,
            provenance: self.provenance,
        })
    }

    /// Makes a trace that was read from a file fit to be drawn. An old record does not mark its
    /// failed step, so `has_failed` is asked about its last.
    pub fn complete_record(&mut self, has_failed: impl Fn(&S) -> bool) {
        self.cycle_start = self.cycle_start.map(|start| start.min(self.steps.len()));
        if !self.failed.is_unrecorded() {
            return;
        }
        self.failed = if self.steps.last().is_some_and(has_failed) {
            Failed::Step(self.steps.len() - 1)
        } else {
            Failed::NoStep
        };
    }
}

impl Trace {
    /// Puts the steps that were omitted in front of the others.
    pub fn prepend(&mut self, earlier: Vec<Step>) {
        self.cycle_start = self.first_of_cycle().map(|number| number - 1);
        if let Failed::Step(index) = &mut self.failed {
            *index += earlier.len();
        }
        self.omitted = 0;
        self.steps.splice(0..0, earlier);
    }
}

impl Step {
    pub fn process_name(&self) -> String {
        format!("{}[{}]", self.process, self.pid)
    }

    /// Only [`Trace::complete_record`] may go by this.
    pub fn reads_as_assertion(&self) -> bool {
        self.statement.text.starts_with("assert")
    }
}
