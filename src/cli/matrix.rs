//! From the arguments of `weave check` to the inputs of each weave: models × goals × swept values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::args::{Check, Inputs};
use super::described::check_consts;
use super::disk::Disk;
use super::models::{Model, Reader, Source};
use crate::aspect::{self, Aspects, ItemKind};
use crate::campaign::Title;
use crate::promela::preprocess::{MacroFlag, Options, Replacement};
use crate::source::{Diagnostic, Diagnostics, Loader, Sources, Span, limits};

const MOST_WEAVES: usize = 1_000_000;

#[derive(Clone)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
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
    pub model: Rc<Model>,
    /// The same for the cases of one description or manifest under one goal.
    pub family: Option<usize>,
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

/// Each goal with the file that it is for, in the order of the files.
fn pairs<'a>(
    files: &[&'a PathBuf],
    goals: &'a [Goal],
) -> Result<Vec<(&'a PathBuf, &'a Goal)>, Diagnostic> {
    let own = |goal: &'a Goal| {
        let name = goal.path.as_deref().unwrap_or(Path::new("")).display();
        let error = || {
            Diagnostic::error(format!("there is no model for `{name}`"))
                .note("name one on the command line, or in a `model` item")
        };
        Ok((goal.model.as_ref().ok_or_else(error)?, goal))
    };
    match files {
        [] => goals.iter().map(own).collect(),
        _ => {
            Ok(files.iter().flat_map(|file| goals.iter().map(move |goal| (*file, goal))).collect())
        }
    }
}

fn check_names(check: &Check, goals: &[Goal]) -> Result<(), Diagnostic> {
    let known = || goals.iter().flat_map(|goal| &goal.parameters);
    if let Some((name, _)) =
        check.common.parameters.iter().find(|(name, _)| !known().any(|known| known == name))
    {
        return Err(
            Diagnostic::error(format!("`-P {name}` sets no parameter")).suggest(name, known())
        );
    }
    let mut names = BTreeSet::new();
    match check.sweep.iter().find(|sweep| !names.insert(&sweep.name)) {
        Some(twice) => Err(Diagnostic::error(format!("`{}` is swept twice", twice.name))),
        None => Ok(()),
    }
}

/// The sweep wins over a flag for the same name.
fn overridden_flags(check: &Check, is_macro: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let macros = check.common.preprocessor.macros.iter().filter(|flag| is_macro(flag.name()));
    let macros = macros.map(|flag| match flag {
        MacroFlag::Define(_) => ("-D", flag.name()),
        MacroFlag::Undefine(_) => ("-U", flag.name()),
    });
    let parameters = check.common.parameters.iter().map(|(name, _)| ("-P ", name.as_str()));
    let warning =
        |(flag, name)| Diagnostic::warning(format!("`--sweep {name}` overrides `{flag}{name}`"));
    macros
        .chain(parameters)
        .filter(|(_, name)| check.sweep.iter().any(|sweep| sweep.name == *name))
        .map(warning)
        .collect()
}

pub fn weaves(mut reader: Reader<'_>) -> Option<Vec<Weave>> {
    let check = reader.check;
    let (goals, files): (Vec<_>, Vec<_>) = check.files.iter().partition(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("asp"))
    });
    let goals: Vec<Goal> = goals
        .iter()
        .copied()
        .map(Some)
        .chain(goals.is_empty().then_some(None))
        .map(|path| Goal::glance(path, &check.with))
        .collect();
    let pairs =
        reader.diagnostics.keep(check_names(check, &goals).and_then(|()| pairs(&files, &goals)))?;
    let mut sources: BTreeMap<&PathBuf, Source> = BTreeMap::new();
    for (file, _) in &pairs {
        if !sources.contains_key(file) {
            sources.insert(file, reader.read(file)?);
        }
    }
    let consts = Vec::from_iter(sources.values().flat_map(|source| &source.consts));
    reader.diagnostics.keep(check_consts(&check.cases.consts, &consts))?;
    // A parameter of other goals only does not multiply this one, nor does a constant.
    let is_macro = |name: &str| !goals.iter().any(|goal| goal.parameters.contains(name));
    let is_const = |name: &str| consts.iter().any(|known| *known == name);
    let sweeps = |source: &Source, goal: &Goal| {
        let applies = |Sweep { name, .. }: &&Sweep| {
            !source.consts.contains(name) && (goal.parameters.contains(name) || is_macro(name))
        };
        Vec::from_iter(check.sweep.iter().filter(applies))
    };
    let count = |(file, goal): &(&PathBuf, &Goal)| {
        sweeps(&sources[file], goal).iter().fold(sources[file].models.len(), |count, sweep| {
            count.saturating_mul(sweep.values.len())
        })
    };
    if pairs.iter().map(count).fold(0, usize::saturating_add) > MOST_WEAVES {
        return reader.diagnostics.keep(Err(Diagnostic::error(format!(
            "the sweep passes the limit of {MOST_WEAVES} woven models"
        ))));
    }
    reader.diagnostics.extend(overridden_flags(check, |name| is_macro(name) && !is_const(name)));
    let mut weaves = Vec::new();
    for (file, goal) in pairs {
        for point in points(&sweeps(&sources[file], goal)) {
            let family = weaves.len();
            weaves.extend(
                sources[file].models.iter().map(|model| weave(check, model, goal, &point, family)),
            );
        }
    }
    Some(weaves)
}

/// Each choice of one value for each name.
fn points(sweeps: &[&Sweep]) -> Vec<BTreeMap<String, String>> {
    sweeps.iter().fold(vec![BTreeMap::new()], |points, Sweep { name, values }| {
        let with = |point: &BTreeMap<String, String>, value: &String| {
            point.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        points.iter().flat_map(|point| values.iter().map(|value| with(point, value))).collect()
    })
}

/// It holds whether or not the model has a `#define` of its own.
pub fn set_macro(options: &mut Options, name: &str, value: &str) {
    options
        .macros
        .extend([MacroFlag::Undefine(name.into()), MacroFlag::Define(format!("{name}={value}"))]);
    options.replacements.push(Replacement { name: name.into(), text: value.into(), cause: None });
}

fn weave(
    check: &Check,
    model: &Rc<Model>,
    goal: &Goal,
    point: &BTreeMap<String, String>,
    family: usize,
) -> Weave {
    let (mut common, mut macros) = (check.common.clone(), Vec::new());
    common.parameters.retain(|(name, _)| goal.parameters.contains(name));
    for (name, value) in point.clone() {
        if goal.parameters.contains(&name) {
            common.parameters.push((name, value));
        } else {
            set_macro(&mut common.preprocessor, &name, &value);
            macros.push(name);
        }
    }
    let params = model
        .consts
        .clone()
        .into_iter()
        .chain(common.parameters.clone())
        .chain(point.clone())
        .collect();
    Weave {
        title: Title {
            model: model.name.clone(),
            goal: goal.path.as_ref().map(|path| path.display().to_string()),
            variant: None,
            params,
            listed: model.listed.clone(),
        },
        inputs: Inputs {
            model: Some(model.path.clone()),
            aspects: goal.aspects.clone(),
            output: None,
            common,
        },
        model: model.clone(),
        family: model.listed.is_some().then_some(family),
        macros,
    }
}
