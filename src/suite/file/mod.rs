//! Reads `weave.toml`. `docs/reference/suite-file.md` describes it, and `schemas/weave.schema.json` has its keys.

mod settings;
mod values;

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::{Layer, Sweep};
use crate::disk::Disk;
use crate::source::{Diagnostic, Diagnostics, Sources, Span, limits};
pub(super) use values::matching;
use values::{Entry, Value};

pub const FILE_NAME: &str = "weave.toml";
/// A reader takes every version up to its own. A file that names none has the first.
pub(super) const VERSION: u32 = 1;
const MOST_BYTES: usize = 16 << 20;

const TOP_KEYS: [&str; 2] = ["version", "check"];
const CHECK_KEYS: [&str; 6] = ["name", "tags", "models", "goals", "matrix", "case"];
const CASE_KEYS: [&str; 1] = ["when"];

pub struct SuiteFile {
    pub path: PathBuf,
    pub top: Layer,
    pub(super) checks: Vec<Check>,
    /// Its goals are read from here too.
    pub(super) disk: Disk,
}

#[derive(Default)]
pub(super) struct Check {
    pub name: String,
    pub place: Span,
    /// This is where its table starts.
    pub heading: Span,
    pub tags: Vec<String>,
    pub models: Vec<PathBuf>,
    pub goals: Vec<PathBuf>,
    pub layer: Layer,
    pub factors: Vec<Factor>,
    pub cases: Vec<Case>,
}

#[derive(Clone)]
pub(super) enum Factor {
    Swept(Sweep),
    Named { name: String, values: Vec<(String, Layer)> },
}

/// Settings for the cells that meet all its conditions.
pub(super) struct Case {
    pub place: Span,
    pub conditions: Vec<Condition>,
    pub layer: Layer,
}

/// A cell meets it with any one of the files or values.
pub(super) enum Condition {
    Model(Vec<PathBuf>),
    Goal(Vec<PathBuf>),
    Factor(String, Vec<String>),
}

impl Factor {
    pub fn name(&self) -> &str {
        match self {
            Self::Swept(Sweep { name, .. }) | Self::Named { name, .. } => name,
        }
    }

    pub fn values(&self) -> Vec<&str> {
        match self {
            Self::Swept(sweep) => sweep.values.iter().map(String::as_str).collect(),
            Self::Named { values, .. } => values.iter().map(|(name, _)| name.as_str()).collect(),
        }
    }
}

/// The suite in `folder` or in the nearest one above it, as a path that goes up from `folder`.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    let depth = std::path::absolute(Path::new(".").join(folder)).ok()?.components().count();
    let above = std::iter::successors(Some(folder.to_owned()), |inner| Some(inner.join("..")));
    above.take(depth).map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
}

impl SuiteFile {
    /// Reports all errors that it can find.
    pub fn read(
        path: &Path,
        disk: &Disk,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let content = diagnostics.keep(disk.load(sources, path, MOST_BYTES))?.content();
        let start = Span::new(content.start, content.start);
        if content.range().len() > MOST_BYTES {
            return diagnostics.keep(Err(limits::too_large(MOST_BYTES, start)));
        }
        diagnostics.keep(sources.check_is_text(content))?;
        let text = as_utf8(sources.text(content));
        let table = diagnostics.keep(DeTable::parse(&text).map_err(|error| {
            let place = error.span().map_or(start, |range| values::span(content.start, range));
            Diagnostic::error(format!("invalid TOML: {}", error.message())).at(place)
        }))?;

        let errors = diagnostics.error_count();
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut reader = Reader { sources, folder, diagnostics };
        let entries = values::entries(table.get_ref(), content.start);
        // The keys of a later version would all be errors here.
        if let Some(version) = find(&entries, "version") {
            reader.diagnostics.keep(check_version(version))?;
        }
        let top = reader.layer(&entries, "a suite", &TOP_KEYS);
        let checks = reader.checks(find(&entries, "check"));
        if checks.is_empty() && diagnostics.error_count() == errors {
            let error =
                Diagnostic::error("this suite has no `[[check]]`, so it would check nothing");
            diagnostics.push(error.at(start));
        }
        (diagnostics.error_count() == errors).then(|| Self {
            path: path.into(),
            top,
            checks,
            disk: disk.fresh(),
        })
    }

    /// The name of each check, and where it starts.
    pub fn entries(&self) -> Vec<(String, Span)> {
        self.checks.iter().map(|check| (check.name.clone(), check.heading)).collect()
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// Comments may be in any encoding. Each byte that is no UTF-8 becomes one character, so places stay right.
pub fn as_utf8(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
        .collect()
}

fn find<'a>(entries: &[Entry<'a>], key: &str) -> Option<Value<'a>> {
    entries.iter().find(|entry| entry.key == key).map(|entry| entry.value)
}

fn check_version(value: Value<'_>) -> Result<(), Diagnostic> {
    match value.text()?.parse::<u32>() {
        Ok(1..=VERSION) => Ok(()),
        Ok(VERSION..) => Err(value.error("this suite is for a newer `weave`")),
        _ => Err(value.error(format!("expected the version {VERSION}"))),
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    /// Paths are relative to this.
    folder: &'a Path,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn checks(&mut self, tables: Option<Value<'_>>) -> Vec<Check> {
        let mut checks = Vec::<Check>::new();
        for (table, number) in tables.into_iter().flat_map(Value::list).zip(1..) {
            let Some(check) = self.check(table, number) else { continue };
            if let Some(first) = checks.iter().find(|first| first.name == check.name) {
                let error = Diagnostic::error(format!("two checks are named `{}`", check.name));
                self.diagnostics.push(error.at(check.place).label(first.place, "the other"));
            }
            checks.push(check);
        }
        checks
    }

    fn check(&mut self, table: Value<'_>, number: usize) -> Option<Check> {
        let entries = self.diagnostics.keep(table.table())?;
        let errors = self.diagnostics.error_count();
        let mut check = Check {
            name: format!("check-{number}"),
            place: find(&entries, "name").unwrap_or(table).place(),
            heading: table.place(),
            layer: self.layer(&entries, "a check", &CHECK_KEYS),
            ..Check::default()
        };
        for &Entry { key, value, .. } in &entries {
            let outcome = match key {
                "name" => value.text().map(|name| check.name = name),
                "tags" => value.strings().map(|tags| check.tags = tags),
                "models" => self.some_files(value).map(|files| check.models = files),
                "goals" => self.some_files(value).map(|files| check.goals = files),
                "matrix" => self.matrix(value).map(|factors| check.factors = factors),
                _ => Ok(()),
            };
            self.diagnostics.keep(outcome);
        }
        // What follows would only repeat those errors.
        if self.diagnostics.error_count() > errors {
            return Some(check);
        }
        if check.models.is_empty() && check.goals.is_empty() {
            let error = Diagnostic::error("this check has no `models` and no `goals`");
            self.diagnostics.push(error.at(check.place));
        }
        for table in find(&entries, "case").into_iter().flat_map(Value::list) {
            let case = self.case(table, &check.factors);
            check.cases.extend(self.diagnostics.keep(case));
        }
        Some(check)
    }

    fn some_files(&self, patterns: Value<'_>) -> Result<Vec<PathBuf>, Diagnostic> {
        let files = patterns.files(self.folder)?;
        if files.is_empty() {
            return Err(patterns.error("this list is empty"));
        }
        Ok(files)
    }

    fn matrix(&mut self, table: Value<'_>) -> Result<Vec<Factor>, Diagnostic> {
        let mut factors = Vec::new();
        for entry in table.table()? {
            let factor = self.factor(entry);
            factors.extend(self.diagnostics.keep(factor));
        }
        for factor in &factors {
            let Factor::Named { values, .. } = factor else { continue };
            for (_, layer) in values {
                check_leaves_factors(layer, &factors).map_err(|error| error.at(table.place()))?;
            }
        }
        Ok(factors)
    }

    fn factor(&mut self, Entry { key, place, value }: Entry<'_>) -> Result<Factor, Diagnostic> {
        if matches!(key, "model" | "goal") {
            let error = Diagnostic::error(format!("`{key}` cannot name a factor")).at(place);
            return Err(error.note(format!("a check has each of its `{key}s` anyway")));
        }
        let factor = if value.is_table() {
            let mut values = Vec::new();
            for named in value.table()? {
                let layer = self.layer(&named.value.table()?, "a value", &[]);
                values.push((named.key.to_owned(), layer));
            }
            Factor::Named { name: key.into(), values }
        } else if !Sweep::is_name(key) {
            let error = Diagnostic::error(format!("`{key}` is no name of a macro or a parameter"));
            return Err(error.at(place));
        } else {
            Factor::Swept(Sweep::new(key, swept_values(value)?))
        };
        if factor.values().is_empty() {
            return Err(value.error("this factor has no values, so its check would have no cells"));
        }
        Ok(factor)
    }

    fn case(&mut self, table: Value<'_>, factors: &[Factor]) -> Result<Case, Diagnostic> {
        let entries = table.table()?;
        let layer = self.layer(&entries, "a case", &CASE_KEYS);
        let when = find(&entries, "when")
            .ok_or_else(|| table.error("a case needs `when`, to say which cells it is for"))?;
        let mut conditions = Vec::new();
        for entry in when.table()? {
            conditions.push(match entry.key {
                "model" => Condition::Model(self.some_files(entry.value)?),
                "goal" => Condition::Goal(self.some_files(entry.value)?),
                _ => factor_condition(entry, factors)?,
            });
        }
        check_leaves_factors(&layer, factors).map_err(|error| error.at(when.place()))?;
        Ok(Case { place: when.place(), conditions, layer })
    }
}

/// A cell would otherwise be checked with another value than it is said to have.
fn check_leaves_factors(layer: &Layer, factors: &[Factor]) -> Result<(), Diagnostic> {
    let mut names = layer.switches.keys().chain(layer.parameters.iter().map(|given| &given.name));
    let is_swept = |name: &&String| {
        factors.iter().any(|factor| matches!(factor, Factor::Swept(sweep) if sweep.name == **name))
    };
    match names.find(is_swept) {
        Some(name) => {
            Err(Diagnostic::error(format!("`{name}` is a factor, so no case or value can set it")))
        }
        None => Ok(()),
    }
}

/// They are a list, or else a string as `--sweep` takes it.
fn swept_values(value: Value<'_>) -> Result<Vec<String>, Diagnostic> {
    let mut values = indexmap::IndexSet::new();
    for item in value.list() {
        let text = item.text()?;
        let parts = if value.is_list() { vec![text.as_str()] } else { text.split(',').collect() };
        for part in parts {
            let more = Sweep::values_of(part.trim());
            values.extend(
                more.ok_or_else(|| item.error("expected a value, or a range such as \"2..5\""))?,
            );
        }
    }
    Ok(values.into_iter().collect())
}

fn factor_condition(entry: Entry<'_>, factors: &[Factor]) -> Result<Condition, Diagnostic> {
    let Entry { key, place, value } = entry;
    let Some(factor) = factors.iter().find(|factor| factor.name() == key) else {
        let known = factors.iter().map(Factor::name).chain(["model", "goal"]);
        let error = Diagnostic::error(format!("this check has no factor `{key}`")).at(place);
        return Err(super::with_choices(error, key, known));
    };
    let known = factor.values();
    let mut wanted = Vec::new();
    for item in value.list() {
        let text = item.text()?;
        if !known.contains(&text.as_str()) {
            let error = item.error(format!("`{key}` has no value `{text}`"));
            return Err(super::with_choices(error, &text, known));
        }
        wanted.push(text);
    }
    Ok(Condition::Factor(key.into(), wanted))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::settings::SETTINGS;
    use super::{CASE_KEYS, CHECK_KEYS, TOP_KEYS};

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        let schema: serde_json::Value =
            serde_json::from_str(include_str!("../../../schemas/weave.schema.json")).unwrap();
        let tables = &schema["definitions"];
        let own_keys = [
            (&schema, &TOP_KEYS[..]),
            (&tables["check"], &CHECK_KEYS),
            (&tables["case"], &CASE_KEYS),
            (&tables["value"], &[]),
        ];
        for (table, own) in own_keys {
            let keys = table["properties"].as_object().unwrap().keys().map(String::as_str);
            assert_eq!(BTreeSet::from_iter(keys), own.iter().copied().chain(SETTINGS).collect());
        }
    }
}
