//! What has become of the variants of a check, for a terminal.

use super::failure::variant_name;
use crate::results::{Case, Fate, Judgement};
use crate::source::counted;

pub(super) fn is_caught_as_expected(case: &Case) -> bool {
    case.fate() == Some(Fate::Caught) && case.judgement() == Judgement::AsExpected
}

/// Each variant that `is_shown`, with its diff, and then the counts of all.
pub(super) fn fates(cases: &[Case], is_shown: impl Fn(&Case) -> bool) -> String {
    let mut text = String::new();
    for case in cases.iter().filter(|case| is_shown(case)) {
        let (Some(fate), Some(diff)) = (case.fate(), &case.diff) else { continue };
        let title = &case.title;
        text += &match fate {
            Fate::Caught => format!("\ncaught: {title}\n{diff}"),
            Fate::Survived => format!("\nsurvived: {title}\n{}{diff}", variant_name(case)),
            Fate::Undecided => format!("\nundecided: {title}\n{}{diff}", variant_name(case)),
            Fate::Accepted => {
                let [name, because] = [&case.variant_name, &case.because].map(|words| {
                    words.as_deref().unwrap_or_default().replace(char::is_control, " ")
                });
                format!("\naccepted: {title}\n  {name}, because {because}\n")
            }
        };
    }
    text + &counts(cases)
}

/// The score is the share of the variants that are caught, among those that are not accepted.
fn counts(cases: &[Case]) -> String {
    let fates = Vec::from_iter(cases.iter().filter_map(Case::fate));
    if fates.is_empty() {
        return String::new();
    }
    let count = |wanted| fates.iter().filter(|fate| **fate == wanted).count();
    let caught = count(Fate::Caught);
    let mut text = format!(
        "\n{}: {caught} caught, {} survived",
        counted(fates.len(), "variant"),
        count(Fate::Survived)
    );
    for (fate, word) in [(Fate::Accepted, "accepted"), (Fate::Undecided, "undecided")] {
        if count(fate) > 0 {
            text += &format!(", {} {word}", count(fate));
        }
    }
    text += "\n";
    // It is rounded down, so that only a whole success is 100%.
    if let Some(score) = (100 * caught).checked_div(fates.len() - count(Fate::Accepted)) {
        text += &format!("score: {score}%\n");
    }
    text
}
