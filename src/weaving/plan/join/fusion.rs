//! Chooses how a simple statement and its advice become one step.
//!
//! ```text
//! atomic { nfull(c); heads; c!m; tails }        as a rule
//! { d_step { nfull(c); heads; c!m; tails } }    where an escape or a priority could come between
//! atomic { true == true; heads }; goto L        where the statement cannot stand in a wrapper
//! ```

use super::{Detours, Handshakes, SecondCopies};
use crate::promela::{Kind, Node};
use crate::semantics::counts_up;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::facts::Facts;
use crate::weaving::plan::inherited::{Context, Enclosure, Inherited};
use crate::weaving::plan::labels::LabelCopies;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::plan::{is_channel_claim, is_jump};
use crate::weaving::selection::Use;
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper, channels, declarations};

pub struct Fusion<'p, 'a> {
    pub facts: &'p Facts<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub detours: &'p Detours<'p, 'a>,
    pub handshakes: Handshakes<'p, 'a>,
    pub second_copies: &'p SecondCopies,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Fusion<'_, 'a> {
    /// Writes a statement that holds no others, with its heads and tails.
    pub fn simple_statement(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        mut inherited: Inherited<'a>,
    ) {
        let node = statement.node;
        if node.is(Kind::Break)
            && let Some(target) = inherited.break_target
        {
            self.heads_apart(out, statement, &inherited.on_entry.heads, inherited.context);
            return out.write(Phrase::Goto(target));
        }
        if inherited.on_entry.heads.is_empty() && inherited.on_exit.tails.is_empty() {
            return self.bare(out, statement);
        }
        if takes_no_wrapper(node) {
            return self.between_steps_of_advice(out, statement, &inherited);
        }
        if self.facts.may_be_handshake_send(statement) {
            self.handshakes.heads_before_send(out, statement, &inherited);
            inherited.on_entry.heads.clear();
            if !self.handshakes.check_tails_of_send(statement, &inherited.on_exit.tails) {
                return;
            }
        }
        self.in_one_step(out, statement, &inherited);
    }

    /// Writes the heads of a statement that is always executable, as a step in front of it.
    pub fn heads_apart(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        heads: &[Use<'a>],
        context: Context,
    ) {
        if context.in_claim && !is_jump(statement.node) {
            self.reporter.refuse_in_claim(heads, statement.node);
        }
        self.as_own_step(out, Some(Phrase::AlwaysExecutable), heads, context);
    }

    /// Writes tails as one step after a statement that has no step for them to share.
    pub fn tails_apart(&self, out: &mut Speller<'a>, tails: &[Use<'a>], context: Context) {
        self.reporter.warn_of_added_steps(tails, context);
        self.as_own_step(out, None, tails, context);
    }

    /// Writes a statement without effect that is executable exactly when `statement` is.
    pub fn enabling_test(&self, out: &mut Speller<'a>, statement: &Occurrence<'a>) {
        match (statement.node.kind(), statement.node.subject()) {
            (Kind::Send, Some(channel)) => channels::room_test(out, statement, channel),
            // Under `xr` or `xs`, pan reports a poll as a fault of the reduction.
            (Kind::Receive, Some(channel)) if self.facts.has_channel_claims() => {
                let width = |variable| self.facts.scalars(statement, variable).len().max(1);
                channels::peek(out, statement, channel, width);
            }
            (Kind::Receive, Some(channel)) => channels::poll(out, statement, channel),
            _ => out.write(Phrase::AlwaysExecutable),
        }
        out.separate();
    }

    /// Makes one step of `tails` and a statement that the weaver makes up, which `statement` writes.
    pub fn generated_statement(
        &self,
        out: &mut Speller<'a>,
        tails: &[Use<'a>],
        context: Context,
        statement: impl FnOnce(&mut Speller<'a>),
    ) {
        if context.is_interruptible() && self.advice.are_straight(tails) {
            out.wrap(Wrapper::BracedDStep, |out| {
                statement(out);
                self.advice.write(out, tails, context.inside(Enclosure::DStep));
            });
        } else if context.is_indivisible() {
            statement(out);
            self.detours.tails(out, tails, context, false);
        } else {
            self.in_atomic(out, tails, context, true, statement);
        }
        out.separate();
    }

    /// Puts an `atomic` around `tails` and what `statement` writes.
    pub fn in_atomic(
        &self,
        out: &mut Speller<'a>,
        tails: &[Use<'a>],
        context: Context,
        is_outermost: bool,
        statement: impl FnOnce(&mut Speller<'a>),
    ) {
        out.wrap(Wrapper::Atomic, |out| {
            statement(out);
            out.separate();
            self.detours.tails(out, tails, context.inside(Enclosure::Atomic), is_outermost);
        });
    }

    /// Writes the statement without advice.
    fn bare(&self, out: &mut Speller<'a>, statement: &Occurrence<'a>) {
        match statement.node.kind() {
            Kind::Empty => out.write(Phrase::Skip),
            Kind::Decl => {
                if statement.is_in_model() && self.second_copies.note_written(statement.node) {
                    declarations::as_assignment(out, statement);
                } else {
                    declarations::single(out, statement);
                }
            }
            _ => out.copy(statement, Part::Statement),
        }
    }

    fn between_steps_of_advice(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        inherited: &Inherited<'a>,
    ) {
        let context = inherited.context;
        let heads = &inherited.on_entry.heads;
        let tails = &inherited.on_exit.tails;
        self.reporter.warn_of_added_steps(tails, context);
        self.heads_apart(out, statement, heads, context);
        if counts_up(statement.node)
            && let Some(&usage) = heads.first()
        {
            self.labels.copy_marks(out, &inherited.on_entry.marks, usage, context);
        }
        self.bare(out, statement);
        out.separate();
        self.as_own_step(out, None, tails, context);
    }

    fn in_one_step(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        inherited: &Inherited<'a>,
    ) {
        let context = inherited.context;
        let heads = &inherited.on_entry.heads;
        let tails = &inherited.on_exit.tails;
        let needs_d_step = context.is_interruptible() && !tails.is_empty();
        if needs_d_step && self.fits_in_d_step(statement, heads, tails) {
            let inside = context.inside(Enclosure::DStep);
            return out.wrap(Wrapper::BracedDStep, |out| {
                self.with_heads(out, statement, heads, inside);
                self.advice.write(out, tails, inside);
            });
        }
        if needs_d_step && context.is_preemptible {
            self.reporter.warn_of_preemption(statement.node, tails);
        }
        // Plain advice is a tail under `unless` only to keep the escape from it, which a detour does.
        let detour_is_enough = needs_d_step
            && context.is_escapable
            && heads.is_empty()
            && tails.iter().all(|usage| !usage.is_atomic());
        if context.is_indivisible() || detour_is_enough {
            self.with_heads(out, statement, heads, context);
            self.detours.tails(out, tails, context, inherited.on_exit.ends_atomic);
        } else {
            self.in_atomic(out, tails, context, true, |out| {
                self.with_heads(out, statement, heads, context.inside(Enclosure::Atomic));
            });
        }
    }

    fn fits_in_d_step(
        &self,
        statement: &Occurrence<'a>,
        heads: &[Use<'a>],
        tails: &[Use<'a>],
    ) -> bool {
        let node = statement.node;
        // For `c?<x>` at the start of a `d_step`, Spin writes C that does not compile.
        let starts_with_peek = node.keeps_message()
            || (node.is(Kind::Receive) && !heads.is_empty() && self.facts.has_channel_claims());
        !self.facts.may_be_handshake(statement)
            && !starts_with_peek
            && !node.is(Kind::Select)
            && node.parts(Kind::Run).next().is_none()
            && self.advice.are_straight(heads)
            && self.advice.are_straight(tails)
    }

    /// Writes the statement so that it starts exactly when it did, and its heads precede its effect.
    fn with_heads(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        heads: &[Use<'a>],
        context: Context,
    ) {
        if heads.is_empty() || is_condition(statement.node) {
            self.bare(out, statement);
            self.advice.write(out, heads, context);
        } else if statement.node.is(Kind::Receive) && self.facts.may_be_handshake(statement) {
            self.handshakes.receive_then_heads(out, statement, heads, context);
        } else {
            self.enabling_test(out, statement);
            self.advice.write(out, heads, context);
            self.bare(out, statement);
        }
        out.separate();
    }

    /// Writes `guard` and the advice as one step of their own.
    fn as_own_step(
        &self,
        out: &mut Speller<'a>,
        guard: Option<Phrase>,
        uses: &[Use<'a>],
        context: Context,
    ) {
        if !self.advice.has_code(uses) {
            return;
        }
        let write = |out: &mut Speller<'a>| {
            if let Some(guard) = guard {
                out.write(guard);
            }
            self.advice.write(out, uses, context.inside(Enclosure::Atomic));
        };
        if context.is_indivisible() {
            write(out);
        } else {
            out.wrap(Wrapper::Atomic, write);
            out.separate();
        }
    }
}

/// Whether executing it does nothing but wait.
pub fn is_condition(node: Node<'_>) -> bool {
    node.is(Kind::Else) || (node.is(Kind::Expr) && !node.has_any(&[Kind::Run]))
}

/// A wrapper would end the scope of a declaration, or make a loop or the target of a jump atomic.
fn takes_no_wrapper(node: Node<'_>) -> bool {
    is_jump(node)
        || counts_up(node)
        || is_channel_claim(node)
        || matches!(node.kind(), Kind::Decl | Kind::Declaration)
}
