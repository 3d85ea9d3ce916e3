//! What `around` advice leaves out of the model, and whether the rest can do without it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::index::AdviceIndex;
use super::replacements::{exposed, is_label_of};
use super::reporter::Reporter;
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::weaving::occurrence::Occurrence;
use crate::weaving::selection::Use;
use crate::weaving::snippet::{Hole, Snippet};

/// A part of the model that is not in the output.
struct Removal<'a> {
    usage: Use<'a>,
    part: Node<'a>,
    replacement: Option<&'a Snippet>,
}

pub struct Removals<'p, 'a> {
    index: &'p AdviceIndex<'a>,
    reporter: &'p Reporter<'p, 'a>,
    removals: RefCell<Vec<Removal<'a>>>,
}

impl<'p, 'a> Removals<'p, 'a> {
    pub fn new(index: &'p AdviceIndex<'a>, reporter: &'p Reporter<'p, 'a>) -> Self {
        Self { index, reporter, removals: RefCell::default() }
    }

    /// Notes an `around` without `$proceed`, which is inside `level` others at its join point.
    pub fn add(&self, usage: Use<'a>, level: usize, replacement: Option<&'a Snippet>) {
        let point = usage.point;
        let parts = lost_parts(point, replacement);
        let keeps_inner = replacement.is_some_and(|snippet| snippet.count(Hole::Options) > 0);
        let inner_around =
            self.index.around(&Occurrence::in_model(point), level + 1).filter(|_| !keeps_inner);
        let swallowed = inner_around.or_else(|| {
            let inside = parts.iter().flat_map(|part| part.subtree());
            let whole = Occurrence::in_model(point);
            inside.filter(|&node| node != point).find_map(|node| {
                let inner = whole.with(node);
                self.index.all(&self.index.stretch_at(&inner).unwrap_or(inner)).first().copied()
            })
        });
        if let Some(lost) = swallowed {
            let consequence = format!("so this advice is not woven at `{}`", lost.point.summary());
            self.reporter.push(
                Diagnostic::warning("this `around` has no `$proceed`, and swallows another match")
                    .at(usage.advice.head)
                    .label(point.span(), "this is replaced")
                    .label(lost.advice.head, consequence),
            );
        }
        let removals = parts.into_iter().map(|part| Removal { usage, part, replacement });
        self.removals.borrow_mut().extend(removals);
    }

    /// Refuses to remove a label or a variable that the rest of the model still names.
    pub fn check(&self, model: &'a Model) {
        let removals = self.removals.borrow();
        let lost = lost_definitions(&removals);
        if lost.is_empty() {
            return;
        }
        let root = model.code.root();
        let mut is_removed = vec![false; root.ids().len()];
        for id in removals.iter().flat_map(|removal| removal.part.ids()) {
            is_removed[id as usize] = true;
        }
        for reference in root.subtree().filter(|node| !is_removed[node.id.0 as usize]) {
            let definitions = definitions_named_by(model, reference);
            if let Some(definition) = definitions.first()
                && definitions.iter().all(|definition| lost.contains_key(&definition.id))
            {
                let name = definition.name_text();
                let message = format!("this `around` removes `{name}`, which is still referred to");
                self.reporter.push(
                    Diagnostic::error(message)
                        .at(lost[&definition.id].advice.head)
                        .label(definition.span(), "removed")
                        .label(reference.span(), "referred to here")
                        .note("define it again in the advice, or replace less"),
                );
            }
        }
    }
}

/// The parts of the join point that code without `$proceed` does not bring back.
fn lost_parts<'a>(point: Node<'a>, replacement: Option<&Snippet>) -> Vec<Node<'a>> {
    if point.kind().is_process() {
        return point.steps().skip(point.leading().count()).collect();
    }
    let Some(snippet) = replacement.filter(|snippet| !snippet.holes.is_empty()) else {
        return vec![point];
    };
    let mut lost = Vec::new();
    for (index, step) in point.steps().enumerate() {
        let hole = match point.kind() {
            Kind::Option | Kind::Pair if index == 0 => Hole::Guard,
            Kind::Option | Kind::Pair => Hole::Rest,
            _ => Hole::Body,
        };
        if snippet.count(hole) == 0 {
            lost.push(step);
        }
    }
    lost
}

/// The labels and variables that are removed and not defined again, each with the advice to blame.
fn lost_definitions<'a>(removals: &[Removal<'a>]) -> FxHashMap<NodeId, Use<'a>> {
    let mut lost = FxHashMap::default();
    for &Removal { usage, part, replacement } in removals {
        let mut definitions: Vec<_> = exposed(part).collect();
        // The labels of the join point itself stay.
        if part != usage.point {
            definitions.extend(part.labels().filter(|label| !is_label_of(usage.point, *label)));
        }
        for definition in definitions {
            if replacement.is_none_or(|snippet| snippet.redefinition(definition).is_none()) {
                lost.insert(definition.id, usage);
            }
        }
    }
    lost
}

/// The declaration or the labels that a node names. An inline can give one label several copies.
fn definitions_named_by<'a>(model: &'a Model, node: Node<'a>) -> Vec<Node<'a>> {
    let names = model.names();
    let process = match node.kind() {
        Kind::Var if node.is_variable() => return names.resolve(node).into_iter().collect(),
        Kind::Goto => node.process(),
        Kind::Remote => {
            let name = node.subject().and_then(|process| process.base().name());
            name.and_then(|name| names.unit(&model.code, Kind::Proctype, name))
        }
        _ => None,
    };
    match (process, node.name()) {
        (Some(process), Some(label)) => names.labels(process, label).collect(),
        _ => Vec::new(),
    }
}
