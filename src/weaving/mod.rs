//! Decides a sound place for each advice, writes the woven text, and checks what it wrote.
//!
//! A weave goes through these modules in order:
//!
//! 1. `selection` finds the join points of each advice.
//! 2. `parser` parses the code of advice as it reads at a join point, and `declared` places what
//!    `declare` adds.
//! 3. `plan` decides where each advice goes, and `spell` turns its decisions into `pieces`.
//! 4. `spin_limits` keeps each step within the size that Spin takes.
//! 5. `emit` writes the pieces as text, and `check` reads that back and compares it with them.

mod arguments;
mod check;
mod conditions;
mod declared;
mod defines;
mod effects;
mod emit;
mod expansion;
mod fresh_names;
mod occurrence;
mod parser;
mod pieces;
mod plan;
mod printed;
mod redeclared;
mod roles;
mod scope;
mod selection;
mod snippet;
mod spell;
mod spin_limits;
mod variables;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::aspect::{Aspects, Timing};
use crate::pointcut::ChangedChannels;
use crate::promela::Code;
use crate::promela::preprocess::{Options, Settled};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, limits};
pub use conditions::negated;
use declared::Declared;
pub use defines::read_model;
use parser::{AdviceParser, Snippets};
use pieces::Piece;
use selection::Use;
pub use selection::{Matches, Selections, Variant, select, select_leniently};

/// What a weave works on.
pub struct Job<'a> {
    pub model: &'a Rc<Model>,
    pub aspects: &'a Aspects,
    pub loader: &'a dyn Loader,
    pub options: &'a Options,
    pub line_markers: bool,
    /// Whether `weave check` searches the result, which knows how to deal with several claims.
    pub is_checked: bool,
}

pub struct Woven {
    pub text: Vec<u8>,
    /// These macros have their meaning built into the text, which starts with a guard for each.
    pub settled: Vec<Settled>,
    /// Whether a macro call of the model is written out, as advice has landed inside it.
    pub opens_macro: bool,
    /// The lexemes that the text was meant to have.
    planned: Vec<check::Planned>,
}

/// Reports what is wrong with the model itself, and tells whether aspects can be matched against it.
pub fn check_model(model: &Model, aspects: &Aspects, diagnostics: &mut Diagnostics) -> bool {
    let store = &model.code.store;
    let declared = aspects.globals.iter().chain(aspects.locals.iter().map(|local| &local.code));
    let declared: FxHashSet<&[u8]> = declared.flat_map(|code| code.words(&store.sources)).collect();
    diagnostics
        .extend(model.code.preprocessed.warnings.iter().chain(&model.syntax_errors).cloned());
    // A mistake that advice removes is none, so the woven model is judged then.
    let may_remove = aspects.advice.iter().any(|advice| advice.timing == Timing::Around);
    if !may_remove || !model.syntax_errors.is_empty() {
        diagnostics
            .extend(model.undefined_names(|name| declared.contains(store.symbols.bytes(name))));
    }
    model.syntax_errors.is_empty()
}

/// The woven model, unless there are errors, from this or from before.
pub fn weave(
    job: &Job<'_>,
    selections: &Selections,
    variant: Option<Variant>,
    diagnostics: &mut Diagnostics,
) -> Option<Woven> {
    let woven = write(job, selections, selections.uses_of(job, variant), diagnostics)?;
    diagnostics.keep(check::check(&job.model.code, &woven)).map(|()| woven)
}

/// The same with its tree, for which its text is read only once.
pub fn weave_and_parse(
    job: &Job<'_>,
    selections: &Selections,
    variant: Option<Variant>,
    diagnostics: &mut Diagnostics,
) -> Option<(Woven, Rc<Model>)> {
    let woven = write(job, selections, selections.uses_of(job, variant), diagnostics)?;
    match woven.parse(job.model) {
        Ok(code) => Some((woven, Rc::new(code.into()))),
        Err(errors) => {
            diagnostics.extend(errors);
            None
        }
    }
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
    let uses = selections.uses(job.model, job.aspects, |_, id| only == Some(id));
    let woven = write(job, selections, uses, &mut Diagnostics::default())?;
    check::check(&job.model.code, &woven).ok().map(|()| woven)
}

/// The text has yet to be checked.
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
    with_plan(job, selections, uses, diagnostics, emit)
}

fn changed_channels(job: &Job<'_>, selections: &Selections, uses: &[Use<'_>]) -> ChangedChannels {
    let snippets = Snippets::default();
    let ignored = &mut Diagnostics::default();
    let mut parser = AdviceParser::new(job, &snippets);
    Declared::read(&mut parser, selections, ignored);
    parser.note_redeclarations(uses, ignored);
    parser.redeclared.changed_channels(job.model)
}

/// Refuses a woven model that would be too large to be read back, before memory goes into its plan. The words
/// of advice are counted, which are fewer than its tokens.
fn check_size(job: &Job<'_>, uses: &[Use<'_>]) -> Result<(), Diagnostic> {
    let code = &job.model.code;
    let mut tokens = code.preprocessed.token_count;
    for of_one in uses.chunk_by(|left, right| std::ptr::eq(left.advice, right.advice)) {
        let advice = of_one[0].advice;
        tokens += of_one.len() * advice.code.words(&code.store.sources).count();
        if tokens > limits::TOKENS {
            let error = limits::too_many_tokens(advice.head);
            return Err(error.note("that is the model with this advice at each of its matches"));
        }
    }
    Ok(())
}

/// Hands the plan to `finish`, if there are no errors.
fn with_plan<T>(
    job: &Job<'_>,
    selections: &Selections,
    uses: Vec<Use<'_>>,
    diagnostics: &mut Diagnostics,
    finish: impl FnOnce(&[Piece<'_>], &Snippets) -> T,
) -> Option<T> {
    let aspects = job.aspects;
    diagnostics.keep(check_size(job, &uses))?;
    let snippets = Snippets::default();
    let mut parser = AdviceParser::new(job, &snippets);
    let advice = aspects.placed().map(|advice| &advice.code);
    for code in advice.chain(&aspects.globals).chain(&aspects.assumptions) {
        parser.reserve_words(code);
    }
    let declared = Declared::read(&mut parser, selections, diagnostics);
    parser.note_redeclarations(&uses, diagnostics);
    if let Some((assumed, pointcut)) = &selections.assumed
        && *assumed != parser.redeclared.changed_channels(job.model)
    {
        let error = Diagnostic::error(
            "a variant turns a rendezvous channel into a buffered one or back, and this pointcut asks which it is",
        );
        diagnostics.push(error.at(*pointcut).note("change the channel without `each`"));
    }
    let mut pieces = plan::plan(parser, &declared, uses, diagnostics);
    diagnostics.extend(spin_limits::keep_within(&job.model.code, &mut pieces));
    for warning in snippets.all().flat_map(|snippet| &snippet.code.preprocessed.warnings) {
        diagnostics.push(warning.clone().made_visible(&job.model.code.store.sources));
    }
    if diagnostics.has_errors() { None } else { Some(finish(&pieces, &snippets)) }
}

impl Woven {
    /// The woven model's own tree, in which each node has its position in the model or the aspect.
    pub fn parse(&self, model: &Model) -> Result<Code, Vec<Diagnostic>> {
        check::parse(&model.code, self)
    }
}
