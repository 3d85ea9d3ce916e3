//! `weave parts` beside plain Spin. `docs/measurements.md` explains the method.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

/// Pumps that share one tank. Each counts its starts, and with `is_rationed` its guard reads that count.
fn pumps(count: usize, is_rationed: bool) -> String {
    let (ration, rest) = if is_rationed {
        ("&& starts < 7", ":: d_step { starts == 7 && level == 0 -> starts = 0 }")
    } else {
        ("", "")
    };
    let reads = if is_rationed { "total = (total + starts) % 8;" } else { "" };
    format!(
        "unsigned level : 3; unsigned total : 3;\n\
         active [{count}] proctype Pump() {{ unsigned starts : 3;\n\
         do :: d_step {{ level < 6 {ration} -> level++; {reads} starts++ }} {rest} od }}\n\
         active proctype Drain() {{ do :: d_step {{ level > 0 -> level-- }} od }}\n"
    )
}

/// The states, and the seconds.
fn run(folder: &Path, words: &[&str], verdict: &str) -> (f64, f64) {
    let (start, mut weave) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_weave")));
    let output =
        weave.args(words).args(["--json", "--no-cache"]).current_dir(folder).output().unwrap();
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answer["verdict"], verdict);
    (answer["states"].as_f64().unwrap(), start.elapsed().as_secs_f64())
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let compare = |name: &str, model: &str, invariant: &str, command: &str| {
        fs::write(folder.join("model.pml"), model).unwrap();
        fs::write(folder.join("goal.asp"), format!("declare {{# active proctype Watch() {{ end: atomic {{ !({invariant}) -> assert(false) }} }} #}}"))
            .unwrap();
        let check = |simplify| {
            run(folder, &["check", "model.pml", "goal.asp", "--simplify", simplify], "pass")
        };
        let ((whole, whole_time), (_, simplified_time)) = (check("never"), check("auto"));
        let (parts, time) = run(folder, &[command, "model.pml", "--invariant", invariant], "holds");
        println!(
            "{name}: Spin stores {whole} states, `{command}` has {parts} (x{:.0} fewer) and takes x{:.2} of the time, or x{:.2} beside a simplified search",
            whole / parts,
            time / whole_time,
            time / simplified_time
        );
    };
    for count in [2, 4, 6] {
        compare(&format!("{count} pumps"), &pumps(count, false), "level < 7", "parts");
    }
    compare("climate control", include_str!("../models/climate/climate.pml"), "SAFE", "parts");
    compare("level crossing", include_str!("../models/crossing/crossing.pml"), "SAFE", "parts");
    let shared = pumps(4, true)
        .replace("unsigned starts : 3;", "")
        .replace("starts", "starts[_pid]")
        .replace("unsigned total : 3;", "unsigned total : 3; byte starts[4];");
    let everything = "level < 7 && total < 8 && starts[0] + starts[1] + starts[2] + starts[3] < 29";
    compare("4 pumps, with all variables in the invariant", &shared, everything, "parts");

    let blame = |steps: u32| {
        let model = format!(
            "int n; active proctype P() {{ end: do :: atomic {{ n < {steps} -> n++ }} :: atomic {{ n > 0 -> n-- }} od }}"
        );
        fs::write(folder.join("model.pml"), model).unwrap();
        run(folder, &["blame", "model.pml", "--invariant", &format!("n < {steps}")], "fails").1
    };
    let (short, long) = (blame(10_000), blame(100_000));
    println!(
        "blame of 10,000 steps takes {short:.2} s, and of ten times as many x{:.1} of that",
        long / short
    );
}
