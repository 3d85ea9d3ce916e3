//! `weave parts` and `weave blame`, with plain Spin as the judge.

mod support;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::{Value, json};
use support::spin::{Search, Verifier};
use support::{Folder, check_all, require, seeds};

const TANK: &str = include_str!("../models/tank/tank.pml");
const OF_TANK: [&str; 7] = [
    "--invariant",
    "level < 3",
    "--range",
    "level=0..3",
    "runs=0..3",
    "--rules",
    "proctype(\"Ctl\")",
];

fn answer(folder: &Folder, command: &str, flags: &[&str]) -> Value {
    let run = folder.weave(&[&[command, "model.pml", "--json"], flags].concat());
    let answer = run.json_lines().pop().unwrap_or_else(|| panic!("{}", run.stderr));
    let status = match answer["verdict"].as_str().unwrap() {
        "holds" => 0,
        "unknown" => 3,
        _ => 1,
    };
    assert_eq!(run.status, Some(status));
    answer
}

fn field(answer: &Value, list: &str, name: &str) -> Value {
    answer[list].as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

fn summary(answer: &Value) -> String {
    let path = Vec::from_iter(
        answer["path"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap()),
    );
    format!(
        "{} {},{} {}",
        answer["verdict"].as_str().unwrap(),
        answer["states"],
        answer["edges"],
        path.join(" ")
    )
    .trim()
    .into()
}

fn findings(answer: &Value) -> Value {
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| json!([finding["kind"], finding["rules"]]))
        .collect()
}

#[test]
fn what_is_kept_decides_the_size_and_what_can_be_concluded() {
    let folder = Folder::with(TANK, "");
    for (keep, steps, expected) in [
        (&["--keep", "turn", "pump", "runs"][..], [24, 8], "holds 36,44"),
        (&[], [6, 8], "holds 9,11"),
        (&["--keep", "turn"], [3, 7], "unknown 7,9 on fill keep fill off fill"),
    ] {
        let answer = answer(&folder, "parts", &[&OF_TANK, keep].concat());
        assert_eq!(
            (summary(&answer), field(&answer, "parts", "kept_steps")),
            (expected.into(), json!(steps))
        );
        assert!(
            answer["verdict"] == "holds"
                || answer["message"] == "the path is spurious at step 6, `fill`; keep pump"
        );
    }
    assert_eq!(Verifier::whole_graph(TANK, 100), (36, 44));

    let one_part = answer(&folder, "parts", &[&OF_TANK[..], &["--part", "Ctl,Tank"]].concat());
    assert_eq!(
        (summary(&one_part), &one_part["kept"]),
        ("holds 9,11".into(), &json!(["turn", "pump", "level"]))
    );
    assert!(one_part["notes"][0].as_str().unwrap().contains("spurious"));
}

#[test]
fn each_fault_of_the_tank_is_blamed_as_it_should_be() {
    let greedy = TANK.replace("turn == 0 && level == 1", "turn == 0 && level >= 1");
    let without_off = |model: &str| {
        String::from_iter(model.split_inclusive('\n').filter(|line| !line.contains("/* off */")))
    };
    let (missing, twice) = (json!(["missing-rule", []]), json!(["combination", ["keep", "keep"]]));
    for (model, expected, blamed) in [
        (
            TANK.replace("pump = 0", "pump = 1"),
            "fails 8,8 on fill keep fill off fill",
            json!([["one-rule", ["off"]], missing]),
        ),
        (
            greedy.clone(),
            "fails 11,13 on fill keep fill keep fill",
            json!([["priority", ["off", "keep"]], twice]),
        ),
        (without_off(&greedy), "fails 8,8 on fill keep fill keep fill", json!([missing, twice])),
        (without_off(TANK), "deadlock 6,6 on fill keep fill", json!([missing])),
    ] {
        let folder = Folder::with(model.replace('\n', "\r\n"), "");
        assert_eq!(summary(&answer(&folder, "parts", &OF_TANK)), expected);
        let found = answer(&folder, "blame", &OF_TANK);
        assert_eq!((summary(&found), findings(&found)), (expected.into(), blamed.clone()));
        let placed = found["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["kind"] != "one-rule")
            .unwrap();
        assert_eq!(placed["state"], json!({"turn": 0, "pump": 1, "level": 2}));

        // A channel puts the model outside the form, and blame then works from its state graph.
        folder.write(
            "model.pml",
            format!(
                "chan c = [1] of {{ bit }}; {}",
                model.replace("runs = (runs + 1) % 4", "runs = len(c)")
            ),
        );
        assert!(
            folder
                .weave(&[&["parts", "model.pml"], &OF_TANK[..]].concat())
                .refused()
                .contains("model.pml:4")
        );
        let whole = answer(&folder, "blame", &OF_TANK);
        assert_eq!((summary(&whole), findings(&whole)), (expected.into(), blamed));
    }
}

#[test]
fn where_no_rule_is_to_blame_it_says_so() {
    let model = "byte x; active proctype R() { do :: x == 0 -> skip od } active proctype Plant() { do :: x++ od }";
    let blamed = |model: &str| {
        answer(
            &Folder::with(model, ""),
            "blame",
            &["--invariant", "x < 2", "--rules", "proctype(\"R\")"],
        )
    };
    let (plant, doomed) = (blamed(model), blamed(&model.replace("x == 0 -> skip", "x = x + 2")));
    assert!(
        findings(&plant) == json!([]) && plant["remark"].as_str().unwrap().contains("plant alone")
    );
    assert!(
        findings(&doomed) == json!([])
            && doomed["remark"].as_str().unwrap().contains("from the initial state on")
    );
}

#[test]
fn only_a_part_that_has_changed_is_explored_again() {
    let folder = Folder::with(TANK, "");
    let cached = |model: &str| {
        field(&answer(folder.write("model.pml", model), "parts", &OF_TANK), "parts", "cached")
    };
    assert_eq!(cached(TANK), json!([false, false]));
    assert_eq!(
        cached(&format!("byte other;\n{}", TANK.replace("pump = 0", "pump = 1"))),
        json!([false, true])
    );
}

#[test]
fn a_value_outside_its_range_is_never_dropped() {
    let model = "byte x, hidden_count; active proctype P() { do :: d_step { x = 1 - x; hidden_count++ } od }";
    let found = answer(
        &Folder::with(model, ""),
        "parts",
        &["--invariant", "x < 2", "--range", "x=0..1", "hidden_count=0..40"],
    );
    assert_eq!(
        (&found["verdict"], &found["message"]),
        (
            &json!("unknown"),
            &json!("`hidden_count` becomes 41, outside its range; widen its `--range`")
        )
    );
}

#[test]
fn instances_have_their_own_locals_and_elements() {
    let model = "#define LIMIT 3\nmtype = { idle, busy }; typedef Slot { mtype mode = idle; unsigned uses : 2 }; Slot slot[12]; short level = -40;
active [12] proctype P() { bit mine = _pid == 11; end: do
  :: atomic { mine && slot[_pid].mode == idle -> slot[_pid].mode = busy; level++ }
  :: atomic { mine && slot[_pid].mode == busy && slot[_pid].uses < 2 -> slot[_pid].mode = idle; slot[_pid].uses++ }
od }";
    let verdict = |invariant| {
        answer(
            &Folder::with(model, ""),
            "parts",
            &["--invariant", invariant, "--range", "level=-40..0"],
        )["verdict"]
            .clone()
    };
    assert_eq!(
        [verdict("level + 40 <= LIMIT"), verdict("!(slot[11].mode == busy && level == -37)")],
        ["holds", "fails"]
    );
}

#[test]
fn marking_lists_the_rules_and_changes_neither_verdict_nor_states() {
    let folder = Folder::with(TANK, "import rules(at = allStmnt(proctype(\"Ctl\")))");
    let states = |words: &[&str]| folder.check(words).1[0]["states"].clone();
    assert_eq!(states(&["model.pml", "goal.asp"]), states(&["model.pml"]));

    folder.write(
        "model.pml",
        TANK.replace("level == 2", "level == 3").replace("/* keep */", "/* keep it */"),
    );
    assert!(
        folder
            .weave(&["check", "model.pml", "goal.asp"])
            .stdout
            .contains("\n  rules: on, Ctl:5:2\n")
    );
}

/// A model and its invariant.
fn rule_system(seed: u64) -> (String, String) {
    let mut random = fastrand::Rng::with_seed(seed);
    let process = |random: &mut fastrand::Rng, number: usize| {
        let names =
            ["a", "b", "c", "own", "v[0]", "v[a % 2]", &format!("p{number}")].map(String::from);
        let names = Vec::from_iter((0..3).map(|_| random.choice(&names).unwrap().clone()));
        let test = |random: &mut fastrand::Rng| {
            format!(
                "{} {} {}",
                random.choice(&names).unwrap(),
                random.choice(["==", "!=", "<=", ">="]).unwrap(),
                random.u8(..3)
            )
        };
        let action = |random: &mut fastrand::Rng| {
            let [target, source] = [(); 2].map(|()| random.choice(&names).unwrap());
            match random.u8(..24) {
                0 => format!("assert({})", test(random)),
                1..4 => format!("if :: {} -> {target} = 0 :: else fi", test(random)),
                4..7 => format!("if :: {target} = 1 :: {target} = {source} fi"),
                7..15 => format!("{target} = {}", random.u8(..3)),
                _ => format!("{target} = ({source} + {}) % 3", random.u8(..3)),
            }
        };
        let count = random.usize(1..5);
        let rules = (0..count).map(|index| {
            let guard = if index > 0 && index + 1 == count && random.u8(..4) == 0 {
                "else".into()
            } else {
                test(random)
            };
            let kind = if guard == "else" || random.bool() { "atomic" } else { "d_step" };
            format!(":: {kind} {{ {guard} -> {}; {} }}\n", action(random), action(random))
        });
        format!("active proctype P{number}() {{ byte own;\ndo\n{}od }}\n", String::from_iter(rules))
    };
    let processes =
        String::from_iter((0..2 + seed as usize % 2).map(|number| process(&mut random, number)));
    let invariants = [
        "a + b < 4",
        "(a == 2 -> c : 1) != 0",
        "!(b == 2 && c == 1) || p0 > 0",
        "v[b & 1] << 1 != 4 - -c",
        "(a | c) * 2 / 3 % 4 != (2 ^ b)",
    ];
    (
        format!("byte a, b = {}, c, v[2], p0, p1, p2;\n{processes}", random.u8(..2)),
        random.choice(invariants).unwrap().into(),
    )
}

#[test]
fn on_random_systems_no_answer_contradicts_spin() {
    let counts = [const { AtomicUsize::new(0) }; 4];
    let seeds = seeds(60);
    check_all(&seeds, |&seed| {
        let (model, invariant) = rule_system(seed);
        let watched = format!(
            "{model}active proctype Watch() {{ end: atomic {{ !({invariant}) -> assert(false) }} }}"
        );
        let spin =
            |search| Verifier::generate(&watched).unwrap().search(search, &[]).unwrap().verdict;
        let expected = match (spin(Search::Assertions) == "pass", spin(Search::Safety) == "pass") {
            (false, _) => "fails",
            (true, false) => "deadlock",
            (true, true) => "holds",
        };
        let folder = Folder::with(&model, "");
        let ranges = ["a", "b", "c", "v", "p0", "p1", "p2", "own"]
            .map(|name| format!("--range={name}=0..2"));
        let flags = Vec::from_iter(
            ["--invariant", &invariant].into_iter().chain(ranges.iter().map(String::as_str)),
        );
        for (command, more) in [
            ("parts", &[][..]),
            ("parts", &["--part", "P0,P1"]),
            ("blame", &[]),
            ("parts", &["--keep", "a"]),
        ] {
            let found = answer(&folder, command, &[&flags, more].concat());
            let verdict = found["verdict"].as_str().unwrap();
            let is_open = verdict == "unknown"
                || verdict == "holds" && expected == "deadlock" && found["deadlock_free"].is_null();
            require(verdict == expected || is_open && more.contains(&"--keep"), || {
                format!(
                    "seed {seed}, {command} {more:?}: {verdict}, not {expected}\n{invariant}\n{model}"
                )
            })?;
            counts[["holds", "fails", "deadlock", "unknown"]
                .iter()
                .position(|known| *known == verdict)
                .unwrap()]
            .fetch_add(1, Relaxed);
        }
        Ok(())
    });
    println!("{} systems; holds, fails, deadlock, unknown: {counts:?}", seeds.len());
    assert!(
        counts.iter().all(|count| count.load(Relaxed) > 0),
        "the systems must have each verdict"
    );
}

#[test]
fn the_verdict_tells_an_invariant_without_a_value_from_a_false_one() {
    let folder = Folder::with("bit a[2], i; active proctype P() { do :: i = 1 od }", "");
    let verdict = |command, invariant| {
        let run = folder.weave(&[command, "model.pml", "--invariant", invariant]);
        (run.status.unwrap(), run.stdout.lines().last().unwrap().to_owned())
    };
    assert!(verdict("parts", "!a[2 * i]").1.starts_with("fails: the invariant has a bad index"));
    assert_eq!(verdict("blame", "!i"), (1, "fails: the invariant is false where i=1".into()));
    assert_eq!(verdict("parts", "false"), (1, "fails: the invariant is false".into()));
}

#[test]
fn a_guard_that_fails_in_being_tested_is_named_at_the_call_of_its_macro() {
    let model = "#define RULE(guard, action) :: d_step { guard -> action }
        bit a[2]; byte i; active proctype P() { do
        RULE(i < 2, i++) /* next */
        RULE(i == 2, i = 0) /* wrap */
        RULE(a[i] == 1, i = 0) /* look */
        od }";
    let answer = answer(&Folder::with(model, ""), "blame", &["--invariant", "i < 9"]);
    assert_eq!(field(&answer, "path", "name"), json!(["next", "next", "look"]));
    assert_eq!(answer["path"][2]["place"]["line"], 5);
}
