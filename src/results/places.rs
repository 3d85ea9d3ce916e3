//! Finds the statements that results name in their files again.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::file_digest;
use crate::aspect::library;
use crate::disk::Disk;
use crate::source::{Diagnostic, File, Loader, Sources, Span, limits};
use crate::trace::Statement;

/// It reads each file into `sources` when a place in it is first asked for.
pub struct Places<'a> {
    sources: &'a Sources,
    disk: Disk,
    files: RefCell<FxHashMap<PathBuf, Option<&'a File>>>,
}

impl<'a> Places<'a> {
    pub fn new(sources: &'a Sources, disk: &Disk) -> Self {
        Self { sources, disk: disk.fresh(), files: RefCell::default() }
    }

    /// An aspect of the library has no file, and a pipe cannot be read again.
    pub fn file(&self, path: &Path) -> Option<&'a File> {
        let read = || {
            let is_stream = path.exists() && !path.is_file();
            let bytes = (!is_stream).then(|| self.disk.read(path, limits::SOURCE_BYTES))?.ok()?;
            Some(self.sources.add(path, bytes))
        };
        *self.files.borrow_mut().entry(path.to_owned()).or_insert_with(read)
    }

    /// The text of a file or of an aspect of the library, if that is still the one with this digest.
    pub fn text(&self, name: &str, digest: &str) -> Option<String> {
        let in_library =
            name.strip_prefix('<').and_then(|rest| library::find(rest.strip_suffix('>')?).ok());
        let bytes = match in_library {
            Some(entry) => entry.text.as_bytes(),
            None => &self.file(Path::new(name))?.bytes,
        };
        (file_digest(bytes) == digest).then(|| String::from_utf8_lossy(bytes).into_owned())
    }

    /// The text of the statement on its line, or else the whole line.
    pub fn span(&self, statement: &Statement) -> Option<Span> {
        self.span_from(statement, 1)
    }

    /// The same for a statement that does not start before this column.
    pub fn span_from(&self, statement: &Statement, column: u32) -> Option<Span> {
        let file = self.file(Path::new(&statement.file))?;
        let index = (statement.line as usize).checked_sub(1)?;
        let line_start = *file.line_starts().get(index)? as usize;
        let line = file.bytes[line_start..].split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
        let is_passed = |offset: &usize| {
            file.position(file.span(line_start + offset..line_start).start).column < column
        };
        let start = (0..line.len()).take_while(is_passed).count();
        let (rest, text) = (&line[start..], statement.text.as_bytes());
        let part = match memchr::memmem::find(rest, text) {
            Some(found) if !text.is_empty() => found..found + text.len(),
            _ => rest.len() - rest.trim_ascii_start().len()..rest.len(),
        };
        Some(file.span(line_start + start + part.start..line_start + start + part.end))
    }

    /// A statement whose file cannot be read is named in a note.
    pub fn label(&self, diagnostic: Diagnostic, statement: &Statement, label: &str) -> Diagnostic {
        match self.span(statement) {
            Some(span) => diagnostic.label(span, label),
            None => {
                let note = format!("at {}:{} {label}", statement.file, statement.line);
                diagnostic.note(note.trim_end())
            }
        }
    }
}
