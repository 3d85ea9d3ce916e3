//! Writes diagnostics to standard error.

use std::io::{self, IsTerminal, Write};

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use super::args::MessageFormat;
use crate::source::{Diagnostic, Sources, render_human, render_json, render_short};

pub fn report(
    sources: &Sources,
    diagnostics: &[Diagnostic],
    format: MessageFormat,
    color: clap::ColorChoice,
) -> io::Result<()> {
    /// More than this many are counted, not drawn.
    const MOST_DRAWN: usize = 50;
    let mut out = BufferedStandardStream::stderr(match color {
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Auto if io::stderr().is_terminal() => ColorChoice::Auto,
        _ => ColorChoice::Never,
    });
    match format {
        MessageFormat::Short => diagnostics
            .iter()
            .try_for_each(|one| out.write_all(render_short(sources, one).as_bytes()))?,
        MessageFormat::Json => diagnostics
            .iter()
            .try_for_each(|one| out.write_all(render_json(sources, one).as_bytes()))?,
        MessageFormat::Human => {
            let mut drawn: Vec<Diagnostic> = diagnostics.to_vec();
            if drawn.len() > MOST_DRAWN {
                drawn.sort_by_key(|one| one.severity);
                let more = drawn.split_off(MOST_DRAWN).len();
                drawn.push(Diagnostic::warning(format!(
                    "{more} more messages; `--message-format short` shows them all"
                )));
            }
            render_human(sources, &drawn, &mut out).map_err(io::Error::other)?;
        }
    }
    out.flush()
}
