//! An aspect file as it is written.

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Before,
    After,
    Around,
}

impl Timing {
    pub fn word(self) -> &'static str {
        match self {
            Timing::Before => "before",
            Timing::After => "after",
            Timing::Around => "around",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub timing: Timing,
    pub is_atomic: bool,
    pub head: Span,
    pub pointcut: Expression,
    pub code: Span,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Text(String),
    Regex(String),
    Call {
        name: String,
        arguments: Vec<Expression>,
    },
    /// Two or more operands.
    Chain(Operator, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Contains,
    And,
    Or,
}
