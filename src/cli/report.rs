//! `weave report`.

use std::rc::Rc;

use super::args::{MessageStyle, Report, ReportFormat};
use super::{Status, console};
use crate::campaign::slurm::Spool;
use crate::cancel::Cancel;
use crate::disk::{Disk, Outputs};
use crate::promela::Store;
use crate::results::Places;
use crate::results::database::Database;
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::survey::{Derived, derive};

pub fn report(arguments: &Report, cancel: &Cancel) -> Status {
    let store = Rc::<Store>::default();
    let mut diagnostics = Diagnostics::default();
    if let Some(database) = diagnostics.keep(Database::open(&arguments.db))
        && let Some(derived) = derive(
            &database,
            &arguments.derived,
            arguments.description.as_deref(),
            &store,
            &mut diagnostics,
        )
    {
        diagnostics.keep(write(arguments, &database, &derived, cancel));
    }
    if !cancel.is_cancelled() {
        console::show(&store.sources, diagnostics.list(), MessageStyle::default());
    }
    if diagnostics.has_errors() { Status::BadInput } else { Status::Success }
}

fn write(
    arguments: &Report,
    database: &Database,
    derived: &Derived,
    cancel: &Cancel,
) -> Result<(), Diagnostic> {
    let path = &arguments.db;
    let name = path.to_string_lossy();
    let query = arguments.query();
    let selection = query.select(database, derived, cancel)?;
    let survey = query.survey(&selection, &name)?;
    let bytes = match arguments.format() {
        ReportFormat::Text => survey.text().into(),
        ReportFormat::Csv => survey.csv(),
        ReportFormat::Json => survey.json().into(),
        ReportFormat::Dot => survey.dot().into(),
        ReportFormat::Html => {
            let replay =
                format!("weave replay --db {}", shlex::try_quote(&name).unwrap_or_default());
            let sources = Sources::default();
            let places = Places::new(&sources, &Disk::default());
            // The files are named from where the check ran, which is often the folder of its database.
            let source_of = |name: &str, digest: Option<&str>| {
                let beside = || places.text(path.with_file_name("").join(name).to_str()?, digest?);
                places.text(name, digest?).or_else(beside)
            };
            survey.html(&replay, &source_of).into()
        }
    };

    // The report must replace neither the database nor a file that was checked.
    let disk = Disk::default();
    disk.count_as_read(path);
    arguments.description.iter().for_each(|file| disk.count_as_read(file));
    for column in ["model", "file", "goal"] {
        for file in &selection.table.own(column).values {
            disk.count_as_read(file.as_ref());
        }
    }
    for file in database.input_files()? {
        disk.count_as_read(&file);
    }
    cancel.check()?;
    Outputs::write_one(&disk, arguments.output.as_deref(), bytes)?;

    let mut warnings = survey.gaps();
    if query.leaves_no_event(&selection) {
        warnings.push("`--events` and `--skip` leave no event, so all failures look alike".into());
    }
    if survey.totals.missing > 0 && Spool::beside(path).id().is_some() {
        warnings.push("its job may have more results; `weave slurm collect` takes them in".into());
    }
    let warnings = Vec::from_iter(warnings.into_iter().map(Diagnostic::warning));
    console::show(&Sources::default(), &warnings, MessageStyle::default());
    Ok(())
}
