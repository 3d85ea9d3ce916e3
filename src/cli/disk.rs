//! Reads inputs, and remembers which.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::source::Loader;

#[derive(Default)]
pub struct Disk {
    read: RefCell<Vec<PathBuf>>,
}

fn read_up_to(source: impl Read, limit: usize, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected.min(limit) + 1);
    source.take(limit as u64 + 4).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Loader for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = fs::File::open(path)?;
        let bytes = read_up_to(&file, limit, file.metadata()?.len() as usize)?;
        self.read.borrow_mut().push(path.to_owned());
        Ok(bytes)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

impl Disk {
    pub fn read_standard_input(&self, limit: usize) -> io::Result<Vec<u8>> {
        read_up_to(io::stdin().lock(), limit, 0)
    }

    /// In the order of first reading.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.read.borrow().iter().filter(|path| seen.insert(*path)).cloned().collect()
    }
}
