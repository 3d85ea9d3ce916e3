//! Checks goals: which searches each needs, running them, and whether their verdicts are as expected.

mod agenda;
pub mod balance;
#[cfg(test)]
mod balance_tests;
mod cache;
mod cluster;
mod conclusion;
pub mod corrections;
pub mod database;
mod dispatch;
mod events;
mod family;
mod judge;
mod kept;
mod matrix;
mod merge;
mod models;
mod remarks;
mod run;
mod runner;
mod searches;
mod subject;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use cache::{Shelf, digest};
pub use cluster::{Cluster, JobStatus};
pub use events::{Event, Events, Stage};
pub use judge::{Fate, Standing, join_families, judge, leave_to_merge};
pub use kept::Kept;
pub use merge::merge;
pub use run::{Ending, run};
pub use runner::Runner;
use searches::searches;

use crate::aspect::Expectation;
use crate::disk::Disk;
use crate::source::Diagnostic;
use crate::spin::{Budget, Outcome, Search};
use crate::trace::{Listing, Statement, Trace};

/// What is checked, as the user named it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Title {
    pub model: String,
    pub goal: Option<String>,
    pub variant: Option<String>,
    pub params: BTreeMap<String, String>,
    #[serde(flatten)]
    pub listed: Option<Listed>,
}

/// The place of a model among the cases of a description or a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub source: String,
    pub case: u64,
    pub factors: Arc<IndexMap<String, serde_json::Value>>,
}

/// One woven model, which may need several searches.
pub struct Subject {
    pub woven: Vec<u8>,
    pub listing: Listing,
    /// The files of the model. A statement from any other is advice.
    pub model_files: Vec<String>,
    /// If it has embedded C, the folder from which that may include files.
    pub c_folder: Option<PathBuf>,
    /// Whether it is one of the cases of a description or a manifest.
    pub is_listed: bool,
}

/// The runs of one woven model, which an `expect` item is about.
pub struct Case {
    pub title: Title,
    pub expectation: Expectation,
    /// For a variant, what it changes.
    pub diff: Option<String>,
    pub runs: Vec<Run>,
    /// The same for neighbours that are cases of one description or manifest, under one goal.
    pub family: Option<usize>,
    /// Whether it also stands for graphs that are isomorphic to its own.
    pub dropped_isomorphic: bool,
    /// How far the others of its family meet an `expect fail`.
    elsewhere: judge::Met,
}

/// What a check, a merge or a job comes to.
pub struct Results {
    pub cases: Vec<Case>,
    /// This is the worst of all cases.
    pub standing: Standing,
    /// Failures are kept here.
    pub shelf: Shelf,
    /// This knows the files that the results were made from, which no report may replace.
    pub disk: Disk,
    database: database::Database,
}

impl Results {
    /// Counterexamples are large, so each is read from the database only when it is shown.
    pub fn counterexample(&self, run: &Run) -> Result<Option<Trace>, Diagnostic> {
        let Some(id) = run.id else { return Ok(None) };
        Ok(self.database.evidence(id)?.map(|evidence| evidence.kept.counterexample))
    }
}

impl Case {
    pub fn is_of_family(&self, other: &Self) -> bool {
        self.family.is_some() && self.family == other.family
    }

    pub fn new(title: Title, expectation: Expectation) -> Self {
        Self {
            title,
            expectation,
            diff: None,
            runs: Vec::new(),
            family: None,
            dropped_isomorphic: false,
            elsewhere: judge::Met::No,
        }
    }
}

pub struct Task {
    pub slot: database::Slot,
    /// Tells its result from that of another text, or of other flags or tools.
    pub key: String,
    pub subject: Arc<Subject>,
    pub search: Search,
}

/// A search that is done, in the user's own terms.
#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    /// Its row, once it is read from the database.
    pub id: Option<database::RunId>,
    /// `None` if there was no model to search.
    pub search: Option<Search>,
    pub outcome: Outcome,
    pub seconds: f64,
    pub is_cached: bool,
    pub worker: Option<String>,
    pub budget: Option<Budget>,
    /// Where it failed, or where Spin refused it.
    pub place: Option<Statement>,
    /// These are pan's and Spin's own words for its failure, which an `expect` item may quote.
    #[serde(default)]
    pub spellings: Vec<String>,
    /// Each woven assertion that no run gets to, with the statement of the model in front of it.
    pub unreached: Vec<(Statement, Option<Statement>)>,
    /// The file and line of each woven assertion of which some copy may be reached.
    pub reached: BTreeSet<(String, u32)>,
    pub commands: Vec<String>,
    /// These two are large, so they only travel to the database.
    pub counterexample: Option<Trace>,
    #[serde(skip)]
    pub woven: Vec<u8>,
    pub kept: Option<PathBuf>,
}

impl Subject {
    /// It covers the places of the statements too, as results speak of those.
    pub fn fingerprint(&self) -> String {
        let places = serde_json::to_vec(&(&self.listing.lines, &self.model_files));
        digest(&[&self.listing.text, &places.unwrap_or_default()])
    }
}

impl std::fmt::Display for Title {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.model)?;
        self.goal.iter().try_for_each(|goal| write!(out, " + {goal}"))?;
        self.params.iter().try_for_each(|(name, value)| write!(out, " {name}={value}"))?;
        self.listed.iter().try_for_each(|listed| write!(out, " case {}", listed.case))?;
        self.variant.iter().try_for_each(|variant| write!(out, " variant {variant}"))
    }
}

impl std::fmt::Display for Search {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.property.word())?;
        let flags = [(self.is_fair, " fair"), (self.ignores_end, " ignore-end")];
        flags
            .iter()
            .filter(|(is_set, _)| *is_set)
            .try_for_each(|(_, flag)| write!(out, "{flag}"))?;
        self.claim.iter().try_for_each(|claim| write!(out, " claim {claim}"))
    }
}
