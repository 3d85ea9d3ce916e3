//! Turns Ctrl-C and SIGTERM into a cancelled token.

use crate::cancel::Cancel;
use crate::source::Diagnostic;

/// A process can call this only once.
pub fn listen(cancel: &Cancel) -> Result<(), Diagnostic> {
    let cancel = cancel.clone();
    ctrlc::set_handler(move || cancel.cancel())
        .map_err(|error| Diagnostic::error(error.to_string()))
}
