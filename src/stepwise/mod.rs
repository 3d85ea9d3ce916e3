//! Checks an invariant of a system of rules part by part, and finds the rules that a failure may be blamed on.
//!
//! Spin explores one step of each process from all valuations of its variables (`partial`). Those steps are
//! cut down to the kept variables and joined (`compose`), and a path to a failure is confirmed on the uncut
//! ones (`search`). `docs/rules.md` says what may be concluded.

mod blame;
mod compose;
mod form;
mod harness;
mod invariant;
mod partial;
mod search;
mod space;
mod system;
mod whole;

pub use blame::{Blame, Finding, FindingKind, blame};
pub use invariant::Invariant;
pub use partial::{Explorer, Table};
pub use search::{Keeping, search};
pub use space::{Action, Answer, Rules, Verdict};
pub use system::System;
pub use whole::search_graph;
