//! Draws the graph of all states.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::drawing::wrapped;
use super::patterns::{interleaving, repetition};
use super::{Drawing, DrawnEdge, DrawnNode, End, FrameKind, Graph, Pattern, Style, Values};
use crate::cancel::Cancel;

/// The names of the control points, which are slow to find.
pub struct Places<'a>(&'a Graph, FxHashMap<(usize, u32), String>);

impl Places<'_> {
    pub fn of(&mut self, proctype: usize, point: u32) -> &str {
        self.1.entry((proctype, point)).or_insert_with(|| self.0.point_name(proctype, point))
    }
}

/// `1..4` for a run of numbers or of lengths of a channel, and else the first and the last value.
fn span(values: &[&str]) -> String {
    let is_channel = values.iter().all(|value| value.starts_with('['));
    let messages =
        |value: &str| value.split_inclusive(']').filter(|one| *one != "[]").count() as i64;
    let numbers = values
        .iter()
        .map(|value| if is_channel { Some(messages(value)) } else { value.parse().ok() });
    let numbers: Option<Vec<i64>> = numbers.collect();
    match (numbers.as_ref().and_then(|all| all.iter().min().zip(all.iter().max())), values) {
        (_, [first, rest @ ..]) if rest.iter().all(|value| value == first) => first.to_string(),
        (Some((least, most)), _) if is_channel => format!("{least}..{most} messages"),
        (Some((least, most)), _) => format!("{least}..{most}"),
        _ => format!("{} … {}", values[0], values[values.len() - 1]),
    }
}

impl Graph {
    pub fn places(&self) -> Places<'_> {
        Places(self, FxHashMap::default())
    }

    /// Where the processes are and what the variables hold, in one state or through a chain of them.
    fn state_label(
        &self,
        values: &Values,
        places: &mut Places<'_>,
        states: &[usize],
    ) -> Vec<String> {
        let mut points = IndexMap::<_, IndexSet<String>>::new();
        let mut variables = IndexMap::<_, Vec<_>>::new();
        for &state in states {
            for (pid, process) in self.snapshot(state).processes.iter().enumerate() {
                let automaton =
                    &self.transitions[self.automata[process.proctype].transitions.clone()];
                if automaton
                    .iter()
                    .any(|step| step.to != process.point || step.from != process.point)
                {
                    points
                        .entry((pid, process.proctype))
                        .or_default()
                        .insert(places.of(process.proctype, process.point).into());
                }
            }
            values
                .varying(state)
                .for_each(|(name, value)| variables.entry(name).or_default().push(value));
        }
        let points = points.into_iter().map(|((pid, proctype), names)| {
            format!(
                "{} at {}",
                self.process_name(proctype, pid),
                Vec::from_iter(names).join(" or ")
            )
        });
        let variables =
            variables.into_iter().map(|(name, values)| format!("{name}={}", span(&values)));
        [wrapped(points, ", "), wrapped(variables, " ")].concat()
    }

    pub(super) fn drawn_edge(
        &self,
        edge: usize,
        [from, to]: [End; 2],
        with_names: bool,
    ) -> DrawnEdge {
        let route = self.route(edge);
        let lines = self.route_lines(route).into_iter().flat_map(|(process, text)| {
            let text = if with_names { format!("{process}: {text}") } else { text };
            wrapped(text.split_inclusive("; ").map(str::to_owned), "")
        });
        DrawnEdge {
            from,
            to,
            label: lines.collect(),
            edges: vec![edge],
            steps: route.steps.iter().map(|(pid, transition)| (Some(*pid), *transition)).collect(),
            is_advice: self.has_advice(route),
            fails: route.failure.is_some(),
        }
    }

    /// For each state, its marks: one for each of the user's and each process that is at it.
    fn marked(&self, style: &Style, names: &mut IndexSet<String>) -> Vec<Vec<usize>> {
        let mut of_state = |state| {
            let processes = self.snapshot(state).processes;
            let mut found = Vec::new();
            for (mark, (pid, process)) in style
                .marks()
                .iter()
                .flat_map(|mark| std::iter::repeat(mark).zip(processes.iter().enumerate()))
            {
                if mark.points.contains(&(process.proctype, process.point)) {
                    found.push(
                        names
                            .insert_full(format!(
                                "{} in {}",
                                self.process_name(process.proctype, pid),
                                mark.name
                            ))
                            .0,
                    );
                }
            }
            found
        };
        (0..self.states.len()).map(&mut of_state).collect()
    }

    /// Gives `None` if it is cancelled.
    pub fn draw(&self, values: &Values, style: &Style, cancel: &Cancel) -> Option<Drawing> {
        let mut drawing = Drawing::default();
        let mut places = self.places();
        let mut names = IndexSet::new();
        let marks = self.marked(style, &mut names);
        drawing.marks = names.into_iter().collect();
        for name in drawing.marks.clone() {
            drawing.add_frame(name, FrameKind::Mark, None);
            drawing.note(Pattern::Annotation, true);
        }
        // What must stand out is never put into a box.
        let is_plain = |state: usize| {
            marks[state].is_empty()
                && self.states[state].failure.is_none()
                && !self.is_deadlock(state)
        };
        let grids = if style.uses(Pattern::Interleaving) {
            interleaving::grids(self, is_plain)
        } else {
            Vec::new()
        };
        drawing.note(Pattern::Interleaving, !grids.is_empty());
        let mut grids = FxHashMap::from_iter(grids.into_iter().map(|grid| (grid.states[0], grid)));
        let mut ends = vec![None; self.states.len()];
        let mut is_drawn = vec![false; self.edges.len()];
        for (number, state) in self.states.iter().enumerate() {
            cancel.check().ok()?;
            if let Some(grid) = grids.remove(&number) {
                grid.draw(self, values, &mut places, &mut drawing, &mut ends);
                grid.lanes
                    .iter()
                    .flat_map(|lane| lane.moves.values().flatten())
                    .for_each(|edge| is_drawn[*edge] = true);
            }
            if ends[number].is_none() {
                let is_deadlock = self.is_deadlock(number);
                let marks = marks[number].clone();
                let heading =
                    format!("state {number}{}", if is_deadlock { ": deadlock" } else { "" });
                ends[number] =
                    Some(End::at(
                        drawing.add_node(DrawnNode {
                            label: [
                                vec![heading],
                                self.state_label(values, &mut places, &[number]),
                            ]
                            .concat(),
                            states: vec![number],
                            frame: marks.first().copied().filter(|_| marks.len() == 1),
                            marks,
                            is_folded: false,
                            is_deadlock,
                            is_final: state.edges.is_empty() && !is_deadlock,
                            fails: state.failure.is_some(),
                        }),
                    ));
            }
        }
        let end = |state: usize| ends[state].clone().unwrap_or_default();
        let edges = self.edges.iter().enumerate().filter(|(index, _)| !is_drawn[*index]);
        for (index, edge) in edges {
            cancel.check().ok()?;
            drawing.edges.push(self.drawn_edge(index, [end(edge.from), end(edge.to)], true));
        }
        drawing.start = end(0);
        if style.uses(Pattern::Repetition) {
            repetition::fold(&mut drawing, |states| self.state_label(values, &mut places, states));
        }
        Some(drawing)
    }
}
