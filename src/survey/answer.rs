//! The answer to a query: the parts that were asked for, and what they leave out.

use super::{Clustering, Overview, RunList, Status, Table, Tally, Test};
use crate::source::counted;

pub struct Survey<'a> {
    /// This names the database and the filters.
    pub title: String,
    pub table: &'a Table,
    pub totals: Tally,
    pub overview: Option<Overview<'a>>,
    pub tests: Option<Vec<Test<'a>>>,
    pub clustering: Option<&'a Clustering>,
    pub listed: Option<RunList<'a>>,
}

impl Survey<'_> {
    fn count(&self, status: Status, is_expected: bool) -> usize {
        let runs = self.table.runs.iter();
        runs.filter(|run| run.status == status && run.is_expected == is_expected).count()
    }

    /// Why the counts of verdicts are not the whole picture.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        let survivors = self.count(Status::Pass, false);
        if survivors > 0 {
            let runs = counted(survivors, "run");
            gaps.push(format!("a failure was expected in {runs} that passed; see the column `ok`"));
        }
        let expected_failures = self.count(Status::Fail, true);
        if expected_failures > 0 {
            let runs = counted(expected_failures, "run");
            gaps.push(format!("a goal expects the failure of {runs}; see the column `ok`"));
        }
        if self.totals.missing > 0 {
            let runs = counted(self.totals.missing, "run");
            gaps.push(format!("the campaign is not finished, and lacks {runs}"));
        }
        if self.table.unfinished > 0 {
            let cases = counted(self.table.unfinished, "case");
            gaps.push(format!(
                "the last check left {cases} unfinished, whose runs may be too few or outdated"
            ));
        }
        gaps
    }
}
