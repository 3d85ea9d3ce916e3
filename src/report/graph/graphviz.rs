//! Has Graphviz lay a drawing out.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::{Purpose, dot};
use crate::cancel::Cancel;
use crate::graph::{Drawing, Graph};
use crate::source::Diagnostic;
use crate::spin;
use crate::spin::Package;
use crate::temporary::Temporary;

/// Past these, Graphviz takes minutes, for a picture that nobody can read.
const MOST_NODES: usize = 400;
const MOST_EDGES: usize = 1000;
const PATIENCE: Duration = Duration::from_secs(30);

fn lay_out(text: &str, cancel: &Cancel) -> io::Result<Result<String, String>> {
    let scratch = Temporary::scratch()?;
    fs::write(scratch.path().join("graph.dot"), text)?;
    let mut command = Command::new("dot");
    let mut complaint = String::new();
    command.args(["-Tsvg", "-ograph.svg", "graph.dot"]).current_dir(scratch.path());
    let status = spin::run_child(command, Instant::now() + PATIENCE, cancel, &mut |line| {
        line.clone_into(&mut complaint);
        true
    })?;
    Ok(match status {
        Some(status) if status.success() => {
            Ok(fs::read_to_string(scratch.path().join("graph.svg"))?)
        }
        Some(status) => Err(format!("Graphviz ended with {status}: {complaint}")),
        None => Err(format!("Graphviz found no layout within {} s", PATIENCE.as_secs())),
    })
}

/// The inner error says why this drawing cannot be laid out.
pub fn svg(
    graph: &Graph,
    drawing: &Drawing,
    cancel: &Cancel,
) -> Result<Result<String, String>, Diagnostic> {
    let nodes = drawing.nodes.len();
    let edges = drawing.edges.len();
    if nodes > MOST_NODES || edges > MOST_EDGES {
        return Ok(Err(format!(
            "{nodes} nodes and {edges} edges pass the limit of {MOST_NODES} and {MOST_EDGES} for a picture"
        )));
    }
    lay_out(&dot(graph, drawing, Purpose::Picture), cancel).map_err(|error| {
        Diagnostic::error(format!("cannot run Graphviz's `dot`: {error}"))
            .note(Package::Graphviz.hint())
    })
}
