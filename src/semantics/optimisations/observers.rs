//! The features with which a model can see what the reduction or the merging of statements changes.

use super::{Hazard, Remedy, Watch};
use crate::promela::{Kind, Node, sym};
use crate::semantics::Model;
use crate::semantics::flow::Flow;

/// Whether Spin merges nothing, and pan warns of its reduction, by their own decision.
pub fn is_unoptimised(model: &Model) -> bool {
    let objects = |node: Node<'_>| {
        node.is(Kind::Provided) || (node.is(Kind::Remote) && node.operator() == sym::COLON)
    };
    model.code.root().subtree_of(&[Kind::Provided, Kind::Remote]).any(objects)
}

impl Model {
    /// Whether a search of it may try the reduction, given a claim that allows that.
    pub fn suits_reduction(&self) -> bool {
        self.code.pid_reader().is_none() && !is_unoptimised(self)
    }
}

impl Node<'_> {
    /// Whether a claim is known to take no notice of a step that changes nothing for it. That holds for
    /// a formula without the next-time operator, and for a loop that only asserts.
    pub fn ignores_stuttering(self) -> bool {
        let is_next = |node: Node<'_>| {
            node.is(Kind::Unary)
                && matches!(node.code.store.symbols.bytes(node.keyword()), b"X" | b"next")
        };
        if self.is(Kind::Ltl) {
            return !self.subtree().any(is_next);
        }
        let only_asserts = |option: Node<'_>| option.steps().map(Node::kind).eq([Kind::Assert]);
        let is_watchful_loop =
            |step: Node<'_>| step.is(Kind::Do) && step.options().all(only_asserts);
        self.steps().count() == 1 && self.steps().all(is_watchful_loop)
    }
}

/// The first thing in the search that neither optimisation can be trusted with.
pub fn hazards<'a>(model: &'a Model, flows: &[Flow<'a>], watch: Watch) -> Vec<Hazard<'a>> {
    let has_claims = model.code.root().has_any(&[Kind::Xr, Kind::Xs]);
    let units = model.code.root().children().filter(|unit| watch.includes(*unit));
    let mut pids = None;
    let mut cause = |node: Node<'a>| match (node.kind(), node.keyword()) {
        (Kind::Var, sym::LAST_PID) | (Kind::Function, sym::PC_VALUE) | (Kind::Const, sym::NP) => {
            Some("this can tell local steps apart, which Spin merges and reorders")
        }
        (Kind::Remote, _) if !pids.get_or_insert_with(|| Pids::of(flows)).fit(model, node) => {
            Some("this pid may be that of another proctype, whose steps Spin merges and reorders")
        }
        (Kind::Function, sym::LEN) | (Kind::Poll, _) if has_claims && is_misread(node) => {
            Some("under `xr` or `xs`, Spin writes this test into pan without its parentheses")
        }
        _ => None,
    };
    let kinds = [Kind::Function, Kind::Remote, Kind::Poll];
    let Some((node, cause)) = units
        .flat_map(|unit| unit.subtree_of_or_predefined(&kinds))
        .find_map(|node| Some((node, cause(node)?)))
    else {
        return Vec::new();
    };
    let hazard = |remedy| Hazard { node, cause: cause.into(), remedy };
    vec![hazard(Remedy::NoReduction), hazard(Remedy::NoMerging)]
}

/// Spin puts `CHECK && ` in front of the test. That keeps its meaning only as a condition, or at the
/// start of a comparison.
fn is_misread(test: Node<'_>) -> bool {
    let mut inner = test;
    for outer in test.ancestors() {
        let is_comparison = matches!(
            outer.operator(),
            sym::SAME | sym::DIFFERENT | sym::LESS | sym::GREATER | sym::AT_MOST | sym::AT_LEAST
        );
        match outer.kind() {
            Kind::Parentheses => inner = outer,
            Kind::Binary if matches!(outer.operator(), sym::AND | sym::OR) => return false,
            Kind::Binary => return !(is_comparison && outer.subject() == Some(inner)),
            Kind::Unary => {
                return matches!(outer.code.store.symbols.bytes(outer.keyword()), b"-" | b"~");
            }
            Kind::Expr | Kind::Assert | Kind::Ltl => return false,
            _ => break,
        }
    }
    test.is(Kind::Function)
}

/// pan compares the state of the process with a pid to that of a label, whatever its proctype is.
struct Pids<'a> {
    /// The process of each pid of the initial state, and whether it keeps that pid for ever.
    initial: Vec<(Node<'a>, bool)>,
    has_runs: bool,
}

impl<'a> Pids<'a> {
    fn of(flows: &[Flow<'a>]) -> Self {
        const MOST_PROCESSES: i32 = 255;
        let has_runs = flows.iter().any(|flow| flow.process.has_any(&[Kind::Run]));
        let mut initial = Vec::new();
        for flow in flows {
            let count = flow.process.initial_instances().clamp(0, MOST_PROCESSES) as usize;
            initial
                .extend(std::iter::repeat_n((flow.process, !has_runs || !flow.can_end()), count));
        }
        Self { initial, has_runs }
    }

    /// Whether the pid in a remote reference is sure to be that of its proctype.
    fn fit(&self, model: &'a Model, remote: Node<'a>) -> bool {
        let Some(indexed) = remote.subject().filter(|process| process.is(Kind::Index)) else {
            return true;
        };
        let proctype = model.proctype_of(remote);
        let pid = indexed.operands().nth(1).and_then(Node::constant_value);
        match pid.and_then(|pid| self.initial.get(usize::try_from(pid).ok()?)) {
            Some(&(process, is_lasting)) => is_lasting && Some(process) == proctype,
            None => {
                !self.has_runs && self.initial.iter().all(|(process, _)| Some(*process) == proctype)
            }
        }
    }
}
