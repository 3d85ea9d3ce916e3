//! An aspect-oriented weaver for Promela, the language of the Spin model checker.
//!
//! The product is the `weave` command. This library only starts it; `docs/architecture.md` tours
//! the modules.

mod aspect;
mod campaign;
mod cancel;
mod cli;
mod disk;
mod editor;
mod environment;
#[cfg(fuzzing)]
pub mod fuzzing;
mod graph;
mod inputs;
mod inspect;
mod lint;
mod lsp;
mod pointcut;
mod promela;
mod report;
mod results;
mod semantics;
mod simplify;
mod source;
mod spin;
mod stepwise;
mod suite;
mod supervisor;
mod survey;
mod temporary;
mod testcases;
mod trace;
mod tree;
mod vacuity;
mod weaving;
mod workers;

pub use cli::run;
