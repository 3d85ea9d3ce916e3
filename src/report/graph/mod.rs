//! The forms of `weave graph` and `weave step`.

mod dot;
mod graphviz;
mod html;
mod json;
pub(super) mod places;
mod stepper;

pub use dot::{Purpose, dot};
pub use graphviz::svg;
pub use html::html;
pub use json::json;
pub use stepper::StepperView;

use crate::graph::{Drawing, Graph};

fn title(graph: &Graph, drawing: &Drawing) -> String {
    drawing
        .proctype
        .map_or("all processes".into(), |proctype| graph.layout.proctypes[proctype].clone())
}
