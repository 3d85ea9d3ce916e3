//! Reads the file in which pan writes a counterexample: a line `DEPTH:PID:ID` for each step.

use super::Search;
use crate::aspect::Property;

pub struct Trail {
    /// The pid and the id of the transition of each step, without those of the claim.
    pub steps: Vec<(u32, u32)>,
    pub cycle_start: Option<usize>,
    pub has_claim: bool,
}

impl Trail {
    pub fn read(text: &str, search: &Search) -> Self {
        let has_claim = search.claim.is_some() || search.property == Property::NonProgress;
        let mut trail = Self { steps: Vec::new(), cycle_start: None, has_claim };
        for line in text.lines() {
            let numbers =
                Vec::from_iter(line.split(':').map_while(|number| number.parse::<u32>().ok()));
            match numbers[..] {
                // The claim is process 0.
                [_, pid, id] => trail.steps.extend(pid.checked_sub(has_claim.into()).zip(Some(id))),
                _ if line.starts_with("-1:") => trail.cycle_start = Some(trail.steps.len()),
                _ => {}
            }
        }
        trail
    }
}
