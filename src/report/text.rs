//! Verdicts and counterexamples for a terminal.

use std::path::Path;

use indexmap::IndexMap;

use crate::aspect::Expectation;
use crate::results::{Case, Fate, Judgement, Results, Run, Title, judge};
use crate::source::{Diagnostic, width};
use crate::spin::{Reason, Verdict};
use crate::trace::{Step, Trace};

/// `weave replay` shows the rest.
const STEPS_SHOWN: usize = 15;
const FAILURES_SHOWN: usize = 10;
const FAILURES_OF_A_FAMILY: usize = 3;
const VALUES_SHOWN: usize = 20;

/// A pass then rests on the target treating ids alike, which nothing has checked.
pub const DROPPED_ISOMORPHIC: &str = "isomorphic graphs were dropped, which assumes that the target \
    treats ids alike; `--keep-isomorphic` on the description keeps them";

/// Rows with their columns lined up. A column without any text is left out.
pub(super) fn table(rows: &[Vec<String>]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| width::of(cell))
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let widths: Vec<usize> = (0..columns).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .filter(|(_, width)| **width > 0)
            .map(|(cell, &width)| width::padded(cell, width) + "  ");
        cells.collect::<String>().trim_end().replace(char::is_control, " ") + "\n"
    };
    rows.iter().map(line).collect()
}

pub(super) fn assignments(values: &[(String, String)]) -> String {
    let shown = values.iter().take(VALUES_SHOWN).map(|(name, value)| format!("{name} = {value}"));
    shown.chain((values.len() > VALUES_SHOWN).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

pub(super) fn effects(step: &Step) -> String {
    let transfer = step.transfer.iter().map(|sent| {
        format!("{} {} {}", sent.fields, if sent.is_send { "to" } else { "from" }, sent.channel)
    });
    let output = (!step.output.is_empty()).then(|| format!("prints {:?}", step.output));
    let effects: Vec<String> = transfer
        .chain((!step.changes.is_empty()).then(|| assignments(&step.changes)))
        .chain(output)
        .collect();
    effects.join("; ")
}

fn step_row(number: String, step: &Step) -> Vec<String> {
    let (place, mark) = (
        format!("{}:{}", step.statement.file, step.statement.line),
        if step.is_advice { "+" } else { "" },
    );
    vec![
        format!("{number:>5}"),
        format!("{}[{}]", step.process, step.pid),
        place,
        mark.into(),
        format!("{:.80}", step.statement.text),
        effects(step),
    ]
}

/// With `most`, only the last steps are shown.
pub fn counterexample(found: &Trace, most: Option<usize>) -> String {
    let first = most.map_or(0, |most| found.steps.len().saturating_sub(most));
    let numbered = found
        .steps
        .iter()
        .enumerate()
        .skip(first)
        .map(|(index, step)| step_row((found.omitted + index + 1).to_string(), step));
    let mut lines = table(
        &numbered
            .chain(found.blocked.iter().map(|step| step_row(String::new(), step)))
            .collect::<Vec<_>>(),
    );
    let shown = found.steps.len() - first;
    if !found.blocked.is_empty() {
        lines.insert(shown, "  blocked:\n".into());
    }
    match found.cycle_start {
        Some(start) if start == found.steps.len() => {
            lines.insert(shown, "  nothing can move, so this state repeats for ever\n".into())
        }
        Some(start) => lines.insert(
            start.saturating_sub(first),
            format!(
                "  the cycle starts at step {}, and repeats for ever:\n",
                found.omitted + start + 1
            ),
        ),
        None => {}
    }
    if found.omitted + first > 0 {
        lines.insert(0, format!("  … {} earlier steps\n", found.omitted + first));
    }
    for (mark, heading) in [("@rule ", "rules"), ("@call ", "calls")] {
        let printed = found.steps.iter().flat_map(|step| step.output.lines());
        let events = Vec::from_iter(printed.filter_map(|line| line.trim().strip_prefix(mark)));
        if !events.is_empty() {
            let first = most.map_or(0, |most| events.len().saturating_sub(most));
            let earlier = if found.omitted + first > 0 { "…, " } else { "" };
            lines.insert(0, format!("  {heading}: {earlier}{}\n", events[first..].join(", ")));
        }
    }
    lines.extend(
        (!found.values.is_empty())
            .then(|| format!("  at the end: {}\n", assignments(&found.values))),
    );
    lines.extend(
        found.steps[first..]
            .iter()
            .any(|step| step.is_advice)
            .then(|| "  (+ marks advice)\n".into()),
    );
    lines.concat()
}

pub fn reproduction(folder: &Path, commands: &[String]) -> String {
    format!("  with plain Spin: cd {} && {}\n", quoted(folder), commands.join(" && "))
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}

pub(super) fn verdict_text(run: &Run) -> String {
    let verdict = run.outcome.verdict.word();
    run.outcome.reason.as_ref().map_or(verdict.to_owned(), |reason| format!("{verdict} ({reason})"))
}

/// A line with those that the title does not show.
pub fn factors(title: &Title) -> String {
    let all = title.listed.iter().flat_map(|listed| &*listed.factors);
    let shown = Vec::from_iter(
        all.filter(|(name, _)| !title.params.contains_key(*name))
            .map(|(name, value)| format!("{name}={value}")),
    );
    if shown.is_empty() {
        String::new()
    } else {
        format!("  where {}\n", shown.join(" ").replace(char::is_control, " "))
    }
}

/// Why a run is not as expected.
pub(super) fn explanation(results: &Results, case: &Case, run: &Run) -> Result<String, Diagnostic> {
    let mut text = factors(&case.title) + case.diff.as_deref().unwrap_or_default();
    if let Expectation::Fail { reason, text: piece } = &case.expectation
        && matches!(run.outcome.verdict, Verdict::Pass | Verdict::Fail)
    {
        let wanted = reason.iter().cloned().chain(piece.iter().map(|piece| format!("{piece:?}")));
        text += &format!(
            "  expected: fail{}\n",
            wanted.map(|part| format!(" {part}")).collect::<String>()
        );
    }
    let place = run
        .place
        .as_ref()
        .map(|place| format!("{}:{}: ", place.file, place.line))
        .unwrap_or_default();
    text.extend(
        (!run.outcome.message.is_empty()).then(|| format!("  {place}{}\n", run.outcome.message)),
    );
    if let Some(found) = results.counterexample(run)? {
        text += &counterexample(&found, Some(STEPS_SHOWN));
    }
    Ok(text)
}

/// The cells up to the verdict.
fn row(case: &Case, run: &Run, (expected, judgement): (Verdict, Judgement)) -> Vec<String> {
    let (title, figures) = (&case.title, run.outcome.figures);
    let reduction =
        if figures.is_some() && !run.outcome.is_reduced { ", no reduction" } else { "" };
    let remark = match judgement {
        Judgement::AsExpected if expected == Verdict::Fail => {
            if case.wants(run) { ", as expected" } else { ", beside the expected failure" }.into()
        }
        Judgement::Unexpected if expected == Verdict::Fail => {
            ", but another verdict is expected".into()
        }
        _ => String::new(),
    };
    vec![
        title.listed.as_ref().map_or(&title.model, |listed| &listed.source).clone(),
        title.goal.clone().unwrap_or_default(),
        title
            .params
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join(" "),
        title.variant.clone().unwrap_or_default(),
        run.search.as_ref().map(|search| format!("{search}{reduction}")).unwrap_or_default(),
        verdict_text(run) + &remark,
    ]
}

/// The cases of a description or a manifest share a row where they agree.
fn verdicts(cases: &[Case]) -> String {
    let mut groups: IndexMap<(Option<usize>, Vec<String>), Vec<&Run>> = IndexMap::new();
    for case in cases {
        for (run, judged) in case.runs.iter().zip(judge(case)) {
            let apart = case.title.listed.is_none().then_some(groups.len());
            groups.entry((apart, row(case, run, judged))).or_default().push(run);
        }
    }
    let with_sums = |((apart, cells), runs): ((Option<usize>, Vec<String>), Vec<&Run>)| {
        let states = runs
            .iter()
            .filter_map(|run| Some(run.outcome.figures?.states))
            .reduce(u64::saturating_add);
        let sums = [
            if apart.is_none() { runs.len().to_string() } else { String::new() },
            states.map(|states| states.to_string()).unwrap_or_default(),
            match runs.iter().all(|run| run.is_cached) {
                true => "cached".into(),
                false => format!("{:.2} s", runs.iter().map(|run| run.seconds).sum::<f64>()),
            },
        ];
        cells.into_iter().chain(sums).collect()
    };
    let mut rows: Vec<Vec<String>> = groups.into_iter().map(with_sums).collect();
    let heading = |(column, name): (usize, &str)| {
        if rows.iter().any(|row| !row[column].is_empty()) { name.to_owned() } else { String::new() }
    };
    let headings =
        ["model", "goal", "with", "variant", "search", "verdict", "cases", "states", "time"]
            .into_iter()
            .enumerate()
            .map(heading)
            .collect();
    rows.insert(0, headings);
    table(&rows).concat()
}

fn variants(cases: &[Case]) -> String {
    let mut text = String::new();
    let mut fates = Vec::new();
    for case in cases {
        let (Some(fate), Some(diff)) = (case.fate(), &case.diff) else { continue };
        let word = match fate {
            Fate::Caught => "caught",
            Fate::Survived => "survived",
            Fate::Undecided => "undecided",
        };
        text += &format!("\n{word}: {}\n{diff}", case.title);
        fates.push(fate);
    }
    if !fates.is_empty() {
        let count = |wanted| fates.iter().filter(|fate| **fate == wanted).count();
        let caught = count(Fate::Caught);
        let survived = count(Fate::Survived);
        text += &format!("\n{} variants: {caught} caught, {survived} survived\n", fates.len());
    }
    text
}

/// The table of all runs, then what is not as expected, then the totals.
pub fn summary(results: &Results) -> Result<String, Diagnostic> {
    let Results { cases, cache, .. } = results;
    let runs: Vec<_> = cases
        .iter()
        .flat_map(|case| {
            case.runs
                .iter()
                .zip(judge(case))
                .map(move |(run, (_, judgement))| (case, run, judgement))
        })
        .collect();
    let mut text = verdicts(cases) + &variants(cases);
    // A variant that passes has been shown with its diff, and an error as a diagnostic.
    let is_told = |case: &Case, run: &Run| {
        run.outcome.verdict == Verdict::Error
            || run.outcome.reason == Some(Reason::Missing)
            || (case.diff.is_some() && run.outcome.verdict == Verdict::Pass)
    };
    let unexpected: Vec<_> = runs
        .iter()
        .filter(|(case, run, judgement)| *judgement != Judgement::AsExpected && !is_told(case, run))
        .collect();
    // The failures of one family tend to be alike.
    let alike = unexpected.chunk_by(|(left, ..), (right, ..)| left.is_of_family(right));
    let shown = Vec::from_iter(
        alike.flat_map(|alike| alike.iter().take(FAILURES_OF_A_FAMILY)).take(FAILURES_SHOWN),
    );
    for (case, run, _) in &shown {
        let search = run.search.as_ref().map(|search| format!(", {search}")).unwrap_or_default();
        text += &format!(
            "\n{}{search}: {}\n{}",
            case.title,
            verdict_text(run),
            explanation(results, case, run)?
        );
        if let Some(folder) = &run.kept {
            text += &format!(
                "  all steps: weave replay {}\n{}",
                quoted(cache.short_name(folder)),
                reproduction(folder, &run.commands)
            );
        }
    }
    text.extend(
        unexpected
            .len()
            .checked_sub(shown.len() + 1)
            .map(|more| format!("\n… and {} more; `--json` has them all\n", more + 1)),
    );
    if cases.iter().any(|case| case.dropped_isomorphic) {
        text += &format!("\n{DROPPED_ISOMORPHIC}\n");
    }
    let names = [
        (Judgement::AsExpected, "as expected"),
        (Judgement::Unexpected, "not as expected"),
        (Judgement::Incomplete, "incomplete"),
        (Judgement::Error, "in error"),
    ];
    let counts = names.map(|(wanted, name)| {
        (runs.iter().filter(|(.., judgement)| *judgement == wanted).count(), name)
    });
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name)| format!("{count} {name}"))
        .collect();
    let colon = if counts.is_empty() { "" } else { ": " };
    Ok(text + &format!("\n{}{colon}{}\n", super::counted(runs.len(), "run"), counts.join(", ")))
}
