//! Runs the tree-sitter grammar over a stream of lexemes.
//!
//! It gets one top-level unit at a time, which bounds its memory and lets each unit report its own
//! error.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock, Mutex};

use tree_sitter::{Language, ParseOptions, ParseState, Parser};
use tree_sitter_language::LanguageFn;

use super::lower::Lowering;
use super::rows::Forms;
use super::{Class, Lexeme, Meaning, Shape, Store, Symbol, Tree, sym};
use crate::source::Diagnostic;

unsafe extern "C" {
    fn tree_sitter_promela() -> *const ();
}

pub(super) static LANGUAGE: LazyLock<Language> =
    // SAFETY: the function is tree-sitter's own, generated from the grammar and built by build.rs.
    LazyLock::new(|| unsafe { LanguageFn::from_raw(tree_sitter_promela) }.into());

const MOST_ERRORS: usize = 20;

pub struct Input<'a> {
    pub store: &'a Store,
    pub lexemes: &'a [Lexeme],
    pub meaning: &'a dyn Fn(Symbol) -> Option<Meaning>,
}

pub fn parse(input: &Input<'_>, shape: Shape) -> Result<Tree, Vec<Diagnostic>> {
    let mut parser = Parser::new();
    parser.set_language(&LANGUAGE).map_err(|error| vec![Diagnostic::error(error.to_string())])?;
    let mut lowering = Lowering::new(input);
    let (mut errors, mut forms) = (Vec::new(), Forms::default());
    let mut start = 0;
    while start < input.lexemes.len() && errors.len() < MOST_ERRORS {
        let rest = &input.lexemes[start..];
        let unit =
            start..start + if shape == Shape::Units { unit_length(rest) } else { rest.len() };
        let rows = input.rows(unit.clone(), shape, Some(&mut forms));
        let tree = run(&mut parser, &rows.text, &mut ParseState::has_error);
        let outcome = match tree.filter(|tree| !tree.root_node().has_error()) {
            Some(tree) => lowering.add(&tree, rows, shape),
            None => {
                let rows = input.rows(unit.clone(), shape, None);
                Err(input.explain(unit.clone(), first_failure(&mut parser, &rows.text)))
            }
        };
        if let Err(error) = outcome {
            errors.push(error);
            forms.clear();
        }
        start = unit.end;
    }
    if errors.is_empty() { Ok(lowering.finish()) } else { Err(errors) }
}

fn unit_length(lexemes: &[Lexeme]) -> usize {
    let mut depth = 0;
    let last = lexemes.iter().position(|lexeme| {
        depth += i32::from(matches!(lexeme.symbol, sym::OPEN_BRACE | sym::OPEN_PAREN));
        depth -= i32::from(matches!(lexeme.symbol, sym::CLOSE_BRACE | sym::CLOSE_PAREN));
        depth <= 0 && matches!(lexeme.symbol, sym::CLOSE_BRACE | sym::SEMICOLON)
    });
    let length = last.map_or(lexemes.len(), |last| last + 1);
    // A formula is a unit of its own, because it has its own keywords.
    (1..length).find(|&index| lexemes[index].symbol == sym::LTL).unwrap_or(length)
}

fn run(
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

/// Where the parser first had no way forward.
#[derive(Clone, Copy, Default)]
struct Failure {
    /// The row of the last lexeme that it took.
    row: usize,
    state: u16,
    is_final: bool,
}

/// Error nodes show how the parser recovered, not where it failed; only its log tells that. Logging
/// is slow, so it starts near the last offset known to be good.
fn first_failure(parser: &mut Parser, rows: &[u8]) -> Failure {
    const MARGIN: usize = 4096;
    let mut reached = 0;
    parser.reset();
    run(parser, rows, &mut |state| {
        reached = if state.has_error() { reached } else { state.current_byte_offset() };
        state.has_error()
    });
    parser.reset();
    if reached > MARGIN {
        run(parser, rows, &mut |state| state.current_byte_offset() + MARGIN > reached);
    }
    let failure = Arc::new(Mutex::new(Failure::default()));
    let shared = failure.clone();
    parser.set_logger(Some(Box::new(move |_, message| {
        let Some(mut failure) = shared.lock().ok().filter(|failure| !failure.is_final) else {
            return;
        };
        let field = |name| {
            message.split(", ").find_map(|part| part.strip_prefix(name)?.parse::<usize>().ok())
        };
        if let (true, Some(state), Some(row)) =
            (message.starts_with("process "), field("state:"), field("row:"))
            && row >= failure.row
        {
            (failure.row, failure.state) = (row, state as u16);
        }
        failure.is_final = message.starts_with("resume version");
    })));
    run(parser, rows, &mut ParseState::has_error);
    parser.set_logger(None);
    parser.reset();
    failure.lock().map(|failure| *failure).unwrap_or_default()
}

impl Input<'_> {
    pub fn error_at(&self, index: usize, message: impl Into<String>) -> Diagnostic {
        let origin = self.lexemes[index].origin;
        let place = self.store.origins.place(origin, origin);
        let call = place.calls.last().map(|(call, span)| {
            (*span, format!("in this call of `{}`", self.store.symbols.text(call.name)))
        });
        let mut error = Diagnostic::error(message).at(place.span);
        error.labels.extend(call);
        error
    }

    fn explain(&self, unit: Range<usize>, failure: Failure) -> Diagnostic {
        let index = (unit.start + failure.row).min(unit.end);
        let opener = unclosed(&self.lexemes[unit.start..index]).map(|at| unit.start + at);
        let text = |index: usize| self.store.symbols.text(self.lexemes[index].symbol);
        if index == unit.end {
            return match opener {
                Some(opener) => {
                    self.error_at(opener, format!("this `{}` is never closed", text(opener)))
                }
                None => self.error_at(
                    index - 1,
                    format!("the text ends too early, after `{}`", text(index - 1)),
                ),
            };
        }
        let lexeme = &self.lexemes[index];
        let found = match lexeme.class {
            Class::Implied => "the end of the statement".to_owned(),
            Class::CGuard | Class::CBlock => "embedded C".to_owned(),
            Class::Definition => "`inline`".to_owned(),
            _ => format!("`{}`", text(index)),
        };
        let message = match expectation(failure.state) {
            Some(expected) => format!("syntax error: expected {expected}, found {found}"),
            None => format!("syntax error: did not expect {found}"),
        };
        let mut error = self.error_at(index, message);
        let is_misplaced_end = matches!(
            lexeme.symbol,
            sym::FI
                | sym::OD
                | sym::OPTION
                | sym::CLOSE_BRACE
                | sym::CLOSE_PAREN
                | sym::CLOSE_BRACKET
                | sym::ACTIVE
                | sym::PROCTYPE
                | sym::INIT
                | sym::NEVER
                | sym::LTL
                | sym::INLINE
        );
        if let Some(opener) = opener.filter(|_| is_misplaced_end || lexeme.is_separator()) {
            let is_sequence =
                !matches!(self.lexemes[opener].symbol, sym::OPEN_PAREN | sym::OPEN_BRACKET);
            let is_its_end = matches!(
                (self.lexemes[opener].symbol, lexeme.symbol),
                (sym::OPEN_BRACE, sym::CLOSE_BRACE)
                    | (sym::OPEN_PAREN, sym::CLOSE_PAREN)
                    | (sym::OPEN_BRACKET, sym::CLOSE_BRACKET)
                    | (sym::IF, sym::FI | sym::OPTION)
                    | (sym::DO, sym::OD | sym::OPTION)
            );
            if (is_misplaced_end || !is_sequence) && !is_its_end {
                let span = self.store.origins.spelling(self.lexemes[opener].origin);
                error = error.label(span, format!("this `{}` is still open", text(opener)));
            }
        }
        if lexeme.class == Class::Implied {
            error = error.note("Spin reads a separator here; a line goes on inside parentheses or after an operator");
        }
        error
    }
}

/// The index of the innermost bracket, `if` or `do` that is still open at the end.
fn unclosed(lexemes: &[Lexeme]) -> Option<usize> {
    let mut open = Vec::new();
    for (index, lexeme) in lexemes.iter().enumerate() {
        match lexeme.symbol {
            sym::OPEN_BRACE | sym::OPEN_PAREN | sym::OPEN_BRACKET | sym::IF | sym::DO => {
                open.push(index)
            }
            sym::CLOSE_BRACE | sym::CLOSE_PAREN | sym::CLOSE_BRACKET | sym::FI | sym::OD => {
                open.truncate(open.len().saturating_sub(1))
            }
            _ => {}
        }
    }
    open.pop()
}

/// What the parser would have taken in `state`, where few words can say it.
fn expectation(state: u16) -> Option<String> {
    let mut lookahead = LANGUAGE.lookahead_iterator(state)?;
    let names: Vec<String> = lookahead.iter_names().map(str::to_owned).collect();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    if has("_expression") || has("_formula") {
        return Some(if has("_statement") { "a statement" } else { "an expression" }.to_owned());
    }
    let words: Vec<String> = (names.iter())
        .filter_map(|name| match name.as_str() {
            "identifier" => Some("a name".to_owned()),
            "string" => Some("a string".to_owned()),
            _ if LANGUAGE.id_for_node_kind(name, false) != 0 => Some(format!("`{name}`")),
            _ => None,
        })
        .collect();
    (1..=3).contains(&words.len()).then(|| words.join(" or "))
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
