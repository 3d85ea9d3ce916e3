//! Finds pan's state for each point of a process, by walking both graphs in step.
//!
//! They must agree in each step, its line, its labels and its `atomic`. So what is known of a point also
//! holds for its state.

use rustc_hash::FxHashMap;

use super::automata::Transition;
use crate::promela::Kind;
use crate::semantics::LabelKind;
use crate::semantics::flow::{Action, Flow, PointId, Step};

struct Pairing<'a> {
    flow: &'a Flow<'a>,
    leaving: FxHashMap<u32, Vec<&'a Transition>>,
    is_on_line: &'a dyn Fn(Step<'_>, u32) -> bool,
    states: Vec<Option<u32>>,
    pending: Vec<(PointId, u32)>,
}

/// `transitions` are those of the process after `spin -o3`, and `is_on_line` tells whether Spin may name a
/// line for a step. The error is the first difference.
pub fn states_of<'a>(
    flow: &'a Flow<'a>,
    transitions: &'a [Transition],
    is_on_line: &'a dyn Fn(Step<'_>, u32) -> bool,
) -> Result<Vec<u32>, String> {
    let mut leaving = FxHashMap::<_, Vec<_>>::default();
    for transition in transitions {
        leaving.entry(transition.from).or_default().push(transition);
    }
    let states = vec![None; flow.points.len()];
    let mut pairing = Pairing { flow, leaving, is_on_line, states, pending: Vec::new() };
    pairing.pair(0, transitions.first().map_or(0, |first| first.from))?;
    while let Some((point, state)) = pairing.pending.pop() {
        pairing.compare_point(point, state)?;
    }
    let states = Vec::from_iter(pairing.states.into_iter().flatten());
    let mut distinct = states.clone();
    distinct.sort_unstable();
    distinct.dedup();
    if distinct.len() != flow.points.len() {
        return Err(format!("{} points, but {} states", flow.points.len(), distinct.len()));
    }
    Ok(states)
}

impl Pairing<'_> {
    fn pair(&mut self, point: PointId, state: u32) -> Result<(), String> {
        match self.states[point].replace(state) {
            None => self.pending.push((point, state)),
            Some(known) if known != state => {
                return Err(format!("one point is both state {known} and {state}"));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// pan has the options in their order, and the escapes in one of its own.
    fn compare_point(&mut self, id: PointId, state: u32) -> Result<(), String> {
        let flow = self.flow;
        let point = &flow.points[id];
        let leaving = self.leaving.remove(&state).unwrap_or_default();
        let (mut escapes, own): (Vec<_>, Vec<_>) =
            leaving.into_iter().partition(|transition| transition.is_escape);
        escapes.sort_by_key(|transition| transition.id);
        let mut own_escapes = point.escapes.clone();
        own_escapes.sort_by_key(|&step| flow.steps[step].node.id);
        if (own.len(), escapes.len()) != (point.steps.len(), point.escapes.len()) {
            return Err(format!("state {state} has other steps"));
        }
        let steps = point.steps.iter().chain(&own_escapes);
        for (&step, transition) in steps.zip(own.into_iter().chain(escapes)) {
            let differs = |(kind, mark): (LabelKind, char)| {
                point.kinds.contains(&kind) != transition.marks.contains(mark)
            };
            let marks =
                [(LabelKind::Accept, 'a'), (LabelKind::End, 'e'), (LabelKind::Progress, 'p')];
            if !point.node.kind().is_process() && marks.into_iter().any(differs) {
                return Err(format!("state {state} has other labels"));
            }
            self.compare_step(flow.steps[step], transition)?;
        }
        Ok(())
    }

    fn compare_step(&mut self, step: Step<'_>, transition: &Transition) -> Result<(), String> {
        let is_exit =
            step.leaves_choice() || (step.action == Action::Jump && step.node.is(Kind::For));
        let keeps_control = transition.marks.starts_with('A');
        let agreements = [
            // A transition without a line is always taken for global where any other is.
            ("line", is_exit || transition.line == 0 || (self.is_on_line)(step, transition.line)),
            ("`else`", step.is_else() == (transition.text == "else")),
            ("`atomic`", step.keeps_control == keeps_control || step.node.is(Kind::DStep)),
        ];
        if let Some((what, _)) = agreements.iter().find(|(_, agrees)| !agrees) {
            return Err(format!("`{}` has another {what}", transition.text));
        }
        step.to.map_or(Ok(()), |to| self.pair(to, transition.to))
    }
}
