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
pub const REASONS: [&str; 8] = [
    "assertion",
    "invalid-end",
    "acceptance-cycle",
    "non-progress-cycle",
    "claim",
    "trace",
    "runtime",
    "unreachable",
];

/// A way in which a pass can check less than it seems to. The words for these are part of the JSON output and
/// of stored results, and an `accept` item names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// The initial state alone decides a formula.
    InitialState,
    /// A premise or an assumption is never met.
    UnmetPremise,
    /// Another part of a formula never matters.
    UnusedPart,
    /// Advice or a fault never runs.
    UnusedAdvice,
    UnreachedAssertion,
    /// An assignment stores a value that its variable cannot hold.
    LostBits,
    NoProgressLabel,
}

impl WarningKind {
    pub const ALL: [Self; 7] = [
        Self::InitialState,
        Self::UnmetPremise,
        Self::UnusedPart,
        Self::UnusedAdvice,
        Self::UnreachedAssertion,
        Self::LostBits,
        Self::NoProgressLabel,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::InitialState => "initial-state",
            Self::UnmetPremise => "unmet-premise",
            Self::UnusedPart => "unused-part",
            Self::UnusedAdvice => "unused-advice",
            Self::UnreachedAssertion => "unreached-assertion",
            Self::LostBits => "lost-bits",
            Self::NoProgressLabel => "no-progress-label",
        }
    }
}
