//! Reads inputs, and writes outputs whole or not at all.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::source::{Diagnostic, Loader};

pub struct Output {
    /// `None` is standard output.
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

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

/// An output that is ready to take its place.
enum Staged<'a> {
    File(NamedTempFile, PathBuf),
    /// Standard output, a device or a pipe, none of which can be replaced.
    Stream(&'a Output),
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

    /// Replaces no file until all are written.
    pub fn write(&self, outputs: &[Output]) -> Result<(), Diagnostic> {
        let failure = |output: &Output, error: io::Error| {
            let name = output
                .path
                .as_ref()
                .map_or("standard output".to_owned(), |path| format!("`{}`", path.display()));
            Diagnostic::error(format!("cannot write {name}: {error}"))
        };
        let mut staged: Vec<Staged<'_>> = Vec::new();
        for output in outputs {
            self.refuse_input(output)?;
            let next = stage(output).map_err(|error| failure(output, error))?;
            if let Staged::File(_, path) = &next
                && staged
                    .iter()
                    .any(|earlier| matches!(earlier, Staged::File(_, other) if other == path))
            {
                return Err(failure(output, io::Error::other("it is named for two outputs")));
            }
            staged.push(next);
        }
        outputs
            .iter()
            .zip(staged)
            .try_for_each(|(output, staged)| commit(staged).map_err(|error| failure(output, error)))
    }

    fn refuse_input(&self, output: &Output) -> Result<(), Diagnostic> {
        let Some(path) = output.path.as_ref().filter(|path| path.is_file()) else { return Ok(()) };
        match self
            .read
            .borrow()
            .iter()
            .find(|input| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false))
        {
            Some(input) => Err(Diagnostic::error(format!(
                "the output `{}` is also the input `{}`",
                path.display(),
                input.display()
            ))
            .note("writing it would destroy the input; name another file")),
            None => Ok(()),
        }
    }
}

fn stage(output: &Output) -> io::Result<Staged<'_>> {
    let Some(path) = output.path.as_ref().filter(|path| *path != Path::new("-")) else {
        return Ok(Staged::Stream(output));
    };
    let existing = fs::metadata(path).ok();
    match &existing {
        Some(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(found)
            if !found.is_file()
                || path.starts_with("/dev/fd")
                || path == Path::new("/dev/stdout") =>
        {
            return Ok(Staged::Stream(output));
        }
        _ => {}
    }
    // A symbolic link keeps pointing at the file that it did.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = fs::canonicalize(target.parent().unwrap_or(Path::new(".")))?;
    let open = |path: &Path| fs::File::options().write(true).create_new(true).open(path);
    let mut file = tempfile::Builder::new().prefix(".weave").make_in(&folder, open)?;
    file.write_all(&output.bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Staged::File(file, folder.join(target.file_name().unwrap_or_default())))
}

fn commit(staged: Staged<'_>) -> io::Result<()> {
    let written = match staged {
        Staged::File(file, path) => file.persist(path).map(drop).map_err(|failure| failure.error),
        Staged::Stream(Output { path: Some(path), bytes }) if path != Path::new("-") => {
            fs::write(path, bytes)
        }
        Staged::Stream(Output { bytes, .. }) => {
            io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
        }
    };
    // A reader such as `head` may stop early.
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}
