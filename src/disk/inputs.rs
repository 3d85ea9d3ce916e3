//! Reads input files, and remembers which, so that no output replaces one of them.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::source::{Diagnostic, File, Loader, Sources};

#[derive(Default)]
pub struct Disk {
    read: RefCell<Vec<PathBuf>>,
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

impl Loader for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = fs::File::open(path)?;
        let bytes = read_up_to(&file, limit, file.metadata()?.len() as usize)?;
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
    /// `-` is standard input.
    pub fn load<'s>(
        &self,
        sources: &'s Sources,
        path: &Path,
        limit: usize,
    ) -> Result<&'s File, Diagnostic> {
        let (name, bytes) = if path == Path::new("-") {
            (Path::new("<stdin>"), self.read_standard_input(limit))
        } else {
            (path, self.read(path, limit))
        };
        let failure =
            |error| Diagnostic::error(format!("cannot read `{}`: {error}", name.display()));
        Ok(sources.add(name, bytes.map_err(failure)?))
    }

    fn read_standard_input(&self, limit: usize) -> io::Result<Vec<u8>> {
        // `check` reads its model once for each goal.
        static INPUT: OnceLock<Vec<u8>> = OnceLock::new();
        if INPUT.get().is_none() {
            let _ = INPUT.set(read_up_to(io::stdin().lock(), limit, 0)?);
        }
        Ok(INPUT.get().cloned().unwrap_or_default())
    }

    pub fn count_as_read(&self, path: &Path) {
        self.read.borrow_mut().push(path.to_owned());
    }

    /// Counts the files that `other` has read as read.
    pub fn adopt(&self, other: &Self) {
        self.read.borrow_mut().extend(other.files_read());
    }

    /// In the order of first reading.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.read.borrow().iter().filter(|path| seen.insert(*path)).cloned().collect()
    }
}
