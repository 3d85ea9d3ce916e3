//! `manifest.jsonl`: one line for each case. `docs/reference/manifest.md` describes it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cases::Case;
use super::compose::Composed;
use crate::source::{Diagnostic, File, Span};

pub const FILE_NAME: &str = "manifest.jsonl";
pub const MOST_BYTES: usize = 1 << 30;
/// A reader takes every version up to its own.
const VERSION: u32 = 1;

/// One that is written by hand needs only `file`.
#[derive(Serialize, Deserialize)]
pub struct ManifestLine {
    #[serde(default)]
    version: u32,
    pub case: Option<u64>,
    /// From the folder of the manifest.
    pub file: String,
    #[serde(default)]
    pub consts: IndexMap<String, i64>,
    #[serde(default)]
    attrs: IndexMap<String, Vec<i64>>,
    #[serde(default)]
    links: IndexMap<String, Vec<Vec<i64>>>,
    states: Option<usize>,
    transitions: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped_isomorphic: bool,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    factors: IndexMap<String, Value>,
}

impl ManifestLine {
    pub fn new(case: &Case, composed: &Composed, file: String) -> Self {
        let Case { number, world, graph, dropped_isomorphic } = case;
        Self {
            version: VERSION,
            case: Some(*number),
            file,
            consts: world.named_consts(),
            attrs: world.attrs(graph),
            links: world.links(graph),
            states: Some(composed.states.len()),
            transitions: Some(composed.transitions()),
            dropped_isomorphic: *dropped_isomorphic,
            factors: IndexMap::new(),
        }
    }

    /// For a generated case, about the lines that it adds to its target.
    pub fn size(&self) -> Option<usize> {
        Some(self.states?.saturating_add(self.transitions?))
    }

    pub fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    /// All that tells this case from the others.
    pub fn into_factors(self) -> IndexMap<String, Value> {
        fn values<T: Into<Value>>(
            map: IndexMap<String, T>,
        ) -> impl Iterator<Item = (String, Value)> {
            map.into_iter().map(|(name, value)| (name, value.into()))
        }
        values(self.consts)
            .chain(values(self.attrs))
            .chain(values(self.links))
            .chain(self.factors)
            .collect()
    }
}

/// Whether `weave env` wrote this manifest, and gave its first case this `file`.
pub fn is_generated(manifest: impl std::io::Read, file: &str) -> bool {
    let first = serde_json::Deserializer::from_reader(manifest).into_iter::<ManifestLine>().next();
    matches!(first, Some(Ok(entry)) if entry.file == file && entry.transitions.is_some())
}

fn read_line(line: &[u8], span: Span) -> Result<ManifestLine, Diagnostic> {
    let error = |error: serde_json::Error| {
        let at = span.start + error.column().saturating_sub(1).min(line.len()) as u32;
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        Diagnostic::error(format!("this is no line of a manifest: {cause}")).at(Span::new(at, at))
    };
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    if serde_json::from_slice::<Versioned>(line).map_err(error)?.version > Some(VERSION) {
        return Err(Diagnostic::error("a newer `weave` wrote this manifest").at(span));
    }
    serde_json::from_slice(line).map_err(error)
}

pub fn read(file: &File) -> Result<Vec<ManifestLine>, Diagnostic> {
    let starts = file.line_starts().iter().map(|start| *start as usize);
    let lines = starts.clone().zip(starts.skip(1).chain([file.bytes.len()]));
    let lines = lines
        .map(|(start, end)| (start, file.bytes[start..end].trim_ascii_end()))
        .filter(|(_, line)| !line.is_empty());
    let entries: Vec<ManifestLine> = lines
        .map(|(start, line)| read_line(line, file.span(start..start + line.len())))
        .collect::<Result<_, _>>()?;
    if entries.is_empty() {
        Err(Diagnostic::error(format!("`{}` lists no case", file.name)))
    } else {
        Ok(entries)
    }
}
