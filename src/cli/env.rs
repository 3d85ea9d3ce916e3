//! `weave env`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::args::Env;
use super::described::{Described, MOST_CASES, check_consts, show, start_workers};
use super::disk::Disk;
use super::folder::Folder;
use super::messages::Teller;
use super::{BAD_INPUT, INTERRUPTED, print};
use crate::environment::manifest::Entry;
use crate::environment::{self, Case, Cell, Coverage, Frame, Request};
use crate::promela::Store;
use crate::source::{Diagnostic, Diagnostics};
use crate::spin;

const MOST_COUNTED: u64 = 10 * MOST_CASES;

pub fn env(arguments: &Env) -> ExitCode {
    let (store, bar, mut diagnostics) =
        (Rc::default(), ProgressBar::new(0), Diagnostics::default());
    let counts = run(arguments, &store, &bar, &mut diagnostics);
    bar.finish_and_clear();
    Teller::new(&arguments.common, &bar).tell(&store.sources, diagnostics.list().to_vec());
    match counts.is_some_and(|counts| print(Ok(counts.into()))) {
        true if !diagnostics.has_errors() => ExitCode::SUCCESS,
        _ if spin::is_interrupted() => ExitCode::from(INTERRUPTED),
        _ => ExitCode::from(BAD_INPUT),
    }
}

/// Gives what is to be printed.
fn run(
    arguments: &Env,
    store: &Rc<Store>,
    bar: &ProgressBar,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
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
        return described.cells(&request, bar, diagnostics).map(|cells| counts(&cells));
    };
    let target = described.target(&disk, &common.preprocessor, diagnostics)?;
    let include =
        target.path.as_ref().map(|path| std::fs::canonicalize(path).unwrap_or(path.clone()));
    let frame =
        diagnostics.keep(Frame::new(&target, include.as_deref(), &common.preprocessor.macros))?;
    let cells =
        described.cells(&request, bar, diagnostics).filter(|_| !diagnostics.has_errors())?;
    let total = cells.iter().map(|cell| cell.count).sum();
    diagnostics.keep(
        ctrlc::set_handler(spin::interrupt).map_err(|error| Diagnostic::error(error.to_string())),
    )?;
    let stem = arguments.file.file_stem().filter(|_| arguments.file != Path::new("-"));
    let mut folder = diagnostics.keep(Folder::open(
        path,
        &stem.map_or("env".into(), |stem| stem.to_string_lossy()),
        total,
    ))?;
    show(bar, "{bar:30} {human_pos}/{human_len} environments, {elapsed}", total);
    write(&cells, &request, &frame, &mut folder, bar, diagnostics)?;
    diagnostics.keep(folder.commit())?;
    Some(counts(&cells))
}

/// A line for each setting if there are several, and then the total.
fn counts(cells: &[Cell]) -> String {
    let lines = cells
        .iter()
        .filter(|_| cells.len() > 1)
        .map(|cell| format!("{}: {}\n", cell.world.setting(), cell.count));
    lines.chain([format!("{}\n", cells.iter().map(|cell| cell.count).sum::<u64>())]).collect()
}

fn write(
    cells: &[Cell],
    request: &Request,
    frame: &Frame,
    folder: &mut Folder,
    bar: &ProgressBar,
    diagnostics: &mut Diagnostics,
) -> Option<()> {
    let mut coverage = Coverage::default();
    let mut write_batch = |cases: Vec<Case>| {
        let write_one = |case: &Case| {
            let (composed, name) = (case.compose()?, folder.name(case.number));
            folder.write(&name, frame.promela(case, &composed, None).as_bytes())?;
            let doubt = composed.doubt(&case.world, &case.graph);
            Ok((Entry::new(case, &composed, name).line(), doubt, Coverage::of(&composed)))
        };
        for written in cases.par_iter().map(write_one).collect::<Vec<_>>() {
            let (line, doubt, covered) = diagnostics.keep(written)?;
            coverage.add(covered);
            diagnostics.extend(doubt);
            diagnostics.keep(
                folder.manifest.write_all(line.as_bytes()).map_err(|error| folder.failure(&error)),
            )?;
        }
        bar.inc(cases.len() as u64);
        (!spin::is_interrupted()).then_some(())
    };
    let is_whole = environment::each_batch(cells, request, |cases| write_batch(cases).is_some());
    diagnostics.keep(is_whole)?.then(|| diagnostics.extend(coverage.warning(cells)))
}
