//! Reads a description from the disk, and goes through its cases.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rayon::prelude::*;

use super::cases::{self, Case, Cell, Request};
use super::coverage::Coverage;
use super::emit::HEADER;
use super::language::Context;
use super::language::description::Description;
use super::{Composed, Frame, Target, language, read_description, read_target};
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::promela::Store;
use crate::promela::preprocess::Options;
use crate::source::{Diagnostic, Diagnostics, Span};

/// A description that has no errors, with its text.
pub struct DescriptionFile {
    pub store: Rc<Store>,
    pub text: Span,
    pub description: Arc<Description>,
}

impl DescriptionFile {
    /// `options` gives those of the preprocessor, from the names of its constants.
    pub fn read(
        store: &Rc<Store>,
        disk: &Disk,
        path: &Path,
        options: &dyn Fn(&[String]) -> Options,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let file =
            diagnostics.keep(disk.load(&store.sources, path, language::DESCRIPTION_BYTES))?;
        let text = file.content();
        let errors = diagnostics.error_count();
        let (description, _) =
            read_description(store, disk, options, text, Context::default(), diagnostics);
        if diagnostics.error_count() > errors {
            return None;
        }
        Some(Self { store: store.clone(), text, description: Arc::new(description) })
    }

    /// The names of its constants.
    pub fn consts(&self) -> Vec<String> {
        self.description.const_names()
    }

    pub fn target(
        &self,
        disk: &Disk,
        options: &Options,
        diagnostics: &mut Diagnostics,
    ) -> Option<Target> {
        let errors = diagnostics.error_count();
        let target =
            read_target(&self.store, disk, options, &self.description, self.text, diagnostics);
        target.filter(|_| diagnostics.error_count() == errors)
    }

    /// The text of a case. Line markers make its statements stand for their lines in the description.
    pub fn marked_text(&self, frame: &Frame, case: &Case, composed: &Composed) -> String {
        let file = self.store.sources.file(self.text);
        let name = self.store.symbols.text(self.store.marker_name(&file.name));
        let marker = |span: Span| format!("#line {} \"{name}\"\n", file.line(span.start));
        frame.promela(case, composed, Some(&marker))
    }

    /// For a place in such a text, the line of the description that it stands for.
    pub fn line_behind(&self, place: Span) -> Option<Span> {
        let sources = &self.store.sources;
        let case = sources.file(place);
        let before = String::from_utf8_lossy(&case.bytes[..case.local(place).start]);
        let (_, marker) = before.rsplit_once("\n#line ").filter(|_| before.starts_with(HEADER))?;
        let line: usize = marker.split(' ').next()?.parse().ok()?;
        let file = sources.file(self.text);
        let start = *file.line_starts().get(line.checked_sub(1)?)? as usize;
        let text = file.bytes[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
        Some(file.span(start + text.len() - text.trim_ascii_start().len()..start + text.len()))
    }

    /// Counts the graphs of each setting. `on_count` gets the number that is found so far.
    pub fn cells(
        &self,
        request: &Request,
        on_count: impl Fn(u64),
        cancel: &Cancel,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Cell>> {
        let progress = |count| {
            on_count(count);
            !cancel.is_cancelled()
        };
        cases::cells(&self.description, request, progress, diagnostics)
    }
}

/// Composes all cases and gives each to `make`, in parallel, and then what that made to `take`, in order.
pub fn each_case<T: Send>(
    cells: &[Cell],
    cancel: &Cancel,
    diagnostics: &mut Diagnostics,
    make: impl Fn(&Case, &Composed) -> Result<T, Diagnostic> + Sync,
    mut take: impl FnMut(Case, T) -> Result<(), Diagnostic>,
) -> Option<Coverage> {
    let work = |case: &Case| {
        cancel.check()?;
        let composed = case.compose()?;
        let doubt = composed.doubt(&case.world, &case.graph);
        Ok((make(case, &composed)?, doubt, Coverage::of(&composed)))
    };
    let mut coverage = Coverage::default();
    let mut take_batch = |cases: Vec<Case>| {
        let results: Vec<Result<_, Diagnostic>> = cases.par_iter().map(work).collect();
        cancel.check().ok()?;
        for (case, result) in cases.into_iter().zip(results) {
            let (made, doubt, covered) = diagnostics.keep(result)?;
            coverage.add(covered);
            diagnostics.extend(doubt);
            diagnostics.keep(take(case, made))?;
        }
        Some(())
    };
    let is_whole = cases::each_batch(cells, |cases| take_batch(cases).is_some());
    diagnostics.keep(is_whole)?.then_some(coverage)
}
