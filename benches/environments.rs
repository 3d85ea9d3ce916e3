//! `weave env` beside writing the same files plainly, and beside itself without symmetry.
//! `docs/measurements.md` explains the method.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const RTOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/rtos/rtos.env");
const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers.env");

struct Measure {
    cases: f64,
    seconds: f64,
    mebibytes: f64,
}

fn env(folder: &Path, arguments: &[&str]) -> Measure {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["-f", "%M", env!("CARGO_BIN_EXE_weave"), "env"])
        .args(arguments)
        .current_dir(folder)
        .output()
        .expect("GNU time is needed: apt-get install time");
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{output:?}");
    let last = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes).lines().last().unwrap().parse::<f64>().unwrap()
    };
    Measure { cases: last(&output.stdout), seconds, mebibytes: last(&output.stderr) / 1024.0 }
}

/// The time that one thread takes to write the files of `made` again.
fn plain_writing(made: &Path) -> f64 {
    let files: Vec<_> = fs::read_dir(made)
        .unwrap()
        .flatten()
        .map(|file| (file.file_name(), fs::read(file.path()).unwrap()))
        .collect();
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    start.elapsed().as_secs_f64()
}

fn main() {
    for resources in ["RN=2", "RN=3"] {
        let scratch = tempfile::tempdir().unwrap();
        let Measure { cases, seconds, mebibytes } = env(
            scratch.path(),
            &[RTOS, "--const=TN=3", "--const", resources, "--keep-isomorphic", "-j2", "-o", "out"],
        );
        let ratio = seconds / plain_writing(&scratch.path().join("out"));
        println!(
            "{cases} environments: {:.0} a second, {ratio:.2} of the time of plain writing, {mebibytes:.1} MiB",
            cases / seconds
        );
    }
    let count = |flags: &[&str]| {
        let runs = (0..7).map(|_| env(Path::new("."), &[&[PEERS, "--count"], flags].concat()));
        runs.min_by(|left, right| left.seconds.total_cmp(&right.seconds)).unwrap()
    };
    let (kept, all, alone) = (
        count(&["-j2"]),
        count(&["-j2", "--keep-isomorphic"]),
        count(&["-j1", "--keep-isomorphic"]),
    );
    println!(
        "counting {} graphs: {:.3} s, {:.2} of the time for all {}",
        kept.cases,
        kept.seconds,
        kept.seconds / all.seconds,
        all.cases
    );
    println!("counting all: x{:.2} faster on two cores than on one", alone.seconds / all.seconds);
}
