//! Breaks a model into lines, so that the line which Spin names for a step tells its statement.
//!
//! ```text
//! inline twice(v) { v++; v++ }               inline weave_call_9(weave_0) {
//! init {                                     y++ ;;
//!   twice(y);                                y++ ;;
//!   twice(y);                                }
//!   for (i : 0 .. 1) { a[i] = 7 }            init {
//! }                                          weave_call_9(y) ;;
//!                                            {
//!                                            y++ ;;
//!                                            y++ ;;
//!                                            } ;;
//!                                            for (i : 0 .. 1) {
//!                                            a[i] = 7 ;;
//!                                            } ;;
//!                                            }
//! ```
//!
//! Each call gets a body of its own, which has the arguments put in. Where Spin can tell a call from
//! braces, that body is an inline. Elsewhere it stands in braces, as Spin looks each name up in a list of
//! all inlines.
//!
//! Spin gives some steps the line that its lexer has got to, and after a separator the lexer reads one
//! token ahead. It takes `;;` for one separator, so that keeps it on the line.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::event::Event;
use crate::promela::{
    Class, Code, Kind, Lexeme, Node, NodeId, comment_length, quoted_length, sym, write_lexemes,
};
use crate::semantics::{Model, counts_up, plain_select_width};

/// The lexemes from the start of one statement, or from its end, to the next such place.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub node: Node<'a>,
    pub start: u32,
    end: u32,
    /// Whether it starts with the `}`, `fi` or `od` that ends its node.
    pub is_closing: bool,
    precedes_closing: bool,
}

fn starts_line(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else { return false };
    match node.kind() {
        _ if parent.is(Kind::Model) => true,
        Kind::Declaration => !parent.is(Kind::Parameters),
        // Each name of a local declaration can be a step. The first shares the line of the type.
        Kind::Decl => {
            parent.child(Kind::Decl) != Some(node) && starts_line(parent) && is_in_process(node)
        }
        kind => kind.is_step(),
    }
}

/// Spin puts the steps that leave these at their last token. That of a call ends its inline.
fn has_closing_line(node: Node<'_>) -> bool {
    node.kind().is_process() || matches!(node.kind(), Kind::For | Kind::If | Kind::Do | Kind::Call)
}

fn is_in_process(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| outer.kind().is_process())
}

fn segments(code: &Code) -> Vec<Segment<'_>> {
    let mut starts = Vec::new();
    for node in code.root().subtree() {
        if starts_line(node) {
            starts.push((node.start_with_labels(), node, false));
        }
        if has_closing_line(node) {
            starts.push((node.range().end - 1, node, true));
        }
    }
    // Of the nodes that start together, the innermost stays last and so gets the line.
    starts.sort_by_key(|(start, ..)| *start);
    let mut segments = Vec::new();
    for (index, &(start, node, is_closing)) in starts.iter().enumerate() {
        let next = starts.get(index + 1);
        let end = next.map_or(code.lexeme_count(), |(start, ..)| *start);
        if start < end && !node.is(Kind::Inline) {
            let precedes_closing = next.is_some_and(|(.., is_closing)| *is_closing);
            segments.push(Segment { node, start, end, is_closing, precedes_closing });
        }
    }
    segments
}

/// A text, and the segment that each of its lines starts with.
#[derive(Default)]
pub struct Lines<'a> {
    pub text: Vec<u8>,
    pub segments: Vec<Segment<'a>>,
    /// The line that has not ended yet starts at this offset.
    line_start: usize,
}

impl<'a> Lines<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut done = Self::default();
        let mut current = Self::default();
        // These are the unit and the inlines whose calls are being written, each up to its call.
        let mut callers = Vec::new();
        let inlined = calls_that_need_an_inline(&model.code);
        for segment in segments(&model.code) {
            let node = segment.node;
            let has_inline = node.is(Kind::Call) && inlined.contains(&node.id);
            if has_inline && !segment.is_closing {
                write_call(segment, &mut current.text);
                callers.push(std::mem::take(&mut current));
                write_inline_heading(node, &mut current.text);
            } else if has_inline {
                current.text.push(b'}');
                current.end_line(segment);
                done.append(std::mem::replace(&mut current, callers.pop().unwrap_or_default()));
                segment.write_from(model, segment.start + 1, &mut current.text);
            } else {
                segment.write_from(model, segment.start, &mut current.text);
            }
            current.end_line(segment);
            // A process is held back until it ends, as its inlines have to come before it.
            let opens_process = node.kind().is_process() && !segment.is_closing;
            if !opens_process && !is_in_process(node) {
                done.append(std::mem::take(&mut current));
            }
        }
        done
    }

    /// Embedded C and a `select` keep their line breaks, so a segment can have several lines.
    fn end_line(&mut self, segment: Segment<'a>) {
        self.text.push(b'\n');
        let count = memchr::memchr_iter(b'\n', &self.text[self.line_start..]).count();
        self.segments.extend(std::iter::repeat_n(segment, count));
        self.line_start = self.text.len();
    }

    fn append(&mut self, mut other: Self) {
        self.text.append(&mut other.text);
        self.segments.append(&mut other.segments);
    }
}

fn arguments<'a>(call: Node<'a>) -> &'a [Vec<Lexeme>] {
    call.code.stream.arguments.get(&call.range().start).map_or(&[], |arguments| arguments)
}

/// In an inline, Spin keeps labels apart, makes a step of each declaration, and does not write a `select`
/// out. It also takes each argument for a use, which keeps a global in the state even if nothing reads it.
/// One such use in a process is enough.
fn calls_that_need_an_inline(code: &Code) -> FxHashSet<NodeId> {
    let mut calls = FxHashSet::default();
    for unit in code.root().children() {
        let mut passed = FxHashSet::default();
        for call in unit.subtree_of(&[Kind::Call]) {
            let mut needs_inline = !unit.kind().is_runnable()
                || call.subtree().any(|node| {
                    matches!(node.kind(), Kind::Label | Kind::Goto | Kind::Decl | Kind::Select)
                });
            for word in arguments(call).iter().flatten() {
                if matches!(word.class, Class::Name | Class::Keyword) {
                    needs_inline |= passed.insert(word.symbol);
                }
            }
            if needs_inline && calls.insert(call.id) && may_be_too_long(call) {
                calls.extend(call.subtree_of(&[Kind::Call]).map(|node| node.id));
            }
        }
    }
    calls
}

/// Spin takes 64 KB for the text of an inline. With the bodies of its own calls in it, it may have more.
fn may_be_too_long(call: Node<'_>) -> bool {
    const MOST_BYTES: usize = 60_000;
    // A word may get a blank in front, and ` ;;` with a line break after it.
    let length = |word: &Lexeme| call.code.store.symbols.bytes(word.symbol).len() + 5;
    call.lexemes().iter().map(length).sum::<usize>() > MOST_BYTES
}

fn inline_name(call: Node<'_>) -> String {
    format!("weave_call_{}", call.id.0)
}

fn write_inline_heading(call: Node<'_>, out: &mut Vec<u8>) {
    let parameters =
        Vec::from_iter((0..arguments(call).len()).map(|index| format!("weave_{index}")));
    let heading = format!("inline {}({}) {{", inline_name(call), parameters.join(", "));
    out.extend_from_slice(heading.as_bytes());
}

fn write_call(segment: Segment<'_>, out: &mut Vec<u8>) {
    let call = segment.node;
    let code = call.code;
    write_lexemes(&code.store, code.lexemes(segment.start..call.range().start), false, out);
    out.extend_from_slice(format!("{}(", inline_name(call)).as_bytes());
    for (index, argument) in arguments(call).iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        write_lexemes(&code.store, argument, false, out);
    }
    out.push(b')');
}

impl Segment<'_> {
    /// If it has embedded C, the line of the source that each of its own lines is. Lines with nothing but
    /// comments are gone by now.
    pub fn lines_of_c(self) -> Vec<u32> {
        let code = self.node.code;
        let flat = &code.preprocessed.flat;
        let mut lines = Vec::new();
        let lexemes = code.lexemes(self.start..self.end).iter();
        for c in lexemes.filter(|lexeme| matches!(lexeme.class, Class::CGuard | Class::CBlock)) {
            // It starts on the line on which the one before it has ended.
            lines.pop();
            let mut offset = c.own.start as usize;
            let mut starts_line = true;
            while let Some(text @ [first, ..]) = flat.bytes.get(offset..c.own.end as usize) {
                let comment = comment_length(text);
                let is_word = comment.is_none() && !first.is_ascii_whitespace();
                if is_word && starts_line && *first != b'#' {
                    lines.push(flat.line(offset as u32).number);
                }
                let has_break =
                    matches!(first, b'\n' | b'\r') || text[..comment.unwrap_or(0)].contains(&b'\n');
                starts_line = has_break || (starts_line && !is_word);
                offset += comment.or_else(|| quoted_length(text)).unwrap_or(1);
            }
        }
        lines
    }

    fn write_from(self, model: &Model, start: u32, out: &mut Vec<u8>) {
        let all = self.node.code.lexemes(self.start..self.end);
        let separators = all.iter().rev().take_while(|lexeme| lexeme.is_separator()).count();
        let words = &all[..all.len() - separators];
        let opens_body = words.last().is_none_or(|last| last.symbol == sym::OPEN_BRACE);
        let ends_statement = (separators > 0 || self.precedes_closing) && !opens_body;
        if !ends_statement || !is_in_process(self.node) {
            return self.write_words(model, start..self.end, out);
        }
        let end = self.end - separators as u32;
        self.write_words(model, start..end, out);
        // Spin's lexer writes a long `select` out with a separator of its own.
        let has_separator = end == self.node.range().end
            && counts_up(self.node)
            && plain_select_width(self.node).is_some();
        out.extend_from_slice(if has_separator { b" ;" } else { b" ;;" });
    }

    fn write_words(self, model: &Model, words: Range<u32>, out: &mut Vec<u8>) {
        let code = self.node.code;
        let mut lexemes = code.lexemes(words.clone()).to_vec();
        // A name that is printed keeps its `mtype`, which Spin does not check there.
        if !matches!(self.node.kind(), Kind::Printf | Kind::Printm) {
            number_arguments(model, &mut lexemes);
        }
        if let Some(event) = Event::of(self.node)
            && let Some(format) = lexemes.iter_mut().find(|lexeme| lexeme.class == Class::String)
        {
            format.symbol = code.store.symbols.intern(event.string().as_bytes());
        }
        // A line break inside a `select` keeps Spin's lexer from writing it out.
        let keeps_lines = self.node.is(Kind::Select);
        let own_end = if keeps_lines { self.node.range().end } else { words.end };
        let (own, following) = lexemes.split_at((own_end - words.start) as usize);
        write_lexemes(&code.store, own, keeps_lines, out);
        write_lexemes(&code.store, following, false, out);
    }
}

/// Spin passes the name of an `mtype` value to an inline as its number, and so checks no type there.
fn number_arguments(model: &Model, lexemes: &mut [Lexeme]) {
    let store = &model.code.store;
    for lexeme in lexemes {
        if lexeme.class == Class::Constant
            && store.origins.is_inline_argument(lexeme.origin)
            && let Some(number) = model.mtypes().number(lexeme.symbol)
        {
            lexeme.symbol = store.symbols.intern(number.to_string().as_bytes());
        }
    }
}
