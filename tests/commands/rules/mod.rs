//! `weave parts` and `weave blame`, with plain Spin as the judge.

mod controllers;
mod forms;
mod random;

use crate::support::Folder;
use crate::support::spin::{Search, Verifier};
use serde_json::{Value, json};

const TANK: &str = include_str!("../../../models/tank/tank.pml");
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

/// What plain Spin finds, in the words of `weave parts`.
fn verdict_of_spin(model: &str, invariant: &str) -> &'static str {
    let watched = format!(
        "{model}\nactive proctype Watch() {{ end: atomic {{ !({invariant}) -> assert(false) }} }}"
    );
    let verifier = Verifier::generate(&watched).unwrap_or_else(|why| panic!("{why}\n{model}"));
    let passes = |search| verifier.search(search, &[]).unwrap().verdict == "pass";
    if !passes(Search::Assertions) {
        "fails"
    } else if passes(Search::Safety) {
        "holds"
    } else {
        "deadlock"
    }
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

        // A `timeout` puts the model outside the form, and blame then works from its state graph.
        folder.write("model.pml", model.replace("runs = (runs + 1) % 4", "runs = timeout"));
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

#[test]
fn a_rule_is_blamed_although_a_step_of_the_plant_could_still_escape() {
    let model = "bool inside, open_cmd, open;
        active proctype Plant() { do
        :: atomic { !open && !open_cmd && !inside -> inside = true }   /* enter */
        :: atomic { inside -> inside = false }                         /* leave */
        :: atomic { open_cmd -> open = true; open_cmd = false }        /* motor */
        od }
        active proctype Ctl() { do
        :: atomic { !inside && !open && !open_cmd -> open_cmd = true } /* open_ok */
        :: atomic { open -> open = false }                             /* shut */
        :: atomic { inside && !open_cmd -> open_cmd = true }           /* open_bad */
        od }";
    let flags = ["--invariant", "!(inside && open)", "--rules", "proctype(\"Ctl\")"];
    let found = answer(&Folder::with(model, ""), "blame", &flags);
    assert_eq!(findings(&found), json!([["removal", ["open_bad"]], ["one-rule", ["open_bad"]]]));
    assert!(found["remark"].is_null());
}

#[test]
fn the_set_to_remove_is_a_smallest_and_counts_with_the_else_that_takes_over() {
    let removal = |rules: &str| {
        let model = format!("byte x, y; active proctype P() {{ end: do\n{rules}\nod }}");
        let found = answer(
            &Folder::with(model, ""),
            "blame",
            &["--invariant", "x < 2", "--range", "x=0..2", "y=0..1"],
        );
        found["removal"].clone()
    };
    let twins = ":: x = 1 /* arm */\n:: x = 0 /* rest */\n:: d_step { x == 0 -> x = 2 } /* left */\n:: d_step { x == 1 -> x = 2 } /* right */";
    let found = removal(twins);
    assert_eq!((&found["rules"], &found["smallest"]), (&json!(["left", "right"]), &json!(true)));

    // Without `jump` alone, `fall` would break the invariant in its place.
    let fallback =
        ":: d_step { y == 0 -> x = 2 } /* jump */\n:: atomic { else -> x = 2 } /* fall */";
    assert_eq!(removal(fallback)["rules"], json!(["jump", "fall"]));
}

#[test]
fn a_long_path_is_blamed_in_lines_that_fit_a_terminal() {
    let model = "int n; active proctype P() { end: do :: atomic { n < 3000 -> n++ } /* up */\n:: atomic { n > 0 -> n-- } od }";
    let flags = ["--invariant", "n < 3000", "--range", "n=0..3000"];
    let found = answer(&Folder::with(model, ""), "blame", &flags);
    assert_eq!(
        (found["path"].as_array().unwrap().len(), &found["removal"]["rules"]),
        (3000, &json!(["up"]))
    );

    let crossing = Folder::with(forms::CROSSING, "");
    let shown = crossing.weave(&["blame", "model.pml", "-DEAGER", "--invariant", "SAFE"]).stdout;
    assert!(shown.lines().count() > 20 && shown.lines().all(|line| line.len() <= 80), "{shown}");
}
