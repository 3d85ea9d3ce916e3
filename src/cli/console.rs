//! Draws messages and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

use super::args::{MessageFormat, MessageStyle};
use crate::campaign::{Event, Events, Running, Stage};
use crate::report;
use crate::source::{Diagnostic, Sources, render_human, render_json, render_short};
use crate::spin::Verdict;

/// More messages than this are counted, not drawn.
const MOST_DRAWN: usize = 50;
/// Of the searches that run, so many get a line.
const MOST_RUNNING: usize = 4;
/// A log gets its first line about a search after this time. The pauses then double, up to the second.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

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
    /// A log gets its next lines about the searches that run at this time.
    next_log: Mutex<Duration>,
}

impl Console {
    pub fn new(style: MessageStyle) -> Self {
        Self {
            style,
            bar: ProgressBar::new(0),
            shown: Mutex::default(),
            failures: AtomicU64::new(0),
            next_log: Mutex::new(FIRST_PAUSE),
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
        const SEARCHES: &str = "{bar:30} {pos}/{len} searches, {elapsed}{msg}{prefix}";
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

    fn show_running(&self, searches: &[Running]) {
        let line = |search: &Running| {
            format!(
                "{}: {} s, {}",
                search.title,
                search.time.as_secs(),
                report::progress(&search.progress)
            )
        };
        if !self.bar.is_hidden() {
            let lines = searches.iter().take(MOST_RUNNING).map(line);
            return self
                .bar
                .set_prefix(String::from_iter(lines.flat_map(|line| ["\n".into(), line])));
        }
        let long = Vec::from_iter(
            searches.iter().take(MOST_RUNNING).filter(|search| search.time >= FIRST_PAUSE),
        );
        let mut next_log = self.next_log.lock().unwrap_or_else(PoisonError::into_inner);
        let now = self.bar.elapsed();
        if !long.is_empty() && now >= *next_log {
            *next_log = now + now.min(LONGEST_PAUSE);
            long.into_iter().for_each(|search| notice(&line(search), self.style));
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
            Event::Running(searches) => self.show_running(searches),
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
