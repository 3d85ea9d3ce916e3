//! Makes a failing assertion report its operands.
//!
//! ```text
//! assert(a[i] > 0)     assert((a[i] > 0) || (0 <= (i) && (i) < 2 -> PROBE_0[1] + PROBE_1[a[i]] + … : 0) + …)
//! ```
//!
//! The probes are evaluated only if the condition is false, and their sum is 0. The condition itself may
//! have passed over an operand whose index is bad, so each stands behind a test of its indices.

use super::probes::is_number;
use crate::promela::{Kind, Node, sym};
use crate::semantics::Model;

/// pan cuts the text of an assertion off after this many bytes.
const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Variable(Node<'a>),
    /// This is the channel of a test or a poll. Its length is shown.
    Channel(Node<'a>),
    /// This is `_pid`, `_nr_pr` or the like.
    Predefined(Node<'a>),
}

impl<'a> Operand<'a> {
    pub fn reference(self) -> Node<'a> {
        let (Self::Variable(own) | Self::Channel(own) | Self::Predefined(own)) = self;
        own
    }
}

/// Whether pan's `message` can be about this assertion. The others get no probes, as Spin limits the
/// length of an inline.
pub fn may_have_failed(assertion: Node<'_>, message: &str) -> bool {
    let mut variables = assertion.subtree_of(&[Kind::Var]);
    let is_named = |variable: Node<'_>| message.contains(&variable.name_text());
    assertion.process().is_some_and(|process| process.kind().is_runnable())
        && (message.len() >= LONGEST_MESSAGE || variables.all(is_named))
}

pub fn operands<'a>(model: &'a Model, assertion: Node<'a>) -> Vec<Operand<'a>> {
    let is_passed_over = |reference: Node<'a>| {
        let is_pattern = reference
            .parent()
            .is_some_and(|outer| outer.is(Kind::Poll) && outer.subject() != Some(reference));
        is_pattern || reference.ancestors().any(|outer| outer.is(Kind::Remote))
    };
    let mut operands = Vec::new();
    for reference in assertion.references() {
        if is_passed_over(reference) || index_tests(model, reference).is_none() {
            continue;
        }
        let is_tested = reference
            .parent()
            .is_some_and(|outer| matches!(outer.kind(), Kind::Function | Kind::Poll));
        match model.names().resolve(reference) {
            Some(decl) if is_number(decl) => operands.push(Operand::Variable(reference)),
            Some(_) if is_tested => operands.push(Operand::Channel(reference)),
            None if reference.keyword() != sym::UNDERSCORE => {
                operands.push(Operand::Predefined(reference));
            }
            _ => {}
        }
    }
    operands
}

/// The conditions under which `expression` has no bad index, the inner ones first. It is `None` if it can
/// fail in another way, or cannot be evaluated twice.
pub fn index_tests<'a>(model: &'a Model, expression: Node<'a>) -> Option<Vec<String>> {
    let is_partial = expression.is(Kind::Binary) && expression.risky_operands().next().is_some();
    if is_partial || matches!(expression.kind(), Kind::Run | Kind::CExpr | Kind::Remote) {
        return None;
    }
    let mut tests = Vec::new();
    for operand in expression.operands() {
        tests.extend(index_tests(model, operand)?);
    }
    if let Some(index) = expression.operands().nth(1).filter(|_| expression.is(Kind::Index)) {
        let size = model.array_size(model.names().resolve(expression)?)?;
        let index = index.text();
        tests.push(format!("0 <= ({index}) && ({index}) < {size}"));
    }
    Some(tests)
}

/// The indices on the way to what a reference names.
pub fn indices(reference: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parts = std::iter::successors(Some(reference), |part| part.subject());
    parts.filter_map(|part| part.operands().nth(1))
}

/// Spin's spelling of an assertion without the probes that it was given here.
pub fn without_probes(spelling: &str) -> Option<String> {
    let inner = spelling.strip_prefix("assert((")?;
    let mut depth = 0;
    for (offset, character) in inner.char_indices() {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        if depth == 0 && inner[offset..].starts_with("||") {
            return Some(format!("assert({})", &inner[..offset]));
        }
    }
    None
}
