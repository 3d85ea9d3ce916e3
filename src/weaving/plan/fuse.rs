//! Makes a simple statement and its heads and tails one step.

use super::sequence::{is_jump, start};
use super::{ALWAYS, At, Context, Enclosure, Planner, Spot, Use};
use crate::promela::{Kind, Node, Symbol, sym};
use crate::semantics::{Rendezvous, counts_up};

/// Whether executing it does nothing but wait.
fn is_condition(node: Node<'_>) -> bool {
    node.is(Kind::Else) || (node.is(Kind::Expr) && !node.subtree().any(|part| part.is(Kind::Run)))
}

impl<'a> Planner<'a, '_> {
    fn channel(&self, at: &At<'a>) -> Option<Node<'a>> {
        self.resolve(
            at,
            at.node.subject().filter(|_| matches!(at.node.kind(), Kind::Send | Kind::Receive))?,
        )
    }

    pub(super) fn rendezvous(&self, at: &At<'a>) -> Rendezvous {
        match self.channel(at) {
            Some(decl) if std::ptr::eq(decl.code, &self.model.code) => {
                self.model.channels().rendezvous(decl, |own| {
                    Rendezvous::of_declaration(*self.reader.redeclared.get(&own.id).unwrap_or(&own))
                })
            }
            // A channel variable of advice can hold any channel.
            Some(decl) => Rendezvous::of_declaration(decl),
            None => Rendezvous::Never,
        }
    }

    /// Writes the statement as it stands.
    pub(super) fn bare(&mut self, at: &At<'a>) {
        let node = at.node;
        let declaration = node.parent().filter(|_| node.is(Kind::Decl));
        match (
            node.kind(),
            declaration.and_then(|declaration| Some((declaration, node.declared_type()?))),
        ) {
            (Kind::Empty, _) => self.words(&[sym::SKIP]),
            (Kind::Decl, _) if at.instance.is_none() && self.is_declared_again(node) => {
                self.initialise(at)
            }
            (Kind::Decl, Some((declaration, kind))) => {
                let prefix = declaration.range().start..kind.range().end;
                if start(node) == prefix.start {
                    self.copy(at, prefix)
                } else {
                    self.repeat(at, prefix)
                }
                self.copy(at, node.range());
            }
            _ => self.copy(at, node.range()),
        }
    }

    pub(super) fn simple(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let (node, context) = (at.node, spot.context);
        let (mut heads, mut tails) = (spot.entry.heads, spot.exit.tails);
        if let Some(target) = spot.break_target.filter(|_| node.is(Kind::Break)) {
            self.heads_apart(at, &heads, context);
            return self.words(&[sym::GOTO, target]);
        }
        if heads.is_empty() && tails.is_empty() {
            return self.bare(at);
        }
        // These cannot stand in a wrapper: it would end a scope, or make a jump's target or a loop atomic.
        if is_jump(node)
            || counts_up(node)
            || matches!(node.kind(), Kind::Decl | Kind::Declaration | Kind::Xr | Kind::Xs)
        {
            self.note_steps(&tails, context);
            self.heads_apart(at, &heads, context);
            if let Some(&usage) = heads.first().filter(|_| counts_up(node)) {
                let marks: Vec<_> = spot
                    .entry
                    .marks
                    .iter()
                    .copied()
                    .filter(|&label| self.marks_wait(label))
                    .collect();
                self.copy_labels(&marks, usage, context);
            }
            self.bare(at);
            self.separator();
            return self.apart(&[], &tails, context);
        }
        let is_handshake = self.rendezvous(at) != Rendezvous::Never;
        if is_handshake && node.is(Kind::Send) {
            self.before_handshake(
                at,
                &std::mem::take(&mut heads),
                spot.entry.guard,
                &spot.entry.marks,
                context,
            );
            if let Some(&usage) = tails.iter().find(|usage| usage.is_atomic()) {
                let reason = "a rendezvous send hands control to the receiver, so it cannot share a step with advice";
                return self.refuse(
                    usage,
                    node,
                    reason,
                    "use plain `after`, or `atomic after` on the receive",
                );
            }
        }
        // For `c?<x>` at the start of a `d_step`, Spin writes C that does not compile.
        let peeks = node.keeps_message()
            || (node.is(Kind::Receive) && !heads.is_empty() && self.has_channel_claims());
        let can_shield = !is_handshake
            && !peeks
            && !node.is(Kind::Select)
            && node.parts(Kind::Run).next().is_none()
            && self.are_straight(&heads)
            && self.are_straight(&tails);
        let needs_shield = context.is_interruptible() && !tails.is_empty();
        if needs_shield && !can_shield && context.is_preemptible {
            self.note_preemption(node, &tails);
        }
        if needs_shield && can_shield {
            self.words(&[sym::OPEN_BRACE, sym::D_STEP, sym::OPEN_BRACE]);
            let shielded = Context { enclosure: Enclosure::DStep, is_escapable: false, ..context };
            self.with_heads(at, &heads, shielded);
            self.advise(&tails, shielded);
            return self.words(&[sym::CLOSE_BRACE, sym::CLOSE_BRACE]);
        }
        let takes_detour = needs_shield && context.is_escapable;
        let is_indivisible =
            !heads.is_empty() || !takes_detour || tails.iter().any(|usage| usage.is_atomic());
        if context.enclosure != Enclosure::None || !is_indivisible {
            self.with_heads(at, &heads, context);
            return self.tails(&std::mem::take(&mut tails), context, spot.exit.ends_atomic);
        }
        let joined = Context { enclosure: Enclosure::Atomic, ..context };
        self.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
        self.with_heads(at, &heads, joined);
        self.close_with_tails(&tails, context, joined, true);
    }

    /// Ends an `atomic` wrapper.
    pub(super) fn close_with_tails(
        &mut self,
        tails: &[Use<'a>],
        outside: Context,
        inside: Context,
        ends_atomic: bool,
    ) {
        self.separator();
        self.tails(tails, Context { is_escapable: outside.is_escapable, ..inside }, ends_atomic);
        self.words(&[sym::CLOSE_BRACE]);
    }

    /// A landing that control also passes from what is in front of it.
    pub(super) fn jump_to_landing(&mut self, label: Symbol) {
        self.words(&[sym::GOTO, label, sym::SEMICOLON]);
        self.landing(label);
    }

    /// A label from which control goes on to whatever follows, without a step. Only a jump gets there.
    pub(super) fn landing(&mut self, label: Symbol) {
        self.words(&[
            sym::DO,
            sym::OPTION,
            sym::FALSE,
            sym::SEMICOLON,
            label,
            sym::COLON,
            sym::BREAK,
            sym::OD,
        ]);
        self.may_jump_here = true;
    }

    /// Writes `start` and the advice as one step of their own.
    pub(super) fn apart(&mut self, start: &[Symbol], uses: &[Use<'a>], context: Context) {
        if !uses.iter().any(|&usage| self.snippet(usage).is_some_and(|snippet| !snippet.is_empty()))
        {
            return;
        }
        let needs_wrapper = context.enclosure == Enclosure::None;
        self.words(if needs_wrapper { &[sym::ATOMIC, sym::OPEN_BRACE] } else { &[] });
        self.words(start);
        self.advise(
            uses,
            Context { enclosure: context.enclosure.max(Enclosure::Atomic), ..context },
        );
        self.words(if needs_wrapper { &[sym::CLOSE_BRACE, sym::SEMICOLON] } else { &[] });
    }

    /// Writes the heads of a statement that is always executable, as a step in front of it.
    pub(super) fn heads_apart(&mut self, at: &At<'a>, heads: &[Use<'a>], context: Context) {
        if let Some(&usage) = heads.first().filter(|_| context.in_claim && !is_jump(at.node)) {
            self.refuse_in_claim(usage, at.node);
        }
        self.apart(&ALWAYS, heads, context);
    }

    /// Writes what enables a `d_step`'s first statement, and the heads. Tells whether that was the
    /// statement itself.
    pub(super) fn lifted_guard(
        &mut self,
        at: &At<'a>,
        heads: &[Use<'a>],
        context: Context,
    ) -> bool {
        let is_condition = is_condition(at.node);
        if is_condition {
            self.repeat(at, at.node.range())
        } else {
            self.enabling_test(at)
        }
        self.advise(heads, context);
        is_condition
    }

    /// Writes the statement so that it starts exactly when it did, and its heads precede its effect.
    fn with_heads(&mut self, at: &At<'a>, heads: &[Use<'a>], context: Context) {
        if heads.is_empty() || is_condition(at.node) {
            self.bare(at);
            self.advise(heads, context);
        } else if at.node.is(Kind::Receive) && self.rendezvous(at) != Rendezvous::Never {
            self.handshake_then_heads(at, heads, context);
        } else {
            self.enabling_test(at);
            self.advise(heads, context);
            self.bare(at);
        }
        self.separator();
    }

    /// Writes a statement without effect that is executable exactly when `at` is.
    fn enabling_test(&mut self, at: &At<'a>) {
        let node = at.node;
        match (node.kind(), node.subject()) {
            (Kind::Send, Some(channel)) => {
                self.words(&[sym::NFULL, sym::OPEN_PAREN]);
                self.repeat(at, channel.range());
                self.words(&[sym::CLOSE_PAREN]);
            }
            (Kind::Receive, Some(channel)) => {
                // Under `xr` or `xs`, pan reports a poll as a fault of the reduction.
                let is_claimed = self.has_channel_claims();
                self.repeat(at, channel.range().start..channel.range().end + 1);
                self.words(&[if is_claimed { sym::LESS } else { sym::OPEN_BRACKET }]);
                self.message(at, |planner, field| {
                    if is_claimed {
                        vec![sym::UNDERSCORE; planner.width(at, field)]
                    } else {
                        Vec::new()
                    }
                });
                self.words(&[if is_claimed { sym::GREATER } else { sym::CLOSE_BRACKET }]);
            }
            _ => self.words(&ALWAYS),
        }
        self.separator();
    }

    /// Writes the fields of a receive. A variable gives way to its `stand_ins`, if it has any.
    pub(super) fn message(
        &mut self,
        at: &At<'a>,
        mut stand_ins: impl FnMut(&mut Self, Node<'a>) -> Vec<Symbol>,
    ) {
        for (index, field) in at.node.operands().skip(1).enumerate() {
            self.words(if index > 0 { &[sym::COMMA] } else { &[] });
            let names =
                if field.kind().is_reference() { stand_ins(self, field) } else { Vec::new() };
            if names.is_empty() {
                self.repeat(at, field.range());
            }
            for (index, name) in names.into_iter().enumerate() {
                self.words(if index > 0 { &[sym::COMMA] } else { &[] });
                self.words(&[name]);
            }
        }
    }

    /// The scalars that receiving into `reference` writes, each with its path and declaration.
    pub(super) fn scalars(&self, at: &At<'a>, reference: Node<'a>) -> Vec<(String, Node<'a>)> {
        let names = self.model.names();
        let Some(decl) = self.resolve(at, reference) else { return Vec::new() };
        let typedef = decl
            .declared_type()
            .and_then(|kind| names.unit(&self.model.code, Kind::Typedef, kind.keyword()));
        typedef.map_or_else(|| vec![(String::new(), decl)], |typedef| names.message_fields(typedef))
    }

    fn width(&self, at: &At<'a>, reference: Node<'a>) -> usize {
        self.scalars(at, reference).len().max(1)
    }
}
