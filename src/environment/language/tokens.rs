//! The words of a description.

use crate::promela::{comment_length, quoted_length};
use crate::source::{Sources, Span};

/// These cannot be names. The words that start an item or a member can.
pub const RESERVED: [&str; 17] = [
    "all", "call", "else", "false", "for", "id", "if", "in", "is", "self", "set", "some", "sync",
    "then", "true", "when", "where",
];
pub const ITEM_WORDS: [&str; 6] = ["target", "const", "class", "invariant", "def", "machine"];
pub const MEMBER_WORDS: [&str; 6] = ["attr", "link", "var", "states", "init", "assert"];

const PAIRS: [&[u8]; 11] =
    [b"->", b"=>", b"==", b"!=", b"<=", b">=", b"<<", b">>", b"&&", b"||", b".."];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    /// Promela in braces.
    Code,
    Comment,
    Mark,
    /// A text, a comment or code that does not end.
    Unclosed,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub span: Span,
    pub starts_line: bool,
}

pub fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
}

/// The length of `text` up to the bracket that closes its first.
pub fn bracket_length(text: &[u8], [open, close]: [u8; 2]) -> Option<usize> {
    let mut depth = 0;
    let mut at = 0;
    loop {
        let rest = &text[at..];
        depth += i32::from(*rest.first()? == open) - i32::from(rest[0] == close);
        at += comment_length(rest).or_else(|| quoted_length(rest)).unwrap_or(1);
        if depth == 0 {
            return Some(at);
        }
    }
}

fn first_token(rest: &[u8], takes_code: bool) -> (Kind, usize) {
    let closed = |kind, length: Option<usize>, otherwise| {
        length.map_or((Kind::Unclosed, otherwise), |length| (kind, length))
    };
    match (rest[0], comment_length(rest)) {
        (_, Some(length)) if rest[1] == b'/' || rest[2..length].ends_with(b"*/") => {
            (Kind::Comment, length)
        }
        (_, Some(length)) => (Kind::Unclosed, length),
        (b'{', _) if takes_code => closed(Kind::Code, bracket_length(rest, *b"{}"), rest.len()),
        (b'"', _) => closed(
            Kind::Text,
            quoted_length(rest),
            memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
        ),
        (b'0'..=b'9', _) => (Kind::Number, word_length(rest)),
        (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => (Kind::Word, word_length(rest)),
        (0x80.., _) => (Kind::Mark, rest.iter().take_while(|byte| !byte.is_ascii()).count()),
        _ => (Kind::Mark, 1 + usize::from(PAIRS.iter().any(|pair| rest.starts_with(pair)))),
    }
}

/// The last is [`Kind::End`], right after the last that is no comment.
pub fn tokens(sources: &Sources, span: Span) -> Vec<Token<'_>> {
    let whole = sources.text(span);
    let mut found = Vec::new();
    let mut rest = whole;
    let mut starts_line = true;
    let mut takes_code = false;
    let mut end = span.start;
    while let [first, after @ ..] = rest {
        if first.is_ascii_whitespace() {
            (rest, starts_line) = (after, starts_line || matches!(first, b'\n' | b'\r'));
            continue;
        }
        let (kind, length) = first_token(rest, takes_code);
        let text = &rest[..length];
        let start = span.start + (whole.len() - rest.len()) as u32;
        found.push(Token {
            kind,
            text,
            span: Span::new(start, start + length as u32),
            starts_line,
        });
        if kind != Kind::Comment {
            (starts_line, end) = (false, start + length as u32);
            takes_code = matches!(text, b"assert" | b"call" | b"expect" | b"init");
        }
        rest = &rest[length..];
    }
    found.push(Token { kind: Kind::End, text: b"", span: Span::new(end, end), starts_line: true });
    found
}
