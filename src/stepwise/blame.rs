//! The rules that a failure may be blamed on. They are suspects: it can often be repaired in several ways.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::space::Space;
use super::{Answer, Verdict};
use crate::cancel::Cancel;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    OneRule,
    Priority,
    MissingRule,
    Combination,
}

pub struct Finding {
    pub kind: FindingKind,
    /// Actions. For a priority, the one that should win comes first.
    pub rules: Vec<usize>,
    /// The step of the path, from 0, before which it shows.
    pub step: usize,
}

#[derive(Default)]
pub struct Blame {
    /// For each state, whether it is bad, or all its moves lead to doomed ones.
    pub is_doomed: Vec<bool>,
    pub findings: Vec<Finding>,
    /// Why there are none.
    pub remark: Option<&'static str>,
}

fn doomed(space: &Space) -> Vec<bool> {
    let mut is_doomed = space.is_bad.clone();
    let mut earlier = vec![Vec::new(); space.moves.len()];
    for (from, moves) in space.moves.iter().enumerate() {
        moves.iter().for_each(|(_, to)| earlier[*to].push(from));
    }
    let mut open = Vec::from_iter(space.moves.iter().map(Vec::len));
    let mut pending = Vec::from_iter((0..is_doomed.len()).filter(|state| is_doomed[*state]));
    while let Some(state) = pending.pop() {
        for &from in &earlier[state] {
            open[from] -= 1;
            if open[from] == 0 {
                is_doomed[from] = true;
                pending.push(from);
            }
        }
    }
    is_doomed
}

/// How many of these rules, from the first, are *safe somewhere*: some path fires them in a row, with only
/// steps of the plant between, and the last leads to a state that is not doomed.
fn safe_length(
    space: &Space,
    is_doomed: &[bool],
    rules: &[usize],
    cancel: &Cancel,
) -> Option<usize> {
    let mut states = FxHashSet::from_iter(0..space.moves.len());
    for (length, rule) in rules.iter().enumerate() {
        cancel.check().ok()?;
        let moves = states.iter().flat_map(|state| &space.moves[*state]);
        let own = moves
            .filter(|(action, _)| space.actions[*action].option == space.actions[*rule].option);
        let mut pending = Vec::from_iter(own.map(|(_, to)| *to));
        if pending.iter().all(|state| is_doomed[*state]) {
            return Some(length);
        }
        states.clear();
        while let Some(state) = pending.pop() {
            if states.insert(state) {
                let moves = space.moves[state].iter();
                let plant = moves.filter(|(action, _)| !space.actions[*action].is_rule);
                pending.extend(plant.map(|(_, to)| *to));
            }
        }
    }
    Some(rules.len())
}

/// The runs of rules that are safe nowhere, while each shorter run inside them is safe somewhere.
fn unsafe_runs(
    space: &Space,
    is_doomed: &[bool],
    rules: &[usize],
    cancel: &Cancel,
) -> Option<Vec<std::ops::Range<usize>>> {
    let mut runs = Vec::new();
    let mut bound = rules.len();
    for start in (0..rules.len()).rev() {
        let end = start + safe_length(space, is_doomed, &rules[start..bound], cancel)?;
        if end < bound {
            runs.push(start..end + 1);
            bound = end;
        }
    }
    Some(runs.into_iter().rev().collect())
}

/// The graph of the answer must be whole, and each of its paths real. Gives `None` if it is cancelled.
pub fn blame(Answer { verdict, space, path, .. }: &Answer, cancel: &Cancel) -> Option<Blame> {
    if !matches!(verdict, Verdict::Fails | Verdict::Deadlock) {
        return Some(Blame::default());
    }
    let is_doomed = doomed(space);
    if is_doomed[0] {
        let remark =
            Some("every run fails, from the initial state on, so no rule is safe anywhere");
        return Some(Blame { is_doomed, findings: Vec::new(), remark });
    }
    let before = |step: usize| step.checked_sub(1).map_or(0, |earlier| path[earlier].1);
    let (steps, rules): (Vec<usize>, Vec<usize>) = path
        .iter()
        .map(|(action, _)| *action)
        .enumerate()
        .filter(|(_, action)| space.actions[*action].is_rule)
        .unzip();
    let runs = if *verdict == Verdict::Fails {
        unsafe_runs(space, &is_doomed, &rules, cancel)?
    } else {
        Vec::new()
    };
    let (lone, combined): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.len() == 1);
    let of_run = |kind, run: std::ops::Range<usize>| Finding {
        kind,
        step: steps[run.start],
        rules: rules[run].into(),
    };
    let priorities = steps.iter().filter(|step| is_doomed[path[**step].1]).flat_map(|&step| {
        let own = path[step].0;
        let is_doomed = &is_doomed;
        let escapes = move |(other, to): &&(usize, usize)| {
            space.actions[*other].is_rule && *other != own && !is_doomed[*to]
        };
        space.moves[before(step)].iter().filter(escapes).map(move |(other, _)| Finding {
            kind: FindingKind::Priority,
            rules: vec![*other, own],
            step,
        })
    });
    let missing = steps
        .iter()
        .copied()
        .find(|step| is_doomed[before(*step)])
        .into_iter()
        .chain((*verdict == Verdict::Deadlock).then_some(path.len()));
    let findings = (lone.into_iter().map(|run| of_run(FindingKind::OneRule, run)))
        .chain(priorities)
        .chain(missing.map(|step| Finding {
            kind: FindingKind::MissingRule,
            rules: Vec::new(),
            step,
        }))
        .chain(combined.into_iter().map(|run| of_run(FindingKind::Combination, run)));
    let mut seen = FxHashSet::default();
    let is_new = |finding: &Finding| {
        seen.insert((
            finding.kind as u8,
            Vec::from_iter(finding.rules.iter().map(|rule| space.actions[*rule].option)),
        ))
    };
    let findings = Vec::from_iter(findings.filter(is_new));
    Some(Blame {
        remark: findings
            .is_empty()
            .then_some("no rule is to blame: steps of the plant alone lead to the failure"),
        is_doomed,
        findings,
    })
}
