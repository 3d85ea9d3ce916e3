//! The state that a model, or one of its processes, starts in.

use super::{Model, Type};
use crate::promela::{Kind, Node, Symbol, sym};

/// Finds the declaration of a variable whose first value counts.
type Lookup<'l, 'a> = &'l dyn Fn(Symbol) -> Option<Node<'a>>;

impl<'a> Node<'a> {
    /// Whether it is a process that the initial state has.
    pub fn is_active(self) -> bool {
        let has_instance =
            |active: Self| active.subject().and_then(Node::constant_value) != Some(0);
        self.is(Kind::Init) || self.child(Kind::Active).is_some_and(has_instance)
    }

    /// The index of the lexeme after the declarations that a process starts with.
    pub fn first_step_index(self) -> u32 {
        let first = self.steps().nth(self.leading().count());
        first.map_or(self.range().end - 1, Node::start_with_labels)
    }

    /// Whether it is a local that is declared after a statement. Spin makes an assignment of that.
    pub fn is_declaring_step(self) -> bool {
        let is_late = |process: Self| self.range().start >= process.first_step_index();
        self.is(Kind::Decl) && self.process().is_some_and(is_late)
    }

    /// The locals that a process is given values for as it starts: its parameters, and its first
    /// declarations that have an initial value.
    pub fn initialised_locals(self) -> impl Iterator<Item = Self> {
        let parameters = self.child(Kind::Parameters).into_iter().flat_map(Node::subtree);
        let has_value = |decl: &Self| decl.subject().or(decl.child(Kind::Values)).is_some();
        let declared = self.leading().flat_map(Node::children).filter(has_value);
        parameters.chain(declared).filter(|node| node.is(Kind::Decl))
    }
}

impl Model {
    /// The value of `expression` before any statement has run, if the text tells it.
    pub fn initial_value<'a>(
        &'a self,
        expression: Node<'_>,
        lookup: Lookup<'_, 'a>,
    ) -> Option<i32> {
        expression.evaluate(&|leaf| match leaf.kind() {
            Kind::Const => self.mtypes().number(leaf.keyword()),
            Kind::Function | Kind::Poll => {
                let channel = self.declaration(leaf.subject()?, lookup)?.child(Kind::Channel)?;
                test_of_empty_channel(leaf, channel.subject()?.constant_value()?)
            }
            _ => self.first_value(self.declaration(leaf, lookup)?),
        })
    }

    /// Whether its `provided` clause is known to stop `process` in the initial state.
    pub fn is_held_at_start(
        &self,
        process: Node<'_>,
        is_replaced: &dyn Fn(Node<'_>) -> bool,
    ) -> bool {
        let root = self.code.root();
        let lookup = |name| self.names().member(root, name).filter(|decl| !is_replaced(*decl));
        let clause = process.child(Kind::Provided).and_then(Node::subject);
        clause.and_then(|clause| self.initial_value(clause, &lookup)) == Some(0)
    }

    /// The declaration that a reference ends in, if each of its indices is within its array.
    fn declaration<'a>(&'a self, reference: Node<'_>, lookup: Lookup<'_, 'a>) -> Option<Node<'a>> {
        let outer = || self.declaration(reference.subject()?, lookup);
        match reference.kind() {
            Kind::Var => lookup(reference.name()?),
            Kind::Index => {
                let array = outer()?;
                let size = array.child(Kind::Size)?.subject()?.constant_value()?;
                let index = self.initial_value(reference.operands().nth(1)?, lookup)?;
                (0..size).contains(&index).then_some(array)
            }
            Kind::Field => {
                // A structure that is a parameter comes with its caller's values.
                let structure = outer().filter(|decl| !decl.is_parameter())?;
                self.names().member(self.names().structure(structure)?, reference.name()?)
            }
            _ => None,
        }
    }

    /// What a variable, or each element of an array, holds at first.
    fn first_value(&self, decl: Node<'_>) -> Option<i32> {
        let has_other_source = decl.child(Kind::Channel).or(decl.child(Kind::Values)).is_some();
        if has_other_source || decl.is_parameter() {
            return None;
        }
        let value = match decl.subject() {
            Some(value) => self.initial_value(value, &|_| None)?,
            None => 0,
        };
        Type::stored(decl)?.truncate(value)
    }
}

fn test_of_empty_channel(test: Node<'_>, capacity: i32) -> Option<i32> {
    match (test.kind(), test.keyword()) {
        (Kind::Poll, _) | (_, sym::LEN | sym::NEMPTY) => Some(0),
        (_, sym::EMPTY) => Some(1),
        (_, sym::FULL) if capacity > 0 => Some(0),
        (_, sym::NFULL) if capacity > 0 => Some(1),
        _ => None,
    }
}
