//! A description with its names resolved. Classes, members and states are indices, and an object is its id.

pub use super::syntax::{Binary, Name, Piece, Unary};
use crate::source::Span;

pub type Template = super::syntax::Template<Term>;

pub struct Term {
    pub span: Span,
    pub op: Box<Op>,
}

pub enum Op {
    Number(i64),
    Const(usize),
    /// `self`, a parameter or a bound name, counted from the outermost.
    Local(usize),
    /// The set of all objects of a class.
    Class(usize),
    /// The object of a class that has an id.
    Object(usize, Term),
    Attr(usize, Term),
    Link(usize, Term),
    Var(usize, Term),
    Is {
        class: usize,
        state: usize,
        object: Term,
    },
    Apply(usize, Vec<Term>),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    SameSet(Term, Term),
    If {
        condition: Term,
        then: Term,
        otherwise: Term,
        is_set: bool,
    },
    Quantified {
        is_all: bool,
        members: Members,
        body: Term,
    },
    In(Term, Members),
    Size(Term),
}

/// What a name can range over.
pub enum Members {
    Set(Term),
    Range(Term, Term),
    List(Vec<Term>),
}

#[derive(Default)]
pub struct Description {
    pub target: Option<Name>,
    pub consts: Vec<(Name, Term)>,
    pub classes: Vec<Class>,
    pub attrs: Vec<Attr>,
    pub links: Vec<Link>,
    pub vars: Vec<Var>,
    pub invariants: Vec<Term>,
    /// The body of each `def`, once for each list of argument types.
    pub bodies: Vec<Term>,
    /// Where an invariant tells objects apart by their ids.
    pub use_of_ids: Option<Span>,
}

pub struct Class {
    pub name: Name,
    pub count: Term,
    pub states: Vec<Name>,
    pub inits: Vec<Template>,
    pub transitions: Vec<Transition>,
    /// Each with the states in which it holds.
    pub assertions: Vec<(Vec<usize>, Template)>,
}

pub struct Attr {
    pub class: usize,
    pub name: Name,
    pub domain: Members,
}

pub struct Link {
    pub class: usize,
    pub name: Name,
    pub partner: usize,
    pub least: Option<Term>,
    pub most: Option<Term>,
    pub inverse: Option<usize>,
    pub span: Span,
}

pub struct Var {
    pub class: usize,
    pub name: Name,
    pub domain: Members,
    pub initial: Term,
}

pub struct Transition {
    pub from: usize,
    pub to: usize,
    pub binders: Vec<Members>,
    pub guard: Option<Term>,
    pub call: Option<Template>,
    pub updates: Vec<Update>,
    pub syncs: Vec<Sync>,
    /// Its arrow.
    pub span: Span,
}

pub struct Update {
    pub var: usize,
    pub object: Term,
    pub value: Term,
}

pub struct Sync {
    pub class: usize,
    pub objects: Members,
    /// It has the object as its last local.
    pub filter: Option<Term>,
    pub from: usize,
    pub to: usize,
    pub span: Span,
}

impl Members {
    pub fn span(&self) -> Span {
        match self {
            Self::Set(set) => set.span,
            Self::Range(first, last) => first.span.to(last.span),
            Self::List(terms) => {
                terms.iter().map(|term| term.span).reduce(Span::to).unwrap_or_default()
            }
        }
    }
}
