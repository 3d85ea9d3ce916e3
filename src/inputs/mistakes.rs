//! The mistakes of a woven model, as far as its user can mend them.

use rustc_hash::FxHashSet;

use crate::aspect::Aspects;
use crate::lint::{self, Purpose, Rule};
use crate::semantics::Model;
use crate::source::{Diagnostic, Severity, Span};

/// `plain` is the model without `aspects`, and may be `woven` itself.
pub fn mistakes(
    woven: &Model,
    plain: &Model,
    aspects: &Aspects,
    purpose: Purpose,
    allowed: &[Rule],
) -> Vec<Diagnostic> {
    let mut found = lint::check(woven, purpose, allowed);
    if std::ptr::eq(woven, plain) {
        return found;
    }
    let sources = &woven.code.store.sources;
    let module = |span: Span| aspects.modules.at(sources, span);
    let mut of_plain = None;
    found.retain(|diagnostic| {
        let place = diagnostic.labels[0].0;
        if diagnostic.severity == Severity::Error {
            return true;
        }
        // The library's advice is written for any model, and so tests more than one model needs.
        if module(place).is_some_and(|module| aspects.modules.is_built_in(module)) {
            return false;
        }
        let is_of_advice = diagnostic.labels.iter().all(|(span, _)| module(*span).is_some());
        let may_be_meant = [Rule::DeadCode, Rule::NeverStarted]
            .iter()
            .any(|rule| diagnostic.rule == Some(rule.name()));
        // An aspect that takes a `run` or a `break` away means to.
        let places = || {
            FxHashSet::from_iter(
                lint::check(plain, purpose, allowed).iter().map(|own| own.labels[0].0),
            )
        };
        !may_be_meant || is_of_advice || of_plain.get_or_insert_with(places).contains(&place)
    });
    found
}
