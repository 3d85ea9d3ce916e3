//! The types of the operations on lists, which are the values of arrays and sequences.

use super::description::{ListOp, Op, Term};
use super::syntax::{Expr, Form};
use super::types::{Type, Typed, Typer, UNKNOWN};
use crate::source::Span;

/// Each has its name and the number of its arguments. A `def` of the same name takes its place.
pub const FUNCTIONS: [(&str, ListOp, usize); 6] = [
    ("size", ListOp::Length, 1),
    ("head", ListOp::Head, 1),
    ("last", ListOp::Last, 1),
    ("tail", ListOp::Tail, 1),
    ("append", ListOp::Append, 2),
    ("without", ListOp::Without, 2),
];

impl Typer<'_> {
    pub fn as_list(&mut self, kind: Type, span: Span) {
        if kind != Type::List {
            self.mismatch("a list", kind, span);
        }
    }

    /// The first operand is a list, and so is the second of a join. Any other is a number.
    pub fn list_operation(&mut self, operation: ListOp, operands: Vec<(Term, Type)>) -> Typed {
        for (place, (term, kind)) in operands.iter().enumerate() {
            if place == 0 || operation == ListOp::Join {
                self.as_list(*kind, term.span);
            } else {
                self.as_number(*kind, term.span);
            }
        }
        let result = match operation {
            ListOp::Element | ListOp::Length | ListOp::Head | ListOp::Last => Type::Number,
            _ => Type::List,
        };
        (Op::List(operation, operands.into_iter().map(|(term, _)| term).collect()), result)
    }

    /// `Class[id]`, or `list[index]`.
    pub fn index(&mut self, whole: &Expr, index: &Expr, span: Span) -> Typed {
        let name = match &*whole.form {
            Form::Name(name) if !self.is_value(name) => name,
            _ => {
                let operands = vec![self.typed(whole), self.typed(index)];
                return self.list_operation(ListOp::Element, operands);
            }
        };
        let (class, (id, kind)) = (self.class(name), self.typed(index));
        let Some(class) = class else { return UNKNOWN };
        self.common(Type::Id(class), kind, span);
        self.reads.objects = self.reads.objects.or(Some(span));
        (Op::Object(class, id), Type::Object(class))
    }
}
