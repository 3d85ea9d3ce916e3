//! Runs searches on several threads, while the caller weaves the next ones.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::mpsc::{channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::watch::Watchlist;
use super::{Events, Subject};
use crate::cancel::Cancel;
use crate::results::database::{Done, Slot};
use crate::results::digest;
use crate::results::{Cache, Run};
use crate::spin::{
    self, Budget, Claims, Cores, Explanation, Flags, Gauge, Outcome, Reason, Search, Tools, Verdict,
};
use crate::trace::{Author, Line, Listing, Role, Statement};

/// One search that is to be done.
pub struct Task {
    pub slot: Slot,
    /// This tells its result from that of another text, or of other flags or tools.
    pub key: String,
    /// This names its case while it runs.
    pub title: String,
    pub subject: Arc<Subject>,
    pub search: Search,
}

pub struct Runner {
    pub tools: Tools,
    pub flags: Flags,
    pub budget: Budget,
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
                run.budget = Some(self.budget);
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
    fn key(&self, Task { subject, search, .. }: &Task) -> Option<String> {
        let options = serde_json::to_vec(&(
            env!("CARGO_PKG_VERSION"),
            search,
            &self.flags,
            self.tools.stamp(),
        ))
        .ok()?;
        (self.uses_cache && subject.c_folder.is_none())
            .then(|| digest(&[&subject.listing.text, &options]))
    }

    fn run(&self, task: &Task, shared: &Shared, gauge: &Gauge) -> Run {
        let start = Instant::now();
        let key = self.key(task);
        let Task { subject, search, .. } = task;
        let cached = key.as_ref().and_then(|key| self.cache.recall(key));
        let is_cached = cached.is_some();
        let outcome = cached.unwrap_or_else(|| {
            let request = spin::Request {
                tools: &self.tools,
                flags: &self.flags,
                budget: self.budget,
                cancel: &self.cancel,
                search,
                c_folder: subject.c_folder.as_deref(),
                cores: &shared.cores,
                claims: &shared.claims,
                gauge,
            };
            spin::verify(&request, &subject.listing)
        });
        let is_final = outcome.verdict == Verdict::Pass || outcome.replay.is_some();
        if let Some(key) = key.filter(|_| is_final && !is_cached) {
            self.cache.remember(&key, &outcome);
        }
        Run { seconds: start.elapsed().as_secs_f64(), is_cached, ..self.explain(task, outcome) }
    }

    /// Puts an outcome into the user's terms.
    fn explain(&self, Task { subject, search, .. }: &Task, mut outcome: Outcome) -> Run {
        let Explanation { message, place, trace, spellings } =
            spin::explain(&mut outcome, search, &subject.listing);
        outcome.message = message;
        if outcome.verdict != Verdict::Error {
            outcome.notes.extend(search.corrections.notes.iter().cloned());
        }
        if subject.c_folder.is_some() && outcome.verdict == Verdict::Fail {
            outcome.notes.push("this replay does not run embedded C; `./pan -r` does".into());
        }
        let commands = if outcome.pan_flags.is_empty() {
            Vec::new()
        } else {
            spin::commands(&self.flags, search, &outcome)
        };
        let woven = match outcome.searched_text.take() {
            _ if trace.is_none() => Vec::new(),
            Some(text) => subject.listing.with_line_markers(&text),
            None => subject.woven.clone(),
        };
        let unreached_lines = &outcome.unreached_assertions;
        Run {
            place,
            spellings,
            unreached: unreached(&subject.listing, unreached_lines),
            // Only the cases of a family reach an assertion for each other.
            reached: if subject.is_listed {
                reached(&subject.listing, unreached_lines)
            } else {
                BTreeSet::new()
            },
            search: Some(search.clone()),
            outcome,
            woven,
            counterexample: trace,
            commands,
            ..Run::default()
        }
    }
}

fn is_woven_assertion(line: &Line) -> bool {
    line.author == Author::Advice && matches!(line.role, Role::Assertion { .. })
}

/// The woven assertions on these lines, each with the last statement of the model before it.
fn unreached(listing: &Listing, lines: &[u32]) -> Vec<(Statement, Option<Statement>)> {
    let mut found = Vec::new();
    for &number in lines {
        if let Some(assertion) = listing.line(number).filter(|line| is_woven_assertion(line)) {
            let earlier = listing.lines.iter().filter(|line| line.node < assertion.node);
            let own = earlier.filter(|line| line.author == Author::Model);
            // A node can have several lines, and the first is that of its start.
            let neighbour = own.min_by_key(|line| Reverse(line.node));
            found.push((assertion.statement.clone(), neighbour.map(|line| line.statement.clone())));
        }
    }
    found
}

/// The file and the line of each woven assertion that is on none of these lines.
fn reached(listing: &Listing, unreached_lines: &[u32]) -> BTreeSet<(String, u32)> {
    let mut places = BTreeSet::new();
    for (number, line) in listing.numbered() {
        if is_woven_assertion(line) && !unreached_lines.contains(&number) {
            places.insert((line.statement.file.clone(), line.statement.line));
        }
    }
    places
}
