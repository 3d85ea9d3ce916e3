//! The verdicts and counterexamples of `weave check`, with plain Spin as the judge.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod checking_aspects;
mod compilers;
mod explaining;
mod faults_add_runs;
mod flags;
mod invariants;
mod optimisations;
mod simplify;
mod traces;
mod vacuity;
mod verdicts;
