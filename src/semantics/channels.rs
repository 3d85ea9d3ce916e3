//! Which channels a variable can hold.
//!
//! A channel reaches a variable by assignment, as an argument of `run`, or in a message. The
//! analysis ignores the order of statements, so it may find too many channels but never too few.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::promela::{Kind, Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rendezvous {
    Never,
    Sometimes,
    Always,
}

impl Rendezvous {
    /// What the declaration alone tells.
    pub fn of_declaration(decl: Node<'_>) -> Self {
        match decl.child(Kind::Channel).and_then(|channel| channel.subject()?.constant_value()) {
            Some(0) => Self::Always,
            Some(_) => Self::Never,
            None => Self::Sometimes,
        }
    }

    /// What a variable is that can hold each of these channels.
    pub fn of_all(channels: impl ExactSizeIterator<Item = Self>) -> Self {
        let all = channels.len();
        match channels.filter(|channel| *channel != Self::Never).count() {
            0 => Self::Never,
            count if count == all => Self::Always,
            _ => Self::Sometimes,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// A variable, or a field of all variables of its type. An array is one holder.
    Variable(NodeId),
    /// A position in the messages of a declared channel.
    Slot(NodeId, usize),
    /// A position in all that is sent through one variable. It spares a link from each send to each channel.
    Sent(NodeId, usize),
    /// The same for all that is received through it.
    Received(NodeId, usize),
}

/// A reference that names a declared channel directly, and that channel's declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub reference: NodeId,
    pub decl: NodeId,
}

#[derive(Default)]
pub struct Channels {
    held: FxHashMap<Holder, BTreeSet<Source>>,
    /// For each variable that was asked about, these are the declarations of its channels, in order.
    declared: RefCell<FxHashMap<NodeId, Rc<[NodeId]>>>,
}

impl Channels {
    pub fn of(model: &Model) -> Self {
        let mut flow = Flow {
            model,
            held: FxHashMap::default(),
            edges: FxHashMap::default(),
            widths: FxHashMap::default(),
            sources: FxHashMap::default(),
            arrivals: Vec::new(),
        };
        model.code.root().subtree().for_each(|node| flow.follow(node));
        for variable in Vec::from_iter(flow.widths.keys().copied()) {
            if is_channel(model.code.node(variable)) {
                flow.connect(variable, variable);
            }
        }
        while let Some((holder, source)) = flow.arrivals.pop() {
            for target in flow.edges.get(&holder).cloned().unwrap_or_default() {
                flow.put(target, source);
            }
            if let Holder::Variable(variable) = holder {
                flow.connect(variable, source.decl);
            }
        }
        Self { held: flow.held, ..Self::default() }
    }

    /// The channels that can be put into the variable `decl`.
    pub fn received_by(&self, decl: Node<'_>) -> impl Iterator<Item = Source> {
        self.held.get(&Holder::Variable(decl.id)).into_iter().flatten().copied()
    }

    /// The declarations of all channels that `decl` can hold, its own included.
    pub fn declarations<'a>(&self, decl: Node<'a>) -> Vec<Node<'a>> {
        self.declaration_ids(decl).iter().map(|id| decl.code.node(*id)).collect()
    }

    fn declaration_ids(&self, decl: Node<'_>) -> Rc<[NodeId]> {
        let find = || {
            let own = is_channel(decl).then_some(decl.id);
            let ids =
                BTreeSet::from_iter(self.received_by(decl).map(|source| source.decl).chain(own));
            ids.into_iter().collect()
        };
        self.declared.borrow_mut().entry(decl.id).or_insert_with(find).clone()
    }

    /// Whether `decl` can hold the channel with this declaration.
    pub fn can_hold(&self, decl: Node<'_>, channel: NodeId) -> bool {
        self.declaration_ids(decl).binary_search(&channel).is_ok()
    }

    /// `current` tells what a channel of the model is, as advice may declare it anew.
    pub fn rendezvous<'a>(
        &self,
        decl: Node<'a>,
        current: impl Fn(Node<'a>) -> Rendezvous,
    ) -> Rendezvous {
        Rendezvous::of_all(self.declarations(decl).into_iter().map(current))
    }
}

fn is_channel(decl: Node<'_>) -> bool {
    decl.child(Kind::Channel).is_some()
}

struct Flow<'a> {
    model: &'a Model,
    held: FxHashMap<Holder, BTreeSet<Source>>,
    edges: FxHashMap<Holder, FxHashSet<Holder>>,
    /// This has the most fields that a send or a receive on each variable has.
    widths: FxHashMap<NodeId, usize>,
    /// One source stands for all references with its text.
    sources: FxHashMap<(NodeId, String), Source>,
    arrivals: Vec<(Holder, Source)>,
}

impl<'a> Flow<'a> {
    fn follow(&mut self, node: Node<'a>) {
        let names = self.model.names();
        match node.kind() {
            Kind::Decl => {
                node.operands().for_each(|value| self.assign(Holder::Variable(node.id), value))
            }
            Kind::Assign => {
                if let (Some(target), Some(value)) =
                    (self.variable(node.subject()), node.operands().nth(1))
                {
                    self.assign(Holder::Variable(target.id), value);
                }
            }
            Kind::Run => {
                let proctype =
                    node.name().and_then(|name| names.unit(node.code, Kind::Proctype, name));
                let list = proctype.and_then(|proctype| proctype.child(Kind::Parameters));
                let parameters =
                    list.into_iter().flat_map(Node::subtree).filter(|node| node.is(Kind::Decl));
                for (parameter, value) in parameters.zip(node.operands()) {
                    self.assign(Holder::Variable(parameter.id), value);
                }
            }
            Kind::Send | Kind::Receive => {
                let Some(channel) = self.variable(node.subject()) else { return };
                self.follow_message(node, channel.id);
            }
            _ => {}
        }
    }

    fn variable(&self, reference: Option<Node<'a>>) -> Option<Node<'a>> {
        self.model.names().resolve(reference?)
    }

    fn assign(&mut self, target: Holder, value: Node<'a>) {
        let value = value.without_parentheses();
        if value.is(Kind::Conditional) {
            value.operands().skip(1).for_each(|branch| self.assign(target, branch));
        }
        let Some(decl) = self.variable(Some(value)) else { return };
        if is_channel(decl) {
            let fresh = Source { reference: value.id, decl: decl.id };
            let source = *self.sources.entry((decl.id, value.text())).or_insert(fresh);
            self.put(target, source);
        }
        self.link(Holder::Variable(decl.id), target);
    }

    fn link(&mut self, from: Holder, to: Holder) {
        if self.edges.entry(from).or_default().insert(to) {
            self.held
                .get(&from)
                .cloned()
                .into_iter()
                .flatten()
                .for_each(|source| self.put(to, source));
        }
    }

    fn put(&mut self, holder: Holder, source: Source) {
        if self.held.entry(holder).or_default().insert(source) {
            self.arrivals.push((holder, source));
        }
    }

    /// Lets the messages that go through `variable` be those of `channel`.
    fn connect(&mut self, variable: NodeId, channel: NodeId) {
        for position in 0..self.widths.get(&variable).copied().unwrap_or(0) {
            let slot = Holder::Slot(channel, position);
            self.link(Holder::Sent(variable, position), slot);
            self.link(slot, Holder::Received(variable, position));
        }
    }

    fn follow_message(&mut self, operation: Node<'a>, through: NodeId) {
        let mut position = 0;
        for argument in operation.operands().skip(1) {
            let variable = self.variable(Some(argument));
            // A structure travels as its fields, and may arrive in variables of other types.
            let names = self.model.names();
            let typedef = variable.and_then(|decl| names.structure(decl));
            let fields = typedef.map(|typedef| {
                names.message_fields(typedef).into_iter().map(|(_, decl)| Some(decl))
            });
            for field in fields.map_or_else(|| vec![variable], Iterator::collect) {
                let is_send = operation.is(Kind::Send);
                let slot = if is_send {
                    Holder::Sent(through, position)
                } else {
                    Holder::Received(through, position)
                };
                match (is_send, field) {
                    (true, Some(field)) if typedef.is_some() => {
                        self.send_field(field, argument, slot)
                    }
                    (true, _) => self.assign(slot, argument),
                    (false, Some(field)) => self.link(slot, Holder::Variable(field.id)),
                    (false, None) => {}
                }
                position += 1;
            }
        }
        let width = self.widths.entry(through).or_default();
        *width = position.max(*width);
    }

    fn send_field(&mut self, field: Node<'a>, whole: Node<'a>, slot: Holder) {
        if is_channel(field) {
            self.put(slot, Source { reference: whole.id, decl: field.id });
        }
        self.link(Holder::Variable(field.id), slot);
    }
}
