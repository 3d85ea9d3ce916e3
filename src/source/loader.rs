use std::io;
use std::path::{Path, PathBuf};

/// How the core reads files, so that it does no I/O of its own.
pub trait Loader {
    /// The file's bytes. A loader may stop once it has more than `limit` of them.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// A name that is the same for all paths to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// For a text that must stand alone.
pub struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _: &Path, _: usize) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Whether the name of a file ends in one of these extensions, in any case of letters.
pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    let Some(extension) = path.extension() else { return false };
    wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

/// Reads the disk, for unit tests.
#[cfg(test)]
pub struct DiskFiles;

#[cfg(test)]
impl Loader for DiskFiles {
    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}
