//! Runs one check on a thread of its own, tells the editor of its progress, and makes a report of it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::check_suite::Order;
use super::progress::Progress;
use crate::campaign::{self, Ending, Event, Events};
use crate::cancel::Cancel;
use crate::disk::Disk;
use crate::report::{self, Tone};
use crate::results::{Judgement, Places, Results};
use crate::source::{Diagnostic, Diagnostics, Sources};

pub struct Report {
    /// A few words, such as `pass`.
    pub outcome: String,
    pub is_as_expected: bool,
    /// Each has a place in `sources`.
    pub marks: Vec<(Tone, Diagnostic)>,
    pub sources: Sources,
    /// The runs, as `weave check --json` has them.
    pub runs: Value,
}

/// A message whose labels are ranges in files, as the texts of its weave are gone by the end of the check.
struct Message {
    diagnostic: Diagnostic,
    places: Vec<(PathBuf, Range<usize>)>,
}

struct Listener<'a> {
    progress: &'a Progress,
    messages: Mutex<Vec<Message>>,
    due: AtomicUsize,
    done: AtomicUsize,
}

impl Listener<'_> {
    fn show_progress(&self, detail: &str) {
        let (done, due) = (self.done.load(Relaxed), self.due.load(Relaxed));
        self.progress.report(&format!("{done}/{due} searches{detail}"));
    }
}

impl Events for Listener<'_> {
    fn send(&self, event: Event<'_>) {
        match event {
            Event::Messages { sources, diagnostics } => {
                let mut messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
                for diagnostic in diagnostics.into_iter().map(|own| own.made_visible(sources)) {
                    let spans = diagnostic.labels.iter().map(|(span, _)| *span);
                    let places = spans
                        .map(|span| {
                            (sources.file(span).path.clone(), sources.file(span).local(span))
                        })
                        .collect();
                    messages.push(Message { diagnostic, places });
                }
            }
            Event::SearchDue => drop(self.due.fetch_add(1, Relaxed)),
            Event::SearchDone(_) => {
                self.done.fetch_add(1, Relaxed);
                self.show_progress("");
            }
            Event::Running([oldest, ..]) => {
                self.show_progress(&format!(", {}", report::progress(&oldest.progress)))
            }
            _ => {}
        }
    }
}

/// Gives no report if the check is cancelled.
pub fn run(order: &Order, progress: &Progress, cancel: &Cancel) -> Option<Report> {
    yield_to_editor();
    let listener = Listener {
        progress,
        messages: Mutex::default(),
        due: AtomicUsize::new(0),
        done: AtomicUsize::new(0),
    };
    let results = results(order, &listener, cancel);
    if cancel.is_cancelled() {
        return None;
    }

    let sources = Sources::default();
    let places = Places::new(&sources, &Disk::of(Some(order.snapshot.clone())));
    let mut marks = Vec::new();
    for message in listener.messages.into_inner().unwrap_or_else(PoisonError::into_inner) {
        marks.push((Tone::Plain, message.placed(&places)));
    }
    match results.as_deref().map(|results| report::marks(results, &places)) {
        Some(Ok(own)) => marks.extend(own),
        Some(Err(error)) => marks.push((Tone::Plain, error)),
        None => {}
    }
    if results.as_ref().is_some_and(|results| results.cases.iter().all(|case| case.runs.is_empty()))
    {
        marks.push((Tone::Plain, Diagnostic::error("no search of this goal checks this claim")));
    }
    let start = places.file(&order.document).map(|file| file.span(order.bytes.clone()));
    for (_, mark) in marks.iter_mut().filter(|(_, mark)| mark.labels.is_empty()) {
        mark.labels.extend(start.map(|span| (span, String::new())));
    }
    drop(places);

    let lines =
        results.as_ref().map(|results| report::json_lines(&results.cases)).unwrap_or_default();
    Some(Report {
        outcome: results.as_deref().map_or("error".into(), report::outcome),
        is_as_expected: results.is_some_and(|results| results.judgement == Judgement::AsExpected),
        marks,
        sources,
        runs: lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).collect(),
    })
}

fn results(order: &Order, listener: &Listener<'_>, cancel: &Cancel) -> Option<Box<Results>> {
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::default();
    let suite = order.suite(&sources, &mut diagnostics);
    listener.messages(&sources, diagnostics.list().to_vec());
    match campaign::run(&suite?, listener, cancel) {
        Ok(Ending::Judged(results)) => Some(results),
        Ok(Ending::NotStarted | Ending::Detached { .. }) => None,
        Err(error) => {
            listener.message(error);
            None
        }
    }
}

impl Message {
    /// A label in the library or in a generated text is left out.
    fn placed(self, places: &Places<'_>) -> Diagnostic {
        let Self { mut diagnostic, places: ranges } = self;
        let place = |((_, text), (path, range)): ((_, String), (PathBuf, Range<usize>))| {
            let file = places.file(&path).filter(|file| range.end <= file.bytes.len())?;
            Some((file.span(range), text))
        };
        diagnostic.labels = std::mem::take(&mut diagnostic.labels)
            .into_iter()
            .zip(ranges)
            .filter_map(place)
            .collect();
        diagnostic
    }
}

/// On Linux a priority belongs to one thread, and passes to the threads and programs that it starts.
/// Elsewhere it would slow the whole server down.
fn yield_to_editor() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
