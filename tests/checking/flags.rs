//! A flag that can hide a failure of this model gives no pass, one that cannot still does, and pan's
//! warnings reach the user.

use crate::support::{Folder, check_all, require};
use serde_json::Value;

const BOTH_OFFER: &str = "chan ab = [0] of { bit }; chan ba = [0] of { bit };
    active proctype A() { do :: true -> ab!1 :: ba?_ od }
    active proctype B() { do :: true -> ba!1 :: ab?_ od }";
const TIMES_OUT: &str =
    "chan c = [0] of { bit }; init { if :: c!1 :: timeout -> assert(false) fi }";
const WAITS_IN_ATOMIC: &str = "byte g, inside;
    active proctype P() { atomic { inside = 1; g == 1; inside = 0 } }
    active proctype Q() { g = 1; assert(inside == 0) }";
const FALSE_XS: &str = "chan c = [2] of { byte };
    active proctype A() { c!1 }
    active proctype B() { xs c; c!2 }
    active proctype R() { byte v; c?v; assert(v == 2) }";
const STUTTERS: &str = "byte x; init { x = 1 }
    never { do :: x == 1 -> break :: x != 1 od; x == 1; x == 1; x == 1; x == 1 }";
const OVERWRITES: &str = "byte g; active proctype P() { g = 1; g == 1 }
    active proctype Q() { atomic { g = 2; g == 2 } }";
const FIRST_PID: &str = "active proctype P() { assert(_pid == 1) } active proctype Q() { skip }";
const LOCK: &str = "bit locked; byte inside;
    proctype P() { atomic { !locked -> locked = 1; inside++ }; assert(inside == 1); inside--; locked = 0 }
    init { byte i; atomic { for (i : 1 .. 2) { run P() } } }";
const TRUE_XS: &str = "chan c = [2] of { byte };
    active proctype S() { xs c; c!2 } active proctype R() { xr c; c?2 }";
const HANDSHAKE: &str =
    "chan c = [0] of { bit }; active proctype S() { c!1 } active proctype R() { c?1 }";
const SETTLES: &str = "bit x; init { x = 1; do :: x = 1 od } ltl { <> x }";

/// The last run of a check with these flags, and with the goal unless it is empty.
fn check(model: &str, goal: &str, flags: &str) -> Value {
    let files: &[&str] = if goal.is_empty() { &["model.pml"] } else { &["model.pml", "goal.asp"] };
    let arguments = files.iter().copied().chain(flags.split_whitespace());
    let (_, mut runs) = Folder::with(model, goal).check(&Vec::from_iter(arguments));
    runs.pop().unwrap()
}

#[test]
fn a_flag_that_loses_a_failure_of_this_model_gives_no_pass() {
    let cases = [
        (BOTH_OFFER, "", "--cc-flag=-DBFS", "rendezvous"),
        (TIMES_OUT, "search safety ignore-end", "--cc-flag=-DBFS", "rendezvous"),
        (WAITS_IN_ATOMIC, "", "--cc-flag=-DBFS", "inside `atomic`"),
        (FALSE_XS, "", "--cc-flag=-DBFS", "`xs`"),
        (FALSE_XS, "", "--cc-flag=-DXUSAFE", "`xs`"),
        (STUTTERS, "search safety claim never_0", "--cc-flag=-DBFS", "claim"),
        (OVERWRITES, "", "--cc-flag=-DP_RAND", "P_RAND"),
        (FIRST_PID, "", "--pan-flag=-i_reverse", "-i_reverse"),
        (FIRST_PID, "", "--pan-flag=-P1", "-P1"),
    ];
    check_all(&cases, |(model, goal, flags, why)| {
        let plain = check(model, goal, "");
        require(plain["verdict"] == "fail", || format!("{model}: {plain}"))?;
        let run = check(model, goal, flags);
        let is_explained = run["message"].as_str().unwrap().contains(why);
        require(run["reason"] == "unchecked" && is_explained, || format!("{flags}: {run}"))
    });
}

#[test]
fn a_flag_that_is_unsound_for_such_a_search_gives_no_pass() {
    let cases = [
        (LOCK, "", "--cc-flag=-DNIBIS"),
        (LOCK, "", "--cc-flag=-DTRIX"),
        (LOCK, "", "--cc-flag=-DPERMUTED --pan-flag=-p_permute"),
        (SETTLES, "search acceptance fair", "--cc-flag=-DREVERSE"),
        (SETTLES, "search acceptance fair", "--cc-flag=-DP_REVERSE"),
    ];
    check_all(&cases, |(model, goal, flags)| {
        let run = check(model, goal, flags);
        require(run["reason"] == "unchecked", || format!("{flags}: {run}"))
    });
}

#[test]
fn a_failure_stands_under_an_unsound_flag() {
    let model = HANDSHAKE.replace("c?1", "c?1; assert(false)");
    for flags in ["--cc-flag=-DBFS", "--cc-flag=-DP_RAND", "--pan-flag=-i_reverse"] {
        assert_eq!(check(&model, "", flags)["reason"], "assertion", "{flags}");
    }
}

#[test]
fn a_flag_that_is_sound_for_this_model_passes() {
    let cases = [
        (LOCK, "", "--cc-flag=-DBFS"),
        (LOCK, "", "--cc-flag=-DXUSAFE"),
        (LOCK, "", "--cc-flag=-DT_RAND --pan-flag=-RS7"),
        (LOCK, "", "--cc-flag=-DPERMUTED --pan-flag=-t_reverse"),
        (LOCK, "", "--pan-flag=-c0 --pan-flag=-q --pan-flag=-n --spin-flag=-o1"),
        (TRUE_XS, "", "--cc-flag=-DBFS --cc-flag=-DNOREDUCE"),
        (SETTLES, "search acceptance", "--cc-flag=-DREVERSE"),
        (SETTLES, "search acceptance fair", "--cc-flag=-DT_REVERSE"),
    ];
    check_all(&cases, |(model, goal, flags)| {
        let run = check(model, goal, flags);
        require(run["verdict"] == "pass", || format!("{flags}: {run}"))
    });
}

#[test]
fn a_warning_of_pans_is_a_note() {
    let cases = [
        (HANDSHAKE, "", "--cc-flag=-DBFS", "pan warns: use of rendezvous with BFS does not"),
        (LOCK, "", "--pan-flag=-i", "pan warns: -i and -I need -DREACH"),
        (SETTLES, "search acceptance", "--cc-flag=-DMA=40", "liveness checking with -DMA"),
    ];
    check_all(&cases, |(model, goal, flags, note)| {
        let run = check(model, goal, flags);
        require(run["notes"].to_string().contains(note), || format!("{flags}: {run}"))
    });
}

#[test]
fn a_warning_that_weave_causes_is_no_note() {
    let safety_claim = "bit x; init { x = 1 } never { do :: assert(x < 2) od }";
    for (model, goal) in [(SETTLES, ""), (SETTLES, "search safety"), (safety_claim, "")] {
        let notes = check(model, goal, "")["notes"].to_string();
        assert!(!notes.contains("pan warns"), "{goal}: {notes}");
    }
}

#[test]
fn a_step_without_a_meaning_is_a_failure() {
    let dead_channel = "chan back = [1] of { chan }; chan c;
        proctype Owner() { chan own = [1] of { bit }; back!own }
        init { run Owner(); back?c; _nr_pr == 1; c!1 }";
    let models = [
        dead_channel,
        "init { set_priority(0, 0) }",
        "bit x; init { d_step { x = 0; if :: x == 1 fi } }",
        "bit x; init { c_code [now.x] { ; } }",
    ];
    check_all(&models, |model| {
        let run = check(model, "", "");
        require(run["verdict"] == "fail" && run["reason"] == "runtime", || format!("{run}"))
    });
}
