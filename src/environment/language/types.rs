//! Resolves expressions, and finds their types and what they read.

use rustc_hash::FxHashMap;

use super::defs::Instance;
use super::description::{Binary, Given, ListOp, Members, Name, Op, Term, Unary};
use super::names::{Meaning, Names};
use super::syntax::{Binder, Expr, File, Form};
use crate::source::{Diagnostic, Diagnostics, Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    /// A number that is the id of an object of this class.
    Id(usize),
    Object(usize),
    Set(usize),
    /// The value of an array or a sequence, which holds numbers.
    List,
    /// It fits anywhere, so that one mistake gives one message.
    Unknown,
}

/// Where an expression first reads each kind of thing.
#[derive(Clone, Copy, Default)]
pub struct Reads {
    pub objects: Option<Span>,
    pub state: Option<Span>,
    /// An id as a number, or a number as an id. Renumbering the objects can change such a value.
    pub ids: Option<Span>,
    pub deepest: usize,
}

pub struct Typer<'a> {
    pub file: &'a File,
    pub names: Names,
    given: &'a [Given],
    /// These names were not found.
    pub unknown: Vec<String>,
    pub diagnostics: &'a mut Diagnostics,
    pub bodies: Vec<Term>,
    pub reads: Reads,
    pub locals: Vec<(Name, Type)>,
    /// The class of `self`, which is then the first local.
    pub class: Option<usize>,
    pub instances: FxHashMap<(usize, Vec<Type>), Instance>,
    pub open_defs: Vec<usize>,
    pub depth: usize,
    parts: usize,
}

pub type Typed = (Op, Type);
pub const UNKNOWN: Typed = (Op::Number(0), Type::Unknown);

fn term(span: Span, op: Op) -> Term {
    Term { span, op: op.into() }
}

impl<'a> Typer<'a> {
    pub fn new(file: &'a File, given: &'a [Given], diagnostics: &'a mut Diagnostics) -> Self {
        let names = Names::of(file, diagnostics);
        let (bodies, reads, locals, class, instances, open_defs, depth, parts) = Default::default();
        Self {
            file,
            names,
            given,
            unknown: Vec::new(),
            diagnostics,
            bodies,
            reads,
            locals,
            class,
            instances,
            open_defs,
            depth,
            parts,
        }
    }

    /// Starts an item, in which `self` is an object of `class`.
    pub fn enter(&mut self, class: Option<usize>) {
        let this = |class: usize| {
            (
                Name { text: "self".into(), span: self.file.classes[class].name.span },
                Type::Object(class),
            )
        };
        (self.locals, self.class, self.reads) =
            (Vec::from_iter(class.map(this)), class, Reads::default());
    }

    pub fn class_name(&self, class: usize) -> &'a str {
        &self.file.classes[class].name.text
    }

    pub fn fail(&mut self, error: Diagnostic) -> Typed {
        self.diagnostics.push(error);
        UNKNOWN
    }

    fn in_words(&self, kind: Type) -> String {
        match kind {
            Type::Object(class) => format!("an object of `{}`", self.class_name(class)),
            Type::Set(class) => format!("a set of `{}`", self.class_name(class)),
            Type::List => "a list".into(),
            _ => "a number".into(),
        }
    }

    pub fn mismatch(&mut self, wanted: &str, found: Type, span: Span) {
        let hint = match found {
            Type::Unknown => return,
            Type::Object(_) if wanted == "a number" => Some("`.id` gives the number of an object"),
            Type::Set(_) => Some("`all`, `some`, `for`, `in` and `size` look into a set"),
            Type::List => Some("`[0]`, `head`, `last`, `in` and `size` look into a list"),
            _ => None,
        };
        let error = Diagnostic::error(format!("expected {wanted}, found {}", self.in_words(found)))
            .at(span);
        self.diagnostics.push(hint.into_iter().fold(error, Diagnostic::note));
    }

    pub fn as_number(&mut self, kind: Type, span: Span) {
        match kind {
            Type::Number => {}
            Type::Id(_) => self.reads.ids = self.reads.ids.or(Some(span)),
            _ => self.mismatch("a number", kind, span),
        }
    }

    pub fn number(&mut self, expr: &Expr) -> Term {
        let (term, kind) = self.typed(expr);
        self.as_number(kind, expr.span);
        term
    }

    pub fn object(&mut self, expr: &Expr) -> (Term, Option<usize>) {
        match self.typed(expr) {
            (term, Type::Object(class)) => (term, Some(class)),
            (term, kind) => {
                self.mismatch("an object", kind, expr.span);
                (term, None)
            }
        }
    }

    /// The type that values of both types have. `span` is that of the second.
    pub fn common(&mut self, first: Type, second: Type, span: Span) -> Type {
        match (first, second) {
            _ if first == second => return first,
            (Type::Unknown, _) | (_, Type::Unknown) => {}
            (Type::Number | Type::Id(_), Type::Number | Type::Id(_)) => {
                self.reads.ids = self.reads.ids.or(Some(span));
                return Type::Number;
            }
            _ => self.mismatch(&self.in_words(first), second, span),
        }
        Type::Unknown
    }

    /// Also gives the type of one member.
    pub fn members(&mut self, expr: &Expr) -> (Members, Type) {
        match &*expr.form {
            Form::Range(first, last) => {
                (Members::Range(self.number(first), self.number(last)), Type::Number)
            }
            Form::List(items) => {
                let (terms, kinds): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| self.typed(item)).unzip();
                let kind = terms
                    .iter()
                    .zip(&kinds)
                    .fold(kinds[0], |kind, (term, next)| self.common(kind, *next, term.span));
                if let Type::Set(_) | Type::List = kind {
                    self.mismatch("a number or an object", kind, terms[0].span);
                }
                (Members::List(terms), kind)
            }
            _ => match self.typed(expr) {
                (set, Type::Set(class)) => (Members::Set(set), Type::Object(class)),
                (list, Type::List) => (Members::Elements(list), Type::Number),
                (set, kind) => {
                    self.mismatch("a set, `a..b` or `{a, b}`", kind, expr.span);
                    (Members::Set(set), Type::Unknown)
                }
            },
        }
    }

    /// The name stays known until [`Self::unbind`].
    pub fn bind(&mut self, name: &Name, set: &Expr) -> (Members, Type) {
        let (members, kind) = self.members(set);
        self.locals.push((name.clone(), kind));
        (members, kind)
    }

    pub fn unbind(&mut self) {
        self.locals.pop();
    }

    pub fn class(&mut self, name: &Name) -> Option<usize> {
        if let Some(Meaning::Class(class)) = self.names.global(name) {
            return Some(class);
        }
        let error = Diagnostic::error(format!("there is no class `{}`", name.text)).at(name.span);
        self.diagnostics.push(
            error.suggest(&name.text, self.file.classes.iter().map(|class| &class.name.text)),
        );
        None
    }

    pub fn state(&mut self, class: usize, name: &Name) -> usize {
        if let Some(Meaning::State(state)) = self.names.state(class, name) {
            return state;
        }
        let error =
            Diagnostic::error(format!("`{}` has no state `{}`", self.class_name(class), name.text));
        self.diagnostics
            .push(error.at(name.span).suggest(&name.text, self.names.states[class].keys()));
        0
    }

    pub fn typed(&mut self, expr: &Expr) -> (Term, Type) {
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        self.reads.deepest = self.reads.deepest.max(self.depth);
        let (op, kind) = match self.parts {
            _ if self.depth > limits::NESTING => self.too_deep(expr.span),
            ..limits::PARTS => self.form(&expr.form, expr.span),
            limits::PARTS => self.fail(limits::too_many_parts(expr.span)),
            _ => UNKNOWN,
        };
        self.depth -= 1;
        (term(expr.span, op), kind)
    }

    /// Nothing more is looked at, as each neighbour would be as deep.
    pub fn too_deep(&mut self, span: Span) -> Typed {
        let is_first = std::mem::replace(&mut self.parts, limits::PARTS) <= limits::PARTS;
        self.diagnostics.extend(is_first.then(|| limits::too_deep(span)));
        UNKNOWN
    }

    fn form(&mut self, form: &Form, span: Span) -> Typed {
        let op = match form {
            Form::Name(name) => return self.name(name),
            Form::Apply(name, arguments) => return self.apply(name, arguments),
            Form::Field(object, name) => {
                let (object, class) = self.object(object);
                return class.map_or(UNKNOWN, |class| self.field(object, class, name));
            }
            Form::Index(whole, index) => return self.index(whole, index, span),
            Form::Sequence(items) => {
                let items = items.iter().map(|item| self.number(item)).collect();
                return (Op::List(ListOp::Literal, items), Type::List);
            }
            Form::If(condition, then, otherwise) => {
                let (condition, (then, first), (otherwise, second)) =
                    (self.number(condition), self.typed(then), self.typed(otherwise));
                let kind = self.common(first, second, otherwise.span);
                return (
                    Op::If { condition, then, otherwise, is_set: matches!(kind, Type::Set(_)) },
                    kind,
                );
            }
            Form::Range(..) | Form::List(_) => {
                return self.fail(
                    Diagnostic::error("a range or a list belongs after `in`, or in a domain")
                        .at(span),
                );
            }
            Form::Number(number) => Op::Number(*number),
            Form::Unary(operator, operand) => Op::Unary(*operator, self.number(operand)),
            Form::Binary(operator, left, right) => {
                let (left, right) = (self.typed(left), self.typed(right));
                if *operator == Binary::Plus && [left.1, right.1].contains(&Type::List) {
                    return self.list_operation(ListOp::Join, vec![left, right]);
                }
                // In a `def` that is checked by itself, the operands may be lists as well as numbers.
                let is_open = *operator == Binary::Plus && [left.1, right.1] == [Type::Unknown; 2];
                let op = self.binary(*operator, left, right, span);
                return (op, if is_open { Type::Unknown } else { Type::Number });
            }
            Form::Quantified { is_all, binder: Binder { name, set }, body } => {
                let members = self.bind(name, set).0;
                let body = self.number(body);
                self.unbind();
                Op::Quantified { is_all: *is_all, members, body }
            }
            Form::In(item, set) => {
                let ((item, kind), (members, member)) = (self.typed(item), self.members(set));
                self.common(member, kind, item.span);
                Op::In(item, members)
            }
            Form::Is(object, state) => {
                let (object, Some(class)) = self.object(object) else { return UNKNOWN };
                self.reads.state = self.reads.state.or(Some(span));
                Op::Is { class, state: self.state(class, state), object }
            }
        };
        (op, Type::Number)
    }

    fn binary(
        &mut self,
        operator: Binary,
        (left, first): (Term, Type),
        (right, second): (Term, Type),
        span: Span,
    ) -> Op {
        let orders =
            matches!(operator, Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast);
        let equates = matches!(operator, Binary::Equal | Binary::Unequal);
        if equates {
            if let Type::Set(_) = self.common(first, second, right.span) {
                let same = Op::SameSet(left, right);
                return if operator == Binary::Equal {
                    same
                } else {
                    Op::Unary(Unary::Not, term(span, same))
                };
            }
        } else if orders && first == second && matches!(first, Type::Object(_) | Type::Id(_)) {
            self.reads.ids = self.reads.ids.or(Some(span));
        } else {
            self.as_number(first, left.span);
            self.as_number(second, right.span);
        }
        Op::Binary(operator, left, right)
    }

    fn name(&mut self, name: &Name) -> Typed {
        if let Some(index) = self.locals.iter().rposition(|(local, _)| local.text == name.text) {
            self.names
                .uses
                .extend((name.text != "self").then_some((name.span, self.locals[index].0.span)));
            return (Op::Local(index), self.locals[index].1);
        }
        let has_it = |class: &usize| {
            name.text == "id" || self.names.members[*class].contains_key(&name.text)
        };
        if let Some(class) = self.class.filter(has_it) {
            return self.field(term(name.span, Op::Local(0)), class, name);
        }
        match self.names.global(name) {
            Some(Meaning::Const(index)) => (Op::Const(index), Type::Number),
            Some(Meaning::Class(class)) => {
                self.reads.objects = self.reads.objects.or(Some(name.span));
                (Op::Class(class), Type::Set(class))
            }
            Some(_) => self.apply(name, &[]),
            None => match self.given.iter().position(|given| given.name == name.text) {
                Some(index) => (Op::Given(index), Type::Number),
                None => {
                    self.unknown.push(name.text.clone());
                    self.fail(self.unknown(name))
                }
            },
        }
    }

    /// Whether a name stands for a value here, and not for a class.
    pub fn is_value(&self, name: &Name) -> bool {
        let global = self.names.globals.get(&name.text).map(|(meaning, _)| *meaning);
        let is_member = |class: usize| self.names.members[class].contains_key(&name.text);
        let is_near = self.locals.iter().any(|(local, _)| local.text == name.text)
            || self.class.is_some_and(is_member);
        !matches!(global, Some(Meaning::Class(_)))
            && (is_near || matches!(global, Some(Meaning::Def(_))))
    }

    fn unknown(&self, Name { text, span }: &Name) -> Diagnostic {
        let error = Diagnostic::error(format!("`{text}` is not known here")).at(*span);
        if self.names.states.iter().any(|states| states.contains_key(text)) {
            return error.note(format!("a state is tested as in `self is {text}`"));
        }
        if text == "self"
            || text == "id"
            || self.names.members.iter().any(|members| members.contains_key(text))
        {
            return error.note(
                "only in a machine, a `var` or an `init` do `self` and its members stand alone",
            );
        }
        let members = self.class.iter().flat_map(|class| self.names.members[*class].keys());
        error.suggest(
            text,
            self.locals
                .iter()
                .map(|(local, _)| &local.text)
                .chain(members)
                .chain(self.names.globals.keys()),
        )
    }

    fn field(&mut self, object: Term, class: usize, name: &Name) -> Typed {
        match self.names.member(class, name) {
            _ if name.text == "id" => (*object.op, Type::Id(class)),
            Some(Meaning::Attr(attr)) => (Op::Attr(attr, object), Type::Number),
            Some(Meaning::Link(link, partner)) => {
                (Op::Link(link, object), partner.map_or(Type::Unknown, Type::Set))
            }
            Some(meaning @ (Meaning::Var(var) | Meaning::List(var))) => {
                self.reads.state = self.reads.state.or(Some(name.span));
                let kind = if meaning == Meaning::List(var) { Type::List } else { Type::Number };
                (Op::Var(var, object), kind)
            }
            _ => {
                let error = Diagnostic::error(format!(
                    "`{}` has no member `{}`",
                    self.class_name(class),
                    name.text
                ));
                self.fail(error.at(name.span).suggest(&name.text, self.names.members[class].keys()))
            }
        }
    }
}
