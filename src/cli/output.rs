//! Writes outputs whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tempfile::TempPath;

use super::disk::Disk;
use crate::source::Diagnostic;

/// Outputs that are ready to take their places. Dropping it leaves every file as it was.
#[derive(Default)]
pub struct Outputs {
    files: Vec<(TempPath, PathBuf)>,
    targets: FxHashSet<PathBuf>,
    /// For standard output, a device or a pipe, none of which can be replaced.
    streams: Vec<(Option<PathBuf>, Vec<u8>)>,
}

fn failure(path: Option<&Path>, error: &io::Error) -> Diagnostic {
    let name = path.map_or("standard output".to_owned(), |path| format!("`{}`", path.display()));
    Diagnostic::error(format!("cannot write {name}: {error}"))
}

fn is_stream(path: &Path) -> bool {
    let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
    is_special || path.starts_with("/dev/fd") || path == Path::new("/dev/stdout")
}

impl Outputs {
    /// With no path, the bytes are for standard output.
    pub fn add(
        &mut self,
        disk: &Disk,
        path: Option<&Path>,
        bytes: Vec<u8>,
    ) -> Result<(), Diagnostic> {
        let path = path.filter(|path| *path != Path::new("-"));
        let Some(path) = path.filter(|path| !is_stream(path)) else {
            self.streams.push((path.map(Path::to_owned), bytes));
            return Ok(());
        };
        let is_target = |input: &PathBuf| {
            input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
        };
        if let Some(input) =
            disk.files_read().into_iter().filter(|_| path.is_file()).find(is_target)
        {
            let message =
                format!("the output `{}` is also the input `{}`", path.display(), input.display());
            return Err(Diagnostic::error(message)
                .note("writing it would destroy the input; name another file"));
        }
        self.stage(path, &bytes).map_err(|error| failure(Some(path), &error))
    }

    fn stage(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A symbolic link keeps pointing at the file that it did.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = fs::canonicalize(target.parent().unwrap_or(Path::new(".")))?;
        let target = folder.join(target.file_name().unwrap_or_default());
        if !self.targets.insert(target.clone()) {
            return Err(io::Error::other("it is named for two outputs"));
        }
        let open = |path: &Path| fs::File::options().write(true).create_new(true).open(path);
        let mut file = tempfile::Builder::new().prefix(".weave").make_in(&folder, open)?;
        file.write_all(bytes)?;
        if let Ok(existing) = fs::metadata(path) {
            file.as_file().set_permissions(existing.permissions())?;
        }
        self.files.push((file.into_temp_path(), target));
        Ok(())
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        for (file, target) in self.files {
            file.persist(&target).map_err(|error| failure(Some(&target), &error.error))?;
        }
        for (path, bytes) in self.streams {
            let written = match &path {
                Some(path) => fs::write(path, bytes),
                None => io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush()),
            };
            // A reader such as `head` may stop early.
            if let Some(error) =
                written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
            {
                return Err(failure(path.as_deref(), &error));
            }
        }
        Ok(())
    }
}
