//! Submits a job array, and asks for less where the cluster refuses it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::array::Array;
use super::commands::ask;
use super::flags::{self, variable};
use super::queue::JobId;
use super::site::{self, Config};
use super::spool::{Job, Packed, failure};
use crate::campaign::balance;
use crate::source::Diagnostic;

/// `--memory` limits only pan. This is the room for `weave` itself, for Spin and for the compiler.
const TOOLS_MB: u64 = 512;

#[derive(Default)]
pub struct Submitted {
    pub runs: usize,
    pub tasks: usize,
    /// They tell what the cluster refused, and what was done instead.
    pub warnings: Vec<Diagnostic>,
}

/// Why sbatch failed, as far as that decides what to do next.
#[derive(Debug, PartialEq, Eq)]
enum Refusal {
    TooManyJobs,
    TooMuchMemory,
    /// The controller may have taken the job all the same.
    NoAnswer,
    Other,
}

impl Refusal {
    fn of(complaint: &str) -> Self {
        let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
        // One sentence serves all limits of accounts. Most versions add a name, such as `QOSMaxWallDurationPerJobLimit`.
        let is_unnamed_limit =
            has_any(&["job submit limit"]) && !has_any(&["QOSM", "QOSG", "Assoc"]);
        if has_any(&["SubmitJob"]) || is_unnamed_limit {
            Self::TooManyJobs
        } else if has_any(&["Memory", "MaxMem", "GrpMem", "node configuration"]) {
            Self::TooMuchMemory
        } else if has_any(&["timed out", "Zero Bytes", "contact", "ommunication", "signal: "]) {
            Self::NoAnswer
        } else {
            Self::Other
        }
    }
}

/// Submits `runs` as an array that gets `folder`.
pub(super) fn submit(folder: &Path, runs: &[Packed], job: &Job) -> Result<Submitted, Diagnostic> {
    let clusters = flags::clusters(&job.sbatch_flags, variable);
    // Of several clusters, the first stands for all.
    let first_cluster = clusters.as_deref().and_then(|names| names.split(',').next());
    let cluster = first_cluster.filter(|name| *name != "all");
    let config = Config::of(cluster)?;
    let mut most_tasks = config.array_limit()?;
    let workers = job.at_once.map_or_else(|| site::cores(cluster), Ok)?;
    let mut memory_mb = None;
    if config.counts_memory() && !flags::sets_memory(&job.sbatch_flags, variable) {
        memory_mb = Some(job.budget.memory_mb + TOOLS_MB);
    }
    let mut memory_warning = None;
    let mut task_warning = None;
    let tasks = loop {
        let tasks = share_out(runs, workers, most_tasks, job.tasks);
        let array = Array::create(folder, &tasks, clusters.clone(), memory_mb)
            .map_err(|error| failure(folder, &error))?;
        let error = match sbatch(&array, tasks.len(), job) {
            Ok(printed) => {
                note_id(&array, &printed)?;
                break tasks.len();
            }
            Err(error) => error,
        };
        match (Refusal::of(&error.message), memory_mb) {
            (Refusal::TooManyJobs, _) if tasks.len() > 1 => {
                task_warning.get_or_insert_with(|| too_many_tasks(tasks.len()));
                most_tasks = tasks.len() / 2;
            }
            (Refusal::TooMuchMemory, Some(megabytes)) => {
                memory_warning = Some(too_much_memory(megabytes));
                memory_mb = None;
            }
            _ if array.is_found() => break tasks.len(),
            (refusal, _) => return Err(give_up(&array, error, refusal)),
        }
        fs::remove_dir_all(folder).map_err(|error| failure(folder, &error))?;
    };
    let warnings = task_warning.into_iter().chain(memory_warning).collect();
    Ok(Submitted { runs: runs.len(), tasks, warnings })
}

/// Gives the offsets of the runs of each task.
fn share_out(runs: &[Packed], workers: usize, most: usize, wanted: Option<usize>) -> Vec<Vec<u64>> {
    let costs = Vec::from_iter(runs.iter().map(|run| run.cost));
    let offsets = |task: &Vec<usize>| Vec::from_iter(task.iter().map(|run| runs[*run].offset));
    balance::tasks(&costs, workers, most, wanted).iter().map(offsets).collect()
}

fn sbatch(array: &Array, tasks: usize, job: &Job) -> Result<String, Diagnostic> {
    let at_once = job.at_once.map(|count| format!("%{count}")).unwrap_or_default();
    let mut arguments = array.flags();
    arguments.push("--parsable".into());
    arguments.push(format!("--array=0-{}{at_once}", tasks - 1).into());
    // The user's flags come after those that they may replace.
    let given = job.sbatch_flags.iter().filter(|flag| !flags::is_quiet(flag));
    arguments.extend(given.map(OsString::from));
    arguments.push(array.script().into());
    ask("sbatch", arguments)
}

fn note_id(array: &Array, printed: &str) -> Result<(), Diagnostic> {
    // A site's wrapper may print more than the id.
    match printed.lines().rev().find_map(JobId::parse) {
        Some(id) => array.note_id(&id),
        None if array.is_found() => Ok(()),
        None => Err(Diagnostic::error("sbatch printed no job id")),
    }
}

fn give_up(array: &Array, error: Diagnostic, refusal: Refusal) -> Diagnostic {
    if refusal == Refusal::NoAnswer {
        return error.note("Slurm may still take the job; `weave slurm status` finds it if so");
    }
    // A folder that stays only costs a question to squeue.
    let _ = fs::remove_dir_all(&array.folder);
    if refusal == Refusal::TooManyJobs {
        return error
            .note("even `--tasks 1` passes the limit; try again once other jobs have ended");
    }
    error
}

fn too_many_tasks(tasks: usize) -> Diagnostic {
    Diagnostic::warning(format!(
        "{tasks} tasks pass the cluster's limit on jobs, so there are fewer"
    ))
    .note("`--tasks` sets their number")
}

fn too_much_memory(megabytes: u64) -> Diagnostic {
    Diagnostic::warning(format!(
        "the cluster refuses {megabytes} MB for each search, so the tasks get its default"
    ))
    .note("a search that needs more may be killed; lower `--memory` to what the nodes have")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refusals_are_told_apart() {
        let policy =
            "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
        let with_policy = |limit: &str| Refusal::of(&format!("sbatch: error: {limit}\n{policy}"));
        assert_eq!(with_policy("AssocMaxSubmitJobLimit"), Refusal::TooManyJobs);
        assert_eq!(with_policy("QOSMaxSubmitJobPerUserLimit"), Refusal::TooManyJobs);
        assert_eq!(with_policy(""), Refusal::TooManyJobs);
        assert_eq!(with_policy("QOSMaxMemoryPerJob"), Refusal::TooMuchMemory);
        assert_eq!(with_policy("QOSMaxWallDurationPerJobLimit"), Refusal::Other);
        for (complaint, refusal) in [
            ("Requested node configuration is not available", Refusal::TooMuchMemory),
            ("Socket timed out on send/recv operation", Refusal::NoAnswer),
            ("Invalid partition name specified", Refusal::Other),
        ] {
            assert_eq!(Refusal::of(complaint), refusal);
        }
    }
}
