//! Draws messages and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::args::{MessageFormat, MessageStyle};
use crate::campaign::{Event, Events, Stage};
use crate::source::{Diagnostic, Sources, render_human, render_json, render_short};
use crate::spin::Verdict;

/// More messages than this are counted, not drawn.
const MOST_DRAWN: usize = 50;

pub fn show(sources: &Sources, diagnostics: &[Diagnostic], style: MessageStyle) {
    // With nowhere to write a message, the status still tells.
    let _ = write_messages(sources, diagnostics, style);
}

fn write_messages(
    sources: &Sources,
    diagnostics: &[Diagnostic],
    style: MessageStyle,
) -> io::Result<()> {
    let mut out = BufferedStandardStream::stderr(match style.color {
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Auto if io::stderr().is_terminal() => ColorChoice::Auto,
        _ => ColorChoice::Never,
    });
    let render = match style.message_format {
        MessageFormat::Short => render_short,
        MessageFormat::Json => render_json,
        MessageFormat::Human => {
            render_human(sources, &first_few(diagnostics), &mut out).map_err(io::Error::other)?;
            return out.flush();
        }
    };
    for diagnostic in diagnostics {
        out.write_all(render(sources, diagnostic).as_bytes())?;
    }
    out.flush()
}

fn first_few(diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut drawn = diagnostics.to_vec();
    if drawn.len() > MOST_DRAWN {
        drawn.sort_by_key(|diagnostic| diagnostic.severity);
        let more = drawn.split_off(MOST_DRAWN).len();
        let message = format!("{more} more messages; `--message-format short` shows them all");
        drawn.push(Diagnostic::warning(message));
    }
    drawn
}

/// Programs that read the other formats expect only diagnostics, so only people get a notice.
pub fn notice(text: &str, style: MessageStyle) {
    if matches!(style.message_format, MessageFormat::Human) {
        // With nowhere to write it, the work goes on.
        let _ = writeln!(io::stderr(), "{text}");
    }
}

/// Shows the events of long work: each message once, above a progress bar.
pub struct Console {
    style: MessageStyle,
    pub bar: ProgressBar,
    shown: Mutex<FxHashSet<String>>,
    failures: AtomicU64,
}

impl Console {
    pub fn new(style: MessageStyle) -> Self {
        Self {
            style,
            bar: ProgressBar::new(0),
            shown: Mutex::default(),
            failures: AtomicU64::new(0),
        }
    }

    pub fn start_bar(&self, template: &str, length: u64) {
        let style = ProgressStyle::with_template(template);
        self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        self.bar.set_length(length);
        self.bar.set_position(0);
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn start_stage(&self, stage: Stage) {
        const SEARCHES: &str = "{bar:30} {pos}/{len} searches, {elapsed}{msg}";
        match stage {
            Stage::FindingGraphs => {
                self.start_bar("{spinner} {human_pos} graphs found, {elapsed}", 0)
            }
            Stage::Searching => self.start_bar(SEARCHES, 0),
            Stage::Packing => self.start_bar("{spinner} {human_len} runs woven, {elapsed}", 0),
            Stage::WaitingForJob { searches } => self.start_bar(SEARCHES, searches),
            Stage::Judging => self.bar.finish_and_clear(),
        }
    }

    fn show_new(&self, sources: &Sources, diagnostics: Vec<Diagnostic>) {
        let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let mut new = Vec::new();
        for diagnostic in diagnostics {
            if shown.insert(render_short(sources, &diagnostic)) {
                new.push(diagnostic);
            }
        }
        if !new.is_empty() {
            self.bar.suspend(|| show(sources, &new, self.style));
        }
    }
}

impl Events for Console {
    fn send(&self, event: Event<'_>) {
        match event {
            Event::Messages { sources, diagnostics } => self.show_new(sources, diagnostics),
            Event::Notice(text) => self.bar.suspend(|| notice(&text, self.style)),
            Event::Stage(stage) => self.start_stage(stage),
            Event::GraphsFound(count) => self.bar.set_position(count),
            Event::SearchDue => self.bar.inc_length(1),
            Event::SearchDone(run) => {
                if run.outcome.verdict == Verdict::Fail {
                    let failures = self.failures.fetch_add(1, Relaxed) + 1;
                    self.bar.set_message(format!("; {failures} failed"));
                }
                self.bar.inc(1);
            }
            Event::JobProgress { queue, done } => {
                let tasks =
                    format!("; tasks: {} running, {} waiting", queue.running, queue.waiting);
                self.bar.set_message(tasks);
                self.bar.set_position(done);
            }
        }
    }
}
