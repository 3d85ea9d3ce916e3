//! The editor's buffers, and the files on disk that they stand for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

use super::locator::offset_in;
use super::params;
use crate::editor::Language;
use crate::source::{Loader, line_starts};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Buffer {
    /// The URI is kept as the editor spells it.
    pub uri: Uri,
    pub language: Language,
    pub version: Option<i32>,
    pub text: String,
    revision: u64,
}

/// A stamp differs whenever the text of a file may.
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
    pub fn uri_of(&self, path: &Path) -> Uri {
        if let Some(buffer) = self.open.get(path) {
            return buffer.uri.clone();
        }
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let path = path.trim_start_matches(['/', '?']);
        format!("file:///{}", percent_encode(path.as_bytes(), ESCAPED_IN_URI)).into()
    }

    pub fn language(&self, path: &Path) -> Option<Language> {
        self.open.get(path).map(|buffer| buffer.language)
    }

    pub fn in_language(&self, language: Language) -> impl Iterator<Item = (&PathBuf, &Buffer)> {
        self.open.iter().filter(move |(_, buffer)| buffer.language == language)
    }

    pub fn did_open(&mut self, params: &Value) {
        let document = &params["textDocument"];
        let Some(uri) = params::document_uri(params) else { return };
        let Some(text) = document["text"].as_str() else { return };
        let is =
            |ending, id| uri.to_ascii_lowercase().ends_with(ending) || document["languageId"] == id;
        let language = if is(".asp", "weave-aspect") {
            Language::Aspect
        } else if is(".env", "weave-environment") {
            Language::Description
        } else {
            Language::Promela
        };
        self.revisions += 1;
        let buffer = Buffer {
            uri: uri.into(),
            language,
            version: params::document_version(params),
            text: text.into(),
            revision: self.revisions,
        };
        self.open.insert(path_of(uri), buffer);
    }

    pub fn did_change(&mut self, params: &Value) {
        let Some(uri) = params::document_uri(params) else { return };
        let Some(buffer) = self.open.get_mut(&path_of(uri)) else { return };
        self.revisions += 1;
        buffer.revision = self.revisions;
        buffer.version = params::document_version(params);
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            let Some(replaced) = buffer.replaced_bytes(&change["range"]) else { return };
            let Some(text) = change["text"].as_str() else { return };
            buffer.text.replace_range(replaced, text);
        }
    }

    pub fn did_close(&mut self, params: &Value) {
        if let Some(uri) = params::document_uri(params) {
            self.open.remove(&path_of(uri));
        }
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        if let Some(buffer) = self.open.get(path) {
            return Stamp::Buffer(buffer.revision);
        }
        match fs::metadata(path) {
            Ok(found) => Stamp::Disk(found.modified().ok(), found.len()),
            Err(_) => Stamp::Missing,
        }
    }
}

impl Buffer {
    /// A change without a range replaces the whole text.
    fn replaced_bytes(&self, range: &Value) -> Option<std::ops::Range<usize>> {
        if range.is_null() {
            return Some(0..self.text.len());
        }
        let range = params::range(range)?;
        let text = self.text.as_bytes();
        let starts = line_starts(text);
        let start = offset_in(text, &starts, range.start);
        let end = offset_in(text, &starts, range.end);
        Some(start.min(end)..end.max(start))
    }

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
pub struct BufferLoader<'a> {
    documents: &'a Documents,
    pub stamps: RefCell<BTreeMap<PathBuf, Stamp>>,
}

impl<'a> BufferLoader<'a> {
    pub fn new(documents: &'a Documents) -> Self {
        Self { documents, stamps: RefCell::default() }
    }
}

impl Loader for BufferLoader<'_> {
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
