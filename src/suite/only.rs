//! Chooses among the cells of a suite, as `--only` asks.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::file::{self, FILE_NAME, SuiteFile, matching};
use super::{Cell, Given, with_choices};
use crate::disk::Disk;
use crate::inputs::Inputs;
use crate::source::{Diagnostic, Diagnostics, Loader, Sources, has_extension};

/// The suite that is named, or else the nearest.
pub fn find(named: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    named.map(Path::to_owned).or_else(|| file::nearest(Path::new(""))).ok_or_else(|| {
        Diagnostic::error(format!("there is no `{FILE_NAME}` in this folder or above it"))
            .note("name a model or a goal, or write a suite with `weave init`")
    })
}

pub fn is_suite(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

/// The cells of the suite at `path` for which all of `wishes` hold. There is one at least.
pub fn chosen_cells(
    path: &Path,
    given: &Given,
    wishes: &[String],
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Cell>> {
    let file = SuiteFile::read(path, &Disk::default(), sources, diagnostics)?;
    let cells = file.cells(given, diagnostics)?;
    let mut is_chosen = vec![true; cells.len()];
    for (number, wish) in wishes.iter().enumerate() {
        let fits = diagnostics.keep(fitting(&cells, wish, file.folder()))?;
        is_chosen.iter_mut().zip(fits).for_each(|(is_chosen, fits)| *is_chosen &= fits);
        if !is_chosen.contains(&true) {
            let all = wishes[..=number].join(" --only ");
            let error = Diagnostic::error(format!("`--only {all}` selects no cell"));
            return diagnostics
                .keep(Err(error.note("all must hold for one cell; `--list` shows the cells")));
        }
    }
    let chosen = cells.into_iter().zip(is_chosen).filter(|(_, is_chosen)| *is_chosen);
    Some(chosen.map(|(cell, _)| cell).collect())
}

/// Tells for each cell whether it is as `wish` says. It is an error if none is.
fn fitting(cells: &[Cell], wish: &str, folder: &Path) -> Result<Vec<bool>, Diagnostic> {
    let error = Diagnostic::error(format!("`--only {wish}` selects no cell"));
    let Some((factor, value)) = wish.split_once('=') else {
        let fits = |cell: &Cell| cell.check == wish || cell.tags.iter().any(|tag| tag == wish);
        let names = cells.iter().flat_map(|cell| [&cell.check].into_iter().chain(&cell.tags));
        return any_of(cells, fits)
            .ok_or_else(|| with_choices(error, wish, names.map(String::as_str)));
    };
    if matches!(factor, "model" | "goal") {
        let files = matching(Path::new(""), value).or_else(|_| matching(folder, value))?;
        let disk = Disk::default();
        let files = IndexSet::<_>::from_iter(files.iter().map(|file| disk.identity(file)));
        let fits = |cell: &Cell| {
            let own = if factor == "model" { Some(&cell.model) } else { cell.goal.path.as_ref() };
            own.is_some_and(|own| files.contains(&disk.identity(own)))
        };
        return any_of(cells, fits)
            .ok_or_else(|| error.note(format!("no check has that {factor}")));
    }
    let values = Vec::from_iter(cells.iter().filter_map(|cell| cell.values.get(factor)));
    if values.is_empty() {
        let names = cells.iter().flat_map(|cell| cell.values.keys()).map(String::as_str);
        return Err(with_choices(error, factor, names.chain(["model", "goal"])));
    }
    any_of(cells, |cell| cell.values.get(factor).is_some_and(|own| own == value))
        .ok_or_else(|| with_choices(error, value, values.into_iter().map(String::as_str)))
}

fn any_of(cells: &[Cell], fits: impl Fn(&Cell) -> bool) -> Option<Vec<bool>> {
    Some(Vec::from_iter(cells.iter().map(fits))).filter(|fitting| fitting.contains(&true))
}

/// The inputs of the one cell that a command other than `weave check` is asked about.
///
/// Its `model` is a suite, or a model of the nearest one. An aspect that is a goal of the cells narrows them
/// down, and any other is woven after those of the cell.
pub fn inputs_of_cell(
    model: &Path,
    aspects: &[PathBuf],
    given: &Given,
    wishes: &[String],
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Inputs> {
    let path = diagnostics.keep(find(Some(model).filter(|model| is_suite(model))))?;
    let mut wishes = wishes.to_vec();
    if !is_suite(model) {
        wishes.push(format!("model={}", model.display()));
    }
    let mut cells = chosen_cells(&path, given, &wishes, sources, diagnostics)?;
    let disk = Disk::default();
    let mut others = Vec::new();
    for aspect in aspects {
        let identity = disk.identity(aspect);
        let has_it =
            |cell: &Cell| cell.goal.path.as_ref().is_some_and(|own| disk.identity(own) == identity);
        if cells.iter().any(has_it) {
            cells.retain(has_it);
        } else {
            others.push(aspect.clone());
        }
    }
    let [cell] = &cells[..] else { return diagnostics.keep(Err(too_many(&cells))) };
    let mut inputs = cell.inputs();
    inputs.aspects.extend(others);
    Some(inputs)
}

/// Its note has the wishes that would leave only the first.
fn too_many(cells: &[Cell]) -> Diagnostic {
    let wishes = |cell: &Cell| {
        let mut wishes = vec![cell.check.clone(), format!("model={}", cell.model.display())];
        wishes.extend(cell.goal.path.iter().map(|goal| format!("goal={}", goal.display())));
        wishes.extend(cell.values.iter().map(|(name, value)| format!("{name}={value}")));
        wishes
    };
    let mut needed = wishes(&cells[0]);
    needed.retain(|wish| !cells.iter().all(|cell| wishes(cell).contains(wish)));
    // A shell takes `=` as it is, although `shlex` would quote it.
    let flag = |wish: &String| {
        let words = wish.split('=').map(|word| shlex::try_quote(word).unwrap_or_default());
        format!("--only {}", Vec::from_iter(words).join("="))
    };
    Diagnostic::error(format!("this command takes one cell, and {} are selected", cells.len()))
        .note(format!("for the first, add `{}`", Vec::from_iter(needed.iter().map(flag)).join(" ")))
}
