//! Two checks in one database would replace each other's runs, and show each other's verdicts.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::failure;
use crate::source::Diagnostic;
use crate::temporary;

/// A run that clears a leftover holds the lock for a moment, so a check tries a few times.
const ATTEMPTS: u32 = 5;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(20);

/// The lock is on a file of its own, as SQLite has its locks on the database.
pub struct Lock {
    path: PathBuf,
    _held: Option<File>,
}

fn lock_path(database: &Path) -> PathBuf {
    fs::canonicalize(database).unwrap_or(database.into()).with_added_extension("lock")
}

impl Lock {
    pub fn take(database: &Path) -> Result<Self, Diagnostic> {
        let name = database.display().to_string();
        let path = lock_path(database);
        for _ in 0..ATTEMPTS {
            let file = File::options().append(true).create(true).open(&path);
            let file = file.map_err(|error| failure(&name, error))?;
            match temporary::lock(file, &path) {
                Ok(None) => std::thread::sleep(BETWEEN_ATTEMPTS),
                Ok(held) => return Ok(Self { path, _held: held }),
                // Some file systems have no locks.
                Err(_) => return Ok(Self { path, _held: None }),
            }
        }
        Err(failure(&name, "another check is using it"))
    }

    /// Removes the file that a killed check has left. That file is empty.
    pub(super) fn clear_leftover(database: &Path) {
        let path = lock_path(database);
        if fs::metadata(&path).is_ok_and(|found| found.is_file() && found.len() == 0)
            && let Ok(file) = File::options().append(true).open(&path)
            && let Ok(Some(_held)) = temporary::lock(file, &path)
        {
            let _ = fs::remove_file(&path);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays is not in the way.
        let _ = fs::remove_file(&self.path);
    }
}
