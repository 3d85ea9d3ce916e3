//! Lines that start with `#`.

use std::path::Path;

use super::macros::macro_name;
use super::scanner::Scanner;
use super::{
    Line, Macro, MacroSource, Preprocessor, Replacement, Token, TokenKind, condition, join,
};
use crate::promela::{Symbol, sym};
use crate::source::{Derivation, Diagnostic, Span, line_starts};

/// GCC writes a gap of fewer lines as blank lines, and a longer one as a marker. Spin can tell.
const LONGEST_BLANK_GAP: usize = 7;

pub(super) struct Conditional {
    pub start: Span,
    is_settled: bool,
    has_else: bool,
    /// The tokens of its conditions so far, with `#ifndef X` as `! defined X`.
    tested: Vec<Symbol>,
}

impl Conditional {
    pub fn tests(&self, name: Symbol) -> bool {
        self.tested.contains(&name)
    }

    /// If the open branch only asks whether one macro is defined: its name, and the answer it needs.
    pub fn sole_test(&self) -> Option<(Symbol, bool)> {
        match self.tested[..] {
            _ if self.has_else => None,
            [sym::DEFINED, name] => Some((name, true)),
            [sym::BANG, sym::DEFINED, name] => Some((name, false)),
            _ => None,
        }
    }

    fn add_condition(&mut self, directive: &Directive) {
        if directive.name.ends_with("ndef") {
            self.tested.push(sym::BANG);
        }
        if directive.name.ends_with("def") {
            self.tested.push(sym::DEFINED);
        }
        let symbols = directive.rest.iter().map(|token| token.symbol);
        self.tested.extend(
            symbols.filter(|&symbol| !matches!(symbol, sym::OPEN_PAREN | sym::CLOSE_PAREN)),
        );
    }
}

pub(super) struct Directive {
    /// The offset in the file at which its line starts, or its `#` if text stands before that.
    pub start: usize,
    pub span: Span,
    pub name: String,
    pub rest: Vec<Token>,
}

impl Preprocessor<'_> {
    fn read_directive(&mut self) -> Result<Directive, Diagnostic> {
        let scanner = &mut self.frame.scanner;
        let hash = scanner.offset;
        let before = &scanner.file.bytes[self.frame.copied.min(hash)..hash];
        let blanks = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let mut rest = scanner.rest_of_line()?;
        let span = rest[0].site.to(rest[rest.len() - 1].site);
        rest.remove(0);
        let name = match rest.first().map(|token| token.kind) {
            None => String::new(),
            Some(TokenKind::Number) => "line".to_owned(),
            Some(_) => self.store.symbols.text(rest.remove(0).symbol).into_owned(),
        };
        Ok(Directive { start: hash - blanks, span, name, rest })
    }

    /// Carries out the directive that the scanner stands at.
    pub(super) fn directive(&mut self) -> Result<(), Diagnostic> {
        if let Some((number, name)) = self.frame.scanner.plain_line_marker() {
            self.call_next_line(Line { file: self.store.symbols.intern(name), number });
            return Ok(());
        }
        let directive = self.read_directive()?;
        let Directive { span, ref rest, .. } = directive;
        self.site = span;
        self.site_line = self.frame.scanner.line;
        let words = || String::from_utf8_lossy(&join(self.store, rest)).into_owned();
        match directive.name.as_str() {
            "define" | "undef" => self.change_macro(&directive)?,
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                self.conditional(directive)?;
            }
            "include" | "include_next" | "import" => self.include(&directive)?,
            "line" => self.line_marker(&directive)?,
            "error" => return Err(Diagnostic::error(format!("#error {}", words())).at(span)),
            "warning" => {
                self.out
                    .warnings
                    .push(Diagnostic::warning(format!("#warning {}", words())).at(span));
            }
            "pragma" => self.pragma(&directive)?,
            "" | "ident" | "sccs" => {}
            name => {
                let known =
                    ["define", "undef", "include", "ifdef", "ifndef", "elif", "else", "endif"];
                return Err(Diagnostic::error(format!(
                    "Spin does not take the directive `#{name}`"
                ))
                .at(span)
                .suggest(name, known));
            }
        }
        Ok(())
    }

    fn change_macro(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let name = macro_name(&directive.rest, directive.span)?;
        let meaning = (directive.name == "define")
            .then(|| Macro::parse(self.store, &directive.rest, directive.span, MacroSource::Text))
            .transpose()?;
        self.inherit_setting(name.symbol);
        match &meaning {
            Some(written) => match self.replacement_of(written) {
                Some(new) => return self.replace_definition(directive.span, written, new),
                None => self.note_definition(written),
            },
            None => self.note_removal(name),
        }
        let flat = self.flat_span(directive.span);
        self.out.flat.directives.push(flat);
        self.out.macros.set(name.symbol, flat.end, meaning);
        Ok(())
    }

    /// Writes another `#define` or an `#undef` in the place of `directive`, over as many lines.
    fn replace_definition(
        &mut self,
        directive: Span,
        original: &Macro,
        replacement: &Replacement,
    ) -> Result<(), Diagnostic> {
        let store = self.store;
        let name = original.name;
        let spelt = store.symbols.text(name);
        let (text, meaning) = match &replacement.text {
            Some(value) => {
                let text = format!("#define {spelt}{} {value}", original.signature(store));
                let cause = replacement.cause.unwrap_or(directive);
                let whole = Derivation { offset: 0, cause, position: None, is_copy: false };
                let file =
                    store.sources.add_derived(Path::new(""), text.clone().into(), vec![whole]);
                let line = file.content();
                let words = Scanner::new(store, line).rest_of_line()?;
                (text, Some(Macro::parse(store, &words[2..], line, MacroSource::Text)?))
            }
            None => (format!("#undef {spelt}"), None),
        };
        self.note_replaced(name, meaning.as_ref());
        let old = self.frame.scanner.file.local(directive);
        self.copy_up_to(old.start);
        self.frame.copied = old.end;
        let flat = &mut self.out.flat;
        let start = flat.end();
        flat.bytes.extend(text.bytes());
        flat.directives.push(Span::new(start, flat.end()));
        self.out.macros.set(name, flat.end(), meaning);
        flat.bytes.extend(
            self.out.line_break.repeat(line_starts(store.sources.text(directive)).len() - 1),
        );
        Ok(())
    }

    /// Follows a conditional directive, and skips text until some is to be read again.
    fn conditional(&mut self, mut directive: Directive) -> Result<(), Diagnostic> {
        let start = directive.start;
        while !self.enters_branch(&directive)? {
            directive = self.skip_branch()?;
        }
        self.leave_out(start);
        Ok(())
    }

    /// Whether the text after this conditional directive counts.
    fn enters_branch(&mut self, directive: &Directive) -> Result<bool, Diagnostic> {
        let name = directive.name.as_str();
        let fresh = Conditional {
            start: directive.span,
            is_settled: false,
            has_else: false,
            tested: Vec::new(),
        };
        let open = if name.starts_with("if") { Some(fresh) } else { self.frame.conditionals.pop() };
        let mut open = open.ok_or_else(|| {
            Diagnostic::error(format!("`#{name}` has no `#if` before it")).at(directive.span)
        })?;
        if name == "endif" {
            return Ok(true);
        }
        if open.has_else {
            return Err(Diagnostic::error(format!("`#{name}` comes after `#else`"))
                .at(directive.span)
                .label(open.start, "in this conditional"));
        }
        let enters = !open.is_settled && self.holds(directive)?;
        open.is_settled |= enters;
        open.has_else = name == "else";
        open.add_condition(directive);
        self.frame.conditionals.push(open);
        Ok(enters)
    }

    fn holds(&mut self, directive: &Directive) -> Result<bool, Diagnostic> {
        let name = directive.name.as_str();
        if name.ends_with("def") {
            let tested = macro_name(&directive.rest, directive.span)?;
            return Ok(self.is_defined(tested.symbol) != name.ends_with("ndef"));
        }
        if name == "else" {
            return Ok(true);
        }
        // The name of a file is no macro, but a macro can give that name or the whole question.
        let written = self.answer_has_include(&directive.rest);
        self.in_condition = true;
        let tokens = self.expand_all(&written)?;
        self.in_condition = false;
        let tokens = self.answer_has_include(&tokens);
        Ok(condition::evaluate(self.store, &tokens, directive.span)? != 0)
    }

    /// Skips to the directive that ends the current branch.
    fn skip_branch(&mut self) -> Result<Directive, Diagnostic> {
        let mut depth = 0;
        while self.frame.scanner.peek_token()?.is_some() {
            if !self.frame.scanner.at_directive()? {
                self.frame.scanner.skip_line()?;
                continue;
            }
            let directive = self.read_directive()?;
            match directive.name.as_str() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "define" => self.note_skipped_definition(&directive.rest),
                "endif" if depth > 0 => depth -= 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    return Ok(directive);
                }
                _ => {}
            }
        }
        Err(self.frame.unclosed_conditional().unwrap_or_else(|| unreachable!("a branch is open")))
    }

    /// Keeps the text from `start` to the end of the current line out of the flat text.
    pub(super) fn leave_out(&mut self, start: usize) {
        self.copy_up_to(start);
        let scanner = &mut self.frame.scanner;
        scanner.eat_line_break();
        let gap = line_starts(&scanner.file.bytes[start..scanner.offset]).len() - 1;
        self.frame.copied = scanner.offset;
        if gap <= LONGEST_BLANK_GAP || self.in_arguments {
            self.out.flat.bytes.extend(self.out.line_break.repeat(gap));
        } else {
            self.mark_current_line();
        }
    }

    pub(super) fn mark_current_line(&mut self) {
        self.out.flat.end_line(self.out.line_break);
        self.out.flat.mark(self.frame.presumed(self.frame.scanner.line), true);
    }

    fn line_marker(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let symbols = &self.store.symbols;
        let tokens = self.expand_all(&directive.rest)?;
        let number = tokens.first().and_then(|token| symbols.text(token.symbol).parse().ok());
        let name = tokens.get(1);
        let number = number.filter(|_| name.is_none_or(|name| name.kind == TokenKind::String));
        let number = number.ok_or_else(|| {
            Diagnostic::error("expected `#line NUMBER \"FILE\"`").at(directive.span)
        })?;
        let file = name.map_or(self.frame.first_line.file, |name| {
            let quoted = symbols.bytes(name.symbol);
            symbols.intern(&quoted[1..quoted.len() - 1])
        });
        self.call_next_line(Line { file, number });
        Ok(())
    }

    fn call_next_line(&mut self, line: Line) {
        self.frame.scanner.eat_line_break();
        self.copy_up_to(self.frame.scanner.offset);
        self.frame.first_line = line;
        self.frame.first_physical_line = self.frame.scanner.line;
        self.out.flat.mark(self.frame.first_line, false);
        self.after_marker = true;
    }
}
