//! The command line.

mod check;
mod explore;
mod help;
mod parts;
mod results;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{
    ArgMatches, Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum,
};

pub use check::{Check, Showing};
pub use explore::{Exploring, Graph, GraphFormat, Step, Tests};
pub use parts::Parts;
pub use results::{Merge, Replay, ReplayFormat, Report, ReportFormat, Slurm};

use crate::inputs;
use crate::lint::Rule;
use crate::promela::preprocess::{MacroFlag, Options};
use crate::source::nearest;
use crate::suite::{self, Layer, Parameter, Sweep};
use crate::weaving::Variant;

/// Weaves aspects into a Promela model, checks it with Spin, and explains what failed.
#[derive(Parser)]
#[command(
    name = "weave",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true,
    after_help = "Examples:\n  weave model.pml checks.asp -o out.pml\n  weave check model.pml goals/*.asp\n  \
                  weave graph model.pml -o model.html\n\n\
                  `weave help COMMAND` tells more of each command.\n\
                  Exit status: 0 all is well, 1 an unexpected verdict, 2 bad input, 3 no verdict, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    weave: Weave,
}

// Building the flags of every command would take a tenth of a small weave. When they are deferred,
// a doc comment on a struct of flags replaces its command's summary, so those have plain comments.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(skip)]
    Weave(Weave),
    /// Weave each goal, run Spin on it, and show the verdicts
    Check(Box<Check>),
    /// Write a first suite, weave.toml, for the models in this folder
    Init {
        /// Print the JSON schema of a suite, and write nothing
        #[arg(long)]
        schema: bool,
    },
    /// Show a failure that `weave check` has kept
    Replay(Replay),
    /// Show what the failures of a campaign share: tables, clusters, or one HTML page
    Report(Box<Report>),
    /// Join the databases of shards, and show the verdicts of the whole
    Merge(Merge),
    /// Follow up a job of `weave check --slurm`
    #[command(subcommand)]
    Slurm(Slurm),
    /// Draw the states of a model, or the graph of a process
    Graph(Graph),
    /// Step through the states of a model, or through a counterexample
    Step(Step),
    /// Make test cases and test programs that cover each step of a model
    Tests(Tests),
    /// Check an invariant of a system of rules, one part at a time
    Parts(Parts),
    /// Name the rules that the failure of an invariant may be blamed on
    Blame(Parts),
    /// Generate a closed model for each configuration of a description
    Env(Env),
    /// List the join points that advice or a pointcut selects
    List(List),
    /// Print the model's XML tree, after weaving any aspects
    Xml(Xml),
    /// List the built-in aspects, or print one
    Library(Library),
    /// Serve an editor as a language server, on standard input and output
    Lsp {
        /// Accepted because editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the script that completes `weave` in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
}

#[derive(Args)]
pub struct Library {
    /// The aspect to print
    pub name: Option<String>,
}

#[derive(Args)]
pub struct Inputs {
    /// A Promela model, an .xml tree, - for standard input, or a suite (.toml)
    #[arg(required = true)]
    pub model: Option<PathBuf>,
    /// Aspect files, applied in this order
    #[arg(value_name = "ASPECT")]
    pub aspects: Vec<PathBuf>,
    /// Write to this file, whole or not at all, and not to standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Take the files and settings of the cell of a suite that has this check or tag, or this value
    #[arg(long, value_name = "NAME|FACTOR=VALUE")]
    pub only: Vec<String>,
    #[command(flatten)]
    pub common: Common,
}

impl Inputs {
    pub fn plain(&self) -> inputs::Inputs {
        let model = self.model.clone().unwrap_or("-".into());
        inputs::Inputs {
            model,
            aspects: self.aspects.clone(),
            settings: self.common.layer().settings(),
            suite: None,
        }
    }
}

// What each command that reads a model takes.
#[derive(Args)]
pub struct Common {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// Search this folder for includes
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Set a parameter of the aspects
    #[arg(short = 'P', value_name = "NAME=VALUE", value_parser = parameter)]
    pub parameters: Vec<(String, String)>,
    /// Leave out the warnings of this name
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = rule(), hide_possible_values = true)]
    allow: Vec<Rule>,
    #[command(flatten)]
    pub style: MessageStyle,
    #[arg(skip)]
    pub preprocessor: Options,
}

#[derive(Args, Clone, Copy, Default)]
pub struct MessageStyle {
    /// How to write errors and warnings
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub message_format: MessageFormat,
    /// When to colour messages
    #[arg(long, value_enum, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("expected NAME=VALUE")
}

fn rule() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::names())
        .try_map(|name| Rule::named(&name).map_err(|error| error.message))
}

fn variant(text: &str) -> Result<Variant, &'static str> {
    let numbers = text
        .split_once('.')
        .and_then(|(advice, number)| advice.parse().ok().zip(number.parse().ok()));
    numbers
        .map(|(advice, number)| Variant { advice, number })
        .ok_or("expected ADVICE.MATCH, such as 1.2")
}

#[derive(Args)]
pub struct Choice {
    /// Weave this one of the variants that `each` makes
    #[arg(long, value_name = "ID", value_parser = variant)]
    pub variant: Option<Variant>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum DepfileFormat {
    #[default]
    Make,
    Ninja,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("target").args(["output", "out_dir"]))]
pub struct Weave {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write a Make rule that names every file that was read
    #[arg(long, value_name = "FILE", requires = "target")]
    pub depfile: Option<PathBuf>,
    /// The program that reads that rule
    #[arg(long, value_enum, value_name = "PROGRAM", default_value_t, requires = "depfile")]
    pub depfile_format: DepfileFormat,
    /// Show what the aspects change, as a unified diff, in place of the model
    #[arg(long)]
    pub diff: bool,
    /// Rewrite the woven model so that Spin stores fewer states, and finds the same verdicts
    #[arg(long, conflicts_with = "diff")]
    pub simplify: bool,
    /// Leave out the #line markers by which Spin names the model and the aspect
    #[arg(long)]
    pub no_line_markers: bool,
    #[command(flatten)]
    pub choice: Choice,
    /// Write every variant into this folder, and print their paths
    #[arg(long, value_name = "DIR", conflicts_with_all = ["variant", "output", "diff"])]
    pub out_dir: Option<PathBuf>,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("what").args(["aspects", "pointcut"]).required(true))]
#[command(override_usage = "weave list [OPTIONS] <MODEL> <ASPECT...|-e POINTCUT>")]
pub struct List {
    #[command(flatten)]
    pub inputs: Inputs,
    /// List what this pointcut selects
    #[arg(short = 'e', value_name = "POINTCUT")]
    pub pointcut: Option<String>,
    /// Also show the XPath that each pointcut compiles to
    #[arg(long)]
    pub xpath: bool,
    /// Print one JSON object for each match
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Xml {
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub choice: Choice,
}

// Which cases of a description are wanted.
#[derive(Args)]
pub struct Cases {
    /// Give a constant of the description each of these values: N=3, N=1..3 or N=2,4
    #[arg(long = "const", value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    pub consts: Vec<Sweep>,
    /// Also keep the graphs that differ from another only in the ids of their objects
    #[arg(long)]
    pub keep_isomorphic: bool,
    /// Refuse more cases than this [default: 1000000; for `weave env --count`, 10000000]
    #[arg(long, value_name = "CASES")]
    pub limit: Option<u64>,
}

impl Cases {
    pub fn plain(&self) -> suite::Cases {
        let consts = self.consts.clone();
        suite::Cases { consts, keeps_isomorphic: self.keep_isomorphic, limit: self.limit }
    }
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("result").args(["count", "output"]).required(true))]
pub struct Env {
    /// A description of environments
    pub file: PathBuf,
    #[command(flatten)]
    pub cases: Cases,
    /// Only count the cases. The last line is the total
    #[arg(long)]
    pub count: bool,
    /// Write one Promela file for each case, and manifest.jsonl, into this folder
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub common: Common,
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    let number = text.parse::<NonZeroUsize>().ok().filter(|number| number.get() <= 4096);
    number.ok_or("expected a number from 1 to 4096")
}

impl Command {
    fn common_mut(&mut self) -> Option<&mut Common> {
        match self {
            Self::Weave(Weave { inputs, .. })
            | Self::List(List { inputs, .. })
            | Self::Xml(Xml { inputs, .. }) => Some(&mut inputs.common),
            Self::Graph(Graph { exploring, .. })
            | Self::Step(Step { exploring, .. })
            | Self::Parts(Parts { exploring, .. })
            | Self::Blame(Parts { exploring, .. })
            | Self::Tests(Tests { exploring, .. }) => Some(&mut exploring.inputs.common),
            Self::Check(check) => Some(&mut check.common),
            Self::Env(env) => Some(&mut env.common),
            _ => None,
        }
    }
}

pub fn definition() -> clap::Command {
    help::with_tasks(Cli::command())
}

pub fn parse(arguments: Vec<OsString>) -> Result<Command, clap::Error> {
    let mut definition = definition();
    refuse_unknown_command(&mut definition, arguments.get(1))?;
    let matches = definition.try_get_matches_from_mut(arguments)?;
    let Cli { command, weave } = Cli::from_arg_matches(&matches)?;
    let mut command = command.unwrap_or(Command::Weave(weave));
    if let Some(common) = command.common_mut() {
        common.gather_options(matches.subcommand().map_or(&matches, |(_, inner)| inner));
    }
    Ok(command)
}

/// A first word without a dot or a slash is kept for commands, so that a new one breaks no script.
fn refuse_unknown_command(
    definition: &mut clap::Command,
    first: Option<&OsString>,
) -> Result<(), clap::Error> {
    let Some(word) = first.and_then(|first| first.to_str()) else { return Ok(()) };
    if word.starts_with('-')
        || word.contains(['.', '/', '\\'])
        || word == "help"
        || definition.find_subcommand(word).is_some()
    {
        return Ok(());
    }
    let close = nearest(word, definition.get_subcommands().map(clap::Command::get_name));
    let tip = close.first().map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
    let message = format!(
        "unknown command `{word}`\n\n  tip: {tip}For a file of that name, write `./{word}`"
    );
    Err(definition.error(ErrorKind::InvalidSubcommand, message))
}

impl Common {
    pub fn layer(&self) -> Layer {
        let Options { macros, include_folders, .. } = self.preprocessor.clone();
        let parameter = |(name, value)| Parameter { name, value, place: None };
        let parameters = self.parameters.iter().cloned().map(parameter).collect();
        Layer {
            macros,
            include_folders,
            parameters,
            allowed: self.allow.clone(),
            ..Layer::default()
        }
    }

    /// As for a C compiler, the later of `-D` and `-U` wins.
    fn gather_options(&mut self, matches: &ArgMatches) {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let defined = places("define").zip(self.define.drain(..).map(MacroFlag::Define));
        let mut flags: Vec<_> = defined
            .chain(places("undefine").zip(self.undefine.drain(..).map(MacroFlag::Undefine)))
            .collect();
        flags.sort_by_key(|(place, _)| *place);
        let macros = flags.into_iter().map(|(_, flag)| flag).collect();
        self.preprocessor = Options {
            macros,
            include_folders: std::mem::take(&mut self.include),
            replacements: Vec::new(),
        };
    }
}
