//! Partial searches, each in another order, that look for a failure beside the whole search.
//!
//! A depth-first search can spend all its time in one corner of a large graph. A *hunt* is a bit-state
//! search with a small table, which ends soon. Its seed fixes all about it: its order of processes and of
//! options, its depth, and its size. A hunt that finds nothing proves nothing.

use std::fs;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::attempt::{PATIENCE, Printed};
use super::extension::TRANSLATED_FILES;
use super::report::Finding;
use super::strategy::{Need, Source, Storage, Strategy};
use super::verifier::{Attempt, Verifier, no_scratch};
use super::{Cores, Gauge, Hunts, Outcome, Reason, Verdict};
use crate::cancel::Cancel;
use crate::temporary::Temporary;

/// The plan of one round: for each hunt, the bits of its table and its greatest depth. Most hunts are
/// little more than one random walk, and a few go far or look closely. The number is prime, as pan also
/// takes its orders from the seed, by 3 and by 5.
const ROUND: [(u32, u64); 23] = [
    (17, DEEP),
    (12, DEEP),
    (11, 32),
    (12, DEEP),
    (11, DEEP),
    (14, 512),
    (11, DEEP),
    (12, 64),
    (12, DEEP),
    (11, DEEP),
    (15, 64),
    (11, DEEP),
    (12, DEEP),
    (11, 16),
    (15, DEEP),
    (11, DEEP),
    (12, 256),
    (11, DEEP),
    (12, DEEP),
    (15, 4096),
    (11, DEEP),
    (12, DEEP),
    (13, DEEP),
];
/// Only its table bounds the depth of such a hunt.
const DEEP: u64 = 1_000_000;
/// A table grows by at most so many bits.
const MOST_GROWTH: u32 = 9;
/// Without an idle core, hunting rests this many times as long as it works.
const REST_PER_WORK: u32 = 4;
/// After this much hunting, an optimised pan pays.
const WORTH_OPTIMISING: Duration = Duration::from_secs(5);
const LOOK_FOR_CORES_EVERY: Duration = Duration::from_millis(100);

/// The hunts of one search.
pub(super) struct Pack<'a> {
    verifier: &'a Verifier<'a>,
    cores: &'a Cores,
    /// Spin has translated this text.
    text: &'a [u8],
    /// It ends all hunts. A hunt that finds a failure cancels it.
    pub end: Cancel,
    started: AtomicU32,
    ended: AtomicU32,
    /// So many hunters have a borrowed core.
    helpers: AtomicUsize,
    found: Mutex<Option<(u32, Outcome)>>,
    /// No hunt can run, for this reason.
    obstacle: Mutex<Option<Box<Outcome>>>,
}

/// Each second round has tables of twice the size, each fourth of four times, and so on. So rounds of each
/// size get about the same time.
fn strategy_of(seed: u32, earlier: Strategy) -> Strategy {
    let (bits, depth) = ROUND[seed as usize % ROUND.len()];
    let round = seed / ROUND.len() as u32 + 1;
    let table_bits = bits + round.trailing_zeros().min(MOST_GROWTH);
    Strategy {
        seed: Some(seed),
        storage: Storage::Given,
        depth: depth.min(2 << table_bits),
        table_bits,
        is_long: false,
        // In a bit-state search, the reduction costs a second table, and more time than it saves.
        may_reduce: false,
        ..earlier
    }
}

impl<'a> Pack<'a> {
    pub fn new(verifier: &'a Verifier<'a>, cores: &'a Cores, text: &'a [u8]) -> Self {
        Self {
            verifier,
            cores,
            text,
            end: verifier.cancel.child(),
            started: AtomicU32::new(0),
            ended: AtomicU32::new(0),
            helpers: AtomicUsize::new(0),
            found: Mutex::default(),
            obstacle: Mutex::default(),
        }
    }

    /// Hunts on each core that is idle, until `end`. Unless this thread `has_core`, it hunts only while
    /// no other does, and for a small share of the time.
    pub fn hunt(&self, whole: Strategy, has_core: bool) {
        let strategy = Strategy { source: whole.best_source, is_optimised: false, ..whole };
        let most_helpers = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let recruit = || {
                while self.helpers.load(Relaxed) < most_helpers
                    && let Some(core) = self.cores.borrow()
                {
                    self.helpers.fetch_add(1, Relaxed);
                    scope.spawn(move || {
                        self.run_hunter(strategy, |_| !self.cores.are_overdrawn());
                        drop(core);
                        self.helpers.fetch_sub(1, Relaxed);
                    });
                }
            };
            self.run_hunter(strategy, |worked| {
                let mut rest_ends =
                    Instant::now() + if has_core { Duration::ZERO } else { worked * REST_PER_WORK };
                loop {
                    recruit();
                    let now = Instant::now();
                    if !has_core && self.helpers.load(Relaxed) > 0 {
                        rest_ends = now + LOOK_FOR_CORES_EVERY * 2;
                    }
                    if now >= rest_ends {
                        return true;
                    }
                    if !self.end.sleep_until(rest_ends.min(now + LOOK_FOR_CORES_EVERY))
                        || now > self.verifier.deadline
                    {
                        return false;
                    }
                }
            });
        });
    }

    /// The same, beside a whole search that has started at `start`. That is left alone while it is quick.
    pub fn hunt_beside(&self, whole: Strategy, start: Instant) {
        if self.end.sleep_until(start + PATIENCE) {
            self.hunt(whole, false);
        }
    }

    /// One hunt after another, while `may_go_on`. That is told how long the last one has taken.
    fn run_hunter(&self, strategy: Strategy, mut may_go_on: impl FnMut(Duration) -> bool) {
        if !may_go_on(Duration::ZERO) {
            return;
        }
        if let Err(stop) = self.try_hunts(strategy, may_go_on)
            && !matches!(stop.reason, Some(Reason::Timeout | Reason::Interrupted))
        {
            self.obstacle.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(stop);
            self.end.cancel();
        }
    }

    fn try_hunts(
        &self,
        mut strategy: Strategy,
        mut may_go_on: impl FnMut(Duration) -> bool,
    ) -> Attempt<()> {
        let mut start = Instant::now();
        let scratch = Temporary::scratch().map_err(no_scratch)?;
        self.copy_translation(&scratch)?;
        let flags = self.verifier.flags.for_hunting();
        let gauge = Gauge::default();
        let hunter = Verifier {
            flags: &flags,
            gauge: &gauge,
            ..self.verifier.beside(scratch.path(), &self.end)
        };
        let mut worked = Duration::ZERO;
        loop {
            let seed = hunter.search.first_seed.wrapping_add(self.started.fetch_add(1, Relaxed));
            let last =
                hunter.retry(strategy_of(seed, strategy), |strategy| hunter.run_hunt(strategy))?;
            let hunts = self.ended.fetch_add(1, Relaxed) + 1;
            self.verifier.gauge.update(|progress| progress.hunts = hunts);
            strategy = last.strategy;
            match last.finding {
                Finding::Settled(Verdict::Fail, ..) => {
                    // The end of the hunts is not to lose a failure that is found already.
                    let replayer = hunter.beside(scratch.path(), self.verifier.cancel);
                    let outcome = replayer.with_replay(replayer.outcome(last), self.text)?;
                    // Only a failure that Spin replays counts.
                    if outcome.replay.is_some() {
                        self.found
                            .lock()
                            .unwrap_or_else(PoisonError::into_inner)
                            .get_or_insert((seed, outcome));
                        self.end.cancel();
                        return Ok(());
                    }
                    self.copy_translation(&scratch)?;
                }
                Finding::Settled(Verdict::Error, ..) => return Err(hunter.outcome(last).into()),
                _ => {}
            }
            worked += start.elapsed();
            strategy.is_optimised = worked > WORTH_OPTIMISING && hunter.tools.optimising.is_some();
            if !may_go_on(start.elapsed()) {
                return Ok(());
            }
            start = Instant::now();
        }
    }

    fn copy_translation(&self, scratch: &Temporary) -> Attempt<()> {
        for name in TRANSLATED_FILES {
            fs::copy(self.verifier.scratch.join(name), scratch.path().join(name))
                .map_err(no_scratch)?;
        }
        Ok(())
    }

    /// The failure that a hunt has found, or else `otherwise`. Either has the record of the hunts.
    pub fn conclude(self, otherwise: impl FnOnce(Option<Box<Outcome>>) -> Outcome) -> Outcome {
        let found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let obstacle = self.obstacle.into_inner().unwrap_or_else(PoisonError::into_inner);
        let failing_seed = found.as_ref().map(|(seed, _)| *seed);
        let mut outcome = found.map_or_else(|| otherwise(obstacle), |(_, outcome)| outcome);
        let count = self.ended.into_inner();
        if count > 0 {
            let first_seed = self.verifier.search.first_seed;
            outcome.method.hunts = Some(Hunts { first_seed, count, failing_seed });
        }
        outcome
    }

    pub fn has_found(&self) -> bool {
        self.found.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

impl Verifier<'_> {
    /// A hunt is meant to run out of depth. And only an extended pan can hunt.
    fn run_hunt(&self, strategy: Strategy) -> Attempt<(Finding, Printed)> {
        if strategy.source == Source::Spin {
            let message = "this Spin writes a pan that cannot hunt";
            return Err(Outcome::new(Verdict::Error, Reason::Pan, message).into());
        }
        let mut printed = Printed::default();
        let _ = fs::remove_file(self.trail());
        let status = self.run(self.pan(strategy), &mut |line| printed.read(line))?;
        let finding = match printed.report.finding(self.search, strategy.may_reduce, status) {
            Finding::Needs(Need::Depth | Need::Memory(_)) => {
                Finding::Settled(Verdict::Incomplete, Reason::Approximate, String::new())
            }
            finding => finding,
        };
        Ok((finding, printed))
    }
}
