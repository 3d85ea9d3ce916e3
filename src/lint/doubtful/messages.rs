//! Sends, receives and polls that do not fit their channel.
//!
//! A variable can hold several channels, with other messages each. An operation is wrong if it fits none
//! of them, or if one of them fits no operation on that variable.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::values;
use crate::lint::{Finding, Linter, Rule, warning};
use crate::promela::{Kind, Node, NodeId, sym};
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
    let mut crossings = Vec::new();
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
                let is_crossing = |format: &Format<'a>| {
                    has_length(operation, &fields, format)
                        && fields.iter().zip(&format.fields).any(|(given, field)| {
                            field
                                .declared(model)
                                .is_some_and(|holder| crossing(model, *given, holder).is_some())
                        })
                };
                if formats.iter().all(is_crossing) {
                    crossings.extend(misfits.pop().map(|finding| (operation.kind(), finding)));
                } else {
                    linter.report(misfits.pop());
                }
            }
        }
        // With several fields, one may tell that a message is meant for another receive.
        if let [Format { fields, .. }] = &formats[..]
            && fields.len() == 1
            && !has_misfit
        {
            check_receivers(linter, &operations);
        }
        // A process may keep a channel only to pass it on, but not one that it is started with.
        let unserved = formats.iter().zip(is_served).find(|(_, is_served)| !is_served);
        if let Some((format, _)) =
            unserved.filter(|_| !has_misfit && model.code.node(variable).is_parameter())
        {
            linter.report(wrong_field_count(model, operations[0], format.decl, of_rule));
        }
    }
    // Older models carry channels as bytes, and bytes as channels. They do so on both sides.
    let has = |kind| crossings.iter().any(|(own, _)| *own == kind);
    if !(has(Kind::Send) && has(Kind::Receive)) {
        crossings.into_iter().for_each(|(_, finding)| linter.report(finding));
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
    let of_field = |(given, field): (&Scalar<'a>, &Scalar<'a>)| {
        let holder = field.declared(model)?;
        let is_pattern = !operation.is(Kind::Send);
        let unmatched = is_pattern.then(|| never_matches(model, given.whole, holder)).flatten();
        unmatched.or_else(|| mismatch(model, *given, holder))
    };
    fields.iter().zip(&format.fields).find_map(of_field).or_else(|| swapped(model, fields, format))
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

/// What is wrong if one of `given` and `holder` is a channel, and the other is not.
fn crossing<'a>(model: &'a Model, given: Scalar<'a>, holder: Node<'a>) -> Option<&'static str> {
    let own = given.declared(model).and_then(Type::of);
    // A 0 stands for no channel.
    let is_number = own.is_some() || model.constant(given.whole).is_some_and(|number| number != 0);
    match (Type::of(holder)?, own) {
        (Type::Chan, Some(Type::Chan)) => None,
        (Type::Chan, _) if is_number => Some("is no channel, but stands in the place of one"),
        (_, Some(Type::Chan)) => Some("is a channel, but stands in the place of a number"),
        _ => None,
    }
}

/// The warning if `given` is not of the kind that `holder` is for, which is a field or a parameter.
pub fn mismatch<'a>(model: &'a Model, given: Scalar<'a>, holder: Node<'a>) -> Option<Finding<'a>> {
    let value = given.whole;
    let other_mtype = || {
        let own = model.mtype_of_name(value)?;
        let wanted = model.mtypes().named_in_declaration(holder).unwrap_or_default();
        match Type::of(holder)? {
            Type::Mtype if own != wanted => Some(format!(
                "is a value of `{}`, but stands in the place of one of `{}`",
                model.mtype_text(own),
                model.mtype_text(wanted)
            )),
            Type::Bit => {
                Some("is the name of an `mtype`, but stands in the place of a bit".to_owned())
            }
            _ => None,
        }
    };
    let Some(fault) = crossing(model, given, holder).map(str::to_owned).or_else(other_mtype) else {
        return values::cut(model, value, holder);
    };
    Some(
        warning(Rule::ChannelType, value, format!("`{}` {fault}", value.text()))
            .label(holder, "that place"),
    )
}

/// The warning if the name of an `mtype` and a number have changed places.
fn swapped<'a>(
    model: &'a Model,
    fields: &[Scalar<'a>],
    format: &Format<'a>,
) -> Option<Finding<'a>> {
    let is_mtype = |scalar: &Scalar<'a>| {
        scalar.declared(model).and_then(Type::of) == Some(Type::Mtype)
            || model.mtype_of_name(scalar.whole).is_some()
    };
    let pairs = || {
        fields
            .iter()
            .zip(&format.fields)
            .filter(|(given, _)| given.whole.keyword() != sym::UNDERSCORE)
    };
    let (stray, _) = pairs()
        .find(|(given, field)| model.mtype_of_name(given.whole).is_some() && !is_mtype(field))?;
    let (_, place) = pairs().find(|(given, field)| {
        is_mtype(field) && !is_mtype(given) && !given.whole.is(Kind::Eval)
    })?;
    let message = format!(
        "`{}` stands in the place of a number, and a number in the place of the `mtype`",
        stray.whole.text()
    );
    Some(
        warning(Rule::ChannelType, stray.whole, message)
            .label(place.whole, "the place of the `mtype`"),
    )
}

/// Warns of each variable that is too small for a constant that is sent as the one field. That it is merely
/// smaller than the field is common, and no mistake.
fn check_receivers<'a>(linter: &mut Linter<'a>, operations: &[Node<'a>]) {
    let model = linter.model;
    let fields_of = |kind| {
        let own = operations.iter().filter(move |operation| operation.is(kind));
        own.filter_map(|operation| operation.operands().nth(1))
    };
    let numbers = fields_of(Kind::Send).filter_map(|sent| Some((sent.constant_value()?, sent)));
    let Some((number, sent)) = numbers.max_by_key(|(number, _)| *number) else { return };
    for target in fields_of(Kind::Receive) {
        let range = model.definition(target).and_then(Type::stored).and_then(Type::range);
        if range.is_some_and(|range| number > *range.end()) {
            let message =
                format!("`{}` is too small for the {number} that it can receive", target.text());
            linter.report(warning(Rule::ChannelType, target, message).label(sent, "sent here"));
        }
    }
}
