//! Decides a sound place for each advice, writes the woven text, and checks what it wrote.

mod check;
mod conditions;
mod declared;
mod effects;
mod emit;
mod expansion;
mod pieces;
mod plan;
mod reader;
mod roles;
mod scope;
mod selection;
mod snippet;
mod spin_limits;
mod variables;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::aspect::{Aspects, Define};

use crate::pointcut::ChangedChannels;
use crate::promela::preprocess::{Options, Preprocessed, Replacement};
use crate::promela::{Code, Shape, Store, tidy};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, NoFiles, Span};
use declared::Declared;
use pieces::Piece;
use reader::{Reader, Snippets};
use selection::Use;
pub use selection::{Matches, Selections, Variant, select, select_leniently};

/// What a weave works on.
pub struct Job<'a> {
    pub model: &'a Rc<Model>,
    pub aspects: &'a Aspects,
    pub loader: &'a dyn Loader,
    pub options: &'a Options,
    pub line_markers: bool,
}

pub struct Woven {
    pub text: Vec<u8>,
    /// The lexemes that the text was meant to have.
    planned: Vec<check::Planned>,
}

/// Reads the model with the `define` items of the aspects in force.
pub fn read_model(
    store: &Rc<Store>,
    loader: &dyn Loader,
    options: &Options,
    text: Span,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> Option<Rc<Model>> {
    let replacement = |define: &Define| Replacement {
        name: store.sources.string(define.name),
        text: tidy(define.text.as_bytes()),
        cause: Some(define.value),
    };
    let options = Options {
        replacements: aspects
            .defines
            .iter()
            .map(replacement)
            .chain(options.replacements.iter().cloned())
            .collect(),
        ..options.clone()
    };
    let model = diagnostics.keep(Model::read(store, loader, &options, text))?;
    let Preprocessed { macros, replaced, .. } = &model.code.preprocessed;
    for (define, _) in aspects
        .defines
        .iter()
        .zip(&options.replacements)
        .filter(|(_, new)| !replaced.contains(&store.symbols.intern(new.name.as_bytes())))
    {
        let name = store.sources.string(define.name);
        let error =
            Diagnostic::error(format!("the model has no `#define {name}` in force to replace"))
                .at(define.name);
        diagnostics
            .push(error.suggest(&name, macros.names().map(|known| store.symbols.text(known))));
    }
    Some(Rc::new(model))
}

/// Reports what is wrong with the model itself, and tells whether aspects can be matched against it.
pub fn check_model(model: &Model, aspects: &Aspects, diagnostics: &mut Diagnostics) -> bool {
    let store = &model.code.store;
    let declared = aspects.globals.iter().chain(aspects.locals.iter().map(|local| &local.code));
    let declared: FxHashSet<&[u8]> = declared.flat_map(|code| code.words(&store.sources)).collect();
    diagnostics
        .extend(model.code.preprocessed.warnings.iter().chain(&model.syntax_errors).cloned());
    diagnostics.extend(model.undefined_names(|name| declared.contains(store.symbols.bytes(name))));
    model.syntax_errors.is_empty()
}

/// The woven model, unless there are errors, from this or from before.
pub fn weave(
    job: &Job<'_>,
    selections: &Selections,
    variant: Option<Variant>,
    diagnostics: &mut Diagnostics,
) -> Option<Woven> {
    write(job, selections, selections.uses_of(job, variant), diagnostics)
}

/// Reports what stands in the way of a weave, without the cost of writing it.
pub fn diagnose(
    job: &Job<'_>,
    selections: &Selections,
    variant: Option<Variant>,
    diagnostics: &mut Diagnostics,
) {
    with_plan(job, selections, selections.uses_of(job, variant), diagnostics, |_, _| ());
}

/// The model with its declarations and at most one match of one advice, to show that by itself.
pub fn preview(job: &Job<'_>, selections: &Selections, only: Option<Variant>) -> Option<Woven> {
    write(
        job,
        selections,
        selections.uses(job.model, job.aspects, |_, id| only == Some(id)),
        &mut Diagnostics::default(),
    )
}

fn write(
    job: &Job<'_>,
    selections: &Selections,
    uses: Vec<Use<'_>>,
    diagnostics: &mut Diagnostics,
) -> Option<Woven> {
    let code = &job.model.code;
    let emit = |pieces: &[Piece<'_>], snippets: &Snippets| {
        emit::emit(code, &snippets.settled(code), pieces, job.line_markers)
    };
    let woven = with_plan(job, selections, uses, diagnostics, emit)?;
    diagnostics.keep(check::check(code, &woven)).map(|()| woven)
}

fn changed_channels(job: &Job<'_>, selections: &Selections, uses: &[Use<'_>]) -> ChangedChannels {
    let (snippets, ignored) = (Snippets::default(), &mut Diagnostics::default());
    let mut reader = Reader::new(job, &snippets);
    Declared::read(&mut reader, selections, ignored);
    reader.note_redeclarations(uses, ignored);
    reader.changed_channels()
}

/// Hands the plan to `finish`, if there are no errors.
fn with_plan<T>(
    job: &Job<'_>,
    selections: &Selections,
    uses: Vec<Use<'_>>,
    diagnostics: &mut Diagnostics,
    finish: impl FnOnce(&[Piece<'_>], &Snippets) -> T,
) -> Option<T> {
    let (aspects, snippets) = (job.aspects, Snippets::default());
    let mut reader = Reader::new(job, &snippets);
    let advice = aspects.advice.iter().chain(&aspects.locals).map(|advice| &advice.code);
    advice.chain(&aspects.globals).for_each(|code| reader.reserve_words(code));
    let declared = Declared::read(&mut reader, selections, diagnostics);
    reader.note_redeclarations(&uses, diagnostics);
    if let Some((_, pointcut)) =
        selections.assumed.as_ref().filter(|(assumed, _)| *assumed != reader.changed_channels())
    {
        let error = Diagnostic::error(
            "a variant turns a rendezvous channel into a buffered one or back, and this pointcut asks which it is",
        );
        diagnostics.push(error.at(*pointcut).note("change the channel without `each`"));
    }
    let mut pieces = plan::plan(reader, &declared, uses, diagnostics);
    diagnostics.extend(spin_limits::keep_within(&job.model.code, &mut pieces));
    for warning in snippets.all().flat_map(|snippet| &snippet.code.preprocessed.warnings) {
        diagnostics.push(warning.clone().made_visible(&job.model.code.store.sources));
    }
    (!diagnostics.has_errors()).then(|| finish(&pieces, &snippets))
}

impl Woven {
    /// The woven model's own tree, in which each node has its position in the model or the aspect.
    pub fn parse(&self, model: &Model) -> Result<Code, Vec<Diagnostic>> {
        let store = &model.code.store;
        let text = store
            .sources
            .add(&store.sources.file(model.code.source).path, self.text.clone())
            .content();
        let mut code = Code::read(store, &NoFiles, &Options::default(), text, &[], Shape::Units)?;
        let origins = check::origins(&self.planned, &code.stream.lexemes);
        code.set_origins(origins);
        Ok(code)
    }
}
