//! `unless`, whose escape must neither cut advice off nor gain a state to fire in.

use std::mem::take;

use super::Walker;
use super::steps::OwnAdvice;
use crate::aspect::Timing;
use crate::promela::Kind;
use crate::semantics::only_jumps;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Guard, Inherited, OnEntry};
use crate::weaving::plan::join::{Detours, Fusion};
use crate::weaving::plan::labels::LabelCopies;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::plan::{is_indivisible, is_jump, is_labelled};
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

pub struct Unless<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub detours: &'p Detours<'p, 'a>,
    pub fusion: &'p Fusion<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Unless<'_, 'a> {
    pub fn unless(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        let context = inherited.context;
        let on_entry = &mut inherited.on_entry;
        if !on_entry.heads.is_empty() && on_entry.guard != Guard::OfChoice && !context.in_claim {
            self.fusion.heads_apart(out, statement, &take(&mut on_entry.heads), context);
            on_entry.guard = Guard::No;
        }
        let [main, escape] = &statement.steps()[..] else { return };
        if on_entry.heads.is_empty() || is_dead(main, escape) {
            self.main_and_escape(out, main, escape, inherited);
        } else {
            self.with_heads(out, statement, main, escape, inherited);
        }
    }

    /// Either part can start an `unless`, but the escape must run the heads only if it does. So it is
    /// written twice:
    ///
    /// ```text
    /// if
    /// :: { { main with heads } unless { escape } }
    /// :: { { false } unless { escape with heads } }
    /// fi
    /// ```
    ///
    /// Spin gives the escape of an option priority over all options, and over the escapes of earlier ones.
    fn with_heads(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        main: &Occurrence<'a>,
        escape: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        inherited.on_entry = inherited.on_entry.for_choice();
        let of_escape = Inherited { on_exit: inherited.on_exit.for_choice(), ..inherited.clone() };
        out.wrap(Wrapper::If, |out| {
            out.write(Phrase::Option);
            out.wrap(Wrapper::Braces, |out| self.main_and_escape(out, main, escape, inherited));
            let first_may_jump = out.may_jump_here;
            out.write(Phrase::Option);
            out.wrap(Wrapper::Braces, |out| {
                out.write(Phrase::EscapeOnly);
                self.labels.with_new_labels(out, statement.model_node(), |out| {
                    self.part(out, escape, of_escape);
                });
            });
            out.may_jump_here |= first_may_jump;
        });
    }

    fn main_and_escape(
        &self,
        out: &mut Speller<'a>,
        main: &Occurrence<'a>,
        escape: &Occurrence<'a>,
        inherited: Inherited<'a>,
    ) {
        let context = inherited.context;
        let mut of_escape = inherited.in_middle();
        of_escape.on_entry = OnEntry::default().for_choice();
        of_escape.on_exit = inherited.on_exit.for_choice();
        let mut of_main = inherited;
        of_main.context.is_escapable = !context.is_in_d_step();
        let must_stay_dead = self.would_revive_escape(main, escape, &of_main);
        self.detours.collect(out, context, |out| {
            self.part(out, main, of_main);
            let main_may_jump = take(&mut out.may_jump_here);
            out.copy(main, Part::NextToken);
            if must_stay_dead {
                self.reporter.warn_of_dead_escape(escape.node);
                out.wrap(Wrapper::Braces, |out| {
                    out.write(Phrase::NeverExecutable);
                    out.separate();
                    self.part(out, escape, of_escape);
                });
            } else {
                self.part(out, escape, of_escape);
            }
            out.may_jump_here |= main_may_jump;
        });
    }

    /// Advice in the main part must not bring a dead escape back, though a replacement may.
    fn would_revive_escape(
        &self,
        main: &Occurrence<'a>,
        escape: &Occurrence<'a>,
        of_main: &Inherited<'a>,
    ) -> bool {
        let is_replaced = |node| {
            let step = main.with(node);
            let stretch = self.index.stretch_at(&step);
            stretch.iter().chain([&step]).any(|point| self.index.around(point, 0).is_some())
        };
        is_dead(main, escape)
            && self.index.is_changed(main, of_main)
            && !main.node.subtree().any(is_replaced)
    }

    /// Each part is one statement, so one that advice makes several goes into braces.
    fn part(&self, out: &mut Speller<'a>, part: &Occurrence<'a>, mut inherited: Inherited<'a>) {
        let node = part.node;
        let part = &self.index.stretch_at(part).unwrap_or_else(|| part.clone());
        let has_own_advice = !self.index.all(part).is_empty();
        let is_block = matches!(node.kind(), Kind::Block | Kind::Call | Kind::Atomic);
        let is_labelled_main = node
            .parent()
            .is_some_and(|whole| is_labelled(whole) && whole.steps().next() == Some(node));
        let mut wrapper = None;
        if has_own_advice && is_labelled_main && is_indivisible(node) {
            // Spin moves the escape of `L: atomic { … } unless E` into the block, which braces would undo.
            self.check_stays_one_block(part);
            inherited.on_entry.guard = inherited.on_entry.guard.max(Guard::OfBlock);
        } else if has_own_advice || (!is_block && self.index.is_changed(part, &inherited)) {
            out.move_to(part, Part::Step);
            wrapper = Some(Wrapper::Braces);
        }
        out.wrap(wrapper, |out| self.walker.steps().step(out, part, OwnAdvice::Pending, inherited));
    }

    fn check_stays_one_block(&self, block: &Occurrence<'a>) {
        for usage in self.index.with_timing(block, Timing::Around) {
            let Some(snippet) = self.advice.snippet(usage) else { continue };
            if snippet.code.root().steps().count() > 1 {
                self.reporter.refuse(
                    usage,
                    block.node,
                    "Spin moves the escape of a labelled `unless` into this block, which advice would undo",
                    "put braces around the block",
                );
            }
        }
    }
}

/// Spin leaves out the escape of a main part that only jumps.
fn is_dead(main: &Occurrence<'_>, escape: &Occurrence<'_>) -> bool {
    only_jumps(main.node) && !escape.node.openers().any(is_jump)
}
