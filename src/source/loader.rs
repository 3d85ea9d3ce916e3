use std::io;
use std::path::{Component, Path, PathBuf};

/// How the core reads files, so that it does no I/O of its own.
pub trait Loader {
    /// The file's bytes. A loader may stop once it has more than `limit` of them.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// A name that is the same for all paths to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// Whether it is known to be a folder, and no symbolic link to one.
    fn is_plain_folder(&self, _path: &Path) -> bool {
        false
    }

    /// The path without each `FOLDER/..`. Where a symbolic link comes before a `..`, that stays: it
    /// may lead elsewhere, and a database knows the file by where it leads.
    fn shorten(&self, path: &Path) -> PathBuf {
        if !path.components().any(|component| component == Component::ParentDir) {
            return path.to_owned();
        }
        let mut short = PathBuf::new();
        for component in path.components() {
            let mut folders = short.ancestors().take_while(|folder| folder.file_name().is_some());
            let is_detour = component == Component::ParentDir
                && short.file_name().is_some()
                && folders.all(|folder| self.is_plain_folder(folder));
            if is_detour {
                short.pop();
            } else {
                short.push(component);
            }
        }
        short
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
