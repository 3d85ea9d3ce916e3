//! `do`. Its tails go to its `break`s. Its heads run once, so its guards are written twice, and the
//! advised copies jump in:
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

use super::Walker;
use super::choices::Branch;
use crate::promela::{Kind, Node, Symbol};
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Context, Inherited, OnExit};
use crate::weaving::plan::join::SecondCopies;
use crate::weaving::plan::labels::LabelCopies;
use crate::weaving::plan::replacements::exposed;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::plan::{is_jump, is_labelled};
use crate::weaving::selection::Use;
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

/// An option, split into the steps that are written twice and the rest.
struct SplitOption<'a> {
    branch: Branch<'a>,
    guard: Vec<Occurrence<'a>>,
    rest: Vec<Occurrence<'a>>,
    /// The copy of the guard jumps to this label.
    target: Symbol,
}

pub struct Loops<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub names: &'p FreshNames<'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub second_copies: &'p SecondCopies,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Loops<'_, 'a> {
    pub fn repetition(
        &self,
        out: &mut Speller<'a>,
        repetition: &Occurrence<'a>,
        inherited: Inherited<'a>,
    ) {
        let mut each_round = Inherited::only(Context { in_loop: true, ..inherited.context });
        each_round.on_break = inherited.on_exit.tails;
        let Some(&usage) = inherited.on_entry.heads.first() else {
            return self.walker.choices().choice(out, repetition, &each_round);
        };
        let first_round = Inherited { on_entry: inherited.on_entry, ..each_round.clone() };
        let branches = self.walker.choices().branches(out, repetition, &first_round);
        if branches.is_empty() {
            return;
        }
        let top = self.names.starting_with("loop");
        let options: Vec<_> =
            branches.into_iter().map(|branch| self.split(branch, usage, top)).collect();
        out.wrap(Wrapper::Do, |out| {
            self.copy_of_guard(out, &options[0], &first_round);
            self.labels.copy_marks(out, &first_round.on_entry.marks, usage, each_round.context);
            out.write(Phrase::Label(top));
            out.copy(repetition, Part::Keyword);
            for option in &options {
                self.option_of_loop(out, option, &each_round);
            }
            out.copy(repetition, Part::End);
            out.separate();
            out.write(Phrase::Break);
            for option in &options[1..] {
                self.copy_of_guard(out, option, &first_round);
            }
        });
    }

    /// Writes an option of the outer `do`, up to its jump.
    fn copy_of_guard(
        &self,
        out: &mut Speller<'a>,
        option: &SplitOption<'a>,
        first_round: &Inherited<'a>,
    ) {
        let mut inherited = option.branch.inherits(first_round);
        if !option.rest.is_empty() {
            inherited.on_exit = OnExit::default();
        }
        out.write(Phrase::Option);
        self.labels.with_new_labels(out, option.branch.option.model_node(), |out| {
            self.walker.sequence(out, option.guard.clone(), inherited);
        });
        out.write(Phrase::Goto(option.target));
        out.separate();
    }

    /// Writes an option of the loop itself, with the label that the copy of its guard jumps to.
    fn option_of_loop(
        &self,
        out: &mut Speller<'a>,
        option: &SplitOption<'a>,
        each_round: &Inherited<'a>,
    ) {
        let mut of_guard = option.branch.inherits(each_round);
        option.branch.open(out);
        let Some(next) = option.rest.first() else {
            return self.walker.sequence(out, option.guard.clone(), of_guard);
        };
        let mut of_rest = each_round.in_middle();
        of_rest.on_exit = std::mem::take(&mut of_guard.on_exit);
        self.walker.sequence(out, option.guard.clone(), of_guard);
        if takes_label(next.node.first_in_tree()) {
            out.write(Phrase::Label(option.target));
        } else {
            out.write(Phrase::OpenLanding(option.target));
            out.separate();
        }
        self.walker.sequence(out, option.rest.clone(), of_rest);
    }

    /// `usage` is the first head of the loop, and `top` its label.
    fn split(&self, branch: Branch<'a>, usage: Use<'a>, top: Symbol) -> SplitOption<'a> {
        if let Some(instance) = &branch.option.instance
            && branch.option.is_atomic_replacement()
        {
            self.reporter.refuse(
                instance.usage,
                instance.usage.point,
                "advice before this loop must jump into the option, which would split the step",
                "advise the statement that leads to the loop",
            );
        }
        let mut guard = self.index.join_stretches(branch.option.steps());
        let jumps_at_once =
            guard.get(1).is_some_and(|next| is_jump(next.node) && !is_labelled(next.node));
        let rest = guard.split_off(if jumps_at_once { 2 } else { 1 });
        self.prepare_second_copy(&guard[0], usage);
        let target = if rest.is_empty() { top } else { self.names.starting_with("entered") };
        SplitOption { branch, guard, rest, target }
    }

    /// Only the first copy of `guard` may declare what outlives it.
    fn prepare_second_copy(&self, guard: &Occurrence<'a>, usage: Use<'a>) {
        let is_variable = |defined: &Node<'a>| defined.is(Kind::Decl);
        if let Some(instance) = &guard.instance {
            for decl in exposed(guard.node).filter(is_variable) {
                let reason = format!(
                    "a guard must be written twice, and advice in it declares `{}`",
                    decl.name_text()
                );
                let way_forward = "give the process that variable with `declare`";
                self.reporter.refuse(usage, usage.point, &reason, way_forward);
            }
            if !instance.snippet.has_hole_in(guard.node) {
                return;
            }
        }
        for decl in exposed(guard.model_node()).filter(is_variable) {
            self.second_copies.expect(decl);
            self.index.touch(decl);
        }
    }
}

/// The other statements take no label, or hand it on to a step of their own.
fn takes_label(statement: Node<'_>) -> bool {
    !matches!(
        statement.kind(),
        Kind::DStep
            | Kind::For
            | Kind::Select
            | Kind::Declaration
            | Kind::Xr
            | Kind::Xs
            | Kind::Unless
    )
}
