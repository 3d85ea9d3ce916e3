//! Heads of a rendezvous, which nothing can test for in advance.

use super::{At, Context, Enclosure, Guard, Planner, Use};
use crate::promela::{Kind, Node, Symbol, sym};
use crate::semantics::Rendezvous;

/// A part of a variable that a receive writes, and the temporary that holds its value meanwhile.
struct HandedOn<'a> {
    field: Node<'a>,
    path: String,
    temporary: Symbol,
    is_channel: bool,
}

impl<'a> Planner<'a, '_> {
    /// Nothing can test for a waiting receiver, so the heads of a rendezvous send can only run on
    /// arrival. That is sound unless the send decides a choice.
    pub(super) fn before_handshake(
        &mut self,
        at: &At<'a>,
        heads: &[Use<'a>],
        guard: Guard,
        marks: &[Node<'a>],
        context: Context,
    ) {
        let refused = heads.iter().find(|usage| guard == Guard::OfChoice || usage.is_atomic());
        if let Some(&usage) = refused {
            let reason =
                "this can be a rendezvous send, and nothing can test for a waiting receiver";
            return self.refuse(
                usage,
                at.node,
                reason,
                "use plain `after`, which runs once the handshake has happened",
            );
        }
        if let Some(&usage) = heads.first() {
            self.advise(heads, context);
            let marks: Vec<_> =
                marks.iter().copied().filter(|&label| self.marks_wait(label)).collect();
            self.copy_labels(&marks, usage, context);
        }
    }

    /// A receive can go first. If the heads could see its variables, it fills temporaries, which are
    /// handed on behind the heads.
    pub(super) fn handshake_then_heads(
        &mut self,
        at: &At<'a>,
        heads: &[Use<'a>],
        context: Context,
    ) {
        let node = at.node;
        let mut handed_on = Vec::new();
        match node.subject().filter(|_| self.could_see_message(at, heads) && !node.keeps_message())
        {
            None => self.bare(at),
            Some(channel) => {
                let process = at
                    .instance
                    .as_ref()
                    .map_or(node, |instance| instance.usage.point)
                    .process()
                    .unwrap_or(node);
                self.repeat(at, channel.range().start..channel.range().end + 1);
                self.message(at, |planner, field| {
                    let temporaries = planner.scalars(at, field).into_iter().map(|(path, decl)| {
                        let kind = decl.declared_type();
                        let temporary = planner.reader.temporary(process, "received", kind);
                        let is_channel = kind.is_some_and(|kind| kind.keyword() == sym::CHAN);
                        handed_on.push(HandedOn { field, path, temporary, is_channel });
                        temporary
                    });
                    temporaries.collect()
                });
            }
        }
        // A handshake can happen while an escape is open, which would then come between.
        self.out_of_reach(context, |planner, context| {
            planner.advise_out_of_reach(heads, context);
            let is_shielded = context.is_preemptible
                && context.enclosure != Enclosure::DStep
                && !handed_on.is_empty();
            planner.words(if is_shielded {
                &[sym::OPEN_BRACE, sym::D_STEP, sym::OPEN_BRACE]
            } else {
                &[]
            });
            handed_on.iter().for_each(|part| planner.hand_on(at, part));
            planner.words(if is_shielded {
                &[sym::CLOSE_BRACE, sym::CLOSE_BRACE, sym::SEMICOLON]
            } else {
                &[]
            });
        });
    }

    fn could_see_message(&mut self, at: &At<'a>, heads: &[Use<'a>]) -> bool {
        let written: Vec<Symbol> =
            at.node.writes().into_iter().filter_map(|field| field.base().name()).collect();
        let (mut could_see, is_mixed) = (false, self.rendezvous(at) == Rendezvous::Sometimes);
        for &usage in heads {
            let Some(snippet) = self.snippet(usage) else { continue };
            let has = |kinds: &[Kind]| {
                snippet.code.root().subtree().any(|part| kinds.contains(&part.kind()))
            };
            could_see |= !snippet.is_straight
                || has(&[Kind::CCode, Kind::CExpr, Kind::Remote])
                || snippet
                    .code
                    .stream
                    .lexemes
                    .iter()
                    .any(|lexeme| written.contains(&lexeme.symbol));
            if is_mixed && has(&[Kind::Function, Kind::Poll, Kind::Send, Kind::Receive]) {
                let reason = "its channel can be a rendezvous or buffered, so the advice cannot see the queue as it was";
                self.refuse(
                    usage,
                    at.node,
                    reason,
                    "use `after`, or advice that looks at no channel",
                );
            }
        }
        could_see
    }

    fn hand_on(
        &mut self,
        at: &At<'a>,
        HandedOn { field, path, temporary, is_channel }: &HandedOn<'a>,
    ) {
        self.repeat(at, field.range());
        let symbols = &self.model.code.store.symbols;
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let parts = path.as_bytes().chunk_by(|left, right| is_word(left) && is_word(right));
        self.words(&parts.map(|part| symbols.intern(part)).collect::<Vec<_>>());
        self.words(&[sym::EQUALS, *temporary, sym::SEMICOLON]);
        // Clearing it keeps states that were the same from being told apart. Spin clears no channel.
        if !is_channel {
            self.words(&[*temporary, sym::EQUALS, sym::ZERO, sym::SEMICOLON]);
        }
    }
}
