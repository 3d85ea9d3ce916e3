//! Why a search has not passed.

use serde::{Deserialize, Serialize};

/// The words for these are part of the JSON output and of each stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    // These go with the verdict `fail`.
    Assertion,
    InvalidEnd,
    AcceptanceCycle,
    NonProgressCycle,
    /// A never claim has reached its end.
    Claim,
    /// A `trace` or `notrace` declaration is violated.
    Trace,
    /// A step has no meaning, such as a division by zero.
    Runtime,
    /// No run meets a `reachable` item.
    Unreachable,

    /// Only the record of a run that meets a `reachable` item has this one.
    Reachable,

    // These go with `incomplete`.
    Timeout,
    Memory,
    Depth,
    /// One state is too large.
    Vector,
    /// There are too many processes, channels or states.
    Limit,
    /// The search is one that can lose states.
    Approximate,
    /// A flag may have hidden a failure.
    Unchecked,
    /// pan does not report a whole search, and does not say why.
    Cut,
    /// pan has ended by a signal or with a bad status. Unless it was killed, that is an error.
    Crash,
    Interrupted,
    /// The run is due, and has no result yet.
    Missing,

    // These go with `error`.
    /// The aspects cannot be woven.
    Weave,
    /// Spin refuses the model.
    Spin,
    /// The C compiler refuses `pan.c`.
    Build,
    /// pan refuses the search, or is not as `weave` knows it.
    Pan,
    /// A program cannot be started.
    Tool,
    /// The temporary folder cannot be written.
    Scratch,
    /// A step of a state graph does not end.
    Loop,
}

impl Reason {
    pub fn word(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::InvalidEnd => "invalid-end",
            Self::AcceptanceCycle => "acceptance-cycle",
            Self::NonProgressCycle => "non-progress-cycle",
            Self::Claim => "claim",
            Self::Trace => "trace",
            Self::Runtime => "runtime",
            Self::Unreachable => "unreachable",
            Self::Reachable => "reachable",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Depth => "depth",
            Self::Vector => "vector",
            Self::Limit => "limit",
            Self::Approximate => "approximate",
            Self::Unchecked => "unchecked",
            Self::Cut => "cut",
            Self::Crash => "crash",
            Self::Interrupted => "interrupted",
            Self::Missing => "missing",
            Self::Weave => "weave",
            Self::Spin => "spin",
            Self::Build => "build",
            Self::Pan => "pan",
            Self::Tool => "tool",
            Self::Scratch => "scratch",
            Self::Loop => "loop",
        }
    }

    /// Whether the counterexample of such a failure ends in a cycle.
    pub fn is_cycle(self) -> bool {
        matches!(self, Self::AcceptanceCycle | Self::NonProgressCycle)
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.word())
    }
}

#[cfg(test)]
mod tests {
    use super::Reason;
    use crate::aspect::REASONS;

    #[test]
    fn each_word_that_a_goal_can_expect_is_a_reason() {
        for word in REASONS {
            let reason: Reason = serde_json::from_value(word.into()).unwrap();
            assert_eq!(reason.word(), word);
        }
    }
}
