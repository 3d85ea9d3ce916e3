//! Each part of a report as one plain table, and that as CSV.

use serde_json::Value;

use super::{RunList, Survey};
use crate::survey::{Clustering, Overview, Test};

/// The headings are its first row.
pub type Sheet = Vec<Vec<String>>;

fn headed(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Sheet {
    [headings.iter().map(|heading| heading.to_string()).collect()].into_iter().chain(rows).collect()
}

/// A row for each cell, as a spreadsheet would take `1/3` for a date.
pub fn overview(overview: &Overview<'_>) -> Sheet {
    let fields = |tally| match serde_json::to_value(tally) {
        Ok(Value::Object(fields)) => fields,
        _ => Default::default(),
    };
    let factors = [overview.rows, overview.columns];
    let figures = fields(Default::default());
    let mut names = Vec::from_iter(factors.iter().flatten().map(|factor| factor.name.clone()));
    for figure in figures.keys() {
        names.push(if names.contains(figure) { format!("run.{figure}") } else { figure.clone() });
    }
    let rows = overview.cells.iter().map(|(&(row, column), &tally)| {
        let values = factors
            .iter()
            .zip([row, column])
            .filter_map(|(factor, index)| Some((*factor)?.values[index].clone()));
        values.chain(fields(tally).values().map(Value::to_string)).collect()
    });
    headed(&Vec::from_iter(names.iter().map(String::as_str)), rows)
}

fn tests(tests: &[Test<'_>]) -> Sheet {
    let row = |test: &Test<'_>| {
        let Test { factor, operator, value, right, holds, otherwise } = test;
        let operator = if *operator == "=" { "is" } else { "is not" };
        let counts = [*right, holds.runs, holds.fail, otherwise.runs, otherwise.fail];
        [*factor, operator, value]
            .map(String::from)
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .collect()
    };
    headed(
        &["factor", "operator", "value", "right", "runs", "fail", "other_runs", "other_fail"],
        tests.iter().map(row),
    )
}

pub fn listed(RunList { columns, runs, .. }: &RunList<'_>) -> Sheet {
    let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
    headed(
        &names,
        runs.iter().map(|run| columns.iter().map(|column| column.value(*run).into()).collect()),
    )
}

pub fn shared(factors: &[(String, String)]) -> String {
    Vec::from_iter(factors.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}

impl Survey<'_> {
    fn clusters(&self, clustering: &Clustering) -> Sheet {
        let rows = clustering.clusters.iter().zip(1..).map(|(cluster, number): (_, usize)| {
            let messages =
                cluster.messages.iter().map(|(message, count)| format!("{message} ({count})"));
            vec![
                number.to_string(),
                cluster.runs.len().to_string(),
                self.table.own("run").value(cluster.representative).into(),
                self.table.title(cluster.representative),
                cluster.events.join("; "),
                Vec::from_iter(messages).join("; "),
                shared(&cluster.shared),
            ]
        });
        headed(&["cluster", "size", "run", "representative", "events", "messages", "shared"], rows)
    }

    /// Of the first part.
    pub fn csv(&self) -> Vec<u8> {
        let sheet = (self.overview.as_ref().map(overview))
            .or_else(|| self.listed.as_ref().map(listed))
            .or_else(|| self.tests.as_deref().map(tests))
            .or_else(|| self.clustering.map(|clustering| self.clusters(clustering)));
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in sheet.unwrap_or_default() {
            // Writing to memory does not fail.
            let _ = writer.write_record(row.into_iter().map(inert));
        }
        writer.into_inner().unwrap_or_default()
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe stands in front.
fn inert(cell: String) -> String {
    let is_negative_number = cell.starts_with('-') && cell.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_negative_number { format!("'{cell}") } else { cell }
}
