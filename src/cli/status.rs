//! The exit statuses.

use crate::campaign::Standing;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    Unexpected = 1,
    BadInput = 2,
    Incomplete = 3,
    /// A shell reports a command that Ctrl-C ends in this way.
    Interrupted = 130,
}

impl From<Standing> for Status {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::AsExpected => Self::Success,
            Standing::Incomplete => Self::Incomplete,
            Standing::Unexpected => Self::Unexpected,
            Standing::Error => Self::BadInput,
        }
    }
}
