//! Gives a command that may take long its supervisor, and the exit status for being stopped.

use super::{Status, status_of};
use crate::source::Diagnostic;
use crate::supervisor::Supervisor;
use crate::temporary;

pub fn supervised(command: impl FnOnce(&Supervisor) -> Status) -> Status {
    let supervisor = match Supervisor::start(|stop| Status::from(stop) as u8) {
        Ok(supervisor) => supervisor,
        Err(error) => return status_of(Err(Diagnostic::error(error.to_string()))),
    };
    let status = temporary::while_clearing_scratch(|| command(&supervisor));
    supervisor.finish().map_or(status, Status::from)
}
