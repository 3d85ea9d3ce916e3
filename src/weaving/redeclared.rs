//! The declarations of the model as `around` advice leaves them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::pointcut::ChangedChannels;
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::{Model, Rendezvous};

#[derive(Clone, Default)]
pub struct Redeclared<'a> {
    /// For a declaration of the model, this has the one that advice puts in its place.
    new: FxHashMap<NodeId, Node<'a>>,
    /// A variable may hold thousands of channels, and each statement that uses it asks for them.
    channels: RefCell<FxHashMap<NodeId, Rc<[Node<'a>]>>>,
}

impl<'a> Redeclared<'a> {
    /// The outermost advice counts, which is noted first.
    pub fn note(&mut self, old: Node<'a>, new: Node<'a>) {
        self.new.entry(old.id).or_insert(new);
        self.channels.get_mut().clear();
    }

    pub fn current(&self, decl: Node<'a>) -> Node<'a> {
        self.new.get(&decl.id).copied().unwrap_or(decl)
    }

    /// The declarations of the channels that `decl` can hold. Of those that read alike, it has only one.
    pub fn channels(&self, model: &Model, decl: Node<'a>) -> Rc<[Node<'a>]> {
        let find = || {
            let mut seen = FxHashSet::default();
            let held = model.channels().declarations(decl).into_iter().map(|own| self.current(own));
            held.filter(|held| seen.insert(held.child(Kind::Channel).map(Node::text))).collect()
        };
        self.channels.borrow_mut().entry(decl.id).or_insert_with(find).clone()
    }

    pub fn rendezvous(&self, model: &Model, decl: Node<'a>) -> Rendezvous {
        Rendezvous::of_all(
            self.channels(model, decl).iter().copied().map(Rendezvous::of_declaration),
        )
    }

    /// The channels that their new declaration makes a rendezvous channel, or no longer one.
    pub fn changed_channels(&self, model: &Model) -> ChangedChannels {
        let kinds = self.new.iter().map(|(&old, &new)| (old, Rendezvous::of_declaration(new)));
        kinds
            .filter(|&(old, new)| Rendezvous::of_declaration(model.code.node(old)) != new)
            .collect()
    }
}
