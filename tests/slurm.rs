//! Campaigns on real Slurm. Run them as `scripts/with-slurm scripts/test --test slurm`.

mod support;

use std::fs;

use support::Folder;
use support::campaign::{BUGGY, lasting, wait_for};

fn job_id(folder: &Folder, array: u32) -> String {
    folder.read(&format!("r.db.slurm/array-{array}/id"))
}

/// A compiler that waits, from the `count`th search of a task on, for as long as the file `hold` is there.
/// The builds that only shorten or explain a failure do not count.
fn hold_compiler(folder: &Folder, count: usize) {
    let script = format!(
        "#!/bin/sh\nhome=$(dirname \"$0\")\n\
         case \"$*\" in *-DREACH*) exec tcc \"$@\"; esac\n\
         grep -qs WV_MOST_MOVES pan.c && exec tcc \"$@\"\n\
         echo >> \"$home/count-$SLURM_ARRAY_TASK_ID\"\n\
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

/// A check of three runs, whose job stays pending.
const PENDING: &str = "weave check model.pml --sweep N=1..3 --slurm --db r.db --detach --sbatch-flag=--begin=now+1hour";

fn small() -> Folder {
    Folder::with("init { assert(N) }", "")
}

/// Runs a line of the shell, in which `weave` is the program under test and `bin` is first on the path.
fn shell(folder: &Folder, line: &str) -> support::Run {
    let line = line.replace("weave ", "\"$0\" ");
    folder.run("sh", &["-c", &format!("PATH=$PWD/bin:$PATH; {line}"), support::WEAVE])
}

/// Wraps the real sbatch, which `script` calls as `real`.
fn wrap_sbatch(folder: &Folder, script: &str) {
    let real = "real() { PATH=${PATH#*:} sbatch \"$@\"; }";
    folder.write("bin/sbatch", format!("#!/bin/sh\n{real}\n{script}\n"));
    folder.run("chmod", &["+x", "bin/sbatch"]).ok();
}

/// A field of each task of a job that has not ended.
fn queued(folder: &Folder, id: &str, field: &str) -> String {
    folder.run("squeue", &["-h", "-r", "-j", id, "-o", field]).ok().stdout
}

/// Holds that `weave` sees its pending job, submits no second one, and cancels it.
#[track_caller]
fn assert_job_is_known(folder: &Folder, variables: &str) {
    let slurm = |action: &str| shell(folder, &format!("{variables} weave slurm {action} r.db"));
    let status = slurm("status").ok().stdout;
    assert!(status.contains("0 running, 2 waiting"), "{status}");
    assert!(slurm("resubmit").refused().contains("has not ended"));
    assert!(slurm("cancel").ok().stdout.contains("has ended"));
    assert_eq!(queued(folder, &job_id(folder, 1), "%T"), "");
}

#[test]
fn variables_of_the_user_hide_no_job_but_those_for_the_job_hold() {
    let variables = "SQUEUE_USERS=nobody SQUEUE_PARTITION=none SQUEUE_NAMES=other SQUEUE_FORMAT2=name \
         SCANCEL_STATE=RUNNING SCANCEL_NAME=other SCANCEL_INTERACTIVE=true SINFO_PARTITION=none \
         SBATCH_WAIT=1 SBATCH_ARRAY_INX=7 SBATCH_TIMELIMIT=7";
    let folder = small();
    shell(&folder, &format!("{variables} {PENDING}")).ok();
    assert_eq!(queued(&folder, &job_id(&folder, 1), "%l"), "7:00\n7:00\n");
    assert_job_is_known(&folder, variables);
}

#[test]
fn a_quiet_sbatch_loses_no_job() {
    for flags in ["--quiet", "-Q", "--qui", "-HQ --sbatch-flag=--job-name=mine"] {
        let folder = small();
        shell(&folder, &format!("{PENDING} --sbatch-flag={flags}")).ok();
        assert_job_is_known(&folder, "");
    }
}

#[test]
fn a_job_is_found_if_weave_was_killed_before_it_noted_the_id() {
    let folder = small();
    wrap_sbatch(&folder, "real \"$@\"; kill -s KILL $PPID");
    assert_ne!(shell(&folder, PENDING).status, Some(0));
    assert!(!folder.join("r.db.slurm/array-1/id").exists());
    assert_job_is_known(&folder, "");
}

#[test]
fn a_job_is_found_if_sbatch_missed_the_answer() {
    let folder = small();
    wrap_sbatch(&folder, "real \"$@\" > /dev/null; echo Socket timed out >&2; exit 1");
    shell(&folder, PENDING).ok();
    assert_job_is_known(&folder, "");
}

#[test]
fn another_job_with_the_same_number_is_left_alone() {
    let (ours, other) = (small(), small());
    shell(&ours, PENDING).ok();
    shell(&other, PENDING).ok();
    ours.run("scancel", &[&job_id(&ours, 1)]).ok();
    ours.write("r.db.slurm/array-1/id", job_id(&other, 1));

    assert!(ours.weave(&["slurm", "status", "r.db"]).ok().stdout.contains("has ended"));
    ours.weave(&["slurm", "cancel", "r.db"]).ok();
    assert_job_is_known(&other, "");
}

#[test]
fn a_job_of_an_earlier_version_is_known_by_its_script() {
    let folder = small();
    // Up to version 0.3, an array had no record, and its job and script had these names.
    wrap_sbatch(
        &folder,
        "cd r.db.slurm/array-1; rm array.json; mv weave-*.sh task.sh
         real --parsable --hold --array=0-1 --job-name=weave \"$PWD/task.sh\"",
    );
    // A job that has ended had its script at the same path.
    shell(&folder, PENDING).ok();
    folder.weave(&["slurm", "cancel", "r.db"]).ok();
    shell(&folder, PENDING).ok();
    let id = job_id(&folder, 1);

    let other = folder.run("sbatch", &["--parsable", "-H", "-Jweave", "--wrap=true"]).ok().stdout;
    folder.write("r.db.slurm/array-1/id", other.trim());
    assert!(folder.weave(&["slurm", "cancel", "r.db"]).ok().stdout.contains("has ended"));
    assert_eq!(queued(&folder, other.trim(), "%T"), "PENDING\n");
    folder.run("scancel", &[other.trim()]).ok();

    fs::remove_file(folder.join("r.db.slurm/array-1/id")).unwrap();
    assert!(folder.weave(&["slurm", "status", "r.db"]).ok().stdout.contains("2 waiting"));
    assert_eq!(job_id(&folder, 1), id);
    folder.run("scontrol", &["release", &id]).ok();
    let collected = folder.weave(&["slurm", "collect", "r.db", "--wait", "--json"]).ok();
    assert_eq!(collected.json_lines().len(), 3);
}

#[test]
fn the_memory_of_a_search_is_requested_unless_the_user_names_another() {
    for (line, memory) in [
        (format!("{PENDING} --memory 1000"), "1512M"),
        (format!("{PENDING} --sbatch-flag=--mem=300"), "300M"),
        (format!("SBATCH_MEM_PER_CPU=200 {PENDING}"), "200M"),
        // No node has so much.
        (format!("{PENDING} --memory 100G"), "0"),
    ] {
        let folder = small();
        let warnings = shell(&folder, &line).ok().stderr;
        assert_eq!(warnings.contains("lower `--memory`"), memory == "0", "{warnings}");
        assert_eq!(queued(&folder, &job_id(&folder, 1), "%m").lines().next(), Some(memory));
        folder.weave(&["slurm", "cancel", "r.db"]).ok();
    }
}

/// Real limits of accounts need Slurm's database.
#[test]
fn fewer_tasks_do_all_runs_where_an_account_may_have_few_jobs() {
    let folder = small();
    wrap_sbatch(
        &folder,
        "case $* in *--array=0-[2-9]*) echo sbatch: error: AssocMaxSubmitJobLimit >&2; exit 1; esac
         real \"$@\"",
    );
    let run = shell(&folder, "weave check model.pml --sweep N=1..9 --slurm --tasks 5 --json").ok();
    assert!(
        run.stderr.contains("9 runs in 2 tasks") && run.stderr.contains("`--tasks`"),
        "{}",
        run.stderr
    );
    assert_eq!(run.json_lines().len(), 9);
}

#[test]
fn a_task_finds_the_warnings_the_reachable_items_and_the_coverage() {
    let model = "bool asked, answered; byte n;\n\
        active proctype S() { end: do :: asked -> answered = true :: n < 2 -> n++ od }\n\
        ltl p { [] (asked -> <> answered) }";
    let goal = "reachable : assign(\"n\") {# n == 1 #}\nreachable {# asked #}";
    let folder = Folder::with(model, goal);
    let (status, runs) =
        folder.check(&["model.pml", "goal.asp", "--slurm", "--lcov", "lines.info"]);

    let verdicts = Vec::from_iter(runs.iter().map(|run| run["verdict"].as_str().unwrap()));
    assert_eq!((status, verdicts), (1, vec!["pass", "pass", "pass", "fail"]));
    assert_eq!(runs[1]["warnings"][0]["kind"], "unmet-premise");
    assert!(folder.read("lines.info").contains("BRF:4\nBRH:2\n"));
    let replay = folder.weave(&["replay"]).ok().stdout;
    assert!(replay.contains("n++") && !replay.contains("assert"), "{replay}");
}

#[test]
fn each_cell_of_a_suite_keeps_its_own_flags_and_time_in_a_task() {
    let folder = Folder::new();
    folder.write("small.pml", "init { assert(N == 1) }");
    folder.write("endless.pml", "int a, b; init { do :: a++ :: b++ :: assert(a | b | 1) od }");
    let suite = r#"
        memory = 200
        [[check]]
        models = ["small.pml"]
        matrix.N = [1, 2]
        case = [{ when = { N = 1 }, cc-flags = ["-DCOLLAPSE"] }, { when = { N = 2 }, expect = "fail" }]
        [[check]]
        models = ["endless.pml"]
        timeout = 3
        expect = "no-failure"
    "#;
    folder.write("weave.toml", suite);
    let runs = folder.weave(&["check", "--slurm", "--json"]).ok().json_lines();
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| run["verdict"].as_str().unwrap())),
        ["pass", "fail", "incomplete"]
    );
    assert_eq!(runs[0]["compression"], "collapse");
    assert_eq!(runs[1]["factors"]["N"], 2);
    assert!(runs[1]["compression"].is_null());
}
