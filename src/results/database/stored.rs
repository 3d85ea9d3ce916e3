//! What the columns of JSON and of compressed bytes hold. All of it is part of the stored format.

use std::io::{self, Read, Write};

use flate2::Compression;
use serde::{Deserialize, Serialize};

use crate::aspect::Expectation;
use crate::results::{CellName, OtherFailure};
use crate::spin::{Budget, Method, Search};
use crate::trace::{Statement, Trace};
use crate::vacuity::Findings;

/// What is known of a run before it is done.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    /// `None` if there was no model to search.
    pub search: Option<Search>,
    pub expect: Expectation,
    /// Whether another case of its family can meet `expect` for it.
    pub is_shared: bool,
    pub diff: Option<String>,
    /// Whether its case also stands for graphs that are isomorphic to its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped_isomorphic: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_strict: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellName>,
    /// This is the file of that cell, by its name in the database.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suite: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant_name: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_accepted: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Details {
    pub is_reduced: bool,
    pub is_cached: bool,
    pub budget: Option<Budget>,
    pub notes: Vec<String>,
    pub commands: Vec<String>,
    /// Each woven assertion that no run gets to is here, with the statement of the model in front of it.
    /// Up to version 0.3, there were no other warnings.
    pub unreached: Vec<(Statement, Option<Statement>)>,
    #[serde(default, skip_serializing_if = "Findings::is_empty")]
    pub findings: Findings,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spellings: Vec<String>,
    #[serde(default, skip_serializing_if = "Method::is_plain")]
    pub method: Method,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prints: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<OtherFailure>,
}

/// A counterexample with ids for its steps, as the failures of a campaign share most of theirs.
pub type Path = Trace<i64>;

pub fn pack(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Compression::fast());
    // Writing to memory does not fail.
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap_or_default()
}

pub fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::ZlibDecoder::new(packed).read_to_end(&mut bytes).map(|_| bytes)
}
