//! A case is one woven model, and a run is one search of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{database, judge};
use crate::aspect::Expectation;
use crate::spin::{Budget, Outcome, Reason, Search, Verdict};
use crate::trace::{Statement, Trace};
use crate::vacuity::Findings;

/// What is checked, as the user named it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Title {
    pub model: String,
    pub goal: Option<String>,
    pub variant: Option<String>,
    pub params: BTreeMap<String, String>,
    #[serde(flatten)]
    pub listed: Option<Listed>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellName>,
}

/// What tells a cell of a suite from the others with its model and goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellName {
    pub check: String,
    pub factors: IndexMap<String, serde_json::Value>,
}

/// A cell that its suite does not check.
#[derive(Clone)]
pub struct Skipped {
    pub title: Title,
    pub because: Option<String>,
}

impl Title {
    /// Those of its cell, and then those of its case.
    pub fn factors(&self) -> IndexMap<String, serde_json::Value> {
        let mut factors = self.cell.as_ref().map(|cell| cell.factors.clone()).unwrap_or_default();
        factors.extend(self.listed.iter().flat_map(|listed| (*listed.factors).clone()));
        factors
    }

    /// The values of its cell and its other parameters, each as `NAME=VALUE`.
    pub fn values(&self) -> Vec<String> {
        let mut values = IndexMap::new();
        for (name, value) in self.cell.iter().flat_map(|cell| &cell.factors) {
            values.insert(name, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        for (name, value) in &self.params {
            values.entry(name).or_insert_with(|| value.clone());
        }
        values.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }
}

/// The place of a model among the cases of a description or a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub source: String,
    pub case: u64,
    pub factors: Arc<IndexMap<String, serde_json::Value>>,
}

/// The runs of one woven model, which an `expect` item is about.
pub struct Case {
    pub title: Title,
    pub expectation: Expectation,
    /// A variant has what it changes here.
    pub diff: Option<String>,
    /// A variant also has a name that does not count on its place among the others.
    pub variant_name: Option<String>,
    /// This is the reason that a suite gives for what it expects, or for accepting the variant.
    pub because: Option<String>,
    /// Whether it is a variant that may survive.
    pub is_accepted: bool,
    pub runs: Vec<Run>,
    /// The cases of one description or manifest under one goal have the same number here.
    pub family: Option<usize>,
    /// Whether it also stands for graphs that are isomorphic to its own.
    pub dropped_isomorphic: bool,
    /// Whether a pass with a warning is not as expected.
    pub is_strict: bool,
    /// How far the others of its family meet an `expect fail`.
    pub(super) elsewhere: judge::Met,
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
            variant_name: None,
            because: None,
            is_accepted: false,
            runs: Vec::new(),
            family: None,
            dropped_isomorphic: false,
            is_strict: false,
            elsewhere: judge::Met::No,
        }
    }
}

/// A search that is done, in the user's own terms.
#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    /// This is its row, once it is read from the database.
    pub id: Option<database::RunId>,
    /// There is none if there was no model to search.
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
    #[serde(default)]
    pub findings: Findings,
    pub commands: Vec<String>,
    /// These two are large, so they only travel to the database.
    pub counterexample: Option<Trace>,
    #[serde(skip)]
    pub woven: Vec<u8>,
    pub kept: Option<PathBuf>,
    /// This is all that its counterexample prints, if each path was asked for.
    #[serde(default)]
    pub prints: Option<String>,
    #[serde(default)]
    pub others: Vec<OtherFailure>,
}

/// A failure after the first of a run.
#[derive(Serialize, Deserialize)]
pub struct OtherFailure {
    pub reason: Reason,
    pub message: String,
    pub place: Option<Statement>,
    pub prints: Option<String>,
    pub counterexample: Option<Trace>,
    pub trail: Option<String>,
    #[serde(skip)]
    pub kept: Option<PathBuf>,
}

impl Run {
    /// Whether it is the search of a `reachable` item, and has found a run that meets it.
    pub fn meets_reachable(&self) -> bool {
        self.outcome.verdict == Verdict::Pass
            && self.search.as_ref().is_some_and(Search::is_for_reachable)
    }
}

impl fmt::Display for Title {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(cell) = &self.cell {
            write!(out, "{}: ", cell.check)?;
        }
        write!(out, "{}", self.model)?;
        if let Some(goal) = &self.goal {
            write!(out, " + {goal}")?;
        }
        for value in self.values() {
            write!(out, " {value}")?;
        }
        if let Some(listed) = &self.listed {
            write!(out, " case {}", listed.case)?;
        }
        if let Some(variant) = &self.variant {
            write!(out, " variant {variant}")?;
        }
        Ok(())
    }
}
