//! The folder that `weave env` fills, with all its files or with none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::emit::HEADER;
use super::manifest::{self, ManifestLine};
use super::{Case, Cell, Composed, Frame, each_case};
use crate::cancel::Cancel;
use crate::disk::start_of;
use crate::source::{Diagnostic, Diagnostics};
use crate::temporary::{self, Temporary};

/// A file takes whole blocks.
const BLOCK_BYTES: u64 = 4096;

pub struct Folder {
    path: PathBuf,
    stem: String,
    manifest: fs::File,
    /// This is inside `path`, so that the files can be renamed into it.
    staging: Temporary,
    total: u64,
    free_bytes: u64,
    files_written: AtomicU64,
    bytes_written: AtomicU64,
    /// This must be dropped after `staging`.
    _new_folder: NewFolder,
}

/// A folder that was made for this run is removed again if it stays empty.
struct NewFolder(Option<PathBuf>);

impl Drop for NewFolder {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            let _ = fs::remove_dir(path);
        }
    }
}

/// A file that is there already, and is named like a case.
struct EarlierFile {
    path: PathBuf,
    number: u64,
    is_generated: bool,
}

fn failure(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}

/// The bytes that are free for so many files. A file system that counts no files has no limit on them.
#[cfg(unix)]
fn free_bytes(path: &Path, files: u64) -> io::Result<u64> {
    let found = rustix::fs::statvfs(path)?;
    if found.f_files > 0 && found.f_favail < files {
        return Ok(0);
    }
    Ok(found.f_bavail.saturating_mul(found.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path, _: u64) -> io::Result<u64> {
    Ok(u64::MAX)
}

impl Folder {
    /// It is to get `total` files, whose names start with `stem`.
    pub fn open(path: &Path, stem: &str, total: u64) -> Result<Self, Diagnostic> {
        let folder = Self::create(path, stem, total).map_err(|error| failure(path, &error))?;
        match folder.foreign_file().map_err(|error| failure(path, &error))? {
            Some(other) => Err(Diagnostic::error(format!(
                "`{}` is in the way, and `weave env` did not write it for this description",
                other.display()
            ))),
            None => Ok(folder),
        }
    }

    fn create(path: &Path, stem: &str, total: u64) -> io::Result<Self> {
        let new_folder = NewFolder(if path.exists() { None } else { Some(path.to_owned()) });
        fs::create_dir_all(path)?;
        let staging = Temporary::inside(path)?;
        Ok(Self {
            path: path.into(),
            stem: stem.into(),
            free_bytes: free_bytes(path, total)?,
            manifest: fs::File::create(staging.path().join(manifest::FILE_NAME))?,
            staging,
            total,
            files_written: AtomicU64::new(0),
            bytes_written: AtomicU64::new(0),
            _new_folder: new_folder,
        })
    }

    /// Writes all cases, and calls `on_case` after each. Tells whether isomorphic graphs were dropped.
    pub fn fill(
        self,
        cells: &[Cell],
        frame: &Frame,
        on_case: impl Fn(),
        cancel: &Cancel,
        diagnostics: &mut Diagnostics,
    ) -> Option<bool> {
        let write_model = |case: &Case, composed: &Composed| {
            let name = self.name(case.number);
            self.write(&name, frame.promela(case, composed, None).as_bytes())?;
            Ok(ManifestLine::new(case, composed, name).line())
        };
        let mut dropped_isomorphic = false;
        let list = |case: Case, line: String| {
            dropped_isomorphic |= case.dropped_isomorphic;
            on_case();
            self.list(&line)
        };
        let coverage = each_case(cells, cancel, diagnostics, write_model, list)?;
        diagnostics.extend(coverage.warning(cells));
        diagnostics.keep(self.commit().map_err(|error| self.failure(&error)))?;
        Some(dropped_isomorphic)
    }

    fn failure(&self, error: &io::Error) -> Diagnostic {
        failure(&self.path, error)
    }

    fn name(&self, number: u64) -> String {
        format!("{}-{number:06}.pml", self.stem)
    }

    /// The number of the case that would have this name.
    fn number_in(&self, name: &str) -> Option<u64> {
        let (_, digits) = name.strip_suffix(".pml")?.rsplit_once('-')?;
        digits.parse().ok().filter(|number| name == self.name(*number))
    }

    fn earlier_files(&self) -> io::Result<Vec<EarlierFile>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if let Some(number) = entry.file_name().to_str().and_then(|name| self.number_in(name)) {
                let path = entry.path();
                let is_generated = start_of(&path, HEADER.len())?.starts_with(HEADER.as_bytes());
                files.push(EarlierFile { path, number, is_generated });
            }
        }
        Ok(files)
    }

    /// A file of the user's that would be replaced.
    fn foreign_file(&self) -> io::Result<Option<PathBuf>> {
        for file in self.earlier_files()? {
            if !file.is_generated && (1..=self.total).contains(&file.number) {
                return Ok(Some(file.path));
            }
        }
        let path = self.path.join(manifest::FILE_NAME);
        let is_own =
            path.is_file() && manifest::is_generated(fs::File::open(&path)?, &self.name(1));
        Ok((path.exists() && !is_own).then_some(path))
    }

    /// Refuses as soon as the files so far suggest that all would not fit. A tenth of the room stays free.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let size = (bytes.len() as u64).next_multiple_of(BLOCK_BYTES);
        let files = self.files_written.fetch_add(1, Relaxed) + 1;
        let so_far = self.bytes_written.fetch_add(size, Relaxed) + size;
        let needed = (so_far / files).saturating_mul(self.total);
        if needed > self.free_bytes / 10 * 9 {
            let reason = format!(
                "there is no room for {} files of about {} MiB in all",
                self.total,
                needed.div_ceil(1 << 20)
            );
            return Err(self.failure(&io::Error::other(reason)));
        }
        fs::write(self.staging.path().join(name), bytes).map_err(|error| self.failure(&error))
    }

    /// Adds a line to the manifest.
    fn list(&self, line: &str) -> Result<(), Diagnostic> {
        (&self.manifest).write_all(line.as_bytes()).map_err(|error| self.failure(&error))
    }

    /// The old manifest goes first and the new one comes last, so a folder that has one is whole.
    fn commit(&self) -> io::Result<()> {
        let _commit = temporary::hold_commits();
        let old_manifest = self.path.join(manifest::FILE_NAME);
        if old_manifest.exists() {
            fs::remove_file(old_manifest)?;
        }
        for file in self.earlier_files()? {
            if file.is_generated {
                fs::remove_file(file.path)?;
            }
        }
        let names = (1..=self.total).map(|number| self.name(number));
        for name in names.chain([manifest::FILE_NAME.into()]) {
            fs::rename(self.staging.path().join(&name), self.path.join(name))?;
        }
        Ok(())
    }
}
