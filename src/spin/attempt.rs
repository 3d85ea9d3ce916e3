//! One run of pan, which is stopped as soon as its figures call for another strategy.

use std::fs;
use std::time::{Duration, Instant};

use super::forecast::Forecast;
use super::process::Stop;
use super::report::{Finding, Report, snapshot};
use super::strategy::{LARGE_SEARCH, Need, Strategy, Usage};
use super::verifier::{Attempt, Verifier};
use super::{Activity, Cores, Figures, Reason, Verdict, arithmetic};

/// A search that takes longer than this is not quick. An optimised pan takes some two seconds to build.
pub(super) const PATIENCE: Duration = Duration::from_millis(700);

/// What one run of pan has printed.
#[derive(Default)]
pub(super) struct Printed {
    pub report: Report,
    /// A check of arithmetic names the line of its statement, or 0 if it is in none.
    pub fault_line: Option<u32>,
    /// These are the last figures that it has printed on its way.
    snapshot: Option<Figures>,
}

impl Printed {
    pub fn read(&mut self, line: &str) {
        self.report.read(line);
        self.fault_line = self.fault_line.or_else(|| arithmetic::fault_line(line));
    }

    /// A pan that is killed has no report.
    pub fn figures(&self) -> Option<Figures> {
        self.report.figures.filter(|figures| figures.states > 0).or(self.snapshot)
    }
}

impl Verifier<'_> {
    /// Runs pan until it ends, needs another strategy, or `limit` has come. `printed` is filled in
    /// even if the search is cut.
    pub(super) fn run_pan(
        &self,
        strategy: Strategy,
        limit: Instant,
        printed: &mut Printed,
    ) -> Attempt<Finding> {
        let has_answer = |need: &Need| strategy.next(need, self.limits).is_some();
        // A short search goes on past its depth, as it may still find an error. A long one starts anew.
        let stops_at_depth = strategy.is_long && has_answer(&Need::Depth);
        let mut forecast = Forecast::new(strategy.storage, self.budget.memory_mb);
        let mut need = None;
        let _ = fs::remove_file(self.trail());
        let mut pan = self.pan(strategy);
        if strategy.is_long {
            // A large table is read at random, which is faster in huge pages. Only glibc knows this.
            pan.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        }
        self.gauge.start(Activity::Searching);
        let start = Instant::now();
        let ended = self.watch_and_stop(pan, limit, Stop::Interrupt, &mut |line| {
            if let Some(figures) = snapshot(line) {
                printed.snapshot = Some(figures);
                self.gauge.update(|progress| {
                    progress.figures = Some(figures);
                    progress.states_per_second =
                        figures.states as f64 / start.elapsed().as_secs_f64();
                });
                let usage = Usage { states: figures.states, depth: figures.depth, vector_bytes: 0 };
                if figures.states >= LARGE_SEARCH && has_answer(&Need::FewerStates) {
                    need.get_or_insert(Need::FewerStates);
                } else if forecast.calls_for_less(figures) && has_answer(&Need::Memory(usage)) {
                    need.get_or_insert(Need::Memory(usage));
                }
            }
            printed.read(line);
            if stops_at_depth && printed.report.is_too_deep {
                need.get_or_insert(Need::Depth);
            }
            need.is_none()
        });
        // A failure stands, however pan was stopped. But a check that is cancelled keeps nothing.
        let is_cancelled =
            ended.as_ref().is_err_and(|stop| stop.reason == Some(Reason::Interrupted));
        let finding = printed.report.finding(self.search, strategy.may_reduce, None);
        if matches!(finding, Finding::Settled(Verdict::Fail, ..)) && !is_cancelled {
            return Ok(finding);
        }
        let status = ended?;
        let finding = match (need, status) {
            // Only the report has the size of a state.
            (Some(Need::Memory(_)), _) if printed.report.figures.is_some() => {
                Finding::Needs(Need::Memory(printed.report.usage()))
            }
            (Some(need), _) => Finding::Needs(need),
            (None, Some(_)) => printed.report.finding(self.search, strategy.may_reduce, status),
            (None, None) => Finding::Needs(Need::Speed),
        };
        Ok(finding)
    }

    /// Runs the pan of a long search. If that was built quickly, an optimised one is built meanwhile, and
    /// takes over if it is ready before the search ends.
    pub(super) fn race_optimiser(
        &self,
        strategy: Strategy,
        cores: &Cores,
        search_start: Instant,
        printed: &mut Printed,
    ) -> Attempt<Finding> {
        let optimised = strategy.next(&Need::Speed, self.limits);
        let Some(optimised) = optimised.filter(|_| self.tools.optimising.is_some()) else {
            return self.run_pan(strategy, self.deadline, printed);
        };
        let race = self.cancel.child();
        let racer = self.beside(self.scratch, &race);
        let (found, is_compiled) = std::thread::scope(|scope| {
            let optimiser = scope.spawn(|| {
                let core = cores.borrow();
                // Without an idle core it slows some search down, so it waits until that may pay.
                let may_start = core.is_some() || race.sleep_until(search_start + PATIENCE);
                let is_compiled = may_start && racer.compile_next(optimised).is_ok();
                if is_compiled {
                    race.cancel();
                }
                is_compiled
            });
            let found = racer.run_pan(strategy, self.deadline, printed);
            race.cancel();
            (found, optimiser.join().unwrap_or(false))
        });
        let is_overtaken =
            found.as_ref().is_err_and(|stop| stop.reason == Some(Reason::Interrupted));
        if is_overtaken && is_compiled && !self.cancel.is_cancelled() {
            self.install_next(optimised)?;
            return Ok(Finding::Needs(Need::Speed));
        }
        found
    }
}
