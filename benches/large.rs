//! Large searches beside plain Spin. `docs/measurements.md` explains the method.
//!
//! Arguments choose among `states`, `time`, `needles`, `mutants` and `corpus`. All but `needles` need `WEAVE_SHARED`.

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use support::median;

const WEAVE: &str = env!("CARGO_BIN_EXE_weave");
const NEEDLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/needles");
const NEEDLE_SECONDS: u32 = 15;
const MUTANTS_PER_MODEL: usize = 5;
const SAFETY: &str = "search safety claim none";

/// Runs a script in `folder`, with `model` as `$1`. Gives its seconds and what it has printed.
fn run(folder: &Path, script: &str, model: &Path) -> (f64, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(model).current_dir(folder);
    shell.env("WEAVE", WEAVE).env("WEAVE_CACHE", folder.join("cache"));
    let start = Instant::now();
    let output = shell.output().unwrap();
    (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stdout).into_owned())
}

fn check(folder: &Path, flags: &str, model: &Path) -> (f64, Vec<Value>) {
    let (seconds, printed) =
        run(folder, &format!("\"$WEAVE\" check \"$1\" --no-cache --json {flags}"), model);
    (seconds, printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

fn shared() -> PathBuf {
    fs::canonicalize(std::env::var("WEAVE_SHARED").expect("set WEAVE_SHARED")).unwrap()
}

/// Each model of the table, with the states that plain pan stores.
fn large_models() -> Vec<(PathBuf, f64)> {
    let shared = shared();
    let table = fs::read_to_string(shared.join("specs/large-models.tsv")).unwrap();
    let model = |row: &str| {
        let cells = Vec::from_iter(row.split('\t'));
        (shared.join("corpus").join(cells[0]), cells[1].parse().unwrap())
    };
    table.lines().skip(1).map(model).collect()
}

fn name(model: &Path) -> String {
    model.file_name().unwrap().to_string_lossy().into_owned()
}

fn summary(ratios: &[f64]) -> String {
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    let most = ratios.iter().copied().fold(0.0, f64::max);
    format!("{mean:.2} by the geometric mean ({least:.2} to {most:.2})")
}

fn states(folder: &Path) {
    let mut gains = Vec::new();
    let mut shares = Vec::new();
    for (model, plain) in large_models() {
        let [always, never] = ["always", "never"].map(|when| {
            let (_, runs) = check(folder, &format!("safety.asp --simplify {when}"), &model);
            assert_eq!(runs[0]["verdict"], "pass", "{}", runs[0]);
            runs[0]["states"].as_f64().unwrap()
        });
        println!("{}: plain pan {plain}, never {never}, always {always}", name(&model));
        gains.push(plain / always);
        shares.push(always / never);
    }
    println!("fewer states than plain pan: {}", summary(&gains));
    println!("states, as a share of those under `never`: {}", summary(&shares));
}

fn time(folder: &Path) {
    const PLAIN: &str = "spin -a \"$1\" && gcc -O2 -w -DSAFETY -DNOCLAIM -DVECTORSZ=2048 -o pan pan.c && ./pan -m2000000";
    let mut ratios = Vec::new();
    for (model, _) in large_models().into_iter().filter(|(_, states)| *states >= 400_000.0) {
        let turn = |()| {
            let (plain, printed) = run(folder, PLAIN, &model);
            assert!(printed.contains("errors: 0") && !printed.contains("too small"), "{printed}");
            let (own, runs) = check(folder, "safety.asp", &model);
            assert_eq!(runs[0]["verdict"], "pass");
            own / plain
        };
        let ratio = median([(); 3].map(turn).into());
        println!("{}: {ratio:.2}", name(&model));
        ratios.push(ratio);
    }
    println!("time, as a share of that of `spin -a`, `gcc -O2` and `pan`: {}", summary(&ratios));
}

fn needles(folder: &Path) {
    let files = walkdir::WalkDir::new(NEEDLES).sort_by_file_name().into_iter();
    let files = files.map(|entry| entry.unwrap().into_path());
    for model in files.filter(|path| path.extension().is_some_and(|extension| extension == "pml")) {
        let goal = model.with_extension("asp");
        let has_cycles = !goal.exists() && fs::read_to_string(&model).unwrap().contains("\nltl ");
        let (defines, flags) = if has_cycles { ("", "-a") } else { ("-DSAFETY -DNOCLAIM", "") };
        let script = format!(
            "cp \"$1\" plain.pml && timeout {NEEDLE_SECONDS} spin -a plain.pml && \
             gcc -O2 -w {defines} -DVECTORSZ=8192 -o pan pan.c && timeout {NEEDLE_SECONDS} ./pan -m1000000 {flags}"
        );
        let (seconds, printed) = run(folder, &script, &model);
        let plain =
            if printed.contains("pan:1: ") { format!("{seconds:.1} s") } else { "nothing".into() };
        fs::write(folder.join("needle.asp"), fs::read(goal).unwrap_or("expect pass".into()))
            .unwrap();
        let [all_cores, one_job] = ["", "-j 1"].map(|jobs| {
            let (_, runs) =
                check(folder, &format!("needle.asp --timeout {NEEDLE_SECONDS} {jobs}"), &model);
            let failure = runs.iter().find(|run| run["verdict"] == "fail");
            failure.map_or("nothing".into(), |run| {
                format!("{:.1} s", run["seconds"].as_f64().unwrap())
            })
        });
        println!("{}: plain pan {plain}, weave {all_cores}, with -j 1 {one_job}", name(&model));
    }
}

/// The text with one comparison, constant or step changed.
fn mutant(text: &str, random: &mut fastrand::Rng) -> String {
    const CHANGES: [(&str, &str); 12] = [
        ("==", "!="),
        ("!=", "=="),
        ("<", ">="),
        (">", "<="),
        ("<=", ">"),
        (">=", "<"),
        ("&&", "||"),
        ("++", "--"),
        ("0", "1"),
        ("1", "0"),
        ("true", "false"),
        ("false", "true"),
    ];
    let words = Regex::new(r#""[^"\n]*"|\w+|->|<<|>>|[<>=!]=|&&|\+\+|[<>]"#).unwrap();
    let changed = |word: regex::Match<'_>| {
        let (_, new) = CHANGES.iter().find(|(old, _)| *old == word.as_str())?;
        Some((word.range(), *new))
    };
    let places = Vec::from_iter(words.find_iter(text).filter_map(changed));
    let (range, new) = random.choice(places).unwrap();
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// The text with one more process, which fails once some global variable is 1, 2 or 3.
fn with_assertion(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let global = Regex::new(r"(?m)^(?:bit|bool|byte|short|int)\s+(\w+)\s*([=;,\[])").unwrap();
    let found = random.choice(Vec::from_iter(global.captures_iter(text)))?;
    let index = if &found[2] == "[" { "[1]" } else { "" };
    let guard = format!("{}{index} == {}", &found[1], random.u8(1..=3));
    Some(format!(
        "{text}\nactive proctype alarm() {{ end: atomic {{ {guard} -> assert(false) }} }}"
    ))
}

/// Spin without its optimisations picks the mutants that fail. Each must fail when it is simplified too,
/// with a trail that Spin follows on the mutant itself. Gives how many have been compared.
fn check_mutants(model: &Path) -> usize {
    const JUDGE: &str = "spin -o1 -o2 -o3 -a \"$1\" > spin.log && ! grep -q Error spin.log && \
        tcc -w -DSAFETY -DNOCLAIM -DNOREDUCE -DVECTORSZ=4096 -o pan pan.c && timeout 0.5 ./pan -m200000 -w20";
    const PLAIN_TRIES: usize = 15;
    const MOST_TRIES: usize = 80;
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("safety.asp"), SAFETY).unwrap();
    let failure = Regex::new("pan:1: (assertion violated|invalid end state)").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let (_, text) = run(folder, "gcc -std=gnu99 -E -P -x c \"$1\"", model);
    let file = Path::new("mutant.pml");
    let mut count = 0;
    for tries in 0..MOST_TRIES {
        // Some models assert nothing and cannot block, so that no small change makes them fail.
        let needs_assertion = tries >= PLAIN_TRIES && tries % 2 == 1;
        let asserting = needs_assertion.then(|| with_assertion(&text, &mut random)).flatten();
        let changed = asserting.unwrap_or_else(|| mutant(&text, &mut random));
        fs::write(folder.join(file), changed).unwrap();
        if !failure.is_match(&run(folder, JUDGE, file).1) {
            continue;
        }
        let (_, runs) = check(folder, "safety.asp --simplify always -j 1", file);
        let kept =
            runs[0]["kept"].as_str().unwrap_or_else(|| panic!("{}: {}", name(model), runs[0]));
        let replay = "cp -f \"$1/woven.pml.trail\" mutant.pml.trail && spin -t mutant.pml";
        let (_, printed) = run(folder, replay, Path::new(kept));
        let has_ended = printed.contains("trail ends after") || printed.contains("indexing");
        assert!(has_ended, "{}: {printed}", name(model));
        count += 1;
        if count == MUTANTS_PER_MODEL {
            break;
        }
    }
    println!("{}: {count} failing mutants agree", name(model));
    count
}

fn mutants() {
    let total: usize = large_models().par_iter().map(|(model, _)| check_mutants(model)).sum();
    println!("{total} failing mutants agree");
}

/// What plain Spin finds within two seconds in the search that `weave` has made: `pass`, `fail` or nothing.
fn spins_verdict(
    folder: &Path,
    file: &str,
    run_of_weave: &Value,
    is_optimised: bool,
) -> Option<&'static str> {
    let search = match (run_of_weave["search"].as_str(), run_of_weave["claim"].as_str()) {
        (_, Some(claim)) => format!("pan.c -o pan && timeout 2 ./pan -a -N {claim}"),
        (Some("safety"), None) => "-DSAFETY -DNOCLAIM pan.c -o pan && timeout 2 ./pan".into(),
        (_, None) => "-DNOCLAIM pan.c -o pan && timeout 2 ./pan -a".into(),
    };
    let (for_spin, for_compiler) =
        if is_optimised { ("", "") } else { ("-o1 -o2 -o3", "-DNOREDUCE") };
    let script = format!(
        "timeout 10 spin {for_spin} -a {file} && tcc -w -DVECTORSZ=8192 {for_compiler} {search} -m200000 -w20"
    );
    let (_, printed) = run(folder, &script, folder);
    if printed.contains("pan:1: ") {
        return Some("fail");
    }
    let is_cut = printed.contains("too small") || printed.contains("not completed");
    (printed.contains("errors: 0") && !is_cut).then_some("pass")
}

/// What has come of each search of one model, and of its simplified text.
fn compare_with_spin(model: &Path) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("safety.asp"), "search safety").unwrap();
    run(
        folder,
        "\"$WEAVE\" \"$1\" -o plain.pml; \"$WEAVE\" \"$1\" safety.asp --simplify -o simple.pml",
        model,
    );
    let mut findings = Vec::new();
    for own in check(folder, "--simplify always --timeout 2 -j 1", model).1 {
        let verdict = own["verdict"].as_str().unwrap();
        let has_verdict = matches!(verdict, "pass" | "fail");
        let Some(expected) =
            has_verdict.then(|| spins_verdict(folder, "plain.pml", &own, false)).flatten()
        else {
            findings.push("searches that one of the two has not settled".into());
            continue;
        };
        let agreement =
            |found| if found == expected { "agree".into() } else { format!("DIFFER: {own}") };
        findings.push(format!("searches that {}", agreement(verdict)));
        if own["search"] == "safety" {
            let of_text = spins_verdict(folder, "simple.pml", &own, true).map(agreement);
            findings.push(format!(
                "texts that {}",
                of_text.unwrap_or(format!("Spin has not settled: {}", name(model)))
            ));
        }
    }
    findings
}

fn corpus() {
    let corpus = shared().join("corpus");
    let manifest = fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let accepted = Vec::from_iter(manifest.lines().filter_map(|row| row.split_once("\taccepts")));
    let findings: Vec<_> = accepted
        .par_iter()
        .flat_map_iter(|(path, _)| compare_with_spin(&corpus.join(path)))
        .collect();
    let mut counts = BTreeMap::new();
    for finding in findings {
        *counts.entry(finding).or_insert(0) += 1;
    }
    for (finding, count) in counts {
        println!("{count} {finding}");
    }
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("safety.asp"), SAFETY).unwrap();
    let asked = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let is_asked = |name: &str| asked.is_empty() || asked.iter().any(|word| word == name);
    if is_asked("states") {
        states(folder);
    }
    if is_asked("time") {
        time(folder);
    }
    if is_asked("needles") {
        needles(folder);
    }
    if is_asked("mutants") {
        mutants();
    }
    if is_asked("corpus") {
        corpus();
    }
}
