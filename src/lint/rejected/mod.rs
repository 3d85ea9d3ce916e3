//! What Spin rejects, although the grammar takes it.
//!
//! Each rule follows a `fatal` or a `non_fatal` in Spin's source, or a form that its parser lacks. Where
//! Spin 6.5.2 and its newest source differ, only what both reject is an error.

mod assignments;
mod choices;
mod declarations;
mod embedded_c;
mod expressions;
mod inlines;
mod jumps;
mod loops;
mod names;
mod processes;
mod references;
mod runs;

use super::Linter;
use crate::promela::Kind;

pub(super) fn check(linter: &mut Linter<'_>) {
    let model = linter.model;
    for undefined in model.undefined_names(|_| false) {
        linter.found.push((0, undefined.made_visible(&model.code.store.sources)));
    }
    let mut names = names::Defined::default();
    let mut mtypes = assignments::AdoptedMtypes::default();
    let mut claims = processes::ChannelClaims::default();
    for node in model.code.root().subtree() {
        match node.kind() {
            Kind::Var | Kind::Field | Kind::Index => linter.report(references::check(model, node)),
            Kind::Const => linter.report(expressions::constant(node)),
            Kind::Binary => linter.report(expressions::newer_operator(node)),
            Kind::Unary => linter.report(expressions::doubled_sign(node)),
            Kind::Assign => linter.report(assignments::check(model, node, &mut mtypes)),
            Kind::Decl => {
                linter.report(names.declaration(model, node));
                linter.report(declarations::variable(model, node));
                linter.report(assignments::initial_value(model, node));
            }
            Kind::Parameters => linter.report(declarations::separators(node)),
            Kind::Typedef => {
                linter.report(names.unit(model, node));
                linter.report(declarations::separators(node));
            }
            Kind::Mtype => linter.report(declarations::mtype(model, node)),
            Kind::Symbol => linter.report(names.is_free(node)),
            Kind::Channel => linter.report(declarations::channel(model, node)),
            Kind::Send | Kind::Receive => linter.report(expressions::transfer(model, node)),
            Kind::Function => linter.report(expressions::function(model, node)),
            Kind::Printm | Kind::Eval => linter.report(expressions::sole_operand(node)),
            Kind::Remote => linter.report(references::remote(model, node)),
            Kind::Run => linter.report(runs::check(model, node)),
            Kind::If | Kind::Do => linter.report(choices::check(node, &claims)),
            Kind::Option | Kind::Block | Kind::Atomic | Kind::DStep => {
                linter.report(choices::sequence(node));
            }
            Kind::Call => {
                linter.report(choices::sequence(node));
                linter.report(inlines::call(model, node, &names));
            }
            Kind::Unless => linter.report(choices::unless(node)),
            Kind::Range => linter.report(loops::header(model, node)),
            Kind::For | Kind::Select => linter.report(jumps::counting_loop(node)),
            Kind::Label => linter.report(names.label(model, node)),
            Kind::Goto => {
                linter.report(names.label(model, node));
                linter.report(jumps::goto(model, node));
            }
            Kind::Break => linter.report(jumps::exit(node)),
            Kind::Xr | Kind::Xs => linter.report(claims.add(model, node)),
            Kind::CExpr => linter.report(embedded_c::expression(node)),
            Kind::CState => linter.report(embedded_c::state(node)),
            Kind::Inline => names.add_inline(node),
            Kind::Proctype => {
                linter.report(names.unit(model, node));
                linter.report(processes::heading(model, node));
            }
            Kind::Init => linter.report(processes::heading(model, node)),
            Kind::Never => {
                linter.report(names.is_free(node));
                linter.report(processes::never(node));
            }
            Kind::Trace | Kind::Notrace => linter.report(processes::trace(node)),
            _ => {}
        }
    }
    // Spin reads the formulas last.
    for formula in model.code.root().children().filter(|unit| unit.is(Kind::Ltl)) {
        linter.report(names.is_free(formula));
        linter.report(expressions::operator_as_name(formula));
    }
    jumps::check_labels(linter);
    processes::check_model(linter);
    declarations::count_channels(linter);
}
