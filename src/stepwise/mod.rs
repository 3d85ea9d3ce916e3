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
mod question;
mod search;
mod space;
mod system;
mod whole;

use blame::blame;
pub use blame::{Blame, Finding, FindingKind};
use invariant::Invariant;
use partial::{PartExplorer, Table};
pub use question::{Aim, Conclusion, Costs, Part, Question};
use space::{Action, Rules};
pub use space::{Answer, Verdict};
use system::System;
