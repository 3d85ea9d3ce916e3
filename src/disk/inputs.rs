//! Reads input files, and remembers which, so that no output replaces one of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Snapshot;
use crate::source::{Diagnostic, File, Loader, Sources};

#[derive(Default)]
pub struct Disk {
    read: RefCell<Vec<PathBuf>>,
    snapshot: Option<Arc<Snapshot>>,
}

fn read_up_to(source: impl Read, limit: usize, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected.min(limit) + 1);
    source.take(limit as u64 + 4).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// At least `length` bytes, if there are so many. A folder, a pipe or a device has none.
pub fn start_of(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    if path.is_file() { read_up_to(fs::File::open(path)?, length, length) } else { Ok(Vec::new()) }
}

/// A check reads its inputs once for each case, but a pipe gives its bytes only the first time.
fn read_once(path: &Path, read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
    static STREAMS: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let mut streams = STREAMS.lock().unwrap_or_else(PoisonError::into_inner);
    if !streams.contains_key(path) {
        streams.insert(path.to_owned(), read()?);
    }
    Ok(streams[path].clone())
}

fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    let read = || read_up_to(fs::File::open(path)?, limit, metadata.len() as usize);
    if metadata.is_file() { read() } else { read_once(path, read) }
}

impl Loader for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let bytes = match &self.snapshot {
            Some(snapshot) => snapshot.read(path, || read_file(path, limit))?,
            None => read_file(path, limit)?,
        };
        self.count_as_read(path);
        Ok(bytes)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    fn is_plain_folder(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
    }
}

impl Disk {
    pub fn of(snapshot: Option<Arc<Snapshot>>) -> Self {
        Self { read: RefCell::default(), snapshot }
    }

    /// It sees the same files, and has read none yet.
    pub fn fresh(&self) -> Self {
        Self::of(self.snapshot.clone())
    }

    /// `-` is standard input.
    pub fn load<'s>(
        &self,
        sources: &'s Sources,
        path: &Path,
        limit: usize,
    ) -> Result<&'s File, Diagnostic> {
        let (name, bytes) = if path == Path::new("-") {
            (Path::new("<stdin>"), read_once(path, || read_up_to(io::stdin().lock(), limit, 0)))
        } else {
            (path, self.read(path, limit))
        };
        let failure =
            |error| Diagnostic::error(format!("cannot read `{}`: {error}", name.display()));
        Ok(sources.add(name, bytes.map_err(failure)?))
    }

    pub fn count_as_read(&self, path: &Path) {
        self.read.borrow_mut().push(path.to_owned());
    }

    /// Counts the files that `other` has read as read.
    pub fn adopt(&self, other: &Self) {
        self.read.borrow_mut().extend(other.files_read());
    }

    /// The files are in the order in which they were first read.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.read.borrow().iter().filter(|path| seen.insert(*path)).cloned().collect()
    }
}
