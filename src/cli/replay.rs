//! `weave replay`.

use super::args::{Replay, ReplayFormat};
use super::disk::Disk;
use super::output::Outputs;
use crate::campaign::Shelf;
use crate::report;
use crate::source::Diagnostic;

pub fn replay(arguments: &Replay) -> Result<(), Diagnostic> {
    let (kept, folder) = Shelf::new(None).open(arguments.failure.as_deref())?;
    let text = match if arguments.json { ReplayFormat::Json } else { arguments.format } {
        ReplayFormat::Json => format!("{}\n", serde_json::json!(kept)),
        ReplayFormat::Svg => report::chart(&kept),
        ReplayFormat::Text => {
            let (steps, commands) = (
                report::counterexample(&kept.counterexample, None),
                report::reproduction(&folder, &kept.commands),
            );
            let notes: String = kept.notes.iter().map(|note| format!("  {note}\n")).collect();
            let factors = report::factors(&kept.title);
            format!(
                "{}, {}: {}\n{factors}{steps}{notes}{commands}",
                kept.title, kept.search, kept.message
            )
        }
    };
    let (disk, mut outputs) = (Disk::default(), Outputs::default());
    let stepped = kept.counterexample.steps.iter().map(|step| &step.statement.file);
    let inputs = stepped.chain([&kept.title.model]).chain(&kept.title.goal);
    inputs.for_each(|name| disk.count_as_read(name.as_ref()));
    outputs.add(&disk, arguments.output.as_deref(), text.into_bytes())?;
    outputs.commit()
}
