//! Sequences, and the advice that stands beside one step of them.

use std::ops::Range;

use super::around::stands_for_nothing;
use super::{At, Enclosure, Entry, Exit, Guard, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, sym};
use crate::semantics::{Rendezvous, last_statement};
use crate::weaving::pieces::Piece;

pub(super) fn is_jump(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Goto | Kind::Break)
}

fn is_labelled(node: Node<'_>) -> bool {
    node.labels().next().is_some()
}

/// The separators behind a step. Those behind a part of `unless` belong to the whole.
fn trailing(node: Node<'_>) -> Range<u32> {
    let end = node.range().end;
    let rest = node.code.lexemes(end..node.code.lexeme_count());
    let is_part = node.parent().is_some_and(|parent| parent.is(Kind::Unless));
    end..end + rest.iter().take_while(|lexeme| lexeme.is_separator() && !is_part).count() as u32
}

/// The index of the first lexeme of a step. The first name of a declaration has the type too.
pub(super) fn start(node: Node<'_>) -> u32 {
    match node.parent().filter(|_| node.is(Kind::Decl)) {
        Some(declaration) if declaration.child(Kind::Decl) == Some(node) => {
            declaration.range().start
        }
        _ => node.start_with_labels(),
    }
}

impl<'a> Planner<'a, '_> {
    /// The steps, with each advised declaration taken apart into its names.
    pub(super) fn split_declarations(&self, steps: Vec<At<'a>>) -> Vec<At<'a>> {
        let mut split = Vec::with_capacity(steps.len());
        for step in steps {
            match step.node.is(Kind::Declaration) && self.is_touched(&step, &Spot::default()) {
                true => split.extend(
                    step.node
                        .children()
                        .filter(|child| child.is(Kind::Decl))
                        .map(|decl| step.to(decl)),
                ),
                false => split.push(step),
            }
        }
        split
    }

    pub(super) fn sequence(&mut self, steps: Vec<At<'a>>, mut spot: Spot<'a>) {
        let mut steps = self.split_declarations(steps);
        let first = steps.first().cloned();
        steps.retain(|step| !stands_for_nothing(step));
        steps.extend(first.filter(|_| steps.is_empty()));
        let is_gone = self.removable(&steps);
        let takes_step = |index: &usize| {
            !is_gone[*index] && !matches!(steps[*index].node.kind(), Kind::Xr | Kind::Xs)
        };
        let first = (0..steps.len()).find(takes_step).unwrap_or(0);
        let last = (0..steps.len()).rfind(takes_step).unwrap_or(first);
        if steps.get(last).is_some_and(|last| is_jump(last.node)) {
            spot.exit.after.append(&mut spot.exit.on_jump);
        }
        // Whether the advice of a jump went to the step before it.
        let mut is_served = false;
        for (index, step) in steps.iter().enumerate() {
            if is_gone[index] {
                self.remove(step, start(step.node)..trailing(step.node).end);
                continue;
            }
            let mut here = spot.further();
            if index < first {
                spot.entry.before.extend(
                    [Timing::Before, Timing::After]
                        .map(|timing| self.uses_at(step, timing))
                        .concat(),
                );
                is_served = true;
            }
            if index == first {
                here.entry = std::mem::take(&mut spot.entry);
            }
            if index == last {
                here.exit = std::mem::take(&mut spot.exit);
            }
            let own = if std::mem::take(&mut is_served) { Own::Served } else { Own::Due };
            if let Some(jump) = steps
                .get(index + 1)
                .filter(|next| is_jump(next.node) && !is_labelled(next.node) && !is_gone[index + 1])
                && index >= first
            {
                let exit = if index + 1 == last { &mut spot.exit.after } else { &mut Vec::new() };
                is_served = self.serve_jump_early(step, jump, exit, &mut here);
            }
            here.entry.is_jumped_to =
                std::mem::take(&mut self.may_jump_here) && !here.entry.opens_block;
            self.step(step, own, here);
        }
    }

    /// A jump takes no step. Where its advice may not add one either, that becomes a tail of the
    /// step before it.
    fn serve_jump_early(
        &mut self,
        earlier: &At<'a>,
        jump: &At<'a>,
        option_after: &mut Vec<Use<'a>>,
        before_jump: &mut Spot<'a>,
    ) -> bool {
        let on_break = if jump.node.is(Kind::Break) { &before_jump.on_break[..] } else { &[] };
        let uses = [
            &self.uses_at(jump, Timing::Before),
            &self.uses_at(jump, Timing::After),
            &option_after[..],
            on_break,
        ]
        .concat();
        let context = before_jump.context;
        // The earlier step's own advice comes first, and a rendezvous send shares its step with none.
        let can_share = || {
            let last = earlier.to(last_statement(earlier.node));
            let is_handshake =
                last.node.is(Kind::Send) && self.rendezvous(&last) != Rendezvous::Never;
            !is_handshake
                && self.uses_at(earlier, Timing::After).iter().all(|usage| usage.is_atomic())
        };
        let should_share = !on_break.is_empty() || uses.iter().any(|usage| usage.is_atomic());
        let must_fuse = context.fuses_after() || (should_share && can_share());
        if must_fuse {
            option_after.clear();
            before_jump.exit.tails.extend(uses);
        }
        must_fuse
    }

    /// Whether what is written for `at` may start with a `d_step`, to which Spin takes no jump.
    fn may_start_d_step(&self, at: &At<'a>, spot: &Spot<'a>) -> bool {
        let is_d_step = |node: Node<'_>| node.is(Kind::DStep);
        // Spin stops at an `atomic`, and braces would keep a labelled one from getting its escape.
        let is_open = |main: Node<'_>| !main.is(Kind::Atomic);
        is_d_step(at.node)
            || (at.node.is(Kind::Unless)
                && at.node.steps().next().is_some_and(is_open)
                && (self.is_touched(at, spot) || at.node.openers().any(is_d_step)))
    }

    /// Writes one step with its labels, its advice and its separator.
    pub(super) fn step(&mut self, at: &At<'a>, own: Own, mut spot: Spot<'a>) {
        let node = at.node;
        let needs_braces = spot.entry.is_jumped_to && self.may_start_d_step(at, &spot);
        if !self.is_touched(at, &spot) && !node.is(Kind::Decl) && !needs_braces {
            self.copy(at, node.start_with_labels()..trailing(node).end);
            return self.separator();
        }
        self.gap(at, start(node));
        if own == Own::Served {
            spot.on_break.clear();
        } else {
            spot.entry.before.extend(self.uses_at(at, Timing::Before));
            spot.exit.after.splice(0..0, self.uses_at(at, Timing::After));
        }
        let hole = at
            .instance
            .as_ref()
            .and_then(|instance| Some((instance.snippet.hole(node)?, instance)));
        if let Some((hole, instance)) = hole {
            self.copy(at, node.start_with_labels()..node.range().start);
            self.fill(hole, node, instance, spot);
            return self.separator();
        }
        self.advised(at, 0, spot);
    }

    /// Writes a statement inside `level` of its `around`s, with the advice of `spot` around it. Its
    /// labels and its separator belong to level 0.
    pub(super) fn advised(&mut self, at: &At<'a>, level: usize, mut spot: Spot<'a>) {
        let (node, context) = (at.node, spot.context);
        let (mut before, mut after) =
            (std::mem::take(&mut spot.entry.before), std::mem::take(&mut spot.exit.after));
        if is_jump(node) {
            // Control never falls out of a jump, so tails from outside do not apply.
            spot.exit.tails.clear();
            before.append(&mut after);
            before.append(&mut spot.exit.on_jump);
            let on_break = std::mem::take(&mut spot.on_break);
            before.extend(on_break.into_iter().filter(|_| node.is(Kind::Break)));
            if let Some(&usage) =
                before.first().filter(|_| context.in_claim && spot.entry.guard == Guard::No)
            {
                self.refuse_in_claim(usage, node);
            }
        } else if node.kind().holds_sequence() || matches!(node.kind(), Kind::If | Kind::Unless) {
            self.note_unreached(node, &after);
            let has_jump = || node.subtree().any(is_jump);
            spot.exit.on_jump.splice(
                0..0,
                after.iter().filter(|usage| usage.point.is(Kind::Option) && has_jump()).copied(),
            );
        }
        let must_lead = spot.entry.guard != Guard::No || context.in_claim;
        let (heads, before): (Vec<_>, Vec<_>) =
            before.into_iter().partition(|usage| must_lead || usage.is_atomic());
        let must_trail = context.fuses_after();
        let (tails, after): (Vec<_>, Vec<_>) =
            after.into_iter().partition(|usage| must_trail || usage.is_atomic());
        spot.entry.heads.extend(heads);
        spot.exit.tails.splice(0..0, tails);

        let evades_escape = is_jump(node) && context.is_escapable && !must_lead;
        let (before, detoured) =
            if evades_escape { (Vec::new(), before) } else { (before, Vec::new()) };

        let has_labels = level == 0 && !self.moves_labels_to_loop(at);
        let labels = if has_labels { node.start_with_labels()..node.range().start } else { 0..0 };
        if spot.entry.opens_block && !labels.is_empty() {
            self.keep_label_from_start(at, !before.is_empty(), spot.entry.guard);
        }
        if before.is_empty() {
            self.copy(at, labels.clone());
            self.gap(at, start(node).max(labels.end));
        } else {
            self.before_labelled(at, labels.clone(), &before, &mut spot);
        }
        if evades_escape {
            self.before_jump(&detoured, &std::mem::take(&mut spot.entry.heads), context);
        }
        spot.entry.opens_block &= labels.is_empty();
        spot.entry.marks.extend(
            node.labels().filter(|_| has_labels && before.is_empty() && at.instance.is_none()),
        );
        let is_jumped_to = std::mem::take(&mut spot.entry.is_jumped_to);
        let needs_braces = (is_jumped_to || std::mem::take(&mut self.may_jump_here))
            && self.may_start_d_step(at, &spot);
        spot.entry.opens_block |= needs_braces;
        self.words(if needs_braces { &[sym::OPEN_BRACE] } else { &[] });
        self.replaced(at, level, spot);
        self.words(if needs_braces { &[sym::CLOSE_BRACE] } else { &[] });
        let is_gone = matches!(self.pieces.last_symbol(), Some(sym::OPEN_BRACE | sym::SEMICOLON));
        if level == 0 && !is_gone {
            self.copy(at, trailing(node));
        }
        self.separator();
        self.note_steps(&after, context);
        self.advise(&after, context);
    }

    /// Which steps an `around` with no code takes away without leaving a `skip`. One stays where the
    /// sequence would be empty, or a label, a declaration or a jump would change its meaning.
    fn removable(&mut self, steps: &[At<'a>]) -> Vec<bool> {
        let mut is_gone = vec![false; steps.len()];
        let takes_step = |at: &At<'a>| !matches!(at.node.kind(), Kind::Xr | Kind::Xs);
        let mut has_earlier = false;
        for (index, step) in steps.iter().enumerate() {
            let is_alone = step.instance.is_none()
                && self.uses.get(&step.node.id).is_some_and(|uses| uses.len() == 1);
            let usage = is_alone.then(|| self.uses_at(step, Timing::Around).pop()).flatten();
            let is_emptied = usage
                .and_then(|usage| self.snippet(usage))
                .is_some_and(|snippet| snippet.is_empty());
            let next = steps.get(index + 1).map(|next| next.node);
            let suits_next = next.map_or(has_earlier, |next| match next.kind() {
                Kind::DStep => false,
                Kind::Declaration | Kind::Decl | Kind::Xr | Kind::Xs | Kind::Unless => has_earlier,
                _ => has_earlier || !is_labelled(next),
            });
            is_gone[index] = is_emptied
                && !is_labelled(step.node)
                && (suits_next || !takes_step(step) && steps.len() > 1);
            has_earlier |= !is_gone[index] && takes_step(step);
        }
        is_gone
    }

    pub(super) fn refuse_in_claim(&mut self, usage: Use<'a>, statement: Node<'a>) {
        let reason = "in a never claim, advice must share a step with a condition";
        self.refuse(usage, statement, reason, "advise the condition that leads here");
    }

    /// A separator, unless a label waits for its statement.
    pub(super) fn separator_unless_labelled(&mut self) {
        let last = self.pieces.last_symbol();
        if last != Some(sym::COLON) {
            self.separator();
        }
        if !matches!(last, Some(sym::COLON | sym::OPEN_BRACE | sym::OPTION)) {
            self.pieces.push(Piece::Seam);
        }
    }
}

/// Whether a step's own `before` and `after` advice is still to be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Own {
    Due,
    Served,
}

impl Entry<'_> {
    /// The entry of a sequence that starts an option or an escape.
    pub(super) fn of_choice(self) -> Self {
        Self { guard: Guard::OfChoice, opens_block: true, heads: self.heads, ..Self::default() }
    }
}

impl Exit<'_> {
    pub(super) fn tails_only(&self) -> Self {
        Self { after: Vec::new(), ..self.clone() }
    }
}

impl Spot<'_> {
    pub(super) fn enclosed(mut self, enclosure: Enclosure) -> Self {
        self.exit.ends_atomic |= self.context.enclosure == Enclosure::None;
        self.context.enclosure = self.context.enclosure.max(enclosure);
        self.context.is_escapable &= enclosure != Enclosure::DStep;
        self
    }
}
