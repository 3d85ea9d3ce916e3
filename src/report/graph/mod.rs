//! The forms of `weave graph` and `weave step`.

mod dot;
mod graphviz;
mod html;
mod json;
mod stepper;

pub use dot::{Purpose, dot};
pub use graphviz::svg;
pub use html::html;
pub use json::json;
pub use stepper::Stepper;

use crate::graph::{Drawing, Graph};

/// The nodes that have more than one mark. For a critical section, they are the fault.
pub fn overlaps(drawing: &Drawing) -> impl Iterator<Item = (usize, String)> {
    let shared = drawing
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| drawing.proctype.is_none() && node.marks.len() > 1);
    shared.map(|(number, node)| {
        let marks = Vec::from_iter(node.marks.iter().map(|mark| &*drawing.marks[*mark]));
        (number, format!("state {}: {}", node.states[0], marks.join(" and ")))
    })
}

fn title(graph: &Graph, drawing: &Drawing) -> String {
    drawing
        .proctype
        .map_or("all processes".into(), |proctype| graph.layout.proctypes[proctype].clone())
}
