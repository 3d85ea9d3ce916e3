//! The files as one check from an editor sees them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

type Texts = BTreeMap<PathBuf, Vec<u8>>;

/// An unsaved text stands in for its file, and a file keeps the text with which it was first read. So the
/// user can go on editing, and the editor can tell later whether the results still hold.
#[derive(Default)]
pub struct Snapshot {
    /// Each is known by the path of its buffer, in which links are followed as a rule.
    unsaved: Texts,
    read: Mutex<Texts>,
}

impl Snapshot {
    pub fn new(unsaved: Texts) -> Self {
        Self { unsaved, read: Mutex::default() }
    }

    /// The text of each file that has been read.
    pub fn texts(&self) -> MutexGuard<'_, Texts> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn read(
        &self,
        path: &Path,
        from_disk: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        let mut texts = self.texts();
        if let Some(known) = texts.get(path) {
            return Ok(known.clone());
        }
        let unsaved =
            self.unsaved.get(path).or_else(|| self.unsaved.get(&fs::canonicalize(path).ok()?));
        let bytes = match unsaved {
            Some(bytes) => bytes.clone(),
            None => from_disk()?,
        };
        texts.insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }
}
