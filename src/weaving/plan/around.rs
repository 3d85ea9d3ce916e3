//! `around` advice. Its code is walked like the model, so that `$proceed` knows what encloses it.

use std::rc::Rc;

use super::blocks::Branch;
use super::{At, Context, Guard, Instance, Planner, Spot, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, scope_end, sym};
use crate::source::Diagnostic;
use crate::weaving::pieces::Piece;
use crate::weaving::scope::Surroundings;
use crate::weaving::snippet::{Hole, Snippet, is_inlined};

/// A part of the model that is not in the output.
pub(super) struct Removal<'a> {
    usage: Use<'a>,
    replacement: Option<&'a Snippet>,
}

/// The labels and variables inside `node` that can be named from outside it.
fn exposed(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.subtree().filter(move |inner| match inner.kind() {
        Kind::Label => inner.parent() != Some(node),
        Kind::Decl => scope_end(*inner) > node.range().end,
        _ => false,
    })
}

/// A definition that keeps `node` from being written twice.
pub(super) fn unrepeatable(node: Node<'_>) -> Option<Node<'_>> {
    exposed(node).find(|defined| {
        !is_inlined(*defined)
            || !defined
                .ancestors()
                .any(|call| call.is(Kind::Call) && node.ids().contains(&call.id.0))
    })
}

fn defines(snippet: &Snippet, original: Node<'_>) -> bool {
    let mut definitions = snippet.definitions.iter().map(|&id| snippet.code.node(id));
    definitions
        .any(|defined| defined.kind() == original.kind() && defined.name() == original.name())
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
        if snippet.holes.is_empty() {
            self.note_removal(usage, level, Some(snippet));
        }
        if let Some(defined) = unrepeatable(point).filter(|_| snippet.holes.len() > 1) {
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
            self.uses_at(at, Timing::Around).get(level).is_some_and(|usage| usage.advice.is_atomic);
        let is_wrapped = is_atomic && spot.context.enclosure == super::Enclosure::None;
        if is_wrapped {
            spot.entry.guard = spot.entry.guard.max(Guard::OfBlock);
            spot = spot.enclosed(super::Enclosure::Atomic);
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
        self.sequence(steps, spot);
        self.words(if needs_braces { &[sym::CLOSE_BRACE] } else { &[] });
        self.may_jump_here |= snippet.has_loop;
    }

    /// Stands in for a statement that is removed, where something has to.
    fn nothing(&mut self, at: &At<'a>, spot: Spot<'a>) {
        if spot.entry.is_leading {
            return;
        }
        let uses = [spot.entry.heads, spot.exit.tails].concat();
        if uses.is_empty() {
            self.words(&[sym::SKIP])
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
                let root = At { node: instance.snippet.code.root(), instance: Some(instance) };
                root.node.options().map(|replacement| root.to(replacement)).collect()
            }
        }
    }

    /// Writes what a hole in a copy of advice stands for.
    pub(super) fn fill(&mut self, hole: Hole, instance: &Instance<'a>, spot: Spot<'a>) {
        let (point, level) = (At::model(instance.usage.point), instance.level);
        match (hole, point.node.kind()) {
            (Hole::Proceed, Kind::Option) => {
                match &self.replace_option(&point, level, spot.context)[..] {
                    [] => self.words(&[sym::FALSE]),
                    [only] => self.sequence(only.steps(), spot),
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
        }
    }

    fn note_removal(&mut self, usage: Use<'a>, level: usize, replacement: Option<&'a Snippet>) {
        let point = usage.point;
        let inner_arounds =
            self.uses_at(&At::model(point), Timing::Around).into_iter().skip(level + 1);
        let kept = if point.kind().is_process() { usage.scope } else { 0 };
        let inside = point
            .subtree()
            .skip(1)
            .filter(|inner| self.is_advised[inner.id.0 as usize] && inner.range().start >= kept);
        let swallowed = inner_arounds
            .chain(inside.filter_map(|inner| self.uses.get(&inner.id)?.first().copied()))
            .next();
        if let Some(lost) = swallowed {
            let warning =
                Diagnostic::warning("this `around` has no `$proceed`, and swallows another match")
                    .at(usage.advice.head)
                    .label(point.span(), "this is replaced")
                    .label(
                        lost.advice.head,
                        format!("so this advice is not woven at `{}`", lost.point.summary()),
                    );
            self.diagnostics.push(warning);
        }
        self.removed.push(Removal { usage, replacement });
    }

    /// Refuses to remove a label or a variable that the rest of the model still names.
    pub(super) fn check_removals(&mut self) {
        let removed = std::mem::take(&mut self.removed);
        let mut lost = rustc_hash::FxHashMap::default();
        let mut is_removed =
            vec![false; if removed.is_empty() { 0 } else { self.is_advised.len() }];
        for Removal { usage, replacement } in &removed {
            let point = usage.point;
            let kept = if point.kind().is_process() { usage.scope } else { 0 };
            point
                .subtree()
                .filter(|node| node.range().start >= kept)
                .for_each(|node| is_removed[node.id.0 as usize] = true);
            let gone = exposed(point)
                .filter(|old| replacement.is_none_or(|snippet| !defines(snippet, *old)));
            lost.extend(gone.map(|old| (old.id, *usage)));
        }
        if lost.is_empty() {
            return;
        }
        let (code, names) = (&self.model.code, self.model.names());
        for node in code.root().subtree().filter(|node| !is_removed[node.id.0 as usize]) {
            let label_in = |process: Option<Node<'a>>| {
                let labels: Vec<_> = names.labels(process?, node.name()?).collect();
                labels
                    .first()
                    .copied()
                    .filter(|_| labels.iter().all(|label| lost.contains_key(&label.id)))
            };
            let named =
                match node.kind() {
                    Kind::Var => names.resolve(node).filter(|_| node.is_variable()),
                    Kind::Goto => label_in(node.process()),
                    Kind::Remote => label_in(node.subject().and_then(|process| {
                        names.unit(code, Kind::Proctype, process.base().name()?)
                    })),
                    _ => None,
                };
            if let Some((old, usage)) = named.and_then(|old| Some((old, lost.get(&old.id)?))) {
                let error = Diagnostic::error(format!(
                    "this `around` removes `{}`, which is still referred to",
                    old.name_text()
                ))
                .at(usage.advice.head)
                .label(old.span(), "removed")
                .label(node.span(), "referred to here")
                .note("define it again in the advice, or replace less");
                self.diagnostics.push(error);
            }
        }
    }
}
