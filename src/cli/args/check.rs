//! The arguments of `weave check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Cases, Common, help, jobs};
use crate::results::Cache;
use crate::source::has_extension;
use crate::spin::{self, Budget};
use crate::suite::amounts::{failures, megabytes, seconds};
use crate::suite::{Batch, Given, Layer, Shard, Slurm, Storage, Suite, Sweep};

const MOST_SHARDS: usize = 100_000;
const SLURM_DATABASE: &str = "weave.db";

#[derive(Args)]
pub struct Check {
    /// Models, descriptions (.env), manifests (.jsonl) and goals (.asp). Without a model, each goal's
    /// `model` item names one. Or a suite (.toml) [default: the nearest weave.toml]
    #[arg(value_name = "MODEL|GOAL")]
    pub files: Vec<PathBuf>,
    /// Check only the cells of a suite that have this check or tag, or this value
    #[arg(long, value_name = "NAME|FACTOR=VALUE")]
    pub only: Vec<String>,
    /// Show the cells of a suite, and search nothing
    #[arg(long, conflicts_with_all = ["junit", "lcov", "slurm"])]
    pub list: bool,
    /// Weave this aspect too, with each goal
    #[arg(long, value_name = "ASPECT")]
    pub with: Vec<PathBuf>,
    /// Check each value of a parameter or macro: N=2..5, N=2,4 or FIX=not-defined,1
    #[arg(long, value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    pub sweep: Vec<Sweep>,
    #[command(flatten)]
    pub cases: Cases,
    /// How many searches run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub showing: Showing,
    #[command(flatten)]
    pub limits: SearchLimits,
    /// When to simplify the model; `auto` does so once a search has 100,000 states [default: auto]
    #[arg(long, value_name = "WHEN")]
    simplify: Option<Simplify>,
    /// Only run varied partial searches, for this long: 90, 90s, 5m or 2h
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    hunt: Option<Duration>,
    /// Show up to this many different failures of each search, or `all`
    #[arg(long, value_name = "N", value_parser = failures)]
    failures: Option<usize>,
    /// Show each path to a failure with what it prints, as `pan -c0 -e` finds them
    #[arg(long, conflicts_with = "shortest")]
    each_path: bool,
    /// Show a failure with the fewest steps, or say that a shorter one may exist
    #[arg(long)]
    shortest: bool,
    /// Take a pass with a warning for not as expected, and leave out no search that could find one
    #[arg(long)]
    strict: bool,
    /// Neither read nor write cached verdicts
    #[arg(long)]
    pub no_cache: bool,
    /// Pass a flag to Spin
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub spin_flag: Vec<String>,
    /// Pass a flag to the C compiler, such as -DCOLLAPSE
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub cc_flag: Vec<String>,
    /// Pass a flag to pan
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub pan_flag: Vec<String>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub campaign: Campaign,
    #[command(flatten)]
    topics: Topics,
}

// It has no flag of its own. As the last part of `Check`, it can give all the others their headings.
#[derive(Args)]
#[group(skip)]
#[command(with_topics())]
struct Topics {}

/// clap's derive calls the name in an attribute as a method of the command.
trait WithTopics {
    fn with_topics(self) -> Self;
}

impl WithTopics for clap::Command {
    fn with_topics(self) -> Self {
        help::with_topics(self)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Simplify {
    Auto,
    Always,
    Never,
}

impl Check {
    /// What the flags set. It goes before what a suite's file sets.
    pub fn given(&self) -> Given {
        let layer = Layer {
            with: self.with.clone(),
            spin_flags: self.spin_flag.clone(),
            compiler_flags: self.cc_flag.clone(),
            pan_flags: self.pan_flag.clone(),
            timeout: self.limits.timeout,
            memory_mb: self.limits.memory,
            is_strict: self.strict.then_some(true),
            simplify: self.simplify.map(|when| match when {
                Simplify::Auto => spin::Simplify::Auto,
                Simplify::Always => spin::Simplify::Always,
                Simplify::Never => spin::Simplify::Never,
            }),
            hunt: self.hunt,
            failures: self.failures,
            has_each_path: self.each_path.then_some(true),
            is_shortest: self.shortest.then_some(true),
            ..self.common.layer()
        };
        Given { layer, sweeps: self.sweep.clone(), consts: self.cases.consts.clone() }
    }

    /// The models and goals that are named.
    pub fn batch(&self) -> Batch {
        let (goals, models) =
            self.files.iter().cloned().partition(|path| has_extension(path, &["asp"]));
        self.given().layer.batch(models, goals, self.sweep.clone())
    }

    /// A suite that lacks only its batches.
    pub fn suite(&self) -> Suite {
        let campaign = &self.campaign;
        let words = Vec::from_iter(std::env::args_os().map(|word| word.display().to_string()));
        Suite {
            batches: Vec::new(),
            skipped: Vec::new(),
            is_narrowed: !self.only.is_empty(),
            given: self.given().layer,
            cases: self.cases.plain(),
            compiler: self.limits.compiler.clone(),
            jobs: self.jobs,
            wants_coverage: self.showing.coverage || self.showing.lcov.is_some(),
            storage: Storage {
                database: campaign.db.clone().or(campaign.slurm.then(|| SLURM_DATABASE.into())),
                cache: Cache::usual_folder(),
                caches_verdicts: !self.no_cache,
                failures: self.showing.keep.clone(),
            },
            shard: campaign.shard.map(|(number, count)| Shard {
                number,
                count,
                speeds: campaign.speeds.clone(),
            }),
            costs: campaign.costs.clone(),
            slurm: campaign.slurm.then(|| Slurm {
                sbatch_flags: campaign.sbatch_flag.clone(),
                tasks: campaign.tasks,
                is_detached: campaign.detach,
            }),
            command: shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
            snapshot: None,
            only_claim: None,
        }
    }
}

// What a search may use.
#[derive(Args)]
pub struct SearchLimits {
    /// The time for one search of `check`, or for the whole of another command [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The memory for one search, in MB, or as in 8G [default: 4096]
    #[arg(long, value_name = "MB", value_parser = megabytes)]
    memory: Option<u64>,
    /// Use only this C compiler
    #[arg(long, value_name = "CC")]
    pub compiler: Option<PathBuf>,
}

impl SearchLimits {
    pub fn budget(&self) -> Budget {
        Layer { timeout: self.timeout, memory_mb: self.memory, ..Layer::default() }.budget()
    }
}

// How verdicts are shown.
#[derive(Args)]
pub struct Showing {
    /// Print one JSON object for each run
    #[arg(long)]
    pub json: bool,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also show the variants that are caught
    #[arg(long)]
    pub show_caught: bool,
    /// List the statements of the model that no run reaches
    #[arg(long)]
    pub coverage: bool,
    /// Write which statements are reached, in the format of LCOV
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    /// Keep failures in this folder, and not in the cache
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
}

#[derive(Args)]
pub struct Campaign {
    /// Keep each run in this SQLite database as it ends, and skip those that it has
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// Check only part I of N, from 1; `weave merge` joins their databases
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// How fast each shard is, as in 1,1,2
    #[arg(long, value_name = "SPEEDS", value_delimiter = ',', value_parser = speed, requires = "shard")]
    pub speeds: Vec<f64>,
    /// Balance by the times in this earlier database
    #[arg(long, value_name = "FILE")]
    pub costs: Option<PathBuf>,
    /// Search as a Slurm job array, with at most --jobs tasks at once. --db is weave.db unless given
    #[arg(long)]
    pub slurm: bool,
    /// Pass a flag to sbatch, such as --time=60
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true, requires = "slurm")]
    pub sbatch_flag: Vec<String>,
    /// The tasks of the array [default: up to 8 for each core of the cluster]
    #[arg(long, value_name = "N", requires = "slurm")]
    pub tasks: Option<NonZeroUsize>,
    /// Do not wait for the job; `weave slurm` follows it up
    #[arg(long, requires = "slurm", conflicts_with_all = ["json", "junit", "lcov"])]
    pub detach: bool,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(number, count)| (1..=*count).contains(number) && *count <= MOST_SHARDS)
        .ok_or("expected I/N, with I from 1 to N and N up to 100000")
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|speed| (1e-6..1e6).contains(speed)).ok_or("expected a number above 0")
}
