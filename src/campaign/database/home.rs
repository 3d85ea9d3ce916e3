//! The folder from which a database names files. Without it, `model.pml` in one folder would take the
//! place of `model.pml` in another.

use std::path::{Path, PathBuf};
use std::{env, fs};

use rusqlite::OptionalExtension;

use super::Database;
use crate::source::Diagnostic;

#[derive(Clone)]
pub struct Home {
    folder: PathBuf,
    is_current: bool,
}

impl Home {
    fn current() -> Self {
        Self { folder: env::current_dir().unwrap_or_default(), is_current: true }
    }

    /// A path that means the same file at home as `path` does in the current folder.
    pub(super) fn locate(&self, path: &str) -> String {
        if self.is_current {
            return path.into();
        }
        let whole = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        whole.map_or(path.into(), |whole| whole.display().to_string())
    }

    /// The same for each spelling of a path below home, and so on each machine.
    pub(super) fn name(&self, path: &str) -> String {
        let path = self.locate(path);
        let whole = std::path::absolute(&path).unwrap_or_else(|_| (&path).into());
        whole.strip_prefix(&self.folder).unwrap_or(Path::new(&path)).display().to_string()
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}

impl Database {
    /// The folder of its first check. Once that or the database has moved, it is the current one.
    pub fn home(&self) -> Result<Home, Diagnostic> {
        let (current, place) = (Home::current(), self.connection.path().unwrap_or_default());
        self.write(|sql| {
            let known = sql
                .query_row("SELECT folder FROM home WHERE place = ?", [place], |row| row.get(0))
                .optional()?;
            let known = known.and_then(|folder: String| fs::canonicalize(folder).ok());
            if let Some(folder) = known {
                return Ok(Home { is_current: folder == current.folder, folder });
            }
            let folder = current.folder.to_string_lossy();
            sql.execute("REPLACE INTO home VALUES (1, ?, ?)", [&*folder, place])?;
            Ok(current.clone())
        })
    }
}
