//! Where Spin sees a statement separator that nobody wrote.

use super::{Expander, Meaning};
use crate::promela::{Class, Lexeme, sym};
use crate::source::{Diagnostic, Span};

impl Expander<'_> {
    /// Adds the separator that Spin reads between the last lexeme and `next`, if any.
    pub(super) fn separate_from(&mut self, next: &Lexeme) -> Result<(), Diagnostic> {
        let Some(last) = self.out.lexemes.last() else { return Ok(()) };
        // Spin's lexer drops one separator of two, and one before a brace; its parser takes one more.
        let allowed = match next.symbol {
            sym::FI | sym::OD | sym::OPTION => Some(2),
            sym::CLOSE_BRACE => Some(3),
            _ => None,
        };
        if let Some(allowed) = allowed {
            let run = self.out.lexemes.iter().rev().take(allowed + 1);
            return match run.take_while(|lexeme| lexeme.is_separator()).count() > allowed {
                true => {
                    Err(Diagnostic::error("Spin does not take this many separators in a row here")
                        .at(self.span(last)))
                }
                false => Ok(()),
            };
        }
        let at_line_break = next.starts_line && self.parentheses == 0 && self.ends_statement(last);
        let is_implied = match last.symbol {
            sym::CLOSE_BRACE if next.symbol == sym::UNLESS => next.after_marker,
            sym::CLOSE_BRACE | sym::ELSE => at_line_break || !next.is_separator(),
            _ => at_line_break,
        };
        if is_implied {
            let end_of =
                |span: Span, next: Span| match next.start < span.end && span.start <= next.start {
                    true => span,
                    false => Span::new(span.end, span.end),
                };
            self.out.lexemes.push(Lexeme {
                class: Class::Implied,
                symbol: sym::SEMICOLON,
                origin: last.origin,
                site: end_of(last.site, next.site),
                own: Span::new(last.own.end, last.own.end),
                spaced: false,
                starts_line: false,
                after_marker: false,
            });
        }
        Ok(())
    }

    /// Whether a line break after `lexeme` is a separator.
    fn ends_statement(&self, lexeme: &Lexeme) -> bool {
        match lexeme.class {
            Class::Name => {
                self.meaning(lexeme.symbol).is_none_or(|meaning| matches!(meaning, Meaning::Mtype))
            }
            // Outside inlines, Spin rewrites `timeout` to `(timeout)`.
            _ if lexeme.symbol == sym::TIMEOUT => self.calls.is_empty(),
            _ => lexeme.can_end_statement(),
        }
    }
}

impl Lexeme {
    /// Whether a line break after it is a separator, if it names no proctype, typedef or inline.
    pub fn can_end_statement(&self) -> bool {
        matches!(self.class, Class::Name | Class::Constant | Class::CBlock)
            || matches!(
                self.symbol,
                sym::CLOSE_BRACE
                    | sym::CLOSE_PAREN
                    | sym::CLOSE_BRACKET
                    | sym::INCREMENT
                    | sym::DECREMENT
                    | sym::OD
                    | sym::FI
                    | sym::ELSE
                    | sym::BREAK
                    | sym::SKIP
                    | sym::TRUE
                    | sym::FALSE
            )
    }
}
