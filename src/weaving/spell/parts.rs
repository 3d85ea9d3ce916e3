//! The parts of a node that can be copied, repeated or left out, and their lexemes.

use std::ops::Range;

use crate::promela::{Kind, Node};

/// The examples are the parts of `L: atomic { a; b };`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// All of it: `L: atomic { a; b };`
    Step,
    /// `L:`
    Labels,
    /// `atomic { a; b }`
    Statement,
    /// The separators after it: `;`
    Separators,
    /// What comes before its first step: `atomic {`
    Header,
    /// Its first token, such as `if`, `do` or `::`.
    Keyword,
    /// Its last token, such as `}`, `fi` or `od`.
    End,
    /// The token after it, which for the main part of an `unless` is that keyword.
    NextToken,
    /// The statements of a process, after its leading declarations.
    Body,
}

impl Part {
    pub(super) fn range(self, node: Node<'_>) -> Range<u32> {
        let Range { start, end } = node.range();
        match self {
            Self::Step => start_of_step(node)..end_of_separators(node),
            Self::Labels => node.start_with_labels()..start,
            Self::Statement => start..end,
            Self::Separators => end..end_of_separators(node),
            Self::Header => start..node.steps().next().map_or(end - 1, start_of_step),
            Self::Keyword => start..start + 1,
            Self::End => end - 1..end,
            Self::NextToken => end..end + 1,
            Self::Body => node.first_step_index()..end - 1,
        }
    }
}

/// The first name of a declaration has the type too.
pub(super) fn start_of_step(node: Node<'_>) -> u32 {
    if node.is(Kind::Decl)
        && let Some(declaration) = node.parent()
        && declaration.child(Kind::Decl) == Some(node)
    {
        declaration.range().start
    } else {
        node.start_with_labels()
    }
}

/// The separators after a part of `unless` belong to the whole.
fn end_of_separators(node: Node<'_>) -> u32 {
    let end = node.range().end;
    if node.parent().is_some_and(|parent| parent.is(Kind::Unless)) {
        return end;
    }
    let rest = node.code.lexemes(end..node.code.lexeme_count());
    end + rest.iter().take_while(|lexeme| lexeme.is_separator()).count() as u32
}
