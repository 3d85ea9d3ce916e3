//! Rewrites the text of a listing by a plan, for those who run Spin themselves.
//!
//! ```text
//! t = count ;;                     atomic { t = count ;;
//! t = t + 1 ;;                     t = t + 1 } ;;
//! count = t ;;                     atomic { count = t ;;
//! rounds++ ;;                      _ = 0; t = 0 } ;;
//! ```
//!
//! Each line keeps its place. Spin's own optimisations are wrong about some models, and a rewrite could
//! make one of those. So the result is read again, and if it has a new hazard, less is rewritten.

use std::collections::BTreeSet;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Plan, Rewrite};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::flow::{Flow, PointId, StepId};
use crate::semantics::{Model, Rendezvous, Type, Watch, hazards};
use crate::trace::Listing;

/// Spin refuses to merge more than 256 assignments into one step.
const MOST_ASSIGNMENTS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Each step stays one step, and no `atomic` is added, as pan misses fair cycles through those.
    EverySearch,
    UnfairSearches,
}

/// The new text, and the rewrites that it has. The error says why there can be none.
pub fn rewritten(listing: &[u8], purpose: Purpose) -> Result<(Vec<u8>, Vec<Rewrite>), String> {
    let model = Listing::read_model(listing).map_err(|error| error.message)?;
    let asks_for_steps = |node: Node<'_>| {
        node.is(Kind::Function) && matches!(node.keyword(), sym::PC_VALUE | sym::ENABLED)
    };
    if model.code.root().subtree().any(asks_for_steps) {
        return Err("`pc_value` or `enabled` can tell its statements from others".into());
    }
    let plan = Plan::of(&model, Watch::Everything)?;
    let known_hazards = count_hazards(&model);
    let mut allowed = vec![Rewrite::Drop, Rewrite::Reset];
    if purpose == Purpose::UnfairSearches && plan.joins.is_some() {
        allowed.extend([Rewrite::Join, Rewrite::Private]);
    }
    while !allowed.is_empty() {
        let mut editor = Editor {
            plan: &plan,
            allowed: &allowed,
            edits: Vec::new(),
            done: BTreeSet::new(),
            unread: BTreeSet::new(),
        };
        editor.rewrite();
        let text = editor.edited_text();
        if Listing::read_model(&text).is_ok_and(|new| count_hazards(&new) <= known_hazards) {
            return Ok((text, editor.done.into_iter().collect()));
        }
        allowed.pop();
    }
    Ok((listing.to_vec(), Vec::new()))
}

fn count_hazards(model: &Model) -> usize {
    hazards(model, &[Watch::Everything]).concat().len()
}

struct Editor<'a, 'p> {
    plan: &'p Plan<'a>,
    allowed: &'p [Rewrite],
    /// Each puts a text in place of a range of the listing.
    edits: Vec<(Range<usize>, String)>,
    done: BTreeSet<Rewrite>,
    /// These globals have lost a statement that reads them.
    unread: BTreeSet<NodeId>,
}

/// One process, with the steps and points of its statements.
struct Process<'a, 'p> {
    position: usize,
    flow: &'p Flow<'a>,
    steps: FxHashMap<NodeId, Vec<StepId>>,
    /// This is by step.
    sources: Vec<Vec<PointId>>,
}

impl<'a, 'p> Process<'a, 'p> {
    fn new(position: usize, flow: &'p Flow<'a>) -> Self {
        let mut steps = FxHashMap::<_, Vec<_>>::default();
        for (id, step) in flow.steps.iter().enumerate() {
            steps.entry(step.node.id).or_default().push(id);
        }
        let mut sources = vec![Vec::new(); flow.steps.len()];
        for (id, point) in flow.points.iter().enumerate() {
            point.all_steps().for_each(|step| sources[step].push(id));
        }
        Self { position, flow, steps, sources }
    }

    fn steps_in(&self, statement: Node<'_>) -> impl Iterator<Item = StepId> {
        statement.subtree().filter_map(|node| self.steps.get(&node.id)).flatten().copied()
    }

    fn points_before(&self, statement: Node<'_>) -> impl Iterator<Item = PointId> {
        self.steps_in(statement).flat_map(|step| &self.sources[step]).copied()
    }

    /// The point after a statement without jumps. There is none if it never ends.
    fn point_after(&self, statement: Node<'_>) -> Option<PointId> {
        let mut targets = self.steps_in(statement).filter_map(|step| self.flow.steps[step].to);
        let is_simple = !statement.kind().is_scoped() && !statement.is(Kind::Call);
        targets.find(|to| is_simple || !statement.ids().contains(&self.flow.points[*to].node.id.0))
    }
}

fn is_assignment(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Assign | Kind::Decl | Kind::Receive)
}

/// Whether a statement means the same inside new braces, and ends in one place.
fn can_be_wrapped(statement: Node<'_>) -> bool {
    let is_inner_label = |node: Node<'_>| node.is(Kind::Label) && node.parent() != Some(statement);
    let is_known_outside = |node: Node<'_>| {
        node.is(Kind::Decl) && crate::semantics::scope_end(node) > statement.range().end
    };
    let is_in_the_way = |node: Node<'_>| {
        matches!(node.kind(), Kind::Goto | Kind::Unless | Kind::Xr | Kind::Xs | Kind::Empty)
            || node.breaks_out_of(statement)
            || is_inner_label(node)
            || is_known_outside(node)
    };
    !statement.is(Kind::Else) && !statement.subtree().any(is_in_the_way)
}

impl<'a> Editor<'a, '_> {
    fn allows(&self, rewrite: Rewrite) -> bool {
        self.allowed.contains(&rewrite)
    }

    fn rewrite(&mut self) {
        let plan = self.plan;
        for (position, flow) in plan.flows.iter().enumerate() {
            for assignment in flow.process.subtree_of(&[Kind::Assign]) {
                self.drop_if_unused(assignment);
            }
            if self.allows(Rewrite::Reset) {
                self.rewrite_sequences(&Process::new(position, flow), flow.process);
            }
        }
        if self.allows(Rewrite::Private) {
            for unit in plan.model.code.root().children().filter(|unit| unit.is(Kind::Declaration))
            {
                self.declare_local(unit);
            }
        }
    }

    fn is_unused(&self, assignment: Node<'a>) -> bool {
        let unused = &self.plan.liveness.unused_references;
        let model = self.plan.model;
        assignment.subject().is_some_and(|target| unused.contains(&target.id))
            && !assignment.operands().skip(1).any(|value| model.has_risk(value))
    }

    /// A bad index must still fail. And `skip` would not do, as pan refuses `do :: skip od`.
    fn drop_if_unused(&mut self, assignment: Node<'a>) {
        let Some(target) = assignment.subject().filter(|_| self.is_unused(assignment)) else {
            return;
        };
        if !self.plan.model.has_risk(target) {
            self.edits.push((assignment.bytes(), "_ = 0".into()));
        } else if self.plan.model.definition(target).is_some_and(takes_zero) {
            self.edits.push((target.bytes().end..assignment.bytes().end, " = 0".into()));
        } else {
            return;
        }
        self.done.insert(Rewrite::Drop);
        let read =
            assignment.reads().into_iter().filter_map(|read| self.plan.model.variable_of(read));
        let is_number =
            |decl: &Node<'_>| !matches!(Type::of(*decl), Some(Type::Chan | Type::Structure));
        self.unread
            .extend(read.filter(|decl| decl.is_global()).filter(is_number).map(|decl| decl.id));
    }

    /// Makes a group of each statement that can lead one, and of the independent ones after it.
    fn rewrite_sequences(&mut self, process: &Process<'a, '_>, holder: Node<'a>) {
        let statements = Vec::from_iter(holder.steps());
        let mut next = 0;
        while let Some(&first) = statements.get(next) {
            let start = next;
            next += 1;
            if !self.can_lead(process, first) {
                self.enter(process, first);
                continue;
            }
            let mut assignments = first.subtree().filter(|node| is_assignment(*node)).count();
            while let Some(&follower) =
                statements.get(next).filter(|own| self.can_follow(process, **own))
            {
                assignments += follower.subtree().filter(|node| is_assignment(*node)).count();
                if assignments > MOST_ASSIGNMENTS / 2 {
                    break;
                }
                next += 1;
            }
            if assignments <= MOST_ASSIGNMENTS / 2 || next > start + 1 {
                // An `else` cannot reset anything itself.
                let unreset = statements[..start].last().filter(|before| before.is(Kind::Else));
                self.wrap(process, &statements[start..next], unreset.copied());
            }
        }
    }

    /// Escapes can be taken between any two steps, and an `atomic` is one step already.
    fn enter(&mut self, process: &Process<'a, '_>, statement: Node<'a>) {
        match statement.kind() {
            Kind::If | Kind::Do => {
                statement.options().for_each(|option| self.rewrite_sequences(process, option));
            }
            Kind::Block | Kind::Call | Kind::For => self.rewrite_sequences(process, statement),
            _ => {}
        }
    }

    fn can_lead(&self, process: &Process<'a, '_>, statement: Node<'a>) -> bool {
        let uses_channel = |node: Node<'_>| matches!(node.kind(), Kind::Send | Kind::Receive);
        let has_channel_claims =
            || process.flow.process.leading().any(|step| !step.is(Kind::Declaration));
        let may_hand_over = |node: Node<'a>| {
            let channel = node.subject().and_then(|channel| self.plan.model.definition(channel));
            let kind =
                |decl| self.plan.model.channels().rendezvous(decl, Rendezvous::of_declaration);
            node.is(Kind::Send) && channel.map(kind) != Some(Rendezvous::Never)
        };
        let is_of_its_kind = match statement.kind() {
            Kind::Assign | Kind::Assert | Kind::Printf | Kind::Printm => true,
            Kind::Expr => !statement.has_any(&[Kind::Run]),
            Kind::Send | Kind::Receive | Kind::Atomic | Kind::DStep => self.allows(Rewrite::Join),
            _ => false,
        };
        let is_labelled_guard = statement.labels().next().is_some() && statement.is_guard();
        // Spin refuses a remote reference in a `d_step`.
        let is_remote = statement.has_any(&[Kind::Remote]);
        is_of_its_kind
            && (!is_remote || self.allows(Rewrite::Join))
            && !is_labelled_guard
            && can_be_wrapped(statement)
            && !statement.subtree().any(may_hand_over)
            && !(statement.subtree().any(uses_channel) && has_channel_claims())
    }

    fn can_follow(&self, process: &Process<'a, '_>, statement: Node<'a>) -> bool {
        let Some(joins) = self.plan.joins.as_ref().filter(|_| self.allows(Rewrite::Join)) else {
            return false;
        };
        let is_joined = |point: PointId| joins[process.position].is_joined[point];
        let has_loop = |node: Node<'_>| matches!(node.kind(), Kind::Do | Kind::For | Kind::Select);
        statement.labels().next().is_none()
            && can_be_wrapped(statement)
            && !statement.subtree().any(has_loop)
            && process.points_before(statement).all(is_joined)
    }

    /// The assignments of 0 to the locals that are dead after a group, and may have a value there.
    fn resets(
        &self,
        process: &Process<'a, '_>,
        group: &[Node<'a>],
        before: Option<Node<'a>>,
    ) -> Vec<String> {
        let Plan { model, cells, liveness, .. } = self.plan;
        let last = group[group.len() - 1];
        let Some(after) = process.point_after(last) else { return Vec::new() };
        let live = &liveness.live[process.position];
        let mut valued = FixedBitSet::with_capacity(cells.list.len());
        for &statement in before.iter().chain(group) {
            process.points_before(statement).for_each(|point| valued.union_with(&live[point]));
            let writers =
                statement.subtree().filter(|node| !node.is(Kind::Assign) || !self.is_unused(*node));
            valued.extend(cells.read_by(writers.flat_map(Node::writes)));
        }
        valued.difference_with(&live[after]);
        valued.difference_with(&liveness.observed);
        let mut resets = Vec::new();
        for cell in valued.ones().map(|id| &cells.list[id]).take(MOST_ASSIGNMENTS / 2) {
            let variable = cell.variable();
            let known = variable
                .name()
                .and_then(|name| model.names().variable(name, last, last.range().end - 1));
            let is_in_scope = known == Some(variable) && !last.ids().contains(&variable.id.0);
            if !variable.is_global()
                && is_in_scope
                && cell.is_one_scalar()
                && takes_zero(cell.scalar())
            {
                resets.push(format!("; {} = 0", cell.text()));
            }
        }
        resets
    }

    fn wrap(&mut self, process: &Process<'a, '_>, group: &[Node<'a>], before: Option<Node<'a>>) {
        let resets = self.resets(process, group, before).concat();
        if group.len() == 1 && resets.is_empty() {
            return;
        }
        if group.len() > 1 {
            self.done.insert(Rewrite::Join);
        }
        if !resets.is_empty() {
            self.done.insert(Rewrite::Reset);
        }
        // Spin refuses a jump to a `d_step`, but not one to braces around it.
        let (opening, closing) =
            if self.allows(Rewrite::Join) { ("atomic { ", " }") } else { ("{ d_step { ", " } }") };
        let start = group[0].bytes().start;
        let end = group[group.len() - 1].bytes().end;
        self.edits.push((start..start, opening.into()));
        self.edits.push((end..end, resets + closing));
    }

    /// Spin takes a step for local if all its globals are declared `local`.
    fn declare_local(&mut self, declaration: Node<'a>) {
        let mut variables = declaration.children().filter(|child| child.is(Kind::Decl));
        let is_plain = declaration
            .child(Kind::Type)
            .is_some_and(|own| own.range().start == declaration.range().start);
        let is_unshared = |decl: Node<'a>| {
            let is_used =
                self.plan.cells.of_variable(decl).any(|cell| self.plan.liveness.used[cell]);
            is_used && Type::of(decl) != Some(Type::Chan) && self.plan.unshared.contains(&decl)
        };
        if is_plain && variables.all(is_unshared) {
            let start = declaration.bytes().start;
            self.edits.push((start..start, "local ".into()));
            self.done.insert(Rewrite::Private);
        }
    }

    /// Spin makes a plain variable of C of a global that nothing reads, whose name can clash with one of
    /// pan's. So a process that is never started reads those.
    fn edited_text(&mut self) -> Vec<u8> {
        let code = &self.plan.model.code;
        let mut text = code.edited(&mut self.edits);
        let read = |decl: Node<'_>| {
            let index = if decl.child(Kind::Size).is_some() { "[0]" } else { "" };
            format!("({}{index})", decl.name_text())
        };
        let reads = Vec::from_iter(self.unread.iter().map(|id| read(code.node(*id))));
        if !reads.is_empty() {
            let reader = format!("proctype weave_reader() {{ {} }}\n", reads.join("; "));
            text.extend_from_slice(reader.as_bytes());
        }
        text
    }
}

/// Spin refuses a number for a channel, and for an `mtype` with a name.
fn takes_zero(decl: Node<'_>) -> bool {
    !matches!(Type::of(decl), Some(Type::Chan | Type::Mtype | Type::Structure) | None)
}
