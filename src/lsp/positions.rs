//! Between spans and the protocol's positions, whose columns count UTF-16 units.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::documents::{Documents, identity};
use crate::editor::Analysis;
use crate::source::{File, Span};

pub fn width(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).encode_utf16().count()
}

/// A position past the end of its line or of the text means that end.
pub fn offset_in(text: &[u8], line_starts: &[u32], position: &Value) -> Option<usize> {
    let (line, mut column) = (position["line"].as_u64()?, position["character"].as_u64()?);
    let Some(&start) = line_starts.get(line as usize) else { return Some(text.len()) };
    let start = if line == 0 { 0 } else { start as usize };
    let is_before = |c: &char| {
        let is_before = column > 0 && !matches!(c, '\n' | '\r');
        column = column.saturating_sub(c.len_utf16() as u64);
        is_before
    };
    let end = line_starts.get(line as usize + 1).map_or(text.len(), |&end| end as usize);
    Some(
        start
            + String::from_utf8_lossy(&text[start..end])
                .chars()
                .take_while(is_before)
                .map(char::len_utf8)
                .sum::<usize>(),
    )
}

/// Places the spans of one analysis.
pub struct Places<'a> {
    documents: &'a Documents,
    pub analysis: &'a Analysis,
    /// By the start of each text.
    paths: RefCell<FxHashMap<u32, Option<PathBuf>>>,
    /// The last offset and its column, from which the next in a long line is counted.
    last: Cell<(u32, usize)>,
}

impl<'a> Places<'a> {
    pub fn new(documents: &'a Documents, analysis: &'a Analysis) -> Self {
        Self { documents, analysis, paths: RefCell::default(), last: Cell::new((u32::MAX, 0)) }
    }

    /// `None` for the library and the command line, whose names stand in angle brackets.
    pub fn path(&self, span: Span) -> Option<PathBuf> {
        let sources = &self.analysis.store.sources;
        let file = sources.file(sources.visible(span));
        let path = || match self.documents.open.contains_key(&file.path) {
            true => Some(file.path.clone()),
            false => (!file.name.starts_with('<')).then(|| identity(&file.path)),
        };
        self.paths.borrow_mut().entry(file.content().start).or_insert_with(path).clone()
    }

    /// The text of the analysis that has this path.
    pub fn file(&self, path: &std::path::Path) -> Option<Span> {
        self.analysis.files.iter().copied().rfind(|&file| self.path(file).as_deref() == Some(path))
    }

    fn position(&self, file: &File, offset: u32) -> Value {
        let line = file.line(offset) as usize - 1;
        // An editor drops the byte order mark of a file. One in a buffer is a character.
        let counts_mark = line == 0 && self.documents.open.contains_key(&file.path);
        let start = file
            .span(if counts_mark { 0..0 } else { file.line_starts()[line] as usize..0 })
            .start
            .min(offset);
        let (from, known) = Some(self.last.get())
            .filter(|(last, _)| (start..=offset).contains(last))
            .unwrap_or((start, 0));
        let column = known + width(&file.bytes[file.local(Span::new(from, offset))]);
        self.last.set((offset, column));
        json!({ "line": line, "character": column })
    }

    pub fn range(&self, span: Span) -> Value {
        let sources = &self.analysis.store.sources;
        let span = sources.visible(span);
        let file = sources.file(span);
        json!({ "start": self.position(file, span.start), "end": self.position(file, span.end.clamp(span.start, file.content().end)) })
    }

    /// A block is shown by its first line.
    pub fn first_line(&self, span: Span) -> Span {
        let sources = &self.analysis.store.sources;
        let span = sources.visible(span);
        let length = memchr::memchr2(b'\n', b'\r', sources.text(span));
        Span::new(span.start, length.map_or(span.end, |length| span.start + length as u32))
    }

    pub fn location(&self, span: Span) -> Option<Value> {
        Some(
            json!({ "uri": self.documents.uri_of(&self.path(span)?), "range": self.range(self.first_line(span)) }),
        )
    }
}
