//! A report as one page. The runs go in as data, of which the script shows a part at a time.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::Survey;
use crate::report::page::page;
use crate::report::steps::{assignments, effects};
use crate::survey::Role;
use crate::trace::{Failed, Step};

/// Past this, the page leaves counterexamples to `weave replay`.
const MOST_BYTES_OF_STEPS: usize = 40 << 20;

#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    role: Role,
    values: &'a [String],
    lookup: &'a [u32],
    /// An index into the `cells` of the whole.
    cells: usize,
}

/// The run, its omitted steps, its steps, the start of its cycle, its blocked steps, its end, and its
/// failed step.
type Path = (usize, usize, Vec<usize>, Option<usize>, Vec<usize>, usize, Failed);

#[derive(Default, Serialize)]
struct Paths {
    paths: Vec<Path>,
    steps: Vec<Value>,
    ends: IndexSet<String>,
}

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    summary: Value,
    columns: Vec<Column<'a>>,
    cells: Vec<&'a [u32]>,
    #[serde(flatten)]
    paths: Paths,
}

fn step_json(step: &Step) -> Value {
    let message = step
        .transfer
        .as_ref()
        .map(|sent| (sent.is_send, format!("{} {}", sent.queue, sent.fields)));
    let place = format!("{}:{}", step.statement.file, step.statement.line);
    json!([
        step.pid,
        step.process,
        place,
        step.statement.text,
        step.is_advice,
        effects(step),
        message
    ])
}

impl Survey<'_> {
    /// Those of the representatives come first.
    fn paths(&self) -> Paths {
        let clusters = self.clustering.iter().flat_map(|clustering| &clustering.clusters);
        let runs: IndexSet<usize> = clusters
            .map(|cluster| cluster.representative)
            .chain(0..self.table.runs.len())
            .collect();
        let mut all = Paths::default();
        let mut places = rustc_hash::FxHashMap::default();
        let mut bytes = 0;
        for (run, path) in
            runs.into_iter().filter_map(|run| Some((run, self.table.runs[run].path.as_ref()?)))
        {
            let mut place = |id: &i64| {
                let step = self.table.steps.get(id)?;
                bytes += 5;
                Some(*places.entry(*id).or_insert_with(|| {
                    all.steps.push(step_json(step));
                    bytes += all.steps[all.steps.len() - 1].to_string().len();
                    all.steps.len() - 1
                }))
            };
            let [steps, blocked] =
                [&path.steps, &path.blocked].map(|ids| ids.iter().filter_map(&mut place).collect());
            let (end, is_new) = all.ends.insert_full(assignments(&path.values));
            bytes += if is_new { all.ends[end].len() } else { 0 };
            all.paths.push((run, path.omitted, steps, path.cycle_start, blocked, end, path.failed));
            if bytes > MOST_BYTES_OF_STEPS {
                break;
            }
        }
        all
    }

    /// `replay` is the command that shows a run, without its number.
    pub fn html(&self, replay: &str) -> String {
        let mut columns = Vec::new();
        let mut cells = Vec::new();
        for sharing in
            self.table.columns.chunk_by(|left, right| Arc::ptr_eq(&left.cells, &right.cells))
        {
            columns.extend(sharing.iter().map(|column| Column {
                name: &column.name,
                role: column.role,
                values: &column.values,
                lookup: &column.lookup,
                cells: cells.len(),
            }));
            cells.push(&*sharing[0].cells);
        }
        let axes = self.overview.as_ref().map(|overview| {
            [overview.rows, overview.columns].map(|axis| axis.map(|axis| &axis.name))
        });
        let clustering = self.clustering.map(|found| {
            let clusters = Vec::from_iter(found.clusters.iter().zip(1..).map(|cluster| self.cluster_json(cluster)));
            json!({ "basis": found.basis, "distinct": found.lists, "height": found.height, "tree": found.tree, "clusters": clusters })
        });
        let summary = json!({
            "title": self.title, "replay": replay, "warnings": self.gaps(), "axes": axes.unwrap_or_default(),
            "tests": self.tests, "clustering": clustering,
        });
        let scripts = [
            include_str!("../page/survey/data.js"),
            include_str!("../page/survey/overview.js"),
            include_str!("../page/survey/plots.js"),
            include_str!("../page/survey/clusters.js"),
            include_str!("../page/survey/runs.js"),
            include_str!("../page/survey/chart.js"),
            include_str!("../page/survey/main.js"),
        ];
        page(&self.title, &Data { summary, columns, cells, paths: self.paths() }, &scripts)
    }
}
