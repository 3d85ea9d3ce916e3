//! A drawing for Graphviz. Each node and edge has its number in its class, for the page.

use super::title;
use crate::graph::{Drawing, DrawnEdge, DrawnNode, End, FrameKind, Graph};
use crate::report::dot_string;

const COLOURS: [&str; 8] =
    ["#a5d8ff", "#b2f2bb", "#ffd8a8", "#d0bfff", "#99e9f2", "#fcc2d7", "#d8f5a2", "#dee2e6"];
pub(super) const FAULT: &str = "#a40e26";
pub(super) const ADVICE: &str = "#9a6700";
const OVERLAPS_LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Other tools may read it, so each edge is written the way it leads.
    Export,
    Picture,
}

/// Past the chosen colours come pale ones that are spread round the colour wheel.
pub(super) fn colour(drawing: &Drawing, mark: usize) -> String {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let number = drawing.first_colour + mark;
    if let Some(chosen) = COLOURS.get(number) {
        return (*chosen).into();
    }
    let part = |third: f64| {
        let angle = number as f64 * GOLDEN_ANGLE + third * std::f64::consts::TAU / 3.0;
        (185.0 + 50.0 * angle.cos()) as u8
    };
    format!("#{:02x}{:02x}{:02x}", part(0.0), part(1.0), part(2.0))
}

fn node(drawing: &Drawing, number: usize) -> String {
    let DrawnNode { label, marks, is_folded, is_deadlock, is_final, fails, .. } =
        &drawing.nodes[number];
    let mut looks = match marks[..] {
        [] if *is_deadlock || *fails => ", fillcolor=\"#ffebe9\"".into(),
        [] => String::new(),
        [mark] => format!(", fillcolor=\"{}\"", colour(drawing, mark)),
        _ => format!(
            ", style=striped, penwidth=3, fillcolor=\"{}\"",
            Vec::from_iter(marks.iter().map(|mark| colour(drawing, *mark))).join(":")
        ),
    };
    if *is_deadlock || *fails {
        looks += &format!(", shape=octagon, style=filled, penwidth=3, color=\"{FAULT}\"");
    } else if *is_folded && marks.len() < 2 {
        looks += ", shape=box3d, style=filled";
    } else if *is_final {
        looks += ", peripheries=2";
    }
    format!("n{number} [class=\"n{number}\", label={}{looks}];\n", dot_string(&label.join("\n")))
}

/// An edge at a box names the position that it needs in each lane.
fn positions(drawing: &Drawing, word: &str, end: &End) -> Option<String> {
    let position = |node: &usize| {
        let DrawnNode { frame, label, .. } = &drawing.nodes[*node];
        format!("{} {}", frame.map_or("", |frame| &drawing.frames[frame].name), label.join(" "))
    };
    Some(format!(
        "({word} {})",
        Vec::from_iter(end.lanes.as_ref()?.1.iter().map(position)).join(", ")
    ))
}

fn edge(graph: &Graph, drawing: &Drawing, number: usize, purpose: Purpose) -> String {
    let DrawnEdge { from, to, label, steps, is_advice, fails, .. } = &drawing.edges[number];
    let lines = positions(drawing, "from", from)
        .into_iter()
        .chain(label.clone())
        .chain(fails.then(|| "FAILS".into()));
    let label =
        Vec::from_iter(lines.chain(positions(drawing, "to", to)).map(|line| format!(" {line}  ")));
    let places = steps
        .iter()
        .map(|(_, step)| &graph.statements[*step])
        .map(|step| format!("{}:{}", step.file, step.line));
    let places = dot_string(&Vec::from_iter(places).join(" "));
    // Nodes are numbered breadth first, so time runs downwards if each edge leads to a later one.
    let is_turned = purpose == Purpose::Picture && to.node < from.node;
    let [from, to] = if is_turned { [to, from] } else { [from, to] };
    let [tail, head] = [from, to].map(|end| end.lanes.as_ref().map(|(frame, _)| *frame));
    let mut looks = String::from(if is_turned { ", dir=back" } else { "" });
    for (name, frame) in [("ltail", tail), ("lhead", head)].into_iter().filter(|_| tail != head) {
        looks.extend(frame.map(|frame| format!(", {name}=cluster{frame}")));
    }
    if let Some(colour) = fails.then_some(FAULT).or(is_advice.then_some(ADVICE)) {
        looks += &format!(
            ", color=\"{colour}\", fontcolor=\"{colour}\", penwidth={}",
            if *fails { 3 } else { 2 }
        );
    }
    let label = dot_string(&label.join("\n"));
    let dashes = if *is_advice { ", style=dashed" } else { "" };
    format!(
        "n{} -> n{} [class=\"e{number}\", label={label}, tooltip={places}{looks}{dashes}];\n",
        from.node, to.node
    )
}

pub fn dot(graph: &Graph, drawing: &Drawing, purpose: Purpose) -> String {
    // A frame comes after its parent, so each is whole when it is put into that.
    let mut insides = vec![String::new(); drawing.frames.len() + 1];
    let place = |frame: Option<usize>| frame.map_or(0, |frame| frame + 1);
    for (number, own) in drawing.nodes.iter().enumerate() {
        insides[place(own.frame)] += &node(drawing, number);
    }
    for (number, frame) in drawing.frames.iter().enumerate().rev() {
        let inside = std::mem::take(&mut insides[number + 1]);
        let looks = match frame.kind {
            FrameKind::Mark => {
                format!("style=rounded; penwidth=3; color=\"{}\"", colour(drawing, number))
            }
            FrameKind::Lane => "style=dashed".into(),
            _ => "style=rounded".into(),
        };
        if !inside.is_empty() {
            let whole = format!(
                "subgraph cluster{number} {{\nlabel={}; {looks};\n{inside}}}\n",
                dot_string(&frame.name)
            );
            insides[place(frame.parent)].insert_str(0, &whole);
        }
    }
    let shared = Vec::from_iter(drawing.overlaps().into_iter().map(|(_, text)| text));
    let more = (shared.len() > OVERLAPS_LISTED)
        .then(|| format!("and {} more", shared.len() - OVERLAPS_LISTED));
    let marks = drawing.marks.iter().filter(|_| {
        drawing.patterns.contains(&crate::graph::Pattern::Annotation) && drawing.proctype.is_some()
    });
    let legend =
        [title(graph, drawing)].into_iter().chain(marks.map(|mark| format!("coloured: {mark}")));
    let legend = Vec::from_iter(legend.chain(shared.into_iter().take(OVERLAPS_LISTED)).chain(more));
    let start = &drawing.start;
    let at_box = start.lanes.as_ref().map(|(frame, _)| {
        format!(
            " [lhead=cluster{frame}, label={}]",
            dot_string(&positions(drawing, "to", start).unwrap_or_default())
        )
    });
    format!(
        "digraph behaviour {{\n\
         graph [label={}, labelloc=t, compound=true, newrank=true, fontname=Helvetica, fontsize=12, color=\"#8c959f\", ranksep=0.3];\n\
         node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", color=\"#59636e\", fontname=Helvetica, fontsize=11, height=0.3];\n\
         edge [fontname=Helvetica, fontsize=10, color=\"#59636e\", arrowsize=0.7];\n\
         start [shape=point, style=filled, width=0.12, fillcolor=black];\n{}start -> n{}{};\n{}}}\n",
        dot_string(&legend.join("\n")),
        insides[0],
        start.node,
        at_box.unwrap_or_default(),
        String::from_iter(
            (0..drawing.edges.len()).map(|number| edge(graph, drawing, number, purpose))
        )
    )
}
