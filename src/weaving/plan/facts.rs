//! What the planner needs to know about the model, with what the aspects declare and redeclare in it.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::is_channel_claim;
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{LabelKind, Model, Rendezvous};
use crate::weaving::declared::Declared;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::redeclared::Redeclared;
use crate::weaving::scope::Scope;
use crate::weaving::selection::Use;

/// The means by which a model can notice a step that changes nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Observation {
    Provided,
    Priority,
    RemoteReference,
    Scheduler,
    NextTime,
    NonProgress,
}

/// What the header of a `for` or a `select` goes through.
pub enum Domain<'a> {
    Between { low: Node<'a>, high: Node<'a> },
    Indices { last: i32 },
    Messages { channel: Node<'a> },
}

/// Facts about the whole model are found when they are first needed.
pub struct Facts<'a> {
    model: &'a Model,
    declared: &'a Declared<'a>,
    redeclared: Redeclared<'a>,
    observer: OnceCell<Option<(Node<'a>, Observation)>>,
    has_channel_claims: OnceCell<bool>,
    has_priorities: OnceCell<bool>,
    /// The first `progress` label of each process.
    progress_labels: RefCell<FxHashMap<NodeId, Option<Node<'a>>>>,
}

impl<'a> Facts<'a> {
    pub fn new(model: &'a Model, declared: &'a Declared<'a>, redeclared: Redeclared<'a>) -> Self {
        Self {
            model,
            declared,
            redeclared,
            observer: OnceCell::new(),
            has_channel_claims: OnceCell::new(),
            has_priorities: OnceCell::new(),
            progress_labels: RefCell::default(),
        }
    }

    pub fn scope(&self, usage: Use<'a>) -> Scope<'a> {
        self.declared.scope(self.model, usage.point, usage.scope)
    }

    /// Whether a statement is a send or a receive on a rendezvous channel.
    pub fn rendezvous(&self, statement: &Occurrence<'a>) -> Rendezvous {
        if !matches!(statement.node.kind(), Kind::Send | Kind::Receive) {
            return Rendezvous::Never;
        }
        match statement.node.subject().and_then(|channel| self.resolve(statement, channel)) {
            Some(decl) if std::ptr::eq(decl.code, &self.model.code) => {
                self.redeclared.rendezvous(self.model, decl)
            }
            // A channel variable of advice can hold any channel.
            Some(decl) => Rendezvous::of_declaration(decl),
            None => Rendezvous::Never,
        }
    }

    pub fn may_be_handshake(&self, statement: &Occurrence<'a>) -> bool {
        self.rendezvous(statement) != Rendezvous::Never
    }

    pub fn may_be_handshake_send(&self, statement: &Occurrence<'a>) -> bool {
        statement.node.is(Kind::Send) && self.may_be_handshake(statement)
    }

    /// The scalars that `receive` writes through `variable`, each with its path and its declaration.
    pub fn scalars(&self, receive: &Occurrence<'a>, variable: Node<'a>) -> Vec<(String, Node<'a>)> {
        let names = self.model.names();
        let Some(decl) = self.resolve(receive, variable) else { return Vec::new() };
        let type_name = decl.declared_type().map(Node::keyword);
        match type_name.and_then(|name| names.unit(&self.model.code, Kind::Typedef, name)) {
            Some(typedef) => names.message_fields(typedef),
            None => vec![(String::new(), decl)],
        }
    }

    /// The variable in the header of a `for` or a `select` of the model, and its domain.
    pub fn loop_header(&self, statement: Node<'a>) -> Option<(Node<'a>, Domain<'a>)> {
        let names = self.model.names();
        let operands: Vec<_> = statement.child(Kind::Range)?.operands().collect();
        let domain = match (&operands[..], statement.changed_channel(names)) {
            (_, Some(channel)) => Domain::Messages { channel },
            (&[_, low, high], None) => Domain::Between { low, high },
            (&[_, array], None) => {
                let decl = self.redeclared.current(names.resolve(array)?);
                let size = decl.child(Kind::Size)?.subject()?.constant_value()?;
                Domain::Indices { last: size.checked_sub(1)? }
            }
            _ => return None,
        };
        Some((*operands.first()?, domain))
    }

    pub fn has_channel_claims(&self) -> bool {
        *self.has_channel_claims.get_or_init(|| self.special_nodes().any(is_channel_claim))
    }

    pub fn has_priorities(&self) -> bool {
        let is_priority = |node| observation(node) == Some(Observation::Priority);
        *self.has_priorities.get_or_init(|| self.special_nodes().any(is_priority))
    }

    /// The first node by which the model can notice a step that changes nothing, in any process.
    pub fn observer(&self) -> Option<(Node<'a>, Observation)> {
        let added_clause = || {
            let (_, clauses) = self.declared.clauses.iter().min_by_key(|(process, _)| **process)?;
            Some((*clauses.first()?, Observation::Provided))
        };
        let find = || {
            self.special_nodes()
                .find_map(|node| Some((node, observation(node)?)))
                .or_else(added_clause)
        };
        *self.observer.get_or_init(find)
    }

    /// The same for a step at `point`, which a `progress` label of its own process also notices.
    pub fn observer_at(&self, point: Node<'a>) -> Option<(Node<'a>, Observation)> {
        self.observer().or_else(|| {
            let process = point.process()?;
            let mut labels = self.progress_labels.borrow_mut();
            let first_label = || process.first_label(LabelKind::Progress);
            let label = (*labels.entry(process.id).or_insert_with(first_label))?;
            Some((label, Observation::NonProgress))
        })
    }

    /// The declaration that a reference in the code of `statement` ends in.
    fn resolve(&self, statement: &Occurrence<'a>, reference: Node<'a>) -> Option<Node<'a>> {
        match &statement.instance {
            Some(instance) => self.scope(instance.usage).resolve(instance.snippet, reference),
            None => self.model.names().resolve(reference),
        }
    }

    /// The nodes of the model, and of what `declare` adds to it, that may observe steps or claim a channel.
    fn special_nodes(&self) -> impl Iterator<Item = Node<'a>> {
        const KINDS: [Kind; 8] = [
            Kind::Provided,
            Kind::Priority,
            Kind::SetPriority,
            Kind::Remote,
            Kind::Function,
            Kind::Unary,
            Kind::Xr,
            Kind::Xs,
        ];
        let declared = self.declared.globals.iter().chain(self.declared.locals.values().flatten());
        std::iter::once(&self.model.code)
            .chain(declared.map(|snippet| &snippet.code))
            .flat_map(|code| code.root().subtree_of_or_predefined(&KINDS))
    }
}

fn observation(node: Node<'_>) -> Option<Observation> {
    let keyword = || node.code.store.symbols.bytes(node.keyword());
    match (node.kind(), node.keyword()) {
        (Kind::Provided, _) => Some(Observation::Provided),
        (Kind::Priority | Kind::SetPriority, _) | (Kind::Var, sym::OWN_PRIORITY) => {
            Some(Observation::Priority)
        }
        (Kind::Remote, _) if node.operator() == sym::AT => Some(Observation::RemoteReference),
        (Kind::Function, sym::ENABLED | sym::PC_VALUE)
        | (Kind::Var, sym::LAST_PID)
        | (Kind::Const, sym::NP) => Some(Observation::Scheduler),
        (Kind::Unary, _) if matches!(keyword(), b"X" | b"next") => Some(Observation::NextTime),
        _ => None,
    }
}
