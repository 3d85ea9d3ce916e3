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
mod file;
mod folder;
mod graphs;
mod ids;
pub mod language;
pub mod manifest;
mod target;
mod value;
mod world;

use std::path::Path;

pub use cases::{Case, Cell, Request, sample};
pub use compose::Composed;
pub use defaults::without_overridden_defaults;
pub use emit::Frame;
pub use file::{DescriptionFile, each_case};
pub use folder::Folder;
pub use target::{Target, read_target};

pub fn is_description(path: &Path) -> bool {
    crate::source::has_extension(path, &["env"])
}
