//! A report as one page. The runs go in as data, of which the script shows a part at a time.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::Survey;
use crate::report::page::page;
use crate::report::page::viewer::{self, Library, SourceOf, ViewedRun};
use crate::results::database::Aside;
use crate::survey::{self, Role, Status, SurveyedRun};

/// Past this, the page leaves counterexamples to `weave replay`.
const MOST_BYTES_OF_STEPS: usize = 40 << 20;
/// These are what a run can come to. Each has its own colour, and only the first is green.
const STANDINGS: [&str; 9] = [
    "pass",
    "fail",
    "survived",
    "unexpected pass",
    "incomplete",
    "error",
    "missing",
    "outdated",
    "expected failure",
];

#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    role: Role,
    values: &'a [String],
    lookup: &'a [u32],
    /// An index into the `cells` of the whole.
    cells: usize,
}

/// What a terminal says of a run beside its message. The texts are indices into the `texts` of the whole.
#[derive(Serialize)]
struct Notes {
    run: usize,
    notes: Vec<usize>,
    diff: Option<usize>,
}

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    summary: Value,
    columns: Vec<Column<'a>>,
    cells: Vec<&'a [u32]>,
    library: Library<'a>,
    /// Each has its run.
    paths: Vec<(usize, ViewedRun)>,
    notes: Vec<Notes>,
    texts: IndexSet<String>,
}

fn standing(run: &SurveyedRun, is_variant: bool) -> &'static str {
    match run.status {
        Status::Missing => "missing",
        _ if run.is_outdated => "outdated",
        Status::Pass if run.is_expected => "pass",
        Status::Pass if is_variant => "survived",
        Status::Pass => "unexpected pass",
        Status::Fail if run.is_expected => "expected failure",
        Status::Fail => "fail",
        Status::Incomplete => "incomplete",
        Status::Error => "error",
    }
}

impl Survey<'_> {
    fn standings(&self) -> survey::Column {
        let variants = self.table.own("variant");
        let cell = |(index, run): (usize, &SurveyedRun)| {
            let word = standing(run, !variants.value(index).is_empty());
            STANDINGS.iter().take_while(|own| **own != word).count() as u32
        };
        let name = if self.table.column("standing").is_ok() { "run.standing" } else { "standing" };
        let cells = self.table.runs.iter().enumerate().map(cell).collect();
        survey::Column::new(name.into(), Role::Result, cells, &STANDINGS)
    }

    /// Those of the representatives come first.
    fn paths(&self, library: &mut Library<'_>) -> Vec<(usize, ViewedRun)> {
        let clusters = self.clustering.iter().flat_map(|clustering| &clustering.clusters);
        let first = clusters.map(|cluster| cluster.representative);
        let searches = self.table.own("search");
        let mut paths = Vec::new();
        for run in IndexSet::<usize>::from_iter(first.chain(0..self.table.runs.len())) {
            let Some(path) = &self.table.runs[run].path else { continue };
            let search = searches.value(run).split(' ').next().unwrap_or_default();
            paths.push((run, library.run(path, &|id| self.table.steps.get(id), search, None)));
            if library.step_bytes > MOST_BYTES_OF_STEPS {
                break;
            }
        }
        paths
    }

    fn notes(&self, replay: &str, texts: &mut IndexSet<String>) -> Vec<Notes> {
        let mut all = Vec::new();
        for (run, entry) in self.table.runs.iter().enumerate() {
            let Some((id, aside)) = entry.id.and_then(|id| self.table.asides.get_key_value(&id))
            else {
                continue;
            };
            let Aside { notes, diff, others } = aside;
            let mut notes = notes.clone();
            for (other, number) in others.iter().zip(2..) {
                let place =
                    other.place.as_ref().map(|place| format!("{}:{}: ", place.file, place.line));
                let (place, message) = (place.unwrap_or_default(), &other.message);
                notes.push(format!(
                    "failure {number}: {place}{message}; `{replay} {id}.{number}` shows it"
                ));
            }
            let mut index = |text: String| texts.insert_full(text).0;
            let notes = notes.into_iter().map(&mut index).collect();
            all.push(Notes { run, notes, diff: diff.clone().map(index) });
        }
        all
    }

    /// `replay` is the command that shows a run, without its number.
    pub fn html(&self, replay: &str, source_of: SourceOf<'_>) -> String {
        let standings = [self.standings()];
        let sharing_cells =
            self.table.columns.chunk_by(|left, right| Arc::ptr_eq(&left.cells, &right.cells));
        let mut columns = Vec::new();
        let mut cells = Vec::new();
        for sharing in sharing_cells.chain([&standings[..]]) {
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
            let clusters = found.clusters.iter().zip(1..).map(|cluster| self.cluster_json(cluster));
            json!({
                "basis": found.basis, "distinct": found.lists, "height": found.height,
                "tree": found.tree, "clusters": Vec::from_iter(clusters),
            })
        });
        let summary = json!({
            "title": self.title, "replay": replay, "warnings": self.gaps(), "standings": STANDINGS,
            "axes": axes.unwrap_or_default(), "tests": self.tests, "clustering": clustering,
        });
        let mut library = Library::new(source_of);
        let paths = self.paths(&mut library);
        let mut texts = IndexSet::new();
        let notes = self.notes(replay, &mut texts);
        let scripts = [
            viewer::SCRIPTS,
            include_str!("../page/survey/data.js"),
            include_str!("../page/survey/overview.js"),
            include_str!("../page/survey/plots.js"),
            include_str!("../page/survey/clusters.js"),
            include_str!("../page/survey/runs.js"),
            include_str!("../page/survey/main.js"),
        ];
        page(&self.title, &Data { summary, columns, cells, library, paths, notes, texts }, &scripts)
    }
}
