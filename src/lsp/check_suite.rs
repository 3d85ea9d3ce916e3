//! Makes the suite that a check from the editor runs.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Position;

use super::documents::identity;
use super::open_document::OpenDocument;
use super::suites;
use crate::disk::{Disk, Snapshot};
use crate::editor::{Checkable, Language, Settings};
use crate::inputs;
use crate::results::Cache;
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use crate::suite::{Batch, Cell, ClaimPlace, Given, Goals, Layer, Storage, Suite, SuiteFile};

/// All that a thread needs to run one check.
pub struct Order {
    /// The model, the goal or the suite. A claim may stand in a file that this includes.
    pub main_file: PathBuf,
    pub language: Language,
    pub checkable: Checkable,
    /// The document that was asked about, and the bytes and the line in it.
    pub document: PathBuf,
    pub bytes: Range<usize>,
    pub line: u32,
    /// How many claims start on that line before this one.
    pub earlier_claims: usize,
    /// These are the settings of the analysis, and those of the editor alone.
    pub settings: Settings,
    pub own_settings: Settings,
    pub snapshot: Arc<Snapshot>,
}

impl Order {
    pub fn new(document: &OpenDocument<'_>, position: Option<Position>) -> Self {
        let workspace = document.workspace;
        let (checkable, span) = document.checkable_at(position);
        let file = document.analysis.store.sources.file(span);
        let is_earlier = |(other, at): &(Checkable, Span)| {
            matches!(other, Checkable::Claim(_))
                && at.start < span.start
                && file.line(at.start) == file.line(span.start)
        };
        let checkables = document.analysis.checkables(document.buffer.language, document.file);
        Self {
            earlier_claims: checkables.into_iter().filter(is_earlier).count(),
            main_file: workspace.main_file_of(&document.path).unwrap_or(&document.path).clone(),
            language: document.buffer.language,
            checkable,
            document: document.path.clone(),
            bytes: file.local(span),
            line: file.line(span.start),
            settings: document.settings.clone(),
            own_settings: workspace.settings.clone(),
            snapshot: workspace.documents.snapshot(),
        }
    }

    /// A file that is in cells of a suite is checked as those say. `None` if there are errors.
    pub fn suite(&self, sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Suite> {
        // One core is left to the editor.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut suite = Suite {
            jobs: NonZeroUsize::new((cores - 1).max(1)),
            wants_coverage: true,
            is_narrowed: true,
            storage: Storage {
                cache: Cache::usual_folder(),
                caches_verdicts: true,
                ..Storage::default()
            },
            snapshot: Some(self.snapshot.clone()),
            only_claim: matches!(self.checkable, Checkable::Claim(_)).then(|| ClaimPlace {
                file: self.document.clone(),
                line: self.line,
                earlier: self.earlier_claims,
            }),
            ..Suite::default()
        };
        let mut cells = match self.language {
            Language::Suite => self.cells(&self.main_file, sources, diagnostics)?,
            _ => match suites::nearest(&self.main_file) {
                Some(path) => self.cells(&path, sources, diagnostics)?,
                None => Vec::new(),
            },
        };
        cells.retain(|cell| self.is_about(cell));
        if cells.is_empty() && self.language != Language::Suite {
            suite.batches.push(diagnostics.keep(self.batch())?);
        } else {
            diagnostics.keep(suite.add_cells(&cells))?;
        }
        Some(suite)
    }

    fn cells(
        &self,
        path: &Path,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Cell>> {
        let Settings { options, allowed, .. } = self.own_settings.clone();
        let layer = Layer {
            macros: options.macros,
            include_folders: options.include_folders,
            allowed,
            ..Layer::default()
        };
        let file =
            SuiteFile::read(path, &Disk::of(Some(self.snapshot.clone())), sources, diagnostics)?;
        file.cells(&Given { layer, ..Given::default() }, diagnostics)
    }

    fn is_about(&self, cell: &Cell) -> bool {
        let is_own = |path: &Path| identity(path) == self.main_file;
        match (&self.checkable, self.language) {
            (Checkable::Entry(name), _) => cell.check == *name,
            (_, Language::Suite) => true,
            (_, Language::Aspect) => cell.goal.path.as_deref().is_some_and(is_own),
            _ => cell.goal.path.is_none() && is_own(&cell.model),
        }
    }

    fn batch(&self) -> Result<Batch, Diagnostic> {
        let Settings { model, options, mut parameters, allowed } = self.settings.clone();
        let mut batch = Layer::default().batch(Vec::new(), Vec::new(), Vec::new());
        let disk = Disk::of(Some(self.snapshot.clone()));
        let is_goal = self.language == Language::Aspect;
        let goal = Goals::new(&disk).get(Some(&self.main_file).filter(|_| is_goal), &[]);
        if is_goal {
            let model = goal.model.clone().or(model);
            batch
                .models
                .push(model.ok_or_else(|| Diagnostic::error("this aspect names no model"))?);
            batch.goals.push(self.main_file.clone());
        } else {
            batch.models.push(self.main_file.clone());
        }
        // The editor's parameters are for all aspects.
        parameters.retain(|(name, _)| goal.parameters.contains(name));
        batch.settings = inputs::Settings { preprocessor: options, parameters, allowed };
        Ok(batch)
    }
}
