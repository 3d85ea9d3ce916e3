//! Parses the items of a description. A mistake costs one item, member or transition.

use super::cursor::{Cursor, Parsed};
use super::syntax::{
    Class, Def, Expr, File, Form, Link, Machine, Name, Shape, Sync, Transition, Var,
};
use super::tokens::{ITEM_WORDS, Kind, MEMBER_WORDS};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};

/// The words with which a transition that has no arrow can start.
const CLAUSE_WORDS: [&str; 5] = ["for", "when", "call", "set", "sync"];

pub fn parse(sources: &Sources, text: Span, diagnostics: &mut Diagnostics) -> File {
    let mut cursor = Cursor::new(sources, text);
    let mut file = File::default();
    while cursor.peek().kind != Kind::End {
        let start = cursor.at;
        if let Err(error) = cursor.item(&mut file, diagnostics) {
            diagnostics.push(error);
            cursor.skip(start, Cursor::sees_item);
        }
    }
    file
}

impl Cursor<'_> {
    fn sees_item(&self) -> bool {
        let starts_transition = self.ahead(1).text == b"->";
        self.peek().kind == Kind::End
            || self.peek().starts_line && self.sees_any(&ITEM_WORDS) && !starts_transition
    }

    /// Goes on to where `stops` holds, past the token at `start` and past whole braces.
    fn skip(&mut self, start: usize, stops: impl Fn(&Self) -> bool) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut depth = 0;
        while self.peek().kind != Kind::End {
            depth += i32::from(self.sees("{")) - i32::from(self.sees("}"));
            self.advance();
            if self.sees_item() || self.at >= failed_at && depth <= 0 && stops(self) {
                break;
            }
        }
    }

    fn item(&mut self, file: &mut File, diagnostics: &mut Diagnostics) -> Parsed<()> {
        if self.takes("target") {
            if self.peek().kind != Kind::Text {
                return Err(self.unexpected("a file name in quotes"));
            }
            let Name { text, span } = self.word();
            file.targets.push(Name { text: text[1..text.len() - 1].into(), span });
        } else if self.takes("const") {
            let (name, ()) = (self.name("a name")?, self.expect("=")?);
            file.consts.push((name, self.expr()?));
        } else if self.takes("invariant") {
            file.invariants.push(self.expr()?);
        } else if self.takes("def") {
            let name = self.name("a name")?;
            let parameters =
                self.after("(", |list| list.list_until(")", |one| one.name("a parameter")))?;
            self.expect("=")?;
            file.defs.push(Def {
                name,
                parameters: parameters.unwrap_or_default(),
                body: self.expr()?,
            });
        } else if self.takes("class") {
            let (name, (), count, ()) =
                (self.name("a name")?, self.expect("[")?, self.expr()?, self.expect("]")?);
            let (attrs, links, vars, states, inits, assertions) = Default::default();
            let class = file.classes.push_mut(Class {
                name,
                count,
                attrs,
                links,
                vars,
                states,
                inits,
                assertions,
            });
            let stops = |cursor: &Self| cursor.sees_any(&MEMBER_WORDS);
            self.block(diagnostics, stops, |cursor| cursor.member(class))?;
        } else if self.takes("machine") {
            let class = self.name("a class")?;
            let transitions = Vec::new();
            let assertions = Vec::new();
            let machine = file.machines.push_mut(Machine { class, transitions, assertions });
            self.block(diagnostics, |cursor| cursor.sees(";"), |cursor| cursor.rule(machine))?;
        } else if !self.takes(";") {
            return Err(self.none_of(&ITEM_WORDS));
        }
        Ok(())
    }

    fn block(
        &mut self,
        diagnostics: &mut Diagnostics,
        stops: impl Fn(&Self) -> bool,
        mut entry: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let (opening, ()) = (self.peek().span, self.expect("{")?);
        let errors = diagnostics.error_count();
        while !self.takes("}") {
            let start = self.at;
            if self.sees_item() {
                let unclosed = Diagnostic::error("this `{` is never closed").at(opening);
                diagnostics.extend((diagnostics.error_count() == errors).then_some(unclosed));
                break;
            }
            if !self.takes(";") && diagnostics.keep(entry(self)).is_none() {
                self.skip(start, |cursor| stops(cursor) || cursor.sees("}"));
            }
        }
        Ok(())
    }

    fn member(&mut self, class: &mut Class) -> Parsed<()> {
        let typed = |cursor: &mut Self| {
            cursor.name("a name").and_then(|name| cursor.expect(":").map(|()| name))
        };
        if self.takes("attr") {
            class.attrs.push((typed(self)?, self.expr()?));
        } else if self.takes("var") {
            class.vars.push(self.var()?);
        } else if self.takes("link") {
            let (name, partner, ()) = (typed(self)?, self.name("a class")?, self.expect("[")?);
            let (least, most) = self.multiplicity()?;
            let span = self.since(name.span);
            let inverse = self.after("inverse", |cursor| cursor.name("a link"))?;
            class.links.push(Link { name, partner, least, most, inverse, span });
        } else if self.takes("states") {
            class.states.extend(self.list(|cursor| cursor.name("a state"))?);
        } else if self.takes("init") {
            class.inits.extend(self.list(Self::call)?);
        } else if self.takes("assert") {
            class.assertions.push(self.code()?);
        } else {
            return Err(self.none_of(&MEMBER_WORDS));
        }
        Ok(())
    }

    /// `v : DOMAIN = EXPR`, `v[N] : DOMAIN = EXPR`, or `v : seq[N] of DOMAIN`, which may start empty.
    fn var(&mut self) -> Parsed<Var> {
        let length =
            |cursor: &mut Self| cursor.expr().and_then(|own| cursor.expect("]").map(|()| own));
        let name = self.name("a name")?;
        let mut shape = self.after("[", length)?.map_or(Shape::One, Shape::Array);
        self.expect(":")?;
        if matches!(shape, Shape::One) && self.sees("seq") && self.ahead(1).text == b"[" {
            self.at += 2;
            shape = Shape::Sequence(length(self)?);
            self.expect("of")?;
        }
        let domain = self.expr()?;
        let initial = if matches!(shape, Shape::Sequence(_)) && !self.sees("=") {
            Expr { span: domain.span, form: Form::Sequence(Vec::new()).into() }
        } else {
            self.expect("=")?;
            self.expr()?
        };
        Ok(Var { name, shape, domain, initial })
    }

    /// `a..b]`, `a..*]`, `a]` or `*]`.
    fn multiplicity(&mut self) -> Parsed<(Option<Expr>, Option<Expr>)> {
        let bound = |cursor: &mut Self| (!cursor.takes("*")).then(|| cursor.bound()).transpose();
        let start = self.at;
        let least = bound(self)?;
        if least.is_none() || !self.takes("..") {
            self.at = start;
        }
        let most = bound(self)?;
        self.expect("]").map(|()| (least, most))
    }

    fn arrow(&mut self) -> Parsed<(Name, Name)> {
        let (from, ()) = (self.name("a state")?, self.expect("->")?);
        Ok((from, self.name("a state")?))
    }

    fn rule(&mut self, machine: &mut Machine) -> Parsed<()> {
        if self.takes("in") {
            let (states, ()) =
                (self.list(|cursor| cursor.name("a state"))?, self.expect("assert")?);
            machine.assertions.push((states, self.code()?));
            return Ok(());
        }
        if self.sees("assert") && self.ahead(1).text != b"->" {
            self.advance();
            machine.assertions.push((Vec::new(), self.code()?));
            return Ok(());
        }
        let first = self.peek().span;
        let has_arrow = !self.sees_any(&CLAUSE_WORDS) || self.ahead(1).text == b"->";
        let arrow = has_arrow.then(|| self.arrow()).transpose()?;
        let span = arrow.as_ref().map_or(first, |(from, to)| from.span.to(to.span));
        let (binders, guard, call, expectation, updates, syncs) = Default::default();
        let mut step =
            Transition { arrow, span, binders, guard, call, expectation, updates, syncs };
        while !self.sees_any(&[";", "}"]) {
            let start = self.peek().span;
            if self.takes("for") {
                step.binders.extend(self.list(Self::binder)?);
            } else if step.guard.is_none() && self.takes("when") {
                step.guard = Some(self.expr()?);
            } else if step.call.is_none() && self.takes("call") {
                step.call = Some(self.call()?);
                step.expectation = self.after("expect", Self::code)?;
            } else if self.sees("expect") {
                return Err(Diagnostic::error("`expect` belongs right after a `call`").at(start));
            } else if self.takes("set") {
                step.updates.extend(
                    self.list(|one| Ok((one.expr()?, one.expect("=").and_then(|()| one.expr())?)))?,
                );
            } else if self.takes("sync") {
                step.syncs.push(self.sync(start)?);
            } else if self.sees_any(&["when", "call"]) {
                return Err(Diagnostic::error(
                    "a transition has at most one `when` and one `call`",
                )
                .at(start));
            } else {
                return Err(self.none_of(&["for", "when", "call", "set", "sync", ";"]));
            }
        }
        machine.transitions.push(step);
        Ok(())
    }

    fn sync(&mut self, start: Span) -> Parsed<Sync> {
        let (name, objects, filter) = if self.ahead(1).text == b"in" {
            let binder = self.binder()?;
            (Some(binder.name), binder.set, self.after("where", Self::expr)?)
        } else {
            (None, self.expr()?, None)
        };
        self.expect(":")?;
        let (from, to) = self.arrow()?;
        Ok(Sync { name, objects, filter, from, to, span: self.since(start) })
    }
}
