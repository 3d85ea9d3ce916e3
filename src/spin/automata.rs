//! Reads the graph of each proctype from what `pan -d` prints.

use rustc_hash::FxHashMap;

use super::replay::form_of;
use super::verifier::{Attempt, Verifier};
use crate::trace::Form;

/// There is one for each proctype. That of a claim has no transitions.
#[derive(Clone, Default)]
pub struct Automaton {
    /// Among those of all. The first leaves the initial point.
    pub transitions: std::ops::Range<usize>,
}

pub struct Transition {
    pub proctype: usize,
    pub from: u32,
    pub to: u32,
    /// As trails name it. An escape has the same at each point that it covers.
    pub id: u32,
    pub is_escape: bool,
    /// pan's letters for the transition and its state, such as `A` for atomic and `e` for an end state.
    pub marks: String,
    pub line: u32,
    pub form: Form,
    pub text: String,
}

/// `state 4 -(tr 4)-> state 5 [id 3 tp 2 org 1] [----G] woven.pml:5 => TEXT`
fn transition(proctype: usize, line: &str, lines: &FxHashMap<u32, u32>) -> Option<Transition> {
    let (head, text) = line.strip_prefix("\tstate ")?.split_once(" => ")?;
    let number = |rest: &str| rest.split_whitespace().next()?.parse().ok();
    let after = |mark: &str| number(head.split_once(mark)?.1);
    let id = after("[id ")?;
    Some(Transition {
        proctype,
        from: number(head)?,
        to: after(")-> state ")?,
        id,
        is_escape: head.contains(" org "),
        marks: head.split_once("] [")?.1.split_once(']')?.0.into(),
        line: lines.get(&id).copied().unwrap_or(0),
        form: form_of(text),
        text: text.into(),
    })
}

pub(super) fn read(
    verifier: &Verifier<'_>,
    proctypes: &[String],
    lines: &FxHashMap<u32, u32>,
) -> Attempt<(Vec<Automaton>, Vec<Transition>)> {
    let mut automata = vec![Automaton::default(); proctypes.len()];
    let mut all = Vec::new();
    let mut pan = verifier.command(&verifier.scratch.join("pan"));
    let mut current = None;
    pan.arg("-d");
    verifier.run(pan, &mut |line| {
        if !line.starts_with('\t') {
            let name = line.strip_prefix("proctype ").or(Some(line).filter(|line| *line == "init"));
            current = name.and_then(|name| proctypes.iter().position(|known| known == name));
            current
                .iter()
                .for_each(|proctype| automata[*proctype].transitions = all.len()..all.len());
        } else if let Some(proctype) = current {
            all.extend(transition(proctype, line, lines));
            automata[proctype].transitions.end = all.len();
        }
    })?;
    Ok((automata, all))
}
