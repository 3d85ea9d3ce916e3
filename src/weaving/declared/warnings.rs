//! What a declared process or claim can do to the verdict on the rest of the model.

use crate::promela::{Kind, Node};
use crate::semantics::Model;
use crate::source::Diagnostic;
use crate::weaving::snippet::Snippet;

/// Whether `step`, once passed, cannot be passed again without another process moving.
fn ends_spinning(step: Node<'_>) -> bool {
    let fails = || step.subject().and_then(Node::constant_value) == Some(0);
    match step.kind() {
        Kind::Receive => !step.keeps_message(),
        Kind::Break | Kind::Goto => true,
        Kind::Assert | Kind::Expr => fails(),
        Kind::If => step.options().all(ends_spinning),
        kind => kind.holds_sequence() && step.steps().any(ends_spinning),
    }
}

/// A part of `process` by which it may move for ever while all others are stuck.
fn endless_loop(process: Node<'_>) -> Option<Node<'_>> {
    let labels: Vec<_> = process.subtree_of(&[Kind::Label]).collect();
    process.subtree().find(|&node| match node.kind() {
        Kind::Do => !node.options().all(ends_spinning),
        Kind::Goto => labels.iter().any(|label| label.name() == node.name() && label.id < node.id),
        _ => false,
    })
}

pub fn about_processes(model: &Model, globals: &[&Snippet]) -> Vec<Diagnostic> {
    let units = || globals.iter().flat_map(|snippet| snippet.code.root().children());
    let mut warnings = Vec::new();
    for process in units().filter(|unit| unit.kind().is_runnable()) {
        if let Some(cause) = endless_loop(process) {
            let message = "this process may always have a move, which hides a deadlock of the model and keeps `timeout` false";
            warnings.push(
                Diagnostic::warning(message)
                    .at(process.span())
                    .label(cause.span(), "it can repeat this by itself")
                    .note("a monitor as `atomic after` advice needs no process"),
            );
        }
        if let Some(reader) = model.code.pid_reader() {
            let message = "this process changes `_nr_pr`, and the pids of those that `run` starts";
            warnings.push(
                Diagnostic::warning(message)
                    .at(process.span())
                    .label(reader.span(), "the model reads one here"),
            );
        }
    }
    warnings
}

pub fn about_claims(model: &Model, globals: &[&Snippet]) -> Vec<Diagnostic> {
    let units = || globals.iter().flat_map(|snippet| snippet.code.root().children());
    let mut warnings = Vec::new();
    let is_claim = |unit: &Node<'_>| matches!(unit.kind(), Kind::Ltl | Kind::Never);
    let Some(first) = model.code.root().children().chain(units()).find(is_claim) else {
        return warnings;
    };
    for claim in units().filter(|unit| is_claim(unit) && *unit != first) {
        let warning =
            Diagnostic::warning("pan checks one claim at a time, and this is not the only one");
        warnings.push(
            warning
                .at(claim.span())
                .label(first.span(), "another claim")
                .note("with plain Spin, choose it by its name with `pan -a -N NAME`"),
        );
    }
    warnings
}
