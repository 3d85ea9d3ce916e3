//! The control points that a user has marked, such as those of a critical section.

use rustc_hash::FxHashSet;

use super::Graph;
use crate::promela::{Code, Kind, Node, NodeId};

pub struct Mark {
    pub name: String,
    /// Each by its proctype.
    pub points: FxHashSet<(usize, u32)>,
}

impl Mark {
    /// A point is marked if a process can start there what is, or is inside, one of `nodes`.
    pub fn new(graph: &Graph, name: &str, nodes: &[NodeId]) -> Self {
        let chosen = FxHashSet::from_iter(nodes);
        let is_chosen = |node: Node<'_>| {
            std::iter::once(node).chain(node.ancestors()).any(|outer| chosen.contains(&outer.id))
        };
        let marked = graph
            .transitions
            .iter()
            .enumerate()
            .filter(|(index, step)| !step.is_escape && is_chosen(graph.node(*index)));
        Self {
            name: name.into(),
            points: marked.map(|(_, step)| (step.proctype, step.from)).collect(),
        }
    }

    /// For `FIRST..LAST`, the statements from one label up to the other. For `FIRST..`, up to the end of
    /// its sequence. `None` for any other text.
    pub fn range(code: &Code, text: &str) -> Option<Vec<NodeId>> {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (first, last) =
            text.split_once("..").filter(|(first, last)| is_name(first) && is_name(last))?;
        let has =
            |node: &Node<'_>, name: &str| node.labels().any(|label| label.name_text() == name);
        let statements = |start: Node<'_>| {
            let within = if last.is_empty() { start.parent()? } else { start.process()? };
            let later = || within.subtree().skip_while(|node| *node != start);
            let end = if last.is_empty() {
                within.ids().end
            } else {
                later().find(|node| has(node, last))?.id.0
            };
            let is_inside = |node: &Node<'_>| node.ids().end <= end && !node.is(Kind::Label);
            Some(Vec::from_iter(later().filter(is_inside).map(|node| node.id)))
        };
        Some(
            code.root()
                .subtree()
                .filter(|node| has(node, first))
                .filter_map(statements)
                .flatten()
                .collect(),
        )
    }
}
