use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::path::{Path, PathBuf};

use elsa::FrozenVec;

use super::Diagnostic;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A range of bytes. All files share one space of offsets, so a span also names its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end.max(self.end))
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place as users name it. Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// Where the text from `offset` on came from, in a file that `weave` generated.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub offset: u32,
    /// What a diagnostic about this text shows.
    pub cause: Span,
    /// The position that this text stands for, when that is not `cause`.
    pub position: Option<Position>,
    /// Whether the text is `cause` byte for byte.
    pub is_copy: bool,
}

pub struct File {
    pub path: PathBuf,
    pub name: String,
    pub bytes: Vec<u8>,
    base: u32,
    derivations: Vec<Derivation>,
    line_starts: OnceCell<Vec<u32>>,
    /// Offsets of the bytes that continue a character, so that a column takes no scan of its line.
    continuations: OnceCell<Vec<u32>>,
}

/// The offset of each line. As for the C preprocessor, LF, CRLF and a lone CR each end one.
pub fn line_starts(bytes: &[u8]) -> Vec<u32> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
    std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
}

impl File {
    /// The text, without a byte order mark.
    pub fn content(&self) -> Span {
        let text = self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes);
        self.span(self.bytes.len() - text.len()..self.bytes.len())
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.base + range.start as u32, self.base + range.end as u32)
    }

    /// `span` as offsets into `bytes`.
    pub fn local(&self, span: Span) -> Range<usize> {
        let offset = |global: u32| ((global - self.base) as usize).min(self.bytes.len());
        offset(span.start)..offset(span.end)
    }

    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = line_starts(&self.bytes);
            starts[0] = self.content().start - self.base;
            starts
        })
    }

    pub fn line(&self, offset: u32) -> u32 {
        let local = offset - self.base;
        self.line_starts().partition_point(|&start| start <= local).max(1) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line(offset);
        let start = self.line_starts()[line as usize - 1];
        let local = (offset - self.base).max(start);
        let continuations = self.continuations.get_or_init(|| self.find_continuations());
        let before = |limit: u32| continuations.partition_point(|&at| at < limit) as u32;
        let column = local - start - (before(local) - before(start)) + 1;
        Position { file: self.name.clone(), line, column }
    }

    fn find_continuations(&self) -> Vec<u32> {
        let mut found = Vec::new();
        let mut offset = 0;
        for chunk in self.bytes.utf8_chunks() {
            let text = chunk.valid();
            if !text.is_ascii() {
                let inside = (0..text.len()).filter(|&at| !text.is_char_boundary(at));
                found.extend(inside.map(|at| (offset + at) as u32));
            }
            offset += text.len() + chunk.invalid().len();
        }
        found
    }

    fn derivation(&self, offset: u32) -> Option<&Derivation> {
        let after = self.derivations.partition_point(|entry| entry.offset <= offset - self.base);
        self.derivations.get(after.saturating_sub(1))
    }
}

/// Every text of one run. Files are only ever added.
#[derive(Default)]
pub struct Sources {
    files: FrozenVec<Box<File>>,
    next_base: Cell<u32>,
}

impl Sources {
    pub fn add(&self, path: &Path, bytes: Vec<u8>) -> &File {
        self.add_derived(path, bytes, Vec::new())
    }

    pub fn add_derived(&self, path: &Path, bytes: Vec<u8>, derivations: Vec<Derivation>) -> &File {
        let base = self.next_base.get();
        // The spare offset keeps the end of one file apart from the start of the next.
        self.next_base.set(base + bytes.len() as u32 + 1);
        self.files.push_get(Box::new(File {
            path: path.to_owned(),
            name: path.display().to_string(),
            bytes,
            base,
            derivations,
            line_starts: OnceCell::new(),
            continuations: OnceCell::new(),
        }))
    }

    /// The texts from offset `first` on that were read, not generated.
    pub fn read_since(&self, first: usize) -> impl Iterator<Item = &File> {
        let skipped = self.files.partition_point(|file| (file.base as usize) < first);
        (skipped..self.files.len())
            .map(|index| self.get(index))
            .filter(|file| file.derivations.is_empty())
    }

    pub(super) fn index_of(&self, offset: u32) -> usize {
        self.files.partition_point(|file| file.base <= offset) - 1
    }

    pub(super) fn get(&self, index: usize) -> &File {
        &self.files[index]
    }

    pub fn file(&self, span: Span) -> &File {
        self.get(self.index_of(span.start))
    }

    pub fn text(&self, span: Span) -> &[u8] {
        let file = self.file(span);
        &file.bytes[file.local(span)]
    }

    pub fn string(&self, span: Span) -> String {
        String::from_utf8_lossy(self.text(span)).into_owned()
    }

    /// The size of all texts so far.
    pub fn size(&self) -> usize {
        self.next_base.get() as usize
    }

    /// Refuses a NUL byte, the mark of UTF-16 and of files that are not text at all.
    pub fn check_is_text(&self, span: Span) -> Result<(), Diagnostic> {
        let Some(at) = memchr::memchr(0, self.text(span)) else { return Ok(()) };
        let start = span.start + at as u32;
        Err(Diagnostic::error("this file has a NUL byte, so it is UTF-16 or not text")
            .at(Span::new(start, start + 1))
            .note("save it as UTF-8"))
    }

    /// The span to show users: generated text gives way to what it was made from.
    pub fn visible(&self, span: Span) -> Span {
        let file = self.file(span);
        match file.derivation(span.start) {
            None => span,
            Some(entry) if !entry.is_copy => entry.cause,
            Some(Derivation { offset, cause, .. }) => {
                let moved = |at: u32| (cause.start + (at - file.base - offset)).min(cause.end);
                Span::new(moved(span.start), moved(span.end))
            }
        }
    }

    pub fn position(&self, span: Span) -> Position {
        let derivation = self.file(span).derivation(span.start);
        derivation.and_then(|entry| entry.position.clone()).unwrap_or_else(|| {
            let shown = self.visible(span);
            self.file(shown).position(shown.start)
        })
    }
}
