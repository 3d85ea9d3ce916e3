//! One search from start to end: translate, compile, search, and again with more room if need be.

use std::path::Path;
use std::time::{Duration, Instant};

use super::extension::Extension;
use super::formulas::Translated;
use super::hunt::{Hunting, Share};
use super::setup::Setup;
use super::strategy::{LARGE_SEARCH, Strategy};
use super::translation::Translation;
use super::verifier::{Attempt, Builds, MODEL_FILE, Verifier, no_scratch};
use super::{
    Activity, Budget, Claims, Cores, Flags, Gauge, Outcome, Questions, Reason, Search, Simplify,
    Timing, Tools, Verdict, cause, explore, failures, further, whole,
};
use crate::cancel::Cancel;
use crate::source::counted;
use crate::temporary::Temporary;
use crate::trace::Listing;

pub struct Request<'a> {
    pub tools: &'a Tools,
    pub flags: &'a Flags,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    pub search: &'a Search,
    pub questions: &'a Questions,
    /// If the model has embedded C, this is the folder from which that may include files.
    pub c_folder: Option<&'a Path>,
    /// All searches of a check share these two.
    pub cores: &'a Cores,
    pub claims: &'a Claims,
    pub gauge: &'a Gauge,
}

/// Finds the verdict, and then the failures that are wanted, their causes, and the answers to the
/// questions, all within the time of the budget.
pub fn verify(request: &Request<'_>, listing: &Listing) -> Outcome {
    let deadline = Instant::now() + request.budget.time;
    let mut outcome = search_once(request, listing);
    let done = look_into_failure(request, listing, deadline, &mut outcome)
        .and_then(|()| further::answer(request, listing, deadline, &mut outcome));
    match done {
        Ok(()) => outcome,
        Err(interrupted) => *interrupted,
    }
}

/// The error is that the check was interrupted. A failure stands even if its cause cannot be had.
fn look_into_failure(
    request: &Request<'_>,
    listing: &Listing,
    deadline: Instant,
    outcome: &mut Outcome,
) -> Attempt<()> {
    if outcome.verdict != Verdict::Fail {
        return Ok(());
    }
    let start = Instant::now();
    let Request { tools, cancel, flags, c_folder, search, .. } = *request;
    // Hunts have had their own time.
    let deadline = deadline + flags.hunt.unwrap_or_default();
    failures::find(request, listing, deadline, outcome)?;

    request.gauge.start(Activity::Replaying);
    let time = deadline.saturating_duration_since(Instant::now());
    let budget = Budget { time, ..request.budget };
    let simulating = explore::Request { tools, budget, cancel, flags, c_folder };
    let mut others = std::mem::take(&mut outcome.others);
    let all = [&mut *outcome].into_iter().chain(&mut others).collect();
    match cause::add_facts(simulating, search, listing, all) {
        Ok(()) => {}
        Err(stop) if stop.reason == Some(Reason::Interrupted) => return Err(stop),
        Err(stop) => {
            outcome.is_unfinished = true;
            let is_late = stop.reason == Some(Reason::Timeout);
            let why =
                if is_late { "no time was left; `--timeout` allows more" } else { &stop.message };
            outcome.notes.push(format!("the cause of the failure was not looked for: {why}"));
        }
    }
    outcome.others = others;
    if let Some(timing) = &mut outcome.timing {
        timing.search += start.elapsed().as_secs_f64();
    }
    Ok(())
}

/// If Spin has not got the listing itself but `text`, the trail of a failure fits only that.
pub(super) fn note_searched_text(outcome: &mut Outcome, text: &[u8], listing: &Listing) {
    if outcome.verdict != Verdict::Fail || text == listing.text {
        return;
    }
    // A claim that was made of a formula stands after the last line.
    let is_listed = |line: &u32| *line as usize <= listing.lines.len();
    if let Some(replay) = &mut outcome.replay {
        replay.failed_line = replay.failed_line.filter(is_listed);
    }
    outcome.line = outcome.line.filter(is_listed);
    outcome.searched_text = Some(text.to_vec());
}

pub(super) fn search_once(request: &Request<'_>, listing: &Listing) -> Outcome {
    let start = Instant::now();
    let Request { tools, search, budget, c_folder, .. } = *request;
    let setup = Setup::new(request.flags, search, tools, budget, &listing.text, c_folder);
    let scratch = match Temporary::scratch() {
        Ok(scratch) => scratch,
        Err(error) => return *no_scratch(error),
    };
    let extension = Extension::new(listing);
    let verifier = Verifier {
        tools,
        flags: &setup.flags,
        search,
        budget: setup.budget,
        cancel: request.cancel,
        // Hunts get all the time that is asked for, and their failure is still replayed.
        deadline: start + budget.time + setup.flags.hunt.unwrap_or_default(),
        scratch: scratch.path(),
        limits: setup.limits,
        gauge: request.gauge,
        extension: Some(&extension),
        aliased: &listing.clashing_names,
        builds: Builds::default(),
    };
    let translated = verifier.translate_listing(listing, request.claims);
    let translating = start.elapsed();
    let searched =
        translated.and_then(|translated| verifier.search(&setup, request, listing, translated));
    let outcome = searched.unwrap_or_else(|outcome| *outcome);
    let compiling = verifier.builds.lock().time;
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
    let replay = command_line(&["spin"], &spin_flags, &["-t", "-p", MODEL_FILE]);
    // Plain pan would not find the same failure, and its trail would take the place of this one.
    let is_hunted = outcome.method.hunts.is_some_and(|hunts| hunts.failing_seed.is_some());
    if is_hunted || (outcome.verdict == Verdict::Fail && !flags.wanted.is_only_the_first()) {
        return vec![replay];
    }
    let mut compiler_flags = outcome.compiler_flags.clone();
    // No flag corrects the reduction for single lines.
    if outcome.is_reduced && !search.corrections.shared_lines.is_empty() {
        compiler_flags.push("-DNOREDUCE".into());
    }
    vec![
        command_line(&["spin"], &spin_flags, &["-a", MODEL_FILE]),
        command_line(&["gcc", "-O2"], &compiler_flags, &["-o", "pan", "pan.c"]),
        command_line(&["./pan"], &outcome.pan_flags, &[]),
        replay,
    ]
}

fn command_line(start: &[&str], flags: &[String], end: &[&str]) -> String {
    let flags = flags.iter().map(String::as_str);
    let words = start.iter().copied().chain(flags).chain(end.iter().copied());
    shlex::try_join(words).unwrap_or_default()
}

impl Verifier<'_> {
    fn search(
        &self,
        setup: &Setup,
        &Request { cores, questions, .. }: &Request<'_>,
        listing: &Listing,
        translated: Translated,
    ) -> Attempt<Outcome> {
        let Translated { text, uses_spot, has_slow_formula } = translated;
        self.patch(&text)?;
        let recorder = if questions.records { self.start_recording(questions)? } else { None };
        let special_flag = self.flags.against_extension(&Translation { folder: self.scratch });
        let first = setup.first_strategy(self.search, special_flag.is_none());
        let hunting = Hunting::new(self, cores, &text);
        let mut outcome = match (self.flags.hunt, &special_flag) {
            (Some(_), Some(flag)) => {
                let message = format!("`--hunt` cannot be used with `{flag}`");
                return Err(Outcome::new(Verdict::Error, Reason::Pan, message).into());
            }
            (Some(time), None) => self.only_hunt(&hunting, first, time),
            (None, _) => whole::search(self, &hunting, first, cores, &text),
        };
        hunting.record(&mut outcome);
        if let Some((recorder, recording)) = recorder.zip(outcome.recording.take()) {
            // The pass stands, whatever becomes of this.
            let execution = self.execution(&recorder, &recording, listing);
            outcome.answers.execution = execution.unwrap_or_default();
        }
        let is_large = outcome.figures.is_some_and(|figures| figures.states >= LARGE_SEARCH);
        if let Some(flag) =
            special_flag.filter(|_| is_large || self.flags.simplify == Simplify::Always)
        {
            outcome
                .notes
                .push(format!("with `{flag}`, the model is not simplified, and no hunts run"));
        }
        outcome.notes.extend_from_slice(&setup.notes);
        outcome.method.uses_spot = uses_spot;
        outcome.has_slow_formula = has_slow_formula;
        note_searched_text(&mut outcome, &text, listing);
        Ok(outcome)
    }

    fn only_hunt(&self, hunting: &Hunting<'_>, first: Strategy, time: Duration) -> Outcome {
        self.gauge.start(Activity::Hunting);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                hunting.stop.sleep_until(Instant::now() + time);
                hunting.stop.cancel();
            });
            hunting.run(first, Share::WholeCore);
            hunting.stop.cancel();
        });
        if let Some(outcome) = hunting.failure().or(hunting.error()) {
            return outcome.clone();
        }
        if self.cancel.is_cancelled() {
            return Outcome::new(Verdict::Incomplete, Reason::Interrupted, "");
        }
        let hunts = counted(self.gauge.read().hunts, "hunt");
        let seconds = time.as_secs_f64();
        let message = format!("{hunts} found no failure within {seconds} s, which proves nothing");
        Outcome::new(Verdict::Incomplete, Reason::Approximate, message)
    }
}
