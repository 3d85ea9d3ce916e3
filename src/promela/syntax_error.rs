//! Puts into words why the parser could not go on.

use std::ops::Range;

use super::parse::{Input, LANGUAGE};
use super::{Class, Lexeme, Meaning, sym};
use crate::source::Diagnostic;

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

    pub(super) fn explain(&self, unit: Range<usize>, index: usize, state: u16) -> Diagnostic {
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
            Class::Stray => return self.error_at(index, stray(&text(index))),
            Class::Implied => "the end of the statement".to_owned(),
            Class::CGuard | Class::CBlock => "embedded C".to_owned(),
            Class::Definition => "`inline`".to_owned(),
            _ => format!("`{}`", text(index)),
        };
        let message = match expectation(state) {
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
        error.notes.extend(self.likely_cause(unit, index));
        error
    }

    /// Explains the habits of other languages that Promela does not share.
    fn likely_cause(&self, unit: Range<usize>, index: usize) -> Option<String> {
        let lexeme = &self.lexemes[index];
        let Some(previous) = self.lexemes[unit.start..index].last() else {
            let is_statement = matches!(
                lexeme.symbol,
                sym::IF
                    | sym::DO
                    | sym::ATOMIC
                    | sym::D_STEP
                    | sym::RUN
                    | sym::ASSERT
                    | sym::PRINTF
                    | sym::FOR
            );
            return is_statement
                .then(|| "a statement can stand only in a process, such as `init { … }`".into());
        };
        let symbols = &self.store.symbols;
        let (before, text) = (symbols.text(previous.symbol), symbols.text(lexeme.symbol));
        let is_compound = !lexeme.spaced && ["+", "-", "*", "/", "%", "|", "&"].contains(&&*before);
        let declares = matches!(
            previous.symbol,
            sym::BIT | sym::BOOL | sym::BYTE | sym::SHORT | sym::INT | sym::CHAN | sym::PROCTYPE
        );
        Some(match lexeme.symbol {
            sym::EQUALS if is_compound => {
                format!("Promela has no `{before}=`; write `x = x {before} y`")
            }
            sym::EQUALS => "`==` compares; `=` makes a statement, and has no value".into(),
            sym::QUESTION => "a conditional expression is written `(condition -> a : b)`".into(),
            _ if previous.class == Class::Implied && lexeme.class == Class::Punctuation => {
                format!(
                    "the line break before `{text}` ends the statement; put `{text}` at the end of the line above"
                )
            }
            _ if matches!(previous.symbol, sym::IF | sym::DO) => {
                "each option starts with `::`, as in `if :: x > 0 -> x-- :: else fi`".into()
            }
            _ if declares && lexeme.class == Class::Keyword => {
                format!("`{text}` is a keyword, and cannot be a name")
            }
            _ if (declares || self.lexemes[unit.start].symbol == sym::MTYPE)
                && matches!((self.meaning)(lexeme.symbol), Some(Meaning::Mtype)) =>
            {
                format!("`{text}` is already a value of an `mtype`")
            }
            _ => return None,
        })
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
            sym::SEMICOLON if open.len() > 1 => {
                open.pop_if(|last| lexemes[*last].symbol == sym::OPEN_PAREN);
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

fn stray(text: &str) -> String {
    match text.chars().next() {
        Some('\'') if text.len() > 1 && text.ends_with('\'') => {
            format!("Spin takes one character between apostrophes, and not {text}")
        }
        Some('"' | '\'') => "this quote is not closed on its line".to_owned(),
        Some(first) if first.is_ascii_graphic() => format!("stray `{first}`"),
        first => format!("stray character U+{:04X}", first.map_or(0, u32::from)),
    }
}
