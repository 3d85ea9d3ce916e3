//! The token by which a front end tells long work to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::source::Diagnostic;

/// All clones of a token share one flag. Work that is handed a token looks at it several times a
/// second, ends its child processes, and stores no result that the stop may have cut short.
#[derive(Clone, Default)]
pub struct Cancel {
    is_cancelled: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// Any thread may call this, and it cannot be undone.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
            || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    /// A token for a part of the work. It is cancelled with this one, or by itself.
    pub fn child(&self) -> Self {
        Self { is_cancelled: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    /// Waits until `time`, and tells whether it has come without a cancelling.
    pub fn sleep_until(&self, time: Instant) -> bool {
        const NOTICE_WITHIN: Duration = Duration::from_millis(10);
        while !self.is_cancelled() {
            let left = time.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return true;
            }
            std::thread::sleep(left.min(NOTICE_WITHIN));
        }
        false
    }

    /// Lets a loop end by `?` once the token is cancelled.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_cancelled() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
    }
}
