//! Makes the copies of `around` advice, and checks that what they do to their join point is sound.

use std::cell::Cell;
use std::rc::Rc;

use super::advice::AdviceCode;
use super::index::AdviceIndex;
use super::inherited::{Context, Guard, Inherited};
use super::is_indivisible;
use super::removals::Removals;
use super::reporter::Reporter;
use crate::promela::{Kind, Node};
use crate::semantics::{is_inlined, scope_end};
use crate::source::{Diagnostic, limits};
use crate::weaving::occurrence::{Instance, Occurrence};
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::Use;
use crate::weaving::snippet::{Hole, Snippet};
use crate::weaving::spell::{Part, Speller};

pub enum Replacement<'a> {
    /// No further `around` applies, so the join point itself stands here.
    None,
    /// The advice has errors, which are reported.
    Faulty,
    By(Rc<Instance<'a>>),
}

pub struct Replacements<'p, 'a> {
    index: &'p AdviceIndex<'a>,
    advice: &'p AdviceCode<'p, 'a>,
    removals: &'p Removals<'p, 'a>,
    reporter: &'p Reporter<'p, 'a>,
    /// Each `around` with two `$proceed`s doubles all that is inside it, so the copies are counted.
    repeated_tokens: Cell<usize>,
}

impl<'p, 'a> Replacements<'p, 'a> {
    pub fn new(
        index: &'p AdviceIndex<'a>,
        advice: &'p AdviceCode<'p, 'a>,
        removals: &'p Removals<'p, 'a>,
        reporter: &'p Reporter<'p, 'a>,
    ) -> Self {
        Self { index, advice, removals, reporter, repeated_tokens: Cell::new(0) }
    }

    /// A new copy of the `around` that is inside `level` others at this join point.
    pub fn at(
        &self,
        point: &Occurrence<'a>,
        level: usize,
        surroundings: Surroundings,
    ) -> Replacement<'a> {
        let Some(usage) = self.index.around(point, level) else { return Replacement::None };
        let Some(snippet) = self.advice.snippet(usage) else { return Replacement::Faulty };
        if !self.is_within_limits(usage, snippet, level)
            || !self.advice.check(usage, snippet, surroundings)
        {
            return Replacement::Faulty;
        }
        if snippet.count(Hole::Proceed) == 0 {
            self.removals.add(usage, level, Some(snippet));
        }
        self.check_repetition(usage, snippet);
        let renames = self.advice.renames(snippet, |defined| takes_over(usage, snippet, defined));
        Replacement::By(Rc::new(Instance { usage, snippet, level: level + 1, renames }))
    }

    fn is_within_limits(&self, usage: Use<'a>, snippet: &Snippet, level: usize) -> bool {
        let earlier = self.repeated_tokens.get();
        if earlier > limits::REPEATED_TOKENS {
            return false;
        }
        if level >= limits::NESTING {
            self.reporter.mistake_in(usage, limits::too_deep(usage.advice.head));
            return false;
        }
        let size = usage.point.range().len() + snippet.code.lexeme_count() as usize;
        self.repeated_tokens.set(earlier + copies(snippet).saturating_sub(1) * size);
        if self.repeated_tokens.get() > limits::REPEATED_TOKENS {
            let millions = limits::REPEATED_TOKENS / 1_000_000;
            let error = Diagnostic::error(format!(
                "the statements that `around` advice repeats pass the limit of {millions} million tokens"
            ));
            let note = "each advice with two `$proceed`s doubles all that is inside it";
            self.reporter.mistake_in(usage, error.at(usage.advice.head).note(note));
            return false;
        }
        true
    }

    /// The `if` or `do` whose options `$body` stands for at `place`. That is the join point, or the code of an
    /// inner `around`, so that several of them can each add an option.
    pub fn inner_choice(
        &self,
        place: &Occurrence<'a>,
        instance: &Instance<'a>,
        inherited: &Inherited<'a>,
    ) -> Option<Occurrence<'a>> {
        let usage = instance.usage;
        let point = Occurrence::in_model(usage.point);
        if place.node.steps().count() > 1 {
            self.refuse_misplaced_options(place.node, usage);
            return None;
        }
        let options = Vec::from_iter(usage.point.options());
        self.check_move(&options, place.node, usage, &Inherited::only(inherited.context));
        let inner = match self.at(&point, instance.level, inherited.context.surroundings()) {
            Replacement::None => return Some(point),
            Replacement::Faulty => return None,
            Replacement::By(inner) => inner,
        };
        match &Occurrence::root_of(&inner).steps()[..] {
            [only] if only.node.is(usage.point.kind()) && !only.is_labelled() => Some(only.clone()),
            _ => {
                let reason = "an inner `around` leaves no options for `$body` to stand for";
                self.reporter.refuse(usage, usage.point, reason, "let the other advice come first");
                None
            }
        }
    }

    pub fn refuse_misplaced_options(&self, place: Node<'a>, usage: Use<'a>) {
        let error = Diagnostic::error(
            "`$body` stands for options here, so only `::`, `fi` or `od` can follow it",
        );
        self.reporter.mistake_in(usage, error.at(place.span()));
    }

    /// The options that stand for `option` inside `level` of its `around`s.
    pub fn options_for(
        &self,
        out: &mut Speller<'a>,
        option: &Occurrence<'a>,
        level: usize,
        context: Context,
    ) -> Vec<Occurrence<'a>> {
        let Replacement::By(instance) = self.at(option, level, context.surroundings()) else {
            return vec![option.clone()];
        };
        if instance.snippet.holes.is_empty() {
            out.omit(option, Part::Statement);
        }
        let root = Occurrence::root_of(&instance);
        root.node.options().map(|replacement| root.with(replacement)).collect()
    }

    /// Whether the only advice of `step` is an `around` with no code.
    pub fn is_emptied(&self, step: &Occurrence<'a>) -> bool {
        if self.index.all(step).len() != 1 {
            return false;
        }
        let snippet = self.index.around(step, 0).and_then(|usage| self.advice.snippet(usage));
        snippet.is_some_and(Snippet::is_empty)
    }

    /// Takes away an emptied step for which nothing has to stand in.
    pub fn remove(&self, out: &mut Speller<'a>, step: &Occurrence<'a>) {
        if let Some(usage) = self.index.around(step, 0) {
            self.removals.add(usage, 0, None);
        }
        out.move_to(step, Part::Step);
        out.omit(step, Part::Step);
    }

    /// Refuses to put statements of the model at a `hole` of advice that changes what they mean.
    pub fn check_move(
        &self,
        statements: &[Node<'a>],
        hole: Node<'a>,
        usage: Use<'a>,
        inherited: &Inherited<'a>,
    ) {
        let Some(&first) = statements.first() else { return };
        let point = usage.point;
        let enters_loop = hole.ancestors().any(is_loop);
        let leaves_loop = is_loop(point) && first != point;
        let enters_block =
            inherited.context.is_indivisible() && !point.ancestors().any(is_indivisible);
        if enters_loop != leaves_loop || enters_block {
            for &statement in statements {
                for node in statement.subtree() {
                    if enters_loop != leaves_loop {
                        self.check_break(node, statement, usage);
                    }
                    if enters_block {
                        self.check_label(node, usage);
                    }
                }
            }
        }
        let may_leave_option = !first.is(Kind::Option) || first == point;
        let starts_with_else = may_leave_option
            && first.openers().any(|opener| opener.is(Kind::Else) && opener.is_guard());
        if starts_with_else && inherited.on_entry.guard != Guard::OfChoice {
            let reason = "`else` would no longer start its option";
            self.reporter.refuse(usage, first, reason, "put the advice after it, or use `before`");
        }
        let brings_label = first != point
            && first.labels().any(|label| !is_label_of(point, label))
            && !first.is(Kind::Do);
        if brings_label && inherited.on_entry.opens_block {
            let reason = "Spin takes no label at the start of a block or an option";
            self.reporter.refuse(usage, first, reason, "put a `skip` in front of the variable");
        }
    }

    /// `node` is in `statement`, whose innermost loop changes.
    fn check_break(&self, node: Node<'a>, statement: Node<'a>, usage: Use<'a>) {
        let boundary = match statement.parent() {
            Some(parent) if is_loop(statement) => parent,
            _ => statement,
        };
        if node.breaks_out_of(boundary) {
            let reason = "this `break` would leave another loop than it did";
            let way_forward = "use `goto`, or no loop around the statements";
            self.reporter.refuse(usage, node, reason, way_forward);
        }
    }

    /// `node` is in a statement that moves into an `atomic` or a `d_step`.
    fn check_label(&self, node: Node<'a>, usage: Use<'a>) {
        if node.is_liveness_label()
            && !is_label_of(usage.point, node)
            && !node.ancestors().skip(1).any(is_indivisible)
        {
            let reason = format!(
                "the label `{}` would end up inside `atomic` or `d_step`, where it does not count",
                node.name_text()
            );
            let way_forward = "advise the statements beside the label";
            self.reporter.refuse(usage, usage.point, &reason, way_forward);
        }
    }

    /// Refuses to write a label or a variable of the join point twice.
    fn check_repetition(&self, usage: Use<'a>, snippet: &Snippet) {
        if copies(snippet) > 1
            && let Some(defined) = unrepeatable(usage.point)
        {
            let reason = format!(
                "`$proceed` stands more than once, which would define `{}` twice",
                defined.name_text()
            );
            self.reporter.refuse(usage, usage.point, &reason, "use `$proceed` once");
        }
    }
}

/// How often the code has the statement of its join point that it has most often.
fn copies(snippet: &Snippet) -> usize {
    let of_parts =
        [Hole::Body, Hole::Guard, Hole::Rest, Hole::Options].map(|hole| snippet.count(hole));
    snippet.count(Hole::Proceed) + of_parts.into_iter().max().unwrap_or(0)
}

pub fn is_label_of(node: Node<'_>, label: Node<'_>) -> bool {
    node.labels().any(|own| own.id == label.id)
}

/// The labels and variables inside `node` that can be named from outside it.
pub fn exposed(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.subtree().filter(move |inner| match inner.kind() {
        Kind::Label => !is_label_of(node, *inner),
        Kind::Decl => scope_end(*inner) > node.range().end,
        _ => false,
    })
}

/// A definition that keeps `node` from being written twice. Each call of an inline has its own.
fn unrepeatable(node: Node<'_>) -> Option<Node<'_>> {
    let is_call_in_node =
        |outer: Node<'_>| outer.is(Kind::Call) && node.ids().contains(&outer.id.0);
    exposed(node).find(|&defined| !is_inlined(defined) || !defined.ancestors().any(is_call_in_node))
}

/// Whether a definition of the advice keeps its name, as the rest of the model knows it by that.
fn takes_over(usage: Use<'_>, snippet: &Snippet, defined: Node<'_>) -> bool {
    let is_same = |old: Node<'_>| old.kind() == defined.kind() && old.name() == defined.name();
    let is_global = usage.point.process().is_none();
    is_global || (snippet.holes.is_empty() && exposed(usage.point).any(is_same))
}

fn is_loop(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Do | Kind::For)
}
