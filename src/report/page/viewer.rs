//! The data of the viewer of a run, which all pages share. `viewer/data.js` describes it for the scripts.
//!
//! Long runs repeat their steps, and the runs of a campaign share most of theirs. So the [`Library`] has each
//! step, statement and file once, and a run is a list of indices.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;

use crate::inspect::Changes;
use crate::report::cause::{Remark, remarks};
use crate::report::chart::deliveries;
use crate::report::counted;
use crate::report::steps::{assignments, effects};
use crate::trace::{Failed, Statement, Step, Trace};

pub const SCRIPTS: &str = concat!(
    include_str!("viewer/data.js"),
    include_str!("viewer/scroller.js"),
    include_str!("viewer/steps.js"),
    include_str!("viewer/chart.js"),
    include_str!("viewer/source.js"),
    include_str!("viewer/variables.js"),
    include_str!("viewer/viewer.js"),
);
/// Past this, a page has only those lines of a file that its steps are on.
const MOST_BYTES_OF_SOURCE: usize = 16 << 20;

/// It gives the text of a file by its name, if that has the given digest.
pub type SourceOf<'a> = &'a dyn Fn(&str, Option<&str>) -> Option<String>;

type Table<T> = IndexSet<T, FxBuildHasher>;
/// Each is the index of a name, and its new value.
type Writes = Vec<(usize, Option<String>)>;

#[derive(Serialize)]
struct File {
    name: String,
    text: Option<String>,
    /// Without its text, this has the statements of the steps by their lines.
    known: BTreeMap<u32, String>,
}

#[derive(Serialize)]
pub struct Library<'a> {
    #[serde(skip)]
    source_of: SourceOf<'a>,
    #[serde(skip)]
    source_bytes: usize,
    /// This is about how much the steps add to the page.
    #[serde(skip)]
    pub step_bytes: usize,
    #[serde(serialize_with = "only_values")]
    files: IndexMap<(String, Option<String>), File>,
    /// Each has its pid and its name.
    processes: Table<(u32, String)>,
    names: Table<String>,
    /// Each has its process, its file, its line, its text, and whether it is advice.
    statements: Table<(usize, usize, u32, String, bool)>,
    /// Each has its statement, its effects in words, and what it writes.
    steps: Table<(usize, String, Writes)>,
}

fn only_values<K, V: Serialize, S: serde::Serializer>(
    map: &IndexMap<K, V>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(map.values())
}

#[derive(Serialize)]
pub struct ViewedRun {
    omitted: usize,
    steps: Vec<usize>,
    blocked: Vec<usize>,
    cycle_start: Option<usize>,
    failed: Option<usize>,
    /// Each has the indices of a send and of its receive.
    arrows: Vec<(usize, usize)>,
    remarks: Vec<Remark>,
    /// Without these, only the variables that the steps write are known.
    initial: Option<Writes>,
    end: String,
}

/// A step in words.
pub struct Row<'a> {
    pub pid: u32,
    pub process: String,
    pub statement: &'a Statement,
    pub digest: Option<&'a str>,
    pub is_advice: bool,
    pub effects: String,
}

/// What a cycle comes to for a run of `length` steps, if it starts after `start` of them.
pub fn cycle_sentence(start: usize, length: usize) -> String {
    match length.saturating_sub(start) {
        0 => "the run ends, and its last state repeats for ever".into(),
        1 => format!("step {length} repeats for ever"),
        _ => format!("steps {} to {length} repeat for ever", start + 1),
    }
}

impl<'a> Library<'a> {
    pub fn new(source_of: SourceOf<'a>) -> Self {
        let (files, processes, names, statements, steps) = Default::default();
        Self {
            source_of,
            source_bytes: 0,
            step_bytes: 0,
            files,
            processes,
            names,
            statements,
            steps,
        }
    }

    fn file(&mut self, statement: &Statement, digest: Option<&str>) -> usize {
        let entry = self.files.entry((statement.file.clone(), digest.map(str::to_owned)));
        let index = entry.index();
        let file = entry.or_insert_with(|| {
            let has_room = self.source_bytes < MOST_BYTES_OF_SOURCE;
            let text = has_room.then(|| (self.source_of)(&statement.file, digest)).flatten();
            self.source_bytes += text.as_ref().map_or(0, String::len);
            File { name: statement.file.clone(), text, known: BTreeMap::new() }
        });
        if file.text.is_none() {
            file.known.entry(statement.line).or_insert_with(|| statement.text.clone());
        }
        index
    }

    fn writes(&mut self, changes: &Changes) -> Writes {
        let write = |(name, value): &(String, Option<String>)| {
            let known = self.names.get_index_of(name);
            (known.unwrap_or_else(|| self.names.insert_full(name.clone()).0), value.clone())
        };
        changes.iter().map(write).collect()
    }

    /// Gives the index of the step.
    pub fn add(&mut self, row: Row<'_>, changes: &Changes) -> usize {
        let Row { pid, process, statement, digest, is_advice, effects } = row;
        let (process, _) = self.processes.insert_full((pid, process));
        let file = self.file(statement, digest);
        let (place, is_new) = self.statements.insert_full((
            process,
            file,
            statement.line,
            statement.text.clone(),
            is_advice,
        ));
        self.step_bytes += if is_new { statement.text.len() } else { 0 };
        let bytes = 2 * effects.len() + 10;
        let writes = self.writes(changes);
        let (index, is_new) = self.steps.insert_full((place, effects, writes));
        self.step_bytes += 5 + if is_new { bytes } else { 0 };
        index
    }

    /// `step_of` gives the steps of the trace. `changes` are those of [`crate::inspect::Inspector::changes`].
    pub fn run<'s, S>(
        &mut self,
        trace: &'s Trace<S>,
        step_of: &dyn Fn(&'s S) -> Option<&'s Step>,
        search: &str,
        changes: Option<&[Changes]>,
    ) -> ViewedRun {
        let [taken, blocked] = [&trace.steps, &trace.blocked]
            .map(|own| Vec::from_iter(own.iter().filter_map(step_of)));
        let globals = FxHashSet::from_iter(trace.values.iter().map(|(name, _)| name));
        let mut add = |step: &Step, known: Option<&Changes>| {
            let digest =
                trace.provenance.as_ref().and_then(|own| own.digests.get(&step.statement.file));
            let row = Row {
                pid: step.pid,
                process: step.process_name(),
                statement: &step.statement,
                digest: digest.map(String::as_str),
                is_advice: step.is_advice,
                effects: effects(step),
            };
            match known {
                Some(changes) => self.add(row, changes),
                None => self.add(row, &own_changes(step, &globals)),
            }
        };
        let mut steps = Vec::new();
        for (index, step) in taken.iter().enumerate() {
            steps.push(add(step, changes.and_then(|all| all.get(index + 1))));
        }
        let blocked = blocked.iter().map(|step| add(step, None)).collect();
        let end = assignments(&trace.values);
        self.step_bytes += end.len();
        ViewedRun {
            omitted: trace.omitted,
            steps,
            blocked,
            cycle_start: trace.cycle_start,
            failed: if let Failed::Step(index) = trace.failed { Some(index) } else { None },
            arrows: deliveries(taken.into_iter()),
            remarks: all_remarks(trace, search),
            initial: changes.and_then(<[_]>::first).map(|initial| self.writes(initial)),
            end,
        }
    }
}

/// A step does not say which of its variables are local, but the end of its trace names all globals.
fn own_changes(step: &Step, globals: &FxHashSet<&String>) -> Changes {
    let change = |(name, value): &(String, String)| {
        let is_global = globals.contains(name);
        let name = if is_global { name.clone() } else { format!("{}:{name}", step.process_name()) };
        (name, Some(value.clone()))
    };
    step.changes.iter().map(change).collect()
}

fn all_remarks<S>(trace: &Trace<S>, search: &str) -> Vec<Remark> {
    let mut all = remarks(&trace.cause, search);
    // Releases up to 0.4.0 did not store a cause.
    if let Some(start) = trace.cycle_start.filter(|_| trace.cause.cycle.is_none()) {
        let text = cycle_sentence(trace.omitted + start, trace.omitted + trace.steps.len());
        all.push(Remark { text, step: None });
    }
    if trace.omitted > 0 {
        let text = format!("the first {} are left out here", counted(trace.omitted, "step"));
        all.push(Remark { text, step: None });
    }
    all
}
