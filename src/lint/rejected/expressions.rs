//! Operations on channels, and the functions and operators that Spin takes only in some places.

use rustc_hash::FxHashSet;

use super::declarations::is_literal;
use crate::lint::{Finding, Rule, error, warning};
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Model, Type, first_statement};

pub fn constant(constant: Node<'_>) -> Option<Finding<'_>> {
    if is_literal(constant) {
        return None;
    }
    let user = constant.parent()?;
    if matches!(user.kind(), Kind::Receive | Kind::Poll) {
        return Some(error(constant, "a receive takes only variables, constants and `eval()`"));
    }
    let is_misplaced = constant.keyword() == sym::NP && !constant.process()?.is(Kind::Never);
    is_misplaced.then(|| error(constant, "`np_` can stand only in a never claim or a formula"))
}

pub fn newer_operator(binary: Node<'_>) -> Option<Finding<'_>> {
    if !matches!(binary.operator(), sym::AND | sym::OR) {
        return None;
    }
    let store = &binary.code.store;
    let mut operators =
        binary.operands().skip(1).map(|operand| binary.code.lexeme(operand.range().start - 1));
    // Only a formula has them, and looking the text up takes time.
    binary
        .ancestors()
        .find(|outer| !outer.kind().is_expression())
        .filter(|outer| outer.is(Kind::Ltl))?;
    operators.find(|operator| {
        store.sources.text(store.origins.spelling(operator.origin)).contains(&b'\\')
    })?;
    let finding =
        warning(Rule::NewerSpin, binary, r"Spin 6.5.2 does not know `/\` and `\/` in a formula");
    Some(finding.note("each Spin takes `&&` and `||`"))
}

/// A send or a receive.
pub fn transfer<'a>(model: &'a Model, statement: Node<'a>) -> Option<Finding<'a>> {
    let channel = statement.subject()?;
    // Spin looks at the channel where it classifies a step, and a `d_step` is one step.
    let d_step = statement.ancestors().filter(|outer| outer.is(Kind::DStep)).last();
    let is_classified = d_step.is_none_or(|d_step| first_statement(d_step) == statement);
    if let Some(finding) = not_a_channel(model, channel, is_classified) {
        return Some(finding);
    }
    if statement.is(Kind::Send) || !statement.process()?.kind().is_runnable() {
        return None;
    }
    let mut received = FxHashSet::default();
    let variables = statement.operands().skip(1).filter(|field| field.is(Kind::Var));
    let mut scalars = variables.filter(|field| {
        model.definition(*field).and_then(Type::of).is_some_and(|own| own != Type::Structure)
    });
    let twice = scalars.find(|field| !received.insert(field.name()))?;
    let finding =
        error(twice, format!("`{}` receives two fields of one message", twice.name_text()));
    Some(finding.note("`_` takes a field that is not needed"))
}

/// Where Spin does not check the channel, it takes the variable's value for the number of one.
pub fn not_a_channel<'a>(
    model: &'a Model,
    reference: Node<'a>,
    is_checked: bool,
) -> Option<Finding<'a>> {
    let decl = model.definition(reference).filter(|decl| decl.is(Kind::Decl))?;
    if matches!(Type::of(decl)?, Type::Chan | Type::Structure) {
        return None;
    }
    let message = format!("`{}` is no channel", reference.text());
    let finding = if is_checked {
        error(reference, message)
    } else {
        warning(Rule::ChannelType, reference, message)
    };
    Some(finding.label(decl, format!("it is declared as `{}`", decl.declared_type()?.text())))
}

pub fn function<'a>(model: &'a Model, function: Node<'a>) -> Option<Finding<'a>> {
    let is_test = function.is_channel_test();
    if !is_test && function.keyword() != sym::LEN {
        return None;
    }
    let name = function.code.store.symbols.text(function.keyword());
    let channel = function.subject()?;
    if !channel.kind().is_reference() {
        return Some(error(channel, format!("`{name}` takes a channel, and no other expression")));
    }
    let user = function
        .ancestors()
        .find(|outer| !matches!(outer.kind(), Kind::Parentheses | Kind::Binary))?;
    if is_test && !matches!(user.kind(), Kind::Expr | Kind::Assert | Kind::Assign | Kind::Provided)
    {
        let comparison = match function.keyword() {
            sym::EMPTY => "== 0",
            sym::NEMPTY => "> 0",
            sym::FULL => "== CAPACITY",
            _ => "< CAPACITY",
        };
        let finding = error(
            function,
            format!("Spin takes `{name}` only in a condition, an assertion or an assignment"),
        );
        return Some(finding.note(format!("write `len({}) {comparison}`", channel.text())));
    }
    let is_whole_step = user.is(Kind::Expr)
        && user.subject()?.without_parentheses() == function
        && !user.ancestors().any(|outer| outer.is(Kind::DStep));
    not_a_channel(model, channel, is_test && is_whole_step)
}

/// `printm` and `eval`.
pub fn sole_operand(node: Node<'_>) -> Option<Finding<'_>> {
    if node.is(Kind::Eval) {
        let second = node.operands().nth(1)?;
        return Some(
            error(second, "`eval` takes one expression")
                .note("give each field an `eval` of its own"),
        );
    }
    let operand =
        node.subject().filter(|operand| !operand.kind().is_reference() && !is_literal(*operand))?;
    let finding = error(operand, "`printm` takes only a variable or a constant");
    Some(finding.note("`printf(\"%e\", …)` takes any expression"))
}

/// In a formula, Spin's lexer takes some words for operators wherever they stand.
pub fn operator_as_name(formula: Node<'_>) -> Option<Finding<'_>> {
    const OPERATORS: [&str; 13] = [
        "U",
        "V",
        "W",
        "X",
        "next",
        "always",
        "eventually",
        "until",
        "stronguntil",
        "weakuntil",
        "release",
        "implies",
        "equivalent",
    ];
    formula.subtree_of(&[Kind::Var, Kind::Const, Kind::Field, Kind::Remote]).find_map(|node| {
        let word = if node.is(Kind::Const) { node.text() } else { node.name_text() };
        OPERATORS.contains(&&*word).then(|| {
            error(node, format!("`{word}` is an operator in a formula, and cannot be a name there"))
                .at_name()
                .note("rename it")
        })
    })
}

/// The grammar reads `--` and `!!` in an expression as two signs, and Spin's lexer reads each as one.
pub fn doubled_sign(unary: Node<'_>) -> Option<Finding<'_>> {
    let (sign, note) = match unary.keyword() {
        sym::DECREMENT => ("--", "`x--` is a statement of its own, and two minus signs are `- -`"),
        sym::SORTED_SEND => ("!!", "`!!` is a sorted send; write `!(!x)` or `x != 0`"),
        _ => return None,
    };
    let is_inner = unary.parent()?.is(Kind::Unary) && unary.parent()?.range() == unary.range();
    (!is_inner).then(|| error(unary, format!("Spin takes no `{sign}` in an expression")).note(note))
}
