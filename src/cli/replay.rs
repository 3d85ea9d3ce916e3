//! `weave replay`.

use super::args::{Replay, ReplayFormat};
use crate::campaign::Shelf;
use crate::report;
use crate::source::Diagnostic;

pub fn replay(arguments: &Replay) -> Result<Vec<u8>, Diagnostic> {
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
    Ok(text.into_bytes())
}
