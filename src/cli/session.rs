//! Reads the files that a command names, and hands them to the core.

use std::path::Path;
use std::rc::Rc;

use super::args::Inputs;
use super::disk::Disk;
use crate::aspect::{self, Aspects};
use crate::promela::{Model, Store};
use crate::source::{Diagnostic, Diagnostics, File, Loader, Span, limits};
use crate::tree;
use crate::weaving::{self, Job, Woven};

pub struct Session<'a> {
    pub inputs: &'a Inputs,
    pub store: Rc<Store>,
    pub disk: Disk,
    pub diagnostics: Diagnostics,
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

fn start_of(file: &File) -> Span {
    Span::new(file.content().start, file.content().start)
}

fn misplaced(file: &File, what: &str) -> Diagnostic {
    Diagnostic::error(format!("`{}` {what}", file.name))
        .at(start_of(file))
        .note("the model comes first: `weave MODEL ASPECT...`")
}

impl<'a> Session<'a> {
    pub fn new(inputs: &'a Inputs) -> Self {
        Self {
            inputs,
            store: Rc::default(),
            disk: Disk::default(),
            diagnostics: Diagnostics::default(),
        }
    }

    /// Reads all the inputs, so that one run reports the errors of each.
    pub fn read(&mut self, line_markers: bool) -> (Option<Rc<Model>>, Aspects) {
        let store = self.store.clone();
        let mut aspects = Aspects::default();
        let path = self.inputs.model.as_deref().unwrap_or(Path::new("-"));
        let limit =
            if has_extension(path, &["xml"]) { limits::XML_BYTES } else { limits::SOURCE_BYTES };
        let file = self.load(&store, path, limit);
        if let Some(file) = file.filter(|file| {
            has_extension(path, &["asp"])
                || aspect::looks_like_one(store.sources.text(file.content()))
        }) {
            self.diagnostics.push(misplaced(file, "is an aspect, not a model"));
            return (None, aspects);
        }
        let model = file.and_then(|file| self.model(file, line_markers));
        for path in &self.inputs.aspects {
            match self.load(&store, path, limits::SOURCE_BYTES) {
                Some(file) if has_extension(path, &["pml", "prom", "promela", "xml"]) => {
                    self.diagnostics.push(misplaced(file, "is a model, not an aspect"));
                }
                Some(file) => aspects.add(&store.sources, file.content(), &mut self.diagnostics),
                None => {}
            }
        }
        (model, aspects)
    }

    fn load<'s>(&mut self, store: &'s Store, path: &Path, limit: usize) -> Option<&'s File> {
        let (name, bytes) = match path == Path::new("-") {
            true => (Path::new("<stdin>"), self.disk.read_standard_input(limit)),
            false => (path, self.disk.read(path, limit)),
        };
        let bytes = bytes.map_err(|error| {
            Diagnostic::error(format!("cannot read `{}`: {error}", name.display()))
        });
        Some(store.sources.add(name, self.diagnostics.keep(bytes)?))
    }

    fn model(&mut self, file: &File, line_markers: bool) -> Option<Rc<Model>> {
        // No Promela text starts with `<`, which tells a tree on standard input.
        let is_xml = has_extension(&file.path, &["xml"])
            || self.store.sources.text(file.content()).trim_ascii_start().starts_with(b"<");
        let text = if is_xml {
            self.diagnostics.keep(tree::to_promela(&self.store, file, line_markers))?
        } else {
            file.content()
        };
        let model = Model::read(&self.store, &self.disk, &self.inputs.preprocessor, text);
        let model = model.map_err(|errors| self.diagnostics.extend(errors)).ok()?;
        self.diagnostics.extend(model.code.preprocessed.warnings.iter().cloned());
        Some(Rc::new(model))
    }

    pub fn weave(
        &mut self,
        model: &Rc<Model>,
        aspects: &Aspects,
        line_markers: bool,
    ) -> Option<Woven> {
        let job = Job {
            model,
            aspects,
            loader: &self.disk,
            options: &self.inputs.preprocessor,
            line_markers,
        };
        let selections = weaving::select(model, aspects, &mut self.diagnostics);
        weaving::weave(&job, &selections, &mut self.diagnostics)
    }
}
