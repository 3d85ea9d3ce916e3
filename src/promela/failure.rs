//! Finds where the parser first had no way forward, and in which state.
//!
//! Error nodes show how tree-sitter recovered, not where it failed; only its debug log tells that. The
//! log is no stable interface, so `Cargo.toml` allows one version of the crate, and the tests here fail
//! on any other. These are the two messages that are read:
//!
//! ```text
//! process version:0, version_count:1, state:17, row:4, col:2
//! resume version:0
//! ```

use std::sync::{Arc, Mutex};

use tree_sitter::{Node, ParseState, Parser};

use super::parse::run;

/// Logging is slow, so it starts this many bytes before the last offset known to be good.
const MARGIN: usize = 4096;

#[derive(Clone, Copy, Default)]
pub struct Failure {
    /// The row of the last lexeme that the parser took.
    pub row: usize,
    pub state: u16,
    /// Whether recovery has begun, after which the log no longer matters.
    is_final: bool,
}

impl Failure {
    fn read_message(&mut self, message: &str) {
        if self.is_final {
            return;
        }
        if message.starts_with("resume version") {
            self.is_final = true;
        } else if message.starts_with("process ")
            && let Some(state) = field(message, "state:")
            && let Some(row) = field(message, "row:")
            && row >= self.row
        {
            self.row = row;
            self.state = state as u16;
        }
    }
}

fn field(message: &str, name: &str) -> Option<usize> {
    message.split(", ").find_map(|part| part.strip_prefix(name)?.parse().ok())
}

/// An offset up to which `rows` parse.
fn good_offset(parser: &mut Parser, rows: &[u8]) -> usize {
    let mut good_offset = 0;
    parser.reset();
    let whole = run(parser, rows, &mut |state| {
        if !state.has_error() {
            good_offset = state.current_byte_offset();
        }
        state.has_error()
    });
    parser.reset();
    // The parser tells of no error from which it has recovered at once. Only its tree has those.
    let tree = whole.or_else(|| run(parser, &rows[..good_offset.min(rows.len())], &mut |_| false));
    let recovered = tree.as_ref().map(|tree| first_error(tree.root_node()));
    recovered
        .filter(|error| error.end_byte() < good_offset)
        .map_or(good_offset, |error| error.start_byte())
}

/// The first of the innermost nodes that have an error.
fn first_error(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
        node = inner;
    }
    node
}

/// `rows` has one lexeme on each row, and a syntax error.
pub fn first_failure(parser: &mut Parser, rows: &[u8]) -> Failure {
    let good_offset = good_offset(parser, rows);
    if good_offset > MARGIN {
        run(parser, rows, &mut |state| state.current_byte_offset() + MARGIN > good_offset);
    }
    let failure = Arc::new(Mutex::new(Failure::default()));
    let shared = failure.clone();
    parser.set_logger(Some(Box::new(move |_, message| {
        if let Ok(mut failure) = shared.lock() {
            failure.read_message(message);
        }
    })));
    run(parser, rows, &mut ParseState::has_error);
    parser.set_logger(None);
    parser.reset();
    failure.lock().map(|failure| *failure).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use tree_sitter::Parser;

    use super::{MARGIN, first_failure};
    use crate::promela::LANGUAGE;

    #[test]
    fn tree_sitter_has_the_version_whose_log_is_known() {
        let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
        assert_eq!(
            manifest["dependencies"]["tree-sitter"].as_str(),
            Some("=0.27.3"),
            "compare the messages of the new version with those that this file reads"
        );
    }

    #[test]
    fn a_failure_is_found_although_the_parser_recovers_from_it_at_once() {
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).unwrap();
        let many = "x ++ ; ".repeat(MARGIN);
        let good = format!("init {{ {many}if :: x ;");
        for end in ["}", "x = = = ) ) ]"] {
            let rows = format!("{good} || x fi ; {many}{end}").replace(' ', "\n");
            assert_eq!(first_failure(&mut parser, rows.as_bytes()).row, good.matches(' ').count());
        }
    }

    #[test]
    fn the_log_tells_the_row_and_the_state_of_the_first_failure() {
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).unwrap();
        // In the longer text, logging starts in the middle.
        for statements in [0, MARGIN] {
            let good = format!("init {{ {}x = 1 ; goto", "x ++ ; ".repeat(statements));
            let rows = format!("{good} 7 ; x = = 2 }}").replace(' ', "\n");
            let failure = first_failure(&mut parser, rows.as_bytes());
            assert!(failure.is_final, "the log did not show that recovery began");
            assert_eq!(failure.row, good.matches(' ').count());
            let mut expected = LANGUAGE.lookahead_iterator(failure.state).unwrap();
            let expected: Vec<_> = expected.iter_names().collect();
            assert!(expected.contains(&"identifier"), "{expected:?}");
            assert!(!expected.contains(&";"), "{expected:?}");
        }
    }
}
