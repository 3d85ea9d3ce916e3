//! A chain of nodes with the same labels coming in and going out is drawn as one.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces;
use crate::graph::drawing::wrapped;
use crate::graph::{Drawing, DrawnNode, End, FrameKind, Pattern};

/// Its members from one end to the other, if each has at most two neighbours among them.
fn in_a_row(piece: &[usize], neighbours: &[BTreeSet<usize>]) -> Option<Vec<usize>> {
    piece.iter().all(|node| neighbours[*node].len() <= 2).then_some(())?;
    let mut chain = vec![*piece.iter().find(|node| neighbours[**node].len() == 1)?];
    while chain.len() < piece.len() {
        let previous = chain.len().checked_sub(2).map(|place| chain[place]);
        chain.push(*neighbours[*chain.last()?].iter().find(|next| Some(**next) != previous)?);
    }
    Some(chain)
}

/// `describe` gives the lines for a chain of states.
pub fn fold(drawing: &mut Drawing, mut describe: impl FnMut(&[usize]) -> Vec<String>) {
    let Drawing { nodes, edges, frames, start, .. } = &*drawing;
    let mut labels = IndexSet::new();
    // For each node, coming in and going out: the label and the other end.
    let mut links = vec![[Vec::new(), Vec::new()]; nodes.len()];
    for edge in edges {
        let label = labels.insert_full((&edge.label, edge.fails)).0;
        links[edge.to.node][0].push((label, &edge.from));
        links[edge.from.node][1].push((label, &edge.to));
    }
    let looks = |(number, node): (usize, &DrawnNode)| {
        let is_in_lane = node.frame.is_some_and(|frame| frames[frame].kind == FrameKind::Lane);
        let can_fold = number != start.node
            && !is_in_lane
            && !node.is_folded
            && !node.fails
            && !node.is_deadlock;
        let sets = links[number]
            .each_ref()
            .map(|links| BTreeSet::from_iter(links.iter().map(|(label, _)| *label)));
        can_fold.then_some((sets, node.frame, node.marks.clone()))
    };
    let looks = Vec::from_iter(nodes.iter().enumerate().map(looks));
    let alike = edges.iter().map(|edge| (edge.from.node, edge.to.node));
    let alike = alike
        .filter(|(from, to)| from != to && looks[*from].is_some() && looks[*from] == looks[*to]);
    let mut neighbours = vec![BTreeSet::new(); nodes.len()];
    for (from, to) in alike.clone() {
        neighbours[from].insert(to);
        neighbours[to].insert(from);
    }
    let mut groups = Vec::new();
    for chain in pieces(nodes.len(), alike).iter().filter_map(|piece| in_a_row(piece, &neighbours))
    {
        let members = FxHashSet::from_iter(&chain);
        // An edge from outside touches an end, or else each member has it.
        let mut outside = FxHashMap::<(usize, usize, &End), FxHashSet<usize>>::default();
        let mut inside = IndexSet::new();
        for (&member, way) in chain.iter().flat_map(|member| [(member, 0), (member, 1)]) {
            for &(label, other) in &links[member][way] {
                match members.contains(&other.node) {
                    true => _ = inside.insert(label),
                    false => _ = outside.entry((way, label, other)).or_default().insert(member),
                }
            }
        }
        let ends = [chain[0], chain[chain.len() - 1]];
        if outside
            .values()
            .all(|own| own.len() == chain.len() || own.iter().all(|member| ends.contains(member)))
        {
            let states =
                Vec::from_iter(chain.iter().flat_map(|member| &nodes[*member].states).copied());
            let steps = inside.into_iter().map(|label| format!("↻ {}", labels[label].0.join(" ")));
            let label =
                [vec![format!("{} times", chain.len())], describe(&states), wrapped(steps, "  ")]
                    .concat();
            let frame = nodes[chain[0]].frame;
            groups.push((chain, DrawnNode { label, frame, ..DrawnNode::default() }));
        }
    }
    drawing.note(Pattern::Repetition, !groups.is_empty());
    drawing.fold(groups);
}
