//! One step of a sequence: its labels, its plain advice, and which of its advice becomes heads and tails.

use std::mem::take;

use super::Walker;
use super::counters::labels_its_loop;
use crate::aspect::Timing;
use crate::promela::{Kind, Node};
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Context, Enclosure, Inherited};
use crate::weaving::plan::join::Detours;
use crate::weaving::plan::labels::LabelCopies;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::plan::{is_jump, is_labelled};
use crate::weaving::selection::Use;
use crate::weaving::snippet::{Hole, Snippet};
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

/// Whether a step's own `before` and `after` advice has been given to another step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OwnAdvice {
    Pending,
    Placed,
}

/// The advice of a statement that takes steps of its own.
struct Plain<'a> {
    before: Vec<Use<'a>>,
    after: Vec<Use<'a>>,
}

pub struct Steps<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub names: &'p FreshNames<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub detours: &'p Detours<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Steps<'_, 'a> {
    /// Writes one step with its labels, its advice and its separator.
    pub fn step(
        &self,
        out: &mut Speller<'a>,
        step: &Occurrence<'a>,
        own_advice: OwnAdvice,
        mut inherited: Inherited<'a>,
    ) {
        let needs_braces =
            inherited.on_entry.is_jumped_to && self.may_start_d_step(step, &inherited);
        if !self.index.is_changed(step, &inherited) && !step.node.is(Kind::Decl) && !needs_braces {
            out.copy(step, Part::Step);
            return out.separate();
        }
        out.move_to(step, Part::Step);
        self.mark_displaced_loop(out, step, inherited.context);
        if own_advice == OwnAdvice::Placed {
            inherited.on_break.clear();
        } else {
            inherited.on_entry.before.extend(self.index.with_timing(step, Timing::Before));
            inherited.on_exit.after.splice(0..0, self.index.with_timing(step, Timing::After));
        }
        if let Some(hole) = step.hole()
            && let Some(instance) = &step.instance
        {
            out.copy(step, Part::Labels);
            self.walker.around().fill(out, hole, step.node, instance, inherited);
            return out.separate();
        }
        self.statement(out, step, 0, inherited);
    }

    /// `around` leaves the labels of a loop at the start of its code. If the loop itself comes later, no
    /// further round would pass them, so it gets copies of those that mark it.
    fn mark_displaced_loop(&self, out: &mut Speller<'a>, step: &Occurrence<'a>, context: Context) {
        let Some(instance) = &step.instance else { return };
        let point = instance.usage.point;
        let is_the_loop = step.hole() == Some(Hole::Proceed)
            || step.node.options().any(|option| step.with(option).holds_options());
        let start = instance.snippet.code.root().steps().next();
        let is_at_start = start.into_iter().flat_map(Node::openers).any(|first| first == step.node);
        if point.first_in_tree().is(Kind::Do) && is_the_loop && !is_at_start {
            self.labels.copy_marks(out, &Vec::from_iter(point.labels()), instance.usage, context);
        }
    }

    /// Writes a statement inside `level` of its `around`s, with the advice that it inherits. Its labels
    /// and its separator belong to level 0.
    pub fn statement(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        level: usize,
        mut inherited: Inherited<'a>,
    ) {
        let context = inherited.context;
        let Plain { before, after } = self.sort_advice(statement.node, &mut inherited);
        let has_labels = level == 0 && !self.walker.counters().moves_labels_to_loop(statement);
        let evades_escape = is_jump(statement.node)
            && context.is_escapable
            && !inherited.on_entry.is_guard()
            && !context.in_claim;
        if evades_escape {
            self.labels_and_before(out, statement, has_labels, &[], &mut inherited);
            let heads = take(&mut inherited.on_entry.heads);
            self.detours.before_jump(out, &before, &heads, context);
        } else {
            self.labels_and_before(out, statement, has_labels, &before, &mut inherited);
        }

        let is_jumped_to =
            take(&mut inherited.on_entry.is_jumped_to) || take(&mut out.may_jump_here);
        let needs_braces = is_jumped_to && self.may_start_d_step(statement, &inherited);
        // A stretch writes nothing of its own, so the jump leads to its first statement.
        out.may_jump_here |= is_jumped_to && statement.node.is_stretch();
        inherited.on_entry.opens_block |= needs_braces;
        out.wrap(needs_braces.then_some(Wrapper::Braces), |out| {
            self.walker.around().replaced(out, statement, level, inherited);
        });
        if level == 0 {
            out.copy(statement, Part::Separators);
        }
        out.separate();
        self.reporter.warn_of_added_steps(&after, context);
        self.advice.write(out, &after, context);
    }

    /// Makes heads and tails of the advice that must share a step with the statement, and returns the
    /// rest.
    fn sort_advice(&self, node: Node<'a>, inherited: &mut Inherited<'a>) -> Plain<'a> {
        let context = inherited.context;
        let mut before = take(&mut inherited.on_entry.before);
        let mut after = take(&mut inherited.on_exit.after);
        if is_jump(node) {
            // Control never falls out of a jump, so tails from outside do not apply.
            inherited.on_exit.tails.clear();
            before.append(&mut after);
            before.append(&mut inherited.on_exit.on_jump);
            let on_break = take(&mut inherited.on_break);
            if node.is(Kind::Break) {
                before.extend(on_break);
            }
            if context.in_claim && !inherited.on_entry.is_guard() {
                self.reporter.refuse_in_claim(&before, node);
            }
        } else if node.kind().holds_sequence() || matches!(node.kind(), Kind::If | Kind::Unless) {
            self.reporter.warn_if_unreached(node, &after);
            let after_option: Vec<_> =
                after.iter().copied().filter(|usage| usage.point.is(Kind::Option)).collect();
            if !after_option.is_empty() && node.subtree().any(is_jump) {
                inherited.on_exit.on_jump.splice(0..0, after_option);
            }
        }
        let must_lead = inherited.on_entry.is_guard() || context.in_claim;
        let (heads, before): (Vec<_>, Vec<_>) =
            before.into_iter().partition(|usage| must_lead || usage.is_atomic());
        let (tails, after): (Vec<_>, Vec<_>) =
            after.into_iter().partition(|usage| context.fuses_after() || usage.is_atomic());
        inherited.on_entry.heads.extend(heads);
        inherited.on_exit.tails.splice(0..0, tails);
        Plain { before, after }
    }

    /// Whether what is written for `step` may start with a `d_step`, to which Spin takes no jump.
    fn may_start_d_step(&self, step: &Occurrence<'a>, inherited: &Inherited<'a>) -> bool {
        let node = step.node;
        if !node.is(Kind::Unless) {
            return node.is(Kind::DStep);
        }
        // Spin stops at an `atomic`, and braces would keep a labelled one from getting its escape.
        let is_open = node.steps().next().is_some_and(|main| !main.is(Kind::Atomic));
        is_open
            && (self.index.is_changed(step, inherited)
                || node.openers().any(|opener| opener.is(Kind::DStep)))
    }

    /// Writes what stands in front of the statement: its labels, if it `has_labels` at this level, and its
    /// plain `before` advice.
    fn labels_and_before(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        has_labels: bool,
        before: &[Use<'a>],
        inherited: &mut Inherited<'a>,
    ) {
        if has_labels && statement.is_labelled() {
            if inherited.on_entry.opens_block {
                self.keep_label_from_start(out, statement, before, inherited);
            }
            inherited.on_entry.opens_block = false;
        }
        if !before.is_empty() {
            return self.before_advice(out, statement, has_labels, before, inherited);
        }
        copy_labels(out, statement, has_labels);
        if has_labels && statement.is_in_model() {
            inherited.on_entry.marks.extend(statement.labels());
        }
    }

    /// Spin takes a label at the start of a block only on a `do`, which advice may put in second place.
    fn keep_label_from_start(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        before: &[Use<'a>],
        inherited: &Inherited<'a>,
    ) {
        let displaces_loop = |&usage: &Use<'a>| {
            usage.is_atomic() || !self.advice.snippet(usage).is_some_and(may_start_with_loop)
        };
        let displacing = self.index.with_timing(statement, Timing::Around).find(displaces_loop);
        if let Some(usage) = displacing
            && inherited.on_entry.is_guard()
        {
            let reason = "its label would be on a guard, which Spin does not take";
            self.reporter.refuse(usage, statement.node, reason, "advise the options of the loop");
        } else if displacing.is_some() || !before.is_empty() {
            out.write(Phrase::Skip);
            out.separate();
        }
    }

    /// Writes plain `before` advice, between the labels of its statement and the copies of those.
    fn before_advice(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        has_labels: bool,
        before: &[Use<'a>],
        inherited: &mut Inherited<'a>,
    ) {
        let node = statement.node;
        let context = inherited.context;
        // The first step of a loop that Spin makes cannot carry a label, and cannot block.
        let labels_stay = labels_its_loop(node);
        let marks = &mut inherited.on_entry.marks;
        if !labels_stay {
            copy_labels(out, statement, has_labels);
            if has_labels {
                marks.extend(statement.labels());
            }
        }
        marks.retain(|&label| self.labels.marks_wait(label));
        self.reporter.warn_of_added_steps(before, context);
        if marks.is_empty() {
            self.advice.write(out, before, context);
        } else {
            self.advice_as_one_step(out, before, context);
        }
        if self.advice.has_code(before) {
            move_past_labels(out, statement, has_labels);
            if !labels_stay {
                self.labels.copy_marks(out, marks, before[0], context);
            }
            // Spin moves an escape into a labelled `atomic`, so the label must not leave it bare.
            if marks.is_empty() && has_labels && is_labelled(node) && node.is(Kind::Unless) {
                out.write(Phrase::Label(self.names.starting_with("label")));
            }
            inherited.on_entry.opens_block = false;
            inherited.on_entry.is_leading = false;
        }
        if labels_stay && has_labels {
            out.copy(statement, Part::Labels);
        }
    }

    /// Leaves no unmarked state between a label and its copy.
    fn advice_as_one_step(&self, out: &mut Speller<'a>, uses: &[Use<'a>], context: Context) {
        let snippets = uses.iter().filter_map(|&usage| self.advice.snippet(usage));
        let nodes = snippets.flat_map(|snippet| snippet.code.root().subtree());
        let steps = nodes.filter(|node| node.kind().is_step()).count();
        if steps <= 1 || context.is_indivisible() {
            self.advice.write(out, uses, context);
            out.forbid_skip();
        } else {
            let inside = context.inside(Enclosure::Atomic);
            out.wrap(Wrapper::Atomic, |out| self.advice.write(out, uses, inside));
            out.separate();
        }
    }
}

fn copy_labels<'a>(out: &mut Speller<'a>, statement: &Occurrence<'a>, has_labels: bool) {
    if has_labels {
        out.copy(statement, Part::Labels);
    }
    move_past_labels(out, statement, has_labels);
}

fn move_past_labels<'a>(out: &mut Speller<'a>, statement: &Occurrence<'a>, has_labels: bool) {
    out.move_to(statement, if has_labels { Part::Statement } else { Part::Step });
}

/// Whether `around` code starts with a `do`, or with a hole that one may fill.
fn may_start_with_loop(snippet: &Snippet) -> bool {
    let first = snippet.code.root().steps().next();
    first.is_some_and(|first| first.is(Kind::Do) || snippet.hole(first).is_some())
}
