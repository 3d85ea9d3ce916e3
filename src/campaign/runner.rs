//! Runs searches on several threads, while the caller weaves the next ones.

use std::sync::mpsc::{channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::watch::Watchlist;
use super::{Events, Subject, reachable};
use crate::cancel::Cancel;
use crate::results::database::{Done, Slot};
use crate::results::digest;
use crate::results::{Cache, OtherFailure, Run};
use crate::spin::{
    self, Budget, Claims, Cores, Explanation, Flags, Gauge, Outcome, Purpose, Reason, Search,
    Tools, Verdict,
};
use crate::vacuity::Review;

/// One search that is to be done.
pub struct Task {
    pub slot: Slot,
    /// This tells its result from that of another text, or of other flags or tools.
    pub key: String,
    /// This names its case while it runs.
    pub title: String,
    pub subject: Arc<Subject>,
    pub search: Search,
    pub review: Review,
    pub flags: Flags,
    pub budget: Budget,
}

pub struct Runner {
    pub tools: Tools,
    pub cancel: Cancel,
    pub cache: Cache,
    pub uses_cache: bool,
    pub jobs: usize,
    /// The names of its workers start with this place.
    pub site: String,
}

/// What the searches of one batch share.
struct Shared {
    cores: Cores,
    claims: Claims,
}

impl Runner {
    /// Runs what `produce` hands in, in that order. A search that is interrupted is not done.
    pub fn run_all(
        &self,
        events: &dyn Events,
        on_done: impl Fn(Done) + Sync,
        produce: impl FnOnce(&mut dyn FnMut(Task)),
    ) {
        // The short queue keeps few woven models in memory.
        let (sender, queue) = sync_channel::<Task>(self.jobs);
        let queue = Mutex::new(queue);
        let shared = Shared { cores: Cores::new(self.jobs), claims: Claims::default() };
        let watchlist = &Watchlist::default();
        let (is_working, end) = channel::<()>();
        let work = &|number: usize| {
            while let Some(task) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
                let _core = shared.cores.take();
                let title = format!("{}, {}", task.title, task.search);
                let mut run =
                    watchlist.watching(number, title, |gauge| self.run(&task, &shared, gauge));
                run.worker = Some(format!("{}/{number}", self.site));
                run.budget = Some(task.budget);
                if run.outcome.reason != Some(Reason::Interrupted) {
                    on_done(Done { slot: task.slot, key: task.key, run });
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(move || watchlist.report(events, &end));
            let mut unstarted = 1..=self.jobs;
            produce(&mut |task| {
                if let Some(number) = unstarted.next() {
                    let is_working = is_working.clone();
                    scope.spawn(move || {
                        work(number);
                        drop(is_working);
                    });
                }
                let _ = sender.send(task);
            });
            drop((sender, is_working));
        });
    }

    /// Embedded C may read anything, so its verdict has no key.
    fn key(&self, Task { subject, search, review, flags, .. }: &Task) -> Option<String> {
        let options = serde_json::to_vec(&(
            env!("CARGO_PKG_VERSION"),
            search,
            &review.questions,
            flags,
            self.tools.stamp(),
        ))
        .ok()?;
        (self.uses_cache && subject.c_folder.is_none())
            .then(|| digest(&[&subject.listing.text, &options]))
    }

    fn run(&self, task: &Task, shared: &Shared, gauge: &Gauge) -> Run {
        let start = Instant::now();
        let key = self.key(task);
        let Task { subject, search, review, .. } = task;
        let questions = &review.questions;
        let cached = key.as_ref().and_then(|key| self.cache.recall(key));
        let is_cached = cached.is_some();
        let outcome = cached.unwrap_or_else(|| {
            let request = spin::Request {
                tools: &self.tools,
                flags: &task.flags,
                budget: task.budget,
                cancel: &self.cancel,
                search,
                questions,
                c_folder: subject.c_folder.as_deref(),
                cores: &shared.cores,
                claims: &shared.claims,
                gauge,
            };
            spin::verify(&request, &subject.listing)
        });
        // With more time, a further search that was asked for may come to its end.
        let is_cut = (questions.is_thorough || questions.wants_coverage)
            && !questions.are_answered_by(&outcome.answers);
        let is_final = (outcome.verdict == Verdict::Pass || outcome.replay.is_some())
            && !is_cut
            && !outcome.is_unfinished;
        if let Some(key) = key.filter(|_| is_final && !is_cached) {
            self.cache.remember(&key, &outcome);
        }
        Run { seconds: start.elapsed().as_secs_f64(), is_cached, ..self.explain(task, outcome) }
    }

    /// Puts an outcome into the user's terms.
    fn explain(
        &self,
        Task { subject, search, review, flags, .. }: &Task,
        mut outcome: Outcome,
    ) -> Run {
        let explain = |outcome: &mut Outcome| {
            let mut explanation = spin::explain(outcome, search, &subject.listing);
            if let Some(trace) = &mut explanation.trace {
                trace.provenance = Some(subject.provenance(flags));
            }
            explanation
        };
        let Explanation { message, place, trace, spellings, prints } = explain(&mut outcome);
        let mut others = Vec::new();
        for mut other in std::mem::take(&mut outcome.others) {
            let Explanation { message, place, trace, prints, .. } = explain(&mut other);
            others.push(OtherFailure {
                reason: other.reason.unwrap_or(Reason::Runtime),
                message,
                place,
                prints,
                counterexample: trace,
                trail: other.trail,
                kept: None,
            });
        }
        let error = std::mem::replace(&mut outcome.message, message);
        if outcome.verdict != Verdict::Error && search.purpose != Some(Purpose::Progress) {
            outcome.notes.extend(search.corrections.notes.iter().cloned());
        }
        if subject.c_folder.is_some() && outcome.verdict == Verdict::Fail {
            outcome.notes.push("this replay does not run embedded C; `./pan -r` does".into());
        }
        let commands = if outcome.pan_flags.is_empty() {
            Vec::new()
        } else {
            spin::commands(flags, search, &outcome)
        };
        let woven = match outcome.searched_text.take() {
            _ if trace.is_none() => Vec::new(),
            Some(text) => subject.listing.with_line_markers(&text),
            None if search.is_for_reachable() => {
                subject.listing.with_line_markers(&subject.listing.text)
            }
            None => subject.woven.clone(),
        };
        let mut run = Run {
            place,
            spellings,
            findings: review.findings(&outcome, &subject.listing),
            search: Some(search.clone()),
            outcome,
            woven,
            counterexample: trace,
            commands,
            prints,
            others,
            ..Run::default()
        };
        reachable::conclude(&mut run, &error);
        run
    }
}
