//! Braces, inline calls, `atomic` and `d_step`, which hand their heads and tails to their first and last
//! statements.

use std::mem::take;

use super::Walker;
use crate::semantics::first_statement;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Enclosure, Inherited, OnEntry};
use crate::weaving::plan::join::{Fusion, is_condition};
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

pub struct Blocks<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub fusion: &'p Fusion<'p, 'a>,
}

impl<'a> Blocks<'_, 'a> {
    /// Writes what stands before the first step, the steps, and the closing brace.
    pub fn braces(&self, out: &mut Speller<'a>, block: &Occurrence<'a>, mut inside: Inherited<'a>) {
        inside.on_entry.opens_block = true;
        inside.on_entry.is_leading = false;
        out.copy(block, Part::Header);
        self.walker.sequence(out, block.steps(), inside);
        out.copy(block, Part::End);
    }

    /// Writes the steps of an option or a body, as one step if `atomic around` advice gives them.
    pub fn steps_of(
        &self,
        out: &mut Speller<'a>,
        owner: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        if !owner.is_atomic_replacement() || inherited.context.is_indivisible() {
            return self.walker.sequence(out, owner.steps(), inherited);
        }
        inherited.on_entry.opens_block = true;
        out.wrap(Wrapper::Atomic, |out| {
            self.walker.sequence(out, owner.steps(), inherited.inside(Enclosure::Atomic));
        });
    }

    /// Advice on a whole `d_step` goes inside if it can. Otherwise an `atomic` joins the two.
    pub fn d_step(
        &self,
        out: &mut Speller<'a>,
        block: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        let context = inherited.context;
        let guard = block.with(first_statement(block.node));
        let is_nested = context.is_in_d_step();
        let can_lift_guard = !is_nested
            && !guard.node.kind().is_scoped()
            && block.node.steps().next() == Some(guard.node)
            && !self.index.is_touched(&guard);
        let lifts_heads = can_lift_guard && !self.advice.are_straight(&inherited.on_entry.heads);
        let lifts_tails = !is_nested && !self.advice.are_straight(&inherited.on_exit.tails);
        if !lifts_heads && !lifts_tails {
            return self.braces(out, block, inherited.inside(Enclosure::DStep));
        }
        let is_outermost = inherited.on_exit.ends_atomic || !context.is_indivisible();
        let tails = if lifts_tails { take(&mut inherited.on_exit.tails) } else { Vec::new() };
        self.fusion.in_atomic(out, &tails, context, is_outermost, |out| {
            if lifts_heads {
                self.heads_then_d_step(out, block, &guard, inherited);
            } else {
                self.braces(out, block, inherited.inside(Enclosure::DStep));
            }
        });
    }

    /// Writes `guard; heads; d_step { true; rest }`, or for a guard with an effect
    /// `test; heads; d_step { guard; rest }`.
    fn heads_then_d_step(
        &self,
        out: &mut Speller<'a>,
        block: &Occurrence<'a>,
        guard: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        let heads = take(&mut inherited.on_entry.heads);
        let in_atomic = inherited.context.inside(Enclosure::Atomic);
        let mut inside = inherited.inside(Enclosure::DStep);
        if !is_condition(guard.node) {
            self.fusion.enabling_test(out, guard);
            self.advice.write(out, &heads, in_atomic);
            return self.braces(out, block, inside);
        }
        out.repeat(guard, Part::Statement);
        self.advice.write(out, &heads, in_atomic);
        inside.on_entry = OnEntry::default();
        let rest = block.steps().split_off(1);
        out.wrap(Wrapper::DStep, |out| {
            out.write(Phrase::True);
            out.separate();
            if rest.is_empty() {
                self.advice.write(out, &inside.on_exit.tails, inside.context);
            } else {
                self.walker.sequence(out, rest, inside);
            }
        });
    }
}
