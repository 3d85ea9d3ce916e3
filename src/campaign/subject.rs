//! A woven model as Spin gets it, and the reading of its files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::macros::{check_swept_macros, idle_macros, shadowed_macros};
use super::matrix::Combination;
use crate::disk::Disk;
use crate::inputs::{Matched, Session};
use crate::results::{Places, Run, digest, file_digest};
use crate::semantics::Model;
use crate::source::{Diagnostic, Severity, Sources};
use crate::spin::{Flags, Outcome, Reason, Verdict};
use crate::trace::{Line, Listing, Provenance, Statement};

/// One woven model, which may need several searches.
pub struct Subject {
    pub woven: Vec<u8>,
    pub listing: Listing,
    /// These are the files of the model. A statement from any other is advice.
    pub model_files: Vec<String>,
    /// If it has embedded C, this is the folder from which that may include files.
    pub c_folder: Option<PathBuf>,
    /// This has the digest of each file that a statement is from, by its name.
    pub digests: BTreeMap<String, String>,
}

/// The digests of the files that the statements of a listing are from. One that only a line marker names, as
/// the description of a generated case, is read for that.
pub(super) fn digests(woven: &Model, listing: &Listing, disk: &Disk) -> BTreeMap<String, String> {
    let sources = &woven.code.store.sources;
    let marked = Sources::default();
    let places = Places::new(&marked, disk);
    let mut digests = BTreeMap::new();
    for Line { statement, node, .. } in &listing.lines {
        if digests.contains_key(&statement.file) {
            continue;
        }
        let own = sources.file(sources.visible(woven.code.node(*node).span()));
        let file = Some(own).filter(|own| own.name == statement.file);
        if let Some(file) = file.or_else(|| places.file(statement.file.as_ref())) {
            digests.insert(statement.file.clone(), file_digest(&file.bytes));
        }
    }
    digests
}

impl Subject {
    pub fn provenance(&self, flags: &Flags) -> Provenance {
        Provenance {
            model_files: self.model_files.clone(),
            glue_lines: self.listing.glue_lines(),
            digests: self.digests.clone(),
            spin_flags: flags.spin.clone(),
            compiler_flags: flags.compiler.clone(),
            c_folder: self.c_folder.as_ref().map(|folder| folder.display().to_string()),
        }
    }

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
pub(super) fn unwoven_run(sources: &Sources, messages: &[Diagnostic]) -> Run {
    let Some(error) = messages.iter().find(|message| message.severity == Severity::Error) else {
        return Run { outcome: Outcome::new(Verdict::Error, Reason::Weave, ""), ..Run::default() };
    };
    let mut outcome = Outcome::new(Verdict::Error, Reason::Weave, &error.message);
    let labels = error.labels.iter().map(|(_, label)| label).filter(|label| !label.is_empty());
    outcome.notes = labels.chain(&error.notes).cloned().collect();
    let place = error.labels.first().map(|(span, _)| {
        let position = sources.position(*span);
        let text = sources.string(sources.visible(*span));
        let text = text.lines().next().unwrap_or_default().to_owned();
        Statement { file: position.file, line: position.line, text }
    });
    Run { outcome, place, ..Run::default() }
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
