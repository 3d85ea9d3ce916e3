use super::Judgement::{AsExpected, Error, Incomplete, Unexpected};
use super::{Case, Fate, Judgement, Run, join_families, judge, leave_to_merge};
use crate::aspect::Expectation;
use crate::spin::{Outcome, Reason, Verdict};

/// Each letter is a run: it passes, fails an assertion, deadlocks, is incomplete, or is in error.
fn case(expectation: Expectation, runs: &str) -> Case {
    let outcome = |letter| match letter {
        'p' => Outcome { verdict: Verdict::Pass, ..Outcome::default() },
        'a' => Outcome::new(Verdict::Fail, Reason::Assertion, "assertion violated (x==1)"),
        'd' => Outcome::new(Verdict::Fail, Reason::InvalidEnd, "invalid end state"),
        'i' => Outcome::new(Verdict::Incomplete, Reason::Timeout, ""),
        _ => Outcome::new(Verdict::Error, Reason::Spin, ""),
    };
    let mut case = Case::new(Default::default(), expectation);
    case.runs =
        runs.chars().map(|letter| Run { outcome: outcome(letter), ..Run::default() }).collect();
    case
}

fn failure(reason: Option<&str>, text: Option<&str>) -> Expectation {
    Expectation::Fail { reason: reason.map(str::to_owned), text: text.map(str::to_owned) }
}

fn judgements(expectation: Expectation, runs: &str) -> Vec<Judgement> {
    judge(&case(expectation, runs)).into_iter().map(|(_, judgement)| judgement).collect()
}

/// Cases that each expect a failure, with the number of their family.
fn families(cases: &[(Option<usize>, &str)]) -> Vec<Case> {
    let member =
        |(family, runs): &(_, &str)| Case { family: *family, ..case(failure(None, None), runs) };
    let mut cases = Vec::from_iter(cases.iter().map(member));
    join_families(&mut cases);
    cases
}

fn judgement_of_each(cases: &[Case]) -> Vec<Judgement> {
    cases.iter().map(Case::judgement).collect()
}

#[test]
fn only_a_pass_meets_the_usual_expectation() {
    assert_eq!(judgements(Expectation::Pass, "paie"), [AsExpected, Unexpected, Incomplete, Error]);
}

#[test]
fn a_case_without_runs_is_no_pass() {
    let empty = case(Expectation::Pass, "");
    assert_eq!(empty.judgement(), Error);
    assert!(!empty.passes());
}

#[test]
fn one_fitting_failure_meets_the_expectation_for_all_searches() {
    let assertion = || failure(Some("assertion"), None);
    assert_eq!(judgements(assertion(), "pad"), [AsExpected; 3]);
    assert_eq!(judgements(assertion(), "pd"), [Unexpected; 2]);
    assert_eq!(judgements(assertion(), "aie"), [AsExpected, Incomplete, Error]);
}

#[test]
fn an_incomplete_search_may_hide_the_expected_failure() {
    assert_eq!(judgements(failure(None, None), "pi"), [AsExpected, Incomplete]);
}

#[test]
fn an_expected_text_is_found_whatever_its_blanks() {
    assert_eq!(judgements(failure(None, Some("x == 1")), "a"), [AsExpected]);
    assert_eq!(judgements(failure(None, Some("x == 2")), "a"), [Unexpected]);
}

#[test]
fn a_failure_counts_for_its_own_family_alone() {
    let cases =
        families(&[(Some(0), "p"), (Some(0), "a"), (Some(1), "p"), (None, "a"), (None, "p")]);
    let expected = [AsExpected, AsExpected, Unexpected, AsExpected, Unexpected];
    assert_eq!(judgement_of_each(&cases), expected);
}

#[test]
fn a_shard_leaves_only_a_family_without_its_failure_to_the_merge() {
    let mut open = families(&[(Some(0), "p"), (None, "p")]);
    assert!(leave_to_merge(&mut open));
    assert_eq!(judgement_of_each(&open), [AsExpected, Unexpected]);
    assert!(!leave_to_merge(&mut families(&[(Some(0), "p"), (Some(0), "a"), (None, "p")])));
}

#[test]
fn a_variant_survives_only_if_each_search_passes() {
    let fate = |runs| Case { diff: Some(String::new()), ..case(Expectation::Pass, runs) }.fate();
    assert_eq!(fate("pp"), Some(Fate::Survived));
    assert_eq!(fate("ia"), Some(Fate::Caught));
    assert_eq!(fate("pi"), Some(Fate::Undecided));
    assert_eq!(fate("pe"), Some(Fate::Undecided));
    assert_eq!(case(Expectation::Pass, "p").fate(), None);
}
