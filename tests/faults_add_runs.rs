//! A fault only adds runs: what fails without it fails with it. Spin judges, with its optimisations
//! and its reduction off.
//!
//! `WEAVE_SEEDS=0..2000` makes this a long run.

mod support;

use std::collections::BTreeMap;
use std::sync::Mutex;

use support::protocols::{Checked, protocols};
use support::{Folder, check_all, require, seeds};

const FAULTS: [&str; 5] = [
    "import lossy",
    "import crash",
    "import corrupting(channel = \"q\", message = \"($arg(1) + 1) % 3\")",
    "import duplicating(channel = \"q\")",
    "import reordering(channel = \"q\")",
];

#[derive(Clone, Copy, Debug)]
struct Search {
    checked: Checked,
    is_fair: bool,
}

const SEARCHES: [Search; 10] = [
    Search { checked: Checked::Assertions, is_fair: false },
    Search { checked: Checked::Deadlocks, is_fair: false },
    Search { checked: Checked::Formula, is_fair: false },
    Search { checked: Checked::ProgressLabels, is_fair: false },
    Search { checked: Checked::Assertions, is_fair: false },
    Search { checked: Checked::Deadlocks, is_fair: false },
    Search { checked: Checked::Formula, is_fair: true },
    Search { checked: Checked::ProgressLabels, is_fair: true },
    Search { checked: Checked::AcceptLabels, is_fair: false },
    Search { checked: Checked::Assertions, is_fair: false },
];

impl Search {
    /// The flags of the compiler and of pan, and how pan's errors of this kind start.
    fn recipe(self) -> (&'static [&'static str], &'static str, &'static [&'static str]) {
        match self.checked {
            Checked::Assertions => (&["-DSAFETY"], "-E", &["assertion violated"]),
            Checked::Deadlocks => (&["-DSAFETY"], "-A", &["invalid end state"]),
            Checked::Formula => (&[], "-a", &["assertion violated", "accept", "end state in"]),
            Checked::AcceptLabels => (&[], "-a", &["accept"]),
            Checked::ProgressLabels => (&["-DNP"], "-l", &["non-progress cycle"]),
        }
    }

    /// Whether the model in `file` has a failure of this kind. The error is what a tool printed.
    fn fails(self, folder: &Folder, file: &str) -> Result<bool, String> {
        let spin = folder.run("spin", &["-Pcat", "-o1", "-o2", "-o3", "-a", file]);
        require(spin.status == Some(0) && !spin.stdout.contains("rror"), || spin.stdout.clone())?;
        if folder.read(file).contains("faults_left") {
            cut_at_the_first_fault(folder);
        }
        let (defines, flag, errors) = self.recipe();
        let common = ["-w", "-DNOREDUCE", "-DNFAIR=3", "-o", "pan", "pan.c"];
        let build = folder.run("tcc", &[&common, defines].concat());
        require(build.status == Some(0), || build.stderr)?;
        let mut arguments = vec!["20", "./pan", "-n", "-w12", "-m20000", flag];
        if self.is_fair {
            arguments.push("-f");
        }
        let pan = folder.run("timeout", &arguments);
        let error = pan.stdout.lines().find_map(|line| line.strip_prefix("pan:1: "));
        match error {
            Some(error) if errors.iter().any(|start| error.starts_with(start)) => Ok(true),
            None if pan.stdout.contains("errors: 0") => Ok(false),
            _ => Err(pan.stdout + &pan.stderr),
        }
    }
}

/// A fault often makes a failure of its own, which would cover up the loss of the model's. So pan
/// is made to turn back wherever the one fault of the budget is spent, as it does at its depth limit.
fn cut_at_the_first_fault(folder: &Folder) {
    let (source, limit) = (folder.read("pan.c"), "\n\tif (depth >= maxdepth)\n");
    assert_eq!(source.matches(limit).count(), 1);
    let cut = "\n\tif (depth >= maxdepth || now.faults_left == 0)\n";
    folder.write("pan.c", source.replace(limit, cut));
}

/// A folder with the first model of the seed that fails, as only such a one tests the rule.
fn failing_model(seed: u64, search: Search) -> Folder {
    let folder = Folder::new();
    for model in protocols(seed, search.checked) {
        if search.fails(folder.write("model.pml", model), "model.pml") == Ok(true) {
            break;
        }
    }
    folder
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    Kept,
    Lost,
    /// It is lost, and `weave` has warned that this can happen.
    LostWithWarning,
}

fn failure_under(fault: &str, folder: &Folder, search: Search) -> Result<Failure, String> {
    let woven = folder.write("goal.asp", fault).weave(&["model.pml", "goal.asp"]);
    require(woven.status == Some(0), || woven.stderr.clone())?;
    // Spin is spared its call of the preprocessor, which does not take comments out then.
    let lines = woven.stdout.lines().filter(|line| !line.starts_with("//"));
    folder.write("woven.pml", Vec::from_iter(lines).join("\n"));
    Ok(match search.fails(folder, "woven.pml")? {
        true => Failure::Kept,
        false if woven.stderr.contains("is not yet ready") => Failure::LostWithWarning,
        false => Failure::Lost,
    })
}

#[test]
fn what_fails_without_a_fault_fails_with_it() {
    let (seeds, counts) = (seeds(20), Mutex::new(BTreeMap::new()));
    check_all(&seeds, |&seed| {
        let search = SEARCHES[seed as usize % SEARCHES.len()];
        let folder = failing_model(seed, search);
        let mut complaints = String::new();
        for fault in FAULTS {
            let failure = failure_under(fault, &folder, search);
            if let Ok(failure) = failure {
                *counts.lock().unwrap().entry((fault, failure)).or_insert(0) += 1;
            }
            if matches!(failure, Ok(Failure::Lost) | Err(_)) {
                complaints += &format!("seed {seed}, {search:?}, {fault}: {failure:?}\n");
            }
        }
        require(complaints.is_empty(), || complaints + &folder.read("model.pml"))
    });
    let counts = counts.into_inner().unwrap();
    for ((fault, failure), count) in &counts {
        println!("{fault}: {count} {failure:?}");
    }
    for fault in FAULTS {
        assert!(counts[&(fault, Failure::Kept)] * 4 >= seeds.len() * 3, "{fault} is seldom judged");
    }
}

#[test]
fn the_generated_models_expose_a_fault_that_takes_runs_away() {
    let always_lossy = "import fault_budget
        optional around : send() {# if :: $proceed :: atomic { faults_left != 0 -> spend_fault() } fi #}";
    let search = Search { checked: Checked::Deadlocks, is_fair: false };
    let is_lost = |seed| {
        failure_under(always_lossy, &failing_model(seed, search), search) == Ok(Failure::Lost)
    };
    assert!((0..20).any(is_lost));
}
