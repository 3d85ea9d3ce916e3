//! From a suite to the inputs of each weave: models × goals × swept values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::models::{ModelList, NamedModel};
use super::run::Campaign;
use crate::inputs::{Inputs, Session};
use crate::promela::Store;
use crate::promela::preprocess::MacroFlag;
use crate::results::Title;
use crate::source::{Diagnostic, Diagnostics};
use crate::suite::{Batch, Goal, Goals, MOST_COMBINATIONS, Suite, Sweep};

/// One value for each swept name.
type Values = BTreeMap<String, String>;

/// One model with one goal, and one value for each swept name.
#[derive(Clone)]
pub(super) struct Combination {
    pub batch: Rc<Batch>,
    pub title: Title,
    pub inputs: Inputs,
    pub model: Rc<NamedModel>,
    /// The cases of one description or manifest under one goal have the same number here.
    pub family: Option<usize>,
    /// These swept names are no parameter of any aspect, and so must be macros.
    pub macros: Vec<String>,
    /// The seeds of its hunts count up from this one.
    pub first_seed: u32,
}

impl Combination {
    fn new(batch: &Rc<Batch>, model: &Rc<NamedModel>, goal: &Goal, values: &Values) -> Self {
        let mut settings = batch.settings.clone();
        settings.parameters.retain(|(name, _)| goal.parameters.contains(name));
        let mut macros = Vec::new();
        for (name, value) in values {
            if goal.set(&mut settings, name, value) {
                macros.push(name.clone());
            }
        }
        let origin = batch.origin.as_ref();
        let mut params = model.consts.clone();
        params.extend(settings.parameters.clone());
        params.extend(values.clone());
        let title = Title {
            model: model.name.clone(),
            goal: goal.path.as_ref().map(|path| path.display().to_string()),
            variant: None,
            params,
            listed: model.listed.clone(),
            cell: origin.map(|origin| origin.name.clone()),
        };
        let inputs = Inputs {
            model: model.path.clone(),
            aspects: goal.aspects.clone(),
            settings,
            suite: origin.map(|origin| (origin.file.clone(), origin.goal_items.clone())),
        };
        Self {
            batch: batch.clone(),
            title,
            inputs,
            model: model.clone(),
            family: None,
            macros,
            first_seed: 0,
        }
    }

    pub fn session(&self, campaign: &Campaign<'_>) -> Session {
        let mut session = Session::new(self.inputs.clone());
        session.disk = campaign.disk.fresh();
        session.generated = self.model.generated_text();
        session.is_one_of_many = self.family.is_some();
        session
    }
}

/// Each goal with each file that it is for, in the order of the files.
fn pairs<'a>(
    batch: &'a Batch,
    goals: &'a [Rc<Goal>],
) -> Result<Vec<(&'a Path, &'a Goal)>, Diagnostic> {
    let mut pairs = Vec::new();
    for file in &batch.models {
        pairs.extend(goals.iter().map(|goal| (file.as_path(), &**goal)));
    }
    if !batch.models.is_empty() {
        return Ok(pairs);
    }
    for goal in goals {
        let Some(model) = &goal.model else {
            let name = goal.path.as_deref().unwrap_or(Path::new("")).display();
            return Err(Diagnostic::error(format!("there is no model for `{name}`"))
                .note("name one on the command line, or in a `model` item"));
        };
        pairs.push((model, goal));
    }
    Ok(pairs)
}

fn check_names(batch: &Batch, parameters: &BTreeSet<&String>) -> Result<(), Diagnostic> {
    for (name, _) in &batch.settings.parameters {
        if !parameters.contains(name) {
            let error = Diagnostic::error(format!("`-P {name}` sets no parameter"));
            return Err(error.suggest(name, parameters));
        }
    }
    let mut swept = BTreeSet::new();
    for Sweep { name, .. } in &batch.sweeps {
        if !swept.insert(name) {
            return Err(Diagnostic::error(format!("`{name}` is swept twice")));
        }
    }
    Ok(())
}

/// A sweep wins over a flag for the same name.
fn overridden_flags(batch: &Batch, is_macro: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let mut flags = Vec::new();
    for flag in batch.settings.preprocessor.macros.iter().filter(|flag| is_macro(flag.name())) {
        let letter = if matches!(flag, MacroFlag::Define(_)) { "-D" } else { "-U" };
        flags.push((letter, flag.name()));
    }
    for (name, _) in &batch.settings.parameters {
        flags.push(("-P ", name));
    }
    flags.retain(|(_, name)| batch.sweeps.iter().any(|sweep| sweep.name == *name));
    let warning =
        |(flag, name)| Diagnostic::warning(format!("`--sweep {name}` overrides `{flag}{name}`"));
    flags.into_iter().map(warning).collect()
}

/// The models of one file under one goal, with the sweeps that multiply them.
struct Block<'a> {
    models: &'a [Rc<NamedModel>],
    goal: &'a Goal,
    sweeps: Vec<&'a Sweep>,
}

impl Block<'_> {
    fn size(&self) -> usize {
        let factors = self.sweeps.iter().map(|sweep| sweep.values.len());
        factors.fold(self.models.len(), usize::saturating_mul)
    }

    fn each_choice_of_values(&self) -> Vec<Values> {
        let mut choices = vec![Values::new()];
        for sweep in &self.sweeps {
            for earlier in std::mem::take(&mut choices) {
                for value in &sweep.values {
                    let mut values = earlier.clone();
                    values.insert(sweep.name.clone(), value.clone());
                    choices.push(values);
                }
            }
        }
        choices
    }

    fn add_to(&self, combinations: &mut Vec<Combination>, batch: &Rc<Batch>) {
        for values in self.each_choice_of_values() {
            let family = combinations.len();
            for model in self.models {
                let mut combination = Combination::new(batch, model, self.goal, &values);
                if model.listed.is_some() {
                    combination.family = Some(family);
                }
                combinations.push(combination);
            }
        }
    }
}

/// Gives `None` after an error, or if the campaign is cancelled.
pub(super) fn combinations(
    campaign: &Campaign<'_>,
    store: &Rc<Store>,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Combination>> {
    let suite = campaign.suite;
    let mut goals = Goals::new(&campaign.disk);
    let mut combinations = Vec::new();
    let mut consts = Vec::new();
    for batch in &suite.batches {
        let mut own =
            Vec::from_iter(batch.goals.iter().map(|path| goals.get(Some(path), &batch.with)));
        if own.is_empty() {
            own.push(goals.get(None, &batch.with));
        }
        consts.extend(add_batch(campaign, batch, &own, &mut combinations, store, diagnostics)?);
    }
    diagnostics.keep(suite.cases.check_names(&consts))?;
    Some(split_hunts(suite, combinations))
}

/// Gives the constants of its descriptions.
fn add_batch(
    campaign: &Campaign<'_>,
    batch: &Batch,
    goals: &[Rc<Goal>],
    combinations: &mut Vec<Combination>,
    store: &Rc<Store>,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<String>> {
    let parameters = BTreeSet::from_iter(goals.iter().flat_map(|goal| &goal.parameters));
    diagnostics.keep(check_names(batch, &parameters))?;
    let pairs = diagnostics.keep(pairs(batch, goals))?;
    let mut lists = BTreeMap::new();
    for (file, _) in &pairs {
        if !lists.contains_key(file) {
            lists.insert(*file, ModelList::read(campaign, batch, file, store, diagnostics)?);
        }
    }
    let consts = Vec::from_iter(lists.values().flat_map(|list| list.consts.clone()));

    let is_parameter = |name: &str| parameters.iter().any(|known| *known == name);
    let mut blocks = Vec::new();
    for (file, goal) in pairs {
        let list = &lists[file];
        // A parameter of other goals only does not multiply this one, nor does a constant.
        let applies = |Sweep { name, .. }: &&Sweep| {
            !list.consts.contains(name) && (goal.parameters.contains(name) || !is_parameter(name))
        };
        let sweeps = batch.sweeps.iter().filter(applies).collect();
        blocks.push(Block { models: &list.models, goal, sweeps });
    }
    let sizes = blocks.iter().map(Block::size);
    if sizes.fold(combinations.len(), usize::saturating_add) > MOST_COMBINATIONS {
        let message = format!("the sweep passes the limit of {MOST_COMBINATIONS} woven models");
        diagnostics.push(Diagnostic::error(message));
        return None;
    }
    let is_macro = |name: &str| !is_parameter(name) && !consts.iter().any(|known| known == name);
    diagnostics.extend(overridden_flags(batch, is_macro));
    let shared = Rc::new(batch.clone());
    for block in blocks {
        block.add_to(combinations, &shared);
    }
    Some(consts)
}

/// Hunts with different seeds are independent. So if a suite that only hunts has fewer cases than shards or
/// tasks, each case is made into several.
fn split_hunts(suite: &Suite, combinations: Vec<Combination>) -> Vec<Combination> {
    const SEEDS_PER_PART: u32 = 1_000_000;
    const MOST_PARTS: usize = 4000;
    let shards = suite.shard.as_ref().map_or(1, |shard| shard.count);
    let tasks = suite.slurm.as_ref().and_then(|slurm| slurm.tasks).map_or(1, usize::from);
    let parts = shards.saturating_mul(tasks).div_ceil(combinations.len().max(1)).min(MOST_PARTS);
    if parts == 1 {
        return combinations;
    }
    let mut split = Vec::new();
    for combination in combinations {
        // The cases of a family are judged together, each once.
        if combination.family.is_some() || combination.batch.flags.hunt.is_none() {
            split.push(combination);
            continue;
        }
        for part in 0..parts as u32 {
            let mut own = Combination { first_seed: part * SEEDS_PER_PART, ..combination.clone() };
            // No macro or parameter can have this name.
            own.title.params.insert("first-seed".into(), own.first_seed.to_string());
            split.push(own);
        }
    }
    split
}
