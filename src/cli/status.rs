//! The exit statuses.

use crate::results::Judgement;
use crate::supervisor::Stop;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    Unexpected = 1,
    BadInput = 2,
    Incomplete = 3,
    /// A shell reports a command that Ctrl-C ends in this way.
    Interrupted = 130,
}

impl From<Judgement> for Status {
    fn from(judgement: Judgement) -> Self {
        match judgement {
            Judgement::AsExpected => Self::Success,
            Judgement::Incomplete => Self::Incomplete,
            Judgement::Unexpected => Self::Unexpected,
            Judgement::Error => Self::BadInput,
        }
    }
}

impl From<Stop> for Status {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Signal => Self::Interrupted,
            Stop::Timeout => Self::Incomplete,
        }
    }
}
