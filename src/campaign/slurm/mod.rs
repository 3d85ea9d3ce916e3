//! Runs the searches of a check as a Slurm job array.
//!
//! SQLite is not safe on a shared file system, so tasks never open the database. They read woven models
//! from a folder beside it, the *spool*, and each writes its results into a file of its own there.

mod array;
mod cluster;
mod commands;
mod flags;
mod frames;
mod queue;
mod site;
mod spool;
mod submit;
mod task;

pub use cluster::{Cluster, JobStatus};
pub use flags::check_flags;
pub use queue::Queue;
pub use spool::{Job, Spool};
pub use submit::Submitted;
pub use task::work;
