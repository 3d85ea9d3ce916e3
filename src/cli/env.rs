//! `weave env`.

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use indicatif::ProgressBar;

use super::args::Env;
use super::described::{Described, MOST_CASES, check_consts, each_case, show, start_workers};
use super::disk::Disk;
use super::folder::Folder;
use super::messages::Teller;
use super::{BAD_INPUT, INTERRUPTED, print};
use crate::environment::manifest::Entry;
use crate::environment::{Case, Cell, Composed, Frame};
use crate::promela::Store;
use crate::report;
use crate::source::{Diagnostic, Diagnostics};

const MOST_COUNTED: u64 = 10 * MOST_CASES;

struct Summary {
    counts: String,
    /// Whether a written case also stands for graphs that are isomorphic to its own.
    dropped_isomorphic: bool,
}

pub fn env(arguments: &Env) -> ExitCode {
    let (store, bar, mut diagnostics) =
        (Rc::default(), ProgressBar::new(0), Diagnostics::default());
    let summary = run(arguments, &store, &bar, &mut diagnostics);
    bar.finish_and_clear();
    let teller = Teller::new(Some(&arguments.common), &bar);
    teller.tell(&store.sources, diagnostics.list().to_vec());
    // Standard output has only the counts, for programs to read.
    if summary.as_ref().is_some_and(|summary| summary.dropped_isomorphic) {
        teller.tell_progress(report::DROPPED_ISOMORPHIC);
    }
    match summary.is_some_and(|summary| print(Ok(summary.counts.into()))) {
        true if !diagnostics.has_errors() => ExitCode::SUCCESS,
        _ if super::interrupt::CANCEL.is_cancelled() => ExitCode::from(INTERRUPTED),
        _ => ExitCode::from(BAD_INPUT),
    }
}

fn run(
    arguments: &Env,
    store: &Rc<Store>,
    bar: &ProgressBar,
    diagnostics: &mut Diagnostics,
) -> Option<Summary> {
    let (disk, Env { cases, common, .. }) = (Disk::default(), arguments);
    let described = Described::read(store, &disk, &arguments.file, diagnostics)?;
    diagnostics.keep(check_consts(&cases.consts, &Vec::from_iter(described.consts())))?;
    if let Some((name, _)) = common.parameters.first() {
        return diagnostics.keep(Err(Diagnostic::error(format!("`-P {name}` sets no parameter"))));
    }
    let most_cases = cases.limit.unwrap_or(if arguments.count { MOST_COUNTED } else { MOST_CASES });
    let request = diagnostics.keep(described.request(
        cases.consts.iter(),
        cases.keep_isomorphic,
        most_cases,
    ))?;
    start_workers(arguments.jobs);
    let Some(path) = &arguments.output else {
        let cells = described.cells(&request, bar, diagnostics)?;
        return Some(Summary { counts: counts(&cells), dropped_isomorphic: false });
    };
    let target = described.target(&disk, &common.preprocessor, diagnostics)?;
    let include =
        target.path.as_ref().map(|path| std::fs::canonicalize(path).unwrap_or(path.clone()));
    let frame =
        diagnostics.keep(Frame::new(&target, include.as_deref(), &common.preprocessor.macros))?;
    let cells =
        described.cells(&request, bar, diagnostics).filter(|_| !diagnostics.has_errors())?;
    let total = cells.iter().map(|cell| cell.count).sum();
    diagnostics.keep(super::interrupt::listen(&super::interrupt::CANCEL))?;
    let stem = arguments.file.file_stem().filter(|_| arguments.file != Path::new("-"));
    let folder = diagnostics.keep(Folder::open(
        path,
        &stem.map_or("env".into(), |stem| stem.to_string_lossy()),
        total,
    ))?;
    show(bar, "{bar:30} {human_pos}/{human_len} environments, {elapsed}", total);
    let dropped_isomorphic = write(&cells, &frame, &folder, bar, diagnostics)?;
    diagnostics.keep(folder.commit())?;
    Some(Summary { counts: counts(&cells), dropped_isomorphic })
}

/// A line for each setting if there are several, and then the total.
fn counts(cells: &[Cell]) -> String {
    let lines = cells
        .iter()
        .filter(|_| cells.len() > 1)
        .map(|cell| format!("{}: {}\n", cell.world.setting(), cell.count));
    lines.chain([format!("{}\n", cells.iter().map(|cell| cell.count).sum::<u64>())]).collect()
}

/// Tells whether isomorphic graphs were dropped.
fn write(
    cells: &[Cell],
    frame: &Frame,
    folder: &Folder,
    bar: &ProgressBar,
    diagnostics: &mut Diagnostics,
) -> Option<bool> {
    let write_one = |case: &Case, composed: &Composed| {
        let name = folder.name(case.number);
        folder.write(&name, frame.promela(case, composed, None).as_bytes())?;
        Ok(Entry::new(case, composed, name).line())
    };
    let mut dropped_isomorphic = false;
    let list = |case: Case, line: String| {
        dropped_isomorphic |= case.dropped_isomorphic;
        bar.inc(1);
        folder.list(&line)
    };
    let coverage = each_case(cells, diagnostics, write_one, list)?;
    diagnostics.extend(coverage.warning(cells));
    Some(dropped_isomorphic)
}
