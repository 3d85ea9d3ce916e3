//! What a search is to find out besides its verdict, and what it has found. All lines are those of the listing.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Questions {
    /// Whether pan is to note which statements run, and which assignments lose bits.
    pub records: bool,
    /// Of each of these groups of lines, it matters whether any runs.
    pub groups: Vec<Vec<u32>>,
    /// Whether that matters of each line, even if the search fails.
    pub wants_coverage: bool,
    /// Of each of these, it matters whether it holds in place of the formula of the search.
    pub alternatives: Vec<Alternative>,
    /// Whether further searches are to run even if they are not cheap.
    pub is_thorough: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alternative {
    pub formula: String,
    /// If it holds, so many of those that follow it are of no interest.
    pub settles: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answers {
    pub execution: Option<Execution>,
    /// This has an entry for each alternative.
    pub alternatives: Vec<Standing>,
}

/// What is known of an alternative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Holds,
    Fails,
    /// One before it holds, and has settled it.
    Settled,
    Undecided,
}

/// What the statements have done in one whole search.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Execution {
    /// A search under a claim follows only the runs that may violate it.
    pub has_all_runs: bool,
    /// The statements on these lines have not run. They are in order. In doubt, a line is not among them.
    pub idle_lines: Vec<u32>,
    /// Each line whose assignment has lost bits is here, with the first value that did not fit.
    pub lost_bits: Vec<(u32, i32)>,
}

impl Execution {
    pub fn is_idle(&self, lines: &[u32]) -> bool {
        lines.iter().all(|line| self.idle_lines.binary_search(line).is_ok())
    }
}

impl Questions {
    pub(super) fn asks_what_runs(&self) -> bool {
        self.wants_coverage || !self.groups.is_empty()
    }

    /// Whether it takes all runs of the model to answer what `execution` leaves open.
    pub fn needs_all_runs(&self, execution: Option<&Execution>) -> bool {
        match execution {
            Some(execution) if execution.has_all_runs => false,
            Some(execution) => {
                self.wants_coverage || self.groups.iter().any(|lines| execution.is_idle(lines))
            }
            None => self.asks_what_runs(),
        }
    }

    pub fn are_answered_by(&self, answers: &Answers) -> bool {
        !self.needs_all_runs(answers.execution.as_ref())
            && !answers.alternatives.contains(&Standing::Undecided)
    }
}
