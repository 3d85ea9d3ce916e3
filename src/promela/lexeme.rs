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

/// Spin's lexer tries a second operator before it is done with the first. So it reads each of these
/// operators, with the character that follows, as another one: `-->` is an arrow.
const TRIPLES: [(Symbol, Symbol, Symbol); 4] = [
    (sym::DECREMENT, sym::GREATER, sym::ARROW),
    (sym::AT_MOST, sym::LESS, sym::SHIFT_LEFT),
    (sym::AT_LEAST, sym::GREATER, sym::SHIFT_RIGHT),
    (sym::SORTED_SEND, sym::EQUALS, sym::DIFFERENT),
];

pub fn lex(store: &Store, tokens: &[Token]) -> Result<Vec<Lexeme>, Diagnostic> {
    let out = Vec::with_capacity(tokens.len());
    let mut lexer = Lexer { store, out, in_ltl: false, line_break: None };
    let mut rest = tokens;
    while let [token, later @ ..] = rest {
        rest = later;
        match token.kind {
            TokenKind::Word if let Some(length) = lexer.dollar_string(token, later) => {
                rest = &later[length..];
            }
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
            TokenKind::Character => lexer.character(token),
            TokenKind::String => lexer.push(Class::String, token.symbol, token),
            // Spin passes over a `*/` that ends no comment, as is left when comments are nested.
            TokenKind::Punctuation
                if token.symbol == sym::STAR
                    && later
                        .first()
                        .is_some_and(|next| next.symbol == sym::SLASH && !next.spaced) =>
            {
                lexer.line_break = lexer.line_break.or(token.starts_line.then_some(true));
                rest = &later[1..];
            }
            // It takes `# 7` at the end of any line for a line marker.
            TokenKind::Punctuation if token.symbol == sym::HASH && is_line_number(store, later) => {
                lexer.line_break = Some(token.starts_line);
                rest = &later[1..];
            }
            TokenKind::Punctuation => lexer.punctuation(token, token.symbol),
            TokenKind::Other => lexer.push(Class::Stray, token.symbol, token),
        }
    }
    Ok(lexer.out)
}

fn is_line_number(store: &Store, tokens: &[Token]) -> bool {
    let [number, next, ..] = tokens else { return false };
    let has_only_digits = store.symbols.bytes(number.symbol).iter().all(u8::is_ascii_digit);
    has_only_digits && number.spaced && !number.starts_line && next.starts_line
}

struct Lexer<'a> {
    store: &'a Store,
    out: Vec<Lexeme>,
    in_ltl: bool,
    /// Whether the next lexeme starts a line, if tokens that were passed over decide that.
    line_break: Option<bool>,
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
            starts_line: self.line_break.take().unwrap_or(starts_line),
            after_marker,
        });
    }

    /// Spin takes one character between the quotes, or a backslash and one.
    fn character(&mut self, token: &Token) {
        let is_single =
            matches!(self.store.symbols.bytes(token.symbol), [_, _, _] | [_, b'\\', _, _]);
        self.push(if is_single { Class::Constant } else { Class::Stray }, token.symbol, token);
    }

    /// Spin also takes `$text$` for a string. If `first` starts one where a string is due, this tells how
    /// many of the `later` tokens belong to it.
    fn dollar_string(&mut self, first: &Token, later: &[Token]) -> Option<usize> {
        let symbols = &self.store.symbols;
        let is_due = match self.out[..] {
            [.., call, open] if open.symbol == sym::OPEN_PAREN => call.symbol == sym::PRINTF,
            [.., last] => {
                last.class == Class::String || matches!(last.symbol, sym::C_STATE | sym::C_TRACK)
            }
            [] => false,
        };
        if !is_due {
            return None;
        }
        let mut text = symbols.bytes(first.symbol).strip_prefix(b"$")?.to_vec();
        let mut length = 0;
        while !text.ends_with(b"$") {
            let next = later.get(length).filter(|next| !next.starts_line)?;
            text.extend(next.spaced.then_some(b' '));
            text.extend_from_slice(symbols.bytes(next.symbol));
            length += 1;
        }
        let symbol = symbols.intern(&[b"\"", &text[..text.len() - 1], b"\""].concat());
        self.push(Class::String, symbol, first);
        let last = later[..length].last().unwrap_or(first);
        self.absorb(symbol, (last.origin, last.site));
        Some(length)
    }

    /// Stretches the last lexeme to the end of `token`.
    fn absorb(&mut self, symbol: Symbol, last: (OriginId, Span)) {
        let origins = &self.store.origins;
        let Some(lexeme) = self.out.last_mut() else { return };
        lexeme.origin = origins.joined(lexeme.origin, last.0);
        lexeme.symbol = symbol;
        if lexeme.class == Class::Stray {
            lexeme.class = Class::Punctuation;
        }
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
        let is_sign = |last: &&Lexeme| matches!(last.class, Class::Punctuation | Class::Stray);
        let previous = self.out.last().filter(|_| !token.spaced).filter(is_sign);
        match previous.and_then(|previous| self.joined(previous.symbol, symbol)) {
            Some(joined) => self.absorb(joined, (token.origin, token.site)),
            None if matches!(
                symbols.bytes(symbol),
                [b'#' | b'\\' | b'`' | b'$' | ..b' ' | 0x7f, ..]
            ) =>
            {
                self.push(Class::Stray, symbol, token);
            }
            None => self.push(Class::Punctuation, symbol, token),
        }
        if self.in_ltl
            && let [.., less, arrow] = self.out[..]
            && !arrow.spaced
            && (less.symbol, arrow.symbol) == (sym::LESS, sym::ARROW)
        {
            self.out.pop();
            self.absorb(sym::EQUIVALENT, (arrow.origin, arrow.site));
        }
    }

    /// The operator that `left` makes with the character `right`, if nothing stands between them.
    fn joined(&self, left: Symbol, right: Symbol) -> Option<Symbol> {
        let symbols = &self.store.symbols;
        match (symbols.bytes(left), symbols.bytes(right)) {
            // These are the most frequent by far.
            (b"(" | b")" | b"]", _) | (_, b"(" | b")" | b";" | b",") => None,
            // Only a Spin that is newer than 6.5.2 has these two.
            (b"/", b"\\") if self.in_ltl => Some(sym::AND),
            (b"\\", b"/") if self.in_ltl => Some(sym::OR),
            ([left], [right]) => symbols.find(&[*left, *right]).filter(|pair| {
                PAIRS.contains(pair) || (self.in_ltl && LTL_OPERATORS.contains(pair))
            }),
            _ => {
                let triple = TRIPLES.iter().find(|(pair, last, _)| (*pair, *last) == (left, right));
                triple.map(|(.., operator)| *operator)
            }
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
