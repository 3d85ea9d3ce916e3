//! Refusals of advice that would change what the model means, and warnings about advice that is woven
//! as asked but may not do what its author expects.

use std::cell::RefCell;

use super::facts::{Facts, Observation};
use super::inherited::Context;
use super::is_jump;
use crate::promela::Node;
use crate::semantics::last_statement;
use crate::source::{Diagnostic, Diagnostics};
use crate::weaving::selection::Use;

pub struct Reporter<'p, 'a> {
    facts: &'p Facts<'a>,
    diagnostics: RefCell<Diagnostics>,
    /// The start of the head of each advice that has had its warning about an added step.
    warned: RefCell<Vec<u32>>,
}

impl<'p, 'a> Reporter<'p, 'a> {
    pub fn new(facts: &'p Facts<'a>, diagnostics: Diagnostics) -> Self {
        Self { facts, diagnostics: RefCell::new(diagnostics), warned: RefCell::default() }
    }

    pub fn take_diagnostics(&self) -> Diagnostics {
        self.diagnostics.take()
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics.borrow().error_count()
    }

    pub fn push(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    /// Reports a mistake in advice, with a second label at its join point.
    pub fn mistake_in(&self, usage: Use<'a>, error: Diagnostic) {
        self.push(usage.blame(error));
    }

    pub fn refuse(&self, usage: Use<'a>, statement: Node<'a>, reason: &str, way_forward: &str) {
        let message = format!(
            "cannot weave `{}{}` at `{}`: {reason}",
            if usage.is_atomic() { "atomic " } else { "" },
            usage.advice.timing.word(),
            statement.summary()
        );
        let mut error = Diagnostic::error(message)
            .at(usage.advice.head)
            .label(statement.span(), "the statement")
            .note(way_forward);
        if usage.point != statement {
            error = error.label(usage.point.span(), "the join point");
        }
        self.diagnostics.borrow_mut().push_about(Some(usage.point.span()), error);
    }

    /// Refuses the first of `uses`, which would be a step of a never claim.
    pub fn refuse_in_claim(&self, uses: &[Use<'a>], statement: Node<'a>) {
        if let Some(&usage) = uses.first() {
            let reason = "in a never claim, advice must share a step with a condition";
            self.refuse(usage, statement, reason, "advise the condition that leads here");
        }
    }

    /// Warns, once for each advice, if the model can notice that it is a step of its own.
    pub fn warn_of_added_steps(&self, uses: &[Use<'a>], context: Context) {
        if context.is_indivisible() {
            return;
        }
        for usage in uses {
            let Some((observer, observation)) = self.facts.observer_at(usage.point) else {
                continue;
            };
            let mut warned = self.warned.borrow_mut();
            if warned.contains(&usage.advice.head.start) {
                continue;
            }
            warned.push(usage.advice.head.start);
            let means = in_words(observation);
            let message =
                format!("this advice adds a step, which the model can notice through {means}");
            let note = if usage.is_atomic() {
                format!("at `{}` there is no step for it to share", usage.point.summary())
            } else {
                format!("`atomic {}` adds no step", usage.advice.timing.word())
            };
            self.push(
                Diagnostic::warning(message)
                    .at(usage.advice.head)
                    .label(observer.span(), "noticed here")
                    .note(note),
            );
        }
    }

    /// Warns of tails that no `d_step` can join to `statement`.
    pub fn warn_of_preemption(&self, statement: Node<'a>, tails: &[Use<'a>]) {
        let message =
            "`provided` or a priority can stop the process between a statement and this advice";
        let note =
            "only a `d_step` prevents that, and it takes no `run`, rendezvous, wait or free choice";
        for usage in tails {
            self.push(
                Diagnostic::warning(message)
                    .at(usage.advice.head)
                    .label(statement.span(), "the statement")
                    .note(note),
            );
        }
    }

    /// Warns of `after` advice on a block that never ends, as it jumps away.
    pub fn warn_if_unreached(&self, block: Node<'a>, after: &[Use<'a>]) {
        let last = last_statement(block);
        if !is_jump(last) {
            return;
        }
        for usage in after.iter().filter(|usage| usage.point == block) {
            self.push(
                Diagnostic::warning("this advice never runs after a block that ends in a jump")
                    .at(usage.advice.head)
                    .label(last.span(), "it leaves here")
                    .note("advise the jump, or the option that it is in"),
            );
        }
    }

    pub fn warn_of_dead_escape(&self, escape: Node<'a>) {
        let note = "the woven model keeps it so; a `skip` in front of the jump would let it fire";
        self.push(
            Diagnostic::warning("Spin never takes this escape, as the main part only jumps")
                .at(escape.span())
                .note(note),
        );
    }
}

fn in_words(observation: Observation) -> &'static str {
    match observation {
        Observation::Provided => "a `provided` clause",
        Observation::Priority => "priorities",
        Observation::RemoteReference => "a remote reference",
        Observation::Scheduler => "the state of the scheduler",
        Observation::NextTime => "the next-time operator",
        Observation::NonProgress => "a search for non-progress cycles",
    }
}
