//! Files, positions in them, and the one diagnostic type.

mod diagnostic;
mod files;
pub mod limits;
mod loader;
mod render;
pub mod width;
mod words;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, nearest};
pub use files::{Derivation, File, Position, Sources, Span, line_starts};
pub use loader::{Loader, NoFiles, has_extension};
pub use render::{render_human, render_json, render_short};
pub use words::counted;
