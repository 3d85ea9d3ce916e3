//! Messages and the arguments of `run` as Spin passes them: as lists of scalars, with each structure
//! taken apart.

use super::Model;
use crate::promela::{Kind, Node};

#[derive(Clone, Copy)]
pub struct Scalar<'a> {
    /// The expression, the parameter or the `Type` of a channel that it is, or is a part of.
    pub whole: Node<'a>,
    /// If that is a structure, this is the declaration of its field.
    field: Option<Node<'a>>,
}

impl<'a> Scalar<'a> {
    /// The `Decl` or the `Type` that says what it holds. An expression that is no variable has none.
    pub fn declared(self, model: &'a Model) -> Option<Node<'a>> {
        self.field.or_else(|| declared(model, self.whole))
    }
}

fn declared<'a>(model: &'a Model, whole: Node<'a>) -> Option<Node<'a>> {
    let bare = whole.without_parentheses();
    match bare.kind() {
        Kind::Decl | Kind::Type => Some(bare),
        kind if kind.is_reference() => model.definition(bare).filter(|decl| decl.is(Kind::Decl)),
        _ => None,
    }
}

impl Model {
    fn structure_of<'a>(&'a self, whole: Node<'a>) -> Option<Node<'a>> {
        let declared = declared(self, whole)?;
        if declared.is(Kind::Type) {
            self.definition(declared)
        } else {
            self.names().structure(declared)
        }
    }

    pub fn scalars<'a>(&'a self, wholes: impl Iterator<Item = Node<'a>>) -> Vec<Scalar<'a>> {
        let mut scalars = Vec::new();
        for whole in wholes {
            match self.structure_of(whole) {
                Some(typedef) => {
                    let fields = self.names().message_fields(typedef).into_iter();
                    scalars.extend(fields.map(|(_, field)| Scalar { whole, field: Some(field) }));
                }
                None => scalars.push(Scalar { whole, field: None }),
            }
        }
        scalars
    }

    pub fn scalar_count<'a>(&'a self, wholes: impl Iterator<Item = Node<'a>>) -> usize {
        let count = |whole| {
            self.structure_of(whole).map_or(1, |typedef| self.names().message_fields(typedef).len())
        };
        wholes.map(count).sum()
    }

    /// The fields of each message of a `Channel`.
    pub fn message_fields<'a>(&'a self, channel: Node<'a>) -> Vec<Scalar<'a>> {
        self.scalars(channel.children().filter(|part| part.is(Kind::Type)))
    }
}

impl Node<'_> {
    /// The `Decl` of each parameter of a proctype.
    pub fn parameters(self) -> impl Iterator<Item = Self> {
        let declarations = self.child(Kind::Parameters).into_iter().flat_map(Node::children);
        declarations.flat_map(Node::children).filter(|node| node.is(Kind::Decl))
    }

    pub fn is_parameter(self) -> bool {
        self.ancestors().any(|outer| outer.is(Kind::Parameters))
    }
}
