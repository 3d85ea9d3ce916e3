//! Writes one copy of an advice's code.

use rustc_hash::FxHashMap;

use super::{At, Context, Enclosure, Planner, Use};
use crate::aspect::Timing;
use crate::promela::{Kind, Node, NodeId, Shape, Symbol, sym};
use crate::source::Diagnostic;
use crate::weaving::pieces::{Piece, Renames, Run};
use crate::weaving::scope::{Scope, Surroundings};
use crate::weaving::snippet::Snippet;

impl Context {
    pub(super) fn surroundings(self) -> Surroundings {
        Surroundings {
            starts_option: false,
            is_leading: false,
            in_d_step: self.enclosure == Enclosure::DStep,
            is_indivisible: self.enclosure != Enclosure::None,
            in_loop: self.in_loop,
        }
    }
}

impl<'a> Planner<'a, '_> {
    /// The advice's code as it reads at its join point, or `None` with its errors reported.
    pub(super) fn snippet(&mut self, usage: Use<'a>) -> Option<&'a Snippet> {
        self.reader.advice(usage, self.diagnostics)
    }

    pub(super) fn scope(&self, usage: Use<'a>) -> Scope<'a> {
        self.declared.scope(self.model, usage.point, usage.scope)
    }

    /// The declaration that a reference in `at`'s code ends in.
    pub(super) fn resolve(&self, at: &At<'a>, reference: Node<'a>) -> Option<Node<'a>> {
        match &at.instance {
            Some(instance) => self.scope(instance.usage).resolve(instance.snippet, reference),
            None => self.model.names().resolve(reference),
        }
    }

    pub(super) fn are_straight(&mut self, uses: &[Use<'a>]) -> bool {
        uses.iter().all(|&usage| self.snippet(usage).is_none_or(|snippet| snippet.is_straight))
    }

    /// Reports what is wrong with the code in this place, and tells whether all is well.
    pub(super) fn check(
        &mut self,
        usage: Use<'a>,
        snippet: &'a Snippet,
        surroundings: Surroundings,
    ) -> bool {
        let errors = self.diagnostics.error_count();
        let code = &snippet.code;
        let wants_options = usage.advice.timing == Timing::Around && usage.point.is(Kind::Option);
        if !snippet.is_empty() && wants_options != (code.shape == Shape::Options) {
            let message = match wants_options {
                true => "this code replaces an option, so it must start with `::`",
                false => "an option cannot stand where a statement belongs",
            };
            self.report(usage, Diagnostic::error(message).at(code.span(0..1)));
            return false;
        }
        for error in self.scope(usage).check(snippet, surroundings) {
            self.report(usage, error);
        }
        if let Some(choice) = snippet.choice.filter(|_| surroundings.in_d_step) {
            let error = Diagnostic::error(
                "this free choice would land inside a `d_step`, where Spin follows only one option",
            )
            .at(code.node(choice).span())
            .note("leave those join points out, or make the guards exclude each other with `else`");
            self.report(usage, error);
        }
        if usage
            .point
            .process()
            .is_some_and(|process| matches!(process.kind(), Kind::Trace | Kind::Notrace))
        {
            let is_event = |step: Node<'_>| {
                matches!(
                    step.kind(),
                    Kind::Send | Kind::Receive | Kind::If | Kind::Do | Kind::Break | Kind::Goto
                )
            };
            let is_allowed = |step: Node<'_>| {
                !step.kind().is_step() || is_event(step) || snippet.hole(step).is_some()
            };
            if usage.advice.timing != Timing::Around || !code.root().subtree().all(is_allowed) {
                let way_forward =
                    "keep to the processes, for example with `&& allStmnt(proctype() || init())`";
                self.refuse(
                    usage,
                    usage.point,
                    "a trace claim holds only events, and runs no code",
                    way_forward,
                );
            }
        }
        self.diagnostics.error_count() == errors
    }

    /// Fresh names for the locals and labels of one copy, except those that it `keeps`.
    pub(super) fn renames(
        &mut self,
        snippet: &'a Snippet,
        keeps: impl Fn(Node<'a>) -> bool,
    ) -> Option<Renames> {
        let mut fresh: FxHashMap<NodeId, Symbol> = FxHashMap::default();
        for &id in &snippet.definitions {
            let defined = snippet.code.node(id);
            if let Some(name) = defined.name().filter(|_| !keeps(defined)) {
                fresh.insert(id, self.reader.fresh_name(name));
            }
        }
        if fresh.is_empty() {
            return None;
        }
        let rename = |node: Node<'a>| {
            let defined = match node.kind() {
                Kind::Decl | Kind::Label => Some(node),
                Kind::Var => snippet.own_variable(node),
                Kind::Goto => snippet.names.labels(node, node.name()?).next(),
                _ => None,
            };
            Some((node.name_index()?, *fresh.get(&defined?.id)?))
        };
        let mut renames: Vec<_> = snippet.code.root().subtree().filter_map(rename).collect();
        renames.sort_unstable();
        Some(renames.into())
    }

    /// Writes `before` or `after` advice, with a separator on each side.
    pub(super) fn advise(&mut self, uses: &[Use<'a>], context: Context) {
        for &usage in uses {
            let Some(snippet) = self.snippet(usage).filter(|snippet| !snippet.is_empty()) else {
                continue;
            };
            if !self.check(usage, snippet, context.surroundings()) {
                continue;
            }
            let code = &snippet.code;
            let first = code.root().steps().next();
            // Spin takes no label first in a block, and no jump to a `d_step`. Braces also make a
            // declaration a step, where at the start of a process it would be initialised early.
            let is_labelled = first.is_some_and(|first| first.labels().next().is_some());
            let needs_braces =
                !snippet.definitions.is_empty() || first.is_some_and(|first| first.is(Kind::DStep));
            self.separator_unless_labelled();
            self.words(if needs_braces { &[sym::OPEN_BRACE] } else { &[] });
            self.words(if is_labelled { &[sym::SKIP, sym::SEMICOLON] } else { &[] });
            let renames = self.renames(snippet, |_| false);
            self.pieces.copy(Run { code, range: 0..code.lexeme_count(), renames });
            self.words(if needs_braces { &[sym::CLOSE_BRACE] } else { &[] });
            self.separator();
            self.pieces.push(Piece::Seam);
            self.may_jump_here = snippet.has_loop;
        }
    }
}
