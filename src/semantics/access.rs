//! What one step of a process evaluates, reads and writes.

use super::flow::{Action, Step};
use super::{Model, Place};
use crate::promela::{Kind, Node, sym};

/// One use of a variable.
pub struct Access<'a> {
    /// The declaration of the whole variable.
    pub decl: Node<'a>,
    pub place: Place,
    pub is_write: bool,
}

impl<'a> Step<'a> {
    /// Every node that the step may execute or evaluate.
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> {
        let tops = match self.action {
            Action::Jump | Action::Skip | Action::End => [None, None],
            Action::Execute => [Some(self.node), None],
            Action::StartCounting => [self.counting_operand(0), self.bound(1)],
            Action::TestCounter | Action::StopCounting => [self.counting_operand(0), self.bound(2)],
            Action::Choose | Action::Count | Action::TakeMessage | Action::ReturnMessage => {
                [self.counting_operand(0), None]
            }
        };
        tops.into_iter().flatten().flat_map(Node::subtree)
    }

    /// The counter of a `for` or a `select` is its first operand.
    fn counting_operand(self, position: usize) -> Option<Node<'a>> {
        let header = self.node.child(Kind::Range).or(self.node.child(Kind::Values));
        header?.operands().nth(position)
    }

    /// A loop over an array or a channel has no bounds to evaluate.
    fn bound(self, position: usize) -> Option<Node<'a>> {
        let has_bounds =
            self.node.child(Kind::Range).is_some_and(|range| range.operator() != sym::IN);
        self.counting_operand(position).filter(|_| has_bounds)
    }

    /// The references that it assigns to.
    pub fn writes(self) -> Vec<Node<'a>> {
        match self.action {
            Action::Execute => self.nodes().flat_map(Node::writes).collect(),
            Action::StartCounting | Action::Choose | Action::Count | Action::TakeMessage => {
                self.node.writes()
            }
            _ => Vec::new(),
        }
    }

    /// The channel or the array that a step of `for (… in …)` goes through.
    pub fn walked(self) -> Option<Node<'a>> {
        let range = self.node.child(Kind::Range).filter(|range| range.operator() == sym::IN);
        let is_use = matches!(
            self.action,
            Action::TestCounter | Action::TakeMessage | Action::ReturnMessage
        );
        range.filter(|_| is_use)?.operands().nth(1)
    }
}

impl<'a> Node<'a> {
    /// Whether it is a whole reference to a variable, and not the `a` of `a[i]` or of `a.f`.
    pub fn is_whole_reference(self) -> bool {
        let is_continued =
            |outer: Self| outer.kind().is_reference() && outer.subject() == Some(self);
        self.kind().is_reference() && !self.parent().is_some_and(is_continued)
    }

    pub fn is_global(self) -> bool {
        self.process().is_none()
    }

    /// The declarations that get their values when this process starts, its parameters too.
    pub fn start_nodes(self) -> impl Iterator<Item = Node<'a>> {
        self.child(Kind::Parameters).into_iter().chain(self.leading()).flat_map(Node::subtree)
    }
}

impl Model {
    /// The declaration of the variable that a reference starts with.
    pub fn variable_of<'a>(&'a self, reference: Node<'a>) -> Option<Node<'a>> {
        let base = reference.base();
        self.definition(base).filter(|_| base.is_variable())
    }

    /// The accesses of some nodes, among which `writes` are assigned to. `x++` is only a write, as
    /// all that conflicts with a read conflicts with that too.
    pub fn accesses<'a>(
        &'a self,
        nodes: impl Iterator<Item = Node<'a>>,
        writes: &[Node<'a>],
    ) -> Vec<Access<'a>> {
        let access = |reference: Node<'a>| {
            let is_write = writes.contains(&reference);
            Some(Access {
                decl: self.variable_of(reference)?,
                place: Place::of(reference),
                is_write,
            })
        };
        nodes.filter(|node| node.is_whole_reference()).filter_map(access).collect()
    }

    /// The proctype that a `run` starts, or that a remote reference names.
    pub fn proctype_of<'a>(&'a self, node: Node<'a>) -> Option<Node<'a>> {
        self.definition(if node.is(Kind::Run) { node } else { node.subject()? })
    }
}
