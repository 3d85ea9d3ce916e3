//! Lays out the statements of a process as Spin's parser does, with one element for each.
//!
//! A sequence is built from its end, so that each element is made with the one that follows it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Action;
use crate::promela::{Kind, Node, NodeId, sym};
use crate::semantics::{Model, counts_up, plain_select_width};

pub type ElementId = usize;

pub enum Shape {
    Step(Action),
    /// An `if` or a `do`, with the first element of each option.
    Choice(Vec<ElementId>),
    /// Braces of any kind, with their first element.
    Braces(ElementId),
    /// The end of a choice or of an `unless`. It is a step only where it leaves an `atomic`.
    Join,
    /// A `goto` or a `break`. It is a step there too, and where it is a guard.
    Jump,
}

pub struct Element<'a> {
    pub node: Node<'a>,
    pub shape: Shape,
    /// What follows it, or where it jumps to.
    pub next: Option<ElementId>,
    pub labels: Vec<Node<'a>>,
    pub is_atomic: bool,
    pub keeps_control: bool,
    /// The first element of each escape around it.
    pub escapes: Rc<[ElementId]>,
}

pub struct Elements<'a> {
    pub list: Vec<Element<'a>>,
    pub first: ElementId,
}

/// What surrounds a statement.
#[derive(Clone, Default)]
struct Context {
    is_atomic: bool,
    /// Whether the outermost `atomic` ends with this statement.
    ends_atomic: bool,
    escapes: Rc<[ElementId]>,
    /// Where a `break` leads.
    loop_exit: Option<ElementId>,
}

impl Context {
    /// The context of a part of a statement that more of the statement follows.
    fn inner(&self) -> Self {
        Self { ends_atomic: false, ..self.clone() }
    }
}

struct Builder<'a, 'r> {
    model: &'a Model,
    remote_labels: &'r FxHashSet<NodeId>,
    list: Vec<Element<'a>>,
    labelled: FxHashMap<NodeId, ElementId>,
}

/// `remote_labels` are those that a `P@L` names.
pub fn of<'a>(
    model: &'a Model,
    process: Node<'a>,
    remote_labels: &FxHashSet<NodeId>,
) -> Elements<'a> {
    let mut builder =
        Builder { model, remote_labels, list: Vec::new(), labelled: FxHashMap::default() };
    let context = Context::default();
    let end = builder.add(process, Shape::Step(Action::End), None, &context);
    let body = Vec::from_iter(process.steps().skip(process.leading().count()));
    let first = builder.sequence(&body, end, &context);
    builder.link_jumps();
    Elements { list: builder.list, first }
}

fn is_braces(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Block | Kind::Call)
}

/// Whether a statement is the literal `value`, which `skip` and `true` are for 1.
pub fn is_literal(statement: Node<'_>, value: i32) -> bool {
    let whole = statement.subject().map(Node::without_parentheses);
    statement.is(Kind::Expr)
        && whole.is_some_and(|whole| whole.is(Kind::Const) && whole.constant_value() == Some(value))
}

/// The statements of an option. Spin drops a `skip` that follows a `skip` or a `printf`, unless it is last.
fn option_steps(option: Node<'_>) -> Vec<Node<'_>> {
    let is_in_claim = option.process().is_some_and(|process| process.is(Kind::Never));
    let mut kept = Vec::new();
    let mut follows_idle = false;
    for step in option.steps() {
        let is_plain = step.labels().next().is_none();
        let is_skip = is_plain && is_literal(step, 1);
        if !(is_skip && follows_idle && step.next_sibling().is_some() && !is_in_claim) {
            kept.push(step);
        }
        follows_idle = is_skip || (is_plain && matches!(step.kind(), Kind::Printf | Kind::Printm));
    }
    kept
}

impl<'a> Builder<'a, '_> {
    fn add(
        &mut self,
        node: Node<'a>,
        shape: Shape,
        next: Option<ElementId>,
        context: &Context,
    ) -> ElementId {
        let escapes = match shape {
            Shape::Join => Rc::default(),
            _ => context.escapes.clone(),
        };
        self.list.push(Element {
            node,
            shape,
            next,
            labels: Vec::new(),
            is_atomic: context.is_atomic,
            keeps_control: context.is_atomic && !context.ends_atomic,
            escapes,
        });
        self.list.len() - 1
    }

    fn step(
        &mut self,
        node: Node<'a>,
        action: Action,
        next: ElementId,
        context: &Context,
    ) -> ElementId {
        self.add(node, Shape::Step(action), Some(next), context)
    }

    fn label(&mut self, element: ElementId, labels: impl Iterator<Item = Node<'a>>) {
        for label in labels {
            self.labelled.insert(label.id, element);
            self.list[element].labels.push(label);
        }
    }

    fn sequence(&mut self, steps: &[Node<'a>], next: ElementId, context: &Context) -> ElementId {
        let mut first = next;
        let mut own = context.clone();
        for &step in steps.iter().rev() {
            let follower = first;
            first = self.statement(step, follower, &own);
            own.ends_atomic &= first == follower;
        }
        first
    }

    fn body(&mut self, holder: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        self.sequence(&Vec::from_iter(holder.steps()), next, context)
    }

    /// Spin puts the first assignment of a counting loop in front of its labels, and of its `unless`.
    fn statement(&mut self, node: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        if matches!(node.kind(), Kind::Goto | Kind::Break) {
            return self.jump(node, next, context);
        }
        let core = self.core(node, next, context);
        let parts = if node.is(Kind::Unless) { node.steps().collect() } else { vec![node] };
        let mut first = core;
        for part in parts.into_iter().rev() {
            if part.is(Kind::For) || counts_up(part) {
                first = self.step(part, Action::StartCounting, first, &context.inner());
            }
        }
        // Spin's lexer writes a plain `select` out before the parser sees its label.
        let is_written_out = node.is(Kind::Select) && plain_select_width(node).is_some();
        self.label(if is_written_out { first } else { core }, node.labels());
        first
    }

    /// A label that a search or a claim looks at gets a `skip`, as the jump itself has no point.
    fn jump(&mut self, node: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        let target = context.loop_exit.filter(|_| node.is(Kind::Break)).unwrap_or(next);
        let jump = self.add(node, Shape::Jump, Some(target), context);
        let has_kind = node.labels().any(|label| label.label_kind().is_some());
        let is_remote = node.labels().any(|label| self.remote_labels.contains(&label.id));
        if !has_kind && !is_remote {
            self.label(jump, node.labels());
            return jump;
        }
        let skip = self.step(node, Action::Skip, jump, &context.inner());
        let moved = if has_kind { 1 } else { usize::MAX };
        self.label(skip, node.labels().take(moved));
        self.label(jump, node.labels().skip(moved));
        skip
    }

    /// The statement without its labels and without the start of its counter.
    fn core(&mut self, node: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        match node.kind() {
            Kind::Xr | Kind::Xs => next,
            Kind::Goto | Kind::Break => self.jump(node, next, context),
            Kind::Empty => self.step(node, Action::Skip, next, context),
            Kind::Declaration => {
                let names = Vec::from_iter(node.children().filter(|part| part.is(Kind::Decl)));
                self.sequence(&names, next, context)
            }
            Kind::Block | Kind::Call | Kind::Atomic => {
                let first = self.body(node, next, &Self::inside(node, context));
                self.add(node, Shape::Braces(first), None, &context.inner())
            }
            Kind::If => {
                let join = self.add(node, Shape::Join, Some(next), context);
                let options = self.options(node, join, &context.inner());
                self.add(node, Shape::Choice(options), None, &context.inner())
            }
            Kind::Select if !counts_up(node) => {
                let join = self.add(node, Shape::Join, Some(next), context);
                let values = 0..=plain_select_width(node).unwrap_or(0);
                let options = values
                    .map(|_| self.step(node, Action::Choose, join, &context.inner()))
                    .collect();
                self.add(node, Shape::Choice(options), None, &context.inner())
            }
            Kind::Do | Kind::For | Kind::Select => self.repetition(node, next, context),
            Kind::Unless => self.unless(node, next, context),
            _ => self.step(node, Action::Execute, next, context),
        }
    }

    /// The context of the statements in some braces. An `atomic` in another is only braces.
    fn inside(braces: Node<'_>, context: &Context) -> Context {
        match braces.is(Kind::Atomic) && !context.is_atomic {
            true => Context { is_atomic: true, ends_atomic: true, ..context.clone() },
            false => context.clone(),
        }
    }

    /// The `else` goes last.
    fn options(&mut self, choice: Node<'a>, next: ElementId, context: &Context) -> Vec<ElementId> {
        let mut firsts: Vec<ElementId> = choice
            .options()
            .map(|option| self.sequence(&option_steps(option), next, context))
            .collect();
        firsts.sort_by_key(|&first| self.list[first].node.is(Kind::Else));
        firsts
    }

    fn repetition(&mut self, node: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        let exit = self.add(node, Shape::Join, Some(next), context);
        // Unlike the end of an `if`, the end of a loop is a statement to Spin, and so has escapes.
        self.list[exit].escapes = context.escapes.clone();
        let inner = &Context { loop_exit: Some(exit), ..context.inner() };
        let head = self.add(node, Shape::Choice(Vec::new()), None, inner);
        let options = match node.kind() {
            Kind::Do => self.options(node, head, inner),
            _ => self.counting_options(node, head, exit, inner),
        };
        self.list[head].shape = Shape::Choice(options);
        head
    }

    /// A `select` may leave its loop at any count, and a `for` only when the test fails.
    fn counting_options(
        &mut self,
        node: Node<'a>,
        head: ElementId,
        exit: ElementId,
        context: &Context,
    ) -> Vec<ElementId> {
        let count = self.step(node, Action::Count, head, context);
        let mut round = self.body(node, count, context);
        if self.model.walks_channel(node) {
            round = self.step(node, Action::ReturnMessage, round, context);
            round = self.step(node, Action::TakeMessage, round, context);
        }
        let test = self.step(node, Action::TestCounter, round, context);
        let mut leave = self.add(node, Shape::Jump, Some(exit), context);
        if node.is(Kind::For) {
            leave = self.step(node, Action::StopCounting, leave, context);
        }
        // Spin's parser makes the options of a `select` in the other order than its lexer does.
        let is_parsed_select = node.is(Kind::Select) && plain_select_width(node).is_none();
        if is_parsed_select { vec![leave, test] } else { vec![test, leave] }
    }

    fn unless(&mut self, node: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        let parts = Vec::from_iter(node.steps());
        let [main, escape] = parts[..] else { return next };
        let join = self.add(node, Shape::Join, Some(next), context);
        let escape = self.unless_part(escape, join, &context.inner());
        let escapes = context.escapes.iter().copied().chain([escape]).collect();
        let guarded = Context { escapes, ..context.inner() };
        // Spin lifts a label over the whole `unless`, which it puts into braces for that.
        let has_label = node.labels().next().is_some();
        if has_label && (is_braces(main) || main.is(Kind::Atomic)) {
            let first = self.body(main, join, &Self::inside(main, &guarded));
            return self.add(node, Shape::Braces(first), None, &context.inner());
        }
        self.unless_part(main, join, &guarded)
    }

    /// The braces of either part have no point of their own.
    fn unless_part(&mut self, part: Node<'a>, next: ElementId, context: &Context) -> ElementId {
        match is_braces(part) {
            true => self.body(part, next, context),
            false => self.core(part, next, context),
        }
    }

    /// A jump out of an `atomic` gives up control, and one from its end into another keeps it.
    fn link_jumps(&mut self) {
        for id in 0..self.list.len() {
            let Element { node, shape: Shape::Jump, .. } = self.list[id] else { continue };
            if node.is(Kind::Goto) {
                let label = self.model.definition(node);
                self.list[id].next = label.and_then(|label| self.labelled.get(&label.id).copied());
            }
            let lands_in_atomic = self.list[id].next.is_some_and(|next| self.list[next].is_atomic);
            self.list[id].keeps_control = self.list[id].is_atomic && lands_in_atomic;
        }
    }
}

impl Model {
    /// Whether a loop is `for (message in channel)`, whose variable is a structure.
    pub fn walks_channel(&self, node: Node<'_>) -> bool {
        let range = node.child(Kind::Range).filter(|range| range.operator() == sym::IN);
        let variable = range.and_then(|range| self.names().resolve(range.subject()?));
        variable.is_some_and(|decl| self.names().structure(decl).is_some())
    }
}
