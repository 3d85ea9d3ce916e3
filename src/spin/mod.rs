//! All that knows the flags and the output of Spin and of pan. Their exit statuses say little, so
//! what they print is read.

mod aliases;
mod arithmetic;
mod attempt;
mod automata;
mod build_error;
mod cause;
mod cores;
mod dialect;
mod explanation;
pub mod explore;
mod extension;
mod failure;
mod failures;
mod fair_claim;
mod flags;
mod forecast;
mod formulas;
mod further;
mod gauge;
mod hunt;
mod install;
mod method;
mod outcome;
pub mod pairing;
mod patch;
mod process;
#[cfg_attr(not(unix), path = "no_process_group.rs")]
mod process_group;
mod questions;
mod reason;
mod recording;
mod replay;
mod report;
mod search;
mod setup;
mod strategy;
mod tables;
mod tools;
mod trail;
mod translation;
mod verifier;
mod whole;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use cores::Cores;
pub use explanation::{Explanation, explain, is_bad_index};
pub use failure::retrace;
pub use failures::Wanted;
pub use flags::Flags;
pub use formulas::{Claims, without_slow_ones};
pub use gauge::{Activity, Gauge, Progress};
pub use install::Package;
pub use method::{Compression, Growth, Hunts, Method, Shortness, Simplify};
pub use process::{output as child_output, run as run_child};
pub use process_group::end_idle_groups;
pub use questions::{Alternative, Answers, Execution, Questions, Standing};
pub use reason::Reason;
pub use replay::{Located, NamedPrints};
pub use search::{Request, commands, verify};
pub use tools::Tools;
pub use trail::Trail;
pub use verifier::MODEL_FILE;

use crate::aspect::Property;
use crate::semantics::{LabelKind, Model, Watch, claims};
use crate::trace::Statement;

/// One search of one model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    pub property: Property,
    pub claim: Option<String>,
    pub is_fair: bool,
    pub ignores_end: bool,
    /// Whether partial order reduction is to be tried.
    pub may_reduce: bool,
    #[serde(default, skip_serializing_if = "Corrections::is_empty")]
    pub corrections: Corrections,
    /// The seeds of its hunts count up from this one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub first_seed: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<Purpose>,
}

/// What a search stands for, if that is not what pan is asked to do. It has a woven model of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// It looks for a run that meets a `reachable` item.
    Reachable {
        /// This is the place of the item among those of its goal, from 1.
        number: usize,
        item: Statement,
        /// These lines have its probes.
        probes: Vec<u32>,
    },
    /// Its claim says that there is no non-progress cycle.
    Progress,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Search {
    /// Without a claim, and without any assumption.
    pub fn of(property: Property) -> Self {
        Self {
            property,
            claim: None,
            is_fair: false,
            ignores_end: false,
            may_reduce: false,
            corrections: Corrections::default(),
            first_seed: 0,
            purpose: None,
        }
    }

    /// The user's word for its kind.
    pub fn word(&self) -> &'static str {
        match self.purpose {
            None => self.property.word(),
            Some(Purpose::Reachable { .. }) => "reachable",
            Some(Purpose::Progress) => Property::NonProgress.word(),
        }
    }

    /// The claim of the model or the goal that it checks.
    pub fn users_claim(&self) -> Option<&str> {
        self.claim.as_deref().filter(|_| self.purpose.is_none())
    }

    pub fn is_for_reachable(&self) -> bool {
        matches!(self.purpose, Some(Purpose::Reachable { .. }))
    }

    /// What it looks at in a model.
    pub fn watch(&self, model: &Model) -> Watch {
        let claims = claims(&model.code);
        let claim = claims.iter().find(|(name, _)| self.claim.as_ref() == Some(name));
        Watch::Search {
            claim: claim.map(|(_, claim)| claim.id),
            is_fair: self.is_fair,
            cycles: match self.property {
                Property::Safety => None,
                Property::Acceptance => Some(LabelKind::Accept),
                Property::NonProgress => Some(LabelKind::Progress),
            },
        }
    }
}

/// This text names a search in the database, so it must stay as it is.
impl std::fmt::Display for Search {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.word())?;
        if let Some(Purpose::Reachable { number, .. }) = self.purpose {
            return write!(out, " {number}");
        }
        if self.is_fair {
            write!(out, " fair")?;
        }
        if self.ignores_end {
            write!(out, " ignore-end")?;
        }
        if let Some(claim) = self.users_claim() {
            write!(out, " claim {claim}")?;
        }
        Ok(())
    }
}

/// What keeps Spin's own optimisations from losing a run of one search.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Corrections {
    pub spin_flags: Vec<String>,
    /// The lines whose steps the reduction is to take for global, in order.
    pub shared_lines: Vec<u32>,
    /// The reasons, for the user.
    pub notes: Vec<String>,
}

impl Corrections {
    /// Each of Spin's `-o` flags switches an optimisation over, so one that the user gives is not given again.
    fn with_flags(&self, given: &[String]) -> Vec<String> {
        let is_needed =
            |flag: &&String| given.iter().filter(|other| other == flag).count() % 2 == 0;
        given.iter().chain(self.spin_flags.iter().filter(is_needed)).cloned().collect()
    }

    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Budget {
    pub time: Duration,
    pub memory_mb: u64,
}

impl Budget {
    pub const USUAL: Self = Self { time: Duration::from_secs(600), memory_mb: 4096 };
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

/// The seconds in each tool. Those of the search include finding a short trail, replaying it, and any
/// further search.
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
    pub reason: Option<Reason>,
    pub message: String,
    /// Where Spin refuses the model, or where its arithmetic fails.
    pub line: Option<u32>,
    pub figures: Option<Figures>,
    pub timing: Option<Timing>,
    pub is_reduced: bool,
    pub notes: Vec<String>,
    #[serde(default)]
    pub answers: Answers,
    /// Whether Spin was too slow for its formula, or has refused it.
    #[serde(skip)]
    pub has_slow_formula: bool,
    /// A pass has this until it is put into the lines of the answers.
    #[serde(skip)]
    pub recording: Option<recording::Recording>,
    /// The flags of the last search.
    pub compiler_flags: Vec<String>,
    pub pan_flags: Vec<String>,
    pub trail: Option<String>,
    pub replay: Option<replay::Replay>,
    #[serde(default)]
    pub method: Method,
    /// If Spin was not given the formulas as they stand, the trail fits only this text.
    #[serde(default)]
    pub searched_text: Option<Vec<u8>>,
    /// These are the failures after the first, if several were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Outcome>,
    /// With more time or memory, it might have more to say about its failures.
    #[serde(skip)]
    pub is_unfinished: bool,
}

impl Outcome {
    pub fn new(verdict: Verdict, reason: Reason, message: impl Into<String>) -> Self {
        Self { verdict, reason: Some(reason), message: message.into(), ..Self::default() }
    }
}
