//! `weave replay`.

use std::path::{Path, PathBuf};

use super::args::{Replay, ReplayFormat};
use crate::disk::{Disk, Outputs};
use crate::report;
use crate::results::database::{Database, Evidence};
use crate::results::{Cache, Kept};
use crate::source::Diagnostic;

/// The failure of a run in a database. It gets a folder for plain Spin, if the cache can be written.
fn stored(path: &Path, run: &Path) -> Result<(Kept, Option<PathBuf>), Diagnostic> {
    let database = Database::open(path)?;
    let mut evidence = None;
    if let Ok(id) = run.to_string_lossy().parse() {
        evidence = database.evidence(id)?;
    }
    let Some(Evidence { kept, woven, trail }) = evidence else {
        let message =
            format!("`{}` has no counterexample of run {}", path.display(), run.display());
        let hint = "`weave report --cases` lists the runs by their numbers";
        return Err(Diagnostic::error(message).note(hint));
    };
    let folder = trail.and_then(|trail| Cache::new(None).keep(&kept, &woven, &trail).ok());
    Ok((kept, folder))
}

pub fn replay(arguments: &Replay) -> Result<(), Diagnostic> {
    let (kept, folder) = match (&arguments.db, &arguments.failure) {
        (Some(database), Some(run)) => stored(database, run)?,
        (_, name) => {
            let (kept, folder) = Cache::new(None).open(name.as_deref())?;
            (kept, Some(folder))
        }
    };
    let format = if arguments.json { ReplayFormat::Json } else { arguments.format };
    let text = match format {
        ReplayFormat::Json => format!("{}\n", serde_json::json!(kept)),
        ReplayFormat::Svg => report::chart(&kept),
        ReplayFormat::Text => report::kept_failure(&kept, folder.as_deref()),
    };

    // The output must replace no file that the failure names.
    let disk = Disk::default();
    let stepped = kept.counterexample.steps.iter().map(|step| &step.statement.file);
    for name in stepped.chain([&kept.title.model]).chain(&kept.title.goal) {
        disk.count_as_read(name.as_ref());
    }
    if let Some(path) = &arguments.db {
        disk.count_as_read(path);
    }
    Outputs::write_one(&disk, arguments.output.as_deref(), text)
}
