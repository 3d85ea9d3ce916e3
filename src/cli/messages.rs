//! Writes diagnostics to standard error.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};

use indicatif::ProgressBar;
use rustc_hash::FxHashSet;

use super::args::{Common, MessageFormat};
use crate::campaign::{Case, Run};
use crate::promela::Statement;
use crate::source::{Diagnostic, Severity, Sources, render_human, render_json, render_short};
use crate::spin::Verdict;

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

pub fn progress(text: &str) {
    // With nowhere to write it, the work goes on.
    let _ = writeln!(io::stderr(), "{text}");
}

/// Tells the messages of many weaves and runs, each once, above a progress bar.
pub struct Teller<'a> {
    format: MessageFormat,
    color: clap::ColorChoice,
    pub bar: &'a ProgressBar,
    told: RefCell<FxHashSet<String>>,
    has_told_error: Cell<bool>,
}

/// A diagnostic at a statement of a file that has to be read again. The library cannot be.
fn at_statement(
    sources: &Sources,
    mut diagnostic: Diagnostic,
    statement: &Statement,
    label: &str,
) -> Diagnostic {
    let path = Path::new(&statement.file);
    let file = path
        .is_file()
        .then(|| std::fs::read(path).ok())
        .flatten()
        .map(|bytes| sources.add(path, bytes));
    let line = file.and_then(|file| {
        let start = *file.line_starts().get((statement.line as usize).checked_sub(1)?)? as usize;
        let line = file.bytes[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next()?;
        let whole = line.len() - line.trim_ascii_start().len()..line.len();
        let found = memchr::memmem::find(line, statement.text.as_bytes())
            .filter(|_| !statement.text.is_empty());
        let part = found.map_or(whole, |at| at..at + statement.text.len());
        Some(file.span(start + part.start..start + part.end))
    });
    match line {
        Some(span) => diagnostic = diagnostic.label(span, label),
        None => diagnostic
            .notes
            .push(format!("at {}:{} {label}", statement.file, statement.line).trim_end().into()),
    }
    diagnostic
}

impl<'a> Teller<'a> {
    pub fn new(common: Option<&Common>, bar: &'a ProgressBar) -> Self {
        let (format, color) =
            common.map(|common| (common.message_format, common.color)).unwrap_or_default();
        Self { format, color, bar, told: RefCell::default(), has_told_error: Cell::new(false) }
    }

    pub fn tell(&self, sources: &Sources, mut diagnostics: Vec<Diagnostic>) {
        diagnostics
            .retain(|diagnostic| self.told.borrow_mut().insert(render_short(sources, diagnostic)));
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            self.has_told_error.set(true);
        }
        if !diagnostics.is_empty() {
            // With nowhere to write a message, the status still tells.
            let _ = self.bar.suspend(|| report(sources, &diagnostics, self.format, self.color));
        }
    }

    pub fn has_told_error(&self) -> bool {
        self.has_told_error.get()
    }

    /// For a message without a position.
    pub fn tell_one(&self, diagnostic: Diagnostic) {
        self.tell(&Sources::default(), vec![diagnostic]);
    }

    /// Programs that read the other formats expect only diagnostics.
    pub fn tell_progress(&self, text: &str) {
        if matches!(self.format, MessageFormat::Human) {
            self.bar.suspend(|| progress(text));
        }
    }

    pub fn tell_unvaried(&self, case: &Case) {
        self.tell_one(Diagnostic::warning(format!(
            "{} does not pass unvaried, so its variants are not checked",
            case.title
        )));
    }

    /// Tells what Spin, the compiler and pan had to say beside their verdicts.
    pub fn tell_about(&self, case: &Case) {
        let (sources, mut diagnostics) = (Sources::default(), Vec::new());
        for Run { outcome, place, .. } in case.runs.iter().filter(|run| run.search.is_some()) {
            if outcome.verdict != Verdict::Error {
                diagnostics.extend(
                    outcome
                        .notes
                        .iter()
                        .map(|note| Diagnostic::warning(format!("{}: {note}", case.title))),
                );
                continue;
            }
            let error = Diagnostic {
                notes: outcome.notes.clone(),
                ..Diagnostic::error(outcome.message.clone())
            }
            .note(format!("in {}", case.title));
            diagnostics.push(
                place.iter().fold(error, |error, place| at_statement(&sources, error, place, "")),
            );
        }
        // A claim or a variant may well cut a part of the model off.
        let is_whole = |run: &&Run| {
            case.title.variant.is_none()
                && run.search.as_ref().is_some_and(|search| search.claim.is_none())
        };
        let mut unreached: Vec<_> =
            case.runs.iter().find(is_whole).into_iter().flat_map(|run| &run.unreached).collect();
        unreached.sort_by_key(|(assertion, _)| (&assertion.file, assertion.line));
        for copies in unreached
            .chunk_by(|(left, _), (right, _)| (&left.file, left.line) == (&right.file, right.line))
        {
            let places = if copies.len() == 1 {
                "one place".to_owned()
            } else {
                format!("{} places", copies.len())
            };
            let warning = Diagnostic::warning(format!(
                "this assertion is never reached in {places} of `{}`, so it checks nothing there",
                case.title.model
            ));
            let (assertion, near) = copies[0];
            diagnostics.push(
                near.iter()
                    .fold(at_statement(&sources, warning, assertion, ""), |warning, near| {
                        at_statement(&sources, warning, near, "woven near here")
                    }),
            );
        }
        self.tell(&sources, diagnostics);
    }
}
