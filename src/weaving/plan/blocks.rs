//! Statements that hold others, and how they hand their heads and tails down.

use super::counter::is_follower;
use super::sequence::{is_jump, start};
use super::{At, Context, Enclosure, Entry, Guard, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, sym};
use crate::semantics::first_statement;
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
            Kind::Select if self.is_counter_followed(at) => self.select_written_out(at, spot),
            Kind::Select if self.needs_options(at, &spot) => {
                self.select_as_options(at, spot.context)
            }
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
        let ends_atomic = spot.exit.ends_atomic || context.enclosure == Enclosure::None;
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
        self.close_with_tails(&tails, context, joined, ends_atomic);
    }

    fn for_loop(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let (context, mut tails) = (spot.context, spot.exit.tails);
        let is_written_out = self.is_counter_followed(at);
        if is_written_out {
            tails.retain(|usage| !is_follower(*usage, at));
        }
        self.heads_apart(at, &spot.entry.heads, context);
        if let Some(&usage) = tails.first().filter(|_| context.in_claim) {
            self.refuse_in_claim(usage, at.node);
        }
        let has_break = || at.node.subtree().any(|node| node.breaks_out_of(at.node));
        // A `break` runs the tails itself, and so must get past those behind the loop.
        let break_target = (!tails.is_empty() && has_break()).then(|| self.fresh("past"));
        let on_break = if break_target.is_some() { tails.clone() } else { Vec::new() };
        let inside = Spot {
            context: Context { in_loop: true, ..context },
            on_break,
            break_target,
            ..Spot::default()
        };
        if is_written_out {
            self.for_written_out(at, inside);
        } else {
            self.braces(at, inside);
        }
        if !tails.is_empty() {
            // The loop ends with a step that changes nothing, so advice behind it sees what that step left.
            self.separator();
            self.note_steps(&tails, context);
            self.apart(&[], &tails, context);
        }
        if let Some(past) = break_target {
            self.jump_to_landing(past);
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
        let shares_step = spot.context.fuses_after() || spot.has_advice();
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
    pub(super) fn branch_spot(branch: &Branch<'a>, outer: &Spot<'a>) -> Spot<'a> {
        let mut spot = Spot {
            entry: outer.entry.clone().of_choice(),
            exit: outer.exit.tails_only(),
            ..outer.further()
        };
        spot.entry.before.clone_from(&branch.before);
        spot.exit.after.clone_from(&branch.after);
        spot
    }

    pub(super) fn open_option(&mut self, option: &At<'a>) {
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
}
