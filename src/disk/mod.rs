//! The files that a command reads and writes. No output replaces an input.

mod inputs;
mod outputs;
mod snapshot;

pub use inputs::{Disk, start_of};
pub use outputs::{Outputs, print};
pub use snapshot::Snapshot;
