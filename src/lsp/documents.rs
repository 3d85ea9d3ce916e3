//! The editor's buffers, and the files on disk that they stand for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;

use super::locator::offset_in;
use super::params;
use crate::disk::Snapshot;
use crate::editor::Language;
use crate::source::{Loader, has_extension, line_starts};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone)]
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

/// A buffer has its [`identity`] as its path. If the file and a link to it are both open, the link has its own.
#[derive(Clone, Default)]
pub struct Documents {
    pub open: BTreeMap<PathBuf, Buffer>,
    revisions: u64,
}

/// The one name of a file, even if that does not exist yet or any more.
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// The path as the editor spells it. A buffer that is no file has its URI as its path.
pub fn spelt_path(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.into() };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let path = match rest.strip_prefix("//") {
        None => &rest,
        Some(address) => match address.split_at(address.find('/').unwrap_or(address.len())) {
            (host, path) if is_this_machine(host) => path,
            // That is how Windows names a file of another machine, and elsewhere it is an absolute path.
            _ => return PathBuf::from(&*rest),
        },
    };
    PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { path })
}

fn is_this_machine(host: &str) -> bool {
    #[cfg(unix)]
    if rustix::system::uname().nodename().to_bytes().eq_ignore_ascii_case(host.as_bytes()) {
        return true;
    }
    host.is_empty() || host.eq_ignore_ascii_case("localhost")
}

impl Documents {
    /// The path by which a file is known here.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        if self.open.contains_key(path) { path.to_owned() } else { identity(path) }
    }

    pub fn path_of(&self, uri: &str) -> PathBuf {
        self.name_of(&spelt_path(uri))
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        let texts =
            self.open.iter().map(|(path, buffer)| (path.clone(), buffer.text.clone().into_bytes()));
        Snapshot::new(texts.collect()).into()
    }

    /// Gives a file another text, whether or not it is open.
    pub fn replace_text(&mut self, path: &Path, text: String) {
        self.revisions += 1;
        let language = self.language(path).unwrap_or(language_of(path, &Value::Null));
        let buffer = Buffer {
            uri: self.uri_of(path),
            language,
            version: None,
            text,
            revision: self.revisions,
        };
        self.open.insert(path.to_owned(), buffer);
    }

    pub fn uri_of(&self, path: &Path) -> Uri {
        if let Some(buffer) = self.open.get(path) {
            return buffer.uri.clone();
        }
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let has_host = path.starts_with("//") && !path.starts_with("//?");
        let root = if has_host { "" } else { "/" };
        let path = path.trim_start_matches(['/', '?']);
        format!("file://{root}{}", percent_encode(path.as_bytes(), ESCAPED_IN_URI)).into()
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
        let spelt = spelt_path(uri);
        let language = language_of(&spelt, &document["languageId"]);
        self.revisions += 1;
        let buffer = Buffer {
            uri: uri.into(),
            language,
            version: params::document_version(params),
            text: text.into(),
            revision: self.revisions,
        };
        let path = self.name_of(&spelt);
        let other = self
            .open
            .get(&path)
            .map(|other| spelt_path(other.uri.as_ref()))
            .filter(|other| *other != spelt);
        match other {
            Some(_) if spelt != path => self.open.insert(spelt, buffer),
            // The link was opened first, and gives way to the file.
            Some(link) => {
                self.open.insert(path, buffer).and_then(|first| self.open.insert(link, first))
            }
            None => self.open.insert(path, buffer),
        };
    }

    pub fn did_change(&mut self, params: &Value) {
        let Some(uri) = params::document_uri(params) else { return };
        let path = self.path_of(uri);
        let Some(buffer) = self.open.get_mut(&path) else { return };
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
        let Some(uri) = params::document_uri(params) else { return };
        let path = self.path_of(uri);
        self.open.remove(&path);
        // A link that is still open stands for the file from now on.
        if let Some(link) = self.open.keys().find(|other| identity(other) == path).cloned() {
            self.open.remove(&link).map(|buffer| self.open.insert(path, buffer));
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

pub fn language_of(path: &Path, id: &Value) -> Language {
    if has_extension(path, &["asp"]) || id == "weave-aspect" {
        Language::Aspect
    } else if has_extension(path, &["env"]) || path.ends_with(".env") || id == "weave-environment" {
        Language::Description
    } else if has_extension(path, &["toml"]) {
        Language::Suite
    } else {
        Language::Promela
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
            Language::Promela | Language::Suite => false,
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
        let path = self.documents.name_of(path);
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
