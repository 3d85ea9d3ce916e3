//! Gets the steps of a failure from Spin.

use std::fs;
use std::process::ExitStatus;
use std::time::Instant;

use super::explanation::{is_bad_index, near_line};
use super::replay::{self, Ending, Keeping, Located, Probed, Reader, Replay};
use super::strategy::Limits;
use super::verifier::{Attempt, Builds, MODEL_FILE, Verifier, no_scratch, scratch_with};
use super::{
    Activity, Gauge, Outcome, Reason, Search, Trail, Verdict, arithmetic, explore,
    without_slow_ones,
};
use crate::semantics::Model;
use crate::trace::Listing;

/// With `-c` and `-e`, pan goes on after the first error, and writes the trail of another or of none.
fn passes_over_errors(flag: &str) -> bool {
    flag.starts_with("-c") || flag == "-e"
}

/// With these, pan goes on to shorter trails, which can be those of other errors.
fn looks_for_shorter_trails(flag: &str) -> bool {
    flag == "-i" || flag == "-I"
}

/// The error on a line such as `pan:2: invalid end state (at depth 3)`.
pub(super) fn error_in(line: &str) -> Option<&str> {
    let (number, error) = line.split_once("pan:")?.1.split_once(": ")?;
    number.parse::<u64>().ok()?;
    Some(error.rsplit_once(" (at depth")?.0)
}

/// Slurm and a shell signal each process of a job, so Spin can end before `weave` hears of it.
#[cfg(unix)]
fn was_told_to_end(status: ExitStatus) -> bool {
    use rustix::process::Signal;
    use std::os::unix::process::ExitStatusExt;
    [Signal::HUP, Signal::INT, Signal::TERM].iter().any(|own| status.signal() == Some(own.as_raw()))
}

#[cfg(not(unix))]
fn was_told_to_end(_: ExitStatus) -> bool {
    false
}

impl Verifier<'_> {
    /// A failure stands even if its steps cannot be had. But one whose replay is interrupted is not done.
    pub(super) fn with_replay(&self, mut outcome: Outcome, listing: &[u8]) -> Attempt<Outcome> {
        if outcome.verdict != Verdict::Fail {
            return Ok(outcome);
        }
        self.gauge.start(Activity::Replaying);
        let replay = self
            .fit_trail(&mut outcome)
            .and_then(|()| self.replay(&outcome, listing, Keeping::USUAL));
        self.settle(outcome, replay)
    }

    /// The same for a failure whose trail is known to be its own.
    pub(super) fn with_steps(
        &self,
        outcome: Outcome,
        listing: &[u8],
        keeping: Keeping,
    ) -> Attempt<Outcome> {
        self.gauge.start(Activity::Replaying);
        let replay = self.replay(&outcome, listing, keeping);
        self.settle(outcome, replay)
    }

    fn settle(&self, mut outcome: Outcome, replay: Attempt<Option<Replay>>) -> Attempt<Outcome> {
        match replay {
            Ok(Some(replay)) => outcome.replay = Some(replay),
            Ok(None) => outcome.notes.push("Spin could not replay the trail".into()),
            Err(stop) if stop.reason == Some(Reason::Interrupted) => return Err(stop),
            Err(stop) if stop.reason == Some(Reason::Timeout) => {
                let note = "no time was left to replay the trail; `--timeout` allows more";
                outcome.notes.push(note.into());
            }
            Err(stop) => {
                outcome.notes.push(format!("the trail was not replayed: {}", stop.message))
            }
        }
        Ok(outcome)
    }

    /// Makes the trail that of the first error, which is the one that the outcome tells.
    fn fit_trail(&self, outcome: &mut Outcome) -> Attempt<()> {
        let goes_on = |flag: &String| passes_over_errors(flag) || looks_for_shorter_trails(flag);
        if !self.flags.pan.iter().any(goes_on) {
            return Ok(());
        }
        outcome.pan_flags.retain(|flag| !passes_over_errors(flag));
        self.search_again(outcome)?;
        if outcome.trail.is_none() && outcome.pan_flags.iter().any(goes_on) {
            outcome.pan_flags.retain(|flag| !goes_on(flag));
            self.search_again(outcome)?;
        }
        Ok(())
    }

    /// Takes the trail that pan leaves, if the last error that it finds is that of the outcome.
    fn search_again(&self, outcome: &mut Outcome) -> Attempt<()> {
        outcome.trail = None;
        let _ = fs::remove_file(self.trail());
        let mut pan = self.command(&self.scratch.join("pan"));
        pan.args(&outcome.pan_flags);
        let mut fault_line = None;
        let mut is_same_error = false;
        self.run(pan, &mut |line| {
            fault_line = arithmetic::fault_line(line).or(fault_line);
            if let Some(error) = error_in(line) {
                is_same_error = error == outcome.message;
            }
        })?;
        if is_same_error {
            outcome.trail = self.read_trail();
            outcome.line = outcome.line.and(fault_line).filter(|line| *line > 0);
        }
        Ok(())
    }

    /// It is `None` if Spin cannot follow the trail.
    fn replay(
        &self,
        outcome: &Outcome,
        listing: &[u8],
        keeping: Keeping,
    ) -> Attempt<Option<Replay>> {
        let Some(text) = outcome.trail.as_deref() else { return Ok(None) };
        let Ok(model) = Listing::read_model(listing) else { return Ok(None) };
        let trail = Trail::read(text, self.search);
        let replayer = Replayer { verifier: self, outcome, keeping };
        match outcome.reason {
            Some(Reason::Runtime) if trail.ends_in_claim => {
                replayer.simulate(&model, Trail::without_last_step(text), Ending::Plain)
            }
            Some(Reason::Runtime) => replayer.replay_fault(&model, text),
            Some(Reason::Assertion) if trail.ends_in_claim => {
                replayer.simulate(&model, text, Ending::InClaim)
            }
            Some(Reason::Assertion) => replayer.replay_assertion(&model, text),
            _ => replayer.simulate(&model, text, Ending::Plain),
        }
    }
}

/// All steps of a kept trail, however many it has. The last of a fault may be missing, and some may
/// follow one that fails.
pub fn retrace(
    request: explore::Request<'_>,
    listing: &Listing,
    search: &Search,
    reason: Reason,
    trail: &str,
) -> Attempt<Vec<Located>> {
    let explore::Request { tools, budget, cancel, flags, .. } = request;
    let text = without_slow_ones(listing, search.claim.as_deref());
    let scratch = scratch_with(&text)?;
    let verifier = Verifier {
        tools,
        flags,
        search,
        budget,
        cancel,
        deadline: Instant::now() + budget.time,
        scratch: scratch.path(),
        limits: Limits::new(budget),
        gauge: &Gauge::default(),
        extension: None,
        aliased: &[],
        builds: Builds::default(),
    };
    let keeping = Keeping { most_actions: usize::MAX, ..Keeping::USUAL };
    let replayer = Replayer { verifier: &verifier, outcome: &Outcome::default(), keeping };
    let cannot = || Outcome::new(Verdict::Error, Reason::Spin, "Spin could not replay the trail");
    let model = Listing::read_model(&text).map_err(|_| cannot())?;
    // Spin can crash at a fault, and give up at a bad index.
    let mut replay = None;
    if reason != Reason::Runtime {
        replay = replayer.simulate(&model, trail, Ending::Plain)?;
    }
    if replay.is_none() {
        replay = replayer.simulate(&model, Trail::without_last_step(trail), Ending::Plain)?;
    }
    Ok(replay.ok_or_else(cannot)?.located_steps(listing))
}

/// The replay of one failure.
struct Replayer<'a> {
    verifier: &'a Verifier<'a>,
    outcome: &'a Outcome,
    keeping: Keeping,
}

impl Replayer<'_> {
    fn replay_assertion(&self, model: &Model, text: &str) -> Attempt<Option<Replay>> {
        if !is_bad_index(&self.outcome.message) {
            return self.simulate(model, text, Ending::Assertion);
        }
        // At a bad index into a structure, Spin gives up in mid-statement and removes pan's files.
        let tables = self.verifier.tables()?;
        let Some(mut replay) = self.simulate(model, text, Ending::BadIndex)? else {
            return Ok(None);
        };
        if let Some(line) = replay.failed_line.filter(|_| !replay.ends_in_failed_action)
            && let Some(&(pid, id)) = Trail::read(text, self.verifier.search).steps.last()
        {
            replay.add_failed(pid, tables.proctype_of(id).unwrap_or_default(), line);
        }
        Ok(Some(replay))
    }

    /// Spin's simulator does not stop where pan does. It goes on after some faults, and crashes at others.
    /// So if it cannot take the last step of the trail, that is added from pan's tables.
    fn replay_fault(&self, model: &Model, text: &str) -> Attempt<Option<Replay>> {
        let trail = Trail::read(text, self.verifier.search);
        let Some(&(pid, id)) = trail.steps.last() else { return Ok(Some(Replay::default())) };
        let tables = self.verifier.tables()?;
        let process = tables.proctype_of(id).unwrap_or_default();
        let own_line = tables.lines_by_id().get(&id).copied();
        let whole = if self.outcome.line.is_some() {
            let checked = Listing::read_model(&replay::with_checked_arithmetic(model));
            checked.map_or(Ok(None), |model| self.simulate(&model, text, Ending::BadIndex))?
        } else {
            let ending = Ending::On { depth: trail.last_depth, line: own_line.unwrap_or(0) };
            self.simulate(model, text, ending)?
        };
        if whole.as_ref().is_some_and(|replay| replay.ends_in_failed_action) {
            return Ok(whole);
        }
        let mut replay = self.simulate(model, Trail::without_last_step(text), Ending::Plain)?;
        if let Some(replay) = &mut replay
            && let Some(line) =
                self.outcome.line.or(near_line(&self.outcome.message).1).or(own_line)
        {
            replay.add_failed(pid, process, line);
        }
        Ok(replay)
    }

    /// The probed model takes the place of the listing, which nothing needs any more.
    fn simulate(&self, model: &Model, trail: &str, ending: Ending) -> Attempt<Option<Replay>> {
        let failed_assertion = (ending == Ending::Assertion).then_some(&*self.outcome.message);
        let probed = Probed::new(model, failed_assertion);
        fs::write(self.verifier.scratch.join(MODEL_FILE), &probed.text).map_err(no_scratch)?;
        // The user's `-T` makes pan's file read-only.
        let _ = fs::remove_file(self.verifier.trail());
        fs::write(self.verifier.trail(), trail).map_err(no_scratch)?;
        let mut reader =
            Reader::new(&probed, Trail::has_claim(self.verifier.search), ending, self.keeping);
        let spin = self.verifier.spin(&["-t", "-T", "-p", "-s", "-r"])?;
        let status = self.verifier.run(spin, &mut |line| reader.read(line))?;
        if status.is_some_and(was_told_to_end) {
            return Err(Outcome::new(Verdict::Incomplete, Reason::Interrupted, "").into());
        }
        Ok(reader.finish())
    }
}
