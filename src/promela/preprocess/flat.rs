//! The text that stands alone: includes copied in, conditionals settled, all else as written.

use std::cell::{Cell, OnceCell};

use crate::promela::Symbol;
use crate::source::{Span, line_starts};

/// From `offset` on, the flat text continues `file` at `line`.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub offset: u32,
    pub at: Line,
    /// False where the text has a line marker of its own.
    pub needs_marker: bool,
}

/// A line as Spin would name it. `file` is spelt as inside a C string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: Symbol,
    pub number: u32,
}

#[derive(Default)]
pub struct FlatText {
    pub bytes: Vec<u8>,
    /// In order; the first is at offset 0.
    pub marks: Vec<Mark>,
    /// Each `#define` and `#undef`, without its line break.
    pub directives: Vec<Span>,
    line_starts: OnceCell<Vec<u32>>,
    /// Most questions are about the same line as the last, or the next.
    last_row: Cell<usize>,
}

impl FlatText {
    pub fn end(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub(super) fn mark(&mut self, at: Line, needs_marker: bool) {
        let offset = self.end();
        let replaced = self.marks.pop_if(|last| last.offset == offset);
        let needs_marker = needs_marker || replaced.is_some_and(|last| last.needs_marker);
        self.marks.push(Mark { offset, at, needs_marker });
    }

    pub(super) fn end_line(&mut self, line_break: &[u8]) {
        if self.bytes.ends_with(b"\\") {
            self.bytes.extend_from_slice(line_break);
        }
        // A last line that ends in a backslash would swallow the line that follows.
        let text = self.bytes.trim_ascii_end();
        let breaks = self.bytes[text.len()..].iter().filter(|&&byte| byte == b'\n').count();
        let is_spliced = text.ends_with(b"\\") && breaks == 1;
        if is_spliced || !matches!(self.bytes.last(), None | Some(b'\n' | b'\r')) {
            self.bytes.extend_from_slice(line_break);
        }
    }

    fn row(&self, offset: u32) -> usize {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.bytes));
        let holds = |row: &usize| {
            starts.get(*row).is_some_and(|&start| start <= offset)
                && starts.get(row + 1).is_none_or(|&end| offset < end)
        };
        let near = (self.last_row.get()..).take(2).find(holds);
        self.last_row
            .set(near.unwrap_or_else(|| starts.partition_point(|&start| start <= offset) - 1));
        self.last_row.get()
    }

    pub fn line(&self, offset: u32) -> Line {
        let mark = self.marks[self.marks.partition_point(|mark| mark.offset <= offset) - 1];
        let rows = (self.row(offset) - self.row(mark.offset)) as u32;
        Line { number: mark.at.number.saturating_add(rows), ..mark.at }
    }

    /// The blanks that start the line at `offset`, and the text after them.
    pub fn indentation(&self, offset: u32) -> (&[u8], &[u8]) {
        let row = self.row(offset);
        let start = self.line_starts.get().map_or(0, |starts| starts[row]);
        let line = &self.bytes[start as usize..];
        line.split_at(line.iter().take(256).take_while(|byte| matches!(byte, b' ' | b'\t')).count())
    }
}
