//! What `around` advice leaves out of the model, and whether the rest can do without it.

use super::around::exposed;
use super::{At, Planner, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node};
use crate::source::Diagnostic;
use crate::weaving::snippet::{Hole, Snippet};

/// A part of the model that is not in the output.
pub(super) struct Removal<'a> {
    usage: Use<'a>,
    part: Node<'a>,
    replacement: Option<&'a Snippet>,
}

/// The parts of the join point that code without `$proceed` does not bring back.
fn lost_parts<'a>(point: Node<'a>, replacement: Option<&Snippet>) -> Vec<Node<'a>> {
    let has = |hole| replacement.is_some_and(|snippet| snippet.count(hole) > 0);
    let is_lost = |(index, _): &(usize, Node<'_>)| match point.kind() {
        Kind::Option => !has(if *index == 0 { Hole::Guard } else { Hole::Rest }),
        _ => !has(Hole::Body),
    };
    match replacement.is_some_and(|snippet| !snippet.holes.is_empty()) {
        _ if point.kind().is_process() => point.steps().skip(point.leading().count()).collect(),
        true => point.steps().enumerate().filter(is_lost).map(|(_, step)| step).collect(),
        false => vec![point],
    }
}

impl<'a> Planner<'a, '_> {
    pub(super) fn note_removal(
        &mut self,
        usage: Use<'a>,
        level: usize,
        replacement: Option<&'a Snippet>,
    ) {
        let point = usage.point;
        let inner_arounds =
            self.uses_at(&At::model(point), Timing::Around).into_iter().skip(level + 1);
        let parts = lost_parts(point, replacement);
        let inside = parts
            .iter()
            .flat_map(|part| part.subtree())
            .filter(|inner| *inner != point && self.is_advised[inner.id.0 as usize]);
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
        self.removed.extend(parts.into_iter().map(|part| Removal { usage, part, replacement }));
    }

    /// Refuses to remove a label or a variable that the rest of the model still names.
    pub(super) fn check_removals(&mut self) {
        let removed = std::mem::take(&mut self.removed);
        let mut lost = rustc_hash::FxHashMap::default();
        let mut is_removed =
            vec![false; if removed.is_empty() { 0 } else { self.is_advised.len() }];
        for Removal { usage, part, replacement } in &removed {
            part.subtree().for_each(|node| is_removed[node.id.0 as usize] = true);
            // The labels of the join point itself stay.
            let own_labels = part.labels().filter(|_| *part != usage.point);
            let gone = exposed(*part).chain(own_labels).filter(|old| {
                replacement.is_none_or(|snippet| snippet.redefinition(*old).is_none())
            });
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
