//! Runs searches on several threads, while the caller weaves the next ones.

use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::time::Instant;

use super::cache::digest;
use super::database::Done;
use super::{Counterexample, Run, Shelf, Subject, Task};
use crate::cancel::Cancel;
use crate::promela::Statement;
use crate::spin::{self, Budget, Flags, Outcome, Reason, Tools, Verdict};

pub struct Runner {
    pub tools: Tools,
    pub flags: Flags,
    pub budget: Budget,
    pub cancel: Cancel,
    pub shelf: Shelf,
    pub uses_cache: bool,
    pub jobs: usize,
    /// Where it runs, for the names of its workers.
    pub site: String,
}

impl Runner {
    /// Runs what `produce` hands in, in that order. A search that is interrupted is not done.
    pub fn run_all(
        &self,
        on_done: impl Fn(Done) + Sync,
        produce: impl FnOnce(&mut dyn FnMut(Task)),
    ) {
        // The short queue keeps few woven models in memory.
        let (sender, queue) = sync_channel::<Task>(self.jobs);
        let queue = Mutex::new(queue);
        let work = &|number: usize| {
            while let Some(task) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
                let (worker, budget) = (Some(format!("{}/{number}", self.site)), Some(self.budget));
                let run = Run { worker, budget, ..self.run(&task) };
                if run.outcome.reason != Some(Reason::Interrupted) {
                    on_done(Done { slot: task.slot, key: task.key, run });
                }
            }
        };
        std::thread::scope(|scope| {
            let mut unstarted = 1..=self.jobs;
            produce(&mut |task| {
                if let Some(number) = unstarted.next() {
                    scope.spawn(move || work(number));
                }
                let _ = sender.send(task);
            });
            drop(sender);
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

    fn run(&self, task: &Task) -> Run {
        let (start, key, Task { subject, search, .. }) = (Instant::now(), self.key(task), task);
        let cached = key.as_ref().and_then(|key| self.shelf.recall(key));
        let is_cached = cached.is_some();
        let outcome = cached.unwrap_or_else(|| {
            let request = spin::Request {
                tools: &self.tools,
                flags: &self.flags,
                budget: self.budget,
                cancel: &self.cancel,
                search,
                c_folder: subject.c_folder.as_deref(),
            };
            spin::verify(&request, &subject.listing.text)
        });
        let is_final = outcome.verdict == Verdict::Pass || outcome.replay.is_some();
        if let Some(key) = key.filter(|_| is_final && !is_cached) {
            self.shelf.remember(&key, &outcome);
        }
        Run { seconds: start.elapsed().as_secs_f64(), is_cached, ..self.explain(task, outcome) }
    }

    /// Puts an outcome into the user's terms.
    fn explain(&self, Task { subject, search, .. }: &Task, mut outcome: Outcome) -> Run {
        let replay = outcome.replay.take();
        let counterexample = replay
            .as_ref()
            .zip(outcome.reason)
            .map(|(replay, reason)| Counterexample::new(subject, replay, reason));
        let failed = replay.and_then(|replay| subject.listing.statement(replay.failed_line?)).map(
            |failed| {
                let steps = counterexample.iter().flat_map(|found| &found.steps).rev();
                steps
                    .map(|step| &step.statement)
                    .find(|step| {
                        (&step.file, step.line) == (&failed.file, failed.line)
                            && step.text.starts_with("assert")
                    })
                    .unwrap_or(failed)
                    .clone()
            },
        );
        if outcome.verdict != Verdict::Error {
            outcome.notes.extend(search.corrections.notes.iter().cloned());
        }
        if subject.c_folder.is_some() && counterexample.is_some() {
            outcome.notes.push("this replay does not run embedded C; `./pan -r` does".into());
        }
        let commands = if outcome.pan_flags.is_empty() {
            Vec::new()
        } else {
            spin::commands(&self.flags, search, &outcome)
        };
        Run {
            place: failed.or_else(|| subject.listing.statement(outcome.line?).cloned()),
            unreached: outcome
                .unreached_assertions
                .iter()
                .filter_map(|&line| unreached(subject, line))
                .collect(),
            reached: (1..)
                .zip(&subject.listing.lines)
                .filter(|(line, statement)| {
                    subject.is_listed
                        && statement.text.starts_with("assert")
                        && subject.is_advice(statement)
                        && !outcome.unreached_assertions.contains(line)
                })
                .map(|(_, statement)| (statement.file.clone(), statement.line))
                .collect(),
            search: Some(search.clone()),
            outcome,
            woven: if counterexample.is_some() { subject.woven.clone() } else { Vec::new() },
            counterexample,
            commands,
            ..Run::default()
        }
    }
}

fn unreached(subject: &Subject, line: u32) -> Option<(Statement, Option<Statement>)> {
    let assertion =
        subject.listing.statement(line).filter(|statement| subject.is_advice(statement))?;
    let earlier = subject
        .listing
        .lines
        .iter()
        .take(line as usize)
        .rfind(|statement| !subject.is_advice(statement));
    Some((assertion.clone(), earlier.cloned()))
}
