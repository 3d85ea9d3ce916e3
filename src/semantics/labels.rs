//! The labels that mean something to a search.

use crate::promela::{Kind, Node};

/// Spin tells each kind by the start of the label's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelKind {
    /// A process may stay here for ever.
    End,
    /// A cycle through this state is no non-progress cycle.
    Progress,
    /// A cycle through this state is an error.
    Accept,
}

impl LabelKind {
    pub fn of(name: &[u8]) -> Option<Self> {
        if name.starts_with(b"end") {
            Some(Self::End)
        } else if name.starts_with(b"progress") {
            Some(Self::Progress)
        } else if name.starts_with(b"accept") {
            Some(Self::Accept)
        } else {
            None
        }
    }
}

impl Node<'_> {
    /// It is `None` for a plain label, and for any other node.
    pub fn label_kind(self) -> Option<LabelKind> {
        if !self.is(Kind::Label) {
            return None;
        }
        LabelKind::of(self.code.store.symbols.bytes(self.name()?))
    }

    /// Whether it is a label that counts in a search for cycles.
    pub fn is_liveness_label(self) -> bool {
        matches!(self.label_kind(), Some(LabelKind::Progress | LabelKind::Accept))
    }

    /// The first label of this kind anywhere inside the node.
    pub fn first_label(self, kind: LabelKind) -> Option<Self> {
        self.subtree().find(|node| node.label_kind() == Some(kind))
    }
}
