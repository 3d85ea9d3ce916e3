//! The steps that Spin takes for local although they are not independent.
//!
//! The reduction takes a local step before those of all other processes, together with all that is
//! merged into it or follows it in an `atomic`. So the first step of such a chain has to count as global
//! if any of the chain is dependent. Merging itself loses a run only where it joins a dependent step
//! to an earlier one that others can also notice.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::locality::{Locality, merged_steps};
use super::{Hazard, Remedy, Watch};
use crate::promela::{Kind, Node};
use crate::semantics::flow::{Action, Flow, Point, Step, StepId};
use crate::semantics::independence::{Dependence, Independence};
use crate::semantics::{LabelKind, Model, has_preemption};

/// A dependent step, and why it is.
type Cause = Rc<(StepId, Dependence)>;

/// What is known of the steps of one process. Each list is by step.
struct Process<'a, 'f> {
    flow: &'f Flow<'a>,
    locality: &'f Locality<'a>,
    watch: Watch,
    looks_for_cycles: bool,
    is_global: Vec<bool>,
    merged: Vec<Option<StepId>>,
    causes: Vec<Option<Cause>>,
}

pub fn hazards<'a>(model: &'a Model, flows: &[Flow<'a>], watch: Watch) -> Vec<Hazard<'a>> {
    let locality = Locality::of(model);
    let independence = Independence::of(model, flows, watch);
    let is_preemptive = has_preemption(&model.code);
    let looks_for_cycles = watch.looks_for_cycles(model);
    let mut found = Vec::new();
    for flow in flows.iter().filter(|flow| flow.process.kind().is_runnable()) {
        let is_global = locality.global_steps(flow);
        let merged = merged_steps(flow, &is_global);
        let causes = causes(flow, &independence, &is_global);
        let process = Process {
            flow,
            locality: &locality,
            watch,
            looks_for_cycles,
            is_global,
            merged,
            causes,
        };
        found.extend(process.wrong_merge(is_preemptive));
        found.extend(process.merged_loop());
        found.extend(process.lost_print());
        // With priorities or `enabled`, Spin does without its reduction anyway.
        if !is_preemptive {
            found.extend(process.wrongly_local());
        }
    }
    found
}

/// Only a step that Spin takes for local needs a cause.
fn causes<'a>(
    flow: &Flow<'a>,
    independence: &Independence<'a, '_>,
    is_global: &[bool],
) -> Vec<Option<Cause>> {
    let of_points =
        Vec::from_iter(flow.points.iter().map(|point| independence.of_point(flow, point)));
    let mut of_source = vec![None; flow.steps.len()];
    for (point, dependence) in
        flow.points.iter().zip(&of_points).filter(|(_, found)| found.is_some())
    {
        point.all_steps().for_each(|id| of_source[id] = dependence.as_ref());
    }
    let cause = |id: StepId| {
        let of_target = flow.steps[id].to.and_then(|to| of_points[to].as_ref());
        let dependence = independence.of_step(flow, id).or(of_target.or(of_source[id]).cloned())?;
        Some(Rc::new((id, dependence)))
    };
    (0..flow.steps.len()).map(|id| if is_global[id] { None } else { cause(id) }).collect()
}

/// Gives each step that has no value that of a step from which `links` lead to it.
fn pass_on<T: Clone>(
    mut values: Vec<Option<T>>,
    links: impl Iterator<Item = (StepId, StepId)>,
) -> Vec<Option<T>> {
    let mut pending = Vec::from_iter((0..values.len()).filter(|&id| values[id].is_some()));
    if pending.is_empty() {
        return values;
    }
    let mut targets = vec![Vec::new(); values.len()];
    links.for_each(|(from, to)| targets[from].push(to));
    while let Some(from) = pending.pop() {
        for &to in &targets[from] {
            if values[to].is_none() {
                values[to] = values[from].clone();
                pending.push(to);
            }
        }
    }
    values
}

fn explain(dependence: &Dependence) -> String {
    match dependence {
        Dependence::Variable(name) => format!("it shares `{name}` with another process or a claim"),
        Dependence::Channel(name) => {
            format!("others can tell when it uses `{name}`, despite `xr` or `xs`")
        }
        Dependence::Readiness(name) => {
            format!("a sender can tell when its process is ready for `{name}`")
        }
        Dependence::Label(name) => format!("the search looks at the label `{name}` beside it"),
        Dependence::Query(text) => format!("another process can change `{text}`"),
        Dependence::Lifetime => "others can tell when a process starts or ends".into(),
        Dependence::Priority => "a priority or `enabled` can tell the state between them".into(),
        Dependence::EmbeddedC => "its C may reach a global".into(),
    }
}

fn is_channel_operation(step: Step<'_>) -> bool {
    let is_one = |node: Node<'_>| {
        matches!(node.kind(), Kind::Send | Kind::Receive | Kind::Poll | Kind::Function)
    };
    step.nodes().any(is_one) || step.walked().is_some()
}

impl<'a> Process<'a, '_> {
    fn merges(&self) -> impl Iterator<Item = (StepId, StepId)> {
        self.merged.iter().enumerate().filter_map(|(id, next)| Some((id, (*next)?)))
    }

    /// The pairs of steps between which no other process may move.
    fn joins(&self) -> impl Iterator<Item = (StepId, StepId)> {
        let atomic = (0..self.flow.steps.len()).filter(|&id| self.flow.steps[id].keeps_control);
        let atomic = atomic.flat_map(|id| self.flow.successors(id).map(move |next| (id, next)));
        atomic.chain(self.merges())
    }

    /// The first place at which merging loses a run. One is enough, as merging is off for all or none.
    fn wrong_merge(&self, is_preemptive: bool) -> Option<Hazard<'a>> {
        let steps = &self.flow.steps;
        let is_noticed = |id: StepId| {
            let starts = || steps[id].nodes().any(|node| node.is(Kind::Run));
            self.is_global[id]
                || self.causes[id].is_some()
                || is_channel_operation(steps[id])
                || starts()
        };
        let noticed = (0..steps.len()).map(|id| is_noticed(id).then_some(()));
        let follows_noticed = pass_on(noticed.collect(), self.joins());
        self.merges().find_map(|(id, next)| {
            let kinds = &self.flow.points[steps[id].to?].kinds;
            let why = if kinds.iter().any(|kind| self.watch.looks_at(*kind)) {
                "the label of that one then lands on a later state".into()
            } else if follows_noticed[id].is_none() {
                return None;
            } else if is_preemptive {
                explain(&Dependence::Priority)
            } else if steps[id].keeps_control {
                return None;
            } else {
                explain(&self.causes[next].as_ref()?.1)
            };
            let cause = format!("Spin merges this step into the one before, but {why}");
            Some(Hazard { node: steps[next].node, cause, remedy: Remedy::NoMerging })
        })
    }

    /// pan refuses a `skip` that leads back to its own point, even if other steps are merged into it.
    fn merged_loop(&self) -> Option<Hazard<'a>> {
        let steps = &self.flow.steps;
        let returns = |&(id, next): &(StepId, StepId)| {
            let chain =
                std::iter::successors(Some(next), |&last| self.merged[last]).take(steps.len());
            let end = chain.last().and_then(|last| steps[last].to);
            end.is_some_and(|end| self.flow.points[end].steps.contains(&id))
        };
        let (skip, _) = self.merges().filter(|&(id, _)| steps[id].is_skip()).find(returns)?;
        let cause =
            "Spin merges a whole round of a loop into this step, which pan then refuses".into();
        Some(Hazard { node: steps[skip].node, cause, remedy: Remedy::NoMerging })
    }

    /// Spin gives equal steps the same code, and does not compare the prints that are merged into them.
    fn lost_print(&self) -> Option<Hazard<'a>> {
        let steps = &self.flow.steps;
        let is_print =
            |id: StepId| steps[id].executes(Kind::Printf) || steps[id].executes(Kind::Printm);
        let can_fail = |id: StepId| {
            is_print(id) && steps[id].nodes().any(|node| node.risky_operands().next().is_some())
        };
        let prints = Vec::from_iter(self.merges().filter(|&(_, next)| can_fail(next)));
        prints.first()?;
        let mut copies: FxHashMap<String, usize> = FxHashMap::default();
        for step in steps.iter().filter(|step| step.action == Action::Execute) {
            *copies.entry(step.node.text()).or_default() += 1;
        }
        let may_have_twin = |id: StepId| {
            is_print(id) || copies.get(&steps[id].node.text()).is_none_or(|count| *count > 1)
        };
        let (_, print) = prints.into_iter().find(|&(id, _)| may_have_twin(id))?;
        let cause = "this print can fail, and Spin may replace it by another".into();
        Some(Hazard { node: steps[print].node, cause, remedy: Remedy::NoCaching })
    }

    /// One hazard for each dependent step that the reduction may take first.
    fn wrongly_local(&self) -> Vec<Hazard<'a>> {
        let causes = pass_on(self.causes.clone(), self.joins().map(|(id, next)| (next, id)));
        let enters_progress = self
            .flow
            .steps
            .iter()
            .map(|step| step.to.filter(|&to| self.is_progress(&self.flow.points[to])));
        let enters_progress =
            pass_on(enters_progress.collect(), self.merges().map(|(id, next)| (next, id)));
        let mut lines: IndexMap<StepId, (&Dependence, Vec<_>)> = IndexMap::new();
        for point in &self.flow.points {
            let is_seen = |id: StepId| {
                self.is_global[id] || enters_progress[id].is_some() || self.touches_label(point, id)
            };
            let is_watched = self.looks_for_cycles && self.locality.has_remote_label(&point.labels);
            if is_watched || self.is_progress(point) || point.all_steps().any(is_seen) {
                continue;
            }
            for id in point.all_steps() {
                let Some((origin, dependence)) = causes[id].as_deref() else { continue };
                let (_, lines) = lines.entry(*origin).or_insert((dependence, Vec::new()));
                lines.extend(self.flow.steps[id].lines());
            }
        }
        lines.sort_by_key(|&origin, _| self.flow.steps[origin].node.id);
        let hazard = |(origin, (dependence, lines)): (StepId, _)| Hazard {
            node: self.flow.steps[origin].node,
            cause: format!("Spin takes this step for local, but {}", explain(dependence)),
            remedy: Remedy::Share(lines),
        };
        lines.into_iter().map(hazard).collect()
    }

    /// In a search for non-progress cycles, pan takes no step first at or in front of such a point.
    fn is_progress(&self, point: &Point<'_>) -> bool {
        self.watch.looks_at(LabelKind::Progress) && point.kinds.contains(&LabelKind::Progress)
    }

    /// Spin sees a label of a `P@L` on a statement itself or on the next one, except for a `d_step`.
    fn touches_label(&self, point: &Point<'_>, id: StepId) -> bool {
        let step = self.flow.steps[id];
        let is_own = point.is_simple
            && point.steps.contains(&id)
            && self.locality.has_remote_label(&point.labels);
        let is_next =
            step.to.is_some_and(|to| self.locality.has_remote_label(&self.flow.points[to].labels));
        (is_own || is_next) && !step.node.is(Kind::DStep)
    }
}
