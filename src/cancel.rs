//! The token by which a front end tells long work to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::source::Diagnostic;

/// All clones of a token share one flag. Work that is handed a token looks at it several times a
/// second, ends its child processes, and stores no result that the stop may have cut short.
#[derive(Clone, Default)]
pub struct Cancel {
    is_cancelled: Arc<AtomicBool>,
}

impl Cancel {
    /// Any thread may call this, and it cannot be undone.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Lets a loop end by `?` once the token is cancelled.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_cancelled() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
    }
}
