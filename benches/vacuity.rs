//! What the warnings on a pass cost, and which ones the corpus gets. `docs/measurements.md` explains the method.
//!
//! Arguments choose among `time` and `warnings`. Both need `WEAVE_SHARED`.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use support::{median, spread};

/// A goal that accepts each kind of warning gets no notes in pan, and no further search.
const ACCEPTING: &str = "accept initial-state, unmet-premise, unused-part, unused-advice, \
    unreached-assertion, lost-bits, no-progress-label";
/// The searches here cannot get this one, so this goal has the defaults.
const USUAL: &str = "accept no-progress-label";
/// Its formula has a part that never matters, so the further searches use all their states.
const LARGE: &str = "byte count[3]; bool asked, answered;
active [3] proctype P() { end: do :: atomic { count[_pid] < 170 -> count[_pid] = count[_pid] + 1 + asked } od }
active proctype S() { end: count[0] + count[1] > 400 -> asked = true; answered = true }
ltl served { [] (asked -> <> answered) }
";

struct Bench {
    scratch: tempfile::TempDir,
    corpus: PathBuf,
}

impl Bench {
    /// Gives the runs of a check, and its seconds.
    fn check(&self, model: &Path, goal: &str, seconds: u32) -> (Vec<Value>, f64) {
        fs::write(self.scratch.path().join("goal.asp"), goal).unwrap();
        let mut weave = Command::new(env!("CARGO_BIN_EXE_weave"));
        weave.args([
            "check",
            "--json",
            "--no-cache",
            "-j1",
            &format!("--timeout={seconds}"),
            "goal.asp",
        ]);
        weave.arg(model).current_dir(self.scratch.path()).env("WEAVE_CACHE", self.scratch.path());
        let start = Instant::now();
        let output = weave.output().unwrap();
        let lines = String::from_utf8_lossy(&output.stdout);
        let runs = lines.lines().map(|line| serde_json::from_str(line).unwrap());
        (runs.collect(), start.elapsed().as_secs_f64())
    }

    /// The time of the defaults as a share of that without any warning, in each of some turns.
    fn ratios(&self, model: &Path, turns: usize) -> Vec<f64> {
        let turn = |number: usize| {
            let mut goals = [USUAL, ACCEPTING];
            goals.rotate_left(number % 2);
            let mut times = goals.map(|goal| self.check(model, goal, 600).1);
            times.rotate_left(number % 2);
            times[0] / times[1]
        };
        (0..turns).map(turn).collect()
    }

    /// Each model that Spin accepts, with the runs that it gets in a second each.
    fn corpus_runs(&self) -> Vec<(PathBuf, Vec<Value>)> {
        let manifest = fs::read_to_string(self.corpus.join("MANIFEST.tsv")).unwrap();
        let names = manifest.lines().filter_map(|row| Some(row.split_once("\taccepts\t")?.0));
        let models = names.map(|name| self.corpus.join(name));
        models.map(|model| (model.clone(), self.check(&model, USUAL, 1).0)).collect()
    }

    fn time(&self, checked: &[(PathBuf, Vec<Value>)]) {
        let mut all = Vec::new();
        let mut with_formula = Vec::new();
        for (model, runs) in checked {
            if !runs.is_empty() && runs.iter().all(|run| run["verdict"] == "pass") {
                let ratio = median(self.ratios(model, 3));
                all.push(ratio);
                if runs.iter().any(|run| !run["claim"].is_null()) {
                    with_formula.push(ratio);
                }
            }
        }
        println!("{} passing models: {}", all.len(), spread(all.into_iter()));
        println!(
            "the {} of them with a claim: {}",
            with_formula.len(),
            spread(with_formula.into_iter())
        );
        let large = self.scratch.path().join("large.pml");
        fs::write(&large, LARGE).unwrap();
        println!(
            "5 million states, with a formula: {}",
            spread(self.ratios(&large, 5).into_iter())
        );
    }

    fn warnings(&self, checked: &[(PathBuf, Vec<Value>)]) {
        let mut counts = BTreeMap::<String, usize>::new();
        for run in checked.iter().flat_map(|(_, runs)| runs).filter(|run| run["verdict"] == "pass")
        {
            *counts.entry("passes".into()).or_default() += 1;
            if run["unchecked"].to_string().contains("left out") {
                *counts.entry("passes that lack a further search".into()).or_default() += 1;
            }
            for warning in run["warnings"].as_array().unwrap() {
                let [file, message, kind] =
                    ["file", "message", "kind"].map(|name| warning[name].as_str().unwrap());
                println!("{file}:{}: {message}", warning["line"]);
                *counts.entry(kind.into()).or_default() += 1;
            }
        }
        println!("{counts:?}");
    }
}

fn main() {
    let shared =
        fs::canonicalize(std::env::var("WEAVE_SHARED").expect("set WEAVE_SHARED")).unwrap();
    let bench = Bench { scratch: tempfile::tempdir().unwrap(), corpus: shared.join("corpus") };
    let parts = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|own| own == part);
    let checked = bench.corpus_runs();
    if is_wanted("warnings") {
        bench.warnings(&checked);
    }
    if is_wanted("time") {
        bench.time(&checked);
    }
}
