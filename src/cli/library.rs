//! `weave library`.

use super::args::Library;
use super::disk::Disk;
use super::messages::report;
use super::output::Outputs;
use crate::aspect::library::{self, Entry};
use crate::source::{Diagnostic, Sources};

/// Tells whether all went well.
pub fn library(arguments: &Library) -> bool {
    let Err(error) = print(arguments) else { return true };
    let _ = report(&Sources::default(), &[error], Default::default(), Default::default());
    false
}

fn print(arguments: &Library) -> Result<(), Diagnostic> {
    let line = |entry: &Entry| {
        format!("{:17} {} ({})\n", entry.name, entry.summary(), entry.parameters().join(", "))
    };
    let text = match &arguments.name {
        Some(name) => library::find(name)?.text.to_owned(),
        None => library::ENTRIES.iter().map(line).collect(),
    };
    let mut outputs = Outputs::default();
    outputs.add(&Disk::default(), None, text.into_bytes())?;
    outputs.commit()
}
