//! What is to be checked, and how: a plain value that a front end makes for `campaign::run`.
//!
//! The files on a command line make one [`Batch`]. A `weave.toml` is read by `file`, multiplied out by
//! `cells` and narrowed down by `only`, and each of its cells then makes a batch.

pub mod amounts;
mod cases;
mod cells;
mod file;
mod goal;
mod init;
mod layer;
mod only;
mod sweep;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

pub use cases::Cases;
pub use cells::{Cell, Given};
pub use file::{FILE_NAME, SuiteFile, as_utf8};
pub use goal::{Goal, Goals};
pub use init::first_suite;
pub use layer::{GoalItem, Layer, Parameter, Survivor};
pub use only::{chosen_cells, find, inputs_of_cell, is_suite};
pub use sweep::{MOST_COMBINATIONS, NOT_DEFINED, Sweep};

use crate::disk::Snapshot;
use crate::inputs::Settings;
use crate::results::{CellName, Skipped};
use crate::source::Diagnostic;
use crate::spin::{Budget, Flags};

/// Where a formula or a never claim starts.
#[derive(Clone, Debug)]
pub struct ClaimPlace {
    pub file: PathBuf,
    pub line: u32,
    /// How many claims start on that line before it.
    pub earlier: usize,
}

#[derive(Default)]
pub struct Suite {
    pub batches: Vec<Batch>,
    pub skipped: Vec<Skipped>,
    /// Whether some cells of its file are left out by `--only`.
    pub is_narrowed: bool,
    /// These settings of the command line are in each batch already. A database keeps their cases apart from
    /// those of other flags.
    pub given: Layer,
    pub cases: Cases,
    /// If one is named, no other compiler is used.
    pub compiler: Option<PathBuf>,
    /// So many searches run at once. Without a number, there is one for each core.
    pub jobs: Option<NonZeroUsize>,
    pub wants_coverage: bool,
    pub storage: Storage,
    /// With a shard, only a part of the cases is checked.
    pub shard: Option<Shard>,
    /// The times in this earlier database predict what each case costs.
    pub costs: Option<PathBuf>,
    /// With this, the searches run as a Slurm job, and the suite needs a database.
    pub slurm: Option<Slurm>,
    /// The database records this as the command that has made the results.
    pub command: String,
    /// An editor has its own texts for some files.
    pub snapshot: Option<Arc<Snapshot>>,
    /// With this, only one claim is searched, and no variant.
    pub only_claim: Option<ClaimPlace>,
}

/// Each model is checked with each goal, for each choice of the swept values.
#[derive(Clone)]
pub struct Batch {
    /// These are models, descriptions and manifests. Without any, each goal names its own.
    pub models: Vec<PathBuf>,
    /// Without any, each model is checked as it is.
    pub goals: Vec<PathBuf>,
    /// These aspects are woven in front of each goal.
    pub with: Vec<PathBuf>,
    pub settings: Settings,
    pub sweeps: Vec<Sweep>,
    pub flags: Flags,
    /// Each search has this much time and memory.
    pub budget: Budget,
    pub is_strict: bool,
    pub origin: Option<Origin>,
}

/// What a batch has from being a cell of a file.
#[derive(Clone)]
pub struct Origin {
    pub file: PathBuf,
    pub name: CellName,
    /// This is the text of an aspect whose `search` and `expect` items go before those of the goal.
    pub goal_items: Option<String>,
    pub sets_expect: bool,
    /// These factors of its check are parameters of other goals only.
    pub foreign_factors: Vec<String>,
    pub because: Option<String>,
    pub survivors: Vec<Survivor>,
}

impl Suite {
    /// Whether it checks all its cells, and is neither narrowed by `--only` nor one shard of several.
    pub fn is_whole(&self) -> bool {
        !self.is_narrowed && self.shard.is_none()
    }

    /// A suite never passes by checking nothing, so it is an error if all the cells are skipped.
    pub fn add_cells(&mut self, cells: &[Cell]) -> Result<(), Diagnostic> {
        for cell in cells {
            if cell.is_skipped() {
                self.skipped
                    .push(Skipped { title: cell.title(), because: cell.layer.because.clone() });
            } else {
                self.batches.push(cell.batch());
            }
        }
        if self.batches.is_empty() {
            return Err(Diagnostic::error(
                "each selected cell is skipped, so nothing would be checked",
            ));
        }
        Ok(())
    }
}

/// Adds what may have been meant by `written`, or else what there is to choose from.
fn with_choices<'a>(
    error: Diagnostic,
    written: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    const MOST_SHOWN: usize = 12;
    let known = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(known));
    let error = error.suggest(written, &known);
    if !error.notes.is_empty() {
        return error;
    }
    let rest = if known.len() > MOST_SHOWN { ", …" } else { "" };
    error.note(format!("the choices are {}{rest}", known[..known.len().min(MOST_SHOWN)].join(", ")))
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
