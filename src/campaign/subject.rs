//! A woven model as Spin gets it, and the reading of its files.

use std::path::PathBuf;

use super::matrix::Combination;
use crate::inputs::{Matched, Session};
use crate::promela::code_words;
use crate::results::{Run, digest};
use crate::source::{Diagnostic, Severity};
use crate::spin::{Outcome, Reason, Verdict};
use crate::suite::{NOT_DEFINED, Sweep};
use crate::trace::{Line, Listing};

/// One woven model, which may need several searches.
pub struct Subject {
    pub woven: Vec<u8>,
    pub listing: Listing,
    /// These are the files of the model. A statement from any other is advice.
    pub model_files: Vec<String>,
    /// If it has embedded C, this is the folder from which that may include files.
    pub c_folder: Option<PathBuf>,
}

impl Subject {
    /// It covers the places of the statements too, as results speak of those.
    pub fn fingerprint(&self) -> String {
        let mut places = Vec::new();
        for Line { statement, author, .. } in &self.listing.lines {
            places.extend_from_slice(statement.file.as_bytes());
            places.push(0);
            places.extend_from_slice(&statement.line.to_le_bytes());
            places.push(*author as u8);
            places.extend_from_slice(statement.text.as_bytes());
            places.push(0);
        }
        digest(&[&self.listing.text, &places, self.model_files.join("\0").as_bytes()])
    }
}

/// The run of a model that could not be woven.
pub(super) fn unwoven_run(messages: &[Diagnostic]) -> Run {
    let first = messages.iter().find(|message| message.severity == Severity::Error);
    let message = first.map(|error| error.message.clone()).unwrap_or_default();
    Run { outcome: Outcome::new(Verdict::Error, Reason::Weave, message), ..Run::default() }
}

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

/// A misspelt name would check the same model for each value.
fn check_swept_macros(session: &Session, combination: &Combination) -> Result<(), Diagnostic> {
    let sweeps = combination.batch.sweeps.iter();
    for Sweep { name, is_switch, .. } in sweeps.filter(|own| combination.macros.contains(&own.name))
    {
        let files =
            session.store.sources.read_since(0).filter(|file| file.name != "<command line>");
        let found = files.map(|file| macro_use(&file.bytes, name)).max().unwrap_or(MacroUse::None);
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

pub(super) fn read(session: &mut Session, combination: &Combination) -> Option<Matched> {
    session.is_checked = true;
    let matched = session.read()?;
    let checked = check_swept_macros(session, combination);
    session.diagnostics.keep(checked)?;
    Some(matched)
}
