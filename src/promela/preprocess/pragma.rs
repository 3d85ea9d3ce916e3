//! The pragmas that GCC carries out itself. It passes any other on, and Spin refuses that.

use super::directive::Directive;
use super::{Preprocessor, TokenKind, join};
use crate::promela::{Symbol, sym};
use crate::source::Diagnostic;

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let symbols = &self.store.symbols;
        let words = Vec::from_iter(directive.rest.iter().map(|token| symbols.bytes(token.symbol)));
        let message = || {
            let text = join(self.store, &directive.rest);
            format!("#pragma {}", String::from_utf8_lossy(&text))
        };
        match words[..] {
            [b"push_macro", ..] => return self.push_macro(directive),
            [b"pop_macro", ..] => return self.pop_macro(directive),
            [b"once"] => {
                self.read_once.insert(self.loader.identity(&self.frame.scanner.file.path));
            }
            [b"GCC", b"error", ..] => return Err(Diagnostic::error(message()).at(directive.span)),
            [b"GCC", b"warning", ..] => {
                self.out.warnings.push(Diagnostic::warning(message()).at(directive.span));
            }
            [b"GCC", b"poison" | b"system_header" | b"dependency", ..] => {}
            _ => {
                let error = Diagnostic::error("Spin does not take the directive `#pragma`");
                let note = "the preprocessor has `once`, `push_macro` and `pop_macro`";
                return Err(error.at(directive.span).note(note));
            }
        }
        self.leave_out(directive.start);
        Ok(())
    }

    fn push_macro(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let name = self.quoted_macro(directive)?;
        let meaning = self.lookup(name).cloned();
        self.pushed_macros.entry(name).or_default().push(meaning);
        let flat = self.flat_span(directive.span);
        self.out.flat.directives.push(flat);
        Ok(())
    }

    /// Without a push before it, it does nothing.
    fn pop_macro(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let name = self.quoted_macro(directive)?;
        let flat = self.flat_span(directive.span);
        self.out.flat.directives.push(flat);
        if let Some(meaning) = self.pushed_macros.get_mut(&name).and_then(Vec::pop) {
            self.out.macros.restore(name, flat.end, meaning);
        }
        Ok(())
    }

    fn quoted_macro(&self, directive: &Directive) -> Result<Symbol, Diagnostic> {
        match directive.rest[1..] {
            [open, name, close]
                if (open.symbol, close.symbol) == (sym::OPEN_PAREN, sym::CLOSE_PAREN)
                    && name.kind == TokenKind::String =>
            {
                let quoted = self.store.symbols.bytes(name.symbol);
                Ok(self.store.symbols.intern(&quoted[1..quoted.len() - 1]))
            }
            _ => Err(Diagnostic::error("expected the name of a macro, as `(\"NAME\")`")
                .at(directive.span)),
        }
    }
}
