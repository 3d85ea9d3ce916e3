//! One page with all the graphs of a model, and its states to step through.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::dot::{ADVICE, FAULT, colour};
use super::{svg, title};
use crate::cancel::Cancel;
use crate::graph::{Drawing, Graph, Values, Walk, violation};
use crate::report::counted;
use crate::report::page::page;
use crate::report::page::viewer::{self, Library, Row, cycle_sentence};
use crate::source::Diagnostic;
use crate::spin::explore::Route;
use crate::trace::Statement;

const OVERLAPS_LISTED: usize = 100;

/// Its values, the places of its processes, where its edges end, and what is wrong with it.
type State<'a> = (&'a [u32], Vec<usize>, usize, Option<String>);

#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    pictures: Vec<Value>,
    /// Each entry has its kind, its colour and its meaning.
    key: Vec<(&'static str, String, String)>,
    pairs: Vec<(&'a str, &'a str)>,
    places: Vec<Value>,
    routes: Vec<Value>,
    library: Library<'a>,
    states: Vec<State<'a>>,
    /// The target and the route of each.
    edges: Vec<(usize, usize)>,
    /// These are the states with marks, each with the colours of those.
    marked: Vec<(usize, Vec<String>)>,
    overlaps: Value,
    walk: Option<Value>,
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
        let proctype = drawing.proctype;
        pictures.push(match svg(graph, drawing, cancel)? {
            Ok(svg) => {
                let nodes = Vec::from_iter(drawing.nodes.iter().map(|node| &node.states));
                let edges = Vec::from_iter(drawing.edges.iter().map(|edge| &edge.edges));
                json!({ "proctype": proctype, "svg": svg, "nodes": nodes, "edges": edges })
            }
            Err(why) => {
                gaps.push(format!("the graph of {} is not drawn: {why}", title(graph, drawing)));
                json!({ "proctype": proctype, "gap": gaps.last() })
            }
        });
    }
    let mut places = IndexSet::new();
    let state = |number: usize| {
        let processes = graph.snapshot(number).processes;
        let own =
            processes.iter().map(|process| places.insert_full((process.proctype, process.point)).0);
        (
            &*values.states[number],
            own.collect(),
            graph.states[number].edges.end,
            graph.fault(number),
        )
    };
    let states = (0..graph.states.len()).map(state).collect();
    let source_of = |name: &str, _: Option<&str>| {
        let file = graph.model.code.store.sources.read_since(0).find(|file| file.name == name)?;
        Some(String::from_utf8_lossy(&file.bytes).into_owned())
    };
    let mut library = Library::new(&source_of);
    let composed = drawings.iter().find(|drawing| drawing.proctype.is_none());
    let data = Data {
        title: name,
        pictures,
        key: key(drawings),
        pairs: values.pairs().collect(),
        places: places.iter().map(|&(proctype, point)| place(graph, proctype, point)).collect(),
        routes: graph.routes.iter().map(|own| route(graph, own, &mut library)).collect(),
        library,
        states,
        edges: graph.edges.iter().map(|edge| (edge.to, edge.route)).collect(),
        marked: composed.map(marked).unwrap_or_default(),
        overlaps: overlaps(graph, composed),
        walk: walk.map(counterexample),
    };
    let scripts = [
        viewer::SCRIPTS,
        include_str!("../page/graph/data.js"),
        include_str!("../page/graph/neighbourhood.js"),
        include_str!("../page/graph/pictures.js"),
        include_str!("../page/graph/walk.js"),
        include_str!("../page/graph/stepper.js"),
    ];
    Ok((page(name, &data, &scripts), gaps))
}

fn place(graph: &Graph, proctype: usize, point: u32) -> Value {
    json!({
        "proctype": proctype,
        "point": point,
        "name": graph.layout.proctypes[proctype],
        "at": graph.point_name(proctype, point),
        "line": graph.point_line(proctype, point),
    })
}

fn route(graph: &Graph, route: &Route, library: &mut Library<'_>) -> Value {
    let mut lines = graph.route_lines(route).into_iter();
    let (process, mut text) = lines.next().unwrap_or_default();
    text.extend(lines.map(|(other, own)| format!(" with {other}: {own}")));
    let start = graph.route_start(route);
    let (file, line) = start.map(|own| (own.file.clone(), own.line as u32)).unwrap_or_default();
    let row = Row {
        pid: route.steps.first().map_or(0, |(pid, _)| *pid),
        process,
        statement: &Statement { file, line, text },
        digest: None,
        is_advice: graph.has_advice(route),
        effects: graph.route_remarks(route).join("; "),
    };
    json!({
        "step": library.add(row, &Vec::new()),
        "transitions": Vec::from_iter(route.steps.iter().map(|(_, transition)| transition)),
        "failure": route.failure.as_deref().map(violation),
    })
}

/// All graphs of processes have the same marks, and the composed graph has its own.
fn key(drawings: &[Drawing]) -> Vec<(&'static str, String, String)> {
    let mut key = IndexSet::from([
        ("advice", ADVICE.to_owned(), "advice".to_owned()),
        ("fault", FAULT.to_owned(), "a failed assertion, or as an octagon a deadlock".to_owned()),
    ]);
    for drawing in drawings {
        for (mark, name) in drawing.marks.iter().enumerate() {
            key.insert(("mark", colour(drawing, mark), name.clone()));
        }
    }
    key.into_iter().collect()
}

fn marked(composed: &Drawing) -> Vec<(usize, Vec<String>)> {
    let mut marked = Vec::new();
    for node in composed.nodes.iter().filter(|node| !node.marks.is_empty()) {
        let colours = Vec::from_iter(node.marks.iter().map(|mark| colour(composed, *mark)));
        marked.extend(node.states.iter().map(|state| (*state, colours.clone())));
    }
    marked
}

/// The nearest of the states that have several marks, each with a shortest way to it.
fn overlaps(graph: &Graph, composed: Option<&Drawing>) -> Value {
    let Some(composed) = composed else { return Value::Null };
    let all = composed.overlaps();
    let mut listed = Vec::new();
    for (node, text) in all.iter().take(OVERLAPS_LISTED) {
        listed.push(
            json!({ "text": text, "edges": graph.shortest_path(composed.nodes[*node].states[0]) }),
        );
    }
    let nearest = if all.len() > listed.len() {
        format!(" The nearest {OVERLAPS_LISTED} are listed.")
    } else {
        String::new()
    };
    json!({ "summary": format!("Marks overlap in {}.{nearest}", counted(all.len(), "node")), "listed": listed })
}

fn counterexample(walk: &Walk) -> Value {
    let length = walk.edges.len();
    let cycle = walk.cycle_start.map(|start| format!("; {}", cycle_sentence(start, length)));
    let summary =
        format!("{}, in {}{}.", walk.title, counted(length, "step"), cycle.unwrap_or_default());
    json!({ "summary": summary, "edges": walk.edges, "cycle_start": walk.cycle_start })
}
