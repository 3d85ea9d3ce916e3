//! A graph as it is drawn. Each node and edge keeps what it stands for, so that stepping can highlight it.

use serde::Serialize;

use super::Mark;
use crate::source::width;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    Interleaving,
    Annotation,
    Repetition,
    Hierarchy,
}

#[derive(Default)]
pub struct Style {
    pub left_out: Vec<Pattern>,
    pub marks: Vec<Mark>,
    /// The names of the frames to draw as one node. If it is empty, all.
    pub collapsed: Option<Vec<String>>,
}

impl Style {
    pub(super) fn uses(&self, pattern: Pattern) -> bool {
        !self.left_out.contains(&pattern)
    }

    pub(super) fn marks(&self) -> &[Mark] {
        if self.uses(Pattern::Annotation) { &self.marks } else { &[] }
    }
}

#[derive(Default)]
pub struct DrawnNode {
    pub label: Vec<String>,
    /// States, or in the graph of a process its control points.
    pub states: Vec<usize>,
    pub frame: Option<usize>,
    /// Indices into the marks of the drawing.
    pub marks: Vec<usize>,
    pub is_folded: bool,
    pub is_deadlock: bool,
    pub is_final: bool,
    pub fails: bool,
}

/// Where an edge starts or ends.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct End {
    pub node: usize,
    /// If it is at a box of lanes: that frame, and a node of each lane.
    pub lanes: Option<(usize, Vec<usize>)>,
}

pub struct DrawnEdge {
    pub from: End,
    pub to: End,
    pub label: Vec<String>,
    /// Edges of the graph, or in the graph of a process its transitions.
    pub edges: Vec<usize>,
    /// Those of the first, each with its pid in the composed graph.
    pub steps: Vec<(Option<u32>, usize)>,
    pub is_advice: bool,
    pub fails: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameKind {
    Interleaving,
    Lane,
    Mark,
    Section,
    Call,
}

#[derive(Serialize)]
pub struct Frame {
    pub name: String,
    pub kind: FrameKind,
    /// It comes earlier.
    pub parent: Option<usize>,
}

#[derive(Default)]
pub struct Drawing {
    /// `None` for the composed graph.
    pub proctype: Option<usize>,
    pub nodes: Vec<DrawnNode>,
    pub edges: Vec<DrawnEdge>,
    pub frames: Vec<Frame>,
    pub marks: Vec<String>,
    /// The colours of its marks count from this, so that no other drawing of a page has the same.
    pub first_colour: usize,
    pub start: End,
    pub patterns: Vec<Pattern>,
}

impl Frame {
    /// A call goes by the name of its inline.
    pub fn short_name(&self) -> &str {
        self.name.split('(').next().unwrap_or_default().trim()
    }
}

impl End {
    pub(super) fn at(node: usize) -> Self {
        Self { node, lanes: None }
    }
}

impl Drawing {
    pub(super) fn add_node(&mut self, node: DrawnNode) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub(super) fn add_frame(
        &mut self,
        name: String,
        kind: FrameKind,
        parent: Option<usize>,
    ) -> usize {
        self.frames.push(Frame { name, kind, parent });
        self.frames.len() - 1
    }

    pub(super) fn note(&mut self, pattern: Pattern, applies: bool) {
        self.patterns.extend((applies && !self.patterns.contains(&pattern)).then_some(pattern));
    }

    /// Makes one node of each group, in the place of its first, and leaves out the edges inside it.
    /// Edges that then look the same become one.
    pub(super) fn fold(&mut self, groups: Vec<(Vec<usize>, DrawnNode)>) {
        let mut group_of = vec![None; self.nodes.len()];
        for (group, (members, _)) in groups.iter().enumerate() {
            members.iter().for_each(|member| group_of[*member] = Some(group));
        }
        let mut folded = Vec::from_iter(groups.into_iter().map(|(_, node)| (Some(node), 0)));
        let mut places = Vec::new();
        for (old, mut node) in std::mem::take(&mut self.nodes).into_iter().enumerate() {
            let Some((whole, place)) = group_of[old].map(|group| &mut folded[group]) else {
                places.push(self.add_node(node));
                continue;
            };
            if let Some(whole) = whole.take() {
                *place = self.add_node(DrawnNode { is_folded: true, ..whole });
            }
            let whole = &mut self.nodes[*place];
            whole.states.append(&mut node.states);
            whole.marks.extend(Vec::from_iter(
                node.marks.into_iter().filter(|mark| !whole.marks.contains(mark)),
            ));
            (whole.is_deadlock, whole.fails) =
                (whole.is_deadlock || node.is_deadlock, whole.fails || node.fails);
            places.push(*place);
        }
        let renumber = |end: &mut End| {
            end.node = places[end.node];
            end.lanes
                .iter_mut()
                .flat_map(|(_, nodes)| nodes)
                .for_each(|node| *node = places[*node]);
        };
        renumber(&mut self.start);
        let mut known = rustc_hash::FxHashMap::default();
        for mut edge in std::mem::take(&mut self.edges) {
            let [from, to] = [&edge.from, &edge.to].map(|end| group_of[end.node]);
            renumber(&mut edge.from);
            renumber(&mut edge.to);
            if from.is_some() && from == to {
                self.nodes[edge.from.node].fails |= edge.fails;
                continue;
            }
            let looks = from
                .or(to)
                .map(|_| (edge.from.clone(), edge.to.clone(), edge.label.clone(), edge.fails));
            match looks
                .map(|looks| *known.entry(looks).or_insert(self.edges.len()))
                .and_then(|place| self.edges.get_mut(place))
            {
                Some(same) => same.edges.append(&mut edge.edges),
                None => self.edges.push(edge),
            }
        }
    }
}

/// Lines of about `WIDTH` characters, and not too many.
pub(super) fn wrapped(parts: impl IntoIterator<Item = String>, separator: &str) -> Vec<String> {
    const WIDTH: usize = 36;
    const LONGEST: usize = 57;
    const MOST_LINES: usize = 6;
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        let part = width::shortened(part, LONGEST);
        let count = lines.len();
        match lines.last_mut() {
            Some(line) if width::of(line) + width::of(&part) <= WIDTH => {
                line.extend([separator, &part])
            }
            Some(line) if count == MOST_LINES => {
                *line += " …";
                break;
            }
            _ => lines.push(part),
        }
    }
    lines
}

impl Drawing {
    /// The nodes that have more than one mark, each with a text. For a critical section, they are the fault.
    pub fn overlaps(&self) -> Vec<(usize, String)> {
        let mut overlaps = Vec::new();
        for (number, node) in self.nodes.iter().enumerate() {
            if self.proctype.is_none() && node.marks.len() > 1 {
                let marks = Vec::from_iter(node.marks.iter().map(|mark| &*self.marks[*mark]));
                overlaps
                    .push((number, format!("state {}: {}", node.states[0], marks.join(" and "))));
            }
        }
        overlaps
    }
}
