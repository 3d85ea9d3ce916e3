//! The arguments of the commands that work on the state graph.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::check::SearchLimits;
use super::{Choice, Inputs};
use crate::graph::explorer::{Options, Played};
use crate::graph::stepper::MOST_AT_ONCE;
use crate::graph::{Pattern, View};
use crate::source::Diagnostic;
use crate::suite::Sweep;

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
    pub limits: SearchLimits,
}

impl Exploring {
    pub fn options(&self) -> Options {
        Options {
            variant: self.choice.variant,
            limit: self.limit.get(),
            budget: self.limits.budget(),
            compiler: self.limits.compiler.clone(),
        }
    }
}

#[derive(Args)]
pub struct Playing {
    /// Play this failure of `weave check`, or the last [default: the nearest assertion or deadlock]
    #[arg(long, value_name = "ID|FOLDER")]
    pub replay: Option<Option<PathBuf>>,
}

impl Playing {
    pub fn played(&self) -> Played<'_> {
        self.replay.as_ref().map_or(Played::Nearest, |name| Played::Kept(name.as_deref()))
    }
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

impl Graph {
    pub fn format(&self) -> Result<GraphFormat, Diagnostic> {
        let output = self.exploring.inputs.output.as_ref();
        let extension = output.and_then(|path| path.extension()?.to_str()).unwrap_or_default();
        let format = match self.format {
            Some(format) => format,
            None if matches!(extension, "png" | "pdf" | "jpg") => {
                return Err(Diagnostic::error("`weave graph` writes dot, svg, json or html")
                    .note("for another picture, pipe the DOT into `dot -Tpng`"));
            }
            None => GraphFormat::from_str(extension, true).unwrap_or(GraphFormat::Dot),
        };
        if format != GraphFormat::Html && self.playing.replay.is_some() {
            return Err(Diagnostic::error("only `--format html` can play a counterexample"));
        }
        Ok(format)
    }

    pub fn view(&self, format: GraphFormat) -> View<'_> {
        View {
            process: self.process.as_deref(),
            has_all_graphs: format == GraphFormat::Html,
            marks: &self.mark,
            left_out: if self.no_patterns { Pattern::value_variants() } else { &self.no_pattern },
            collapsed: self.collapse.as_deref(),
        }
    }
}

impl ValueEnum for Pattern {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Interleaving, Self::Annotation, Self::Repetition, Self::Hierarchy]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Interleaving => "interleaving",
            Self::Annotation => "annotation",
            Self::Repetition => "repetition",
            Self::Hierarchy => "hierarchy",
        }))
    }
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
    /// Start with this many random steps, or fewer if one fails
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_AT_ONCE)))]
    pub random: Option<u32>,
    /// The same seed gives the same random steps
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u32,
    #[command(flatten)]
    pub playing: Playing,
    #[command(flatten)]
    pub exploring: Exploring,
}

#[derive(Args)]
pub struct Tests {
    /// The expressions whose values are expected after each call [default: for a description, the variables of its assertions]
    #[arg(long, value_name = "EXPR", num_args = 1..)]
    pub observe: Vec<String>,
    /// The inline calls that a test makes [default: those that the test model itself makes]
    #[arg(long, value_name = "POINTCUT")]
    pub calls: Option<String>,
    /// What tells who makes a call, such as the running task [default: _pid]
    #[arg(long, value_name = "EXPR")]
    pub caller: Option<String>,
    /// Reach each state by a shortest path, and not as the depth-first search did
    #[arg(long)]
    pub shortest: bool,
    /// Leave out the cases that are empty, repeated, or the start of another
    #[arg(long)]
    pub distinct: bool,
    /// Write the values of an mtype by name, and not as Spin's numbers
    #[arg(long)]
    pub mtype_names: bool,
    /// Give a constant of the description each of these values: N=3, N=1..3 or N=2,4
    #[arg(long = "const", value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    pub consts: Vec<Sweep>,
    /// Also keep the graphs that differ from another only in the ids of their objects
    #[arg(long)]
    pub keep_isomorphic: bool,
    /// Write programs from this minijinja template into the folder OUT; `c`, `pytest` and `rust` are built in
    #[arg(long, value_name = "FILE", requires = "output")]
    pub template: Option<PathBuf>,
    /// How many cases go into one program
    #[arg(long, value_name = "CASES", default_value = "1", requires = "template")]
    pub per_file: NonZeroUsize,
    #[command(flatten)]
    pub exploring: Exploring,
}
