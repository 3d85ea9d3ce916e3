//! A trace has the steps and the values that plain Spin shows, and says so if there is none.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::generate::Generator;
use crate::support::tally::Tally;
use crate::support::traces::compare;
use crate::support::{Folder, WEAVE, check_all, concurrent, seeds};
use serde_json::{Value, json};

/// Compares each trace of a check with Spin's.
fn compare_all(folder: &Folder, files: &[&str], tally: &Tally) -> Result<(), String> {
    // Some of the models can loop inside an `atomic`, and only the depth ends such a search.
    for run in folder.check(&[files, &["--pan-flag", "-m3000"]].concat()).1 {
        compare(&run, files.len() > 1, tally)?;
    }
    Ok(())
}

#[test]
fn generated_models_have_the_steps_and_values_that_spin_shows() {
    let tally = Tally::default();
    check_all(&seeds(30), |&seed| {
        for model in [Generator::new(seed, None).model(), concurrent::case(seed).model] {
            compare_all(&Folder::with(&model, ""), &["model.pml"], &tally)
                .map_err(|complaint| format!("seed {seed}: {complaint}\n{model}"))?;
        }
        Ok(())
    });
    tally.expect(&["traces", "steps", "changed globals"]);
}

#[test]
fn woven_models_lack_only_the_steps_of_the_weaver() {
    const ASPECT: &str = "declare {# byte seen #}\n\
        optional before : assign() || do() {# seen = 1 #}\n\
        optional atomic after : expr() {# seen = 2 #}";
    let tally = Tally::default();
    check_all(&seeds(30), |&seed| {
        let model = Generator::new(seed, None).model();
        compare_all(&Folder::with(&model, ASPECT), &["model.pml", "goal.asp"], &tally)
            .map_err(|complaint| format!("seed {seed}: {complaint}\n{model}"))
    });
    tally.expect(&["traces", "steps", "steps of the weaver"]);
}

fn last_failure(folder: &Folder) -> Value {
    folder.weave(&["replay", "--json"]).ok().json_lines().remove(0)
}

#[test]
fn the_failed_step_is_marked_whatever_its_words() {
    for (body, failed) in [
        ("CHECK(x == 1)", json!(0)),
        ("assert(x == 0); a[x + 2] = 1", json!(1)),
        ("assert(x == 0); x = 1 / x", json!(1)),
        ("x = 1; assert(x == 1); false", Value::Null),
    ] {
        let model = format!("#define CHECK(c) assert(c)\nbyte x, a[2]; init {{ {body} }}");
        let folder = Folder::with(model, "");
        folder.check(&["model.pml"]);
        assert_eq!(last_failure(&folder)["failed"], failed, "{body}");
        let chart = folder.weave(&["replay", "--format", "svg"]).ok().stdout;
        assert_eq!(chart.matches("class=\"fault\"").count(), 1, "{body}");
    }
}

#[test]
fn an_old_record_gets_its_failed_step_when_it_is_read() {
    let folder = Folder::new();
    folder.write("old/run.json", include_str!("../kept-version-1.json"));
    let record = folder.weave(&["replay", "old", "--json"]).ok().json_lines().remove(0);
    assert_eq!(record["failed"], record["steps"].as_array().unwrap().len() - 1);
}

fn add_tool(folder: &Folder, name: &str, script: &str) {
    let name = format!("bin/{name}");
    folder.write(&name, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(folder.join(&name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// A folder with a failing model, and a `spin` that runs `command` in place of a replay.
fn with_replay(command: &str) -> Folder {
    let folder = Folder::with("init { assert(false) }", "");
    let real = which::which("spin").unwrap();
    let script = format!("case \"$*\" in *' -t '*) {command};; esac\nexec {real:?} \"$@\"");
    add_tool(&folder, "spin", &script);
    folder
}

fn check_with_own_spin(folder: &Folder, flags: &str) -> crate::support::Run {
    let line =
        format!("PATH=\"$PWD/bin:$PATH\" exec \"$0\" check model.pml --json --db r.db {flags}");
    folder.run("sh", &["-c", &line, WEAVE])
}

fn stored_failures(folder: &Folder) -> i64 {
    let database = rusqlite::Connection::open(folder.join("r.db")).unwrap();
    database
        .query_row("SELECT count(*) FROM runs WHERE verdict = 'fail'", [], |row| row.get(0))
        .unwrap()
}

#[test]
fn a_failure_whose_replay_is_interrupted_is_not_stored() {
    // The signal goes to `weave`, or to Spin alone.
    for command in ["kill -INT $PPID; exec sleep 60", "kill -TERM $$"] {
        let folder = with_replay(command);
        let run = check_with_own_spin(&folder, "");
        assert!(!run.stdout.contains("\"verdict\":\"fail\""), "{command}: {}", run.stdout);
        assert_eq!(stored_failures(&folder), 0, "{command}");
    }
}

#[test]
fn a_replay_without_time_is_told_from_one_that_spin_cannot_do() {
    for (command, flags, note) in [
        ("exec sleep 60", "--timeout 5", "no time was left to replay the trail"),
        ("exit 1", "", "Spin could not replay the trail"),
    ] {
        let folder = with_replay(command);
        let run = check_with_own_spin(&folder, flags).json_lines().remove(0);
        assert_eq!(run["verdict"], "fail");
        assert!(run["notes"][0].as_str().unwrap().starts_with(note), "{run}");
    }
}

#[test]
fn a_replay_prints_no_more_for_a_larger_array() {
    let lines_printed = |size: usize| {
        let real = which::which("spin").unwrap();
        let folder = with_replay(&format!("{real:?} \"$@\" | tee \"$LOG\"; exit"));
        let body = "for (i : 0 .. 49) { a[i] = 1 }; assert(false)";
        folder.write("model.pml", format!("byte a[{size}]; init {{ byte i; {body} }}"));
        let line = "LOG=\"$PWD/log\" PATH=\"$PWD/bin:$PATH\" exec \"$0\" check model.pml";
        folder.run("sh", &["-c", line, WEAVE]);
        folder.read("log").lines().count()
    };
    // Only the values at the end are more.
    assert_eq!(lines_printed(550) - lines_printed(50), 500);
}

#[test]
fn a_path_keeps_its_way_up_only_after_a_symbolic_link() {
    let folder = Folder::new();
    folder.write("real/model.pml", "init { assert(false) }");
    folder.write("real/goals/goal.asp", "model \"../model.pml\"");
    symlink("real/goals", folder.join("link")).unwrap();
    let place = |goal: &str| folder.check(&[goal]).1.remove(0)["place"]["file"].clone();
    assert_eq!(place("real/goals/goal.asp"), "real/model.pml");
    assert_eq!(place("link/goal.asp"), "link/../model.pml");
}

/// The `sbatch` of this folder runs the one task of its array at once.
fn check_on_slurm(folder: &Folder) -> Value {
    let tools = [
        ("squeue", ""),
        ("sinfo", "echo 0/1/0/1"),
        ("scontrol", "echo MaxArraySize = 1001"),
        ("sbatch", "for last; do :; done; SLURM_ARRAY_TASK_ID=0 sh \"$last\" >&2; echo 42"),
    ];
    for (name, script) in tools {
        add_tool(folder, name, script);
    }
    let line = "PATH=\"$PWD/bin:$PATH\" exec \"$0\" check model.pml goal.asp --json --slurm";
    let run = folder.run("sh", &["-c", line, WEAVE]);
    run.json_lines().pop().unwrap_or_else(|| panic!("{}", run.stderr))
}

#[test]
fn a_task_on_slurm_gives_the_same_trace() {
    // Spin's reduction hides this failure unless the line of the assertion is shared.
    let model = "byte turn; inline pass() { if :: turn = 1 fi }\n\
        active proctype Scheduler() { pass() }\n\
        active proctype Worker() { bool ready[2]; ready[0] = true;\nassert(ready[turn]) }";
    let folder = Folder::with(model, "before : assign(\"turn\") {# turn = 0 #}");
    folder.check(&["model.pml", "goal.asp", "--no-cache"]);
    let local = last_failure(&folder);
    assert!(local["search"]["corrections"]["shared_lines"].is_array(), "{local}");
    assert_eq!(check_on_slurm(&folder)["verdict"], "fail");
    assert_eq!(last_failure(&folder)["steps"], local["steps"]);
}
