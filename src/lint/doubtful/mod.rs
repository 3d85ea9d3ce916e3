//! What Spin takes, although hardly anybody means it. A rule stays only if nine in ten of its warnings
//! on other people's models are mistakes or dead code.

mod dead_code;
mod guards;
mod messages;
mod prints;
mod values;

pub(super) use messages::wrong_field_count;

use super::Linter;
use crate::promela::Kind;

pub(super) fn check(linter: &mut Linter<'_>) {
    let model = linter.model;
    let mut operations = Vec::new();
    for node in model.code.root().subtree() {
        match node.kind() {
            Kind::Assign => linter.report(values::assignment(model, node)),
            Kind::Decl => linter.report(values::declaration(model, node)),
            Kind::Index => linter.report(values::index(model, node)),
            Kind::Range => linter.report(values::counter(model, node)),
            Kind::Binary => linter.report(values::comparison(model, node)),
            Kind::Run => linter.report(values::arguments(model, node)),
            Kind::Send | Kind::Receive | Kind::Poll => operations.push(node),
            Kind::If | Kind::Do => guards::check_choice(linter, node),
            Kind::Else => linter.report(guards::misplaced_else(node)),
            Kind::Printf => linter.report(prints::check(node)),
            _ => {}
        }
    }
    messages::check(linter, &operations);
    dead_code::check(linter);
}
