//! On generated concurrent models, advice changes nothing but what it says.
//!
//! `WEAVE_SEEDS=0..5000` makes this a long run.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::generate::Generator;
use crate::support::harmless::Points;
use crate::support::spin::{Search, Verifier};
use crate::support::{Folder, check_all, harmless, require, seeds};

const UNREDUCED: &[&str] = &["-DNOREDUCE"];

/// The first model of a seed that Spin accepts and can search to the end, and its verdict.
fn searchable(
    seed: u64,
    search: Search,
    label: Option<&'static str>,
    points: Points,
) -> (String, String) {
    let attempt = |number: u64| {
        let mut generator = Generator::new(seed << 8 | number, label);
        if points != Points::Statements {
            generator = generator.with_macros();
        }
        let mut model = generator.model();
        if search != Search::Assertions {
            model = model.replace("assert(", "printf(\"%d\", ");
        }
        // With a `skip` in it, pan refuses a jump to itself as an unconditional self-loop.
        let expanded =
            Folder::with(&model, "").run("gcc", &["-E", "-P", "-xc", "model.pml"]).stdout;
        (!expanded.replace("{ ", "").replace("atomic ", "").contains("back: goto back"))
            .then_some(())?;
        let verdict = Verifier::generate(&model).ok()?.search(search, UNREDUCED).ok()?.verdict;
        let is_expected =
            ["pass", "assertion", "invalid-end", "acceptance-cycle", "non-progress-cycle"]
                .contains(&verdict.as_str());
        is_expected.then_some((model, verdict))
    };
    (0..256).find_map(attempt).unwrap()
}

#[test]
fn advice_that_does_nothing_changes_no_verdict() {
    check_harmless(&seeds(80), Points::Statements);
}

#[test]
fn advice_on_macro_calls_that_does_nothing_changes_no_verdict() {
    check_harmless(&seeds(40), Points::MacroCalls);
    check_harmless(&seeds(24), Points::Both);
}

fn check_harmless(seeds: &[u64], advised: Points) {
    let [points, refused, exempt, failing] = [const { AtomicUsize::new(0) }; 4];
    check_all(seeds, |&seed| {
        let (search, label) = [
            (Search::Assertions, None),
            (Search::Deadlocks, None),
            (Search::Acceptance, Some("accept")),
            (Search::NonProgress, Some("progress")),
        ][seed as usize % 4];
        let (model, expected) = searchable(seed, search, label, advised);
        failing.fetch_add(usize::from(expected != "pass"), Relaxed);
        let folder = Folder::with(&model, "");
        harmless::KINDS.into_iter().try_for_each(|kind| {
            let blame =
                |complaint: String| format!("seed {seed}, {kind}: {complaint:.300}\n{model}");
            let woven = harmless::weave(&folder.join("model.pml"), kind, advised).map_err(blame)?;
            points.fetch_add(woven.points, Relaxed);
            refused.fetch_add(woven.refused, Relaxed);
            let verifier = Verifier::generate(woven.text.unwrap()).map_err(blame)?;
            let found = verifier.search(search, UNREDUCED).map_err(blame)?.verdict;
            // An acceptance search also reports a deadlock, if it meets that first.
            let is_same = found == expected
                || (search == Search::Acceptance && found != "pass" && expected != "pass");
            let is_plain = matches!(kind, "before" | "after");
            let is_exempt = woven.is_noticed
                && (model.contains("provided") || (search == Search::NonProgress && is_plain));
            exempt.fetch_add(usize::from(!is_same && is_exempt), Relaxed);
            require(is_same || is_exempt, || blame(format!("{found}, not {expected}")))
        })
    });
    let failing = failing.into_inner();
    assert!(points.load(Relaxed) > refused.load(Relaxed));
    println!(
        "{} models, of which {failing} fail; {refused:?} of {points:?} placements refused; {exempt:?} verdicts exempt",
        seeds.len()
    );
    assert!(
        seeds.len() < 20 || (failing * 10 > seeds.len() && failing * 10 < 9 * seeds.len()),
        "the models must have both verdicts"
    );
}

/// The model flips `n` by itself, which tells how often that statement has run.
const COUNTING: [&str; 5] = [
    "atomic before : assign(\"n\") {# assert(m == n); m = 1 - m #}",
    "atomic after : assign(\"n\") {# m = 1 - m; assert(m == n) #}",
    "after : assign(\"n\") {# m = 1 - m; assert(m == n) #}",
    "atomic around : assign(\"n\") {# $proceed; m = 1 - m; assert(m == n) #}",
    // Each statement that starts also ends, and ends before the next starts.
    "pointcut step = expr() || assign() || send(\"q|own\") || receive() || else() || print()\n\
     atomic before : step() {# assert(!m); m = 1 #}\n\
     atomic after : step() {# assert(m); m = 0 #}",
];

#[test]
fn counting_advice_runs_once_for_each_execution() {
    let (seeds, too_large) = (seeds(80), AtomicUsize::new(0));
    check_all(&seeds, |&seed| {
        let model = searchable(seed, Search::Deadlocks, None, Points::Statements).0;
        let model = model.replace("\n}\nactive", ";\nn = 1 - n\n}\nactive");
        COUNTING.into_iter().try_for_each(|advice| {
            let blame =
                |complaint: String| format!("seed {seed}, {advice}: {complaint:.300}\n{model}");
            let folder =
                Folder::with(&model, format!("declare : proctype() {{# bit m #}}\n{advice}"));
            let run = folder.weave(&["model.pml", "goal.asp"]);
            require(run.status == Some(0), || blame(run.stderr))?;
            let verifier =
                Verifier { patience: 20, ..Verifier::generate(run.bytes).map_err(blame)? };
            let found = verifier.search(Search::Assertions, UNREDUCED).map_err(blame)?.verdict;
            // The search that chose the model may have stopped early, at a deadlock.
            too_large.fetch_add(usize::from(found == "incomplete"), Relaxed);
            require(found == "pass" || found == "incomplete", || blame(found))
        })
    });
    let (too_large, all) = (too_large.into_inner(), seeds.len() * COUNTING.len());
    println!("{too_large} of {all} searches with counting advice are incomplete");
    assert!(too_large * 100 <= all);
}

/// A counted macro flips `starts` first and `ends` last, which tells how often its calls have done each.
const COUNTING_CALLS: [&str; 4] = [
    "atomic before : counted() {# assert(m == starts); m = !m #}",
    "atomic after : counted() {# m = !m; assert(m == ends) #}",
    "after : counted() {# m = !m; assert(m == ends) #}",
    "atomic before : counted() {# assert(m == starts); m = !m #}\n\
     around : macro() && allStmnt(proctype()) {# $proceed #}",
];

#[test]
fn counting_advice_runs_once_for_each_call_of_a_macro() {
    let counted = AtomicUsize::new(0);
    check_all(&seeds(40), |&seed| {
        let model = searchable(seed, Search::Deadlocks, None, Points::MacroCalls).0;
        // The search that chose the model may have stopped early, at a deadlock.
        let whole = || Verifier { patience: 2, ..Verifier::generate(&model).unwrap() };
        if !model.contains("COUNTED")
            || whole().search(Search::Assertions, UNREDUCED)?.verdict != "pass"
        {
            return Ok(());
        }
        COUNTING_CALLS.into_iter().try_for_each(|advice| {
            let blame =
                |complaint: String| format!("seed {seed}, {advice}: {complaint:.300}\n{model}");
            let start = "declare : proctype() {# bit m #}\npointcut counted = macro(\"COUNTED.*\")";
            let folder = Folder::with(&model, format!("{start}\n{advice}"));
            let run = folder.weave(&["model.pml", "goal.asp"]);
            require(run.status == Some(0), || blame(run.stderr))?;
            let verifier =
                Verifier { patience: 20, ..Verifier::generate(run.bytes).map_err(blame)? };
            let found = verifier.search(Search::Assertions, UNREDUCED).map_err(blame)?.verdict;
            counted.fetch_add(1, Relaxed);
            require(found == "pass", || blame(found))
        })
    });
    assert!(counted.into_inner() > 0);
}

#[test]
fn a_pair_that_keeps_its_order_changes_no_verdict() {
    let compared = AtomicUsize::new(0);
    check_all(&seeds(24), |&seed| {
        let (model, expected) = searchable(seed, Search::Deadlocks, None, Points::MacroCalls);
        let goal = "each around : pair(allStmnt(proctype())) {# $first; $second #}";
        let folder = Folder::with(&model, goal);
        let pairs = folder.weave(&["list", "model.pml", "goal.asp", "--json"]).json_lines();
        pairs.iter().step_by(pairs.len() / 6 + 1).try_for_each(|pair| {
            let blame =
                |complaint: String| format!("seed {seed}, {pair}: {complaint:.300}\n{model}");
            let variant = pair["variant"].as_str().unwrap();
            let run = folder.weave(&["model.pml", "goal.asp", "--variant", variant]);
            require(run.status == Some(0), || blame(run.stderr))?;
            let verifier = Verifier::generate(run.bytes).map_err(blame)?;
            let found = verifier.search(Search::Deadlocks, UNREDUCED).map_err(blame)?.verdict;
            compared.fetch_add(1, Relaxed);
            require(found == expected, || blame(format!("{found}, not {expected}")))
        })
    });
    assert!(compared.into_inner() > 0);
}
