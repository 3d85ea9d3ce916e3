//! The arguments of the commands that work on stored results.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use regex::Regex;

use super::Showing;
use crate::inspect;
use crate::source::Diagnostic;
use crate::spin::Budget;
use crate::suite::amounts::seconds;
use crate::survey::{self, Axes, ClusterQuery, Cut, ListQuery, Query};

#[derive(Args)]
pub struct Replay {
    /// The id or the folder that `weave check` printed [default: the last failure]
    pub failure: Option<PathBuf>,
    /// Take the failure from this database, by the number of its run; 7.2 is the second of run 7
    #[arg(long, value_name = "FILE", requires = "failure")]
    pub db: Option<PathBuf>,
    /// Show only the steps of this process: a proctype, a pid, or as in P[1]
    #[arg(long, value_name = "PROCESS")]
    process: Vec<String>,
    /// Show only the steps that change the value of this expression, with that value
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,
    /// Start at this step
    #[arg(long, value_name = "STEP")]
    from: Option<usize>,
    /// End with this step
    #[arg(long, value_name = "STEP")]
    to: Option<usize>,
    /// Show the whole state after this step, or at the start for 0
    #[arg(long, value_name = "STEP", conflicts_with_all = ["process", "watch", "from", "to"])]
    pub at: Option<usize>,
    /// The time for each run of Spin or pan [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How to show it [default: by the extension of OUT, or else text]
    #[arg(long, value_enum)]
    format: Option<ReplayFormat>,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReplayFormat {
    Text,
    Json,
    /// A message sequence chart
    Svg,
    /// One page with the steps, the source, the variables and the chart
    Html,
}

fn format_by_extension<T: ValueEnum>(output: Option<&PathBuf>) -> Option<T> {
    let extension = output?.extension()?.to_str()?.to_lowercase();
    T::from_str(if extension == "htm" { "html" } else { &extension }, false).ok()
}

impl Replay {
    pub fn query(&self) -> inspect::Query {
        let Self { from, to, .. } = *self;
        inspect::Query { processes: self.process.clone(), watched: self.watch.clone(), from, to }
    }

    pub fn budget(&self) -> Budget {
        Budget { time: self.timeout.unwrap_or(Budget::USUAL.time), ..Budget::USUAL }
    }

    pub fn format(&self) -> Result<ReplayFormat, Diagnostic> {
        let named = self.json.then_some(ReplayFormat::Json).or(self.format);
        match named.or_else(|| format_by_extension(self.output.as_ref())) {
            Some(ReplayFormat::Html) if self.at.is_some() || !self.query().is_empty() => {
                Err(Diagnostic::error("a page has all steps and states, and its own filters"))
            }
            Some(ReplayFormat::Svg) if self.at.is_some() => {
                Err(Diagnostic::error("`--at` shows a state as text or as JSON"))
            }
            format => Ok(format.unwrap_or(ReplayFormat::Text)),
        }
    }
}

#[derive(Args)]
pub struct Merge {
    /// The databases of the shards
    #[arg(required = true, value_name = "DB")]
    pub parts: Vec<PathBuf>,
    /// The new database
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Subcommand)]
pub enum Slurm {
    /// Show how far the job is
    Status { db: PathBuf },
    /// Take the results so far, and show the verdicts
    Collect {
        db: PathBuf,
        /// Wait for the job to end
        #[arg(long)]
        wait: bool,
        #[command(flatten)]
        showing: Showing,
    },
    /// End the job. Its results so far are kept
    Cancel { db: PathBuf },
    /// Submit the runs that have no result
    Resubmit {
        db: PathBuf,
        /// Pass a flag to sbatch, after those of the check
        #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
        sbatch_flag: Vec<String>,
        /// Do not wait for the job
        #[arg(long)]
        detach: bool,
        #[command(flatten)]
        showing: Showing,
    },
    /// Run one task of an array
    #[command(hide = true)]
    Task { array: PathBuf },
}

#[derive(Args)]
pub struct Report {
    /// A database of `weave check --db`
    pub db: PathBuf,
    /// Give each value of this factor a row
    #[arg(long, value_name = "FACTOR")]
    pub rows: Option<String>,
    /// Give each value of this factor a column
    #[arg(long, value_name = "FACTOR")]
    pub columns: Option<String>,
    /// Keep the runs with this value, or with one of those given for the factor
    #[arg(long = "where", value_name = "FACTOR=VALUE", value_parser = super::parameter)]
    pub filters: Vec<(String, String)>,
    /// Derive a factor from those of each case, in the language of descriptions
    #[arg(long = "factor", value_name = "NAME=EXPR", value_parser = super::parameter)]
    pub derived: Vec<(String, String)>,
    /// The description that --factor refers to [default: the one that was checked]
    #[arg(long, value_name = "FILE", requires = "derived")]
    pub description: Option<PathBuf>,
    /// Show only the tests that best tell failing from passing
    #[arg(long, group = "view")]
    pub factors: bool,
    /// Show only a list of the runs
    #[arg(long, group = "view")]
    pub cases: bool,
    /// Show only the clusters of counterexamples, and at most K
    #[arg(long, value_name = "K", group = "view")]
    pub clusters: Option<Option<NonZeroUsize>>,
    /// How to write it [default: by the extension of OUT, or else text]
    #[arg(long, value_enum)]
    pub format: Option<ReportFormat>,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub list: List,
    #[command(flatten)]
    pub likeness: Likeness,
}

impl Report {
    pub fn format(&self) -> ReportFormat {
        if self.json {
            return ReportFormat::Json;
        }
        self.format
            .or_else(|| format_by_extension(self.output.as_ref()))
            .unwrap_or(ReportFormat::Text)
    }

    pub fn query(&self) -> Query {
        let Self { rows, columns, list, likeness, .. } = self;
        let format = self.format();
        let is_text = format == ReportFormat::Text;
        let has_view = self.factors || self.cases || self.clusters.is_some();
        let is_whole = !has_view || format == ReportFormat::Html;
        let named = rows.iter().chain(columns).chain(&list.sort).chain(&list.show);
        Query {
            has_asides: format == ReportFormat::Html,
            filters: self.filters.clone(),
            overview: is_whole.then(|| Axes { rows: rows.clone(), columns: columns.clone() }),
            has_tests: is_whole || self.factors,
            has_clusters: self.clusters.is_some()
                || format == ReportFormat::Dot
                || (is_whole && format != ReportFormat::Csv),
            list: self.cases.then(|| ListQuery {
                is_brief: is_text,
                added_columns: list.show.clone(),
                sort: list.sort.clone(),
                is_reversed: list.reverse,
                page: list.page.map(usize::from).or(is_text.then_some(1)),
            }),
            clusters: ClusterQuery {
                likeness: survey::Likeness {
                    pattern: likeness.events.clone(),
                    skip: likeness.skip.clone(),
                    strips_arguments: likeness.strip_arguments,
                    last: likeness.last,
                    splits_by_message: likeness.split,
                },
                cut: Cut {
                    height: likeness.height,
                    most: self.clusters.flatten().map(usize::from),
                },
                may_coarsen: self.clusters.is_none()
                    && likeness.last.is_none()
                    && likeness.height.is_none(),
            },
            named_columns: named.cloned().collect(),
        }
    }
}

#[derive(Args)]
#[group(id = "list")]
#[command(next_help_heading = "With --cases")]
pub struct List {
    /// Add this column, such as seconds or Task[1].pr
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    pub show: Vec<String>,
    /// Sort by this column
    #[arg(long, value_name = "COLUMN", requires = "cases")]
    pub sort: Option<String>,
    /// Start with the last
    #[arg(long, requires = "cases")]
    pub reverse: bool,
    /// Show these 100 runs [default: the first as text, or else all]
    #[arg(long, value_name = "N", requires = "cases")]
    pub page: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Clustering")]
pub struct Likeness {
    /// Join the counterexamples that are at most this far apart
    #[arg(long, value_name = "DISTANCE")]
    pub height: Option<u8>,
    /// The printed lines that are events; its first group, if any, is the event [default: "@call (.*)"]
    #[arg(long, value_name = "REGEX")]
    pub events: Option<Regex>,
    /// Leave out the events that match, such as calls that only set up
    #[arg(long, value_name = "REGEX")]
    pub skip: Option<Regex>,
    /// Compare events without their arguments
    #[arg(long)]
    pub strip_arguments: bool,
    /// Compare this many events at the end of each, up to 255 [default: 255]
    #[arg(long, value_name = "EVENTS", value_parser = clap::value_parser!(u8).range(1..))]
    pub last: Option<u8>,
    /// Never join failures with different messages
    #[arg(long)]
    pub split: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Csv,
    Json,
    /// One page that needs no other file
    Html,
    /// The tree of clusters, for Graphviz
    Dot,
}
