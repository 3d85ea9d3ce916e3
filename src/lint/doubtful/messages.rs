//! Sends, receives and polls that do not fit their channel.
//!
//! A variable can hold several channels, with other messages each. An operation is wrong if it fits none
//! of them, or if one of them fits no operation on that variable.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::values;
use crate::lint::{Finding, Linter, Rule, warning};
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::{Model, Scalar, Type};
use crate::source::counted;

/// The messages of a declared channel.
struct Format<'a> {
    decl: Node<'a>,
    fields: Vec<Scalar<'a>>,
}

pub fn check<'a>(linter: &mut Linter<'a>, operations: &[Node<'a>]) {
    let model = linter.model;
    let mut by_variable = IndexMap::<NodeId, Vec<Node<'a>>>::new();
    for &operation in operations {
        if let Some(variable) = operation.subject().and_then(|channel| model.definition(channel)) {
            by_variable.entry(variable.id).or_default().push(operation);
        }
    }
    for (variable, operations) in by_variable {
        let formats = formats(model, model.code.node(variable));
        let mut is_served = vec![false; formats.len()];
        let mut has_misfit = false;
        for &operation in &operations {
            let fields = model.scalars(operation.operands().skip(1));
            let mut misfits = Vec::new();
            for (format, is_served) in formats.iter().zip(&mut is_served) {
                *is_served |= has_length(operation, &fields, format);
                misfits.extend(misfit(model, operation, &fields, format));
            }
            if misfits.len() == formats.len() {
                has_misfit = true;
                linter.report(misfits.pop());
            }
        }
        // A process may keep a channel only to pass it on, but not one that it is started with.
        let unserved = formats.iter().zip(is_served).find(|(_, is_served)| !is_served);
        if let Some((format, _)) =
            unserved.filter(|_| !has_misfit && model.code.node(variable).is_parameter())
        {
            linter.report(wrong_field_count(model, operations[0], format.decl, of_rule));
        }
    }
}

/// One for each kind of message that the channels in `variable` have.
fn formats<'a>(model: &'a Model, variable: Node<'a>) -> Vec<Format<'a>> {
    let mut seen = FxHashSet::default();
    // The analysis of all channels takes time, and a declared channel is seldom replaced.
    let is_own = variable.child(Kind::Channel).is_some() && !model.is_channel_replaced(variable);
    let declarations =
        if is_own { vec![variable] } else { model.channels().declarations(variable) };
    let format = |decl: Node<'a>| {
        let channel = decl.child(Kind::Channel)?;
        let types = channel.child(Kind::Type)?.range().start..channel.range().end;
        let spelling = Vec::from_iter(decl.code.lexemes(types).iter().map(|lexeme| lexeme.symbol));
        seen.insert(spelling).then(|| Format { decl, fields: model.message_fields(channel) })
    };
    declarations.into_iter().filter_map(format).collect()
}

/// A poll can leave out the fields at the end.
fn has_length(operation: Node<'_>, fields: &[Scalar<'_>], format: &Format<'_>) -> bool {
    fields.len() == format.fields.len()
        || (operation.is(Kind::Poll) && fields.len() < format.fields.len())
}

fn of_rule(node: Node<'_>, message: String) -> Finding<'_> {
    warning(Rule::MessageFields, node, message)
}

fn misfit<'a>(
    model: &'a Model,
    operation: Node<'a>,
    fields: &[Scalar<'a>],
    format: &Format<'a>,
) -> Option<Finding<'a>> {
    if !has_length(operation, fields, format) {
        return Some(wrong_field_count(model, operation, format.decl, of_rule));
    }
    fields.iter().zip(&format.fields).find_map(|(given, field)| {
        let holder = field.declared(model)?;
        if !operation.is(Kind::Send)
            && let Some(finding) = never_matches(model, given.whole, holder)
        {
            return Some(finding);
        }
        mismatch(model, *given, holder)
    })
}

/// `finding` makes an error or a warning.
pub(in crate::lint) fn wrong_field_count<'a>(
    model: &'a Model,
    operation: Node<'a>,
    channel: Node<'a>,
    finding: fn(Node<'a>, String) -> Finding<'a>,
) -> Finding<'a> {
    let given = model.scalar_count(operation.operands().skip(1));
    let wanted = channel.child(Kind::Channel).map_or(0, |own| model.message_fields(own).len());
    let message = format!(
        "this {} has {}, but a message of `{}` has {wanted}",
        operation.kind().name(),
        counted(given, "field"),
        channel.name_text()
    );
    let finding = finding(operation, message).label(channel, "declared here");
    if operation.is(Kind::Receive) && given < wanted {
        finding.note("`_` takes a field that is not needed")
    } else {
        finding
    }
}

fn never_matches<'a>(model: &'a Model, pattern: Node<'a>, field: Node<'a>) -> Option<Finding<'a>> {
    let number = model.constant(pattern)?;
    let range = Type::stored(field)?.range().filter(|range| !range.contains(&number))?;
    let finding = warning(
        Rule::ConstantRange,
        pattern,
        format!("no message can have {number} in this field"),
    );
    Some(finding.label(field, format!("it holds {} to {}", range.start(), range.end())))
}

/// The warning if `given` is not of the kind that `holder` is for, which is a field or a parameter.
pub fn mismatch<'a>(model: &'a Model, given: Scalar<'a>, holder: Node<'a>) -> Option<Finding<'a>> {
    let value = given.whole;
    let wanted = Type::of(holder)?;
    let own = given.declared(model).and_then(Type::of);
    let is_name = model.mtype_of_name(value);
    let message = match (wanted, own) {
        (Type::Chan, Some(Type::Chan)) => return None,
        (Type::Chan, _)
            if own.is_some() || model.constant(value).is_some_and(|number| number != 0) =>
        {
            format!("`{}` is no channel, but stands in the place of one", value.text())
        }
        (_, Some(Type::Chan)) => {
            format!("`{}` is a channel, but stands in the place of a number", value.text())
        }
        (Type::Mtype, _) => {
            let named = model.mtypes().named_in_declaration(holder);
            let Some((given, named)) = is_name.zip(named).filter(|(given, named)| given != named)
            else {
                return values::cut(model, value, holder);
            };
            let (given, named) = (model.mtype_text(given), model.mtype_text(named));
            format!(
                "`{}` is a value of `{given}`, but stands in the place of one of `{named}`",
                value.text()
            )
        }
        (Type::Bit, _) if is_name.is_some() => format!(
            "`{}` is the name of an `mtype`, but stands in the place of a bit",
            value.text()
        ),
        _ => return values::cut(model, value, holder),
    };
    Some(warning(Rule::ChannelType, value, message).label(holder, "that place"))
}
