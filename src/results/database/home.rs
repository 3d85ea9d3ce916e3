//! The folder from which a database names files. Without it, `model.pml` in one folder would take the
//! place of `model.pml` in another.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use rusqlite::OptionalExtension;

use super::Database;
use crate::source::Diagnostic;

#[derive(Clone)]
pub struct Home {
    folder: PathBuf,
    is_current: bool,
}

/// Symbolic links are followed only as far as `..` needs, as they may lead elsewhere on each machine.
fn absolute(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let climb = whole.ancestors().find(|start| start.ends_with(Component::ParentDir));
    let resolved =
        |climb| Some(fs::canonicalize(climb).ok()?.join(whole.strip_prefix(climb).ok()?));
    climb.and_then(resolved).unwrap_or(whole)
}

impl Home {
    fn current() -> Self {
        Self { folder: env::current_dir().unwrap_or_default(), is_current: true }
    }

    /// A path that means the same file at home as `path` does in the current folder.
    pub(super) fn locate(&self, path: &str) -> String {
        if self.is_current { path.into() } else { absolute(path.as_ref()).display().to_string() }
    }

    /// A name that is the same from each folder and on each machine. Only an absolute path outside home stays absolute.
    pub fn name(&self, path: impl AsRef<Path>) -> String {
        let whole = absolute(path.as_ref());
        for (height, start) in self.folder.ancestors().enumerate() {
            if let Ok(rest) = whole.strip_prefix(start) {
                let climb = std::iter::repeat_n(Component::ParentDir, height);
                return PathBuf::from_iter(climb.chain(rest.components())).display().to_string();
            }
            if path.as_ref().is_absolute() {
                break;
            }
        }
        whole.display().to_string()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}

impl Database {
    /// The folder that it is in.
    fn place(&self) -> String {
        Path::new(self.connection.path().unwrap_or_default())
            .with_file_name("")
            .display()
            .to_string()
    }

    /// The folder of its first check. Once that or the database has moved, it is the current one.
    pub fn home(&self) -> Result<Home, Diagnostic> {
        let current = Home::current();
        let select = "SELECT folder FROM home WHERE place = ?";
        let known =
            self.read(|sql| sql.query_row(select, [self.place()], |row| row.get(0)).optional())?;
        let known = known.and_then(|folder: String| fs::canonicalize(folder).ok());
        let home = known.map(|folder| Home { is_current: folder == current.folder, folder });
        Ok(home.unwrap_or(current))
    }

    /// A check stores its home, as later checks must name files as it does.
    pub fn settle_home(&self) -> Result<Home, Diagnostic> {
        let home = self.home()?;
        let values = [home.folder.display().to_string(), self.place()];
        self.write(|sql| sql.execute("REPLACE INTO home VALUES (1, ?, ?)", values)).map(|_| home)
    }
}
