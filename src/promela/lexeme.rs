//! Spin's tokens, made from the preprocessor's.

use super::preprocess::{Token, TokenKind};
use super::{OriginId, Store, Symbol, sym};
use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Keyword,
    /// A number, a character or an `mtype` name.
    Constant,
    String,
    Punctuation,
    /// `;`, or `->` where it separates statements.
    Separator,
    /// A separator that Spin reads into a line break, or after `}` or `else`.
    Implied,
    /// The `[…]` and the `{…}` of embedded C, each whole.
    CGuard,
    CBlock,
    /// A whole `inline` definition; the symbol is its name.
    Definition,
    /// An inline call; the symbol is its name, and its body follows in braces.
    Call,
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub class: Class,
    pub symbol: Symbol,
    pub origin: OriginId,
    /// The flat text that gives this lexeme. The lexemes of one macro or inline call share it.
    pub site: Span,
    /// The same, but within an inline's body where `site` is the call.
    pub own: Span,
    pub spaced: bool,
    pub starts_line: bool,
    pub after_marker: bool,
}

impl Lexeme {
    /// A lexeme that stands in no text.
    pub fn generated(class: Class, symbol: Symbol, origin: OriginId) -> Self {
        let (site, own) = Default::default();
        Self {
            class,
            symbol,
            origin,
            site,
            own,
            spaced: true,
            starts_line: false,
            after_marker: false,
        }
    }

    pub fn is_separator(&self) -> bool {
        matches!(self.class, Class::Separator | Class::Implied)
    }
}

const PAIRS: [Symbol; 15] = [
    sym::OPTION,
    sym::ARROW,
    sym::DOTS,
    sym::INCREMENT,
    sym::DECREMENT,
    sym::SORTED_SEND,
    sym::RANDOM_RECEIVE,
    sym::AND,
    sym::OR,
    sym::SAME,
    sym::DIFFERENT,
    sym::AT_MOST,
    sym::AT_LEAST,
    sym::SHIFT_LEFT,
    sym::SHIFT_RIGHT,
];
const LTL_OPERATORS: [Symbol; 3] = [sym::EQUIVALENT, sym::ALWAYS, sym::EVENTUALLY];

pub fn lex(store: &Store, tokens: &[Token]) -> Result<Vec<Lexeme>, Diagnostic> {
    let mut lexer = Lexer { store, out: Vec::with_capacity(tokens.len()), in_ltl: false };
    let mut rest = tokens;
    while let [token, later @ ..] = rest {
        rest = later;
        match token.kind {
            TokenKind::Word => {
                lexer.word(token, token.symbol);
                if matches!(token.symbol, sym::C_CODE | sym::C_DECL | sym::C_EXPR) {
                    rest = lexer.embedded(
                        rest,
                        Class::CGuard,
                        [sym::OPEN_BRACKET, sym::CLOSE_BRACKET],
                    )?;
                    rest =
                        lexer.embedded(rest, Class::CBlock, [sym::OPEN_BRACE, sym::CLOSE_BRACE])?;
                }
            }
            TokenKind::Number => lexer.number(token),
            TokenKind::Character => lexer.push(Class::Constant, token.symbol, token),
            TokenKind::String => lexer.push(Class::String, token.symbol, token),
            TokenKind::Punctuation => lexer.punctuation(token, token.symbol),
            TokenKind::Other => lexer.push(Class::Stray, token.symbol, token),
        }
    }
    Ok(lexer.out)
}

struct Lexer<'a> {
    store: &'a Store,
    out: Vec<Lexeme>,
    in_ltl: bool,
}

impl Lexer<'_> {
    fn push(&mut self, class: Class, symbol: Symbol, token: &Token) {
        let Token { origin, site, spaced, starts_line, after_marker, .. } = *token;
        self.out.push(Lexeme {
            class,
            symbol,
            origin,
            site,
            own: site,
            spaced,
            starts_line,
            after_marker,
        });
    }

    /// Stretches the last lexeme to the end of `token`.
    fn absorb(&mut self, symbol: Symbol, last: (OriginId, Span)) {
        let origins = &self.store.origins;
        let Some(lexeme) = self.out.last_mut() else { return };
        lexeme.origin = origins.joined(lexeme.origin, last.0);
        lexeme.symbol = symbol;
        lexeme.site = lexeme.site.to(last.1);
        lexeme.own = lexeme.site;
    }

    fn word(&mut self, token: &Token, symbol: Symbol) {
        self.in_ltl |= symbol == sym::LTL;
        self.push(if symbol.is_keyword() { Class::Keyword } else { Class::Name }, symbol, token);
    }

    /// One of C's numbers can be several of Spin's tokens, as in `1..N`.
    fn number(&mut self, token: &Token) {
        let mut text = self.store.symbols.bytes(token.symbol);
        if text.iter().all(u8::is_ascii_digit) {
            return self.push(Class::Constant, token.symbol, token);
        }
        let mut token = *token;
        while let Some(&first) = text.first() {
            let is_part = |byte: &&u8| match first {
                b'0'..=b'9' => byte.is_ascii_digit(),
                _ => byte.is_ascii_alphanumeric() || **byte == b'_',
            };
            let (part, rest) = text.split_at(text.iter().take_while(is_part).count().max(1));
            let symbol = self.store.symbols.intern(part);
            match first {
                b'0'..=b'9' => self.push(Class::Constant, symbol, &token),
                b'.' | b'+' | b'-' | b'$' => self.punctuation(&token, symbol),
                _ => self.word(&token, symbol),
            }
            (token.spaced, token.starts_line, text) = (false, false, rest);
        }
    }

    fn punctuation(&mut self, token: &Token, symbol: Symbol) {
        let symbols = &self.store.symbols;
        self.in_ltl &= symbol != sym::CLOSE_BRACE;
        let previous =
            self.out.last().filter(|last| last.class == Class::Punctuation && !token.spaced);
        let joined = previous.and_then(|previous| {
            match (symbols.bytes(previous.symbol), symbols.bytes(symbol)) {
                ([left], [right]) => symbols.find(&[*left, *right]),
                _ => None,
            }
        });
        match joined
            .filter(|pair| PAIRS.contains(pair) || (self.in_ltl && LTL_OPERATORS.contains(pair)))
        {
            Some(pair) => self.absorb(pair, (token.origin, token.site)),
            None if matches!(
                symbols.bytes(symbol),
                [b'#' | b'\\' | b'`' | b'$' | ..b' ' | 0x7f, ..]
            ) =>
            {
                self.push(Class::Stray, symbol, token);
            }
            None => self.push(Class::Punctuation, symbol, token),
        }
        if let [.., less, arrow] = self.out[..]
            && (self.in_ltl && !arrow.spaced)
            && (less.symbol, arrow.symbol) == (sym::LESS, sym::ARROW)
        {
            self.out.pop();
            self.absorb(sym::EQUIVALENT, (arrow.origin, arrow.site));
        }
    }

    /// Takes bracketed C text as one lexeme, if `tokens` start with `open`. Its line breaks stay,
    /// because Spin copies them into `pan.c`, where `\#include` needs them.
    fn embedded<'t>(
        &mut self,
        tokens: &'t [Token],
        class: Class,
        [open, close]: [Symbol; 2],
    ) -> Result<&'t [Token], Diagnostic> {
        let Some(first) = tokens.first().filter(|first| first.symbol == open) else {
            return Ok(tokens);
        };
        let mut text = Vec::new();
        let mut depth = 0;
        for (index, token) in tokens.iter().enumerate() {
            if index > 0 && token.spaced {
                text.push(if token.starts_line { b'\n' } else { b' ' });
            }
            text.extend_from_slice(self.store.symbols.bytes(token.symbol));
            depth += i32::from(token.symbol == open) - i32::from(token.symbol == close);
            if depth == 0 {
                self.push(class, open, first);
                self.absorb(self.store.symbols.intern(&text), (token.origin, token.site));
                return Ok(&tokens[index + 1..]);
            }
        }
        Err(Diagnostic::error("this embedded C is never closed")
            .at(self.store.origins.spelling(first.origin)))
    }
}

/// Whether two tokens would be read otherwise with nothing between them.
pub fn needs_blank(left: u8, right: u8) -> bool {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_$\"'".contains(&byte);
    let is_operator = |byte: u8| b"!?:.<>=+-*/&|%".contains(&byte);
    (is_word(left) && is_word(right)) || (is_operator(left) && is_operator(right))
}

/// Appends the lexemes as text, with a line break where one started a line if `keep_lines`.
pub fn write_lexemes(store: &Store, lexemes: &[Lexeme], keep_lines: bool, out: &mut Vec<u8>) {
    let start = out.len();
    for lexeme in lexemes.iter().filter(|lexeme| lexeme.class != Class::Call) {
        let text = store.symbols.bytes(lexeme.symbol);
        if let Some(&last) = out[start..].last() {
            if keep_lines && lexeme.starts_line {
                out.push(b'\n');
            } else if lexeme.spaced || needs_blank(last, text[0]) {
                out.push(b' ');
            }
        }
        out.extend_from_slice(text);
    }
}
