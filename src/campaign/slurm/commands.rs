//! Runs Slurm's commands, so that the user's variables cannot change what they mean.

use std::ffi::OsString;
use std::process::Command;

use crate::source::Diagnostic;
use crate::spin;

/// Variables with these prefixes filter jobs or change the output, so that a job would look ended or not
/// be cancelled.
const FILTER_PREFIXES: [&str; 4] = ["SQUEUE_", "SCANCEL_", "SINFO_", "SCONTROL_"];

/// These are not meant for the array. All other variables of sbatch are, such as the partition.
const NOT_FOR_THE_ARRAY: [&str; 13] = [
    // `weave` makes the array, waits for it and says where its logs are.
    "SBATCH_ARRAY_INX",
    "SBATCH_WAIT",
    "SBATCH_TEST_ONLY",
    "SBATCH_INPUT",
    "SBATCH_OUTPUT",
    "SBATCH_ERROR",
    // This can make a failure look like a success.
    "SLURM_EXIT_ERROR",
    // Where `weave` itself runs in a job, these describe that job, and a task would take them for its own.
    "SLURM_CPUS_PER_TASK",
    "SLURM_TRES_PER_TASK",
    "SLURM_MEM_PER_CPU",
    "SLURM_MEM_PER_GPU",
    "SLURM_MEM_PER_NODE",
    "SLURM_RESTART_COUNT",
];

fn is_withheld(variable: &str, program: &str) -> bool {
    if program == "sbatch" {
        return NOT_FOR_THE_ARRAY.contains(&variable);
    }
    // The other commands are told the cluster of the job by a flag.
    ["SLURM_CLUSTERS", "SLURM_EXIT_ERROR"].contains(&variable)
        || FILTER_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
}

/// Gives what the command prints, or else its complaint.
pub fn ask<T: Into<OsString>>(
    program: &str,
    arguments: impl IntoIterator<Item = T>,
) -> Result<String, Diagnostic> {
    let mut command = Command::new(program);
    command.args(arguments.into_iter().map(Into::into));
    for (variable, _) in std::env::vars_os() {
        if is_withheld(&variable.to_string_lossy(), program) {
            command.env_remove(variable);
        }
    }
    let output = spin::child_output(command).map_err(|error| {
        Diagnostic::error(format!("cannot run `{program}`: {error}"))
            .note("this needs a machine from which Slurm takes jobs")
    })?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        return Ok(text(&output.stdout));
    }
    let mut complaint = text(&output.stderr);
    if complaint.is_empty() {
        complaint = output.status.to_string();
    }
    Err(Diagnostic::error(format!("`{program}` failed: {complaint}")))
}

/// The flag that sends a command to other clusters than the local one.
pub fn cluster_flag(clusters: Option<&str>) -> Option<String> {
    clusters.map(|names| format!("--clusters={names}"))
}
