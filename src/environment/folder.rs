//! The folder that `weave env` fills, with all its files or with none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::emit::HEADER;
use super::manifest::{self, Entry};
use super::{Case, Cell, Composed, Frame, each_case};
use crate::cancel::Cancel;
use crate::disk::start_of;
use crate::source::{Diagnostic, Diagnostics};
use crate::temporary::Temporary;

/// A file takes whole blocks.
const BLOCK_BYTES: u64 = 4096;

pub struct Folder {
    path: PathBuf,
    stem: String,
    manifest: fs::File,
    /// Inside `path`, so that the files can be renamed into it.
    staging: Temporary,
    total: u64,
    free_bytes: u64,
    files_written: AtomicU64,
    bytes_written: AtomicU64,
    /// It is dropped behind `staging`.
    _made: Made,
}

/// A folder that was made for this run. It goes again if it stays empty.
struct Made(Option<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| drop(fs::remove_dir(path)));
    }
}

fn failure(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}

/// The bytes and the files that there is room for. A file system that counts no files has no limit on them.
fn room(path: &Path) -> io::Result<(u64, u64)> {
    #[cfg(unix)]
    return Ok(rustix::fs::statvfs(path).map(|found| {
        (
            found.f_bavail.saturating_mul(found.f_frsize),
            if found.f_files == 0 { u64::MAX } else { found.f_favail },
        )
    })?);
    #[cfg(not(unix))]
    Ok((u64::MAX, u64::MAX))
}

impl Folder {
    /// It is to get `total` files, whose names start with `stem`.
    pub fn open(path: &Path, stem: &str, total: u64) -> Result<Self, Diagnostic> {
        let open = || {
            let _made = Made((!path.exists()).then(|| path.to_owned()));
            fs::create_dir_all(path)?;
            let (staging, (free_bytes, free_files)) = (Temporary::inside(path)?, room(path)?);
            let manifest = fs::File::create(staging.path().join(manifest::FILE_NAME))?;
            let (files_written, bytes_written) = Default::default();
            let free_bytes = free_bytes.min(if free_files < total { 0 } else { u64::MAX });
            Ok(Self {
                path: path.into(),
                stem: stem.into(),
                manifest,
                staging,
                total,
                free_bytes,
                files_written,
                bytes_written,
                _made,
            })
        };
        let folder = open().map_err(|error| failure(path, &error))?;
        match folder.stranger().map_err(|error| failure(path, &error))? {
            Some(other) => Err(Diagnostic::error(format!(
                "`{}` is in the way, and `weave env` did not write it for this description",
                other.display()
            ))),
            None => Ok(folder),
        }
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
            Ok(Entry::new(case, composed, name).line())
        };
        let mut dropped_isomorphic = false;
        let list = |case: Case, line: String| {
            dropped_isomorphic |= case.dropped_isomorphic;
            on_case();
            self.list(&line)
        };
        let coverage = each_case(cells, cancel, diagnostics, write_model, list)?;
        diagnostics.extend(coverage.warning(cells));
        diagnostics.keep(self.commit())?;
        Some(dropped_isomorphic)
    }

    fn failure(&self, error: &io::Error) -> Diagnostic {
        failure(&self.path, error)
    }

    fn name(&self, number: u64) -> String {
        format!("{}-{number:06}.pml", self.stem)
    }

    /// The files that are named like cases, each with its number and whether an earlier run wrote it.
    fn earlier(&self) -> io::Result<impl Iterator<Item = io::Result<(PathBuf, u64, bool)>>> {
        let look = |entry: io::Result<fs::DirEntry>| {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            let number = name
                .to_str()
                .and_then(|name| name.strip_suffix(".pml")?.rsplit_once('-')?.1.parse().ok());
            let Some(number) = number.filter(|number| name == *self.name(*number)) else {
                return Ok(None);
            };
            start_of(&path, HEADER.len())
                .map(|start| Some((path, number, start.starts_with(HEADER.as_bytes()))))
        };
        Ok(fs::read_dir(&self.path)?.filter_map(move |entry| look(entry).transpose()))
    }

    /// A file of the user's that would be replaced.
    fn stranger(&self) -> io::Result<Option<PathBuf>> {
        for found in self.earlier()? {
            if let (path, number, false) = found?
                && (1..=self.total).contains(&number)
            {
                return Ok(Some(path));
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
        let (files, so_far) = (
            self.files_written.fetch_add(1, Relaxed) + 1,
            self.bytes_written.fetch_add(size, Relaxed) + size,
        );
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
    fn commit(self) -> Result<(), Diagnostic> {
        let commit = || {
            let old = self.path.join(manifest::FILE_NAME);
            old.exists().then(|| fs::remove_file(old)).transpose()?;
            for found in self.earlier()? {
                if let (path, _, true) = found? {
                    fs::remove_file(path)?;
                }
            }
            let mut names = (1..=self.total)
                .map(|number| self.name(number))
                .chain([manifest::FILE_NAME.into()]);
            names.try_for_each(|name| {
                fs::rename(self.staging.path().join(&name), self.path.join(name))
            })
        };
        commit().map_err(|error| self.failure(&error))
    }
}
