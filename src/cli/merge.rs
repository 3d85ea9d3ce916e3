//! `weave merge`.

use std::io;
use std::process::ExitCode;

use super::args::Merge;
use super::disk::Disk;
use super::messages::Teller;
use super::verdicts::{Verdicts, judged};
use crate::campaign::Standing;
use crate::campaign::database::{Database, Inputs, Overlap};
use crate::report::counted;
use crate::source::Diagnostic;
use crate::temporary::{self, Temporary};

const NAMES_SHOWN: usize = 5;

pub fn merge(arguments: &Merge) -> ExitCode {
    judged(None, Some(&arguments.showing), |teller| run(arguments, teller))
}

fn some_of(names: &[String]) -> String {
    let more = (names.len() > NAMES_SHOWN).then_some("…");
    Vec::from_iter(names.iter().take(NAMES_SHOWN).map(String::as_str).chain(more)).join(", ")
}

fn run(
    Merge { parts, output, showing }: &Merge,
    teller: &Teller<'_>,
) -> Result<Standing, Diagnostic> {
    let unwritable = |error: io::Error| {
        Diagnostic::error(format!("cannot write `{}`: {error}", output.display()))
    };
    if output.exists() {
        return Err(Diagnostic::error(format!("`{}` exists already", output.display()))
            .note("a merge replaces no results; name a new file, or remove that one"));
    }
    let folder = std::path::absolute(output).map_err(unwritable)?.with_file_name("");
    let drafts = Temporary::inside(&folder).map_err(unwritable)?;
    let draft = drafts.path().join("draft.db");
    let (whole, mut overlap, disk) =
        (Database::open_or_create(&draft)?, Overlap::default(), &Disk::default());
    let mut inputs = Inputs::new();
    for path in parts {
        let part = Database::open(path)?;
        if let Some(file) = part.join_inputs(&mut inputs)? {
            return Err(Diagnostic::error(format!(
                "`{}` has results for another version of `{file}`",
                path.display()
            )));
        }
        disk.count_as_read(path);
        part.merge_into(&whole, &mut overlap)?;
    }
    drop(whole);
    let Overlap { doubled, conflicting } = overlap;
    if !conflicting.is_empty() {
        return Err(Diagnostic::error(format!(
            "{} doubled, from different texts or with different tools",
            counted(conflicting.len(), "case")
        ))
        .note(some_of(&conflicting)));
    }
    if !doubled.is_empty() {
        let warning = format!("{} doubled, and kept once", counted(doubled.len(), "case"));
        teller.tell_one(Diagnostic::warning(warning).note(some_of(&doubled)));
    }
    temporary::rename_to_new(&draft, output).map_err(unwritable)?;
    let database = &Database::open(output)?;
    let missing = database.missing_cases()?;
    if !missing.is_empty() {
        let warning = format!("{} missing, in whole or in part", counted(missing.len(), "case"));
        teller.tell_one(Diagnostic::warning(warning).note(some_of(&missing)));
    }
    Verdicts { database, path: Some(output), showing, teller, disk }.show_last()
}
