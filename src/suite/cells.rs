//! Multiplies the checks of a file out. A *cell* is one model with one goal, and one value of each factor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::file::{Check, Condition, Factor, SuiteFile};
use super::sweep::NOT_DEFINED;
use super::{Batch, Goal, Goals, Layer, Origin, Sweep};
use crate::disk::Disk;
use crate::inputs::Inputs;
use crate::promela::preprocess::MacroFlag;
use crate::results::{CellName, Title};
use crate::source::{Diagnostic, Diagnostics, Loader};

pub const MOST_CELLS: usize = 100_000;

pub struct Cell {
    /// This is the file of its suite.
    pub file: PathBuf,
    pub check: String,
    pub tags: Vec<String>,
    pub model: PathBuf,
    pub goal: Rc<Goal>,
    pub values: IndexMap<String, String>,
    /// Each has the one value that a factor with a list has here.
    pub sweeps: Vec<Sweep>,
    /// These factors of its check are parameters of other goals only.
    foreign_factors: Vec<String>,
    pub layer: Layer,
}

/// What the command line puts before the file.
#[derive(Clone, Default)]
pub struct Given {
    pub layer: Layer,
    pub sweeps: Vec<Sweep>,
    /// These replace the values of a factor, and add none.
    pub consts: Vec<Sweep>,
}

impl Cell {
    pub fn is_skipped(&self) -> bool {
        self.layer.is_skipped == Some(true)
    }

    pub fn name(&self) -> CellName {
        let typed = |(name, text): (&String, &String)| {
            let number = text.parse::<i64>().ok().filter(|number| number.to_string() == *text);
            (name.clone(), number.map_or_else(|| text.as_str().into(), Into::into))
        };
        CellName { check: self.check.clone(), factors: self.values.iter().map(typed).collect() }
    }

    pub fn title(&self) -> Title {
        Title {
            model: self.model.display().to_string(),
            goal: self.goal.path.as_ref().map(|path| path.display().to_string()),
            cell: Some(self.name()),
            ..Title::default()
        }
    }

    pub fn batch(&self) -> Batch {
        let goals = Vec::from_iter(self.goal.path.clone());
        let origin = Origin {
            file: self.file.clone(),
            name: self.name(),
            goal_items: self.layer.goal_items(),
            sets_expect: self.layer.expect.is_some(),
            foreign_factors: self.foreign_factors.clone(),
            because: self.layer.because.clone(),
            survivors: self.layer.survivors.clone(),
        };
        let batch = self.layer.batch(vec![self.model.clone()], goals, self.sweeps.clone());
        Batch { origin: Some(origin), ..batch }
    }

    /// What another command needs to see the model that this cell checks.
    pub fn inputs(&self) -> Inputs {
        let mut settings = self.layer.settings();
        for sweep in &self.sweeps {
            self.goal.set(&mut settings, &sweep.name, &sweep.values[0]);
        }
        Inputs {
            model: self.model.clone(),
            aspects: self.goal.aspects.clone(),
            settings,
            suite: Some((self.file.clone(), self.layer.goal_items())),
        }
    }
}

impl Given {
    /// The values that a flag has for a factor of this name, in place of the file's.
    fn sweep(&self, name: &str) -> Option<Sweep> {
        if let Some(sweep) = self.sweeps.iter().chain(&self.consts).find(|sweep| sweep.name == name)
        {
            return Some(sweep.clone());
        }
        let parameter = self.layer.parameters.iter().rfind(|given| given.name == name);
        let of_macro = || {
            Some(match self.layer.macros.iter().rfind(|flag| flag.name() == name)? {
                MacroFlag::Define(text) => text.split_once('=').map_or("1", |(_, value)| value),
                MacroFlag::Undefine(_) => NOT_DEFINED,
            })
        };
        let value = parameter.map(|given| given.value.as_str()).or_else(of_macro)?;
        Some(Sweep::new(name, vec![value.to_owned()]))
    }
}

/// One check that is being multiplied out.
struct Matrix<'a> {
    file: &'a SuiteFile,
    check: &'a Check,
    factors: Vec<Factor>,
    /// These factors have their values from the command line.
    replaced: Vec<&'a str>,
    /// These are the settings of the command line, without those that have become values of a factor.
    given: Layer,
    goals: &'a mut Goals,
    identities: FxHashMap<PathBuf, PathBuf>,
    /// This tells for each case whether some cell has met its conditions.
    is_met: Vec<bool>,
}

impl SuiteFile {
    /// All cells, with those that are skipped.
    pub fn cells(&self, given: &Given, diagnostics: &mut Diagnostics) -> Option<Vec<Cell>> {
        let errors = diagnostics.error_count();
        let mut goals = Goals::new(&self.disk);
        let mut cells = Vec::new();
        for check in &self.checks {
            let mut matrix = Matrix::new(self, check, given, &mut goals);
            if matrix.size().saturating_add(cells.len()) > MOST_CELLS {
                let message = format!("the suite passes the limit of {MOST_CELLS} cells");
                return diagnostics.keep(Err(Diagnostic::error(message).at(check.place)));
            }
            let Some(own) = diagnostics.keep(matrix.cells()) else { continue };
            diagnostics.extend(matrix.unmet_cases());
            cells.extend(own);
        }
        diagnostics.extend(settle_parameters(&mut cells));
        (diagnostics.error_count() == errors).then_some(cells)
    }
}

/// Leaves each cell the parameters that its goal has. One that no cell has is misspelt.
fn settle_parameters(cells: &mut [Cell]) -> Vec<Diagnostic> {
    let mut taken = BTreeSet::new();
    let mut left = IndexMap::new();
    for Cell { layer, goal, .. } in cells {
        layer.parameters.retain(|given| {
            let is_taken = goal.parameters.contains(&given.name);
            if is_taken {
                taken.insert(given.name.clone());
            } else {
                left.entry((given.name.clone(), given.place)).or_insert_with(|| goal.clone());
            }
            is_taken
        });
    }
    let mut errors = Vec::new();
    for ((name, place), goal) in left.into_iter().filter(|((name, _), _)| !taken.contains(name)) {
        let error = match place {
            Some(place) => Diagnostic::error(format!("no goal has a parameter `{name}`")).at(place),
            None => Diagnostic::error(format!("`-P {name}` sets no parameter")),
        };
        errors.push(error.suggest(&name, &goal.parameters));
    }
    errors
}

impl<'a> Matrix<'a> {
    fn new(file: &'a SuiteFile, check: &'a Check, given: &Given, goals: &'a mut Goals) -> Self {
        let mut factors = Vec::new();
        let mut replaced = Vec::new();
        for factor in &check.factors {
            match given.sweep(factor.name()).filter(|_| matches!(factor, Factor::Swept(_))) {
                Some(sweep) => {
                    factors.push(Factor::Swept(sweep));
                    replaced.push(factor.name());
                }
                None => factors.push(factor.clone()),
            }
        }
        let added = given.sweeps.iter().filter(|sweep| !replaced.contains(&sweep.name.as_str()));
        factors.extend(added.cloned().map(Factor::Swept));
        let mut given = given.layer.clone();
        given.macros.retain(|flag| !replaced.contains(&flag.name()));
        given.parameters.retain(|parameter| !replaced.contains(&parameter.name.as_str()));
        let is_met = vec![false; check.cases.len()];
        Self {
            file,
            check,
            factors,
            replaced,
            given,
            goals,
            identities: FxHashMap::default(),
            is_met,
        }
    }

    fn size(&self) -> usize {
        let Check { models, goals, .. } = self.check;
        let counts = self.factors.iter().map(|factor| factor.values().len());
        counts.chain([models.len().max(1), goals.len().max(1)]).fold(1, usize::saturating_mul)
    }

    /// Each model with each goal. Without models, each goal names its own.
    fn pairs(&mut self) -> Result<Vec<(PathBuf, Option<&'a PathBuf>)>, Diagnostic> {
        let Check { models, goals, .. } = self.check;
        let mut pairs = Vec::new();
        for model in models {
            pairs.extend(goals.iter().map(|goal| (model.clone(), Some(goal))));
            pairs.extend(goals.is_empty().then(|| (model.clone(), None)));
        }
        let with = [&self.file.top.with[..], &self.check.layer.with, &self.given.with].concat();
        for goal in goals.iter().filter(|_| models.is_empty()) {
            let Some(model) = self.goals.get(Some(goal), &with).model.clone() else {
                let error =
                    Diagnostic::error(format!("there is no model for `{}`", goal.display()));
                let note = "name one in `models`, or in a `model` item of the goal";
                return Err(error.at(self.check.place).note(note));
            };
            pairs.push((model, Some(goal)));
        }
        Ok(pairs)
    }

    /// For each cell of one pair, the index of each factor's value. The last factor changes fastest.
    fn choices(&self) -> Vec<Vec<Option<usize>>> {
        let mut choices = vec![Vec::new()];
        for count in self.factors.iter().map(|factor| factor.values().len()) {
            for earlier in std::mem::take(&mut choices) {
                choices.extend((0..count).map(|index| [&earlier[..], &[Some(index)]].concat()));
            }
        }
        choices
    }

    fn cells(&mut self) -> Result<Vec<Cell>, Diagnostic> {
        let choices = self.choices();
        let mut drafts = Vec::new();
        for (model, goal) in self.pairs()? {
            for choice in &choices {
                drafts.push((self.cell(&model, goal, choice), choice));
            }
        }

        // A parameter that only other goals have does not multiply this one.
        let of_any = drafts.iter().flat_map(|(cell, _)| &cell.goal.parameters);
        let of_any = BTreeSet::from_iter(of_any.cloned());
        self.is_met.fill(false);
        let mut cells = Vec::new();
        for (draft, choice) in drafts {
            let is_foreign = |factor: &Factor| {
                matches!(factor, Factor::Swept(_))
                    && of_any.contains(factor.name())
                    && !draft.goal.parameters.contains(factor.name())
            };
            let mut own = choice.clone();
            // The draft with the first value of each foreign factor stands for those with the others.
            let mut is_first = true;
            for (index, factor) in own.iter_mut().zip(&self.factors) {
                if is_foreign(factor) {
                    is_first &= index.take() == Some(0);
                }
            }
            if is_first {
                cells.push(self.cell(&draft.model, draft.goal.path.as_ref(), &own));
            }
        }
        Ok(cells)
    }

    /// A factor without an index is none of this cell's.
    fn cell(&mut self, model: &Path, goal: Option<&PathBuf>, choice: &[Option<usize>]) -> Cell {
        let mut layer = self.file.top.clone();
        layer.cover_with(&self.check.layer);
        let mut values = IndexMap::new();
        let mut sweeps = Vec::new();
        let mut foreign_factors = Vec::new();
        for (factor, index) in self.factors.iter().zip(choice) {
            let Some(index) = *index else {
                foreign_factors.push(factor.name().to_owned());
                continue;
            };
            let value = match factor {
                Factor::Swept(sweep) => {
                    sweeps.push(sweep.only(index));
                    &sweep.values[index]
                }
                Factor::Named { values, .. } => {
                    layer.cover_with(&values[index].1);
                    &values[index].0
                }
            };
            values.insert(factor.name().to_owned(), value.clone());
        }
        for (number, case) in self.check.cases.iter().enumerate() {
            let holds = |condition: &Condition| match condition {
                Condition::Model(files) => self.is_among(model, files),
                Condition::Goal(files) => goal.is_some_and(|goal| self.is_among(goal, files)),
                Condition::Factor(name, wanted) => {
                    values.get(name).is_some_and(|own| wanted.contains(own))
                }
            };
            if case.conditions.iter().all(holds) {
                self.is_met[number] = true;
                layer.cover_with(&case.layer);
            }
        }
        layer.cover_with(&self.given);
        let is_swept = |name: &str| sweeps.iter().any(|sweep| sweep.name == name);
        layer.switches.retain(|name, _| !is_swept(name));
        layer.parameters.retain(|parameter| !is_swept(&parameter.name));
        Cell {
            file: self.file.path.clone(),
            check: self.check.name.clone(),
            tags: self.check.tags.clone(),
            model: model.into(),
            goal: self.goals.get(goal, &layer.with),
            values,
            sweeps,
            foreign_factors,
            layer,
        }
    }

    fn is_among(&mut self, path: &Path, files: &[PathBuf]) -> bool {
        let mut identity = |path: &Path| {
            let find = |path: &PathBuf| Disk::default().identity(path);
            self.identities.entry(path.into()).or_insert_with_key(find).clone()
        };
        let own = identity(path);
        files.iter().any(|file| identity(file) == own)
    }

    /// A case that is for no cell would leave a known failure unexpected, or a setting unused.
    fn unmet_cases(&self) -> Vec<Diagnostic> {
        let is_replaced = |condition: &Condition| matches!(condition, Condition::Factor(name, _) if self.replaced.contains(&name.as_str()));
        let mut errors = Vec::new();
        for (case, is_met) in self.check.cases.iter().zip(&self.is_met) {
            if !is_met && !case.conditions.iter().any(is_replaced) {
                let note = "`weave check --list` shows the cells, once this case is taken out";
                errors.push(
                    Diagnostic::error("this `when` matches no cell").at(case.place).note(note),
                );
            }
        }
        errors
    }
}
