//! Places that generated models do not have, and the limits of Spin's that advice can reach.

use crate::support::spin::{Search, Verifier, verify};
use crate::support::{Folder, check_all, harmless, require, woven};

/// Each gets to `assert(false)` only if all of it runs as it should.
const AWKWARD: &[&str] = &[
    "#define true 1\n#define false 0\ninit { byte i; if :: i++ fi; { i++ } unless { i > 5 }; assert(false) }",
    "inline count(v) { L: do :: v < 2 -> v++; goto L :: else -> break od }\ninit { byte i; count(i); i = 0; if :: count(i) fi; assert(i != 2) }",
    "init { byte i; do :: i > 1 -> break; else -> i = 0 :: i++ od; assert(false) }",
    "init { byte i; atomic { do :: i < 2 -> byte t = i; i = t + 1 :: else -> break od }; i == 2; assert(false) }",
    "init { byte i; if :: do :: if :: i < 2 -> byte t = i + 1 fi; i = t :: i == 2 -> break od fi; assert(false) }",
    "init { byte i; if :: do :: { i < 2; L: i++; if :: i == 1 -> goto L :: else fi } :: i == 2 -> break od fi; assert(false) }",
    "init { byte i; atomic { do :: d_step { i < 2; L: i++; if :: i == 1 -> goto L :: else fi; skip } :: else -> break od }; assert(i != 2) }",
    "init { byte i, j; if :: do :: i < 2 -> for (j : 0 .. 1) { i++ } :: i == 2 -> select (j : 0 .. i); break od fi; assert(false) }",
    "init { byte i; if :: do :: i < 2 -> d_step { i++; i++ } :: i == 2 -> { i++ } unless { i > 5 }; break od fi; assert(false) }",
    "byte x; init { L: atomic { x++; x++; x++ } unless { x == 2 -> x = 9 }; assert(x != 9) }",
    "byte x; init { d_step { x++; x++; x++ } unless { x == 2 -> x = 9 }; assert(x != 3) }",
    "byte x; init { x++ unless x > 0; x++ unless x > 0; assert(x != 1) }",
    "byte x; init { do :: x = 1 - x :: x -> break od; assert(false) }",
    "inline wait(v) { skip; again: if :: v < 2 -> v++; goto again :: else fi }\ninline both(v) { v++; wait(v) }\ninit { byte a, b; both(a); both(b); assert(a + b != 4) }",
    "inline next(v) { byte t = v + 1; return t }\ninit { byte x; x = next(x); if :: x = next(x) fi; assert(x != 2) }",
    "typedef M { byte a; bit b[2] }; chan r = [0] of { M }; M m;\nactive proctype P() { M o; o.a = 3; skip; r!o }\nactive proctype Q() { if :: r?m fi; assert(m.a != 3) }",
    "proctype P(chan c) { xr c; byte v; do :: c?v -> assert(v != 2) od }\ninit { chan c = [2] of { byte }; xs c; if :: run P(c) fi; c!1; atomic { c!2 } }",
    "byte x; init { if :: goto A :: x fi; x++; A: B: if :: c_code { now.x += 2; } fi; c_expr { now.x == 2 }; assert(false); C: }",
    "byte x; init { if :: byte y = 2; x = y :: x -> skip fi; { byte z; z = x; x = z + 1 }; assert(x != 3) }",
    "byte x; init { do :: do :: break od; x++; if :: x > 1 -> break :: else fi od; { d_step { x++ } }; assert(x != 3) }",
    "byte x; init { do :: x = 0; { break } unless { x == 0 -> false } od; do :: x = 0; { if :: break fi } unless { x == 0 -> false } od; assert(false) }",
    "byte x; init { do :: x = 1; { break; x = 2 } unless { x == 1 -> false } od; do :: x = 1; { x = 2; L: break } unless { x == 2 -> false } od; assert(false) }",
    "byte x; init { { run Q() } unless x > 9; d_step { x++ } unless x > 9; { run Q() } unless x > 9; L: d_step { x++ }; assert(x != 2) } proctype Q() { skip }",
    "byte x; init { { run Q() } unless x > 9; { { d_step { x++ } } unless x > 9 } unless x > 8; { run Q() } unless x > 9; M: { x++ } unless x > 9; assert(x != 2) } proctype Q() { skip }",
    "init { byte i; if :: do :: if :: i < 2 -> byte a[2] = 3 fi; assert(a[0] == 3); a[0] = 0; a[1]++; i++ :: i == 2 -> break od fi; a[1] == 2; assert(false) }",
    "typedef T { byte f = 3 }; init { byte i; if :: do :: if :: i < 2 -> T t fi; t.f++; i++ :: i == 2 -> break od fi; t.f == 5; assert(false) }",
    "chan q = [1] of { bit }; init { byte i; if :: do :: if :: i < 2 -> chan c, d[2] fi; c = q; d[1] = c; i++ :: i == 2 -> break od fi; d[1]!1; assert(false) }",
    "byte x = 2; init { if :: { { x == 2; false } unless { x > 1; L: x++; if :: x < 4 -> goto L :: else fi } } :: x == 2 -> false fi; assert(x != 4) }",
    "byte x = 2; init { if :: { x == 0 unless if :: x > 1 -> byte y = 5; x = y fi } fi; assert(x != 5) }",
    "byte x; init { { { run Q() } unless { x > 9 -> skip }; d_step { x++ } } unless x > 9; assert(x != 1) } proctype Q() { skip }",
];

#[test]
fn advice_that_does_nothing_fits_awkward_places() {
    check_all(AWKWARD, |model| {
        let verdict = |text: &[u8]| {
            Ok::<_, String>(Verifier::generate(text)?.search(Search::Safety, &[])?.verdict)
        };
        let folder = Folder::with(model, "");
        let blame = |complaint: String| format!("{model}\n{complaint:.400}");
        require(verdict(model.as_bytes()).map_err(blame)? == "assertion", || {
            blame("the model is wrong".into())
        })?;
        harmless::KINDS.into_iter().chain(["atomic before"]).try_for_each(|kind| {
            let text =
                harmless::weave(&folder.join("model.pml"), kind, harmless::Points::Statements)
                    .map_err(blame)?
                    .text
                    .unwrap();
            let found = verdict(&text);
            require(found.as_deref() == Ok("assertion"), || blame(format!("{kind}: {found:?}")))
        })
    });
}

#[test]
fn advice_before_a_loop_runs_once_and_keeps_the_labels_of_its_guards() {
    let model = "byte i, entries;\nactive proctype P() { if :: do :: { i < 2; i++; end: L: i == 2 } :: i == 2 -> break od fi }\n\
                 active proctype Q() { P@L; i++; P@L || i == 2; assert(entries == 1) }";

    assert_eq!(
        verify(&woven(model, "before : do() {# entries++ #}"), Search::Safety).verdict,
        "pass"
    );
}

#[test]
fn advice_before_an_unless_that_starts_an_option_runs_once_whichever_part_starts() {
    let option = "{ { x < 5; x++; x++ } unless { x == 1 || x == 7 -> x = 20 } }";
    // The start, the end, and how often the option is taken.
    for (first, last, taken) in [(0, 20, 1), (1, 20, 1), (2, 4, 1), (7, 20, 1), (6, 6, 0)] {
        for statement in [
            format!("if :: {option} :: else fi"),
            format!("if :: x == 6 || x == 7 :: {option} fi"),
            format!("{{ if :: {option} :: {{ x == 6 unless x == 9 }} fi }} unless {{ x == 8 }}"),
        ] {
            let model = format!(
                "byte x = {first}, n; init {{ {statement}; assert(x == {last} && n == {taken}) }}"
            );
            let text = woven(&model, "before : option() contains expr(\"x < 5\") {# n++ #}");
            assert_eq!(verify(&text, Search::Safety).verdict, "pass", "{model}");
        }
    }
}

#[test]
fn advice_before_an_unless_in_a_claim_shares_the_step_of_either_part() {
    for (first, verdict) in [(0, "pass"), (1, "assertion")] {
        let model = format!(
            "byte x = {first}; init {{ x = 2 }}\nnever {{ {{ x == 0; x == 9 }} unless {{ x > 0 -> false }} }}"
        );
        let text = woven(&model, "before : unless() {# assert(x == 0) #}");
        assert_eq!(verify(&text, Search::Acceptance).verdict, verdict);
    }
}

#[test]
fn spin_takes_no_code_in_a_trace_claim() {
    let model = |events| format!("chan c = [1] of {{ bit }}; init {{ c!1 }} trace {{ {events} }}");
    assert!(Verifier::generate(model("c!1")).is_ok());
    for events in ["skip; c!1", "c!1; skip", "atomic { c!1; skip }", "d_step { c!1; skip }"] {
        assert!(Verifier::generate(model(events)).is_err_and(|text| text.contains("not an event")));
    }
}

#[test]
fn a_removed_guard_leaves_no_loop_that_pan_refuses() {
    let text = woven("byte x; init { do :: x++ :: x == 0 -> break od }", "around : assign() {# #}");
    assert_eq!(verify(&text, Search::Safety).verdict, "pass");
}

fn assignments(count: usize) -> String {
    (0..count).map(|index| format!("v[{}]++;\n", index % 8)).collect()
}

#[test]
fn advice_keeps_an_atomic_within_the_merge_limit() {
    for (open, close) in [("byte v[8], w; init { atomic {", "} }"), ("init { byte v[8], w;", "}")] {
        let model = format!("{open} {} assert(w == 200) {close}", assignments(200));
        for aspect in [
            "after : assign() {# w++ #}",
            "before : assign() {# w++ #}",
            "around : assign() {# $proceed; w++ #}",
        ] {
            assert_eq!(verify(&woven(&model, aspect), Search::Safety).verdict, "pass", "{aspect}");
        }
    }
}

#[test]
fn a_d_step_is_refused_exactly_when_spin_would_refuse_it() {
    let model =
        |count| format!("byte v[8], w; init {{ d_step {{ w++; {} }} }}", assignments(count));
    let aspect = "after : assign(\"w\") {# skip #}";
    assert!(Verifier::generate(model(2046)).is_ok() && Verifier::generate(model(2047)).is_err());
    assert!(Verifier::generate(woven(&model(2045), aspect)).is_ok());
    assert!(
        Folder::with(model(2046), aspect)
            .weave(&["model.pml", "goal.asp"])
            .refused()
            .contains("Spin's limit")
    );
}

#[test]
fn generated_names_keep_clear_of_the_model_and_of_pan() {
    let model =
        "byte t_w1, L_w1; init { byte t, t_w2; L: t = 1; t_w2 = 2; assert(t + t_w1 + t_w2 == 3) }";
    let text =
        woven(model, "after : assign() {# byte t = 5, now, depth; L: now = t; depth = now #}");
    assert_eq!(verify(&text, Search::Safety).verdict, "pass");
}

/// A model, an aspect, and the verdict of a directly edited copy.
const INTERPLAY: &[(&str, &str, &str)] = &[
    (COUNTING_SELECT, "before : set(\"x\") {# skip #}", "assertion"),
    (COUNTING_SELECT, "atomic after : set(\"x\") {# skip #}", "assertion"),
    (
        "byte x, y; inline pick() { y++; select (x : 1 .. 2) } active proctype P() { pick() }\nactive proctype Q() { end: x == 1; end_2: x == 2; assert(false) }",
        "after : assign() {# skip #}",
        "assertion",
    ),
    (
        "byte turn; active [2] proctype P() provided (turn == _pid) { end: do :: turn = 1 - turn od }",
        "import invariant(holds = \"turn == _pid\")",
        "assertion",
    ),
    (
        "bit stop; active proctype P() provided (!stop) { stop = 1; end: skip }",
        "atomic after : assign() {# skip #}",
        "pass",
    ),
    (
        "bit stop; active proctype P() provided (!stop) { atomic { skip; stop = 1 }; end: skip }",
        "after : assign() {# skip #}",
        "pass",
    ),
    (
        "byte x; active proctype H() priority 5 { x == 1; x = 2 } active proctype L() { x = 1 }",
        "atomic after : assign(\"x\", \"1\") {# assert(x == 1) #}",
        "pass",
    ),
    (
        "byte x; proctype Q() { x = 2 } init { { run Q(); x = 1 } unless { x == 2 } }",
        "after : run() {# assert(false) #}",
        "assertion",
    ),
    (
        "byte x; init { do :: atomic { x == 0 -> x = 1; break } od }",
        "after : option() {# assert(false) #}",
        "assertion",
    ),
    (
        "byte x, n; inline f() { x++; if :: x > 1 -> goto out :: else fi } init { do :: x < 5 -> f() od; out: assert(n == 2) }",
        "after : option(expr(\"x < 5\")) {# n++ #}",
        "pass",
    ),
    (
        "byte x, n; init { x = 1; goto L; L: skip }",
        "after : assign() {# n = 1 #}\natomic before : goto() {# assert(n == 1) #}",
        "pass",
    ),
    (
        "chan c = [0] of { bit }; active proctype P() { do :: c!1; break od } active proctype Q() { c?_ }",
        "atomic after : break() {# assert(false) #}",
        "assertion",
    ),
    (
        "chan c = [0] of { byte, byte }; byte a, b; active proctype Q() { c!1,2 }\nactive proctype P() { { if :: c?a,b fi; false } unless { a == 1 -> assert(b == 2) } }",
        "before : receive() {# assert(a == 0) #}",
        "pass",
    ),
    (
        "chan c = [0] of { byte, byte }; byte a, b; active proctype Q() { c!1,2; timeout; assert(b == 2) }\nactive proctype P() provided (a == 0) { if :: c?a,b fi; end: skip }",
        "before : receive() {# assert(a == 0) #}",
        "pass",
    ),
    (
        "chan c = [0] of { chan }; chan d = [1] of { bit }; chan r; active proctype P() { if :: c?r fi; r!1 } active proctype Q() { c!d; d?1 }",
        "before : receive(\"c\") {# assert(r != d) #}",
        "pass",
    ),
    (
        "chan c = [2] of { bit }; init { bit x; c! !x; c?1 }",
        "around : send() {# $chan$op$args #}",
        "pass",
    ),
    (
        "chan c = [0] of { bit }; active proctype P() { c!1 } active proctype Q() { c?_ }",
        "import capacity(channel = \"c\", slots = 1)\nimport never_full",
        "assertion",
    ),
    (
        "chan c = [1] of { bit }; active proctype P() { c!1 } active proctype Q() { c?_ }",
        "import capacity(channel = \"c\", slots = 0)\nimport lossy",
        "invalid-end",
    ),
    (
        "chan a = [0] of { bit }; chan b = [1] of { bit }; proctype S(chan c) { c!1 } init { run S(a); run S(b); a?_ }",
        "import never_full",
        "assertion",
    ),
    (
        "typedef T { byte f }; T s; chan c = [1] of { byte }; init { c!9; c?s; s.f = 0 }",
        "import invariant(holds = \"s.f < 5\", var = \"s.f\")",
        "assertion",
    ),
    ("chan c = [1] of { bit }; init { bit b; b = nempty(c); b++ }", "import overflow", "pass"),
    (
        "bit a, b; active proctype P() { { a = 1; end: false } unless { timeout -> b = 1 }; assert(a) }\n#define false 0\n",
        "import crash",
        "pass",
    ),
];

const COUNTING_SELECT: &str = "byte x; active proctype P() { if :: select (x : 1 .. 40) fi }\nactive proctype Q() { end: x == 1; end_2: x == 2; assert(false) }";

#[test]
fn advice_keeps_its_promise_where_features_meet() {
    check_all(INTERPLAY, |(model, aspect, expected)| {
        let run = Folder::with(model, aspect).weave(&["model.pml", "goal.asp"]);
        let found = Verifier::generate(&run.bytes)
            .and_then(|woven| woven.search(Search::Safety, &["-DNOREDUCE"]));
        require(found.as_ref().is_ok_and(|found| found.verdict == *expected), || {
            format!("{aspect}: {found:?}\n{}{}", run.stderr, run.stdout)
        })
    });
}
