//! The form in which a failure is kept.

use serde::{Deserialize, Serialize};

use super::{OtherFailure, Title};
use crate::spin::{Flags, Reason, Search};
use crate::trace::{Statement, Trace};

/// `run.json` of a kept failure. `docs/reference/check-output.md` describes it.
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

    /// The user's flags for Spin and the compiler, as far as they were stored.
    pub fn flags(&self) -> Flags {
        let Some(given) = &self.counterexample.provenance else { return Flags::default() };
        Flags {
            spin: given.spin_flags.clone(),
            compiler: given.compiler_flags.clone(),
            ..Flags::default()
        }
    }

    /// The record of another failure of the same run, if that has steps.
    pub fn of_other(&self, other: &OtherFailure) -> Option<Self> {
        Some(Self {
            version: self.version,
            title: self.title.clone(),
            search: self.search.clone(),
            reason: other.reason,
            message: other.message.clone(),
            place: other.place.clone(),
            notes: self.notes.clone(),
            commands: self.commands.clone(),
            counterexample: other.counterexample.clone()?,
        })
    }

    /// Fills in what an earlier release did not store.
    pub fn complete(&mut self) {
        let is_assertion = self.reason == Reason::Assertion;
        self.counterexample.complete_record(|step| is_assertion && step.reads_as_assertion());
    }
}
