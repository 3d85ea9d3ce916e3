//! Random systems of rules, on which no answer may contradict plain Spin.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{answer, verdict_of_spin};
use crate::support::{Folder, check_all, is_thorough, require, seeds};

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
        let expected = verdict_of_spin(&model, &invariant);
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
    // A sample of the seeds need not have the rarer verdicts.
    let needed = if is_thorough() { &counts[..] } else { &counts[..2] };
    assert!(
        needed.iter().all(|count| count.load(Relaxed) > 0),
        "the systems must have each verdict"
    );
}

/// One of the rules of a process that has the parameters `me` and `out`, and a local `own`.
fn rule_with_channels(random: &mut fastrand::Rng) -> String {
    let variable =
        |random: &mut fastrand::Rng| random.choice(["a", "own", "v[me]", "v[1 - me]"]).unwrap();
    let [first, second] = [(); 2].map(|()| variable(random));
    let bit = random.u8(..2);
    let guard = match random.u8(..12) {
        0 => format!("out!{first}"),
        1 | 2 => format!("lanes[me]?{first}"),
        3 => format!("lanes[1 - me]?{bit}"),
        4 => format!("mail?{},{first}", random.choice(["go", "stop", "_"]).unwrap()),
        5 => format!("mail??stop,eval({first})"),
        6 => format!("mail!{},{first}", random.choice(["go", "stop", "!go"]).unwrap()),
        7 => format!("len(mail) == {bit} && lanes[me]?[{bit}]"),
        8 => format!("nfull(out) && {first} == {bit} -> out!{second}"),
        // This one may block after its guard.
        9 if random.bool() => format!("{first} == {bit} -> out!{second}"),
        _ => format!("{first} == {bit}"),
    };
    let target = variable(random);
    let action = match random.u8(..4) {
        0 => format!("{target} = {}", random.u8(..2)),
        1 => format!("{target} = {second}"),
        _ => format!("{target} = 1 - {second}"),
    };
    format!(":: atomic {{ {guard}; {action} }}\n")
}

/// It has buffered channels, and indexed processes that `init` starts.
fn system_with_channels(seed: u64) -> (String, &'static str) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut process = |name: &str| {
        let rules =
            String::from_iter((0..random.usize(2..5)).map(|_| rule_with_channels(&mut random)));
        format!("proctype {name}(byte me; chan out) {{ bit own = me;\ndo\n{rules}od }}\n")
    };
    let processes = process("P") + &process("Q");
    let set_up = random.choice(["skip", "a = 1", "mail!go,1; lanes[0]!0"]).unwrap();
    let runs = "run P(0, lanes[1]); run P(1, lanes[0]); run Q(1, lanes[1])";
    let runs = if random.bool() { format!("atomic {{ {runs} }}") } else { runs.into() };
    let declarations = "mtype = { go, stop }; chan mail = [1] of { mtype, bit }; chan lanes[2] = [1] of { bit }; bit a, v[2];";
    let invariant = random
        .choice(["!(a && v[0] && v[1])", "!(v[0] && !v[1] && !a)", "v[0] + v[1] < 3"])
        .unwrap();
    (format!("{declarations}\n{processes}init {{ {set_up}; {runs} }}\n"), invariant)
}

#[test]
fn with_channels_and_started_processes_no_answer_contradicts_spin() {
    let by_parts = [const { AtomicUsize::new(0) }; 3];
    let seeds = seeds(50);
    check_all(&seeds, |&seed| {
        let (model, invariant) = system_with_channels(seed);
        let expected = verdict_of_spin(&model, invariant);
        let folder = Folder::with(&model, "");
        // With `--part`, the whole graph is not taken for being cheaper.
        for (command, part) in [("parts", "Q"), ("parts", "P"), ("blame", "Q")] {
            let found = answer(&folder, command, &["--invariant", invariant, "--part", part]);
            require(found["verdict"] == expected, || {
                format!(
                    "seed {seed}, {command} {part}: {found}, not {expected}\n{invariant}\n{model}"
                )
            })?;
            let kind = ["holds", "fails", "deadlock"].iter().position(|known| *known == expected);
            by_parts[kind.unwrap()].fetch_add(usize::from(found["parts"][0].is_object()), Relaxed);
        }
        Ok(())
    });
    println!("{} systems; by parts, holds, fails, deadlock: {by_parts:?}", seeds.len());
    assert!(
        by_parts.iter().all(|count| count.load(Relaxed) > 0),
        "the parts must give each verdict"
    );
}
