//! The form in which a failure is kept.

use serde::{Deserialize, Serialize};

use super::Title;
use crate::spin::{Reason, Search};
use crate::trace::{Statement, Trace};

/// `run.json` of a kept failure. `docs/checking.md` describes it.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub version: u32,
    #[serde(flatten)]
    pub title: Title,
    pub search: Search,
    pub reason: Reason,
    pub message: String,
    /// This is the statement or the claim that fails.
    #[serde(default)]
    pub place: Option<Statement>,
    pub notes: Vec<String>,
    pub commands: Vec<String>,
    #[serde(flatten)]
    pub counterexample: Trace,
}

impl Kept {
    /// A reader takes every version up to its own.
    pub const VERSION: u32 = 1;

    /// The message, after the place if there is one.
    pub fn headline(&self) -> String {
        match &self.place {
            Some(place) => format!("{}:{}: {}", place.file, place.line, self.message),
            None => self.message.clone(),
        }
    }

    /// Fills in what an earlier release did not store.
    pub fn complete(&mut self) {
        let is_assertion = self.reason == Reason::Assertion;
        self.counterexample.complete_record(|step| is_assertion && step.reads_as_assertion());
    }
}
