//! `weave env`.

use std::path::Path;
use std::rc::Rc;

use super::Status;
use super::args::Env;
use super::console::Console;
use crate::campaign::{Event, Events, Stage};
use crate::cancel::Cancel;
use crate::disk::{self, Disk};
use crate::environment::{Cell, DescriptionFile, Folder, Frame};
use crate::promela::Store;
use crate::source::{Diagnostic, Diagnostics};
use crate::suite::Cases;
use crate::{report, workers};

struct Summary {
    cells: Vec<Cell>,
    /// Whether a written case also stands for graphs that are isomorphic to its own.
    dropped_isomorphic: bool,
}

pub fn env(arguments: &Env, cancel: &Cancel) -> Status {
    let store = Rc::default();
    let console = Console::new(arguments.common.style);
    let mut diagnostics = Diagnostics::default();
    let summary = generate(arguments, &store, &console, cancel, &mut diagnostics);
    console.bar.finish_and_clear();
    console.messages(&store.sources, diagnostics.list().to_vec());
    let Some(summary) = summary else {
        return Status::BadInput;
    };
    // Standard output has only the counts, for programs to read.
    if summary.dropped_isomorphic {
        console.send(Event::Notice(report::DROPPED_ISOMORPHIC.into()));
    }
    if let Err(error) = disk::print(counts(&summary.cells)) {
        console.message(error);
        return Status::BadInput;
    }
    if diagnostics.has_errors() { Status::BadInput } else { Status::Success }
}

fn generate(
    arguments: &Env,
    store: &Rc<Store>,
    console: &Console,
    cancel: &Cancel,
    diagnostics: &mut Diagnostics,
) -> Option<Summary> {
    let disk = Disk::default();
    let options = &arguments.common.preprocessor;
    let file =
        DescriptionFile::read(store, &disk, &arguments.file, &|_| options.clone(), diagnostics)?;
    let mut cases = arguments.cases.plain();
    if arguments.count {
        cases.limit.get_or_insert(10 * Cases::USUAL_LIMIT);
    }
    diagnostics.keep(cases.check_names(&file.consts()))?;
    if let Some((name, _)) = arguments.common.parameters.first() {
        diagnostics.push(Diagnostic::error(format!("`-P {name}` sets no parameter")));
        return None;
    }
    let request = diagnostics.keep(cases.request(&file.consts(), &[]))?;
    workers::start(arguments.jobs);
    console.send(Event::Stage(Stage::FindingGraphs));
    let on_count = |count| console.bar.set_position(count);
    let Some(path) = &arguments.output else {
        let cells = file.cells(&request, on_count, cancel, diagnostics)?;
        return Some(Summary { cells, dropped_isomorphic: false });
    };

    let target = file.target(&disk, options, diagnostics)?;
    let include = target.path.clone().map(|path| std::fs::canonicalize(&path).unwrap_or(path));
    let frame = diagnostics.keep(Frame::new(&target, include.as_deref(), &options.macros))?;
    let cells = file.cells(&request, on_count, cancel, diagnostics)?;
    if diagnostics.has_errors() {
        return None;
    }
    let stem = arguments.file.file_stem().filter(|_| arguments.file != Path::new("-"));
    let stem = stem.map_or("env".into(), |stem| stem.to_string_lossy());
    let folder = diagnostics.keep(Folder::open(path, &stem, total(&cells)))?;
    console.start_bar("{bar:30} {human_pos}/{human_len} environments, {elapsed}", total(&cells));
    let on_case = || console.bar.inc(1);
    let dropped_isomorphic = folder.fill(&cells, &frame, on_case, cancel, diagnostics)?;
    Some(Summary { cells, dropped_isomorphic })
}

fn total(cells: &[Cell]) -> u64 {
    cells.iter().map(|cell| cell.count).sum()
}

/// A line for each setting if there are several, and then the total.
fn counts(cells: &[Cell]) -> String {
    let mut text = String::new();
    if cells.len() > 1 {
        for cell in cells {
            text += &format!("{}: {}\n", cell.world.setting(), cell.count);
        }
    }
    text + &format!("{}\n", total(cells))
}
