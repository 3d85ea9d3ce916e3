//! From a suite to the inputs of each weave: models × goals × swept values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::models::{ModelList, NamedModel};
use super::run::Campaign;
use crate::aspect::{self, ItemKind};
use crate::disk::Disk;
use crate::inputs::{self, Inputs, Request, Session};
use crate::promela::Store;
use crate::promela::preprocess::{MacroFlag, Options};
use crate::results::Title;
use crate::source::{Diagnostic, Diagnostics, Loader, limits};
use crate::suite::{MOST_COMBINATIONS, Suite, Sweep};

/// One value for each swept name.
type Values = BTreeMap<String, String>;

/// One model with one goal, and one value for each swept name.
#[derive(Clone)]
pub(super) struct Combination {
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
    fn new(suite: &Suite, model: &Rc<NamedModel>, goal: &Goal, values: &Values) -> Self {
        let mut settings = suite.settings.clone();
        settings.parameters.retain(|(name, _)| goal.parameters.contains(name));
        let mut macros = Vec::new();
        for (name, value) in values.clone() {
            if goal.parameters.contains(&name) {
                settings.parameters.push((name, value));
            } else {
                Sweep::set_macro(&mut settings.preprocessor, &name, &value);
                macros.push(name);
            }
        }
        let mut params = model.consts.clone();
        params.extend(settings.parameters.clone());
        params.extend(values.clone());
        let title = Title {
            model: model.name.clone(),
            goal: goal.path.as_ref().map(|path| path.display().to_string()),
            variant: None,
            params,
            listed: model.listed.clone(),
        };
        let inputs = Inputs { model: model.path.clone(), aspects: goal.aspects.clone(), settings };
        Self { title, inputs, model: model.clone(), family: None, macros, first_seed: 0 }
    }

    pub fn session(&self) -> Session {
        let mut session = Session::new(self.inputs.clone());
        session.generated = self.model.generated_text();
        session.is_one_of_many = self.family.is_some();
        session
    }
}

/// What must be known of a goal before anything is woven.
struct Goal {
    /// There is no file if a model is checked as it is.
    path: Option<PathBuf>,
    /// These are the aspects that go with each goal, and then its own file.
    aspects: Vec<PathBuf>,
    /// This is what its `model` item names.
    model: Option<PathBuf>,
    parameters: BTreeSet<String>,
}

impl Goal {
    /// Errors are left for the weave to report.
    fn read(path: Option<&PathBuf>, with: &[PathBuf]) -> Self {
        let store = Rc::<Store>::default();
        let disk = Disk::default();
        let aspects: Vec<PathBuf> = with.iter().chain(path).cloned().collect();
        let mut texts = Vec::new();
        for path in &aspects {
            let bytes = disk.read(path, limits::SOURCE_BYTES).unwrap_or_default();
            texts.push(store.sources.add(path, bytes).content());
        }
        let options = Options::default();
        let request =
            Request { aspects: &texts, parameters: None, ..Request::new(&store, &disk, &options) };
        let reading = inputs::read(&request, &mut Diagnostics::default());
        let mut parameters = BTreeSet::new();
        for item in reading.aspects.modules.items() {
            if let ItemKind::Parameter { name, .. } = item.kind {
                parameters.insert(store.sources.string(name));
            }
        }
        let named = texts.iter().rev().find_map(|text| aspect::model_path(&store.sources, *text));
        let model = named.map(|(path, _)| disk.shorten(&path));
        Self { path: path.cloned(), aspects, model, parameters }
    }

    fn all_of(suite: &Suite) -> Vec<Self> {
        if suite.goals.is_empty() {
            return vec![Self::read(None, &suite.with)];
        }
        suite.goals.iter().map(|path| Self::read(Some(path), &suite.with)).collect()
    }
}

/// Each goal with each file that it is for, in the order of the files.
fn pairs<'a>(suite: &'a Suite, goals: &'a [Goal]) -> Result<Vec<(&'a Path, &'a Goal)>, Diagnostic> {
    let mut pairs = Vec::new();
    for file in &suite.models {
        pairs.extend(goals.iter().map(|goal| (file.as_path(), goal)));
    }
    if !suite.models.is_empty() {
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

fn check_names(suite: &Suite, parameters: &BTreeSet<&String>) -> Result<(), Diagnostic> {
    for (name, _) in &suite.settings.parameters {
        if !parameters.contains(name) {
            let error = Diagnostic::error(format!("`-P {name}` sets no parameter"));
            return Err(error.suggest(name, parameters));
        }
    }
    let mut swept = BTreeSet::new();
    for Sweep { name, .. } in &suite.sweeps {
        if !swept.insert(name) {
            return Err(Diagnostic::error(format!("`{name}` is swept twice")));
        }
    }
    Ok(())
}

/// A sweep wins over a flag for the same name.
fn overridden_flags(suite: &Suite, is_macro: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let mut flags = Vec::new();
    for flag in suite.settings.preprocessor.macros.iter().filter(|flag| is_macro(flag.name())) {
        let letter = if matches!(flag, MacroFlag::Define(_)) { "-D" } else { "-U" };
        flags.push((letter, flag.name()));
    }
    for (name, _) in &suite.settings.parameters {
        flags.push(("-P ", name));
    }
    flags.retain(|(_, name)| suite.sweeps.iter().any(|sweep| sweep.name == *name));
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

    fn add_to(&self, combinations: &mut Vec<Combination>, suite: &Suite) {
        for values in self.each_choice_of_values() {
            let family = combinations.len();
            for model in self.models {
                let mut combination = Combination::new(suite, model, self.goal, &values);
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
    let goals = Goal::all_of(suite);
    let parameters = BTreeSet::from_iter(goals.iter().flat_map(|goal| &goal.parameters));
    diagnostics.keep(check_names(suite, &parameters))?;
    let pairs = diagnostics.keep(pairs(suite, &goals))?;
    let mut lists = BTreeMap::new();
    for (file, _) in &pairs {
        if !lists.contains_key(file) {
            lists.insert(*file, ModelList::read(campaign, file, store, diagnostics)?);
        }
    }
    let consts = Vec::from_iter(lists.values().flat_map(|list| list.consts.clone()));
    diagnostics.keep(suite.cases.check_names(&consts))?;

    let is_parameter = |name: &str| parameters.iter().any(|known| *known == name);
    let mut blocks = Vec::new();
    for (file, goal) in pairs {
        let list = &lists[file];
        // A parameter of other goals only does not multiply this one, nor does a constant.
        let applies = |Sweep { name, .. }: &&Sweep| {
            !list.consts.contains(name) && (goal.parameters.contains(name) || !is_parameter(name))
        };
        let sweeps = suite.sweeps.iter().filter(applies).collect();
        blocks.push(Block { models: &list.models, goal, sweeps });
    }
    if blocks.iter().map(Block::size).fold(0, usize::saturating_add) > MOST_COMBINATIONS {
        let message = format!("the sweep passes the limit of {MOST_COMBINATIONS} woven models");
        diagnostics.push(Diagnostic::error(message));
        return None;
    }
    let is_macro = |name: &str| !is_parameter(name) && !consts.iter().any(|known| known == name);
    diagnostics.extend(overridden_flags(suite, is_macro));
    let mut combinations = Vec::new();
    for block in blocks {
        block.add_to(&mut combinations, suite);
    }
    Some(split_hunts(suite, combinations))
}

/// Hunts with different seeds are independent. So if a suite that only hunts has fewer cases than shards or
/// tasks, each case is made into several.
fn split_hunts(suite: &Suite, combinations: Vec<Combination>) -> Vec<Combination> {
    const SEEDS_PER_PART: u32 = 1_000_000;
    const MOST_PARTS: usize = 4000;
    let shards = suite.shard.as_ref().map_or(1, |shard| shard.count);
    let tasks = suite.slurm.as_ref().and_then(|slurm| slurm.tasks).map_or(1, usize::from);
    let parts = shards.saturating_mul(tasks).div_ceil(combinations.len().max(1)).min(MOST_PARTS);
    if suite.searching.flags.hunt.is_none() || parts == 1 {
        return combinations;
    }
    let mut split = Vec::new();
    for combination in combinations {
        // The cases of a family are judged together, each once.
        if combination.family.is_some() {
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
