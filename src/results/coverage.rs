//! Which of the models' own statements some run of a check executes, over all its goals and cases.

use std::collections::BTreeMap;

use super::Case;
use crate::vacuity::Covered;

pub struct Coverage {
    /// They are in the order of their files and places.
    pub statements: Vec<Covered>,
    /// So many cases have gone through all their runs.
    pub whole_cases: usize,
    /// So many have not, and may reach more.
    pub missing_cases: usize,
}

impl Coverage {
    /// A variant does not count, as it is not the model.
    pub fn of(cases: &[Case]) -> Self {
        let mut joined = BTreeMap::new();
        let mut whole_cases = 0;
        let mut missing_cases = 0;
        for case in cases.iter().filter(|case| case.title.variant.is_none()) {
            let Some(own) = case.runs.iter().find_map(|run| run.findings.coverage.as_ref()) else {
                missing_cases += 1;
                continue;
            };
            whole_cases += 1;
            for covered in own {
                joined.entry(covered.key()).or_insert_with(|| covered.clone()).has_run |=
                    covered.has_run;
            }
        }
        Self { statements: joined.into_values().collect(), whole_cases, missing_cases }
    }
}
