//! Moves an `ltl` that stands inside a process to after that process.
//!
//! Spin's lexer takes each formula out of the text, wherever it stands, and reads them all last. Moving
//! it here lets all later stages count on a formula being a unit of the model.

use super::{Frame, Preprocessor, Token, TokenKind};
use crate::promela::sym;
use crate::source::{Diagnostic, Span};

impl Preprocessor<'_> {
    /// Whether the `ltl` that was just read starts a formula. In embedded C, it may be a name.
    pub(super) fn is_at_formula(&self, earlier: &[Token]) -> bool {
        let previous = earlier.last().map(|token| self.store.symbols.bytes(token.symbol));
        if matches!(previous, Some(b"struct" | b"union" | b"enum")) {
            return false;
        }
        let mut ahead = self.frame.scanner.clone();
        let mut next = || ahead.peek_token().and_then(|_| ahead.next_in_line()).ok().flatten();
        let brace = match next() {
            Some(name) if name.kind == TokenKind::Word => next(),
            other => other,
        };
        brace.is_some_and(|brace| brace.symbol == sym::OPEN_BRACE)
    }

    /// Passes over the formula that `keyword` starts, and keeps it for [`Self::resume_formulas`].
    pub(super) fn put_off_formula(&mut self, keyword: Token) -> Result<(), Diagnostic> {
        let line = self.frame.presumed(self.site_line);
        let end = loop {
            self.frame.scanner.peek_token()?;
            match self.frame.scanner.next_in_line()? {
                Some(token) if token.symbol == sym::CLOSE_BRACE => break token.site.end,
                Some(_) => {}
                None => return Err(Diagnostic::error("this formula has no `}`").at(keyword.site)),
            }
        };
        let frame = Frame::new(self.store, Span::new(keyword.site.start, end));
        self.formulas.push(Frame { first_line: line, ..frame });
        self.leave_out(self.frame.scanner.file.local(keyword.site).start);
        Ok(())
    }

    /// Goes on in the formulas that were put off, as if they were included here.
    pub(super) fn resume_formulas(&mut self) {
        if self.formulas.is_empty() {
            return;
        }
        self.copy_up_to(self.frame.scanner.offset);
        while let Some(formula) = self.formulas.pop() {
            self.outer_frames.push(std::mem::replace(&mut self.frame, formula));
        }
        self.mark_current_line();
    }
}
