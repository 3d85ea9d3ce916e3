//! `declare`, `assume` and `provided` items: what they add to the model, and where.

mod clauses;
mod names;
mod place;
mod warnings;

use rustc_hash::FxHashMap;

use super::parser::AdviceParser;
use super::scope::{Scope, Surroundings};
use super::selection::{Matches, Selections, Use, scope};
use super::snippet::Snippet;
use crate::aspect::Timing;
use crate::promela::{Node, NodeId};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Span};

pub use place::Placement;

#[derive(Default)]
pub struct Declared<'a> {
    pub globals: Vec<&'a Snippet>,
    pub placement: Placement<'a>,
    /// By process.
    pub locals: FxHashMap<NodeId, Vec<&'a Snippet>>,
    pub assumptions: Assumptions<'a>,
    /// The conditions that each process gains for its `provided` clause.
    pub clauses: FxHashMap<NodeId, Vec<Node<'a>>>,
}

#[derive(Default)]
pub struct Assumptions<'a> {
    /// There is one for each `assume`.
    pub formulas: Vec<Node<'a>>,
    /// Those of the library rule out only cycles, so they make no difference to an invariant.
    pub has_users_own: bool,
}

/// Each `declare` with a pointcut, once for each process that has one of its matches.
fn local_uses<'a>(
    parser: &AdviceParser<'a>,
    selections: &'a Selections,
    diagnostics: &mut Diagnostics,
) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    for (advice, matches) in parser.job.aspects.locals.iter().zip(&selections.locals) {
        let Some(Matches { query, points }) = matches else { continue };
        let mut processes: Vec<_> =
            points.iter().filter_map(|&id| parser.job.model.code.node(id).process()).collect();
        processes.dedup();
        if processes.is_empty() && !points.is_empty() {
            diagnostics.push(
                Diagnostic::error("this `declare` selects nothing that is in a process")
                    .at(advice.head),
            );
        }
        for (index, process) in processes.into_iter().enumerate() {
            uses.push(Use::new(advice, query, process, index));
        }
    }
    uses
}

impl<'a> Declared<'a> {
    /// Also makes `parser` read all later code with these declarations in view.
    pub fn read(
        parser: &mut AdviceParser<'a>,
        selections: &'a Selections,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let model = &**parser.job.model;
        let aspects = parser.job.aspects;
        let uses = local_uses(parser, selections, diagnostics);
        let has_conditions = !aspects.assumptions.is_empty() || !aspects.clauses.is_empty();
        if aspects.globals.is_empty() && uses.is_empty() && !has_conditions {
            return Self::default();
        }
        names::give_imports_their_own(parser, &uses);
        for template in &aspects.globals {
            if let Some(snippet) = diagnostics.keep_all(parser.global(template)) {
                parser.layers.push(snippet);
            }
        }
        let globals = parser.layers.clone();
        let mut declared =
            Self { placement: Placement::of(model, &globals), globals, ..Self::default() };
        declared.check_globals(model, diagnostics);
        for template in &aspects.assumptions {
            if let Some(snippet) = diagnostics.keep_all(parser.global(template)) {
                declared.add_assumption(model, snippet, template.span, diagnostics);
                declared.assumptions.has_users_own |= !aspects.modules.is_built_in(template.module);
            }
        }
        declared.add_clauses(parser, selections, diagnostics);
        for usage in uses {
            let Some(snippet) = diagnostics.keep_all(parser.advice(usage)) else { continue };
            declared.check_locals(model, usage, snippet, diagnostics);
            declared.locals.entry(usage.point.id).or_default().push(snippet);
        }
        diagnostics.extend(names::clashes(model, &declared));
        diagnostics.extend(warnings::about_processes(model, &declared.globals));
        if !parser.job.is_checked {
            diagnostics.extend(warnings::about_claims(model, &declared.globals));
        }
        declared
    }

    /// The names in front of lexeme `index`, in the process of `point`.
    pub fn scope<'s>(&'s self, model: &'s Model, point: Node<'s>, index: u32) -> Scope<'s> {
        let process = point.process().filter(|process| {
            self.locals.contains_key(&process.id) && scope(Timing::Before, *process) <= index
        });
        let locals = process.map_or(&[][..], |process| &self.locals[&process.id]);
        Scope { model, point, index, globals: &self.globals, locals, placement: &self.placement }
    }

    fn check_locals(
        &self,
        model: &Model,
        usage: Use<'_>,
        snippet: &Snippet,
        diagnostics: &mut Diagnostics,
    ) {
        let surroundings = Surroundings { is_leading: true, ..Surroundings::default() };
        for error in self.scope(model, usage.point, usage.scope).check(snippet, surroundings) {
            diagnostics.push(usage.blame(error));
        }
        let is_statement = |step: &Node<'_>| !step.kind().only_declares();
        if let Some(statement) = snippet.code.root().children().find(is_statement) {
            let error = Diagnostic::error("a `declare` with a pointcut holds only declarations")
                .at(statement.span())
                .note("`before` the process can run a statement");
            diagnostics.push(usage.blame(error));
        }
    }

    fn add_assumption(
        &mut self,
        model: &Model,
        snippet: &'a Snippet,
        code: Span,
        diagnostics: &mut Diagnostics,
    ) {
        let at_end = self.scope(model, model.code.root(), model.code.lexeme_count());
        for node in snippet.dependent.iter().map(|&id| snippet.code.node(id)) {
            diagnostics.extend(at_end.problem(snippet, node, Surroundings::default()));
        }
        match Vec::from_iter(snippet.code.root().children())[..] {
            [ltl] => self.assumptions.formulas.extend(ltl.subject()),
            _ => diagnostics.push(Diagnostic::error("an `assume` holds one formula").at(code)),
        }
    }

    fn check_globals(&self, model: &Model, diagnostics: &mut Diagnostics) {
        let at_end = self.scope(model, model.code.root(), model.code.lexeme_count());
        for (index, snippet) in self.globals.iter().enumerate() {
            for node in snippet.dependent.iter().map(|&id| snippet.code.node(id)) {
                // Processes and claims go last, so they can also use what is declared after them.
                let goes_last = node.ancestors().any(|unit| place::goes_last(unit).is_some());
                let scope = if goes_last {
                    at_end
                } else {
                    Scope { globals: &self.globals[..index], ..at_end }
                };
                diagnostics.extend(scope.problem(snippet, node, Surroundings::default()));
            }
        }
    }
}
