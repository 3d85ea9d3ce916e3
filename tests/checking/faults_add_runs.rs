//! A fault only adds runs: what fails without it fails with it. Spin judges, with its optimisations
//! and its reduction off.
//!
//! `WEAVE_SEEDS=0..2000` makes this a long run.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::support::protocols::{Checked, protocols};
use crate::support::spin::{self, Verifier};
use crate::support::{Folder, check_all, require, seeds};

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
        // pan's search for fair cycles can miss one if it is cut anywhere.
        if !self.is_fair && folder.read(file).contains("faults_left") {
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

/// The verdict of a safety search, and whether `weave` warned.
fn safety(model: &str, fault: &str) -> (String, bool) {
    let woven = Folder::with(model, fault).weave(&["model.pml", "goal.asp"]).ok();
    let found =
        Verifier::generate(woven.bytes).unwrap().search(spin::Search::Safety, &["-DNOREDUCE"]);
    (found.unwrap().verdict, !woven.stderr.is_empty())
}

#[test]
fn a_loss_on_a_rendezvous_is_possible_and_never_forced() {
    let cases = [
        ("active proctype S() { c!0; c!1 } active proctype R() { end: c?_ }", 1, "invalid-end"),
        ("init { c!1 }", -1, "invalid-end"),
        ("init { if :: c!1 :: timeout -> assert(false) fi }", -1, "assertion"),
        ("init { { assert(false) } unless { c!1 } }", -1, "assertion"),
        // A loss needs no receiver, in whichever way the sender has started.
        ("init { end: c!1; assert(false) }", 1, "assertion"),
        ("init { end: c!1; assert(false) }", 0, "pass"),
        ("proctype S() { end: c!1; assert(false) } init { run S() }", 1, "assertion"),
        // A wait can follow a loss, and a loss a wait.
        ("init { end: c!1; c!1 }", -1, "invalid-end"),
        ("init { if :: c!0 :: timeout -> end: c!1; assert(false) fi }", -1, "assertion"),
        // A sender is ready for an answer, and so is one that has just been started.
        (
            "active proctype A() { end: atomic { c!0; c?1 }; assert(false) }
             active proctype B() { end: atomic { c?0; if :: c!1 :: skip fi } }",
            0,
            "assertion",
        ),
        (
            "proctype P() { end: c?_; assert(false); c!1 } init { atomic { run P(); if :: c!1 :: skip fi } }",
            1,
            "assertion",
        ),
    ];
    check_all(&cases, |(processes, budget, expected)| {
        let model = format!("chan c = [0] of {{ bit }};\n{processes}");
        let (found, _) = safety(&model, &format!("import lossy(budget = {budget})"));
        require(found == *expected, || format!("{processes}, budget {budget}: {found}"))
    });
}

#[test]
fn a_process_can_crash_before_an_enabled_escape() {
    let takes_lock = [
        "atomic { !l -> l = 1; h = 1 }; false",
        "do :: d_step { !l -> l = 1; h = 1 } od",
        "do :: atomic { !l -> l = 1; h = 1; break } od; false",
        "atomic { !l -> l = 1; h = 1; goto held }; held: false",
        "{ atomic { !l -> l = 1; h = 1 }; false } unless { l > 1 }",
    ];
    check_all(&takes_lock, |main| {
        let model = format!(
            "bit l; active proctype B() {{ atomic {{ !l -> l = 1 }}; l = 0 }}
             active proctype A() {{ bit h; {{ {main} }} unless {{ d_step {{ h -> l = 0 }} }} }}"
        );
        let verdict =
            |budget| safety(&model, &format!("import crash(process = \"A\", budget = {budget})")).0;
        let found = [verdict(0), verdict(1)];
        require(found == ["pass", "invalid-end"], || format!("{main}: {found:?}"))
    });
}

#[test]
fn no_escape_brings_a_crashed_process_back() {
    let cases = [
        ("x = 1; end: x == 2", "c?_"),
        ("x = 1; end: x == 2", "c!1"),
        ("for (x : 1 .. 2) { skip }; end: false", "y == 1"),
    ];
    check_all(&cases, |(main, escape)| {
        let model = format!(
            "chan c = [0] of {{ bit }}; byte x, y;
             active proctype A() {{ {{ {main} }} unless {{ {escape}; x = 9 }} }}
             active proctype B() {{ end: x > 0; y = 1; end_2: if :: c!1 :: c?_ :: x == 9 fi }}"
        );
        let goal = "import crash(process = \"A\")
            around : assign(\"y\") {# end: faults_left == 0; $proceed #}
            after : proctype(\"B\") {# assert(false) #}";
        let (found, _) = safety(&model, goal);
        require(found == "pass", || format!("{main} unless {escape}: {found}"))
    });
}

#[test]
fn a_client_that_can_crash_is_ready_for_an_atomic_answer() {
    let server = "chan ask = [0] of { bit }; chan answer = [0] of { bit };
        active proctype Server() { end: atomic { ask?_; if :: answer!1 :: skip fi } }";
    let clients =
        ["ask!1; end: answer?_; assert(false)", "end: do :: ask!1 :: answer?_; assert(false) od"];
    for client in clients {
        let model = format!("{server}\nactive proctype Client() {{ {client} }}");
        assert_eq!(
            safety(&model, "import crash(process = \"Client\")"),
            ("assertion".into(), true)
        );
    }
}

#[test]
fn another_process_can_still_disable_an_escape_that_an_atomic_step_enables() {
    let cases = [
        ("q!1", "import reordering"),
        ("atomic { skip; q!1 }", "import reordering"),
        ("atomic { skip; if :: q!1 :: false fi }", "import crash(budget = 0)"),
        ("d_step { q!1 }", "import crash(budget = 0)"),
    ];
    check_all(&cases, |(step, fault)| {
        let model = format!(
            "chan q = [2] of {{ bit }}; active proctype Q() {{ end: q?_ }}
             active proctype P() {{ {{ {step}; assert(false) }} unless {{ nempty(q) }} }}"
        );
        let (found, _) = safety(&model, fault);
        require(found == "assertion", || format!("{step}, {fault}: {found}"))
    });
}

#[test]
fn a_fault_inside_an_escapable_atomic_lets_no_process_in() {
    for block in
        ["x = 1; q!1; x = 0", "x = 1; do :: x == 1 -> x = 2; q!1 :: x == 2 -> x = 0; break od"]
    {
        let model = format!(
            "chan q = [2] of {{ bit }}; byte x; active proctype Q() {{ assert(x == 0) }}
             active proctype P() {{ {{ atomic {{ {block} }} }} unless {{ x == 9 }} }}"
        );
        assert_eq!(safety(&model, "import reordering").0, "pass", "{block}");
    }
}
