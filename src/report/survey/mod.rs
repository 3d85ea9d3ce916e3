//! The forms of `weave report`.

mod html;
mod json;
mod sheets;
mod text;
mod tree;

use super::counted;
use crate::survey::{Clustering, Column, Overview, Status, Table, Tally, Test};

pub const RUNS_A_PAGE: usize = 100;

/// The runs of a list, in their order.
pub struct Listed<'a> {
    pub columns: Vec<&'a Column>,
    pub runs: Vec<usize>,
    /// From 1, unless all are there.
    pub page: Option<usize>,
}

/// The parts that were asked for.
pub struct Survey<'a> {
    /// The database, and the filters.
    pub title: String,
    pub table: &'a Table,
    pub totals: Tally,
    pub overview: Option<Overview<'a>>,
    pub tests: Option<Vec<Test<'a>>>,
    pub clustering: Option<&'a Clustering>,
    pub listed: Option<Listed<'a>>,
}

impl Survey<'_> {
    /// Why the counts of verdicts are not the whole picture.
    pub fn gaps(&self) -> Vec<String> {
        let (missing, unfinished) = (self.totals.missing, self.table.unfinished);
        let count = |status, is_expected| {
            self.table
                .runs
                .iter()
                .filter(|run| (run.status, run.is_expected) == (status, is_expected))
                .count()
        };
        let (survivors, wanted) = (count(Status::Pass, false), count(Status::Fail, true));
        let gaps = [
            (survivors > 0).then(|| {
                format!(
                    "a failure was expected in {} that passed; see the column `ok`",
                    counted(survivors, "run")
                )
            }),
            (wanted > 0).then(|| {
                format!(
                    "a goal expects the failure of {}; see the column `ok`",
                    counted(wanted, "run")
                )
            }),
            (missing > 0).then(|| {
                format!("the campaign is not finished, and lacks {}", counted(missing, "run"))
            }),
            (unfinished > 0).then(|| {
                format!(
                    "the last check left {} unfinished, whose runs may be too few or outdated",
                    counted(unfinished, "case")
                )
            }),
        ];
        gaps.into_iter().flatten().collect()
    }
}
