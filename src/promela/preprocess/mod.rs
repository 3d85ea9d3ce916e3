//! The C preprocessor, as Spin runs it (`gcc -std=gnu99 -E -x c`), keeping each token's origin.
//!
//! Besides the tokens it builds the [`FlatText`], on which weaving makes its edits.

mod condition;
mod directive;
mod expand;
mod flat;
mod formulas;
mod guard;
mod include;
mod macros;
mod pragma;
mod scanner;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use flat::{FlatText, Line};
pub use guard::{Settled, predefined_names};
pub use macros::{Macro, MacroSource, MacroTable};

use super::{OriginId, Store, Symbol, sym};
use crate::source::limits::{self, Budget};
use crate::source::{Diagnostic, Loader, Span};
use scanner::Scanner;
use settings::Setting;

/// Those of GCC's macros that a model is likely to meet or to test.
const PREDEFINED: &str = "linux 1\nunix 1\n__linux__ 1\n__linux 1\n__unix__ 1\n__unix 1\n\
    __gnu_linux__ 1\n__STDC__ 1\n__STDC_HOSTED__ 1\n__STDC_VERSION__ 199901L\n__GNUC__ 12\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Character,
    String,
    Punctuation,
    /// An unclosed quote, or text outside ASCII.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub symbol: Symbol,
    pub origin: OriginId,
    /// In the output, the flat text that gave this token: its own, or the outermost macro call.
    /// Until then, its span in its file.
    pub site: Span,
    pub spaced: bool,
    pub starts_line: bool,
    pub after_marker: bool,
    /// A macro or an argument begins or ends just before it.
    at_seam: bool,
    /// It named a macro within that macro's own expansion, and so never expands.
    is_final: bool,
}

impl Token {
    fn new(kind: TokenKind, symbol: Symbol, origin: OriginId) -> Self {
        Self {
            kind,
            symbol,
            origin,
            site: Span::default(),
            spaced: false,
            starts_line: false,
            after_marker: false,
            at_seam: false,
            is_final: false,
        }
    }
}

/// The tokens on one line, with a blank where there was any.
pub fn join(store: &Store, tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        text.extend((token.spaced && !text.is_empty()).then_some(b' '));
        text.extend_from_slice(store.symbols.bytes(token.symbol));
    }
    text
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// `NAME`, `NAME=VALUE` or `NAME(a)=VALUE`.
    Define(String),
    Undefine(String),
}

impl MacroFlag {
    pub fn name(&self) -> &str {
        let (Self::Define(text) | Self::Undefine(text)) = self;
        text.split(['=', '(']).next().unwrap_or_default().trim()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// In the order of the command line.
    pub macros: Vec<MacroFlag>,
    pub include_folders: Vec<PathBuf>,
    pub replacements: Vec<Replacement>,
}

/// What the first `#define` of a name in the model is to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub name: String,
    /// One line. Without it, the `#define` is left out.
    pub text: Option<String>,
    /// The value of the `define` item that asks for it. `None` for `--sweep` and for a suite.
    pub cause: Option<Span>,
    /// The user has asked for it with this word.
    pub word: &'static str,
}

impl Options {
    /// Gives a macro a meaning or none, whether or not the text has a `#define` of its own.
    pub fn set_macro(&mut self, replacement: Replacement) {
        self.macros.extend(replacement.as_flags());
        self.replacements.push(replacement);
    }
}

#[derive(Default)]
pub struct Preprocessed {
    pub flat: FlatText,
    pub macros: MacroTable,
    /// Names whose meaning came from outside the text and mattered: every `-D` and `-U`, and each
    /// name that a conditional tested before the text gave it a meaning.
    pub settled: Vec<Symbol>,
    /// The names whose `#define` was replaced.
    pub replaced: Vec<Symbol>,
    /// The names that are set from outside, and that the text has tested or used in that meaning.
    pub heeded: Vec<Symbol>,
    pub includes: Vec<PathBuf>,
    /// A macro call counts as one.
    pub token_count: usize,
    pub warnings: Vec<Diagnostic>,
    /// What ends the text's first line, and so each line that is added to it.
    pub line_break: &'static [u8],
}

/// The macros of another text, as they are at an offset of it.
#[derive(Clone, Copy)]
pub struct Inherited<'a> {
    pub macros: &'a MacroTable,
    pub offset: u32,
}

/// Takes the tokens, a whole top-level unit or more at a time, so that they are never all in memory.
pub type Sink<'a> = &'a mut dyn FnMut(&[Token]) -> Result<(), Diagnostic>;

/// Preprocesses `text`. It starts with the inherited macros if given, else with those of `options`.
pub fn preprocess(
    store: &Store,
    loader: &dyn Loader,
    options: &Options,
    inherited: &[Inherited<'_>],
    text: Span,
    sink: Sink<'_>,
) -> Result<Preprocessed, Diagnostic> {
    let bytes = store.sources.text(text);
    let is_crlf = memchr::memchr(b'\n', bytes).is_some_and(|at| bytes[..at].ends_with(b"\r"));
    let mut preprocessor = Preprocessor {
        store,
        loader,
        options,
        inherited,
        out: Preprocessed {
            line_break: if is_crlf { b"\r\n" } else { b"\n" },
            ..Default::default()
        },
        frame: Frame::new(store, text),
        outer_frames: Vec::new(),
        pending: Vec::new(),
        expanding: FxHashSet::default(),
        carry: expand::Carry::default(),
        isolation: 0,
        in_condition: false,
        in_arguments: false,
        after_marker: false,
        site: text,
        site_line: 0,
        counter: 0,
        budget: Budget::default(),
        source_bytes: 0,
        include_count: 0,
        loaded: FxHashMap::default(),
        entered: FxHashSet::default(),
        read_once: FxHashSet::default(),
        pushed_macros: FxHashMap::default(),
        formulas: Vec::new(),
        consulted: FxHashSet::default(),
        settings: FxHashMap::default(),
    };
    preprocessor.count_source(text, Span::new(text.start, text.start))?;
    if inherited.is_empty() {
        preprocessor.define_initial_macros()?;
        preprocessor.add_replacements();
    } else {
        // Advice with its variables put in is a text of its own, but Spin should name the aspect.
        preprocessor.frame.first_line.number = store.sources.position(text).line;
    }
    preprocessor.run(sink)?;
    preprocessor.report_removals();
    Ok(preprocessor.out)
}

/// One file that is being read.
struct Frame<'a> {
    scanner: Scanner<'a>,
    /// The offset in the file up to which the flat text is written.
    copied: usize,
    conditionals: Vec<directive::Conditional>,
    /// What `first_physical_line` is called, which `#line` changes.
    first_line: Line,
    first_physical_line: u32,
    /// This is the index of the `-I` folder in which the file was found.
    folder: Option<usize>,
}

impl<'a> Frame<'a> {
    fn new(store: &'a Store, text: Span) -> Self {
        let scanner = Scanner::new(store, text);
        Self {
            copied: scanner.offset,
            conditionals: Vec::new(),
            first_line: Line { file: store.marker_name(&scanner.file.name), number: scanner.line },
            first_physical_line: scanner.line,
            folder: None,
            scanner,
        }
    }

    fn presumed(&self, physical_line: u32) -> Line {
        let further = physical_line.saturating_sub(self.first_physical_line);
        Line { number: self.first_line.number.saturating_add(further), ..self.first_line }
    }

    fn unclosed_conditional(&self) -> Option<Diagnostic> {
        let open = self.conditionals.last()?;
        Some(Diagnostic::error("this conditional has no `#endif`").at(open.start))
    }
}

struct Preprocessor<'a> {
    store: &'a Store,
    loader: &'a dyn Loader,
    options: &'a Options,
    inherited: &'a [Inherited<'a>],
    out: Preprocessed,
    frame: Frame<'a>,
    outer_frames: Vec<Frame<'a>>,

    pending: Vec<expand::Pending>,
    expanding: FxHashSet<Symbol>,
    carry: expand::Carry,
    /// How many arguments are being expanded, one inside the other.
    isolation: usize,
    in_condition: bool,
    in_arguments: bool,
    after_marker: bool,
    /// The text of the file that is being expanded, and the line that it starts on.
    site: Span,
    site_line: u32,
    counter: u32,

    budget: Budget,
    source_bytes: usize,
    include_count: usize,
    loaded: FxHashMap<PathBuf, Span>,
    /// The files that have been included. Others were only asked about.
    entered: FxHashSet<Span>,
    read_once: FxHashSet<PathBuf>,
    /// What `#pragma push_macro` has saved. `None` stands for no definition.
    pushed_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    /// The formulas inside the unit that is being read.
    formulas: Vec<Frame<'a>>,
    consulted: FxHashSet<Symbol>,
    settings: FxHashMap<Symbol, Setting<'a>>,
}

impl Preprocessor<'_> {
    fn run(&mut self, sink: Sink<'_>) -> Result<(), Diagnostic> {
        self.out.flat.mark(self.frame.first_line, true);
        let mut output_line = 0;
        let mut owes_line_break = false;
        let mut tokens = Vec::<Token>::new();
        let mut braces = 0;
        // The guard of embedded C can have braces, and must reach the sink in one piece.
        let mut brackets = 0;
        while let Some(first) = self.next_in_any_file()? {
            self.out.token_count += 1;
            if self.out.token_count > limits::TOKENS {
                return Err(limits::too_many_tokens(first.site));
            }
            owes_line_break |= first.starts_line;
            if first.symbol == sym::LTL && braces > 0 && self.is_at_formula(&tokens) {
                self.put_off_formula(first)?;
                continue;
            }
            let start = tokens.len();
            let flat_start = self.flat_span(first.site).start;
            let line = self.site_line;
            self.site = first.site;
            // Most tokens are no macro and follow none, and need none of the machinery for those.
            let is_plain = self.carry == expand::Carry::default() && !self.may_expand(&first);
            let mut next = if is_plain { Some(first) } else { self.replace(first)? };
            if next.is_none() {
                next = self.next_expanded()?;
            }
            while let Some(mut token) = next {
                // GCC also starts a line for a token that a comment, a splice or a macro call has
                // pushed onto a later line, if there is room before the token.
                let is_pushed = (token.spaced || token.at_seam) && line != output_line;
                token.starts_line = std::mem::take(&mut owes_line_break) || is_pushed;
                output_line = if token.starts_line { line } else { output_line };
                let merges = |left| token.at_seam && scanner::would_merge(self.store, left, &token);
                token.spaced |= token.starts_line || tokens.last().is_some_and(merges);
                token.after_marker = std::mem::take(&mut self.after_marker);
                braces += i32::from(token.symbol == sym::OPEN_BRACE)
                    - i32::from(token.symbol == sym::CLOSE_BRACE);
                brackets += i32::from(token.symbol == sym::OPEN_BRACKET)
                    - i32::from(token.symbol == sym::CLOSE_BRACKET);
                tokens.push(token);
                next = if is_plain { None } else { self.next_expanded()? };
            }
            let site =
                Span::new(flat_start, self.flat_span(Span::new(self.site.end, self.site.end)).end);
            tokens[start..].iter_mut().for_each(|token| token.site = site);
            if braces == 0
                && brackets <= 0
                && tokens.last().is_some_and(|last| last.symbol == sym::CLOSE_BRACE)
            {
                sink(&tokens)?;
                tokens.clear();
                self.resume_formulas();
            }
        }
        sink(&tokens)
    }

    fn next_in_any_file(&mut self) -> Result<Option<Token>, Diagnostic> {
        loop {
            if self.frame.scanner.at_directive()? {
                self.directive()?;
                continue;
            }
            self.site_line = self.frame.scanner.line;
            if let Some(token) = self.frame.scanner.token_here() {
                return Ok(Some(token));
            }
            if let Some(error) = self.frame.unclosed_conditional() {
                return Err(error);
            }
            self.copy_up_to(self.frame.scanner.offset);
            let Some(outer) = self.outer_frames.pop() else { return Ok(None) };
            self.frame = outer;
            self.mark_current_line();
        }
    }

    /// The next token of a macro call's arguments, which cannot leave their file.
    fn next_argument_token(&mut self) -> Result<Option<Token>, Diagnostic> {
        let site = self.site;
        let site_line = self.site_line;
        self.in_arguments = true;
        while self.frame.scanner.at_directive()? {
            self.directive()?;
        }
        self.in_arguments = false;
        let token = self.frame.scanner.next_in_line()?;
        self.site = token.map_or(site, |token| site.to(token.site));
        self.site_line = site_line;
        Ok(token)
    }

    /// Where text of the current file that is not copied yet will stand in the flat text.
    fn flat_span(&self, span: Span) -> Span {
        let local = self.frame.scanner.file.local(span);
        let flat = |offset: usize| self.out.flat.end() + (offset - self.frame.copied) as u32;
        Span::new(flat(local.start), flat(local.end))
    }

    fn copy_up_to(&mut self, offset: usize) {
        let text = &self.frame.scanner.file.bytes[self.frame.copied..offset];
        self.out.flat.bytes.extend_from_slice(text);
        self.frame.copied = offset;
    }

    fn count_source(&mut self, text: Span, blame: Span) -> Result<(), Diagnostic> {
        self.source_bytes += text.range().len();
        if self.source_bytes > limits::SOURCE_BYTES {
            return Err(limits::too_large(limits::SOURCE_BYTES, blame));
        }
        self.store.sources.check_is_text(text)
    }

    fn lookup(&self, name: Symbol) -> Option<&Rc<Macro>> {
        let inherited =
            || self.inherited.iter().find_map(|outer| outer.macros.change(name, outer.offset));
        self.out.macros.change(name, u32::MAX).or_else(inherited)?.1.as_ref()
    }

    fn may_expand(&self, token: &Token) -> bool {
        token.kind == TokenKind::Word
            && (self.lookup(token.symbol).is_some() || self.is_builtin(token.symbol))
    }

    fn is_defined(&mut self, name: Symbol) -> bool {
        self.consult(name);
        self.is_builtin(name) || self.lookup(name).is_some()
    }

    fn is_builtin(&self, name: Symbol) -> bool {
        matches!(
            self.store.symbols.bytes(name),
            b"__LINE__" | b"__FILE__" | b"__COUNTER__" | b"__has_include" | b"__has_include_next"
        )
    }

    /// Notes that a conditional depends on `name`, if a `-D` could have decided what it means.
    fn consult(&mut self, name: Symbol) {
        self.note_heeded(name);
        let inherited =
            self.inherited.iter().find_map(|outer| outer.macros.change(name, outer.offset));
        let is_open = inherited.is_none() && !self.out.macros.mentions(name);
        if is_open && !self.is_builtin(name) && self.consulted.insert(name) {
            self.out.settled.push(name);
        }
    }

    fn define_initial_macros(&mut self) -> Result<(), Diagnostic> {
        let store = self.store;
        let scan = |name: &str, text: &str| {
            let content = store.sources.add(Path::new(name), text.into()).content();
            (Scanner::new(store, content), content)
        };
        let (mut scanner, content) = scan("<built-in>", PREDEFINED);
        while scanner.peek_token()?.is_some() {
            let meaning =
                Macro::parse(store, &scanner.rest_of_line()?, content, MacroSource::Predefined)?;
            self.out.macros.set(meaning.name, 0, Some(meaning));
        }
        for flag in &self.options.macros {
            let text = match flag {
                MacroFlag::Define(text) if text.contains('=') => text.replacen('=', " ", 1),
                MacroFlag::Define(text) => format!("{text} 1"),
                MacroFlag::Undefine(text) => text.clone(),
            };
            let (mut scanner, content) = scan("<command line>", &text);
            let meaning =
                Macro::parse(store, &scanner.rest_of_line()?, content, MacroSource::CommandLine)?;
            if self.consulted.insert(meaning.name) {
                self.out.settled.push(meaning.name);
            }
            let name = meaning.name;
            let meaning = matches!(flag, MacroFlag::Define(_)).then_some(meaning);
            self.settings.insert(name, Setting::of_flag(store, name, meaning.as_ref()));
            self.out.macros.set(name, 0, meaning);
        }
        Ok(())
    }
}
