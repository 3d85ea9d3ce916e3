//! The commands that end in verdicts: `weave check`, `weave merge` and `weave slurm`.

use std::io::{self, Write};
use std::path::Path;

use super::args::{Check, Merge, MessageStyle, Showing, Slurm};
use super::console::Console;
use super::suite::{self, runs_file};
use super::{Status, interrupt};
use crate::campaign::slurm::{self, Cluster, JobStatus};
use crate::campaign::{self, Ending, Events};
use crate::cancel::Cancel;
use crate::disk::{self, Outputs, start_of};
use crate::report;
use crate::results::{Cache, Coverage, Results};
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::suite::Cell;

pub fn check(arguments: &Check) -> Status {
    if arguments.list {
        return interruptible(arguments.common.style, |console, _| list(arguments, console));
    }
    judged(arguments.common.style, &arguments.showing, |console, cancel| {
        let mut suite = arguments.suite();
        if runs_file(arguments)? {
            let Some(cells) = cells(arguments, console) else { return Ok(Ending::NotStarted) };
            suite.add_cells(&cells)?;
        } else {
            suite.batches.push(arguments.batch());
        }
        campaign::run(&suite, console, cancel)
    })
}

fn cells(arguments: &Check, console: &Console) -> Option<Vec<Cell>> {
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let cells = suite::cells(arguments, &sources, &mut diagnostics);
    console.messages(&sources, diagnostics.list().to_vec());
    cells
}

fn list(arguments: &Check, console: &Console) -> Result<Status, Diagnostic> {
    runs_file(arguments)?;
    let Some(cells) = cells(arguments, console) else { return Ok(Status::BadInput) };
    let draw = if arguments.showing.json { report::cell_json_lines } else { report::cell_table };
    disk::print(draw(&cells))?;
    Ok(Status::Success)
}

pub fn merge(Merge { parts, output, showing }: &Merge) -> Status {
    judged(MessageStyle::default(), showing, |console, cancel| {
        let cache = Cache::new(showing.keep.as_deref());
        let results = campaign::merge(parts, output, cache, console, cancel)?;
        Ok(Ending::Judged(results.into()))
    })
}

pub fn slurm(action: &Slurm) -> Status {
    let style = MessageStyle::default();
    match action {
        Slurm::Task { array } => interruptible(style, |console, cancel| {
            slurm::work(array, console, cancel)?;
            Ok(Status::Success)
        }),
        Slurm::Status { db } => interruptible(style, |console, cancel| {
            show_job(console, &Cluster::new(db, console, cancel).status()?)
        }),
        Slurm::Cancel { db } => interruptible(style, |console, cancel| {
            show_job(console, &Cluster::new(db, console, cancel).end_job()?)
        }),
        Slurm::Collect { db, wait, showing } => judged(style, showing, |console, cancel| {
            Cluster::new(db, console, cancel).collect(*wait, Cache::new(showing.keep.as_deref()))
        }),
        Slurm::Resubmit { db, sbatch_flag, detach, showing } => {
            judged(style, showing, |console, cancel| {
                let cache = Cache::new(showing.keep.as_deref());
                Cluster::new(db, console, cancel).resubmit(sbatch_flag, *detach, cache)
            })
        }
    }
}

fn interruptible(
    style: MessageStyle,
    command: impl FnOnce(&Console, &Cancel) -> Result<Status, Diagnostic>,
) -> Status {
    interrupt::supervised(|supervisor| {
        let console = Console::new(style);
        let outcome = command(&console, supervisor.token());
        console.bar.finish_and_clear();
        outcome.unwrap_or_else(|error| {
            console.message(error);
            Status::BadInput
        })
    })
}

fn judged(
    style: MessageStyle,
    showing: &Showing,
    campaign: impl FnOnce(&Console, &Cancel) -> Result<Ending, Diagnostic>,
) -> Status {
    if let Some(path) = &showing.junit {
        remove_earlier_report(path);
    }
    interruptible(style, |console, cancel| match campaign(console, cancel)? {
        Ending::Judged(results) => {
            show_results(&results, showing, cancel)?;
            Ok(results.judgement.into())
        }
        Ending::Detached { has_errors: false } => Ok(Status::Success),
        Ending::Detached { has_errors: true } | Ending::NotStarted => Ok(Status::BadInput),
    })
}

/// If this check ends without a report, CI must not find the green one of an earlier check.
fn remove_earlier_report(path: &Path) {
    let Ok(path) = std::fs::canonicalize(path) else { return };
    if start_of(&path, 1024).is_ok_and(|start| report::is_junit(&start)) {
        // What cannot be removed cannot be replaced either, which is reported.
        let _ = std::fs::remove_file(path);
    }
}

fn show_results(results: &Results, showing: &Showing, cancel: &Cancel) -> Result<(), Diagnostic> {
    let text = if showing.json {
        report::json_lines(&results.cases)
    } else {
        report::summary(results, showing.show_caught)?
    };
    disk::print(text)?;
    let coverage = Coverage::of(&results.cases);
    if showing.coverage && showing.json {
        // Standard output has nothing but JSON.
        let _ = io::stderr().write_all(report::unreached_statements(&coverage).as_bytes());
    } else if showing.coverage {
        disk::print(report::unreached_statements(&coverage))?;
    }
    // An interrupted check has not seen all its runs, so CI must not get a report of it.
    if cancel.is_cancelled() {
        return Ok(());
    }
    let mut outputs = Outputs::default();
    if let Some(path) = &showing.junit {
        outputs.add(&results.disk, Some(path), report::junit(results)?.into())?;
    }
    if let Some(path) = &showing.lcov {
        outputs.add(&results.disk, Some(path), report::lcov(&coverage).into())?;
    }
    outputs.commit()
}

fn show_job(console: &Console, status: &JobStatus) -> Result<Status, Diagnostic> {
    let JobStatus { id, queue, verdicts } = status;
    let job = match id {
        None => "no job".to_owned(),
        Some(id) if queue.is_empty() => format!("job {id} has ended"),
        Some(id) => {
            format!("job {id}, tasks: {} running, {} waiting", queue.running, queue.waiting)
        }
    };
    let counts = Vec::from_iter(verdicts.iter().map(|(word, count)| format!("{count} {word}")));
    console.bar.finish_and_clear();
    disk::print(format!("{job}\nruns: {}\n", counts.join(", ")))?;
    Ok(Status::Success)
}
