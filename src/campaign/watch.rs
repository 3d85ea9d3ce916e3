//! Tells the front end each second how far the running searches have come.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Event, Events};
use crate::spin::{Gauge, Progress};

const EVERY: Duration = Duration::from_secs(1);

/// A search that has not ended yet.
pub struct Running {
    /// This names its case and its search.
    pub title: String,
    /// It has run this long, to the nearest second.
    pub time: Duration,
    pub progress: Progress,
}

struct Watched {
    title: String,
    start: Instant,
    gauge: Arc<Gauge>,
}

/// It has the search of each worker, by the worker's number.
#[derive(Default)]
pub(super) struct Watchlist(Mutex<BTreeMap<usize, Watched>>);

impl Watchlist {
    fn searches(&self) -> MutexGuard<'_, BTreeMap<usize, Watched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Watches the gauge of `search` while that runs.
    pub fn watching<T>(&self, worker: usize, title: String, search: impl FnOnce(&Gauge) -> T) -> T {
        let gauge = Arc::<Gauge>::default();
        self.searches()
            .insert(worker, Watched { title, start: Instant::now(), gauge: gauge.clone() });
        let result = search(&gauge);
        self.searches().remove(&worker);
        result
    }

    /// Sends the events, until the last sender of `end` is dropped.
    pub fn report(&self, events: &dyn Events, end: &Receiver<()>) {
        while end.recv_timeout(EVERY) == Err(RecvTimeoutError::Timeout) {
            let running = |watched: &Watched| Running {
                title: watched.title.clone(),
                time: Duration::from_secs(watched.start.elapsed().as_secs_f64().round() as u64),
                progress: watched.gauge.read(),
            };
            let mut searches = Vec::from_iter(self.searches().values().map(running));
            searches.sort_by_key(|search| std::cmp::Reverse(search.time));
            events.send(Event::Running(&searches));
        }
    }
}
