//! Who moves in a cycle, who could and never does, and what the others wait for.
//!
//! A deadlock counts as a cycle without steps.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{GuardLine, IdleProcess};
use crate::promela::{Kind, Node, NodeId};
use crate::spin::explore::{Automata, Moment, Readiness, Scene, Stage, Taken, Transition};
use crate::spin::replay::{line_of, statements_by_line};
use crate::trace::Form;
use crate::trace::cause::{Process, Standing};

/// What one process could do in the states of the cycle that have been seen.
#[derive(Clone, Copy)]
struct Chances {
    can_always_move: bool,
    can_ever_move: bool,
    is_ever_outranked: bool,
}

pub(super) struct Census<'a> {
    automata: &'a Automata,
    stage: &'a Stage<'a>,
    pub movers: BTreeSet<Process>,
    /// This is the first state of the cycle that is at rest.
    first: Option<Moment>,
    /// These are by pid, for the processes of that state.
    chances: Vec<Chances>,
}

impl<'a> Census<'a> {
    pub fn new(automata: &'a Automata, stage: &'a Stage<'a>) -> Self {
        Self { automata, stage, movers: BTreeSet::new(), first: None, chances: Vec::new() }
    }

    pub fn note_step(&mut self, taken: &Taken, after: &Moment) {
        let proctype = self.automata.transitions[taken.transition].proctype;
        let process = self.automata.layout.proctypes[proctype].clone();
        self.movers.insert(Process { pid: taken.pid, process });
        self.note_state(after);
    }

    pub fn note_state(&mut self, moment: &Moment) {
        if !moment.is_at_rest {
            return;
        }
        if self.first.is_none() {
            let unseen =
                Chances { can_always_move: true, can_ever_move: false, is_ever_outranked: false };
            self.chances = vec![unseen; moment.readiness.len()];
            self.first = Some(moment.clone());
        }
        for (chances, readiness) in self.chances.iter_mut().zip(&moment.readiness) {
            chances.can_always_move &= *readiness == Readiness::CanMove;
            chances.can_ever_move |=
                matches!(readiness, Readiness::CanMove | Readiness::CanReceive);
            chances.is_ever_outranked |= *readiness == Readiness::Outranked;
        }
    }

    /// A process that has got to its end is not among them.
    pub fn idle(&self) -> Vec<IdleProcess> {
        let Some(first) = &self.first else { return Vec::new() };
        let statements = statements_by_line(self.stage.speller.model);
        let mut idle = Vec::new();
        for (pid, chances) in self.chances.iter().enumerate() {
            let scene = self.stage.scene(first, Some(pid));
            let Some(own) = scene.snapshot.processes.get(pid) else { continue };
            let name = self.automata.layout.proctypes[own.proctype].clone();
            let process = Process { pid: pid as u32, process: name };
            let of_proctype = self.automata.automata[own.proctype].transitions.clone();
            let leaving = self.automata.transitions[of_proctype].iter();
            let leaving = leaving.filter(|step| step.from == own.point && step.form != Form::End);
            let mut guards = Vec::new();
            for transition in leaving {
                guards.extend(self.guards(&scene, &statements, transition));
            }
            if guards.is_empty() || self.movers.contains(&process) {
                continue;
            }
            guards.extend(self.false_clause(&scene, own.proctype));
            let standing = match chances {
                Chances { can_always_move: true, .. } => Standing::Starved,
                Chances { can_ever_move: true, .. } => Standing::StarvedAtTimes,
                Chances { is_ever_outranked: true, .. } => Standing::Outranked,
                _ if own.is_at_valid_end => Standing::AtValidEnd,
                _ => Standing::Blocked,
            };
            idle.push(IdleProcess { process, standing, guards });
        }
        idle
    }

    /// A `d_step` is one transition, which can start with a choice.
    fn guards(
        &self,
        scene: &Scene<'_, '_>,
        statements: &FxHashMap<u32, NodeId>,
        transition: &Transition,
    ) -> Vec<GuardLine> {
        let Some(id) = statements.get(&transition.line) else { return Vec::new() };
        let node = self.stage.speller.model.code.node(*id);
        let d_steps = [node].into_iter().chain(node.ancestors()).filter(|own| own.is(Kind::DStep));
        let Some(d_step) = d_steps.last() else {
            let is_test = matches!(node.kind(), Kind::Expr | Kind::Send | Kind::Receive);
            let values = if is_test { scene.readings(node) } else { Vec::new() };
            return vec![GuardLine { line: transition.line, form: transition.form, values }];
        };
        let guard = |first: Node<'_>| GuardLine {
            line: line_of(first),
            form: Form::Other,
            values: scene.readings(first),
        };
        first_statements(d_step).into_iter().map(guard).collect()
    }

    /// The `provided` clause of a proctype, if that keeps the process from moving.
    fn false_clause(&self, scene: &Scene<'_, '_>, proctype: usize) -> Option<GuardLine> {
        let process = self.stage.speller.owner(Some(proctype))?;
        let condition = process.child(Kind::Provided)?.subject()?;
        let values = scene.readings(condition);
        let guard = GuardLine { line: line_of(process), form: Form::Other, values };
        (scene.value(condition) == Some(0)).then_some(guard)
    }
}

fn first_statements(holder: Node<'_>) -> Vec<Node<'_>> {
    let first = holder.openers().last().unwrap_or(holder);
    match first.kind() {
        Kind::If | Kind::Do => first.options().flat_map(first_statements).collect(),
        _ => vec![first],
    }
}
