//! Two checks in one database would replace each other's runs, and show each other's verdicts.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::failure;
use crate::source::Diagnostic;

/// It is on a file of its own, as SQLite has its locks on the database.
pub struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    pub fn take(database: &Path) -> Result<Self, Diagnostic> {
        let name = database.display().to_string();
        let path =
            fs::canonicalize(database).unwrap_or(database.into()).with_added_extension("lock");
        let file = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(|error| failure(&name, error))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(failure(&name, "another check is using it")),
            // Some file systems have no locks.
            _ => Ok(Self { path, _held: file }),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays is not in the way.
        let _ = fs::remove_file(&self.path);
    }
}
