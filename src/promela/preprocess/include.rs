//! `#include` and its kin: finding a file, and going on in it.

use std::io::ErrorKind;
use std::path::Path;

use super::directive::Directive;
use super::{Frame, Preprocessor, Token, TokenKind, join};
use crate::promela::sym;
use crate::source::{Diagnostic, Span, limits};

/// A file as `"name"` or `<name>` asks for it.
struct Header {
    name: String,
    is_quoted: bool,
    /// `#include_next` passes over the folders up to that of the file which has the directive.
    is_next: bool,
}

struct Found {
    content: Span,
    /// This is the index of its folder among those of `-I`, unless it lies beside its includer.
    folder: Option<usize>,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: &Directive) -> Result<(), Diagnostic> {
        let refuse = |message: String| Err(Diagnostic::error(message).at(directive.span));
        if self.in_arguments {
            return refuse("`#include` stands inside the arguments of a macro".into());
        }
        if self.outer_frames.len() >= limits::INCLUDE_DEPTH {
            return refuse(format!("includes pass the limit of {} levels", limits::INCLUDE_DEPTH));
        }
        self.include_count += 1;
        if self.include_count > limits::INCLUDES {
            return refuse(format!("the model passes the limit of {} includes", limits::INCLUDES));
        }
        let is_literal = directive.rest.first().is_some_and(|first| first.symbol == sym::LESS);
        self.in_condition = true;
        let tokens =
            if is_literal { directive.rest.clone() } else { self.expand_all(&directive.rest)? };
        self.in_condition = false;
        let Some(header) = self.header(&tokens, directive.name == "include_next") else {
            return refuse("expected `#include \"FILE\"`".into());
        };
        let Some(found) = self.find(&header).map_err(|error| error.at(directive.span))? else {
            let error = Diagnostic::error(format!("cannot find the include `{}`", header.name));
            return Err(error.at(directive.span).note("`-I DIR` adds a folder to search"));
        };

        let is_import = directive.name == "import";
        if is_import || !self.read_once.is_empty() {
            let identity = self.loader.identity(&self.store.sources.file(found.content).path);
            let is_read = self.read_once.contains(&identity)
                || (is_import && self.entered.contains(&found.content));
            if is_read {
                self.leave_out(directive.start);
                return Ok(());
            }
            self.read_once.extend(is_import.then_some(identity));
        }
        self.entered.insert(found.content);
        self.count_source(found.content, directive.span)?;
        self.copy_up_to(directive.start);
        self.frame.scanner.eat_line_break();
        self.frame.copied = self.frame.scanner.offset;
        let inner = Frame { folder: found.folder, ..Frame::new(self.store, found.content) };
        self.outer_frames.push(std::mem::replace(&mut self.frame, inner));
        self.mark_current_line();
        Ok(())
    }

    /// Puts a 1 or a 0 in place of each `__has_include("name")` in a condition. One whose operand is
    /// still a macro stays as it is.
    pub(super) fn answer_has_include(&mut self, mut rest: &[Token]) -> Vec<Token> {
        let mut answered = Vec::with_capacity(rest.len());
        while let [first, later @ ..] = rest {
            rest = later;
            let is_next = match self.store.symbols.bytes(first.symbol) {
                b"__has_include" => Some(false),
                b"__has_include_next" => Some(true),
                _ => None,
            };
            if let Some(is_next) = is_next
                && later.first().is_some_and(|open| open.symbol == sym::OPEN_PAREN)
                && let Some(close) = later.iter().position(|token| token.symbol == sym::CLOSE_PAREN)
                && let Some(header) = self.header(&later[1..close], is_next)
            {
                // GCC also counts a file that is there and cannot be read.
                let symbol =
                    if matches!(self.find(&header), Ok(None)) { sym::ZERO } else { sym::ONE };
                answered.push(Token { kind: TokenKind::Number, symbol, ..*first });
                rest = &later[close + 1..];
            } else {
                answered.push(*first);
            }
        }
        answered
    }

    fn header(&self, tokens: &[Token], is_next: bool) -> Option<Header> {
        let text = String::from_utf8_lossy(&join(self.store, tokens)).into_owned();
        let quoted = text.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let angled = text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        let (name, _) = quoted.or(angled)?;
        // In the main file, GCC takes `#include_next` for `#include`.
        let is_next = is_next && !self.outer_frames.is_empty();
        Some(Header { name: name.into(), is_quoted: quoted.is_some(), is_next })
    }

    fn find(&mut self, header: &Header) -> Result<Option<Found>, Diagnostic> {
        if header.is_quoted
            && !header.is_next
            && let Some(beside) = self.frame.scanner.file.path.parent()
            && let Some(content) = self.load(&beside.join(&header.name))?
        {
            return Ok(Some(Found { content, folder: None }));
        }
        let passed = self.frame.folder.filter(|_| header.is_next).map_or(0, |own| own + 1);
        for (index, folder) in self.options.include_folders.iter().enumerate().skip(passed) {
            if let Some(content) = self.load(&folder.join(&header.name))? {
                return Ok(Some(Found { content, folder: Some(index) }));
            }
        }
        Ok(None)
    }

    fn load(&mut self, path: &Path) -> Result<Option<Span>, Diagnostic> {
        let path = self.loader.shorten(path);
        if let Some(&content) = self.loaded.get(&path) {
            return Ok(Some(content));
        }
        match self.loader.read(&path, limits::SOURCE_BYTES) {
            Ok(bytes) => {
                let content = self.store.sources.add(&path, bytes).content();
                self.loaded.insert(path.clone(), content);
                self.out.includes.push(path);
                Ok(Some(content))
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => {
                Err(Diagnostic::error(format!("cannot read `{}`: {error}", path.display())))
            }
        }
    }
}
