//! A model as Spin's lexer is to get it: preprocessed, without line markers, one statement a line.
//!
//! Spin then needs no preprocessor of its own. And each line number that it prints, even from the body
//! of an inline, where it ignores markers, leads to one statement of the user's.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::preprocess::{FlatText, Options, Token, preprocess};
use super::{Class, Lexeme, Store, lexeme, sym, write_lexemes};
use crate::source::{Diagnostic, NoFiles};

/// Spin gives the step of a declaration the line of the token behind its separator. This keeps that token
/// on its own line.
pub(super) const DECLARATION_END: &[u8] = b" ;;";

/// A statement in the user's own terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub file: String,
    pub line: u32,
    /// Empty where that would not tell what runs: in an inline, or in the header of a loop.
    pub text: String,
}

#[derive(Default)]
pub struct Listing {
    pub text: Vec<u8>,
    pub lines: Vec<Statement>,
}

impl Listing {
    /// `woven` stands alone, and names its sources by line markers.
    pub fn of(woven: &[u8]) -> Result<Self, Diagnostic> {
        let (store, mut lexemes) = (Store::default(), Vec::new());
        let source = store.sources.add(Path::new(""), woven.to_vec()).content();
        let mut sink =
            |tokens: &[Token]| lexeme::lex(&store, tokens).map(|more| lexemes.extend(more));
        let read = preprocess(&store, &NoFiles, &Options::default(), &[], source, &mut sink);
        let flat = read.map_err(|error| Diagnostic::error(error.message))?.flat;
        let (mut listing, mut nesting, mut start) = (Self::default(), Nesting::default(), 0);
        for (index, lexeme) in lexemes.iter().enumerate() {
            let in_inline = nesting.in_inline;
            if index == start && nesting.is_in_sequence() && starts_declaration(&lexemes[index..]) {
                nesting.declaring_at.get_or_insert(nesting.braces);
            }
            let ends_line = nesting.follow(lexeme);
            if lexemes.get(index + 1).is_none_or(|next| ends_line || next.starts_line) {
                let text = if in_inline {
                    String::new()
                } else {
                    statement_text(&store, &flat, &lexemes, start)
                };
                let place = flat.line(lexemes[start].site.start);
                let file = store.marked_name(place.file);
                let length = listing.text.len();
                write_lexemes(&store, &lexemes[start..=index], false, &mut listing.text);
                if nesting.ends_declaration(lexeme, ends_line) {
                    listing.text.extend(DECLARATION_END);
                }
                listing.text.push(b'\n');
                // Embedded C keeps its line breaks.
                let count = memchr::memchr_iter(b'\n', &listing.text[length..]).count();
                listing.lines.extend(std::iter::repeat_n(
                    Statement { file, line: place.number, text },
                    count,
                ));
                start = index + 1;
            }
        }
        Ok(listing)
    }

    /// Lines count from 1. Spin blames a fault at the end on a line past it.
    pub fn statement(&self, line: u32) -> Option<&Statement> {
        self.lines.get((line as usize).checked_sub(1)?).or(self.lines.last())
    }
}

#[derive(Default)]
struct Nesting {
    braces: usize,
    parentheses: usize,
    in_formula: bool,
    in_inline: bool,
    in_process: bool,
    /// The depth in braces of a local declaration that has not ended.
    declaring_at: Option<usize>,
}

impl Nesting {
    fn is_in_sequence(&self) -> bool {
        (self.in_process || self.in_inline) && self.braces > 0 && self.parentheses == 0
    }

    /// Tells whether the line that ends with `last` ends a declaration, with a separator or an implied one.
    fn ends_declaration(&mut self, last: &Lexeme, is_mark: bool) -> bool {
        let is_implied = self.parentheses == 0 && last.can_end_statement();
        let depth =
            self.declaring_at.take_if(|depth| self.braces <= *depth && (is_mark || is_implied));
        depth == Some(self.braces)
            && !matches!(last.symbol, sym::OPEN_BRACE | sym::CLOSE_BRACE | sym::OPTION)
    }

    /// Tells whether a line break can follow without making a separator.
    fn follow(&mut self, lexeme: &Lexeme) -> bool {
        match lexeme.symbol {
            sym::OPEN_BRACE => self.braces += 1,
            sym::CLOSE_BRACE if self.braces <= 1 => *self = Self::default(),
            sym::CLOSE_BRACE => self.braces -= 1,
            sym::OPEN_PAREN => self.parentheses += 1,
            sym::CLOSE_PAREN => self.parentheses = self.parentheses.saturating_sub(1),
            sym::LTL => self.in_formula = true,
            sym::INLINE => self.in_inline = true,
            sym::PROCTYPE | sym::D_PROCTYPE | sym::INIT => self.in_process = true,
            _ => {}
        }
        let is_mark =
            matches!(lexeme.symbol, sym::OPEN_BRACE | sym::OPTION | sym::SEMICOLON | sym::ARROW);
        is_mark && self.parentheses == 0 && !self.in_formula
    }
}

fn starts_declaration(lexemes: &[Lexeme]) -> bool {
    use sym::{BIT, BOOL, BYTE, CHAN, HIDDEN, INT, LOCAL, MTYPE, PID, SHORT, SHOW, UNSIGNED};
    let [first, second, ..] = lexemes else { return false };
    let is_structure = [first.class, second.class] == [Class::Name; 2] && !second.starts_line;
    is_structure
        || [BIT, BOOL, BYTE, CHAN, HIDDEN, INT, LOCAL, MTYPE, PID, SHORT, SHOW, UNSIGNED]
            .contains(&first.symbol)
}

/// The simple statement that starts at lexeme `start`, with its macros as written if they are all its own.
fn statement_text(store: &Store, flat: &FlatText, lexemes: &[Lexeme], mut start: usize) -> String {
    while let [label, colon, ..] = &lexemes[start..]
        && label.class == Class::Name
        && colon.symbol == sym::COLON
    {
        start += 2;
    }
    let mut depth = 0;
    let is_inside = |(index, lexeme): &(usize, &Lexeme)| {
        let is_end =
            lexeme.starts_line && *index > 0 && lexemes[start + index - 1].can_end_statement()
                || matches!(
                    lexeme.symbol,
                    sym::SEMICOLON
                        | sym::ARROW
                        | sym::OPTION
                        | sym::FI
                        | sym::OD
                        | sym::OPEN_BRACE
                        | sym::CLOSE_BRACE
                        | sym::UNLESS
                );
        let is_inside = depth > 0 || !is_end;
        depth += i32::from(lexeme.symbol == sym::OPEN_PAREN)
            - i32::from(lexeme.symbol == sym::CLOSE_PAREN);
        is_inside
    };
    const LONGEST: usize = 200;
    let end =
        start + lexemes[start..].iter().enumerate().take(LONGEST).take_while(is_inside).count();
    let (Some(first), Some(last)) = (lexemes[start..end].first(), lexemes[start..end].last())
    else {
        return String::new();
    };
    let has_steps_inside = matches!(
        first.symbol,
        sym::FOR
            | sym::SELECT
            | sym::IF
            | sym::DO
            | sym::ATOMIC
            | sym::D_STEP
            | sym::ACTIVE
            | sym::PROCTYPE
            | sym::INIT
    );
    if has_steps_inside {
        return String::new();
    }
    let is_whole = lexemes[..start].last().is_none_or(|before| before.site != first.site)
        && lexemes.get(end).is_none_or(|after| after.site != last.site);
    let mut text = Vec::new();
    match is_whole {
        true => text.extend_from_slice(&flat.bytes[first.site.to(last.site).range()]),
        false => write_lexemes(store, &lexemes[start..end], false, &mut text),
    }
    super::tidy(&text)
}
