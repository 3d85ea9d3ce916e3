//! The options of an `if` or a `do`, each of which gets the heads and tails of the whole.

use super::Walker;
use crate::aspect::Timing;
use crate::promela::Kind;
use crate::semantics::first_statement;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::Inherited;
use crate::weaving::plan::is_jump;
use crate::weaving::plan::replacements::Replacements;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::selection::Use;
use crate::weaving::snippet::Hole;
use crate::weaving::spell::{Part, Speller};

/// An option, and the advice that it has or takes over from the option that it replaces.
pub struct Branch<'a> {
    pub option: Occurrence<'a>,
    pub before: Vec<Use<'a>>,
    pub after: Vec<Use<'a>>,
}

impl<'a> Branch<'a> {
    /// What the sequence of the option inherits, if its `if` or `do` inherits `whole`.
    pub fn inherits(&self, whole: &Inherited<'a>) -> Inherited<'a> {
        let mut inherited = whole.in_middle();
        inherited.on_entry = whole.on_entry.clone().for_choice();
        inherited.on_entry.before.clone_from(&self.before);
        inherited.on_exit = whole.on_exit.for_choice();
        inherited.on_exit.after.clone_from(&self.after);
        inherited
    }

    /// Writes the `::`, in the place of the option that it replaces.
    pub fn open(&self, out: &mut Speller<'a>) {
        if !self.option.is_in_model() {
            out.move_to(&Occurrence::in_model(self.option.model_node()), Part::Statement);
        }
        out.copy(&self.option, Part::Keyword);
    }
}

pub struct Choices<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub replacements: &'p Replacements<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Choices<'_, 'a> {
    pub fn choice(
        &self,
        out: &mut Speller<'a>,
        choice: &Occurrence<'a>,
        inherited: &Inherited<'a>,
    ) {
        out.copy(choice, Part::Keyword);
        let branches = self.branches(out, choice, inherited);
        self.write_branches(out, &branches, inherited);
        out.copy(choice, Part::End);
    }

    /// The options of an `if` or `do`, with each `around` spliced in.
    pub fn branches(
        &self,
        out: &mut Speller<'a>,
        choice: &Occurrence<'a>,
        inherited: &Inherited<'a>,
    ) -> Vec<Branch<'a>> {
        let options = self.options(choice, inherited);
        let mut branches = Vec::new();
        for original in &options {
            for option in self.replacements.options_for(out, original, 0, inherited.context) {
                let before = self.index.with_timing(original, Timing::Before).collect();
                let after = self.index.with_timing(original, Timing::After).collect();
                branches.push(Branch { option, before, after });
            }
        }
        let innermost_around = |option| self.index.with_timing(option, Timing::Around).last();
        if branches.is_empty()
            && let Some(usage) = options.iter().find_map(innermost_around)
        {
            let way_forward = "keep one, or replace the whole statement";
            self.reporter.refuse(usage, choice.node, "no option would be left", way_forward);
        }
        // Spin moves a bare `else` to the end, and takes a wrapped one when no earlier option is open.
        if let Some(number) = branches.iter().position(|branch| self.wraps_else(branch, inherited))
        {
            branches[number..].rotate_left(1);
        }
        branches
    }

    /// The options as they are written, with those that a `$body` stands for put in.
    fn options(&self, choice: &Occurrence<'a>, inherited: &Inherited<'a>) -> Vec<Occurrence<'a>> {
        let mut options = Vec::new();
        let mut splicing = None;
        for option in choice.node.options().map(|option| choice.with(option)) {
            match &option.instance {
                Some(instance) if option.holds_options() => {
                    splicing = Some(instance.usage);
                    let inner = self.replacements.inner_choice(&option, instance, inherited);
                    options.extend(inner.iter().flat_map(|inner| self.options(inner, inherited)));
                }
                _ => options.push(option),
            }
        }
        let is_else =
            |option: &&Occurrence<'a>| option.node.openers().any(|first| first.is(Kind::Else));
        if let Some(usage) = splicing
            && options.iter().filter(is_else).count() > 1
        {
            let way_forward = "replace the model's own, with `around : option(else())`";
            self.reporter.refuse(usage, usage.point, "it would have a second `else`", way_forward);
        }
        options
    }

    pub fn write_branches(
        &self,
        out: &mut Speller<'a>,
        branches: &[Branch<'a>],
        inherited: &Inherited<'a>,
    ) {
        let mut any_may_jump = false;
        for branch in branches {
            branch.open(out);
            self.walker.blocks().steps_of(out, &branch.option, branch.inherits(inherited));
            any_may_jump |= out.may_jump_here;
        }
        out.may_jump_here = any_may_jump;
    }

    /// Whether the option starts with an `else` that may end up inside a wrapper.
    fn wraps_else(&self, branch: &Branch<'a>, inherited: &Inherited<'a>) -> bool {
        let option = &branch.option;
        let first_hole = option.with(first_statement(option.node)).hole();
        let keeps_guard = first_hole.is_some_and(|hole| hole != Hole::Rest)
            && option.model_node().is(Kind::Option);
        let written = if keeps_guard { option.model_node() } else { option.node };
        let Some(guard) = written.steps().next().filter(|guard| guard.is(Kind::Else)) else {
            return false;
        };
        if keeps_guard || option.is_atomic_replacement() || inherited.has_advice() {
            return true;
        }
        let starts_stretch = |step| self.index.stretch_at(&option.with(step)).is_some();
        if starts_stretch(guard) || guard.next_sibling().is_some_and(starts_stretch) {
            return true;
        }
        let on_guard = self.index.all(&option.with(guard));
        let on_jump = match guard.next_sibling() {
            Some(next) if is_jump(next) => self.index.all(&option.with(next)),
            _ => &[],
        };
        let shares_step = |usage: &Use<'a>| usage.is_atomic() || inherited.context.fuses_after();
        let mut uses = on_guard.iter().chain(&branch.before).chain(&branch.after);
        uses.any(|usage| usage.advice.timing != Timing::After || shares_step(usage))
            || on_jump.iter().any(shares_step)
    }
}
