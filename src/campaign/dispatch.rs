//! Weaves the cases of a check, notes their runs as due, and submits the searches that lack a result.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::agenda::Item;
use super::macros::UnusedMacros;
use super::preparation::{Prepared, prepare};
use super::run::Campaign;
use super::variants::{self, Baseline};
use super::{Event, Task, family, subject};
use crate::inputs::{Matched, Session};
use crate::results::database::{
    CaseId, Change, CheckId, Digests, Done, Due, Journal, Plan, Settled, Slot,
};
use crate::results::{Run, Title, digest};
use crate::suite::Batch;
use crate::vacuity::Scrutiny;

/// Where the runs of a case go.
pub(super) struct Destination<'a> {
    pub journal: &'a Journal,
    /// This takes each search, for a worker on this machine or for a Slurm job.
    pub submit: &'a mut dyn FnMut(Task),
}

pub(super) struct Dispatcher<'a> {
    pub campaign: &'a Campaign<'a>,
    pub check: CheckId,
    /// The versions of the tools are part of the key of each run.
    pub tools: String,
    pub settled: FxHashMap<Slot, Settled>,
    /// There are none if the results are not kept.
    pub digests: Option<Digests>,
    /// So many runs are due so far.
    pub count: u32,
    /// Some case or variant could not be woven.
    pub has_errors: bool,
    /// This tells for each family that was looked at whether any of its cases has a variant.
    pub varied_families: FxHashMap<usize, bool>,
    /// The database has this name for the file of the suite, if there is one.
    pub suite_name: Option<String>,
    pub unused_macros: UnusedMacros,
}

/// What all runs of a case have in their plans.
fn plan_of(Item { combination, .. }: Item<'_>) -> Plan {
    Plan {
        dropped_isomorphic: combination.model.dropped_isomorphic,
        cell: combination.title.cell.clone(),
        because: combination.batch.origin.as_ref().and_then(|origin| origin.because.clone()),
        ..Plan::default()
    }
}

impl Dispatcher<'_> {
    /// Submits the searches of a case without its `each` advice. Tells whether it has variants.
    pub fn unvaried(&mut self, destination: &mut Destination<'_>, item: Item<'_>) -> bool {
        let Item { case, combination, .. } = item;
        let mut session = combination.session(self.campaign);
        let matched = subject::read(&mut session, combination);
        self.note_inputs(destination.journal, item, &session);
        self.unused_macros.note(&session);
        let only_claim = self.campaign.suite.only_claim.as_ref();
        let has_variants = only_claim.is_none()
            && matched.as_ref().is_some_and(|matched| !matched.variants().is_empty());
        let scrutiny = self.scrutiny(item);
        let mut plan = Plan { is_strict: scrutiny.is_strict, ..plan_of(item) };
        // Where there are variants, the goal's `expect` is about those, and this model is to pass.
        if let Some(matched) = &matched
            && !has_variants
            && only_claim.is_none()
            && !self.has_variants_in_family(item, matched)
        {
            plan.expect = matched.aspects.expectation();
            plan.is_shared = true;
        }
        let mut prepared =
            matched.and_then(|matched| prepare(&mut session, &matched, None, scrutiny));
        if let Some((prepared, place)) = prepared.as_mut().zip(only_claim) {
            prepared.iter_mut().for_each(|own| own.keep_only_claim(&session.disk, place));
        }
        self.submit_searches(destination, &mut session, item, None, plan, prepared);
        self.campaign.disk.adopt(&session.disk);
        if !has_variants {
            self.note_complete(destination.journal, case);
        }
        has_variants
    }

    fn scrutiny(&self, item: Item<'_>) -> Scrutiny {
        let wants_coverage = self.campaign.suite.wants_coverage;
        Scrutiny { is_strict: item.combination.batch.is_strict, wants_coverage }
    }

    fn has_variants_in_family(&mut self, item: Item<'_>, matched: &Matched) -> bool {
        let Some(number) = item.combination.family else { return false };
        if !matched.aspects.advice.iter().any(|advice| advice.modifiers.is_each) {
            return false;
        }
        *self
            .varied_families
            .entry(number)
            .or_insert_with(|| family::has_variants(self.campaign, item.family))
    }

    /// Submits the searches of each variant of a case.
    pub fn variants(&mut self, destination: &mut Destination<'_>, item: Item<'_>) {
        let mut session = item.combination.session(self.campaign);
        match subject::read(&mut session, item.combination) {
            Some(matched) => self.each_variant(destination, item, &mut session, &matched),
            // A file has changed since the unvaried model was read.
            None => {
                self.submit_searches(destination, &mut session, item, None, plan_of(item), None);
            }
        }
        self.campaign.disk.adopt(&session.disk);
        self.note_complete(destination.journal, item.case);
    }

    fn each_variant(
        &mut self,
        destination: &mut Destination<'_>,
        item: Item<'_>,
        session: &mut Session,
        matched: &Matched,
    ) {
        let combination = item.combination;
        let unvaried = session.weave(matched, None).map(|woven| Baseline::new(matched, woven));
        let survivors = combination.batch.origin.iter().flat_map(|origin| &origin.survivors);
        for (variant, name) in matched.variants().into_iter().zip(variants::names(matched)) {
            if self.campaign.cancel.is_cancelled() {
                return;
            }
            let prepared = prepare(session, matched, Some(variant), self.scrutiny(item));
            let mut plan = Plan {
                expect: variants::expectation(matched, &combination.batch),
                ..plan_of(item)
            };
            if let Some(survivor) = survivors.clone().rfind(|survivor| survivor.is_named(&name)) {
                plan.is_accepted = true;
                plan.because = Some(survivor.because.clone());
            }
            plan.variant_name = Some(name);
            if let (Some(unvaried), Some([varied, ..])) = (&unvaried, prepared.as_deref()) {
                let title =
                    Title { variant: Some(variant.to_string()), ..combination.title.clone() };
                plan.diff = Some(unvaried.diff(varied, &title));
            }
            self.submit_searches(
                destination,
                session,
                item,
                Some(variant.to_string()),
                plan,
                prepared,
            );
        }
    }

    /// Notes the one run of a case that its goal does not suit.
    pub fn refused(&mut self, journal: &Journal, item: Item<'_>, run: Run) {
        self.note_unwoven(journal, Slot::unsearched(item.case, String::new()), plan_of(item), run);
        journal.note(Change::Planned(self.check, item.case));
    }

    /// Notes a run for each search of one woven model, or a run in error if there is no such model.
    fn submit_searches(
        &mut self,
        destination: &mut Destination<'_>,
        session: &mut Session,
        item: Item<'_>,
        variant: Option<String>,
        plan: Plan,
        prepared: Option<Vec<Prepared>>,
    ) {
        let slot = Slot::unsearched(item.case, variant.clone().unwrap_or_default());
        let events = self.campaign.events;
        let messages = session.take_messages();
        let Some(prepared) = prepared else {
            self.note_unwoven(
                destination.journal,
                slot,
                plan,
                subject::unwoven_run(&session.store.sources, &messages),
            );
            return events.messages(&session.store.sources, messages);
        };
        events.messages(&session.store.sources, messages);
        let title = Title { variant, ..item.combination.title.clone() }.to_string();
        for prepared in prepared {
            self.submit_each(destination, item, &slot, &title, &plan, prepared);
        }
    }

    /// `slot` lacks only the name of each search.
    fn submit_each(
        &mut self,
        destination: &mut Destination<'_>,
        item: Item<'_>,
        slot: &Slot,
        title: &str,
        plan: &Plan,
        Prepared { subject, searches, .. }: Prepared,
    ) {
        let Batch { flags, budget, .. } = &*item.combination.batch;
        let setting = serde_json::json!([self.tools, flags]);
        // Embedded C may read anything, so no other check can use its result.
        let check = subject.c_folder.as_ref().map(|_| self.check);
        let key_start = format!("{} {setting} {check:?}", subject.fingerprint());
        let lines = subject.listing.lines.len();
        let subject = Arc::new(subject);
        for (mut search, review) in searches {
            search.first_seed = item.combination.first_seed;
            let slot = Slot { search: search.to_string(), ..slot.clone() };
            let asked = serde_json::to_vec(&(&review, &search.purpose)).unwrap_or_default();
            let key = digest(&[key_start.as_bytes(), slot.search.as_bytes(), &asked]);
            let plan = Plan { search: Some(search.clone()), ..plan.clone() };
            let is_settled =
                self.settled.get(&slot).is_some_and(|known| known.stands_for(&key, *budget));
            self.note_due(destination.journal, &slot, &key, plan, lines, is_settled);
            if !is_settled {
                self.campaign.events.send(Event::SearchDue);
                let subject = subject.clone();
                let task = Task {
                    slot,
                    key,
                    title: title.into(),
                    subject,
                    search,
                    review,
                    flags: flags.clone(),
                    budget: *budget,
                };
                (destination.submit)(task);
            }
        }
    }

    fn note_inputs(&mut self, journal: &Journal, item: Item<'_>, session: &Session) {
        let Some(digests) = &mut self.digests else { return };
        let files = session.disk.files_read();
        let files = files.iter().map(|path| &**path).chain(item.combination.model.description());
        journal.note(Change::Read(item.case, digests.inputs(files)));
    }

    fn note_due(
        &mut self,
        journal: &Journal,
        slot: &Slot,
        key: &str,
        plan: Plan,
        lines: usize,
        is_settled: bool,
    ) {
        self.count += 1;
        let due = Due {
            check: self.check,
            slot: slot.clone(),
            position: self.count,
            key: key.into(),
            plan: Plan { suite: self.suite_name.clone(), ..plan },
            lines: lines as u32,
            is_settled,
        };
        journal.note(Change::Due(due.into()));
    }

    fn note_unwoven(&mut self, journal: &Journal, slot: Slot, plan: Plan, run: Run) {
        self.has_errors = true;
        self.note_due(journal, &slot, "", plan, 0, false);
        journal.note(Change::Done(Done { slot, key: String::new(), run }.into()));
    }

    /// Notes that all runs of a case are named, unless cancelling may have left some out.
    fn note_complete(&self, journal: &Journal, case: CaseId) {
        if !self.campaign.cancel.is_cancelled() {
            journal.note(Change::Planned(self.check, case));
        }
    }
}
