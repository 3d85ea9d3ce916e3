//! Joins the databases of shards.

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params, params_from_iter};
use rustc_hash::FxHashMap;

use super::journal::step_id;
use super::stored::Path;
use super::{CaseId, Database, from_json, to_json};
use crate::source::Diagnostic;

/// The cases that more than one database has results for, each by its model and number.
#[derive(Default)]
pub struct Overlap {
    pub doubled: Vec<String>,
    /// These were checked on different texts, or with different tools.
    pub conflicting: Vec<String>,
}

/// Inserts `row` under a new id, with some other values.
fn copy(
    to: &Connection,
    table: &str,
    row: &Row<'_>,
    changes: &[(&str, Value)],
) -> rusqlite::Result<i64> {
    let names = Vec::from_iter(row.as_ref().column_names());
    let value = |name: &&str| match changes.iter().find(|(changed, _)| changed == name) {
        Some((_, value)) => Ok(value.clone()),
        None if *name == "id" => Ok(Value::Null),
        None => row.get(*name),
    };
    let values: Vec<Value> = names.iter().map(value).collect::<Result<_, _>>()?;
    let places = vec!["?"; values.len()].join(",");
    to.prepare_cached(&format!("INSERT INTO {table} VALUES ({places})"))?
        .insert(params_from_iter(values))
}

fn each_row(
    sql: &Connection,
    table: &str,
    take: impl FnMut(&Row<'_>) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    sql.prepare(&format!("SELECT * FROM {table} ORDER BY id"))?.query_map([], take)?.collect()
}

struct Merger<'a> {
    from: &'a Connection,
    to: &'a Connection,
    checks: FxHashMap<i64, i64>,
    steps: FxHashMap<i64, i64>,
    overlap: &'a mut Overlap,
}

/// A failure must not be lost to a pass, nor a verdict to a search that has none.
fn weight(verdict: Option<&str>) -> usize {
    [None, Some("error"), Some("incomplete"), Some("pass"), Some("fail")]
        .iter()
        .position(|known| *known == verdict)
        .unwrap_or(0)
}

impl Merger<'_> {
    fn all(&mut self) -> rusqlite::Result<()> {
        let from = self.from;
        let to = self.to;
        each_row(from, "checks", |row| {
            self.checks.insert(row.get("id")?, copy(to, "checks", row, &[("cases", Value::Null)])?);
            Ok(())
        })?;
        each_row(from, "steps", |row| {
            self.steps.insert(row.get("id")?, step_id(to, row.get_ref("step")?.as_str()?)?);
            Ok(())
        })?;
        each_row(from, "cases", |row| self.case(row))
    }

    fn case(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        let known = self
            .to
            .prepare_cached(
                "UPDATE cases SET is_planned = is_planned OR ?, inputs = json_patch(inputs, ?) WHERE identity = ? RETURNING id",
            )?
            .query_row(
                params![row.get::<_, bool>("is_planned")?, row.get::<_, String>("inputs")?, row.get::<_, String>("identity")?],
                |row| row.get(0),
            )
            .optional()?;
        let case = known.map_or_else(|| copy(self.to, "cases", row, &[]), Ok)?;
        let mut select = self.from.prepare_cached(
            "SELECT * FROM runs WHERE case_id = ? AND planned_by NOT NULL ORDER BY id",
        )?;
        let same_keys = select.query_map([row.get::<_, i64>("id")?], |run| self.run(run, case))?;
        let same_keys: Vec<bool> =
            same_keys.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        if !same_keys.is_empty() {
            let number =
                row.get::<_, Option<i64>>("number")?.map(|number| format!(" case {number}"));
            let Overlap { doubled, conflicting } = self.overlap;
            let list = if same_keys.contains(&false) { conflicting } else { doubled };
            list.push(row.get::<_, String>("model")? + &number.unwrap_or_default());
        }
        Ok(())
    }

    /// If both have a result for it, or their keys differ, tells whether their keys are the same.
    fn run(&self, row: &Row<'_>, case: CaseId) -> rusqlite::Result<Option<bool>> {
        let (verdict, key): (Option<String>, String) = (row.get("verdict")?, row.get("key")?);
        let known: Option<(i64, Option<String>, String)> = self
            .to
            .prepare_cached("SELECT id, verdict, key FROM runs WHERE case_id = ? AND variant = ? AND search = ?")?
            .query_row(params![case, row.get::<_, String>("variant")?, row.get::<_, String>("search")?], |row| row.try_into())
            .optional()?;
        let mut has_same_key = None;
        if let Some((id, other, other_key)) = known {
            has_same_key = (verdict.is_some() && other.is_some() || key != other_key)
                .then_some(key == other_key);
            if weight(verdict.as_deref()) <= weight(other.as_deref()) {
                return Ok(has_same_key);
            }
            self.to.execute("DELETE FROM runs WHERE id = ?", [id])?;
        }
        let check = |name| {
            Ok::<_, rusqlite::Error>((name, self.checks.get(&row.get(name)?).copied().into()))
        };
        let changes = [("case_id", case.into()), check("planned_by")?, check("searched_by")?];
        let run = copy(self.to, "runs", row, &changes)?;
        let counterexample = |row: &Row<'_>| {
            let mut path: Path = from_json(row, "path")?;
            for id in path.steps.iter_mut().chain(&mut path.blocked) {
                *id = *self.steps.get(id).ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            }
            copy(
                self.to,
                "counterexamples",
                row,
                &[("run_id", run.into()), ("path", to_json(&path).into())],
            )
        };
        self.from
            .prepare_cached("SELECT * FROM counterexamples WHERE run_id = ?")?
            .query_map([row.get::<_, i64>("id")?], counterexample)?
            .try_for_each(|copied| copied.map(drop))?;
        Ok(has_same_key)
    }
}

impl Database {
    pub fn merge_into(&self, whole: &Self, overlap: &mut Overlap) -> Result<(), Diagnostic> {
        self.read(|from| {
            let transaction = whole.connection.unchecked_transaction()?;
            let (checks, steps) = Default::default();
            Merger { from, to: &transaction, checks, steps, overlap }.all()?;
            transaction.commit()
        })
    }
}
