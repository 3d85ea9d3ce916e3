//! The form that a model needs: each process is one loop, of which each option is one step.

use crate::promela::{Kind, Node, sym};
use crate::semantics::{LabelKind, Model, can_block};
use crate::source::Diagnostic;

fn outside(what: &str, node: Node<'_>) -> Diagnostic {
    Diagnostic::error(format!("a check by parts cannot take {what}"))
        .at(node.code.store.sources.visible(node.span()))
        .note("each process must be one `do` loop of `atomic` or `d_step` options, which share only variables")
}

/// The one statement in any number of braces and inline calls.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    let inner = |outer: &Node<'_>| {
        matches!(outer.kind(), Kind::Block | Kind::Call) && outer.steps().count() == 1
    };
    std::iter::successors(Some(node), |outer| outer.steps().next().filter(|_| inner(outer)))
        .last()
        .unwrap_or(node)
}

fn is_one_step(option: Node<'_>) -> bool {
    let [step] = Vec::from_iter(option.steps().map(unwrapped))[..] else { return false };
    match step.kind() {
        Kind::If => step.options().all(is_one_step),
        kind => matches!(
            kind,
            Kind::Atomic
                | Kind::DStep
                | Kind::Assign
                | Kind::Expr
                | Kind::Else
                | Kind::Assert
                | Kind::Printf
        ),
    }
}

fn is_on_the_loop(label: Node<'_>) -> bool {
    label.parent().is_some_and(|own| own.is(Kind::Do))
        && !label.ancestors().any(|outer| outer.is(Kind::Option))
}

/// What makes a process depend on more than the values of variables.
fn foreign(model: &Model, node: Node<'_>) -> Option<String> {
    let declaration = || model.names().resolve(node)?.parent();
    let word = || format!("`{}`", model.code.store.symbols.text(node.keyword()));
    let is_channel =
        |decl: Node<'_>| decl.declared_type().is_some_and(|kind| kind.keyword() == sym::CHAN);
    Some(match (node.kind(), node.keyword()) {
        (Kind::Send | Kind::Receive | Kind::Poll | Kind::Xr | Kind::Xs, _) => "channels".into(),
        (Kind::CCode | Kind::CExpr, _) => "embedded C".into(),
        (Kind::Unless, _) => "`unless`".into(),
        // Whether it marks the wait in the loop is up to how Spin numbers the points.
        (Kind::Label, _) if node.label_kind() == Some(LabelKind::End) && !is_on_the_loop(node) => {
            "an `end` label that is not on the loop itself".into()
        }
        (Kind::Remote, _) => "a remote reference".into(),
        (Kind::Priority | Kind::SetPriority, _) => "priorities".into(),
        (Kind::Run | Kind::Provided | Kind::Function, _) => word(),
        (
            Kind::Var | Kind::Const,
            sym::TIMEOUT | sym::LAST_PID | sym::PROCESS_COUNT | sym::OWN_PRIORITY,
        ) => word(),
        (Kind::Var | Kind::Field, _) if model.names().resolve(node).is_some_and(is_channel) => {
            "channels".into()
        }
        (Kind::Var, _) if declaration().is_some_and(|whole| whole.keyword() == sym::HIDDEN) => {
            "a `hidden` variable".into()
        }
        _ => return None,
    })
}

/// The variable would then still have its value from an earlier step.
fn can_be_passed_by(model: &Model, decl: Node<'_>, option: Node<'_>) -> bool {
    let (Some(sequence), Some(process)) = (decl.ancestors().nth(1), decl.process()) else {
        return true;
    };
    let mut uses = process
        .subtree()
        .filter(|node| node.is(Kind::Var) && model.names().resolve(*node) == Some(decl));
    option.has_any(&[Kind::Goto])
        || uses.any(|user| !(decl.ids().end..sequence.ids().end).contains(&user.id.0))
}

fn check_option(model: &Model, option: Node<'_>) -> Result<(), Diagnostic> {
    if !is_one_step(option) {
        let what = if option.steps().any(|step| step.is(Kind::Break)) {
            "a `break` that ends the loop"
        } else {
            "an option that is not one `atomic` or `d_step`"
        };
        return Err(outside(what, option));
    }
    let is_inside = |label: Node<'_>| option.ids().contains(&label.id.0);
    option.subtree().try_for_each(|node| {
        let what = match node.kind() {
            Kind::Break if node.breaks_out_of(option) => "a `break` that ends the loop",
            Kind::Goto
                if !node
                    .name()
                    .is_some_and(|name| model.names().labels(node, name).any(is_inside)) =>
            {
                "a `goto` that leaves its option"
            }
            Kind::Expr if can_block(node) => "a statement that can block after the guard",
            // A scalar starts afresh each time, but these keep their contents.
            Kind::Decl
                if node.child(Kind::Size).is_some() || model.names().structure(node).is_some() =>
            {
                "an array or a structure that is declared in an option"
            }
            Kind::Decl if can_be_passed_by(model, node, option) => {
                "a declaration that can be passed by"
            }
            _ => return Ok(()),
        };
        Err(outside(what, node))
    })
}

/// The loop of each process that runs from the start.
pub fn loops(model: &Model) -> Result<Vec<Node<'_>>, Diagnostic> {
    let units = || model.code.root().children();
    if let Some(unit) = units().find(|unit| matches!(unit.kind(), Kind::CCode | Kind::CState)) {
        return Err(outside("embedded C", unit));
    }
    let running = Vec::from_iter(
        units().filter(|unit| unit.is(Kind::Init) || unit.child(Kind::Active).is_some()),
    );
    if let Some((what, node)) = running
        .iter()
        .flat_map(|process| process.subtree())
        .find_map(|node| Some((foreign(model, node)?, node)))
    {
        return Err(outside(&what, node));
    }
    let the_loop = |process| {
        let body =
            Vec::from_iter(Node::steps(process).skip(process.leading().count()).map(unwrapped));
        let extra = body.iter().enumerate().find(|(place, step)| *place > 0 || !step.is(Kind::Do));
        match (extra, body.first()) {
            (None, Some(&only)) => {
                only.options().try_for_each(|option| check_option(model, option)).map(|()| only)
            }
            _ => Err(outside(
                "a process that is not one loop",
                extra.map_or(process, |(_, step)| *step),
            )),
        }
    };
    running.into_iter().map(the_loop).collect()
}

pub fn blocks_inside(option: Node<'_>) -> Diagnostic {
    outside("an option that can block after its guard", option)
}
