//! Finds the macros that are set for a check and that its files do not have, as those are likely misspelt.

use std::collections::BTreeSet;

use super::matrix::Combination;
use crate::inputs::{Matched, Session};
use crate::promela::code_words;
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::suite::{Batch, NOT_DEFINED, Suite, Sweep};

/// What a text does with a macro, other than to define it. The greater includes the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MacroUse {
    None,
    /// It asks only whether the macro is defined.
    Tested,
    Value,
}

fn macro_use(text: &[u8], name: &str) -> MacroUse {
    let mut found = MacroUse::None;
    let mut previous: &[u8] = b"";
    for word in code_words(text, false).map(|word| &text[word]) {
        match previous {
            _ if word != name.as_bytes() => {}
            b"define" | b"undef" => {}
            b"ifdef" | b"ifndef" | b"elifdef" | b"elifndef" | b"defined" => {
                found = MacroUse::Tested
            }
            _ => return MacroUse::Value,
        }
        previous = word;
    }
    found
}

fn use_in_files(session: &Session, name: &str) -> MacroUse {
    let files = session.store.sources.read_since(0).filter(|file| file.name != "<command line>");
    files.map(|file| macro_use(&file.bytes, name)).max().unwrap_or(MacroUse::None)
}

/// The macros that a suite's file sets, and that no model or aspect has had so far. One that is misspelt
/// would leave a setting unchecked.
pub(super) struct UnusedMacros(BTreeSet<String>);

impl UnusedMacros {
    /// A part of a suite cannot tell.
    pub fn of(suite: &Suite) -> Self {
        let cells = suite.batches.iter().filter(|batch| suite.is_whole() && batch.origin.is_some());
        let flags = cells.flat_map(|batch| &batch.settings.preprocessor.macros);
        let own = flags.filter(|flag| !suite.given.macros.contains(flag));
        Self(own.map(|flag| flag.name().to_owned()).collect())
    }

    pub fn note(&mut self, session: &Session) {
        self.0.retain(|name| use_in_files(session, name) == MacroUse::None);
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |name| {
            Diagnostic::warning(format!(
                "the suite sets the macro `{name}`, which no model or goal has"
            ))
        };
        self.0.iter().map(warning).collect()
    }
}

/// A misspelt name would check the same model for each value.
pub(super) fn check_swept_macros(
    session: &Session,
    combination: &Combination,
) -> Result<(), Diagnostic> {
    let sweeps = combination.batch.sweeps.iter();
    for Sweep { name, is_switch, .. } in sweeps.filter(|own| combination.macros.contains(&own.name))
    {
        let found = use_in_files(session, name);
        if found == MacroUse::Value || (found == MacroUse::Tested && *is_switch) {
            continue;
        }
        let sweep = match combination.title.cell {
            Some(_) => format!("the factor `{name}`"),
            None => format!("`--sweep {name}`"),
        };
        let model = &combination.title.model;
        let error = Diagnostic::error(format!(
            "{sweep} names no parameter, and no macro that `{model}` uses"
        ));
        return Err(match found {
            MacroUse::Tested => error.note(format!(
                "the model asks only whether it is defined; give it the values `{NOT_DEFINED}` and 1"
            )),
            _ => error,
        });
    }
    Ok(())
}

/// A swept name that is a parameter of any goal sets no macro. So a goal that is added could end a sweep of
/// the model's macro in silence. In a suite that is an error, and on a command line a warning.
pub(super) fn shadowed_macros(model: &Model, combination: &Combination) -> Vec<Diagnostic> {
    let Batch { sweeps, origin, .. } = &*combination.batch;
    let code = &model.code;
    let is_macro = |name: &&String| {
        let symbol = code.store.symbols.intern(name.as_bytes());
        code.preprocessed.macros.mentions(symbol) || code.preprocessed.settled.contains(&symbol)
    };
    let swept = sweeps.iter().map(|sweep| &sweep.name);
    let unset = swept.filter(|name| !combination.title.params.contains_key(*name));
    let foreign = origin.iter().flat_map(|origin| &origin.foreign_factors);
    let make = if origin.is_some() { Diagnostic::error } else { Diagnostic::warning };
    let message = |name| {
        make(format!("`{name}` is a parameter of another goal, so the model's macro is not swept"))
            .note("give the parameter another name, or check that goal by itself")
    };
    unset.chain(foreign).filter(is_macro).map(message).collect()
}

/// Warns of each swept macro that the model has only in text that it never reads, such as an unused macro.
pub(super) fn idle_macros(matched: &Matched, combination: &Combination) -> Vec<Diagnostic> {
    let code = &matched.model.code;
    let store = &code.store;
    let is_idle = |name: &&String| {
        let symbol = store.symbols.intern(name.as_bytes());
        let mut items = matched.aspects.modules.items();
        !store.origins.has_call(symbol)
            && !code.preprocessed.heeded.contains(&symbol)
            && items.all(|item| macro_use(store.sources.text(item.whole), name) == MacroUse::None)
    };
    let model = &combination.title.model;
    let warning = |name| {
        Diagnostic::warning(format!("the swept macro `{name}` has no effect on `{model}`")).note(
            "the model has it only in an unused macro, or in text that a conditional leaves out",
        )
    };
    // One case of a family may well lack what the others use.
    let swept = combination.macros.iter().filter(|_| combination.family.is_none());
    swept.filter(is_idle).map(warning).collect()
}
