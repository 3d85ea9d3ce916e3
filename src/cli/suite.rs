//! What the commands take from a suite's file, and `weave init`.

use std::path::Path;

use super::args::{Check, Inputs};
use crate::disk::{self, Disk, Outputs};
use crate::inputs::Session;
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::suite::{self, Cell, FILE_NAME, Given, is_suite};

const SCHEMA: &str = include_str!("../../schemas/weave.schema.json");

pub fn init(wants_schema: bool) -> Result<(), Diagnostic> {
    if wants_schema {
        return disk::print(SCHEMA);
    }
    let path = Path::new(FILE_NAME);
    if path.symlink_metadata().is_ok() {
        return Err(Diagnostic::error(format!("`{FILE_NAME}` exists already")));
    }
    let mut outputs = Outputs::default();
    outputs.add(&Disk::default(), Some(path), suite::first_suite()?.into())?;
    outputs.commit()?;
    disk::print(format!("wrote {FILE_NAME}; `weave check --list` shows its cells\n"))
}

/// Whether a check is that of a suite's file, and not of models and goals that it names.
pub fn runs_file(arguments: &Check) -> Result<bool, Diagnostic> {
    let files = &arguments.files;
    if files.is_empty() || matches!(&files[..], [only] if is_suite(only)) {
        return Ok(true);
    }
    if files.iter().any(|file| is_suite(file)) || arguments.list || !arguments.only.is_empty() {
        return Err(Diagnostic::error("a suite, `--only` and `--list` go with no other file")
            .note("`--only model=FILE` and `--only goal=FILE` choose among the cells of a suite"));
    }
    Ok(false)
}

pub fn cells(
    arguments: &Check,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Cell>> {
    let path = diagnostics.keep(suite::find(arguments.files.first().map(|path| &**path)))?;
    suite::chosen_cells(&path, &arguments.given(), &arguments.only, sources, diagnostics)
}

/// Gives the session the inputs of a cell, if the arguments ask for one.
pub fn take_cell(session: &mut Session, arguments: &Inputs) -> Option<()> {
    let Session { inputs, store, diagnostics, .. } = session;
    if is_suite(&inputs.model) || !arguments.only.is_empty() {
        let given = Given { layer: arguments.common.layer(), ..Given::default() };
        let (model, aspects) = (&inputs.model, &inputs.aspects);
        *inputs = suite::inputs_of_cell(
            model,
            aspects,
            &given,
            &arguments.only,
            &store.sources,
            diagnostics,
        )?;
    }
    Some(())
}
