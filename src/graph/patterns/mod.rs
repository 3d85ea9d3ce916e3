//! Patterns change only the drawing, never what it says.

pub mod hierarchy;
pub mod interleaving;
pub mod repetition;

use petgraph::unionfind::UnionFind;

/// The connected pieces of `count` nodes, each in order and by its first node.
fn pieces(count: usize, links: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let (mut sets, mut pieces) = (UnionFind::new(count), indexmap::IndexMap::<_, Vec<_>>::new());
    links.for_each(|(one, other)| _ = sets.union(one, other));
    (0..count).for_each(|node| pieces.entry(sets.find_mut(node)).or_default().push(node));
    pieces.into_values().collect()
}
