//! The traces of other people's failing models are the runs that plain Spin shows.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::tally::Tally;
use crate::support::traces::compare;
use crate::support::{Folder, check_all, folder_from};

/// The models that Spin accepts, less those that are known to have no error.
fn candidates(corpus: &Path) -> Vec<PathBuf> {
    let table = fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let mut models = Vec::new();
    for row in table.lines().skip(1) {
        let cells = Vec::from_iter(row.split('\t'));
        if cells[1] == "accepts" && cells[4] != "0" {
            models.push(corpus.join(cells[0]));
        }
    }
    models
}

fn check(model: &Path, tally: &Tally) -> Result<(), String> {
    // A failure that takes long to find has no other kind of trace.
    let scratch = Folder::new();
    let (_, runs) = scratch.check(&[model.to_str().unwrap(), "--timeout", "3", "-j", "1"]);
    tally.add("failing models", runs.iter().any(|run| run["kept"].is_string()).into());
    for run in &runs {
        if run["notes"].to_string().contains("no time was left") {
            tally.note("incomplete");
        } else {
            compare(run, false, tally)?;
        }
    }
    Ok(())
}

#[test]
fn each_failing_model_has_the_steps_that_spin_shows() {
    let tally = Tally::default();
    check_all(&candidates(&folder_from("WEAVE_SHARED").join("corpus")), |model| {
        tally.note("models");
        check(model, &tally).map_err(|complaint| format!("{}: {complaint:.600}", model.display()))
    });
    tally.expect(&["traces", "steps"]);
}
