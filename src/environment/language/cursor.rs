//! Reads tokens, and says what was expected where they are wrong.

use super::syntax::Name;
use super::tokens::{Kind, RESERVED, Token, tokens};
use crate::source::{Diagnostic, Sources, Span};

pub type Parsed<T> = Result<T, Diagnostic>;

pub struct Cursor<'a> {
    pub sources: &'a Sources,
    tokens: Vec<Token<'a>>,
    pub at: usize,
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(sources: &'a Sources, text: Span) -> Self {
        let mut tokens = tokens(sources, text);
        tokens.retain(|token| token.kind != Kind::Comment);
        Self { sources, tokens, at: 0, depth: 0 }
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn sees(&self, text: &str) -> bool {
        self.peek().text == text.as_bytes()
    }

    pub fn sees_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.sees(text))
    }

    pub fn takes(&mut self, text: &str) -> bool {
        self.sees(text) && self.advance().kind != Kind::End
    }

    /// From `start` to the last token that was taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        let Token { kind, text, span, .. } = self.peek();
        let found = String::from_utf8_lossy(text);
        match kind {
            Kind::End => {
                Diagnostic::error(format!("expected {expected}, but the text ends")).at(span)
            }
            Kind::Unclosed => {
                let length = 1 + u32::from(found.starts_with('/'));
                Diagnostic::error(format!("this `{}` is never closed", &found[..length as usize]))
                    .at(Span::new(span.start, span.start + length))
            }
            _ => Diagnostic::error(format!("expected {expected}, found `{found:.40}`")).at(span),
        }
    }

    /// The same, for where one of `words` belongs.
    pub fn none_of(&self, words: &[&str]) -> Diagnostic {
        let listed: Vec<String> = words.iter().map(|word| format!("`{word}`")).collect();
        let error = self.unexpected(&format!("one of {}", listed.join(", ")));
        let found = self.peek();
        if found.kind == Kind::Word {
            error.suggest(&String::from_utf8_lossy(found.text), words)
        } else {
            error
        }
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.takes(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// Takes the next token, whatever it is.
    pub fn word(&mut self) -> Name {
        let Token { text, span, .. } = self.advance();
        Name { text: String::from_utf8_lossy(text).into_owned(), span }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek().kind {
            Kind::Word if self.sees_any(&RESERVED) => {
                Err(self.unexpected(what).note("that word is reserved"))
            }
            Kind::Word => Ok(self.word()),
            _ => Err(self.unexpected(what)),
        }
    }

    /// One or more, with commas between.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, and then `close`.
    pub fn list_until<T>(
        &mut self,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let items = if self.sees(close) { Vec::new() } else { self.list(item)? };
        self.expect(close).map(|()| items)
    }

    /// What `item` reads, if `word` comes first.
    pub fn after<T>(
        &mut self,
        word: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.takes(word).then(|| item(self)).transpose()
    }
}
