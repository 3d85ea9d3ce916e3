//! `else`, `unless`, and what can start a sequence.

use super::processes::ChannelClaims;
use crate::lint::{Finding, Rule, error, warning};
use crate::promela::{Kind, Node};
use crate::semantics::{counts_up, plain_select_width};

/// An `if` or a `do`.
pub fn check<'a>(choice: Node<'a>, claims: &ChannelClaims<'a>) -> Option<Finding<'a>> {
    // Spin does not look into braces for this.
    let guards = || choice.options().filter_map(|option| option.steps().next());
    let mut elses = guards().filter(|guard| guard.is(Kind::Else));
    let first = elses.next()?;
    if let Some(second) = elses.next() {
        return Some(error(second, "a choice can have only one `else`").label(first, "the first"));
    }
    let uses_channel = |guard: &Node<'_>| match guard.kind() {
        Kind::Send | Kind::Receive => true,
        kind => {
            !kind.is_scoped()
                && !kind.only_declares()
                && guard.parts(Kind::Function).any(Node::is_channel_test)
        }
    };
    let other = guards().find(uses_channel)?;
    let message = "Spin does not trust an `else` beside an operation on a channel";
    let finding = match claims.first() {
        Some(claim) => {
            error(first, message).label(claim, "with this claim in the model, it rejects that")
        }
        None => warning(Rule::ElseBesideChannel, first, message),
    };
    let fix = "write the opposite test in its place, as `empty(c)` beside `c?x`, or use `timeout`";
    Some(finding.label(other, "the operation").note(fix))
}

/// The label of `statement`, if Spin has it on the first thing that it makes of the statement. A loop has
/// something in front of its label.
fn leading_label<'a>(statement: Node<'a>, core: Node<'a>) -> Option<Node<'a>> {
    let is_loop = matches!(core.kind(), Kind::Do | Kind::For)
        || (counts_up(core) && plain_select_width(core).is_none());
    statement.labels().next().filter(|_| !is_loop)
}

/// An option, or braces of any kind but those of a process or a `for`.
pub fn sequence(holder: Node<'_>) -> Option<Finding<'_>> {
    let Some(first) = holder.steps().find(|step| !matches!(step.kind(), Kind::Xr | Kind::Xs))
    else {
        return Some(error(holder, "this needs a statement, and `xr` and `xs` are none"));
    };
    let label = leading_label(first, first)?;
    let name = label.name_text();
    Some(match holder.kind() {
        Kind::Option => {
            warning(Rule::LabelOnGuard, label, "a label cannot stand before the guard of an option")
                .note(format!("put `{name}:` before the `if` or `do`, or after the guard"))
        }
        Kind::Call => {
            error(label, "an inline cannot start with a label").note("put a `skip;` in front of it")
        }
        _ => error(label, "a label cannot stand first in braces").note(format!(
            "put `{name}:` before the braces, and before their `atomic` or `d_step`"
        )),
    })
}

pub fn unless(unless: Node<'_>) -> Option<Finding<'_>> {
    let mut parts = unless.steps();
    let (main, escape) = (parts.next()?, parts.next()?);
    if let Some(label) = leading_label(escape, escape) {
        return Some(error(label, "the escape of an `unless` cannot have a label"));
    }
    let has_braces = matches!(main.kind(), Kind::Block | Kind::Call | Kind::Atomic | Kind::DStep);
    if let Some(label) =
        leading_label(unless, main).filter(|_| !has_braces || unless.labels().count() > 1)
    {
        let finding = error(label, "a label before an `unless` needs braces");
        return Some(finding.note("write `label: { statement unless escape }`"));
    }
    let d_step = unless.ancestors().find(|outer| outer.is(Kind::DStep))?;
    let message = "Spin ignores an `unless` inside a `d_step`";
    let is_first = d_step.steps().next() == Some(unless)
        && !d_step.ancestors().any(|outer| outer.is(Kind::DStep));
    let finding = if is_first {
        error(unless, message)
    } else {
        warning(Rule::UnlessInDStep, unless, message)
    };
    Some(finding.note("use `atomic`"))
}
