//! The parentheses of `for` and `select`.

use super::declarations::is_literal;
use crate::lint::{Finding, error};
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, Type};

pub fn header<'a>(model: &'a Model, header: Node<'a>) -> Option<Finding<'a>> {
    let mut operands = header.operands();
    let (counter, second) = (operands.next()?, operands.next()?);
    // Spin looks only at the variable that a reference starts with.
    let variable = model.variable_of(counter)?;
    if header.operator() != sym::IN {
        return bad_counter(counter, variable)
            .or_else(|| empty_range(model, second, operands.next()?));
    }
    if header.parent()?.is(Kind::Select) {
        return Some(error(header, "`select` takes a range, as in `select (i : 1 .. 3)`"));
    }
    let walked = model.variable_of(second)?;
    if let Some(typedef) = model.names().structure(variable) {
        return over_channel(model, second, walked, typedef);
    }
    if walked.child(Kind::Size).is_some() {
        return bad_counter(counter, variable);
    }
    let finding = if Type::of(walked)? == Type::Chan {
        error(counter, "a `for` over a channel needs a structure for each message")
            .note("put the fields into a `typedef`, and give that type to the channel and to this variable")
    } else if second.is(Kind::Field) {
        error(second, "a `for` cannot go through a field")
            .note("count up to its size, as in `for (i : 0 .. 3)`")
    } else {
        error(second, format!("`{}` is neither an array nor a channel", second.text()))
    };
    Some(finding.label(walked, "declared here"))
}

fn bad_counter<'a>(counter: Node<'a>, variable: Node<'a>) -> Option<Finding<'a>> {
    let is_plain = variable.child(Kind::Size).is_none()
        && !matches!(Type::of(variable)?, Type::Chan | Type::Structure);
    (!is_plain).then(|| {
        error(counter, "the counter must be a plain variable, and no element, field or channel")
    })
}

fn empty_range<'a>(model: &'a Model, low: Node<'a>, high: Node<'a>) -> Option<Finding<'a>> {
    let value = |bound: Node<'_>| {
        model.constant(Some(bound.without_parentheses()).filter(|bare| is_literal(*bare))?)
    };
    let (first, last) = (value(low)?, value(high)?);
    (first > last).then(|| {
        error(low, format!("this range is empty, as {first} is more than {last}"))
            .note("`for` and `select` only count up")
    })
}

fn over_channel<'a>(
    model: &'a Model,
    reference: Node<'a>,
    walked: Node<'a>,
    typedef: Node<'a>,
) -> Option<Finding<'a>> {
    let fits = walked.child(Kind::Channel).is_some_and(|channel| {
        let fields = channel.children().filter(|part| part.is(Kind::Type));
        let has_room = channel.subject().and_then(|capacity| model.constant(capacity)) > Some(0);
        has_room && fields.map(|field| model.definition(field)).eq([Some(typedef)])
    });
    (!fits).then(|| {
        let message = format!(
            "this `for` needs a channel that is declared as `[N] of {{ {} }}`, with N above 0",
            typedef.name_text()
        );
        error(reference, message).label(walked, "declared here")
    })
}
