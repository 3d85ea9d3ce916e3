//! `weave check` beside `spin -run`. `docs/measurements.md` explains the method.

mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use support::spread;

const WEAVE: &str = env!("CARGO_BIN_EXE_weave");

/// Workers that take turns through a ticket lock and a channel. Each `size` gives another model,
/// of up to some thousands of states.
fn small(size: usize) -> String {
    let (capacity, rounds) = (1 + size % 4, 1 + size / 4);
    format!(
        "byte next, serving, inside; chan log = [{capacity}] of {{ byte }};\n\
         active [2] proctype Worker() {{ byte mine, round;\n\
         for (round : 1 .. {rounds}) {{ atomic {{ mine = next; next++ }}; serving == mine; inside++; assert(inside == 1);\n\
         log!mine; inside--; serving++ }} }}\n\
         active proctype Logger() {{ end: do :: log?_ od }}\n"
    )
}

/// Three counters, with 171 ^ 3 states.
const LARGE: &str = "byte count[3];\nactive [3] proctype P() { end: do :: atomic { count[_pid] < 170 -> count[_pid]++ } od }\n";

fn seconds(folder: &Path, commands: &[&str]) -> f64 {
    let start = Instant::now();
    for words in commands.iter().map(|command| command.split(' ').collect::<Vec<_>>()) {
        let mut command = Command::new(if words[0] == "weave" {
            WEAVE.into()
        } else if words[0] == "pan" {
            folder.join("pan")
        } else {
            words[0].into()
        });
        let status = command
            .args(&words[1..])
            .current_dir(folder)
            .env("WEAVE_CACHE", folder.join("cache"))
            .stdout(Stdio::null())
            .status();
        assert!(status.unwrap().success(), "{words:?}");
    }
    start.elapsed().as_secs_f64()
}

/// Each turn times each list of commands once, so that a disturbance hits all sides alike.
fn in_turns<const N: usize>(folder: &Path, turns: usize, sides: [&[&str]; N]) -> Vec<[f64; N]> {
    (0..turns).map(|_| sides.map(|commands| seconds(folder, commands))).collect()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let names: Vec<String> = (0..20).map(|size| format!("small{size}.pml")).collect();
    names
        .iter()
        .enumerate()
        .for_each(|(size, name)| fs::write(folder.join(name), small(size)).unwrap());
    let spin = Vec::from_iter(names.iter().map(|name| format!("spin -run {name}")));
    let by_hand = |name: &String| {
        [format!("spin -a {name}"), "tcc -w -DSAFETY -o pan pan.c".into(), "pan -w16".into()]
    };
    let by_hand = Vec::from_iter(names.iter().flat_map(by_hand));
    let [spin, by_hand] =
        [&spin, &by_hand].map(|own| Vec::from_iter(own.iter().map(String::as_str)));
    let cached = format!("weave check -j 1 {}", names.join(" "));
    let fresh = format!("{cached} --no-cache");
    let without_tcc = format!("{fresh} --compiler gcc");
    seconds(folder, &[&cached]);
    let turns = in_turns(folder, 3, [&spin, &by_hand, &[&fresh], &[&without_tcc], &[&cached]]);
    let share = |own: usize, peer: usize| spread(turns.iter().map(|turn| turn[own] / turn[peer]));
    println!("20 small models: weave check takes {} of the time of a loop with tcc", share(2, 1));
    println!("  and {} of spin -run; without tcc, {}", share(2, 0), share(3, 0));
    println!("  from the cache, {} of the loop with tcc", share(4, 1));

    fs::write(folder.join("large.pml"), LARGE).unwrap();
    let commands: [&[&str]; 3] = [
        &["weave check -j 1 --no-cache large.pml"],
        &["spin -a large.pml", "gcc -O2 -w -DSAFETY -o pan pan.c", "pan"],
        &["weave check -j 1 --no-cache large.pml --compiler gcc"],
    ];
    let turns = in_turns(folder, 7, commands);
    println!(
        "5 million states: weave check takes {} of the time of gcc -O2 directly, and without tcc {}",
        spread(turns.iter().map(|[own, direct, _]| own / direct)),
        spread(turns.iter().map(|[_, direct, without_tcc]| without_tcc / direct)),
    );

    fs::write(
        folder.join("long.pml"),
        format!("byte x; active [2] proctype P() {{ {} }}", "x = (x + 1) % 3;\n".repeat(100)),
    )
    .unwrap();
    fs::write(folder.join("each.asp"), "each after : assign() {# assert(x < 3) #}").unwrap();
    let [one, two] =
        [1, 2].map(|jobs| format!("weave check -j {jobs} --no-cache long.pml each.asp"));
    let turns = in_turns(folder, 3, [&[&one], &[&two]]);
    println!(
        "100 variants: -j 2 takes {} of the time of -j 1",
        spread(turns.iter().map(|[one, two]| two / one))
    );
}
