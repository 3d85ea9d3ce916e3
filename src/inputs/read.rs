//! From the texts of a model and its aspects to the join points of each advice.

use std::rc::Rc;

use crate::aspect::Aspects;
use crate::promela::Store;
use crate::promela::preprocess::Options;
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, File, Loader, Severity, Span, has_extension};
use crate::weaving::{self, Job, Selections};
use crate::{environment, tree};

pub struct Request<'a> {
    /// All texts are in this store.
    pub store: &'a Rc<Store>,
    /// It reads what the texts include and import.
    pub loader: &'a dyn Loader,
    pub options: &'a Options,
    /// With `None`, the aspects are read as ones that are yet to be imported, and need no values.
    pub parameters: Option<&'a [(String, String)]>,
    /// Without a model, only the aspects are read.
    pub model: Option<&'a File>,
    pub earlier: Option<Earlier<'a>>,
    pub aspects: &'a [Span],
    pub line_markers: bool,
    /// The model is one of several, and some advice need only match one of them.
    pub is_one_of_many: bool,
}

/// The same model, as it was read before without aspects. It saves a parse unless an aspect has a `define`.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub model: &'a Rc<Model>,
    pub diagnostics: &'a [Diagnostic],
}

/// Each part is there as far as the errors allow.
pub struct Reading {
    pub aspects: Aspects,
    pub model: Option<Rc<Model>>,
    /// Only a model without syntax errors is matched.
    pub selections: Option<Selections>,
}

impl<'a> Request<'a> {
    /// A request for nothing yet, to which callers add the texts that they have.
    pub fn new(store: &'a Rc<Store>, loader: &'a dyn Loader, options: &'a Options) -> Self {
        Self {
            store,
            loader,
            options,
            parameters: Some(&[]),
            model: None,
            earlier: None,
            aspects: &[],
            line_markers: false,
            is_one_of_many: false,
        }
    }
}

/// Goes on after errors, so that one run reports those of each file.
pub fn read(request: &Request<'_>, diagnostics: &mut Diagnostics) -> Reading {
    let Request { store, loader, options, line_markers, .. } = *request;
    let aspects =
        Aspects::read(&store.sources, loader, request.aspects, request.parameters, diagnostics);
    let earlier = request.earlier.filter(|_| aspects.defines.is_empty());
    let model = match earlier {
        Some(earlier) => Some(earlier.model.clone()),
        None => parse_model(request, &aspects, diagnostics),
    };
    let mut selections = None;
    if let Some(model) = &model
        && can_be_matched(model, earlier, &aspects, diagnostics)
    {
        let job =
            Job { model, aspects: &aspects, loader, options, line_markers, is_checked: false };
        selections = Some(if request.is_one_of_many {
            weaving::select_leniently(&job, diagnostics)
        } else {
            weaving::select(&job, diagnostics)
        });
    }
    Reading { aspects, model, selections }
}

fn parse_model(
    request: &Request<'_>,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> Option<Rc<Model>> {
    let Request { store, loader, options, .. } = *request;
    let text = promela_text(request, aspects, diagnostics)?;
    weaving::read_model(store, loader, options, text, aspects, diagnostics)
}

/// The text of the model, which is printed from its tree if it is given as one.
fn promela_text(
    request: &Request<'_>,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> Option<Span> {
    let file = request.model?;
    let sources = &request.store.sources;
    // No Promela text starts with `<`, which tells a tree on standard input.
    let is_xml = has_extension(&file.path, &["xml"])
        || sources.text(file.content()).trim_ascii_start().starts_with(b"<");
    if !is_xml {
        let changed =
            environment::without_overridden_defaults(&file.bytes, &request.options.macros);
        let file = changed.map_or(file, |bytes| sources.add(&file.path, bytes));
        return Some(file.content());
    }
    if aspects.defines.is_empty() {
        return diagnostics.keep(tree::to_promela(request.store, file, request.line_markers));
    }
    for define in &aspects.defines {
        let message = "`define` cannot change an XML tree, whose macros are already replaced";
        diagnostics.push(Diagnostic::error(message).at(define.name));
    }
    None
}

/// Reports what is wrong with the model itself.
fn can_be_matched(
    model: &Model,
    earlier: Option<Earlier<'_>>,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> bool {
    // An aspect can declare a name that the model lacks, but it cannot make a sound model unsound.
    if let Some(earlier) = earlier
        && earlier.diagnostics.iter().all(|known| known.severity != Severity::Error)
    {
        diagnostics.extend(earlier.diagnostics.iter().cloned());
        return true;
    }
    weaving::check_model(model, aspects, diagnostics)
}
