//! One search from start to end: translate, compile, search, and again with more room if need be.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::report::{Finding, Report};
use super::strategy::{Need, QUICK_TABLE_BITS, Strategy};
use super::verifier::{Attempt, Builds, LastAttempt, MODEL_FILE, Verifier, scratch_with};
use super::{Budget, Flags, Outcome, Reason, Search, Timing, Tools, Verdict, arithmetic, dialect};
use crate::cancel::Cancel;

/// How long a quickly built pan gets. An optimised one takes some two seconds to build.
const PATIENCE: Duration = Duration::from_millis(700);
/// A trail of no more steps is read at a glance.
const SHORT_TRAIL: u64 = 16;

pub struct Request<'a> {
    pub tools: &'a Tools,
    pub flags: &'a Flags,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    pub search: &'a Search,
    /// If the model has embedded C, this is the folder from which that may include files.
    pub c_folder: Option<&'a Path>,
}

/// What one run of pan has printed.
#[derive(Default)]
struct Printed {
    report: Report,
    /// A check of arithmetic names the line of its statement, or 0 if it is in none.
    fault_line: Option<u32>,
}

/// Searches `listing`, which is preprocessed.
pub fn verify(request: &Request<'_>, listing: &[u8]) -> Outcome {
    let start = Instant::now();
    let mut flags = request.flags.clone();
    flags.spin = request.search.corrections.with_flags(&flags.spin);
    // The flags of the user come later, so that they win.
    flags.compiler.splice(..0, dialect::flags(listing));
    if let Some(folder) = request.c_folder {
        flags.compiler.push(format!("-I{}", folder.display()));
    }
    let scratch = match scratch_with(listing) {
        Ok(scratch) => scratch,
        Err(outcome) => return *outcome,
    };
    let verifier = Verifier {
        tools: request.tools,
        flags: &flags,
        search: request.search,
        budget: request.budget,
        cancel: request.cancel,
        deadline: start + request.budget.time,
        scratch: scratch.path(),
        builds: Builds::default(),
    };
    let translated = verifier.translate().and_then(|()| verifier.patch(listing));
    let translating = start.elapsed();
    let searched = translated.and_then(|()| verifier.search_until_settled());
    let replayed = searched.and_then(|outcome| verifier.with_replay(outcome, listing));
    let outcome = replayed.unwrap_or_else(|outcome| *outcome);
    let compiling = verifier.builds.time.get();
    let timing = Timing {
        translate: translating.as_secs_f64(),
        compile: compiling.as_secs_f64(),
        search: start.elapsed().saturating_sub(translating + compiling).as_secs_f64(),
    };
    Outcome { timing: Some(timing), ..outcome }
}

/// The plain commands that repeat a search on the woven model, and show its trail.
pub fn commands(flags: &Flags, search: &Search, outcome: &Outcome) -> Vec<String> {
    let spin_flags = search.corrections.with_flags(&flags.spin);
    let mut compiler_flags = outcome.compiler_flags.clone();
    // No flag corrects the reduction for single lines.
    if outcome.is_reduced && !search.corrections.shared_lines.is_empty() {
        compiler_flags.push("-DNOREDUCE".into());
    }
    vec![
        command_line(&["spin"], &spin_flags, &["-a", MODEL_FILE]),
        command_line(&["gcc", "-O2"], &compiler_flags, &["-o", "pan", "pan.c"]),
        command_line(&["./pan"], &outcome.pan_flags, &[]),
        command_line(&["spin"], &spin_flags, &["-t", "-p", MODEL_FILE]),
    ]
}

fn command_line(start: &[&str], flags: &[String], end: &[&str]) -> String {
    let flags = flags.iter().map(String::as_str);
    let words = start.iter().copied().chain(flags).chain(end.iter().copied());
    shlex::try_join(words).unwrap_or_default()
}

impl Verifier<'_> {
    fn search_until_settled(&self) -> Attempt<Outcome> {
        let can_optimise = self.tools.optimising.is_some();
        let first = Strategy::first(self.limits(), self.search.may_reduce, can_optimise);
        // All attempts with the quick compiler share their time.
        let mut patience_ends = None;
        let last = self.retry(first, |strategy| {
            let mut limit = self.deadline;
            if can_optimise && !strategy.is_optimised {
                limit = *patience_ends.get_or_insert(Instant::now() + PATIENCE);
            }
            self.run_pan(strategy, limit)
        })?;
        Ok(self.outcome(last))
    }

    fn run_pan(&self, strategy: Strategy, limit: Instant) -> Attempt<(Finding, Printed)> {
        // A short search goes on past its depth, as it may still find an error. A long one starts anew.
        let can_deepen = strategy.next(&Need::Depth, self.limits()).is_some();
        let stops_at_depth = strategy.is_optimised && can_deepen;
        let _ = fs::remove_file(self.trail());
        let mut printed = Printed::default();
        let status = self.watch(self.pan(strategy), limit, &mut |line| {
            printed.report.read(line);
            printed.fault_line = printed.fault_line.or_else(|| arithmetic::fault_line(line));
            !(stops_at_depth && printed.report.is_too_deep)
        })?;
        let finding = match status {
            Some(status) => printed.report.finding(self.search, strategy.may_reduce, Some(status)),
            None if strategy.is_optimised => Finding::Needs(Need::Depth),
            None => Finding::Needs(Need::Speed),
        };
        Ok((finding, printed))
    }

    fn outcome(&self, last: LastAttempt<Printed>) -> Outcome {
        let LastAttempt { mut strategy, finding, output, answered } = last;
        let Printed { report, fault_line } = output;
        let mut outcome = match finding {
            Finding::Pass => self.pass(&report),
            Finding::Settled(verdict, reason, message) => Outcome::new(verdict, reason, message),
            Finding::Needs(need) => self.incomplete(need, strategy),
        };
        for need in answered {
            if let Need::NoReduction(why) = need {
                let note = "partial order reduction is not valid here, and was turned off";
                outcome.notes.push(format!("{note} ({why})"));
            }
        }
        outcome.notes.extend(report.notes());
        if outcome.verdict == Verdict::Fail {
            if !self.limits().is_depth_given && fault_line.is_none() {
                strategy = self.shorten(strategy, &outcome.message);
            }
            outcome.trail = self.read_trail();
        }
        Outcome {
            line: fault_line.filter(|line| *line > 0),
            figures: report.figures,
            is_reduced: report.is_reduced,
            compiler_flags: self.compiler_flags(strategy),
            pan_flags: self.pan_flags(strategy),
            ..outcome
        }
    }

    /// pan has found nothing in a whole search. That is a pass unless a flag has blinded it.
    fn pass(&self, report: &Report) -> Outcome {
        if let Some(why) = self.flags.blind_spot(self.search, report.is_reduced, self.scratch) {
            return Outcome::new(Verdict::Incomplete, Reason::Unchecked, why);
        }
        Outcome {
            verdict: Verdict::Pass,
            unreached_assertions: report.unreached_assertions.clone(),
            ..Outcome::default()
        }
    }

    /// The outcome of a search whose need no strategy answers.
    fn incomplete(&self, need: Need, strategy: Strategy) -> Outcome {
        let (reason, message) = match need {
            Need::Depth => {
                (Reason::Depth, "the search is deeper than `--memory` or pan's `-m` allows".into())
            }
            Need::Vector(bytes) => {
                let bytes = bytes.max(strategy.vector.unwrap_or(0));
                (Reason::Vector, format!("a state needs more than {bytes} bytes"))
            }
            Need::Memory => {
                let megabytes = self.budget.memory_mb;
                let message = format!("no verdict within {megabytes} MB; `--memory` allows more");
                (Reason::Memory, message)
            }
            Need::Speed | Need::NoReduction(_) => {
                (Reason::Cut, "pan does not report a whole search".into())
            }
        };
        Outcome::new(Verdict::Incomplete, reason, message)
    }

    pub(super) fn read_trail(&self) -> Option<String> {
        fs::read_to_string(self.trail()).ok().filter(|trail| trail.ends_with('\n'))
    }

    /// A depth-first search wanders, so the same error is briefly looked for nearer the start.
    /// Gives the strategy that has found the trail which is left in the folder.
    fn shorten(&self, strategy: Strategy, error: &str) -> Strategy {
        let steps = self.read_trail().map_or(0, |trail| trail.lines().count() as u64);
        let first = self.scratch.join("first.trail");
        if steps <= SHORT_TRAIL || fs::rename(self.trail(), &first).is_err() {
            return strategy;
        }
        let limit = Instant::now() + PATIENCE;
        let table_bits = strategy.table_bits.min(QUICK_TABLE_BITS);
        let mut depth = SHORT_TRAIL / 2;
        while 2 * depth <= steps {
            let shallow = Strategy { depth, table_bits, ..strategy };
            let mut report = Report::default();
            let status = self.watch(self.pan(shallow), limit, &mut |line| {
                report.read(line);
                true
            });
            if !matches!(status, Ok(Some(_))) {
                break;
            }
            if report.error.as_deref() == Some(error) && self.read_trail().is_some() {
                return shallow;
            }
            let _ = fs::remove_file(self.trail());
            depth *= 2;
        }
        // Without its own trail, a failure must have none.
        let _ = fs::rename(first, self.trail()).or_else(|_| fs::remove_file(self.trail()));
        strategy
    }
}
