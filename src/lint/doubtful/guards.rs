//! Guards that guard nothing.

use crate::lint::{Finding, Linter, Rule, warning};
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, first_statement};

pub fn check_choice<'a>(linter: &mut Linter<'a>, choice: Node<'a>) {
    let guards = Vec::from_iter(choice.options().map(first_statement));
    let otherwise = guards.iter().copied().find(|guard| guard.is(Kind::Else));
    for &guard in &guards {
        if guard.is(Kind::Assign) && guard.operator() == sym::EQUALS {
            linter.report(assignment(linter.model, guard, &guards, otherwise));
        }
    }
    if let Some(first) = otherwise {
        linter.report(second_else(first, &guards));
    }
}

/// `:: x = 1 -> …` is also the usual way to choose a value. It is taken for a slip only if there is an
/// `else`, which then never runs, or if all other guards test that variable.
fn assignment<'a>(
    model: &'a Model,
    guard: Node<'a>,
    guards: &[Node<'a>],
    otherwise: Option<Node<'a>>,
) -> Option<Finding<'a>> {
    let mut operands = guard.operands();
    let (target, value) = (operands.next()?, operands.next()?);
    let has_arrow = guard.code.lexeme(guard.range().end).symbol == sym::ARROW;
    let variable = model.definition(target)?;
    let is_variable =
        |part: Node<'a>| part.kind().is_reference() && model.definition(part) == Some(variable);
    let tests_it = |other: &Node<'a>| {
        *other == guard || (other.is(Kind::Expr) && other.subtree().any(is_variable))
    };
    let is_suspect = otherwise.is_some() || (guards.len() > 1 && guards.iter().all(tests_it));
    if !has_arrow || !is_suspect || value.subtree().any(is_variable) {
        return None;
    }
    let mut finding =
        warning(Rule::AssignmentGuard, guard, "this guard assigns, and so can always be taken");
    if let Some(otherwise) = otherwise {
        finding = finding.label(otherwise, "and this never");
    }
    Some(finding.note(format!("to compare, write `{} == {}`", target.text(), value.text())))
}

/// A choice that starts an option adds its own options to the outer ones, and pan refuses two `else`.
fn second_else<'a>(first: Node<'a>, guards: &[Node<'a>]) -> Option<Finding<'a>> {
    let mut pending = guards.to_vec();
    while let Some(guard) = pending.pop() {
        if guard.is(Kind::Else) && guard != first {
            let finding = warning(
                Rule::MisplacedElse,
                first,
                "two `else` can be taken at one point, which pan refuses",
            );
            return Some(
                finding
                    .label(guard, "the other")
                    .note("give the option with the inner choice a guard"),
            );
        }
        pending.extend(guard.options().map(first_statement));
    }
    None
}

pub fn misplaced_else(otherwise: Node<'_>) -> Option<Finding<'_>> {
    let option = otherwise.ancestors().find(|outer| outer.is(Kind::Option));
    if option.is_some_and(|option| option.openers().any(|opener| opener == otherwise)) {
        return None;
    }
    let finding =
        warning(Rule::MisplacedElse, otherwise, "this `else` is no guard, and so does nothing");
    Some(finding.note("an `else` starts an option of its own, as in `:: else -> …`"))
}
