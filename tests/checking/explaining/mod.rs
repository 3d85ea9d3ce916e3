//! What is said of a failure, held to the state graph on generated models.

mod causes;
mod graph;
mod runs;

use std::path::Path;

use crate::support::generate::Generator;
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, concurrent, seeds};
use graph::Graph;
use serde_json::Value;

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The folder and the record of the failure of a run.
fn record_of(run: &Value) -> Option<(String, Value)> {
    let kept = run["kept"].as_str()?;
    let record = std::fs::read(Path::new(kept).join("run.json")).unwrap();
    Some((kept.to_owned(), serde_json::from_slice(&record).unwrap()))
}

/// Has `check` look at two models of each seed, as far as they have a graph.
fn for_each_model(
    count: u64,
    check: impl Fn(&Folder, &Graph, &Tally) -> Result<(), String> + Sync,
) -> Tally {
    let tally = Tally::default();
    check_all(&seeds(count), |&seed| {
        // The generator's own assertions hardly ever fail.
        let structured = Generator::new(seed, None).model().replace("n = 1 - n", "assert(a == b)");
        for model in [structured, concurrent::case(seed).model] {
            let folder = Folder::with(&model, "");
            // Spin's replay does not run embedded C.
            let Some(graph) = Graph::of(&folder).filter(|_| !model.contains("c_code")) else {
                tally.note("models without a graph");
                continue;
            };
            tally.note("models");
            check(&folder, &graph, &tally)
                .map_err(|complaint| format!("seed {seed}: {complaint}\n{model}"))?;
        }
        Ok(())
    });
    tally
}
