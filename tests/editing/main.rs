//! What the language server does beyond reading: checks, renames, and the protocol's rarer parts.

#[path = "../support/mod.rs"]
mod support;

mod checks;
mod mistakes;
mod protocol;
mod rename;
