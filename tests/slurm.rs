//! Campaigns on real Slurm. Run them as `scripts/with-slurm scripts/test --test slurm`.

mod support;

use std::fs;

use support::Folder;
use support::campaign::{BUGGY, lasting, wait_for};

fn job_id(folder: &Folder, array: u32) -> String {
    folder.read(&format!("r.db.slurm/array-{array}/id"))
}

/// A compiler that waits, from its `count`th run in a task on, for as long as the file `hold` is there.
fn hold_compiler(folder: &Folder, count: usize) {
    let script = format!(
        "#!/bin/sh\nhome=$(dirname \"$0\")\necho >> \"$home/count-$SLURM_ARRAY_TASK_ID\"\n\
         while [ -n \"$SLURM_JOB_ID\" ] && [ -e \"$home/hold\" ] && [ $(wc -l < \"$home/count-$SLURM_ARRAY_TASK_ID\") -ge {count} ]\n\
         do touch \"$home/held-$SLURM_ARRAY_TASK_ID\"; sleep 0.1; done\nexec tcc \"$@\"\n"
    );
    folder.write("cc", script).write("hold", "").run("chmod", &["+x", "cc"]).ok();
}

#[test]
fn a_task_that_is_cancelled_midway_is_made_up_for() {
    let folder = Folder::new();
    hold_compiler(&folder, 3);
    let flags = [
        "--slurm",
        "--db",
        "r.db",
        "--no-cache",
        "--compiler",
        "./cc",
        "--tasks",
        "99",
        "--sbatch-flag=--comment=mine",
    ];
    let child = folder.start(&[&["check", "--json"], &BUGGY[..], &flags].concat());
    wait_for(|| folder.join("held-0").exists().then_some(()));
    let id = job_id(&folder, 1);
    let tasks = folder.run("squeue", &["-h", "-r", "-j", &id, "-o", "%k"]).ok().stdout;
    assert_eq!(tasks, "mine\n".repeat(5), "the site's limit, and the user's flag");
    folder.run("scancel", &[&format!("{id}_0")]).ok();
    wait_for(|| folder.read("r.db.slurm/array-1/task-0.log").contains("CANCELLED").then_some(()));
    wait_for(|| {
        folder.run("squeue", &["-h", "-j", &format!("{id}_0")]).stdout.is_empty().then_some(())
    });
    fs::remove_file(folder.join("hold")).unwrap();

    let first = support::Run::from(child.wait_with_output().unwrap());
    let missing = first.json_lines().iter().filter(|run| run["reason"] == "missing").count();
    assert!(
        missing > 0 && first.stderr.contains(&format!("without {missing} of its runs")),
        "{}",
        first.stderr
    );
    assert_eq!(folder.ask("SELECT count(*) FROM runs WHERE worker LIKE '%/task-0/1'"), Some(2));

    let second = folder.weave(&["slurm", "resubmit", "r.db", "--json"]);
    assert!(second.stderr.contains(&format!(": {missing} runs in")), "{}", second.stderr);
    assert_eq!(
        (second.status, lasting(second.json_lines())),
        (Some(1), lasting(folder.check(&BUGGY).1))
    );
    assert!(!folder.join("r.db.slurm").exists());
}

#[test]
fn a_detached_job_can_be_watched_cancelled_and_taken_up_by_the_same_command() {
    let folder = Folder::new();
    hold_compiler(&folder, 2);
    let campaign =
        [&BUGGY[..], &["--slurm", "--db", "r.db", "--no-cache", "--compiler", "./cc", "-j", "1"]]
            .concat();
    let detach = || folder.weave(&[&["check", "--detach"], &campaign[..]].concat());
    detach().ok();
    wait_for(|| folder.join("held-0").exists().then_some(()));

    let status = folder.weave(&["slurm", "status", "r.db"]).ok().stdout;
    assert!(status.contains(": 1 running, 4 waiting") && status.contains("54 missing"), "{status}");
    assert!(detach().refused().contains("has not ended"));
    assert!(folder.weave(&["slurm", "resubmit", "r.db"]).refused().contains("has not ended"));
    assert_ne!(folder.weave(&["slurm", "collect", "r.db"]).status, Some(0));
    assert!(folder.weave(&["slurm", "cancel", "r.db"]).ok().stdout.contains("has ended"));

    fs::remove_file(folder.join("hold")).unwrap();
    assert!(detach().ok().stderr.contains(": 54 runs in"));
    let collected = folder.weave(&["slurm", "collect", "r.db", "--wait", "--json"]);
    assert_eq!(
        (collected.status, lasting(collected.json_lines())),
        (Some(1), lasting(folder.check(&BUGGY).1))
    );
}

#[test]
fn goals_of_every_kind_get_their_local_verdicts_from_an_awkward_folder() {
    let folder = Folder::with(
        "byte x; init { x++; x++; assert(x == N) }\nltl small { [] (x < 2) }",
        "search safety claim none\nexpect fail\neach around : assign() {# skip #}",
    );
    folder
        .write("plain.asp", "")
        .write("c.pml", "init { c_code { ; }; assert(N) }")
        .write("it's 100%a $(x)/keep", "");
    let check = ["model.pml", "c.pml", "goal.asp", "plain.asp", "--sweep", "N=2..3"];
    let local = folder.check(&check);
    for database in ["it's 100%a $(x)/r.db", r"back\slash %j.db"] {
        let flags = ["--slurm", "--db", database, "--sbatch-flag=-c2"];
        let remote = folder.check(&[&check[..], &flags].concat());
        assert_eq!((remote.0, lasting(remote.1)), (local.0, lasting(local.1.clone())));
    }
}
