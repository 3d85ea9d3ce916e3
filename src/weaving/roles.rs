//! Finds out from the parsed advice what kind of place each `$` variable stands in.
//!
//! At `c?eval(x)`, `$arg(1)` is `eval(x)` as a field of a poll, and `x` as an operand. At `c!a + b` it
//! needs parentheses. The text around a variable does not tell which it is, as a macro or an inline may
//! take it anywhere. So the advice gets a *trial*: it is parsed with a placeholder for each such value,
//! and the tree shows where the placeholders have landed. Most values are the same in any place, and
//! advice that has no others needs no trial.

use super::variables::JoinPoint;
use crate::aspect::{Mention, Role, Variable};
use crate::promela::{Code, Kind, Node, Symbol};

/// A placeholder is this and the number of its mention.
const PLACEHOLDER: &str = "$mention";

/// Where the copies of one placeholder have landed.
#[derive(Clone, Default)]
pub struct Positions {
    is_statement: bool,
    pub is_field: bool,
    is_operand: bool,
    /// The inlines that it is a whole argument of.
    passed_to: Vec<Symbol>,
}

/// The value that each mention has in a trial, if its role matters at this join point.
pub fn placeholders(join_point: &JoinPoint<'_, '_>, mentions: &[Mention]) -> Vec<Option<String>> {
    let in_trial = |(number, mention): (usize, &Mention)| {
        if mention.role == Role::Operand {
            join_point.with_placeholder(mention, &format!("{PLACEHOLDER}{number}"))
        } else {
            None
        }
    };
    mentions.iter().enumerate().map(in_trial).collect()
}

/// Notes where each placeholder stands in the `code` of a trial.
pub fn find_positions(code: &Code, positions: &mut [Positions]) {
    let number = |name: Symbol| -> Option<usize> {
        code.store.symbols.text(name).strip_prefix(PLACEHOLDER)?.parse().ok()
    };
    for node in code.root().subtree_of(&[Kind::Var]) {
        let found = node.name().and_then(number).and_then(|number| positions.get_mut(number));
        let Some((found, parent)) = found.zip(node.parent()) else { continue };
        match parent.kind() {
            Kind::Expr => found.is_statement = true,
            Kind::Receive | Kind::Poll if parent.subject() != Some(node) => found.is_field = true,
            _ => found.is_operand = true,
        }
    }
    for (&call, arguments) in &code.stream.arguments {
        for argument in arguments {
            if let [only] = argument[..]
                && let Some(found) =
                    number(only.symbol).and_then(|number| positions.get_mut(number))
            {
                found.passed_to.push(code.lexeme(call).symbol);
            }
        }
    }
}

impl Positions {
    /// In doubt it is an operand, as parentheses never change a value.
    pub fn role(&self, mention: &Mention, point: Node<'_>) -> Role {
        // Spin puts the arguments of an inline in as text, so `f($args)` repeats a call of `f` only
        // if they stay as they are written.
        let repeats_call = mention.variable == Variable::Arguments
            && point.is(Kind::Call)
            && self.passed_to.iter().any(|&inline| point.name() == Some(inline));
        match (self.is_statement, self.is_field, self.is_operand) {
            _ if repeats_call => Role::Alone,
            (true, false, false) => Role::Alone,
            (false, true, false) => Role::Message,
            // Not every guard is an expression, and that would hide the real mistake in the code.
            (false, false, false) if mention.variable == Variable::Guard => Role::Alone,
            _ => Role::Operand,
        }
    }
}
