//! The document and the place that a request is about.

use std::path::PathBuf;

use serde_json::Value;

use super::documents::{Buffer, path_of};
use super::positions::{Places, offset_in};
use super::workspace::Workspace;
use crate::editor::{Analysis, Language, Mark};
use crate::source::Span;

pub struct Target<'a> {
    pub workspace: &'a Workspace,
    pub path: PathBuf,
    pub buffer: &'a Buffer,
    pub analysis: &'a Analysis,
    pub places: Places<'a>,
    pub file: Span,
}

impl<'a> Target<'a> {
    /// `None` if the document is not open.
    pub fn new(workspace: &'a Workspace, uri: &str) -> Option<Self> {
        let path = path_of(uri);
        let (buffer, analysis) =
            (workspace.documents.open.get(&path)?, &workspace.home(&path)?.analysis);
        let places = Places::new(&workspace.documents, analysis);
        Some(Self { workspace, file: places.file(&path)?, path, buffer, analysis, places })
    }

    pub fn cursor(&self, position: &Value) -> Option<Span> {
        let file = self.analysis.store.sources.file(self.file);
        let offset =
            offset_in(&file.bytes, file.line_starts(), position)?.max(file.local(self.file).start);
        Some(file.span(offset..offset))
    }

    pub fn mark_at(&self, position: &Value) -> Option<Mark<'a>> {
        self.analysis.mark_at(self.file, self.cursor(position)?)
    }

    /// The open aspects that are woven into this document, each with its own text.
    pub fn aspects(&self) -> Vec<(Places<'a>, Span)> {
        let documents = &self.workspace.documents;
        let aspects = documents.open.iter().filter(|(_, buffer)| {
            buffer.language == Language::Aspect && self.buffer.language == Language::Promela
        });
        let of_this = |(path, _): (&PathBuf, _)| {
            let entry = self.workspace.home(path).filter(|entry| entry.reads(&self.path))?;
            let places = Places::new(documents, &entry.analysis);
            places.file(path).map(|file| (places, file))
        };
        aspects.filter_map(of_this).collect()
    }
}
