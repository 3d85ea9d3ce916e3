//! `unless`, whose escape must neither cut advice off nor gain a state to fire in.

use super::sequence::{Own, is_jump, start};
use super::{ALWAYS, At, Context, Enclosure, Entry, Guard, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Symbol, sym};
use crate::semantics::only_jumps;
use crate::weaving::pieces::Pieces;

/// Code that runs outside an `unless`, where its escape cannot reach it.
pub(super) struct Detour<'a> {
    back: Symbol,
    pieces: Pieces<'a>,
    enclosure: Enclosure,
    /// Whether it ends an `atomic`. Spin makes a step of a jump out of one, and the escape could fire
    /// there before any other process moves. So the way back starts outside.
    ends_atomic: bool,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn unless(&mut self, at: &At<'a>, mut spot: Spot<'a>) {
        let context = spot.context;
        if spot.entry.guard != Guard::OfChoice && !context.in_claim && !spot.entry.heads.is_empty()
        {
            self.heads_apart(at, &std::mem::take(&mut spot.entry.heads), context);
            spot.entry.guard = Guard::No;
        }
        let [main, escape] = &at.steps()[..] else { return };
        let has_escape = !only_jumps(main.node) || escape.node.openers().any(is_jump);
        if has_escape && !spot.entry.heads.is_empty() {
            self.unless_with_entry(at, [main, escape], spot)
        } else {
            self.main_and_escape(at, [main, escape], spot)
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
    fn unless_with_entry(&mut self, at: &At<'a>, [main, escape]: [&At<'a>; 2], mut spot: Spot<'a>) {
        spot.entry = spot.entry.of_choice();
        self.words(&[sym::IF, sym::OPTION, sym::OPEN_BRACE]);
        self.main_and_escape(at, [main, escape], spot.clone());
        self.words(&[sym::CLOSE_BRACE, sym::OPTION, sym::OPEN_BRACE]);
        self.words(&[sym::OPEN_BRACE, sym::FALSE, sym::CLOSE_BRACE, sym::UNLESS]);
        let (copy, may_jump_here) = (self.pieces.list.len(), self.may_jump_here);
        self.unless_part(escape, Spot { exit: spot.exit.tails_only(), ..spot });
        let original = at.instance.as_ref().map_or(at.node, |instance| instance.usage.point);
        self.rename_labels_from(copy, original);
        self.words(&[sym::CLOSE_BRACE, sym::FI]);
        self.may_jump_here |= may_jump_here;
    }

    fn main_and_escape(&mut self, at: &At<'a>, [main, escape]: [&At<'a>; 2], spot: Spot<'a>) {
        let (context, mut inside) = (spot.context, spot.clone());
        inside.context.is_escapable = context.enclosure != Enclosure::DStep;
        let earlier = self.detours.len();
        let stays_dead = self.would_revive_escape(main, escape, &inside);
        self.unless_part(main, inside);
        let main_may_jump = std::mem::take(&mut self.may_jump_here);
        self.copy(at, main.node.range().end..main.node.range().end + 1);
        if stays_dead {
            self.note_dead_escape(escape.node);
            self.words(&[sym::OPEN_BRACE, sym::FALSE, sym::SEMICOLON]);
        }
        self.unless_part(
            escape,
            Spot {
                entry: Entry::default().of_choice(),
                exit: spot.exit.tails_only(),
                ..spot.further()
            },
        );
        self.words(if stays_dead { &[sym::CLOSE_BRACE] } else { &[] });
        self.may_jump_here |= main_may_jump;
        if !context.is_escapable {
            self.write_detours(earlier, context);
        }
    }

    /// Spin leaves out the escape of a main part that only jumps. Advice there must not bring it back,
    /// though a replacement may.
    fn would_revive_escape(&self, main: &At<'a>, escape: &At<'a>, inside: &Spot<'a>) -> bool {
        only_jumps(main.node)
            && self.is_touched(main, inside)
            && !escape.node.openers().any(is_jump)
            && main
                .node
                .subtree()
                .all(|node| self.uses_at(&main.to(node), Timing::Around).is_empty())
    }

    /// Each part is one statement, so one that advice makes several goes into braces.
    fn unless_part(&mut self, part: &At<'a>, spot: Spot<'a>) {
        let own = self
            .uses
            .get(&part.node.id)
            .filter(|_| part.instance.is_none())
            .and_then(|uses| uses.first().copied());
        let stays_one =
            own.is_none() && matches!(part.node.kind(), Kind::Block | Kind::Call | Kind::Atomic);
        if stays_one || !self.is_touched(part, &spot) {
            return self.step(part, Own::Due, spot);
        }
        let is_labelled = part.node.parent().is_some_and(|whole| {
            whole.labels().next().is_some() && whole.steps().next() == Some(part.node)
        });
        if is_labelled && own.is_some() && matches!(part.node.kind(), Kind::Atomic | Kind::DStep) {
            return self.labelled_block(part, spot);
        }
        self.gap(part, start(part.node));
        self.words(&[sym::OPEN_BRACE]);
        self.step(part, Own::Due, spot);
        self.words(&[sym::CLOSE_BRACE]);
    }

    /// Spin moves the escape of `L: atomic { … } unless E` into the block, which braces would undo.
    fn labelled_block(&mut self, block: &At<'a>, mut spot: Spot<'a>) {
        for usage in self.uses_at(block, Timing::Around) {
            if self.snippet(usage).is_some_and(|snippet| snippet.code.root().steps().count() > 1) {
                let reason = "Spin moves the escape of a labelled `unless` into this block, which advice would undo";
                self.refuse(usage, block.node, reason, "put braces around the block");
            }
        }
        spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
        self.step(block, Own::Due, spot);
    }

    /// Writes tails behind their statement.
    pub(super) fn tails(&mut self, tails: &[Use<'a>], context: Context, ends_atomic: bool) {
        if !tails.is_empty() {
            self.out_of_reach(context, |planner, context| {
                planner.advise_out_of_reach(tails, context)
            });
            if let Some(detour) = self.detours.last_mut().filter(|_| context.is_escapable) {
                detour.ends_atomic = ends_atomic;
            }
        }
    }

    /// A jump takes no step, so the escape has no state in front of it to fire in.
    pub(super) fn before_jump(&mut self, plain: &[Use<'a>], heads: &[Use<'a>], context: Context) {
        let uses = [plain, heads].concat();
        if uses.iter().all(|&usage| self.snippet(usage).is_none_or(|snippet| snippet.is_empty())) {
            return;
        }
        self.note_steps(&uses, context);
        self.out_of_reach(context, |planner, context| {
            planner.advise_out_of_reach(plain, context);
            if !heads.is_empty() {
                planner.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
                planner.words(&ALWAYS);
                let enclosure = Enclosure::Atomic;
                planner.advise_out_of_reach(heads, Context { enclosure, ..context });
                planner.words(&[sym::CLOSE_BRACE, sym::SEMICOLON]);
            }
        });
        self.separator();
    }

    /// Under an `unless`, what `write` writes takes a detour, as jumps take no step. The way back needs
    /// a label that takes none either: one on a `break`.
    pub(super) fn out_of_reach(
        &mut self,
        context: Context,
        write: impl FnOnce(&mut Self, Context),
    ) {
        if !context.is_escapable {
            return write(self, context);
        }
        let (out, back) = (self.fresh("detour"), self.fresh("back"));
        if self.pieces.last_symbol() != Some(sym::COLON) {
            self.separator();
        }
        self.words(&[sym::GOTO, out, sym::SEMICOLON]);
        let in_place = std::mem::take(&mut self.pieces);
        self.words(&[out, sym::COLON]);
        write(self, context);
        let pieces = std::mem::replace(&mut self.pieces, in_place);
        self.landing(back);
        self.detours.push(Detour {
            back,
            pieces,
            enclosure: context.enclosure,
            ends_atomic: false,
        });
    }

    /// Writes advice for `out_of_reach`. On a detour, it is outside the scopes and loops of the `unless`.
    pub(super) fn advise_out_of_reach(&mut self, uses: &[Use<'a>], context: Context) {
        if !context.is_escapable {
            return self.advise(uses, context);
        }
        for &usage in uses {
            let leaves_loop = self.snippet(usage).is_some_and(|snippet| {
                snippet.dependent.iter().any(|&id| snippet.code.node(id).is(Kind::Break))
            });
            if leaves_loop {
                self.refuse(
                    usage,
                    usage.point,
                    "under `unless`, this advice must run outside the loop that it breaks",
                    "use `goto`",
                );
            }
            let whole = usage.point.ancestors().filter(|outer| outer.is(Kind::Unless)).last();
            let scope = whole.map_or(usage.scope, |whole| whole.range().end);
            self.advise(&[Use { scope, ..usage }], Context { is_escapable: false, ..context });
        }
    }

    /// Writes the detours from `first` on, behind the `unless` that they leave.
    fn write_detours(&mut self, first: usize, outside: Context) {
        if self.detours.len() == first {
            return;
        }
        let past = self.fresh("past");
        self.words(&[sym::SEMICOLON, sym::GOTO, past, sym::SEMICOLON]);
        for Detour { back, mut pieces, enclosure, ends_atomic } in self.detours.split_off(first) {
            let is_atomic = enclosure > outside.enclosure;
            self.words(if is_atomic {
                &[sym::ATOMIC, sym::OPEN_BRACE, sym::FALSE, sym::SEMICOLON]
            } else {
                &[]
            });
            self.pieces.list.append(&mut pieces.list);
            let way_back = [sym::GOTO, back, sym::SEMICOLON];
            let end: &[Symbol] = if is_atomic { &[sym::CLOSE_BRACE, sym::SEMICOLON] } else { &[] };
            self.words(&if ends_atomic { [end, &way_back] } else { [&way_back, end] }.concat());
        }
        self.landing(past);
    }
}
