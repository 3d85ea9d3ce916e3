//! Weaves the cases of a check, notes their runs as due, and hands in those that are not settled.

use std::sync::Arc;

use indicatif::ProgressBar;
use rustc_hash::FxHashMap;

use super::disk::Disk;
use super::matrix::Weave;
use super::messages::Teller;
use super::subject::{diff, prepare, session_of, sweeps_something, unwoven};
use crate::aspect::Expectation;
use crate::campaign::database::{CaseId, Change, CheckId, Digests, Done, Due, Journal, Plan, Slot};
use crate::campaign::{Run, Subject, Task, Title, digest};
use crate::source::{Diagnostic, Severity};
use crate::weaving::Variant;

pub type HandIn<'a> = &'a mut dyn FnMut(Task);

pub struct Planner<'a> {
    pub teller: &'a Teller<'a>,
    pub bar: &'a ProgressBar,
    pub disk: &'a Disk,
    pub check: CheckId,
    /// The flags and the versions of the tools.
    pub setting: String,
    pub settled: FxHashMap<Slot, String>,
    /// `None` if the results are not kept.
    pub digests: Option<Digests>,
    /// How many runs are due so far.
    pub count: u32,
}

/// The error, if the goal cannot be read with any case, or one of its items matches in none. An
/// alternative of a pattern that matches in none is only told.
pub fn misfit(family: &[Weave], disk: &Disk, teller: &Teller<'_>) -> Option<Run> {
    let mut unmatched: Option<Vec<usize>> = None;
    let mut has_error = true;
    // The last cases tend to be the largest.
    for (weave, left) in family.iter().rev().zip((0..family.len()).rev()) {
        let mut session = session_of(weave);
        let here = session.read(true).map(|work| work.selections.unmatched);
        disk.adopt(&session.disk);
        let is_still = |(number, _): &(usize, Diagnostic)| {
            unmatched.as_ref().is_none_or(|known| known.contains(number))
        };
        let still: Vec<_> =
            here.iter().flatten().filter(|found| is_still(found)).cloned().collect();
        if here.is_some() {
            unmatched = Some(still.iter().map(|(number, _)| *number).collect());
            has_error = still.iter().any(|(_, found)| found.severity == Severity::Error);
        }
        if unmatched.as_ref().is_some_and(Vec::is_empty) || super::interrupt::CANCEL.is_cancelled()
        {
            break;
        }
        if left == 0 {
            let in_none = |(_, error): (usize, Diagnostic)| {
                error.note(format!("in none of the {} cases", family.len()))
            };
            if !has_error {
                // Each case tells its own messages when it is woven.
                session.take_messages();
            }
            session.diagnostics.extend(still.into_iter().map(in_none));
            let messages = session.take_messages();
            let run = has_error.then(|| unwoven(&messages));
            teller.tell(&session.store.sources, messages);
            return run;
        }
    }
    None
}

impl Planner<'_> {
    /// Tells whether it has to be searched.
    fn note_due(
        &mut self,
        journal: &Journal,
        slot: &Slot,
        key: &str,
        plan: Plan,
        lines: usize,
    ) -> bool {
        let is_settled = self.settled.get(slot).is_some_and(|known| known == key);
        self.count += 1;
        let (check, position, slot, key) = (self.check, self.count, slot.clone(), key.into());
        let due = Due { check, slot, position, key, plan, lines: lines as u32, is_settled };
        journal.note(Change::Due(due.into()));
        !is_settled
    }

    /// Notes the one run of a model that could not be woven.
    pub fn note_unwoven(
        &mut self,
        journal: &Journal,
        case: CaseId,
        variant: String,
        plan: Plan,
        run: Run,
    ) {
        let slot = Slot { case, variant, search: String::new() };
        self.note_due(journal, &slot, "", plan, 0);
        journal.note(Change::Done(Done { slot, key: String::new(), run }.into()));
    }

    /// Embedded C may read anything, so no other check can use its result.
    fn key_start(&self, subject: &Subject) -> String {
        let check = subject.c_folder.as_ref().map(|_| self.check);
        format!("{} {} {check:?}", subject.fingerprint(), self.setting)
    }

    /// Hands in the searches of the unvaried model, or of all its variants. Tells whether it has any.
    pub fn weave(
        &mut self,
        journal: &Journal,
        (case, weave): (CaseId, &Weave),
        is_varied: bool,
        hand_in: HandIn<'_>,
    ) -> bool {
        let mut session = session_of(weave);
        let work = session.read(true).filter(|work| sweeps_something(&mut session, work, weave));
        if let Some(digests) = self.digests.as_mut().filter(|_| !is_varied) {
            let files = session.disk.files_read();
            let files = files.iter().map(|path| &**path).chain(weave.model.description());
            journal.note(Change::Read(case, digests.inputs(files)));
        }
        let variants =
            work.as_ref().map(|work| work.selections.variants(&work.aspects)).unwrap_or_default();
        let has_variants = !variants.is_empty();
        let expectation = work
            .as_ref()
            .filter(|_| is_varied || !has_variants)
            .map(|work| work.aspects.expectation());
        let unvaried =
            work.as_ref().filter(|_| is_varied).and_then(|work| session.weave(work, None));
        let chosen: Vec<Option<Variant>> =
            if is_varied { variants.into_iter().map(Some).collect() } else { vec![None] };
        for variant in chosen.into_iter().take_while(|_| !super::interrupt::CANCEL.is_cancelled()) {
            let name = variant.map(|variant| variant.to_string());
            let prepared = work.as_ref().and_then(|work| prepare(&mut session, work, variant));
            let messages = session.take_messages();
            let mut plan = Plan {
                expect: expectation.clone().unwrap_or(Expectation::Pass),
                // The variants of one case are not those of another.
                is_shared: expectation.is_some() && !is_varied,
                dropped_isomorphic: weave.model.dropped_isomorphic,
                ..Plan::default()
            };
            let Some((subject, searches)) = prepared else {
                self.note_unwoven(
                    journal,
                    case,
                    name.unwrap_or_default(),
                    plan,
                    unwoven(&messages),
                );
                self.teller.tell(&session.store.sources, messages);
                continue;
            };
            self.teller.tell(&session.store.sources, messages);
            plan.diff = unvaried.as_ref().map(|unvaried| {
                diff(
                    &unvaried.text,
                    &subject,
                    &Title { variant: name.clone(), ..weave.title.clone() },
                )
            });
            let (key_start, subject) = (self.key_start(&subject), Arc::new(subject));
            for search in searches {
                let variant = name.clone().unwrap_or_default();
                let slot = Slot { case, variant, search: search.to_string() };
                let key = digest(&[key_start.as_bytes(), slot.search.as_bytes()]);
                let plan = Plan { search: Some(search.clone()), ..plan.clone() };
                if self.note_due(journal, &slot, &key, plan, subject.listing.lines.len()) {
                    self.bar.inc_length(1);
                    hand_in(Task { slot, key, subject: subject.clone(), search });
                }
            }
        }
        self.disk.adopt(&session.disk);
        if (is_varied || !has_variants) && !super::interrupt::CANCEL.is_cancelled() {
            journal.note(Change::Planned(self.check, case));
        }
        has_variants
    }
}
