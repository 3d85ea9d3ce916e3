//! A node at one place of the woven model. The code of `around` advice is parsed once and woven many
//! times, so its nodes also need to know which copy they are in.

use std::ops::Range;
use std::rc::Rc;

use super::pieces::{Renames, Run};
use super::selection::Use;
use super::snippet::{Hole, Snippet};
use crate::promela::{Kind, Node};

/// One copy of `around` advice.
pub struct Instance<'a> {
    pub usage: Use<'a>,
    pub snippet: &'a Snippet,
    /// How many `around`s of the join point enclose what `$proceed` stands for.
    pub level: usize,
    pub renames: Option<Renames>,
}

/// A node of the model, or of one copy of `around` advice.
#[derive(Clone)]
pub struct Occurrence<'a> {
    pub node: Node<'a>,
    /// A node of the model has no instance.
    pub instance: Option<Rc<Instance<'a>>>,
    /// This is the innermost advised stretch that it is in. That writes the labels in front of it and the
    /// separators after it, so they are no part of its own statements.
    pub within: Option<Node<'a>>,
}

impl<'a> Occurrence<'a> {
    pub fn in_model(node: Node<'a>) -> Self {
        Self { node, instance: None, within: None }
    }

    /// The root of the code of `instance`.
    pub fn root_of(instance: &Rc<Instance<'a>>) -> Self {
        Self { node: instance.snippet.code.root(), instance: Some(instance.clone()), within: None }
    }

    /// Another node of the same copy.
    pub fn with(&self, node: Node<'a>) -> Self {
        let within = if self.node.is_stretch() { Some(self.node) } else { self.within };
        Self { node, instance: self.instance.clone(), within }
    }

    /// The labels that are written with it.
    pub fn labels(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let start = self.within.map_or(0, |stretch| stretch.range().start);
        self.node.labels().filter(move |label| label.range().start >= start)
    }

    pub fn is_labelled(&self) -> bool {
        self.labels().next().is_some()
    }

    pub fn is_in_model(&self) -> bool {
        self.instance.is_none()
    }

    /// The node itself if it is in the model, and otherwise the join point that its advice replaces.
    pub fn model_node(&self) -> Node<'a> {
        self.instance.as_ref().map_or(self.node, |instance| instance.usage.point)
    }

    /// What it stands for, if it is a variable such as `$proceed`.
    pub fn hole(&self) -> Option<Hole> {
        self.instance.as_ref()?.snippet.hole(self.node)
    }

    /// Whether it is the option of advice that stands for those of an `if` or a `do`.
    pub fn holds_options(&self) -> bool {
        self.node.steps().any(|step| self.with(step).hole() == Some(Hole::Options))
    }

    /// Whether it is an option or a body that `atomic around` advice gives.
    pub fn is_atomic_replacement(&self) -> bool {
        let Some(instance) = &self.instance else { return false };
        let is_whole = match self.node.parent() {
            None => true,
            Some(parent) => self.node.is(Kind::Option) && parent.parent().is_none(),
        };
        is_whole && instance.usage.is_atomic()
    }

    pub fn steps(&self) -> Vec<Self> {
        self.node.steps().map(|step| self.with(step)).collect()
    }

    /// The lexemes of `range`, with the names that they have in this copy.
    pub fn run(&self, mut range: Range<u32>) -> Run<'a> {
        if let Some(Range { start, end }) = self.within.map(Node::range) {
            range = range.start.clamp(start, end)..range.end.clamp(start, end);
        }
        let renames = self.instance.as_ref().and_then(|instance| instance.renames.clone());
        Run { code: self.node.code, range, renames }
    }
}
