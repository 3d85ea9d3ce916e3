//! How far one search has come, for whoever waits for it.

use std::sync::{Mutex, PoisonError};

use super::Figures;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Translating,
    Compiling,
    Searching,
    /// Only partial searches run.
    Hunting,
    Replaying,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub activity: Activity,
    /// These are the latest that pan has printed.
    pub figures: Option<Figures>,
    pub states_per_second: f64,
    /// So many partial searches have ended.
    pub hunts: u32,
}

/// A search writes it, and any thread may read it.
#[derive(Default)]
pub struct Gauge(Mutex<Progress>);

impl Gauge {
    pub fn read(&self) -> Progress {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub(super) fn start(&self, activity: Activity) {
        self.update(|progress| progress.activity = activity);
    }
}
