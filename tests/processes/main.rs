//! Tests that signal, starve or talk to a running `weave`. They are kept apart from the heavy searches, which would
//! slow their answers.

#[path = "../support/mod.rs"]
mod support;

mod campaigns;
mod editing;
mod faults;
mod lifetimes;
mod lsp;
