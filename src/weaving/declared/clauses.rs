//! `provided` items: which processes they are for, and whether Spin takes their conditions there.

use super::Declared;
use crate::promela::{Kind, Node};
use crate::source::{Diagnostic, Diagnostics};
use crate::weaving::parser::AdviceParser;
use crate::weaving::scope::Surroundings;
use crate::weaving::selection::{Matches, Selections, Use};
use crate::weaving::snippet::Snippet;

/// The processes among the matches, or if there are none, those that have a match. So `!proctype("P")` is not
/// about `P`, although it selects the statements in it.
fn processes<'a>(matches: impl Iterator<Item = Node<'a>> + Clone) -> Vec<Node<'a>> {
    let mut processes = Vec::from_iter(matches.clone().filter(|node| node.kind().is_process()));
    if processes.is_empty() {
        processes.extend(matches.filter_map(Node::process));
        processes.dedup();
    }
    processes
}

fn condition<'a>(snippet: &'a Snippet, usage: Use<'_>) -> Result<Node<'a>, Diagnostic> {
    let root = snippet.code.root();
    let condition = match Vec::from_iter(root.children())[..] {
        [only] if only.is(Kind::Expr) && only.labels().next().is_none() => only.subject(),
        _ => None,
    };
    let condition = condition.filter(|_| !root.has_any(&[Kind::Run]));
    condition.ok_or_else(|| {
        Diagnostic::error("a `provided` item holds one expression, which changes nothing")
            .at(usage.advice.code.span)
    })
}

impl<'a> Declared<'a> {
    pub(super) fn add_clauses(
        &mut self,
        parser: &mut AdviceParser<'a>,
        selections: &'a Selections,
        diagnostics: &mut Diagnostics,
    ) {
        let model = &**parser.job.model;
        for (advice, matches) in parser.job.aspects.clauses.iter().zip(&selections.clauses) {
            let Some(Matches { query, points }) = matches else { continue };
            let processes = processes(points.iter().map(|id| model.code.node(*id)));
            if processes.is_empty() && !points.is_empty() {
                let error =
                    Diagnostic::error("this `provided` selects nothing that is in a process");
                diagnostics.push(error.at(advice.head));
            }
            for (index, process) in processes.into_iter().enumerate() {
                if !process.is(Kind::Proctype) {
                    let error = Diagnostic::error("only a proctype can have a `provided` clause");
                    let error = error.at(advice.head).label(process.span(), "this is none");
                    diagnostics.push(error.note("narrow the pointcut with `&& proctype()`"));
                    continue;
                }
                // Spin takes no local in a clause, not even a parameter.
                let usage =
                    Use { scope: process.range().start, ..Use::new(advice, query, process, index) };
                let Some(snippet) = diagnostics.keep_all(parser.advice(usage)) else { continue };
                let scope = self.scope(model, process, usage.scope);
                let problems = Vec::from_iter(scope.check(snippet, Surroundings::default()));
                diagnostics.extend(problems.into_iter().map(|error| usage.blame(error)));
                if let Some(condition) = diagnostics.keep(condition(snippet, usage)) {
                    self.clauses.entry(process.id).or_default().push(condition);
                }
            }
        }
    }
}
