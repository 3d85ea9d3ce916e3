//! `weave check` and `weave graph` find what plain Spin finds.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::models::{Model, check_accepted, check_each, corpus, in_manifest};
use crate::support::spin::{Exploration, Verifier};
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, folder_from, require};

/// The models for which a search with reduction stores more states than plain Spin's. Each has the
/// words of the note that justifies it.
const MORE_STATES: &[(&str, &str)] = &[("spin/LTL/pftp.pml", "despite `xr` or `xs`")];

fn safety_run(path: &str) -> Value {
    Folder::with("", "search safety claim none").check(&[path, "goal.asp"]).1.remove(0)
}

/// Whether the model has a construct for which `docs/checking.md` says that the reduction is turned off.
fn may_rule_out_reduction(model: &Model) -> bool {
    let tree = model.weave(&["xml"], &[]).ok().stdout;
    let constructs = ["<provided", "<remote", "\"_pid\"", "\"_nr_pr\"", "<xr", "<xs"];
    constructs.iter().any(|construct| tree.contains(construct))
}

#[test]
fn weave_check_passes_what_spin_passes_with_no_more_states() {
    let models = in_manifest();
    let tally = Tally::default();
    check_each(models.iter().filter(|model| model.figures.is_some()), |model| {
        let spins_states = model.figures.unwrap().states;
        let run = safety_run(model.path.to_str().unwrap());
        require(run["verdict"] == "pass", || run.to_string())?;
        let notes = run["notes"].to_string();
        let has_grown = run["states"].as_u64().unwrap() > spins_states;
        let listed = MORE_STATES.iter().find(|(path, _)| model.path == corpus().join(path));
        let (class, holds) = if let Some((_, cause)) = listed {
            ("in MORE_STATES", has_grown && notes.contains(cause))
        } else if run["reduction"] == false && !notes.contains("reduction was turned off") {
            ("without reduction", may_rule_out_reduction(model))
        } else {
            ("with no more states", !has_grown)
        };
        tally.note(class);
        require(holds, || format!("it counts as {class}, and Spin stores {spins_states}: {run}"))
    });
    tally.expect(&["with no more states"]);
    assert_eq!(tally.count("in MORE_STATES"), MORE_STATES.len(), "a listed model is gone");
}

#[test]
fn simplifying_keeps_each_verdict_and_adds_no_states() {
    let run = |path: &str, when: &str| {
        let folder = Folder::with("", "search safety claim none");
        folder.check(&[path, "goal.asp", "-j1", "--simplify", when]).1.remove(0)
    };
    let tally = Tally::default();
    check_each(in_manifest().iter().filter(|model| model.figures.is_some()), |model| {
        let path = model.path.to_str().unwrap();
        let simplified = run(path, "always");
        let states = |run: &Value| run["states"].as_f64().unwrap();
        require(simplified["verdict"] == "pass", || simplified.to_string())?;
        let is_refused = simplified["notes"].to_string().contains("not simplified");
        require(is_refused == model.has_embedded_c(), || simplified.to_string())?;
        if states(&simplified) <= model.figures.unwrap().states as f64 {
            tally.note("with no more states than plain Spin");
            return Ok(());
        }
        tally.note("with more");
        require(states(&simplified) <= 1.1 * states(&run(path, "never")), || simplified.to_string())
    });
    check_all(&failing_models(), |(path, error)| {
        let run = run(path.to_str().unwrap(), "always");
        require(run["verdict"] == "fail" && run["kept"].is_string(), || {
            format!("Spin says {error}: {run}")
        })
    });
    tally.expect(&["with no more states than plain Spin"]);
}

/// The models that the corpus lists as failing, with Spin's first error in each.
fn failing_models() -> Vec<(PathBuf, String)> {
    let sources = fs::read_to_string(corpus().join("SOURCES.md")).unwrap();
    let (_, table) = sources.split_once("stops at an error").unwrap();
    let mut models = Vec::new();
    for row in table.lines() {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        if let ["", path, error, ""] = cells[..]
            && path.contains('/')
        {
            models.push((corpus().join(path), error.to_owned()));
        }
    }
    models
}

#[test]
fn weave_check_fails_what_spin_fails() {
    check_all(&failing_models(), |(path, error)| {
        let run = safety_run(path.to_str().unwrap());
        require(run["verdict"] == "fail" && run["kept"].is_string(), || {
            format!("Spin says {error}: {run}")
        })
    });
}

#[test]
fn weave_check_steps_around_the_reported_traps() {
    let reports = folder_from("WEAVE_SHARED").join("reports");
    for (name, goal, expected) in [
        ("01-line-comments", "after : assign() {# skip #}", "pass"),
        ("02-two words", "search safety", "assertion"),
        ("03-c-keyword", "search safety", "pass"),
        ("04-inline-array", "require : assign(\"slots\")", "spin"),
        ("05-end-label", "before : do() || receive() {# skip #}", "pass"),
        (
            "06-progress-label",
            "search non-progress\natomic after : assign(\"tick\") {# assert(true) #}",
            "pass",
        ),
        ("07-depth-limit", "expect pass", "assertion"),
        ("08-weak-fairness", "expect pass", "acceptance-cycle"),
        ("09-pid-order", "expect pass", "assertion"),
    ] {
        let model = reports.join(format!("{name}.pml"));
        let (_, runs) = Folder::with("", goal).check(&[model.to_str().unwrap(), "goal.asp"]);
        let reason = runs.iter().find_map(|run| run["reason"].as_str());
        assert_eq!(reason.or(runs[0]["verdict"].as_str()), Some(expected), "{name}");
    }
}

fn drawing(model: &Model, flags: &[&str]) -> Result<Value, String> {
    let run = model.weave(&["graph", "--format=json"], flags);
    if run.status == Some(0) { Ok(run.json_lines().remove(0)) } else { Err(run.stderr) }
}

/// Draws each process of `graph`, and returns the patterns that apply to any drawing.
fn patterns_of(model: &Model, graph: Value) -> Result<BTreeSet<String>, String> {
    let edges = graph["edges"].as_array().unwrap();
    let steps = edges.iter().flat_map(|edge| edge["steps"].as_array().unwrap());
    let processes: BTreeSet<&str> = steps.filter_map(|step| step["process"].as_str()).collect();
    let mut drawings = Vec::new();
    for process in processes {
        drawings.push(drawing(model, &["--process", process])?);
    }
    drawings.push(graph);
    let patterns = drawings.iter().flat_map(|drawing| drawing["patterns"].as_array().unwrap());
    Ok(patterns.map(|pattern| pattern.as_str().unwrap().to_owned()).collect())
}

/// The models for which Spin writes a `pan.c` that does not compile, with the compiler's words.
const WITHOUT_PAN: &[(&str, &str)] = &[
    // Spin uses the type of a channel that it never declares.
    ("spins/case_studies/fluke/src/test/core/cond.pr", "'Q1' undeclared"),
    // A variable has the name of a keyword of C.
    ("reports/03-c-keyword.pml", "identifier expected"),
];

#[test]
fn state_graphs_are_spins_own() {
    const MOST_STATES: usize = 20_000;
    let tally = Tally::default();
    check_accepted(|model| {
        if model.has_embedded_c() {
            tally.note("with embedded C");
            return Ok(());
        }
        let verifier = Verifier::generate(model.weave(&[], &[]).ok().bytes)?;
        if let Some((_, error)) = WITHOUT_PAN.iter().find(|(end, _)| model.path.ends_with(end)) {
            tally.note("in WITHOUT_PAN");
            let found = verifier.explore(MOST_STATES);
            let is_as_listed = found.as_ref().is_err_and(|printed| printed.contains(error));
            return require(is_as_listed, || format!("it is in WITHOUT_PAN, but gives {found:?}"));
        }
        let exploration = if model.figures.is_some_and(|known| known.states > MOST_STATES as u64) {
            Exploration::TooLarge
        } else {
            verifier.explore(MOST_STATES)?
        };
        match exploration {
            Exploration::TooLarge => tally.note("too large"),
            Exploration::Refused => tally.note("refused by pan"),
            Exploration::Stopped => tally.note("with an error that pan cannot pass"),
            Exploration::Whole { states, transitions } => {
                tally.note("compared");
                let graph = drawing(model, &[])?;
                let found = [&graph["states"], &graph["transitions"]];
                let expected = [states, transitions];
                require(found == expected, || format!("{found:?}, not {expected:?}"))?;
                for pattern in patterns_of(model, graph)? {
                    tally.note(&pattern);
                }
            }
        }
        Ok(())
    });
    tally.expect(&["compared"]);
}
