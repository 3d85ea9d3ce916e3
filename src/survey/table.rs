//! All runs of a database, column by column.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::Derived;
use super::column::{Column, Draft, Role};
use crate::results;
use crate::results::Judgement;
use crate::results::database::{Aside, CaseId, Database, Digests, RunId, StepPath, from_json};
use crate::source::Diagnostic;
use crate::spin::Verdict;
use crate::trace::Step;
use crate::vacuity::Warning;

const MOST_FACTORS: usize = 500;
const VERDICTS: [&str; 5] = ["pass", "fail", "incomplete", "error", "missing"];

/// The name of each column that every run has, and its value in SQL.
const FACTORS: [(&str, &str); 5] = [
    ("model", "coalesce(source, cases.model)"),
    ("goal", "goal"),
    ("options", "options"),
    ("variant", "variant"),
    ("search", "search"),
];
const RESULTS: [(&str, &str); 21] = [
    ("run", "runs.id"),
    ("case", "number"),
    ("file", "cases.model"),
    ("verdict", "coalesce(verdict, 'missing')"),
    ("reason", "reason"),
    ("message", "message"),
    ("place", "file || ':' || line"),
    ("statement", "statement"),
    ("steps", "steps"),
    ("worker", "worker"),
    ("lines", "lines"),
    (
        "seconds",
        "round(coalesce(translate_seconds + compile_seconds + search_seconds, seconds), 3)",
    ),
    ("translate_seconds", "round(translate_seconds, 3)"),
    ("compile_seconds", "round(compile_seconds, 3)"),
    ("search_seconds", "round(search_seconds, 3)"),
    ("vector_bytes", "vector_bytes"),
    ("depth", "depth"),
    ("states", "states"),
    ("matched", "matched"),
    ("transitions", "transitions"),
    ("memory_mb", "memory_mb"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Pass,
    Fail,
    Incomplete,
    Error,
    Missing,
}

pub struct SurveyedRun {
    pub id: Option<RunId>,
    case: CaseId,
    pub status: Status,
    /// A file that it was woven from has changed since.
    pub is_outdated: bool,
    pub is_expected: bool,
    pub is_to_fail: bool,
    pub warnings: Vec<String>,
    pub path: Option<StepPath>,
}

#[derive(Default)]
pub struct Table {
    /// In the order of their cases.
    pub runs: Vec<SurveyedRun>,
    /// The user's own come first.
    pub columns: Vec<Column>,
    pub steps: FxHashMap<i64, Step>,
    /// The cases that the last check of them did not get to the end of.
    pub unfinished: i64,
    /// These files are no longer as they were when their runs were checked.
    pub changed: BTreeSet<String>,
    /// These are read only for a page.
    pub asides: FxHashMap<RunId, Aside>,
    own_start: usize,
}

fn text(value: ValueRef<'_>) -> Cow<'_, str> {
    match value {
        ValueRef::Integer(number) => number.to_string().into(),
        ValueRef::Real(number) => Value::from(number).to_string().into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text),
        ValueRef::Null | ValueRef::Blob(_) => "".into(),
    }
}

fn entry(row: &rusqlite::Row<'_>) -> rusqlite::Result<SurveyedRun> {
    let status = match row.get_ref(1)?.as_str_or_null()? {
        Some("pass") => Status::Pass,
        Some("fail") => Status::Fail,
        Some("incomplete") => Status::Incomplete,
        Some(_) => Status::Error,
        None => Status::Missing,
    };
    let has_path = row.get_ref(2)? != ValueRef::Null;
    Ok(SurveyedRun {
        id: row.get(0)?,
        case: row.get(6)?,
        status,
        is_outdated: false,
        is_expected: status == Status::Pass,
        is_to_fail: false,
        warnings: Vec::new(),
        path: has_path.then(|| from_json(row, "path")).transpose()?,
    })
}

impl Table {
    pub fn read(database: &Database, with_paths: bool) -> Result<Self, Diagnostic> {
        let too_many =
            || Diagnostic::error(format!("the cases pass the limit of {MOST_FACTORS} factors"));
        let mut table = database.read(|sql| Self::query(sql, with_paths))?.ok_or_else(too_many)?;
        // Judging takes time, and tells nothing new where all runs are to pass and none has a warning.
        let ids = if database.needs_judging()? { database.all_cases()? } else { Vec::new() };
        let mut cases = Vec::from_iter(database.cases(&ids, false)?.into_iter().flatten());
        results::join_families(&mut cases);
        let mut judged = FxHashMap::default();
        for case in &cases {
            for (run, (expected, judgement)) in case.runs.iter().zip(results::judge(case)) {
                judged.extend(run.id.map(|id| (id, (run, expected, judgement))));
            }
        }
        let mut warnings = Draft::default();
        for (index, entry) in table.runs.iter_mut().enumerate() {
            let Some((run, expected, judgement)) = entry.id.and_then(|id| judged.get(&id)) else {
                continue;
            };
            entry.is_expected = *judgement == Judgement::AsExpected;
            entry.is_to_fail = *expected == Verdict::Fail;
            entry.warnings = run.findings.warnings.iter().map(Warning::to_string).collect();
            warnings.set_text(index, &entry.warnings.join("; "), Vec::new);
        }
        let cells = table.runs.iter().map(|entry| entry.is_expected.into()).collect();
        table.add(Column::new("ok".into(), Role::Result, cells, &["no", "yes"]));
        for column in warnings.finish("warnings", Role::Result, table.runs.len()) {
            table.add(column);
        }
        table.mark_outdated(database)?;
        Ok(table)
    }

    /// They come before the other factors, so that an overview takes them first.
    pub fn add_derived(&mut self, derived: &Derived) -> Result<(), Diagnostic> {
        for (name, values) in derived.iter().rev() {
            if self.columns.iter().any(|column| column.name == *name) {
                return Err(Diagnostic::error(format!("the runs already have a factor `{name}`")));
            }
            let mut draft = Draft::default();
            for (index, run) in self.runs.iter().enumerate() {
                draft.set(index, values.get(&run.case).unwrap_or(&Value::Null));
            }
            self.columns.splice(..0, draft.finish(name, Role::Factor, self.runs.len()));
            self.own_start += 1;
        }
        Ok(())
    }

    fn mark_outdated(&mut self, database: &Database) -> Result<(), Diagnostic> {
        let (cases, files) = database.changed(&mut Digests::new(database.home()?))?;
        if cases.is_empty() {
            return Ok(());
        }
        let cases = FxHashSet::from_iter(cases);
        self.changed = files;
        self.runs.iter_mut().for_each(|run| run.is_outdated = cases.contains(&run.case));
        let cells = self.runs.iter().map(|run| run.is_outdated.into()).collect();
        self.add(Column::new("outdated".into(), Role::Result, cells, &["no", "yes"]));
        Ok(())
    }

    fn complete_paths(&mut self) {
        let reasons = self.own("reason");
        let reasons =
            Vec::from_iter((0..self.runs.len()).map(|run| reasons.value(run) == "assertion"));
        let is_assertion = |id: &i64| self.steps.get(id).is_some_and(Step::reads_as_assertion);
        for (entry, is_of_assertion) in self.runs.iter_mut().zip(reasons) {
            if let Some(path) = &mut entry.path {
                path.complete_record(|id| is_of_assertion && is_assertion(id));
            }
        }
    }

    fn query(sql: &Connection, with_paths: bool) -> rusqlite::Result<Option<Self>> {
        const FIRST_OWN: usize = 7;
        let factors = FACTORS.map(|column| (column, Role::Factor));
        let results = RESULTS.map(|column| (column, Role::Result));
        let own = Vec::from_iter(factors.into_iter().chain(results));
        let mut select = sql.prepare(&format!(
            "SELECT runs.id, verdict, path, params, factors, plan ->> '$.cell.check', cases.id, {} FROM cases LEFT JOIN runs ON case_id = cases.id AND planned_by NOT NULL
             LEFT JOIN counterexamples ON run_id = runs.id AND verdict = 'fail' AND ? ORDER BY cases.id, variant != '', position",
            Vec::from_iter(own.iter().map(|((_, value), _)| *value)).join(", ")
        ))?;
        let mut table = Self::default();
        let mut rows = select.query([with_paths])?;
        let mut own_drafts = Vec::from_iter(own.iter().map(|_| Draft::default()));
        let mut drafts: IndexMap<String, Draft> = IndexMap::new();
        while let Some(row) = rows.next()? {
            let mut values: Map<String, Value> = from_json(row, "factors")?;
            for (name, value) in from_json::<Map<_, _>>(row, "params")? {
                values.entry(name).or_insert(value);
            }
            if let Some(check) = row.get::<_, Option<String>>(5)? {
                values.entry("check").or_insert(check.into());
            }
            for (name, value) in values {
                drafts.entry(name).or_default().set(table.runs.len(), &value);
            }
            if drafts.len() > MOST_FACTORS {
                return Ok(None);
            }
            for (index, draft) in own_drafts.iter_mut().enumerate() {
                draft.set_text(table.runs.len(), &text(row.get_ref(FIRST_OWN + index)?), Vec::new);
            }
            table.runs.push(entry(row)?);
        }
        let count = table.runs.len();
        table.columns.extend(
            drafts.into_iter().flat_map(|(name, draft)| draft.finish(&name, Role::Factor, count)),
        );
        table.own_start = table.columns.len();
        for (((name, _), role), draft) in own.into_iter().zip(own_drafts) {
            draft.finish(name, role, count).into_iter().for_each(|column| table.add(column));
        }
        let mut steps = sql.prepare("SELECT id, step FROM steps WHERE ?")?;
        let steps =
            steps.query_map([with_paths], |row| Ok((row.get(0)?, from_json(row, "step")?)))?;
        table.steps = steps.collect::<Result<_, _>>()?;
        table.complete_paths();
        table.unfinished = sql.query_row(
            "SELECT count(*) FROM cases WHERE NOT is_planned AND id IN (SELECT case_id FROM runs WHERE planned_by NOT NULL)",
            [],
            |row| row.get(0),
        )?;
        Ok(Some(table))
    }

    /// A factor of the user's keeps its name.
    pub fn add(&mut self, mut column: Column) {
        if self.columns.iter().any(|known| known.name == column.name) {
            column.name.insert_str(0, "run.");
        }
        self.columns.push(column);
    }

    /// One of those that every run has.
    pub fn own(&self, name: &str) -> &Column {
        let own = &self.columns[self.own_start..];
        own.iter().find(|column| column.name.trim_start_matches("run.") == name).unwrap_or(&own[0])
    }

    pub fn column(&self, name: &str) -> Result<&Column, Diagnostic> {
        self.columns.iter().find(|column| column.name == name).ok_or_else(|| {
            let factors = self.columns.iter().filter(|column| column.role == Role::Factor);
            let factors = Vec::from_iter(factors.map(|column| column.name.as_str())).join(", ");
            Diagnostic::error(format!("the runs have no factor `{name}`"))
                .suggest(name, self.columns.iter().map(|column| &column.name))
                .note(format!("the factors are {factors}"))
        })
    }

    /// The factors in which the runs differ.
    pub fn varying(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.role == Role::Factor && column.variety() > 1)
    }

    /// Keeps the runs that have, for each of these names, one of its values.
    pub fn filter(&mut self, filters: &[(String, String)]) -> Result<(), Diagnostic> {
        let mut wanted: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (name, value) in filters {
            let Column { values, role, .. } = self.column(name)?;
            let index = values.iter().position(|known| known == value);
            // That no run fails is an answer, but a factor that has no such value is misspelt.
            let is_no_verdict = *name == self.own("verdict").name && !VERDICTS.contains(&&**value);
            if index.is_none() && (*role != Role::Result || is_no_verdict) {
                return Err(Diagnostic::error(format!("no run has `{value}` as its `{name}`"))
                    .suggest(value, values));
            }
            wanted.entry(name).or_default().extend(index);
        }
        let mut is_kept = vec![true; self.runs.len()];
        for (name, indices) in wanted {
            let column = self.column(name)?;
            (0..is_kept.len()).for_each(|run| is_kept[run] &= indices.contains(&column.index(run)));
        }
        for sharing in
            self.columns.chunk_by_mut(|left, right| Arc::ptr_eq(&left.cells, &right.cells))
        {
            let kept = sharing[0].cells.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
            let cells: Arc<[u32]> = kept.map(|(cell, _)| *cell).collect();
            sharing.iter_mut().for_each(|column| column.cells = cells.clone());
        }
        let mut is_kept = is_kept.into_iter();
        self.runs.retain(|_| is_kept.next() == Some(true));
        Ok(())
    }

    /// As `weave check` names it.
    pub fn title(&self, run: usize) -> String {
        let parts = [("", "file"), (" + ", "goal"), (" case ", "case"), (" variant ", "variant")];
        let parts = parts.map(|(word, name)| (word, self.own(name).value(run)));
        parts
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .flat_map(<[&str; 2]>::from)
            .collect()
    }
}
