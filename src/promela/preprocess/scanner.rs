//! Cuts text into the C preprocessor's tokens.
//!
//! Punctuation comes one character at a time, because Spin pairs characters differently from C.

use super::{Token, TokenKind};
use crate::promela::{Origin, Store, Symbol, sym};
use crate::source::{Diagnostic, File, Span};

#[derive(Clone)]
pub struct Scanner<'a> {
    pub file: &'a File,
    store: &'a Store,
    /// The file, up to the end of the part to scan.
    bytes: &'a [u8],
    pub offset: usize,
    /// The physical line at `offset`.
    pub line: u32,
    starts_line: bool,
    spaced: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Scanner<'a> {
    pub fn new(store: &'a Store, span: Span) -> Self {
        let file = store.sources.file(span);
        let range = file.local(span);
        let line = if span.start == file.content().start { 1 } else { file.line(span.start) };
        let bytes = &file.bytes[..range.end];
        Self { file, store, bytes, offset: range.start, line, starts_line: true, spaced: false }
    }

    fn line_break_at(&self, at: usize) -> Option<usize> {
        match self.bytes.get(at..)? {
            [b'\r', b'\n', ..] => Some(2),
            [b'\r' | b'\n', ..] => Some(1),
            _ => None,
        }
    }

    /// The next byte, after stepping over each backslash that joins two lines.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        match self.bytes.get(self.offset) {
            Some(b'\\') => self.peek_past_splices(),
            byte => byte.copied(),
        }
    }

    fn peek_past_splices(&mut self) -> Option<u8> {
        while self.bytes.get(self.offset) == Some(&b'\\') {
            let rest = &self.bytes[self.offset + 1..];
            let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let Some(length) = self.line_break_at(self.offset + 1 + blanks) else { break };
            self.offset += 1 + blanks + length;
            self.line += 1;
        }
        self.bytes.get(self.offset).copied()
    }

    /// Takes the next byte if `wanted` likes it, and otherwise stays in front of any splice.
    #[inline]
    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let before = (self.offset, self.line);
        let byte = self.peek().filter(|&byte| wanted(byte));
        match byte {
            Some(_) => self.offset += 1,
            None => (self.offset, self.line) = before,
        }
        byte
    }

    #[inline]
    fn eat_in_line(&mut self) -> Option<u8> {
        self.eat(|byte| byte != b'\n' && byte != b'\r')
    }

    /// Takes a line break, and tells whether there was one.
    pub fn eat_line_break(&mut self) -> bool {
        let Some(length) = self.line_break_at(self.offset) else { return false };
        self.offset += length;
        self.line += 1;
        self.starts_line = true;
        true
    }

    /// Skips blanks and comments, but no line break outside a comment.
    #[inline(always)]
    fn skip_blanks(&mut self) -> Result<(), Diagnostic> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\x0b' | b'\x0c') => self.offset += 1,
                Some(b'/') if self.skip_comment()? => {}
                _ => return Ok(()),
            }
            self.spaced = true;
        }
    }

    #[inline(never)]
    fn skip_comment(&mut self) -> Result<bool, Diagnostic> {
        let start = self.offset;
        self.offset += 1;
        match self.eat(|byte| byte == b'/' || byte == b'*') {
            Some(b'/') => while self.eat_in_line().is_some() {},
            Some(_) => loop {
                let Some(byte) = self.peek() else {
                    return Err(Diagnostic::error("this comment is never closed")
                        .label(self.file.span(start..start + 2), "no `*/` follows"));
                };
                let line_break = self.line_break_at(self.offset);
                self.offset += line_break.unwrap_or(1);
                self.line += u32::from(line_break.is_some());
                if byte == b'*' && self.eat(|byte| byte == b'/').is_some() {
                    break;
                }
            },
            None => self.offset = start,
        }
        Ok(self.offset != start)
    }

    /// The first byte of the next token, on this line or a later one.
    #[inline(always)]
    pub fn peek_token(&mut self) -> Result<Option<u8>, Diagnostic> {
        loop {
            self.skip_blanks()?;
            let next = self.bytes.get(self.offset).copied();
            if !matches!(next, Some(b'\r' | b'\n')) {
                return Ok(next);
            }
            self.eat_line_break();
        }
    }

    #[inline(always)]
    pub fn at_directive(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.peek_token()? == Some(b'#') && self.starts_line)
    }

    /// The next token of this line.
    #[inline(always)]
    pub fn next_in_line(&mut self) -> Result<Option<Token>, Diagnostic> {
        self.skip_blanks()?;
        Ok(self.token_here())
    }

    /// The token that starts at the offset, where [`Self::peek_token`] leaves it.
    #[inline(always)]
    pub fn token_here(&mut self) -> Option<Token> {
        let start = self.offset;
        let line = self.line;
        let first = self.eat_in_line()?;
        let kind = self.finish_token(first);
        let text = &self.bytes[start..self.offset];
        let symbol =
            if line == self.line { self.store.symbols.intern(text) } else { self.unspliced(start) };
        let span = self.file.span(start..self.offset);
        let mut token = Token::new(kind, symbol, self.store.origins.add(Origin::Written(span)));
        token.site = span;
        token.starts_line = std::mem::take(&mut self.starts_line);
        token.spaced = std::mem::take(&mut self.spaced) || token.starts_line;
        Some(token)
    }

    #[inline(always)]
    fn finish_token(&mut self, first: u8) -> TokenKind {
        match first {
            b'0'..=b'9' => self.finish_number(first),
            b'.' if self.eat(|byte| byte.is_ascii_digit()).is_some() => self.finish_number(first),
            b'"' | b'\'' => self.finish_quoted(first),
            b'#' => {
                self.eat(|byte| byte == b'#');
                TokenKind::Punctuation
            }
            _ if is_word_byte(first) => {
                while self.eat(is_word_byte).is_some() {}
                TokenKind::Word
            }
            0x80.. => {
                while self.eat(|byte| !byte.is_ascii()).is_some() {}
                TokenKind::Other
            }
            _ => TokenKind::Punctuation,
        }
    }

    /// C's numbers swallow letters and dots, which is why `N` in `1..N` is not replaced.
    fn finish_number(&mut self, mut previous: u8) -> TokenKind {
        while let Some(byte) = self.eat(|byte| {
            let is_sign = matches!(byte, b'+' | b'-') && b"eEpP".contains(&previous);
            is_word_byte(byte) || byte == b'.' || is_sign
        }) {
            previous = byte;
        }
        TokenKind::Number
    }

    fn finish_quoted(&mut self, quote: u8) -> TokenKind {
        // Spin reads `'''` as an apostrophe, and GCC passes it on.
        if quote == b'\'' && self.bytes[self.offset..].starts_with(b"''") {
            self.offset += 2;
            return TokenKind::Character;
        }
        loop {
            match self.eat_in_line() {
                None => return TokenKind::Other,
                Some(b'\\') => drop(self.eat_in_line()),
                Some(b'"') if quote == b'"' => return TokenKind::String,
                Some(b'\'') if quote == b'\'' => return TokenKind::Character,
                Some(_) => {}
            }
        }
    }

    fn unspliced(&self, start: usize) -> Symbol {
        let mut again = Self { offset: start, bytes: &self.bytes[..self.offset], ..self.clone() };
        let text: Vec<u8> = std::iter::from_fn(|| again.eat_in_line()).collect();
        self.store.symbols.intern(&text)
    }

    /// Takes the rest of the line if that is `#line NUMBER "FILE"` just so, and gives those two. A woven
    /// text can have one for each statement.
    pub fn plain_line_marker(&mut self) -> Option<(u32, &'a [u8])> {
        let rest = self.bytes[self.offset..].strip_prefix(b"#line ")?;
        let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
        let rest = rest.strip_prefix(b" \"")?;
        let (name, rest) = rest.split_at(rest.iter().position(|byte| b"\"\\\r\n".contains(byte))?);
        let [b'"', b'\r' | b'\n', ..] = rest else { return None };
        let number = str::from_utf8(digits).ok()?.parse().ok()?;
        self.offset = self.bytes.len() - rest.len() + 1;
        Some((number, name))
    }

    pub fn rest_of_line(&mut self) -> Result<Vec<Token>, Diagnostic> {
        std::iter::from_fn(|| self.next_in_line().transpose()).collect()
    }

    /// Steps over the rest of the line without making tokens.
    pub fn skip_line(&mut self) -> Result<(), Diagnostic> {
        self.skip_blanks()?;
        while let Some(first) = self.eat_in_line() {
            self.finish_token(first);
            self.starts_line = false;
            self.skip_blanks()?;
        }
        Ok(())
    }
}

/// The kind of the one token that `text` spells, if it does spell exactly one.
pub fn classify(store: &Store, text: &[u8], near: Span) -> Option<TokenKind> {
    let file = store.sources.file(near);
    let mut scanner =
        Scanner { file, store, bytes: text, offset: 1, line: 0, starts_line: false, spaced: false };
    let kind = scanner.finish_token(*text.first()?);
    (scanner.offset == text.len()).then_some(kind)
}

/// Whether `gcc -E` puts a blank between two tokens that only a macro brought together.
pub fn would_merge(store: &Store, left: &Token, right: &Token) -> bool {
    use TokenKind::{Character, Number, Punctuation, String, Word};
    let next = store.symbols.bytes(right.symbol)[0];
    match (left.kind, right.kind) {
        (Word, Word | Number | String | Character) | (Number, Word | Number | Character) => true,
        (Number, Punctuation) => b".+-".contains(&next),
        (Punctuation, Number) => left.symbol == sym::DOT,
        (Punctuation, Punctuation) => merge_in_c(store.symbols.bytes(left.symbol)[0], next),
        _ => false,
    }
}

/// Whether the two characters start one C token, or a comment.
pub fn merge_in_c(left: u8, right: u8) -> bool {
    match (left, right) {
        (_, b'=') => b"=!<>+-*/%&|^".contains(&left),
        (b'-' | b':' | b'%', b'>') | (b'<', b'%' | b':') | (b'/', b'*') | (b'%', b':') => true,
        _ => left == right && b"<>+-/&|:.#".contains(&left),
    }
}
