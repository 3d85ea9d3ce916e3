//! Tells from pan's figures that memory will run out, so that a search steps down before it does.

use super::Figures;
use super::strategy::Storage;

/// From this share of the memory on, a search that still goes deeper is taken not to fit.
const NEARLY_FULL: f64 = 0.7;
/// The states of a search tell their size once they have taken this share of the memory.
const TELLING_SHARE: f64 = 0.1;
/// Collapsing has to make room for this many times as many states to be worth a whole search.
const LEAST_GAIN: f64 = 1.3;

pub(super) struct Forecast {
    storage: Storage,
    memory_mb: f64,
    /// pan's figures so far, in order.
    history: Vec<Figures>,
}

impl Forecast {
    pub fn new(storage: Storage, memory_mb: u64) -> Self {
        Self { storage, memory_mb: memory_mb as f64, history: Vec::new() }
    }

    /// Takes pan's latest figures, and tells whether smaller storage should be tried now.
    pub fn calls_for_less(&mut self, now: Figures) -> bool {
        self.history.push(now);
        let telling = now.memory_mb - TELLING_SHARE * self.memory_mb;
        let older = self.history.partition_point(|figures| figures.memory_mb <= telling);
        let Some(earlier) = self.history[..older].last() else { return false };
        // The stack of a depth-first search shrinks long before that search ends.
        let goes_deeper = now.depth > earlier.depth + earlier.depth / 20;
        let is_doomed = goes_deeper && now.memory_mb > NEARLY_FULL * self.memory_mb;
        match self.storage {
            Storage::Whole => is_doomed,
            Storage::Collapsed { whole_states } => {
                let states_per_mb = now.states.saturating_sub(earlier.states) as f64
                    / (now.memory_mb - earlier.memory_mb);
                let room = now.states as f64 + states_per_mb * (self.memory_mb - now.memory_mb);
                is_doomed || room < LEAST_GAIN * whole_states as f64
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Figures, Forecast, Storage};

    /// The share of 1,000 MB at which a search with 1,000 states in each MB is stopped.
    fn stop(storage: Storage, depth_at: impl Fn(u64) -> u64) -> Option<u64> {
        let mut forecast = Forecast::new(storage, 1000);
        (1..100).find(|&percent| {
            forecast.calls_for_less(Figures {
                states: percent * 10_000,
                depth: depth_at(percent),
                memory_mb: percent as f64 * 10.0,
                ..Figures::default()
            })
        })
    }

    #[test]
    fn only_a_search_that_still_goes_deeper_is_stopped_before_the_memory_is_full() {
        assert_eq!(stop(Storage::Whole, |percent| percent * 1000), Some(71));
        assert_eq!(stop(Storage::Whole, |percent| percent.min(40) * 1000), None);
        assert_eq!(stop(Storage::Automaton(60), |percent| percent * 1000), None);
    }

    #[test]
    fn collapsing_is_given_up_soon_if_it_gains_little() {
        assert_eq!(stop(Storage::Collapsed { whole_states: 900_000 }, |_| 9), Some(11));
        assert_eq!(stop(Storage::Collapsed { whole_states: 300_000 }, |_| 9), None);
    }
}
