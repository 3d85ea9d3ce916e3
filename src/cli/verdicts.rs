//! The end of a check, a merge or a job: judges the stored runs, and shows them.

use std::path::Path;
use std::process::ExitCode;

use indicatif::ProgressBar;

use super::args::{Common, Showing};
use super::disk::{Disk, start_of};
use super::messages::Teller;
use super::output::Outputs;
use super::{BAD_INPUT, INCOMPLETE, INTERRUPTED, UNEXPECTED};
use crate::campaign::database::{CaseId, Database};
use crate::campaign::{self, Case, Shelf, Standing};
use crate::report;
use crate::source::Diagnostic;
use crate::spin::Verdict;

/// A database has them all, so only these many failures of a family get a folder too.
const KEPT_OF_A_FAMILY: usize = 10;

/// Runs a command that ends in verdicts, and can be interrupted.
pub fn judged(
    common: Option<&Common>,
    showing: Option<&Showing>,
    command: impl FnOnce(&Teller<'_>) -> Result<Standing, Diagnostic>,
) -> ExitCode {
    let bar = ProgressBar::new(0);
    let teller = Teller::new(common, &bar);
    showing.iter().flat_map(|showing| &showing.junit).for_each(|path| remove_earlier_report(path));
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
    }
    let outcome =
        super::interrupt::listen(&super::interrupt::CANCEL).and_then(|()| command(&teller));
    bar.finish_and_clear();
    ExitCode::from(match outcome {
        Err(error) => {
            teller.tell_one(error);
            BAD_INPUT
        }
        _ if super::interrupt::CANCEL.is_cancelled() => INTERRUPTED,
        Ok(Standing::AsExpected) => 0,
        Ok(Standing::Incomplete) => INCOMPLETE,
        Ok(Standing::Unexpected) => UNEXPECTED,
        Ok(Standing::Error) => BAD_INPUT,
    })
}

/// If this check ends without a report, CI must not find the green one of an earlier check.
fn remove_earlier_report(path: &Path) {
    let Ok(path) = std::fs::canonicalize(path) else { return };
    if start_of(&path, 1024).is_ok_and(|start| report::is_junit(&start)) {
        // What cannot be removed cannot be replaced either, which is reported.
        let _ = std::fs::remove_file(path);
    }
}

pub struct Verdicts<'a> {
    pub database: &'a Database,
    /// Unless it is in memory.
    pub path: Option<&'a Path>,
    pub showing: &'a Showing,
    pub teller: &'a Teller<'a>,
    pub disk: &'a Disk,
}

impl Verdicts<'_> {
    /// Of the last check, or of all cases of a merge.
    pub fn show_last(&self) -> Result<Standing, Diagnostic> {
        let all = || self.database.all_cases().map(|ids| (ids, false));
        let (ids, is_shard) = self.database.last_check()?.map_or_else(all, Ok)?;
        let mut cases = self.load(&ids)?;
        let is_open = is_shard && campaign::leave_to_merge(&mut cases);
        if is_open {
            self.teller.tell_one(
                Diagnostic::warning(
                    "no case of this shard meets `expect fail`, though another may",
                )
                .note("`weave merge` judges the whole"),
            );
        }
        // With more shards than cases, some have none.
        let standing = if ids.is_empty() && is_shard {
            self.show(cases).map(|_| Standing::AsExpected)
        } else {
            self.show(cases)
        };
        Ok(standing?.max(if is_open { Standing::Incomplete } else { Standing::AsExpected }))
    }

    fn load(&self, ids: &[CaseId]) -> Result<Vec<Case>, Diagnostic> {
        let mut cases = Vec::new();
        for mut with_variants in
            self.database.cases(ids, super::interrupt::CANCEL.is_cancelled())?
        {
            // On a cluster, the variants run before it is known whether they count.
            if let [unvaried, variant, ..] = &with_variants[..]
                && variant.title.variant.is_some()
                && !unvaried.passes()
            {
                self.teller.tell_unvaried(unvaried);
                with_variants.truncate(1);
            }
            cases.append(&mut with_variants);
        }
        campaign::join_families(&mut cases);
        Ok(cases)
    }

    /// Gives failures their excerpts and their folders.
    fn explain(&self, cases: &mut [Case], shelf: &Shelf) -> Result<(), Diagnostic> {
        let keeps_all = self.path.is_none() || self.showing.keep.is_some();
        for family in
            cases.chunk_by_mut(|left, right| left.family.is_some() && left.family == right.family)
        {
            // Of those that are as expected, and of the others.
            let mut counts = [0, 0];
            for case in family {
                let is_amiss = case.standing() != Standing::AsExpected;
                for run in case.runs.iter_mut().filter(|run| run.outcome.verdict == Verdict::Fail) {
                    counts[usize::from(is_amiss)] += 1;
                    let is_kept = keeps_all || counts[usize::from(is_amiss)] <= KEPT_OF_A_FAMILY;
                    let id = run.id.filter(|_| is_kept || self.showing.junit.is_some());
                    let Some(found) =
                        id.map(|id| self.database.evidence(id)).transpose()?.flatten()
                    else {
                        continue;
                    };
                    run.excerpt = report::excerpt(&found.kept.counterexample);
                    match found
                        .trail
                        .filter(|_| is_kept)
                        .map(|trail| shelf.keep(&found.kept, &found.woven, &trail))
                    {
                        Some(Ok(folder)) => run.kept = Some(folder),
                        Some(Err(error)) => run
                            .outcome
                            .notes
                            .push(format!("the failure could not be kept: {error}")),
                        None => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn show(&self, mut cases: Vec<Case>) -> Result<Standing, Diagnostic> {
        let Self { showing, disk, teller, .. } = self;
        let shelf = Shelf::new(showing.keep.as_deref());
        teller.bar.finish_and_clear();
        self.explain(&mut cases, &shelf)?;
        cases.iter().for_each(|case| teller.tell_about(case));
        let amiss = cases.iter().filter(|case| case.standing() != Standing::AsExpected);
        if let Some(folder) =
            amiss.chain(&cases).flat_map(|case| &case.runs).find_map(|run| run.kept.as_ref())
        {
            shelf.note_last(folder);
        }
        self.path.iter().for_each(|path| disk.count_as_read(path));
        let mut outputs = Outputs::default();
        let text =
            if showing.json { report::json_lines(&cases) } else { report::summary(&cases, &shelf) };
        outputs.add(disk, None, text.into())?;
        // An interrupted check has not seen all its runs, so CI must not get a report of it.
        let junit = showing
            .junit
            .as_deref()
            .filter(|_| !super::interrupt::CANCEL.is_cancelled())
            .map(|path| outputs.add(disk, Some(path), report::junit(&cases).into()));
        outputs.commit()?;
        junit.transpose()?;
        Ok(cases.iter().map(Case::standing).max().unwrap_or(Standing::Error))
    }
}
