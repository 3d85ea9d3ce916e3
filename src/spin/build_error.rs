//! Says why pan does not build in the model's terms, and at the line of its embedded C.
//!
//! Spin copies embedded C into pan's source line by line, and marks no place there. So the lines around
//! the compiler's error are compared with those of each piece of embedded C.

use std::sync::LazyLock;

use regex::Regex;

use super::aliases::{SOURCES, without_aliases};
use super::verifier::{MODEL_FILE, Verifier};
use super::{Outcome, Reason, Verdict};
use crate::promela::{Class, Kind, Lexeme, Node};
use crate::trace::Listing;

/// The first error comes long before this, even with the chain of includes that leads to it.
pub(super) const MOST_LINES: usize = 200;

static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(pan\.[chmbt]):(\d+)").expect("the pattern is valid"));

/// One piece of embedded C.
struct Piece {
    /// This is a line of the listing.
    first_line: u32,
    lines: Vec<String>,
}

/// The text without what Spin drops or adds when it copies it.
fn bare(text: &str) -> String {
    text.replace([' ', '\t', '\\', '"'], "")
}

fn pieces(listing: &[u8]) -> Vec<Piece> {
    let Ok(model) = Listing::read_model(listing) else { return Vec::new() };
    let store = &model.code.store;
    let piece = |lexeme: &Lexeme| {
        let text = store.symbols.text(lexeme.symbol);
        let first_line = store.sources.position(store.origins.spelling(lexeme.origin)).line;
        Piece { first_line, lines: text[1..text.len() - 1].split('\n').map(bare).collect() }
    };
    let is_c = |node: &Node<'_>| matches!(node.kind(), Kind::CCode | Kind::CExpr | Kind::CState);
    let lexemes = model.code.root().subtree().filter(is_c).flat_map(Node::lexemes);
    lexemes
        .filter(|lexeme| matches!(lexeme.class, Class::CGuard | Class::CBlock | Class::String))
        .map(piece)
        .collect()
}

impl Piece {
    /// Its line that is line `index` of `source`, if it stands there.
    fn line_at(&self, source: &[&str], index: usize) -> Option<u32> {
        let stands_at = |start: usize| {
            let has = |(offset, line): (usize, &String)| {
                source.get(start + offset).is_some_and(|own| bare(own).contains(line))
            };
            self.lines.iter().enumerate().all(has)
        };
        let offset =
            (0..self.lines.len().min(index + 1)).find(|offset| stands_at(index - offset))?;
        self.lines.iter().any(|line| !line.is_empty()).then_some(self.first_line + offset as u32)
    }

    fn line_with(&self, name: &str) -> Option<u32> {
        Some(self.first_line + self.lines.iter().position(|line| line.contains(name))? as u32)
    }
}

/// The line of the listing that Spin has last named in a comment.
fn last_named_line(source: &[&str]) -> Option<u32> {
    source.iter().rev().find_map(|line| {
        let (_, rest) = line.split_once(MODEL_FILE)?;
        rest.strip_prefix(':')?.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()
    })
}

impl Verifier<'_> {
    /// `printed` is what the compiler has said.
    pub(super) fn build_error(&self, printed: &[String]) -> Outcome {
        let is_error =
            |line: &String| line.contains("error") || line.contains("undefined reference");
        let first = printed.iter().position(is_error).unwrap_or(printed.len().saturating_sub(1));
        let complaint = printed.get(first).map(|line| without_aliases(line)).unwrap_or_default();
        let pieces = pieces(&self.read(MODEL_FILE).unwrap_or_default());

        // An error in a header has the place of its `#include` on the lines before it.
        let places = printed.iter().take(first + 1).rev().filter_map(|line| PLACE.captures(line));
        let mut lines =
            places.filter_map(|place| self.line_of(&pieces, &place[1], place[2].parse().ok()?));
        let missing = complaint
            .split_once("undefined reference to ")
            .map(|(_, name)| name.trim_matches(['`', '\'']));
        let line = match missing {
            Some(name) => pieces.iter().find_map(|piece| piece.line_with(name)),
            None => lines.next(),
        };
        let message = match (line, missing) {
            (None, _) => format!("the verifier did not build: {complaint}"),
            (Some(_), Some(name)) => {
                format!("the embedded C uses `{name}`, which is defined nowhere")
            }
            (Some(_), None) => {
                let is_in_pan =
                    SOURCES.iter().any(|file| complaint.trim_start_matches("./").starts_with(file));
                let words = complaint
                    .split_once("error: ")
                    .filter(|_| is_in_pan)
                    .map_or(&*complaint, |(_, words)| words);
                format!("the embedded C does not compile: {words}")
            }
        };
        Outcome { line, ..Outcome::new(Verdict::Error, Reason::Build, message) }
    }

    /// The line of the listing whose embedded C stands at this line of a source of pan.
    fn line_of(&self, pieces: &[Piece], file: &str, line: usize) -> Option<u32> {
        let text = without_aliases(&String::from_utf8_lossy(&self.read(file).ok()?));
        let source = Vec::from_iter(text.lines());
        let index = line.checked_sub(1).filter(|index| *index < source.len())?;
        // The same text can stand in several places, and be wrong in only one of them.
        let named = last_named_line(&source[..=index]).unwrap_or(0);
        let found = pieces.iter().filter_map(|piece| Some((piece, piece.line_at(&source, index)?)));
        let size =
            |piece: &Piece| std::cmp::Reverse(piece.lines.iter().map(String::len).sum::<usize>());
        found
            .min_by_key(|(piece, _)| (size(piece), piece.first_line.abs_diff(named)))
            .map(|(_, line)| line)
    }
}
