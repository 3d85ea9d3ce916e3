//! Models as people write them: with channels, an `init`, parameters and cycles.

use serde_json::{Value, json};

use super::{answer, field, verdict_of_spin};
use crate::support::Folder;

pub const CROSSING: &str = include_str!("../../../models/crossing/crossing.pml");
const PRESS: &str = include_str!("../../../models/press/press.pml");
const OF_CONTROLLER: [&str; 4] = ["--invariant", "SAFE", "--rules", "proctype(\"Controller\")"];

fn is_by_parts(found: &Value) -> bool {
    found["parts"][0].is_object()
}

#[test]
fn the_crossing_is_searched_whole_as_that_costs_less_and_its_bad_rule_is_blamed() {
    let folder = Folder::with(CROSSING, "");
    let sound = answer(&folder, "parts", &OF_CONTROLLER);
    assert_eq!(
        [sound["verdict"].as_str().unwrap(), verdict_of_spin(CROSSING, "SAFE")],
        ["holds"; 2]
    );
    assert!(!is_by_parts(&sound) && sound["notes"][0].as_str().unwrap().contains("costs less"));
    let eager = answer(&folder, "blame", &[&OF_CONTROLLER[..], &["-DEAGER"]].concat());
    assert_eq!(eager["findings"][0]["rules"], json!(["raise_at_once"]));
}

#[test]
fn a_buffered_channel_is_a_variable_of_its_parts() {
    let model = "mtype = { start }; chan cmd = [1] of { mtype }; bool moving, open;
        active proctype Control() { do
        :: atomic { !open && nfull(cmd) -> cmd!start } /* go */
        :: atomic { !moving && !open -> open = true }  /* open */
        od }
        active proctype Motor() { do :: atomic { cmd?start -> moving = true } /* run */
        od }";
    let found = answer(&Folder::with(model, ""), "parts", &["--invariant", "!(moving && open)"]);
    assert!(is_by_parts(&found));
    assert_eq!(field(&found, "path", "name"), json!(["go", "open", "run"]));
    assert_eq!(found["path"][0]["after"]["cmd"], "[start]");
}

#[test]
fn the_fields_of_messages_have_ranges_and_one_outside_is_never_dropped() {
    let model = "mtype:kind = { add }; typedef Order { mtype:kind kind; byte by }; chan c = [2] of { Order }; byte x;
        active proctype P() { end: do :: c!add,2 od }
        active proctype Q() { end: do :: c?add,x od }";
    let verdict = |range| {
        let flags = ["--invariant", "x != 1", "--range", "x=0..3", range];
        let found = answer(&Folder::with(model, ""), "parts", &flags);
        assert!(is_by_parts(&found));
        found["verdict"].clone()
    };
    assert_eq!([verdict("c=0..3"), verdict("c=0..1")], ["holds", "unknown"]);
}

#[test]
fn a_parameter_picks_one_element_for_its_process() {
    let model = "bit busy[20]; byte i;
        proctype Cell(byte own) { do :: busy[own] = !busy[own] od }
        init { atomic { for (i : 0 .. 19) { run Cell(i) } } }";
    let found = answer(&Folder::with(model, ""), "parts", &["--invariant", "busy[7] < 2"]);
    assert_eq!(
        (&found["verdict"], field(&found, "parts", "valuations")),
        (&json!("holds"), json!(vec![2; 20]))
    );
}

#[test]
fn what_the_parts_would_miss_is_found_in_the_whole_graph() {
    for (model, obstacle) in [
        (
            "bit x; proctype P() { end: do :: false od } init { x = 1; x = 0; run P() }",
            "fails before",
        ),
        ("bit x, y; proctype P() { do :: x = y od } init { run P(); y = 1; y = 0 }", "shared data"),
        (
            "bit x, y; proctype P() { do :: x = y od } init { if :: y = 0 :: y = 1 fi; run P() }",
            "choices",
        ),
        ("bit x; active proctype P() { do :: x = 1; x = 0 od }", "not one `atomic`"),
        (
            "bit x; chan c = [1] of { bit }; active proctype P() { end: do :: atomic { x = 1; c!1; x = 0 } od }",
            "blocks",
        ),
        (
            "bit x; chan c = [0] of { bit }; active [2] proctype P() { do :: c!1 :: c?x od }",
            "rendezvous",
        ),
    ] {
        let found = answer(&Folder::with(model, ""), "parts", &["--invariant", "!x"]);
        assert_eq!(
            [found["verdict"].as_str().unwrap(), verdict_of_spin(model, "!x")],
            ["fails"; 2],
            "{model}"
        );
        assert!(found["notes"][0].as_str().unwrap().contains(obstacle), "{found}");
    }
}

#[test]
fn all_that_stands_in_the_way_is_reported_at_once() {
    let model = "bit x;\nactive proctype P() { do\n:: timeout\n:: x -> x = 0\nod }\nactive proctype Q() provided (x) { do :: x++ od }";
    let message =
        Folder::with(model, "").weave(&["parts", "model.pml", "--invariant", "x < 2"]).refused();
    assert!(
        ["`timeout`", "not one `atomic`", "`provided`"].iter().all(|what| message.contains(what)),
        "{message}"
    );
}

#[test]
fn the_rules_of_a_cycle_are_named_however_it_is_made_one_step() {
    let in_steps = PRESS.replace(":: d_step {\n", ":: {\n");
    let is_whole = format!("{PRESS}active proctype Idle() {{ skip }}");
    for (model, more, by_parts) in [
        (PRESS, &[][..], true),
        (&PRESS.replace(":: d_step {\n", ":: atomic {\n"), &[], true),
        (&in_steps, &["--cycle", "Controller"], true),
        (&is_whole, &[], false),
    ] {
        let folder = Folder::with(model, "");
        assert_eq!(answer(&folder, "parts", &[&OF_CONTROLLER, more].concat())["verdict"], "holds");
        let found = answer(&folder, "blame", &[&OF_CONTROLLER, more, &["-DJOG"]].concat());
        assert_eq!(is_by_parts(&found), by_parts, "{found}");
        assert_eq!(
            field(&found, "path", "rules"),
            json!([["release_guard", "stop"], [], [], ["lock_guard", "jog"], []])
        );
        assert_eq!(found["findings"][0]["rules"], json!(["jog"]));
    }
}

#[test]
fn a_cycle_is_never_taken_for_the_plant() {
    for (cycle, blamed) in [
        ("if :: req -> valve = 0\n:: else -> valve = 1\nfi", "C:4:2"),
        (
            "seen = req; if :: req -> valve = 0 /* shut */\n:: !req -> valve = 1 /* open valve */\nfi",
            "C:4:2",
        ),
        ("valve = 1; if :: req -> valve = 0 /* shut */\n:: else\nfi", "C:2:1"),
        ("if :: seen -> seen = 0\n:: else -> seen = 1\nfi; valve = req", "C:2:1"),
    ] {
        let model = format!(
            "bit req, seen, valve; active proctype Plant() {{ do :: req = !req od }}\nactive proctype C() {{ do :: d_step {{\n{cycle} }}\nod }}"
        );
        let flags = ["--invariant", "!valve", "--rules", "proctype(\"C\")"];
        let found = answer(&Folder::with(&model, ""), "blame", &flags);
        assert_eq!(found["removal"]["rules"], json!([blamed]), "{model}\n{found}");
    }
}
