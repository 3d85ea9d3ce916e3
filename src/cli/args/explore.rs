//! The arguments of the commands that work on the state graph.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::check::Means;
use super::{Choice, Inputs};
use crate::graph::Pattern;

#[derive(Args)]
pub struct Exploring {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub choice: Choice,
    /// Refuse a graph with more states
    #[arg(long, value_name = "STATES", default_value = "200000")]
    pub limit: NonZeroUsize,
    #[command(flatten)]
    pub means: Means,
}

#[derive(Args)]
pub struct Playing {
    /// Play this failure of `weave check`, or the last [default: the nearest assertion or deadlock]
    #[arg(long, value_name = "ID|FOLDER")]
    pub replay: Option<Option<PathBuf>>,
}

#[derive(Args)]
pub struct Graph {
    /// Draw this proctype, and not the states of all
    #[arg(long, value_name = "NAME")]
    pub process: Option<String>,
    /// Frame the states in which a process is at these statements; also LABEL.. and LABEL..LABEL
    #[arg(long, value_name = "POINTCUT")]
    pub mark: Vec<String>,
    /// Draw each state and step by itself
    #[arg(long)]
    pub no_patterns: bool,
    /// Leave one pattern out
    #[arg(long, value_enum, value_name = "PATTERN")]
    pub no_pattern: Vec<Pattern>,
    /// Draw these sections and inline calls of a process as one node each, or all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    pub collapse: Option<Vec<String>>,
    /// How to write it [default: by the extension of OUT, or else dot]
    #[arg(long, value_enum)]
    pub format: Option<GraphFormat>,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub exploring: Exploring,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GraphFormat {
    Dot,
    Svg,
    Json,
    /// One page with all graphs, to step through
    Html,
}

#[derive(Args)]
pub struct Step {
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub exploring: Exploring,
}

#[derive(Args)]
pub struct Tests {
    /// The expressions whose values are expected behind each call
    #[arg(long, value_name = "EXPR", required = true, num_args = 1..)]
    pub observe: Vec<String>,
    /// The inline calls that a test makes [default: those that the test model itself makes]
    #[arg(long, value_name = "POINTCUT")]
    pub calls: Option<String>,
    /// What tells who makes a call, such as the running task
    #[arg(long, value_name = "EXPR", default_value = "_pid")]
    pub caller: String,
    /// Reach each state by a shortest path, and not as the depth-first search did
    #[arg(long)]
    pub shortest: bool,
    /// Write programs from this minijinja template into the folder OUT; `c` is built in
    #[arg(long, value_name = "FILE", requires = "output")]
    pub template: Option<PathBuf>,
    /// How many cases go into one program
    #[arg(long, value_name = "CASES", default_value = "1", requires = "template")]
    pub per_file: NonZeroUsize,
    #[command(flatten)]
    pub exploring: Exploring,
}
