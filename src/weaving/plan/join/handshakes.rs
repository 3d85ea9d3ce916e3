//! Advice on a rendezvous, which nothing can test for in advance.

use super::Detours;
use crate::promela::{Kind, Node, Symbol, sym};
use crate::semantics::Rendezvous;
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::advice::AdviceCode;
use crate::weaving::plan::facts::Facts;
use crate::weaving::plan::inherited::{Context, Guard, Inherited};
use crate::weaving::plan::labels::LabelCopies;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::selection::Use;
use crate::weaving::snippet::Snippet;
use crate::weaving::spell::channels::{self, HeldValue};
use crate::weaving::spell::{Part, Speller, Wrapper};

pub struct Handshakes<'p, 'a> {
    pub facts: &'p Facts<'a>,
    pub names: &'p FreshNames<'a>,
    pub advice: &'p AdviceCode<'p, 'a>,
    pub labels: &'p LabelCopies<'p, 'a>,
    pub detours: &'p Detours<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Handshakes<'_, 'a> {
    /// Nothing can test for a waiting receiver, so the heads of a rendezvous send can only run on
    /// arrival. That is sound unless the send decides a choice.
    pub(super) fn heads_before_send(
        &self,
        out: &mut Speller<'a>,
        send: &Occurrence<'a>,
        inherited: &Inherited<'a>,
    ) {
        let heads = &inherited.on_entry.heads;
        let decides_choice = inherited.on_entry.guard == Guard::OfChoice;
        if let Some(&usage) = heads.iter().find(|usage| decides_choice || usage.is_atomic()) {
            self.reporter.refuse(
                usage,
                send.node,
                "this can be a rendezvous send, and nothing can test for a waiting receiver",
                "use plain `after`, which runs once the handshake has happened",
            );
        } else if let Some(&usage) = heads.first() {
            self.advice.write(out, heads, inherited.context);
            self.labels.copy_marks(out, &inherited.on_entry.marks, usage, inherited.context);
        }
    }

    /// Refuses `atomic` advice after a rendezvous send, and tells whether there is none.
    pub(super) fn check_tails_of_send(&self, send: &Occurrence<'a>, tails: &[Use<'a>]) -> bool {
        let Some(&usage) = tails.iter().find(|usage| usage.is_atomic()) else { return true };
        self.reporter.refuse(
            usage,
            send.node,
            "a rendezvous send hands control to the receiver, so it cannot share a step with advice",
            "use plain `after`, or `atomic after` on the receive",
        );
        false
    }

    /// A receive can go first. If the heads could see its variables, it fills temporaries, which are
    /// handed on after the heads: `c?t; heads; v = t; t = 0`.
    pub(super) fn receive_then_heads(
        &self,
        out: &mut Speller<'a>,
        receive: &Occurrence<'a>,
        heads: &[Use<'a>],
        context: Context,
    ) {
        let mut held = Vec::new();
        if self.check_heads_of_receive(receive, heads)
            && !receive.node.keeps_message()
            && let Some(channel) = receive.node.subject()
        {
            held = self.temporaries_for(receive);
            channels::receive_into(out, receive, channel, &held);
        } else {
            out.copy(receive, Part::Statement);
        }
        let hand_on = |out: &mut Speller<'a>| {
            for value in &held {
                channels::hand_on(out, receive, value);
            }
        };
        // A handshake can happen while an escape is open, which would then come between.
        self.detours.out_of_reach(out, context, |out| {
            self.detours.advice(out, heads, context);
            if context.is_preemptible && !context.is_in_d_step() && !held.is_empty() {
                out.wrap(Wrapper::BracedDStep, hand_on);
                out.separate();
            } else {
                hand_on(out);
            }
        });
    }

    /// Refuses heads that would look at a queue too late. Tells whether any could see the message.
    fn check_heads_of_receive(&self, receive: &Occurrence<'a>, heads: &[Use<'a>]) -> bool {
        let written: Vec<Symbol> =
            receive.node.writes().into_iter().filter_map(|field| field.base().name()).collect();
        let may_be_buffered = self.facts.rendezvous(receive) == Rendezvous::Sometimes;
        let mut could_see = false;
        for &usage in heads {
            let Some(snippet) = self.advice.snippet(usage) else { continue };
            let lexemes = &snippet.code.stream.lexemes;
            could_see |= !snippet.is_straight
                || has_any(snippet, &[Kind::CCode, Kind::CExpr, Kind::Remote])
                || lexemes.iter().any(|lexeme| written.contains(&lexeme.symbol));
            let channel_operations = [Kind::Function, Kind::Poll, Kind::Send, Kind::Receive];
            if may_be_buffered && has_any(snippet, &channel_operations) {
                self.reporter.refuse(
                    usage,
                    receive.node,
                    "its channel can be a rendezvous or buffered, so the advice cannot see the queue as it was",
                    "use `after`, or advice that looks at no channel",
                );
            }
        }
        could_see
    }

    fn temporaries_for(&self, receive: &Occurrence<'a>) -> Vec<HeldValue<'a>> {
        let process = receive.model_node().process().unwrap_or(receive.node);
        let fields = receive.node.operands().skip(1);
        let mut held = Vec::new();
        for field in fields.filter(|field| field.kind().is_reference()) {
            for (path, decl) in self.facts.scalars(receive, field) {
                let declared_type = decl.declared_type();
                let temporary = self.names.temporary(process, "received", declared_type);
                let is_channel = declared_type.map(Node::keyword) == Some(sym::CHAN);
                held.push(HeldValue { field, path, temporary, is_channel });
            }
        }
        held
    }
}

fn has_any(snippet: &Snippet, kinds: &[Kind]) -> bool {
    snippet.code.root().subtree().any(|node| kinds.contains(&node.kind()))
}
