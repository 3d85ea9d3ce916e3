//! The arguments of `weave parts` and `weave blame`.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::Args;

use super::{Exploring, jobs};

#[derive(Args)]
#[command(mut_arg("limit", |limit| limit.default_value("1000000").help("The most valuations of a process, and the most states of a graph")))]
pub struct Parts {
    /// What must hold in each state, of global variables
    #[arg(long, value_name = "EXPR")]
    pub invariant: String,
    /// The options that are rules; the others are steps of the plant [default: all]
    #[arg(long, value_name = "POINTCUT")]
    pub rules: Option<String>,
    /// Take each round of the loop of this proctype as one step
    #[arg(long, value_name = "PROCTYPE")]
    pub cycle: Vec<String>,
    /// Make one part of these proctypes [default: each process is one]
    #[arg(long, value_name = "P,Q", num_args = 1..)]
    pub part: Vec<String>,
    /// The values that a variable takes [default: those of its type]
    #[arg(long, value_name = "VAR=A..B", value_parser = range, num_args = 1..)]
    pub range: Vec<(String, RangeInclusive<i32>)>,
    /// Keep these variables and those of the invariant, and no others [default: those that parts share, and more as needed]
    #[arg(long, value_name = "VAR", value_delimiter = ',', num_args = 1..)]
    pub keep: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// How many parts are explored at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Explore each part again, even if it has not changed
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub exploring: Exploring,
}

fn range(text: &str) -> Result<(String, RangeInclusive<i32>), &'static str> {
    let parts =
        text.split_once('=').and_then(|(name, bounds)| Some((name, bounds.split_once("..")?)));
    let parsed = parts.and_then(|(name, (low, high))| {
        Some((name.trim().into(), low.trim().parse().ok()?..=high.trim().parse().ok()?))
    });
    parsed
        .filter(|(_, range): &(String, RangeInclusive<i32>)| !range.is_empty())
        .ok_or("expected VAR=A..B, with A at most B")
}
