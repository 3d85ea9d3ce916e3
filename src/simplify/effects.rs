//! What each step does with the values of cells.
//!
//! A value is *needed* if it can decide whether a step is taken, whether it fails, or what it sends. The
//! value on the right of an assignment is only an *input*: it matters if the target does.

use super::cells::{CellId, Cells};
use crate::promela::{Kind, Node, sym};
use crate::semantics::flow::{Action, Step};
use crate::semantics::{Model, Type};

/// What one simple statement does, or one step of a counting loop.
#[derive(Default)]
pub struct Effect<'a> {
    /// It replaces the values of these cells for sure.
    pub overwritten: Vec<CellId>,
    /// It may write these.
    pub targets: Vec<CellId>,
    pub inputs: Vec<CellId>,
    pub needed: Vec<CellId>,
    /// If none of the targets matters, these references do not either.
    pub dispensable: Vec<Node<'a>>,
    /// Whether it may be skipped or repeated within its `d_step`, so that the order of the text does
    /// not tell what follows it.
    pub is_unordered: bool,
}

impl Model {
    /// Whether evaluating this node can fail, or does more than to give a value.
    pub(super) fn is_risky(&self, node: Node<'_>) -> bool {
        let later_operands = || node.operands().skip(1).map(Node::constant_value);
        match node.kind() {
            Kind::Index => {
                let array = node.subject().and_then(|array| self.definition(array));
                let size =
                    array.and_then(|decl| decl.child(Kind::Size)?.subject()?.constant_value());
                let index = later_operands().next().flatten();
                !index.zip(size).is_some_and(|(index, size)| (0..size).contains(&index))
            }
            Kind::Binary => match node.code.store.symbols.bytes(node.operator()) {
                b"/" | b"%" => !later_operands().all(|divisor| matches!(divisor, Some(1..))),
                b"<<" | b">>" => !later_operands().all(|width| matches!(width, Some(0..32))),
                _ => false,
            },
            kind => matches!(kind, Kind::Function | Kind::Poll | Kind::Run | Kind::Remote),
        }
    }

    pub(super) fn has_risk(&self, whole: Node<'_>) -> bool {
        whole.subtree().any(|node| self.is_risky(node))
    }

    /// The references on which it depends whether a statement fails.
    fn deciding_references<'a>(&self, statement: Node<'a>) -> Vec<Node<'a>> {
        let mut deciding = Vec::new();
        for node in statement.subtree() {
            let may_skip_operand = node.is(Kind::Conditional)
                || (node.is(Kind::Binary) && matches!(node.operator(), sym::AND | sym::OR));
            if node.is(Kind::Index) {
                deciding.extend(node.operands().skip(1).flat_map(Node::references));
            } else if self.is_risky(node) || (may_skip_operand && self.has_risk(node)) {
                deciding.extend(node.references());
            }
        }
        deciding
    }
}

pub struct Effects<'a, 'c> {
    pub model: &'a Model,
    pub cells: &'c Cells<'a>,
}

impl<'a> Effects<'a, '_> {
    /// The effects are in the order in which they happen.
    pub fn of_step(&self, step: Step<'a>) -> Vec<Effect<'a>> {
        match step.action {
            Action::Execute if step.node.is(Kind::DStep) => self.of_d_step(step.node),
            Action::Execute => vec![self.of_statement(step.node)],
            _ if self.model.walks_channel(step.node) => vec![self.needing_all(header(step.node))],
            Action::StartCounting | Action::Choose => vec![self.of_first_count(step.node)],
            _ => vec![self.needing(step.nodes().filter(|node| node.is_whole_reference()))],
        }
    }

    fn needing(&self, references: impl IntoIterator<Item = Node<'a>>) -> Effect<'a> {
        Effect { needed: self.cells.read_by(references), ..Effect::default() }
    }

    fn needing_all(&self, whole: Option<Node<'a>>) -> Effect<'a> {
        self.needing(whole.into_iter().flat_map(Node::references))
    }

    /// The effect of a statement that writes `targets`, and needs its other references.
    fn writing(&self, references: Vec<Node<'a>>, targets: &[Node<'a>]) -> Effect<'a> {
        let mut effect = self.needing(references.into_iter().filter(|own| !targets.contains(own)));
        for named in targets.iter().filter_map(|target| self.cells.named_by(*target)) {
            if named.is_sure {
                effect.overwritten.extend(&named.cells);
            }
            effect.targets.extend(named.cells);
        }
        effect
    }

    fn of_first_count(&self, counting: Node<'a>) -> Effect<'a> {
        self.writing(counting_references(counting), &counting.writes())
    }

    fn of_statement(&self, statement: Node<'a>) -> Effect<'a> {
        match statement.kind() {
            Kind::Assign => self.of_assignment(statement),
            Kind::Decl => self.of_declaration(statement),
            Kind::Receive => self.writing(statement.references().collect(), &statement.writes()),
            Kind::Printf | Kind::Printm => self.of_computation(statement, None),
            _ => self.needing_all(Some(statement)),
        }
    }

    /// The effect of a statement whose values matter only through `target`, which is left to the caller.
    fn of_computation(&self, statement: Node<'a>, target: Option<Node<'a>>) -> Effect<'a> {
        let mut deciding = self.model.deciding_references(statement);
        deciding.sort_by_key(|reference| reference.id);
        deciding.dedup();
        let mut dispensable = Vec::from_iter(statement.references());
        dispensable.retain(|own| deciding.binary_search_by_key(&own.id, |other| other.id).is_err());
        let inputs = dispensable.iter().copied().filter(|own| Some(*own) != target);
        Effect { inputs: self.cells.read_by(inputs), dispensable, ..self.needing(deciding) }
    }

    fn of_assignment(&self, assignment: Node<'a>) -> Effect<'a> {
        let Some(target) = assignment.subject() else { return Effect::default() };
        if target.is(Kind::Var) && target.keyword() == sym::UNDERSCORE {
            return self.of_computation(assignment, Some(target));
        }
        let is_scalar = self.model.definition(target).and_then(Type::of) != Some(Type::Structure);
        let Some(named) = self.cells.named_by(target).filter(|_| is_scalar) else {
            return self.needing_all(Some(assignment));
        };
        // `x++` reads its target too.
        let unread = Some(target).filter(|_| assignment.operator() == sym::EQUALS);
        Effect {
            overwritten: if named.is_sure { named.cells.clone() } else { Vec::new() },
            targets: named.cells,
            ..self.of_computation(assignment, unread)
        }
    }

    /// A declaration after the first statement is an assignment. Spin has ways of its own with all
    /// but plain numbers there.
    fn of_declaration(&self, decl: Node<'a>) -> Effect<'a> {
        let own = Vec::from_iter(self.cells.of_variable(decl));
        let is_number = !matches!(Type::of(decl), Some(Type::Chan | Type::Structure));
        if !is_number || decl.child(Kind::Size).is_some() || own.is_empty() {
            return self.needing_all(Some(decl));
        }
        Effect { overwritten: own.clone(), targets: own, ..self.of_computation(decl, None) }
    }

    fn of_d_step(&self, d_step: Node<'a>) -> Vec<Effect<'a>> {
        let may_jump = d_step.subtree().any(|node| {
            matches!(node.kind(), Kind::Goto | Kind::Unless) || node.breaks_out_of(d_step)
        });
        let mut effects = Vec::new();
        for node in d_step.subtree() {
            let mut around = node.ancestors().take_while(|outer| *outer != d_step);
            let is_unordered = may_jump
                || around.any(|outer| matches!(outer.kind(), Kind::If | Kind::Do | Kind::For));
            let own = match node.kind() {
                Kind::For | Kind::Select if self.model.walks_channel(node) => {
                    vec![self.needing_all(header(node))]
                }
                // The body may change the bound, so the test comes after any of its statements too.
                Kind::For | Kind::Select => {
                    let test =
                        Effect { is_unordered: true, ..self.needing(counting_references(node)) };
                    vec![self.of_first_count(node), test]
                }
                Kind::Call | Kind::Declaration => continue,
                kind if kind == Kind::Decl || (kind.is_step() && !kind.is_scoped()) => {
                    vec![self.of_statement(node)]
                }
                _ => continue,
            };
            for mut effect in own {
                if is_unordered {
                    effect.overwritten.clear();
                    effect.is_unordered = true;
                }
                effects.push(effect);
            }
        }
        effects
    }
}

/// What stands in the parentheses of a `for` or a `select`.
fn header(counting: Node<'_>) -> Option<Node<'_>> {
    counting.child(Kind::Range).or(counting.child(Kind::Values))
}

/// The references in the counter and the bounds. Only the size of `a` counts in `for (i in a)`.
fn counting_references(counting: Node<'_>) -> Vec<Node<'_>> {
    let Some(header) = header(counting) else { return Vec::new() };
    let operands = if header.operator() == sym::IN { 1 } else { usize::MAX };
    header.operands().take(operands).flat_map(Node::references).collect()
}
