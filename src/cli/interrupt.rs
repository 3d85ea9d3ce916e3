//! Turns Ctrl-C and SIGTERM into a cancelled token.

use std::sync::LazyLock;

use crate::cancel::Cancel;
use crate::source::Diagnostic;

pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);

/// A process can call this only once.
pub fn listen(cancel: &Cancel) -> Result<(), Diagnostic> {
    let cancel = cancel.clone();
    ctrlc::set_handler(move || cancel.cancel())
        .map_err(|error| Diagnostic::error(error.to_string()))
}
