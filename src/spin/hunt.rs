//! Partial searches, each in another order, that look for a failure beside the whole search.
//!
//! A depth-first search can spend all its time in one corner of a large graph. A *hunt* is a bit-state
//! search with a small table, which ends soon. Its seed fixes all about it: its order of processes and of
//! options, its depth, and its size. A hunt that finds nothing proves nothing.

use std::fs;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::thread::Scope;
use std::time::{Duration, Instant};

use super::attempt::Printed;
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

/// What the first hunter of a search may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Share {
    /// No whole search runs, so it has the core of that.
    WholeCore,
    /// It hunts for a small share of the time, and only while no other hunter has an idle core.
    Small,
}

/// The hunts of one search. A *hunter* is a thread that runs one hunt after another.
pub(super) struct Hunting<'a> {
    verifier: &'a Verifier<'a>,
    cores: &'a Cores,
    /// Spin has translated this text.
    text: &'a [u8],
    /// It stops all hunters. One that finds a failure, or cannot hunt, cancels it too.
    pub stop: Cancel,
    started: AtomicU32,
    ended: AtomicU32,
    /// So many hunters have a borrowed core.
    helpers: AtomicUsize,
    /// This is the first failure that Spin has replayed, with the seed of its hunt.
    failure: OnceLock<(u32, Outcome)>,
    unreplayed_seed: OnceLock<u32>,
    /// This is why no hunt can run.
    error: OnceLock<Outcome>,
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

impl<'a> Hunting<'a> {
    pub fn new(verifier: &'a Verifier<'a>, cores: &'a Cores, text: &'a [u8]) -> Self {
        Self {
            verifier,
            cores,
            text,
            stop: verifier.cancel.child(),
            started: AtomicU32::new(0),
            ended: AtomicU32::new(0),
            helpers: AtomicUsize::new(0),
            failure: OnceLock::new(),
            unreplayed_seed: OnceLock::new(),
            error: OnceLock::new(),
        }
    }

    /// Hunts on this thread and on each idle core, until `stop`. `whole` is the strategy of the whole search.
    pub fn run(&self, whole: Strategy, share: Share) {
        let strategy = Strategy { source: whole.best_source, is_optimised: false, ..whole };
        std::thread::scope(|scope| {
            self.run_hunter(strategy, |worked| {
                if share == Share::Small {
                    self.rest(worked * REST_PER_WORK, scope, strategy)
                } else {
                    self.recruit_helpers(scope, strategy);
                    true
                }
            });
        });
    }

    /// Starts a hunter on each idle core. That ends when a search needs the core.
    fn recruit_helpers<'s>(&'s self, scope: &'s Scope<'s, '_>, strategy: Strategy) {
        // `-j` may name more cores than there are.
        let most = std::thread::available_parallelism().map_or(1, usize::from);
        while self.helpers.load(Relaxed) < most
            && let Some(core) = self.cores.borrow()
        {
            self.helpers.fetch_add(1, Relaxed);
            scope.spawn(move || {
                self.run_hunter(strategy, |_| !self.cores.are_overdrawn());
                drop(core);
                self.helpers.fetch_sub(1, Relaxed);
            });
        }
    }

    /// Waits for `time`, and for as long as helpers hunt. Tells whether hunting is still wanted.
    fn rest<'s>(&'s self, time: Duration, scope: &'s Scope<'s, '_>, strategy: Strategy) -> bool {
        let end = Instant::now() + time;
        loop {
            self.recruit_helpers(scope, strategy);
            let has_helpers = self.helpers.load(Relaxed) > 0;
            if !has_helpers && Instant::now() >= end {
                return true;
            }
            let next_look = Instant::now() + LOOK_FOR_CORES_EVERY;
            let wake = if has_helpers { next_look } else { next_look.min(end) };
            if !self.stop.sleep_until(wake) || wake > self.verifier.deadline {
                return false;
            }
        }
    }

    /// Calls `before_hunt` with the time that the last hunt has taken, and hunts again if that says so.
    fn run_hunter(&self, strategy: Strategy, mut before_hunt: impl FnMut(Duration) -> bool) {
        if before_hunt(Duration::ZERO)
            && let Err(end) = self.try_hunts(strategy, before_hunt)
            && !matches!(end.reason, Some(Reason::Timeout | Reason::Interrupted))
        {
            self.error.get_or_init(|| *end);
            self.stop.cancel();
        }
    }

    fn try_hunts(
        &self,
        mut strategy: Strategy,
        mut before_hunt: impl FnMut(Duration) -> bool,
    ) -> Attempt<()> {
        let mut start = Instant::now();
        let scratch = Temporary::scratch().map_err(no_scratch)?;
        self.copy_translation(&scratch)?;
        let flags = self.verifier.flags.for_hunting();
        let gauge = Gauge::default();
        let hunter = Verifier {
            flags: &flags,
            gauge: &gauge,
            ..self.verifier.beside(scratch.path(), &self.stop)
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
                    self.note_failure(
                        seed,
                        replayer.with_replay(replayer.outcome(last), self.text)?,
                    );
                    // The replay has changed the files.
                    self.copy_translation(&scratch)?;
                }
                Finding::Settled(Verdict::Error, ..) => return Err(hunter.outcome(last).into()),
                _ => {}
            }
            worked += start.elapsed();
            strategy.is_optimised = worked > WORTH_OPTIMISING && hunter.tools.optimising.is_some();
            if self.stop.is_cancelled() || !before_hunt(start.elapsed()) {
                return Ok(());
            }
            start = Instant::now();
        }
    }

    /// Only a failure that Spin replays counts.
    fn note_failure(&self, seed: u32, outcome: Outcome) {
        if outcome.replay.is_none() {
            self.unreplayed_seed.get_or_init(|| seed);
            return;
        }
        self.failure.get_or_init(|| (seed, outcome));
        self.stop.cancel();
    }

    fn copy_translation(&self, scratch: &Temporary) -> Attempt<()> {
        for name in TRANSLATED_FILES {
            fs::copy(self.verifier.scratch.join(name), scratch.path().join(name))
                .map_err(no_scratch)?;
        }
        Ok(())
    }

    pub fn failure(&self) -> Option<&Outcome> {
        self.failure.get().map(|(_, outcome)| outcome)
    }

    pub fn error(&self) -> Option<&Outcome> {
        self.error.get()
    }

    /// Adds the record of the hunts to the outcome of their search.
    pub fn record(&self, outcome: &mut Outcome) {
        let count = self.ended.load(Relaxed);
        let unreplayed_seed =
            self.unreplayed_seed.get().copied().filter(|_| outcome.verdict != Verdict::Fail);
        if let Some(seed) = unreplayed_seed {
            let note =
                format!("the hunt with seed {seed} has seen a failure, but Spin did not replay it");
            outcome.notes.push(note);
        }
        outcome.method.hunts = (count > 0).then(|| Hunts {
            first_seed: self.verifier.search.first_seed,
            count,
            failing_seed: self.failure.get().map(|(seed, _)| *seed),
            unreplayed_seed,
        });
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
