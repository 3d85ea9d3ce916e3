//! The rules that a failure may be blamed on. They are suspects: it can often be repaired in several ways.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::game::{Plant, lost_states, safe_rules, unsafe_runs};
use super::removal::{Outcome, Removal, Remover};
use super::space::{Move, Space};
use super::{Answer, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Removal,
    OneRule,
    Priority,
    MissingRule,
    Combination,
}

pub struct Finding {
    pub kind: FindingKind,
    /// For a priority, the rule that should win comes first.
    pub rules: Vec<usize>,
    /// The step of the path, from 0, before which it shows.
    pub step: usize,
}

#[derive(Default)]
pub struct Blame {
    /// For each state, whether the failure can no longer be escaped from it.
    pub is_lost: Vec<bool>,
    /// The one with the strongest evidence comes first.
    pub findings: Vec<Finding>,
    pub removal: Option<Removal>,
    /// What the findings leave open, or why there are none.
    pub remark: Option<&'static str>,
}

/// From the strongest to the weakest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Without the rules, the invariant holds and the model goes on.
    Repair,
    /// The rule is safe nowhere, and the invariant holds without it.
    UnsafeAndNeeded,
    /// Another rule would escape, and the plant has to wait for one of them.
    Choice,
    /// Without the rules, the invariant holds, but the model stalls.
    Stop,
    Unsafe,
    Missing,
    Combination,
    /// Another rule would escape for now, but nothing makes the guilty one wait.
    Race,
}

/// A shortest path to the failure, in the whole graph.
struct Case<'a> {
    space: &'a Space,
    path: &'a [Move],
    is_lost: &'a [bool],
    /// These are the steps of the path in which a rule fires.
    rule_steps: Vec<usize>,
}

impl Case<'_> {
    fn before(&self, step: usize) -> usize {
        step.checked_sub(1).map_or(0, |earlier| self.path[earlier].1)
    }

    fn fired(&self, step: usize) -> &[usize] {
        &self.space.actions[self.path[step].0].rules
    }

    fn losing_steps(&self) -> impl Iterator<Item = usize> {
        self.rule_steps.iter().copied().filter(|step| self.is_lost[self.path[*step].1])
    }

    fn unsafe_rules(&self) -> Vec<Finding> {
        let safe = safe_rules(self.space, self.is_lost);
        let mut findings = Vec::new();
        for step in self.losing_steps() {
            for &rule in self.fired(step).iter().filter(|rule| !safe.contains(rule)) {
                findings.push(Finding { kind: FindingKind::OneRule, rules: vec![rule], step });
            }
        }
        findings
    }

    /// Within one option, such as a cycle, it is mostly the inputs that decide which rules fire.
    fn priorities(&self) -> Vec<Finding> {
        let actions = &self.space.actions;
        let mut findings = Vec::new();
        for step in self.losing_steps() {
            let own = &actions[self.path[step].0];
            for &(other, to) in &self.space.moves[self.before(step)] {
                let other = &actions[other];
                if other.is_rule() && other.option != own.option && !self.is_lost[to] {
                    let rules = vec![other.rules[0], own.rules[0]];
                    findings.push(Finding { kind: FindingKind::Priority, rules, step });
                }
            }
        }
        findings
    }

    /// The plant has led to where nothing escapes any more, and a rule fires there.
    fn missing_rule(&self) -> Option<Finding> {
        let step = self.losing_steps().next().filter(|step| self.is_lost[self.before(*step)])?;
        Some(Finding { kind: FindingKind::MissingRule, rules: Vec::new(), step })
    }

    fn combinations(&self) -> Vec<Finding> {
        if self.rule_steps.iter().any(|step| self.fired(*step).len() > 1) {
            return Vec::new();
        }
        let rules = Vec::from_iter(self.rule_steps.iter().map(|step| self.fired(*step)[0]));
        let finding = |run: std::ops::Range<usize>| Finding {
            kind: FindingKind::Combination,
            step: self.rule_steps[run.start],
            rules: rules[run].into(),
        };
        unsafe_runs(self.space, self.is_lost, &rules).into_iter().map(finding).collect()
    }

    fn suspects(&self) -> Vec<Finding> {
        let mut findings = self.unsafe_rules();
        findings.extend(self.priorities());
        findings.extend(self.missing_rule());
        findings.extend(self.combinations());
        findings
    }

    /// Where the controller and the plant take turns, the removal of nearly any rule stalls them. That says
    /// nothing new of a rule that is a suspect already.
    fn removal_finding(&self, removal: &Removal, suspects: &[Finding]) -> Option<Finding> {
        let is_removed =
            |step: &usize| self.fired(*step).iter().any(|own| removal.rules.contains(own));
        let step = self.rule_steps.iter().copied().rfind(is_removed)?;
        let is_in_turn = !self.space.is_open_to_plant(self.before(step));
        let is_suspect = |rule| suspects.iter().any(|finding| finding.rules.last() == Some(rule));
        if removal.stalls && is_in_turn && removal.rules.iter().all(is_suspect) {
            return None;
        }
        Some(Finding { kind: FindingKind::Removal, rules: removal.rules.clone(), step })
    }

    fn evidence(&self, finding: &Finding, removal: Option<&Removal>) -> Evidence {
        let is_removed = |rule| removal.is_some_and(|removal| removal.rules.contains(rule));
        match finding.kind {
            FindingKind::Removal if removal.is_some_and(|own| own.stalls) => Evidence::Stop,
            FindingKind::Removal => Evidence::Repair,
            FindingKind::OneRule if is_removed(&finding.rules[0]) => Evidence::UnsafeAndNeeded,
            FindingKind::OneRule => Evidence::Unsafe,
            FindingKind::Priority if self.space.is_open_to_plant(self.before(finding.step)) => {
                Evidence::Race
            }
            FindingKind::Priority => Evidence::Choice,
            FindingKind::MissingRule => Evidence::Missing,
            FindingKind::Combination => Evidence::Combination,
        }
    }
}

/// The graph of the answer must be whole, and each of its paths real.
pub fn blame(Answer { verdict, space, path, .. }: &Answer, remover: &Remover<'_>) -> Blame {
    if *verdict == Verdict::Deadlock {
        let missing =
            Finding { kind: FindingKind::MissingRule, rules: Vec::new(), step: path.len() };
        return Blame {
            is_lost: space.is_bad.clone(),
            findings: vec![missing],
            ..Blame::default()
        };
    }
    if *verdict != Verdict::Fails {
        return Blame::default();
    }
    // If the plant wins from the start, all states are alike. What is lost even with its help still tells.
    let mut is_lost = lost_states(space, Plant::Hostile);
    if is_lost[0] {
        is_lost = lost_states(space, Plant::Helpful);
    }
    let is_rule_step = |step: &usize| space.actions[path[*step].0].is_rule();
    let rule_steps = Vec::from_iter((0..path.len()).filter(is_rule_step));
    let case = Case { space, path, is_lost: &is_lost, rule_steps };
    let mut findings = if is_lost[0] { Vec::new() } else { case.suspects() };

    let telling_steps =
        [case.losing_steps().next().filter(|_| !is_lost[0]), case.rule_steps.last().copied()];
    let outcome =
        remover.best(telling_steps.map(|step| step.map_or(&[][..], |step| case.fired(step))));
    let remark = match outcome {
        _ if is_lost[0] => {
            Some("every run fails, from the initial state on, so no rule is safe anywhere")
        }
        Outcome::Found(_) => None,
        Outcome::PlantAlone if findings.is_empty() => {
            Some("no rule is to blame: steps of the plant alone lead to the failure")
        }
        Outcome::PlantAlone => Some("steps of the plant alone also lead to a failure"),
        Outcome::Unknown => Some("no set of rules was found without which the invariant holds"),
    };
    let removal = match outcome {
        Outcome::Found(removal) => Some(removal),
        _ => None,
    };
    findings.extend(removal.as_ref().and_then(|removal| case.removal_finding(removal, &findings)));
    findings.sort_by_key(|finding| case.evidence(finding, removal.as_ref()));
    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert((finding.kind, finding.rules.clone())));
    Blame { is_lost, findings, removal, remark }
}
