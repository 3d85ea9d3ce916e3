//! `for` and `select`, of whose header Spin makes several steps.
//!
//! The header has no place for advice that follows each write of the counter, so the loop is then
//! written out as Spin would make it. That adds no step, and leaves the labels where Spin puts them:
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

use super::Walker;
use crate::aspect::Timing;
use crate::promela::{Kind, Node};
use crate::semantics::{counts_up, plain_select_width};
use crate::weaving::fresh_names::FreshNames;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::plan::facts::{Domain, Facts};
use crate::weaving::plan::index::AdviceIndex;
use crate::weaving::plan::inherited::{Context, Inherited};
use crate::weaving::plan::is_labelled;
use crate::weaving::plan::join::Fusion;
use crate::weaving::plan::reporter::Reporter;
use crate::weaving::selection::Use;
use crate::weaving::spell::loops::{Bound, Counter, Rotation};
use crate::weaving::spell::{Part, Phrase, Speller, Wrapper};

pub struct Counters<'p, 'a> {
    pub walker: &'p Walker<'p, 'a>,
    pub index: &'p AdviceIndex<'a>,
    pub facts: &'p Facts<'a>,
    pub names: &'p FreshNames<'a>,
    pub fusion: &'p Fusion<'p, 'a>,
    pub reporter: &'p Reporter<'p, 'a>,
}

impl<'a> Counters<'_, 'a> {
    pub fn for_loop(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        inherited: Inherited<'a>,
    ) {
        let node = statement.node;
        let context = inherited.context;
        let header = self.followed_header(statement);
        let mut tails = inherited.on_exit.tails;
        if header.is_some() {
            tails.retain(|&usage| !follows_counter(usage, statement));
        }
        self.fusion.heads_apart(out, statement, &inherited.on_entry.heads, context);
        if context.in_claim {
            self.reporter.refuse_in_claim(&tails, node);
        }
        let mut inside = Inherited::only(Context { in_loop: true, ..context });
        // A `break` runs the tails itself, and so must get past those after the loop.
        if !tails.is_empty() && node.subtree().any(|inner| inner.breaks_out_of(node)) {
            inside.break_target = Some(self.names.starting_with("past"));
            inside.on_break.clone_from(&tails);
        }
        let break_target = inside.break_target;
        match header {
            Some((variable, domain)) => self.written_out(out, statement, variable, domain, inside),
            None => self.walker.blocks().braces(out, statement, inside),
        }
        if !tails.is_empty() {
            // The loop ends with a step that changes nothing, so the tails see what that step left.
            out.separate();
            self.fusion.tails_apart(out, &tails, context);
        }
        if let Some(past) = break_target {
            out.write(Phrase::OpenLanding(past));
        }
    }

    pub fn select(&self, out: &mut Speller<'a>, select: &Occurrence<'a>, inherited: Inherited<'a>) {
        let is_followed = self.followed_header(select).is_some();
        if !is_followed && !needs_options(select, &inherited) {
            return self.fusion.simple_statement(out, select, inherited);
        }
        let Some((variable, Domain::Between { low, high })) = self.facts.loop_header(select.node)
        else {
            return;
        };
        let counter = Counter { statement: select, variable };
        if is_followed {
            self.select_as_loop(out, &counter, low, high, inherited);
        } else if let (Some(low), Some(high)) = (low.constant_value(), high.constant_value()) {
            out.omit(select, Part::Statement);
            out.wrap(Wrapper::If, |out| {
                for value in (low..=high).map(Bound::Number) {
                    out.write(Phrase::Option);
                    self.followed(out, select, inherited.context, |out| counter.assign(out, value));
                }
            });
        }
    }

    /// Whether the labels of `statement` are written with its loop, after the first assignment.
    pub fn moves_labels_to_loop(&self, statement: &Occurrence<'a>) -> bool {
        self.followed_header(statement).is_some()
            && labels_its_loop(statement.node)
            && self.index.around(statement, 0).is_none()
    }

    /// The variable and the domain of a loop that Spin makes, if advice follows its counter.
    fn followed_header(&self, statement: &Occurrence<'a>) -> Option<(Node<'a>, Domain<'a>)> {
        let is_loop = statement.node.is(Kind::For) || counts_up(statement.node);
        if is_loop && !self.followers(statement).is_empty() {
            self.facts.loop_header(statement.node)
        } else {
            None
        }
    }

    fn followers(&self, statement: &Occurrence<'a>) -> Vec<Use<'a>> {
        let after = self.index.with_timing(statement, Timing::After);
        after.filter(|usage| usage.follows_changes()).collect()
    }

    /// Writes one of the loop's own statements, in one step with the advice that follows it.
    fn followed(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        context: Context,
        write: impl FnOnce(&mut Speller<'a>),
    ) {
        self.fusion.generated_statement(out, &self.followers(statement), context, write);
    }

    /// Writes a `for` as a `do`. Its body inherits `inside`.
    fn written_out(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        variable: Node<'a>,
        domain: Domain<'a>,
        inside: Inherited<'a>,
    ) {
        out.omit(statement, Part::Header);
        let counter = Counter { statement, variable };
        match domain {
            Domain::Between { low, high } => {
                self.count(out, &counter, Bound::Expression(low), Bound::Expression(high), inside);
            }
            Domain::Indices { last } => {
                self.count(out, &counter, Bound::Number(0), Bound::Number(last), inside);
            }
            Domain::Messages { channel } => {
                let process = statement.node.process().unwrap_or(statement.node);
                let round = self.names.round_counter(process);
                let rotation = Rotation { statement, channel, message: variable, round };
                self.rotate(out, &rotation, inside);
            }
        }
    }

    fn count(
        &self,
        out: &mut Speller<'a>,
        counter: &Counter<'_, 'a>,
        first: Bound<'a>,
        last: Bound<'a>,
        inside: Inherited<'a>,
    ) {
        let statement = counter.statement;
        let context = inside.context;
        self.followed(out, statement, context, |out| counter.assign(out, first));
        self.while_loop(out, statement, |out| {
            counter.test_at_most(out, last);
            self.body(out, statement, inside);
            self.followed(out, statement, context, |out| counter.increment(out));
        });
    }

    fn rotate(&self, out: &mut Speller<'a>, rotation: &Rotation<'_, 'a>, inside: Inherited<'a>) {
        let statement = rotation.statement;
        rotation.reset(out);
        self.while_loop(out, statement, |out| {
            rotation.test(out);
            self.followed(out, statement, inside.context, |out| rotation.receive(out));
            self.followed(out, statement, inside.context, |out| rotation.send(out));
            self.body(out, statement, inside);
            rotation.increment(out);
        });
    }

    /// Writes `do :: round :: else; break od`.
    fn while_loop(
        &self,
        out: &mut Speller<'a>,
        statement: &Occurrence<'a>,
        round: impl FnOnce(&mut Speller<'a>),
    ) {
        self.moved_labels(out, statement);
        out.wrap(Wrapper::Do, |out| {
            out.write(Phrase::Option);
            round(out);
            out.write(Phrase::Option);
            out.write(Phrase::Else);
            out.separate();
            out.write(Phrase::Break);
        });
    }

    fn moved_labels(&self, out: &mut Speller<'a>, statement: &Occurrence<'a>) {
        if is_labelled(statement.node) && self.moves_labels_to_loop(statement) {
            out.repeat(statement, Part::Labels);
        }
    }

    /// The guard stays outside any braces, as Spin does not look into them in a `d_step`.
    fn body(&self, out: &mut Speller<'a>, statement: &Occurrence<'a>, mut inside: Inherited<'a>) {
        let mut steps = statement.steps();
        // A label in front of the closing brace needs a statement, now that another follows.
        if let Some(last) = steps.last()
            && last.node.is(Kind::Empty)
        {
            self.index.touch(last.node);
        }
        let declares = |step: &Occurrence<'a>| step.node.has_any(&[Kind::Decl]);
        let in_scope = steps.split_off(steps.iter().position(declares).unwrap_or(steps.len()));
        self.walker.sequence(out, steps, inside.clone());
        if let Some(first) = in_scope.first().map(|first| first.node) {
            // The braces end the scope of the declarations. Spin takes no label right after them.
            out.wrap(Wrapper::Braces, |out| {
                if is_labelled(first) {
                    out.write(Phrase::Skip);
                    out.separate();
                } else {
                    inside.on_entry.opens_block = true;
                }
                self.walker.sequence(out, in_scope, inside);
            });
            out.separate();
        }
        out.omit(statement, Part::End);
    }

    fn select_as_loop(
        &self,
        out: &mut Speller<'a>,
        counter: &Counter<'_, 'a>,
        low: Node<'a>,
        high: Node<'a>,
        inherited: Inherited<'a>,
    ) {
        let select = counter.statement;
        let context = inherited.context;
        let mut tails = inherited.on_exit.tails;
        tails.retain(|&usage| !follows_counter(usage, select));
        self.fusion.heads_apart(out, select, &inherited.on_entry.heads, context);
        out.omit(select, Part::Statement);
        self.followed(out, select, context, |out| counter.assign(out, Bound::Expression(low)));
        self.moved_labels(out, select);
        out.wrap(Wrapper::Do, |out| {
            // The `break` comes first, as that is the option which a `d_step` takes.
            out.write(Phrase::Option);
            out.write(Phrase::Break);
            out.write(Phrase::Option);
            counter.test_below(out, Bound::Expression(high));
            self.followed(out, select, context, |out| counter.increment(out));
        });
        out.separate();
        self.fusion.tails_apart(out, &tails, context);
    }
}

/// Whether Spin gives a label on `node` to the loop that it makes of it, after the first assignment.
pub fn labels_its_loop(node: Node<'_>) -> bool {
    node.is(Kind::For) || (node.is(Kind::Select) && plain_select_width(node).is_none())
}

fn follows_counter(usage: Use<'_>, statement: &Occurrence<'_>) -> bool {
    usage.point == statement.node && usage.follows_changes()
}

/// Whether Spin makes an `if` of `select`, where `provided` or a priority could stop the process in front
/// of the advice. Only a `d_step` in each option prevents that.
fn needs_options(select: &Occurrence<'_>, inherited: &Inherited<'_>) -> bool {
    let tails = &inherited.on_exit.tails;
    inherited.context.is_preemptible
        && !inherited.context.is_in_d_step()
        && plain_select_width(select.node).is_some_and(|width| width >= 0)
        && !counts_up(select.node)
        && inherited.on_entry.heads.is_empty()
        && !tails.is_empty()
        && tails.iter().all(|&usage| follows_counter(usage, select))
}
