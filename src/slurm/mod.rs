//! Runs the searches of a check as a Slurm job array.
//!
//! SQLite is not safe on a shared file system, so tasks never open the database. They read woven models
//! from a folder beside it, the *spool*, and each writes its results into a file of its own there.

mod commands;
mod frames;
mod spool;
mod task;

pub use commands::{Queue, check_flags};
pub use spool::{Job, Spool};
pub use task::work;
