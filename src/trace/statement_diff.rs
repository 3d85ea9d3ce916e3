//! A diff of two woven models by their statements.
//!
//! Where advice lands inside a macro call, the woven text has the whole expansion on one line, and the other
//! text has the call. Here both have each statement on a line of its own, so only what has changed differs.

use similar::{Algorithm, ChangeTag, TextDiff};

use crate::promela::{Class, Code, Lexeme, sym};
use crate::source::Span;

const CONTEXT: usize = 2;

struct Line {
    depth: usize,
    text: String,
    /// This is the index of its first lexeme.
    start: u32,
}

pub struct StatementLines(Vec<Line>);

/// The place of a lexeme, and the call in the process that it comes from.
fn place(code: &Code, lexeme: &Lexeme) -> String {
    let store = &code.store;
    let line = |span: Span| {
        let position = store.sources.position(span);
        format!("{}:{}", position.file, position.line)
    };
    let written = store.origins.place(lexeme.origin, lexeme.origin);
    let mut text = line(written.span);
    if let [(innermost, _), .., _] = &written.calls[..] {
        text += &format!(", in {}", store.symbols.text(innermost.name));
    }
    if let Some((outermost, at)) = written.calls.last() {
        text += &format!(", in {} at {}", store.symbols.text(outermost.name), line(*at));
    }
    text
}

fn opens(lexeme: &Lexeme) -> bool {
    matches!(lexeme.symbol, sym::OPEN_BRACE | sym::IF | sym::DO)
}

fn closes(lexeme: &Lexeme) -> bool {
    matches!(lexeme.symbol, sym::CLOSE_BRACE | sym::FI | sym::OD)
}

impl StatementLines {
    /// Separators are left out, as advice decides whether one is written, which is no change.
    pub fn of(code: &Code) -> Self {
        let ends_line = |left: &Lexeme, right: &Lexeme| {
            left.is_separator()
                || right.is_separator()
                || opens(left)
                || closes(left)
                || closes(right)
                || right.symbol == sym::OPTION
                || left.class == Class::Definition
        };
        let mut lines = Vec::new();
        let mut depth = 0_usize;
        let mut start = 0;
        for lexemes in code.stream.lexemes.chunk_by(|left, right| !ends_line(left, right)) {
            let (first, end) = (&lexemes[0], start + lexemes.len() as u32);
            depth = depth.saturating_sub(closes(first).into());
            if !first.is_separator() && first.class != Class::Definition {
                // An option stands under its `if` or `do`.
                let own_depth = depth.saturating_sub((first.symbol == sym::OPTION).into());
                lines.push(Line { depth: own_depth, text: code.text(start..end), start });
            }
            depth += usize::from(lexemes.last().is_some_and(opens));
            start = end;
        }
        Self(lines)
    }

    fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|line| line.text.as_str()).collect()
    }

    /// The diff from these lines to those of `woven`, or else `of_text` if that is shorter.
    pub fn shorter_diff(&self, woven: &Code, names: &[String; 2], of_text: String) -> String {
        let after = Self::of(woven);
        let (old_texts, new_texts) = (self.texts(), after.texts());
        let diff = TextDiff::configure()
            .algorithm(Algorithm::Patience)
            .diff_slices(&old_texts, &new_texts);
        let mut text = format!("--- {}\n+++ {}\n", names[0], names[1]);
        for hunk in diff.grouped_ops(CONTEXT) {
            let mut lines = Vec::new();
            for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let line = match change.new_index() {
                    Some(index) => &after.0[index],
                    None => &self.0[change.old_index().unwrap_or_default()],
                };
                lines.push((change.tag(), line));
            }
            // The statement in front of a change is the model's own, even if the change is advice.
            let unchanged = lines.iter().take_while(|(tag, _)| *tag == ChangeTag::Equal).count();
            let index = (hunk[0].new_range().start + unchanged).saturating_sub(1);
            let place = after.0.get(index).map(|line| place(woven, woven.lexeme(line.start)));
            text += &format!("@@ after {} @@\n", place.unwrap_or_default());
            let least_depth = lines.iter().map(|(_, line)| line.depth).min().unwrap_or(0);
            for (tag, line) in lines {
                text += &format!("{tag}{}{}\n", "  ".repeat(line.depth - least_depth), line.text);
            }
        }
        if text.len() < of_text.len() && text.contains("\n@@") { text } else { of_text }
    }
}
