//! The sorts of the description's own expressions.

use super::{Inference, Sort, Sorted};
use crate::environment::language::description::{Binary, ListOp, Members, Op, Term, Unary};
use crate::source::{Span, limits};

impl Inference<'_> {
    /// Any sort can be a condition, as no id is 0.
    pub(super) fn term(&mut self, term: &Term, locals: &mut Vec<Sorted>) -> Sorted {
        let span = term.span;
        let of_value = |value: i64| if value > 0 { Sort::Number } else { Sort::NoId };
        let sort = match &*term.op {
            Op::Number(value) => of_value(*value),
            Op::Const(index) => of_value(self.world.consts[*index]),
            Op::Given(index) => of_value(self.world.description.given[*index].value),
            Op::List(operation, operands) => return self.list(*operation, operands, locals, span),
            Op::Local(index) => locals[*index].sort,
            Op::Class(class) => self.id(*class, span).sort,
            Op::Object(class, id) => {
                let wanted = self.id(*class, span);
                let given = self.term(id, locals);
                self.join(wanted, given, span);
                wanted.sort
            }
            Op::Attr(_, inner) | Op::Is { object: inner, .. } | Op::Size(inner) => {
                self.term(inner, locals);
                Sort::Number
            }
            Op::Link(link, object) => {
                self.term(object, locals);
                self.id(self.world.description.links[*link].partner, span).sort
            }
            Op::Var(var, object) => {
                self.term(object, locals);
                return self.vars[*var];
            }
            Op::Apply(body, arguments) => self.apply(*body, arguments, locals, span),
            Op::Unary(Unary::Minus, operand) if let Op::Number(value) = *operand.op => {
                of_value(-value)
            }
            Op::Unary(operator, operand) => {
                let operand = self.term(operand, locals);
                if !matches!(operator, Unary::Not) {
                    self.use_as_number(operand, span);
                }
                Sort::Number
            }
            Op::Binary(operator, left, right) => self.binary(*operator, left, right, locals, span),
            Op::SameSet(left, right) => self.binary(Binary::Equal, left, right, locals, span),
            Op::If { condition, then, otherwise, .. } => {
                self.term(condition, locals);
                let then = self.term(then, locals);
                let otherwise = self.term(otherwise, locals);
                return self.join(then, otherwise, span);
            }
            Op::Quantified { members, body, .. } => {
                let member = self.member(members, locals);
                locals.push(member);
                self.term(body, locals);
                locals.pop();
                Sort::Number
            }
            Op::In(item, members) => {
                let item = self.term(item, locals);
                let member = self.member(members, locals);
                self.join(item, member, span);
                Sort::Number
            }
        };
        Sorted { sort, source: span }
    }

    /// The sort of one of the `members`.
    pub(super) fn member(&mut self, members: &Members, locals: &mut Vec<Sorted>) -> Sorted {
        let span = members.span();
        match members {
            Members::Set(set) | Members::Elements(set) => self.term(set, locals),
            Members::Range(first, last) => {
                for bound in [first, last] {
                    let bound = self.term(bound, locals);
                    self.use_as_number(bound, span);
                }
                Sorted { sort: Sort::Number, source: span }
            }
            Members::List(terms) => {
                let mut common = Sorted { sort: Sort::NoId, source: span };
                for term in terms {
                    let next = self.term(term, locals);
                    common = self.join(common, next, span);
                }
                common
            }
        }
    }

    /// A list has the sort of its elements.
    fn list(
        &mut self,
        operation: ListOp,
        operands: &[Term],
        locals: &mut Vec<Sorted>,
        span: Span,
    ) -> Sorted {
        let mut elements = Sorted { sort: Sort::NoId, source: span };
        for (place, operand) in operands.iter().enumerate() {
            let operand = self.term(operand, locals);
            if operation == ListOp::Element && place == 1 {
                self.use_as_number(operand, span);
            } else {
                elements = self.join(elements, operand, span);
            }
        }
        if operation == ListOp::Length {
            Sorted { sort: Sort::Number, source: span }
        } else {
            elements
        }
    }

    fn binary(
        &mut self,
        operator: Binary,
        left: &Term,
        right: &Term,
        locals: &mut Vec<Sorted>,
        span: Span,
    ) -> Sort {
        let left = self.term(left, locals);
        let right = self.term(right, locals);
        match operator {
            Binary::And | Binary::Or | Binary::Implies => {}
            Binary::Equal | Binary::Unequal => _ = self.join(left, right, span),
            Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast => {
                self.order(left, right, span);
            }
            _ => {
                self.use_as_number(left, span);
                self.use_as_number(right, span);
            }
        }
        Sort::Number
    }

    fn apply(
        &mut self,
        body: usize,
        arguments: &[Term],
        locals: &mut Vec<Sorted>,
        span: Span,
    ) -> Sort {
        let mut given = Vec::from_iter(arguments.iter().map(|term| self.term(term, locals)));
        let key = (body, Vec::from_iter(given.iter().map(|argument| argument.sort)));
        if let Some(known) = self.results.get(&key) {
            return *known;
        }
        if self.results.len() > limits::PARTS {
            self.warn(span, "not followed further");
            return Sort::Number;
        }
        let result = self.term(&self.world.description.bodies[body], &mut given).sort;
        self.results.insert(key, result);
        result
    }
}

/// Whether it plainly has one value for all objects.
pub(super) fn is_constant(term: &Term) -> bool {
    match &*term.op {
        Op::Number(_) | Op::Const(_) | Op::Given(_) => true,
        Op::Unary(_, operand) => is_constant(operand),
        Op::Binary(_, left, right) => is_constant(left) && is_constant(right),
        _ => false,
    }
}
