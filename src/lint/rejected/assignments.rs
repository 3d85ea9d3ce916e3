//! What Spin does not let a variable be given.

use rustc_hash::FxHashMap;

use super::declarations::is_literal;
use crate::lint::{Finding, error};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, Mtype, Type};

/// A variable of any type keeps the `mtype` of the first name that it is assigned. This has that name.
#[derive(Default)]
pub struct AdoptedMtypes<'a>(FxHashMap<NodeId, (Mtype, Node<'a>)>);

pub fn check<'a>(
    model: &'a Model,
    assign: Node<'a>,
    adopted: &mut AdoptedMtypes<'a>,
) -> Option<Finding<'a>> {
    let target = assign.subject()?;
    let base = target.base();
    let Some(decl) = model.definition(base) else {
        let is_read_only =
            matches!(base.keyword(), sym::OWN_PID | sym::LAST_PID | sym::PROCESS_COUNT);
        return is_read_only
            .then(|| error(target, format!("`{}` cannot be assigned to", base.name_text())));
    };
    if let Some(finding) = indexed_by_itself(target, &mut Vec::new()) {
        return Some(finding);
    }
    let declared = Type::of(decl)?;
    let Some(value) = assign.operands().nth(1) else {
        return (declared == Type::Chan)
            .then(|| error(assign, "a channel cannot be counted up or down"));
    };
    // Spin does not look at what a field is given.
    if declared == Type::Structure {
        return None;
    }
    if declared == Type::Chan && is_literal(value.without_parentheses()) {
        let finding = error(assign, "a channel cannot be assigned a constant");
        return Some(finding.note(format!(
            "to send it, write `{}!{}`",
            target.text(),
            value.text()
        )));
    }
    channel_as_number(model, value).or_else(|| adopted.check(model, decl, value))
}

pub fn initial_value<'a>(model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
    let value = decl.subject()?;
    if let Some(finding) = channel_as_number(model, value) {
        return Some(finding);
    }
    let own = model.mtypes().named_in_declaration(decl)?;
    let given = model.mtype_of_name(value).filter(|given| *given != own)?;
    Some(mixed(model, value, given, decl, own).label(decl.declared_type()?, "its type"))
}

/// A channel can be the whole value, but no operand in it.
fn channel_as_number<'a>(model: &'a Model, value: Node<'a>) -> Option<Finding<'a>> {
    let value = value.without_parentheses();
    let is_test =
        matches!(value.keyword(), sym::LEN | sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL);
    if is_test && value.is(Kind::Function)
        || matches!(value.kind(), Kind::Run | Kind::Poll | Kind::Remote)
    {
        return None;
    }
    value.operands().find_map(|operand| {
        let operand = operand.without_parentheses();
        let is_operand = operand.kind().is_reference() && !value.kind().is_reference();
        if is_operand && model.variable_of(operand).and_then(Type::of) == Some(Type::Chan) {
            let finding = error(operand, "in an assignment, a channel can only be the whole value");
            return Some(finding.note("use an `if` to choose or to compare channels, and `len()` for the number of messages"));
        }
        channel_as_number(model, operand)
    })
}

fn mixed<'a>(
    model: &Model,
    value: Node<'a>,
    given: Mtype,
    decl: Node<'_>,
    own: Mtype,
) -> Finding<'a> {
    let (given, own) = (model.mtype_text(given), model.mtype_text(own));
    error(
        value,
        format!(
            "`{}` is a value of `{given}`, but `{}` holds those of `{own}`",
            value.text(),
            decl.name_text()
        ),
    )
}

impl<'a> AdoptedMtypes<'a> {
    fn check(&mut self, model: &'a Model, decl: Node<'a>, value: Node<'a>) -> Option<Finding<'a>> {
        let given = model.mtype_of_name(value)?;
        if let Some(own) = model.mtypes().named_in_declaration(decl) {
            return (own != given)
                .then(|| mixed(model, value, given, decl, own).label(decl, "declared here"));
        }
        let (own, first) = *self.0.entry(decl.id).or_insert((given, value));
        (own != given).then(|| {
            mixed(model, value, given, decl, own).label(first, "it is first given this one")
        })
    }
}

/// The reference without its indices, as `a[].f`.
fn path(reference: Node<'_>) -> String {
    match (reference.kind(), reference.subject()) {
        (Kind::Index, Some(array)) => path(array) + "[]",
        (Kind::Field, Some(structure)) => format!("{}.{}", path(structure), reference.name_text()),
        _ => reference.name_text(),
    }
}

/// pan could not undo `a[a[0]] = 1`. `arrays` are those in whose index `reference` stands.
fn indexed_by_itself<'a>(reference: Node<'a>, arrays: &mut Vec<String>) -> Option<Finding<'a>> {
    let outer = reference.subject()?;
    let index = reference.operands().nth(1).map(Node::without_parentheses);
    if let Some(index) = index.filter(|index| matches!(index.kind(), Kind::Index | Kind::Field)) {
        arrays.push(path(reference));
        if arrays.contains(&path(index)) {
            let finding = error(index, "the array that is assigned to cannot give its own index");
            return Some(finding.note("put the index into a variable first"));
        }
        let inner = indexed_by_itself(index, arrays);
        arrays.pop();
        if inner.is_some() {
            return inner;
        }
    }
    indexed_by_itself(outer, arrays)
}
