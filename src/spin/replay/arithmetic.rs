//! Makes Spin's simulator report a division by zero or too wide a shift as it reports a bad index.
//! Left alone, it crashes at the one and goes on after the other.

use super::probes::constant;
use crate::promela::{Kind, Node};
use crate::semantics::Model;

/// This array has one element, so the index 1 fails.
pub const FAULT: &str = "weave_fault";

/// The listing that `model` was read from, with a check of each such operation in its processes.
pub fn checked(model: &Model) -> Vec<u8> {
    let listing = &model.code.preprocessed.flat.bytes;
    let processes = model.code.root().children().filter(|unit| unit.kind().is_runnable());
    let mut operations = Vec::from_iter(processes.flat_map(Node::subtree));
    operations.retain(|node| may_fail(model, *node));
    operations.sort_by_key(|node| node.bytes().start);
    let mut text = format!("local byte {FAULT}[1]; ").into_bytes();
    let mut copied = 0;
    for operation in operations {
        // One that is inside another has been written with that.
        if operation.bytes().start >= copied {
            text.extend_from_slice(&listing[copied..operation.bytes().start]);
            text.extend_from_slice(checked_text(operation).as_bytes());
            copied = operation.bytes().end;
        }
    }
    text.extend_from_slice(&listing[copied..]);
    text
}

fn may_fail(model: &Model, node: Node<'_>) -> bool {
    let is_harmless =
        |operand| constant(model, operand).is_some_and(|value| (1..32).contains(&value));
    node.is(Kind::Binary)
        && matches!(node.code.store.symbols.bytes(node.operator()), b"/" | b"%" | b"<<" | b">>")
        && constant(model, node).is_none()
        && !node.operands().skip(1).all(is_harmless)
}

fn checked_text(expression: Node<'_>) -> String {
    let code = expression.code;
    let operator = code.store.symbols.bytes(expression.operator());
    let mut text = String::new();
    let mut copied = expression.range().start;
    for (index, operand) in expression.operands().enumerate() {
        let own = checked_text(operand);
        let is_right_operand = expression.is(Kind::Binary) && index > 0;
        text += &code.text(copied..operand.range().start);
        text += &match operator {
            b"/" | b"%" if is_right_operand => format!(" (({own}) -> ({own}) : 1 + {FAULT}[1]) "),
            b"<<" | b">>" if is_right_operand => {
                format!(" (({own}) & ~31 -> {FAULT}[1] : ({own})) ")
            }
            _ => format!(" {own} "),
        };
        copied = operand.range().end;
    }
    text + &code.text(copied..expression.range().end)
}
