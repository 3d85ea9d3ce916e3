//! `around` advice. Its code is walked like the model, so that `$proceed` knows what encloses it.

use std::rc::Rc;

use super::blocks::Branch;
use super::{ALWAYS, At, Context, Enclosure, Guard, Instance, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, sym};
use crate::semantics::{is_inlined, scope_end};
use crate::source::Diagnostic;
use crate::weaving::pieces::Piece;
use crate::weaving::scope::Surroundings;
use crate::weaving::snippet::Hole;

/// The labels and variables inside `node` that can be named from outside it.
pub(super) fn exposed(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.subtree().filter(move |inner| match inner.kind() {
        Kind::Label => inner.parent() != Some(node),
        Kind::Decl => scope_end(*inner) > node.range().end,
        _ => false,
    })
}

/// A definition that keeps `node` from being written twice.
fn unrepeatable(node: Node<'_>) -> Option<Node<'_>> {
    exposed(node).find(|defined| {
        !is_inlined(*defined)
            || !defined
                .ancestors()
                .any(|call| call.is(Kind::Call) && node.ids().contains(&call.id.0))
    })
}

/// The statements that a hole stands for. `$proceed` has the join point itself.
fn statements(hole: Hole, point: Node<'_>) -> Vec<Node<'_>> {
    match hole {
        Hole::Proceed => vec![point],
        Hole::Body => point.steps().collect(),
        Hole::Guard => point.steps().take(1).collect(),
        Hole::Rest => point.steps().skip(1).collect(),
    }
}

/// Whether it is the `$rest` of an option that has only its guard.
pub(super) fn stands_for_nothing(at: &At<'_>) -> bool {
    let is_empty = |instance: &Rc<Instance<'_>>| {
        instance
            .snippet
            .hole(at.node)
            .is_some_and(|hole| statements(hole, instance.usage.point).is_empty())
    };
    at.instance.as_ref().is_some_and(is_empty) && at.node.labels().next().is_none()
}

impl<'a> Planner<'a, '_> {
    /// A copy of the `around` that is inside `level` others at this join point, if there is one.
    /// The inner option is `None` if its code has errors.
    pub(super) fn instance(
        &mut self,
        at: &At<'a>,
        level: usize,
        surroundings: Surroundings,
    ) -> Option<Option<Rc<Instance<'a>>>> {
        let usage = *self.uses_at(at, Timing::Around).get(level)?;
        let Some(snippet) =
            self.snippet(usage).filter(|snippet| self.check(usage, snippet, surroundings))
        else {
            return Some(None);
        };
        let point = usage.point;
        if snippet.count(Hole::Proceed) == 0 {
            self.note_removal(usage, level, Some(snippet));
        }
        let parts = [Hole::Body, Hole::Guard, Hole::Rest].map(|hole| snippet.count(hole));
        let copies = snippet.count(Hole::Proceed) + parts.into_iter().max().unwrap_or(0);
        if let Some(defined) = unrepeatable(point).filter(|_| copies > 1) {
            let reason = format!(
                "`$proceed` stands more than once, which would define `{}` twice",
                defined.name_text()
            );
            self.refuse(usage, point, &reason, "use `$proceed` once");
        }
        // A name that the replaced text defined keeps its meaning for the rest of the model.
        let takes_over = |defined: Node<'a>| {
            point.process().is_none()
                || (snippet.holes.is_empty()
                    && exposed(point)
                        .any(|old| (old.kind(), old.name()) == (defined.kind(), defined.name())))
        };
        let renames = self.renames(snippet, takes_over);
        Some(Some(Rc::new(Instance { usage, snippet, level: level + 1, renames })))
    }

    /// Writes a statement, or what the `around` inside `level` others puts in its place.
    pub(super) fn replaced(&mut self, at: &At<'a>, level: usize, mut spot: Spot<'a>) {
        let (starts_option, is_leading) =
            (spot.entry.guard == Guard::OfChoice, spot.entry.is_leading);
        let is_atomic =
            self.uses_at(at, Timing::Around).get(level).is_some_and(|usage| usage.is_atomic());
        let is_wrapped =
            is_atomic && !at.node.is(Kind::Decl) && spot.context.enclosure == Enclosure::None;
        if is_wrapped {
            spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
            spot = spot.enclosed(Enclosure::Atomic);
        }
        let surroundings =
            Surroundings { starts_option, is_leading, ..spot.context.surroundings() };
        let instance = match self.instance(at, level, surroundings) {
            None => return self.construct(at, spot),
            Some(None) => return,
            Some(Some(instance)) => instance,
        };
        let (snippet, node) = (instance.snippet, at.node);
        if snippet.holes.is_empty() {
            self.pieces.push(Piece::Drop(node.range()));
        }
        let steps = At { node: snippet.code.root(), instance: Some(instance.clone()) }.steps();
        let Some(first) = steps.first().map(|first| first.node) else {
            return self.nothing(at, spot);
        };
        // As for other advice, but braces would also end the scope of what the model declares here.
        let declares = snippet.definitions.iter().any(|&id| snippet.code.node(id).is(Kind::Decl));
        let keeps_scope = exposed(node).any(|defined| defined.is(Kind::Decl));
        let needs_braces = is_wrapped || (!keeps_scope && (declares || first.is(Kind::DStep)));
        self.words(if is_wrapped { &[sym::ATOMIC] } else { &[] });
        self.words(if needs_braces { &[sym::OPEN_BRACE] } else { &[] });
        spot.entry.opens_block |= needs_braces;
        if spot.entry.opens_block && first.labels().next().is_some() {
            if spot.entry.guard != Guard::No {
                self.report(
                    instance.usage,
                    Diagnostic::error("Spin takes no label on a guard").at(first
                        .labels()
                        .next()
                        .unwrap_or(first)
                        .span()),
                );
            }
            self.words(&[sym::SKIP, sym::SEMICOLON]);
        }
        let is_among_statements =
            !is_leading && !node.parent().is_some_and(|parent| parent.is(Kind::Unless));
        self.sequence(steps, spot);
        self.words(if needs_braces { &[sym::CLOSE_BRACE] } else { &[] });
        if is_among_statements && snippet.code.lexeme_count() > 1 {
            self.pieces.push(Piece::Seam);
        }
        self.may_jump_here |= snippet.has_loop;
    }

    /// Stands in for a statement that is removed, where something has to.
    fn nothing(&mut self, at: &At<'a>, spot: Spot<'a>) {
        if spot.entry.is_leading {
            return;
        }
        let uses = [spot.entry.heads, spot.exit.tails].concat();
        if uses.is_empty() {
            self.words(if spot.entry.guard == Guard::No { &[sym::SKIP] } else { &ALWAYS })
        } else {
            self.heads_apart(at, &uses, spot.context)
        }
    }

    /// Takes away a step for which nothing has to stand in.
    pub(super) fn remove(&mut self, at: &At<'a>, lexemes: std::ops::Range<u32>) {
        if let Some(&usage) = self.uses_at(at, Timing::Around).first() {
            self.note_removal(usage, 0, None);
        }
        self.gap(at, lexemes.start);
        self.pieces.push(Piece::Drop(lexemes));
    }

    /// The options that stand for `option` inside `level` of its `around`s.
    pub(super) fn replace_option(
        &mut self,
        option: &At<'a>,
        level: usize,
        context: Context,
    ) -> Vec<At<'a>> {
        match self.instance(option, level, context.surroundings()) {
            None | Some(None) => vec![option.clone()],
            Some(Some(instance)) => {
                if instance.snippet.holes.is_empty() {
                    self.pieces.push(Piece::Drop(option.node.range()));
                }
                let root = At { node: instance.snippet.code.root(), instance: Some(instance) };
                root.node.options().map(|replacement| root.to(replacement)).collect()
            }
        }
    }

    /// Writes what a hole in a copy of advice stands for.
    pub(super) fn fill(
        &mut self,
        hole: Hole,
        place: Node<'a>,
        instance: &Instance<'a>,
        mut spot: Spot<'a>,
    ) {
        let (point, level) = (At::model(instance.usage.point), instance.level);
        let parts = statements(hole, point.node);
        self.check_moved(&parts, place, instance.usage, &spot);
        match (hole, point.node.kind()) {
            (Hole::Proceed, Kind::Option) => {
                match &self.replace_option(&point, level, spot.context)[..] {
                    [] => self.words(&[sym::FALSE]),
                    [only] => self.steps_of(only, spot),
                    several => {
                        let branch = |at: &At<'a>| Branch {
                            at: at.clone(),
                            before: spot.entry.before.clone(),
                            after: spot.exit.after.clone(),
                        };
                        self.words(&[sym::IF]);
                        self.write_branches(&several.iter().map(branch).collect::<Vec<_>>(), &spot);
                        self.words(&[sym::FI]);
                    }
                }
            }
            (Hole::Proceed, kind) if kind.is_process() => self.body(&point, level, spot),
            (Hole::Proceed, _) => self.advised(&point, level, spot),
            _ => {
                let Some(&first) = parts.first() else { return self.nothing(&point, spot) };
                // Braces keep the scope of a block's declarations, and a jump away from a `d_step`.
                let needs_braces = hole == Hole::Body
                    && (first.is(Kind::DStep)
                        || parts.iter().any(|part| part.is(Kind::Declaration)));
                self.words(if needs_braces { &[sym::OPEN_BRACE] } else { &[] });
                spot.entry.opens_block |= needs_braces;
                self.sequence(parts.into_iter().map(At::model).collect(), spot);
                self.words(if needs_braces { &[sym::CLOSE_BRACE] } else { &[] });
            }
        }
    }

    /// Writes the steps of an option or a body, as one step if `atomic around` advice gives them.
    pub(super) fn steps_of(&mut self, at: &At<'a>, mut spot: Spot<'a>) {
        if !at.is_atomic_copy() || spot.context.enclosure != Enclosure::None {
            return self.sequence(at.steps(), spot);
        }
        self.words(&[sym::ATOMIC, sym::OPEN_BRACE]);
        spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
        spot.entry.opens_block = true;
        self.sequence(at.steps(), spot.enclosed(Enclosure::Atomic));
        self.words(&[sym::CLOSE_BRACE]);
    }

    /// Refuses to put statements of the model at a `place` in advice that changes what they mean.
    fn check_moved(
        &mut self,
        parts: &[Node<'a>],
        place: Node<'a>,
        usage: Use<'a>,
        spot: &Spot<'a>,
    ) {
        let point = usage.point;
        let is_indivisible = |node: Node<'_>| matches!(node.kind(), Kind::Atomic | Kind::DStep);
        let in_own_loop =
            place.ancestors().any(|outer| matches!(outer.kind(), Kind::Do | Kind::For));
        let is_wrapped =
            spot.context.enclosure != Enclosure::None && !point.ancestors().any(is_indivisible);
        let is_loop_body = point.is(Kind::For) && parts.first() != Some(&point);
        let inner = parts.iter().flat_map(|&part| part.subtree().map(move |node| (part, node)));
        for (part, node) in inner.take_while(|_| in_own_loop || is_wrapped || is_loop_body) {
            let leaves = node.breaks_out_of(
                part.parent()
                    .filter(|_| matches!(part.kind(), Kind::Do | Kind::For))
                    .unwrap_or(part),
            );
            if leaves && in_own_loop != is_loop_body {
                self.refuse(
                    usage,
                    node,
                    "this `break` would leave another loop than it did",
                    "use `goto`, or no loop around the statements",
                );
            }
            let is_moved_in = is_wrapped
                && node.parent() != Some(point)
                && !node.ancestors().skip(1).any(is_indivisible);
            if is_moved_in && node.is_liveness_label() {
                let reason = format!(
                    "the label `{}` would end up inside `atomic` or `d_step`, where it does not count",
                    node.name_text()
                );
                self.refuse(usage, point, &reason, "advise the statements beside the label");
            }
        }
        let Some(&first) = parts.first() else { return };
        if first.openers().any(|opener| opener.is(Kind::Else) && opener.is_guard())
            && spot.entry.guard != Guard::OfChoice
        {
            self.refuse(
                usage,
                first,
                "`else` would no longer start its option",
                "put the advice behind it, or use `before`",
            );
        }
        if first != point
            && spot.entry.opens_block
            && first.labels().next().is_some()
            && !first.is(Kind::Do)
        {
            self.refuse(
                usage,
                first,
                "Spin takes no label at the start of a block or an option",
                "put a `skip` in front of the variable",
            );
        }
    }
}
