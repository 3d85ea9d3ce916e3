//! Writes outputs whole or not at all.

use std::collections::hash_map::Entry;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use same_file::Handle;

use super::Disk;
use crate::source::Diagnostic;
use crate::temporary::{self, Temporary};

/// Outputs that are ready to take their places. Dropping it leaves every file as it was.
#[derive(Default)]
pub struct Outputs {
    /// Each draft, and the file that it is to become.
    files: Vec<(PathBuf, PathBuf)>,
    /// Most commands have one output, whose draft needs no folder.
    first_draft: Option<Temporary>,
    /// The other drafts, for each folder of outputs.
    drafts: FxHashMap<PathBuf, Temporary>,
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

/// The input that is the same file as `path`, under whatever name.
fn input_at(disk: &Disk, path: &Path) -> Option<PathBuf> {
    // Opening anything but a file may wait.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let target = open(path)?;
    disk.files_read().into_iter().find(|input| open(input).is_some_and(|input| input == target))
}

pub fn print(bytes: impl Into<Vec<u8>>) -> Result<(), Diagnostic> {
    Outputs::write_one(&Disk::default(), None, bytes)
}

impl Outputs {
    /// Writes the only output of a command, which has read the files that `disk` knows.
    pub fn write_one(
        disk: &Disk,
        path: Option<&Path>,
        bytes: impl Into<Vec<u8>>,
    ) -> Result<(), Diagnostic> {
        let mut outputs = Self::default();
        outputs.add(disk, path, bytes.into())?;
        outputs.commit()
    }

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
        if let Some(input) = input_at(disk, path) {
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
        let (draft, mut file) = self.new_draft(folder)?;
        // Only those who may read the file are to see its new content.
        if let Ok(existing) = fs::metadata(path) {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        self.files.push((draft, target));
        Ok(())
    }

    fn new_draft(&mut self, folder: PathBuf) -> io::Result<(PathBuf, fs::File)> {
        if self.first_draft.is_none() {
            let draft = self.first_draft.insert(Temporary::file_inside(&folder)?);
            return Ok((draft.path().to_owned(), draft.open()?));
        }
        let drafts = match self.drafts.entry(folder) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let drafts = Temporary::inside(new.key())?;
                new.insert(drafts)
            }
        };
        let draft = drafts.path().join(self.files.len().to_string());
        let file = fs::File::create_new(&draft)?;
        Ok((draft, file))
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let commit = temporary::hold_commits();
        for (draft, target) in self.files {
            fs::rename(draft, &target).map_err(|error| failure(Some(&target), &error))?;
        }
        drop(commit);
        drop((self.first_draft, self.drafts));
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
