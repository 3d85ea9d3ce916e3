//! Reads a model with the `define` and `undefine` items of the aspects in force.

use std::rc::Rc;

use crate::aspect::{Aspects, Define};
use crate::promela::preprocess::{Options, Preprocessed, Replacement};
use crate::promela::{Store, tidy};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Loader, Span};

/// An item replaces the model's own `#define`. Where there is none, it is a `-D` or a `-U`. Only a reading of
/// the model tells which it is, so such a model is read twice.
pub fn read_model(
    store: &Rc<Store>,
    loader: &dyn Loader,
    options: &Options,
    text: Span,
    aspects: &Aspects,
    diagnostics: &mut Diagnostics,
) -> Option<Rc<Model>> {
    let symbol = |define: &Define| store.symbols.intern(store.sources.text(define.name));
    let read = |is_flag: &dyn Fn(&Define) -> bool| {
        Model::read(store, loader, &with_defines(store, options, aspects, is_flag), text)
    };
    let mut model = read(&|define| define.text.is_none());
    let replaced = model.as_ref().map(|model| model.code.preprocessed.replaced.clone());
    let replaced = replaced.unwrap_or_default();
    let is_flag = |define: &Define| define.text.is_none() || !replaced.contains(&symbol(define));
    if aspects.defines.iter().any(|define| define.text.is_some() && is_flag(define)) {
        model = read(&is_flag);
    }

    let model = diagnostics.keep(model)?;
    let preprocessed = &model.code.preprocessed;
    for define in &aspects.defines {
        let name = symbol(define);
        if !preprocessed.replaced.contains(&name) && !preprocessed.heeded.contains(&name) {
            diagnostics.push(without_effect(store, preprocessed, define));
        }
    }
    Some(Rc::new(model))
}

/// A sweep goes before an item, and that before a flag.
fn with_defines(
    store: &Store,
    given: &Options,
    aspects: &Aspects,
    is_flag: &dyn Fn(&Define) -> bool,
) -> Options {
    let mut options = Options { replacements: Vec::new(), ..given.clone() };
    for define in &aspects.defines {
        let text = define.text.as_ref().map(|text| tidy(text.as_bytes()));
        let replacement =
            Replacement::of_item(store.sources.string(define.name), text, Some(define.value));
        let is_swept = given.replacements.iter().any(|swept| swept.name == replacement.name);
        if is_flag(define) && !is_swept {
            options.set_macro(replacement);
        } else {
            options.replacements.push(replacement);
        }
    }
    options.replacements.extend_from_slice(&given.replacements);
    options
}

/// A misspelt name would check the model as it is.
fn without_effect(store: &Store, preprocessed: &Preprocessed, define: &Define) -> Diagnostic {
    let name = store.sources.string(define.name);
    let known = preprocessed.macros.names().chain(preprocessed.settled.iter().copied());
    Diagnostic::error(format!("the model does not define, test or use the macro `{name}`"))
        .at(define.name)
        .suggest(&name, known.map(|known| store.symbols.text(known)))
}
