//! Weaving beside `spin -a`, and how its cost grows. `docs/measurements.md` explains the method.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use support::{generated, median, spread, varied};

/// A copy, as `cargo install` makes one. The file that the linker wrote starts some 5% slower.
const WEAVE: &str = "./weave";
const EVERY_ASSIGNMENT: &str = "after : assign() {# skip #}\n";

/// Each differs in its kind of placement, and matches all over the generated model.
const FURTHER: [&str; 4] = [
    "optional before : guard() && allStmnt(proctype()) && expr() {# skip #}",
    "optional atomic after : send() && !rendezvous() {# assert(len($chan) < 99) #}",
    "optional around : receive() && allStmnt(proctype()) {# $proceed; skip #}",
    "optional after : assert() && allStmnt(proctype() contains else()) {# skip #}",
];

struct Bench {
    scratch: tempfile::TempDir,
}

fn further_ratio([one, all, spin]: &[f64; 3]) -> f64 {
    (all - one) / FURTHER.len() as f64 / spin
}

impl Bench {
    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.scratch.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// The wall times of each command, run in turns. `None` if one fails.
    fn seconds<const N: usize>(
        &self,
        commands: [&[&str]; N],
        rounds: usize,
    ) -> Option<[Vec<f64>; N]> {
        let mut times = [const { Vec::new() }; N];
        for round in 0..rounds {
            // Whichever runs behind Spin finds the caches cold, so the order changes.
            let mut turns: Vec<_> = commands.iter().zip(&mut times).collect();
            turns[..2].rotate_left(round % 2);
            for (words, times) in turns {
                let start = Instant::now();
                self.command(words).status().ok()?.success().then_some(())?;
                times.push(start.elapsed().as_secs_f64());
            }
        }
        Some(times)
    }

    fn peak_mib(&self, words: &[&str]) -> f64 {
        let status =
            self.command(&[&["time", "-f", "%M", "-o", "peak.txt"], words].concat()).status();
        assert!(status.expect("GNU time is needed: apt-get install time").success());
        fs::read_to_string(self.scratch.path().join("peak.txt"))
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }

    fn corpus(&self, corpus: &Path) {
        let manifest = fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
        let accepted = manifest.lines().filter_map(|row| Some(row.split_once("\taccepts\t")?.0));
        let measure = |name: &str| self.beside_spin(&corpus.join(name).display().to_string());
        let times: Vec<[f64; 3]> = accepted.filter_map(measure).collect();
        let column = |pick: fn(&[f64; 3]) -> f64| median(times.iter().map(pick).collect());
        println!(
            "corpus median, {} models with an assignment: weave {:.1} ms, spin -a {:.1} ms, ratio {:.3}, each further advice +{:.3}",
            times.len(),
            column(|[one, ..]| one * 1e3),
            column(|[.., spin]| spin * 1e3),
            column(|[one, _, spin]| one / spin),
            column(further_ratio)
        );
    }

    /// The times of weaving one advice, of weaving the further ones too, and of `spin -a`.
    fn beside_spin(&self, model: &str) -> Option<[f64; 3]> {
        let weave = [WEAVE, "-o", "out.pml", model, "every.asp"];
        let further = [&weave[..], &["further.asp"]].concat();
        Some(self.seconds([&weave, &further, &["spin", "-a", model]], 6)?.map(median))
    }

    fn large_model(&self, kind: &str, model: &str) {
        self.write("large.pml", model);
        let times @ [own, _, spin] = self.beside_spin("large.pml").unwrap();
        let (ratio, further) = (own / spin, further_ratio(&times));
        let peak = self.peak_mib(&[WEAVE, "large.pml", "every.asp", "-o", "out.pml"]);
        println!(
            "100,000 {kind} lines in 200 processes: weave {own:.2} s, spin -a {spin:.2} s, ratio {ratio:.2}, {peak:.0} MiB, each further advice +{further:.3}"
        );
    }

    /// `inputs` gives a model and an aspect for a scale of 1 or 10.
    fn growth(&self, what: &str, inputs: impl Fn(usize) -> (String, String)) {
        let files = [(1, "small.pml", "small.asp"), (10, "large.pml", "large.asp")];
        let [small, large] = files.map(|(scale, model, aspect)| {
            let texts = inputs(scale);
            self.write(model, &texts.0);
            self.write(aspect, &texts.1);
            [WEAVE, model, aspect, "-o", "out.pml"]
        });
        let [short, long] = self.seconds([&small, &large], 21).unwrap();
        println!(
            "ten times {what}: time x{}, memory x{:.1}",
            spread(long.iter().zip(short).map(|(long, short)| long / short)),
            self.peak_mib(&large) / self.peak_mib(&small)
        );
    }
}

/// A model with an advice of its own for every fourth line.
fn advice_by_line(count: usize) -> (String, String) {
    let advice = |number| format!("after : line({}) {{# assert(x < 9) #}}\n", 4 * number + 2);
    (
        format!("init {{ byte x;\n{}}}\n", "x = 1;\n".repeat(4 * count)),
        (0..count).map(advice).collect(),
    )
}

/// A model in which each of the sends can be on each of the channels.
fn passed_channels(count: usize) -> (String, String) {
    let each = |line: fn(usize) -> String| String::from_iter((0..count).map(line));
    let model = format!(
        "{}proctype P(chan c) {{\n{}}}\ninit {{\n{}}}\n",
        each(|number| format!("chan c{number} = [1] of {{ byte }};\n")),
        "c!1;\n".repeat(count),
        each(|number| format!("run P(c{number});\n"))
    );
    (model, "atomic after : send(\"c7\") {# assert(len($chan) <= $capacity) #}\n".to_owned())
}

fn main() {
    let bench = Bench { scratch: tempfile::tempdir().unwrap() };
    fs::copy(env!("CARGO_BIN_EXE_weave"), bench.scratch.path().join(WEAVE)).unwrap();
    bench.write("every.asp", EVERY_ASSIGNMENT);
    bench.write("further.asp", &FURTHER.join("\n"));
    match std::env::var_os("WEAVE_SHARED") {
        Some(shared) => bench.corpus(&fs::canonicalize(shared).unwrap().join("corpus")),
        None => println!("corpus median: not measured, as WEAVE_SHARED is not set"),
    }
    bench.large_model("varied", &varied(100_000, 200));
    bench.large_model("repeated", &generated(100_000, 200, 0));
    let every = || EVERY_ASSIGNMENT.to_owned();
    bench.growth("the lines, in one process", |scale| (generated(10_000 * scale, 1, 0), every()));
    bench.growth("the lines, in many", |scale| (generated(10_000 * scale, 20 * scale, 0), every()));
    let marked = "after : assign(\"marked\") {# skip #}\n";
    bench.growth("the matches", |scale| (generated(100_000, 200, scale), marked.to_owned()));
    bench.growth("the lines and their advices", |scale| advice_by_line(200 * scale));
    bench.growth("the channels and their sends", |scale| passed_channels(200 * scale));
}
