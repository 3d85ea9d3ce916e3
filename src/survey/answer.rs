//! The answer to a query: the parts that were asked for, and what they leave out.

use indexmap::IndexMap;

use super::{Clustering, Overview, RunList, Status, Table, Tally, Test};
use crate::source::counted;

const MOST_WARNINGS: usize = 10;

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
        runs.filter(|run| run.is_to_fail && run.status == status && run.is_expected == is_expected)
            .count()
    }

    /// The commonest warnings of the runs, each with the number of those that have it.
    fn warnings(&self) -> Vec<String> {
        let mut counts = IndexMap::<&str, usize>::new();
        for warning in self.table.runs.iter().flat_map(|run| &run.warnings) {
            *counts.entry(warning).or_default() += 1;
        }
        counts.sort_by(|_, left, _, right| right.cmp(left));
        let line =
            |(warning, count): (&&str, &usize)| format!("in {}: {warning}", counted(*count, "run"));
        let mut lines = Vec::from_iter(counts.iter().take(MOST_WARNINGS).map(line));
        if counts.len() > MOST_WARNINGS {
            lines.push(format!("the column `warnings` has {} more", counts.len() - MOST_WARNINGS));
        }
        lines
    }

    fn changed_files(&self) -> Option<String> {
        let first = self.table.changed.first()?;
        let runs = counted(self.table.runs.iter().filter(|run| run.is_outdated).count(), "run");
        let others = match self.table.changed.len() - 1 {
            0 => String::new(),
            count => format!(", as well as {}", counted(count, "other file")),
        };
        Some(format!(
            "`{first}` has changed since its runs were checked{others}; that outdates {runs}"
        ))
    }

    /// Why the counts of verdicts are not the whole picture.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::from_iter(self.changed_files());
        gaps.extend(self.warnings());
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
