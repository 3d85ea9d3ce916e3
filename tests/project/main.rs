//! The messages, the manual and the layers of the project.

#[path = "../support/mod.rs"]
mod support;

mod diagnostics;
mod layers;
mod manual;
