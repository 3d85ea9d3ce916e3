//! Decides a sound place for each advice, writes the woven text, and checks what it wrote.

mod behaviour;
mod check;
mod emit;
mod pieces;
mod plan;
mod scope;
mod snippet;

use std::rc::Rc;

use crate::aspect::Aspects;
use crate::pointcut::{self, Selection};
use crate::promela::preprocess::Options;
use crate::promela::{Code, Model, Shape};
use crate::source::{Diagnostic, Diagnostics, Loader, NoFiles};
use snippet::Snippets;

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

/// The join points of each advice. Advice that has an error selects nothing.
pub fn select(
    model: &Rc<Model>,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> Vec<Selection> {
    let queries: Vec<_> = aspects
        .advice
        .iter()
        .map(|advice| pointcut::compile(&advice.pointcut, diagnostics))
        .collect();
    let mut selections =
        pointcut::select(model, &queries.iter().flatten().collect::<Vec<_>>(), diagnostics)
            .into_iter();
    let checked = |(advice, query): (&crate::aspect::Advice, &Option<_>)| {
        let selection = query.as_ref().and_then(|_| selections.next()?);
        if selection.as_ref().is_some_and(Vec::is_empty) {
            let error = Diagnostic::error("this advice matches nothing")
                .at(advice.pointcut.span)
                .note("a check that is woven nowhere would pass");
            diagnostics.push(error);
        }
        selection.unwrap_or_default()
    };
    aspects.advice.iter().zip(&queries).map(checked).collect()
}

/// The woven model, unless there are errors, from this or from before.
pub fn weave(
    job: &Job<'_>,
    selections: &[Selection],
    diagnostics: &mut Diagnostics,
) -> Option<Woven> {
    let snippets = Snippets::new(job);
    let pieces = plan::plan(job, &snippets, selections, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    let woven = emit::emit(&job.model.code, &snippets.settled(), &pieces, job.line_markers);
    diagnostics.keep(check::check(&job.model.code, &woven))?;
    Some(woven)
}

impl Woven {
    /// The woven model's own tree, in which each node has its position in the model or the aspect.
    pub fn parse(&self, model: &Model) -> Result<Code, Vec<Diagnostic>> {
        let store = &model.code.store;
        let text = store
            .sources
            .add(&store.sources.file(model.code.source).path, self.text.clone())
            .content();
        let mut code = Code::read(store, &NoFiles, &Options::default(), text, None, Shape::Units)?;
        let origins = check::origins(&self.planned, &code.stream.lexemes);
        code.set_origins(origins);
        Ok(code)
    }
}
