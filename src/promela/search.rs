//! Finds the nodes of some kinds. Many analyses each look for a few rare ones, and must not each read a
//! whole large tree for that.

use super::syntax::NodeData;
use super::{Code, Kind, Node, NodeId, sym};

#[derive(Clone, Copy, Default)]
struct KindSet(u128);

impl KindSet {
    fn of(kinds: &[Kind]) -> Self {
        Self(kinds.iter().fold(0, |set, kind| set | 1 << *kind as u8))
    }

    fn has(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }
}

#[derive(Default)]
pub(super) struct KindIndex {
    /// That of each node. They take a twenty-fourth of the memory of the nodes.
    kinds: Vec<Kind>,
    present: KindSet,
}

impl KindIndex {
    pub fn of(nodes: &[NodeData]) -> Self {
        let kinds = Vec::from_iter(nodes.iter().map(|node| node.kind));
        Self { present: KindSet::of(&kinds), kinds }
    }
}

impl<'a> Node<'a> {
    /// Those of its [`Self::subtree`] that have one of these kinds.
    pub fn subtree_of(self, kinds: &[Kind]) -> impl Iterator<Item = Self> + use<'a> {
        let index = &self.code.tree.index;
        let wanted = KindSet(KindSet::of(kinds).0 & index.present.0);
        let ids = if wanted.0 == 0 { 0..0 } else { self.ids() };
        let found = ids.filter(move |id| wanted.has(index.kinds[*id as usize]));
        found.map(move |id| self.code.node(NodeId(id)))
    }

    /// The same, and perhaps others, among which is each of Spin's own variables, `timeout` and `np_`.
    pub fn subtree_of_or_predefined(self, kinds: &[Kind]) -> impl Iterator<Item = Self> + use<'a> {
        let leaves: &[Kind] =
            if self.code.has_predefined() { &[Kind::Var, Kind::Const] } else { &[] };
        self.subtree_of(&[kinds, leaves].concat())
    }

    /// Whether it is or holds a node of one of these kinds.
    pub fn has_any(self, kinds: &[Kind]) -> bool {
        self.subtree_of(kinds).next().is_some()
    }
}

impl Code {
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.tree.index.present.has(kind)
    }

    fn has_predefined(&self) -> bool {
        *self.has_predefined.get_or_init(|| {
            self.stream.lexemes.iter().any(|lexeme| {
                matches!(
                    lexeme.symbol,
                    sym::OWN_PID
                        | sym::LAST_PID
                        | sym::PROCESS_COUNT
                        | sym::OWN_PRIORITY
                        | sym::TIMEOUT
                        | sym::NP
                )
            })
        })
    }
}
