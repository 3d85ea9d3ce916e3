//! The names by which a message can be allowed.

use crate::source::Diagnostic;

/// The names are part of comments, suites and JSON, so they must stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// All that Spin rejects. It is allowed for a Spin that takes more, as `spin -O` does.
    Rejected,
    ElseBesideChannel,
    LabelOnGuard,
    UnlessInDStep,
    ClaimName,
    SpinLimit,
    NewerSpin,
    CName,
    MessageFields,
    ChannelType,
    AssignmentGuard,
    ConstantRange,
    DecidedComparison,
    MisplacedElse,
    NeverStarted,
    DeadCode,
    SharedLabel,
    PrintArguments,
}

const NAMES: [(Rule, &str); 18] = [
    (Rule::Rejected, "rejected"),
    (Rule::ElseBesideChannel, "else-beside-channel"),
    (Rule::LabelOnGuard, "label-on-guard"),
    (Rule::UnlessInDStep, "unless-in-d-step"),
    (Rule::ClaimName, "claim-name"),
    (Rule::SpinLimit, "spin-limit"),
    (Rule::NewerSpin, "newer-spin"),
    (Rule::CName, "c-name"),
    (Rule::MessageFields, "message-fields"),
    (Rule::ChannelType, "channel-type"),
    (Rule::AssignmentGuard, "assignment-guard"),
    (Rule::ConstantRange, "constant-range"),
    (Rule::DecidedComparison, "decided-comparison"),
    (Rule::MisplacedElse, "misplaced-else"),
    (Rule::NeverStarted, "never-started"),
    (Rule::DeadCode, "dead-code"),
    (Rule::SharedLabel, "shared-label"),
    (Rule::PrintArguments, "print-arguments"),
];

impl Rule {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(rule, _)| *rule == self).map_or("", |(_, name)| name)
    }

    pub fn names() -> [&'static str; NAMES.len()] {
        NAMES.map(|(_, name)| name)
    }

    pub fn named(written: &str) -> Result<Self, Diagnostic> {
        let known = NAMES.iter().find(|(_, name)| *name == written);
        known.map(|(rule, _)| *rule).ok_or_else(|| {
            Diagnostic::error(format!("no warning is called `{written}`"))
                .suggest(written, Self::names())
        })
    }

    /// Whether no search can be made or trusted with it, although a text with it can be woven.
    pub(super) fn stops_search(self) -> bool {
        matches!(
            self,
            Self::ElseBesideChannel
                | Self::LabelOnGuard
                | Self::UnlessInDStep
                | Self::ClaimName
                | Self::SpinLimit
        )
    }
}
