//! A *stretch* is a run of statements that a pointcut can select as one: a macro call, or a pair of
//! neighbours.
//!
//! It is a [`Node`] that stands beside the tree. Its children are its statements, but it is not their
//! parent, so nothing that walks the tree meets it. Its id comes after all those of the tree.

use std::cmp::Reverse;
use std::ops::Range;

use super::macro_calls::{MacroCalls, StatementCall};
use super::origin::MacroArgument;
use super::syntax::{NO_NAME, NodeData};
use super::{Call, CallId, Code, Kind, Node, NodeId, Symbol};
use crate::source::Span;

impl Code {
    fn tree_size(&self) -> u32 {
        self.tree.nodes.len() as u32
    }

    fn calls(&self) -> &MacroCalls {
        self.macro_calls.get_or_init(|| MacroCalls::of(self))
    }

    fn statement_call(&self, id: NodeId) -> Option<&StatementCall> {
        let index = id.0.checked_sub(2 * self.tree_size())?;
        self.calls().whole.get(index as usize)
    }

    fn macro_call(&self, index: usize) -> Node<'_> {
        self.node(NodeId(2 * self.tree_size() + index as u32))
    }

    /// The calls of macros that expand to whole statements.
    pub fn macro_calls(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.calls().whole.len()).map(|index| self.macro_call(index))
    }

    /// The name and the place of each call in a process that expands to a part of a statement.
    pub fn partial_macro_calls(&self) -> impl Iterator<Item = (Symbol, Span)> {
        let origins = &self.store.origins;
        self.calls().partial.iter().map(|expansion| {
            let call = origins.call(expansion.call);
            (call.name, origins.span(call.first, call.last))
        })
    }

    /// Each two statements of which the second is reached only from the first.
    pub fn pairs(&self) -> impl Iterator<Item = Node<'_>> {
        let is_statement = |node: Node<'_>| {
            node.kind().is_step() && !node.kind().only_declares() && !node.is(Kind::Empty)
        };
        let starts_pair = move |first: &Node<'_>| {
            is_statement(*first)
                && first.parent().is_some_and(|parent| parent.kind().holds_sequence())
                && first
                    .next_sibling()
                    .is_some_and(|second| is_statement(second) && second.labels().next().is_none())
        };
        let firsts = self.root().subtree().filter(starts_pair);
        firsts.map(|first| self.node(NodeId(self.tree_size() + first.id.0)))
    }
}

impl<'a> Node<'a> {
    pub fn is_stretch(self) -> bool {
        self.id.0 >= self.code.tree_size()
    }

    /// The first statement of a stretch. Any other node is its own.
    pub fn first_in_tree(self) -> Self {
        if !self.is_stretch() {
            return self;
        }
        let call = self.code.statement_call(self.id);
        self.code.node(call.map_or(NodeId(self.id.0 - self.code.tree_size()), |call| call.first))
    }

    /// Nodes and stretches sort by this into the order of the text, each before those inside it.
    pub fn order(self) -> (u32, Reverse<u32>, bool, NodeId) {
        let Range { start, end } = self.ids();
        (start, Reverse(end), !self.is_stretch(), self.id)
    }

    /// The macro calls that start with this statement.
    pub fn macro_calls_here(self) -> impl Iterator<Item = Self> {
        let calls = &self.code.calls().whole;
        let start = calls.partition_point(|call| call.first < self.id);
        let count = calls[start..].partition_point(|call| call.first == self.id);
        (start..start + count).map(move |index| self.code.macro_call(index))
    }

    #[cold]
    pub(super) fn stretch_data(self) -> NodeData {
        let first = self.first_in_tree();
        let (kind, start, last) = match self.code.statement_call(self.id) {
            Some(call) => (Kind::Macro, call.start, self.code.node(call.last)),
            None => (Kind::Pair, first.range().start, first.next_sibling().unwrap_or(first)),
        };
        // Spin gives a label on one of these another meaning than it has on a step in front of them.
        let keeps_labels = matches!(first.kind(), Kind::For | Kind::Select | Kind::Unless);
        NodeData {
            kind,
            start: if keeps_labels { first.start_with_labels() } else { start },
            end: last.range().end,
            name: NO_NAME,
            parent: first.parent().map_or(0, |parent| parent.id.0),
            next: last.ids().end,
        }
    }

    fn call_id(self) -> Option<CallId> {
        Some(self.code.statement_call(self.id)?.call)
    }

    pub(super) fn as_macro_call(self) -> Option<Call> {
        Some(self.code.store.origins.call(self.call_id()?))
    }

    pub fn macro_arguments(self) -> Option<Vec<MacroArgument>> {
        Some(self.code.store.origins.arguments(self.call_id()?))
    }
}
