//! Advice code, parsed as it would be read at a place in the model.

use super::expansion::{Author, Expansion};
use crate::promela::{Code, Kind, Node, NodeId, Shape};
use crate::semantics::{Names, can_block, is_inlined, offers_choice};

/// What a `$` variable that stands for statements is replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    Proceed,
    Body,
    Guard,
    Rest,
    /// It is the only step of an option, and that option stands for those of the join point.
    Options,
}

pub struct Snippet {
    pub code: Code,
    pub names: Names,
    expansion: Expansion,
    /// The nodes whose meaning depends on where the code lands.
    pub dependent: Vec<NodeId>,
    /// The variables and labels that it brings into the model. Those of inlines have their own scope.
    pub definitions: Vec<NodeId>,
    pub holes: Vec<(NodeId, Hole)>,
    /// An `if`, `do` or `select` in which more than one option may be open at once.
    pub choice: Option<NodeId>,
    /// Whether it can stand in a `d_step` unchanged: it cannot choose, block, jump out or `run`, and
    /// has no label that would not count there.
    pub is_straight: bool,
    pub has_loop: bool,
}

impl Snippet {
    pub fn new(code: Code, expansion: Expansion) -> Self {
        let names = Names::of(&code);
        let nodes = || code.root().subtree();
        let holes: Vec<_> = nodes().filter_map(|node| Some((node.id, hole(node)?))).collect();
        let is_dependent = |node: &Node<'_>| match node.kind() {
            Kind::Var => {
                let is_temporary = || {
                    author(&expansion, *node) == Author::Model
                        && node.name().is_some_and(|name| code.store.symbols.is_invented(name))
                };
                node.is_variable()
                    && own_variable(&names, &expansion, *node).is_none()
                    && node.parent().and_then(hole).is_none()
                    && !is_temporary()
            }
            Kind::Goto => {
                node.name().is_some_and(|label| names.labels(*node, label).next().is_none())
            }
            Kind::Break => node.breaks_out_of(code.root()),
            Kind::Field
            | Kind::Run
            | Kind::Remote
            | Kind::Else
            | Kind::Channel
            | Kind::Values
            | Kind::Label => true,
            _ => false,
        };
        let dependent: Vec<_> = nodes().filter(is_dependent).map(|node| node.id).collect();
        let choice = nodes().find(|node| offers_choice(*node)).map(|node| node.id);
        let leaves =
            dependent.iter().any(|&id| matches!(code.node(id).kind(), Kind::Goto | Kind::Break));
        let is_straight = choice.is_none()
            && !leaves
            && !nodes()
                .any(|node| can_block(node) || node.is(Kind::Run) || node.is_liveness_label());
        let has_loop =
            nodes().any(|node| matches!(node.kind(), Kind::Do | Kind::For | Kind::Select));
        let is_own = |node: &Node<'_>| {
            matches!(node.kind(), Kind::Decl | Kind::Label)
                && !is_inlined(*node)
                && node.parent().and_then(hole).is_none()
        };
        let definitions = nodes().filter(is_own).map(|node| node.id).collect();
        Self {
            code,
            names,
            expansion,
            dependent,
            definitions,
            holes,
            choice,
            is_straight,
            has_loop,
        }
    }

    /// The declaration in this code that `var` means.
    pub fn own_variable<'a>(&self, var: Node<'a>) -> Option<Node<'a>> {
        own_variable(&self.names, &self.expansion, var)
    }

    /// Its own definition of the name that a declaration or a label of the model defines.
    pub fn redefinition(&self, original: Node<'_>) -> Option<Node<'_>> {
        let mut definitions = self.definitions.iter().map(|&id| self.code.node(id));
        definitions
            .find(|defined| defined.kind() == original.kind() && defined.name() == original.name())
    }

    pub fn count(&self, wanted: Hole) -> usize {
        self.holes.iter().filter(|(_, hole)| *hole == wanted).count()
    }

    pub fn is_empty(&self) -> bool {
        self.code.lexeme_count() == 0
    }

    pub fn hole(&self, node: Node<'_>) -> Option<Hole> {
        self.holes.iter().find(|(id, _)| *id == node.id).map(|(_, hole)| *hole)
    }

    pub fn has_hole_in(&self, node: Node<'_>) -> bool {
        self.holes.iter().any(|(id, _)| node.ids().contains(&id.0))
    }
}

fn author(expansion: &Expansion, named: Node<'_>) -> Author {
    let name = named.code.lexeme(named.name_index().unwrap_or(named.range().start));
    expansion.author(named.code.store.origins.spelling(name.origin))
}

/// A local of advice does not capture a name that came in through a variable or a parameter.
fn own_variable<'a>(names: &Names, expansion: &Expansion, var: Node<'a>) -> Option<Node<'a>> {
    let is_meant = |decl: &Node<'_>| {
        let declarer = author(expansion, *decl);
        declarer == Author::Model
            || declarer == author(expansion, var)
            || var.code.shape == Shape::Units
    };
    names.resolve(var).filter(is_meant)
}

fn hole(node: Node<'_>) -> Option<Hole> {
    let named = match node.kind() {
        Kind::Expr => node.subject().filter(|only| only.is(Kind::Var))?,
        Kind::Declaration => node.child(Kind::Decl)?,
        _ => return None,
    };
    match node.code.store.symbols.bytes(named.name()?) {
        b"$proceed" => Some(Hole::Proceed),
        b"$body" => Some(Hole::Body),
        b"$guard" => Some(Hole::Guard),
        b"$options" => Some(Hole::Options),
        b"$rest" => Some(Hole::Rest),
        _ => None,
    }
}
