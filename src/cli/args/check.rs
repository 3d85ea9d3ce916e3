//! The arguments of `weave check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::{Cases, Common, jobs};
use crate::results::Cache;
use crate::source::has_extension;
use crate::spin::{self, Budget, Flags};
use crate::suite::{Searching, Shard, Slurm, Storage, Suite, Sweep};
use crate::vacuity::Scrutiny;

const MOST_SHARDS: usize = 100_000;
const SLURM_DATABASE: &str = "weave.db";

#[derive(Args)]
pub struct Check {
    /// Models, descriptions (.env), manifests (.jsonl) and goals (.asp). Without a model, each goal's
    /// `model` item names one
    #[arg(required = true, value_name = "MODEL|GOAL")]
    pub files: Vec<PathBuf>,
    /// Weave this aspect too, with each goal
    #[arg(long, value_name = "ASPECT")]
    pub with: Vec<PathBuf>,
    /// Check each value of a parameter or macro: N=2..5 or N=2,4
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
    /// When to simplify the model for each search
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    simplify: Simplify,
    /// Only run varied partial searches, for this long: 90, 90s, 5m or 2h
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    hunt: Option<Duration>,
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Simplify {
    /// Once a search has stored 100,000 states
    Auto,
    Always,
    Never,
}

impl Check {
    pub fn suite(&self) -> Suite {
        let campaign = &self.campaign;
        let (goals, models) =
            self.files.iter().cloned().partition(|path| has_extension(path, &["asp"]));
        let flags = Flags {
            spin: self.spin_flag.clone(),
            compiler: self.cc_flag.clone(),
            pan: self.pan_flag.clone(),
            simplify: match self.simplify {
                Simplify::Auto => spin::Simplify::Auto,
                Simplify::Always => spin::Simplify::Always,
                Simplify::Never => spin::Simplify::Never,
            },
            hunt: self.hunt,
        };
        let words = Vec::from_iter(std::env::args_os().map(|word| word.display().to_string()));
        Suite {
            models,
            goals,
            with: self.with.clone(),
            settings: self.common.settings(),
            sweeps: self.sweep.clone(),
            cases: self.cases.plain(),
            searching: Searching {
                flags,
                budget: self.limits.budget(),
                compiler: self.limits.compiler.clone(),
                jobs: self.jobs,
            },
            scrutiny: Scrutiny {
                is_strict: self.strict,
                wants_coverage: self.showing.coverage || self.showing.lcov.is_some(),
            },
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
        }
    }
}

// What a search may use.
#[derive(Args)]
pub struct SearchLimits {
    /// The time for one search of `check`, or for the whole of another command
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,
    /// The memory for one search, in MB, or as in 8G
    #[arg(long, value_name = "MB", default_value = "4096", value_parser = megabytes)]
    memory: u64,
    /// Use only this C compiler
    #[arg(long, value_name = "CC")]
    pub compiler: Option<PathBuf>,
}

impl SearchLimits {
    pub fn budget(&self) -> Budget {
        Budget { time: self.timeout, memory_mb: self.memory }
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
#[command(next_help_heading = "Campaigns")]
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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let units = [('h', 3600.0), ('m', 60.0)];
    let in_unit =
        units.into_iter().find_map(|(letter, unit)| Some((text.strip_suffix(letter)?, unit)));
    let (digits, unit) = in_unit.unwrap_or((text.trim_end_matches('s'), 1.0));
    let number = digits
        .parse::<f64>()
        .ok()
        .map(|number| number * unit)
        .filter(|number| *number > 0.0 && *number < 1e9);
    number.map(Duration::from_secs_f64).ok_or("expected seconds above 0")
}

fn megabytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim_end_matches('B');
    let (digits, unit) =
        text.strip_suffix('G').map_or((text.trim_end_matches('M'), 1), |digits| (digits, 1024));
    digits
        .parse::<u32>()
        .ok()
        .filter(|&number| number > 0 && number < 1 << 30)
        .map(|number| u64::from(number) * unit)
        .ok_or("expected megabytes above 0")
}
