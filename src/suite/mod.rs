//! What is to be checked, and how: a plain value that a front end makes for `campaign::run`.

mod cases;
mod sweep;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use cases::Cases;
pub use sweep::{MOST_COMBINATIONS, Sweep};

use crate::inputs::Settings;
use crate::spin::{Budget, Flags};
use crate::vacuity::Scrutiny;

/// Each model is checked with each goal, for each choice of the swept values.
pub struct Suite {
    /// These are models, descriptions and manifests. Without any, each goal names its own.
    pub models: Vec<PathBuf>,
    /// Without any, each model is checked as it is.
    pub goals: Vec<PathBuf>,
    /// These aspects are woven in front of each goal.
    pub with: Vec<PathBuf>,
    pub settings: Settings,
    pub sweeps: Vec<Sweep>,
    pub cases: Cases,
    pub searching: Searching,
    pub scrutiny: Scrutiny,
    pub storage: Storage,
    /// With a shard, only a part of the cases is checked.
    pub shard: Option<Shard>,
    /// The times in this earlier database predict what each case costs.
    pub costs: Option<PathBuf>,
    /// With this, the searches run as a Slurm job, and the suite needs a database.
    pub slurm: Option<Slurm>,
    /// The database records this as the command that has made the results.
    pub command: String,
}

pub struct Searching {
    pub flags: Flags,
    /// Each search has this much time and memory.
    pub budget: Budget,
    /// If one is named, no other compiler is used.
    pub compiler: Option<PathBuf>,
    /// So many searches run at once. Without a number, there is one for each core.
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Default)]
pub struct Storage {
    /// Without a file, the results are in memory only.
    pub database: Option<PathBuf>,
    pub cache: Option<PathBuf>,
    /// Whether verdicts are read from the cache and written to it.
    pub caches_verdicts: bool,
    /// Failures are kept in this folder, or else in the cache.
    pub failures: Option<PathBuf>,
}

pub struct Shard {
    /// It counts from 1.
    pub number: usize,
    pub count: usize,
    /// This has a number for each shard, or is empty if all are equally fast.
    pub speeds: Vec<f64>,
}

pub struct Slurm {
    pub sbatch_flags: Vec<String>,
    pub tasks: Option<NonZeroUsize>,
    /// The check ends once the job is submitted.
    pub is_detached: bool,
}
