//! A model as Spin's lexer is to get it, with each inline call written out and one statement a line.
//! Each line that pan names then leads to one node, and tells the calls of an inline apart.

use super::listing::DECLARATION_END;
use super::{Code, Kind, NodeId, write_lexemes};

#[derive(Default)]
pub struct Unfolded {
    pub text: Vec<u8>,
    owners: Vec<NodeId>,
}

impl Unfolded {
    pub fn of(code: &Code) -> Self {
        let mut starts = vec![(0, code.root())];
        for node in code.root().subtree().skip(1) {
            let is_unit = node.parent() == Some(code.root());
            let start = node.start_with_labels();
            starts.extend(
                (is_unit || node.kind().is_step() && node.process().is_some())
                    .then_some((start, node)),
            );
            // Spin puts the steps that end a process or a round of `for` at the closing brace.
            starts.extend(
                (node.kind().is_process() || node.is(Kind::For))
                    .then_some((node.range().end - 1, node)),
            );
        }
        starts.sort_by_key(|(start, _)| *start);
        let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([code.lexeme_count()]);
        let mut unfolded = Self::default();
        for ((start, node), end) in starts.iter().zip(ends) {
            let (start, length) = (
                if node.is(Kind::Inline) { node.range().end } else { *start },
                unfolded.text.len(),
            );
            if start < end {
                let text = &mut unfolded.text;
                let is_local = node.is(Kind::Declaration)
                    && node.process().is_some()
                    && !node.parent().is_some_and(|outer| outer.is(Kind::Parameters));
                let own_end = if is_local { node.range().end } else { end };
                write_lexemes(&code.store, code.lexemes(start..own_end), false, text);
                text.extend(if is_local { DECLARATION_END } else { b"" });
                write_lexemes(&code.store, code.lexemes(own_end..end), false, text);
                unfolded.text.push(b'\n');
            }
            // Embedded C keeps its line breaks.
            let lines = memchr::memchr_iter(b'\n', &unfolded.text[length..]).count();
            unfolded.owners.extend(std::iter::repeat_n(node.id, lines));
        }
        unfolded
    }

    /// Lines count from 1. Spin blames a fault at the end on a line past it.
    pub fn owner(&self, line: u32) -> Option<NodeId> {
        self.owners.get((line as usize).checked_sub(1)?).or(self.owners.last()).copied()
    }
}
