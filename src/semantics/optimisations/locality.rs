//! Which steps Spin takes for local, and which it merges. This follows `has_global` in its `pangen2.c`
//! and `eligible` in its `pangen5.c`. In doubt a step is local and merges, as that is the side on which
//! Spin can be wrong.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::promela::{Class, Kind, Node, NodeId, sym};
use crate::semantics::Model;
use crate::semantics::flow::{Action, Flow, Step, StepId};

pub struct Locality<'a> {
    model: &'a Model,
    /// The variables that an `xs` or an `xr` names. Spin marks the name, whichever process uses it.
    claimed: FxHashSet<(Kind, NodeId)>,
    /// The labels that a `P@L` names.
    remote_labels: FxHashSet<NodeId>,
}

impl<'a> Locality<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut locality =
            Self { model, claimed: FxHashSet::default(), remote_labels: FxHashSet::default() };
        for node in model.code.root().subtree_of(&[Kind::Xr, Kind::Xs, Kind::Remote]) {
            match node.kind() {
                Kind::Xr | Kind::Xs => {
                    let variables =
                        node.operands().filter_map(|channel| model.variable_of(channel));
                    locality.claimed.extend(variables.map(|decl| (node.kind(), decl.id)));
                }
                Kind::Remote => {
                    locality.remote_labels.extend(model.definition(node).map(|label| label.id))
                }
                _ => {}
            }
        }
        locality
    }

    pub fn has_remote_label(&self, labels: &[Node<'_>]) -> bool {
        labels.iter().any(|label| self.remote_labels.contains(&label.id))
    }

    fn is_claimed(&self, operation: Node<'a>, claims: &[Kind]) -> bool {
        let decl = operation.subject().and_then(|channel| self.model.variable_of(channel));
        decl.is_some_and(|decl| {
            claims.iter().all(|&claim| self.claimed.contains(&(claim, decl.id)))
        })
    }

    /// Spin looks neither at indices nor at the arguments of `run`.
    fn is_global(&self, node: Node<'a>) -> bool {
        let has_global_field = || node.operands().skip(1).any(|field| self.is_global(field));
        match node.kind() {
            Kind::Var | Kind::Index | Kind::Field => match self.model.variable_of(node) {
                Some(decl) => {
                    decl.is_global() && decl.parent().is_some_and(|all| all.keyword() != sym::LOCAL)
                }
                None => matches!(node.keyword(), sym::LAST_PID | sym::PROCESS_COUNT),
            },
            Kind::Const => matches!(node.keyword(), sym::TIMEOUT | sym::NP),
            Kind::Send => !self.is_claimed(node, &[Kind::Xs]) || has_global_field(),
            Kind::Receive => !self.is_claimed(node, &[Kind::Xr]) || has_global_field(),
            Kind::Poll => !self.is_claimed(node, &[Kind::Xr, Kind::Xs]) || has_global_field(),
            Kind::Function => match node.keyword() {
                sym::NFULL | sym::EMPTY => !self.is_claimed(node, &[Kind::Xs]),
                sym::NEMPTY | sym::FULL => !self.is_claimed(node, &[Kind::Xr]),
                sym::LEN => !self.is_claimed(node, &[Kind::Xr, Kind::Xs]),
                _ => true,
            },
            Kind::Remote | Kind::SetPriority => true,
            Kind::CCode | Kind::CExpr => is_global_c(node),
            Kind::Run | Kind::Xr | Kind::Xs | Kind::Values => false,
            Kind::Range if node.operator() == sym::IN => {
                node.subject().is_some_and(|counter| self.is_global(counter))
            }
            Kind::Call => node.steps().any(|step| self.is_global(step)),
            _ => node.children().any(|child| self.is_global(child)),
        }
    }

    /// An `atomic` is also global if a jump leaves it, or if a `P@L` names a label in it.
    fn is_global_sequence(&self, atomic: Node<'a>) -> bool {
        let leaves = |node: Node<'a>| {
            let target = self.model.definition(node);
            target.is_some_and(|label| !atomic.ids().contains(&label.id.0))
        };
        let is_marked = |node: Node<'a>| match node.kind() {
            Kind::Goto => leaves(node),
            _ => self.remote_labels.contains(&node.id) && node.parent() != Some(atomic),
        };
        self.is_global(atomic) || atomic.subtree().any(is_marked)
    }

    fn is_global_alone(&self, step: Step<'a>) -> bool {
        match step.action {
            Action::Execute => self.is_global(step.node),
            _ => {
                let is_operand = |node: &Node<'_>| {
                    node.parent().is_some_and(|outer| !outer.kind().is_expression())
                };
                step.nodes().filter(is_operand).any(|operand| self.is_global(operand))
            }
        }
    }

    /// For each step, whether it or the `atomic` around it touches something that Spin takes for global.
    pub fn global_steps(&self, flow: &Flow<'a>) -> Vec<bool> {
        let mut sequences = FxHashMap::default();
        let is_global = |&step: &Step<'a>| {
            let atomic = step
                .node
                .ancestors()
                .filter(|outer| step.is_atomic && outer.is(Kind::Atomic))
                .last();
            match atomic {
                Some(atomic) => {
                    *sequences.entry(atomic.id).or_insert_with(|| self.is_global_sequence(atomic))
                }
                None => self.is_global_alone(step),
            }
        };
        flow.steps.iter().map(is_global).collect()
    }
}

/// Spin looks for the state vector's name, and for what may be a call.
fn is_global_c(node: Node<'_>) -> bool {
    node.lexemes().iter().filter(|lexeme| lexeme.class == Class::CBlock).any(|block| {
        let text = node.code.store.symbols.text(block.symbol);
        let text = text.trim_start_matches('{').trim_start();
        text.contains("now.") || text.find('(').is_some_and(|position| position > 0)
    })
}

/// Whether it never blocks, and Spin can append it to another step.
fn can_follow(step: Step<'_>) -> bool {
    let is_simple = match step.action {
        Action::Execute => matches!(
            step.node.kind(),
            Kind::Assign | Kind::Decl | Kind::Assert | Kind::Printf | Kind::Printm
        ),
        action => {
            matches!(action, Action::Jump | Action::StartCounting | Action::Choose | Action::Count)
        }
    };
    is_simple && !step.has_label
}

/// Whether Spin can append another step to it.
fn can_lead(step: Step<'_>) -> bool {
    let is_guard = match step.action {
        Action::Execute if step.node.is(Kind::Expr) => !step.nodes().any(|node| node.is(Kind::Run)),
        Action::Execute => matches!(step.node.kind(), Kind::Send | Kind::Receive),
        action => matches!(
            action,
            Action::Skip | Action::TestCounter | Action::TakeMessage | Action::ReturnMessage
        ),
    };
    is_guard || can_follow(step)
}

/// For each step, the one that Spin appends to it.
pub fn merged_steps(flow: &Flow<'_>, is_global: &[bool]) -> Vec<Option<StepId>> {
    let is_free =
        |id: StepId| !flow.steps[id].has_escape && (flow.steps[id].is_atomic || !is_global[id]);
    let follower = |id: StepId| {
        let point = &flow.points[flow.steps[id].to?];
        let next = *point.steps.first().filter(|_| point.is_simple)?;
        let is_merged = can_lead(flow.steps[id])
            && is_free(id)
            && can_follow(flow.steps[next])
            && is_free(next);
        is_merged.then_some(next)
    };
    (0..flow.steps.len()).map(follower).collect()
}

/// Which steps Spin may merge in the processes of one model.
pub struct Merging<'a>(Locality<'a>);

impl<'a> Merging<'a> {
    pub fn of(model: &'a Model) -> Self {
        Self(Locality::of(model))
    }

    /// For each step, the one that Spin may append to it.
    pub fn followers(&self, flow: &Flow<'a>) -> Vec<Option<StepId>> {
        merged_steps(flow, &self.0.global_steps(flow))
    }
}
