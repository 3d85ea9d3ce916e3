//! A description with its names resolved. Classes, members and states are indices, and an object is its id.

pub use super::syntax::{Binary, Name, Piece, Shape, Unary};
use crate::source::Span;

pub type Template = super::syntax::Template<Term>;

pub struct Term {
    pub span: Span,
    pub op: Box<Op>,
}

pub enum Op {
    Number(i64),
    Const(usize),
    /// A constant from outside the description.
    Given(usize),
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
    /// These compute with lists, which are the values of arrays and sequences.
    List(ListOp, Vec<Term>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListOp {
    /// The list of its operands.
    Literal,
    Element,
    Length,
    Head,
    Last,
    Tail,
    Append,
    /// The list without the first element that has a value.
    Without,
    Join,
}

/// A constant that a description can use without defining it, such as an `mtype` value of its target.
#[derive(Clone)]
pub struct Given {
    pub name: String,
    pub value: i64,
    /// Whether the preprocessor can compute its value.
    pub is_numeral: bool,
}

/// What a name can range over.
pub enum Members {
    Set(Term),
    Range(Term, Term),
    List(Vec<Term>),
    /// The elements of a list.
    Elements(Term),
}

#[derive(Default)]
pub struct Description {
    pub target: Option<Name>,
    pub consts: Vec<(Name, Term)>,
    pub given: Vec<Given>,
    /// These names are used, but neither defined nor given.
    pub unknown: Vec<String>,
    pub query: Option<Term>,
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
    /// Each with the states in which it holds. Without any, it always does.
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
    pub shape: Shape<Term>,
    /// For a list, it is that of each element.
    pub domain: Members,
    pub initial: Term,
}

pub struct Transition {
    /// Without one, it can be taken in any state, and stays there.
    pub arrow: Option<(usize, usize)>,
    pub binders: Vec<Members>,
    pub guard: Option<Term>,
    pub call: Option<Template>,
    /// This must hold right after the call.
    pub expectation: Option<Template>,
    pub updates: Vec<Update>,
    pub syncs: Vec<Sync>,
    /// Its arrow, or else its first word.
    pub span: Span,
}

pub struct Update {
    pub var: usize,
    pub object: Term,
    /// It is there if one element of a list is set.
    pub index: Option<Term>,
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
            Self::Set(set) | Self::Elements(set) => set.span,
            Self::Range(first, last) => first.span.to(last.span),
            Self::List(terms) => {
                terms.iter().map(|term| term.span).reduce(Span::to).unwrap_or_default()
            }
        }
    }
}

impl Description {
    pub fn const_names(&self) -> Vec<String> {
        self.consts.iter().map(|(name, _)| name.text.clone()).collect()
    }
}
