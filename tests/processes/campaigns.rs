//! The database of results: no run is lost, doubled or outdated, and shards add up to the whole.

use std::fs;

use crate::support::Folder;
use crate::support::campaign::{BUGGY, RTOS, lasting, wait_for};
use serde_json::{Value, json};

const STORED: [&str; 3] = ["--db", "r.db", "--no-cache"];
const DONE: &str = "SELECT count(verdict) FROM runs";

fn are_cached(runs: &[Value]) -> Vec<bool> {
    runs.iter().map(|run| run["cached"] == true).collect()
}

#[test]
fn a_campaign_that_is_killed_twice_resumes_with_the_verdicts_of_a_whole_one() {
    let (folder, campaign) = (Folder::new(), [&BUGGY[..], &STORED].concat());
    let mut done = 0;
    for _ in 0..2 {
        let mut child = folder.start(&[&["check", "-j", "1"], &campaign[..]].concat());
        wait_for(|| folder.ask(DONE).filter(|now| *now > done + 3));
        child.kill().unwrap();
        child.wait().unwrap();
        let report = folder.report(&[]);
        done = folder.ask(DONE).unwrap();
        assert_eq!(
            (&report["totals"]["runs"], &report["totals"]["missing"]),
            (&json!(55), &json!(55 - done))
        );
        assert!(report["warnings"][0].as_str().unwrap().contains("not finished"));
    }
    let (status, runs) = folder.check(&campaign);

    assert_eq!(are_cached(&runs).into_iter().filter(|is| *is).count() as i64, done);
    assert_eq!((status, lasting(runs)), (1, lasting(folder.check(&BUGGY).1)));
    assert_eq!(folder.ask("SELECT count(*) FROM runs"), Some(55));
    assert_eq!(folder.ask("SELECT count(*) FROM counterexamples"), Some(28));
    let whole = "SELECT count(*) FROM runs WHERE transitions = states + matched AND vector_bytes > 0 AND lines > 0
                 AND translate_seconds > 0 AND compile_seconds > 0 AND search_seconds > 0 AND worker LIKE 'local/_'";
    assert_eq!(folder.ask(whole), Some(55));
    assert_eq!(folder.report(&[])["warnings"], json!([]));
}

#[test]
fn a_result_stands_only_while_its_text_does() {
    let folder = Folder::with("#include \"n.h\"\ninit { assert(N < 2) }\nltl a { true }", "");
    folder.write("n.h", "#define N 1").write("other.pml", "init { skip }");
    let check = |models: &[&str]| {
        let (status, runs) = folder.check(&[models, &STORED].concat());
        (status, are_cached(&runs))
    };
    assert_eq!(check(&["model.pml", "other.pml"]), (0, vec![false; 3]));
    assert_eq!(check(&["model.pml"]), (0, vec![true; 2]));
    folder.write("n.h", "#define N 2");
    assert_eq!(check(&["model.pml", "other.pml"]), (1, vec![false, false, true]));

    folder.write("model.pml", "init { assert(false) }");
    assert_eq!(check(&["./model.pml"]), (1, vec![false]));
    assert_eq!(
        folder.ask("SELECT count(*) FROM runs"),
        Some(2),
        "the claim is gone, and the path is the same"
    );
    folder.write("model.pml", "init { oops }");
    assert_eq!(check(&["model.pml"]).0, 2);
    assert_eq!(
        (folder.ask(DONE), folder.ask("SELECT count(*) FROM counterexamples")),
        (Some(2), Some(0))
    );
}

#[test]
fn other_macros_are_other_cases_and_cases_that_are_gone_are_removed() {
    let folder = Folder::with("init { skip }", "");
    let manifest = |count| {
        String::from_iter(
            (0..count).map(|n| format!("{}\n", json!({"file": "model.pml", "factors": {"n": n}}))),
        )
    };
    folder.write("all.jsonl", manifest(3)).check(&["all.jsonl", "--db", "r.db"]);
    folder.check(&["all.jsonl", "--db", "r.db", "-DX"]);
    assert_eq!(folder.ask(DONE), Some(6));
    folder.write("all.jsonl", manifest(1)).check(&["all.jsonl", "--db", "r.db"]);
    assert_eq!(folder.ask(DONE), Some(4));
}

#[test]
fn an_incomplete_search_is_repeated_only_with_more_room() {
    // The model has no failure and 10^10 states, so no machine gets to a verdict in time. The assertion
    // keeps the values from being simplified away.
    let folder = Folder::with(
        "int a, b;
         init { do :: a = (a + 1) % 99999 :: b = (a + b) % 99999 :: assert(a + b >= 0) od }",
        "",
    );
    let check = |timeout| {
        let (status, runs) =
            folder.check(&[&["model.pml", "--timeout", timeout], &STORED[..]].concat());
        (status, are_cached(&runs)[0])
    };
    assert_eq!([check("0.2"), check("0.2"), check("0.3")], [(3, false), (3, true), (3, false)]);
}

#[test]
fn variants_resume_and_go_when_the_unvaried_model_fails() {
    let folder = Folder::with(
        "byte x; init { x++; x++; assert(x == 2) }",
        "expect fail\neach around : assign() {# skip #}",
    );
    let campaign = [&["model.pml", "goal.asp"], &STORED[..]].concat();
    let (first, second) = (folder.check(&campaign), folder.check(&campaign));
    assert_eq!(are_cached(&second.1), [true; 3]);
    assert_eq!((first.0, lasting(first.1)), (0, lasting(second.1)));

    folder.write("model.pml", "byte x; init { x++; x++; assert(x == 3) }");
    assert_eq!((folder.check(&campaign).0, folder.ask(DONE)), (1, Some(1)));
}

#[test]
fn a_stored_failure_replays_as_a_kept_one_does() {
    let folder = Folder::with("chan c = [1] of { byte }; init { c!1; c!2 }", "");
    folder.check(&["model.pml", "--db", "r.db"]);
    let kept = folder.weave(&["replay"]).ok().stdout;
    fs::remove_dir_all(folder.join("cache")).unwrap();

    assert_eq!(folder.weave(&["replay", "--db", "r.db", "1"]).ok().stdout, kept);
    let commands = kept.split_once("with plain Spin: ").unwrap().1.replace("gcc -O2", "tcc");
    assert!(folder.run("sh", &["-c", &commands]).stdout.contains("invalid end state"));
}

#[test]
fn what_is_no_database_of_this_version_is_refused_untouched() {
    let folder = Folder::with("init { skip }", "");
    folder.check(&["model.pml", "--db", "new.db"]);
    let change = |name, sql| {
        rusqlite::Connection::open(folder.join(name)).unwrap().execute_batch(sql).unwrap()
    };
    change("new.db", "PRAGMA user_version = 2");
    change("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE runs (a)");
    for (name, cause) in [
        ("new.db", "a newer `weave`"),
        ("other.db", "no database of results"),
        ("model.pml", "no database of results"),
    ] {
        let state =
            || (fs::read(folder.join(name)).unwrap(), fs::read_dir(folder.path()).unwrap().count());
        let before = state();
        for command in [
            &["check", "model.pml", "--db"][..],
            &["report"],
            &["merge", "-o", "out.db"],
            &["slurm", "status"],
            &["replay", "1", "--db"],
        ] {
            assert!(
                folder.weave(&[command, &[name]].concat()).refused().contains(cause),
                "{command:?}"
            );
            assert!(state() == before, "{command:?} changed {name}");
        }
    }
}

#[test]
fn a_database_of_version_1_is_read_whole() {
    let folder = Folder::new();
    let database = rusqlite::Connection::open(folder.join("r.db")).unwrap();
    database.execute_batch(include_str!("../results-version-1.sql")).unwrap();

    let report = folder.report(&[]);
    assert_eq!((&report["totals"]["pass"], &report["totals"]["fail"]), (&json!(1), &json!(2)));
    assert_eq!(report["clustering"]["distinct"], 2);
    assert!(folder.weave(&["replay", "--db", "r.db", "2"]).ok().stdout.contains("assert(x == 2)"));
    let verdicts = folder.weave(&["merge", "r.db", "-o", "new.db"]).ok().stdout;
    assert!(verdicts.contains("2 variants: 2 caught"), "{verdicts}");
}

#[test]
fn shards_take_models_by_falling_size() {
    let folder = Folder::new();
    let names = ["4.pml", "5.pml", "6.pml", "7.pml", "8.pml"];
    for (name, lines) in names.into_iter().zip(4..) {
        folder.write(name, format!("init {{ skip }}{}", "\n".repeat(lines)));
    }
    let shard = |flags: &[&str]| {
        let (status, runs) = folder.check(&[&names[..], &["--shard"], flags].concat());
        assert_eq!(status, 0);
        String::from_iter(runs.iter().map(|run| &run["model"].as_str().unwrap()[..1]))
    };
    assert_eq!([shard(&["1/2"]), shard(&["2/2"]), shard(&["9/9"])], ["458", "67", ""]);
    assert_eq!(shard(&["1/2", "--speeds", "1,3"]), "6");
}

#[test]
fn a_merge_gives_the_verdicts_of_the_whole_and_tells_what_is_missing_or_doubled() {
    let folder = Folder::new();
    for number in 1..=3 {
        folder.check(
            &[&BUGGY[..], &["--shard", &format!("{number}/3"), "--db", &format!("{number}.db")]]
                .concat(),
        );
    }
    let merge = |parts: &[&str]| folder.weave(&[&["merge", "--json", "-o"], parts].concat());
    let whole = merge(&["r.db", "3.db", "1.db", "2.db"]);
    assert_eq!((whole.status, &*whole.stderr), (Some(1), ""));
    assert_eq!(lasting(whole.json_lines()), lasting(folder.check(&BUGGY).1));
    assert_eq!(are_cached(&folder.check(&[&BUGGY[..], &STORED].concat()).1), [true; 55]);

    let doubled = merge(&["doubled.db", "1.db", "2.db", "3.db", "2.db"]);
    assert!(doubled.stderr.contains("cases doubled") && doubled.json_lines().len() == 55);
    let partial = merge(&["partial.db", "1.db", "2.db"]);
    let missing = partial.json_lines().iter().filter(|run| run["reason"] == "missing").count();
    assert!(missing > 0 && partial.stderr.contains(&format!("{missing} cases missing")));
}

#[test]
fn no_part_of_a_campaign_passes_for_the_whole() {
    let folder = Folder::with("", "expect fail");
    let shard = |number: &str, more: &[&str]| {
        let (shard, name) = (format!("{number}/2"), format!("{number}-{}.db", more.len()));
        folder
            .check(&[&[RTOS, "--const", "TN=1", "--shard", &shard, "--db", &name], more].concat())
            .0
    };
    assert_eq!([shard("1", &[]), shard("1", &["goal.asp"]), shard("2", &["goal.asp"])], [0, 3, 3]);
    assert_eq!(folder.weave(&["merge", "-o", "a.db", "1-0.db"]).status, Some(3));
    assert_eq!(folder.weave(&["merge", "-o", "b.db", "1-1.db"]).status, Some(3));
    assert_eq!(folder.weave(&["merge", "-o", "c.db", "1-1.db", "2-1.db"]).status, Some(1));
}

#[test]
fn results_for_an_earlier_version_of_a_file_count_as_missing() {
    let folder = Folder::new();
    let check = |holds: &str, flags: &[&str]| {
        folder.write("model.pml", format!("init {{ assert({holds}) }}"));
        folder.check(&[&["model.pml", "--sweep", "N=1..2"], flags].concat()).0
    };
    assert_eq!(
        [check("N > 0", &["--db", "r.db"]), check("N != 2", &["--db", "r.db", "--shard", "1/2"])],
        [0, 0]
    );
    assert_eq!(folder.weave(&["merge", "r.db", "-o", "stale.db"]).status, Some(3));
    assert_eq!(
        folder.weave(&["slurm", "collect", "r.db"]).status,
        Some(0),
        "it is about the shard"
    );
    assert_eq!(folder.report(&[])["totals"]["missing"], 1);

    assert_eq!(check("N != 1", &["--db", "other.db", "--shard", "2/2"]), 0);
    assert!(
        folder
            .weave(&["merge", "r.db", "other.db", "-o", "mixed.db"])
            .refused()
            .contains("another version of `model.pml`")
    );

    folder.write("a.env", "class C[1] { states S } machine C { in S assert { true } }");
    assert_eq!(folder.check(&["a.env", "--db", "r.db"]).0, 0);
    assert_eq!(folder.write("a.env", "garbage {").check(&["a.env", "--db", "r.db"]).0, 2);
    assert_eq!(folder.report(&[])["totals"]["pass"], 0);
}

#[test]
fn a_database_takes_one_check_at_a_time() {
    let folder =
        Folder::with("int a, b; init { do :: a < 99999 -> a++ :: b < 99999 -> b++ od }", "");
    let mut first = folder.start(&["check", "model.pml", "--db", "r.db", "--timeout", "5"]);
    wait_for(|| folder.ask("SELECT id FROM runs"));
    let second = folder.weave(&["check", "model.pml", "--db", "r.db"]);
    folder.run("sh", &["-c", "kill $0", &first.id().to_string()]);
    first.wait().unwrap();

    assert!(
        second.refused().contains("another check is using it")
            && !folder.join("r.db.lock").exists()
    );
}

#[test]
fn a_full_disk_ends_the_campaign_and_leaves_it_resumable() {
    let folder = Folder::new();
    let campaign = [&BUGGY[..], &STORED].concat();
    // The limit is lifted for Spin, whose files are larger than the database may get.
    let script = "trap '' XFSZ; ulimit -S -f 300; exec \"$@\"";
    for tool in ["spin", "tcc"] {
        let real = folder.run("sh", &["-c", "command -v $0", tool]).stdout;
        folder
            .write(tool, format!("#!/bin/sh\nulimit -S -f unlimited; exec {} \"$@\"", real.trim()));
        folder.run("chmod", &["+x", tool]).ok();
    }
    let script = format!("PATH=\"$PWD:$PATH\"; {script}");
    let cut = folder.run(
        "sh",
        &[&["-c", &script, "sh", crate::support::WEAVE, "check"], &campaign[..]].concat(),
    );

    assert!(cut.refused().contains("cannot use the database `r.db`"));
    assert_eq!((folder.check(&campaign).0, folder.ask(DONE)), (1, Some(55)));
}

#[test]
fn files_of_one_name_in_two_folders_are_two_cases_from_wherever_they_are_checked() {
    let folder = Folder::new();
    folder.write("a/m.pml", "init { assert(false) }").write("b/m.pml", "init { skip }");
    let check = |from: &str, model: &str, database: &str| {
        let arguments = ["check", "--json", "--no-cache", model, "--db", database];
        let run = crate::support::run_in(&folder.join(from), crate::support::WEAVE, arguments);
        (run.status.unwrap(), are_cached(&run.json_lines())[0])
    };
    let totals =
        || ["pass", "fail", "missing"].map(|name| folder.report(&[])["totals"][name].clone());
    assert_eq!(
        [check("a", "m.pml", "../r.db"), check("b", "m.pml", "../r.db")],
        [(1, false), (0, false)]
    );
    assert_eq!(check(".", "a/m.pml", "r.db").0, 1);
    assert_eq!(totals(), [1, 1, 0]);

    folder.write("b/m.pml", "init { assert(false) }");
    assert_eq!((check("a", "m.pml", "../r.db").0, totals()), (1, [0, 1, 1].map(Value::from)));

    fs::copy(folder.join("r.db"), folder.write("c/m.pml", "init { assert(false) }").join("c/r.db"))
        .unwrap();
    assert_eq!(check("c", "m.pml", "r.db"), (1, true), "a copy of the project has its own home");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_differ_only_in_bytes_that_are_not_utf_8_are_two_cases() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let [failing, passing] =
        [b"\xe4.pml", b"\xf6.pml"].map(|name| std::ffi::OsStr::from_bytes(name));
    fs::write(folder.path().join(failing), "init { assert(false) }").unwrap();
    fs::write(folder.path().join(passing), "init { skip }").unwrap();
    let arguments = ["check".as_ref(), "--json".as_ref(), failing, passing];
    let run = crate::support::run_in(folder.path(), crate::support::WEAVE, arguments);

    let verdicts = Vec::from_iter(run.json_lines().iter().map(|run| run["verdict"].clone()));
    assert_eq!((run.status, verdicts), (Some(1), vec![json!("fail"), json!("pass")]));
}

#[test]
fn the_files_of_flags_and_those_outside_the_first_folder_are_told_by_what_they_are() {
    let folder = Folder::new();
    folder.write("b/m.pml", "init { skip }").write("b/w.asp", "after : init() {# skip #}");
    folder.write("a/w.asp", "after : init() {# assert(false) #}");
    let check = |from: &str, model: &str, aspect: &str| {
        let arguments = ["check", model, "--with", aspect, "--db", "../r.db"];
        crate::support::run_in(&folder.join(from), crate::support::WEAVE, arguments).status.unwrap()
    };
    assert_eq!([check("a", "../b/m.pml", "w.asp"), check("b", "m.pml", "w.asp")], [1, 0]);
    assert_eq!(
        [check("b", "../a/../b/m.pml", "../a/w.asp"), check("a", "../b/m.pml", "../b/w.asp")],
        [1, 0]
    );
    assert_eq!(
        [folder.ask(DONE), folder.ask("SELECT count(*) FROM counterexamples")],
        [Some(2), Some(1)]
    );
}
