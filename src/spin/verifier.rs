//! Runs Spin, the C compiler and pan in the temporary folder of one search.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::extension::Extension;
use super::process::Stop;
use super::report::Finding;
use super::strategy::{LARGE_SEARCH, Limits, Need, Source, Storage, Strategy};
use super::{
    Activity, Budget, Flags, Gauge, Outcome, Reason, Search, Tools, Verdict, aliases, build_error,
    process,
};
use crate::aspect::Property;
use crate::cancel::Cancel;
use crate::temporary::Temporary;

pub const MODEL_FILE: &str = "woven.pml";
const EXTENDED_FILE: &str = "extended.c";
const PAN: &str = "pan";
/// A pan is built under this name while the one before it still runs.
const NEXT_PAN: &str = "pan.next";

/// Without these, an optimiser may fold a division by zero or too wide a shift, and the search passes.
const TRAP_UNDEFINED: [&str; 2] =
    ["-fsanitize=integer-divide-by-zero,shift-exponent", "-fsanitize-undefined-trap-on-error"];

/// The error is the outcome of a search that ends before pan has a verdict.
pub(super) type Attempt<T> = Result<T, Box<Outcome>>;

pub(super) struct Verifier<'a> {
    pub tools: &'a Tools,
    pub flags: &'a Flags,
    pub search: &'a Search,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    pub deadline: Instant,
    pub scratch: &'a Path,
    pub limits: Limits,
    pub gauge: &'a Gauge,
    /// Without one, pan is always built from Spin's own source.
    pub extension: Option<&'a Extension<'a>>,
    /// These names of the model have an alias in pan.
    pub aliased: &'a [String],
    pub builds: Builds,
}

/// What the compiler has done so far.
#[derive(Default)]
pub(super) struct Builds(Mutex<Built>);

#[derive(Default)]
pub(super) struct Built {
    /// The pan in the folder was built for this strategy.
    strategy: Option<Strategy>,
    /// The search has waited this long for the compiler.
    pub time: Duration,
}

impl Builds {
    pub fn lock(&self) -> MutexGuard<'_, Built> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The folder has a pan for this strategy.
    pub fn note(&self, strategy: Strategy) {
        self.lock().strategy = Some(strategy);
    }
}

/// The last attempt of a search.
pub(super) struct LastAttempt<T> {
    pub strategy: Strategy,
    /// If it is still a need, no strategy answers that.
    pub finding: Finding,
    pub output: T,
    /// The needs of the earlier attempts, in order.
    pub answered: Vec<Need>,
}

pub(super) fn scratch_with(model: &[u8]) -> Attempt<Temporary> {
    let scratch = Temporary::scratch().map_err(no_scratch)?;
    fs::write(scratch.path().join(MODEL_FILE), model).map_err(no_scratch)?;
    Ok(scratch)
}

pub(super) fn no_scratch(error: io::Error) -> Box<Outcome> {
    let message = format!("cannot write to the temporary folder: {error}");
    Outcome::new(Verdict::Error, Reason::Scratch, message).into()
}

/// Spin goes on after some errors, and even exits with 0. It also echoes formulas and names.
fn is_complaint(line: &str) -> bool {
    let is_error = line.contains("Error:")
        || ["error", "spin: error", "tl_spin:"].iter().any(|start| line.starts_with(start));
    is_error && !line.starts_with("ltl ")
}

/// Takes a complaint such as `spin: woven.pml:3, Error: undeclared variable: x` apart.
fn refusal(complaint: &str) -> Outcome {
    let mut line = None;
    let mut text = complaint;
    if let Some((_, after_file)) = complaint.split_once(MODEL_FILE)
        && let Some(place) = after_file.strip_prefix(':')
    {
        let digits = place.bytes().take_while(u8::is_ascii_digit).count();
        line = place[..digits].parse().ok();
        text = &place[digits..];
    }
    let text = text.trim_start_matches([',', ')', ' ']).trim_start_matches("Error: ");
    Outcome { line, ..Outcome::new(Verdict::Error, Reason::Spin, text.replace('\t', " ")) }
}

impl Verifier<'_> {
    /// A verifier for the same search, for work beside this one's.
    pub fn beside<'b>(&'b self, scratch: &'b Path, cancel: &'b Cancel) -> Verifier<'b> {
        Verifier { scratch, cancel, builds: Builds::default(), ..*self }
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.scratch).env("TMPDIR", self.scratch);
        command
    }

    /// Spin has a shell run its preprocessor, and then reads `pan.pre`. A listing needs no preprocessor,
    /// so it is put there, and the shell gets a comment in place of a command.
    pub fn spin(&self, flags: &[&str]) -> Attempt<Command> {
        self.spin_on(&self.read(MODEL_FILE)?, flags)
    }

    fn spin_on(&self, listing: &[u8], flags: &[&str]) -> Attempt<Command> {
        self.write("pan.pre", listing)?;
        let mut command = self.command(&self.tools.spin);
        command.arg("-P#").args(&self.flags.spin).args(flags).arg(MODEL_FILE);
        Ok(command)
    }

    pub fn pan(&self, strategy: Strategy) -> Command {
        let mut command = self.command(&self.scratch.join(PAN));
        command.args(self.pan_flags(strategy));
        command
    }

    pub fn trail(&self) -> PathBuf {
        self.scratch.join(MODEL_FILE).with_extension("pml.trail")
    }

    /// There is no status if `take` or `limit` ended the command before the budget did.
    pub fn watch(
        &self,
        command: Command,
        limit: Instant,
        take: &mut dyn FnMut(&str) -> bool,
    ) -> Attempt<Option<ExitStatus>> {
        self.watch_and_stop(command, limit, Stop::Kill, take)
    }

    pub fn watch_and_stop(
        &self,
        command: Command,
        limit: Instant,
        stop: Stop,
        take: &mut dyn FnMut(&str) -> bool,
    ) -> Attempt<Option<ExitStatus>> {
        let name = command.get_program().to_owned();
        let limit = limit.min(self.deadline);
        let outcome = match process::run_and_stop(command, limit, stop, self.cancel, take) {
            Err(error) => {
                let message = format!("cannot run `{}`: {error}", name.display());
                Outcome::new(Verdict::Error, Reason::Tool, message)
            }
            Ok(None) if self.cancel.is_cancelled() => {
                Outcome::new(Verdict::Incomplete, Reason::Interrupted, "")
            }
            Ok(None) if Instant::now() >= self.deadline => {
                let seconds = self.budget.time.as_secs_f64();
                let message = format!("no verdict within {seconds} s; `--timeout` allows more");
                Outcome::new(Verdict::Incomplete, Reason::Timeout, message)
            }
            Ok(status) => return Ok(status),
        };
        Err(outcome.into())
    }

    pub fn run(&self, command: Command, take: &mut dyn FnMut(&str)) -> Attempt<Option<ExitStatus>> {
        self.watch(command, self.deadline, &mut |line| {
            take(line);
            true
        })
    }

    /// Has Spin write the source of pan.
    pub fn translate(&self) -> Attempt<()> {
        self.translate_until(self.deadline).map(drop)
    }

    /// Tells whether Spin was done by `limit`.
    pub fn translate_until(&self, limit: Instant) -> Attempt<bool> {
        let mut complaint = None;
        let mut last_line = String::new();
        let listing = aliases::with_aliases(&self.read(MODEL_FILE)?, self.aliased);
        let status = self.watch(self.spin_on(&listing, &["-a"])?, limit, &mut |line| {
            if complaint.is_none() && is_complaint(line) {
                complaint = Some(aliases::without_aliases(line));
            }
            line.clone_into(&mut last_line);
            true
        })?;
        if let Some(complaint) = complaint {
            return Err(refusal(&complaint).into());
        }
        match status {
            Some(status) if !status.success() => {
                Err(refusal(&format!("Spin ended with {status}: {last_line}")).into())
            }
            Some(_) => self.restore_names().map(|()| true),
            None => Ok(false),
        }
    }

    pub fn compiler_flags(&self, strategy: Strategy) -> Vec<String> {
        // Spin's own arithmetic wraps, but an optimiser takes `i + 1 > i` for true.
        let mut flags = vec!["-fwrapv".to_owned()];
        match self.search.property {
            Property::Safety => flags.push("-DSAFETY".into()),
            Property::NonProgress => flags.push("-DNP".into()),
            Property::Acceptance => {}
        }
        if self.search.claim.is_none() {
            flags.push("-DNOCLAIM".into());
        }
        if !strategy.may_reduce {
            flags.push("-DNOREDUCE".into());
        }
        if self.search.is_fair {
            // This makes room for 255 processes, where pan has it for 6.
            flags.push("-DNFAIR=65".into());
        }
        if let Some(size) = strategy.vector {
            flags.push(format!("-DVECTORSZ={size}"));
        }
        match strategy.storage {
            Storage::Collapsed { .. } if !self.flags.defines("COLLAPSE") => {
                flags.push("-DCOLLAPSE".into())
            }
            Storage::Automaton(bytes) => flags.push(format!("-DMA={bytes}")),
            _ => {}
        }
        if strategy.seed.is_some() {
            flags.extend(["-DBITSTATE".into(), "-DT_RAND".into()]);
            // pan's check of fairness counts on its own order of processes.
            if !self.search.is_fair {
                flags.push("-DWEAVE_HUNT".into());
            }
        }
        flags.extend_from_slice(&self.flags.compiler);
        flags
    }

    pub fn pan_flags(&self, strategy: Strategy) -> Vec<String> {
        let mut flags: Vec<String> = Vec::new();
        match self.search.property {
            Property::Acceptance => flags.push("-a".into()),
            Property::NonProgress => flags.push("-l".into()),
            Property::Safety => {}
        }
        if self.search.is_fair {
            flags.push("-f".into());
        }
        if self.search.ignores_end {
            flags.push("-E".into());
        }
        if let Some(claim) = &self.search.claim {
            flags.extend(["-N".into(), claim.clone()]);
        }
        flags.push(format!("-m{}", strategy.depth));
        if strategy.storage == Storage::Bits && strategy.is_long {
            flags.push(format!("-M{}", self.limits.bit_state_megabytes()));
        } else {
            flags.push(format!("-w{}", strategy.table_bits));
        }
        if let Some(seed) = strategy.seed {
            // pan has 100 functions for hashing.
            flags.extend([format!("-RS{seed}"), format!("-h{}", seed % 100)]);
        }
        flags.extend_from_slice(&self.flags.pan);
        flags
    }

    /// Compiles pan, unless the one that is there suits this strategy too.
    pub fn build(&self, strategy: Strategy) -> Attempt<()> {
        let suits = |built: Strategy| {
            (built.is_optimised, built.source) == (strategy.is_optimised, strategy.source)
                && self.compiler_flags(built) == self.compiler_flags(strategy)
        };
        if self.builds.lock().strategy.is_some_and(suits) {
            return Ok(());
        }
        self.gauge.start(Activity::Compiling);
        let start = Instant::now();
        let compiled = self.write_source(strategy).and_then(|()| self.compile(strategy, PAN));
        let mut built = self.builds.lock();
        built.time += start.elapsed();
        built.strategy = compiled.is_ok().then_some(strategy);
        compiled
    }

    fn write_source(&self, strategy: Strategy) -> Attempt<()> {
        let Some(extension) = self.extension.filter(|_| strategy.source != Source::Spin) else {
            return Ok(());
        };
        match extension.pan(self, strategy.source) {
            Ok(pan) => self.write(EXTENDED_FILE, &pan.text),
            Err(why) => Err(Outcome::new(Verdict::Error, Reason::Build, why).into()),
        }
    }

    /// Compiles the present source for another strategy, and leaves the present pan as it is.
    pub fn compile_next(&self, strategy: Strategy) -> Attempt<()> {
        self.compile(strategy, NEXT_PAN)
    }

    /// Puts that pan in place of the present one.
    pub fn install_next(&self, strategy: Strategy) -> Attempt<()> {
        self.builds.note(strategy);
        fs::rename(self.scratch.join(NEXT_PAN), self.scratch.join(PAN)).map_err(no_scratch)
    }

    fn compile(&self, strategy: Strategy, program: &str) -> Attempt<()> {
        let source = if strategy.source == Source::Spin { "pan.c" } else { EXTENDED_FILE };
        let Tools { quick, optimising, .. } = self.tools;
        let quick = if strategy.is_optimised { None } else { quick.as_ref() };
        let mut printed = Vec::new();
        // tcc does not know all of C, so the other compiler gets the last word.
        for compiler in quick.into_iter().chain(optimising) {
            let mut command = self.command(compiler);
            command
                .env("LC_ALL", "C")
                .args(["-w", if strategy.is_optimised { "-O2" } else { "-O0" }])
                .arg(format!("-DMEMLIM={}", self.budget.memory_mb))
                // pan prints its figures each time that it has stored so many more states.
                .arg(format!("-DFREQ={}", LARGE_SEARCH / 10))
                .args(["-o", program, source])
                .args(TRAP_UNDEFINED)
                .args(self.compiler_flags(strategy));
            printed.clear();
            let status = self.run(command, &mut |line| {
                if printed.len() < build_error::MOST_LINES {
                    printed.push(line.to_owned());
                }
            })?;
            if status.is_some_and(|status| status.success()) {
                return Ok(());
            }
        }
        Err(self.build_error(&printed).into())
    }

    /// Builds pan and has `run_pan` run it, with one strategy after another, until there is a verdict
    /// or no strategy is left.
    pub fn retry<T: Default>(
        &self,
        mut strategy: Strategy,
        mut run_pan: impl FnMut(Strategy) -> Attempt<(Finding, T)>,
    ) -> Attempt<LastAttempt<T>> {
        let mut answered = Vec::new();
        loop {
            let (finding, output) = match self.build(strategy) {
                Ok(()) => run_pan(strategy)?,
                Err(stop)
                    if stop.reason == Some(Reason::Build) && strategy.source != Source::Spin =>
                {
                    (Finding::Needs(Need::PlainerSource(stop.message)), T::default())
                }
                Err(stop) => return Err(stop),
            };
            if let Finding::Needs(need) = &finding
                && let Some(next) = strategy.next(need, self.limits)
            {
                answered.push(need.clone());
                strategy = next;
                continue;
            }
            return Ok(LastAttempt { strategy, finding, output, answered });
        }
    }
}
