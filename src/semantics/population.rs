//! Which processes can exist beside each other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Action, Flow, Point, StepId};
use super::{Model, Type, can_block, first_statement};
use crate::promela::{Kind, Node, NodeId};

pub struct Population {
    /// The proctypes of which there may be more than one instance, at once or one after the other.
    several: FxHashSet<NodeId>,
    /// If the model starts with one process, that one, and whether others may move before each of its steps.
    founder: Option<(NodeId, Vec<bool>)>,
}

impl Node<'_> {
    /// How many instances of this process the initial state has. In doubt, it has more than one.
    pub fn initial_instances(self) -> i32 {
        match self.child(Kind::Active) {
            Some(active) => match active.subtree().find(|part| part.kind().is_expression()) {
                Some(count) => count.constant_value().unwrap_or(2),
                None => 1,
            },
            None => self.is(Kind::Init).into(),
        }
    }
}

impl Flow<'_> {
    /// Whether the process can get to its end.
    pub fn can_end(&self) -> bool {
        self.steps.iter().any(|step| step.action == Action::End)
    }
}

/// Whether one process can execute this `run` twice, as far as the text tells.
fn may_repeat(run: Node<'_>, has_goto: bool) -> bool {
    has_goto || run.ancestors().any(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
}

/// Whether a `for` makes a small, fixed number of rounds.
fn is_counted(model: &Model, for_loop: Node<'_>) -> bool {
    const MOST_ROUNDS: i32 = 100;
    let operands = Vec::from_iter(for_loop.child(Kind::Range).into_iter().flat_map(Node::operands));
    let [counter, low, high] = operands[..] else { return false };
    let is_small = |bound: Node<'_>| {
        bound.constant_value().is_some_and(|value| (0..=MOST_ROUNDS).contains(&value))
    };
    let Some(variable) = model.variable_of(counter) else { return false };
    let holds_bound =
        Type::of(variable).and_then(Type::range).is_some_and(|range| *range.end() > MOST_ROUNDS);
    let mut targets = for_loop.subtree().skip(1).flat_map(Node::writes);
    is_small(low)
        && is_small(high)
        && holds_bound
        && !variable.is_global()
        && targets.all(|target| model.variable_of(target) != Some(variable))
}

impl Population {
    pub fn of(model: &Model, flows: &[Flow<'_>]) -> Self {
        let mut counts = FxHashMap::default();
        let mut children: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for Flow { process, .. } in flows {
            *counts.entry(process.id).or_insert(0) += process.initial_instances();
            let has_goto = process.has_any(&[Kind::Goto]);
            for run in process.subtree_of(&[Kind::Run]) {
                let Some(child) = model.proctype_of(run) else { continue };
                *counts.entry(child.id).or_insert(0) +=
                    if may_repeat(run, has_goto) { 2 } else { 1 };
                children.entry(process.id).or_default().push(child.id);
            }
        }
        let mut pending =
            Vec::from_iter(counts.iter().filter(|(_, count)| **count > 1).map(|(id, _)| *id));
        let mut several = FxHashSet::default();
        while let Some(process) = pending.pop() {
            if several.insert(process) {
                pending.extend(children.get(&process).into_iter().flatten());
            }
        }
        let initial =
            Vec::from_iter(flows.iter().filter(|flow| flow.process.initial_instances() > 0));
        let founder = match initial[..] {
            [flow] if !several.contains(&flow.process.id) => {
                Some((flow.process.id, in_company(flow)))
            }
            _ => None,
        };
        Self { several, founder }
    }

    pub fn has_several(&self, process: Node<'_>) -> bool {
        self.several.contains(&process.id)
    }

    /// Whether the pid that a `run` gives can depend on the order of the steps.
    pub fn has_racing_runs(&self, flows: &[Flow<'_>]) -> bool {
        let is_late_starter =
            |flow: &&Flow<'_>| runs(flow).any(|id| !self.is_alone(flow.process, id));
        match Vec::from_iter(flows.iter().filter(is_late_starter))[..] {
            [] => false,
            [starter] => {
                let is_mortal = |flow: &Flow<'_>| flow.process != starter.process && flow.can_end();
                self.has_several(starter.process) || flows.iter().any(is_mortal)
            }
            _ => true,
        }
    }

    /// Whether processes may be started without end while others end.
    pub fn may_grow_for_ever(&self, model: &Model, flows: &[Flow<'_>]) -> bool {
        flows.iter().any(|flow| {
            let has_goto = flow.process.has_any(&[Kind::Goto]);
            let is_unbounded = |id: StepId| {
                let mut loops =
                    flow.steps[id].node.subtree().chain(flow.steps[id].node.ancestors());
                self.has_several(flow.process)
                    || has_goto
                    || loops.any(|node| {
                        node.is(Kind::Do) || (node.is(Kind::For) && !is_counted(model, node))
                    })
            };
            runs(flow).any(|id| !self.is_alone(flow.process, id) && is_unbounded(id))
        })
    }

    /// Whether no other process can have moved when this step is taken.
    pub fn is_alone(&self, process: Node<'_>, step: StepId) -> bool {
        self.founder.as_ref().is_some_and(|(founder, late)| *founder == process.id && !late[step])
    }
}

/// Whether a process may have to wait at a point.
fn may_wait(point: &Point<'_>) -> bool {
    let first = first_statement(point.node);
    let condition = first.subject().map(Node::without_parentheses);
    match first.kind() {
        Kind::Expr => !condition.is_some_and(|condition| {
            condition.is(Kind::Run) || condition.constant_value().is_some_and(|value| value != 0)
        }),
        Kind::Send | Kind::Receive => true,
        _ => can_block(first),
    }
}

fn runs<'f>(flow: &'f Flow<'_>) -> impl Iterator<Item = StepId> + 'f {
    (0..flow.steps.len()).filter(|&id| flow.steps[id].nodes().any(|node| node.is(Kind::Run)))
}

/// The steps before which a process that this one has started may move.
fn in_company(flow: &Flow<'_>) -> Vec<bool> {
    let follows_run = flow.spread(runs(flow), |_| true);
    let lets_others_in = |&id: &StepId| {
        let step = flow.steps[id];
        // A rendezvous hands control to the receiver.
        let sends = step.nodes().any(|node| node.is(Kind::Send));
        let may_stop = step.to.is_some_and(|to| may_wait(&flow.points[to]));
        follows_run[id] && (!step.keeps_control || sends || may_stop)
    };
    let last_alone = (0..flow.steps.len()).filter(lets_others_in);
    flow.spread(last_alone.flat_map(|id| flow.successors(id)), |_| true)
}
