//! `weave replay`.

use std::path::{Path, PathBuf};

use super::args::{Replay, ReplayFormat};
use crate::disk::{Disk, Outputs};
use crate::report;
use crate::results::database::Database;
use crate::results::{Cache, Kept};
use crate::source::Diagnostic;

/// Also gives it a folder for plain Spin, if the cache can be written.
fn stored(path: &Path, run: &Path) -> Result<(Kept, Option<PathBuf>), Diagnostic> {
    let (database, id) = (Database::open(path)?, run.to_str().and_then(|run| run.parse().ok()));
    let found = id.map(|id| database.evidence(id)).transpose()?.flatten().ok_or_else(|| {
        Diagnostic::error(format!(
            "`{}` has no counterexample of run {}",
            path.display(),
            run.display()
        ))
        .note("`weave report --cases` lists the runs by their numbers")
    })?;
    let folder =
        found.trail.and_then(|trail| Cache::new(None).keep(&found.kept, &found.woven, &trail).ok());
    Ok((found.kept, folder))
}

pub fn replay(arguments: &Replay) -> Result<(), Diagnostic> {
    let (kept, folder) = match arguments.db.as_deref().zip(arguments.failure.as_deref()) {
        Some((database, run)) => stored(database, run)?,
        None => Cache::new(None)
            .open(arguments.failure.as_deref())
            .map(|(kept, folder)| (kept, Some(folder)))?,
    };
    let text = match if arguments.json { ReplayFormat::Json } else { arguments.format } {
        ReplayFormat::Json => format!("{}\n", serde_json::json!(kept)),
        ReplayFormat::Svg => report::chart(&kept),
        ReplayFormat::Text => {
            let (steps, commands) = (
                report::counterexample(&kept.counterexample, None),
                folder
                    .map(|folder| report::reproduction(&folder, &kept.commands))
                    .unwrap_or_default(),
            );
            let notes: String = kept.notes.iter().map(|note| format!("  {note}\n")).collect();
            let factors = report::factors(&kept.title);
            format!(
                "{}, {}: {}\n{factors}{steps}{notes}{commands}",
                kept.title,
                kept.search,
                kept.headline()
            )
        }
    };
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
