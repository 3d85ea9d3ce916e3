//! Joins the databases of shards into a new one, and judges the whole.

use std::io;
use std::path::{Path, PathBuf};

use super::Events;
use super::conclusion::conclude;
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::results::database::{Database, FileDigests, Overlap};
use crate::results::{Cache, Results};
use crate::source::{Diagnostic, counted};
use crate::temporary::{self, Temporary};

const NAMES_SHOWN: usize = 5;

/// A message that starts with the number of the cases, and names some of them in a note.
fn about_cases(make: fn(String) -> Diagnostic, names: &[String], what: &str) -> Diagnostic {
    let mut shown = Vec::from_iter(names.iter().take(NAMES_SHOWN).map(String::as_str));
    if names.len() > NAMES_SHOWN {
        shown.push("…");
    }
    make(format!("{} {what}", counted(names.len(), "case"))).note(shown.join(", "))
}

fn join(parts: &[PathBuf], whole: &Database, cancel: &Cancel) -> Result<Overlap, Diagnostic> {
    let mut overlap = Overlap::default();
    let mut inputs = FileDigests::new();
    for path in parts {
        let part = Database::open(path)?;
        if let Some(file) = part.join_inputs(&mut inputs)? {
            let message =
                format!("`{}` has results for another version of `{file}`", path.display());
            return Err(Diagnostic::error(message));
        }
        part.merge_into(whole, &mut overlap)?;
        cancel.check()?;
    }
    Ok(overlap)
}

pub fn merge(
    parts: &[PathBuf],
    output: &Path,
    cache: Cache,
    events: &dyn Events,
    cancel: &Cancel,
) -> Result<Results, Diagnostic> {
    let unwritable = |error: io::Error| {
        Diagnostic::error(format!("cannot write `{}`: {error}", output.display()))
    };
    let folder = std::path::absolute(output).map_err(unwritable)?.with_file_name("");
    if output.exists() {
        // The merge that wrote it may have been killed at its very end.
        temporary::clear_leftovers(&folder);
        return Err(Diagnostic::error(format!("`{}` exists already", output.display()))
            .note("a merge replaces no results; name a new file, or remove that one"));
    }
    let drafts = Temporary::inside(&folder).map_err(unwritable)?;
    let draft = drafts.path().join("draft.db");
    let Overlap { doubled, conflicting } = join(parts, &Database::open_or_create(&draft)?, cancel)?;
    if !conflicting.is_empty() {
        let what = "doubled, from different texts or with different tools";
        return Err(about_cases(Diagnostic::error, &conflicting, what));
    }
    if !doubled.is_empty() {
        events.message(about_cases(Diagnostic::warning, &doubled, "doubled, and kept once"));
    }
    temporary::rename_to_new(&draft, output).map_err(unwritable)?;

    let database = Database::open(output)?;
    let missing = database.missing_cases()?;
    if !missing.is_empty() {
        events.message(about_cases(Diagnostic::warning, &missing, "missing, in whole or in part"));
    }
    let disk = Disk::default();
    for path in parts {
        disk.count_as_read(path);
    }
    conclude(database, cache, disk, events, cancel)
}
