//! Heads of a loop run once. So its guards are written twice, and the advised copies jump in:
//!
//! ```text
//! do
//! :: g1 with heads; goto in1;
//!    top: do :: g1; in1: rest1 :: g2; in2: rest2 od; break
//! :: g2 with heads; goto in2
//! od
//! ```
//!
//! The outer `do` never repeats. It gives a `break` in a copied guard a loop to leave.

use super::around::exposed;
use super::blocks::Branch;
use super::sequence::is_jump;
use super::{ALWAYS, At, Exit, Planner, Spot, Use};
use crate::promela::{Kind, Node, Symbol, sym};

/// An option as the steps to write twice, the rest, and the label at which the rest starts.
struct Split<'a> {
    guard: Vec<At<'a>>,
    rest: Vec<At<'a>>,
    target: Symbol,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn loop_with_entry(
        &mut self,
        at: &At<'a>,
        branches: &[Branch<'a>],
        entering: Spot<'a>,
        inside: &Spot<'a>,
    ) {
        let usage = entering.entry.heads[0];
        let top = self.fresh("loop");
        let splits: Vec<_> =
            branches.iter().map(|branch| self.split_branch(branch, usage, top)).collect();
        self.words(&[sym::DO]);
        for (index, (branch, split)) in branches.iter().zip(&splits).enumerate() {
            let mut spot = Self::branch_spot(branch, &entering);
            spot.exit = if split.rest.is_empty() { spot.exit } else { Exit::default() };
            self.words(&[sym::OPTION]);
            let copy = self.pieces.list.len();
            self.sequence(split.guard.clone(), spot);
            let original =
                branch.at.instance.as_ref().map_or(branch.at.node, |instance| instance.usage.point);
            self.rename_labels_from(copy, original);
            self.words(&[sym::GOTO, split.target, sym::SEMICOLON]);
            if index > 0 {
                continue;
            }
            let mut marks = entering.entry.marks.clone();
            marks.retain(|&label| self.marks_wait(label));
            self.copy_labels(&marks, usage, inside.context);
            self.words(&[top, sym::COLON]);
            let range = at.node.range();
            self.copy(at, range.start..range.start + 1);
            branches
                .iter()
                .zip(&splits)
                .for_each(|(branch, split)| self.entered_option(branch, split, inside));
            self.copy(at, range.end - 1..range.end);
            self.words(&[sym::SEMICOLON, sym::BREAK]);
        }
        self.words(&[sym::OD]);
    }

    /// Writes an option of the loop itself, with the label that the copy of its guard jumps to.
    fn entered_option(
        &mut self,
        branch: &Branch<'a>,
        Split { guard, rest, target }: &Split<'a>,
        inside: &Spot<'a>,
    ) {
        let mut spot = Self::branch_spot(branch, inside);
        self.open_option(&branch.at);
        let Some(first) = rest.first() else { return self.sequence(guard.clone(), spot) };
        let exit = std::mem::take(&mut spot.exit);
        self.sequence(guard.clone(), spot);
        // These take no label, or hand it on to a step of their own.
        if matches!(
            first.node.kind(),
            Kind::DStep
                | Kind::For
                | Kind::Select
                | Kind::Declaration
                | Kind::Xr
                | Kind::Xs
                | Kind::Unless
        ) {
            self.jump_to_landing(*target);
            self.separator();
        } else {
            self.words(&[*target, sym::COLON]);
        }
        self.sequence(rest.clone(), Spot { exit, ..inside.further() });
    }

    fn split_branch(&mut self, branch: &Branch<'a>, usage: Use<'a>, top: Symbol) -> Split<'a> {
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
        self.note_written_twice(&guard[0], usage);
        let target = if rest.is_empty() { top } else { self.fresh("entered") };
        Split { guard, rest, target }
    }

    /// Only the first copy of `at` may declare what outlives it.
    fn note_written_twice(&mut self, at: &At<'a>, usage: Use<'a>) {
        let replaced =
            at.instance.as_ref().filter(|instance| instance.snippet.has_hole_in(at.node));
        let doubled = exposed(at.node)
            .chain(replaced.into_iter().flat_map(|instance| exposed(instance.usage.point)));
        for decl in doubled.filter(|defined| defined.is(Kind::Decl)) {
            self.note_doubled(decl, usage);
        }
    }

    fn note_doubled(&mut self, decl: Node<'a>, usage: Use<'a>) {
        if std::ptr::eq(decl.code, &self.model.code) {
            self.doubled.entry(decl.id).or_default();
            return self.touch(decl);
        }
        let reason = format!(
            "a guard must be written twice, and advice in it declares `{}`",
            decl.name_text()
        );
        self.refuse(usage, usage.point, &reason, "give the process that variable with `declare`");
    }

    pub(super) fn is_declared_again(&mut self, decl: Node<'a>) -> bool {
        self.doubled.get_mut(&decl.id).is_some_and(|is_written| std::mem::replace(is_written, true))
    }

    /// Writes the step that Spin makes of a declaration behind a statement. That sets only the first
    /// element of an array, and nothing of a structure.
    pub(super) fn initialise(&mut self, decl: &At<'a>) {
        let keyword = decl.node.declared_type().map(Node::keyword);
        if !keyword.is_some_and(Symbol::is_keyword) {
            return self.words(&ALWAYS);
        }
        self.words(decl.node.name().as_slice());
        if decl.node.child(Kind::Size).is_some() {
            self.words(&[sym::OPEN_BRACKET, sym::ZERO, sym::CLOSE_BRACKET]);
        }
        self.words(&[sym::EQUALS]);
        match decl.node.subject() {
            Some(value) => self.repeat(decl, value.range()),
            // Spin assigns no bare constant to a channel.
            None if keyword == Some(sym::CHAN) => self.words(&[sym::ZERO, sym::PLUS, sym::ZERO]),
            None => self.words(&[sym::ZERO]),
        }
    }
}
