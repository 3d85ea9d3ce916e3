//! A sequence: which of its steps stay, and what each of them inherits.

use std::mem::take;

use super::Walker;
use super::around::stands_for_nothing;
use super::steps::OwnAdvice;
use crate::aspect::Timing;
use crate::promela::{Kind, Node};
use crate::semantics::last_statement;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::facts::Facts;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::Inherited;
use crate::weaving::plan::replacements::Replacements;
use crate::weaving::plan::{is_channel_claim, is_jump, is_labelled};
use crate::weaving::selection::Use;
use crate::weaving::spell::Speller;

pub struct Sequences<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub facts: &'p Facts<'a>,
    pub replacements: &'p Replacements<'p, 'a>,
}

impl<'a> Sequences<'_, 'a> {
    pub fn sequence(
        &self,
        out: &mut Speller<'a>,
        steps: Vec<Occurrence<'a>>,
        mut whole: Inherited<'a>,
    ) {
        let steps = self.index.join_stretches(steps);
        let steps = without_empty_holes(self.index.split_declarations(steps));
        let is_removed = self.removable(&steps);
        let is_executed =
            |&number: &usize| !is_removed[number] && !is_channel_claim(steps[number].node);
        let first = (0..steps.len()).find(is_executed).unwrap_or(0);
        let last = (0..steps.len()).rfind(is_executed).unwrap_or(first);
        if steps.get(last).is_some_and(|last| is_jump(last.node)) {
            whole.on_exit.after.append(&mut whole.on_exit.on_jump);
        }
        let mut advice_of_next = OwnAdvice::Pending;
        for (number, step) in steps.iter().enumerate() {
            if is_removed[number] {
                self.replacements.remove(out, step);
                continue;
            }
            let mut own_advice = std::mem::replace(&mut advice_of_next, OwnAdvice::Pending);
            let mut inherited = whole.in_middle();
            if number < first {
                // It is an `xr` or an `xs`, whose advice goes to the first statement.
                whole.on_entry.before.extend(self.index.beside(step));
                own_advice = OwnAdvice::Placed;
            }
            if number == first {
                inherited.on_entry = take(&mut whole.on_entry);
            }
            if number == last {
                inherited.on_exit = take(&mut whole.on_exit);
            }
            if number >= first
                && let Some(next) = steps.get(number + 1)
                && is_jump(next.node)
                && !is_labelled(next.node)
                && !is_removed[number + 1]
            {
                let is_last = number + 1 == last;
                let after_option = if is_last { &whole.on_exit.after[..] } else { &[] };
                if let Some(uses) = self.advice_to_advance(step, next, after_option, &inherited) {
                    inherited.on_exit.tails.extend(uses);
                    advice_of_next = OwnAdvice::Placed;
                    if is_last {
                        whole.on_exit.after.clear();
                    }
                }
            }
            let may_jump_here = take(&mut out.may_jump_here);
            inherited.on_entry.is_jumped_to = may_jump_here && !inherited.on_entry.opens_block;
            self.walker.steps().step(out, step, own_advice, inherited);
        }
    }

    /// A jump takes no step. Where its advice may not add one either, this gives that advice, to become
    /// tails of the `earlier` step, which inherits `inherited`.
    fn advice_to_advance(
        &self,
        earlier: &Occurrence<'a>,
        jump: &Occurrence<'a>,
        after_option: &[Use<'a>],
        inherited: &Inherited<'a>,
    ) -> Option<Vec<Use<'a>>> {
        let after_loop = if jump.node.is(Kind::Break) { &inherited.on_break[..] } else { &[] };
        let mut uses: Vec<_> = self.index.beside(jump).collect();
        uses.extend(after_option);
        uses.extend(after_loop);
        let should_share = !after_loop.is_empty() || uses.iter().any(|usage| usage.is_atomic());
        if inherited.context.fuses_after() || (should_share && self.can_take_tails(earlier)) {
            Some(uses)
        } else {
            None
        }
    }

    /// The plain advice of a step has to come first, and a rendezvous send shares its step with none.
    fn can_take_tails(&self, step: &Occurrence<'a>) -> bool {
        !self.facts.may_be_handshake_send(&step.with(last_statement(step.node)))
            && self.index.with_timing(step, Timing::After).all(Use::is_atomic)
    }

    /// Which steps an `around` with no code takes away without leaving a `skip`. One stays where the
    /// sequence would be empty, or a label, a declaration or a jump would change its meaning.
    fn removable(&self, steps: &[Occurrence<'a>]) -> Vec<bool> {
        let mut is_removed = Vec::with_capacity(steps.len());
        let mut has_earlier = false;
        for (number, step) in steps.iter().enumerate() {
            let is_claim = is_channel_claim(step.node);
            let is_dispensable =
                (is_claim && steps.len() > 1) || may_move_up(steps.get(number + 1), has_earlier);
            let goes = self.replacements.is_emptied(step)
                && !is_labelled(step.node)
                && is_dispensable
                && !leaves_bare_loop(steps);
            is_removed.push(goes);
            has_earlier |= !goes && !is_claim;
        }
        is_removed
    }
}

/// pan refuses a loop with an option that is only `true` or `skip`, and that would be left of these steps.
fn leaves_bare_loop(steps: &[Occurrence<'_>]) -> bool {
    let is_constant = |step: &Occurrence<'_>| {
        step.node.is(Kind::Expr) && step.node.subject().and_then(Node::constant_value).is_some()
    };
    let is_in_loop = steps[0].node.ancestors().nth(1).is_some_and(|outer| outer.is(Kind::Do));
    steps.len() == 2 && is_in_loop && steps.iter().any(is_constant)
}

/// Whether `next` can take the place of the step before it. `has_earlier` says that it would not then be
/// the first.
fn may_move_up(next: Option<&Occurrence<'_>>, has_earlier: bool) -> bool {
    let Some(next) = next else { return has_earlier };
    let next = next.with(next.node.first_in_tree());
    match next.node.kind() {
        Kind::DStep => false,
        Kind::Declaration | Kind::Decl | Kind::Xr | Kind::Xs | Kind::Unless => has_earlier,
        _ => has_earlier || !is_labelled(next.node),
    }
}

/// Drops each `$rest` that stands for no statement, but leaves one step at least.
fn without_empty_holes(mut steps: Vec<Occurrence<'_>>) -> Vec<Occurrence<'_>> {
    if steps.iter().all(stands_for_nothing) {
        steps.truncate(1);
    } else {
        steps.retain(|step| !stands_for_nothing(step));
    }
    steps
}
