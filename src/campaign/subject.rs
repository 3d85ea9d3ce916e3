//! A woven model as Spin gets it, and the reading of its files.

use std::path::PathBuf;

use super::matrix::Combination;
use crate::inputs::{Matched, Session};
use crate::promela::code_words;
use crate::results::{Run, Title, digest};
use crate::source::{Diagnostic, Severity};
use crate::spin::{Outcome, Reason, Verdict};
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

/// Whether `text` has the word `name` anywhere but in a directive that defines or tests it.
fn uses_macro(text: &[u8], name: &str) -> bool {
    let mut previous: &[u8] = b"";
    for word in code_words(text, false).map(|word| &text[word]) {
        let is_use = !matches!(previous, b"define" | b"undef" | b"ifdef" | b"ifndef" | b"defined");
        if word == name.as_bytes() && is_use {
            return true;
        }
        previous = word;
    }
    false
}

/// A misspelt name would check the same model for each value.
fn check_swept_macros(session: &Session, combination: &Combination) -> Result<(), Diagnostic> {
    for name in &combination.macros {
        let files = session.store.sources.read_since(0);
        let mut files = files.filter(|file| file.name != "<command line>");
        if !files.any(|file| uses_macro(&file.bytes, name)) {
            return Err(Diagnostic::error(format!(
                "`--sweep {name}` names no parameter, and no macro that `{}` uses",
                combination.title.model
            )));
        }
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

fn without_line_markers(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter(|line| !line.starts_with("#line "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// What a variant changes in the woven model.
pub(super) fn diff(unvaried: &[u8], variant: &[u8], title: &Title) -> String {
    let before = without_line_markers(unvaried);
    let after = without_line_markers(variant);
    similar::TextDiff::from_lines(&before, &after)
        .unified_diff()
        .context_radius(1)
        .header(&title.model, &title.to_string())
        .to_string()
}
