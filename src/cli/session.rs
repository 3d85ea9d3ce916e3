//! Reads the files that a command names, and hands them to the core.

use std::path::Path;
use std::rc::Rc;

use super::args::Inputs;
use super::disk::Disk;
use super::messages::report;
use super::output::Outputs;
use crate::aspect::{self, Aspects};
use crate::environment;
use crate::promela::Store;
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, File, Span, limits};
use crate::tree;
use crate::weaving::{self, Job, Selections, Variant, Woven};

pub struct Session<'a> {
    pub inputs: &'a Inputs,
    pub store: Rc<Store>,
    pub disk: Disk,
    pub diagnostics: Diagnostics,
    /// The text of the model, if that is no file.
    pub generated: Option<String>,
    /// The name and text of an aspect that the command adds behind the user's.
    pub own_aspect: Option<(&'static str, String)>,
    /// Whether the model is one of several, of which some advice need only match one.
    pub is_one_of_many: bool,
    outputs: Outputs,
    aspects: Rc<Aspects>,
}

/// The inputs, read and matched.
pub struct Work {
    pub model: Rc<Model>,
    pub aspects: Rc<Aspects>,
    pub selections: Selections,
    line_markers: bool,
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
        let (store, disk, diagnostics, outputs, aspects) = Default::default();
        Self {
            inputs,
            store,
            disk,
            diagnostics,
            generated: None,
            own_aspect: None,
            is_one_of_many: false,
            outputs,
            aspects,
        }
    }

    /// Runs a command, writes its outputs if it gives `Some`, and tells whether all went well.
    pub fn run(inputs: &'a Inputs, command: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let mut session = Self::new(inputs);
        if command(&mut session).is_some() {
            session.diagnostics.keep(std::mem::take(&mut session.outputs).commit());
        }
        let is_well = !session.diagnostics.has_errors();
        session.tell_messages();
        is_well
    }

    pub fn tell_messages(&mut self) {
        let (messages, common) = (self.take_messages(), &self.inputs.common);
        // With nowhere to write a message, the status still tells.
        let _ = report(&self.store.sources, &messages, common.message_format, common.color);
    }

    /// Leaves the session without errors.
    pub fn take_messages(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        diagnostics
            .amend(|diagnostic| self.aspects.modules.show_import(&self.store.sources, diagnostic));
        diagnostics.list().to_vec()
    }

    /// With no path, the bytes are for standard output.
    pub fn write(&mut self, path: Option<&Path>, bytes: Vec<u8>) -> Option<()> {
        self.diagnostics.keep(self.outputs.add(&self.disk, path, bytes))
    }

    /// Reads all the inputs, so that one run reports the errors of each.
    pub fn read(&mut self, line_markers: bool) -> Option<Work> {
        let store = self.store.clone();
        let path = self.inputs.model.as_deref().unwrap_or(Path::new("-"));
        let limit =
            if has_extension(path, &["xml"]) { limits::XML_BYTES } else { limits::SOURCE_BYTES };
        let file = match self.generated.take() {
            Some(text) => Some(store.sources.add(path, text.into())),
            None => self.load(&store, path, limit),
        };
        if let Some(file) = file.filter(|_| environment::is_description(path)) {
            let error = Diagnostic::error(format!(
                "`{}` describes environments, and is no model",
                file.name
            ));
            return self.diagnostics.keep(Err(error
                .at(start_of(file))
                .note("`weave env` writes them, and `weave check` checks them")));
        }
        let is_aspect = |file: &&File| {
            has_extension(path, &["asp"])
                || aspect::looks_like_one(store.sources.text(file.content()))
        };
        if let Some(file) = file.filter(is_aspect) {
            return self.diagnostics.keep(Err(misplaced(file, "is an aspect, not a model")));
        }
        let mut texts = Vec::new();
        for path in &self.inputs.aspects {
            match self.load(&store, path, limits::SOURCE_BYTES) {
                Some(file) if has_extension(path, &["pml", "prom", "promela", "xml"]) => {
                    self.diagnostics.push(misplaced(file, "is a model, not an aspect"));
                }
                file => texts.extend(file.map(File::content)),
            }
        }
        texts.extend(
            self.own_aspect
                .take()
                .map(|(name, text)| store.sources.add(Path::new(name), text.into()).content()),
        );
        let aspects = Aspects::read(
            &store.sources,
            &self.disk,
            &texts,
            Some(&self.inputs.common.parameters),
            &mut self.diagnostics,
        );
        self.aspects = Rc::new(aspects);
        let text = self.promela(file?, line_markers)?;
        let model = weaving::read_model(
            &store,
            &self.disk,
            &self.inputs.common.preprocessor,
            text,
            &self.aspects,
            &mut self.diagnostics,
        )?;
        weaving::check_model(&model, &self.aspects, &mut self.diagnostics).then_some(())?;
        let job = Job {
            model: &model,
            aspects: &self.aspects,
            loader: &self.disk,
            options: &self.inputs.common.preprocessor,
            line_markers,
        };
        let select = if self.is_one_of_many { weaving::select_leniently } else { weaving::select };
        let selections = select(&job, &mut self.diagnostics);
        Some(Work { model, aspects: self.aspects.clone(), selections, line_markers })
    }

    fn load<'s>(&mut self, store: &'s Store, path: &Path, limit: usize) -> Option<&'s File> {
        self.diagnostics.keep(self.disk.load(&store.sources, path, limit))
    }

    /// The model's text, printed from its tree if it is given as one.
    fn promela(&mut self, file: &File, line_markers: bool) -> Option<Span> {
        // No Promela text starts with `<`, which tells a tree on standard input.
        let is_xml = has_extension(&file.path, &["xml"])
            || self.store.sources.text(file.content()).trim_ascii_start().starts_with(b"<");
        if !is_xml {
            let flags = &self.inputs.common.preprocessor.macros;
            let changed = environment::without_overridden_defaults(&file.bytes, flags);
            let file = changed.map_or(file, |bytes| self.store.sources.add(&file.path, bytes));
            return Some(file.content());
        }
        for define in &self.aspects.defines {
            let error = Diagnostic::error(
                "`define` cannot change an XML tree, whose macros are already replaced",
            );
            self.diagnostics.push(error.at(define.name));
        }
        self.aspects.defines.is_empty().then_some(())?;
        self.diagnostics.keep(tree::to_promela(&self.store, file, line_markers))
    }

    pub fn weave(&mut self, work: &Work, variant: Option<Variant>) -> Option<Woven> {
        let Work { model, aspects, selections, line_markers } = work;
        let job = Job {
            model,
            aspects,
            loader: &self.disk,
            options: &self.inputs.common.preprocessor,
            line_markers: *line_markers,
        };
        weaving::weave(&job, selections, variant, &mut self.diagnostics)
    }

    /// The model as it comes out with no aspect.
    pub fn unwoven(&mut self, work: &Work) -> Option<Vec<u8>> {
        let (aspects, source) = (Rc::default(), work.model.code.source);
        let model = match work.aspects.defines.is_empty() {
            true => work.model.clone(),
            false => weaving::read_model(
                &self.store,
                &self.disk,
                &self.inputs.common.preprocessor,
                source,
                &aspects,
                &mut self.diagnostics,
            )?,
        };
        self.diagnostics.extend(model.syntax_errors.iter().cloned());
        model.syntax_errors.is_empty().then_some(())?;
        let selections = Selections::default();
        Some(self.weave(&Work { model, aspects, selections, ..*work }, None)?.text)
    }
}
