//! A drawing as one JSON object.

use serde_json::{Value, json};

use crate::graph::{Drawing, DrawnEdge, DrawnNode, End, Graph, Values};

fn lanes(end: &End) -> Value {
    end.lanes.as_ref().map(|(frame, nodes)| json!({ "frame": frame, "nodes": nodes })).into()
}

pub fn json(graph: &Graph, values: &Values, drawing: &Drawing) -> String {
    let mut places = graph.places();
    let node = |(id, node): (usize, &DrawnNode)| {
        let mut object = json!({
            "id": id, "label": node.label.join("\n"), "states": node.states, "frame": node.frame,
            "marks": Vec::from_iter(node.marks.iter().map(|mark| &drawing.marks[*mark])),
            "initial": drawing.start.lanes.as_ref().map_or(id == drawing.start.node, |(_, nodes)| nodes.contains(&id)),
            "deadlock": node.is_deadlock, "fails": node.fails,
        });
        if let ([state], None) = (&node.states[..], drawing.proctype) {
            let processes = graph.snapshot(*state).processes.into_iter().zip(0..).map(
                |(process, pid): (_, u32)| {
                    let name = &graph.layout.proctypes[process.proctype];
                    let at = places.of(process.proctype, process.point);
                    json!({ "pid": pid, "process": name, "point": process.point, "at": at })
                },
            );
            object["processes"] = processes.collect();
            object["values"] = values
                .all(*state)
                .map(|(name, value)| (name, value.parse::<i32>().map_or(value.into(), Value::from)))
                .collect();
        }
        object.to_string()
    };
    let edge = |edge: &DrawnEdge| {
        let steps = edge.steps.iter().map(|&(pid, transition)| {
let step = &graph.statements[transition];
let process = &graph.layout.proctypes[graph.transitions[transition].proctype];
            json!({ "pid": pid, "process": process, "file": step.file, "line": step.line, "text": step.text, "advice": step.is_advice })
        });
        let object = json!({
            "from": edge.from.node, "to": edge.to.node, "label": edge.label.join("\n"), "steps": Vec::from_iter(steps),
            "advice": edge.is_advice, "fails": edge.fails, "from_lanes": lanes(&edge.from), "to_lanes": lanes(&edge.to),
        });
        object.to_string()
    };
    let counted = |count: usize| Some(count).filter(|_| !graph.states.is_empty());
    let head = json!({
        "process": drawing.proctype.map(|proctype| &graph.layout.proctypes[proctype]),
        "states": counted(graph.states.len()), "transitions": counted(graph.edges.len()), "patterns": drawing.patterns, "frames": drawing.frames,
        "overlaps": Vec::from_iter(drawing.overlaps().into_iter().map(|(node, _)| node)),
    });
    // The parts are made text one by one, as trees of them all would take many times the memory.
    format!(
        "{},\"nodes\":[{}],\"edges\":[{}]}}\n",
        head.to_string().strip_suffix('}').unwrap_or_default(),
        Vec::from_iter(drawing.nodes.iter().enumerate().map(node)).join(","),
        Vec::from_iter(drawing.edges.iter().map(edge)).join(",")
    )
}
