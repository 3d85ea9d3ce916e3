//! Warnings about advice that is woven as asked, but may not do what its author expects.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::sequence::is_jump;
use super::{Context, Enclosure, Planner, Use};
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{LabelKind, last_statement};
use crate::source::Diagnostic;

/// Facts about the whole model, found when first needed.
#[derive(Default)]
pub(super) struct Noticed<'a> {
    observer: OnceCell<Option<(Node<'a>, &'static str)>>,
    progress: FxHashMap<NodeId, Option<Node<'a>>>,
    has_channel_claims: OnceCell<bool>,
    has_priorities: OnceCell<bool>,
    /// The advice, by the start of its head, that has its warning.
    warned: Vec<u32>,
}

/// The means by which `node` can notice a step that changes nothing.
fn means_of_noticing(node: Node<'_>) -> Option<&'static str> {
    let keyword = || node.code.store.symbols.bytes(node.keyword());
    match (node.kind(), node.keyword()) {
        (Kind::Provided, _) => Some("a `provided` clause"),
        (Kind::Priority | Kind::SetPriority, _) | (Kind::Var, sym::OWN_PRIORITY) => {
            Some("priorities")
        }
        (Kind::Remote, _) if node.operator() == sym::AT => Some("a remote reference"),
        (Kind::Function, sym::ENABLED | sym::PC_VALUE)
        | (Kind::Var, sym::LAST_PID)
        | (Kind::Const, sym::NP) => Some("the state of the scheduler"),
        (Kind::Unary, _) if matches!(keyword(), b"X" | b"next") => Some("the next-time operator"),
        _ => None,
    }
}

impl<'a> Planner<'a, '_> {
    pub(super) fn has_channel_claims(&self) -> bool {
        let is_claim = |node: Node<'_>| matches!(node.kind(), Kind::Xr | Kind::Xs);
        *self.noticed.has_channel_claims.get_or_init(|| self.nodes().any(is_claim))
    }

    pub(super) fn has_priorities(&self) -> bool {
        let sets_one = |node: Node<'_>| means_of_noticing(node) == Some("priorities");
        *self.noticed.has_priorities.get_or_init(|| self.nodes().any(sets_one))
    }

    /// Warns of tails that no `d_step` can join to `statement`.
    pub(super) fn note_preemption(&mut self, statement: Node<'a>, tails: &[Use<'a>]) {
        for usage in tails {
            let warning = Diagnostic::warning(
                "`provided` or a priority can stop the process between a statement and this advice",
            );
            self.diagnostics.push(warning.at(usage.advice.head).label(statement.span(), "the statement").note("only a `d_step` prevents that, and it takes no `run`, rendezvous, wait or free choice"));
        }
    }

    /// Warns of `after` advice on a block that never ends, as it jumps away.
    pub(super) fn note_unreached(&mut self, block: Node<'a>, after: &[Use<'a>]) {
        let last = last_statement(block);
        for usage in after.iter().filter(|usage| usage.point == block && is_jump(last)) {
            let warning =
                Diagnostic::warning("this advice never runs behind a block that ends in a jump");
            self.diagnostics.push(
                warning
                    .at(usage.advice.head)
                    .label(last.span(), "it leaves here")
                    .note("advise the jump, or the option that it is in"),
            );
        }
    }

    pub(super) fn note_dead_escape(&mut self, escape: Node<'a>) {
        self.diagnostics.push(
            Diagnostic::warning("Spin never takes this escape, as the main part only jumps")
                .at(escape.span())
                .note(
                    "the woven model keeps it so; a `skip` in front of the jump would let it fire",
                ),
        );
    }

    /// Those of the model, and of what `declare` adds to it.
    fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        let declared = self.declared.globals.iter().chain(self.declared.locals.values().flatten());
        std::iter::once(&self.model.code)
            .chain(declared.map(|snippet| &snippet.code))
            .flat_map(|code| code.root().subtree())
    }

    /// What in the model can notice a step that changes nothing, and by which means.
    pub(super) fn observer(&self) -> Option<(Node<'a>, &'static str)> {
        *self
            .noticed
            .observer
            .get_or_init(|| self.nodes().find_map(|node| Some((node, means_of_noticing(node)?))))
    }

    /// Warns, once for each advice, if the model can notice that it is a step of its own.
    pub(super) fn note_steps(&mut self, uses: &[Use<'a>], context: Context) {
        for usage in uses.iter().filter(|_| context.enclosure == Enclosure::None) {
            let observer = self.observer();
            let progress = usage.point.process().and_then(|process| {
                *self
                    .noticed
                    .progress
                    .entry(process.id)
                    .or_insert_with(|| process.first_label(LabelKind::Progress))
            });
            let Some((node, means)) =
                observer.or(progress.map(|label| (label, "a search for non-progress cycles")))
            else {
                continue;
            };
            if !self.noticed.warned.contains(&usage.advice.head.start) {
                self.noticed.warned.push(usage.advice.head.start);
                let warning = Diagnostic::warning(format!(
                    "this advice adds a step, which the model can notice through {means}"
                ))
                .at(usage.advice.head)
                .label(node.span(), "noticed here")
                .note(match usage.is_atomic() {
                    true => {
                        format!("at `{}` there is no step for it to share", usage.point.summary())
                    }
                    false => format!("`atomic {}` adds no step", usage.advice.timing.word()),
                });
                self.diagnostics.push(warning);
            }
        }
    }
}
