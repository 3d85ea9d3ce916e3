//! `weave tests` beside the logged search that its cases come from. `docs/measurements.md` explains the method.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const TARGET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/rtos/rtos.pml");

/// Three tasks and two resources under any priorities, for a bounded number of calls.
fn model() -> String {
    let activations = (1..=3).map(|task| {
        format!(":: atomic {{ left > 0 && st[{task}] == SUS -> left--; ActivateTask({task}) }}\n")
    });
    let uses = (1..=2).map(|resource| {
        format!(
            ":: atomic {{ left > 0 && running != 0 && owner[{resource}] == 0 -> left--; GetResource(running, {resource}) }}\n\
             :: atomic {{ left > 0 && running != 0 && owner[{resource}] == running -> left--; ReleaseResource(running, {resource}) }}\n"
        )
    });
    format!(
        "#include \"{TARGET}\"\nactive proctype Test() {{ byte left = 8, p;\n\
         atomic {{ select (p : 1 .. 3); DeclareTask(1, p); select (p : 1 .. 3); DeclareTask(2, p); select (p : 1 .. 3); DeclareTask(3, p);\n\
         select (p : 2 .. 4); DeclareResource(1, p); select (p : 3 .. 4); DeclareResource(2, p); p = 0 }};\n\
         end: do\n{}:: atomic {{ left > 0 && running != 0 && owner[1] != running && owner[2] != running -> left--; TerminateTask(running) }}\nod }}\n",
        String::from_iter(activations.chain(uses))
    )
}

/// pan's own log, with its own dump of each new state.
const LOGGED: &str = r#"spin -o1 -o2 -o3 -a model.pml
sed -i 's/^\tprintf("\tNew state %d\\n", (int) nstates);/& c_globals(); c_locals(0, 0);/' pan.c
tcc -w -DCHECK -DNOREDUCE -DSAFETY -o pan pan.c
./pan -A -E -n -w18 > log"#;

fn seconds(folder: &Path, script: &str) -> f64 {
    let (start, mut shell) = (Instant::now(), Command::new("sh"));
    shell.args(["-ec", script]).current_dir(folder).env("WEAVE", env!("CARGO_BIN_EXE_weave"));
    assert!(shell.stdout(Stdio::null()).status().unwrap().success(), "{script}");
    start.elapsed().as_secs_f64()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("model.pml"), model()).unwrap();
    let tests = |flags: &str| {
        format!(
            "\"$WEAVE\" tests model.pml --observe running 'st[1]' 'st[2]' 'st[3]' --template c -o out {flags}"
        )
    };
    let scripts = [LOGGED.into(), tests("--per-file 1000"), tests("")];
    let fresh = |script: &String| {
        seconds(folder, "rm -rf out; sync");
        seconds(folder, script)
    };
    let rounds = [(); 3].map(|()| scripts.each_ref().map(fresh));
    let [search, packed, single] = [0, 1, 2]
        .map(|which| rounds.iter().map(|round| round[which]).fold(f64::INFINITY, f64::min));
    let list = fs::read_to_string(folder.join("out/tests.jsonl")).unwrap();
    assert!(fs::read_to_string(folder.join("log")).unwrap().contains("global vars"));
    let program = fs::read(folder.join("out/test-000001.c")).unwrap();
    let only_files = (0..3).map(|_| {
        seconds(folder, "rm -rf out; mkdir out; sync");
        let (start, write) =
            (Instant::now(), |case| fs::write(folder.join(format!("out/{case}.c")), &program));
        (0..list.lines().count()).try_for_each(write).unwrap();
        start.elapsed().as_secs_f64()
    });
    let only_files = only_files.fold(f64::INFINITY, f64::min);
    println!(
        "{} cases of {} calls; the logged search takes {search:.2} s. With the search, weave takes x{:.1} of that for 1,000 cases a program, and x{:.1} for one; only creating as many files takes x{:.1}",
        list.lines().count(),
        list.matches("\"call\"").count(),
        packed / search,
        single / search,
        only_files / search
    );
}
