//! The proctypes whose instances nothing can tell apart.
//!
//! Two states that differ only in which instance has which point and locals then fail in the same ways.
//! That holds for safety alone. Along a cycle the instances may change places, which fairness can tell.

use super::liveness::Liveness;
use crate::promela::{Kind, Node, sym};
use crate::semantics::flow::Flow;
use crate::semantics::{Model, Population, Watch, has_preemption, waits_to_be_last};

/// The list is by flow.
pub fn find(model: &Model, flows: &[Flow<'_>], watch: Watch, liveness: &Liveness) -> Vec<bool> {
    let is_plain_safety = matches!(watch, Watch::Search { claim: None, cycles: None, .. });
    let searched = || {
        model.code.root().children().filter(|unit| watch.includes(*unit)).flat_map(Node::subtree)
    };
    if !is_plain_safety || has_preemption(&model.code) || searched().any(takes_any_pid) {
        return vec![false; flows.len()];
    }
    let population = Population::of(model, flows);
    let named = Vec::from_iter(
        searched()
            .filter(|node| node.is(Kind::Remote))
            .filter_map(|remote| model.proctype_of(remote)),
    );
    let is_named_mortal = |flow: &Flow<'_>| flow.can_end() && named.contains(&flow.process);
    let is_ending_seen =
        flows.iter().any(is_named_mortal) || is_ending_seen(model, flows, &population);
    let is_individual = |node: Node<'_>| match node.kind() {
        Kind::Var => {
            node.keyword() == sym::OWN_PID && !liveness.unused_references.contains(&node.id)
        }
        kind => matches!(kind, Kind::Xr | Kind::Xs),
    };
    let are_twins = |flow: &Flow<'_>| {
        let can_be_told_apart = named.contains(&flow.process)
            || flow.process.subtree().any(is_individual)
            || owns_channel(model, flow.process)
            || (flow.can_end() && is_ending_seen);
        population.has_several(flow.process) && !can_be_told_apart
    };
    flows.iter().map(are_twins).collect()
}

/// Whether a node asks about the process with some pid, whatever its proctype is.
fn takes_any_pid(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Remote => node.subject().is_some_and(|process| process.is(Kind::Index)),
        Kind::Function => node.keyword() == sym::PC_VALUE,
        Kind::Var => node.keyword() == sym::LAST_PID,
        _ => false,
    }
}

/// Whether a process, or a structure, declares a channel of its own.
fn owns_channel(model: &Model, owner: Node<'_>) -> bool {
    owner.subtree_of(&[Kind::Decl]).any(|decl| {
        let structure = model.names().structure(decl).filter(|typedef| typedef.id < owner.id);
        decl.child(Kind::Channel).is_some()
            || structure.is_some_and(|typedef| owns_channel(model, typedef))
    })
}

/// Only the youngest process can end. So the order of twins decides when they, and all older processes,
/// are gone. That shows in later pids, in `_nr_pr`, in a remote reference, in the life of a local channel,
/// and when ended processes pile up. But the oldest process outlives all others in any order.
fn is_ending_seen(model: &Model, flows: &[Flow<'_>], population: &Population) -> bool {
    let oldest = flows.iter().map(|flow| flow.process).find(|own| own.initial_instances() > 0);
    let is_mortal_owner = |flow: &Flow<'_>| {
        let is_oldest = Some(flow.process) == oldest && !population.has_several(flow.process);
        !is_oldest && flow.can_end() && owns_channel(model, flow.process)
    };
    let only_waits =
        |reader: Node<'_>| reader.keyword() == sym::PROCESS_COUNT && waits_to_be_last(reader);
    !model.code.pid_readers().all(only_waits)
        || flows.iter().any(is_mortal_owner)
        || population.may_grow_for_ever(model, flows)
}
