//! A run of a model in the user's own terms: the [`Trace`], and its [`Step`]s.
//!
//! Spin speaks of the lines of a [`Listing`], which knows the statement and the author of each. `spin`
//! makes a trace from those. Text, JSON, charts, pages and the database only draw it.

mod formula;
mod layout;
mod listing;
mod rewrite;
mod statement_diff;
#[cfg(test)]
mod tests;
mod wording;

use serde::{Deserialize, Serialize};

pub use formula::{Fairness, Formula, PROPOSITION, operator_of};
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

    /// The same trace with each step in another form.
    pub fn try_map<T, E>(self, mut convert: impl FnMut(S) -> Result<T, E>) -> Result<Trace<T>, E> {
        Ok(Trace {
            omitted: self.omitted,
            steps: self.steps.into_iter().map(&mut convert).collect::<Result<_, E>>()?,
            cycle_start: self.cycle_start,
            blocked: self.blocked.into_iter().map(&mut convert).collect::<Result<_, E>>()?,
            values: self.values,
            failed: self.failed,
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

impl Step {
    /// Only [`Trace::complete_record`] may go by this.
    pub fn reads_as_assertion(&self) -> bool {
        self.statement.text.starts_with("assert")
    }
}
