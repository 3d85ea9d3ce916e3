//! A failing run in the user's own files and lines, and the form in which it is kept.

use serde::{Deserialize, Serialize};

use super::{Subject, Title};
use crate::promela::{Statement, canonical};
use crate::spin::{Action, Reason, Replay, Search, Transfer};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub pid: u32,
    pub process: String,
    #[serde(flatten)]
    pub statement: Statement,
    pub is_advice: bool,
    pub changes: Vec<(String, String)>,
    pub transfer: Option<Transfer>,
    pub output: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    /// The number of steps in front of the first that is kept.
    pub omitted: usize,
    pub steps: Vec<Step>,
    /// The index of the first step that repeats for ever. Past the last, it is the final state that does.
    pub cycle_start: Option<usize>,
    /// For a deadlock, where each process is stuck.
    pub blocked: Vec<Step>,
    /// The globals at the end.
    pub values: Vec<(String, String)>,
}

/// `run.json` of a kept failure. `docs/checking.md` describes it.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub version: u32,
    #[serde(flatten)]
    pub title: Title,
    pub search: Search,
    pub reason: Reason,
    pub message: String,
    pub notes: Vec<String>,
    pub commands: Vec<String>,
    #[serde(flatten)]
    pub counterexample: Counterexample,
}

impl Kept {
    /// A reader takes every version up to its own.
    pub const VERSION: u32 = 1;
}

/// A step that only the weaver or Spin wrote, and that does nothing.
fn is_glue(action: &Action) -> bool {
    let is_jump = action.text.starts_with("goto ")
        && action.text.rsplit_once("_w").is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let is_frame = [".(goto)", "sub-sequence", "IF", "DO"].contains(&&*action.text);
    is_jump
        || (is_frame && action.changes.is_empty() && action.output.is_empty())
        || canonical(&action.text) == "1==1"
}

impl Counterexample {
    pub fn new(subject: &Subject, replay: &Replay, reason: Reason) -> Self {
        let step = |action: &Action| {
            let mut statement = subject.listing.statement(action.line).cloned().unwrap_or_default();
            if statement.text.is_empty() {
                statement.text.clone_from(&action.text);
            }
            let Action { pid, process, changes, transfer, output, .. } = action.clone();
            Step {
                pid,
                process,
                is_advice: subject.is_advice(&statement),
                statement,
                changes,
                transfer,
                output,
            }
        };
        let (mut steps, mut cycle_start) = (Vec::new(), None);
        for action in &replay.actions {
            cycle_start = cycle_start.or(action.starts_cycle.then_some(steps.len()));
            steps.extend((!is_glue(action)).then(|| step(action)));
        }
        let otherwise = if replay.omitted > 0 { 0 } else { steps.len() };
        Self {
            omitted: replay.omitted,
            cycle_start: reason.is_cycle().then(|| cycle_start.unwrap_or(otherwise)),
            steps,
            blocked: replay
                .waiting
                .iter()
                .filter(|_| reason == Reason::InvalidEnd)
                .map(step)
                .collect(),
            values: replay.values.clone(),
        }
    }
}
