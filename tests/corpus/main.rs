//! `weave` on other people's models. `.ci/run` shows how to run these.
//!
//! No test here asks for a score. A model that is left out is counted under the rule that leaves it
//! out, and any other exception is named with its reason.

#[path = "../support/mod.rs"]
mod support;

mod checking;
mod editing;
mod explaining;
mod models;
mod mutants;
mod projects;
mod traces;
mod weaving;
