//! The uses of variables that Spin overlooks. It sets a local to 0 where it sees no later use of its
//! value, and it takes a global out of the state if it sees no use at all.

use rustc_hash::FxHashSet;

use super::{Hazard, Remedy};
use crate::promela::{Kind, Node};
use crate::semantics::Model;
use crate::semantics::flow::{Action, Flow};

pub fn hazards<'a>(model: &'a Model, flows: &[Flow<'a>]) -> Vec<Hazard<'a>> {
    let root = model.code.root();
    let reset = root
        .subtree_of(&[Kind::Provided, Kind::SetPriority, Kind::Eval, Kind::Index, Kind::Decl])
        .find(|node| hides_a_local(model, *node))
        .or_else(|| flows.iter().find_map(jump_beside_escape));
    let mut found = Vec::from_iter(reset.map(|node| Hazard {
        node,
        cause:
            "Spin overlooks a use of a local variable here, and may set that to 0 too early".into(),
        remedy: Remedy::NoResets,
    }));
    let prints = root.subtree_of(&[Kind::Printf, Kind::Printm]);
    let risky = Vec::from_iter(prints.flat_map(Node::subtree).flat_map(Node::risky_operands));
    found.extend(hidden_global(model, &risky).map(|node| Hazard {
        node,
        cause:
            "Spin leaves this variable out of the state, although printing with it can fail".into(),
        remedy: Remedy::NoHiding,
    }));
    found
}

impl Node<'_> {
    /// Its operands whose values can make it fail: an index, a divisor or the width of a shift.
    pub fn risky_operands(self) -> impl Iterator<Item = Self> {
        let operator = || self.code.store.symbols.bytes(self.operator());
        let is_partial = self.is(Kind::Index)
            || (self.is(Kind::Binary) && matches!(operator(), b"/" | b"%" | b"<<" | b">>"));
        self.operands()
            .skip(1)
            .filter(move |operand| is_partial && operand.constant_value().is_none())
    }
}

/// Whether Spin's analysis misreads a use of a local in this node.
fn hides_a_local<'a>(model: &'a Model, node: Node<'a>) -> bool {
    let local = |reference: Node<'a>| model.variable_of(reference).filter(|decl| !decl.is_global());
    let has_local = |part: Node<'a>| part.references().any(|reference| local(reference).is_some());
    match node.kind() {
        Kind::Provided => has_local(node),
        Kind::SetPriority => node.subject().is_some_and(has_local),
        Kind::Eval => node.operands().count() > 1 && has_local(node),
        // Spin lets `x[0]` stand for a plain `x`.
        Kind::Index => node
            .subject()
            .filter(|array| array.is(Kind::Var))
            .and_then(local)
            .is_some_and(|decl| decl.child(Kind::Size).is_none()),
        // It takes the initial value of an array for that of a plain variable, where that is a step.
        Kind::Decl if node.child(Kind::Size).is_some() => {
            let has_value = node.subject().is_some() || node.child(Kind::Values).is_some();
            let is_step =
                |process: Node<'a>| !process.leading().any(|first| node.parent() == Some(first));
            has_value && node.process().is_some_and(is_step)
        }
        _ => false,
    }
}

/// Spin does not see that an escape can be taken in place of a jump.
fn jump_beside_escape<'a>(flow: &Flow<'a>) -> Option<Node<'a>> {
    let jump = flow.steps.iter().find(|step| step.action == Action::Jump && step.has_escape)?;
    flow.process.has_any(&[Kind::Decl]).then_some(jump.node)
}

/// A global in one of the `risky` operands that nothing but prints reads.
fn hidden_global<'a>(model: &'a Model, risky: &[Node<'a>]) -> Option<Node<'a>> {
    let global = |reference| model.variable_of(reference).filter(|decl| decl.is_global());
    let references = || risky.iter().flat_map(|operand| operand.references());
    let mut unread = FxHashSet::from_iter(references().filter_map(global).map(|decl| decl.id));
    let statements =
        model.code.root().subtree_of(&[Kind::Expr, Kind::Assert, Kind::Send, Kind::Assign]);
    let only_counts = |node: &Node<'_>| node.is(Kind::Assign) && node.operands().count() == 1;
    for statement in statements.filter(|statement| !only_counts(statement)) {
        if unread.is_empty() {
            return None;
        }
        for decl in statement.reads().into_iter().filter_map(global) {
            unread.remove(&decl.id);
        }
    }
    references().find(|reference| global(*reference).is_some_and(|decl| unread.contains(&decl.id)))
}
