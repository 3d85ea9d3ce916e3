//! Reads the file in which pan writes a counterexample: a line `DEPTH:PID:ID` for each step.

use super::Search;
use crate::aspect::Property;

pub struct Trail {
    /// Each step has its pid and the id of its transition. Those of the claim are left out.
    pub steps: Vec<(u32, u32)>,
    /// pan and Spin know each of those steps by this number.
    pub depths: Vec<u64>,
    pub cycle_start: Option<usize>,
    /// Whether a step also stands for the statements that Spin has merged into it.
    pub is_merged: bool,
    pub has_claim: bool,
    /// Whether the claim takes the last step.
    pub ends_in_claim: bool,
    /// pan and Spin know the last step by this number.
    pub last_depth: u64,
}

impl Trail {
    /// pan looks for non-progress cycles with a claim of its own.
    pub(super) fn has_claim(search: &Search) -> bool {
        search.claim.is_some() || search.property == Property::NonProgress
    }

    pub fn read(text: &str, search: &Search) -> Self {
        let mut trail = Self {
            steps: Vec::new(),
            depths: Vec::new(),
            cycle_start: None,
            is_merged: false,
            has_claim: Self::has_claim(search),
            ends_in_claim: false,
            last_depth: 0,
        };
        for line in text.lines() {
            let numbers = line.split(':').map_while(|number| number.parse::<u32>().ok());
            match Vec::from_iter(numbers)[..] {
                [depth, pid, id] => trail.add(depth, pid, id),
                _ if line.starts_with("-1:") => trail.cycle_start = Some(trail.steps.len()),
                _ if line.starts_with("-4:") => trail.is_merged = true,
                _ => {}
            }
        }
        trail
    }

    fn add(&mut self, depth: u32, pid: u32, id: u32) {
        self.last_depth = depth.into();
        // The claim is process 0.
        self.ends_in_claim = self.has_claim && pid == 0;
        if !self.ends_in_claim {
            self.steps.push((pid - u32::from(self.has_claim), id));
            self.depths.push(depth.into());
        }
    }

    pub(super) fn without_last_step(text: &str) -> &str {
        &text[..text.trim_end().rfind('\n').map_or(0, |end| end + 1)]
    }
}
