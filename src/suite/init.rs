//! A first suite for the models in the current folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Goals;
use super::file::VERSION;
use crate::disk::Disk;
use crate::inputs::{Inputs, Session};
use crate::promela::Kind;
use crate::source::{Diagnostic, Loader, has_extension};

const MODELS: [&str; 4] = ["pml", "prom", "promela", "spin"];
/// What builds write is no model of the user's.
const GENERATED: [&str; 3] = ["build", "target", "node_modules"];

const SETTINGS: &str = r#"
# A setting here holds for each check.
timeout = 600
memory = "4G"
"#;

const HINTS: &str = r#"
# A check can have a matrix, and cases for some of its cells:
#
# [check.matrix]
# N = [2, 3]
# fix.off = {}
# fix.on = { define = ["FIX"] }
#
# [[check.case]]
# when = { fix = "off" }
# expect = "fail assertion"
# because = "the lock is missing"
"#;

fn files() -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || GENERATED.contains(&&*name))
    };
    let entries =
        walkdir::WalkDir::new(".").sort_by_file_name().into_iter().filter_entry(is_searched);
    let paths = entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file());
    paths.filter_map(|path| Some(path.strip_prefix(".").ok()?.to_owned())).collect()
}

/// Whether it starts a process, and the files that it reads. One that cannot be read may only lack a `define`.
fn read_model(path: &Path) -> (bool, Vec<PathBuf>) {
    let mut session = Session::new(Inputs::of_model(path.into()));
    let starts = session.read().is_none_or(|matched| {
        let mut units = matched.model.code.root().children();
        units.any(|unit| unit.is(Kind::Init) || unit.child(Kind::Active).is_some())
    });
    (starts, session.disk.files_read())
}

fn check(name: &str, lists: &[(&str, &[PathBuf])]) -> String {
    let mut text = format!("\n[[check]]\nname = \"{name}\"\n");
    for (key, paths) in lists {
        text += &format!("{key} = [\n");
        for path in *paths {
            text += &format!("  {},\n", toml::Value::from(path.to_string_lossy().as_ref()));
        }
        text += "]\n";
    }
    text
}

pub fn first_suite() -> Result<String, Diagnostic> {
    let disk = Disk::default();
    let mut models = Vec::new();
    let mut goals = Vec::new();
    // These files are included or imported, and so are no models or goals themselves.
    let mut parts = BTreeSet::new();
    for path in files() {
        let read = if has_extension(&path, &MODELS) {
            let (starts, read) = read_model(&path);
            models.extend(starts.then_some(path));
            read
        } else if has_extension(&path, &["asp"]) {
            let goal = Goals::new(&disk).get(Some(&path), &[]);
            goals.push((path, goal.model.is_some()));
            goal.files.clone()
        } else {
            continue;
        };
        parts.extend(read.iter().skip(1).map(|part| disk.identity(part)));
    }
    models.retain(|model| !parts.contains(&disk.identity(model)));
    goals.retain(|(goal, _)| !parts.contains(&disk.identity(goal)));
    let goals_where = |names_model: bool| {
        Vec::from_iter(goals.iter().filter(|goal| goal.1 == names_model).map(|goal| goal.0.clone()))
    };
    let (with_model, without_model) = (goals_where(true), goals_where(false));
    if models.is_empty() && with_model.is_empty() {
        return Err(Diagnostic::error("there is no model in this folder or below it")
            .note("a model ends in .pml, .prom, .promela or .spin, and starts a process"));
    }

    let mut text = format!(
        "# `weave check` runs this suite, and `--list` shows its cells.\nversion = {VERSION}\n{SETTINGS}"
    );
    if !with_model.is_empty() {
        text += &check("goals", &[("goals", &with_model)]);
    }
    if models.len() == 1 && !without_model.is_empty() {
        text += &check("model-goals", &[("models", &models), ("goals", &without_model)]);
    } else if !without_model.is_empty() {
        text +=
            "\n# These goals name no model. Give each a `model` item, or a check with `models`:\n";
        for goal in &without_model {
            text += &format!("#   {}\n", goal.display().to_string().replace(char::is_control, "?"));
        }
    }
    if !models.is_empty() {
        text += &check("models", &[("models", &models)]);
    }
    Ok(text + HINTS)
}
