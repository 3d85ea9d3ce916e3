//! What an aspect says about how it is to be checked.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    Safety,
    Acceptance,
    NonProgress,
}

impl Property {
    pub fn word(self) -> &'static str {
        match self {
            Self::Safety => "safety",
            Self::Acceptance => "acceptance",
            Self::NonProgress => "non-progress",
        }
    }
}

/// A `search` item.
#[derive(Clone, Debug)]
pub struct SearchItem {
    pub property: Property,
    pub is_fair: bool,
    pub ignores_end: bool,
    /// The name of one, or `none`.
    pub claim: Option<String>,
}

/// An `expect` item.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    #[default]
    Pass,
    /// A search may also be incomplete, as long as it has searched.
    #[serde(rename = "no-failure")]
    NoFailure,
    Fail {
        reason: Option<String>,
        text: Option<String>,
    },
}

/// Why a search can fail.
pub const REASONS: [&str; 7] = [
    "assertion",
    "invalid-end",
    "acceptance-cycle",
    "non-progress-cycle",
    "claim",
    "trace",
    "runtime",
];
