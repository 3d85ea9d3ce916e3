//! From the items as written to a [`Description`].

use super::description::{
    Attr, Class, Description, Given, Link, ListOp, Members, Op, Piece, Shape, Sync, Template, Term,
    Transition, Update, Var,
};
use super::names::{Meaning, Names, defined_twice};
use super::syntax::{self, Expr, File, Form};
use super::types::{Type, Typer};
use crate::source::{Diagnostic, Diagnostics, Span};

/// The description is whole only if there are no errors.
pub fn resolve(
    file: &File,
    given: &[Given],
    diagnostics: &mut Diagnostics,
) -> (Description, Names) {
    let mut typer = Typer::new(file, given, diagnostics);
    let mut description =
        Description { target: file.targets.first().cloned(), ..Description::default() };
    for later in file.targets.iter().skip(1) {
        let error = Diagnostic::error("a description has one `target`").at(later.span);
        typer.diagnostics.push(error.note("that file can include others"));
    }
    description.consts = file
        .consts
        .iter()
        .map(|(name, value)| (name.clone(), typer.constant(|typer| typer.number(value))))
        .collect();
    for (class, written) in file.classes.iter().enumerate() {
        typer.class_item(class, written, &mut description);
    }
    for (index, def) in file.defs.iter().enumerate() {
        let mut seen = rustc_hash::FxHashMap::default();
        let repeated = def
            .parameters
            .iter()
            .filter_map(|name| Some(defined_twice(name, seen.insert(&name.text, name.span)?)));
        typer.diagnostics.extend(repeated);
        typer.check_def(index);
    }
    for invariant in &file.invariants {
        typer.enter(None);
        description.invariants.push(typer.number(invariant));
        typer.refuse_state("an invariant", invariant.span);
        description.use_of_ids = description.use_of_ids.or(typer.reads.ids);
    }
    for machine in &file.machines {
        let Some(index) = typer.class(&machine.class) else { continue };
        let class = &mut description.classes[index];
        for step in &machine.transitions {
            class.transitions.push(typer.transition(index, step));
        }
        for (states, code) in &machine.assertions {
            typer.enter(Some(index));
            class.assertions.push((
                states.iter().map(|state| typer.state(index, state)).collect(),
                typer.template(code),
            ));
        }
    }
    if let Some(query) = &file.query {
        typer.enter(None);
        description.query = Some(typer.number(query));
        typer.refuse_state("a factor", query.span);
    }
    let Typer { bodies, unknown, names, .. } = typer;
    (Description { bodies, unknown, given: given.into(), ..description }, names)
}

impl Typer<'_> {
    fn constant<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        self.enter(None);
        let resolved = resolve(self);
        let error = |span| {
            Diagnostic::error(
                "this is needed before there are objects, so it can only use constants",
            )
            .at(span)
        };
        self.diagnostics.extend(self.reads.objects.map(error));
        resolved
    }

    fn refuse_state(&mut self, what: &str, whole: Span) {
        let Some(span) = self.reads.state else { return };
        let error = Diagnostic::error(format!("{what} cannot read a `var` or a state")).at(span);
        self.diagnostics.push(if whole.contains(span) {
            error
        } else {
            error.label(whole, "used here")
        });
    }

    fn domain(&mut self, expr: &Expr) -> Members {
        let (members, kind) = self.members(expr);
        if let Type::Object(class) = kind {
            self.mismatch("`a..b` or `{a, b}`", Type::Set(class), expr.span);
        }
        members
    }

    fn class_item(&mut self, class: usize, written: &syntax::Class, description: &mut Description) {
        for (name, domain) in &written.attrs {
            description.attrs.push(Attr {
                class,
                name: name.clone(),
                domain: self.constant(|typer| typer.domain(domain)),
            });
        }
        for link in &written.links {
            let [least, most] = [&link.least, &link.most].map(|bound| {
                self.constant(|typer| bound.as_ref().map(|bound| typer.number(bound)))
            });
            let partner = self.class(&link.partner);
            let inverse = partner.and_then(|partner| self.inverse(class, link, partner));
            description.links.push(Link {
                class,
                name: link.name.clone(),
                partner: partner.unwrap_or(class),
                least,
                most,
                inverse,
                span: link.span,
            });
        }
        for syntax::Var { name, shape, domain, initial } in &written.vars {
            self.enter(Some(class));
            let shape = match shape {
                Shape::One => Shape::One,
                Shape::Array(length) => Shape::Array(self.number(length)),
                Shape::Sequence(length) => Shape::Sequence(self.number(length)),
            };
            description.vars.push(Var {
                class,
                name: name.clone(),
                domain: self.domain(domain),
                initial: self.first_value(&shape, initial),
                shape,
            });
            self.refuse_state("the domain or first value of a `var`", name.span.to(initial.span));
        }
        let count = self.constant(|typer| typer.number(&written.count));
        self.enter(Some(class));
        description.classes.push(Class {
            name: written.name.clone(),
            count,
            states: written.states.clone(),
            inits: written.inits.iter().map(|init| self.template(init)).collect(),
            transitions: Vec::new(),
            assertions: written
                .assertions
                .iter()
                .map(|code| (Vec::new(), self.template(code)))
                .collect(),
        });
    }

    /// An array starts with one number in all its elements.
    fn first_value(&mut self, shape: &Shape<Term>, initial: &Expr) -> Term {
        if !matches!(shape, Shape::Sequence(_)) {
            return self.number(initial);
        }
        let (term, kind) = self.typed(initial);
        self.as_list(kind, term.span);
        term
    }

    fn inverse(&mut self, class: usize, link: &syntax::Link, partner: usize) -> Option<usize> {
        let name = link.inverse.as_ref()?;
        let others = &self.file.classes[partner].links;
        let other = others.iter().find(|other| other.name.text == name.text);
        let (Some(Meaning::Link(index, its_partner)), Some(other)) =
            (self.names.member(partner, name), other)
        else {
            let error =
                Diagnostic::error(format!("`{}` has no link `{}`", link.partner.text, name.text))
                    .at(name.span);
            self.diagnostics
                .push(error.suggest(&name.text, others.iter().map(|other| &other.name.text)));
            return None;
        };
        if its_partner? != class
            || other.inverse.as_ref().is_none_or(|back| back.text != link.name.text)
        {
            let error = Diagnostic::error(format!(
                "`{}` does not lead back to `{}`",
                name.text, link.name.text
            ));
            let wanted =
                format!("expected `{}[…] inverse {}`", self.class_name(class), link.name.text);
            self.diagnostics.push(error.at(name.span).label(other.span, wanted));
        }
        Some(index)
    }

    /// An object is put in as its id.
    fn template(&mut self, written: &syntax::Template<Expr>) -> Template {
        let piece = |piece: &Piece<Expr>| match piece {
            Piece::Text(text, span) => Piece::Text(text.clone(), *span),
            Piece::Value(expr) => {
                let (term, kind) = self.typed(expr);
                if let Type::Set(_) | Type::List = kind {
                    self.mismatch("a number or an object", kind, expr.span);
                }
                Piece::Value(term)
            }
        };
        let pieces = written.pieces.iter().map(piece).collect();
        Template { span: written.span, is_block: written.is_block, pieces }
    }

    fn transition(&mut self, class: usize, written: &syntax::Transition) -> Transition {
        self.enter(Some(class));
        Transition {
            arrow: written
                .arrow
                .as_ref()
                .map(|(from, to)| (self.state(class, from), self.state(class, to))),
            binders: written
                .binders
                .iter()
                .map(|binder| self.bind(&binder.name, &binder.set).0)
                .collect(),
            guard: written.guard.as_ref().map(|guard| self.number(guard)),
            call: written.call.as_ref().map(|call| self.template(call)),
            expectation: written.expectation.as_ref().map(|code| self.template(code)),
            updates: written
                .updates
                .iter()
                .filter_map(|(place, value)| self.update(place, value))
                .collect(),
            syncs: written.syncs.iter().filter_map(|sync| self.sync(sync)).collect(),
            span: written.span,
        }
    }

    fn update(&mut self, place: &Expr, value: &Expr) -> Option<Update> {
        let ((Term { mut op, .. }, kind), (value, value_kind)) =
            (self.typed(place), self.typed(value));
        match kind {
            Type::List => self.as_list(value_kind, value.span),
            Type::Unknown => {}
            _ => self.as_number(value_kind, value.span),
        }
        let mut index = None;
        if let Op::List(ListOp::Element, operands) = &mut *op {
            index = operands.pop();
            op = operands.pop()?.op;
        }
        let Op::Var(var, object) = *op else {
            let error = Diagnostic::error("only a `var` can be set").at(place.span);
            self.diagnostics.extend((kind != Type::Unknown).then_some(error));
            return None;
        };
        Some(Update { var, object, index, value })
    }

    fn sync(&mut self, written: &syntax::Sync) -> Option<Sync> {
        let (objects, kind) = match (&written.name, &*written.objects.form) {
            (Some(name), _) => self.bind(name, &written.objects),
            (None, Form::List(_)) => self.members(&written.objects),
            (None, _) => match self.typed(&written.objects) {
                (set, Type::Set(class)) => (Members::Set(set), Type::Object(class)),
                (object, kind) => (Members::List(vec![object]), kind),
            },
        };
        let filter = written.filter.as_ref().map(|filter| self.number(filter));
        written.name.iter().for_each(|_| self.unbind());
        let Type::Object(class) = kind else {
            self.mismatch("objects", kind, written.objects.span);
            return None;
        };
        let from = self.state(class, &written.from);
        let to = self.state(class, &written.to);
        Some(Sync { class, objects, filter, from, to, span: written.span })
    }
}
