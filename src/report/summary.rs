//! The verdicts of a check, for a terminal.

use indexmap::IndexMap;

use super::failure::{
    explanation, other_failures, quoted, replay_command, reproduction, unchecked, verdict_text,
};
use super::table::{table, used_headings};
use super::{extent, variants};
use crate::results::{Case, Fate, Judgement, Results, Run, judge};
use crate::source::{Diagnostic, counted};
use crate::spin::{Reason, Verdict};

const FAILURES_SHOWN: usize = 10;
const FAILURES_OF_A_FAMILY: usize = 3;
const HEADINGS: [&str; 10] =
    ["check", "model", "goal", "with", "variant", "search", "verdict", "cases", "states", "time"];

/// A pass then rests on the target treating ids alike, which nothing has checked.
pub const DROPPED_ISOMORPHIC: &str = "isomorphic graphs were dropped, which assumes that the target \
    treats ids alike; `--keep-isomorphic` on the description keeps them";

/// A run with what its goal expects of it.
struct JudgedRun<'a> {
    case: &'a Case,
    run: &'a Run,
    expected: Verdict,
    judgement: Judgement,
}

/// The table of all runs, then what is not as expected, then the totals. A variant that is caught as expected
/// is only counted, unless it `shows_caught`.
pub fn summary(results: &Results, shows_caught: bool) -> Result<String, Diagnostic> {
    let cases = &results.cases;
    let mut runs = Vec::new();
    for case in cases {
        for (run, (expected, judgement)) in case.runs.iter().zip(judge(case)) {
            runs.push(JudgedRun { case, run, expected, judgement });
        }
    }
    let is_shown = |case: &Case| shows_caught || !variants::is_caught_as_expected(case);
    let shown = Vec::from_iter(runs.iter().filter(|judged| is_shown(judged.case)));
    let mut text = verdicts(results, &shown);
    text += &variants::fates(cases, is_shown);
    text += &failures(results, &runs)?;
    if cases.iter().any(|case| case.dropped_isomorphic) {
        text += &format!("\n{DROPPED_ISOMORPHIC}\n");
    }
    Ok(text + &totals(&runs, results.skipped.len()))
}

impl JudgedRun<'_> {
    /// The cells of its row, up to the verdict.
    fn cells(&self) -> Vec<String> {
        let title = &self.case.title;
        let outcome = &self.run.outcome;
        let mut search = String::new();
        if let Some(own) = &self.run.search {
            search = own.to_string();
            if outcome.figures.is_some() && !outcome.is_reduced {
                search += ", no reduction";
            }
            search += &extent::method(&outcome.method);
        }
        vec![
            title.cell.as_ref().map(|cell| cell.check.clone()).unwrap_or_default(),
            title.listed.as_ref().map_or(&title.model, |listed| &listed.source).clone(),
            title.goal.clone().unwrap_or_default(),
            title.values().join(" "),
            title.variant.clone().unwrap_or_default(),
            search,
            verdict_text(self.run) + &self.warning_count() + self.remark(),
        ]
    }

    fn warning_count(&self) -> String {
        match self.run.findings.warnings.len() {
            0 => String::new(),
            count => format!(", {}", counted(count, "warning")),
        }
    }

    fn remark(&self) -> &'static str {
        if self.run.outcome.verdict == Verdict::Incomplete
            && self.judgement == Judgement::AsExpected
        {
            return ", no failure, as expected";
        }
        if self.case.fate() == Some(Fate::Accepted) {
            return ", accepted";
        }
        if self.expected != Verdict::Fail {
            return "";
        }
        match self.judgement {
            Judgement::AsExpected if self.case.wants(self.run) => ", as expected",
            Judgement::AsExpected => ", beside the expected failure",
            Judgement::Unexpected => ", but another verdict is expected",
            Judgement::Incomplete | Judgement::Error => "",
        }
    }

    /// A variant that passes has been shown with its diff, and an error as a diagnostic.
    fn needs_explanation(&self) -> bool {
        let outcome = &self.run.outcome;
        let is_shown_elsewhere = outcome.verdict == Verdict::Error
            || outcome.reason == Some(Reason::Missing)
            || (self.case.diff.is_some() && outcome.verdict == Verdict::Pass);
        let is_asked_for = outcome.method.has_all_failures.is_some() && self.case.diff.is_none();
        (self.judgement != Judgement::AsExpected || is_asked_for) && !is_shown_elsewhere
    }
}

fn states(runs: &[&Run]) -> String {
    let counts = runs.iter().filter_map(|run| Some(run.outcome.figures?.states));
    counts.reduce(u64::saturating_add).map(|sum| sum.to_string()).unwrap_or_default()
}

fn time(runs: &[&Run]) -> String {
    if runs.iter().all(|run| run.is_cached) {
        return "cached".into();
    }
    format!("{:.2} s", runs.iter().map(|run| run.seconds).sum::<f64>())
}

/// The cases of a description or a manifest share a row where they agree.
fn verdicts(results: &Results, runs: &[&JudgedRun<'_>]) -> String {
    // Any other run has its index in the key, which keeps it apart.
    let mut groups = IndexMap::<_, Vec<&Run>>::new();
    for (index, judged) in runs.iter().enumerate() {
        let apart = if judged.case.title.listed.is_some() { None } else { Some(index) };
        let key = (apart, judged.cells(), unchecked(judged.run));
        groups.entry(key).or_default().push(judged.run);
    }
    let mut rows = Vec::new();
    // The headings have no line under them.
    let mut lines_under = vec![String::new()];
    for ((apart, mut row, unchecked), runs) in groups {
        lines_under.push(unchecked + &witness(results, runs[0]));
        row.push(if apart.is_some() { String::new() } else { runs.len().to_string() });
        row.push(states(&runs));
        row.push(time(&runs));
        rows.push(row);
    }
    rows.insert(0, used_headings(&HEADINGS, &rows));
    table(&rows).into_iter().zip(lines_under).map(|(row, under)| row + &under).collect()
}

/// The line that says how to see a run that meets a `reachable` item.
fn witness(results: &Results, run: &Run) -> String {
    let (true, Some(item), Some(folder)) = (run.meets_reachable(), &run.place, &run.kept) else {
        return String::new();
    };
    let name = quoted(results.cache.short_name(folder));
    format!("  a run that meets {}:{}: weave replay {name}\n", item.file, item.line)
}

fn failures(results: &Results, runs: &[JudgedRun<'_>]) -> Result<String, Diagnostic> {
    let unexpected = Vec::from_iter(runs.iter().filter(|judged| judged.needs_explanation()));
    // The failures of one family tend to be alike.
    let families = unexpected.chunk_by(|left, right| left.case.is_of_family(right.case));
    let samples = families.flat_map(|family| family.iter().take(FAILURES_OF_A_FAMILY));
    let shown = Vec::from_iter(samples.take(FAILURES_SHOWN));
    let mut text = String::new();
    for JudgedRun { case, run, .. } in &shown {
        let search = run.search.as_ref().map(|search| format!(", {search}")).unwrap_or_default();
        text += &format!("\n{}{search}: {}\n", case.title, verdict_text(run));
        text += &explanation(results, case, run)?;
        if let Some(folder) = &run.kept {
            text += &replay_command(results, folder);
            text += &reproduction(folder, &run.commands, run.search.as_ref(), run.outcome.reason);
        }
        text += &other_failures(results, run);
    }
    let more = unexpected.len() - shown.len();
    if more > 0 {
        text += &format!("\n… and {more} more; `--json` has them all\n");
    }
    Ok(text)
}

fn totals(runs: &[JudgedRun<'_>], skipped: usize) -> String {
    let names = [
        (Judgement::AsExpected, "as expected"),
        (Judgement::Unexpected, "not as expected"),
        (Judgement::Incomplete, "incomplete"),
        (Judgement::Error, "in error"),
    ];
    let mut counts = Vec::new();
    for (judgement, name) in names {
        let count = runs.iter().filter(|judged| judged.judgement == judgement).count();
        if count > 0 {
            counts.push(format!("{count} {name}"));
        }
    }
    let colon = if counts.is_empty() { "" } else { ": " };
    let skipped =
        if skipped > 0 { format!("; {} skipped", counted(skipped, "cell")) } else { String::new() };
    format!("\n{}{colon}{}{skipped}\n", counted(runs.len(), "run"), counts.join(", "))
}
