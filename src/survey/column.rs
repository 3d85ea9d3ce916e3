//! One factor or figure of all runs, with each of its values stored once.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use serde_json::Value;

/// Of a longer list, only the first items get columns of their own.
const MOST_PARTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// What was checked.
    Factor,
    /// One object's part of a factor.
    Part,
    /// What came of it.
    Result,
}

pub struct Column {
    pub name: String,
    pub role: Role,
    /// In their natural order. The first is empty, for the runs that have none.
    pub values: Vec<String>,
    /// For each run, an index into `lookup`. A factor shares them with its parts.
    pub cells: Arc<[u32]>,
    pub lookup: Vec<u32>,
}

/// `1,2` for attributes, and `1,2;none` for links.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { ";" } else { "," };
            Vec::from_iter(items.iter().map(item_text)).join(separator)
        }
        other => other.to_string(),
    }
}

fn item_text(item: &Value) -> String {
    if item.as_array().is_some_and(Vec::is_empty) { "none".into() } else { text(item) }
}

/// Numbers by their values, and then texts, in which `a2` comes before `a10`.
fn natural(text: &str) -> impl Ord + use<'_> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
    let ordered = number.map(|number| (number * 1e9) as i128);
    let chunks =
        text.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    let chunks = chunks.filter(|_| number.is_none());
    let chunks = chunks
        .map(|chunk| (if chunk[0].is_ascii_digit() { chunk.len() } else { usize::MAX }, chunk));
    (!text.is_empty(), number.is_none(), ordered, Vec::from_iter(chunks), text)
}

impl Column {
    /// `cells` are indices into `texts`.
    pub fn new(name: String, role: Role, cells: Arc<[u32]>, texts: &[&str]) -> Self {
        let mut order = Vec::from_iter(0..texts.len());
        order.sort_by_cached_key(|index| natural(texts[*index]));
        let mut values = vec![String::new()];
        let mut lookup = vec![0; texts.len()];
        for index in order {
            if values[values.len() - 1] != texts[index] {
                values.push(texts[index].to_owned());
            }
            lookup[index] = values.len() as u32 - 1;
        }
        Self { name, role, values, cells, lookup }
    }

    pub fn index(&self, run: usize) -> usize {
        self.lookup[self.cells[run] as usize] as usize
    }

    pub fn value(&self, run: usize) -> &str {
        &self.values[self.index(run)]
    }

    /// How many different values the runs have.
    pub fn variety(&self) -> usize {
        let mut is_used = vec![false; self.values.len()];
        (0..self.cells.len())
            .filter(|run| !std::mem::replace(&mut is_used[self.index(*run)], true))
            .count()
    }
}

/// A column as it is read.
#[derive(Default)]
pub struct Draft {
    /// Each with the texts of its items, if it is a list.
    values: IndexMap<String, Vec<String>, FxBuildHasher>,
    /// One more than the index of the value, or 0.
    cells: Vec<u32>,
}

impl Draft {
    pub fn set(&mut self, run: usize, value: &Value) {
        let items = value.as_array().into_iter().flatten();
        self.set_text(run, &text(value), || items.take(MOST_PARTS).map(item_text).collect());
    }

    /// Most values come again and again, so a text is copied only when it is new.
    pub fn set_text(&mut self, run: usize, text: &str, items: impl FnOnce() -> Vec<String>) {
        let index = match self.values.get_index_of(text) {
            Some(known) => known,
            None => self.values.insert_full(text.to_owned(), items()).0,
        };
        self.cells.resize(run, 0);
        self.cells.push(index as u32 + 1);
    }

    /// The column, and then those of its parts.
    pub fn finish(mut self, name: &str, role: Role, runs: usize) -> Vec<Column> {
        self.cells.resize(runs, 0);
        let cells: Arc<[u32]> = self.cells.into();
        let whole = Vec::from_iter([""].into_iter().chain(self.values.keys().map(String::as_str)));
        let part = |index: usize| {
            let items =
                self.values.values().map(|items| items.get(index).map_or("", String::as_str));
            let (class, member) = name.split_at(name.find('.').unwrap_or(name.len()));
            let texts = Vec::from_iter([""].into_iter().chain(items));
            Column::new(
                format!("{class}[{}]{member}", index + 1),
                Role::Part,
                cells.clone(),
                &texts,
            )
        };
        let parts = (0..self.values.values().map(Vec::len).max().unwrap_or(0)).map(part);
        [Column::new(name.into(), role, cells.clone(), &whole)].into_iter().chain(parts).collect()
    }
}
