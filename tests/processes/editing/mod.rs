//! What the language server does beyond reading: checks, renames, and the protocol's rarer parts.

mod checks;
mod mistakes;
mod protocol;
mod rename;
