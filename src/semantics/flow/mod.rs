//! The control-flow graph of a process: the points at which it can be, and the steps between them.
//!
//! It is the automaton that `pan -d` prints after `spin -o3`, and a test holds it to that. So a `goto`
//! is no step unless pan makes it one, a `for` is a loop of several steps, and a `d_step` is one step.
//! `elements` lays out the statements as Spin does, and `points` flattens them as pan does.

mod elements;
mod points;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{LabelKind, Model};
use crate::promela::preprocess::Line;
use crate::promela::{Class, Kind, Node, NodeId, sym};

pub type PointId = usize;
pub type StepId = usize;

pub struct Flow<'a> {
    pub process: Node<'a>,
    /// Only those that the start leads to. The start is the first.
    pub points: Vec<Point<'a>>,
    pub steps: Vec<Step<'a>>,
}

pub struct Point<'a> {
    /// The statement that starts here, or the process at its end.
    pub node: Node<'a>,
    /// The labels for which `P@L` is true here.
    pub labels: Vec<Node<'a>>,
    /// What a search takes this point for. pan moves the label of a guard to the point after it.
    pub kinds: Vec<LabelKind>,
    /// A step can leave several points, as the guards of a loop do that starts an option.
    pub steps: Vec<StepId>,
    /// The first steps of each `unless` around it. They go before its own.
    pub escapes: Vec<StepId>,
    /// Whether it is the point of a single statement, and not of a choice or of braces.
    pub is_simple: bool,
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub node: Node<'a>,
    pub action: Action,
    /// The step that ends a process leads nowhere.
    pub to: Option<PointId>,
    /// Whether the process takes its next step at once, if it can.
    pub keeps_control: bool,
    /// Whether it is in an `atomic`. The last step of one does not keep control.
    pub is_atomic: bool,
    pub has_label: bool,
    pub has_escape: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Executes a simple statement, a whole `d_step`, or one name of a declaration.
    Execute,
    /// Takes a `goto` or a `break`, or leaves an `if` or a `do`.
    Jump,
    /// Does nothing. It gives a label a point of its own.
    Skip,
    /// Ends the process.
    End,
    /// Gives the counter of a `for` or a `select` its first value.
    StartCounting,
    /// Gives the variable of a short `select` one of its values.
    Choose,
    /// Passes if the counter has not reached its bound.
    TestCounter,
    /// The `else` beside that test in a `for`.
    StopCounting,
    Count,
    /// Receives the next message in `for (message in channel)`.
    TakeMessage,
    /// Sends that message again.
    ReturnMessage,
}

impl Point<'_> {
    /// Its escapes and its own steps.
    pub fn all_steps(&self) -> impl Iterator<Item = StepId> + Clone {
        self.escapes.iter().chain(&self.steps).copied()
    }
}

impl Step<'_> {
    pub fn is_else(self) -> bool {
        self.action == Action::StopCounting || self.node.is(Kind::Else)
    }

    /// Whether it is `skip`, `true` or `1`.
    pub fn is_skip(self) -> bool {
        self.action == Action::Skip || elements::is_literal(self.node, 1)
    }

    /// Whether it executes a statement of this kind.
    pub fn executes(self, kind: Kind) -> bool {
        self.action == Action::Execute && self.node.is(kind)
    }

    /// Whether it is the step out of an `if`, a `do` or an `unless` at the end of an `atomic`.
    pub fn leaves_choice(self) -> bool {
        matches!(self.node.kind(), Kind::If | Kind::Do | Kind::Unless)
    }

    /// The lines of the model that Spin may name for this step, when it is given a `Listing`. A step that
    /// leaves a choice has none. A process waits there only after a rendezvous, which is global to Spin.
    pub fn lines(self) -> Vec<Line> {
        let code = self.node.code;
        let whole = self.node.range();
        let closing = whole.end - 1..whole.end;
        let parts = match self.node.kind() {
            Kind::For => {
                let body = self.node.steps().next().map_or(whole.end, Node::start_with_labels);
                vec![self.node.start_with_labels()..body, closing]
            }
            _ if self.leaves_choice() => Vec::new(),
            // Spin has read the next word by the time that it makes this step.
            _ if self.action == Action::Skip => {
                let is_word = |&index: &u32| !code.lexeme(index).is_separator();
                let next = (whole.end..code.lexeme_count()).find(is_word).unwrap_or(whole.end);
                vec![Range { start: self.node.start_with_labels(), end: next + 1 }]
            }
            _ if self.action == Action::End => vec![closing],
            Kind::Decl => vec![self.node.parent().map_or(whole, Node::range)],
            _ => vec![Range { start: self.node.start_with_labels(), end: whole.end }],
        };
        let mut lines = Vec::new();
        for part in parts {
            // What follows a macro call of several lines is listed under the first of them.
            let is_written = |&index: &u32| code.lexeme(index).class != Class::Implied;
            let shares_line = !code.lexeme(part.start).starts_line;
            let before = (0..part.start).rev().find(is_written).filter(|_| shares_line);
            for index in before.into_iter().chain(part.filter(is_written)) {
                lines.push(code.preprocessed.flat.line(code.lexeme(index).own.start));
            }
        }
        // A `return` has the line of the `x =` in front of its call.
        let call = self.node.ancestors().find(|outer| outer.is(Kind::Call) && has_result(*outer));
        if let Some(call) = call.filter(|_| self.node.is(Kind::Assign)) {
            lines.push(code.preprocessed.flat.line(code.lexeme(call.range().start).own.start));
        }
        lines.dedup();
        lines
    }
}

/// Whether an inline call may be written as `x = f()`.
fn has_result(call: Node<'_>) -> bool {
    call.code.store.sources.text(call.span()).contains(&b'=')
}

impl<'a> Flow<'a> {
    /// The graph of each process and of each claim but an `ltl`, in the order of the model.
    pub fn all(model: &'a Model) -> Vec<Self> {
        let root = model.code.root();
        let is_remote_label = |node: &Node<'_>| node.is(Kind::Remote) && node.operator() == sym::AT;
        let remote_labels: FxHashSet<NodeId> = root
            .subtree()
            .filter(is_remote_label)
            .filter_map(|remote| Some(model.definition(remote)?.id))
            .collect();
        let processes = root.children().filter(|unit| unit.kind().is_process());
        processes
            .map(|process| points::flatten(process, &elements::of(model, process, &remote_labels)))
            .collect()
    }

    /// The steps that can directly follow this one in its process.
    pub fn successors(&self, step: StepId) -> impl Iterator<Item = StepId> {
        self.steps[step].to.into_iter().flat_map(|point| self.points[point].all_steps())
    }

    /// Marks `first`, and each step that a marked step leads to if `passes_on` holds for it.
    pub fn spread(
        &self,
        first: impl IntoIterator<Item = StepId>,
        passes_on: impl Fn(StepId) -> bool,
    ) -> Vec<bool> {
        let mut is_marked = vec![false; self.steps.len()];
        let mut is_visited = vec![false; self.points.len()];
        let mut pending = Vec::from_iter(first);
        while let Some(step) = pending.pop() {
            is_marked[step] = true;
            if let Some(point) = self.steps[step].to
                && passes_on(step)
                && !std::mem::replace(&mut is_visited[point], true)
            {
                pending.extend(self.points[point].all_steps());
            }
        }
        is_marked
    }
}
