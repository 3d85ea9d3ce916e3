//! Conditions as text that Spin takes. It allows no `!` on `full`, `nfull`, `empty` or `nempty`.

use crate::promela::{Kind, Node, sym};

/// An expression as it can stand beside any operator.
pub fn operand(expression: Node<'_>) -> String {
    match expression.kind() {
        Kind::Binary | Kind::Unary | Kind::Run => format!("({})", expression.text()),
        _ => expression.text(),
    }
}

fn opposite_test(node: Node<'_>) -> Option<&'static str> {
    match node.keyword() {
        _ if !node.is(Kind::Function) => None,
        sym::FULL => Some("nfull"),
        sym::NFULL => Some("full"),
        sym::EMPTY => Some("nempty"),
        sym::NEMPTY => Some("empty"),
        _ => None,
    }
}

pub fn negated(condition: Node<'_>) -> String {
    let condition = condition.without_parentheses();
    if let Some((test, channel)) = opposite_test(condition).zip(condition.subject()) {
        return format!("{test}({})", channel.text());
    }
    let tests_channel = condition.subtree().any(|part| opposite_test(part).is_some());
    let joiner = match condition.operator() {
        sym::AND if tests_channel && condition.is(Kind::Binary) => " || ",
        sym::OR if tests_channel && condition.is(Kind::Binary) => " && ",
        _ => return format!("(!{})", operand(condition)),
    };
    format!("({})", condition.operands().map(negated).collect::<Vec<_>>().join(joiner))
}

/// What holds exactly when `node` can execute. The error says why nothing does.
pub fn enabled<'a>(
    node: Node<'a>,
    is_handshake: &dyn Fn(Node<'a>) -> bool,
) -> Result<String, &'static str> {
    let any = |parts: Vec<Node<'a>>| {
        let tests: Vec<_> =
            parts.into_iter().map(|part| enabled(part, is_handshake)).collect::<Result<_, _>>()?;
        Ok(format!("({})", tests.join(" || ")))
    };
    let is_else = |option: Node<'_>| option.openers().any(|first| first.is(Kind::Else));
    match (node.kind(), node.subject()) {
        (Kind::Else, _) => Err("whether `else` can execute depends on the other options"),
        (Kind::Send | Kind::Receive, _) if is_handshake(node) => {
            Err("nothing can test whether a rendezvous can happen")
        }
        (Kind::Send, Some(channel)) => Ok(format!("nfull({})", channel.text())),
        (Kind::Receive, Some(channel)) => {
            let fields: Vec<_> = node.operands().skip(1).map(Node::text).collect();
            let operator = node.code.store.symbols.text(node.operator());
            // Unlike a poll, `nempty` goes with an `xr` claim.
            if node.writes().len() == fields.len() {
                Ok(format!("nempty({})", channel.text()))
            } else {
                Ok(format!("({}{operator}[{}])", channel.text(), fields.join(",")))
            }
        }
        (Kind::Expr, Some(whole)) if node.parts(Kind::Run).next().is_none() => Ok(operand(whole)),
        (Kind::If | Kind::Do, _) if !node.options().any(is_else) => any(node.options().collect()),
        (Kind::Unless, _) => any(node.steps().collect()),
        _ => node.openers().nth(1).map_or(Ok("true".into()), |first| enabled(first, is_handshake)),
    }
}

/// The condition, with one of its comparisons made true for more values.
pub fn weakened(condition: Node<'_>, comparison: Node<'_>) -> String {
    let operands = Vec::from_iter(comparison.operands());
    let [left, right] = [0, 1].map(|side| operands[side].text());
    let closed_right = operand(operands[1]);
    let weaker = match comparison.operator() {
        sym::LESS => format!("{left} <= {right}"),
        sym::GREATER => format!("{left} >= {right}"),
        sym::AT_MOST => format!("{left} <= {closed_right} + 1"),
        sym::AT_LEAST => format!("{left} >= {closed_right} - 1"),
        sym::SAME => format!("{} >= {closed_right}", operand(operands[0])),
        // pan refuses a bare `true` as the whole of an option of a loop.
        _ if condition.without_parentheses() == comparison => "true == true".to_owned(),
        _ => "true".to_owned(),
    };
    let code = condition.code;
    let before = code.text(condition.range().start..comparison.range().start);
    let after = code.text(comparison.range().end..condition.range().end);
    let parts = [before, weaker, after].into_iter().filter(|part| !part.is_empty());
    format!("({})", Vec::from_iter(parts).join(" "))
}
