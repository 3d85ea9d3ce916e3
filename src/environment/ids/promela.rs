//! The sorts in the Promela of a description: its calls, `init`s and assertions.
//!
//! What the target does with an id is not looked at. But each name of the target that the description
//! uses is a *place* with a sort, like a `var`. So `current == $id` is fine by itself, and not beside
//! `current == 1`. The same goes for `state[$id]` beside `state[1]`, and `Start(id)` beside `Start(1)`.
//!
//! The cases must not depend on the target's macros, without which the text may not parse. So it is
//! read as lexemes, into runs of operands and operators. In any run but the few harmless ones, each
//! operand counts as a number.

use std::path::Path;

use super::terms::is_constant;
use super::{Inference, Sort, Sorted};
use crate::environment::language::description::{Op, Piece, Template, Term};
use crate::promela::preprocess::Options;
use crate::promela::{Class, Lexeme, Shape, Symbol, read_stream, sym};
use crate::source::{NoFiles, Span, limits};

/// A name with its fields, as in `task.state`, and which part of it is meant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place(Vec<Symbol>, Part);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Value,
    Index,
    Argument(usize),
}

#[derive(Clone)]
enum Item {
    Value(Sorted),
    Place(Place),
    Operator(Symbol),
}

/// A `$` value of a template, and the word that stands for it among the lexemes.
struct Inserted<'t> {
    placeholder: Symbol,
    term: &'t Term,
    value: Sorted,
}

struct CodeReader<'r, 'a> {
    inference: &'r mut Inference<'a>,
    /// In the order of their placeholders.
    inserted: &'r [Inserted<'r>],
    rest: &'r [Lexeme],
    span: Span,
    depth: usize,
}

fn find<'r>(inserted: &'r [Inserted<'r>], lexeme: &Lexeme) -> Option<&'r Inserted<'r>> {
    let found = inserted.binary_search_by_key(&lexeme.symbol, |one| one.placeholder);
    found.ok().map(|index| &inserted[index])
}

impl Inference<'_> {
    pub(super) fn template(&mut self, template: &Template, locals: &mut Vec<Sorted>) {
        let (lexemes, inserted) = self.lex(template, locals);
        self.read(template, &lexemes, &inserted);
    }

    /// Objects are initialised in the order of their ids. That shows unless each one keeps to its own
    /// part of the target: after `last = $pr`, the object with the highest id has won.
    pub(super) fn init(&mut self, template: &Template, this: Sorted) {
        let (lexemes, inserted) = self.lex(template, &mut vec![this]);
        self.read(template, &lexemes, &inserted);
        let term_of = |lexeme: &Lexeme| find(&inserted, lexeme).map(|one| one.term);
        let depends_on_order = |statement: &[Lexeme]| {
            let only_looks = statement
                .first()
                .is_some_and(|first| matches!(first.symbol, sym::PRINTF | sym::ASSERT));
            let varies = statement.iter().filter_map(term_of).any(|term| !is_constant(term));
            let names_own_id = statement
                .iter()
                .take_while(|lexeme| !matches!(lexeme.symbol, sym::EQUALS | sym::BANG))
                .filter_map(term_of)
                .any(|term| matches!(*term.op, Op::Local(0)));
            varies && !names_own_id && !only_looks
        };
        if this.sort != Sort::Number && lexemes.split(Lexeme::is_separator).any(depends_on_order) {
            self.warn(template.span, "it runs in the order of the ids, and is not kept under `id`");
        }
    }

    fn lex<'t>(
        &mut self,
        template: &'t Template,
        locals: &mut Vec<Sorted>,
    ) -> (Vec<Lexeme>, Vec<Inserted<'t>>) {
        let mut text = String::new();
        let mut inserted = Vec::new();
        for piece in &template.pieces {
            match piece {
                Piece::Text(part, _) => text += part,
                Piece::Value(term) => {
                    let word = format!("$value{}$", inserted.len());
                    let placeholder = self.store.symbols.intern(word.as_bytes());
                    inserted.push(Inserted { placeholder, term, value: self.term(term, locals) });
                    text += &word;
                }
            }
        }
        inserted.sort_by_key(|one| one.placeholder);
        let store = &self.store;
        let text = store.sources.add(Path::new(""), text.into()).content();
        let read = read_stream(store, &NoFiles, &Options::default(), text, &[], Shape::Statements);
        (read.map(|(_, stream)| stream.lexemes).unwrap_or_default(), inserted)
    }

    fn read(&mut self, template: &Template, lexemes: &[Lexeme], inserted: &[Inserted<'_>]) {
        self.warn_of_hidden_ids(lexemes, inserted);
        let span = template.span;
        let mut reader = CodeReader { inference: self, inserted, rest: lexemes, span, depth: 0 };
        while !reader.rest.is_empty() {
            reader.list();
        }
    }

    /// An id may be printed. Inside a name, a directive or embedded C, it cannot be followed.
    fn warn_of_hidden_ids(&mut self, lexemes: &[Lexeme], inserted: &[Inserted<'_>]) {
        let symbols = &self.store.symbols;
        let mut seen = rustc_hash::FxHashSet::default();
        for lexeme in lexemes {
            seen.insert(lexeme.symbol);
            if lexeme.class == Class::String {
                let text = symbols.text(lexeme.symbol);
                let words = text.split('$').map(|word| format!("${word}$"));
                seen.extend(words.filter_map(|word| symbols.find(word.as_bytes())));
            }
        }
        let is_hidden = |one: &&Inserted<'_>| {
            matches!(one.value.sort, Sort::Id(_)) && !seen.contains(&one.placeholder)
        };
        if let Some(hidden) = inserted.iter().find(is_hidden) {
            self.warn(hidden.term.span, "this id is no whole operand");
        }
    }
}

impl CodeReader<'_, '_> {
    fn takes(&mut self, symbol: Symbol) -> bool {
        let is_next = self.rest.first().is_some_and(|next| next.symbol == symbol);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn of_sort(&self, sort: Sort) -> Item {
        Item::Value(Sorted { sort, source: self.span })
    }

    /// Reads up to a closing bracket, and gives the value of each statement or argument on the way.
    fn list(&mut self) -> Vec<Item> {
        if self.depth > limits::NESTING {
            self.inference.warn(self.span, "not followed further");
            self.rest = &[];
        }
        self.depth += 1;
        let mut values = Vec::new();
        let mut run = Vec::new();
        while let [lexeme, rest @ ..] = self.rest {
            self.rest = rest;
            if matches!(lexeme.symbol, sym::CLOSE_PAREN | sym::CLOSE_BRACKET) {
                break;
            }
            let follows_operand = matches!(run.last(), Some(Item::Value(_) | Item::Place(_)));
            match self.item(lexeme, follows_operand) {
                Some(item) => run.push(item),
                None => values.push(self.statement(&std::mem::take(&mut run))),
            }
        }
        values.push(self.statement(&run));
        self.depth -= 1;
        values
    }

    /// What starts with `lexeme`, or `None` if that ends a run.
    fn item(&mut self, lexeme: &Lexeme, follows_operand: bool) -> Option<Item> {
        if let Some(inserted) = find(self.inserted, lexeme) {
            return Some(Item::Value(inserted.value));
        }
        let is_before_constant =
            self.rest.first().is_some_and(|next| next.class == Class::Constant);
        Some(match (lexeme.class, lexeme.symbol) {
            (_, sym::ZERO | sym::FALSE) => self.of_sort(Sort::NoId),
            (_, sym::MINUS) if is_before_constant && !follows_operand => {
                self.rest = &self.rest[1..];
                self.of_sort(Sort::NoId)
            }
            (_, sym::OPEN_PAREN | sym::OPEN_BRACKET) => match &self.list()[..] {
                [only] => only.clone(),
                _ => self.of_sort(Sort::Number),
            },
            (Class::Name, name) => self.reference(name),
            (_, sym::TRUE | sym::TIMEOUT | sym::NP) => self.of_sort(Sort::Number),
            (_, sym::ASSERT | sym::EVAL) => return None,
            (Class::Keyword, _) if self.takes(sym::OPEN_PAREN) => {
                self.list();
                self.of_sort(Sort::Number)
            }
            (Class::Keyword | Class::Separator | Class::Implied, _)
            | (_, sym::COMMA | sym::OPTION | sym::OPEN_BRACE | sym::CLOSE_BRACE) => return None,
            (Class::Punctuation, operator) => Item::Operator(operator),
            _ => self.of_sort(Sort::Number),
        })
    }

    /// A variable with its indices and fields, or a call.
    fn reference(&mut self, name: Symbol) -> Item {
        let mut path = vec![name];
        while path.len() <= limits::NESTING {
            if self.takes(sym::OPEN_BRACKET) {
                for index in self.list() {
                    self.join(&Item::Place(Place(path.clone(), Part::Index)), &index);
                }
            } else if self.takes(sym::OPEN_PAREN) {
                for (number, argument) in self.list().iter().enumerate() {
                    self.join(&Item::Place(Place(path.clone(), Part::Argument(number))), argument);
                }
            } else if let [dot, field, rest @ ..] = self.rest
                && dot.symbol == sym::DOT
            {
                path.push(field.symbol);
                self.rest = rest;
            } else {
                break;
            }
        }
        Item::Place(Place(path, Part::Value))
    }

    fn statement(&mut self, run: &[Item]) -> Item {
        match run {
            [place @ Item::Place(_), Item::Operator(sym::EQUALS), value @ ..] => {
                let value = self.expression(value);
                self.join(place, &value);
                value
            }
            // A message is handed to the target.
            [
                Item::Place(_),
                Item::Operator(sym::BANG | sym::QUESTION | sym::RANDOM_RECEIVE),
                field @ ..,
            ] => {
                self.expression(field);
                self.of_sort(Sort::Number)
            }
            _ => self.expression(run),
        }
    }

    fn expression(&mut self, run: &[Item]) -> Item {
        if let [only @ (Item::Value(_) | Item::Place(_))] = run {
            return only.clone();
        }
        for condition in run.split(|item| matches!(item, Item::Operator(sym::AND | sym::OR))) {
            self.condition(condition);
        }
        self.of_sort(Sort::Number)
    }

    fn condition(&mut self, run: &[Item]) {
        let is_no_id = |item: &Item| matches!(item, Item::Value(value) if value.sort == Sort::NoId);
        match run {
            [_] | [Item::Operator(sym::BANG), _] => {}
            [left, Item::Operator(sym::SAME | sym::DIFFERENT), right] => self.join(left, right),
            [
                left,
                Item::Operator(sym::LESS | sym::AT_MOST | sym::GREATER | sym::AT_LEAST),
                right,
            ] if is_no_id(left) || is_no_id(right) => {}
            _ => {
                for operand in run {
                    self.inference.use_as_number(self.value(operand), self.span);
                    self.join(operand, &self.of_sort(Sort::Number));
                }
            }
        }
    }

    /// A place of which nothing is known yet goes with anything.
    fn value(&self, item: &Item) -> Sorted {
        let unknown = Sorted { sort: Sort::NoId, source: self.span };
        match item {
            Item::Value(value) => *value,
            Item::Place(place) => self.inference.places.get(place).copied().unwrap_or(unknown),
            Item::Operator(_) => unknown,
        }
    }

    /// Notes that two operands have one sort.
    fn join(&mut self, first: &Item, second: &Item) {
        let common = self.inference.join(self.value(first), self.value(second), self.span);
        for item in [first, second] {
            if let Item::Place(place) = item
                && common.sort != Sort::NoId
                && !self.inference.places.contains_key(place)
            {
                self.inference.places.insert(place.clone(), Sorted { source: self.span, ..common });
                self.inference.news = Some(self.span);
            }
        }
    }
}
