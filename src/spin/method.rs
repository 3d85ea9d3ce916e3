//! What a search has done beyond running plain pan. All of it is part of the JSON output and of
//! stored results.

use serde::{Deserialize, Serialize};

use crate::simplify::Rewrite;

/// When a search applies the rewrites of `simplify`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Simplify {
    /// It starts anew with them once it has stored `LARGE_SEARCH` states.
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Method {
    pub simplified: Vec<Rewrite>,
    /// It is set where the states are not stored whole.
    pub compression: Option<Compression>,
    /// A bit-state search has this many bits for each state that it has stored.
    pub hash_factor: Option<f64>,
    pub hunts: Option<Hunts>,
    /// Whether Spot has translated the formula.
    pub uses_spot: bool,
    /// In a search that was cut, these have taken the most values. The first has the most.
    pub growth: Vec<Growth>,
    /// If several failures were asked for, this tells whether there are no others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_all_failures: Option<bool>,
    /// It is set if the shortest trail was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortness: Option<Shortness>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shortness {
    Shortest,
    Unproved,
}

impl Method {
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compression {
    Collapse,
    /// pan calls it a minimised automaton, `-DMA`.
    Automaton,
    BitState,
}

impl Compression {
    pub fn word(self) -> &'static str {
        match self {
            Self::Collapse => "collapse",
            Self::Automaton => "automaton",
            Self::BitState => "bit-state",
        }
    }
}

/// The partial searches of one run. Their seeds count up from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunts {
    pub first_seed: u32,
    pub count: u32,
    /// The hunt with this seed has found the failure.
    pub failing_seed: Option<u32>,
    /// The hunt with this seed has seen a failure that Spin did not replay.
    pub unreplayed_seed: Option<u32>,
}

/// A variable, or the contents of a channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Growth {
    /// A local has its proctype in front, as in `P:x`.
    pub name: String,
    pub is_channel: bool,
    /// It has taken at least this many. They are counted in a sample of the states.
    pub values: u64,
}
