//! Reads every woven text again, and compares it with what was planned.
//!
//! A line break, a marker or a macro can silently make or lose a separator, or change a name. All of
//! that shows in the lexemes that the parser would get, and equal lexemes give equal trees, so the
//! comparison stops there.

use super::Woven;
use super::emit::{closes_sequence, opens_sequence};
use crate::promela::preprocess::Options;
use crate::promela::{Class, Code, Lexeme, OriginId, Shape, Store, Symbol, read_stream, sym};
use crate::source::{Diagnostic, NoFiles, Span};

/// As much of a lexeme as the check needs.
#[derive(Clone, Copy)]
pub struct Planned {
    class: Class,
    symbol: Symbol,
    origin: OriginId,
}

impl From<&Lexeme> for Planned {
    fn from(lexeme: &Lexeme) -> Self {
        let class = if lexeme.is_separator() { Class::Separator } else { lexeme.class };
        Self { class, symbol: lexeme.symbol, origin: lexeme.origin }
    }
}

impl From<&Planned> for Planned {
    fn from(planned: &Planned) -> Self {
        *planned
    }
}

impl Planned {
    fn is_separator(self) -> bool {
        self.class == Class::Separator
    }
}

/// Walks through the lexemes that decide the tree: no calls, and no separator that could be left out.
/// It does not hold the lexemes, so that they can be changed on the way.
#[derive(Default)]
struct Significant {
    next_index: usize,
    depth: i32,
}

impl Significant {
    /// The next such lexeme, with its index.
    fn next<'a, T>(&mut self, lexemes: &'a [T]) -> Option<(usize, Planned)>
    where
        Planned: From<&'a T>,
    {
        loop {
            let index = self.next_index;
            let lexeme = Planned::from(lexemes.get(index)?);
            self.next_index += 1;
            match lexeme.symbol {
                sym::OPEN_BRACE | sym::OPEN_PAREN => self.depth += 1,
                sym::CLOSE_BRACE | sym::CLOSE_PAREN => self.depth -= 1,
                _ => {}
            }
            let is_significant = if lexeme.is_separator() {
                let next = lexemes.get(index + 1).map(Planned::from);
                self.depth > 0
                    && next
                        .is_some_and(|next| !next.is_separator() && !closes_sequence(next.symbol))
            } else {
                lexeme.class != Class::Call
            };
            if is_significant {
                return Some((index, lexeme));
            }
        }
    }
}

/// The text is read into a store of its own, which is then free again.
pub fn check(model: &Code, woven: &Woven) -> Result<(), Diagnostic> {
    let store = Store::default();
    let text = add_text(&store, model, woven);
    let (_, mut stream) =
        read_stream(&store, &NoFiles, &Options::default(), text, &[], Shape::Units)
            .map_err(unreadable)?;
    compare(model, woven, &store, &mut stream.lexemes)
}

/// Checks the text on the way to its tree, in which each node has its position in the model or the aspect.
pub fn parse(model: &Code, woven: &Woven) -> Result<Code, Vec<Diagnostic>> {
    let store = &model.store;
    let text = add_text(store, model, woven);
    let (mut code, errors) =
        Code::read_past_errors(store, &NoFiles, &Options::default(), text, &[], Shape::Units)
            .map_err(|error| vec![unreadable(error)])?;
    compare(model, woven, store, &mut code.stream.lexemes).map_err(|error| vec![error])?;
    if errors.is_empty() { Ok(code) } else { Err(errors) }
}

/// Copies the origin of the last lexeme, and that of an inline call which starts with it.
fn take_origin(planned: &[Planned], read: &mut [Lexeme]) {
    if let ([.., planned_call, _], [.., read_call, _]) = (planned, &mut *read)
        && planned_call.class == Class::Call
        && read_call.class == Class::Call
    {
        read_call.origin = planned_call.origin;
    }
    if let (Some(planned), Some(read)) = (planned.last(), read.last_mut()) {
        read.origin = planned.origin;
    }
}

fn add_text(store: &Store, model: &Code, woven: &Woven) -> Span {
    store.sources.add(&model.store.sources.file(model.source).path, woven.text.clone()).content()
}

fn unreadable(error: Diagnostic) -> Diagnostic {
    Diagnostic::error(format!("the woven model cannot be read back: {}", error.message))
}

/// Each of the `lexemes` that is as planned gets the origin that it has in the plan.
fn compare(
    model: &Code,
    woven: &Woven,
    store: &Store,
    lexemes: &mut [Lexeme],
) -> Result<(), Diagnostic> {
    let is_misplaced = |pair: &[Lexeme]| {
        (pair[0].is_separator() && pair[1].symbol == sym::UNLESS)
            || (opens_sequence(pair[0].symbol) && pair[1].is_separator())
    };
    // If the model has one itself, `lint` tells its place.
    if let Some(pair) = lexemes.windows(2).position(is_misplaced)
        && !model.stream.lexemes.windows(2).any(is_misplaced)
    {
        let line = store.sources.position(store.origins.spelling(lexemes[pair + 1].origin)).line;
        return Err(Diagnostic::error(format!(
            "line {line} of the woven model would have a separator that Spin does not take"
        )));
    }
    let spelling = |store: &'_ Store, lexeme: Option<Planned>| match lexeme {
        None => "the end".to_owned(),
        Some(lexeme) if lexeme.is_separator() => "a separator".to_owned(),
        Some(lexeme) => format!("`{}`", store.symbols.text(lexeme.symbol)),
    };
    let is_same = |planned: Planned, read: Planned| {
        if planned.is_separator() {
            read.is_separator()
        } else if std::ptr::eq(store, &*model.store) {
            planned.symbol == read.symbol
        } else {
            model.store.symbols.bytes(planned.symbol) == store.symbols.bytes(read.symbol)
        }
    };
    let mut read = Significant::default();
    let mut planned = Significant::default();
    let (planned, read) = loop {
        match (planned.next(&woven.planned), read.next(lexemes)) {
            (None, None) => return Ok(()),
            (Some((from, planned)), Some((to, read))) if is_same(planned, read) => {
                take_origin(&woven.planned[..=from], &mut lexemes[..=to]);
            }
            (planned, read) => break (planned.map(|(_, own)| own), read.map(|(_, own)| own)),
        }
    };
    let at = planned
        .or(woven.planned.last().copied())
        .map_or(model.source, |lexeme| model.store.origins.span(lexeme.origin, lexeme.origin));
    let read = spelling(store, read);
    let planned = spelling(&model.store, planned);
    let note = "a macro may have another meaning where this text lands; `__LINE__` and `__FILE__` need line markers";
    Err(Diagnostic::error("the woven text would not mean what was planned")
        .label(at, format!("Spin would read {read} in place of {planned}"))
        .note(note))
}
