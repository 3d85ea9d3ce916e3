//! Whether the order of a step and the steps of other processes can matter.
//!
//! It speaks only of the steps that Spin may take for local. So it leaves out the statements that Spin
//! always takes for global, such as a send without `xs`. No expression is always global to Spin, as it
//! does not look into an index or into the arguments of a `run`.

mod channels;
mod variables;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::flow::{Action, Flow, Point, StepId};
use super::population::Population;
use super::{LabelKind, Model};
use crate::promela::{Kind, Node, NodeId, sym};
use channels::ChannelUses;
use variables::VariableUses;

/// What a search looks at, besides the assertions and the end states.
#[derive(Clone, Copy)]
pub enum Watch {
    /// All that any search of the model may look at, apart from fairness.
    Everything,
    Search {
        claim: Option<NodeId>,
        is_fair: bool,
        cycles: Option<LabelKind>,
    },
}

impl Watch {
    /// Whether this process or claim takes part in the search.
    pub fn includes(self, unit: Node<'_>) -> bool {
        match (unit.kind(), self) {
            (Kind::Never | Kind::Ltl, Self::Search { claim, .. }) => claim == Some(unit.id),
            (kind, _) => kind == Kind::Ltl || kind.is_process(),
        }
    }

    pub fn looks_at(self, kind: LabelKind) -> bool {
        match self {
            Self::Everything => true,
            Self::Search { claim, cycles, .. } => match kind {
                LabelKind::End => claim.is_none(),
                _ => cycles == Some(kind),
            },
        }
    }

    /// Whether pan is started with `-a` or `-l`, and follows that. It ignores `-a` if nothing has an
    /// `accept` label. The claim of a formula has one, and users give `-a` for that.
    pub fn looks_for_cycles(self, model: &Model) -> bool {
        let root = model.code.root();
        let has_formula = root.children().any(|unit| unit.is(Kind::Ltl) && self.includes(unit));
        match self {
            Self::Search { cycles: None, .. } => false,
            Self::Search { cycles: Some(LabelKind::Progress), .. } => true,
            _ => has_formula || root.first_label(LabelKind::Accept).is_some(),
        }
    }

    pub fn is_fair(self) -> bool {
        matches!(self, Self::Search { is_fair: true, .. })
    }
}

/// Why a step is not independent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// Another process or a claim uses the variable of this name, and one of the two writes it.
    Variable(String),
    /// It uses a channel under `xr` or `xs`, and someone can tell when.
    Channel(String),
    /// It makes its process ready for a rendezvous, and the sender does something else until then.
    Readiness(String),
    /// It enters or leaves a point with this label.
    Label(String),
    /// It asks this about other processes or about a channel, in a place where Spin does not look.
    Query(String),
    /// It starts or ends a process, and that shows in a pid or in the life of a channel.
    Lifetime,
    Priority,
    /// Its embedded C may touch anything.
    EmbeddedC,
}

pub struct Independence<'a, 'f> {
    model: &'a Model,
    flows: &'f [Flow<'a>],
    watch: Watch,
    population: Population,
    /// Most steps that Spin takes for local have only locals, and do not need this.
    variables: OnceCell<VariableUses<'a>>,
    unused: Rc<FxHashSet<NodeId>>,
    channels: ChannelUses<'a>,
    /// The labels that a `P@L` of the search names.
    labels: FxHashSet<NodeId>,
    /// The proctypes whose first instance a `P@L` means, while that can change.
    anonymous: FxHashSet<NodeId>,
    /// Whether the model can tell when any process starts or ends, by a pid or by their number.
    are_pids_seen: bool,
}

impl<'a, 'f> Independence<'a, 'f> {
    pub fn of(model: &'a Model, flows: &'f [Flow<'a>], watch: Watch) -> Self {
        Self::ignoring(model, flows, watch, FxHashSet::default())
    }

    /// `unused` are references whose reading or writing the search cannot depend on.
    pub fn ignoring(
        model: &'a Model,
        flows: &'f [Flow<'a>],
        watch: Watch,
        unused: FxHashSet<NodeId>,
    ) -> Self {
        let population = Population::of(model, flows);
        let units = model.code.root().children().filter(|unit| watch.includes(*unit));
        let mut labels = FxHashSet::default();
        let mut anonymous = FxHashSet::default();
        for remote in units.flat_map(|unit| unit.subtree_of(&[Kind::Remote])) {
            labels.extend(model.definition(remote).map(|label| label.id));
            let has_pid = remote.subject().is_some_and(|process| process.is(Kind::Index));
            let process =
                model.proctype_of(remote).filter(|process| population.has_several(*process));
            anonymous.extend(process.filter(|_| !has_pid).map(|process| process.id));
        }
        let channels = ChannelUses::of(model, flows, &population, watch);
        let has_racing_runs = population.has_racing_runs(flows);
        let are_pids_seen = model.code.pid_readers().any(|reader| match reader.keyword() {
            sym::PROCESS_COUNT => !waits_to_be_last(reader),
            _ => has_racing_runs,
        });
        Self {
            model,
            flows,
            watch,
            population,
            variables: OnceCell::new(),
            unused: unused.into(),
            channels,
            labels,
            anonymous,
            are_pids_seen,
        }
    }

    fn variables(&self) -> &VariableUses<'a> {
        self.variables.get_or_init(|| {
            VariableUses::of(
                self.model,
                self.flows,
                &self.population,
                self.watch,
                self.unused.clone(),
            )
        })
    }

    fn variable_conflict(&self, flow: &Flow<'a>, id: StepId, is_alone: bool) -> Option<Dependence> {
        let may_share = |node: Node<'a>| match node.kind() {
            Kind::Var => self.model.variable_of(node).is_some_and(Node::is_global),
            kind => matches!(kind, Kind::CCode | Kind::CExpr | Kind::Run),
        };
        let step = Some(flow.steps[id]).filter(|step| step.nodes().any(may_share))?;
        self.variables().conflict(flow.process, step, is_alone)
    }

    /// Whether a global is private to one process, or constant once there are several.
    pub fn is_unshared(&self, decl: Node<'a>) -> bool {
        self.variables().is_unshared(decl)
    }

    /// Why others can tell that a process is at this point. No step into it or out of it is independent.
    pub fn of_point(&self, flow: &Flow<'a>, point: &Point<'a>) -> Option<Dependence> {
        let label = self.watched_label(point).map(Dependence::Label);
        label.or_else(|| self.channels.readiness(flow, point))
    }

    /// Why what the step does is not independent of all other processes and of the claim.
    pub fn of_step(&self, flow: &Flow<'a>, id: StepId) -> Option<Dependence> {
        let step = flow.steps[id];
        let is_alone = self.population.is_alone(flow.process, id);
        let is_priority =
            |node: Node<'_>| node.is(Kind::Var) && node.keyword() == sym::OWN_PRIORITY;
        if step.nodes().any(is_priority) {
            return Some(Dependence::Priority);
        }
        // A process can end only when all younger ones have. That one ends early takes no run from the older.
        let is_end_seen =
            self.is_lifetime_seen(flow.process) || self.channels.is_mortal_owner(flow.process);
        if step.action == Action::End && is_end_seen && !is_alone {
            return Some(Dependence::Lifetime);
        }
        let runs = step.nodes().filter(|node| node.is(Kind::Run));
        let mut children = runs.filter_map(|run| self.model.proctype_of(run));
        let query = step.nodes().find(|&node| !is_alone && is_query(node) && is_overlooked(node));
        let is_fixed = |reference| self.variables().is_fixed(reference);
        query
            .map(|query| Dependence::Query(query.text()))
            .or_else(|| children.find_map(|child| self.of_start(child, is_alone)))
            .or_else(|| self.variable_conflict(flow, id, is_alone))
            .or_else(|| self.channels.conflict(flow, id, &is_fixed).filter(|_| !is_alone))
    }

    /// The new process appears at its first point, and keeps all older ones from ending.
    fn of_start(&self, child: Node<'a>, is_alone: bool) -> Option<Dependence> {
        if is_alone {
            return None;
        }
        if self.is_lifetime_seen(child) || self.channels.has_mortal_owner() {
            return Some(Dependence::Lifetime);
        }
        if let Some(query) = child.start_nodes().find(|&node| is_query(node)) {
            return Some(Dependence::Query(query.text()));
        }
        let position = self.flows.binary_search_by_key(&child.id, |flow| flow.process.id).ok()?;
        let flow = &self.flows[position];
        self.of_point(flow, &flow.points[0])
    }

    fn is_lifetime_seen(&self, process: Node<'_>) -> bool {
        self.are_pids_seen || self.anonymous.contains(&process.id)
    }

    fn watched_label(&self, point: &Point<'_>) -> Option<String> {
        if let Some(label) = point.labels.iter().find(|label| self.labels.contains(&label.id)) {
            return Some(label.name_text());
        }
        let is_progress = point.kinds.contains(&LabelKind::Progress);
        (is_progress && self.watch.looks_at(LabelKind::Progress)).then(|| "progress".into())
    }
}

/// Whether the value of a node depends on more than the variables in it.
pub fn is_query(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Function | Kind::Poll | Kind::Remote => true,
        Kind::Const => matches!(node.keyword(), sym::TIMEOUT | sym::NP),
        Kind::Var => matches!(node.keyword(), sym::PROCESS_COUNT | sym::LAST_PID),
        _ => false,
    }
}

fn is_overlooked(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| matches!(outer.kind(), Kind::Index | Kind::Run | Kind::Values))
}

/// Whether `_nr_pr` stands in the statement `_nr_pr == 1`, at which a process only waits. Once that
/// is true, no other process is left to change it.
pub fn waits_to_be_last(count: Node<'_>) -> bool {
    let Some(statement) = count.ancestors().find(|outer| outer.kind().is_step()) else {
        return false;
    };
    let Some(test) = statement.subject().map(Node::without_parentheses) else { return false };
    let is_comparison = test.is(Kind::Binary) && test.operator() == sym::SAME;
    let is_with_one = test.operands().any(|operand| operand.constant_value() == Some(1));
    let has_alternative =
        statement.ancestors().any(|outer| matches!(outer.kind(), Kind::Option | Kind::Unless));
    statement.is(Kind::Expr)
        && count.parent() == Some(test)
        && is_comparison
        && is_with_one
        && !has_alternative
}
