//! Reading models and aspects, and weaving them.

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod cli;
mod harmless;
mod language;
mod library;
mod mistakes;
mod operands;
mod placements;
mod pointcuts;
mod promela;
mod properties;
mod settings;
