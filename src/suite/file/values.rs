//! The values of a TOML file, each as the type that its key takes, or else as an error at its place.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    inner: &'a Spanned<DeValue<'a>>,
    /// The text of the file starts at this offset of the sources.
    start: u32,
}

/// A key with its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub place: Span,
    pub value: Value<'a>,
}

pub(super) fn span(start: u32, range: Range<usize>) -> Span {
    Span::new(start + range.start as u32, start + range.end as u32)
}

pub(super) fn entries<'a>(table: &'a DeTable<'a>, start: u32) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (key, inner) in table {
        let place = span(start, key.span());
        entries.push(Entry { key: key.get_ref(), place, value: Value { inner, start } });
    }
    entries
}

impl Entry<'_> {
    pub fn unknown<'k>(self, what: &str, known: impl IntoIterator<Item = &'k str>) -> Diagnostic {
        let known = Vec::from_iter(known);
        let error = Diagnostic::error(format!("{what} has no key `{}`", self.key)).at(self.place);
        let error = error.suggest(self.key, &known);
        if error.notes.is_empty() {
            return error.note(format!("the keys are {}", known.join(", ")));
        }
        error
    }
}

impl<'a> Value<'a> {
    pub fn place(self) -> Span {
        span(self.start, self.inner.span())
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place())
    }

    fn expected(self, what: &str) -> Diagnostic {
        let found = match self.inner.get_ref() {
            DeValue::String(_) => "a string",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "a truth value",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn is_table(self) -> bool {
        self.inner.get_ref().is_table()
    }

    pub fn is_list(self) -> bool {
        self.inner.get_ref().is_array()
    }

    pub fn table(self) -> Result<Vec<Entry<'a>>, Diagnostic> {
        let table = self.inner.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(entries(table, self.start))
    }

    /// Any other value stands for a list of itself alone.
    pub fn list(self) -> Vec<Self> {
        match self.inner.get_ref() {
            DeValue::Array(items) => items.iter().map(|inner| Self { inner, ..self }).collect(),
            _ => vec![self],
        }
    }

    pub fn string(self) -> Result<&'a str, Diagnostic> {
        self.inner.get_ref().as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    pub fn strings(self) -> Result<Vec<String>, Diagnostic> {
        self.list().into_iter().map(|item| item.string().map(str::to_owned)).collect()
    }

    pub fn truth(self) -> Result<bool, Diagnostic> {
        self.inner.get_ref().as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    /// A string or a number as its text. A truth value is 1 or 0, which `#if` can test too.
    pub fn text(self) -> Result<String, Diagnostic> {
        match self.inner.get_ref() {
            DeValue::String(text) if text.contains(['\n', '\r']) => {
                Err(self.error("this value must be one line"))
            }
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|_| self.error("this number is too large")),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(truth) => Ok(u8::from(*truth).to_string()),
            _ => Err(self.expected("a string or a number")),
        }
    }

    pub fn parsed<T>(self, parse: fn(&str) -> Result<T, &'static str>) -> Result<T, Diagnostic> {
        parse(&self.text()?).map_err(|reason| self.error(reason))
    }

    /// The files that a pattern or a list of patterns names, each once. Each pattern must name one at least.
    pub fn files(self, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let mut files = indexmap::IndexSet::new();
        for item in self.list() {
            files.extend(matching(folder, item.string()?).map_err(|error| error.at(item.place()))?);
        }
        Ok(files.into_iter().collect())
    }
}

/// The files that `pattern` names, in the order of their names. A file that has just that name goes first.
pub fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, Diagnostic> {
    let literal = folder.join(pattern);
    if !pattern.is_empty() && literal.exists() {
        return Ok(vec![literal]);
    }
    let whole = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let paths = glob::glob_with(&whole.to_string_lossy(), options)
        .map_err(|error| Diagnostic::error(format!("invalid pattern: {}", error.msg)))?;
    // A folder that cannot be read may hide a model, so it is not passed over.
    let mut paths: Vec<PathBuf> = paths.collect::<Result<_, _>>().map_err(|error| {
        Diagnostic::error(format!("cannot read `{}`: {}", error.path().display(), error.error()))
    })?;
    paths.retain(|path| !path.is_dir());
    if paths.is_empty() {
        let error = Diagnostic::error(format!("`{pattern}` matches no file"));
        return Err(error.suggest(pattern, respellings(folder, pattern)));
    }
    Ok(paths)
}

/// The pattern with its first part that does not exist replaced by each name that does, or by each extension.
fn respellings(folder: &Path, pattern: &str) -> Vec<String> {
    let parts = Vec::from_iter(pattern.split('/'));
    let existing = |count: &usize| Path::new(".").join(folder).join(parts[..*count].join("/"));
    let known = (0..parts.len()).rfind(|count| existing(count).is_dir()).unwrap_or(0);
    let mut spellings = Vec::new();
    for entry in existing(&known).read_dir().into_iter().flatten().flatten() {
        let mut name = entry.file_name().to_string_lossy().into_owned();
        if parts[known].starts_with("*.")
            && let Some((_, extension)) = name.rsplit_once('.')
        {
            name = format!("*.{extension}");
        }
        let mut respelt = parts.clone();
        respelt[known] = &name;
        spellings.push(respelt.join("/"));
    }
    spellings
}
