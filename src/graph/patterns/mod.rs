//! Patterns change only the drawing, never what it says.

pub mod hierarchy;
pub mod interleaving;
pub mod repetition;

/// The connected components of a graph with `count` nodes. Each is sorted, and they come in the order
/// of their first nodes.
fn pieces(count: usize, links: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); count];
    for (one, other) in links {
        neighbours[one].push(other);
        neighbours[other].push(one);
    }
    let mut is_seen = vec![false; count];
    let mut components = Vec::new();
    for first in 0..count {
        let mut component = Vec::new();
        let mut waiting = vec![first];
        while let Some(node) = waiting.pop() {
            if !is_seen[node] {
                is_seen[node] = true;
                component.push(node);
                waiting.append(&mut neighbours[node]);
            }
        }
        if !component.is_empty() {
            component.sort_unstable();
            components.push(component);
        }
    }
    components
}
