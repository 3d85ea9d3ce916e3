//! `invariant` and `always` on the changes that are easy to miss. Plain Spin is the judge.

use crate::support::spin::{Search, Verifier, verify};
use crate::support::{Folder, check_all, require, woven};

/// A model, and the arguments of an invariant that it breaks if `BUG` is 1.
const BREACHES: &[(&str, &str)] = &[
    // The initial state.
    (
        "byte free = 2 + BUG, used; active proctype P() { free = 2 }",
        r#"holds = "free + used == 2""#,
    ),
    ("byte x = BUG; active proctype P() { end: false }", r#"holds = "x == 0""#),
    ("bit x = 2 + BUG; init { skip }", r#"holds = "x == 0""#),
    ("byte a[3] = {1, BUG, 1}; init { a[1] = 0 }", r#"holds = "a[1] == 0""#),
    ("byte y = BUG; byte x = y; init { x = 0 }", r#"holds = "x == 0""#),
    ("typedef T { byte f = BUG }; T s[2]; init { s[1].f = 0 }", r#"holds = "s[1].f == 0""#),
    (
        "mtype = { a, b }; mtype = { c, d }; byte x = 3 + BUG; init { skip }",
        r#"holds = "x < c && a > b""#,
    ),
    // Channels.
    (
        "chan c = [3] of { byte }; byte n; init { n = 1; c!1; c!1; BUG; c!1 }",
        r#"holds = "len(c) < 3""#,
    ),
    (
        "chan c = [1] of { bit }; proctype S(chan o) { o!BUG; o?_ } init { run S(c) }",
        r#"holds = "!(c?[1])""#,
    ),
    (
        "chan c = [2] of { bit }; bit on; init { c!1; on = BUG; c?_; on = 0 }",
        r#"holds = "!on || nempty(c)""#,
    ),
    ("chan c = [1] of { bit }; init { BUG; c!1; c?_ }", r#"holds = "empty(c)", var = "c""#),
    (
        "chan c = [1] of { bit }; chan r = [0] of { bit }; proctype S(chan o) { o!1 }
         init { run S(r); r?_; BUG; run S(c) }",
        r#"holds = "empty(c)""#,
    ),
    (
        "chan r = [0] of { bit }; bit x; init { r!BUG } active proctype R() { r?x; x = 0 }",
        r#"holds = "!x""#,
    ),
    // Counters.
    (
        "byte x; init { for (x : 1 .. 9) { if :: x == 4 + BUG -> goto out :: else fi }; out: x = 0 }",
        r#"holds = "x < 5""#,
    ),
    ("byte x; init { for (x : 1 .. 3 + BUG) { skip }; x = 0 }", r#"holds = "x < 5", var = "x""#),
    (
        "byte x, a[2 + BUG]; init { for (x in a) { skip } unless { x == 3 -> x = 0 } }",
        r#"holds = "x < 3""#,
    ),
    (
        "byte x; active proctype P() provided (x < 2) { select (x : BUG .. 2 * BUG) }",
        r#"holds = "x < 2""#,
    ),
    (
        "byte x; active proctype P() provided (x < 2) { BUG; select (x : 1 .. 2) }",
        r#"holds = "x < 2""#,
    ),
    (
        "typedef T { bit f }; T s; chan c = [1] of { T }; bit on;
         init { c!s; on = BUG; for (s in c) { skip } }",
        r#"holds = "!on || nempty(c)""#,
    ),
    // Declarations and parameters.
    ("init { byte i = BUG; i = 0 }", r#"holds = "i == 0""#),
    ("init { skip; byte i = BUG; byte j; i = 0 }", r#"holds = "i + j == 0", var = "i|j""#),
    ("proctype W(byte v) { v = 0 } init { run W(BUG) }", r#"holds = "v == 0""#),
    ("proctype W(byte v) { v = 0 } init { run W(BUG) }", r#"holds = "v == 0", var = "v""#),
    // What else a condition reads.
    ("byte a[2], i; init { a[1] = 1; i = BUG; i = 0 }", r#"holds = "a[i] == 0""#),
    (
        "byte a[2], n; init { a[1] = 4 + BUG; a[1] = 0; n = 1 }",
        r#"holds = "a[1] < 5", var = "n|a[1]""#,
    ),
    ("proctype W() { false } init { run W(); BUG; run W() }", r#"holds = "_nr_pr < 3""#),
    ("byte x; init { c_code { now.x = BUG; }; x = 0 }", r#"holds = "x == 0""#),
    ("byte x; init { c_code { now.x = BUG; }; x = 0 }", r#"holds = "x == 0", var = "x""#),
    ("byte x, y; init { x = 0; y = BUG }", r#"holds = "$lhs == 0""#),
    (
        "bit x, y;\n#define OWN x\nactive proctype P() { x = BUG; x = 0 }\n#undef OWN\n#define OWN y\ninit { y = 0 }",
        r#"holds = "!OWN""#,
    ),
];

#[test]
fn an_invariant_fails_exactly_where_it_is_broken() {
    check_all(BREACHES, |(model, arguments)| {
        let found = ["0", "1"].map(|bug| {
            let aspect = format!("import invariant({arguments})");
            verify(&woven(&model.replace("BUG", bug), &aspect), Search::Assertions).verdict
        });
        require(found == ["pass", "assertion"], || format!("{model}\n{arguments}: {found:?}"))
    });
}

#[test]
fn var_leaves_out_the_initial_state_and_other_writes() {
    let model = "byte x = 9, y; init { y = 9; y = 0; x = 0; y = 9 }";
    let text = woven(model, r#"import invariant(holds = "x + y == 0", var = "x")"#);
    assert_eq!(verify(&text, Search::Safety).verdict, "pass");
}

#[test]
fn the_initial_check_leaves_a_stopped_process_at_its_end_label() {
    let model = "byte y; byte x = y; init { skip } active proctype P() provided (y) { end: x = 1 }";
    let text = woven(model, r#"import invariant(holds = "x == 0")"#);
    assert_eq!(verify(&text, Search::Safety).verdict, "pass");
}

#[test]
fn an_invariant_sees_what_other_advice_makes_of_the_model() {
    let model = "byte x, y; init { y = 1; y = 2 }";
    for advice in [r#"around : decl("x") {# byte x = 9 #}"#, r#"after : assign("y") {# x = 9 #}"#] {
        let text = woven(model, &format!("{advice}\nimport invariant(holds = \"x < 5\")"));
        assert_eq!(verify(&text, Search::Safety).verdict, "assertion", "{advice}");
    }
}

/// Models with loops that are written out.
const LOOPS: &[&str] = &[
    "byte n; again: for (x : 1 .. 3) { n++ }; x = x % 3; if :: n < 6 -> goto again :: else fi",
    "for (x : 1 .. 2) { byte k = x; y = k }; for (x : 0 .. 1) { first: skip; byte k; last: }",
    "do :: for (x : y .. 2) { if :: break :: y = x fi } :: break od",
    "d_step { for (x : 1 .. 3) { y = x }; select (x : y .. 5); y = x }",
    "end: select (x : y .. 3); y = 0; select (x : 1 .. 40)",
    "for (x in a) { a[x] = y } unless { y == 2 -> y = 0 }",
    "c!s; s.f = 1; c!s; for (s in c) { x = s.f }",
];

#[test]
fn an_invariant_that_holds_adds_no_state() {
    let aspect = r#"import invariant(holds = "x + s.f < 99")"#;
    check_all(LOOPS, |body| {
        let model = format!(
            "typedef T {{ byte f }}; T s; chan c = [2] of {{ T }}; byte x, y, a[2];
             active proctype P() {{ {body} }} active proctype Q() {{ y = 1; y = 2 }}"
        );
        let [plain, checked] =
            [model.clone(), woven(&model, aspect)].map(|text| Verifier::whole_graph(text, 10_000));
        require(plain == checked, || format!("{body}: {plain:?} and {checked:?}"))
    });
}

#[test]
fn each_import_of_always_is_searched_and_none_looks_inside_atomic() {
    let model = "byte x; active proctype P() { atomic { x = 9; x = 1 }; L: x = 2 }";
    let aspect = "import always(holds = \"x < 3\")\nimport always(holds = \"!P@L || x == 2\")";
    let (status, runs) = Folder::with(model, aspect).check(&["model.pml", "goal.asp"]);
    let verdicts: Vec<_> = runs.iter().map(|run| run["verdict"].as_str().unwrap()).collect();
    assert_eq!((status, &verdicts[..]), (1, &["pass", "pass", "fail"][..]));
}
