//! Checks an invariant of a system of rules part by part, and finds the rules that a failure may be blamed on.
//!
//! Spin explores one step of each process from all valuations of its variables (`partial`). Those steps are
//! cut down to the kept variables and joined (`compose`), and a path to a failure is confirmed on the uncut
//! ones (`search`). Where that cannot be done or costs more, the `whole` graph is searched instead.
//! `docs/rules.md` says what may be concluded.

mod blame;
mod compose;
mod form;
mod game;
mod harness;
mod invariant;
mod partial;
mod question;
mod queue;
mod removal;
mod rules;
mod search;
mod space;
mod start;
mod system;
mod whole;

pub use blame::{Blame, Finding, FindingKind};
use invariant::Invariant;
use partial::{PartExplorer, Table};
pub use question::{Aim, Conclusion, Costs, Part, Question};
pub use removal::Removal;
pub use rules::Rule;
use rules::Rules;
use space::Action;
pub use space::{Answer, Verdict};
use system::System;
