//! Tells the editor the diagnostics of each file, when they or the file have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_server::Notification;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::documents::Stamp;
use super::positions::Places;
use super::transport::send;
use super::workspace::Workspace;
use crate::editor::Language;
use crate::source::{Diagnostic, Severity};

const MOST_IN_A_FILE: usize = 1000;

/// What was last said of each file, under which URI, and for which state of it.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, (String, Stamp, Vec<Value>)>);

/// The protocol's form of a diagnostic, and its file. It stands at its first label that is in one.
pub fn convert(places: &Places<'_>, diagnostic: &Diagnostic) -> Option<(PathBuf, Value)> {
    let (index, path) = diagnostic
        .labels
        .iter()
        .enumerate()
        .find_map(|(index, (span, _))| Some((index, places.path(*span)?)))?;
    let (span, _) = diagnostic.labels[index];
    let (mut lines, mut related) = (vec![diagnostic.message.as_str()], Vec::new());
    for (other, text) in
        diagnostic.labels.iter().filter(|(_, text)| !text.is_empty() && text != "in the library")
    {
        match places.location(*other).filter(|_| !span.contains(*other)) {
            Some(location) => related.push(json!({ "location": location, "message": text })),
            None => lines.push(text),
        }
    }
    lines.extend(diagnostic.notes.iter().map(String::as_str));
    let converted = json!({
        "range": places.range(places.first_line(span)),
        "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
        "source": "weave",
        "message": lines.join("\n"),
        "relatedInformation": related,
    });
    Some((path, converted))
}

impl Published {
    /// Publishes, for the files that `is_ready` accepts, what the analyses of `languages` say.
    pub fn update(
        &mut self,
        workspace: &Workspace,
        languages: &[Language],
        is_ready: impl Fn(&Path) -> bool,
    ) {
        let documents = &workspace.documents;
        let mut files: BTreeMap<PathBuf, Vec<Value>> = self
            .0
            .keys()
            .chain(documents.open.keys())
            .map(|path| (path.clone(), Vec::new()))
            .collect();
        let mut seen = FxHashSet::default();
        for entry in languages.iter().flat_map(|&language| workspace.shown(language)) {
            let places = Places::new(documents, &entry.analysis);
            for (path, converted) in entry
                .analysis
                .diagnostics
                .iter()
                .take(10 * MOST_IN_A_FILE)
                .filter_map(|one| convert(&places, one))
            {
                // A model's own diagnostics come again with each of its aspects.
                if seen.insert((
                    path.clone(),
                    converted["range"].to_string(),
                    converted["message"].to_string(),
                )) {
                    files.entry(path).or_default().push(converted);
                }
            }
        }
        for (path, mut diagnostics) in files.into_iter().filter(|(path, _)| is_ready(path)) {
            diagnostics.sort_by_key(|one| one["severity"].as_u64());
            diagnostics.truncate(MOST_IN_A_FILE);
            let (buffer, known) = (documents.open.get(&path), self.0.remove(&path));
            let uri = known
                .as_ref()
                .filter(|_| buffer.is_none())
                .map_or_else(|| documents.uri_of(&path), |(uri, ..)| uri.clone());
            let now = (uri, documents.stamp(&path), diagnostics);
            if known.as_ref() != Some(&now) {
                let mut parameters = json!({ "uri": now.0, "diagnostics": now.2 });
                if let Some(version) = buffer.and_then(|buffer| buffer.version) {
                    parameters["version"] = json!(version);
                }
                send(Notification {
                    method: "textDocument/publishDiagnostics".into(),
                    params: parameters,
                });
            }
            self.0.extend((buffer.is_some() || !now.2.is_empty()).then_some((path, now)));
        }
    }
}
