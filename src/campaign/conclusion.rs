//! The end of a check, a merge or a job: judges the stored runs, and keeps their failures.

use super::{Event, Events, Stage, remarks};
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::results::database::{CaseId, Database};
use crate::results::{Cache, Case, Judgement, Places, Results, Run};
use crate::results::{join_families, leave_to_merge};
use crate::source::{Diagnostic, Sources};
use crate::spin::Verdict;

/// A database has them all, so only these many failures of a family get a folder too.
const KEPT_OF_A_FAMILY: usize = 10;

pub(super) fn unvaried_warning(case: &Case) -> Diagnostic {
    let title = &case.title;
    Diagnostic::warning(format!("{title} does not pass unvaried, so its variants are not checked"))
}

/// The results of the last check in a database, or of all its cases if it is a merge.
pub(super) fn conclude(
    database: Database,
    cache: Cache,
    disk: Disk,
    events: &dyn Events,
    cancel: &Cancel,
) -> Result<Results, Diagnostic> {
    events.send(Event::Stage(Stage::Judging));
    let (ids, is_shard) = match database.last_check()? {
        Some(check) => check,
        None => (database.all_cases()?, false),
    };
    let mut cases = load(&database, &ids, events, cancel)?;
    let is_left_to_merge = is_shard && leave_to_merge(&mut cases);
    if is_left_to_merge {
        let warning =
            Diagnostic::warning("no case of this shard meets `expect fail`, though another may");
        events.message(warning.note("`weave merge` judges the whole"));
    }
    keep_failures(&database, &cache, &mut cases)?;
    for case in &cases {
        let sources = Sources::default();
        events.messages(&sources, remarks::about(case, &Places::new(&sources, &disk)));
    }

    // With more shards than cases, some have none. Any other check of nothing is no pass.
    let without_cases =
        if is_shard && ids.is_empty() { Judgement::AsExpected } else { Judgement::Error };
    let mut judgement = cases.iter().map(Case::judgement).max().unwrap_or(without_cases);
    // After cancelling, the cases that the check has not got to are not even listed.
    if is_left_to_merge || cancel.is_cancelled() {
        judgement = judgement.max(Judgement::Incomplete);
    }
    if let Some(file) = database.file() {
        disk.count_as_read(file);
    }
    Ok(Results { cases, skipped: Vec::new(), judgement, cache, disk, database })
}

fn load(
    database: &Database,
    ids: &[CaseId],
    events: &dyn Events,
    cancel: &Cancel,
) -> Result<Vec<Case>, Diagnostic> {
    let mut cases = Vec::new();
    for mut with_variants in database.cases(ids, cancel.is_cancelled())? {
        // On a cluster, the variants run before it is known whether they count.
        if let [unvaried, variant, ..] = &with_variants[..]
            && variant.title.variant.is_some()
            && !unvaried.passes()
        {
            events.message(unvaried_warning(unvaried));
            with_variants.truncate(1);
        }
        cases.append(&mut with_variants);
    }
    join_families(&mut cases);
    Ok(cases)
}

/// Gives failures their folders, and the runs that meet a `reachable` item too. The most telling one
/// becomes that of a bare `weave replay`.
fn keep_failures(database: &Database, cache: &Cache, cases: &mut [Case]) -> Result<(), Diagnostic> {
    let keeps_all = database.file().is_none() || cache.keeps_apart;
    for family in cases.chunk_by_mut(Case::is_of_family) {
        let mut expected = 0;
        let mut unexpected = 0;
        let mut witnesses = 0;
        for case in family {
            let is_expected = case.judgement() == Judgement::AsExpected;
            for run in &mut case.runs {
                let count = match run.outcome.verdict {
                    Verdict::Fail if is_expected => &mut expected,
                    Verdict::Fail => &mut unexpected,
                    _ if run.meets_reachable() => &mut witnesses,
                    _ => continue,
                };
                *count += 1;
                if keeps_all || *count <= KEPT_OF_A_FAMILY {
                    keep_failure(database, cache, run)?;
                }
            }
        }
    }
    let unexpected = cases.iter().filter(|case| case.judgement() != Judgement::AsExpected);
    let runs = unexpected.chain(&*cases).flat_map(|case| &case.runs);
    let first = runs.filter(|run| run.kept.is_some()).min_by_key(|run| run.meets_reachable());
    if let Some(folder) = first.and_then(|run| run.kept.as_ref()) {
        cache.note_last(folder);
    }
    Ok(())
}

fn keep_failure(database: &Database, cache: &Cache, run: &mut Run) -> Result<(), Diagnostic> {
    let Some(id) = run.id else { return Ok(()) };
    let Some(evidence) = database.evidence(id)? else { return Ok(()) };
    let Some(trail) = &evidence.trail else { return Ok(()) };
    match cache.keep(&evidence.kept, &evidence.woven, trail) {
        Ok(folder) => run.kept = Some(folder),
        Err(error) => run.outcome.notes.push(format!("the failure could not be kept: {error}")),
    }
    for other in &mut run.others {
        if let Some((kept, trail)) = evidence.kept.of_other(other).zip(other.trail.as_deref()) {
            other.kept = cache.keep(&kept, &evidence.woven, trail).ok();
        }
    }
    Ok(())
}
