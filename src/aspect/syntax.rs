//! An aspect file as it is written.

use super::goal::{Expectation, SearchItem, WarningKind};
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_atomic: bool,
    /// Each match makes a variant of its own.
    pub is_each: bool,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Each match is a warning.
    Warning,
    /// Each match is an error.
    Error,
    /// It is an error if nothing matches.
    Require,
}

pub struct Item {
    /// From its first word to the end of what names it, such as its pointcut.
    pub head: Span,
    pub whole: Span,
    pub kind: ItemKind,
    /// Advice and `declare` can say what it means if their code never runs.
    pub otherwise: Option<Expression>,
}

pub enum ItemKind {
    Advice {
        timing: Timing,
        modifiers: Modifiers,
        pointcut: Expression,
        code: Span,
    },
    Declare {
        modifiers: Modifiers,
        pointcut: Option<Expression>,
        code: Span,
    },
    Pointcut {
        name: Span,
        value: Expression,
    },
    Parameter {
        name: Span,
        default: Option<Expression>,
    },
    /// Without a value, it is 1.
    Define {
        name: Span,
        value: Option<Expression>,
    },
    Undefine(Span),
    Provided {
        modifiers: Modifiers,
        pointcut: Expression,
        code: Span,
    },
    Import {
        source: Expression,
        arguments: Vec<(Span, Expression)>,
        /// It is left out if this is 0.
        condition: Option<Expression>,
    },
    Rule {
        demand: Demand,
        pointcut: Expression,
        message: Option<Expression>,
    },
    /// The name of the file, without its quotes.
    Model(Span),
    Search(SearchItem),
    Expect(Expectation),
    /// It has at least one of the two.
    Reachable {
        pointcut: Option<Expression>,
        code: Option<Span>,
    },
    Assume(Span),
    Accept(Vec<WarningKind>),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// Between quotes.
    Text,
    /// Between slashes.
    Regex,
    /// Between `{#` and `#}`.
    Code,
    /// A name, a number, or the rest of a line.
    Bare,
    /// `$name` or `${name}`.
    Parameter(String),
    Call {
        name: String,
        arguments: Vec<Expression>,
    },
    Not(Box<Expression>),
    /// Two or more operands.
    Chain(Operator, Vec<Expression>),
}

impl Expression {
    /// Its text without quotes or `{# #}`.
    pub fn content(&self) -> Span {
        let mark = match self.form {
            Form::Text => 1,
            Form::Code => 2,
            _ => 0,
        };
        Span::new(self.span.start + mark, self.span.end - mark)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Contains,
    And,
    Or,
}
