//! A formula as a tree of its logical and temporal operators, and new formulas that are made from it.

use std::ops::Range;

use crate::promela::{Kind, Node};
use crate::trace::{operator_of, written};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    /// The part is a condition on one state, such as a comparison.
    Atom,
    Not,
    Always,
    Eventually,
    Next,
    And,
    Or,
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
}

pub(super) struct Part<'a> {
    pub operator: Operator,
    pub operands: Vec<Part<'a>>,
    /// It starts with this node. The left part of a chain such as `a U b U c` has no node of its own.
    pub node: Node<'a>,
    lexemes: Range<u32>,
}

/// The text of a formula for Spin, unless it has turned out to be a constant.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Text {
    Constant(bool),
    Words(String),
}

impl Operator {
    fn of(node: Node<'_>) -> Self {
        match operator_of(node) {
            Some("!") => Self::Not,
            Some("G") => Self::Always,
            Some("F") => Self::Eventually,
            Some("X") => Self::Next,
            Some("&") => Self::And,
            Some("|") => Self::Or,
            Some("->") => Self::Implies,
            Some("<->") => Self::Equivalent,
            Some("U") => Self::Until,
            Some("W") => Self::WeakUntil,
            Some("R") => Self::Release,
            _ => Self::Atom,
        }
    }

    fn symbol(self) -> &'static str {
        match self {
            Self::Atom => "",
            Self::Not => "!",
            Self::Always => "[]",
            Self::Eventually => "<>",
            Self::Next => "X",
            Self::And => "&&",
            Self::Or => "||",
            Self::Implies => "->",
            Self::Equivalent => "<->",
            Self::Until => "U",
            Self::WeakUntil => "W",
            Self::Release => "V",
        }
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Constant(value) => write!(out, "{value}"),
            Self::Words(words) => write!(out, "({words})"),
        }
    }
}

impl Text {
    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            words => Self::Words(format!("! {words}")),
        }
    }

    /// Constants are folded, as the time of Spin's translation doubles with each operator.
    pub fn joined(operator: Operator, mut operands: Vec<Self>) -> Self {
        match (operator, &operands[..]) {
            (Operator::Not, [_]) => operands.remove(0).negated(),
            (_, [Self::Constant(value)]) => Self::Constant(*value),
            (Operator::Implies, [_, _]) => {
                let premise = operands.remove(0);
                Self::joined(Operator::Or, vec![premise.negated(), operands.remove(0)])
            }
            (Operator::And | Operator::Or, _) => {
                let decisive = operator == Operator::Or;
                operands.retain(|operand| *operand != Self::Constant(!decisive));
                match &operands[..] {
                    [] => Self::Constant(!decisive),
                    [only] => only.clone(),
                    _ if operands.contains(&Self::Constant(decisive)) => Self::Constant(decisive),
                    _ => Self::chain(operator, &operands),
                }
            }
            (_, [only]) => Self::Words(format!("{} {only}", operator.symbol())),
            _ => Self::chain(operator, &operands),
        }
    }

    fn chain(operator: Operator, operands: &[Self]) -> Self {
        let operands = Vec::from_iter(operands.iter().map(Self::to_string));
        Self::Words(operands.join(&format!(" {} ", operator.symbol())))
    }
}

impl<'a> Part<'a> {
    pub fn of(whole: Node<'a>) -> Self {
        let node = whole.without_parentheses();
        let operator = Operator::of(node);
        let mut part = Self { operator, operands: Vec::new(), node, lexemes: node.range() };
        if operator == Operator::Atom {
            return part;
        }
        let is_chain = node.is(Kind::Binary) && !matches!(operator, Operator::And | Operator::Or);
        let mut end = 0;
        for operand in node.operands() {
            // A chain of one operator groups to the left.
            if is_chain && part.operands.len() == 2 {
                let operands = std::mem::take(&mut part.operands);
                part.operands.push(Self {
                    operator,
                    operands,
                    node,
                    lexemes: node.range().start..end,
                });
            }
            part.operands.push(Self::of(operand));
            end = operand.range().end;
        }
        part
    }

    /// Its text as the user wrote it.
    pub fn written(&self) -> String {
        written(self.node.code, self.lexemes.clone())
    }

    pub fn is_temporal(&self) -> bool {
        use Operator::{Always, Eventually, Next, Release, Until, WeakUntil};
        matches!(self.operator, Always | Eventually | Next | Until | WeakUntil | Release)
            || self.operands.iter().any(Self::is_temporal)
    }

    pub fn text(&self) -> Text {
        self.with(None)
    }

    /// Its text, with another in place of one of its parts.
    pub fn with(&self, replacement: Option<(&Self, &Text)>) -> Text {
        match replacement {
            Some((part, text)) if std::ptr::eq(part, self) => text.clone(),
            _ if self.operator == Operator::Atom => match self.node.constant_value() {
                Some(value) => Text::Constant(value != 0),
                None => Text::Words(self.node.text()),
            },
            _ => {
                let operands = self.operands.iter().map(|operand| operand.with(replacement));
                Text::joined(self.operator, operands.collect())
            }
        }
    }

    /// A condition on the first state that is enough for this part to have `value`, whatever follows.
    /// `known` gives the first value of an atom, where the text of the model tells it.
    pub fn decided_at_start(&self, value: bool, known: &dyn Fn(Node<'_>) -> Option<i32>) -> Text {
        let of = |index: usize, value| self.operands[index].decided_at_start(value, known);
        let all = |operator| {
            let operands = (0..self.operands.len()).map(|index| of(index, value));
            Text::joined(operator, operands.collect())
        };
        let itself = |text: Text| if value { text } else { text.negated() };
        match (self.operator, value) {
            (Operator::Atom, _) => match known(self.node) {
                Some(first) => Text::Constant((first != 0) == value),
                None => itself(self.text()),
            },
            (Operator::Equivalent, _) if !self.is_temporal() => itself(self.text()),
            (Operator::Not, _) => of(0, !value),
            (Operator::And, true) | (Operator::Or, false) => all(Operator::And),
            (Operator::And, false) | (Operator::Or, true) => all(Operator::Or),
            (Operator::Implies, true) => {
                Text::joined(Operator::Or, vec![of(0, false), of(1, true)])
            }
            (Operator::Implies, false) => {
                Text::joined(Operator::And, vec![of(0, true), of(1, false)])
            }
            (Operator::Eventually, true) | (Operator::Always, false) => of(0, value),
            (Operator::Until | Operator::WeakUntil, true) | (Operator::Release, false) => {
                of(1, value)
            }
            (Operator::Until | Operator::WeakUntil, false) | (Operator::Release, true) => {
                all(Operator::And)
            }
            _ => Text::Constant(false),
        }
    }
}
