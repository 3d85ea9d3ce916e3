//! The lexemes as Spin's parser gets them: inlines expanded, and every separator explicit.

mod inline;
mod select;
mod separators;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use inline::Inline;

use super::{Class, Lexeme, Store, Symbol, sym};
use crate::source::limits::{self, Budget};
use crate::source::{Diagnostic, Span};

/// What Spin's lexer knows about a name.
#[derive(Clone)]
pub enum Meaning {
    Proctype,
    Typedef,
    Mtype,
    Inline(Rc<Inline>),
}

/// The names with a [`Meaning`], each from a flat offset on.
#[derive(Default)]
pub struct Vocabulary {
    meanings: FxHashMap<Symbol, (u32, Meaning)>,
    offsets: Vec<u32>,
}

impl Vocabulary {
    pub fn get(&self, name: Symbol, offset: u32) -> Option<&Meaning> {
        self.meanings.get(&name).filter(|(from, _)| *from <= offset).map(|(_, meaning)| meaning)
    }

    /// A number that is the same for two offsets when no name gets a meaning between them.
    pub fn epoch(&self, offset: u32) -> usize {
        self.offsets.partition_point(|&at| at <= offset)
    }

    pub fn names(&self) -> impl Iterator<Item = (Symbol, &Meaning)> {
        self.meanings.iter().map(|(name, (_, meaning))| (*name, meaning))
    }
}

#[derive(Default)]
pub struct Stream {
    pub lexemes: Vec<Lexeme>,
    pub vocabulary: Vocabulary,
    /// The arguments of each inline call, by the index of its lexeme.
    pub arguments: FxHashMap<u32, Vec<Vec<Lexeme>>>,
}

/// Where a text stands: by itself, or at an offset of others, as statements or as whole units.
pub struct Setting<'a> {
    pub outer: Vec<(&'a Vocabulary, u32)>,
    pub in_body: bool,
}

pub struct Expander<'a> {
    store: &'a Store,
    outer: Vec<(&'a Vocabulary, u32)>,
    out: Stream,
    /// The inlines that are being expanded, and the span of each call.
    calls: Vec<(Symbol, Span)>,
    budget: Budget,
    braces: usize,
    parentheses: usize,
    in_body: bool,
    /// The keyword of the top-level unit that is being read, and the index of its lexeme.
    unit: Option<(Symbol, usize)>,
}

impl<'a> Expander<'a> {
    pub fn new(store: &'a Store, setting: Setting<'a>) -> Self {
        Self {
            store,
            outer: setting.outer,
            out: Stream::default(),
            calls: Vec::new(),
            budget: Budget::default(),
            braces: usize::from(setting.in_body),
            parentheses: 0,
            in_body: setting.in_body,
            unit: None,
        }
    }

    pub fn finish(mut self) -> Stream {
        // Spin's lexer closes a formula that the end of the text has cut short.
        if let Some((sym::LTL, _)) = self.unit.filter(|_| self.braces == 1)
            && let Some(&last) = self.out.lexemes.last()
        {
            let (class, symbol) = (Class::Punctuation, sym::CLOSE_BRACE);
            self.out.lexemes.push(Lexeme { class, symbol, starts_line: false, ..last });
        }
        join_sites(&mut self.out.lexemes);
        self.out
    }

    fn meaning(&self, name: Symbol) -> Option<&Meaning> {
        let outer =
            || self.outer.iter().find_map(|&(vocabulary, offset)| vocabulary.get(name, offset));
        self.out.vocabulary.get(name, u32::MAX).or_else(outer)
    }

    fn learn(&mut self, name: Symbol, offset: u32, meaning: Meaning) {
        self.out.vocabulary.meanings.insert(name, (offset, meaning));
        self.out.vocabulary.offsets.push(offset);
    }

    fn span(&self, lexeme: &Lexeme) -> Span {
        self.store.origins.spelling(lexeme.origin)
    }

    /// Takes further lexemes, which may not end inside an inline's definition or call.
    pub fn read(&mut self, mut lexemes: &[Lexeme]) -> Result<(), Diagnostic> {
        while let [first, rest @ ..] = lexemes {
            let meaning =
                (first.class == Class::Name).then(|| self.meaning(first.symbol)).flatten();
            let is_call =
                self.in_body && rest.first().is_some_and(|next| next.symbol == sym::OPEN_PAREN);
            lexemes = match meaning {
                Some(Meaning::Inline(inline)) if is_call => self.call(&inline.clone(), lexemes)?,
                Some(Meaning::Mtype) => {
                    self.push(Lexeme { class: Class::Constant, ..*first })?;
                    rest
                }
                _ if first.symbol == sym::INLINE && self.braces == 0 => self.define(lexemes)?,
                _ if first.symbol == sym::SELECT
                    && self.calls.is_empty()
                    && let Some((plain, length)) = select::plain_form(self.store, lexemes) =>
                {
                    plain.into_iter().try_for_each(|lexeme| self.push(lexeme))?;
                    &lexemes[length..]
                }
                _ => {
                    self.push(*first)?;
                    rest
                }
            };
        }
        Ok(())
    }

    fn push(&mut self, mut lexeme: Lexeme) -> Result<(), Diagnostic> {
        let in_formula = self.unit.is_some_and(|(keyword, _)| keyword == sym::LTL);
        let is_arrow = lexeme.symbol == sym::ARROW && self.parentheses == 0 && !in_formula;
        if is_arrow || lexeme.symbol == sym::SEMICOLON {
            lexeme.class = Class::Separator;
        }
        if self.in_body {
            self.separate_from(&lexeme)?;
        }
        self.follow_structure(&lexeme);
        if self.braces + self.parentheses > 2 * limits::NESTING {
            return Err(limits::too_deep(self.span(&lexeme)));
        }
        self.out.lexemes.push(lexeme);
        Ok(())
    }

    fn follow_structure(&mut self, lexeme: &Lexeme) {
        let previous = self.out.lexemes.last().map(|last| last.symbol);
        // A missing `)` should not take the separators from the rest of the text.
        if self.in_body
            && matches!(
                lexeme.symbol,
                sym::SEMICOLON | sym::OPTION | sym::FI | sym::OD | sym::CLOSE_BRACE
            )
        {
            self.parentheses = 0;
        }
        match lexeme.symbol {
            sym::OPEN_PAREN => self.parentheses += 1,
            sym::CLOSE_PAREN => self.parentheses = self.parentheses.saturating_sub(1),
            sym::OPEN_BRACE => {
                self.braces += 1;
                self.in_body |=
                    self.unit.is_some_and(|(keyword, _)| !matches!(keyword, sym::LTL | sym::MTYPE));
            }
            sym::CLOSE_BRACE => {
                self.braces = self.braces.saturating_sub(1);
                if self.braces == 0 {
                    self.end_unit(lexeme.site.end);
                }
            }
            _ if self.braces > 0 || self.parentheses > 0 => {}
            sym::PROCTYPE
            | sym::D_PROCTYPE
            | sym::INIT
            | sym::NEVER
            | sym::TRACE
            | sym::NOTRACE
            | sym::TYPEDEF
            | sym::LTL
            | sym::MTYPE => self.unit = Some((lexeme.symbol, self.out.lexemes.len())),
            name if matches!(previous, Some(sym::PROCTYPE | sym::D_PROCTYPE)) => {
                self.learn(name, lexeme.site.start, Meaning::Proctype);
            }
            _ => {}
        }
    }

    fn end_unit(&mut self, offset: u32) {
        self.in_body = false;
        let Some((keyword, start)) = self.unit.take() else { return };
        let rest = &self.out.lexemes[start + 1..];
        let symbols: Vec<Symbol> = rest.iter().take(4).map(|lexeme| lexeme.symbol).collect();
        let list = match (keyword, &symbols[..]) {
            (sym::TYPEDEF, [name, ..]) => return self.learn(*name, offset, Meaning::Typedef),
            (sym::MTYPE, [sym::OPEN_BRACE | sym::EQUALS, ..]) => rest,
            (sym::MTYPE, [sym::COLON, _, sym::OPEN_BRACE | sym::EQUALS, ..]) => &rest[2..],
            _ => return,
        };
        let names = list.iter().filter(|lexeme| lexeme.class == Class::Name);
        for name in names.map(|lexeme| lexeme.symbol).collect::<Vec<_>>() {
            self.learn(name, offset, Meaning::Mtype);
        }
    }
}

/// Gives one site to each run of lexemes whose sites overlap, so that a run is copied whole or not.
fn join_sites(lexemes: &mut [Lexeme]) {
    let mut start = 0;
    while let Some(first) = lexemes.get(start) {
        let mut site = first.site;
        let mut end = start + 1;
        while let Some(next) = lexemes.get(end).filter(|next| next.site.start < site.end) {
            site = site.to(next.site);
            end += 1;
        }
        // Most runs have one lexeme, and writing each of those again slows a large model down.
        if end > start + 1 {
            lexemes[start..end].iter_mut().for_each(|lexeme| lexeme.site = site);
        }
        start = end;
    }
}
