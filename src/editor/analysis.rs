//! One model, one description with its target, or one aspect with its model, taken as far as its errors allow.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::aspect::{self, Aspects};
use crate::environment;
use crate::environment::language::names::Names;
use crate::inputs::{self, Earlier, Request};
use crate::lint::Rule;
use crate::pointcut;
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Node, Store, code_words};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, Severity, Sources, Span, limits};
use crate::weaving::{self, Job, Selections};

/// Each variant costs a pass over the model.
const MOST_LEXEMES_FOR_VARIANTS: usize = 5_000_000;

/// What the command line would give.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    /// For aspects that name none.
    pub model: Option<PathBuf>,
    pub options: Options,
    pub parameters: Vec<(String, String)>,
    pub allowed: Vec<Rule>,
}

#[derive(Default)]
pub struct Analysis {
    pub store: Rc<Store>,
    /// The texts that were read for it. Of two with one path, the later counts.
    pub files: Vec<Span>,
    pub model: Option<Rc<Model>>,
    pub aspects: Aspects,
    /// The names of a description. Its model is the target, with one copy of each call.
    pub described: Names,
    /// `None` unless there are aspects, and a model without syntax errors.
    pub selections: Option<Selections>,
    pub diagnostics: Vec<Diagnostic>,
    /// The checks of a suite, each with its name and its start.
    pub entries: Vec<(String, Span)>,
    pub mistakes: OnceCell<Vec<Diagnostic>>,
    /// Whether its model is the target of a description, which is only a part of what is searched.
    pub(super) is_described: bool,
    /// The size of the store when the model had been read.
    own_size: usize,
}

fn start_of(text: Span) -> Span {
    Span::new(text.start, text.start)
}

/// An editor can show only a message that has a position.
fn give_position(diagnostic: &mut Diagnostic, place: Span) {
    if diagnostic.labels.is_empty() {
        diagnostic.labels.push((place, String::new()));
    }
}

impl Settings {
    /// The model of the aspect with this text.
    pub fn model_of(&self, loader: &dyn Loader, path: &Path, text: &[u8]) -> Option<PathBuf> {
        let sources = Sources::default();
        let text = sources.add(path, text.to_vec()).content();
        let imported = || {
            Aspects::read(&sources, loader, &[text], None, &mut Diagnostics::default())
                .model(&sources)
        };
        let own = aspect::model_path(&sources, text).map(|(path, _)| path);
        own.or_else(imported).or_else(|| self.model.clone())
    }

    /// They are for all aspects, so one that this aspect does not have is no error.
    fn parameters_of(&self, text: &[u8]) -> Vec<(String, String)> {
        let is_mentioned = |(name, _): &&(String, String)| {
            code_words(text, false).any(|word| &text[word] == name.as_bytes())
        };
        self.parameters.iter().filter(is_mentioned).cloned().collect()
    }
}

impl Analysis {
    /// It has texts for diagnostics to point into, and nothing else.
    pub fn of_sources(sources: Sources) -> Self {
        let files = sources.read_since(0).map(|file| file.content()).collect();
        Self { store: Rc::new(Store { sources, ..Store::default() }), files, ..Self::default() }
    }

    pub fn of_model(loader: &dyn Loader, settings: &Settings, path: &Path) -> Self {
        Self::of_file(loader, path, |analysis, text, diagnostics| {
            let store = &analysis.store;
            let request = Request {
                model: Some(store.sources.file(text)),
                ..Request::new(store, loader, &settings.options)
            };
            inputs::read(&request, diagnostics).model
        })
    }

    pub fn of_description(loader: &dyn Loader, settings: &Settings, path: &Path) -> Self {
        Self::of_file(loader, path, |analysis, text, diagnostics| {
            let store = &analysis.store;
            let options = |_: &[String]| settings.options.clone();
            let (description, names) = environment::read_description(
                store,
                loader,
                &options,
                text,
                Default::default(),
                diagnostics,
            );
            let is_sound = !diagnostics.has_errors();
            // Half a call would only add to the errors.
            let unheard = &mut Diagnostics::default();
            let target = environment::read_target(
                store,
                loader,
                &settings.options,
                &description,
                text,
                if is_sound { diagnostics } else { unheard },
            );
            analysis.described = names;
            analysis.is_described = true;
            if is_sound {
                diagnostics.keep(environment::sample(&description.into()));
            }
            diagnostics.amend(|diagnostic| give_position(diagnostic, start_of(text)));
            Some(target?.model)
        })
    }

    fn of_file(
        loader: &dyn Loader,
        path: &Path,
        read: impl FnOnce(&mut Self, Span, &mut Diagnostics) -> Option<Rc<Model>>,
    ) -> Self {
        let mut analysis = Self::default();
        let mut diagnostics = Diagnostics::default();
        let bytes = loader.read(path, limits::SOURCE_BYTES);
        let bytes = bytes.map_err(|error| {
            Diagnostic::error(format!("cannot read `{}`: {error}", path.display()))
        });
        if let Some(bytes) = diagnostics.keep(bytes) {
            let text = analysis.store.sources.add(path, bytes).content();
            analysis.model = read(&mut analysis, text, &mut diagnostics);
        }
        analysis.own_size = analysis.store.sources.size();
        analysis.finish(0, diagnostics)
    }

    /// The aspect is read into the store of `base`, so that an edit of it costs no new parse of the model.
    pub fn of_aspect(
        loader: &dyn Loader,
        settings: &Settings,
        path: &Path,
        bytes: Vec<u8>,
        base: Option<&Self>,
    ) -> Self {
        let mut analysis = Self::default();
        if let Some(base) = base {
            analysis.store = base.store.clone();
            analysis.files = base.files.clone();
            analysis.is_described = base.is_described;
        }
        let store = analysis.store.clone();
        let mut diagnostics = Diagnostics::default();
        let parameters = settings.parameters_of(&bytes);
        let text = store.sources.add(path, bytes).content();
        // The items are read from a copy of this text, so only that copy is among the files.
        let first = store.sources.size();
        let aspects = [text];
        let mut request = Request {
            aspects: &aspects,
            parameters: None,
            ..Request::new(&store, loader, &settings.options)
        };
        if let Some(base) = base {
            request.parameters = Some(&parameters);
            request.model = base.files.first().map(|text| store.sources.file(*text));
            request.earlier =
                base.model.as_ref().map(|model| Earlier { model, diagnostics: &base.diagnostics });
        }
        let reading = inputs::read(&request, &mut diagnostics);
        analysis.aspects = reading.aspects;
        analysis.model = reading.model;
        analysis.selections = reading.selections;

        let place =
            aspect::model_path(&store.sources, text).map_or(start_of(text), |(_, name)| name);
        match base {
            None => analysis.diagnose_without_model(place, &mut diagnostics),
            // The file of the model could not be read.
            Some(base) if base.files.is_empty() => diagnostics.extend(base.diagnostics.clone()),
            Some(_) => analysis.diagnose_weaving(loader, settings, place, &mut diagnostics),
        }
        diagnostics.amend(|diagnostic| {
            analysis.aspects.modules.show_import(&store.sources, diagnostic);
            give_position(diagnostic, place);
        });
        analysis.finish(first, diagnostics)
    }

    fn diagnose_without_model(&self, place: Span, diagnostics: &mut Diagnostics) {
        for advice in &self.aspects.advice {
            pointcut::compile(&advice.pointcut, diagnostics);
        }
        let warning =
            Diagnostic::warning("this aspect names no model, so its advice is not checked");
        let hint = "add `model \"FILE.pml\"`, or set `model` for the language server";
        diagnostics.push(warning.at(place).note(hint));
    }

    fn diagnose_weaving(
        &self,
        loader: &dyn Loader,
        settings: &Settings,
        place: Span,
        diagnostics: &mut Diagnostics,
    ) {
        let (Some(job), Some(selections)) = (self.job(loader, settings), &self.selections) else {
            let message = "the model has errors, so this aspect is not checked against it";
            diagnostics.push(Diagnostic::warning(message).at(place));
            return;
        };
        let variants = selections.variants(&self.aspects);
        if variants.is_empty() {
            weaving::diagnose(&job, selections, None, diagnostics);
        }
        let affordable =
            MOST_LEXEMES_FOR_VARIANTS / (job.model.code.lexeme_count() as usize + 1000) + 1;
        for variant in variants.iter().take(affordable) {
            weaving::diagnose(&job, selections, Some(*variant), diagnostics);
        }
        if let Some(next) = variants.get(affordable) {
            let warning = Diagnostic::warning(format!(
                "the editor checks only the first {affordable} of {} variants",
                variants.len()
            ));
            diagnostics.push(warning.at(self.aspects.advice[next.advice - 1].head));
        }
    }

    fn finish(mut self, first: usize, diagnostics: Diagnostics) -> Self {
        self.files.extend(self.store.sources.read_since(first).map(|file| file.content()));
        Self { diagnostics: diagnostics.list().to_vec(), ..self }
    }

    pub(super) fn job<'a>(
        &'a self,
        loader: &'a dyn Loader,
        settings: &'a Settings,
    ) -> Option<Job<'a>> {
        Some(Job {
            model: self.model.as_ref()?,
            aspects: &self.aspects,
            loader,
            options: &settings.options,
            line_markers: false,
            is_checked: false,
        })
    }

    /// Whether it is a model by itself, even if another includes it.
    pub fn can_run(&self) -> bool {
        let starts = |unit: Node<'_>| unit.is(Kind::Init) || unit.child(Kind::Active).is_some();
        !self.has_errors()
            && self.model.as_ref().is_some_and(|model| model.code.root().children().any(starts))
    }

    pub(super) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|one| one.severity == Severity::Error)
    }

    pub(super) fn is_description(&self, text: Span) -> bool {
        self.is_described && self.files.first() == Some(&text)
    }

    /// A store only grows, so after many edits of its aspects the model is better read afresh.
    pub fn is_worn(&self) -> bool {
        self.store.sources.size() > 2 * self.own_size + (64 << 10)
    }
}
