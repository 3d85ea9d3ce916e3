//! Macro definitions, and which of them hold at each point of a text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Token, TokenKind};
use crate::promela::{Store, Symbol, sym};
use crate::source::{Diagnostic, Span};

#[derive(Debug)]
pub struct Macro {
    pub name: Symbol,
    /// `None` for a macro without parentheses.
    pub parameters: Option<Vec<Symbol>>,
    pub is_variadic: bool,
    pub body: Vec<Token>,
    pub span: Span,
    pub source: MacroSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroSource {
    Predefined,
    CommandLine,
    Text,
}

impl Macro {
    /// Reads what follows `#define`.
    pub(super) fn parse(
        store: &Store,
        tokens: &[Token],
        directive: Span,
        source: MacroSource,
    ) -> Result<Self, Diagnostic> {
        let name = macro_name(tokens, directive)?;
        let rest = &tokens[1..];
        let span = name.site;
        let mut result = Self {
            name: name.symbol,
            parameters: None,
            is_variadic: false,
            body: rest.to_vec(),
            span,
            source,
        };
        if rest.first().is_some_and(|next| next.symbol == sym::OPEN_PAREN && !next.spaced) {
            let close = rest.iter().position(|token| token.symbol == sym::CLOSE_PAREN);
            let close = close.filter(|&close| result.read_parameters(&rest[1..close]));
            let close = close.ok_or_else(|| {
                let name = store.symbols.text(name.symbol);
                Diagnostic::error(format!("malformed parameter list of macro `{name}`"))
                    .label(rest[0].site, "expected distinct names, commas and `)`")
            })?;
            result.body.drain(..=close);
        }
        result.check_operators()?;
        Ok(result)
    }

    fn read_parameters(&mut self, list: &[Token]) -> bool {
        let mut names = Vec::new();
        let is_dots = |rest: &[Token]| rest.iter().map(|token| token.symbol).eq([sym::DOT; 3]);
        for part in list.split(|token| token.symbol == sym::COMMA).filter(|_| !list.is_empty()) {
            let (name, is_variadic) = match part {
                _ if self.is_variadic => return false,
                _ if is_dots(part) => (sym::VA_ARGS, true),
                [name] if name.kind == TokenKind::Word => (name.symbol, false),
                [name, rest @ ..] if name.kind == TokenKind::Word && is_dots(rest) => {
                    (name.symbol, true)
                }
                _ => return false,
            };
            if names.contains(&name) {
                return false;
            }
            names.push(name);
            self.is_variadic = is_variadic;
        }
        self.parameters = Some(names);
        true
    }

    fn check_operators(&self) -> Result<(), Diagnostic> {
        let mut ends = self.body.first().into_iter().chain(self.body.last());
        if let Some(paste) = ends.find(|token| token.symbol == sym::PASTE) {
            return Err(Diagnostic::error("`##` cannot start or end a macro").at(paste.site));
        }
        let quotes_nothing = |&at: &usize| {
            self.body[at].symbol == sym::HASH
                && self.body.get(at + 1).and_then(|next| self.parameter(next)).is_none()
        };
        match (0..self.body.len()).find(quotes_nothing).filter(|_| self.parameters.is_some()) {
            Some(at) => Err(Diagnostic::error("`#` is not followed by a macro parameter")
                .at(self.body[at].site)),
            None => Ok(()),
        }
    }

    pub(super) fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|&name| name == token.symbol)
    }

    /// The parameter list with its parentheses, or nothing.
    pub fn signature(&self, store: &Store) -> String {
        let Some(parameters) = &self.parameters else { return String::new() };
        let name = |&name| if name == sym::VA_ARGS { "".into() } else { store.symbols.text(name) };
        let names: Vec<_> = parameters.iter().map(name).collect();
        format!("({}{})", names.join(", "), if self.is_variadic { "..." } else { "" })
    }

    pub fn replacement(&self, store: &Store) -> Vec<u8> {
        super::join(store, &self.body)
    }

    /// A `#define` line for this macro, without its line break.
    pub fn definition(&self, store: &Store) -> Vec<u8> {
        let head = format!("#define {}{} ", store.symbols.text(self.name), self.signature(store));
        [head.as_bytes(), &self.replacement(store)].concat().trim_ascii_end().to_vec()
    }
}

pub(super) fn macro_name(tokens: &[Token], directive: Span) -> Result<Token, Diagnostic> {
    match tokens.first() {
        Some(name) if name.kind == TokenKind::Word && name.symbol != sym::DEFINED => Ok(*name),
        other => Err(Diagnostic::error("expected the name of a macro")
            .at(other.map_or(directive, |token| token.site))),
    }
}

/// What a name means from a flat offset on. `None` is `#undef`.
type Change = (u32, Option<Rc<Macro>>);

#[derive(Default)]
pub struct MacroTable {
    history: FxHashMap<Symbol, Vec<Change>>,
    /// The offset of every change, in order.
    changes: Vec<u32>,
}

impl MacroTable {
    pub(super) fn set(&mut self, name: Symbol, offset: u32, meaning: Option<Macro>) {
        self.restore(name, offset, meaning.map(Rc::new));
    }

    pub(super) fn restore(&mut self, name: Symbol, offset: u32, meaning: Option<Rc<Macro>>) {
        self.history.entry(name).or_default().push((offset, meaning));
        self.changes.push(offset);
    }

    /// The last change to `name` up to `offset`.
    pub(super) fn change(&self, name: Symbol, offset: u32) -> Option<&Change> {
        let history = self.history.get(&name)?;
        history[..history.partition_point(|(at, _)| *at <= offset)].last()
    }

    pub fn get(&self, name: Symbol, offset: u32) -> Option<&Rc<Macro>> {
        self.change(name, offset)?.1.as_ref()
    }

    /// Whether `name` is ever defined or undefined.
    pub fn mentions(&self, name: Symbol) -> bool {
        self.history.contains_key(&name)
    }

    /// Each definition that any macro has had.
    pub fn definitions(&self) -> impl Iterator<Item = &Macro> {
        self.history.values().flatten().filter_map(|(_, meaning)| meaning.as_deref())
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.history.keys().copied()
    }

    /// The flat offset from which `name` keeps its meaning to the end.
    pub fn last_change(&self, name: Symbol) -> Option<u32> {
        self.change(name, u32::MAX).map(|(offset, _)| *offset)
    }

    /// A number that is the same for two offsets when no macro changes between them.
    pub fn epoch(&self, offset: u32) -> usize {
        self.changes.partition_point(|&at| at <= offset)
    }

    /// The macros that hold at the end of the text, in the order of their definitions.
    pub fn in_force(&self) -> Vec<&Macro> {
        let last = self.history.values().filter_map(|history| history.last());
        let mut macros: Vec<_> =
            last.filter_map(|(at, meaning)| Some((at, meaning.as_deref()?))).collect();
        macros.sort_by_key(|(at, meaning)| (**at, meaning.span));
        macros.into_iter().map(|(_, meaning)| meaning).collect()
    }
}
