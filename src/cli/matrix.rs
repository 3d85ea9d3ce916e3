//! From the arguments of `weave check` to the inputs of each weave: models × goals × swept values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::args::{Check, Inputs};
use super::disk::Disk;
use crate::aspect::{self, Aspects, ItemKind};
use crate::campaign::Title;
use crate::promela::preprocess::{MacroFlag, Replacement};
use crate::source::{Diagnostic, Diagnostics, Loader, Sources, Span, limits};

const MOST_WEAVES: usize = 1_000_000;

#[derive(Clone)]
pub struct Sweep {
    name: String,
    values: Vec<String>,
}

impl Sweep {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const WRONG: &str = "expected NAME=2..5 or NAME=2,4";
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let (name, list) = text.split_once('=').filter(|(name, _)| is_name(name)).ok_or(WRONG)?;
        let mut values = Vec::new();
        for part in list.split(',').map(str::trim) {
            match part
                .split_once("..")
                .map(|(low, high)| low.parse::<i32>().ok().zip(high.parse().ok()))
            {
                None if !part.is_empty() && !part.contains(['\n', '\r']) => {
                    values.push(part.to_owned())
                }
                Some(Some((low, high)))
                    if low <= high && (low.abs_diff(high) as usize) < MOST_WEAVES =>
                {
                    values.extend((low..=high).map(|value| value.to_string()))
                }
                _ => return Err(WRONG),
            }
        }
        Ok(Self { name: name.into(), values })
    }
}

pub struct Weave {
    pub title: Title,
    pub inputs: Inputs,
    /// The swept names that are no parameter of any aspect, and so must be macros.
    pub macros: Vec<String>,
}

/// A goal, with the aspects of `--with` in front of it.
struct Goal {
    path: Option<PathBuf>,
    aspects: Vec<PathBuf>,
    model: Option<PathBuf>,
    parameters: BTreeSet<String>,
}

impl Goal {
    /// Its errors are left for the weave to report.
    fn glance(path: Option<&PathBuf>, with: &[PathBuf]) -> Self {
        let (sources, disk) = (Sources::default(), Disk::default());
        let aspects: Vec<PathBuf> = with.iter().chain(path).cloned().collect();
        let texts: Vec<Span> = aspects
            .iter()
            .map(|path| {
                sources
                    .add(path, disk.read(path, limits::SOURCE_BYTES).unwrap_or_default())
                    .content()
            })
            .collect();
        let read = Aspects::read(&sources, &disk, &texts, None, &mut Diagnostics::default());
        let name = |item: &aspect::Item| {
            if let ItemKind::Parameter { name, .. } = item.kind {
                Some(sources.string(name))
            } else {
                None
            }
        };
        let model = texts
            .iter()
            .rev()
            .find_map(|&text| aspect::model_path(&sources, text))
            .map(|(path, _)| path);
        Self {
            path: path.cloned(),
            aspects,
            model,
            parameters: read.modules.items().filter_map(name).collect(),
        }
    }
}

pub fn weaves(check: &Check) -> Result<Vec<Weave>, Diagnostic> {
    let (goals, models): (Vec<_>, Vec<_>) = check.files.iter().partition(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("asp"))
    });
    let goals: Vec<Goal> = goals
        .iter()
        .copied()
        .map(Some)
        .chain(goals.is_empty().then_some(None))
        .map(|path| Goal::glance(path, &check.with))
        .collect();
    let is_parameter = |name: &String| goals.iter().any(|goal| goal.parameters.contains(name));
    if let Some((name, _)) = check.common.parameters.iter().find(|(name, _)| !is_parameter(name)) {
        return Err(Diagnostic::error(format!("`-P {name}` sets no parameter"))
            .suggest(name, goals.iter().flat_map(|goal| &goal.parameters)));
    }
    if let Some(twice) = check.sweep.iter().enumerate().find(|(index, sweep)| {
        check.sweep[..*index].iter().any(|earlier| earlier.name == sweep.name)
    }) {
        return Err(Diagnostic::error(format!("`{}` is swept twice", twice.1.name)));
    }
    let count = check.sweep.iter().fold(goals.len() * models.len().max(1), |count, sweep| {
        count.saturating_mul(sweep.values.len())
    });
    if count > MOST_WEAVES {
        return Err(Diagnostic::error(format!(
            "the sweep passes the limit of {MOST_WEAVES} woven models"
        )));
    }
    let mut weaves = Vec::new();
    for (model, goal) in models
        .iter()
        .copied()
        .map(Some)
        .chain(models.is_empty().then_some(None))
        .flat_map(|model| goals.iter().map(move |goal| (model, goal)))
    {
        let model = model.or(goal.model.as_ref()).ok_or_else(|| {
            let name = goal.path.as_deref().unwrap_or(Path::new("")).display();
            Diagnostic::error(format!("there is no model for `{name}`"))
                .note("name one on the command line, or in a `model` item")
        })?;
        let mut points = vec![BTreeMap::new()];
        // A parameter of other goals only does not multiply this one.
        for Sweep { name, values } in check
            .sweep
            .iter()
            .filter(|sweep| goal.parameters.contains(&sweep.name) || !is_parameter(&sweep.name))
        {
            let with = |point: &BTreeMap<String, String>, value: &String| {
                point.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            points = points
                .iter()
                .flat_map(|point| values.iter().map(|value| with(point, value)))
                .collect();
        }
        weaves.extend(points.into_iter().map(|point| weave(check, model, goal, point)));
    }
    Ok(weaves)
}

fn weave(check: &Check, model: &Path, goal: &Goal, point: BTreeMap<String, String>) -> Weave {
    let (mut common, mut macros) = (check.common.clone(), Vec::new());
    common.parameters.retain(|(name, _)| goal.parameters.contains(name));
    for (name, value) in point.clone() {
        if goal.parameters.contains(&name) {
            common.parameters.push((name, value));
            continue;
        }
        // It holds whether or not the model has a `#define` of its own.
        common.preprocessor.macros.extend([
            MacroFlag::Undefine(name.clone()),
            MacroFlag::Define(format!("{name}={value}")),
        ]);
        common.preprocessor.replacements.push(Replacement {
            name: name.clone(),
            text: value,
            cause: Span::default(),
        });
        macros.push(name);
    }
    let params = common.parameters.iter().cloned().chain(point).collect();
    Weave {
        title: Title {
            model: model.display().to_string(),
            goal: goal.path.as_ref().map(|path| path.display().to_string()),
            variant: None,
            params,
        },
        inputs: Inputs {
            model: Some(model.to_owned()),
            aspects: goal.aspects.clone(),
            output: None,
            common,
        },
        macros,
    }
}
