//! `weave report`.

use super::args::{MessageStyle, Report, ReportFormat};
use super::console;
use crate::campaign::slurm::Spool;
use crate::cancel::Cancel;
use crate::disk::{Disk, Outputs};
use crate::results::Places;
use crate::results::database::Database;
use crate::source::{Diagnostic, Sources};

pub fn report(arguments: &Report, cancel: &Cancel) -> Result<(), Diagnostic> {
    let path = &arguments.db;
    let name = path.to_string_lossy();
    let query = arguments.query();
    let database = Database::open(path)?;
    let selection = query.select(&database, cancel)?;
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
