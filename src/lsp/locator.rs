//! Between spans and the protocol's positions, whose columns count UTF-16 units.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range};
use rustc_hash::FxHashMap;

use super::documents::{Documents, identity};
use crate::editor::Analysis;
use crate::source::{File, Span};

pub fn utf16_length(text: &[u8]) -> u32 {
    String::from_utf8_lossy(text).encode_utf16().count() as u32
}

/// The start of `text`, up to its first line break.
pub fn rest_of_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}

/// A position past the end of its line or of the text means that end.
pub fn offset_in(text: &[u8], line_starts: &[u32], position: Position) -> usize {
    let Some(&start) = line_starts.get(position.line as usize) else { return text.len() };
    // The first line starts before any byte order mark.
    let mut offset = if position.line == 0 { 0 } else { start as usize };
    let mut column = 0;
    for character in String::from_utf8_lossy(rest_of_line(&text[offset..])).chars() {
        if column >= position.character as usize {
            break;
        }
        column += character.len_utf16();
        offset += character.len_utf8();
    }
    offset
}

/// Finds the files, ranges and locations of the spans of one analysis.
pub struct Locator<'a> {
    documents: &'a Documents,
    pub analysis: &'a Analysis,
    /// The path of each text, by the offset at which the text starts.
    paths: RefCell<FxHashMap<u32, Option<PathBuf>>>,
    /// The last offset and its column, from which the next in a long line is counted.
    last: Cell<(u32, u32)>,
}

impl<'a> Locator<'a> {
    pub fn new(documents: &'a Documents, analysis: &'a Analysis) -> Self {
        Self { documents, analysis, paths: RefCell::default(), last: Cell::new((u32::MAX, 0)) }
    }

    /// The library and the command line have no path. Their names stand in angle brackets.
    pub fn path(&self, span: Span) -> Option<PathBuf> {
        let sources = &self.analysis.store.sources;
        let file = sources.file(sources.visible(span));
        let path = || {
            if self.documents.open.contains_key(&file.path) {
                Some(file.path.clone())
            } else if file.name.starts_with('<') {
                None
            } else {
                Some(identity(&file.path))
            }
        };
        self.paths.borrow_mut().entry(file.content().start).or_insert_with(path).clone()
    }

    /// The text of the analysis that has this path.
    pub fn file(&self, path: &Path) -> Option<Span> {
        self.analysis.files.iter().copied().rfind(|&file| self.path(file).as_deref() == Some(path))
    }

    /// The line on which a span starts, counted from 0.
    pub fn line(&self, span: Span) -> u32 {
        self.analysis.store.sources.file(span).line(span.start) - 1
    }

    pub fn range(&self, span: Span) -> Range {
        let sources = &self.analysis.store.sources;
        let span = sources.visible(span);
        let file = sources.file(span);
        let end = span.end.clamp(span.start, file.content().end);
        Range { start: self.position(file, span.start), end: self.position(file, end) }
    }

    /// A block is shown by its first line.
    pub fn first_line(&self, span: Span) -> Range {
        let sources = &self.analysis.store.sources;
        let span = sources.visible(span);
        let length = rest_of_line(sources.text(span)).len() as u32;
        self.range(Span::new(span.start, span.start + length))
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        let uri = self.documents.uri_of(&self.path(span)?);
        Some(Location { uri, range: self.first_line(span) })
    }

    pub fn locations(&self, spans: impl IntoIterator<Item = Span>) -> Vec<Location> {
        spans.into_iter().filter_map(|span| self.location(span)).collect()
    }

    fn position(&self, file: &File, offset: u32) -> Position {
        let line = file.line(offset) - 1;
        // An editor drops the byte order mark of a file. One in a buffer is a character.
        let counts_mark = line == 0 && self.documents.open.contains_key(&file.path);
        let start_in_file =
            if counts_mark { 0 } else { file.line_starts()[line as usize] as usize };
        let line_start = file.span(start_in_file..start_in_file).start.min(offset);
        let (from, known_column) = match self.last.get() {
            (last, column) if (line_start..=offset).contains(&last) => (last, column),
            _ => (line_start, 0),
        };
        let character =
            known_column + utf16_length(&file.bytes[file.local(Span::new(from, offset))]);
        self.last.set((offset, character));
        Position { line, character }
    }
}
