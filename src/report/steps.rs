//! A counterexample for a terminal, with one step a line.

use std::ops::Range;

use super::cause::remarks;
use super::table::table;
use crate::inspect::{Chosen, Selection};
use crate::source::counted;
use crate::trace::cause::Guard;
use crate::trace::{Statement, Step, Trace};

/// An excerpt has so many steps. `weave replay` shows the rest.
const STEPS_OF_AN_EXCERPT: usize = 15;
/// Of those, so many come before a cycle that is too long for it.
const STEPS_BEFORE_A_CYCLE: usize = 3;
const REMARKS_OF_AN_EXCERPT: usize = 16;
const VALUES_SHOWN: usize = 20;

pub(super) fn assignments(values: &[(String, String)]) -> String {
    let mut shown = Vec::new();
    for (name, value) in values.iter().take(VALUES_SHOWN) {
        shown.push(format!("{name} = {value}"));
    }
    if values.len() > VALUES_SHOWN {
        shown.push("…".into());
    }
    shown.join(", ")
}

/// What a step changes. A value that was cut to fit its variable is marked.
pub(super) fn changes(step: &Step) -> String {
    let mut changes = step.changes.clone();
    for (name, value) in &mut changes {
        if let Some((_, given)) = step.cuts.iter().find(|(own, _)| own == name) {
            *value += &format!(" (cut from {given})");
        }
    }
    assignments(&changes)
}

/// What a step sends or receives, changes and prints.
pub(super) fn effects(step: &Step) -> String {
    let mut effects = Vec::new();
    if let Some(transfer) = &step.transfer {
        let direction = if transfer.is_send { "to" } else { "from" };
        effects.push(format!("{} {direction} {}", transfer.fields, transfer.channel));
    }
    if !step.changes.is_empty() {
        effects.push(changes(step));
    }
    if !step.output.is_empty() {
        effects.push(format!("prints {:?}", step.output));
    }
    effects.join("; ")
}

fn row(
    number: &str,
    process: String,
    statement: &Statement,
    is_advice: bool,
    effects: String,
) -> Vec<String> {
    vec![
        format!("{number:>5}"),
        process,
        format!("{}:{}", statement.file, statement.line),
        if is_advice { "+".into() } else { String::new() },
        statement.text.clone(),
        effects,
    ]
}

fn step_row(trace: &Trace, index: usize) -> Vec<String> {
    let step = &trace.steps[index];
    let number = (trace.omitted + index + 1).to_string();
    row(&number, step.process_name(), &step.statement, step.is_advice, effects(step))
}

/// Under a process that waits at a choice or a block stand its guards, each with what it reads.
fn blocked_rows(trace: &Trace) -> Vec<Vec<String>> {
    let reading = |guard: &Guard| match &guard.values[..] {
        [] => String::new(),
        values => format!("where {}", assignments(values)),
    };
    let mut rows = Vec::new();
    for step in &trace.blocked {
        let idle = trace.cause.idle.iter().find(|idle| idle.process.pid == step.pid);
        let (values, guards) = match idle.map_or(&[][..], |idle| &idle.guards) {
            [only] if only.statement == step.statement => (reading(only), &[][..]),
            guards => (String::new(), guards),
        };
        rows.push(row("", step.process_name(), &step.statement, step.is_advice, values));
        for guard in guards {
            let text = format!("  {}", guard.statement.text);
            let indented = Statement { text, ..guard.statement.clone() };
            rows.push(row("", String::new(), &indented, guard.is_advice, reading(guard)));
        }
    }
    rows
}

/// The sentences about its cause. The guards of a deadlock stand with its blocked processes instead.
fn why(trace: &Trace, search: &str, most: usize) -> String {
    if !trace.blocked.is_empty() {
        return String::new();
    }
    let all = remarks(&trace.cause, search);
    let mut text = String::new();
    for remark in all.iter().take(most) {
        text += &format!("    {}\n", remark.text.replace(char::is_control, " "));
    }
    if all.len() > most {
        text += &format!("    … and {} more\n", all.len() - most);
    }
    text
}

/// `search` is the word for its kind.
pub(super) fn whole(trace: &Trace, search: &str) -> String {
    why(trace, search, usize::MAX) + &part(trace, 0..trace.steps.len(), usize::MAX)
}

/// It never starts inside a cycle.
pub(super) fn excerpt(trace: &Trace, search: &str) -> String {
    let count = trace.steps.len();
    let mut shown = count.saturating_sub(STEPS_OF_AN_EXCERPT)..count;
    match trace.first_of_cycle().map(|number| number.checked_sub(trace.omitted + 1)) {
        Some(Some(start)) if start < shown.start => {
            let first = start.saturating_sub(STEPS_BEFORE_A_CYCLE);
            shown = first..first + STEPS_OF_AN_EXCERPT;
        }
        Some(None) => {
            let start = trace.first_of_cycle().unwrap_or_default();
            let steps =
                format!("  … more than are kept; `weave replay --from {start}` shows them\n");
            return why(trace, search, REMARKS_OF_AN_EXCERPT)
                + &cycle_heading(start)
                + &steps
                + &end(trace, false);
        }
        _ => {}
    }
    why(trace, search, REMARKS_OF_AN_EXCERPT) + &part(trace, shown, STEPS_OF_AN_EXCERPT)
}

fn cycle_heading(number: usize) -> String {
    format!("  the cycle starts at step {number}, and repeats for ever:\n")
}

fn part(trace: &Trace, shown: Range<usize>, most_events: usize) -> String {
    let mut text = events(trace, "@call ", "calls", most_events)
        + &events(trace, "@rule ", "rules", most_events);
    if trace.omitted + shown.start > 0 {
        text += &format!("  … {} earlier steps\n", trace.omitted + shown.start);
    }
    let mut rows = Vec::from_iter(shown.clone().map(|index| step_row(trace, index)));
    rows.extend(blocked_rows(trace));
    let mut lines = table(&rows);
    if !trace.blocked.is_empty() {
        lines.insert(shown.len(), "  blocked:\n".into());
    }
    if let Some(number) = trace.first_of_cycle() {
        let start = number.saturating_sub(trace.omitted + 1);
        let remark = if start == trace.steps.len() {
            "  nothing can move, so this state repeats for ever\n".to_owned()
        } else {
            cycle_heading(number)
        };
        lines.insert(start.saturating_sub(shown.start).min(lines.len()), remark);
    }
    text += &lines.concat();
    if shown.end < trace.steps.len() {
        text +=
            &format!("  … {} of the cycle\n", counted(trace.steps.len() - shown.end, "more step"));
    }
    text + &end(trace, trace.steps[shown].iter().any(|step| step.is_advice))
}

fn end(trace: &Trace, has_advice: bool) -> String {
    let mut text = String::new();
    if !trace.values.is_empty() {
        text += &format!("  at the end: {}\n", assignments(&trace.values));
    }
    if has_advice {
        text += "  (+ marks advice)\n";
    }
    text
}

/// The steps that the user has chosen, each with the watched values that it changes.
pub(super) fn selected(trace: &Trace, selection: &Selection) -> String {
    let watched = |values: &[(String, String)]| {
        let lines = values.iter().map(|(expression, value)| format!("{expression}: {value}"));
        Vec::from_iter(lines).join(", ").replace(char::is_control, " ")
    };
    let mut rows = Vec::new();
    for Chosen { number, watched: values } in &selection.steps {
        let mut row = step_row(trace, number - 1 - trace.omitted);
        row.insert(1, watched(values));
        rows.push(row);
    }
    let mut lines = table(&rows);
    if let Some(start) = trace.first_of_cycle() {
        let before = selection.steps.partition_point(|chosen| chosen.number < start);
        if before < lines.len() {
            lines.insert(before, cycle_heading(start));
        }
    }
    if !selection.watched.is_empty() {
        lines.insert(0, format!("  at first: {}\n", watched(&selection.watched)));
    }
    let total = counted(trace.omitted + trace.steps.len(), "step");
    lines.concat() + &format!("  {} of {total}\n", selection.steps.len())
}

/// A line with the last events that the steps print after `mark`, if there are any.
fn events(trace: &Trace, mark: &str, heading: &str, most: usize) -> String {
    let printed = trace.steps.iter().flat_map(|step| step.output.lines());
    let events = Vec::from_iter(printed.filter_map(|line| line.trim().strip_prefix(mark)));
    if events.is_empty() {
        return String::new();
    }
    let first = events.len().saturating_sub(most);
    let earlier = if trace.omitted + first > 0 { "…, " } else { "" };
    format!("  {heading}: {earlier}{}\n", events[first..].join(", "))
}
