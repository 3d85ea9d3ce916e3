//! What the code of the aspects does to variables. Advice is never advised, so a pointcut that
//! watches a condition has to be told.

use super::Job;
use super::declared::Declared;
use super::parser::{AdviceParser, Snippets};
use super::selection::{Selections, Use};
use crate::aspect::Timing;
use crate::pointcut::AdviceEffects;
use crate::promela::{Kind, Node, Symbol};
use crate::semantics::Model;
use crate::source::Diagnostics;

/// The effects of all variants together. Mistakes in the code are reported when it is woven.
pub(super) fn of_advice(job: &Job<'_>, selections: &Selections) -> AdviceEffects {
    let snippets = Snippets::default();
    let mut parser = AdviceParser::new(job, &snippets);
    let declared = Declared::read(&mut parser, selections, &mut Diagnostics::default());
    let mut effects = AdviceEffects::default();
    let mut note = |statement: Node<'_>, names: Vec<Symbol>| {
        let span = job.model.code.store.sources.visible(statement.span());
        effects.written.extend(names.into_iter().map(|name| (name, span)));
    };
    for statement in declared.globals.iter().flat_map(|snippet| snippet.code.root().subtree()) {
        let references = statement.writes().into_iter().chain(channel_of(statement));
        note(statement, references.filter_map(|reference| reference.base().name()).collect());
    }
    let mut replaced = Vec::new();
    for usage in selections.uses(job.model, job.aspects, |_, _| true) {
        if usage.advice.timing == Timing::Around {
            let declarations = usage.point.subtree_of(&[Kind::Decl]);
            replaced.extend(declarations.map(|decl| decl.id));
        }
        let Ok(snippet) = parser.advice(usage) else { continue };
        for statement in snippet.code.root().subtree() {
            let references = statement.writes().into_iter().chain(channel_of(statement));
            let outer = references.filter(|found| snippet.own_variable(found.base()).is_none());
            note(
                statement,
                outer.flat_map(|found| unseen_names(job.model, usage, found)).collect(),
            );
        }
    }
    replaced.sort_unstable();
    AdviceEffects { replaced, ..effects }
}

fn channel_of(statement: Node<'_>) -> Option<Node<'_>> {
    let is_operation = matches!(statement.kind(), Kind::Send | Kind::Receive);
    if is_operation && !statement.keeps_message() { statement.subject() } else { None }
}

/// The names under which a condition can read what advice changes by `reference`. There are none if
/// the advice replaces a statement that changes the same, as what watches that also sees the advice.
fn unseen_names(model: &Model, usage: Use<'_>, reference: Node<'_>) -> Vec<Symbol> {
    let mut own = usage.point.writes().into_iter().chain(channel_of(usage.point));
    if usage.advice.timing == Timing::Around && own.any(|own| own.text() == reference.text()) {
        return Vec::new();
    }
    let names = model.names();
    let lookup = |var: Node<'_>| names.variable(var.name()?, usage.point, usage.scope);
    let decl = names.resolve_from(reference, &lookup);
    let channels = decl.into_iter().flat_map(|decl| model.channels().declarations(decl));
    channels.filter_map(Node::name).chain(reference.base().name()).collect()
}
