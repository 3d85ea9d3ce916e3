//! Where a `run` can stand, and what it can pass.

use crate::lint::{Finding, error};
use crate::promela::{Kind, Node};
use crate::semantics::{Model, Type};
use crate::source::counted;

pub const MOST_PRIORITY: u32 = 255;

pub fn check<'a>(model: &'a Model, run: Node<'a>) -> Option<Finding<'a>> {
    place(run).or_else(|| priority(run)).or_else(|| arguments(model, run))
}

fn place(run: Node<'_>) -> Option<Finding<'_>> {
    let statement = run.ancestors().find(|outer| !outer.kind().is_expression())?;
    let refuse = |place: &str| Some(error(run, format!("Spin takes no `run` in {place}")));
    match statement.kind() {
        Kind::Decl => {
            Some(refuse("an initial value")?.note("declare the variable, and then assign to it"))
        }
        Kind::Ltl => refuse("a formula"),
        Kind::Send if statement.subject()?.range().end < run.range().start => refuse("a message"),
        _ if statement.ancestors().any(|outer| outer.is(Kind::DStep)) => {
            Some(refuse("a `d_step`")?.note("use `atomic`"))
        }
        Kind::Expr if statement.subject()?.without_parentheses() != run => {
            Some(refuse("a larger condition")?.note("make the `run` a statement of its own"))
        }
        _ => None,
    }
}

fn priority(run: Node<'_>) -> Option<Finding<'_>> {
    let priority = run.child(Kind::Priority)?;
    (priority.name_text().parse::<u32>().ok()? > MOST_PRIORITY).then(|| bad_priority(priority))
}

pub fn bad_priority(priority: Node<'_>) -> Finding<'_> {
    error(priority, format!("a priority must be from 1 to {MOST_PRIORITY}"))
}

fn arguments<'a>(model: &'a Model, run: Node<'a>) -> Option<Finding<'a>> {
    let proctype = model.definition(run)?;
    let parameters = Vec::from_iter(proctype.parameters());
    let wanted = model.scalars(parameters.iter().copied());
    let given = model.scalars(run.operands());
    if given.len() != wanted.len() {
        let name = proctype.name_text();
        let count = run.operands().count();
        let message = if count == parameters.len() {
            format!(
                "with each structure as its fields, `{name}` takes {}, not {}",
                counted(wanted.len(), "value"),
                given.len()
            )
        } else {
            format!("`{name}` takes {}, not {count}", counted(parameters.len(), "argument"))
        };
        return Some(error(run, message).label(proctype, "defined here"));
    }
    let mut pairs = wanted.into_iter().zip(given);
    pairs.find_map(|(parameter, argument)| mtype_argument(model, parameter.whole, argument.whole))
}

/// Spin checks the `mtype` of an argument only by its name, and refuses what has another kind of name.
fn mtype_argument<'a>(
    model: &'a Model,
    parameter: Node<'a>,
    argument: Node<'a>,
) -> Option<Finding<'a>> {
    if Type::of(parameter)? != Type::Mtype {
        return None;
    }
    let finding = if argument.without_parentheses().kind().is_reference() {
        let fix = format!("pass `{} + 0`, or declare the parameter as a `byte`", argument.text());
        error(argument, "Spin takes no variable for a parameter of type `mtype`").note(fix)
    } else {
        let own = model.mtypes().named_in_declaration(parameter).unwrap_or_default();
        let given = model.mtype_of_name(argument).filter(|given| *given != own)?;
        let (given, own) = (model.mtype_text(given), model.mtype_text(own));
        error(
            argument,
            format!(
                "`{}` is a value of `{given}`, but this parameter takes those of `{own}`",
                argument.text()
            ),
        )
    };
    Some(finding.label(parameter, "the parameter"))
}
