//! Advice that follows each write of the counter of a `for` or `select`.
//!
//! The header has no place for it, so the loop is written out as Spin would make it. That adds no
//! step, and leaves the labels where Spin puts them:
//!
//! ```text
//! L: for (i : 1 .. n) { body }
//!
//! atomic { i = 1; advice };
//! L: do
//! :: i <= (n); body; atomic { i = i + 1; advice }
//! :: else; break
//! od
//! ```

use super::labels::labels_its_loop;
use super::sequence::start;
use super::{At, Context, Enclosure, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, Symbol, sym};
use crate::semantics::{counts_up, plain_select_width};
use crate::weaving::pieces::Piece;

pub(super) fn is_follower(usage: Use<'_>, at: &At<'_>) -> bool {
    usage.point == at.node && usage.follows_changes()
}

/// What the header of a loop goes through.
enum Domain<'a> {
    Between(Node<'a>, Node<'a>),
    /// The indices of an array, with the last of them.
    Indices(i32),
    /// The messages of a channel, each of which is received and sent back.
    Messages(Node<'a>),
}

impl<'a> Planner<'a, '_> {
    fn followers(&self, at: &At<'a>) -> Vec<Use<'a>> {
        let mut uses = self.uses_at(at, Timing::After);
        uses.retain(|usage| usage.follows_changes());
        uses
    }

    /// The variable of the header, and its domain.
    fn header(&self, node: Node<'a>) -> Option<(Node<'a>, Domain<'a>)> {
        let names = self.model.names();
        let operands: Vec<_> = node.child(Kind::Range)?.operands().collect();
        let domain = match (&operands[..], node.changed_channel(names)) {
            (_, Some(channel)) => Domain::Messages(channel),
            (&[_, low, high], None) => Domain::Between(low, high),
            (&[_, array], None) => {
                let decl = names.resolve(array)?;
                let decl = self.reader.redeclared.get(&decl.id).unwrap_or(&decl);
                let size = decl.child(Kind::Size)?.subject()?.constant_value()?;
                Domain::Indices(size.checked_sub(1)?)
            }
            _ => return None,
        };
        Some((*operands.first()?, domain))
    }

    /// Whether `at` is a loop of Spin's making that has to be written out.
    pub(super) fn is_counter_followed(&self, at: &At<'a>) -> bool {
        (at.node.is(Kind::For) || counts_up(at.node))
            && !self.followers(at).is_empty()
            && self.header(at.node).is_some()
    }

    /// Whether its labels are written with the loop, behind the first assignment.
    pub(super) fn moves_labels_to_loop(&self, at: &At<'a>) -> bool {
        self.is_counter_followed(at)
            && labels_its_loop(at.node)
            && self.uses_at(at, Timing::Around).is_empty()
    }

    /// `inside` is the spot of the body.
    pub(super) fn for_written_out(&mut self, at: &At<'a>, inside: Spot<'a>) {
        let Some((variable, domain)) = self.header(at.node) else { return };
        let (range, steps, context) = (at.node.range(), at.steps(), inside.context);
        self.pieces.push(Piece::Drop(range.start..start(steps[0].node)));
        let mut round = None;
        match domain {
            Domain::Between(low, high) => {
                self.assign_followed(at, variable, context, |this| this.repeat(at, low.range()));
                self.open_loop(at);
                self.compare(at, variable, sym::AT_MOST, high);
            }
            Domain::Indices(last) => {
                self.assign_followed(at, variable, context, |this| this.words(&[sym::ZERO]));
                self.open_loop(at);
                self.repeat(at, variable.range());
                self.words(&[sym::AT_MOST]);
                self.number(last);
                self.separator();
            }
            Domain::Messages(channel) => {
                round = Some(self.open_rotation(at, variable, channel, context));
            }
        }
        self.loop_body(at, inside);
        self.pieces.push(Piece::Drop(range.end - 1..range.end));
        match round {
            Some(round) => self.words(&[round, sym::INCREMENT]),
            None => self.increment_followed(at, variable, context),
        }
        self.words(&[sym::OPTION, sym::ELSE, sym::SEMICOLON, sym::BREAK, sym::OD]);
    }

    /// The guard stays outside any braces, as Spin does not look into them in a `d_step`.
    fn loop_body(&mut self, at: &At<'a>, mut inside: Spot<'a>) {
        let mut steps = at.steps();
        // A label in front of the closing brace needs a statement, now that another follows.
        if let Some(last) = steps.last().filter(|last| last.node.is(Kind::Empty)) {
            self.touch(last.node);
        }
        let declares = |step: &At<'a>| step.node.subtree().any(|node| node.is(Kind::Decl));
        let Some(first) = steps.iter().position(declares) else {
            return self.sequence(steps, inside);
        };
        self.sequence(steps.drain(..first).collect(), inside.clone());
        // The braces end the scope of the declarations. Spin takes no label right behind them.
        self.words(&[sym::OPEN_BRACE]);
        if steps[0].node.labels().next().is_some() {
            self.words(&[sym::SKIP, sym::SEMICOLON]);
        } else {
            inside.entry.opens_block = true;
        }
        self.sequence(steps, inside);
        self.words(&[sym::CLOSE_BRACE, sym::SEMICOLON]);
    }

    /// Writes a loop over a channel up to its body, and gives the local that counts its rounds.
    fn open_rotation(
        &mut self,
        at: &At<'a>,
        message: Node<'a>,
        channel: Node<'a>,
        context: Context,
    ) -> Symbol {
        let round = self.fresh("round");
        let process = at.node.process().unwrap_or(at.node);
        let locals = self.reader.temporaries.entry(process.id).or_default();
        locals.extend([sym::SHORT, round, sym::SEMICOLON]);
        self.words(&[round, sym::EQUALS, sym::ZERO, sym::SEMICOLON]);
        self.open_loop(at);
        self.words(&[round, sym::LESS, sym::LEN, sym::OPEN_PAREN]);
        self.repeat(at, channel.range());
        self.words(&[sym::CLOSE_PAREN, sym::SEMICOLON]);
        for operator in [sym::QUESTION, sym::BANG] {
            self.followed(at, context, |this| {
                this.repeat(at, channel.range());
                this.words(&[operator]);
                this.repeat(at, message.range());
            });
        }
        round
    }

    /// Whether `at` is a `select` that Spin makes an `if` of, where `provided` or a priority could stop
    /// the process in front of the advice. Only a `d_step` in each option prevents that.
    pub(super) fn needs_options(&self, at: &At<'a>, spot: &Spot<'a>) -> bool {
        let context = spot.context;
        let tails = &spot.exit.tails;
        context.is_preemptible
            && context.enclosure != Enclosure::DStep
            && plain_select_width(at.node).is_some_and(|width| width >= 0)
            && !counts_up(at.node)
            && spot.entry.heads.is_empty()
            && !tails.is_empty()
            && tails.iter().all(|usage| is_follower(*usage, at))
    }

    pub(super) fn select_as_options(&mut self, at: &At<'a>, context: Context) {
        let Some((variable, Domain::Between(low, high))) = self.header(at.node) else { return };
        let Some((low, high)) = low.constant_value().zip(high.constant_value()) else { return };
        self.pieces.push(Piece::Drop(at.node.range()));
        self.words(&[sym::IF]);
        for value in low..=high {
            self.words(&[sym::OPTION]);
            self.assign_followed(at, variable, context, |this| this.number(value));
        }
        self.words(&[sym::FI]);
    }

    fn number(&mut self, value: i32) {
        self.words(&[self.model.code.store.symbols.intern(value.to_string().as_bytes())]);
    }

    pub(super) fn select_written_out(&mut self, at: &At<'a>, spot: Spot<'a>) {
        let Some((variable, Domain::Between(low, high))) = self.header(at.node) else { return };
        let (context, mut tails) = (spot.context, spot.exit.tails);
        tails.retain(|usage| !is_follower(*usage, at));
        self.heads_apart(at, &spot.entry.heads, context);
        self.pieces.push(Piece::Drop(at.node.range()));
        self.assign_followed(at, variable, context, |this| this.repeat(at, low.range()));
        // The `break` comes first, as that is the option which a `d_step` takes.
        self.open_loop(at);
        self.words(&[sym::BREAK, sym::OPTION]);
        self.compare(at, variable, sym::LESS, high);
        self.increment_followed(at, variable, context);
        self.words(&[sym::OD, sym::SEMICOLON]);
        self.note_steps(&tails, context);
        self.apart(&[], &tails, context);
    }

    fn open_loop(&mut self, at: &At<'a>) {
        let labels = at.node.start_with_labels()..at.node.range().start;
        if self.moves_labels_to_loop(at) && !labels.is_empty() {
            self.repeat(at, labels);
        }
        self.words(&[sym::DO, sym::OPTION]);
    }

    fn compare(&mut self, at: &At<'a>, variable: Node<'a>, operator: Symbol, bound: Node<'a>) {
        self.repeat(at, variable.range());
        self.words(&[operator, sym::OPEN_PAREN]);
        self.repeat(at, bound.range());
        self.words(&[sym::CLOSE_PAREN, sym::SEMICOLON]);
    }

    fn increment_followed(&mut self, at: &At<'a>, variable: Node<'a>, context: Context) {
        self.assign_followed(at, variable, context, |this| {
            this.repeat(at, variable.range());
            this.words(&[sym::PLUS, sym::ONE]);
        });
    }

    fn assign_followed(
        &mut self,
        at: &At<'a>,
        variable: Node<'a>,
        context: Context,
        write_value: impl FnOnce(&mut Self),
    ) {
        self.followed(at, context, |this| {
            this.repeat(at, variable.range());
            this.words(&[sym::EQUALS]);
            write_value(this);
        });
    }

    /// Writes one statement of the loop's own, in one step with the advice.
    fn followed(&mut self, at: &At<'a>, context: Context, write: impl FnOnce(&mut Self)) {
        let uses = self.followers(at);
        if context.is_interruptible() && self.are_straight(&uses) {
            self.words(&[sym::OPEN_BRACE, sym::D_STEP, sym::OPEN_BRACE]);
            write(self);
            let shielded = Context { enclosure: Enclosure::DStep, is_escapable: false, ..context };
            self.advise(&uses, shielded);
            self.words(&[sym::CLOSE_BRACE, sym::CLOSE_BRACE]);
        } else if context.enclosure == Enclosure::None {
            self.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
            write(self);
            let joined = Context { enclosure: Enclosure::Atomic, ..context };
            self.close_with_tails(&uses, context, joined, true);
        } else {
            write(self);
            self.tails(&uses, context, false);
        }
        self.separator();
    }
}
