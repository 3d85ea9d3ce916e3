//! Formulas that Spot translates. It needs `ltl2tgba` on the path, so it runs only when it is named.

mod support;

use fastrand::Rng;
use support::tally::Tally;
use support::{Folder, check_all, require, seeds};

const MODEL: &str = "bit a, b;\n\
    active proctype P() { do :: a = 1 - a :: a == 1 -> b = 1; L: b = 0 :: b == 0 -> break od }\n";

/// It has few parentheses, so that the precedence of its operators counts.
fn formula(random: &mut Rng, depth: usize) -> String {
    let pick = |random: &mut Rng, words: &[&str]| words[random.usize(..words.len())].to_owned();
    if depth == 0 {
        return pick(random, &["a", "b", "(a == b)", "(P@L)", "(a + b < 2)"]);
    }
    let first = formula(random, depth - 1);
    if random.usize(..3) == 0 {
        return format!("{} ({first})", pick(random, &["[]", "<>", "!", "always", "eventually"]));
    }
    let operator =
        pick(random, &["U", "W", "V", "->", "<->", "&&", "||", "implies", "until", "release"]);
    let depth = random.usize(..depth);
    format!("{first} {operator} {}", formula(random, depth))
}

#[test]
fn spot_and_spin_read_a_formula_alike() {
    let tally = Tally::default();
    check_all(&seeds(150), |&seed| {
        let formula = formula(&mut Rng::with_seed(seed), 2);
        // Spin refuses `X`, so the second formula goes to Spot, and means the same.
        let model =
            format!("{MODEL}ltl own {{ {formula} }}\nltl other {{ ({formula}) && X true }}\n");
        let (_, runs) = Folder::with(model, "search acceptance").check(&["model.pml", "goal.asp"]);
        let [own, other] = &runs[..] else { return Err(format!("{formula}: {runs:?}")) };
        require(other["spot"] == true, || format!("`ltl2tgba` is needed: {other}"))?;
        tally.note(own["verdict"].as_str().unwrap());
        let is_replayed = other["verdict"] == "pass" || other["kept"].is_string();
        require(own["verdict"] == other["verdict"] && is_replayed, || {
            format!("{formula}: {own} {other}")
        })
    });
    tally.expect(&["pass", "fail"]);
}

#[test]
fn the_next_operator_counts_steps() {
    let model = "bit tick;\nactive proctype Clock() { do :: tick = 1 - tick od }\n\
        ltl flips { [] ((tick == 0) -> X (tick == 1)) }\nltl stays { [] ((tick == 0) -> X (tick == 0)) }";
    let (_, runs) = Folder::with(model, "search acceptance").check(&["model.pml", "goal.asp"]);
    assert_eq!([&runs[0]["verdict"], &runs[1]["verdict"]], ["pass", "fail"]);
    assert_eq!(runs[1]["place"]["line"], 4);
}

#[test]
fn a_formula_that_spin_is_slow_on_gets_a_verdict() {
    let model = "bool a, b, c, d, e, f, g;\n\
        active proctype P() { do :: a = !a; b = a; c = a; d = a; e = a; f = a; g = a od }\n\
        ltl slow { ([]<>a && []<>b && []<>c && []<>d && []<>e && []<>f && []<>g) -> [] (g -> <> !a) }";
    let (status, runs) = Folder::with(model, "search acceptance").check(&["model.pml", "goal.asp"]);
    assert_eq!((status, &runs[0]["spot"]), (0, &true.into()));
}
