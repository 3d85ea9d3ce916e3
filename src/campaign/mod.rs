//! Checks a suite: weaves its models, runs the searches that each needs, and judges their verdicts.
//!
//! [`run`] is the way in, and `run.rs` reads as the list of steps. In their order, they are:
//!
//! - `matrix` and `models` multiply the suite out into combinations of a model, a goal and swept values;
//! - `agenda` enters those into the database, and orders the ones of this shard;
//! - `dispatch` weaves each with `preparation`, which asks `searches` and `corrections` what to search;
//! - `runner` does the searches here, or `slurm` on a cluster;
//! - `conclusion` judges what the database then has.

mod agenda;
mod balance;
#[cfg(test)]
mod balance_tests;
mod conclusion;
mod corrections;
mod dispatch;
mod events;
mod family;
mod macros;
mod matrix;
mod merge;
mod models;
pub mod plain;
mod preparation;
mod reachable;
mod remarks;
mod run;
mod runner;
mod searches;
pub mod slurm;
mod subject;
#[cfg(test)]
mod tests;
mod variants;
mod watch;

pub use events::{Event, Events, Stage};
pub use merge::merge;
pub use run::{Ending, run};
use runner::{Runner, Task};
use searches::searches;
use subject::Subject;
pub use watch::Running;
