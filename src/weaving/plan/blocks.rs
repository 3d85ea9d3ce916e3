//! Statements that hold others, and how they hand their heads and tails down.

use super::sequence::{Own, is_jump, start};
use super::{At, Context, Enclosure, Entry, Exit, Guard, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Symbol, sym};
use crate::weaving::behaviour::first_statement;
use crate::weaving::snippet::Hole;

/// An option, and the advice that it has or takes over from the option that it replaces.
#[derive(Clone)]
pub(super) struct Branch<'a> {
    pub at: At<'a>,
    pub before: Vec<Use<'a>>,
    pub after: Vec<Use<'a>>,
}

impl<'a> Planner<'a, '_> {
    /// Writes the statement itself, without its labels and its own advice.
    pub(super) fn construct(&mut self, at: &At<'a>, mut spot: Spot<'a>) {
        match at.node.kind() {
            Kind::Block | Kind::Call => self.braces(at, spot),
            Kind::Atomic => {
                spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
                self.braces(at, spot.enclosed(Enclosure::Atomic));
            }
            Kind::DStep => self.d_step(at, spot),
            Kind::If => self.options(at, spot),
            Kind::Do => self.repetition(at, spot),
            Kind::For => self.for_loop(at, spot),
            Kind::Unless => self.unless(at, spot),
            _ => self.simple(at, spot),
        }
    }

    /// Writes what stands before the first step, the steps, and the closing brace.
    fn braces(&mut self, at: &At<'a>, mut spot: Spot<'a>) {
        let (range, steps) = (at.node.range(), at.steps());
        self.copy(at, range.start..start(steps[0].node));
        spot.entry.opens_block = true;
        spot.entry.is_leading = false;
        self.sequence(steps, spot);
        self.copy(at, range.end - 1..range.end);
    }

    /// Advice on a whole `d_step` goes inside if it can. Otherwise an `atomic` joins the two.
    fn d_step(&mut self, at: &At<'a>, mut spot: Spot<'a>) {
        let context = spot.context;
        spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
        let guard = first_statement(at.node);
        let is_nested = context.enclosure == Enclosure::DStep;
        let can_lift = !is_nested
            && !guard.kind().is_scoped()
            && at.steps()[0].node == guard
            && !self.is_touched(&at.to(guard), &Spot::default());
        let lifts_heads = can_lift && !self.are_straight(&spot.entry.heads);
        let lifts_tails = !is_nested && !self.are_straight(&spot.exit.tails);
        if !lifts_heads && !lifts_tails {
            return self.braces(at, spot.enclosed(Enclosure::DStep));
        }
        let joined = Context { enclosure: Enclosure::Atomic, ..context };
        let tails = if lifts_tails { std::mem::take(&mut spot.exit.tails) } else { Vec::new() };
        self.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
        if lifts_heads {
            let heads = std::mem::take(&mut spot.entry.heads);
            let is_condition = self.lifted_guard(&at.to(guard), &heads, joined);
            if is_condition {
                let mut steps = at.steps();
                self.words(&[sym::D_STEP, sym::OPEN_BRACE, sym::TRUE, sym::SEMICOLON]);
                steps.remove(0);
                let rest = Spot { entry: Entry::default(), ..spot }.enclosed(Enclosure::DStep);
                if steps.is_empty() {
                    self.advise(&rest.exit.tails, rest.context)
                } else {
                    self.sequence(steps, rest)
                }
                self.words(&[sym::CLOSE_BRACE]);
            } else {
                self.braces(at, spot.enclosed(Enclosure::DStep));
            }
        } else {
            self.braces(at, spot.enclosed(Enclosure::DStep));
        }
        self.close_with_tails(&tails, context, joined);
    }

    fn for_loop(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let (context, tails) = (spot.context, spot.exit.tails);
        self.heads_apart(at, &spot.entry.heads, context);
        if let Some(&usage) = tails.first().filter(|_| context.in_claim) {
            self.refuse_in_claim(usage, at.node);
        }
        let has_break = || at.node.subtree().any(|node| node.breaks_out_of(at.node));
        // A `break` runs the tails itself, and so must get past those behind the loop.
        let break_target = (!tails.is_empty() && has_break()).then(|| self.fresh("past"));
        let on_break = if break_target.is_some() { tails.clone() } else { Vec::new() };
        self.braces(
            at,
            Spot {
                context: Context { in_loop: true, ..context },
                on_break,
                break_target,
                ..Spot::default()
            },
        );
        if !tails.is_empty() {
            // The loop ends with a step that changes nothing, so advice behind it sees what that step left.
            self.separator();
            self.note_steps(&tails, context);
            self.apart(&[], &tails, context);
        }
        if let Some(past) = break_target {
            self.words(&[sym::GOTO, past, sym::SEMICOLON]);
            self.landing(past);
        }
    }

    /// The options of an `if` or `do`, with each `around` spliced in.
    pub(super) fn branches(&mut self, at: &At<'a>, spot: &Spot<'a>) -> Vec<Branch<'a>> {
        let mut branches = Vec::new();
        for option in at.node.options().map(|option| at.to(option)) {
            let (before, after) =
                (self.uses_at(&option, Timing::Before), self.uses_at(&option, Timing::After));
            let replacements = self.replace_option(&option, 0, spot.context);
            branches.extend(replacements.into_iter().map(|at| Branch {
                at,
                before: before.clone(),
                after: after.clone(),
            }));
        }
        if branches.is_empty()
            && let Some(usage) = at
                .node
                .options()
                .find_map(|option| self.uses_at(&at.to(option), Timing::Around).pop())
        {
            self.refuse(
                usage,
                at.node,
                "no option would be left",
                "keep one, or replace the whole statement",
            );
        }
        // Spin moves a bare `else` to the end, and takes a wrapped one when no earlier option is open.
        if let Some(index) = branches.iter().position(|branch| self.wraps_else(branch, spot)) {
            branches[index..].rotate_left(1);
        }
        branches
    }

    fn wraps_else(&self, branch: &Branch<'a>, spot: &Spot<'a>) -> bool {
        let replaced = branch.at.instance.as_ref().filter(|instance| {
            instance
                .snippet
                .hole(first_statement(branch.at.node))
                .is_some_and(|hole| hole != Hole::Rest)
        });
        let original =
            replaced.map(|instance| instance.usage.point).filter(|point| point.is(Kind::Option));
        let Some(guard) =
            original.unwrap_or(branch.at.node).steps().next().filter(|guard| guard.is(Kind::Else))
        else {
            return false;
        };
        let own = self.uses.get(&guard.id).filter(|_| branch.at.instance.is_none());
        let is_plain_after =
            |usage: &Use<'a>| usage.advice.timing == Timing::After && !usage.is_atomic();
        let shares_step = spot.context.is_escapable || spot.context.in_claim || spot.has_advice();
        let jumps = guard
            .next_sibling()
            .filter(|next| is_jump(*next) && branch.at.instance.is_none())
            .and_then(|jump| self.uses.get(&jump.id));
        let uses: Vec<&Use<'a>> =
            own.into_iter().flatten().chain(&branch.before).chain(&branch.after).collect();
        original.is_some()
            || branch.at.is_atomic_copy()
            || !uses.iter().all(|usage| is_plain_after(usage))
            || jumps.is_some_and(|uses| uses.iter().any(|usage| usage.is_atomic()))
            || (shares_step && (spot.has_advice() || !uses.is_empty() || jumps.is_some()))
    }

    /// The spot of an option's sequence, within the spot of its `if` or `do`.
    fn branch_spot(branch: &Branch<'a>, outer: &Spot<'a>) -> Spot<'a> {
        let mut spot = Spot {
            entry: outer.entry.clone().of_choice(),
            exit: outer.exit.tails_only(),
            ..outer.further()
        };
        spot.entry.before.clone_from(&branch.before);
        spot.exit.after.clone_from(&branch.after);
        spot
    }

    fn open_option(&mut self, option: &At<'a>) {
        let first = option.node.range().start;
        if let Some(instance) = &option.instance {
            self.gap(&At::model(instance.usage.point), instance.usage.point.range().start);
        }
        self.copy(option, first..first + 1);
    }

    pub(super) fn write_branches(&mut self, branches: &[Branch<'a>], spot: &Spot<'a>) {
        let mut may_jump_here = false;
        for branch in branches {
            self.open_option(&branch.at);
            self.steps_of(&branch.at, Self::branch_spot(branch, spot));
            may_jump_here |= self.may_jump_here;
        }
        self.may_jump_here = may_jump_here;
    }

    fn options(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let range = at.node.range();
        self.copy(at, range.start..range.start + 1);
        let branches = self.branches(at, &spot);
        self.write_branches(&branches, &spot);
        self.copy(at, range.end - 1..range.end);
    }

    fn repetition(&mut self, at: &At<'a>, outer: Spot<'a>) {
        let context = Context { in_loop: true, ..outer.context };
        let inside = Spot { context, on_break: outer.exit.tails.clone(), ..Spot::default() };
        if outer.entry.heads.is_empty() {
            return self.options(at, inside);
        }
        let entering = Spot { entry: outer.entry, ..inside.clone() };
        let branches = self.branches(at, &entering);
        if !branches.is_empty() {
            self.loop_with_entry(at, &branches, entering, &inside);
        }
    }

    /// Heads of a loop run once. So its guards are written twice, and the advised copies jump in:
    ///
    /// ```text
    /// do
    /// :: g1 with heads; goto in1;
    ///    top: do :: g1; in1: rest1 :: g2; in2: rest2 od; break
    /// :: g2 with heads; goto in2
    /// od
    /// ```
    ///
    /// The outer `do` never repeats. It gives a `break` in a copied guard a loop to leave.
    fn loop_with_entry(
        &mut self,
        at: &At<'a>,
        branches: &[Branch<'a>],
        entering: Spot<'a>,
        inside: &Spot<'a>,
    ) {
        let usage = entering.entry.heads[0];
        let top = self.fresh("loop");
        let parts: Vec<_> =
            branches.iter().map(|branch| self.split_branch(branch, usage, top)).collect();
        self.words(&[sym::DO]);
        for (index, (branch, (guard, rest, target))) in branches.iter().zip(&parts).enumerate() {
            let mut spot = Self::branch_spot(branch, &entering);
            spot.exit = if rest.is_empty() { spot.exit } else { Exit::default() };
            self.words(&[sym::OPTION]);
            self.sequence(guard.clone(), spot);
            self.words(&[sym::GOTO, *target, sym::SEMICOLON]);
            if index > 0 {
                continue;
            }
            let mut marks = entering.entry.marks.clone();
            marks.retain(|&label| self.marks_wait(label));
            self.copy_labels(&marks, usage, inside.context);
            self.words(&[top, sym::COLON]);
            let range = at.node.range();
            self.copy(at, range.start..range.start + 1);
            for (branch, (guard, rest, target)) in branches.iter().zip(&parts) {
                let mut spot = Self::branch_spot(branch, inside);
                let exit =
                    if rest.is_empty() { Exit::default() } else { std::mem::take(&mut spot.exit) };
                self.open_option(&branch.at);
                self.sequence(guard.clone(), spot);
                if !rest.is_empty() {
                    let needs_braces = rest[0].node.is(Kind::DStep)
                        || matches!(rest[0].node.kind(), Kind::For | Kind::Select);
                    self.words(&[*target, sym::COLON]);
                    self.words(if needs_braces { &[sym::OPEN_BRACE] } else { &[] });
                    let (head, tail) = rest.split_at(if needs_braces { 1 } else { rest.len() });
                    let last = Spot { exit, ..inside.further() };
                    self.sequence(
                        head.to_vec(),
                        if tail.is_empty() { last.clone() } else { inside.further() },
                    );
                    self.words(if needs_braces {
                        &[sym::CLOSE_BRACE, sym::SEMICOLON]
                    } else {
                        &[]
                    });
                    if !tail.is_empty() {
                        self.sequence(tail.to_vec(), last);
                    }
                }
            }
            self.copy(at, range.end - 1..range.end);
            self.words(&[sym::SEMICOLON, sym::BREAK]);
        }
        self.words(&[sym::OD]);
    }

    /// An option as the steps to write twice, the rest, and the label at which the rest starts.
    fn split_branch(
        &mut self,
        branch: &Branch<'a>,
        usage: Use<'a>,
        top: Symbol,
    ) -> (Vec<At<'a>>, Vec<At<'a>>, Symbol) {
        if let Some(instance) = branch.at.instance.as_ref().filter(|_| branch.at.is_atomic_copy()) {
            let reason =
                "advice before this loop must jump into the option, which would split the step";
            self.refuse(
                instance.usage,
                instance.usage.point,
                reason,
                "advise the statement that leads to the loop",
            );
        }
        let mut guard = branch.at.steps();
        let has_jump = guard
            .get(1)
            .is_some_and(|next| is_jump(next.node) && next.node.labels().next().is_none());
        let rest = guard.split_off(1 + usize::from(has_jump));
        if let Some(defined) = super::around::unrepeatable(guard[0].node) {
            let reason = format!(
                "the guards of the loop must be written twice, and one defines `{}`",
                defined.name_text()
            );
            self.refuse(usage, usage.point, &reason, "advise the statement that leads to the loop");
        }
        if let Some(first) = rest.first().filter(|first| first.node.is(Kind::Declaration)) {
            let reason = "a declaration follows a guard of the loop, and nothing can jump to one";
            self.refuse(
                usage,
                first.node,
                reason,
                "move the declaration to the start of the process",
            );
        }
        let target = if rest.is_empty() { top } else { self.fresh("entered") };
        (guard, rest, target)
    }

    fn unless(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let (context, parts) = (spot.context, at.steps());
        let [main, escape] = &parts[..] else { return };
        if let Some(&usage) = spot
            .entry
            .heads
            .first()
            .filter(|_| spot.entry.guard == Guard::OfChoice || context.in_claim)
        {
            let reason =
                "either part of this `unless` can start the option, so it has no one guard";
            return self.refuse(
                usage,
                at.node,
                reason,
                "advise the first statements of its two parts",
            );
        }
        let mut inside = spot.clone();
        let heads = std::mem::take(&mut inside.entry.heads);
        self.heads_apart(at, &heads, context);
        inside.entry.guard = if heads.is_empty() { inside.entry.guard } else { Guard::No };
        inside.context.is_escapable = context.enclosure != Enclosure::DStep;
        let earlier = self.detours.len();
        self.unless_part(main, inside);
        self.copy(at, main.node.range().end..main.node.range().end + 1);
        self.unless_part(
            escape,
            Spot {
                entry: Entry::default().of_choice(),
                exit: spot.exit.tails_only(),
                ..spot.further()
            },
        );
        if !context.is_escapable {
            self.write_detours(earlier, context);
        }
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
        if let Some(usage) =
            own.filter(|_| is_labelled && matches!(part.node.kind(), Kind::Atomic | Kind::DStep))
        {
            let reason = "Spin moves the escape of a labelled `unless` into this block, which advice would undo";
            self.refuse(usage, part.node, reason, "put braces around the block");
        }
        self.gap(part, start(part.node));
        self.words(&[sym::OPEN_BRACE]);
        self.step(part, Own::Due, spot);
        self.words(&[sym::CLOSE_BRACE]);
    }
}
