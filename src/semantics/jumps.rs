//! Where each `goto` leads, when a process has several labels of one name.
//!
//! Spin gives a label's name a scope: the braces around its first mention, by a label or by a `goto`. Two
//! calls of an inline therefore have a label each. But if the caller has mentioned the name before, the
//! inline's label falls into the caller's scope, and each `goto` there leads to the last of its labels:
//!
//! ```text
//! inline count() { skip; again: n++ }
//! init { again: n = 0; count(); goto again }      leads to `n++`
//! ```

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::promela::{Code, Kind, Node, NodeId, Symbol};

#[derive(Default)]
pub struct Jumps {
    targets: FxHashMap<NodeId, NodeId>,
    /// Each list has the labels that share a name and a scope, in the order of the text.
    pub namesakes: Vec<Vec<NodeId>>,
}

/// The statement that a label marks, or the `goto` itself.
fn statement(mention: Node<'_>) -> Node<'_> {
    mention.parent().filter(|_| mention.is(Kind::Label)).unwrap_or(mention)
}

/// Spin notes a label when it has read its whole statement, and so an inner one first.
fn noted_at(label: Node<'_>) -> (u32, Reverse<NodeId>) {
    (statement(label).range().end, Reverse(label.id))
}

impl Jumps {
    pub fn of(code: &Code) -> Self {
        let mut jumps = Self::default();
        for unit in code.root().children() {
            let mut by_name = IndexMap::<Option<Symbol>, Vec<Node<'_>>>::new();
            for mention in unit.subtree_of(&[Kind::Label, Kind::Goto]) {
                by_name.entry(mention.name()).or_default().push(mention);
            }
            for mentions in by_name.values() {
                jumps.link(mentions);
            }
        }
        jumps
    }

    /// `mentions` are the labels and jumps of one name in one process.
    fn link(&mut self, mentions: &[Node<'_>]) {
        let mut labels_by_scope = IndexMap::<NodeId, Vec<Node<'_>>>::new();
        let mut gotos = Vec::new();
        let mut open_scope: Option<Node<'_>> = None;
        for &mention in mentions {
            let own = statement(mention);
            open_scope =
                open_scope.filter(|scope| scope.inner_ids().contains(&own.id.0)).or(own.braces());
            let Some(scope) = open_scope else { continue };
            if mention.is(Kind::Label) {
                labels_by_scope.entry(scope.id).or_default().push(mention);
            } else {
                gotos.push((mention, scope));
            }
        }
        let last_of = |labels: &Vec<Node<'_>>| {
            labels
                .iter()
                .max_by_key(|label| noted_at(**label))
                .map(|label| (noted_at(*label), label.id))
        };
        let last_by_scope = FxHashMap::from_iter(
            labels_by_scope.iter().filter_map(|(scope, labels)| Some((*scope, last_of(labels)?))),
        );
        let last_of_all = last_by_scope.values().max();
        for (goto, scope) in gotos {
            let around =
                || scope.ancestors().filter_map(|outer| last_by_scope.get(&outer.id)).min();
            if let Some((_, label)) = last_by_scope.get(&scope.id).or_else(around).or(last_of_all) {
                self.targets.insert(goto.id, *label);
            }
        }
        for labels in labels_by_scope.into_values().filter(|labels| labels.len() > 1) {
            self.namesakes.push(labels.iter().map(|label| label.id).collect());
        }
    }

    pub fn target<'a>(&self, goto: Node<'a>) -> Option<Node<'a>> {
        self.targets.get(&goto.id).map(|label| goto.code.node(*label))
    }

    /// Spin takes namesakes only in different inlines. For a text in which the calls are written out, this
    /// gives each of them but the first a name from `invent`, and each jump the name of its label.
    pub fn distinct_names(
        &self,
        mut invent: impl FnMut(NodeId) -> Symbol,
    ) -> FxHashMap<NodeId, Symbol> {
        let later = self.namesakes.iter().flat_map(|labels| &labels[1..]);
        let mut names = FxHashMap::from_iter(later.map(|&label| (label, invent(label))));
        for (goto, label) in &self.targets {
            if let Some(&name) = names.get(label) {
                names.insert(*goto, name);
            }
        }
        names
    }
}
