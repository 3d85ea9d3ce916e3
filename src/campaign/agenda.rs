//! Which cases a check has, which of them are this shard's, and in what order they run.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matrix::Combination;
use super::run::Campaign;
use super::{balance, family};
use crate::promela::preprocess::MacroFlag;
use crate::results::database::{CaseId, CheckId, Database, Home, NewCase};
use crate::results::{Run, Title};
use crate::source::Diagnostic;
use crate::suite::{Shard, Suite};

pub(super) struct Agenda<'a> {
    pub check: CheckId,
    /// The database has this name for the file of the suite, if there is one.
    pub suite_name: Option<String>,
    /// These are the cases of this shard, each once, and the costliest first.
    pub items: Vec<Item<'a>>,
    /// A family that its goal does not suit is one case, which has this run in error.
    pub refused: Vec<(Item<'a>, Run)>,
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub case: CaseId,
    pub combination: &'a Combination,
    /// These are all the combinations of its family, or else only its own.
    pub family: &'a [Combination],
    pub cost: f64,
}

/// The flags that make another case of the same model and goal. This text is part of the identity of a
/// stored case, so it must stay as it is.
fn options(suite: &Suite, home: &Home) -> String {
    let given = &suite.given;
    let mut words = Vec::new();
    for flag in &given.macros {
        words.push(match flag {
            MacroFlag::Define(text) => format!("-D{text}"),
            MacroFlag::Undefine(name) => format!("-U{name}"),
        });
    }
    for folder in &given.include_folders {
        words.push(format!("-I{}", home.name(folder)));
    }
    for aspect in &given.with {
        words.push(format!("--with={}", home.name(aspect)));
    }
    if suite.cases.keeps_isomorphic {
        words.push("--keep-isomorphic".into());
    }
    let flags = &given.flags();
    for (tool, flags) in [("spin", &flags.spin), ("cc", &flags.compiler), ("pan", &flags.pan)] {
        words.extend(flags.iter().map(|flag| format!("--{tool}-flag={flag}")));
    }
    if flags.hunt.is_some() {
        words.push("--hunt".into());
    }
    words.join(" ")
}

/// The parameters and macros of a combination, without the constants of its description.
fn swept_values(combination: &Combination) -> BTreeMap<String, String> {
    let mut values = combination.title.params.clone();
    values.retain(|name, _| !combination.model.consts.contains_key(name));
    values
}

fn new_case(home: &Home, combination: &Combination, title: Title, options: &str) -> NewCase {
    // A title loses the bytes of a name that are not UTF-8, and two files must not share a case.
    let mut options = options.to_owned();
    let inputs = &combination.inputs;
    for path in std::iter::once(&inputs.model).chain(&inputs.aspects) {
        if path.to_str().is_none() {
            options += &format!(" {path:?}");
        }
    }
    let is_listed = combination.title.listed.is_some();
    let swept = is_listed.then(|| format!("{:?}", swept_values(combination)));
    NewCase::new(home, title, &options, swept.as_deref(), combination.model.size())
}

/// The title of a family as a whole, and its run in error, if its goal does not suit it.
fn refusal(campaign: &Campaign<'_>, family: &[Combination]) -> Option<(Title, Run)> {
    let first = &family[0];
    let source = first.title.listed.as_ref()?.source.clone();
    let run = family::check_goal(campaign, family)?;
    let Title { goal, cell, .. } = first.title.clone();
    Some((
        Title { model: source, goal, cell, params: swept_values(first), ..Title::default() },
        run,
    ))
}

/// Predicts the seconds of each case from the first of `databases` that has timed it.
fn costs(cases: &[NewCase], databases: &[&Database]) -> Result<Vec<f64>, Diagnostic> {
    let mut timings = Vec::new();
    for database in databases {
        timings.push(database.costs()?);
    }
    let piece = |case: &NewCase| {
        let seconds = timings.iter().find_map(|timing| timing.get(&case.identity));
        (case.size, seconds.copied())
    };
    Ok(balance::predict(&Vec::from_iter(cases.iter().map(piece))))
}

/// Tells for each case whether it is in the shard.
fn members(shard: &Shard, costs: &[f64]) -> Result<Vec<bool>, Diagnostic> {
    let Shard { number, count, speeds } = shard;
    let speeds = if speeds.is_empty() { &vec![1.0; *count] } else { speeds };
    if speeds.len() != *count {
        let message = format!("`--speeds` needs one number for each of the {count} shards");
        return Err(Diagnostic::error(message));
    }
    let mut is_member = vec![false; costs.len()];
    for index in &balance::split(costs, speeds)[number - 1] {
        is_member[*index] = true;
    }
    Ok(is_member)
}

impl<'a> Agenda<'a> {
    /// Enters the cases into the database. `tools` has the versions of Spin and the compilers.
    pub fn new(
        campaign: &Campaign<'_>,
        combinations: &'a [Combination],
        database: &Database,
        home: &Home,
        tools: &str,
    ) -> Result<Self, Diagnostic> {
        let suite = campaign.suite;
        let options = options(suite, home);
        let mut new_cases = Vec::new();
        let mut cases = Vec::new();
        let mut refusals = FxHashMap::default();
        let is_same_family = |left: &Combination, right: &Combination| {
            left.family.is_some() && left.family == right.family
        };
        for family in combinations.chunk_by(is_same_family) {
            if let Some((title, run)) = refusal(campaign, family) {
                new_cases.push(new_case(home, &family[0], title, &options));
                refusals.insert(cases.len(), run);
                cases.push((&family[0], family));
                continue;
            }
            for combination in family {
                new_cases.push(new_case(home, combination, combination.title.clone(), &options));
                cases.push((combination, family));
            }
        }

        let earlier = suite.costs.as_deref().map(Database::open).transpose()?;
        let mut timed = Vec::from_iter(&earlier);
        // Each machine must find the same shards, so the times in its own database do not count.
        let is_wanted = match &suite.shard {
            Some(shard) => members(shard, &costs(&new_cases, &timed)?)?,
            None => vec![true; new_cases.len()],
        };
        timed.insert(0, database);
        let costs = costs(&new_cases, &timed)?;
        let (check, ids) = database.register(&suite.command, tools, &new_cases, &is_wanted)?;

        let origin = suite.batches.first().and_then(|batch| batch.origin.as_ref());
        let suite_name = origin.map(|origin| home.name(&origin.file));
        if let Some(name) = suite_name.as_ref().filter(|_| !suite.is_narrowed) {
            database.remove_former_cells(name, &options, &ids)?;
        }

        let mut agenda = Self { check, suite_name, items: Vec::new(), refused: Vec::new() };
        let mut seen = FxHashSet::default();
        for index in balance::falling(&costs) {
            let case = ids[index];
            if !is_wanted[index] || !seen.insert(case) {
                continue;
            }
            let (combination, family) = cases[index];
            let item = Item { case, combination, family, cost: costs[index] };
            match refusals.remove(&index) {
                Some(run) => agenda.refused.push((item, run)),
                None => agenda.items.push(item),
            }
        }
        Ok(agenda)
    }
}
