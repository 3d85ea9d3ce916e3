//! A variable that is not used as it is declared: an array without an index, a whole structure, and so on.

use super::declarations::unfit_for_message;
use super::names::kind_in_words;
use crate::lint::{Finding, error};
use crate::promela::{Kind, Meaning, Node, sym};
use crate::semantics::{Model, PREDEFINED_VARIABLES, Type};

/// `node` is a name, a field or an element.
pub fn check<'a>(model: &'a Model, node: Node<'a>) -> Option<Finding<'a>> {
    let Some(decl) = model.definition(node) else { return undeclared(model, node) };
    if !decl.is(Kind::Decl) {
        return None;
    }
    let parent = node.parent()?;
    let is_continued = parent.kind().is_reference() && parent.subject() == Some(node);
    let is_indexed = is_continued && parent.is(Kind::Index);
    let is_array = decl.child(Kind::Size).is_some();
    if node.is(Kind::Index) {
        if let Some(finding) = element(node, decl, is_array) {
            return Some(finding);
        }
    } else if is_array && !is_indexed && !is_in_for_header(node) {
        let name = node.name_text();
        let finding = error(node, format!("`{name}` is an array, and needs an index"));
        return Some(
            finding
                .label(decl, "declared here")
                .note(format!("name one element, as in `{name}[0]`")),
        );
    } else if let Some(finding) = too_early(node, decl) {
        return Some(finding);
    }
    if is_continued || Type::of(decl) != Some(Type::Structure) {
        return None;
    }
    whole_structure(model, node, decl)
}

/// Spin checks neither indices nor fields in the parentheses of a `for`.
fn is_in_for_header(node: Node<'_>) -> bool {
    let header = node.ancestors().find(|outer| !outer.kind().is_expression());
    header.is_some_and(|header| {
        header.is(Kind::Range) && header.parent().is_some_and(|own| own.is(Kind::For))
    })
}

fn element<'a>(node: Node<'a>, decl: Node<'a>, is_array: bool) -> Option<Finding<'a>> {
    if node.subject()?.is(Kind::Index) {
        let finding = error(node, "an array has only one dimension");
        return Some(finding.note("put the inner array into a `typedef`, and write `a[i].row[j]`"));
    }
    // Spin lets `x[0]` stand for `x`, and writes no code for a variable in a poll.
    let index = node.operands().nth(1)?.without_parentheses();
    let is_zero = index.is(Kind::Const) && index.constant_value() == Some(0);
    if is_array || is_zero || is_in_for_header(node) || is_field_of_poll(node) {
        return None;
    }
    Some(error(node, format!("`{}` is no array", decl.name_text())).label(decl, "declared here"))
}

fn is_field_of_poll(node: Node<'_>) -> bool {
    let whole =
        node.ancestors().take_while(|outer| outer.kind().is_reference()).last().unwrap_or(node);
    whole.parent().is_some_and(|poll| poll.is(Kind::Poll) && poll.subject() != Some(whole))
}

/// Spin knows the names of a declaration only after its end, and no variable in a typedef.
fn too_early<'a>(node: Node<'a>, decl: Node<'a>) -> Option<Finding<'a>> {
    let declaration = decl.parent()?;
    if !node.is(Kind::Var)
        || !declaration.ids().contains(&node.id.0)
        || node.parent()?.is(Kind::Size)
    {
        return None;
    }
    let message = format!("`{}` is not known before the end of its declaration", node.name_text());
    Some(error(node, message).note("give each variable a declaration of its own"))
}

fn whole_structure<'a>(model: &'a Model, node: Node<'a>, decl: Node<'a>) -> Option<Finding<'a>> {
    let typedef = model.names().structure(decl)?;
    let user = node.ancestors().find(|outer| !outer.is(Kind::Parentheses))?;
    let is_passed = match user.kind() {
        Kind::Send | Kind::Receive | Kind::Poll => user.subject() != Some(node),
        Kind::Run | Kind::Eval => true,
        _ => false,
    };
    if is_passed {
        return unfit_for_message(model, node, typedef);
    }
    if is_in_for_header(node) {
        return None;
    }
    let text = node.text();
    let field = typedef.subtree().find(|part| part.is(Kind::Decl))?.name_text();
    let finding =
        error(node, format!("`{text}` is a whole structure, which can only be sent or passed"));
    Some(finding.note(format!("name one field, as in `{text}.{field}`")))
}

/// The names that are defined nowhere have been reported before the weave. These are the others.
fn undeclared<'a>(model: &'a Model, node: Node<'a>) -> Option<Finding<'a>> {
    if !node.is(Kind::Var) || !node.is_variable() {
        return None;
    }
    let name = node.name()?;
    let text = node.name_text();
    if name == sym::UNDERSCORE {
        return reads_scratch(node).then(|| error(node, "`_` can be assigned to, but not read"));
    }
    if PREDEFINED_VARIABLES.contains(&name) || text == "_p" {
        return None;
    }
    let names = model.names();
    let root = model.code.root();
    let elsewhere =
        node.process().and_then(|process| names.member(process, name)).or(names.member(root, name));
    if let Some(decl) = elsewhere {
        let place =
            if decl.id > node.id { "it is declared only further down" } else { "its declaration" };
        let finding = error(node, format!("`{text}` is not in scope here")).label(decl, place);
        return Some(
            finding.note("a variable is known from its declaration to the end of its braces"),
        );
    }
    let Some(meaning) = model.code.stream.vocabulary.get(name, u32::MAX) else {
        return text.starts_with('_').then(|| error(node, format!("`{text}` is not declared")));
    };
    let is_definition = |unit: &Node<'_>| unit.name() == Some(name) && !unit.is(Kind::Mtype);
    match meaning {
        Meaning::Mtype if node.ancestors().any(|outer| outer.is(Kind::Ltl)) => None,
        Meaning::Mtype => {
            Some(error(node, format!("the `mtype` with `{text}` is declared only further down")))
        }
        _ => {
            let what = kind_in_words(root.children().find(is_definition)?);
            let finding = error(node, format!("`{text}` is {what}, and no variable"));
            Some(match meaning {
                Meaning::Proctype => finding.note(format!("`run {text}()` starts it")),
                Meaning::Inline(_) => finding.note(format!("`{text}()` calls it")),
                _ => finding,
            })
        }
    }
}

fn reads_scratch(node: Node<'_>) -> bool {
    let Some(user) = node.parent() else { return false };
    let is_first = user.subject() == Some(node);
    match user.kind() {
        Kind::Assign => !is_first || user.operator() != sym::EQUALS,
        Kind::Receive | Kind::Poll => is_first,
        // Spin writes no code for these, or none that is known.
        Kind::Range | Kind::Index => false,
        _ => !node
            .ancestors()
            .any(|outer| matches!(outer.kind(), Kind::Ltl | Kind::Trace | Kind::Notrace)),
    }
}

pub fn remote<'a>(model: &'a Model, remote: Node<'a>) -> Option<Finding<'a>> {
    let process = remote.subject()?;
    let is_plain =
        process.is(Kind::Var) || (process.is(Kind::Index) && process.subject()?.is(Kind::Var));
    if !is_plain || (remote.operator() == sym::AT && remote.operands().count() > 1) {
        return Some(error(remote, "expected `P@label`, `P[pid]@label` or `P[pid]:variable`"));
    }
    let statement = remote.ancestors().find(|outer| !outer.kind().is_expression())?;
    if statement.is(Kind::Ltl) {
        return None;
    }
    let proctype = model.definition(process)?;
    if proctype.id > remote.id {
        let message = format!(
            "Spin knows `{}` only from its definition on, which is further down",
            proctype.name_text()
        );
        return Some(error(remote, message).label(proctype, "the definition"));
    }
    let label = model.definition(remote).filter(|target| target.is(Kind::Label));
    if let Some(label) = label
        .filter(|label| label.parent().is_some_and(|own| own.range().end > remote.range().start))
    {
        let finding =
            error(remote, "inside its own proctype, Spin knows a label only after its statement");
        return Some(finding.label(label, "the label"));
    }
    let is_checked = matches!(statement.kind(), Kind::Expr | Kind::Assert | Kind::Printf);
    (is_checked && statement.ancestors().any(|outer| outer.is(Kind::DStep)))
        .then(|| error(remote, "Spin takes no remote reference in a `d_step`").note("use `atomic`"))
}
