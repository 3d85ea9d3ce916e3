//! One search from start to end: translate, compile, search, and again with more room if need be.

use std::cell::Cell;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::report::{Finding, Report};
use super::{
    Budget, Flags, Outcome, Search, Timing, Tools, Verdict, arithmetic, is_interrupted, process,
};
use crate::aspect::Property;
use crate::temporary::Temporary;

pub const MODEL_FILE: &str = "woven.pml";

/// How long a quickly built pan gets. An optimised one takes some two seconds to build.
const PATIENCE: Duration = Duration::from_millis(700);
/// Without these, an optimiser may fold a division by zero or too wide a shift, and the search passes.
const TRAP_UNDEFINED: [&str; 2] =
    ["-fsanitize=integer-divide-by-zero,shift-exponent", "-fsanitize-undefined-trap-on-error"];
/// Clearing a larger table takes longer than most searches.
const QUICK_TABLE_BITS: u32 = 16;
const USUAL_VECTOR: u64 = 1024;
const BYTES_PER_DEPTH: u64 = 64;
/// A trail of no more steps is read at a glance.
const SHORT_TRAIL: u64 = 16;

/// A search that ends before it has a verdict.
pub(super) type Attempt<T> = Result<T, Box<Outcome>>;

/// The sizes that pan is built and started with.
pub(super) struct Room {
    pub is_optimised: bool,
    pub may_reduce: bool,
    pub vector: Option<u64>,
    pub depth: u64,
    pub table_bits: u32,
}

impl Room {
    /// Tells whether a larger state vector can help.
    pub fn grow_vector(&mut self, needed: u64, budget: Budget) -> bool {
        let needed = if needed == 0 { self.vector.unwrap_or(USUAL_VECTOR) } else { needed };
        let can_help = self.vector.is_none_or(|known| known <= needed)
            && needed < (budget.memory_mb << 20) / 64;
        self.vector = if can_help { Some((2 * needed).next_power_of_two()) } else { self.vector };
        can_help
    }
}

impl Budget {
    pub(super) fn most_depth(self) -> u64 {
        ((self.memory_mb << 20) / 2 / BYTES_PER_DEPTH).min(i32::MAX as u64)
    }
}

pub(super) struct Verifier<'a> {
    pub tools: &'a Tools,
    pub flags: &'a Flags,
    pub search: &'a Search,
    pub budget: Budget,
    pub deadline: Instant,
    pub scratch: &'a Path,
    pub compiling: &'a Cell<Duration>,
}

/// `listing` is preprocessed. Embedded C may include files from `folder`.
pub fn verify(
    tools: &Tools,
    flags: &Flags,
    budget: Budget,
    search: &Search,
    listing: &[u8],
    folder: Option<&Path>,
) -> Outcome {
    let include = folder.map(|folder| format!("-I{}", folder.display()));
    let flags = &Flags {
        spin: search.corrections.with_flags(&flags.spin),
        compiler: flags.compiler.iter().cloned().chain(include).collect(),
        ..flags.clone()
    };
    let (start, translating, compiling) = (Instant::now(), Cell::new(None), Cell::default());
    let attempt = || {
        let scratch = scratch_with(listing)?;
        let verifier = Verifier {
            tools,
            flags,
            search,
            budget,
            deadline: Instant::now() + budget.time,
            scratch: scratch.path(),
            compiling: &compiling,
        };
        verifier.translate()?;
        verifier.patch(listing)?;
        translating.set(Some(start.elapsed()));
        verifier.search_until_settled().map(|outcome| verifier.with_replay(outcome))
    };
    let (outcome, whole) = (attempt().unwrap_or_else(|outcome| *outcome), start.elapsed());
    let (translate, compile) = (translating.get().unwrap_or(whole), compiling.get());
    let [translate, compile, search] =
        [translate, compile, whole.saturating_sub(translate + compile)]
            .map(|time| time.as_secs_f64());
    Outcome { timing: Some(Timing { translate, compile, search }), ..outcome }
}

pub(super) fn scratch_with(model: &[u8]) -> Attempt<Temporary> {
    let scratch = Temporary::scratch().map_err(no_scratch)?;
    fs::write(scratch.path().join(MODEL_FILE), model).map_err(no_scratch).map(|()| scratch)
}

pub(super) fn no_scratch(error: io::Error) -> Box<Outcome> {
    Outcome::new(
        Verdict::Error,
        "scratch",
        format!("cannot write to the temporary folder: {error}"),
    )
    .into()
}

/// The plain commands that repeat a search on the woven model, and show its trail.
pub fn commands(flags: &Flags, search: &Search, outcome: &Outcome) -> Vec<String> {
    let spin_flags = search.corrections.with_flags(&flags.spin);
    let mut compiler_flags = outcome.compiler_flags.clone();
    // No flag corrects the reduction for single lines.
    if outcome.is_reduced && !search.corrections.shared_lines.is_empty() {
        compiler_flags.push("-DNOREDUCE".into());
    }
    let command = |start: &str, flags: &[String], end: &str| {
        let flags = shlex::Quoter::new().join(flags.iter().map(String::as_str)).unwrap_or_default();
        [start, &flags, end]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    vec![
        command("spin", &spin_flags, &format!("-a {MODEL_FILE}")),
        command("gcc -O2", &compiler_flags, "-o pan pan.c"),
        command("./pan", &outcome.pan_flags, ""),
        command("spin", &spin_flags, &format!("-t -p {MODEL_FILE}")),
    ]
}

/// Spin goes on after some errors, and even exits with 0. It also echoes formulas and names.
fn is_complaint(line: &str) -> bool {
    !line.starts_with("ltl ")
        && (line.contains("Error:")
            || ["error", "spin: error"].iter().any(|start| line.starts_with(start)))
}

impl Verifier<'_> {
    pub(super) fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.scratch).env("TMPDIR", self.scratch);
        command
    }

    pub(super) fn spin(&self, flags: &[&str]) -> Command {
        let mut command = self.command(&self.tools.spin);
        command.arg("-Pcat").args(&self.flags.spin).args(flags).arg(MODEL_FILE);
        command
    }

    /// There is no status if `take` or `limit` ended it before the budget did.
    pub(super) fn watch(
        &self,
        command: Command,
        limit: Instant,
        take: &mut dyn FnMut(&str) -> bool,
    ) -> Attempt<Option<ExitStatus>> {
        let name = command.get_program().to_owned();
        match process::run(command, limit.min(self.deadline), take) {
            Err(error) => Err(Outcome::new(
                Verdict::Error,
                "tool",
                format!("cannot run `{}`: {error}", name.display()),
            )
            .into()),
            Ok(None) if is_interrupted() => {
                Err(Outcome::new(Verdict::Incomplete, "interrupted", "").into())
            }
            Ok(None) if Instant::now() >= self.deadline => Err(Outcome::new(
                Verdict::Incomplete,
                "timeout",
                format!(
                    "no verdict within {} s; `--timeout` allows more",
                    self.budget.time.as_secs_f64()
                ),
            )
            .into()),
            Ok(status) => Ok(status),
        }
    }

    pub(super) fn run(
        &self,
        command: Command,
        take: &mut dyn FnMut(&str),
    ) -> Attempt<Option<ExitStatus>> {
        self.watch(command, self.deadline, &mut |line| {
            take(line);
            true
        })
    }

    pub(super) fn translate(&self) -> Attempt<()> {
        let (mut complaint, mut last) = (None, String::new());
        let status = self.run(self.spin(&["-a"]), &mut |line| {
            complaint = complaint.take().or_else(|| is_complaint(line).then(|| line.to_owned()));
            line.clone_into(&mut last);
        })?;
        let failed = status
            .filter(|status| !status.success())
            .map(|status| format!("Spin ended with {status}: {last}"));
        let Some(complaint) = complaint.or(failed) else { return Ok(()) };
        let place = complaint.split_once(MODEL_FILE).and_then(|(_, rest)| rest.strip_prefix(':'));
        let (line, rest) = place
            .map(|place| place.split_at(place.bytes().take_while(u8::is_ascii_digit).count()))
            .unwrap_or(("", &complaint));
        let message = rest
            .trim_start_matches([',', ')', ' '])
            .trim_start_matches("Error: ")
            .replace('\t', " ");
        Err(Outcome { line: line.parse().ok(), ..Outcome::new(Verdict::Error, "spin", message) }
            .into())
    }

    fn compiler_flags(&self, room: &Room) -> Vec<String> {
        let flags = [
            // Spin's own arithmetic wraps, but an optimiser takes `i + 1 > i` for true.
            (true, "-fwrapv"),
            (self.search.property == Property::Safety, "-DSAFETY"),
            (self.search.property == Property::NonProgress, "-DNP"),
            (self.search.claim.is_none(), "-DNOCLAIM"),
            (!room.may_reduce, "-DNOREDUCE"),
            // Room for 255 processes, where pan has it for 6.
            (self.search.is_fair, "-DNFAIR=65"),
        ];
        let flags =
            flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned());
        flags
            .chain(room.vector.map(|size| format!("-DVECTORSZ={size}")))
            .chain(self.flags.compiler.iter().cloned())
            .collect()
    }

    pub(super) fn pan_flags(&self, room: &Room) -> Vec<String> {
        let Search { property, claim, is_fair, ignores_end, .. } = self.search;
        let flags = [
            (*property == Property::Acceptance, "-a"),
            (*property == Property::NonProgress, "-l"),
            (*is_fair, "-f"),
            (*ignores_end, "-E"),
        ];
        let flags =
            flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned());
        let sizes = [format!("-m{}", room.depth), format!("-w{}", room.table_bits)];
        flags
            .chain(claim.iter().flat_map(|claim| ["-N".to_owned(), claim.clone()]))
            .chain(sizes)
            .chain(self.flags.pan.iter().cloned())
            .collect()
    }

    pub(super) fn compile(&self, room: &Room) -> Attempt<()> {
        let Tools { quick, optimising, .. } = self.tools;
        let quick = quick.iter().filter(|_| !room.is_optimised);
        let mut failure = String::new();
        // tcc does not know all of C, so the other compiler gets the last word.
        for compiler in quick.chain(optimising) {
            let mut command = self.command(compiler);
            command
                .args([
                    "-w",
                    if room.is_optimised { "-O2" } else { "-O0" },
                    &format!("-DMEMLIM={}", self.budget.memory_mb),
                    "-o",
                    "pan",
                    "pan.c",
                ])
                .args(TRAP_UNDEFINED)
                .args(self.compiler_flags(room));
            failure.clear();
            let status = self.run(command, &mut |line| {
                if !failure.contains("error") {
                    line.clone_into(&mut failure);
                }
            })?;
            if status.is_some_and(|status| status.success()) {
                return Ok(());
            }
        }
        let mut outcome =
            Outcome::new(Verdict::Error, "build", format!("the verifier did not build: {failure}"));
        outcome
            .notes
            .push("a name in the model may be a keyword of C, or a name in `pan.c`".into());
        Err(outcome.into())
    }

    fn search_until_settled(&self) -> Attempt<Outcome> {
        let (most_depth, most_bits) =
            (self.budget.most_depth(), ((self.budget.memory_mb << 20) / 4 / 8).ilog2());
        // With only a quick compiler, a long search never starts anew with a larger table.
        let first_bits = QUICK_TABLE_BITS + if self.tools.optimising.is_some() { 0 } else { 4 };
        let is_depth_given = self.flags.has_pan("-m");
        let mut room = Room {
            is_optimised: false,
            may_reduce: self.search.may_reduce,
            vector: None,
            depth: 10_000.min(most_depth),
            table_bits: first_bits.min(most_bits),
        };
        let (mut notes, mut built, mut patience_ends) = (Vec::new(), None, None);
        loop {
            let build = Some((room.is_optimised, self.compiler_flags(&room)));
            if std::mem::replace(&mut built, build.clone()) != build {
                let (start, compiled) = (Instant::now(), self.compile(&room));
                self.compiling.update(|earlier| earlier + start.elapsed());
                compiled?;
            }
            let (mut pan, mut report) =
                (self.command(&self.scratch.join("pan")), Report::default());
            let can_deepen = room.depth < most_depth && !is_depth_given;
            pan.args(self.pan_flags(&room));
            let is_impatient = !room.is_optimised && self.tools.optimising.is_some();
            let limit = if is_impatient {
                *patience_ends.get_or_insert(Instant::now() + PATIENCE)
            } else {
                self.deadline
            };
            // A short search goes on past its depth, as it may still find an error. A long one starts anew.
            let is_cut_at_depth = room.is_optimised && can_deepen;
            let _ = fs::remove_file(self.trail());
            let mut fault_line = None;
            let status = self.watch(pan, limit, &mut |line| {
                report.read(line);
                fault_line = fault_line.or_else(|| arithmetic::fault_line(line));
                !(is_cut_at_depth && report.is_too_deep)
            })?;
            let Some(status) = status else {
                let depth =
                    if room.is_optimised { room.depth * 10 } else { room.depth.max(2_000_000) };
                room = Room {
                    is_optimised: true,
                    depth: depth.min(most_depth),
                    table_bits: 24.min(most_bits),
                    ..room
                };
                continue;
            };
            let (verdict, reason, message) = match report.finding(
                self.search,
                room.may_reduce,
                (!status.success()).then(|| status.to_string()),
            ) {
                Finding::Settled(Verdict::Pass, ..)
                    if let Some(why) =
                        self.flags.blind_spot(self.search, report.is_reduced, self.scratch) =>
                {
                    (Verdict::Incomplete, Some("unchecked"), why)
                }
                Finding::Settled(verdict, reason, message) => (verdict, reason, message),
                Finding::NeedsDepth if can_deepen => {
                    room.depth = (room.depth * 10).min(most_depth);
                    continue;
                }
                Finding::NeedsVector(size) if room.grow_vector(size, self.budget) => continue,
                Finding::NeedsNoReduction(why) => {
                    notes.push(format!(
                        "partial order reduction is not valid here, and was turned off ({why})"
                    ));
                    room.may_reduce = false;
                    continue;
                }
                Finding::NeedsDepth => (
                    Verdict::Incomplete,
                    Some("depth"),
                    "the search is deeper than `--memory` or pan's `-m` allows".into(),
                ),
                Finding::NeedsVector(size) => (
                    Verdict::Incomplete,
                    Some("vector"),
                    format!("a state needs more than {} bytes", size.max(room.vector.unwrap_or(0))),
                ),
                Finding::NeedsMemory => (
                    Verdict::Incomplete,
                    Some("memory"),
                    format!(
                        "no verdict within {} MB; `--memory` allows more",
                        self.budget.memory_mb
                    ),
                ),
            };
            notes.extend(report.notes());
            let room = if verdict == Verdict::Fail && !is_depth_given && fault_line.is_none() {
                self.shorten(room, &message)
            } else {
                room
            };
            return Ok(Outcome {
                trail: self.read_trail().filter(|_| verdict == Verdict::Fail),
                verdict,
                reason: reason.map(str::to_owned),
                message,
                line: fault_line.filter(|line| *line > 0),
                figures: report.figures,
                is_reduced: report.is_reduced,
                notes,
                unreached_assertions: if verdict == Verdict::Pass {
                    report.unreached_assertions
                } else {
                    Vec::new()
                },
                compiler_flags: self.compiler_flags(&room),
                pan_flags: self.pan_flags(&room),
                ..Outcome::default()
            });
        }
    }

    pub(super) fn trail(&self) -> std::path::PathBuf {
        self.scratch.join(MODEL_FILE).with_extension("pml.trail")
    }

    fn read_trail(&self) -> Option<String> {
        fs::read_to_string(self.trail()).ok().filter(|trail| trail.ends_with('\n'))
    }

    /// A depth-first search wanders, so the same error is briefly looked for nearer the start.
    /// Gives the room in which the trail that it leaves was found.
    fn shorten(&self, room: Room, error: &str) -> Room {
        let steps = self.read_trail().map_or(0, |trail| trail.lines().count() as u64);
        let first = self.scratch.join("first.trail");
        if steps <= SHORT_TRAIL || fs::rename(self.trail(), &first).is_err() {
            return room;
        }
        let limit = Instant::now() + PATIENCE;
        for depth in (3..).map(|power| 1 << power).take_while(|depth| 2 * depth <= steps) {
            let shallow = Room { depth, table_bits: room.table_bits.min(QUICK_TABLE_BITS), ..room };
            let (mut pan, mut report) =
                (self.command(&self.scratch.join("pan")), Report::default());
            pan.args(self.pan_flags(&shallow));
            let mut take = |line: &str| {
                report.read(line);
                true
            };
            if !matches!(self.watch(pan, limit, &mut take), Ok(Some(_))) {
                break;
            }
            if report.error.as_deref() == Some(error) && self.read_trail().is_some() {
                return shallow;
            }
            let _ = fs::remove_file(self.trail());
        }
        // Without its own trail, a failure must have none.
        let _ = fs::rename(first, self.trail()).or_else(|_| fs::remove_file(self.trail()));
        room
    }
}
