//! A report as one JSON object.

use serde_json::{Map, Value, json};

use super::{RunList, Survey};
use crate::survey::{Cluster, Clustering, Column, Overview, Role};

const TEXTS: [&str; 3] = ["file", "message", "statement"];

/// Factors are always text, as their columns may mix numbers and words.
fn value(column: &Column, text: &str) -> Value {
    let is_figure =
        column.role == Role::Result && !TEXTS.contains(&column.name.trim_start_matches("run."));
    match text.parse().ok().filter(|_| is_figure) {
        Some(number) => Value::Number(number),
        None => Some(text).filter(|text| !text.is_empty()).into(),
    }
}

fn overview(Overview { rows, columns, cells }: &Overview<'_>) -> Value {
    let cells = cells.iter().map(|(&(row, column), tally)| {
        let [row, column] = [(rows, row), (columns, column)]
            .map(|(factor, index)| factor.map(|factor| value(factor, &factor.values[index])));
        let mut cell = json!({ "row": row, "column": column });
        if let (Value::Object(cell), Value::Object(counts)) = (&mut cell, json!(tally)) {
            cell.extend(counts);
        }
        cell
    });
    let [rows, columns] = [rows, columns].map(|factor| factor.map(|factor| &factor.name));
    json!({ "rows": rows, "columns": columns, "cells": Vec::from_iter(cells) })
}

fn listed(RunList { columns, runs, .. }: &RunList<'_>) -> Value {
    let object = |run: &usize| {
        Value::from_iter(
            columns.iter().map(|column| (column.name.clone(), value(column, column.value(*run)))),
        )
    };
    runs.iter().map(object).collect()
}

impl Survey<'_> {
    pub(super) fn cluster_json(&self, (cluster, number): (&Cluster, usize)) -> Value {
        let messages = cluster
            .messages
            .iter()
            .map(|(message, count)| json!({ "message": message, "count": count }));
        json!({
            "cluster": number, "size": cluster.runs.len(),
            "representative": self.table.runs[cluster.representative].id,
            "title": self.table.title(cluster.representative),
            "events": cluster.events, "messages": Vec::from_iter(messages),
            "shared": Value::from_iter(cluster.shared.iter().cloned()),
        })
    }

    fn clustering_json(&self, clustering: &Clustering) -> Value {
        let id = |run: usize| self.table.runs[run].id;
        let clusters = clustering.clusters.iter().zip(1..).map(|(cluster, number)| {
            let mut object = self.cluster_json((cluster, number));
            object["runs"] = cluster.runs.iter().map(|run| id(*run)).collect();
            object
        });
        let joins = clustering
            .joins
            .iter()
            .map(|join| json!([id(join.kept), id(join.absorbed), join.height]));
        json!({
            "basis": clustering.basis, "distinct": clustering.lists, "height": clustering.height,
            "clusters": Vec::from_iter(clusters), "tree": clustering.tree, "joins": Vec::from_iter(joins),
        })
    }

    pub fn json(&self) -> String {
        let parts = [
            ("totals", Some(json!(self.totals))),
            ("warnings", Some(json!(self.gaps()))),
            ("changed", Some(json!(self.table.changed))),
            ("overview", self.overview.as_ref().map(overview)),
            ("factors", self.tests.as_ref().map(|tests| json!(tests))),
            ("clustering", self.clustering.map(|clustering| self.clustering_json(clustering))),
            ("cases", self.listed.as_ref().map(listed)),
        ];
        let object: Map<_, _> =
            parts.into_iter().filter_map(|(name, part)| Some((name.to_owned(), part?))).collect();
        format!("{}\n", Value::Object(object))
    }
}
