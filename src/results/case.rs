//! A case is one woven model, and a run is one search of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{database, judge};
use crate::aspect::Expectation;
use crate::spin::{Budget, Outcome, Search, Verdict};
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
        write!(out, "{}", self.model)?;
        if let Some(goal) = &self.goal {
            write!(out, " + {goal}")?;
        }
        for (name, value) in &self.params {
            write!(out, " {name}={value}")?;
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
