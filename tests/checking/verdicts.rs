//! The cases in `tests/verdicts`, each a shell line with the result that it must have.
//!
//! A case has `files`, and `run`, in which `weave` is the program. Its exit status must be one of
//! `status`. What it prints must match each pattern of `says` and none of `never`. With `or_warns`, a
//! status of 0 with a warning will also do. `why` gives the reason for the right answer.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{Folder, WEAVE, check_all, require};
use regex::Regex;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    why: String,
    run: String,
    status: Vec<i32>,
    #[serde(default)]
    or_warns: bool,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
    files: BTreeMap<String, String>,
}

fn check(name: &str, case: &Case) -> Result<(), String> {
    let folder = Folder::new();
    for (file, text) in &case.files {
        folder.write(file, text);
    }
    let programs = Path::new(WEAVE).parent().unwrap().to_str().unwrap();
    let script = format!("PATH=\"$0:$PATH\"; exec 2>&1; {}", case.run);
    let run = folder.run("sh", &["-c", &script, programs]);
    let status = run.status.unwrap();
    let has_warned = case.or_warns && status == 0 && run.stdout.contains("warning");
    let is_printed = |pattern: &String| Regex::new(pattern).unwrap().is_match(&run.stdout);
    let is_right = case.status.contains(&status)
        && case.says.iter().all(is_printed)
        && !case.never.iter().any(is_printed);
    require(is_right || has_warned, || {
        format!("{name} ({}): status {status}\n{}", case.why, run.stdout)
    })
}

fn check_file(text: &str) {
    let cases: BTreeMap<String, Case> = toml::from_str(text).unwrap();
    check_all(&Vec::from_iter(cases), |(name, case)| check(name, case));
}

#[test]
fn no_trap_gives_a_wrong_verdict() {
    check_file(include_str!("../verdicts/traps.toml"));
}

#[test]
fn spins_optimisations_lose_no_failure() {
    check_file(include_str!("../verdicts/optimisations.toml"));
}

#[test]
fn each_check_of_a_goal_gets_a_search() {
    check_file(include_str!("../verdicts/searches.toml"));
}

#[test]
fn a_fault_of_the_model_has_its_line_and_steps() {
    check_file(include_str!("../verdicts/runtime.toml"));
}

#[test]
fn a_counterexample_shows_what_happened() {
    check_file(include_str!("../verdicts/traces.toml"));
}

#[test]
fn a_failure_is_explained_and_can_be_looked_through() {
    check_file(include_str!("../verdicts/explaining.toml"));
}

#[test]
fn a_simplification_loses_no_failure() {
    check_file(include_str!("../verdicts/simplify.toml"));
}

#[test]
fn a_pass_says_what_it_covered() {
    check_file(include_str!("../verdicts/vacuity.toml"));
}

#[test]
fn goals_can_reach_assume_and_use_patterns() {
    check_file(include_str!("../verdicts/goals.toml"));
}

#[test]
fn goals_can_switch_macros_and_advise_calls_clauses_and_options() {
    check_file(include_str!("../verdicts/aspects.toml"));
}

#[test]
fn mutants_are_caught_counted_and_accepted() {
    check_file(include_str!("../verdicts/mutation.toml"));
}

#[test]
fn a_suite_checks_each_cell_with_its_own_settings() {
    check_file(include_str!("../verdicts/suites.toml"));
}

#[test]
#[cfg_attr(not(feature = "thorough"), ignore = "it is slow; set WEAVE_THOROUGH")]
fn large_searches_end_with_a_verdict_or_a_hint() {
    check_file(include_str!("../verdicts/large.toml"));
}

#[test]
fn a_mistake_is_told_at_its_place_and_nothing_else_is_refused() {
    check_file(include_str!("../verdicts/mistakes.toml"));
}
