//! The further searches that answer what the search itself has left open.
//!
//! All alternatives of a formula become claims of one pan, so they cost one translation and one quick build.
//! Those *brief* searches share a small number of states. What they leave open gets a search like any
//! other, if the questions are thorough.

use std::time::{Duration, Instant};

use super::attempt::Printed;
use super::formulas;
use super::questions::{Execution, Questions, Standing};
use super::report::{Finding, snapshot};
use super::search::{Request, search_once};
use super::setup::Setup;
use super::strategy::{Need, Source, Strategy};
use super::verifier::{Attempt, Builds, Verifier, scratch_with};
use super::{Budget, Gauge, Outcome, Reason, Search, Verdict, explanation};
use crate::aspect::Property;
use crate::trace::Listing;

/// All brief searches after one pass store no more states than these. A time would not give the same
/// answers on each machine.
const BRIEF_STATES: u64 = 50_000;
/// This only ends the rare search whose states or formulas are slow to come.
const BRIEF_TIME: Duration = Duration::from_secs(5);

struct Further<'a> {
    request: &'a Request<'a>,
    listing: &'a Listing,
    deadline: Instant,
    states_left: u64,
}

/// Adds to the answers of `outcome`. The error is that the check was interrupted.
pub(super) fn answer(
    request: &Request<'_>,
    listing: &Listing,
    deadline: Instant,
    outcome: &mut Outcome,
) -> Attempt<()> {
    let questions = request.questions;
    let mut further = Further { request, listing, deadline, states_left: BRIEF_STATES };
    let passes = outcome.verdict == Verdict::Pass;
    // After a bad index, a search cannot go on.
    let can_be_covered =
        outcome.verdict == Verdict::Fail && !explanation::is_bad_index(&outcome.message);
    let needs_all_runs = (passes || (questions.wants_coverage && can_be_covered))
        && questions.needs_all_runs(outcome.answers.execution.as_ref());
    let needs_alternatives = passes && !questions.alternatives.is_empty();
    if !needs_all_runs && !needs_alternatives {
        return Ok(());
    }

    let start = Instant::now();
    if needs_all_runs && let Some(whole) = further.execution_of_all_runs() {
        outcome.answers.execution = Some(whole);
    }
    if needs_alternatives {
        outcome.answers.alternatives = further.standings(!outcome.has_slow_formula);
    }
    if let Some(timing) = &mut outcome.timing {
        timing.search += start.elapsed().as_secs_f64();
    }
    if request.cancel.is_cancelled() {
        return Err(Outcome::new(Verdict::Incomplete, Reason::Interrupted, "").into());
    }
    Ok(())
}

fn standing_of(verdict: Verdict) -> Standing {
    match verdict {
        Verdict::Pass => Standing::Holds,
        Verdict::Fail => Standing::Fails,
        Verdict::Incomplete | Verdict::Error => Standing::Undecided,
    }
}

fn claim_name(number: usize) -> String {
    format!("weave_alternative_{number}")
}

impl Further<'_> {
    /// A search like any other, in the time that is left.
    fn search(&self, search: &Search, listing: &Listing, questions: &Questions) -> Outcome {
        let time = self.deadline.saturating_duration_since(Instant::now());
        let budget = Budget { time, ..self.request.budget };
        search_once(&Request { search, questions, budget, ..*self.request }, listing)
    }

    /// Has `work` use a verifier whose folder has `text`. What goes wrong there leaves a question open.
    fn briefly<T>(
        &mut self,
        search: &Search,
        text: &[u8],
        work: impl FnOnce(&mut Self, &Verifier<'_>, Strategy) -> Attempt<T>,
    ) -> Option<T> {
        let Request { tools, flags, budget, cancel, c_folder, .. } = *self.request;
        let setup = Setup::new(flags, search, tools, budget, text, c_folder);
        let scratch = scratch_with(text).ok()?;
        let verifier = Verifier {
            tools,
            flags: &setup.flags,
            search,
            budget: setup.budget,
            cancel,
            deadline: self.deadline.min(Instant::now() + BRIEF_TIME),
            scratch: scratch.path(),
            limits: setup.limits,
            gauge: &Gauge::default(),
            extension: None,
            aliased: &self.listing.clashing_names,
            builds: Builds::default(),
        };
        let first = Strategy { source: Source::Spin, ..setup.first_strategy(search, false) };
        work(self, &verifier, first).ok()
    }

    /// Gives the verdict, and what pan has printed.
    fn run(&mut self, verifier: &Verifier<'_>, first: Strategy) -> Attempt<(Verdict, Printed)> {
        let last = verifier.retry(first, |strategy| {
            let mut printed = Printed::default();
            let status =
                verifier.watch(verifier.pan(strategy), verifier.deadline, &mut |line| {
                    printed.read(line);
                    snapshot(line).is_none_or(|figures| figures.states < self.states_left)
                })?;
            let stored = printed.report.figures.map_or(u64::MAX, |figures| figures.states);
            self.states_left = self.states_left.saturating_sub(stored);
            let finding = match printed.report.finding(verifier.search, strategy.may_reduce, status)
            {
                found @ Finding::Settled(Verdict::Fail, ..) => found,
                found if status.is_some() && !matches!(found, Finding::Needs(Need::Memory(_))) => {
                    found
                }
                _ => Finding::Settled(Verdict::Incomplete, Reason::Cut, String::new()),
            };
            Ok((finding, printed))
        })?;
        let verdict = match last.finding {
            Finding::Pass => Verdict::Pass,
            Finding::Settled(verdict, ..) => verdict,
            Finding::Needs(_) => Verdict::Incomplete,
        };
        Ok((verdict, last.output))
    }

    fn execution_of_all_runs(&mut self) -> Option<Execution> {
        let own = self.request.search;
        let search = Search {
            ignores_end: true,
            may_reduce: own.may_reduce,
            corrections: own.corrections.clone(),
            ..Search::of(Property::Safety)
        };
        let listing = self.listing.with_only_probes(&[])?;
        let questions = Questions { alternatives: Vec::new(), ..self.request.questions.clone() };
        if questions.is_thorough || questions.wants_coverage {
            return self.search(&search, &listing, &questions).answers.execution;
        }
        let text = formulas::without_slow_ones(&listing, None);
        self.briefly(&search, &text, |further, verifier, first| {
            verifier.translate()?;
            verifier.patch(&text)?;
            let Some(recorder) = verifier.start_recording(&questions)? else { return Ok(None) };
            match further.run(verifier, first)? {
                (Verdict::Pass, printed) => {
                    verifier.execution(&recorder, &printed.report.recording, &listing)
                }
                _ => Ok(None),
            }
        })?
    }

    /// An alternative takes Spin about as long to translate as the formula has.
    fn standings(&mut self, is_quickly_translated: bool) -> Vec<Standing> {
        let questions = self.request.questions;
        // A safety search misses each violation that needs a cycle, so its pass would not say that one holds.
        let search = &Search { property: Property::Acceptance, ..self.request.search.clone() };
        let mut standings = vec![Standing::Undecided; questions.alternatives.len()];
        if is_quickly_translated {
            self.decide_briefly(search, &mut standings);
        }
        if questions.is_thorough {
            self.decide_each(&mut standings, |further, number| {
                let formula = &questions.alternatives[number].formula;
                let name = search.claim.as_deref().unwrap_or_default();
                let Some(listing) = further.listing.with_formula(name, formula) else {
                    return Standing::Undecided;
                };
                standing_of(further.search(search, &listing, &Questions::default()).verdict)
            });
        }
        standings
    }

    /// Has `decide` look at each alternative that is still open.
    fn decide_each(
        &mut self,
        standings: &mut [Standing],
        mut decide: impl FnMut(&mut Self, usize) -> Standing,
    ) {
        for (number, alternative) in self.request.questions.alternatives.iter().enumerate() {
            if standings[number] == Standing::Undecided {
                standings[number] = decide(self, number);
            }
            if standings[number] == Standing::Holds {
                standings[number + 1..][..alternative.settles].fill(Standing::Settled);
            }
        }
    }

    fn decide_briefly(&mut self, search: &Search, standings: &mut [Standing]) {
        let questions = self.request.questions;
        let mut text = formulas::without_slow_ones(self.listing, None);
        for (number, alternative) in questions.alternatives.iter().enumerate() {
            text.extend(
                format!("ltl {} {{ {} }}\n", claim_name(number), alternative.formula).bytes(),
            );
        }
        self.briefly(search, &text, |further, verifier, first| {
            verifier.translate()?;
            verifier.patch(&text)?;
            // The flags of the compiler name no claim, so one pan serves all.
            let mut builds = Builds::default();
            further.decide_each(standings, |further, number| {
                let search = Search { claim: Some(claim_name(number)), ..search.clone() };
                let own =
                    Verifier { search: &search, builds: std::mem::take(&mut builds), ..*verifier };
                let found = further.run(&own, first);
                builds = own.builds;
                found.map_or(Standing::Undecided, |(verdict, _)| standing_of(verdict))
            });
            Ok(())
        });
    }
}
