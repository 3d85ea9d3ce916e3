//! `weave env`, and `weave check` on what it generates.

use std::collections::BTreeMap;
use std::fs;

use crate::support::spin::{Search, verify};
use crate::support::{Folder, check_all, is_thorough, require};
use serde_json::{Value, json};

const RTOS: &str = "rtos/rtos.env";
const ALL_SIZES: [&str; 4] = ["--const", "TN=1..3", "--const", "RN=0..2"];
const SMALL_SIZES: [&str; 4] = ["--const", "TN=1..3", "--const", "RN=0..1"];

fn examples() -> Folder {
    let folder = Folder::new();
    folder
        .run("cp", &["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/."), "."])
        .ok();
    folder
}

fn manifest(folder: &Folder, name: &str) -> Vec<Value> {
    folder
        .read(&format!("{name}/manifest.jsonl"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Those of each setting, without the total.
fn counts(folder: &Folder, arguments: &[&str]) -> Vec<u64> {
    let printed = folder.weave(&[&["env", "--count"], arguments].concat()).ok().stdout;
    let mut counts: Vec<u64> =
        printed.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    let total = counts.pop().unwrap();
    assert!(counts.is_empty() || counts.iter().sum::<u64>() == total);
    if counts.is_empty() { vec![total] } else { counts }
}

fn files(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let names = fs::read_dir(folder.join(name))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.map(|file| (file.clone(), folder.read(&format!("{name}/{file}")))).collect()
}

#[test]
fn the_example_has_its_known_graphs_states_and_transitions() {
    let folder = examples();
    assert_eq!(
        counts(&folder, &[&[RTOS], &ALL_SIZES[..]].concat()),
        [3, 8, 15, 3, 23, 101, 1, 17, 153]
    );
    assert_eq!(
        counts(&folder, &[&[RTOS, "--keep-isomorphic"], &ALL_SIZES[..]].concat()),
        [3, 8, 22, 6, 46, 358, 6, 102, 1734]
    );
    folder.weave(&[&["env", RTOS, "-o", "out"], &ALL_SIZES[..]].concat()).ok();
    let cases = manifest(&folder, "out");
    let sums = |field: &str| {
        let cells = cases.chunk_by(|left, right| left["consts"] == right["consts"]);
        Vec::from_iter(
            cells.map(|cell| cell.iter().map(|case| case[field].as_u64().unwrap()).sum::<u64>()),
        )
    };
    assert_eq!(sums("states"), [6, 24, 60, 12, 152, 940, 8, 248, 3304]);
    assert_eq!(sums("transitions"), [6, 32, 90, 21, 295, 1903, 19, 609, 8215]);
    assert!(cases.iter().map(|case| case["case"].as_u64().unwrap()).eq(1..=324));
}

/// Priorities of tasks and of resources, tasks, and the exact and the undropped counts from no resources on.
type Row = ([&'static str; 2], u32, &'static [u64], &'static [u64]);
const FEW: [&str; 2] = ["{1, 3}", "{2, 4}"];
const MANY: [&str; 2] = ["1..3", "2..4"];
const WITH_PEERS: [Row; 8] = [
    (FEW, 1, &[4, 6, 8, 10, 12, 14], &[4, 6, 10, 18, 34, 66]),
    (FEW, 2, &[20, 74, 202, 444, 878], &[32, 136, 616, 2968, 15112]),
    (FEW, 3, &[120, 940, 4800], &[512, 4800, 47168]),
    (FEW, 4, &[996, 15646], &[16384, 312320]),
    (MANY, 1, &[6, 16, 30, 48, 70, 96], &[6, 16, 44, 124, 356, 1036]),
    (MANY, 2, &[42, 296, 1298, 4300, 11968], &[72, 560, 4448, 36032, 297152]),
    (MANY, 3, &[364, 5648, 50988], &[1728, 30464, 546688]),
    (MANY, 4, &[4446], &[82944]),
];

#[test]
fn tasks_with_peers_have_their_known_counts() {
    for ([of_tasks, of_resources], tasks, exact, undropped) in WITH_PEERS {
        let folder = Folder::new();
        let text =
            include_str!("../peers.env").replace("1..3", of_tasks).replace("2..4", of_resources);
        let sizes = [format!("--const=TN={tasks}"), format!("--const=RN=0..{}", exact.len() - 1)];
        assert_eq!(
            counts(folder.write("peers.env", text), &["peers.env", &sizes[0], &sizes[1]]),
            exact
        );
        assert_eq!(
            counts(&folder, &["peers.env", &sizes[0], &sizes[1], "--keep-isomorphic"]),
            undropped
        );
    }
}

/// The number of unlabelled graphs, digraphs and mappings is known from their theory.
#[test]
fn plain_structures_have_their_known_counts() {
    for (members, expected) in [
        (
            "link to : N[*] inverse to }\ninvariant all n in N : !(n in n.to)",
            &[1, 2, 4, 11, 34, 156, 1044, 12346][..],
        ),
        ("link to : N[*] }\ninvariant all n in N : !(n in n.to)", &[1, 3, 16, 218, 9608]),
        ("link to : N[1] }", &[1, 3, 7, 19, 47, 130, 343]),
    ] {
        let folder = Folder::new();
        folder.write("n.env", format!("const K = 1\nclass N[K] {{ {members}"));
        assert_eq!(
            counts(&folder, &["n.env", &format!("--const=K=1..{}", expected.len())]),
            expected
        );
    }
}

#[test]
fn all_environments_of_the_example_pass() {
    let (sizes, count) = if is_thorough() { (ALL_SIZES, 324) } else { (SMALL_SIZES, 55) };
    let (status, runs) = examples().check(&[&[RTOS], &sizes[..]].concat());
    assert_eq!((status, runs.iter().filter(|run| run["verdict"] == "pass").count()), (0, count));
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn the_planted_bugs_fail_where_they_can_matter() {
    let folder = examples();
    folder.weave(&["env", RTOS, "--const=TN=1..3", "--const=RN=0..1", "-o", "out"]).ok();
    for arguments in [
        &["out/manifest.jsonl", "-DBUG_CEILING"][..],
        &[RTOS, "-DBUG_RELEASE", "--sweep=TN=1..3", "--const=RN=0..1"],
        &["out/manifest.jsonl", "rtos/no-dispatch.asp"],
    ] {
        let (status, runs) = folder.check(arguments);
        let cells = runs.chunk_by(|left, right| left["params"] == right["params"]);
        let failing = cells
            .map(|cell| (cell.iter().filter(|run| run["verdict"] == "fail").count(), cell.len()));
        assert_eq!(
            Vec::from_iter(failing),
            [(0, 3), (0, 8), (0, 3), (14, 23), (0, 1), (14, 17)],
            "{arguments:?}"
        );
        assert_eq!(status, i32::from(!arguments[1].ends_with(".asp")));
        for run in runs.iter().filter(|run| run["factors"]["TN"] == 2 && run["factors"]["RN"] == 1)
        {
            let factors = &run["factors"];
            let is_exposed = factors["Task.res"][0] == json!([1])
                && factors["Resource.pr"][0].as_u64() >= factors["Task.pr"][1].as_u64();
            assert_eq!(run["verdict"] == "fail", is_exposed, "{run}");
        }
    }
}

#[test]
fn an_id_that_is_only_kept_in_a_var_gets_no_warning() {
    let folder = examples();
    for name in ["rtos/rtos.env", "osek/osek.env", "railway/railway.env"] {
        assert_eq!(folder.weave(&["env", name, "--count"]).ok().stderr, "");
    }
}

#[test]
fn the_other_examples_get_their_verdicts() {
    let commands = [
        "osek/as-designed.asp osek/stale-event.asp",
        "osek/as-designed.asp osek/release-all.asp --const RN=2 --const HN=0",
        "osek/as-designed.asp osek/preempted-last.asp --const TN=3 --const RN=0 --const HN=0",
        "osek/as-designed.asp osek/early-switch.asp --const TN=1 --const RN=0 --const HN=2",
        "railway/no-collision.asp railway/stolen-section.asp",
    ];
    check_all(&commands, |command| {
        let (status, runs) = examples().check(&Vec::from_iter(command.split(' ')));
        require(status == 0 && runs.iter().any(|run| run["verdict"] == "fail"), || {
            format!("{command}: {runs:?}")
        })
    });
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn the_files_are_the_same_on_any_number_of_cores_and_work_from_any_folder() {
    let folder = examples();
    fs::rename(folder.join("rtos"), folder.join("my rtos")).unwrap();
    for jobs in ["1", "3"] {
        folder
            .weave(&[
                "env",
                "my rtos/rtos.env",
                "--const=TN=2..3",
                "--const=RN=2",
                "--keep-isomorphic",
                "-DBUG_RELEASE",
                "-j",
                jobs,
                "-o",
                jobs,
            ])
            .ok();
    }
    assert!(files(&folder, "1") == files(&folder, "3"));
    let verdicts = ["1/rtos-000001.pml", "1/rtos-002092.pml"]
        .map(|name| verify(&folder.read(name), Search::Safety).verdict);
    assert_eq!(verdicts, ["pass", "assertion"]);
}

#[test]
fn a_folder_gets_all_new_files_or_stays_as_it_was() {
    let folder = examples();
    folder.write("out/notes.txt", "mine").weave(&["env", RTOS, "-o", "out"]).ok();
    let before = files(&folder, "out");
    folder.write(RTOS, folder.read(RTOS).replace("held : 0..RN", "held : 0..1"));
    assert!(
        folder
            .weave(&["env", RTOS, "--const=RN=1..2", "-o", "out"])
            .refused()
            .contains("outside its domain")
    );
    assert!(files(&folder, "out") == before);
    folder.weave(&["env", RTOS, "--const=RN=1..2", "-o", "new"]).refused();
    assert!(!folder.join("new").exists());

    folder.weave(&["env", RTOS, "--const=RN=0", "-o", "out"]).ok();
    assert_eq!(
        Vec::from_iter(files(&folder, "out").keys()),
        ["manifest.jsonl", "notes.txt", "rtos-000001.pml", "rtos-000002.pml", "rtos-000003.pml"]
    );
}

const COUNTER: &str = "byte n; mtype = { Env, S0, S_1 };\ninline Add(k) { n = n + k }\n";

#[test]
fn any_promela_can_be_a_call_and_a_dead_end_is_valid() {
    let folder = Folder::with(COUNTER, "");
    let description = "target \"model.pml\"\nclass C[2] { attr step : {-1, 2} var sum : -2..4 = 0 states New, Busy, Done init { n = 9 } }\n\
        machine C {\n New -> Busy call { byte t = $step; // its own\n printf(\"100%% \\\"$id\\\"\\n\"); n = n -$(0 - step) + t - t; } set sum = step;\n Busy -> Done;\n\
        in New, Busy, Done assert { n == 9 + $(C[1].sum + C[2].sum); } }";
    let (status, runs) = folder.write("c.env", description).check(&["c.env"]);
    assert_eq!((status, runs.len()), (0, 4));
    folder.write("c.env", description.replace("n == 9", "$sum == 0 || n == 8")).check(&["c.env"]);
    let shown = folder.weave(&["replay"]).ok().stdout;
    assert!(
        shown.contains("calls: byte t = -1; printf(\"100%% \\\"1\\\"\\n\")")
            && shown.contains("where C.step=[-1,-1]"),
        "{shown}"
    );
}

#[test]
fn a_goal_is_judged_over_all_cases() {
    let folder = examples();
    let status = |goal: &str, sizes: &str| {
        folder.write("goal.asp", goal).check(&[RTOS, "goal.asp", "--const=TN=1", sizes]).0
    };
    let fails = "after : call(\"GetResource\") {# assert(false) #}\n";
    assert_eq!([status(fails, "--const=RN=0..1"), status(fails, "--const=RN=0")], [1, 2]);
    assert_eq!(status(&format!("expect fail\n{fails}"), "--const=RN=0..1"), 0);
    assert_eq!(
        status("expect fail\nafter : call(\"GetResource\") {# assert(true) #}", "--const=RN=0..1"),
        1
    );

    let warnings = |condition: &str| {
        let goal = format!(
            "after : call(\"ActivateTask\") {{# if :: {condition} -> assert(running) :: else fi #}}"
        );
        folder
            .write("goal.asp", goal)
            .weave(&["check", RTOS, "goal.asp", "--const=RN=0"])
            .ok()
            .stderr
            .matches("never reached")
            .count()
    };
    assert_eq!([warnings("base[1] == 2"), warnings("base[1] == 7")], [0, 1]);
}

#[test]
fn a_manifest_can_be_written_by_hand() {
    let folder = Folder::new();
    folder.write("list/a.pml", "init { skip }").write("list/b.pml", "init { assert(false) }");
    folder.write("list/all.jsonl", "\u{feff}{\"file\": \"a.pml\", \"factors\": {\"kind\": \"good\"}}\r\n\r\n{\"file\": \"b.pml\"}\r\n{\"file\": \"c.pml\", \"case\": 9}");
    let (status, runs) = folder.check(&["list/all.jsonl"]);
    let brief = Vec::from_iter(
        runs.iter().map(|run| json!([run["case"], run["model"], run["verdict"], run["factors"]])),
    );
    assert_eq!(
        (status, json!(brief)),
        (
            2,
            json!([[1, "list/a.pml", "pass", {"kind": "good"}], [2, "list/b.pml", "fail", {}], [9, "list/c.pml", "error", {}]])
        )
    );
}

#[test]
fn a_description_may_be_saved_in_any_way() {
    let (folder, clean) = (examples(), include_str!("../../models/environments/rtos/rtos.env"));
    folder.weave(&["env", RTOS, "-o", "clean"]).ok();
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace('\n', "\r").replace(' ', "\t").trim_end().into(),
        [b"// \xe9t\xe9\n", clean.as_bytes()].concat(),
    ] {
        folder.write(RTOS, saved).weave(&["env", RTOS, "-o", "saved"]).ok();
        assert!(files(&folder, "clean") == files(&folder, "saved"));
    }
}
