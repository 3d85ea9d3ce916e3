//! One model, one description with its target, or one aspect with its model, taken as far as its errors allow.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::aspect::{self, Aspects};
use crate::environment::language::names::Names;
use crate::environment::{self, language};
use crate::pointcut;
use crate::promela::preprocess::Options;
use crate::promela::{Kind, Node, Store, code_words};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, Severity, Sources, Span, limits};
use crate::weaving::{self, Job, Selections};

/// Each variant costs a pass over the model.
const MOST_LEXEMES_FOR_VARIANTS: usize = 5_000_000;

/// What the command line would give.
#[derive(Clone, Default)]
pub struct Settings {
    /// For aspects that name none.
    pub model: Option<PathBuf>,
    pub options: Options,
    pub parameters: Vec<(String, String)>,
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
    /// The size of the store when the model had been read.
    own_size: usize,
}

fn start_of(text: Span) -> Span {
    Span::new(text.start, text.start)
}

impl Settings {
    /// The model of the aspect with this text.
    pub fn model_of(&self, path: &Path, text: &[u8]) -> Option<PathBuf> {
        let sources = Sources::default();
        let named = aspect::model_path(&sources, sources.add(path, text.to_vec()).content());
        named.map(|(path, _)| path).or_else(|| self.model.clone())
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
    pub fn of_model(loader: &dyn Loader, settings: &Settings, path: &Path) -> Self {
        Self::of_file(loader, path, |analysis, text, diagnostics| {
            let Self { store, aspects, .. } = &analysis;
            let model =
                weaving::read_model(store, loader, &settings.options, text, aspects, diagnostics)?;
            weaving::check_model(&model, aspects, diagnostics);
            Some(model)
        })
    }

    pub fn of_description(loader: &dyn Loader, settings: &Settings, path: &Path) -> Self {
        Self::of_file(loader, path, |analysis, text, diagnostics| {
            let store = &analysis.store;
            let (description, names) = language::read(&store.sources, text, diagnostics);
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
            diagnostics
                .extend(is_sound.then(|| environment::sample(&description.into()).err()).flatten());
            diagnostics.amend(|one| {
                one.labels.extend(one.labels.is_empty().then(|| (start_of(text), String::new())))
            });
            Some(target?.model)
        })
    }

    fn of_file(
        loader: &dyn Loader,
        path: &Path,
        read: impl FnOnce(&mut Self, Span, &mut Diagnostics) -> Option<Rc<Model>>,
    ) -> Self {
        let (mut analysis, mut diagnostics) = (Self::default(), Diagnostics::default());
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
            (analysis.store, analysis.files) = (base.store.clone(), base.files.clone());
        }
        let (store, mut diagnostics) = (analysis.store.clone(), Diagnostics::default());
        let (first, parameters) = (store.sources.size(), settings.parameters_of(&bytes));
        let text = store.sources.add(path, bytes).content();
        analysis.aspects = Aspects::read(
            &store.sources,
            loader,
            &[text],
            base.map(|_| &parameters[..]),
            &mut diagnostics,
        );
        let place =
            aspect::model_path(&store.sources, text).map_or(start_of(text), |(_, name)| name);
        match base {
            Some(base) => analysis.meet_model(loader, settings, base, place, &mut diagnostics),
            None => {
                analysis
                    .aspects
                    .advice
                    .iter()
                    .for_each(|advice| drop(pointcut::compile(&advice.pointcut, &mut diagnostics)));
                let warning =
                    Diagnostic::warning("this aspect names no model, so its advice is not checked");
                diagnostics.push(
                    warning
                        .at(place)
                        .note("add `model \"FILE.pml\"`, or set `model` for the language server"),
                );
            }
        }
        diagnostics.amend(|diagnostic| {
            analysis.aspects.modules.show_import(&store.sources, diagnostic);
            diagnostic.labels.extend(diagnostic.labels.is_empty().then(|| (place, String::new())));
        });
        analysis.finish(first, diagnostics)
    }

    fn meet_model(
        &mut self,
        loader: &dyn Loader,
        settings: &Settings,
        base: &Self,
        place: Span,
        diagnostics: &mut Diagnostics,
    ) {
        let is_as_read = self.aspects.defines.is_empty();
        let source = base.model.as_ref().map(|model| model.code.source);
        self.model = match source.or(base.files.first().copied()) {
            Some(text) if !is_as_read => weaving::read_model(
                &self.store,
                loader,
                &settings.options,
                text,
                &self.aspects,
                diagnostics,
            ),
            _ => base.model.clone(),
        };

        let is_whole = match &self.model {
            Some(model) if base.has_errors() || !is_as_read => {
                weaving::check_model(model, &self.aspects, diagnostics)
            }
            model => {
                diagnostics.extend(base.diagnostics.iter().cloned());
                model.is_some()
            }
        };
        let Some(job) = self.job(loader, settings).filter(|_| is_whole) else {
            let warning = Diagnostic::warning(
                "the model has errors, so this aspect is not checked against it",
            );
            return diagnostics.extend((!base.files.is_empty()).then(|| warning.at(place)));
        };
        let selections = weaving::select(&job, diagnostics);
        let variants = selections.variants(&self.aspects);
        let affordable =
            MOST_LEXEMES_FOR_VARIANTS / (job.model.code.lexeme_count() as usize + 1000) + 1;
        for variant in variants
            .iter()
            .copied()
            .map(Some)
            .take(affordable)
            .chain(variants.is_empty().then_some(None))
        {
            weaving::diagnose(&job, &selections, variant, diagnostics);
        }
        if let Some(next) = variants.get(affordable) {
            let warning = Diagnostic::warning(format!(
                "the editor checks only the first {affordable} of {} variants",
                variants.len()
            ));
            diagnostics.push(warning.at(self.aspects.advice[next.advice - 1].head));
        }
        self.selections = Some(selections);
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
        })
    }

    /// Whether it is a model by itself, even if another includes it.
    pub fn can_run(&self) -> bool {
        let starts = |unit: Node<'_>| unit.is(Kind::Init) || unit.child(Kind::Active).is_some();
        !self.has_errors()
            && self.model.as_ref().is_some_and(|model| model.code.root().children().any(starts))
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|one| one.severity == Severity::Error)
    }

    /// A store only grows, so after many edits of its aspects the model is better read afresh.
    pub fn is_worn(&self) -> bool {
        self.store.sources.size() > 2 * self.own_size + (64 << 10)
    }
}
