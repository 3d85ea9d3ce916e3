//! One page with all the graphs of a model, and its states to step through.

use serde::Serialize;
use serde_json::{Value, json};

use super::{svg, title};
use crate::cancel::Cancel;
use crate::graph::{Drawing, Graph, Statement, Values, Walk};
use crate::report::page::page;
use crate::source::Diagnostic;
use crate::spin::explore::Route;

/// Its values, the places of its processes, where its edges end, and what is wrong with it.
type State<'a> = (&'a [u32], Vec<usize>, usize, Option<String>);

#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    pictures: Vec<Value>,
    pairs: Vec<(&'a str, &'a str)>,
    places: Vec<Value>,
    statements: &'a [Statement],
    routes: Vec<Value>,
    states: Vec<State<'a>>,
    /// The target and the route of each.
    edges: Vec<(usize, usize)>,
    walk: Option<&'a Walk>,
}

/// Also gives why some drawings have no picture.
pub fn html(
    name: &str,
    graph: &Graph,
    values: &Values,
    drawings: &[Drawing],
    walk: Option<&Walk>,
    cancel: &Cancel,
) -> Result<(String, Vec<String>), Diagnostic> {
    let mut pictures = Vec::new();
    let mut gaps = Vec::new();
    for drawing in drawings {
        let title = title(graph, drawing);
        let proctype = drawing.proctype;
        pictures.push(match svg(graph, drawing, cancel)? {
            Ok(svg) => {
                let nodes = Vec::from_iter(drawing.nodes.iter().map(|node| &node.states));
                let edges = Vec::from_iter(drawing.edges.iter().map(|edge| &edge.edges));
                json!({ "proctype": proctype, "svg": svg, "nodes": nodes, "edges": edges })
            }
            Err(why) => {
                gaps.push(format!("the graph of {title} is not drawn: {why}"));
                json!({ "proctype": proctype, "gap": gaps.last() })
            }
        });
    }
    let mut places = indexmap::IndexSet::new();
    let state = |number: usize| {
        let state = &graph.states[number];
        let processes = graph.snapshot(number).processes;
        let own =
            processes.iter().map(|process| places.insert_full((process.proctype, process.point)).0);
        (&*values.states[number], own.collect(), state.edges.end, graph.fault(number))
    };
    let states = (0..graph.states.len()).map(state).collect();
    let place = |&(proctype, point): &(usize, u32)| {
        let name = &graph.layout.proctypes[proctype];
        let at = graph.point_name(proctype, point);
        json!({ "proctype": proctype, "point": point, "name": name, "at": at, "line": graph.point_line(proctype, point) })
    };
    let route = |route: &Route| {
        let transitions = Vec::from_iter(route.steps.iter().map(|(_, transition)| transition));
        json!({ "lines": graph.route_lines(route), "transitions": transitions, "output": route.output, "failure": route.failure })
    };
    let data = Data {
        title: name,
        pictures,
        pairs: values.pairs().collect(),
        places: places.iter().map(place).collect(),
        statements: &graph.statements,
        routes: graph.routes.iter().map(route).collect(),
        states,
        edges: graph.edges.iter().map(|edge| (edge.to, edge.route)).collect(),
        walk,
    };
    let scripts = [
        include_str!("../page/graph/data.js"),
        include_str!("../page/graph/pictures.js"),
        include_str!("../page/graph/stepper.js"),
    ];
    Ok((page(name, &data, &scripts), gaps))
}
