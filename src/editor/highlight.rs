//! Semantic tokens, from the same tree-sitter queries that editors use.

use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tree_sitter::{
    ParseOptions, ParseState, Parser, Query, QueryCursor, QueryCursorOptions, QueryCursorState,
    StreamingIterator,
};
use tree_sitter_language::LanguageFn;

use super::{Language, description};
use crate::promela;

/// The captures of the queries, each with its name in the protocol.
pub const TOKEN_TYPES: [(&str, &str); 15] = [
    ("keyword", "keyword"),
    ("keyword.directive", "macro"),
    ("type", "type"),
    ("function", "function"),
    ("label", "decorator"),
    ("property", "property"),
    ("variable", "variable"),
    ("variable.parameter", "parameter"),
    ("constant", "enumMember"),
    ("module", "namespace"),
    ("number", "number"),
    ("string", "string"),
    ("string.regexp", "regexp"),
    ("comment", "comment"),
    ("operator", "operator"),
];

/// tree-sitter's recovery can be slow on a large text with many errors. That gets no colours.
const PATIENCE: Duration = Duration::from_secs(2);

unsafe extern "C" {
    fn tree_sitter_weave_aspect() -> *const ();
}

struct Grammar {
    language: tree_sitter::Language,
    query: Query,
}

fn grammar(language: tree_sitter::Language, query: &str) -> Option<Grammar> {
    Some(Grammar { query: Query::new(&language, query).ok()?, language })
}

static PROMELA: LazyLock<Option<Grammar>> = LazyLock::new(|| {
    grammar(
        promela::LANGUAGE.clone(),
        include_str!("../../grammars/promela/queries/highlights.scm"),
    )
});

static ASPECT: LazyLock<Option<Grammar>> = LazyLock::new(|| {
    // SAFETY: the function is tree-sitter's own, generated from the grammar and built by build.rs.
    let language = unsafe { LanguageFn::from_raw(tree_sitter_weave_aspect) }.into();
    grammar(
        language,
        concat!(
            include_str!("../../grammars/aspect/queries/highlights.scm"),
            include_str!("../../grammars/aspect/queries/injections.scm")
        ),
    )
});

/// Ranges of `text` in order and without overlap, each with its index in [`TOKEN_TYPES`].
pub fn highlight(language: Language, text: &[u8]) -> Vec<(Range<usize>, usize)> {
    let mut tokens = Vec::new();
    capture(language, text, 0, Instant::now() + PATIENCE, &mut tokens);
    tokens.sort_by_key(|(range, _)| range.start);
    tokens.dedup_by(|later, earlier| later.0.start < earlier.0.end);
    tokens
}

fn capture(
    language: Language,
    text: &[u8],
    offset: usize,
    deadline: Instant,
    tokens: &mut Vec<(Range<usize>, usize)>,
) -> Option<()> {
    let mut add = |range: Range<usize>, name: &str| {
        let Some(kind) = TOKEN_TYPES.iter().position(|(known, _)| *known == name) else {
            return capture(
                Language::Promela,
                &text[range.clone()],
                offset + range.start,
                deadline,
                tokens,
            );
        };
        if !range.is_empty() {
            tokens.push((offset + range.start..offset + range.end, kind));
        }
        Some(())
    };
    let Grammar { language, query } = match language {
        Language::Promela => PROMELA.as_ref()?,
        Language::Aspect => ASPECT.as_ref()?,
        Language::Suite => return None,
        Language::Description => {
            return description::colours(text)
                .into_iter()
                .try_for_each(|(range, name)| add(range, name));
        }
    };
    let go_on = || {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let mut parsing = |_: &ParseState| go_on();
    let options = ParseOptions::new().progress_callback(&mut parsing);
    let tree = parser.parse_with_options(
        &mut |at, _| text.get(at..).unwrap_or_default(),
        None,
        Some(options),
    )?;
    let mut cursor = QueryCursor::new();
    let mut querying = |_: &QueryCursorState| go_on();
    let mut matches = cursor.matches_with_options(
        query,
        tree.root_node(),
        text,
        QueryCursorOptions::new().progress_callback(&mut querying),
    );
    while let Some(found) = matches.next() {
        for captured in found.captures() {
            add(captured.node.byte_range(), query.capture_names()[captured.index as usize])?;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_for_editors_reads_the_library() {
        let mut parser = Parser::new();
        parser.set_language(&ASPECT.as_ref().unwrap().language).unwrap();
        let settings = "model \"m.pml\"\nsearch non-progress fair claim none\nexpect fail invalid-end \"x\"\ndefine N = 2 * $n // c";
        for text in crate::aspect::library::ENTRIES.iter().map(|entry| entry.text).chain([settings])
        {
            assert!(!parser.parse(text, None).unwrap().root_node().has_error(), "{text}");
        }
    }
}
