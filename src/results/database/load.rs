//! Reads cases and runs back, to be judged and shown.

use indexmap::IndexSet;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Row};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::stored::{Details, Path, Plan, unpack};
use super::{CaseId, Database, RunId, Slot, from_json};
use crate::aspect::Expectation;
use crate::results::{Case, Kept, Listed, OtherFailure, Run, Title};
use crate::source::Diagnostic;
use crate::spin::{Figures, Outcome, Reason, Timing, Verdict};
use crate::trace::Statement;
use crate::vacuity::Findings;

/// A counterexample with what plain Spin needs to show it.
pub struct Evidence {
    pub kept: Kept,
    pub woven: Vec<u8>,
    pub trail: Option<String>,
    pub others: Vec<OtherFailure>,
}

impl Evidence {
    /// That of one of the failures of the run, which count from 1.
    pub fn of_failure(mut self, number: usize) -> Option<Self> {
        if number != 1 {
            let other = self.others.get_mut(number.checked_sub(2)?)?;
            self.kept = self.kept.of_other(other)?;
            self.trail = other.trail.take();
        }
        Some(self)
    }
}

/// What a terminal says of a run beside its verdict, its message and its warnings.
pub struct Aside {
    pub notes: Vec<String>,
    pub diff: Option<String>,
    pub others: Vec<OtherFailure>,
}

fn title(row: &Row<'_>) -> rusqlite::Result<Title> {
    let listed = |source| -> rusqlite::Result<_> {
        let case = row.get::<_, i64>("number")?.cast_unsigned();
        Ok(Listed { source, case, factors: from_json(row, "factors")? })
    };
    Ok(Title {
        model: row.get("model")?,
        goal: row.get("goal")?,
        variant: None,
        params: from_json(row, "params")?,
        listed: row.get::<_, Option<String>>("source")?.map(listed).transpose()?,
        cell: None,
    })
}

fn variant(row: &Row<'_>) -> rusqlite::Result<Option<String>> {
    Ok(Some(row.get::<_, String>("variant")?).filter(|variant| !variant.is_empty()))
}

fn place(row: &Row<'_>) -> rusqlite::Result<Option<Statement>> {
    let Some(file) = row.get("file")? else { return Ok(None) };
    Ok(Some(Statement { file, line: row.get("line")?, text: row.get("statement")? }))
}

/// The value in a column that holds one word, such as a verdict.
fn from_word<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    let word: Option<String> = row.get(column)?;
    serde_json::from_value(word.into()).map_err(|error| FromSqlError::Other(error.into()).into())
}

fn missing(is_interrupted: bool) -> Run {
    let reason = if is_interrupted { Reason::Interrupted } else { Reason::Missing };
    Run { outcome: Outcome::new(Verdict::Incomplete, reason, ""), ..Run::default() }
}

fn run(row: &Row<'_>, plan: &Plan, is_interrupted: bool) -> rusqlite::Result<Run> {
    let search = plan.search.clone();
    let Some(verdict) = from_word(row, "verdict")? else {
        return Ok(Run { search, ..missing(is_interrupted) });
    };
    let count = |name| row.get::<_, Option<i64>>(name).map(|count| count.map(i64::cast_unsigned));
    let figures = |states| -> rusqlite::Result<_> {
        Ok(Figures {
            states,
            transitions: count("transitions")?.unwrap_or_default(),
            depth: count("depth")?.unwrap_or_default(),
            memory_mb: row.get("memory_mb")?,
            matched: count("matched")?,
            vector_bytes: count("vector_bytes")?,
        })
    };
    let timing = |translate| -> rusqlite::Result<_> {
        let compile = row.get("compile_seconds")?;
        let search = row.get("search_seconds")?;
        Ok(Timing { translate, compile, search })
    };
    let Details {
        is_reduced,
        is_cached,
        notes,
        commands,
        unreached,
        mut findings,
        budget,
        spellings,
        method,
        prints,
        others,
    } = from_json(row, "details")?;
    if findings.is_empty() {
        findings = Findings::of_unreached_assertions(unreached);
    }
    let outcome = Outcome {
        verdict,
        reason: from_word(row, "reason")?,
        message: row.get("message")?,
        figures: count("states")?.map(figures).transpose()?,
        timing: row.get::<_, Option<f64>>("translate_seconds")?.map(timing).transpose()?,
        is_reduced,
        notes,
        method,
        ..Outcome::default()
    };
    Ok(Run {
        id: row.get("id")?,
        search,
        outcome,
        seconds: row.get("seconds")?,
        is_cached: is_cached
            || row.get::<_, i64>("planned_by")? != row.get::<_, i64>("searched_by")?,
        budget,
        place: place(row)?,
        spellings,
        findings,
        commands,
        prints,
        others,
        ..Run::default()
    })
}

/// The unvaried model, and then each variant.
fn case_and_variants(
    sql: &Connection,
    id: CaseId,
    families: &mut IndexSet<String>,
    is_interrupted: bool,
) -> rusqlite::Result<Vec<Case>> {
    let (title, family, is_planned): (_, Option<String>, bool) = sql
        .prepare_cached("SELECT * FROM cases WHERE id = ?")?
        .query_row([id], |row| Ok((title(row)?, row.get("family")?, row.get("is_planned")?)))?;
    let family = family.map(|name| families.insert_full(name).0);
    let mut select = sql.prepare_cached(
        "SELECT * FROM runs WHERE case_id = ? AND planned_by NOT NULL ORDER BY variant != '', position",
    )?;
    let mut rows = select.query([id])?;
    let mut cases = Vec::<Case>::new();
    while let Some(row) = rows.next()? {
        let plan: Plan = from_json(row, "plan")?;
        let variant = variant(row)?;
        let run = run(row, &plan, is_interrupted)?;
        if cases.last().is_none_or(|case| case.title.variant != variant) {
            let own = Title { variant, cell: plan.cell, ..title.clone() };
            let mut case = Case::new(own, plan.expect);
            case.variant_name = plan.variant_name;
            case.because = plan.because;
            case.is_accepted = plan.is_accepted;
            case.diff = plan.diff;
            case.family = family.filter(|_| plan.is_shared);
            case.dropped_isomorphic = plan.dropped_isomorphic;
            case.is_strict = plan.is_strict;
            cases.push(case);
        }
        if let Some(case) = cases.last_mut() {
            case.runs.push(run);
        }
    }
    // An interrupted check tells only of the runs that it got to.
    let lacks_run = cases.iter().flat_map(|case| &case.runs).any(|run| run.id.is_none());
    if !is_planned && !lacks_run && !is_interrupted {
        let mut case = Case::new(title, Expectation::Pass);
        case.runs = vec![missing(is_interrupted)];
        case.family = family;
        cases.push(case);
    }
    Ok(cases)
}

fn evidence(sql: &Connection, row: &Row<'_>) -> rusqlite::Result<Option<Evidence>> {
    let mut select = sql.prepare_cached("SELECT step FROM steps WHERE id = ?")?;
    let unpacked =
        |packed: Vec<u8>| unpack(&packed).map_err(|error| FromSqlError::Other(error.into()));
    let path: Path = from_json(row, "path")?;
    let details: Details = from_json(row, "details")?;
    let Plan { search: Some(search), cell, .. } = from_json(row, "plan")? else { return Ok(None) };
    let counterexample = path.try_map(|id| select.query_row([id], |row| from_json(row, "step")))?;
    let mut kept = Kept {
        version: Kept::VERSION,
        title: Title { variant: variant(row)?, cell, ..title(row)? },
        search,
        // A pass has no reason. Its run meets a `reachable` item.
        reason: from_word::<Option<_>>(row, "reason")?.unwrap_or(Reason::Reachable),
        message: row.get("message")?,
        place: place(row)?,
        notes: details.notes,
        commands: details.commands,
        counterexample,
    };
    kept.complete();
    let trail = row.get::<_, Option<_>>("trail")?.map(unpacked).transpose()?;
    let trail = trail.map(|trail| String::from_utf8_lossy(&trail).into_owned());
    Ok(Some(Evidence { kept, woven: unpacked(row.get("woven")?)?, trail, others: details.others }))
}

impl Database {
    /// For each id, the unvaried model and its variants. Runs without a result count as interrupted
    /// if the check that asks has been.
    pub fn cases(
        &self,
        ids: &[CaseId],
        is_interrupted: bool,
    ) -> Result<Vec<Vec<Case>>, Diagnostic> {
        let mut families = IndexSet::new();
        self.read(|sql| {
            ids.iter()
                .map(|id| case_and_variants(sql, *id, &mut families, is_interrupted))
                .collect()
        })
    }

    /// The last check has these cases, and may be a shard. A merged database has no last check.
    pub fn last_check(&self) -> Result<Option<(Vec<CaseId>, bool)>, Diagnostic> {
        let select =
            "SELECT * FROM checks WHERE id = (SELECT max(id) FROM checks) AND cases NOT NULL";
        self.read(|sql| {
            sql.query_row(select, [], |row| Ok((from_json(row, "cases")?, row.get("is_shard")?)))
                .optional()
        })
    }

    /// With the cases of a family side by side.
    pub fn all_cases(&self) -> Result<Vec<CaseId>, Diagnostic> {
        self.read(|sql| {
            sql.prepare(
                "SELECT id FROM cases ORDER BY min(id) OVER (PARTITION BY coalesce(family, id)), id",
            )?
            .query_map([], |row| row.get(0))?
            .collect()
        })
    }

    /// The keys of the runs that are due.
    pub fn pending(&self) -> Result<FxHashMap<Slot, String>, Diagnostic> {
        self.read(|sql| {
            sql.prepare("SELECT case_id, variant, search, key FROM runs WHERE verdict IS NULL AND planned_by NOT NULL")?
                .query_map([], |row| Ok((Slot::of(row)?, row.get("key")?)))?
                .collect()
        })
    }

    pub fn count_pending(&self) -> Result<u64, Diagnostic> {
        let count = "SELECT count(*) FROM runs WHERE verdict IS NULL AND planned_by NOT NULL";
        self.read(|sql| sql.query_row(count, [], |row| row.get(0))).map(i64::cast_unsigned)
    }

    pub fn count_verdicts(&self) -> Result<Vec<(String, i64)>, Diagnostic> {
        self.read(|sql| {
            sql.prepare(
                "SELECT coalesce(verdict, 'missing'), count(*) FROM cases LEFT JOIN runs ON case_id = cases.id AND planned_by NOT NULL
                 GROUP BY verdict ORDER BY verdict DESC",
            )?
            .query_map([], |row| row.try_into())?
            .collect()
        })
    }

    /// Whether the verdict of some run does not tell all: another one is expected, or it has warnings.
    pub fn needs_judging(&self) -> Result<bool, Diagnostic> {
        let select = r#"SELECT 1 FROM runs WHERE instr(plan, '"expect":"pass"') = 0 OR instr(plan, '"is_strict"')
            OR instr(details, '"warnings":[{') OR instr(details, '"unreached":[[')"#;
        self.read(|sql| sql.prepare(select)?.exists([]))
    }

    /// The names of those that lack a run, or of which it is not known which runs they need.
    pub fn missing_cases(&self) -> Result<Vec<String>, Diagnostic> {
        self.read(|sql| {
            sql.prepare(
                "SELECT * FROM cases WHERE NOT is_planned OR id IN (SELECT case_id FROM runs WHERE verdict IS NULL)",
            )?
            .query_map([], |row| title(row).map(|title| title.to_string()))?
            .collect()
        })
    }

    /// Most runs have none.
    pub fn asides(&self) -> Result<FxHashMap<RunId, Aside>, Diagnostic> {
        let select = r#"SELECT id, plan, details FROM runs WHERE details NOT NULL AND
            (variant != '' OR instr(details, '"notes":["') OR instr(details, '"others":'))"#;
        let aside = |row: &Row<'_>| {
            let Details { notes, others, .. } = from_json(row, "details")?;
            Ok((
                row.get("id")?,
                Aside { notes, diff: from_json::<Plan>(row, "plan")?.diff, others },
            ))
        };
        self.read(|sql| sql.prepare(select)?.query_map([], aside)?.collect())
    }

    pub fn evidence(&self, run: RunId) -> Result<Option<Evidence>, Diagnostic> {
        self.read(|sql| {
            sql.prepare_cached(
                "SELECT cases.*, runs.*, path, counterexamples.model AS woven, trail FROM runs
                 JOIN cases ON cases.id = case_id JOIN counterexamples ON run_id = runs.id WHERE runs.id = ?",
            )?
            .query_row([run], |row| evidence(sql, row))
            .optional()
            .map(Option::flatten)
        })
    }
}
