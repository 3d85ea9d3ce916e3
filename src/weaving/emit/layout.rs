//! Questions about the text between and around lexemes.

use crate::promela::{Class, Code, Symbol, sym};
use crate::source::Span;

/// Whether a lexeme is a separator that Spin reads into a line break or a brace, and so has no text.
pub fn is_implied(code: &Code, index: u32) -> bool {
    code.stream.lexemes.get(index as usize).is_some_and(|lexeme| lexeme.class == Class::Implied)
}

/// Whether a lexeme is the first of those that one macro or inline call brings, or stands alone.
pub fn starts_group(code: &Code, index: u32) -> bool {
    index == 0
        || index == code.lexeme_count()
        || code.lexeme(index - 1).site != code.lexeme(index).site
}

/// The flat text between a lexeme and the one before it.
pub fn gap_before(code: &Code, index: u32) -> Span {
    let start = index.checked_sub(1).map_or(0, |before| code.lexeme(before).site.end);
    let end = code
        .stream
        .lexemes
        .get(index as usize)
        .map_or(code.preprocessed.flat.end(), |next| next.site.start);
    Span::new(start, end.max(start))
}

pub fn closes_sequence(symbol: Symbol) -> bool {
    matches!(symbol, sym::CLOSE_BRACE | sym::FI | sym::OD | sym::OPTION | sym::UNLESS)
}

pub fn opens_sequence(symbol: Symbol) -> bool {
    matches!(symbol, sym::OPEN_BRACE | sym::OPTION)
}

pub fn starts_with_label(line: &[u8]) -> bool {
    let name =
        line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    name > 0 && line.get(name) == Some(&b':')
}

/// The length of the blanks and comments with which `gap` ends a line, if it ends one.
pub fn rest_of_line(gap: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        match &gap[at..] {
            [b'\n' | b'\r', ..] => return Some(at),
            [b' ' | b'\t', ..] => at += 1,
            [b'/', b'*', rest @ ..] => at += memchr::memmem::find(rest, b"*/")? + 4,
            [b'/', b'/', rest @ ..] => {
                let end = at + 2 + memchr::memchr2(b'\n', b'\r', rest)?;
                return Some(end).filter(|&end| !gap[..end].trim_ascii_end().ends_with(b"\\"));
            }
            _ => return None,
        }
    }
}

/// Whether generated text reads better with a blank between two tokens.
pub fn reads_better_apart(last: Symbol, next: Symbol) -> bool {
    let hugs_next = matches!(
        last,
        sym::OPEN_PAREN
            | sym::OPEN_BRACKET
            | sym::QUESTION
            | sym::RANDOM_RECEIVE
            | sym::LESS
            | sym::AT
            | sym::NFULL
            | sym::DOT
    );
    let hugs_last = matches!(
        next,
        sym::CLOSE_PAREN
            | sym::CLOSE_BRACKET
            | sym::COMMA
            | sym::COLON
            | sym::SEMICOLON
            | sym::QUESTION
            | sym::RANDOM_RECEIVE
            | sym::GREATER
            | sym::OPEN_BRACKET
            | sym::DOT
    );
    !hugs_next && !hugs_last
}
