//! `weave replay`.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::args::{MessageStyle, Replay, ReplayFormat};
use super::{Status, console};
use crate::cancel::Cancel;
use crate::disk::{Disk, Outputs};
use crate::inspect::{Failure, Inspector};
use crate::promela::Store;
use crate::report::{self, replay as forms};
use crate::results::database::{Database, Evidence};
use crate::results::{Cache, Kept, Places};
use crate::source::{Diagnostic, Sources};
use crate::spin::MODEL_FILE;

/// The failure of a run in a database, named as `7`, or as `7.2` for the second of that run. It gets a folder
/// for plain Spin, if the cache can be written.
fn stored(path: &Path, run: &Path) -> Result<(Failure, Option<PathBuf>), Diagnostic> {
    let database = Database::open(path)?;
    let name = run.to_string_lossy();
    let (id, number) = name.split_once('.').unwrap_or((&name, "1"));
    let mut evidence = None;
    if let (Ok(id), Ok(number)) = (id.parse(), number.parse()) {
        evidence = database.evidence(id)?.and_then(|first| first.of_failure(number));
    }
    let Some(Evidence { kept, woven, trail, .. }) = evidence else {
        let message =
            format!("`{}` has no counterexample of run {}", path.display(), run.display());
        let hint = "`weave report --cases` lists the runs by their numbers";
        return Err(Diagnostic::error(message).note(hint));
    };
    let folder = trail.as_ref().and_then(|trail| Cache::new(None).keep(&kept, &woven, trail).ok());
    Ok((Failure { kept, woven, trail }, folder))
}

/// Its record alone can be shown, so the other files may be missing.
fn kept(name: Option<&Path>) -> Result<(Failure, Option<PathBuf>), Diagnostic> {
    let (kept, folder) = Cache::new(None).open(name)?;
    let woven = fs::read(folder.join(MODEL_FILE)).unwrap_or_default();
    let trail = fs::read_to_string(folder.join(format!("{MODEL_FILE}.trail"))).ok();
    Ok((Failure { kept, woven, trail }, Some(folder)))
}

pub fn replay(arguments: &Replay, cancel: &Cancel) -> Status {
    let store = Rc::<Store>::default();
    let show = |message| console::show(&store.sources, &[message], MessageStyle::default());
    let opened = match (&arguments.db, &arguments.failure) {
        (Some(database), Some(run)) => stored(database, run),
        (_, name) => kept(name.as_deref()),
    };
    let (failure, folder) = match opened {
        Ok(opened) => opened,
        Err(error) => {
            show(error);
            return Status::BadInput;
        }
    };
    let mut inspector = Inspector::new(failure, &store, arguments.budget(), cancel);
    let mut warnings = Vec::new();
    let written =
        drawn(arguments, &mut inspector, folder.as_deref(), &mut warnings).and_then(|text| {
            cancel.check()?;
            let disk = inputs(&inspector.failure.kept, arguments, folder.as_deref());
            Outputs::write_one(&disk, arguments.output.as_deref(), text)
        });
    match written {
        Ok(()) => {
            warnings.into_iter().for_each(|warning| show(Diagnostic::warning(warning)));
            Status::Success
        }
        Err(_) if cancel.is_cancelled() => Status::Interrupted,
        Err(error) => {
            show(error);
            if inspector.is_incomplete { Status::Incomplete } else { Status::BadInput }
        }
    }
}

/// The output must replace no file that the failure names.
fn inputs(kept: &Kept, arguments: &Replay, folder: Option<&Path>) -> Disk {
    let disk = Disk::default();
    let mut names =
        Vec::from_iter(kept.counterexample.steps.iter().map(|step| &step.statement.file));
    names.extend([&kept.title.model].into_iter().chain(&kept.title.goal));
    names.sort_unstable();
    names.dedup();
    names.into_iter().for_each(|name| disk.count_as_read(name.as_ref()));
    for path in arguments.db.iter().cloned().chain(folder.map(|folder| folder.join(MODEL_FILE))) {
        disk.count_as_read(&path);
    }
    disk
}

/// Where all is asked for and Spin cannot give it, the record is shown as it is, with a warning.
fn drawn(
    arguments: &Replay,
    inspector: &mut Inspector<'_>,
    folder: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Result<String, Diagnostic> {
    let format = arguments.format()?;
    if let Some(step) = arguments.at {
        let state = inspector.state_at(step)?;
        return Ok(match format {
            ReplayFormat::Json => format!("{}\n", serde_json::json!(state)),
            _ => forms::state(&inspector.failure.kept, &state),
        });
    }
    let query = arguments.query();
    if !query.is_empty() {
        let selection = inspector.select(&query)?;
        let kept = &inspector.failure.kept;
        return Ok(match format {
            ReplayFormat::Json => forms::selected_steps_json(kept, &selection),
            ReplayFormat::Svg => report::chart(kept, Some(&selection)),
            _ => forms::selected_steps(kept, &selection),
        });
    }
    Ok(match format {
        ReplayFormat::Json => format!("{}\n", serde_json::json!(inspector.failure.kept)),
        ReplayFormat::Svg => report::chart(&inspector.failure.kept, None),
        ReplayFormat::Text => {
            if inspector.failure.kept.counterexample.omitted > 0
                && let Err(error) = inspector.retrace()
            {
                warnings.push(format!("only the last steps are shown: {}", error.message));
            }
            report::kept_failure(&inspector.failure.kept, folder)
        }
        ReplayFormat::Html => {
            let changes = inspector.changes();
            if let Err(error) = &changes {
                warnings.push(format!(
                    "the page has only the values that its steps write: {}",
                    error.message
                ));
            }
            let sources = Sources::default();
            let places = Places::new(&sources, &Disk::default());
            let source_of = |name: &str, digest: Option<&str>| places.text(name, digest?);
            forms::failure_page(
                &inspector.failure.kept,
                changes.as_deref().ok(),
                warnings,
                &source_of,
            )
        }
    })
}
