//! Edits of a text in which each node has its own bytes, as in a listing.

use std::ops::Range;

use super::{Code, Kind, Node};

impl Node<'_> {
    /// Its bytes in the flat text, without its labels. A call is where it is made, and not its body.
    pub fn bytes(self) -> Range<usize> {
        let ends_with_it = |node: &Self| node.range().end == self.range().end;
        let last_call = self.subtree().filter(ends_with_it).find(|node| node.is(Kind::Call));
        let last = last_call.map_or(self.range().end - 1, |call| call.range().start);
        self.code.lexeme(self.range().start).own.to(self.code.lexeme(last).own).range()
    }
}

impl Code {
    /// The flat text with a new text in place of each range. No line is lost.
    pub fn edited(&self, edits: &mut [(Range<usize>, String)]) -> Vec<u8> {
        let flat = &self.preprocessed.flat.bytes;
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut text = Vec::new();
        let mut copied = 0;
        for (range, replacement) in edits {
            text.extend_from_slice(&flat[copied..range.start]);
            text.extend_from_slice(replacement.as_bytes());
            // A `select` and embedded C can have line breaks.
            text.extend(flat[range.clone()].iter().filter(|byte| **byte == b'\n'));
            copied = range.end;
        }
        text.extend_from_slice(&flat[copied..]);
        text
    }
}
