//! Finds the statement that Spin runs unseen, where it prints only `IF`, `DO` or `sub-sequence`.
//! That happens inside a `d_step`, and where statements are merged. Spin also does not show the statement
//! at which a `d_step` blocks.

use super::probes::{Probed, constant, line_of};
use super::state::Reports;
use crate::promela::{Kind, Node};
use crate::semantics::{Model, counts_up};
use crate::trace::Form;

/// The simple statement that ran when Spin entered `node`. It is `None` if none of them can have run.
pub fn entered<'a>(probed: &Probed<'a>, reports: &Reports, node: Node<'a>) -> Option<Node<'a>> {
    let first = node.openers().last()?;
    if !matches!(first.kind(), Kind::If | Kind::Do) {
        return has_run(probed, reports, first).then_some(first);
    }
    // Spin takes the first option that can start, and the `else` only after all others.
    let mut otherwise = None;
    for option in first.options() {
        match option.openers().last() {
            Some(guard) if guard.is(Kind::Else) => otherwise = Some(guard),
            _ if let Some(statement) = entered(probed, reports, option) => return Some(statement),
            _ => {}
        }
    }
    otherwise
}

fn has_run(probed: &Probed<'_>, reports: &Reports, statement: Node<'_>) -> bool {
    let line = line_of(statement);
    match (statement.kind(), statement.subject()) {
        (Kind::Send | Kind::Receive, _) => {
            reports.message.as_ref().is_some_and(|message| message.line == line)
        }
        (Kind::Expr, Some(condition)) => match probed.probe_of(condition) {
            Some(probe) => reports.probes.contains_key(&(line, probe)),
            None => constant(probed.model, condition) != Some(0),
        },
        _ => true,
    }
}

/// The form of the step that a statement starts with.
pub fn first_form(statement: Node<'_>) -> Form {
    match statement.kind() {
        Kind::For | Kind::Select => Form::Assignment,
        _ => Form::Other,
    }
}

/// Whether Spin's `DO` on the line of this statement is the top of the loop that it makes of it.
pub fn is_counting_loop(statement: Node<'_>) -> bool {
    statement.is(Kind::For) || counts_up(statement)
}

/// The statement at which a process stands after a step of `last`, if that is in the same `d_step`.
pub fn next_in_d_step<'a>(model: &'a Model, last: Node<'a>, form: Form) -> Option<Node<'a>> {
    let next = match last.kind() {
        Kind::Goto => model.definition(last)?.parent()?,
        Kind::Break => after(last.ancestors().find(|outer| is_loop(*outer))?)?,
        Kind::For if form == Form::Condition => last.steps().next()?,
        _ => after(last)?,
    };
    let is_inside = next.ancestors().any(|outer| outer.is(Kind::DStep));
    next.openers().last().filter(|_| is_inside)
}

fn is_loop(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Do | Kind::For)
}

/// The statement that follows when `node` has ended.
fn after(node: Node<'_>) -> Option<Node<'_>> {
    let next = node.next_sibling().filter(|next| next.kind().is_step());
    match node.parent()? {
        _ if next.is_some() => next,
        outer if is_loop(outer) => Some(outer),
        outer => after(outer),
    }
}
