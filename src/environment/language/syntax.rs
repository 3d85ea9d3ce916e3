//! A description as it is written.

use crate::source::Span;

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Expr {
    pub span: Span,
    pub form: Box<Form>,
}

pub enum Form {
    Number(i64),
    Name(Name),
    Field(Expr, Name),
    /// An object of a class, or an element of a list.
    Index(Expr, Expr),
    Apply(Name, Vec<Expr>),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    If(Expr, Expr, Expr),
    Quantified {
        is_all: bool,
        binder: Binder,
        body: Expr,
    },
    In(Expr, Expr),
    Is(Expr, Name),
    Range(Expr, Expr),
    List(Vec<Expr>),
    /// `[a, b]`
    Sequence(Vec<Expr>),
}

#[derive(Clone, Copy)]
pub enum Unary {
    Not,
    Minus,
    Complement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Implies,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Plus,
    Minus,
    Times,
    Divide,
    Remainder,
}

/// `name in set`
pub struct Binder {
    pub name: Name,
    pub set: Expr,
}

/// Promela with values to be put in. `E` is an expression, as written or resolved.
pub struct Template<E> {
    pub span: Span,
    /// Whether it is written in braces.
    pub is_block: bool,
    pub pieces: Vec<Piece<E>>,
}

pub enum Piece<E> {
    /// With the text that it is a copy of, if any.
    Text(String, Option<Span>),
    Value(E),
}

#[derive(Default)]
pub struct File {
    pub targets: Vec<Name>,
    pub consts: Vec<(Name, Expr)>,
    pub classes: Vec<Class>,
    pub invariants: Vec<Expr>,
    pub defs: Vec<Def>,
    pub machines: Vec<Machine>,
    /// This expression is given apart from the text, to be evaluated on its graphs.
    pub query: Option<Expr>,
}

pub struct Class {
    pub name: Name,
    pub count: Expr,
    pub attrs: Vec<(Name, Expr)>,
    pub links: Vec<Link>,
    pub vars: Vec<Var>,
    pub states: Vec<Name>,
    pub inits: Vec<Template<Expr>>,
    pub assertions: Vec<Template<Expr>>,
}

pub struct Link {
    pub name: Name,
    pub partner: Name,
    /// Without them, it may have any number of partners.
    pub least: Option<Expr>,
    pub most: Option<Expr>,
    pub inverse: Option<Name>,
    pub span: Span,
}

/// How many values a `var` holds. `E` is an expression, as written or resolved.
pub enum Shape<E> {
    One,
    /// This many.
    Array(E),
    /// Up to this many.
    Sequence(E),
}

pub struct Var {
    pub name: Name,
    pub shape: Shape<Expr>,
    pub domain: Expr,
    pub initial: Expr,
}

pub struct Def {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

pub struct Machine {
    pub class: Name,
    pub transitions: Vec<Transition>,
    /// Each with the states in which it holds. Without any, it always does.
    pub assertions: Vec<(Vec<Name>, Template<Expr>)>,
}

pub struct Transition {
    /// Without one, it can be taken in any state, and stays there.
    pub arrow: Option<(Name, Name)>,
    /// Its arrow, or else its first word.
    pub span: Span,
    pub binders: Vec<Binder>,
    pub guard: Option<Expr>,
    pub call: Option<Template<Expr>>,
    pub expectation: Option<Template<Expr>>,
    pub updates: Vec<(Expr, Expr)>,
    pub syncs: Vec<Sync>,
}

pub struct Sync {
    /// Without a name, `objects` is an object or a set.
    pub name: Option<Name>,
    pub objects: Expr,
    pub filter: Option<Expr>,
    pub from: Name,
    pub to: Name,
    pub span: Span,
}
