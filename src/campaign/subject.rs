//! A woven model as Spin gets it, and the reading of its files.

use std::path::PathBuf;

use super::macros::{check_swept_macros, idle_macros, shadowed_macros};
use super::matrix::Combination;
use crate::inputs::{Matched, Session};
use crate::results::{Run, digest};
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

pub(super) fn read(session: &mut Session, combination: &Combination) -> Option<Matched> {
    session.is_checked = true;
    let matched = session.read()?;
    let checked = check_swept_macros(session, combination);
    session.diagnostics.keep(checked)?;
    session.diagnostics.extend(shadowed_macros(&matched.model, combination));
    session.diagnostics.extend(idle_macros(&matched, combination));
    Some(matched)
}
