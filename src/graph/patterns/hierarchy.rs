//! The labelled sections and the inline calls of a process are drawn as frames.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::statements::is_generated;
use crate::graph::{Drawing, DrawnNode, FrameKind, Graph, Pattern};
use crate::promela::{Kind, Node, NodeId};

fn calls_around(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.ancestors().filter(|outer| outer.is(Kind::Call))
}

/// The labels that a `goto` names, each with the statement that it stands on.
fn sections(process: Node<'_>) -> Vec<(NodeId, Node<'_>)> {
    let named = FxHashSet::from_iter(process.subtree_of(&[Kind::Goto]).map(Node::name));
    let labels =
        process.subtree().filter(|node| node.is(Kind::Label) && named.contains(&node.name()));
    let labels = labels.filter(|label| {
        !is_generated(*label) && label.parent().into_iter().flat_map(calls_around).next().is_none()
    });
    labels.filter_map(|label| Some((label.parent()?.id, label))).collect()
}

/// A frame needs two nodes, unless it is a section, and must leave some out.
pub fn frame(graph: &Graph, proctype: usize, drawing: &mut Drawing) {
    let Some(process) = graph.node(graph.automata[proctype].transitions.start).process() else {
        return;
    };
    let sections = sections(process);
    let path = |node: &DrawnNode| {
        let leaving = Vec::from_iter(
            graph.leaving(proctype, node.states[0] as u32).map(|transition| graph.node(transition)),
        );
        let Some(&first) = leaving.iter().min_by_key(|node| node.id) else { return Vec::new() };
        let start = graph
            .statement_at(proctype, node.states[0] as u32)
            .filter(|node| !node.kind().is_process());
        let section = sections.iter().rfind(|(own, _)| start.is_none_or(|start| *own <= start.id));
        let calls = calls_around(first)
            .filter(|call| leaving.iter().all(|node| call.ids().contains(&node.id.0)));
        let mut path = Vec::from_iter(calls.chain(section.map(|(_, label)| *label)));
        path.reverse();
        path
    };
    let paths = Vec::from_iter(drawing.nodes.iter().map(path));
    let mut sizes: FxHashMap<NodeId, usize> = FxHashMap::default();
    paths.iter().flatten().for_each(|part| *sizes.entry(part.id).or_default() += 1);
    let mut frames = FxHashMap::default();
    for (node, path) in paths.iter().enumerate() {
        let is_worth = |part: &&Node<'_>| {
            sizes[&part.id] < paths.len() && (part.is(Kind::Label) || sizes[&part.id] > 1)
        };
        drawing.nodes[node].frame = path.iter().filter(is_worth).fold(None, |parent, part| {
            let (name, kind) = match part.kind() {
                Kind::Label => (part.name_text(), FrameKind::Section),
                _ => (part.summary(), FrameKind::Call),
            };
            Some(*frames.entry(part.id).or_insert_with(|| drawing.add_frame(name, kind, parent)))
        });
    }
    drawing.note(Pattern::Hierarchy, !frames.is_empty());
}

/// Without names, all frames collapse.
pub fn collapse(drawing: &mut Drawing, names: &[String]) {
    let is_named = |frame: &usize| {
        names.is_empty() || names.iter().any(|name| name == drawing.frames[*frame].short_name())
    };
    let mut groups: IndexMap<usize, Vec<usize>> = IndexMap::new();
    for (number, node) in drawing.nodes.iter().enumerate() {
        let around = std::iter::successors(node.frame, |frame| drawing.frames[*frame].parent);
        around
            .filter(is_named)
            .last()
            .into_iter()
            .for_each(|frame| groups.entry(frame).or_default().push(number));
    }
    let whole = |(frame, members): (usize, Vec<usize>)| {
        let frame = &drawing.frames[frame];
        (
            members,
            DrawnNode {
                label: vec![frame.name.clone()],
                frame: frame.parent,
                ..DrawnNode::default()
            },
        )
    };
    let groups = groups.into_iter().map(whole).collect();
    drawing.fold(groups);
}
