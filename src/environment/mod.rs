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
mod factor;
mod file;
mod folder;
mod given;
mod graphs;
mod ids;
pub mod language;
mod lists;
pub mod manifest;
mod stepper;
mod target;
mod value;
mod world;

use std::path::Path;

pub use cases::{Case, Cell, Request, sample};
pub use compose::Composed;
pub use defaults::without_overridden_defaults;
pub use emit::Frame;
pub use factor::Factor;
pub use file::{DescriptionFile, each_case};
pub use folder::Folder;
pub use given::read_description;
pub use target::{Target, read_target};

pub fn is_description(path: &Path) -> bool {
    crate::source::has_extension(path, &["env"])
}
