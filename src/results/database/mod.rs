//! The results of checks, in SQLite. A check without `--db` has one in memory.
//!
//! A check *registers* its cases, notes each run as *due* once that is woven, and fills it in when it is
//! *done*. So at any moment the file tells what is missing.

mod home;
mod inputs;
mod journal;
mod load;
mod lock;
mod merge;
mod register;
mod stored;

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

pub use home::Home;
pub use inputs::{Digests, FileDigests};
pub use journal::{Change, Done, Due, Journal, Slot};
pub use load::{Aside, Evidence};
use lock::Lock;
pub use merge::Overlap;
pub use register::{NewCase, Settled};
pub use stored::{Path as StepPath, Plan, pack, unpack};

use crate::source::Diagnostic;

/// A reader takes every version up to its own.
const VERSION: i32 = 1;
const APPLICATION_ID: [u8; 4] = *b"weav";
/// How long to wait for a report that reads the file.
const PATIENCE: Duration = Duration::from_secs(600);

pub type CaseId = i64;
pub type CheckId = i64;
pub type RunId = i64;

pub struct Database {
    connection: Connection,
    name: String,
    /// A check holds this until its results are shown.
    lock: Option<Lock>,
}

fn failure(name: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot use the database `{name}`: {cause}"))
}

const FOREIGN: &str = "this is no database of results";
const NEWER: &str = "a newer `weave` wrote it";

/// SQLite may write to a file just to open it, so the header is looked at first.
fn check_header(path: &Path, may_be_new: bool) -> io::Result<()> {
    let mut header = Vec::new();
    match fs::metadata(path) {
        Err(error) if may_be_new && error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Ok(found) if !found.is_file() => return Err(io::Error::other(FOREIGN)),
        _ => fs::File::open(path)?.take(100).read_to_end(&mut header)?,
    };
    let field = |at: usize| header.get(at..)?.first_chunk::<4>().copied();
    if header.is_empty() && may_be_new {
        Ok(())
    } else if !header.starts_with(b"SQLite format 3\0") || field(68) != Some(APPLICATION_ID) {
        Err(io::Error::other(FOREIGN))
    } else if field(60).map(i32::from_be_bytes) > Some(VERSION) {
        Err(io::Error::other(NEWER))
    } else {
        Ok(())
    }
}

impl Database {
    pub fn in_memory() -> Result<Self, Diagnostic> {
        Self::start(Connection::open_in_memory(), "in memory".into(), true)
    }

    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        Self::open_file(path, false)
    }

    pub fn open_or_create(path: &Path) -> Result<Self, Diagnostic> {
        Self::open_file(path, true)
    }

    /// Keeps other checks out of the file at `path`, which is its own, for as long as it is open.
    pub fn lock(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.lock = Some(Lock::take(path)?);
        Ok(())
    }

    /// There is none if it is in memory.
    pub fn file(&self) -> Option<&Path> {
        let is_in_memory = self.connection.path() == Some("");
        if is_in_memory { None } else { Some(Path::new(&self.name)) }
    }

    fn open_file(path: &Path, may_be_new: bool) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        // To SQLite, some relative names are a URI or mean "in memory".
        let whole = check_header(path, may_be_new).and_then(|()| std::path::absolute(path));
        let whole = whole.map_err(|error| failure(&name, error))?;
        Lock::clear_leftover(path);
        // Even a reader may have to roll back what a killed check left half done.
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_be_new);
        Self::start(Connection::open_with_flags(whole, flags), name, may_be_new)
    }

    fn start(
        connection: rusqlite::Result<Connection>,
        name: String,
        may_be_new: bool,
    ) -> Result<Self, Diagnostic> {
        let connection = connection.map_err(|error| failure(&name, error))?;
        let database = Self { connection, name, lock: None };
        let version =
            |sql: &Connection| sql.pragma_query_value(None, "user_version", |row| row.get(0));
        let found: i32 = database.with_name((|| {
            database.connection.busy_timeout(PATIENCE)?;
            database.connection.pragma_update(None, "foreign_keys", true)?;
            version(&database.connection)
        })())?;
        match found {
            VERSION => {}
            0 if may_be_new => database.write(|sql| {
                // Another check may have been quicker.
                if version(sql)? == 0 {
                    sql.execute_batch(include_str!("schema.sql"))?;
                    sql.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
                    sql.pragma_update(None, "user_version", VERSION)?;
                }
                Ok(())
            })?,
            ..VERSION => return Err(failure(&database.name, FOREIGN)),
            _ => return Err(failure(&database.name, NEWER)),
        }
        Ok(database)
    }

    fn with_name<T>(&self, result: rusqlite::Result<T>) -> Result<T, Diagnostic> {
        result.map_err(|error| failure(&self.name, error))
    }

    fn within<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Diagnostic> {
        self.with_name(Transaction::new_unchecked(&self.connection, behavior).and_then(
            |transaction| {
                let result = work(&transaction)?;
                transaction.commit().map(|()| result)
            },
        ))
    }

    /// `work` sees one state of the file, even while a check writes to it.
    pub fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Diagnostic> {
        self.within(TransactionBehavior::Deferred, work)
    }

    fn write<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Diagnostic> {
        self.within(TransactionBehavior::Immediate, work)
    }
}

/// The value in a column of JSON text.
pub fn from_json<T: serde::de::DeserializeOwned>(
    row: &rusqlite::Row<'_>,
    column: &str,
) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::types::FromSqlError::Other(error.into()).into())
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
