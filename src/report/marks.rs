//! The results of a check as marks in the files, for an editor.

use rustc_hash::FxHashSet;

use super::cause::remarks;
use super::failure::verdict_text;
use super::steps::effects;
use crate::results::{Case, Coverage, Judgement, Places, Results, Run, judge};
use crate::source::{Diagnostic, counted};
use crate::spin::{Search, Verdict};
use crate::trace::{Step, Trace};

/// `weave replay` shows the steps before these.
const MOST_STEPS: usize = 200;
const MOST_FAILURES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// The diagnostic is as grave as it says.
    Plain,
    /// It is a failure that the goal expects.
    Expected,
    /// It is a statement that no run executes.
    Unreached,
}

/// One without a label is about the check as a whole.
pub fn marks(
    results: &Results,
    places: &Places<'_>,
) -> Result<Vec<(Tone, Diagnostic)>, Diagnostic> {
    let mut runs = Vec::new();
    for case in &results.cases {
        for (run, (_, judgement)) in case.runs.iter().zip(judge(case)) {
            // A variant that is caught is no news, and an error has been told as a message.
            let is_news = judgement != Judgement::AsExpected
                || (run.outcome.verdict == Verdict::Fail && case.diff.is_none());
            if is_news && run.outcome.verdict != Verdict::Error {
                runs.push((case, run, judgement));
            }
        }
    }
    runs.sort_by_key(|(.., judgement)| std::cmp::Reverse(*judgement));

    // Each search of a case finds its failed assertion.
    let mut seen = FxHashSet::default();
    runs.retain(|(case, run, _)| {
        let place = run.place.as_ref().map(|place| (&place.file, place.line));
        place.is_none() || seen.insert((case.title.to_string(), &run.outcome.message, place))
    });

    let mut marks = Vec::new();
    for (case, run, judgement) in runs.into_iter().take(MOST_FAILURES) {
        let tone = if judgement == Judgement::AsExpected { Tone::Expected } else { Tone::Plain };
        marks.push((tone, of_run(results, case, run, judgement, places)?));
    }
    let coverage = Coverage::of(&results.cases);
    // A case that has not gone through all its runs may reach more, and a failure is to be mended first.
    if coverage.missing_cases > 0 || results.judgement != Judgement::AsExpected {
        return Ok(marks);
    }
    for covered in coverage.statements.iter().filter(|covered| !covered.has_run) {
        let unreached = Diagnostic::warning("no run of the check executes this");
        marks.extend(
            places
                .span_from(&covered.statement, covered.column)
                .map(|span| (Tone::Unreached, unreached.at(span))),
        );
    }
    Ok(marks)
}

fn of_run(
    results: &Results,
    case: &Case,
    run: &Run,
    judgement: Judgement,
    places: &Places<'_>,
) -> Result<Diagnostic, Diagnostic> {
    let outcome = &run.outcome;
    let message = match outcome.verdict {
        Verdict::Fail if judgement == Judgement::AsExpected => {
            format!("{}, as expected", outcome.message)
        }
        Verdict::Fail => outcome.message.clone(),
        Verdict::Pass => match &case.variant_name {
            Some(name) => format!("the variant `{name}` survives"),
            None if case.is_strict && !run.findings.warnings.is_empty() => {
                "it passes with warnings, and the suite is strict".into()
            }
            None => "it passes, but a failure is expected".into(),
        },
        _ => format!("{}: {}", verdict_text(run), outcome.message),
    };
    let mut diagnostic = if judgement == Judgement::Incomplete {
        Diagnostic::warning(message)
    } else {
        Diagnostic::error(message)
    };
    if outcome.verdict == Verdict::Fail {
        let trace = results.counterexample(run)?;
        diagnostic = with_places(diagnostic, run, trace.as_ref(), places);
    }
    let search = run.search.as_ref().map(|search| format!(", {search}")).unwrap_or_default();
    diagnostic = diagnostic.note(format!("in {}{search}", case.title));
    if let Some(folder) = &run.kept {
        diagnostic = diagnostic.note(format!(
            "all steps: weave replay {}",
            super::failure::quoted(results.cache.short_name(folder))
        ));
    }
    Ok(diagnostic)
}

/// Puts a failure at its statement, with each step as a further label.
fn with_places(
    mut diagnostic: Diagnostic,
    run: &Run,
    trace: Option<&Trace>,
    places: &Places<'_>,
) -> Diagnostic {
    // A deadlock is where its processes wait. Advice of the library is shown at the model's last step.
    let others =
        trace.into_iter().flat_map(|trace| trace.blocked.iter().chain(trace.steps.iter().rev()));
    let mut statements = run.place.iter().chain(others.map(|step| &step.statement));
    diagnostic.labels.extend(
        statements.find_map(|statement| places.span(statement)).map(|span| (span, String::new())),
    );
    let Some(trace) = trace else { return diagnostic };

    let search = run.search.as_ref().map_or("", Search::word);
    for remark in remarks(&trace.cause, search) {
        diagnostic = diagnostic.note(remark.text);
    }
    let first = trace.steps.len().saturating_sub(MOST_STEPS);
    if trace.omitted + first > 0 {
        diagnostic = diagnostic.note(format!(
            "{} come before those that are listed",
            counted(trace.omitted + first, "step")
        ));
    }
    let mut add = |heading: String, step: &Step| {
        let effects = Some(effects(step)).filter(|effects| !effects.is_empty());
        let effects = effects.map(|effects| format!("  ({effects})")).unwrap_or_default();
        let text =
            format!("{heading} {}[{}]: {}{effects}", step.process, step.pid, step.statement.text);
        diagnostic.labels.extend(places.span(&step.statement).map(|span| (span, text)));
    };
    for (index, step) in trace.steps.iter().enumerate().skip(first) {
        let is_in_cycle = trace.cycle_start.is_some_and(|start| index >= start);
        add(
            format!(
                "step {}{},",
                trace.omitted + index + 1,
                if is_in_cycle { " (cycle)" } else { "" }
            ),
            step,
        );
    }
    for step in &trace.blocked {
        add("blocked,".into(), step);
    }
    diagnostic
}

/// A few words for all the results.
pub fn outcome(results: &Results) -> String {
    let runs = || results.cases.iter().flat_map(|case| &case.runs);
    let has_failure = runs().any(|run| run.outcome.verdict == Verdict::Fail);
    let word = match results.judgement {
        Judgement::AsExpected if runs().all(|run| run.outcome.verdict == Verdict::Pass) => "pass",
        Judgement::AsExpected => "as expected",
        Judgement::Incomplete => "incomplete",
        Judgement::Unexpected
            if has_failure && results.cases.iter().all(|case| case.diff.is_none()) =>
        {
            "fail"
        }
        Judgement::Unexpected => "not as expected",
        Judgement::Error => "error",
    };
    match runs().map(|run| run.findings.warnings.len()).sum() {
        0 => word.into(),
        count => format!("{word}, {}", counted(count, "warning")),
    }
}
