//! The points at which a process need not wait for the others.
//!
//! If all steps from a point are independent, taking one of them before any other process moves loses no
//! run that the search can tell from the rest. So the step into that point can keep control, and no state
//! is stored there. Each loop keeps one point that is stored, or it would hide the other processes.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::promela::{Kind, Node, sym};
use crate::semantics::flow::{Action, Flow, Point, PointId, Step, StepId};
use crate::semantics::{Independence, LabelKind, Merging, Model, Watch, is_query, offers_choice};

/// Ways that part and meet again are each searched anew while no state is stored.
const MOST_WAYS: usize = 16;

/// Both lists are by point.
pub struct Joins {
    /// All that the process can do from here, before it next gives up control, is independent.
    pub is_independent: Vec<bool>,
    /// A step into this point keeps control.
    pub is_joined: Vec<bool>,
}

pub fn find<'a>(
    model: &'a Model,
    flows: &[Flow<'a>],
    independence: &Independence<'a, '_>,
    watch: Watch,
) -> Vec<Joins> {
    let merging = Merging::of(model);
    let is_claim = |unit: Node<'_>| matches!(unit.kind(), Kind::Ltl | Kind::Never);
    let has_claim = model.code.root().children().any(|unit| is_claim(unit) && watch.includes(unit));
    let of_flow = |flow| {
        let followers = merging.followers(flow);
        let is_independent = independent_points(model, flow, independence, watch, &followers);
        // A claim may refuse to follow the step before, and this one then never gets to fail.
        let must_wait = |id: StepId| {
            may_not_end(flow, flow.steps[id]) || (has_claim && can_fail(model, flow.steps[id]))
        };
        let mut is_joined = points_without(flow, &followers, must_wait);
        is_joined.iter_mut().zip(&is_independent).for_each(|(joined, own)| *joined &= own);
        cut_loops(flow, &mut is_joined);
        limit_ways(flow, &mut is_joined);
        Joins { is_independent, is_joined }
    };
    flows.iter().map(of_flow).collect()
}

/// Whether a step may be part of a loop inside an `atomic` or a `d_step`, which would hide the state before.
fn may_not_end(flow: &Flow<'_>, step: Step<'_>) -> bool {
    let loops_inside = step.nodes().any(|node| matches!(node.kind(), Kind::Do | Kind::Goto));
    let may_lead_back = |to: PointId| {
        let node = flow.points[to].node;
        node.is(Kind::Do) || node.labels().next().is_some()
    };
    loops_inside || (step.keeps_control && step.to.is_some_and(may_lead_back))
}

fn can_fail(model: &Model, step: Step<'_>) -> bool {
    let is_doubtful = |node: Node<'_>| node.is(Kind::Assert) || model.is_risky(node);
    // A `d_step` fails if it blocks in the middle.
    step.node.is(Kind::DStep) || step.nodes().any(is_doubtful)
}

/// Whether a step touches more than variables. `Independence` leaves those steps to Spin.
fn reaches_out(model: &Model, step: Step<'_>) -> bool {
    let is_outside = |node: Node<'_>| match node.kind() {
        Kind::Send | Kind::Receive | Kind::Run | Kind::SetPriority | Kind::Channel => true,
        Kind::For => model.walks_channel(node),
        Kind::Var => is_query(node) || node.keyword() == sym::OWN_PRIORITY,
        _ => is_query(node),
    };
    step.action == Action::End || model.walks_channel(step.node) || step.nodes().any(is_outside)
}

fn independent_points<'a>(
    model: &'a Model,
    flow: &Flow<'a>,
    independence: &Independence<'a, '_>,
    watch: Watch,
    followers: &[Option<StepId>],
) -> Vec<bool> {
    let is_visible = |point: &Point<'a>| {
        let is_accepting =
            point.kinds.contains(&LabelKind::Accept) && watch.looks_at(LabelKind::Accept);
        is_accepting || independence.of_point(flow, point).is_some()
    };
    let visible = Vec::from_iter(flow.points.iter().map(is_visible));
    let is_dependent = |id: StepId| {
        let step = flow.steps[id];
        reaches_out(model, step)
            || step.to.is_some_and(|to| visible[to])
            || independence.of_step(flow, id).is_some()
    };
    let mut points = points_without(flow, followers, is_dependent);
    points.iter_mut().zip(&visible).for_each(|(point, is_visible)| *point &= !is_visible);
    points
}

/// For each point, whether no step that `is_bad` can be taken from there before the process gives up
/// control. It keeps control inside an `atomic`, and where Spin merges steps.
fn points_without(
    flow: &Flow<'_>,
    followers: &[Option<StepId>],
    is_bad: impl Fn(StepId) -> bool,
) -> Vec<bool> {
    let mut leaders = vec![Vec::new(); flow.steps.len()];
    for (id, step) in flow.steps.iter().enumerate() {
        let atomic = flow.successors(id).filter(|_| step.keeps_control);
        for next in atomic.chain(followers[id]) {
            leaders[next].push(id);
        }
    }
    let mut leads_to_bad = Vec::from_iter((0..flow.steps.len()).map(is_bad));
    let mut pending = Vec::from_iter((0..flow.steps.len()).filter(|id| leads_to_bad[*id]));
    while let Some(id) = pending.pop() {
        for &leader in &leaders[id] {
            if !std::mem::replace(&mut leads_to_bad[leader], true) {
                pending.push(leader);
            }
        }
    }
    flow.points.iter().map(|point| point.all_steps().all(|id| !leads_to_bad[id])).collect()
}

/// The points that each step from `point` leads to, and whether it keeps control without any join.
fn exits<'f>(flow: &'f Flow<'_>, point: PointId) -> impl Iterator<Item = (PointId, bool)> + 'f {
    let steps = flow.points[point].all_steps().map(|id| flow.steps[id]);
    steps.filter_map(|step| Some((step.to?, step.keeps_control)))
}

/// The groups of points among which a process can go round without giving up control. A point that is
/// on no such cycle is a group by itself. Each group comes after those that it leads to.
fn rounds(flow: &Flow<'_>, is_joined: &[bool]) -> Vec<Vec<PointId>> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in &flow.points {
        graph.add_node(());
    }
    for from in 0..flow.points.len() {
        for (to, keeps_control) in exits(flow, from) {
            if keeps_control || is_joined[to] {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
    }
    let groups = kosaraju_scc(&graph).into_iter();
    groups.map(|group| group.into_iter().map(NodeIndex::index).collect()).collect()
}

/// Leaves no cycle on which a process keeps control only because of a join. The head of a loop is the
/// best place to cut. Spin may merge past any other point, so a cycle of jumps loses all its joins.
fn cut_loops(flow: &Flow<'_>, is_joined: &mut [bool]) {
    let is_head = |point: &Point<'_>| {
        !point.is_simple && matches!(point.node.kind(), Kind::Do | Kind::For | Kind::Select)
    };
    cut_cycles(flow, is_joined, is_head);
    cut_cycles(flow, is_joined, |_| true);
}

fn cut_cycles(flow: &Flow<'_>, is_joined: &mut [bool], may_cut: impl Fn(&Point<'_>) -> bool) {
    for mut group in rounds(flow, is_joined) {
        group.sort_unstable();
        for (to, keeps_control) in group.iter().flat_map(|from| exits(flow, *from)) {
            if !keeps_control && group.binary_search(&to).is_ok() && may_cut(&flow.points[to]) {
                is_joined[to] = false;
            }
        }
    }
}

/// Whether the values of the variables leave at most one step open at this point.
fn is_determined(point: &Point<'_>) -> bool {
    let has_plain_options = point.node.options().count() == point.steps.len();
    point.all_steps().count() == 1
        || point.node.is(Kind::For)
        || (has_plain_options && point.escapes.is_empty() && !offers_choice(point.node))
}

/// Has a state stored wherever too many ways lead on from one.
fn limit_ways(flow: &Flow<'_>, is_joined: &mut [bool]) {
    let mut ways = vec![1; flow.points.len()];
    for point in rounds(flow, is_joined).into_iter().flatten() {
        let onward = exits(flow, point)
            .map(|(to, keeps_control)| if keeps_control || is_joined[to] { ways[to] } else { 1 });
        let count = if is_determined(&flow.points[point]) {
            onward.max().unwrap_or(1)
        } else {
            onward.sum()
        };
        ways[point] = count.min(MOST_WAYS + 1);
        is_joined[point] &= count <= MOST_WAYS;
    }
}
