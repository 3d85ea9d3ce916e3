//! A counterexample for a terminal, with one step a line.

use super::table::table;
use crate::trace::{Step, Trace};

/// An excerpt has so many steps. `weave replay` shows the rest.
const STEPS_OF_AN_EXCERPT: usize = 15;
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

/// What a step sends or receives, changes and prints.
pub(super) fn effects(step: &Step) -> String {
    let mut effects = Vec::new();
    if let Some(transfer) = &step.transfer {
        let direction = if transfer.is_send { "to" } else { "from" };
        effects.push(format!("{} {direction} {}", transfer.fields, transfer.channel));
    }
    if !step.changes.is_empty() {
        effects.push(assignments(&step.changes));
    }
    if !step.output.is_empty() {
        effects.push(format!("prints {:?}", step.output));
    }
    effects.join("; ")
}

fn row(number: &str, step: &Step) -> Vec<String> {
    vec![
        format!("{number:>5}"),
        format!("{}[{}]", step.process, step.pid),
        format!("{}:{}", step.statement.file, step.statement.line),
        if step.is_advice { "+".into() } else { String::new() },
        step.statement.text.clone(),
        effects(step),
    ]
}

pub(super) fn whole(trace: &Trace) -> String {
    last_steps(trace, usize::MAX)
}

pub(super) fn excerpt(trace: &Trace) -> String {
    last_steps(trace, STEPS_OF_AN_EXCERPT)
}

fn last_steps(trace: &Trace, most: usize) -> String {
    let first = trace.steps.len().saturating_sub(most);
    let mut text = events(trace, "@call ", "calls", most) + &events(trace, "@rule ", "rules", most);
    if trace.omitted + first > 0 {
        text += &format!("  … {} earlier steps\n", trace.omitted + first);
    }
    text += &step_lines(trace, first).concat();
    if !trace.values.is_empty() {
        text += &format!("  at the end: {}\n", assignments(&trace.values));
    }
    if trace.steps[first..].iter().any(|step| step.is_advice) {
        text += "  (+ marks advice)\n";
    }
    text
}

/// The steps from the index `first` on, and then the processes that are blocked.
fn step_lines(trace: &Trace, first: usize) -> Vec<String> {
    let number = |index: usize| trace.omitted + index + 1;
    let mut rows = Vec::new();
    for (index, step) in trace.steps.iter().enumerate().skip(first) {
        rows.push(row(&number(index).to_string(), step));
    }
    let end_of_steps = rows.len();
    rows.extend(trace.blocked.iter().map(|step| row("", step)));
    let mut lines = table(&rows);
    if !trace.blocked.is_empty() {
        lines.insert(end_of_steps, "  blocked:\n".into());
    }
    if let Some(start) = trace.cycle_start {
        let remark = if start == trace.steps.len() {
            "  nothing can move, so this state repeats for ever\n".to_owned()
        } else {
            format!("  the cycle starts at step {}, and repeats for ever:\n", number(start))
        };
        lines.insert(start.saturating_sub(first), remark);
    }
    lines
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
