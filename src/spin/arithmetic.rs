//! Makes pan report a division by zero and a shift that is too wide as errors of the model.
//!
//! C leaves both undefined, so one processor stops and another goes on with some value. Spin writes
//! each operation as `(LEFT/RIGHT)`, and the right operand is wrapped in a check here.

use std::io::Write;

use regex::bytes::Regex;

use super::tables::{Tables, number};

/// A check prints this and the line of its statement, in front of pan's error.
const LINE_PREFIX: &str = "weave: fault at line ";

/// They keep the type of the operand, which may be a `c_expr`.
pub(super) const DEFINITIONS: &str = r#"
#define WEAVE_CHECK(operand, is_bad, message, line) ({ __typeof__((operand) + 0) weave_value = (operand); \
	if (is_bad) { printf("\nweave: fault at line %d\n", line); uerror(message); weave_value = 1; } weave_value; })
#define WEAVE_DIVISOR(operand, line) WEAVE_CHECK(operand, weave_value == 0, "division by zero", line)
#define WEAVE_WIDTH(operand, line) WEAVE_CHECK(operand, weave_value < 0 || weave_value > 31, "shift out of range", line)
"#;

/// The parts of each file that hold expressions of the model, by how they start and end.
pub(super) const REGIONS: [(&str, &str, &str); 4] = [
    ("pan.m", "switch (t->forw)", "#undef rand"),
    ("pan.t", "\nprovided(int II,", "\n}\n"),
    ("pan.c", "\naddproc(int calling_pid,", "\n}\n"),
    ("pan.c", "\niniglobals(int calling_pid)\n", "\n}\n"),
];

/// The line that a check has printed. It is 0 for an initial value and for a `provided` clause.
pub(super) fn fault_line(printed: &str) -> Option<u32> {
    printed.strip_prefix(LINE_PREFIX)?.parse().ok()
}

/// Whether a model has an operator that may need a check. Most have none, and pan is then left as it is.
pub(super) fn may_fail(listing: &[u8]) -> bool {
    let mut rest = listing;
    while !rest.is_empty() {
        if operator(rest).is_some() {
            return true;
        }
        rest = &rest[crate::promela::quoted_length(rest).unwrap_or(1)..];
    }
    false
}

/// The length of the operator that `text` starts with, and the check of its right operand.
fn operator(text: &[u8]) -> Option<(usize, &'static str)> {
    match text {
        [b'/' | b'%', ..] => Some((1, "WEAVE_DIVISOR")),
        [b'<', b'<', ..] | [b'>', b'>', ..] => Some((2, "WEAVE_WIDTH")),
        _ => None,
    }
}

/// The length of the text up to the first bracket that it has not opened.
fn enclosed_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut length = 0;
    while length < text.len() {
        match text[length] {
            b'(' | b'{' => depth += 1,
            b')' | b'}' if depth == 0 => return Some(length),
            b')' | b'}' => depth -= 1,
            _ => {}
        }
        length += literal_length(&text[length..]).unwrap_or(1);
    }
    None
}

/// The length of a comment or of quoted text.
fn literal_length(text: &[u8]) -> Option<usize> {
    crate::promela::comment_length(text).or_else(|| crate::promela::quoted_length(text))
}

/// Whether it is one operand as Spin writes them: no operator or comma stands outside its brackets.
fn is_one_operand(text: &[u8]) -> bool {
    let mut depth = 0;
    let is_inside = |(position, byte): (usize, &u8)| {
        depth += i32::from(b"([".contains(byte)) - i32::from(b")]".contains(byte));
        let is_name = byte.is_ascii_alphanumeric() || b"_.)]".contains(byte);
        let is_arrow = *byte == b'-' || (*byte == b'>' && text[..position].ends_with(b"-"));
        depth > 0 || is_name || is_arrow || b" !~".contains(byte)
    };
    !text.is_empty() && text.iter().enumerate().all(is_inside)
}

pub(super) struct Checker<'a> {
    tables: &'a Tables,
    /// The text of each `c_expr` with such an operator. It is C, in which a `long` can be shifted further.
    embedded: Vec<&'a [u8]>,
    /// pan notes each statement that it executes by this.
    statement: Regex,
    /// That of the statement whose code is being read, or 0.
    line: u32,
}

impl<'a> Checker<'a> {
    pub fn new(tables: &'a Tables, listing: &'a [u8]) -> Option<Self> {
        let statement = Regex::new(r"(?-u)^reached\[(\d+)\]\[(\d+)\] = 1").ok()?;
        Some(Self { tables, embedded: embedded_expressions(listing), statement, line: 0 })
    }

    /// Appends `text` with a check around each right operand that is not a harmless number.
    pub fn write(&mut self, mut text: &[u8], out: &mut Vec<u8>) {
        while !text.is_empty() {
            self.follow(text);
            let mut length = literal_length(text).unwrap_or(1);
            if text.starts_with(b"/* c_code") {
                length = embedded_length(text).unwrap_or(length);
            } else if let Some(own) = self.embedded.iter().find(|own| text.starts_with(own)) {
                length = own.len();
            } else if let Some((operator, check)) =
                operator(text).filter(|_| literal_length(text).is_none())
            {
                length = operator;
                let rest = &text[operator..];
                let operand = &rest[..enclosed_length(rest).unwrap_or(0)];
                let is_harmless = number::<u32>(operand)
                    .is_some_and(|value| if operator == 1 { value > 0 } else { value < 32 });
                if is_one_operand(operand) && !is_harmless {
                    out.extend_from_slice(&text[..operator]);
                    let _ = write!(out, "{check}(");
                    self.write(operand, out);
                    let _ = write!(out, ", {})", self.line);
                    text = &rest[operand.len()..];
                    continue;
                }
            }
            out.extend_from_slice(&text[..length]);
            text = &text[length..];
        }
    }

    /// Notes which statement the code at the start of `text` belongs to.
    fn follow(&mut self, text: &[u8]) {
        if let Some(found) =
            text.starts_with(b"reached[").then(|| self.statement.captures(text)).flatten()
        {
            let (_, [proctype, point]) = found.extract();
            let place = number(proctype).zip(number(point));
            self.line =
                place.and_then(|(proctype, point)| self.tables.line(proctype, point)).unwrap_or(0);
        }
    }
}

fn embedded_expressions(listing: &[u8]) -> Vec<&[u8]> {
    let body = |start: usize| {
        let text = &listing[start..];
        let opening = memchr::memchr(b'{', text)? + 1;
        Some(text[opening..embedded_length(text)?].trim_ascii())
    };
    memchr::memmem::find_iter(listing, b"c_expr")
        .filter_map(body)
        .filter(|body| may_fail(body))
        .collect()
}

/// The length of a `c_code` with the comment that announces it. What the user wrote in C stays as it is.
fn embedded_length(text: &[u8]) -> Option<usize> {
    let start = memchr::memchr(b'{', text)? + 1;
    Some(start + enclosed_length(&text[start..])?)
}
