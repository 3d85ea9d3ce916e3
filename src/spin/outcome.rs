//! From the last attempt of a search to its outcome.

use std::fs;
use std::time::Instant;

use super::attempt::{PATIENCE, Printed};
use super::report::{Finding, Report};
use super::strategy::{LARGE_DEPTH, Need, QUICK_TABLE_BITS, Source, Storage, Strategy, Usage};
use super::verifier::{LastAttempt, Verifier};
use super::{Compression, Method, Outcome, Reason, Simplify, Verdict};

/// A trail of no more steps is read at a glance.
const SHORT_TRAIL: u64 = 16;
/// Of the variables and channels of a search that is cut, so many are named.
const MOST_NAMED: usize = 5;

impl Verifier<'_> {
    pub(super) fn outcome(&self, last: LastAttempt<Printed>) -> Outcome {
        let LastAttempt { strategy, finding, output: printed, answered } = last;
        let lacked_memory = answered.iter().any(|need| matches!(need, Need::Memory(_)));
        let mut outcome = match finding {
            Finding::Pass => self.pass(&printed.report),
            Finding::Settled(verdict, reason, message) => Outcome::new(verdict, reason, message),
            // Smaller storage has not helped, as the stack needs the memory too.
            Finding::Needs(Need::Depth) if lacked_memory => {
                self.incomplete(Need::Memory(Usage::default()), strategy)
            }
            Finding::Needs(need) => self.incomplete(need, strategy),
        };
        outcome.notes.extend(answered.iter().filter_map(|need| self.note_about(need)));
        outcome.notes.dedup();
        outcome.notes.extend(printed.report.notes());
        outcome.line = printed.fault_line.filter(|line| *line > 0);
        self.describe(&mut outcome, strategy, &printed);
        if outcome.verdict == Verdict::Fail {
            if !self.limits.is_depth_given && printed.fault_line.is_none() {
                let shallow = self.shorten(strategy, &outcome.message);
                // The flags are shown for plain pan, which may need a greater depth than a changed one.
                if let Some(shallow) = shallow.filter(|_| self.searches_as_plain_pan(strategy)) {
                    outcome.pan_flags = self.pan_flags(shallow);
                }
            }
            // Without merging, the trail of a failure in the first state has no line at all.
            let is_at_start = outcome.figures.is_some_and(|figures| figures.depth == 0);
            let is_empty = || fs::metadata(self.trail()).is_ok_and(|file| file.len() == 0);
            outcome.trail =
                self.read_trail().or_else(|| (is_at_start && is_empty()).then(String::new));
        }
        outcome
    }

    /// Simplifying, and the corrections to fairness and to the reduction, change the order of the search.
    fn searches_as_plain_pan(&self, strategy: Strategy) -> bool {
        strategy.source != Source::Simplified
            && !self.search.is_fair
            && self.search.corrections.shared_lines.is_empty()
    }

    fn note_about(&self, need: &Need) -> Option<String> {
        match need {
            Need::NoReduction(why) => Some(format!(
                "partial order reduction is not valid here, and was turned off ({why})"
            )),
            Need::PlainerSource(why) if self.flags.simplify == Simplify::Always => {
                Some(format!("the model was not simplified: {why}"))
            }
            _ => None,
        }
    }

    /// Adds how far an attempt has come, and how it was made.
    pub(super) fn describe(&self, outcome: &mut Outcome, strategy: Strategy, printed: &Printed) {
        let report = &printed.report;
        outcome.figures = printed.figures().or(report.figures);
        outcome.is_reduced = if report.figures.is_some() {
            report.is_reduced
        } else {
            strategy.may_reduce && !self.flags.defines("NOREDUCE")
        };
        // Plain pan takes the memory for its whole stack at once.
        let enough = outcome.figures.map_or(0, |figures| 2 * figures.depth).max(LARGE_DEPTH);
        outcome.compiler_flags = self.compiler_flags(strategy);
        outcome.pan_flags =
            self.pan_flags(Strategy { depth: strategy.depth.min(enough), ..strategy });
        let simplified = self.extension.filter(|_| strategy.source == Source::Simplified);
        let mut growth = report.growth.clone();
        growth.sort_by_key(|growth| std::cmp::Reverse(growth.values));
        let is_too_large = outcome.verdict == Verdict::Incomplete && strategy.is_long;
        growth.truncate(if is_too_large { MOST_NAMED } else { 0 });
        outcome.method = Method {
            simplified: simplified.map(|extension| extension.rewrites()).unwrap_or_default(),
            compression: match strategy.storage {
                _ if report.hash_factor.is_some() => Some(Compression::BitState),
                Storage::Collapsed { .. } => Some(Compression::Collapse),
                Storage::Automaton(_) => Some(Compression::Automaton),
                _ => None,
            },
            hash_factor: report
                .hash_factor
                .filter(|factor| factor.is_finite() && outcome.verdict != Verdict::Fail),
            growth,
            ..Method::default()
        };
    }

    /// pan has found nothing in a whole search. That is a pass unless a flag has blinded it.
    fn pass(&self, report: &Report) -> Outcome {
        if let Some(why) = self.flags.blind_spot(self.search, report.is_reduced, self.scratch) {
            return Outcome::new(Verdict::Incomplete, Reason::Unchecked, why);
        }
        Outcome {
            verdict: Verdict::Pass,
            recording: Some(report.recording.clone()),
            ..Outcome::default()
        }
    }

    /// The outcome of a search whose need no strategy answers.
    fn incomplete(&self, need: Need, strategy: Strategy) -> Outcome {
        let (reason, message) = match need {
            Need::Depth => {
                (Reason::Depth, "the search is deeper than `--memory` or pan's `-m` allows".into())
            }
            Need::Vector(bytes) | Need::Automaton(bytes) => {
                let bytes = bytes.max(strategy.vector.unwrap_or(0));
                (Reason::Vector, format!("a state needs more than {bytes} bytes"))
            }
            Need::Memory(_) => {
                let megabytes = self.budget.memory_mb;
                let flag = if self.flags.defines("MEMLIM") { "-DMEMLIM" } else { "--memory" };
                let message = format!("no verdict within {megabytes} MB; `{flag}` allows more");
                (Reason::Memory, message)
            }
            Need::Speed | Need::FewerStates | Need::NoReduction(_) | Need::PlainerSource(_) => {
                (Reason::Cut, "pan does not report a whole search".into())
            }
        };
        Outcome::new(Verdict::Incomplete, reason, message)
    }

    pub(super) fn read_trail(&self) -> Option<String> {
        fs::read_to_string(self.trail()).ok().filter(|trail| trail.ends_with('\n'))
    }

    /// A depth-first search wanders, so the same error is briefly looked for nearer the start.
    /// Gives the strategy that has found it there, if one has.
    fn shorten(&self, strategy: Strategy, error: &str) -> Option<Strategy> {
        let steps = self.read_trail().map_or(0, |trail| trail.lines().count() as u64);
        let first = self.scratch.join("first.trail");
        if steps <= SHORT_TRAIL || fs::rename(self.trail(), &first).is_err() {
            return None;
        }
        let limit = Instant::now() + PATIENCE;
        let table_bits = strategy.table_bits.min(QUICK_TABLE_BITS);
        let mut depth = SHORT_TRAIL / 2;
        while 2 * depth <= steps {
            let shallow = Strategy { depth, table_bits, is_long: false, ..strategy };
            let mut report = Report::default();
            let status = self.watch(self.pan(shallow), limit, &mut |line| {
                report.read(line);
                true
            });
            if !matches!(status, Ok(Some(_))) {
                break;
            }
            if report.error.as_deref() == Some(error) && self.read_trail().is_some() {
                return Some(shallow);
            }
            let _ = fs::remove_file(self.trail());
            depth *= 2;
        }
        // Without its own trail, a failure must have none.
        let _ = fs::rename(first, self.trail()).or_else(|_| fs::remove_file(self.trail()));
        None
    }
}
