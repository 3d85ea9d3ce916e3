//! However a command is ended, it leaves no process, no folder after the next run, and no half result.

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::support::campaign::wait_for;
use crate::support::{Folder, Run, WEAVE, check_all, require, seeds};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models");
/// Its search never ends, and prints nothing that could end pan by SIGPIPE.
const ENDLESS: &str = "init { c_code { for (;;); } }";
/// Each command in the state of the folder that `prepare` leaves.
const COMMANDS: [&str; 13] = [
    "check models/environments/rtos/rtos.env -DBUG_RELEASE --const TN=1..2 --const RN=0..1 --db r.db",
    "check counter.pml --sweep N=400..405 --db r.db --keep out --junit out/junit.xml",
    "check counter.pml -DN=9 --compiler gcc",
    "env models/environments/rtos/rtos.env -o out",
    "graph models/graphs/philosophers.pml -o out/graph.html",
    "step models/graphs/mutex.pml",
    "tests models/kernel/rtos-test.pml --observe running --template c -o out/suite",
    "parts models/climate/climate.pml --invariant SAFE -o out/parts.txt",
    "blame models/climate/climate.pml -DFROST_BUG --invariant SAFE",
    "report earlier.db -o out/report.html",
    "merge earlier.db -o out/merged.db",
    "replay --db earlier.db 1",
    "models/lock/lock.pml models/lock/exclusion.asp -o out/woven.pml",
];

/// A folder with inputs, in which commands have their own temporary folder and cache.
struct Site(Folder);

impl Site {
    fn new() -> Self {
        let folder = Folder::new();
        for name in ["tmp", "out"] {
            fs::create_dir(folder.join(name)).unwrap();
        }
        std::os::unix::fs::symlink(MODELS, folder.join("models")).unwrap();
        folder.write("endless.pml", ENDLESS);
        folder
            .write("counter.pml", "int n; init { do :: n < N -> n++ :: else -> assert(false) od }");
        Self(folder)
    }

    /// The command gets a session of its own, which all its descendants stay in.
    fn start_with(&self, prefix: &[&str], line: &str) -> Child {
        let mut command = Command::new("setsid");
        // If the tests run under `nohup`, the command would inherit that, and ignore a hangup.
        command.args(["env", "--default-signal=HUP"]);
        command.args(prefix).arg(WEAVE).args(line.split(' ')).current_dir(self.0.path());
        command.env("TMPDIR", self.0.join("tmp")).env("WEAVE_CACHE", self.0.join("cache"));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        // rustix's `getsid` panics on session 0, which is ours if the first process never made one.
        let stat = format!("/proc/{}/stat", child.id());
        wait_for(|| Process::read(Path::new(&stat)).filter(|found| found.session == child.id()));
        child
    }

    /// Standard input stays open until the child is waited for.
    fn start(&self, line: &str) -> Child {
        self.start_with(&[], line)
    }

    fn run(&self, line: &str) -> Run {
        self.start(line).wait_with_output().unwrap().into()
    }

    fn leftovers(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in walkdir::WalkDir::new(self.0.path()).min_depth(1) {
            let path = entry.unwrap().into_path();
            let name = path.file_name().unwrap().to_str().unwrap();
            let is_draft = name.starts_with('.') || name.ends_with(".lock");
            if is_draft || name.ends_with("-journal") || path.parent() == Some(&self.0.join("tmp"))
            {
                found.push(path);
            }
        }
        found
    }

    /// Holds that each failure in the database, the cache and the kept folders has its counterexample.
    fn check_stored_failures(&self) -> Result<(), String> {
        let lacking = "SELECT count(*) FROM runs WHERE verdict = 'fail' AND id NOT IN (SELECT run_id FROM counterexamples)";
        require(self.0.ask(lacking).unwrap_or(0) == 0, || "a run lacks its steps".into())?;
        let entries = |name| fs::read_dir(self.0.join(name)).into_iter().flatten().flatten();
        for entry in entries("cache/verdicts") {
            let text = fs::read_to_string(entry.path()).unwrap();
            let outcome: serde_json::Value =
                serde_json::from_str(text.split_once('\n').unwrap().1).unwrap();
            let is_bare = outcome["verdict"] == "fail" && outcome["replay"].is_null();
            require(!is_bare, || format!("the cache has {outcome}"))?;
        }
        for entry in entries("cache/failures").chain(entries("out")) {
            let name = entry.file_name().into_string().unwrap();
            if name.len() == 10 && name.chars().all(|c| c.is_ascii_hexdigit()) {
                let replay = self.0.weave(&["replay", entry.path().to_str().unwrap()]);
                require(replay.stdout.contains("assert"), || format!("{name}: {}", replay.stderr))?;
            }
        }
        Ok(())
    }
}

struct Process {
    name: String,
    has_ended: bool,
    session: u32,
}

impl Process {
    /// The file reads `PID (NAME) STATE PARENT GROUP SESSION …`.
    fn read(stat: &Path) -> Option<Self> {
        let line = fs::read_to_string(stat).ok()?;
        let (start, rest) = line.rsplit_once(") ")?;
        let fields = Vec::from_iter(rest.split(' '));
        let name = start.split_once('(')?.1.to_owned();
        Some(Self { name, has_ended: fields[0] == "Z", session: fields[3].parse().ok()? })
    }
}

/// The names of the processes in a session that have not ended.
fn processes(session: u32) -> Vec<String> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let all = entries.filter_map(|entry| Process::read(&entry.path().join("stat")));
    let running = all.filter(|process| !process.has_ended && process.session == session);
    running.map(|process| process.name).collect()
}

fn await_process(child: &Child, name: &str) {
    wait_for(|| processes(child.id()).into_iter().find(|found| found == name));
}

fn await_no_process(child: &Child) {
    wait_for(|| processes(child.id()).is_empty().then_some(()));
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// Waits while standard input is still open.
fn end_of(mut child: Child) -> Run {
    wait_for(|| child.try_wait().unwrap());
    child.wait_with_output().unwrap().into()
}

#[test]
fn no_tool_outlives_a_kill_and_the_next_run_clears_the_scratch_folder() {
    for (tool, is_for_group) in [("pan", false), ("pan", true), ("cc1", false), ("cc1", true)] {
        let site = Site::new();
        // This compiler never ends, as nothing writes to the pipe that it is to read.
        site.0.run("mkfifo", &["never.h"]).ok();
        let flags =
            format!(" --compiler gcc --cc-flag=-include{}", site.0.join("never.h").display());
        let flags = if tool == "cc1" { &flags } else { " --compiler tcc" };
        let mut child = site.start(&format!("check endless.pml --db r.db{flags}"));
        await_process(&child, tool);
        if is_for_group {
            kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
        } else {
            send(&child, Signal::KILL);
        }
        child.wait().unwrap();
        await_no_process(&child);
        assert!(site.leftovers().len() >= 2, "the scratch folder and the lock");

        site.run("report r.db").ok();
        let mut leftovers = site.leftovers();
        // SQLite keeps a journal that it does not need until it next writes.
        leftovers.retain(|path| !path.ends_with("r.db-journal"));
        assert_eq!(leftovers, Vec::<PathBuf>::new());
    }
}

#[test]
fn a_run_leaves_the_folder_of_a_running_one_alone() {
    let site = Site::new();
    let child = site.start("check endless.pml --compiler tcc");
    await_process(&child, "pan");
    let in_use = site.leftovers();
    assert_eq!(site.run("check counter.pml -DN=1").status, Some(1));
    assert_eq!((in_use.len(), &in_use), (1, &site.leftovers()));

    send(&child, Signal::HUP);
    let session = child.id();
    assert_eq!(end_of(child).status, Some(130));
    assert_eq!((processes(session), site.leftovers()), (vec![], vec![]));
}

#[test]
fn a_check_under_nohup_outlasts_a_hangup() {
    let site = Site::new();
    let waiting =
        format!("init {{ c_code {{ while (access({:?}, 0)) usleep(999); }} }}", site.0.join("go"));
    site.0.write("waiting.pml", waiting);
    let child = site.start_with(&["nohup"], "check waiting.pml --compiler tcc");
    await_process(&child, "pan");
    send(&child, Signal::HUP);
    site.0.write("go", "");
    end_of(child).ok();
}

#[test]
fn a_command_that_waits_for_its_input_can_be_interrupted() {
    let lines =
        ["check -", "env - --count", "graph -", "tests - --observe x", "blame - --invariant x"];
    check_all(&lines, |line| {
        let site = Site::new();
        let mut child = site.start(line);
        // No pipe holds so much, so `weave` is reading once this is written.
        child.stdin.as_mut().unwrap().write_all(&[b' '; 1 << 17]).unwrap();
        send(&child, Signal::INT);
        let run = end_of(child);
        require(run.status == Some(130), || format!("{line}: {:?} {}", run.status, run.stderr))
    });
}

#[test]
fn an_endless_template_ends_at_a_signal_and_at_the_timeout() {
    let site = Site::new();
    let loops = "{% for _ in range(99999) %}".repeat(3) + &"{% endfor %}".repeat(3);
    site.0.write("slow.j2", format!("{{% if case.number > 1 %}}{loops}{{% endif %}}"));
    let line = "tests models/kernel/rtos-test.pml --observe running --template slow.j2 -o out";

    let child = site.start(line);
    let drafts = || fs::read_dir(site.0.join("out")).unwrap().count();
    wait_for(|| (drafts() > 0).then_some(()));
    send(&child, Signal::TERM);
    assert_eq!(end_of(child).status, Some(130));

    let run = end_of(site.start(&format!("{line} --timeout 1")));
    assert!(run.status == Some(3) && run.stderr.contains("`--timeout`"), "{}", run.stderr);
    site.run("tests models/kernel/rtos-test.pml --observe running -o out/cases").ok();
    assert_eq!(drafts(), 1);
}

#[test]
fn programs_whose_replacing_was_cut_short_are_replaced() {
    let site = Site::new();
    let line = "tests models/kernel/rtos-test.pml --observe running --template c -o out";
    site.run(line).ok();
    let whole = outputs(&site);
    // A program that is a folder cannot be removed, so the run ends among its renamings.
    let obstacle = site.0.join("out/test-000099.c");
    fs::create_dir(&obstacle).unwrap();
    site.run(line).refused();
    assert!(!site.0.join("out/tests.jsonl").exists());

    fs::remove_dir(obstacle).unwrap();
    site.run(line).ok();
    assert_eq!(outputs(&site), whole);
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn the_timeout_does_not_count_while_the_user_steps() {
    let site = Site::new();
    let child = site.start("step models/graphs/mutex.pml --timeout 5");
    std::thread::sleep(Duration::from_secs(6));
    Run::from(child.wait_with_output().unwrap()).ok();
}

#[test]
fn a_failure_whose_replay_was_interrupted_is_searched_again() {
    let site = Site::new();
    // This Spin translates as usual, but its replay hangs until a file is there.
    let spin = "#!/bin/sh\ncase $* in *\" -t \"*) [ -e \"$0.go\" ] || exec sleep 999; esac\n\
                PATH=${PATH#*:} exec spin \"$@\"\n";
    site.0.write("bin/text", spin).run("install", &["bin/text", "bin/spin"]).ok();
    let path = format!("PATH={}:{}", site.0.join("bin").display(), std::env::var("PATH").unwrap());
    let line = "check counter.pml -DN=3 --db r.db";
    let start = || site.start_with(&["env", &path], line);

    let child = start();
    await_process(&child, "sleep");
    send(&child, Signal::INT);
    assert_eq!(end_of(child).status, Some(130));
    assert_eq!(site.0.ask("SELECT count(*) FROM runs WHERE verdict = 'fail'"), Some(0));

    site.0.write("bin/spin.go", "");
    assert_eq!(end_of(start()).status, Some(1));
    assert_eq!(site.0.ask("SELECT count(*) FROM counterexamples"), Some(1));
}

/// What a command does when it is left alone.
struct Undisturbed {
    status: Option<i32>,
    time: Duration,
    outputs: Vec<PathBuf>,
}

fn prepare(earlier: &Site) -> Site {
    let site = Site::new();
    fs::copy(earlier.0.join("r.db"), site.0.join("earlier.db")).unwrap();
    site
}

fn outputs(site: &Site) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(site.0.join("out")).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().path().strip_prefix(site.0.path()).unwrap().into()).collect()
}

fn kill_at_random(seed: u64, site: &Site, line: &str, whole: &Undisturbed) -> Result<bool, String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let signal = random.choice([Signal::KILL, Signal::KILL, Signal::INT, Signal::TERM]).unwrap();
    let mut child = site.start(line);
    std::thread::sleep(whole.time.mul_f64(random.f64()));
    let kill = if random.bool() { kill_process } else { kill_process_group };
    kill(Pid::from_child(&child), signal).unwrap();
    let status = wait_for(|| child.try_wait().unwrap());
    // The signal may have come before `weave` listened, or after its work was done.
    let was_hit = status.code() == Some(130) || status.signal() == Some(signal.as_raw());
    require(was_hit || status.code() == whole.status, || format!("{signal:?} gave {status}"))?;
    await_no_process(&child);
    site.check_stored_failures()?;

    // A merge replaces no file.
    let _ = fs::remove_file(site.0.join("out/merged.db"));
    let next = site.run(line);
    require(next.status == whole.status, || format!("the next run says: {}", next.stderr))?;
    require(site.leftovers().is_empty(), || format!("{:?} stay", site.leftovers()))?;
    require(outputs(site) == whole.outputs, || format!("the outputs are {:?}", outputs(site)))?;
    site.check_stored_failures().map(|()| was_hit)
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn random_kills_leave_nothing() {
    let earlier = Site::new();
    assert_eq!(earlier.run("check counter.pml --sweep N=900..905 --db r.db").status, Some(1));
    let undisturbed = COMMANDS.map(|line| {
        let site = prepare(&earlier);
        let start = Instant::now();
        let run = site.run(line);
        assert!(matches!(run.status, Some(0 | 1)), "{line}: {}", run.stderr);
        Undisturbed { status: run.status, time: start.elapsed(), outputs: outputs(&site) }
    });
    let seeds = seeds(COMMANDS.len() as u64);
    let hits = AtomicUsize::new(0);
    check_all(&seeds, |&seed| {
        let index = seed as usize % COMMANDS.len();
        let line = COMMANDS[index];
        let was_hit = kill_at_random(seed, &prepare(&earlier), line, &undisturbed[index]);
        let was_hit = was_hit.map_err(|complaint| format!("seed {seed}, {line}: {complaint}"))?;
        hits.fetch_add(was_hit.into(), Ordering::Relaxed);
        Ok(())
    });
    println!("{} of {} signals ended a running command", hits.into_inner(), seeds.len());
}
