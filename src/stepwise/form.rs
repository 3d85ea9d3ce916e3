//! The form that a model needs: each process is one loop, of which each option is one step.

use crate::promela::{Kind, Node, sym};
use crate::semantics::{LabelKind, Model, Type, can_block};
use crate::source::Span;

/// Something that keeps a model from being taken apart.
#[derive(PartialEq)]
pub struct Obstacle {
    pub what: String,
    pub span: Span,
    /// It is no process of the wrong shape, but something that the parts have no meaning for.
    pub is_foreign: bool,
}

/// The processes of a model in the form.
pub struct Form<'a> {
    pub loops: Vec<Node<'a>>,
    /// This `init` only sets the model up.
    pub starter: Option<Node<'a>>,
    /// Whether a loop uses one.
    pub has_channels: bool,
}

impl Obstacle {
    pub fn of_shape(what: &str, node: Node<'_>) -> Self {
        let span = node.code.store.sources.visible(node.span());
        Self { what: what.into(), span, is_foreign: false }
    }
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
                | Kind::Send
                | Kind::Receive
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
    Some(match (node.kind(), node.keyword()) {
        (Kind::CCode | Kind::CExpr | Kind::CState, _) => "embedded C".into(),
        (Kind::Unless, _) => "`unless`".into(),
        (Kind::Remote, _) => "a remote reference".into(),
        (Kind::Priority | Kind::SetPriority, _) => "priorities".into(),
        (Kind::Provided, _) => word(),
        (Kind::Function, _) if !is_about_channel(node) => word(),
        (
            Kind::Var | Kind::Const,
            sym::TIMEOUT | sym::LAST_PID | sym::PROCESS_COUNT | sym::OWN_PRIORITY,
        ) => word(),
        (Kind::Var, _) if declaration().is_some_and(|whole| whole.keyword() == sym::HIDDEN) => {
            "a `hidden` variable".into()
        }
        _ => return None,
    })
}

fn is_about_channel(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Function => {
            matches!(node.keyword(), sym::LEN | sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL)
        }
        kind => matches!(kind, Kind::Send | Kind::Receive | Kind::Poll),
    }
}

fn capacity(model: &Model, channel: Node<'_>) -> Option<i32> {
    model.constant(channel.subtree().find(|node| node.kind().is_expression())?)
}

fn is_channel(model: &Model, reference: Node<'_>) -> bool {
    reference.is_whole_reference()
        && model.names().resolve(reference).and_then(Type::of) == Some(Type::Chan)
}

/// The parts need each name of a channel to stand for the same one all the time.
fn is_channel_value(model: &Model, node: Node<'_>) -> bool {
    let is_used =
        node.parent().is_some_and(|own| is_about_channel(own) && own.subject() == Some(node));
    is_channel(model, node) && !is_used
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

/// What keeps an option of the loop from being one step that the parts can take.
fn inside_option(model: &Model, option: Node<'_>, node: Node<'_>) -> Option<&'static str> {
    let is_inside = |label: Node<'_>| option.ids().contains(&label.id.0);
    let stays_inside =
        || node.name().is_some_and(|name| model.names().labels(node, name).any(is_inside));
    Some(match node.kind() {
        Kind::Option if node == option && !is_one_step(option) => {
            "an option that is not one `atomic` or `d_step`"
        }
        Kind::Break if node.breaks_out_of(option) => "a `break` that ends the loop",
        Kind::Goto if !stays_inside() => "a `goto` that leaves its option",
        Kind::Expr if can_block(node) && is_one_step(option) && !node.has_any(&[Kind::Run]) => {
            "a statement that can block after the guard"
        }
        Kind::Run => "a `run` outside `init`",
        // A scalar starts afresh each time, but these keep their contents.
        Kind::Decl
            if node.child(Kind::Size).is_some() || model.names().structure(node).is_some() =>
        {
            "an array or a structure that is declared in an option"
        }
        Kind::Decl if Type::of(node) == Some(Type::Chan) => "a channel as a value",
        Kind::Decl if can_be_passed_by(model, node, option) => {
            "a declaration that can be passed by"
        }
        _ if is_channel_value(model, node) => "a channel as a value",
        _ => return None,
    })
}

fn body(process: Node<'_>) -> Vec<Node<'_>> {
    process.steps().skip(process.leading().count()).map(unwrapped).collect()
}

/// Gives the loop of the process.
fn check_process<'a>(
    model: &Model,
    process: Node<'a>,
    obstacles: &mut Vec<Obstacle>,
) -> Option<Node<'a>> {
    let mut add = |what, node| obstacles.push(Obstacle::of_shape(what, node));
    for node in process.subtree() {
        // Whether such a label marks the wait in the loop is up to how Spin numbers the points.
        if node.is(Kind::Label)
            && node.label_kind() == Some(LabelKind::End)
            && !is_on_the_loop(node)
        {
            add("an `end` label that is not on the loop itself", node);
        } else if matches!(node.kind(), Kind::Xr | Kind::Xs) {
            add("`xr` or `xs`", node);
        }
    }
    let body = body(process);
    let the_loop = body.iter().copied().find(|step| step.is(Kind::Do));
    let extra = body.iter().copied().find(|step| Some(*step) != the_loop);
    if extra.is_some() || the_loop.is_none() {
        add("a process that is not one loop", extra.unwrap_or(process));
    }
    for option in the_loop?.options() {
        for node in option.subtree() {
            if let Some(what) = inside_option(model, option, node) {
                add(what, node);
            }
        }
    }
    the_loop
}

fn is_starter(process: Node<'_>) -> bool {
    let is_one_loop = matches!(body(process)[..], [only] if only.is(Kind::Do));
    process.is(Kind::Init) && (process.has_any(&[Kind::Run]) || !is_one_loop)
}

/// Once another process can move, what `init` does must not depend on when it does it.
fn check_starter(model: &Model, init: Node<'_>, others: &[Node<'_>]) -> Option<Obstacle> {
    if let Some(label) = init.subtree().find(|node| node.is(Kind::Label)) {
        return Some(Obstacle::of_shape("a label in an `init` that starts processes", label));
    }
    let has_active = others.iter().any(|process| process.child(Kind::Active).is_some());
    let is_early = |step: &Node<'_>| !has_active && !step.has_any(&[Kind::Run]);
    let late = Vec::from_iter(body(init).into_iter().skip_while(is_early));
    if !has_active && matches!(late[..], [only] if only.is(Kind::Atomic)) {
        return None;
    }
    let started = others
        .iter()
        .filter(|process| process.child(Kind::Active).is_none() || init.has_any(&[Kind::Run]));
    let first_values = started.flat_map(|process| process.leading());
    let is_shared = |node: &Node<'_>| {
        let decl = model.names().resolve(*node).filter(|_| node.is(Kind::Var));
        let is_global = decl.is_some_and(|decl| decl.process().is_none());
        let whole = std::iter::successors(Some(*node), |own| own.parent())
            .find(|own| own.is_whole_reference());
        let is_passed = whole.is_some_and(|own| {
            is_channel(model, own) && own.parent().is_some_and(|outer| outer.is(Kind::Run))
        });
        is_about_channel(*node) || (is_global && !is_passed)
    };
    let shared = late.into_iter().chain(first_values).flat_map(Node::subtree).find(is_shared)?;
    Some(Obstacle::of_shape("a start that uses shared data while other processes can move", shared))
}

/// The processes that run from the start, and those that any process names in a `run`.
fn running(model: &Model) -> Vec<Node<'_>> {
    let root = model.code.root();
    let started = Vec::from_iter(root.subtree_of(&[Kind::Run]).filter_map(Node::name));
    let runs = |unit: &Node<'_>| match unit.kind() {
        Kind::Proctype => {
            unit.child(Kind::Active).is_some()
                || unit.name().is_some_and(|name| started.contains(&name))
        }
        kind => kind == Kind::Init,
    };
    root.children().filter(runs).collect()
}

impl<'a> Form<'a> {
    /// The error has all that stands in the way, in the order of the text.
    pub fn of(model: &'a Model) -> Result<Self, Vec<Obstacle>> {
        let running = running(model);
        let c = model
            .code
            .root()
            .children()
            .filter(|unit| matches!(unit.kind(), Kind::CCode | Kind::CState));
        let mut obstacles = Vec::new();
        for node in c.chain(running.iter().flat_map(|process| process.subtree())) {
            if let Some(what) = foreign(model, node) {
                obstacles.push(Obstacle { is_foreign: true, ..Obstacle::of_shape(&what, node) });
            }
        }
        let (starters, others): (Vec<_>, Vec<_>) =
            running.into_iter().partition(|own| is_starter(*own));
        let starter = starters.first().copied();
        obstacles.extend(starter.and_then(|init| check_starter(model, init, &others)));
        let loops =
            others.iter().filter_map(|process| check_process(model, *process, &mut obstacles));
        let loops = Vec::from_iter(loops);
        if let Some(init) = starter.filter(|_| others.is_empty()) {
            check_process(model, init, &mut obstacles);
        }
        let has_channels = loops.iter().flat_map(|own| own.subtree()).any(is_about_channel);
        if has_channels {
            let declared = model.code.root().subtree_of(&[Kind::Channel]);
            let rendezvous = declared.filter(|channel| capacity(model, *channel) == Some(0));
            obstacles.extend(
                rendezvous
                    .filter_map(Node::parent)
                    .map(|decl| Obstacle::of_shape("a rendezvous channel", decl)),
            );
        }
        obstacles.sort_by_key(|obstacle| (obstacle.span, obstacle.what.clone()));
        obstacles.dedup();
        if obstacles.is_empty() {
            Ok(Self { loops, starter, has_channels })
        } else {
            Err(obstacles)
        }
    }
}
