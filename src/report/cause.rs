//! Says in sentences why a run fails. The terminal, the pages and the editor all show these.

use serde::Serialize;

use super::steps::assignments;
use crate::source::{counted, width};
use crate::trace::Cause;
use crate::trace::cause::{Cycle, Finding, Guard, Idle, Operand, Process, Standing, Write};

const GUARDS_NAMED: usize = 4;
const MOVERS_NAMED: usize = 12;
const LONGEST_QUOTE: usize = 100;

#[derive(Serialize)]
pub struct Remark {
    pub text: String,
    /// This is the number of the step that it is about.
    pub step: Option<usize>,
}

fn plain(text: String) -> Remark {
    Remark { text, step: None }
}

/// The most telling come first. `search` is the word for its kind in a goal.
pub fn remarks(cause: &Cause, search: &str) -> Vec<Remark> {
    let mut remarks = Vec::from_iter(cause.operands.iter().map(of_operand));
    remarks.extend(cause.formula.iter().map(of_finding));
    let has_steps = cause.cycle.as_ref().is_some_and(|cycle| cycle.steps > 0);
    remarks.extend(cause.cycle.as_ref().map(|cycle| of_cycle(cycle, !cause.idle.is_empty())));
    let mut idle = Vec::from_iter(&cause.idle);
    idle.sort_by_key(|own| own.standing);
    for alike in idle.chunk_by(|left, right| left.standing == right.standing) {
        remarks.extend(alike.iter().map(|own| plain(of_idle(own, has_steps))));
        remarks.extend(remedy(alike[0].standing, search).map(plain));
    }
    remarks
}

fn quoted(text: &str) -> String {
    format!("`{}`", width::shortened(text.to_owned(), LONGEST_QUOTE))
}

fn of_operand(Operand { name, value, is_variable, last_write }: &Operand) -> Remark {
    let Some(Write { step, process, statement }) = last_write else {
        let remark = if *is_variable { ", which no step has written" } else { "" };
        return plain(format!("{name} = {value}{remark}"));
    };
    let (file, line, text) = (&statement.file, statement.line, quoted(&statement.text));
    Remark {
        text: format!(
            "{name} = {value}, last written in step {step} by {process} at {file}:{line}: {text}"
        ),
        step: Some(*step),
    }
}

fn of_finding(Finding { text, holds, step, stays, values }: &Finding) -> Remark {
    let when = match (stays, step) {
        (true, 0) => format!("stays {holds} from the start"),
        (true, _) => format!("stays {holds} from step {step} on"),
        (false, 0) => format!("is {holds} at the start"),
        (false, _) => format!("is {holds} after step {step}"),
    };
    let is_evident = values.iter().all(|(name, _)| name == text);
    let values =
        if is_evident { String::new() } else { format!(", where {}", assignments(values)) };
    Remark {
        text: format!("{} {when}{values}", quoted(text)),
        step: Some(*step).filter(|step| *step > 0),
    }
}

/// As in `A, B and C`.
fn listed(processes: &[Process]) -> String {
    let mut names = Vec::from_iter(processes.iter().take(MOVERS_NAMED).map(Process::to_string));
    if processes.len() > MOVERS_NAMED {
        names.push(counted(processes.len() - MOVERS_NAMED, "other"));
    }
    match names.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => {
            format!("{} and {last}", earlier.join(", "))
        }
        _ => names.concat(),
    }
}

fn of_cycle(Cycle { first_step, steps, movers }: &Cycle, has_idle: bool) -> Remark {
    let mut text = match steps {
        0 if movers.is_empty() => {
            return plain("the run ends, and its last state repeats for ever".into());
        }
        0 => "the cycle has only steps that the weaver has added".to_owned(),
        1 => format!("the cycle is step {first_step}"),
        _ => format!("the cycle is steps {first_step} to {}", first_step + steps - 1),
    };
    if !movers.is_empty() {
        let only = if has_idle { "only " } else { "" };
        let verb = if movers.len() == 1 { "moves" } else { "move" };
        text += &format!(", in which {only}{} {verb}", listed(movers));
    }
    Remark { text, step: Some(*first_step).filter(|_| *steps > 0) }
}

/// The place is named once for guards that share it.
fn guards(guards: &[Guard], with_values: bool) -> String {
    let mut parts = Vec::new();
    let mut last_place = None;
    for Guard { statement, values, .. } in guards.iter().take(GUARDS_NAMED) {
        let mut part = quoted(&statement.text);
        if last_place.replace((&statement.file, statement.line))
            != Some((&statement.file, statement.line))
        {
            part += &format!(" at {}:{}", statement.file, statement.line);
        }
        if with_values && !values.is_empty() {
            part += &format!(" (where {})", assignments(values));
        }
        parts.push(part);
    }
    if guards.len() > GUARDS_NAMED {
        parts.push(counted(guards.len() - GUARDS_NAMED, "other"));
    }
    parts.join(" or ")
}

fn of_idle(Idle { process, standing, guards: own }: &Idle, is_in_cycle: bool) -> String {
    let (bare, with_values) = (guards(own, false), guards(own, true));
    match standing {
        Standing::Starved => format!("{process} never moves, although it always could: {bare}"),
        Standing::StarvedAtTimes => {
            format!("{process} never moves, although at times it could: {bare}")
        }
        Standing::Outranked => {
            format!("{process} never moves, as others have a higher priority: {bare}")
        }
        Standing::Blocked if is_in_cycle => {
            format!("{process} never moves, as it waits for {with_values}")
        }
        Standing::Blocked => format!("{process} waits for {with_values}"),
        Standing::AtValidEnd => format!("{process} is at a valid end, and waits for {with_values}"),
    }
}

fn remedy(standing: Standing, search: &str) -> Option<String> {
    match standing {
        Standing::Starved => Some(format!(
            "weak fairness rules that out; a goal asks for it by `search {search} fair`"
        )),
        Standing::StarvedAtTimes => Some(
            "weak fairness does not rule that out; a goal can `assume` a stronger premise".into(),
        ),
        _ => None,
    }
}
