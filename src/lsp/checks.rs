//! The checks that the user has started from the editor, and their results while those hold.
//!
//! Nothing here starts a check by itself, as embedded C is a program. The request that starts one is answered
//! when it ends.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;

use gen_lsp_types::CodeLens;
use lsp_server::{ErrorCode, Notification, RequestId, Response};
use serde_json::{Value, json};

use super::advice::command;
use super::check_run::{self, Report};
use super::check_suite::Order;
use super::documents::{BufferLoader, Documents, Stamp};
use super::open_document::OpenDocument;
use super::progress::Progress;
use super::suites;
use super::transport::{Incoming, send};
use crate::cancel::Cancel;
use crate::disk::Snapshot;
use crate::editor::{Analysis, Checkable};
use crate::report::Tone;
use crate::source::{Diagnostic, Loader, limits};
use crate::workers::STACK_BYTES;

pub const CHECK: &str = "weave.check";
pub const CANCEL_CHECK: &str = "weave.cancelCheck";

/// A document, and what is checked in it.
pub type Key = (PathBuf, Checkable);

struct Running {
    request: RequestId,
    token: Option<Value>,
    cancel: Cancel,
    /// The editor has cancelled the request itself, and so expects an error.
    is_withdrawn: bool,
    snapshot: Arc<Snapshot>,
    suite: Option<PathBuf>,
    thread: JoinHandle<()>,
}

/// The text that a file had in a check.
struct CheckedText {
    text: Vec<u8>,
    /// The state of the file when it was last compared with this, and whether the two were the same.
    compared: Option<(Stamp, bool)>,
}

pub struct Finished {
    outcome: String,
    /// It has only the texts that the marks are in.
    pub analysis: Analysis,
    pub marks: Vec<(Tone, Diagnostic)>,
    texts: BTreeMap<PathBuf, CheckedText>,
    /// The checked file, and the suite that was nearest to it.
    suite: (PathBuf, Option<PathBuf>),
    is_stale: bool,
}

#[derive(Default)]
pub struct Checks {
    running: BTreeMap<Key, Running>,
    finished: BTreeMap<Key, Finished>,
}

impl Checks {
    /// The error says why it has not started.
    pub fn start(
        &mut self,
        order: Order,
        request: RequestId,
        token: Option<Value>,
        ended: Sender<Incoming>,
    ) -> Result<(), String> {
        let key = (order.document.clone(), order.checkable.clone());
        let (cancel, snapshot) = (Cancel::default(), order.snapshot.clone());
        let progress = Progress::begin(token.clone(), &format!("Checking {}", name(&key)));
        let document = key.0.clone();
        let (own_key, own_cancel) = (key.clone(), cancel.clone());
        let work = move || {
            // A panic is on standard error, which editors keep as the server's log.
            let report =
                catch_unwind(AssertUnwindSafe(|| check_run::run(&order, &progress, &own_cancel)));
            drop(progress);
            // Without a server to take it, the report is of no use.
            let _ = ended.send(Incoming::Checked(own_key, report.ok().flatten().map(Box::new)));
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        let thread = thread.map_err(|error| format!("cannot start the check: {error}"))?;
        self.finished.remove(&key);
        self.running.insert(
            key,
            Running {
                request,
                token,
                cancel,
                is_withdrawn: false,
                snapshot,
                suite: suites::nearest(&document),
                thread,
            },
        );
        Ok(())
    }

    pub fn is_running(&self, key: &Key) -> bool {
        self.running.contains_key(key)
    }

    /// Cancels the check with this key, or all of them if it does not run.
    pub fn cancel(&self, key: &Key) {
        match self.running.get(key) {
            Some(running) => running.cancel.cancel(),
            None => self.running.values().for_each(|running| running.cancel.cancel()),
        }
    }

    pub fn cancel_progress(&self, token: &Value) {
        let own = self.running.values().filter(|running| running.token.as_ref() == Some(token));
        own.for_each(|running| running.cancel.cancel());
    }

    pub fn withdraw(&mut self, request: &Value) {
        for running in
            self.running.values_mut().filter(|running| json!(running.request) == *request)
        {
            running.is_withdrawn = true;
            running.cancel.cancel();
        }
    }

    /// Waits until no child process is left, and answers each request.
    pub fn end_all(&mut self) {
        self.running.values().for_each(|running| running.cancel.cancel());
        for running in std::mem::take(&mut self.running).into_values() {
            let _ = running.thread.join();
            send(Response::new_ok(running.request, Value::Null));
        }
    }

    /// Keeps the report, and gives the answer that is due once its marks are published.
    pub fn finish(
        &mut self,
        key: Key,
        report: Option<Box<Report>>,
        documents: &Documents,
    ) -> Option<Response> {
        let running = self.running.remove(&key)?;
        let Some(report) = report else {
            return Some(match (running.is_withdrawn, running.cancel.is_cancelled()) {
                (true, _) => Response::new_err(
                    running.request,
                    ErrorCode::RequestCanceled as i32,
                    "cancelled".into(),
                ),
                (_, true) => Response::new_ok(running.request, Value::Null),
                _ => Response::new_err(
                    running.request,
                    ErrorCode::InternalError as i32,
                    "see the log".into(),
                ),
            });
        };
        let Report { outcome, is_as_expected, marks, sources, runs } = *report;
        let texts = std::mem::take(&mut *running.snapshot.texts());
        let mut finished = Finished {
            outcome,
            analysis: Analysis::of_sources(sources),
            marks,
            texts: texts
                .into_iter()
                .map(|(path, text)| (path, CheckedText { text, compared: None }))
                .collect(),
            suite: (key.0.clone(), running.suite),
            is_stale: false,
        };
        finished.compare(documents);

        const WARNING: u8 = 2;
        const INFORMATION: u8 = 3;
        let since = if finished.is_stale { ", but a file has changed since" } else { "" };
        let message = format!("{}: {}{since}", name(&key), finished.outcome);
        let kind = if is_as_expected && !finished.is_stale { INFORMATION } else { WARNING };
        send(Notification::new(
            "window/showMessage".into(),
            json!({ "type": kind, "message": message }),
        ));
        self.finished.insert(key, finished);
        Some(Response::new_ok(running.request, runs))
    }

    /// Tells whether any result has gone stale, or holds again as an edit was undone.
    pub fn refresh(&mut self, documents: &Documents) -> bool {
        let mut has_changed = false;
        for finished in self.finished.values_mut() {
            let was_stale = finished.is_stale;
            finished.compare(documents);
            has_changed |= was_stale != finished.is_stale;
        }
        has_changed
    }

    /// The results were found under other settings.
    pub fn forget(&mut self) {
        self.running.values().for_each(|running| running.cancel.cancel());
        self.finished.clear();
    }

    /// The results that hold for the files as they are.
    pub fn fresh(&self) -> impl Iterator<Item = &Finished> {
        self.finished.values().filter(|finished| !finished.is_stale)
    }

    pub fn lenses(&self, document: &OpenDocument<'_>) -> Vec<CodeLens> {
        let lens = |(checkable, span)| {
            let key = (document.path.clone(), checkable);
            let (name, title) = match self.finished.get(&key) {
                _ if self.is_running(&key) => (CANCEL_CHECK, "Checking… (cancel)".to_owned()),
                Some(finished) if finished.is_stale => (CHECK, "Check again (stale)".to_owned()),
                Some(finished) => (CHECK, format!("Check again ({})", finished.outcome)),
                None if matches!(key.1, Checkable::Claim(_)) => {
                    (CHECK, "Check this claim".to_owned())
                }
                None => (CHECK, "Check".to_owned()),
            };
            let range = document.locator.first_line(span);
            CodeLens {
                range,
                command: Some(command(name, title, document, range.start)),
                data: None,
            }
        };
        document
            .analysis
            .checkables(document.buffer.language, document.file)
            .into_iter()
            .map(lens)
            .collect()
    }
}

impl Finished {
    /// Texts are compared, as opening or saving a file changes its state and not what it says.
    fn compare(&mut self, documents: &Documents) {
        self.is_stale = suites::nearest(&self.suite.0) != self.suite.1;
        for (path, CheckedText { text, compared }) in &mut self.texts {
            let stamp = documents.stamp(&documents.name_of(path));
            let is_same = match compared {
                Some((known, is_same)) if *known == stamp => *is_same,
                _ => BufferLoader::new(documents)
                    .read(path, limits::XML_BYTES)
                    .is_ok_and(|now| is_same_text(&now, text)),
            };
            *compared = Some((stamp, is_same));
            self.is_stale |= !is_same;
        }
    }
}

/// An editor leaves the byte order mark out of a buffer, and may have other line breaks than the file.
fn is_same_text(left: &[u8], right: &[u8]) -> bool {
    let [left, right] = [left, right].map(String::from_utf8_lossy);
    let [left, right] = [&left, &right].map(|text| text.trim_start_matches('\u{feff}').lines());
    left.eq(right)
}

fn name((document, checkable): &Key) -> String {
    let file = document.file_name().unwrap_or_default().display();
    match checkable {
        Checkable::File => file.to_string(),
        Checkable::Claim(number) => format!("claim {} of {file}", number + 1),
        Checkable::Entry(name) => name.clone(),
    }
}
