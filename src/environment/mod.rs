//! From one description of a model's callers to a small closed model for each configuration.
//!
//! [`language`] reads the description, `world` gives its constants values, `graphs` enumerates the
//! configurations, without isomorphic ones if `ids` allows that, `compose` runs the machines of each,
//! and `emit` writes that as Promela.

mod cases;
mod compose;
mod coverage;
mod defaults;
mod emit;
mod evaluate;
mod graphs;
mod ids;
pub mod language;
pub mod manifest;
mod target;
mod value;
mod world;

use std::path::Path;

pub use cases::{Case, Cell, Request, cells, each_batch, sample};
pub use compose::Composed;
pub use coverage::Coverage;
pub use defaults::without_overridden_defaults;
pub use emit::{Frame, HEADER};
pub use target::{Target, read_target};

pub fn is_description(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("env"))
}
