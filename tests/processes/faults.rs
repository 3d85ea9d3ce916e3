//! Whatever goes wrong around a search, it is no pass, the cache stays clean, and nothing is left behind.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use crate::support::campaign::wait_for;
use crate::support::{Folder, Run, WEAVE};

/// Its fault lies behind some 200,000 states, at a depth of 120,000.
const DEEP: &str =
    "int n; active proctype P() { do :: n < 60000 -> n++ :: else -> break od; assert(n == 0) }";
const ENDLESS: &str = "int a, b, c; active [3] proctype P() { do :: a < 999 -> a++ :: b < 999 -> b++ :: c < 999 -> c++ :: a + b + c > 2990 -> break od }";
/// Its values follow no pattern, so no storage makes its states small.
const SCATTERED: &str = "int a; byte steps; init { end: do
    :: steps < 40 && a != 1 -> a = a * 1103515245 + 12345; steps++
    :: steps < 40 && a != 1 -> a = a * 69069 + 7; steps++
    od }";

/// `weave check` in a shell that has run `prelude`, with `bin` first on its path.
fn start(folder: &Folder, prelude: &str, arguments: &[&str]) -> Child {
    fs::create_dir_all(folder.join("tmp")).unwrap();
    let script = format!("PATH=\"$PWD/bin:$PATH\"; {prelude}\nexec \"$@\"");
    let mut command = Command::new("sh");
    command
        .args(["-c", &script, "sh", WEAVE, "check", "--json", "model.pml"])
        .args(arguments)
        .current_dir(folder.path());
    command
        .env("TMPDIR", folder.join("tmp"))
        .env("WEAVE_CACHE", folder.join("cache"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The processes that work in the scratch folders of this test, each with its name.
fn workers(folder: &Folder) -> Vec<(String, String)> {
    let worker = |entry: fs::DirEntry| {
        fs::read_link(entry.path().join("cwd"))
            .ok()
            .filter(|cwd| cwd.starts_with(folder.join("tmp")))?;
        Some((
            entry.file_name().into_string().ok()?,
            fs::read_to_string(entry.path().join("comm")).ok()?.trim().to_owned(),
        ))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(worker).collect()
}

fn signal(folder: &Folder, name: &str, pid: &str) {
    folder.run("sh", &["-c", "kill -s $0 $1", name, pid]);
}

/// The exit status and `verdict/reason`, once it is sure that the run left nothing.
fn finish(folder: &Folder, child: Child) -> (i32, String) {
    let run = Run::from(child.wait_with_output().unwrap());
    wait_for(|| workers(folder).is_empty().then_some(()));
    assert_eq!(fs::read_dir(folder.join("tmp")).unwrap().count(), 0, "litter");
    assert_eq!(
        fs::read_dir(folder.join("cache/verdicts")).map_or(0, Iterator::count),
        0,
        "a verdict was cached"
    );
    let found = run
        .json_lines()
        .first()
        .map(|run| format!("{}/{}", run["verdict"], run["reason"]).replace('"', ""));
    (run.status.unwrap(), found.unwrap_or(run.stderr))
}

fn outcome(model: &str, prelude: &str, arguments: &[&str]) -> (i32, String) {
    let folder = Folder::with(model, "");
    finish(&folder, start(&folder, prelude, arguments))
}

#[test]
fn a_cut_search_is_incomplete() {
    let passing = DEEP.replace("== 0", "> 0");
    for (model, arguments, reason) in [
        (DEEP, &["--pan-flag", "-m1000"][..], "depth"),
        (DEEP, &["--memory", "2"], "memory"),
        (SCATTERED, &["--memory", "6", "--compiler", "tcc"], "memory"),
        (ENDLESS, &["--timeout", "0.5"], "timeout"),
        (&passing, &["--cc-flag", "-DBITSTATE", "--memory", "100"], "approximate"),
        (&passing, &["--cc-flag", "-DHC4"], "approximate"),
        ("init { assert(false) }", &["--pan-flag", "-A"], "unchecked"),
        ("init { false }", &["--pan-flag", "-E"], "unchecked"),
        (
            "byte a[2], i = 2; init { a[i] == 0 || 1 }",
            &["--cc-flag", "-DNOBOUNDCHECK"],
            "unchecked",
        ),
    ] {
        assert_eq!(
            outcome(model, "", arguments),
            (3, format!("incomplete/{reason}")),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_flag_that_hides_a_failure_gives_no_pass() {
    let cycle = "byte x; init { do :: x = (x + 1) % 30 od } ltl { <> [] (x < 29) }";
    let accepting = "bit x; init { do :: x == 0 -> x = 1; accept: x = 0 od }";
    let remote = "active proctype A() { byte l; l = 1; l = 2; l = 3 }\n\
                  active proctype B() { assert(A:l != 1) }";
    let traced = "chan c = [2] of { byte }; init { c!1; c!1 } trace { c!1; c!2 }";
    let wrapping = "int i = 2147483647; init { assert(i + 1 > i) }";
    for (model, goal, flags) in [
        (cycle, "search acceptance", "--cc-flag=-DBFS_PAR --cc-flag=-DNO_HC"),
        (cycle, "search acceptance", "--spin-flag=-t"),
        (accepting, "search acceptance", "--cc-flag=-DNP"),
        (remote, "search safety", "--cc-flag=-UNOREDUCE"),
        (remote, "search safety", "--cc-flag=-U --cc-flag=NOREDUCE"),
        (traced, "search safety", "--cc-flag=-DNEGATED_TRACE"),
        (traced, "search safety", "--cc-flag=-Wp,-DNEGATED_TRACE=1 --compiler=gcc"),
        (wrapping, "search safety", "--cc-flag=-fno-wrapv --compiler=gcc"),
    ] {
        let folder = Folder::with(model, goal);
        assert_eq!(folder.check(&["model.pml", "goal.asp"]).1[0]["verdict"], "fail", "{model}");
        let arguments =
            Vec::from_iter(["model.pml", "goal.asp"].into_iter().chain(flags.split(' ')));
        assert_eq!(folder.check(&arguments).1[0]["reason"], "unchecked", "{flags}");
    }
}

#[test]
fn a_flag_that_leaves_the_search_whole_passes() {
    let model = "byte x; init { x++; assert(x == 1) }";
    for flag in [
        "--cc-flag=-DCOLLAPSE",
        "--cc-flag=-DMA=30",
        "--cc-flag=-DBFS",
        "--cc-flag=-DSAFETY",
        "--cc-flag=-DMY_NOBOUNDCHECK",
        "--cc-flag=-O1",
        "--spin-flag=-o3",
        "--pan-flag=-w20",
    ] {
        let runs = Folder::with(model, "").check(&["model.pml", flag]).1;
        assert_eq!(runs[0]["verdict"], "pass", "{flag}");
    }
}

#[test]
fn a_pan_that_gets_no_memory_is_incomplete() {
    let folder = Folder::with(ENDLESS, "");
    script(
        &folder,
        "starving-cc",
        "tcc \"$@\" && mv pan real && printf '#!/bin/sh\\nulimit -v 30000; exec ./real \"$@\"' > pan && chmod +x pan",
    );
    assert_eq!(
        finish(&folder, start(&folder, "", &["--compiler", "starving-cc"])),
        (3, "incomplete/memory".into())
    );
}

#[test]
fn a_killed_pan_is_incomplete() {
    let folder = Folder::with(ENDLESS, "");
    let mut child = start(&folder, "", &["--compiler", "tcc"]);
    wait_for(|| {
        workers(&folder)
            .iter()
            .filter(|(_, name)| name == "pan")
            .for_each(|(pid, _)| signal(&folder, "KILL", pid));
        child.try_wait().unwrap()
    });
    assert_eq!(finish(&folder, child), (3, "incomplete/crash".into()));
}

#[test]
fn an_interrupt_ends_pan_and_the_compiler() {
    for (name, worker) in [("INT", "pan"), ("TERM", "cc1")] {
        let folder = Folder::with(ENDLESS, "");
        let child = start(&folder, "", &[]);
        wait_for(|| workers(&folder).into_iter().find(|(_, name)| name == worker));
        signal(&folder, name, &child.id().to_string());
        assert_eq!(finish(&folder, child), (130, "incomplete/interrupted".into()));
    }
}

/// With the signal ignored, a write past the limit fails as it does on a full disk.
#[test]
fn full_scratch_space_is_never_a_pass() {
    for blocks in [0, 1, 8, 64, 200, 400, 600] {
        let (status, found) = outcome(DEEP, &format!("trap '' XFSZ; ulimit -f {blocks}"), &[]);
        assert!(status == 2 && found.starts_with("error/"), "{blocks}: {found}");
    }
    assert_eq!(outcome(DEEP, "export TMPDIR=none", &[]), (2, "error/scratch".into()));
}

#[test]
fn a_failure_without_its_trail_is_still_one() {
    assert_eq!(outcome(DEEP, "trap '' XFSZ; ulimit -f 1500", &[]), (1, "fail/assertion".into()));
}

fn script(folder: &Folder, name: &str, body: &str) {
    // A shell writes it, as a file that this process has had open may still be busy in a child of another test.
    fs::create_dir_all(folder.join("bin")).unwrap();
    folder.run("sh", &["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" > bin/$0", name, body]).ok();
    fs::set_permissions(folder.join("bin").join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn half_a_report_is_no_pass() {
    let folder = Folder::with("init { skip }", "");
    script(
        &folder,
        "cutting-cc",
        "tcc \"$@\" && mv pan real && printf '#!/bin/sh\\n./real \"$@\" | head -n 14' > pan && chmod +x pan",
    );
    assert_eq!(
        finish(&folder, start(&folder, "", &["--compiler", "cutting-cc"])),
        (3, "incomplete/cut".into())
    );
}

#[test]
fn a_missing_tool_is_named_and_either_compiler_is_enough() {
    let with = |tools: &str| {
        let folder = Folder::with("init { assert(false) }", "");
        let prelude = format!(
            "mkdir bin; for tool in {tools}; do ln -s $(command -v $tool) bin; done; PATH=$PWD/bin"
        );
        let run = Run::from(start(&folder, &prelude, &[]).wait_with_output().unwrap());
        run.stderr + &run.stdout
    };
    assert!(with("tcc").contains("apt-get install spin"));
    assert!(with("spin").contains("apt-get install gcc tcc"));
    assert!(with("spin cat tcc").contains("\"verdict\":\"fail\""));
    assert!(with("spin cat gcc as ld").contains("\"verdict\":\"fail\""));
}
