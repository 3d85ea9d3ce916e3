//! Writes what happens in a check. One thread does, so that no search waits for the disk.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::stored::{Details, Path, Plan, pack};
use super::{CaseId, CheckId, Database, FileDigests, RunId, inputs, to_json};
use crate::cancel::Cancel;
use crate::results::Run;
use crate::source::Diagnostic;
use crate::spin;

/// The most changes that wait, and the most in one transaction.
const BATCH: usize = 256;
/// How long a change waits for others to share its transaction, which costs several flushes of the disk.
const LINGER: Duration = Duration::from_millis(200);

/// The place of a run. Each has one row, however often it is searched.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub case: CaseId,
    /// Empty for the unvaried model.
    pub variant: String,
    /// Empty if there was no model to search.
    pub search: String,
}

impl Slot {
    /// The place of the one run of a model that has no searches, as it could not be woven.
    pub fn unsearched(case: CaseId, variant: String) -> Self {
        Self { case, variant, search: String::new() }
    }

    pub(super) fn of(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            case: row.get("case_id")?,
            variant: row.get("variant")?,
            search: row.get("search")?,
        })
    }
}

pub struct Due {
    pub check: CheckId,
    pub slot: Slot,
    pub position: u32,
    pub key: String,
    pub plan: Plan,
    pub lines: u32,
    /// Whether the result that is there stands.
    pub is_settled: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Done {
    pub slot: Slot,
    pub key: String,
    pub run: Run,
}

pub enum Change {
    /// The files from which the runs that follow are woven.
    Read(CaseId, FileDigests),
    Due(Box<Due>),
    /// It counts only for a run that is due with the same key, so none is doubled.
    Done(Box<Done>),
    /// The check has named all runs of the case. Any others are outdated.
    Planned(CheckId, CaseId),
}

pub struct Journal(SyncSender<Change>);

impl Journal {
    pub fn note(&self, change: Change) {
        // If the writer is gone, it has an error to tell.
        let _ = self.0.send(change);
    }
}

pub(super) fn step_id(sql: &Connection, step: &str) -> rusqlite::Result<i64> {
    let known = sql
        .prepare_cached("SELECT id FROM steps WHERE step = ?")?
        .query_row([step], |row| row.get(0));
    known.optional()?.map_or_else(
        || sql.prepare_cached("INSERT INTO steps (step) VALUES (?)")?.insert([step]),
        Ok,
    )
}

fn due(sql: &Connection, due: &Due) -> rusqlite::Result<()> {
    let Due { check, slot: Slot { case, variant, search }, position, key, plan, lines, .. } = due;
    if !due.is_settled {
        sql.prepare_cached("DELETE FROM runs WHERE case_id = ? AND variant = ? AND search = ?")?
            .execute(params![case, variant, search])?;
        // A new verdict of the unvaried model may call for variants that the old one has ruled out.
        sql.prepare_cached("UPDATE cases SET is_planned = 0 WHERE id = ? AND is_planned")?
            .execute([case])?;
    }
    sql.prepare_cached(
        "INSERT INTO runs (case_id, variant, search, position, key, plan, lines, planned_by, searched_by)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8)
         ON CONFLICT DO UPDATE SET position = ?4, plan = ?6, planned_by = ?8",
    )?
    .execute(params![case, variant, search, position, key, to_json(plan), lines, check])
    .map(drop)
}

fn done(sql: &Connection, Done { slot, key, run }: Done) -> rusqlite::Result<()> {
    let Run { outcome, place, counterexample, commands, findings, .. } = run;
    let details = Details {
        is_reduced: outcome.is_reduced,
        is_cached: run.is_cached,
        budget: run.budget,
        notes: outcome.notes,
        commands,
        unreached: findings.unreached_assertions(),
        findings,
        spellings: run.spellings,
        method: outcome.method,
        prints: run.prints,
        others: run.others,
    };
    let figures = outcome.figures;
    let timing = outcome.timing;
    let place = place.as_ref();
    let count = |of: fn(spin::Figures) -> Option<u64>| figures.and_then(of).map(u64::cast_signed);
    let id: Option<RunId> = sql
        .prepare_cached(
            "UPDATE runs SET verdict = ?, reason = ?, message = ?, file = ?, line = ?, statement = ?, steps = ?,
                 worker = ?, seconds = ?, translate_seconds = ?, compile_seconds = ?, search_seconds = ?,
                 vector_bytes = ?, depth = ?, states = ?, matched = ?, transitions = ?, memory_mb = ?, details = ?
             WHERE case_id = ? AND variant = ? AND search = ? AND key = ? AND verdict IS NULL RETURNING id",
        )?
        .query_row(
            params![
                outcome.verdict.word(),
                outcome.reason.map(spin::Reason::word),
                outcome.message,
                place.map(|place| &place.file),
                place.map(|place| place.line),
                place.map(|place| &place.text),
                counterexample.as_ref().map(|found| (found.omitted + found.steps.len()) as i64),
                run.worker,
                run.seconds,
                timing.map(|timing| timing.translate),
                timing.map(|timing| timing.compile),
                timing.map(|timing| timing.search),
                count(|figures| figures.vector_bytes),
                count(|figures| Some(figures.depth)),
                count(|figures| Some(figures.states)),
                count(|figures| figures.matched),
                count(|figures| Some(figures.transitions)),
                figures.map(|figures| figures.memory_mb),
                to_json(&details),
                slot.case,
                slot.variant,
                slot.search,
                key
            ],
            |row| row.get(0),
        )
        .optional()?;
    let Some((id, found)) = id.zip(counterexample) else { return Ok(()) };
    let path: Path = found.try_map(|step| step_id(sql, &to_json(&step)))?;
    let trail = outcome.trail.map(|trail| pack(trail.as_bytes()));
    sql.prepare_cached("INSERT INTO counterexamples VALUES (?, ?, ?, ?)")?
        .execute(params![id, to_json(&path), pack(&run.woven), trail])
        .map(drop)
}

impl Database {
    /// All or none.
    pub fn apply(&self, changes: impl IntoIterator<Item = Change>) -> Result<(), Diagnostic> {
        self.write(|sql| {
            changes.into_iter().try_for_each(|change| match change {
                Change::Read(case, files) => inputs::note(sql, case, &files),
                Change::Due(run) => due(sql, &run),
                Change::Done(run) => done(sql, *run),
                Change::Planned(check, case) => {
                    sql.prepare_cached(
                        "DELETE FROM runs WHERE case_id = ? AND planned_by IS NOT ?",
                    )?
                    .execute([case, check])?;
                    sql.prepare_cached("UPDATE cases SET is_planned = 1 WHERE id = ?")?
                        .execute([case])
                        .map(drop)
                }
            })
        })
    }

    /// Writes what `work` notes, as it comes. If that fails, the searches are cancelled.
    pub fn record(
        &mut self,
        cancel: &Cancel,
        work: impl FnOnce(&Journal),
    ) -> Result<(), Diagnostic> {
        let (sender, changes) = sync_channel(BATCH);
        let mut written = Ok(());
        std::thread::scope(|scope| {
            let database = &mut *self;
            let written = &mut written;
            scope.spawn(move || {
                *written = changes.iter().try_for_each(|first| {
                    let due = Instant::now() + LINGER;
                    let next = || changes.recv_timeout(due.duration_since(Instant::now())).ok();
                    let others = std::iter::from_fn(next).take(BATCH);
                    database.apply(Vec::from_iter([first].into_iter().chain(others)))
                });
                if written.is_err() {
                    cancel.cancel();
                }
            });
            work(&Journal(sender));
        });
        written
    }
}
