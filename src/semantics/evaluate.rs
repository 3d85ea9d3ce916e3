//! The one evaluator of expressions. It computes as pan does, in an `int` that wraps.

use super::Model;
use crate::promela::{Kind, Node, sym};

/// Gives the value of a leaf that the text alone does not tell: a variable, the name of an `mtype`,
/// a test of a channel, and so on.
pub type Leaves<'l> = &'l dyn Fn(Node<'_>) -> Option<i32>;

impl Node<'_> {
    /// There is no value if a leaf that counts has none, after a division by zero, or after a shift
    /// by 32 or more.
    pub fn evaluate(self, leaves: Leaves<'_>) -> Option<i32> {
        let operand = |index| self.operands().nth(index)?.evaluate(leaves);
        let symbols = &self.code.store.symbols;
        match self.kind() {
            Kind::Const => literal(self).or_else(|| leaves(self)),
            Kind::Parentheses => operand(0),
            Kind::Conditional => operand(if operand(0)? != 0 { 1 } else { 2 }),
            Kind::Unary => match symbols.bytes(self.keyword()) {
                b"-" => Some(operand(0)?.wrapping_neg()),
                b"~" => Some(!operand(0)?),
                b"!" => Some((operand(0)? == 0).into()),
                _ => None,
            },
            Kind::Binary => {
                // Most expressions start with a variable and have no value, so that is found out first.
                let mut value = operand(0)?;
                let operator = symbols.bytes(self.operator());
                for right in self.operands().skip(1) {
                    value = apply(operator, value, || right.evaluate(leaves))?;
                }
                Some(value)
            }
            _ => leaves(self),
        }
    }

    /// The value of an expression of literals alone.
    pub fn constant_value(self) -> Option<i32> {
        self.evaluate(&|_| None)
    }
}

impl Model {
    /// The value of an expression of literals and the names of an `mtype`.
    pub fn constant(&self, expression: Node<'_>) -> Option<i32> {
        expression.evaluate(&|leaf| match leaf.kind() {
            Kind::Const => self.mtypes().number(leaf.keyword()),
            _ => None,
        })
    }

    /// The number of elements of an array.
    pub fn array_size(&self, decl: Node<'_>) -> Option<i32> {
        self.constant(decl.child(Kind::Size)?.subject()?)
    }
}

fn literal(constant: Node<'_>) -> Option<i32> {
    match constant.keyword() {
        sym::TRUE | sym::SKIP => return Some(1),
        sym::FALSE => return Some(0),
        _ => {}
    }
    let character = match constant.code.store.symbols.bytes(constant.keyword()) {
        br"'\n'" => b'\n',
        br"'\r'" => b'\r',
        br"'\t'" => b'\t',
        br"'\f'" => 0x0c,
        [b'\'', b'\\', letter, b'\''] | [b'\'', letter, b'\''] => *letter,
        digits => return Some(str::from_utf8(digits).ok()?.parse::<i64>().ok()? as i32),
    };
    Some(character.into())
}

/// `right` is not evaluated where C would not evaluate it.
fn apply(operator: &[u8], left: i32, right: impl Fn() -> Option<i32>) -> Option<i32> {
    Some(match operator {
        b"&&" => (left != 0 && right()? != 0).into(),
        b"||" => (left != 0 || right()? != 0).into(),
        b"==" => (left == right()?).into(),
        b"!=" => (left != right()?).into(),
        b"<" => (left < right()?).into(),
        b"<=" => (left <= right()?).into(),
        b">" => (left > right()?).into(),
        b">=" => (left >= right()?).into(),
        b"+" => left.wrapping_add(right()?),
        b"-" => left.wrapping_sub(right()?),
        b"*" => left.wrapping_mul(right()?),
        b"/" => left.checked_div(right()?)?,
        b"%" => left.checked_rem(right()?)?,
        b"&" => left & right()?,
        b"|" => left | right()?,
        b"^" => left ^ right()?,
        b"<<" => left.checked_shl(right()?.try_into().ok()?)?,
        b">>" => left.checked_shr(right()?.try_into().ok()?)?,
        _ => return None,
    })
}
