//! A diff of two woven models by their statements.
//!
//! Where advice lands inside a macro call, the woven text has the whole expansion on one line, and the other
//! text has the call. Here both have each statement on a line of its own, so only what has changed differs.

use similar::{Algorithm, ChangeTag, TextDiff};

use super::layout::segments;
use crate::promela::{Code, Kind, Node, NodeId};
use crate::source::Position;

const CONTEXT: usize = 2;

pub struct StatementLines {
    /// Each has the depth of its statement, and its text.
    lines: Vec<(usize, String)>,
    nodes: Vec<NodeId>,
}

/// The place of a statement, and the call in the process that it comes from.
fn place(node: Node<'_>) -> String {
    let line = |Position { file, line, .. }: &Position| format!("{file}:{line}");
    let mut text = line(&node.position());
    let calls = node.expanded_at();
    if let [(innermost, _), .., _] = &calls[..] {
        text += &format!(", in {innermost}");
    }
    if let Some((outermost, at)) = calls.last() {
        text += &format!(", in {outermost} at {}", line(at));
    }
    text
}

impl StatementLines {
    pub fn of(code: &Code) -> Self {
        let mut lines = Vec::new();
        let mut nodes = Vec::new();
        for segment in segments(code) {
            let node = segment.node;
            let text = code.text(segment.start..segment.end);
            let depth = node.ancestors().filter(|outer| outer.kind().holds_sequence()).count();
            let starts_option = node.parent().is_some_and(|parent| parent.is(Kind::Option))
                && text.starts_with("::");
            // Advice decides whether a separator is written or implied, which is no change.
            let text = text.trim_end_matches([';', ' ']).to_owned();
            lines.push((depth - usize::from(starts_option), text));
            nodes.push(node.id);
        }
        Self { lines, nodes }
    }

    fn texts(&self) -> Vec<&str> {
        self.lines.iter().map(|(_, text)| text.as_str()).collect()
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
                    Some(index) => &after.lines[index],
                    None => &self.lines[change.old_index().unwrap_or_default()],
                };
                lines.push((change.tag(), line));
            }
            // The statement in front of a change is the model's own, even if the change is advice.
            let unchanged = lines.iter().take_while(|(tag, _)| *tag == ChangeTag::Equal).count();
            let index = (hunk[0].new_range().start + unchanged).saturating_sub(1);
            let node = after.nodes.get(index).map(|id| woven.node(*id));
            text += &format!("@@ after {} @@\n", node.map(place).unwrap_or_default());
            let least_depth = lines.iter().map(|(_, (depth, _))| *depth).min().unwrap_or(0);
            for (tag, (depth, line)) in lines {
                text += &format!("{tag}{}{line}\n", "  ".repeat(depth - least_depth));
            }
        }
        if text.len() < of_text.len() && text.contains("\n@@") { text } else { of_text }
    }
}
