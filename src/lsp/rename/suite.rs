//! The words of a `weave.toml` that a rename has to change.
//!
//! Only a few settings can name something of a model. Each is about the cells of its check, or at the top
//! about all, and is changed only if the renamed thing is in those.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Place;
use crate::editor::Analysis;
use crate::lsp::documents::BufferLoader;
use crate::lsp::suites::{self, Pairing};
use crate::lsp::workspace::{User, Workspace};
use crate::promela::words;
use crate::source::{Loader, limits};
use crate::suite::as_utf8;

/// `changed` has the words that are renamed in other files. A variable can stand only in a value.
pub fn places(
    workspace: &Workspace,
    users: &[User],
    changed: &BTreeSet<Place>,
    name: &str,
    is_variable: bool,
) -> Result<Vec<Place>, String> {
    let Some(path) = suites::nearest(&users[0].path) else { return Ok(Vec::new()) };
    let loader = BufferLoader::new(&workspace.documents);
    let bytes = loader.read(&path, limits::SOURCE_BYTES).unwrap_or_default();
    // A blank for each byte of a byte order mark keeps the offsets.
    let text = as_utf8(&bytes).replacen('\u{feff}', "   ", 1);
    let table = DeTable::parse(&text).map_err(|_| "`weave.toml` must be valid for a rename")?;
    let mut search = Search { text: &text, name, is_variable, check: None, found: Vec::new() };
    search.settings(table.get_ref());

    let has_change = |user: &&User| changed.iter().any(|(file, _)| user.cached.reads(file));
    let affected = Vec::from_iter(users.iter().filter(has_change));
    let is_affected = |pairing: &&Pairing| {
        changed.iter().any(|(file, _)| *file == pairing.model) || is_among(pairing, &affected)
    };
    let pairings = suites::pairings(&path, &workspace.documents);
    let mut places = Vec::new();
    for (check, offset) in search.found {
        let is_in_scope = |pairing: &&Pairing| check.is_none_or(|check| check == pairing.check);
        let (own, others): (Vec<_>, Vec<_>) =
            pairings.iter().filter(is_in_scope).partition(is_affected);
        if own.is_empty() {
            continue;
        }
        let models = BTreeSet::from_iter(others.iter().map(|other| &other.model));
        if let Some(other) = models.into_iter().find(|model| has_word(workspace, model, name)) {
            let other = other.file_name().unwrap_or_default().display();
            return Err(format!(
                "`{other}` has a `{name}` too, and one setting of the suite is for both"
            ));
        }
        places.push((PathBuf::clone(&path), offset));
    }
    Ok(places)
}

fn is_among(pairing: &Pairing, users: &[&User]) -> bool {
    users.iter().any(|user| {
        user.path == pairing.model
            || pairing.aspects.iter().any(|aspect| user.weaves(aspect, &pairing.model))
    })
}

fn has_word(workspace: &Workspace, model: &Path, name: &str) -> bool {
    let analysis =
        Analysis::of_model(&BufferLoader::new(&workspace.documents), &workspace.settings, model);
    analysis
        .files
        .iter()
        .any(|file| analysis.occurrences_of(*file, name.as_bytes(), false).next().is_some())
}

struct Search<'a> {
    text: &'a str,
    name: &'a str,
    is_variable: bool,
    /// The number of the check that is being read.
    check: Option<usize>,
    /// The offset of each word, with its check.
    found: Vec<(Option<usize>, usize)>,
}

/// The elements of an array, or else the value itself.
fn elements<'v, 'i>(value: &'v Spanned<DeValue<'i>>) -> &'v [Spanned<DeValue<'i>>] {
    match value.get_ref() {
        DeValue::Array(all) => all,
        _ => std::slice::from_ref(value),
    }
}

impl Search<'_> {
    /// Reads the top of the suite, a check, a case or a named value.
    fn settings(&mut self, table: &DeTable<'_>) {
        for (key, value) in table {
            for (number, element) in elements(value).iter().enumerate() {
                match (&**key.get_ref(), element.get_ref()) {
                    ("check", DeValue::Table(check)) => {
                        self.check = Some(number);
                        self.settings(check);
                        self.check = None;
                    }
                    ("case", DeValue::Table(case)) => self.settings(case),
                    ("matrix", DeValue::Table(factors)) => self.factors(factors),
                    ("define" | "params", DeValue::Table(values)) => self.values(values),
                    ("when", DeValue::Table(conditions)) => self.conditions(conditions),
                    ("define" | "undefine", _) if !self.is_variable => self.add(element.span()),
                    ("define", _) => self.add_after("=", element.span()),
                    ("search", _) if !self.is_variable => self.add_after("claim ", element.span()),
                    // Only the text that it quotes is in the model's terms.
                    ("expect", _) => {
                        self.add_after("\"", element.span().start + 1..element.span().end)
                    }
                    _ => {}
                }
            }
        }
    }

    fn factors(&mut self, factors: &DeTable<'_>) {
        for (factor, values) in factors {
            match values.get_ref() {
                DeValue::Table(named) => {
                    let tables = named.values().filter_map(|value| value.get_ref().as_table());
                    tables.for_each(|settings| self.settings(settings));
                }
                _ => self.setting(factor.span(), values.span()),
            }
        }
    }

    fn values(&mut self, values: &DeTable<'_>) {
        values.iter().for_each(|(name, value)| self.setting(name.span(), value.span()));
    }

    fn conditions(&mut self, conditions: &DeTable<'_>) {
        let is_factor = |key: &str| !matches!(key, "model" | "goal");
        for key in conditions.keys().filter(|key| is_factor(key.get_ref())) {
            self.setting(key.span(), 0..0);
        }
    }

    /// A macro or a parameter, and the text that it is set to.
    fn setting(&mut self, name: Range<usize>, value: Range<usize>) {
        if !self.is_variable {
            self.add(name);
        }
        self.add(value);
    }

    fn add_after(&mut self, mark: &str, within: Range<usize>) {
        if let Some(at) = self.text[within.clone()].find(mark) {
            self.add(within.start + at + mark.len()..within.end);
        }
    }

    fn add(&mut self, within: Range<usize>) {
        let text = self.text[within.clone()].as_bytes();
        let own = words(text).filter(|word| text[word.clone()] == *self.name.as_bytes());
        self.found.extend(own.map(|word| (self.check, within.start + word.start)));
    }
}
