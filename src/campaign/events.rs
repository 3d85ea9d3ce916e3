//! What a campaign tells its front end while it runs.

use super::Running;
use super::slurm::Queue;
use crate::results::Run;
use crate::source::{Diagnostic, Sources};

pub enum Event<'a> {
    /// These are errors and warnings with positions in `sources`. Many weaves may give the same one.
    Messages {
        sources: &'a Sources,
        diagnostics: Vec<Diagnostic>,
    },
    /// This is a sentence about a Slurm job, for a person who waits.
    Notice(String),
    Stage(Stage),
    /// So many graphs of a description are found so far.
    GraphsFound(u64),
    /// A model is woven for one more search.
    SearchDue,
    /// These searches run on this machine, the oldest first. It comes once a second.
    Running(&'a [Running]),
    /// A search on this machine has ended.
    SearchDone(&'a Run),
    /// Slurm has these tasks left, and so many searches have a result.
    JobProgress {
        queue: Queue,
        done: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    FindingGraphs,
    Searching,
    /// Models are woven for a Slurm job.
    Packing,
    WaitingForJob {
        searches: u64,
    },
    /// No search runs any more.
    Judging,
}

/// Workers send events too, from their own threads.
pub trait Events: Sync {
    fn send(&self, event: Event<'_>);

    fn messages(&self, sources: &Sources, diagnostics: Vec<Diagnostic>) {
        if !diagnostics.is_empty() {
            self.send(Event::Messages { sources, diagnostics });
        }
    }

    /// Sends a message that has no position.
    fn message(&self, diagnostic: Diagnostic) {
        self.messages(&Sources::default(), vec![diagnostic]);
    }
}
