//! Draws the graph of one proctype.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::drawing::wrapped;
use super::patterns::{hierarchy, repetition};
use super::{Drawing, DrawnEdge, DrawnNode, End, Graph, Pattern, Style};

impl Graph {
    /// Those that are no claim.
    pub fn proctypes(&self) -> impl Iterator<Item = usize> {
        (0..self.automata.len()).filter(|proctype| !self.automata[*proctype].transitions.is_empty())
    }

    pub fn draw_process(&self, proctype: usize, style: &Style) -> Drawing {
        let own = self.automata[proctype].transitions.clone();
        let mut points = IndexSet::from([self.transitions[own.start].from]);
        for next in 0.. {
            let Some(&point) = points.get_index(next) else { break };
            points.extend(
                self.leaving(proctype, point).map(|transition| self.transitions[transition].to),
            );
            if next + 1 == points.len() {
                // These are reached by escapes.
                points.extend(
                    self.transitions[own.clone()].iter().flat_map(|step| [step.from, step.to]),
                );
            }
        }
        let deadlocks = (0..self.states.len()).filter(|state| self.is_deadlock(*state));
        let stuck = deadlocks.flat_map(|state| self.snapshot(state).processes);
        let stuck = FxHashSet::from_iter(
            stuck
                .filter(|process| process.proctype == proctype && !process.is_at_valid_end)
                .map(|process| process.point),
        );
        let failing = self.routes.iter().filter(|route| route.failure.is_some());
        let failing = FxHashSet::from_iter(
            failing.filter_map(|route| Some(route.steps.get(route.failing_step)?.1)),
        );
        let marks = style.marks();
        let node = |&point: &u32| DrawnNode {
            label: vec![self.point_name(proctype, point)],
            states: vec![point as usize],
            marks: (0..marks.len())
                .filter(|mark| marks[*mark].points.contains(&(proctype, point)))
                .collect(),
            is_deadlock: stuck.contains(&point),
            is_final: self.leaving(proctype, point).next().is_none(),
            ..DrawnNode::default()
        };
        let edge = |index: usize| {
            let step = &self.transitions[index];
            let statement = &self.statements[index];
            let [from, to] =
                [step.from, step.to].map(|point| End::at(points.get_index_of(&point).unwrap_or(0)));
            let text = format!("{}{}", if step.is_escape { "unless " } else { "" }, statement.text);
            let label = wrapped(text.split_inclusive("; ").map(str::to_owned), "");
            let is_advice = statement.is_advice;
            let fails = failing.contains(&index);
            DrawnEdge {
                from,
                to,
                label,
                edges: vec![index],
                steps: vec![(None, index)],
                is_advice,
                fails,
            }
        };
        let mut drawing = Drawing {
            proctype: Some(proctype),
            nodes: points.iter().map(node).collect(),
            edges: own.map(edge).collect(),
            marks: marks.iter().map(|mark| mark.name.clone()).collect(),
            ..Drawing::default()
        };
        drawing.note(Pattern::Annotation, drawing.nodes.iter().any(|node| !node.marks.is_empty()));
        if style.uses(Pattern::Hierarchy) {
            hierarchy::frame(self, proctype, &mut drawing);
            style.collapsed.iter().for_each(|names| hierarchy::collapse(&mut drawing, names));
        }
        if style.uses(Pattern::Repetition) {
            repetition::fold(&mut drawing, |_| Vec::new());
        }
        drawing
    }
}
