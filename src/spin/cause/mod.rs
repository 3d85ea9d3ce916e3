//! Finds out why a run ends in a deadlock, goes round a cycle, or violates a formula.
//!
//! The simulator follows the trail, and tells the values and who can move in each state. The [`Facts`]
//! that come of it speak of the lines of the listing, so they can be cached with the replay.

mod formula;
mod idle;

use serde::{Deserialize, Serialize};

use super::explore::{self, Automata, Detail, Moment, Order, Script, Simulator, Stage, Told};
use super::replay::Numbers;
use super::verifier::Attempt;
use super::{Outcome, Reason, Search, Trail, formulas};
use crate::trace::cause::{Finding, Guard, Idle, Process, Standing};
use crate::trace::{Author, Form, Listing, Statement};
use formula::Tracker;
use idle::Census;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Facts {
    /// These processes take a step in the cycle.
    pub movers: Vec<Process>,
    idle: Vec<IdleProcess>,
    /// The `truths` are about the propositions of the formula with this name.
    claim: Option<String>,
    truths: Vec<Truth>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct IdleProcess {
    process: Process,
    standing: Standing,
    guards: Vec<GuardLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct GuardLine {
    line: u32,
    form: Form,
    values: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Truth {
    proposition: usize,
    holds: bool,
    /// It is so after the step of the trail with this number, or else at the start.
    depth: Option<u64>,
    stays: bool,
    values: Vec<(String, String)>,
}

impl Facts {
    /// The options that advice has added for a fault are no guards of the user's, unless there is no other.
    pub fn idle(&self, listing: &Listing) -> Vec<Idle> {
        let mut all = Vec::new();
        for IdleProcess { process, standing, guards } in &self.idle {
            let with_lines = guards.iter().filter_map(|own| Some((own, listing.line(own.line)?)));
            let mut with_lines = Vec::from_iter(with_lines);
            if with_lines.iter().any(|(_, line)| !line.is_folded) {
                with_lines.retain(|(_, line)| !line.is_folded);
            }
            let guards = with_lines.into_iter().map(|(own, line)| Guard {
                statement: Statement { text: line.text(own.form).into(), ..line.statement.clone() },
                is_advice: line.author == Author::Advice,
                values: own.values.clone(),
            });
            all.push(Idle {
                process: process.clone(),
                standing: *standing,
                guards: guards.collect(),
            });
        }
        all
    }

    pub fn findings(&self, listing: &Listing, numbers: &Numbers) -> Vec<Finding> {
        let formula = listing.formulas.iter().find(|own| self.claim.as_ref() == Some(&own.name));
        let finding = |truth: &Truth| {
            Some(Finding {
                text: formula?.written.get(truth.proposition)?.clone(),
                holds: truth.holds,
                step: truth.depth.map_or(0, |depth| numbers.at_depth(depth)),
                stays: truth.stays,
                values: truth.values.clone(),
            })
        };
        self.truths.iter().filter_map(finding).collect()
    }
}

/// Gives the replay of each of these failures its facts. They are all of one search of `listing`.
pub(super) fn add_facts(
    request: explore::Request<'_>,
    search: &Search,
    listing: &Listing,
    failures: Vec<&mut Outcome>,
) -> Attempt<()> {
    let has_formula = listing.formulas.iter().any(|own| search.claim.as_ref() == Some(&own.name));
    let mut due = Vec::new();
    for failure in failures {
        let Some((reason, text)) = failure.reason.zip(failure.trail.as_deref()) else { continue };
        let trail = Trail::read(text, search);
        let is_of_formula = has_formula
            && (matches!(reason, Reason::AcceptanceCycle | Reason::Claim)
                || (reason == Reason::Assertion && trail.ends_in_claim));
        if let Some(replay) = &mut failure.replay
            && (is_of_formula || reason.is_cycle() || reason == Reason::InvalidEnd)
        {
            due.push((&mut replay.facts, trail, reason, is_of_formula));
        }
    }
    if due.is_empty() {
        return Ok(());
    }
    let Ok(model) = Listing::read_model(&listing.text) else { return Ok(()) };
    let (simulator, automata) = Simulator::build(
        request,
        &formulas::without_slow_ones(listing, None),
        Trail::has_claim(search),
    )?;
    let stage = Stage::new(&model, &automata.layout, &automata.automata, &automata.transitions);
    let inquiry = Inquiry { simulator: &simulator, automata: &automata, stage: &stage };
    for (facts, trail, reason, is_of_formula) in due {
        let claim = search.claim.as_deref().filter(|_| is_of_formula);
        *facts = inquiry.facts(&trail, reason, claim)?;
    }
    Ok(())
}

struct Inquiry<'a> {
    simulator: &'a Simulator<'a>,
    automata: &'a Automata,
    stage: &'a Stage<'a>,
}

impl Inquiry<'_> {
    /// There are none if the simulator cannot follow the trail, as happens if embedded C has a state of its own.
    fn facts(&self, trail: &Trail, reason: Reason, claim: Option<&str>) -> Attempt<Facts> {
        let orders = self.simulator.orders(trail)?;
        let cycle_start = trail.cycle_start.filter(|_| reason.is_cycle()).unwrap_or(orders.len());
        let (stem, cycle) = orders.split_at(cycle_start);
        let mut tracker = claim.and_then(|name| Tracker::new(self.stage, name));
        let mut script = Script::default();
        if let Some(tracker) = &tracker {
            script.tell_state(tracker.detail()).tell_steps(tracker.detail());
        }
        script.follow(stem).tell_state(Detail::ALL).tell_steps(Detail::ALL).follow(cycle);

        let mut census = Census::new(self.automata, self.stage);
        // Without a formula, the stem is not told.
        let mut followed = if tracker.is_some() { 0 } else { stem.len() };
        let mut states_to_cycle = 1 + usize::from(tracker.is_some());
        let has_followed = self.simulator.run(&script, &mut |told| {
            let moment = match told {
                Told::Step(taken, moment) if states_to_cycle == 0 => {
                    return census.note_step(&taken, moment);
                }
                Told::State(moment) => {
                    states_to_cycle -= 1;
                    if states_to_cycle == 0 {
                        return census.note_state(moment);
                    }
                    moment
                }
                Told::Followed(moment) => {
                    followed += 1;
                    moment
                }
                Told::Step(..) | Told::Move => return,
            };
            if let Some(tracker) = tracker.as_mut().filter(|_| moment.is_at_rest) {
                tracker.note_state(moment, followed);
            }
        })?;
        if !has_followed {
            return Ok(Facts::default());
        }

        let mut facts = Facts { claim: claim.map(str::to_owned), ..Facts::default() };
        if reason.is_cycle() {
            facts.idle = census.idle();
            facts.movers = census.movers.into_iter().collect();
        } else if reason == Reason::InvalidEnd {
            facts.idle = census.idle();
            facts.idle.retain(|idle| idle.standing == Standing::Blocked);
        }
        let Some(tracker) = tracker else { return Ok(facts) };
        for verdict in tracker.verdicts(reason.is_cycle().then_some(cycle_start)) {
            let moment = self.moment_after(&orders[..verdict.followed])?;
            facts.truths.push(Truth {
                proposition: verdict.proposition,
                holds: verdict.holds,
                depth: verdict.followed.checked_sub(1).map(|last| trail.depths[last]),
                stays: verdict.stays,
                values: self.stage.scene(&moment, None).readings(verdict.node),
            });
        }
        Ok(facts)
    }

    fn moment_after(&self, orders: &[Order]) -> Attempt<Moment> {
        let mut found = Moment::default();
        let mut script = Script::default();
        self.simulator.run(script.follow(orders).tell_state(Detail::VALUES), &mut |told| {
            if let Told::State(moment) = told {
                found = moment.clone();
            }
        })?;
        Ok(found)
    }
}
