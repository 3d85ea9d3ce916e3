//! Says for a terminal why a run is not as expected, and how plain Spin repeats it.

use std::path::Path;

use super::{extent, steps};
use crate::aspect::Expectation;
use crate::results::{Case, Fate, Kept, Results, Run, Title};
use crate::source::{Diagnostic, counted};
use crate::spin::{Reason, Search, Shortness, Verdict};

/// The later failures of a run have only their messages.
const OTHERS_WITH_STEPS: usize = 9;

pub(super) fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}

/// The commands with which plain Spin finds a failure of this search, and replays it.
pub(super) fn reproduction(
    folder: &Path,
    commands: &[String],
    search: Option<&Search>,
    reason: Option<Reason>,
) -> String {
    let mut text =
        format!("  with plain Spin: cd {} && {}\n", quoted(folder), commands.join(" && "));
    if search.is_some_and(|search| search.is_fair) && reason.is_some_and(Reason::is_cycle) {
        text +=
            "    plain pan misses some fair cycles; `spin -t` replays this trail all the same\n";
    }
    text
}

pub(super) fn verdict_text(run: &Run) -> String {
    let verdict = run.outcome.verdict.word();
    match run.outcome.reason {
        Some(reason) => format!("{verdict} ({reason})"),
        None => verdict.to_owned(),
    }
}

/// A line with the factors of a case that its title does not show, if there are any.
fn factors(title: &Title) -> String {
    let Some(listed) = &title.listed else { return String::new() };
    let mut shown = Vec::new();
    for (name, value) in &*listed.factors {
        let is_of_cell = title.cell.as_ref().is_some_and(|cell| cell.factors.contains_key(name));
        if !title.params.contains_key(name) && !is_of_cell {
            shown.push(format!("{name}={value}"));
        }
    }
    if shown.is_empty() {
        return String::new();
    }
    format!("  where {}\n", shown.join(" ").replace(char::is_control, " "))
}

/// The line with which a suite would accept a variant that is not caught.
pub(super) fn variant_name(case: &Case) -> String {
    match &case.variant_name {
        Some(name) if matches!(case.fate(), Some(Fate::Survived | Fate::Undecided)) => {
            format!("  name = {}\n", toml::Value::from(name.as_str()))
        }
        _ => String::new(),
    }
}

pub(super) fn warnings(run: &Run) -> String {
    let line = |warning| format!("  warning: {warning}").replace(char::is_control, " ") + "\n";
    run.findings.warnings.iter().map(line).collect()
}

/// The line that says what a pass does not cover, if there is anything.
pub(super) fn unchecked(run: &Run) -> String {
    match &run.findings.unchecked[..] {
        [] => String::new(),
        gaps => format!("  not checked: {}\n", gaps.join(", ")),
    }
}

/// Why a run is not as expected.
pub(super) fn explanation(results: &Results, case: &Case, run: &Run) -> Result<String, Diagnostic> {
    let mut text =
        factors(&case.title) + &variant_name(case) + case.diff.as_deref().unwrap_or_default();
    if case.is_too_weak(run) {
        return Ok(text + &warnings(run));
    }
    if let Expectation::Fail { reason, text: piece } = &case.expectation
        && matches!(run.outcome.verdict, Verdict::Pass | Verdict::Fail)
    {
        text += "  expected: fail";
        if let Some(reason) = reason {
            text += &format!(" {reason}");
        }
        if let Some(piece) = piece {
            text += &format!(" {piece:?}");
        }
        if let Some(because) = &case.because {
            text += &format!(", because {}", because.replace(char::is_control, " "));
        }
        text += "\n";
    }
    text += &unchecked(run);
    let message = &run.outcome.message;
    match &run.place {
        _ if message.is_empty() => {}
        Some(place) => text += &format!("  {}:{}: {message}\n", place.file, place.line),
        None => text += &format!("  {message}\n"),
    }
    if run.outcome.verdict == Verdict::Incomplete {
        text += &extent::of_cut_search(&run.outcome, &run.commands);
    }
    if let Some(seed) = run.outcome.method.hunts.and_then(|hunts| hunts.failing_seed) {
        text += &format!("  the hunt with seed {seed} has found this\n");
    }
    let search = run.search.as_ref().map_or("", Search::word);
    match (&run.prints, results.counterexample(run)?) {
        (Some(prints), _) => text += &indented(prints),
        (None, Some(trace)) => text += &steps::excerpt(&trace, search),
        (None, None) => {}
    }
    if run.outcome.method.shortness == Some(Shortness::Shortest) {
        text += "  no failure of this search has a shorter trail\n";
    }
    Ok(text)
}

fn indented(prints: &str) -> String {
    let is_unsafe = |own: char| own.is_control() && own != '\t';
    prints
        .lines()
        .map(|line| format!("    {}", line.replace(is_unsafe, " ")).trim_end().to_owned() + "\n")
        .collect()
}

pub(super) fn replay_command(results: &Results, folder: &Path) -> String {
    format!("  all steps: weave replay {}\n", quoted(results.cache.short_name(folder)))
}

/// The failures after the first, if several were asked for, and whether those are all.
pub(super) fn other_failures(results: &Results, run: &Run) -> String {
    let Some(has_all) = run.outcome.method.has_all_failures else { return String::new() };
    let search = run.search.as_ref().map_or("", Search::word);
    let mut text = String::new();
    for (index, other) in run.others.iter().enumerate() {
        let place = other.place.as_ref().map(|place| format!("{}:{}: ", place.file, place.line));
        text +=
            &format!("\n  failure {}: {}{}\n", index + 2, place.unwrap_or_default(), other.message);
        match (&other.prints, &other.counterexample) {
            (Some(prints), _) => text += &indented(prints),
            (None, Some(trace)) if index < OTHERS_WITH_STEPS => {
                text += &steps::excerpt(trace, search)
            }
            _ => {}
        }
        text.extend(other.kept.as_ref().map(|folder| replay_command(results, folder)));
    }
    let count = counted(run.others.len() + 1, "failure");
    text + &format!(
        "\n  {count}, and there {}\n",
        if has_all { "are no others" } else { "may be more" }
    )
}

pub(super) fn heading(kept: &Kept) -> String {
    format!("{}, {}: {}\n", kept.title, kept.search, kept.headline()) + &factors(&kept.title)
}

/// A kept failure with all its steps. `folder` has its files for plain Spin.
pub fn kept_failure(kept: &Kept, folder: Option<&Path>) -> String {
    let mut text = heading(kept) + &steps::whole(&kept.counterexample, kept.search.word());
    for note in &kept.notes {
        text += &format!("  {note}\n");
    }
    if let Some(folder) = folder {
        text += &reproduction(folder, &kept.commands, Some(&kept.search), Some(kept.reason));
    }
    text
}
