//! Who can tell when a channel is used.
//!
//! A send by the only sender commutes with each receive, as long as the receiver merely waits for the
//! message. It does not if anyone acts on the message not being there yet: by an `else` or an escape,
//! by giving up an `atomic`, or by a test of the channel. The same holds for a receive and the room
//! that it makes, and for a process that gets ready for a rendezvous.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependence, Watch};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::flow::{Flow, Point, Step, StepId};
use crate::semantics::population::Population;
use crate::semantics::{Model, Rendezvous};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    /// A send, or a guard that only a receive can make true: `nfull` or `empty`.
    Sender,
    /// A receive, or a guard that only a send can make true: `nempty` or `full`.
    Receiver,
    /// Anything else that depends on what is in the channel.
    Onlooker,
}

/// All who use a channel in one way. Two are as good as many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Users {
    One(NodeId),
    Many,
}

#[derive(Default)]
struct Channel {
    users: FxHashMap<Side, Users>,
    /// The sides that do something else while they cannot go on.
    impatient: FxHashSet<Side>,
}

pub struct ChannelUses<'a> {
    model: &'a Model,
    /// By declaration.
    channels: FxHashMap<NodeId, Channel>,
    /// These are the uses that `channels` has, each by its variable.
    added: FxHashSet<(Option<NodeId>, Side, Users, bool)>,
    has_impatient_sender: bool,
    /// The `xr` and `xs` of each process: which side it claims, and the reference.
    claims: FxHashMap<NodeId, Vec<(Side, Node<'a>)>>,
    /// The processes that can end while others still hold a channel of theirs.
    mortal_owners: FxHashSet<NodeId>,
    is_fair: bool,
}

/// The channel that a node uses, and how.
fn use_of(node: Node<'_>) -> Option<(Side, Node<'_>)> {
    let side = match (node.kind(), node.keyword()) {
        (Kind::Send, _) if node.operator() == sym::SORTED_SEND => Side::Onlooker,
        (Kind::Send, _) => Side::Sender,
        (Kind::Receive, _) => Side::Receiver,
        (Kind::Function, sym::NFULL | sym::EMPTY) if only_enables(node) => Side::Sender,
        (Kind::Function, sym::NEMPTY | sym::FULL) if only_enables(node) => Side::Receiver,
        (Kind::Function, sym::NFULL | sym::EMPTY | sym::NEMPTY | sym::FULL | sym::LEN)
        | (Kind::Poll, _) => Side::Onlooker,
        (Kind::Range, _) if node.operator() == sym::IN => {
            return Some((Side::Onlooker, node.operands().nth(1)?));
        }
        _ => return None,
    };
    Some((side, node.subject()?))
}

fn uses_of(step: Step<'_>) -> impl Iterator<Item = (Side, Node<'_>)> {
    step.nodes().filter_map(use_of).chain(step.walked().map(|channel| (Side::Onlooker, channel)))
}

/// Without `xr` and `xs`, and with only buffered channels that live for ever, Spin needs no help.
fn needs_a_look(node: Node<'_>) -> bool {
    let is_channel = node.is(Kind::Decl) && node.child(Kind::Channel).is_some();
    let is_lasting = || node.ancestors().nth(1).is_some_and(|outer| outer.is(Kind::Model));
    matches!(node.kind(), Kind::Xr | Kind::Xs)
        || (is_channel && (Rendezvous::of_declaration(node) != Rendezvous::Never || !is_lasting()))
}

/// Whether a test is part of a guard that it can only make true by becoming true.
fn only_enables(test: Node<'_>) -> bool {
    let is_monotone = |outer: &Node<'_>| {
        outer.is(Kind::Parentheses)
            || (outer.is(Kind::Binary) && matches!(outer.operator(), sym::AND | sym::OR))
    };
    test.ancestors().find(|outer| !is_monotone(outer)).is_some_and(|outer| outer.is(Kind::Expr))
}

/// For each step, whether its process does something else, or gives up control, while it is blocked.
fn impatient_steps(flow: &Flow<'_>) -> Vec<bool> {
    let mut is_impatient = Vec::from_iter(flow.steps.iter().map(|step| step.node.is(Kind::DStep)));
    for point in &flow.points {
        if !point.escapes.is_empty() || point.steps.iter().any(|&step| flow.steps[step].is_else()) {
            point.all_steps().for_each(|step| is_impatient[step] = true);
        }
    }
    for id in (0..flow.steps.len()).filter(|&id| flow.steps[id].keeps_control) {
        flow.successors(id).for_each(|next| is_impatient[next] = true);
    }
    is_impatient
}

impl<'a> ChannelUses<'a> {
    pub fn of(model: &'a Model, flows: &[Flow<'a>], population: &Population, watch: Watch) -> Self {
        let mut uses = Self {
            model,
            channels: FxHashMap::default(),
            added: FxHashSet::default(),
            has_impatient_sender: false,
            claims: FxHashMap::default(),
            mortal_owners: FxHashSet::default(),
            is_fair: watch.is_fair(),
        };
        if !model.code.root().subtree_of(&[Kind::Decl, Kind::Xr, Kind::Xs]).any(needs_a_look) {
            return uses;
        }
        uses.find_mortal_owners(flows);
        for unit in model.code.root().children().filter(|unit| watch.includes(*unit)) {
            let is_claim = !unit.kind().is_runnable();
            let observers = if is_claim {
                vec![unit]
            } else {
                unit.child(Kind::Provided).into_iter().chain(unit.leading()).collect()
            };
            for (_, channel) in observers.into_iter().flat_map(Node::subtree).filter_map(use_of) {
                uses.add(channel, Side::Onlooker, Users::Many, true);
            }
            for claim in unit.subtree_of(&[Kind::Xr, Kind::Xs]) {
                let side = if claim.is(Kind::Xs) { Side::Sender } else { Side::Receiver };
                uses.claims
                    .entry(unit.id)
                    .or_default()
                    .extend(claim.operands().map(|channel| (side, channel)));
            }
        }
        for flow in flows.iter().filter(|flow| flow.process.kind().is_runnable()) {
            let users = if population.has_several(flow.process) {
                Users::Many
            } else {
                Users::One(flow.process.id)
            };
            for (id, is_impatient) in impatient_steps(flow).into_iter().enumerate() {
                if population.is_alone(flow.process, id) {
                    continue;
                }
                for (side, channel) in uses_of(flow.steps[id]) {
                    uses.add(channel, side, users, is_impatient);
                }
            }
        }
        uses
    }

    /// The declarations of the channels that a reference may hold.
    fn held(&self, reference: Node<'a>) -> Vec<Node<'a>> {
        let decl = self.model.definition(reference);
        decl.map(|decl| self.model.channels().declarations(decl)).unwrap_or_default()
    }

    fn add(&mut self, reference: Node<'a>, side: Side, users: Users, is_impatient: bool) {
        // Many statements use one variable in the same way, and that may hold many channels.
        let variable = self.model.definition(reference).map(|decl| decl.id);
        if !self.added.insert((variable, side, users, is_impatient)) {
            return;
        }
        self.has_impatient_sender |= is_impatient && side == Side::Sender;
        for decl in self.held(reference) {
            let channel = self.channels.entry(decl.id).or_default();
            let known = channel.users.entry(side).or_insert(users);
            if *known != users {
                *known = Users::Many;
            }
            if is_impatient {
                channel.impatient.insert(side);
            }
        }
    }

    /// A channel that is only passed by `run` stays with younger processes, which its owner outlives.
    /// To reach others, it has to arrive in a message or lie in a global.
    fn find_mortal_owners(&mut self, flows: &[Flow<'a>]) {
        let code = &self.model.code;
        let mortal = FxHashSet::from_iter(
            flows.iter().filter(|flow| flow.can_end()).map(|flow| flow.process.id),
        );
        let receives = code.root().subtree_of(&[Kind::Receive]);
        let received =
            receives.flat_map(Node::writes).filter_map(|target| self.model.definition(target));
        let globals = code.root().subtree().filter(|node| node.is(Kind::Decl) && node.is_global());
        for holder in received.chain(globals) {
            for source in self.model.channels().received_by(holder) {
                let owner =
                    self.model.variable_of(code.node(source.reference)).and_then(Node::process);
                self.mortal_owners
                    .extend(owner.map(|owner| owner.id).filter(|owner| mortal.contains(owner)));
            }
        }
    }

    pub fn has_mortal_owner(&self) -> bool {
        !self.mortal_owners.is_empty()
    }

    pub fn is_mortal_owner(&self, process: Node<'_>) -> bool {
        self.mortal_owners.contains(&process.id)
    }

    pub fn conflict(
        &self,
        flow: &Flow<'a>,
        id: StepId,
        is_fixed: &dyn Fn(Node<'a>) -> bool,
    ) -> Option<Dependence> {
        if self.claims.is_empty() {
            return None;
        }
        let step = flow.steps[id];
        let is_plain = !step.is_atomic && !step.node.is(Kind::DStep) && !self.is_fair;
        let commutes = |(side, reference): &(Side, Node<'a>)| {
            let is_own = |(claimed, claim): &(Side, Node<'a>)| {
                claimed == side && claim.text() == reference.text()
            };
            let is_claimed =
                self.claims.get(&flow.process.id).is_some_and(|claims| claims.iter().any(is_own));
            let is_exclusive = is_claimed && is_plain && is_fixed(*reference);
            // A random receive may take a message that is yet to come.
            let is_in_order =
                !(step.node.is(Kind::Receive) && step.node.operator() == sym::RANDOM_RECEIVE);
            self.held(*reference).iter().filter_map(|decl| self.channels.get(&decl.id)).all(
                |channel| {
                    channel.is_private_to(flow.process)
                        || (is_exclusive && is_in_order && channel.is_patient())
                },
            )
        };
        let (_, reference) = uses_of(step).find(|found| !commutes(found))?;
        Some(Dependence::Channel(reference.text()))
    }

    /// Whether a sender can tell that a process has got to this point.
    pub fn readiness(&self, flow: &Flow<'a>, point: &Point<'a>) -> Option<Dependence> {
        if !self.has_impatient_sender {
            return None;
        }
        let is_awaited = |decl: &Node<'a>| {
            let is_impatient = |channel: &Channel| channel.impatient.contains(&Side::Sender);
            Rendezvous::of_declaration(*decl) != Rendezvous::Never
                && self.channels.get(&decl.id).is_some_and(is_impatient)
        };
        let statements = point.all_steps().flat_map(|step| flow.steps[step].nodes());
        let mut channels =
            statements.filter(|node| node.is(Kind::Receive)).filter_map(Node::subject);
        let channel = channels.find(|channel| self.held(*channel).iter().any(is_awaited))?;
        Some(Dependence::Readiness(channel.text()))
    }
}

impl Channel {
    fn is_private_to(&self, process: Node<'_>) -> bool {
        self.users.values().all(|users| *users == Users::One(process.id))
    }

    /// Whether all who use it only wait for each other.
    fn is_patient(&self) -> bool {
        self.impatient.is_empty() && !self.users.contains_key(&Side::Onlooker)
    }
}
