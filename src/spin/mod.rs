//! All that knows the flags and the output of Spin and of pan. Their exit statuses say little, so
//! what they print is read.

pub mod explore;
mod flags;
mod process;
mod replay;
mod report;
mod search;
mod tools;
mod trail;
mod translation;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use flags::Flags;
pub use process::{end_children_on_interrupt, interrupt, is_interrupted, run as run_child};
pub use replay::{Action, Replay, Transfer};
pub use search::{MODEL_FILE, commands, verify};
pub use tools::Tools;
pub use trail::Trail;

use crate::aspect::Property;

/// One search of one model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    pub property: Property,
    pub claim: Option<String>,
    pub is_fair: bool,
    pub ignores_end: bool,
    /// Whether partial order reduction is to be tried.
    pub may_reduce: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Budget {
    pub time: Duration,
    pub memory_mb: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Incomplete,
    #[default]
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Incomplete => "incomplete",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    pub states: u64,
    pub transitions: u64,
    pub depth: u64,
    pub memory_mb: f64,
    pub matched: Option<u64>,
    pub vector_bytes: Option<u64>,
}

/// The seconds in each tool. Those of the search include finding a short trail, and replaying it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Timing {
    pub translate: f64,
    pub compile: f64,
    pub search: f64,
}

/// The result of a search. Its lines are those of the text that Spin was given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub message: String,
    /// Where Spin refuses the model.
    pub line: Option<u32>,
    pub figures: Option<Figures>,
    pub timing: Option<Timing>,
    pub is_reduced: bool,
    pub notes: Vec<String>,
    pub unreached_assertions: Vec<u32>,
    /// The flags of the last search.
    pub compiler_flags: Vec<String>,
    pub pan_flags: Vec<String>,
    pub trail: Option<String>,
    pub replay: Option<Replay>,
}

impl Outcome {
    pub fn new(verdict: Verdict, reason: &str, message: impl Into<String>) -> Self {
        Self { verdict, reason: Some(reason.into()), message: message.into(), ..Self::default() }
    }
}
