//! Makes one step of a simple statement and its heads and tails. Nothing here walks into a block.
//!
//! `fusion` has the general rules, `handshakes` those for a rendezvous, and `detours` those for the main
//! part of an `unless`.

mod detours;
mod fusion;
mod handshakes;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::promela::{Node, NodeId};
pub use detours::Detours;
pub use fusion::{Fusion, is_condition};
pub use handshakes::Handshakes;

/// The declarations of the model that are written twice. Only the first copy may declare.
#[derive(Default)]
pub struct SecondCopies {
    is_declared: RefCell<FxHashMap<NodeId, bool>>,
}

impl SecondCopies {
    pub fn expect(&self, decl: Node<'_>) {
        self.is_declared.borrow_mut().entry(decl.id).or_insert(false);
    }

    /// Notes that `decl` is about to be written, and tells whether it has been before.
    fn note_written(&self, decl: Node<'_>) -> bool {
        match self.is_declared.borrow_mut().get_mut(&decl.id) {
            Some(is_declared) => std::mem::replace(is_declared, true),
            None => false,
        }
    }
}
