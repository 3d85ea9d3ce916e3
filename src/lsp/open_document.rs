//! The document that a request is about, with its analysis.

use std::path::PathBuf;

use gen_lsp_types::Position;

use super::documents::Buffer;
use super::locator::{Locator, offset_in};
use super::workspace::{CachedAnalysis, Workspace};
use crate::editor::{Analysis, Checkable, Language, Mark, Settings};
use crate::source::Span;

pub struct OpenDocument<'a> {
    pub workspace: &'a Workspace,
    pub path: PathBuf,
    pub buffer: &'a Buffer,
    pub analysis: &'a Analysis,
    /// The analysis was made with these.
    pub settings: &'a Settings,
    pub locator: Locator<'a>,
    /// The text of the document among those of the analysis.
    pub file: Span,
}

impl<'a> OpenDocument<'a> {
    /// Gives `None` if the document is not open.
    pub fn new(workspace: &'a Workspace, uri: &str) -> Option<Self> {
        Self::at(workspace, workspace.documents.path_of(uri))
    }

    fn at(workspace: &'a Workspace, path: PathBuf) -> Option<Self> {
        let buffer = workspace.documents.open.get(&path)?;
        let CachedAnalysis { analysis, settings, .. } = &**workspace.analysis_of(&path)?;
        let locator = Locator::new(&workspace.documents, analysis);
        let file = locator.file(&path)?;
        Some(Self { workspace, path, buffer, analysis, settings, locator, file })
    }

    pub fn cursor(&self, position: Position) -> Span {
        let file = self.analysis.store.sources.file(self.file);
        let offset = offset_in(&file.bytes, file.line_starts(), position);
        let offset = offset.max(file.local(self.file).start);
        file.span(offset..offset)
    }

    pub fn mark_at(&self, position: Position) -> Option<Mark<'a>> {
        self.analysis.mark_at(self.file, self.cursor(position))
    }

    /// Without a position, it is the whole document.
    pub fn checkable_at(&self, position: Option<Position>) -> (Checkable, Span) {
        match position {
            Some(position) => {
                self.analysis.checkable_at(self.buffer.language, self.file, self.cursor(position))
            }
            None => (Checkable::File, Span::new(self.file.start, self.file.start)),
        }
    }

    /// The open aspects that are woven into this document.
    pub fn aspects(&self) -> Vec<Self> {
        if self.buffer.language != Language::Promela {
            return Vec::new();
        }
        let workspace = self.workspace;
        let mut aspects = Vec::new();
        for (path, _) in workspace.documents.in_language(Language::Aspect) {
            if workspace.analysis_of(path).is_some_and(|cached| cached.reads(&self.path))
                && let Some(aspect) = Self::at(workspace, path.clone())
            {
                aspects.push(aspect);
            }
        }
        aspects
    }
}
