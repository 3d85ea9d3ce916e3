//! All that knows Slurm's commands and what they print.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::source::Diagnostic;

/// Slurm's own default.
const USUAL_ARRAY_SIZE: usize = 1001;
const MOST_TASKS: usize = 100_000;
const ENDED: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

/// The tasks of an array that have not ended.
#[derive(Clone, Copy, Default)]
pub struct Queue {
    pub waiting: usize,
    pub running: usize,
}

impl Queue {
    pub fn is_empty(self) -> bool {
        self.waiting + self.running == 0
    }
}

fn ask<T: Into<OsString>>(
    program: &str,
    arguments: impl IntoIterator<Item = T>,
) -> Result<String, Diagnostic> {
    let output = Command::new(program)
        .args(arguments.into_iter().map(Into::into))
        .stdin(Stdio::null())
        .output()
        .map_err(|error| {
            Diagnostic::error(format!("cannot run `{program}`: {error}"))
                .note("this needs a machine from which Slurm takes jobs")
        })?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Diagnostic::error(format!("`{program}` failed: {}", text(&output.stderr)))),
    }
}

pub fn check_flags(flags: &[String]) -> Result<(), Diagnostic> {
    let is_own = |flag: &&String| {
        let name = flag.split('=').next().unwrap_or_default();
        ["--array", "--wrap", "--wait", "--test-only"].contains(&name)
            || ["-a", "-W"].iter().any(|short| name.starts_with(short))
    };
    flags.iter().find(is_own).map_or(Ok(()), |flag| {
        Err(Diagnostic::error(format!("`{flag}` cannot be passed on to sbatch")).note(
            "`weave` makes the array and waits for it; see `--tasks`, `--jobs` and `--detach`",
        ))
    })
}

/// The most tasks that the site takes in one array.
pub fn array_limit() -> Result<usize, Diagnostic> {
    let config = ask("scontrol", ["show", "config"])?.replace(' ', "");
    let number = |name: &str| {
        let settings = config.split(['\n', ',']);
        settings.filter_map(|setting| setting.rsplit_once(name)?.1.parse::<usize>().ok()).next()
    };
    let array = number("MaxArraySize=").unwrap_or(USUAL_ARRAY_SIZE);
    // Each task counts as a job, and other users need some too.
    let others = [number("max_array_tasks="), number("MaxJobCount=").map(|jobs| jobs.div_ceil(2))];
    match others.into_iter().flatten().fold(array.min(MOST_TASKS), usize::min) {
        0 => Err(Diagnostic::error("this cluster takes no job arrays")
            .note("submit one job for each `--shard`, and join them with `weave merge`")),
        limit => Ok(limit),
    }
}

pub fn cores() -> Result<usize, Diagnostic> {
    // Allocated, idle, other and all.
    let counts = ask("sinfo", ["--noheader", "--format=%C"])?;
    let all = counts.lines().filter_map(|line| line.rsplit('/').next()?.parse::<usize>().ok());
    Ok(all.sum::<usize>().clamp(1, MOST_TASKS))
}

/// Gives the id of the job. The user's flags come behind those that they may replace.
pub fn submit(script: &Path, array: &str, flags: &[String]) -> Result<String, Diagnostic> {
    let folder = script.with_file_name("").to_string_lossy().into_owned();
    // A backslash turns all of Slurm's patterns off, so the tasks then share one log.
    let special = if folder.contains('\\') { "\\" } else { "%" };
    let log = format!("--output={}task-%a.log", folder.replace(special, &special.repeat(2)));
    let mut arguments: Vec<OsString> = vec!["--job-name=weave".into(), log.into()];
    arguments.extend(flags.iter().map(OsString::from));
    arguments.extend(["--parsable".into(), format!("--array={array}").into(), script.into()]);
    let printed = ask("sbatch", arguments)?;
    let id = printed.lines().last().filter(|id| id.starts_with(|c: char| c.is_ascii_digit()));
    id.map(str::to_owned).ok_or_else(|| Diagnostic::error("sbatch printed no job id"))
}

/// An id is `NUMBER` or `NUMBER;CLUSTER`.
fn job_arguments(id: &str, prefix: &str) -> Vec<String> {
    let (number, cluster) = id.split_once(';').map_or((id, None), |(id, name)| (id, Some(name)));
    let cluster = cluster.map(|name| format!("--clusters={name}"));
    cluster.into_iter().chain([format!("{prefix}{number}")]).collect()
}

pub fn queue(id: &str) -> Result<Queue, Diagnostic> {
    let flags = ["--noheader", "--array", "--states=all", "--format=%T"].map(String::from);
    let states = match ask("squeue", flags.into_iter().chain(job_arguments(id, "--jobs="))) {
        // Slurm forgets a job some minutes after its end.
        Err(error) if error.message.contains("Invalid job id") => String::new(),
        states => states?,
    };
    let open =
        states.lines().filter(|state| !ENDED.contains(state) && !state.starts_with("CLUSTER"));
    let waiting = open.clone().filter(|state| *state == "PENDING").count();
    Ok(Queue { waiting, running: open.count() - waiting })
}

pub fn cancel(id: &str) -> Result<(), Diagnostic> {
    ask("scancel", job_arguments(id, "")).map(drop)
}
