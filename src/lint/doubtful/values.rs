//! Constants that do not fit where they are put, and comparisons that a type decides.

use std::ops::RangeInclusive;

use crate::lint::{Finding, Rule, warning};
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, Type};

fn holds(range: &RangeInclusive<i32>) -> String {
    format!("it holds {} to {}", range.start(), range.end())
}

/// The warning if `value` is a constant that `holder` cuts. That is a `Decl`, or the `Type` of a field.
pub fn cut<'a>(model: &'a Model, value: Node<'a>, holder: Node<'a>) -> Option<Finding<'a>> {
    let number = model.constant(value)?;
    let declared = Type::of(holder)?;
    let range = declared.range().filter(|range| !range.contains(&number))?;
    // `~0` and its like ask for a pattern of bits, of whatever width.
    if value.subtree().any(|part| part.is(Kind::Unary) && part.keyword() == sym::TILDE) {
        return None;
    }
    let kept = Type::stored(holder)?.truncate(number)?;
    let what = if holder.is(Kind::Decl) {
        format!("`{}`", holder.name_text())
    } else {
        "its field".to_owned()
    };
    let message = if kept == number {
        format!("{number} does not fit {what}, although pan keeps an array of bits as bytes")
    } else {
        format!("{number} does not fit {what}, and becomes {kept}")
    };
    Some(warning(Rule::ConstantRange, value, message).label(holder, holds(&range)))
}

pub fn assignment<'a>(model: &'a Model, assign: Node<'a>) -> Option<Finding<'a>> {
    let mut operands = assign.operands();
    let (target, value) = (operands.next()?, operands.next()?);
    cut(model, value, model.definition(target)?)
}

pub fn declaration<'a>(model: &'a Model, decl: Node<'a>) -> Option<Finding<'a>> {
    let Some(values) = decl.child(Kind::Values) else { return cut(model, decl.subject()?, decl) };
    let size = model.array_size(decl)?;
    if let Some(extra) = values.operands().nth(size.try_into().ok()?) {
        let message =
            format!("`{}` has no room for this value, as its size is {size}", decl.name_text());
        return Some(warning(Rule::ConstantRange, extra, message));
    }
    values.operands().find_map(|value| cut(model, value, decl))
}

pub fn index<'a>(model: &'a Model, element: Node<'a>) -> Option<Finding<'a>> {
    let index = element.operands().nth(1)?;
    let number = model.constant(index)?;
    let decl = model.definition(element).filter(|decl| decl.is(Kind::Decl))?;
    let size = model.array_size(decl).filter(|size| !(0..*size).contains(&number))?;
    // Code that serves several sizes or arguments tests them first.
    if is_behind_constant_test(element) {
        return None;
    }
    let finding = warning(
        Rule::ConstantRange,
        index,
        format!("`{}` has no element {number}", decl.name_text()),
    );
    Some(finding.label(decl, format!("its indices are 0 to {}", size - 1)))
}

/// Whether a choice or a condition around `node` has a part that compares constants.
fn is_behind_constant_test(node: Node<'_>) -> bool {
    let has_test = |condition: Node<'_>| {
        condition.subtree().any(|part| part.is_comparison() && part.constant_value().is_some())
    };
    node.ancestors().any(|outer| match outer.kind() {
        Kind::Conditional | Kind::Expr | Kind::Assert => has_test(outer),
        Kind::If | Kind::Do => outer.options().map(crate::semantics::first_statement).any(has_test),
        _ => false,
    })
}

/// A `for` counts one past its bound before it stops.
pub fn counter<'a>(model: &'a Model, header: Node<'a>) -> Option<Finding<'a>> {
    let decl = model.definition(header.subject()?)?;
    let range = Type::of(decl)?.range()?;
    let bound = header.operands().last()?;
    let last = match header.operator() {
        sym::IN => model.array_size(model.definition(bound)?)? - 1,
        _ => model.constant(bound)?,
    };
    if header.parent()?.is(Kind::Select) {
        return cut(model, bound, decl);
    }
    (last >= *range.end()).then(|| {
        let message =
            format!("this loop never ends, as `{}` cannot count past {last}", decl.name_text());
        warning(Rule::ConstantRange, bound, message).label(decl, holds(&range))
    })
}

pub fn arguments<'a>(model: &'a Model, run: Node<'a>) -> Option<Finding<'a>> {
    let wanted = model.scalars(model.definition(run)?.parameters());
    let mut pairs = wanted.into_iter().zip(model.scalars(run.operands()));
    pairs.find_map(|(parameter, argument)| {
        super::messages::mismatch(model, argument, parameter.declared(model)?)
    })
}

pub fn comparison<'a>(model: &'a Model, comparison: Node<'a>) -> Option<Finding<'a>> {
    if !comparison.is_comparison() {
        return None;
    }
    let mut operands = comparison.operands().map(Node::without_parentheses);
    let (left, right) = (operands.next()?, operands.next()?);
    let (variable, constant) =
        if left.kind().is_reference() { (left, right) } else { (right, left) };
    let decl = model.definition(variable).filter(|_| variable.kind().is_reference())?;
    let number = model.constant(constant)?;
    let range = Type::stored(decl)?.range()?;
    let outcome = |value: i32| {
        comparison
            .evaluate(&|leaf| if leaf == variable { Some(value) } else { model.constant(leaf) })
    };
    let nearest = number.clamp(*range.start(), *range.end());
    let first = outcome(nearest)?;
    if [*range.start(), *range.end()].into_iter().any(|end| outcome(end) != Some(first)) {
        return None;
    }

    // A macro or an inline may serve other types too, and a named bound may have other values.
    let origins = &comparison.code.store.origins;
    let is_written_here = |operand: Node<'_>| {
        comparison.span().contains(origins.spelling(operand.lexemes()[0].origin))
    };
    if range.contains(&number) && !(is_written_here(variable) && is_written_here(constant)) {
        return None;
    }
    let message = format!("this comparison is always {}", first != 0);
    Some(warning(Rule::DecidedComparison, comparison, message).label(decl, holds(&range)))
}
