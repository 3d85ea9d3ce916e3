//! What checks have found: cases and their runs, how those are judged, and where they are stored.

mod cache;
mod case;
mod coverage;
pub mod database;
mod judge;
mod kept;
mod places;

pub use cache::{Cache, digest, file_digest};
pub use case::{Case, CellName, Listed, OtherFailure, Run, Skipped, Title};
pub use coverage::Coverage;
pub use judge::{Fate, Judgement, join_families, judge, leave_to_merge};
pub use kept::Kept;
pub use places::Places;

use crate::disk::Disk;
use crate::source::Diagnostic;
use crate::trace::Trace;

/// What a check, a merge or a job comes to.
pub struct Results {
    pub cases: Vec<Case>,
    pub skipped: Vec<Skipped>,
    /// This is the worst of all cases.
    pub judgement: Judgement,
    /// Failures are kept here.
    pub cache: Cache,
    /// This knows the files that the results were made from, which no report may replace.
    pub disk: Disk,
    pub database: database::Database,
}

impl Results {
    /// Counterexamples are large, so each is read from the database only when it is shown.
    pub fn counterexample(&self, run: &Run) -> Result<Option<Trace>, Diagnostic> {
        let Some(id) = run.id else { return Ok(None) };
        Ok(self.database.evidence(id)?.map(|evidence| evidence.kept.counterexample))
    }
}
