//! The start of a check: which cases it has, and what is known of them already.

use rusqlite::{Connection, params};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stored::Details;
use super::{CaseId, CheckId, Database, Home, Slot, from_json, to_json};
use crate::results::Title;
use crate::results::digest;
use crate::source::Diagnostic;
use crate::spin::Budget;

/// A case as it is entered into the database.
pub struct NewCase {
    title: Title,
    /// These flags change the model or its search, and are not in the title.
    options: String,
    /// This tells the case from all others. It leaves out the number, which depends on the other cases.
    pub identity: String,
    /// A check has all the cases of a scope, so it can tell those that are gone.
    scope: String,
    /// This is the same for the cases that share an `expect fail`.
    family: Option<String>,
    /// The cost of the case is predicted from this.
    pub size: u32,
}

pub(super) fn name(parts: &[impl AsRef<[u8]>]) -> String {
    digest(&Vec::from_iter(parts.iter().map(AsRef::as_ref)))[..32].to_owned()
}

fn factors(title: &Title) -> String {
    to_json(&title.factors())
}

impl NewCase {
    /// A case of a family has `swept`, which tells the families of one source and goal apart.
    pub fn new(
        home: &Home,
        mut title: Title,
        options: &str,
        swept: Option<&str>,
        size: u32,
    ) -> Self {
        let Title { model, goal, params, listed, cell, .. } = &title;
        let source = home.name(listed.as_ref().map_or(model, |listed| &listed.source));
        let goal = goal.as_deref().map(|goal| home.name(goal)).unwrap_or_default();
        // Two cells may differ in nothing but what they expect.
        let setting = options.to_owned() + &cell.as_ref().map(to_json).unwrap_or_default();
        let scope = name(&[&*source, &goal, &to_json(params), &setting]);
        let identity = name(&[&scope, &home.name(model), &factors(&title)]);
        let family = swept.map(|swept| name(&[&*source, &goal, &setting, swept]));
        title.model = home.locate(&title.model);
        title.goal = title.goal.map(|goal| home.locate(&goal));
        if let Some(listed) = &mut title.listed {
            listed.source = home.locate(&listed.source);
        }
        Self { title, options: options.into(), identity, scope, family, size }
    }

    fn insert(&self, sql: &Connection) -> rusqlite::Result<CaseId> {
        let Self { title, options, identity, scope, family, size } = self;
        let listed = title.listed.as_ref();
        sql.prepare_cached(
            "INSERT INTO cases (identity, scope, family, model, goal, source, number, params, options, factors, size)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT (identity) DO UPDATE SET family = ?3, model = ?4, goal = ?5, source = ?6, number = ?7,
                 size = ?11
             RETURNING id",
        )?
        .query_row(
            params![
                identity,
                scope,
                family,
                title.model,
                title.goal,
                listed.map(|listed| &listed.source),
                listed.map(|listed| listed.case.cast_signed()),
                to_json(&title.params),
                options,
                factors(title),
                size
            ],
            |row| row.get(0),
        )
    }
}

/// Removes the cases that a description or a manifest has no longer, and an error that stood for a
/// whole family.
fn remove_others(sql: &Connection, cases: &[NewCase], ids: &[CaseId]) -> rusqlite::Result<()> {
    let scopes: FxHashSet<&String> = cases.iter().map(|case| &case.scope).collect();
    let families: FxHashSet<&String> = cases.iter().flat_map(|case| &case.family).collect();
    let ids = FxHashSet::from_iter(ids);
    let mut gone = Vec::new();
    let mut all = sql.prepare("SELECT id, scope, iif(source IS NULL, family) FROM cases")?;
    for row in all.query_map([], |row| row.try_into())? {
        let (id, scope, family): (CaseId, String, Option<String>) = row?;
        let is_ours = scopes.contains(&scope) || family.is_some_and(|own| families.contains(&own));
        if is_ours && !ids.contains(&id) {
            gone.push(id);
        }
    }
    let mut remove = sql.prepare("DELETE FROM cases WHERE id = ?")?;
    for id in gone {
        remove.execute([id])?;
    }
    Ok(())
}

impl Database {
    /// Cases that are not wanted belong to another shard. They are noted so that they can be missed.
    pub fn register(
        &self,
        command: &str,
        tools: &str,
        cases: &[NewCase],
        is_wanted: &[bool],
    ) -> Result<(CheckId, Vec<CaseId>), Diagnostic> {
        self.write(|sql| {
            let ids: Vec<CaseId> =
                cases.iter().map(|case| case.insert(sql)).collect::<Result<_, _>>()?;
            remove_others(sql, cases, &ids)?;
            let wanted = ids.iter().zip(is_wanted).filter(|(_, is_wanted)| **is_wanted);
            let wanted = Vec::from_iter(wanted.map(|(id, _)| id));
            let mut insert = sql.prepare(
                "INSERT INTO checks (command, tools, is_shard, cases) VALUES (?, ?, ?, ?)",
            )?;
            let is_shard = wanted.len() < ids.len();
            let check = insert.insert(params![command, tools, is_shard, to_json(&wanted)])?;
            Ok((check, ids))
        })
    }

    /// Removes the cells that a suite has no longer, or skips. They would count as missing for ever.
    pub fn remove_former_cells(
        &self,
        suite: &str,
        options: &str,
        present: &[CaseId],
    ) -> Result<(), Diagnostic> {
        let remove =
            "DELETE FROM cases WHERE options = ? AND id NOT IN (SELECT value FROM json_each(?))
            AND id IN (SELECT case_id FROM runs WHERE plan ->> 'suite' = ?)";
        self.write(|sql| sql.execute(remove, params![options, to_json(&present), suite]).map(drop))
    }

    /// The seconds that each case took, by its identity.
    pub fn costs(&self) -> Result<FxHashMap<String, f64>, Diagnostic> {
        self.read(|sql| {
            sql.prepare(
                "SELECT identity, sum(translate_seconds + compile_seconds + search_seconds) AS cost
                 FROM cases JOIN runs ON case_id = cases.id GROUP BY case_id HAVING cost > 0",
            )?
            .query_map([], |row| row.try_into())?
            .collect()
        })
    }

    /// The runs that have a result. More time may also give a failure the steps that it lacks.
    pub fn settled(&self) -> Result<FxHashMap<Slot, Settled>, Diagnostic> {
        self.read(|sql| {
            let mut select = sql.prepare(
                "SELECT case_id, variant, search, key,
                     verdict = 'incomplete' OR verdict = 'fail' AND steps IS NULL, details FROM runs
                 WHERE verdict IN ('pass', 'fail') OR verdict = 'incomplete' AND reason NOT IN ('crash', 'cut')",
            )?;
            let mut rows = select.query([])?;
            let mut settled = FxHashMap::default();
            while let Some(row) = rows.next()? {
                let is_incomplete: bool = row.get(4)?;
                let cut_at =
                    if is_incomplete { from_json::<Details>(row, "details")?.budget } else { None };
                if is_incomplete == cut_at.is_some() {
                    settled.insert(Slot::of(row)?, Settled { key: row.get("key")?, cut_at });
                }
            }
            Ok(settled)
        })
    }
}

/// A result that is there already.
pub struct Settled {
    key: String,
    /// If it is not whole, it has had this budget.
    cut_at: Option<Budget>,
}

impl Settled {
    /// Whether a search with this key and this budget would not change it.
    pub fn stands_for(&self, key: &str, budget: Budget) -> bool {
        let had_less = |old: Budget| old.time < budget.time || old.memory_mb < budget.memory_mb;
        self.key == key && !self.cut_at.is_some_and(had_less)
    }
}
