//! Runs the tree-sitter grammar over a stream of lexemes.
//!
//! It gets one top-level unit at a time, which bounds its memory and lets each unit report its own
//! error.

use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser};
use tree_sitter_language::LanguageFn;

use super::failure::first_failure;
use super::lower::Lowering;
use super::{Lexeme, Meaning, Shape, Store, Symbol, Tree, sym};
use crate::source::Diagnostic;

unsafe extern "C" {
    fn tree_sitter_promela() -> *const ();
}

pub static LANGUAGE: LazyLock<Language> =
    // SAFETY: the function is tree-sitter's own, generated from the grammar and built by build.rs.
    LazyLock::new(|| unsafe { LanguageFn::from_raw(tree_sitter_promela) }.into());

const MOST_ERRORS: usize = 20;
/// Each error in a unit costs a new parse of it.
const MOST_LEXEMES_REREAD: usize = 300_000;

pub struct Input<'a> {
    pub store: &'a Store,
    pub lexemes: &'a [Lexeme],
    pub meaning: &'a dyn Fn(Symbol) -> Option<Meaning>,
}

/// The tree of as much as could be read, and the errors in the rest.
pub fn parse(input: &Input<'_>, shape: Shape) -> (Tree, Vec<Diagnostic>) {
    parse_with(input, shape, true)
}

/// Without `reads_common`, the grammar reads everything.
pub(super) fn parse_with(
    input: &Input<'_>,
    shape: Shape,
    reads_common: bool,
) -> (Tree, Vec<Diagnostic>) {
    let mut parser = Parser::new();
    let mut lowering = Lowering::new(input);
    if let Err(error) = parser.set_language(&LANGUAGE) {
        return (lowering.finish().0, vec![Diagnostic::error(error.to_string())]);
    }
    let mut start = 0;
    while start < input.lexemes.len() && lowering.errors.len() < MOST_ERRORS {
        let rest = &input.lexemes[start..];
        let unit =
            start..start + if shape == Shape::Units { unit_length(rest) } else { rest.len() };
        start = unit.end;
        let mut skipped = Vec::new();
        loop {
            let rows = input.rows(unit.clone(), shape, &skipped, reads_common);
            let tree = run(&mut parser, &rows.text, &mut ParseState::has_error);
            if let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) {
                lowering.add(&tree, rows, shape);
                break;
            }
            let rows = input.rows(unit.clone(), shape, &skipped, false);
            let failure = first_failure(&mut parser, &rows.text);
            let index = rows.starts.get(failure.row + 1).map_or(unit.end, |&index| index as usize);
            // A failure beside the last one has the same cause.
            if skipped
                .last()
                .is_some_and(|last: &Range<usize>| index <= last.end || index == unit.end)
            {
                break;
            }
            lowering.errors.push(input.explain(unit.clone(), index, failure.state));
            let is_affordable = skipped.len() * unit.len() < MOST_LEXEMES_REREAD
                && lowering.errors.len() < MOST_ERRORS;
            let earliest = skipped
                .last()
                .map_or(unit.start + usize::from(shape == Shape::Units), |last| last.end);
            match statement_around(input.lexemes, &unit, index)
                .filter(|statement| statement.start >= earliest && is_affordable)
            {
                Some(statement) => skipped.push(statement),
                None => break,
            }
        }
    }
    lowering.finish()
}

/// The statement that lexeme `index` is in or ends. Parsing goes on without it.
fn statement_around(lexemes: &[Lexeme], unit: &Range<usize>, index: usize) -> Option<Range<usize>> {
    let length = |lexemes: &mut dyn Iterator<Item = &Lexeme>, direction: i32| {
        let mut depth = 0;
        let is_inside = |lexeme: &&Lexeme| {
            depth +=
                direction * i32::from(matches!(lexeme.symbol, sym::OPEN_BRACE | sym::IF | sym::DO));
            depth -= direction
                * i32::from(matches!(lexeme.symbol, sym::CLOSE_BRACE | sym::FI | sym::OD));
            depth > 0 || (depth == 0 && !lexeme.is_separator() && lexeme.symbol != sym::OPTION)
        };
        lexemes.take_while(is_inside).count()
    };
    let start = index - length(&mut lexemes[unit.start..index].iter().rev(), -1);
    Some(start..index + length(&mut lexemes[index..unit.end].iter(), 1))
        .filter(|statement| !statement.is_empty())
}

fn unit_length(lexemes: &[Lexeme]) -> usize {
    let mut braces = 0;
    let mut parentheses = 0;
    let last = lexemes.iter().position(|lexeme| {
        match lexeme.symbol {
            sym::OPEN_BRACE => braces += 1,
            sym::CLOSE_BRACE => (braces, parentheses) = (braces - 1, 0),
            sym::OPEN_PAREN => parentheses += 1,
            sym::CLOSE_PAREN => parentheses -= 1,
            _ => {}
        }
        braces <= 0
            && parentheses <= 0
            && matches!(lexeme.symbol, sym::CLOSE_BRACE | sym::SEMICOLON)
    });
    let length = last.map_or(lexemes.len(), |last| last + 1);
    // A formula is a unit of its own, because it has its own keywords.
    (1..length).find(|&index| lexemes[index].symbol == sym::LTL).unwrap_or(length)
}

/// Parses until `stop` says so. Without a `reset`, the next run goes on from there.
pub(super) fn run(
    parser: &mut Parser,
    rows: &[u8],
    stop: &mut dyn FnMut(&ParseState) -> bool,
) -> Option<tree_sitter::Tree> {
    let mut progress = |state: &ParseState| {
        if stop(state) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(
        &mut |offset, _| rows.get(offset..).unwrap_or_default(),
        None,
        Some(options),
    )
}

#[cfg(all(test, feature = "corpus"))]
mod tests {
    use std::process::Command;

    /// An editor gives the grammar text with no separators added.
    #[test]
    fn the_grammar_alone_reads_spins_examples() {
        let examples = std::env::var("SPIN_EXAMPLES").expect("set SPIN_EXAMPLES");
        let found =
            Command::new("find").args([&examples, "-name", "*.pml"]).output().unwrap().stdout;
        let paths: Vec<&str> = std::str::from_utf8(&found).unwrap().lines().collect();
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&super::LANGUAGE).unwrap();
        let has_error = |path: &&&str| {
            let text = Command::new("gcc")
                .args(["-std=gnu99", "-E", "-P", "-xc", path])
                .output()
                .unwrap()
                .stdout;
            parser.parse(text, None).unwrap().root_node().has_error()
        };
        assert!(paths.len() >= 78, "found only {} examples", paths.len());
        assert_eq!(paths.iter().filter(has_error).collect::<Vec<_>>(), [] as [&&str; 0]);
    }
}
