//! The editor's buffers, and the files on disk behind them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

use super::positions::offset_in;
use crate::editor::Language;
use crate::source::{Loader, line_starts};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Buffer {
    /// As the editor spells it.
    pub uri: String,
    pub language: Language,
    pub version: Option<i64>,
    pub text: String,
    revision: u64,
}

/// Differs whenever the text of a file may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stamp {
    Buffer(u64),
    Disk(Option<SystemTime>, u64),
    Missing,
}

/// Every path here is an [`identity`].
#[derive(Default)]
pub struct Documents {
    pub open: BTreeMap<PathBuf, Buffer>,
    revisions: u64,
}

/// The one name of a file, even if that does not exist yet or any more.
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// A buffer that is no file has its URI as its path.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.into() };
    let path =
        rest.strip_prefix("//").map_or(rest, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    let path = percent_decode_str(path).decode_utf8_lossy();
    identity(Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path }))
}

impl Documents {
    pub fn uri_of(&self, path: &Path) -> String {
        let spelt = || {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!(
                "file:///{}",
                percent_encode(path.trim_start_matches(['/', '?']).as_bytes(), ESCAPED_IN_URI)
            )
        };
        self.open.get(path).map_or_else(spelt, |buffer| buffer.uri.clone())
    }

    /// Takes the parameters of `didOpen`.
    pub fn add(&mut self, document: &Value) -> Option<()> {
        let (uri, text) = (document["uri"].as_str()?, document["text"].as_str()?);
        let is =
            |ending, id| uri.to_ascii_lowercase().ends_with(ending) || document["languageId"] == id;
        let language = match (is(".asp", "weave-aspect"), is(".env", "weave-environment")) {
            (true, _) => Language::Aspect,
            (_, true) => Language::Description,
            _ => Language::Promela,
        };
        self.revisions += 1;
        let buffer = Buffer {
            uri: uri.into(),
            language,
            version: document["version"].as_i64(),
            text: text.into(),
            revision: self.revisions,
        };
        self.open.insert(path_of(uri), buffer);
        Some(())
    }

    /// Takes the parameters of `didChange`.
    pub fn change(&mut self, parameters: &Value) -> Option<()> {
        let document = &parameters["textDocument"];
        let buffer = self.open.get_mut(&path_of(document["uri"].as_str()?))?;
        self.revisions += 1;
        (buffer.version, buffer.revision) = (document["version"].as_i64(), self.revisions);
        for change in parameters["contentChanges"].as_array()? {
            let range = match &change["range"] {
                Value::Null => 0..buffer.text.len(),
                range => {
                    let (text, starts) =
                        (buffer.text.as_bytes(), line_starts(buffer.text.as_bytes()));
                    let (start, end) = (
                        offset_in(text, &starts, &range["start"])?,
                        offset_in(text, &starts, &range["end"])?,
                    );
                    start.min(end)..end.max(start)
                }
            };
            buffer.text.replace_range(range, change["text"].as_str()?);
        }
        Some(())
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        let on_disk = || {
            fs::metadata(path)
                .map_or(Stamp::Missing, |found| Stamp::Disk(found.modified().ok(), found.len()))
        };
        self.open.get(path).map_or_else(on_disk, |buffer| Stamp::Buffer(buffer.revision))
    }
}

impl Buffer {
    /// Active Server Pages share `.asp`, and start with a tag. Lists of settings share `.env`, and start
    /// with a `#` comment or with `NAME=`.
    pub fn is_foreign(&self) -> bool {
        let text = self.text.trim_start_matches('\u{feff}').trim_start();
        let name = text
            .trim_start_matches("export ")
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match self.language {
            Language::Promela => false,
            Language::Aspect => text.starts_with('<'),
            Language::Description => text.starts_with('#') || name.starts_with('='),
        }
    }
}

/// Reads buffers before files, and notes each attempt, so that a change to any is noticed.
pub struct Reading<'a> {
    documents: &'a Documents,
    pub stamps: RefCell<BTreeMap<PathBuf, Stamp>>,
}

impl<'a> Reading<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, stamps: RefCell::default() }
    }
}

impl Loader for Reading<'_> {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let path =
            if self.documents.open.contains_key(path) { path.to_owned() } else { identity(path) };
        self.stamps.borrow_mut().insert(path.clone(), self.documents.stamp(&path));
        if let Some(buffer) = self.documents.open.get(&path) {
            return Ok(buffer.text.clone().into_bytes());
        }
        // A half-typed path may name a pipe or a device, which would never end.
        match fs::metadata(&path)? {
            found if !found.is_file() => Err(io::Error::other("not a file")),
            found if found.len() > limit as u64 => Err(io::ErrorKind::FileTooLarge.into()),
            _ => fs::read(path),
        }
    }

    fn identity(&self, path: &Path) -> PathBuf {
        identity(path)
    }
}
