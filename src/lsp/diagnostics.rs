//! Tells the editor the diagnostics of each file, when they or the file have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    self as protocol, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag,
    LspNotificationMethod, PublishDiagnosticsParams, Uri,
};
use lsp_server::Notification;
use rustc_hash::FxHashSet;

use super::checks::Checks;
use super::documents::{Documents, Stamp};
use super::locator::Locator;
use super::transport::send;
use super::workspace::Workspace;
use crate::editor::Language;
use crate::report::Tone;
use crate::source::{Diagnostic, Severity};

const MOST_IN_A_FILE: usize = 1000;
const MOST_OF_AN_ANALYSIS: usize = 10 * MOST_IN_A_FILE;

/// What was last said of a file, under which URI, and for which state of it.
#[derive(PartialEq)]
struct Publication {
    uri: Uri,
    stamp: Stamp,
    diagnostics: Vec<protocol::Diagnostic>,
}

#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, Publication>);

/// The protocol's form of a diagnostic, and its file. It stands at its first label that is in one.
pub fn convert(
    locator: &Locator<'_>,
    diagnostic: &Diagnostic,
) -> Option<(PathBuf, protocol::Diagnostic)> {
    let (span, path) =
        diagnostic.labels.iter().find_map(|&(span, _)| Some((span, locator.path(span)?)))?;
    let mut lines = vec![diagnostic.message.as_str()];
    let mut related = Vec::new();
    for (other, text) in &diagnostic.labels {
        if text.is_empty() || text == "in the library" {
            continue;
        }
        match locator.location(*other) {
            // The last step of a failure is the failed statement, and belongs among the others.
            Some(location)
                if !span.contains(*other)
                    || diagnostic.labels[0].1.is_empty() && span == *other =>
            {
                related.push(DiagnosticRelatedInformation { location, message: text.clone() });
            }
            _ => lines.push(text),
        }
    }
    lines.extend(diagnostic.notes.iter().map(String::as_str));
    let severity = match diagnostic.severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
    };
    let converted = protocol::Diagnostic {
        range: locator.first_line(span),
        severity: Some(severity),
        source: Some("weave".into()),
        message: lines.join("\n").into(),
        related_information: Some(related),
        code: diagnostic.rule.map(|rule| rule.to_owned().into()),
        ..Default::default()
    };
    Some((path, converted))
}

impl Published {
    /// Publishes, for the files that `is_ready` accepts, what the analyses of `languages` say.
    pub fn update(
        &mut self,
        workspace: &Workspace,
        checks: &Checks,
        languages: &[Language],
        is_ready: impl Fn(&Path) -> bool,
    ) {
        let mut files = diagnostics_by_file(workspace, checks, languages);
        for path in self.0.keys().chain(workspace.documents.open.keys()) {
            files.entry(path.clone()).or_default();
        }
        for (path, mut diagnostics) in files {
            if is_ready(&path) {
                // Errors come first, so that the limit drops warnings.
                diagnostics.sort_by_key(|one| one.severity != Some(DiagnosticSeverity::Error));
                diagnostics.truncate(MOST_IN_A_FILE);
                self.publish(&workspace.documents, path, diagnostics);
            }
        }
    }

    fn publish(
        &mut self,
        documents: &Documents,
        path: PathBuf,
        diagnostics: Vec<protocol::Diagnostic>,
    ) {
        let buffer = documents.open.get(&path);
        let earlier = self.0.remove(&path);
        // The buffer of a link changes its path when its file is opened or closed, and is told under that.
        let has_moved = |earlier: &Publication| {
            documents.open.iter().any(|(own, other)| other.uri == earlier.uri && *own != path)
        };
        if buffer.is_none() && earlier.as_ref().is_some_and(has_moved) {
            return;
        }
        let earlier = earlier.filter(|earlier| !has_moved(earlier));
        let uri = match &earlier {
            // The editor knows the diagnostics of a closed file under its own spelling of the URI.
            Some(earlier) if buffer.is_none() => earlier.uri.clone(),
            _ => documents.uri_of(&path),
        };
        let publication = Publication { uri, stamp: documents.stamp(&path), diagnostics };
        if let Some(earlier) = earlier
            .as_ref()
            .filter(|earlier| earlier.uri != publication.uri && !earlier.diagnostics.is_empty())
        {
            // The file was known by another name until now.
            let params = PublishDiagnosticsParams {
                uri: earlier.uri.clone(),
                version: None,
                diagnostics: Vec::new(),
            };
            send(Notification::new(
                LspNotificationMethod::TextDocumentPublishDiagnostics.into(),
                params,
            ));
        }
        if earlier.as_ref() != Some(&publication) {
            let params = PublishDiagnosticsParams {
                uri: publication.uri.clone(),
                version: buffer.and_then(|buffer| buffer.version),
                diagnostics: publication.diagnostics.clone(),
            };
            let method = LspNotificationMethod::TextDocumentPublishDiagnostics;
            send(Notification::new(method.into(), params));
        }
        if buffer.is_some() || !publication.diagnostics.is_empty() {
            self.0.insert(path, publication);
        }
    }
}

fn diagnostics_by_file(
    workspace: &Workspace,
    checks: &Checks,
    languages: &[Language],
) -> BTreeMap<PathBuf, Vec<protocol::Diagnostic>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut seen = FxHashSet::default();
    // A model's own diagnostics come again with each of its aspects, and with each check.
    let mut add = |path: PathBuf, converted: protocol::Diagnostic| {
        if seen.insert((path.clone(), converted.range, converted.message.clone())) {
            files.entry(path).or_default().push(converted);
        }
    };
    for cached in languages.iter().flat_map(|&language| workspace.in_use(language)) {
        let locator = Locator::new(&workspace.documents, &cached.analysis);
        let diagnostics = cached.analysis.all_diagnostics().take(MOST_OF_AN_ANALYSIS);
        for (path, converted) in diagnostics.filter_map(|diagnostic| convert(&locator, diagnostic))
        {
            add(path, converted);
        }
    }
    for finished in checks.fresh() {
        let locator = Locator::new(&workspace.documents, &finished.analysis);
        for (tone, mark) in finished.marks.iter().take(MOST_OF_AN_ANALYSIS) {
            let Some((path, mut converted)) = convert(&locator, mark) else { continue };
            converted.source = Some("weave check".into());
            match tone {
                Tone::Plain => {}
                Tone::Expected => converted.severity = Some(DiagnosticSeverity::Information),
                Tone::Unreached => {
                    converted.severity = Some(DiagnosticSeverity::Hint);
                    converted.tags = Some(vec![DiagnosticTag::Unnecessary]);
                }
            }
            add(path, converted);
        }
    }
    files
}
