//! Each transition of pan's as the statement that the user wrote.

use serde::Serialize;

use super::{Graph, violation};
use crate::promela::{Code, Kind, Node, NodeId, tidy};
use crate::semantics::{Type, counts_up};
use crate::source::{Sources, Span};
use crate::spin::explore::{Route, Snapshot, Transition};
use crate::trace::{Author, EVENT, Form, Line, Listing, whole};

const LONGEST_TEXT: usize = 400;

#[derive(Clone)]
pub struct Statement {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// The whole line that it starts on.
    pub source: String,
    pub is_advice: bool,
    /// The weaver's glue is not shown beside other statements, nor is what an event stands for.
    is_hidden: bool,
    is_event: bool,
    pub node: NodeId,
}

#[derive(Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: usize,
    pub source: String,
}

/// Where a process is.
#[derive(Serialize)]
pub struct Position {
    pub pid: usize,
    pub process: String,
    #[serde(flatten)]
    pub at: Option<SourceLine>,
}

impl SourceLine {
    fn of(sources: &Sources, span: Span) -> Self {
        let file = sources.file(sources.visible(span));
        let position = sources.position(span);
        let start =
            file.line_starts().get(position.line as usize - 1).map_or(0, |start| *start as usize);
        let text = file.bytes[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next();
        let text = String::from_utf8_lossy(text.unwrap_or_default());
        let source = format!("{:.LONGEST_TEXT$}", text.trim());
        Self { file: position.file, line: position.line as usize, source }
    }
}

impl Statement {
    /// A `d_step` is one transition, so it is shown whole.
    pub(super) fn new(code: &Code, listing: &Listing, transition: &Transition) -> Self {
        let line = listing.line(transition.line);
        let owner = code.node(line.map_or(NodeId(0), |line| line.node));
        let d_step = owner.ancestors().chain([owner]).filter(|outer| outer.is(Kind::DStep));
        let d_step = d_step.min_by_key(|outer| outer.id);
        let whole_call = d_step
            .and_then(Node::parent)
            .filter(|call| call.is(Kind::Call) && call.steps().count() == 1);
        let node = d_step.unwrap_or(owner);
        let text = match line {
            _ if d_step.is_some() => whole_call.map_or_else(|| node.text(), Node::summary),
            _ if let Some(assignment) = declaring_assignment(node) => assignment,
            Some(line) if !is_short_select(node) => line.text(transition.form).to_owned(),
            // Only pan's text tells the options of such a `select` apart.
            _ => transition.text.clone(),
        };
        let is_at_end = matches!(transition.form, Form::End | Form::Exit | Form::Join);
        let span = if is_at_end && d_step.is_none() {
            code.span(node.range().end - 1..node.range().end)
        } else {
            whole_call.unwrap_or(node).span()
        };
        let author = line.map_or(Author::Model, |line| line.author);
        let mut place = SourceLine::of(&code.store.sources, span);
        let event = line.filter(|line| line.is_event && d_step.is_none());
        if let Some(Line { statement, .. }) = event {
            (place.file, place.line) = (statement.file.clone(), statement.line as usize);
        }
        let SourceLine { file, line: number, source } = place;
        Self {
            file,
            line: number,
            text: format!("{:.LONGEST_TEXT$}", tidy(text.as_bytes())),
            source,
            is_advice: author == Author::Advice,
            // The weaver puts a `d_step` of its own around statements of the user's.
            is_hidden: line.is_some_and(|line| !line.is_shown()) && d_step.is_none(),
            is_event: event.is_some(),
            node: node.id,
        }
    }
}

/// The assignment that Spin makes of the declaration of a number after a statement.
fn declaring_assignment(node: Node<'_>) -> Option<String> {
    let decl = if node.is(Kind::Decl) { node } else { node.child(Kind::Decl)? };
    let has_no_number = decl.child(Kind::Values).or(decl.child(Kind::Channel)).is_some();
    if has_no_number || Type::of(decl)? == Type::Structure {
        return None;
    }
    let element = if decl.child(Kind::Size).is_some() { "[0]" } else { "" };
    let value = decl.subject().map_or("0".into(), whole);
    Some(format!("{}{element} = {value}", decl.name_text()))
}

fn is_short_select(node: Node<'_>) -> bool {
    node.is(Kind::Select) && !counts_up(node)
}

/// Whether the weaver has made up the name of a label.
pub fn is_generated(label: Node<'_>) -> bool {
    label.name().is_some_and(|name| label.code.store.symbols.is_invented(name))
}

impl Graph {
    pub fn node(&self, transition: usize) -> Node<'_> {
        self.model.code.node(self.statements[transition].node)
    }

    /// The transitions that leave a control point, other than the escapes of an `unless`.
    pub fn leaving(&self, proctype: usize, point: u32) -> impl Iterator<Item = usize> {
        self.points.get(&(proctype, point)).into_iter().flatten().copied()
    }

    /// The outermost statement that starts at a control point.
    pub fn statement_at(&self, proctype: usize, point: u32) -> Option<Node<'_>> {
        let mut node = self.node(self.leaving(proctype, point).next()?);
        let others = Vec::from_iter(
            self.leaving(proctype, point).map(|transition| self.statements[transition].node.0),
        );
        while let Some(outer) =
            node.parent().filter(|outer| !outer.kind().is_process() && outer.parent().is_some())
        {
            let is_first =
                outer.openers().nth(1) == Some(node) || matches!(outer.kind(), Kind::If | Kind::Do);
            // The loop of an option starts here only the first time.
            let has_all = |inner: Node<'_>| others.iter().all(|other| inner.ids().contains(other));
            let is_in_own_loop = || node.openers().any(|own| own.is(Kind::Do) && has_all(own));
            if !is_first || (outer.is(Kind::Option) && is_in_own_loop()) {
                break;
            }
            node = outer;
        }
        Some(node)
    }

    /// The choice or the block that starts at a control point, if that is more than its first step. In an
    /// inline, it is the statement there, and not the call.
    fn point_node(&self, proctype: usize, point: u32) -> Option<Node<'_>> {
        let outermost = self.statement_at(proctype, point).filter(|node| node.kind().is_step())?;
        let node =
            outermost.openers().find(|node| !matches!(node.kind(), Kind::Call | Kind::Block))?;
        (node != self.node(self.leaving(proctype, point).next()?)).then_some(node)
    }

    pub fn point_line(&self, proctype: usize, point: u32) -> Option<SourceLine> {
        if let Some(node) = self.point_node(proctype, point) {
            return Some(SourceLine::of(&self.model.code.store.sources, node.span()));
        }
        let first = self.leaving(proctype, point).next()?;
        let Statement { file, line, source, .. } = self.statements[first].clone();
        Some(SourceLine { file, line, source })
    }

    /// The same as a step of a trace has it. That also holds for a model that is read from its woven text.
    pub fn listed_point_line(
        &self,
        listing: &Listing,
        proctype: usize,
        point: u32,
    ) -> Option<SourceLine> {
        let first = &self.transitions[self.leaving(proctype, point).next()?];
        let node = self.point_node(proctype, point);
        let of_node = node.and_then(|node| listing.lines.iter().find(|line| line.node == node.id));
        let own = of_node.or(listing.line(first.line))?;
        let source = own.text(if of_node.is_some() { Form::Other } else { first.form }).to_owned();
        Some(SourceLine {
            file: own.statement.file.clone(),
            line: own.statement.line as usize,
            source,
        })
    }

    /// `line_of` gives the line of a proctype and a point.
    pub fn positions(
        &self,
        snapshot: &Snapshot<'_>,
        line_of: impl Fn(usize, u32) -> Option<SourceLine>,
    ) -> Vec<Position> {
        let mut positions = Vec::new();
        for (pid, own) in snapshot.processes.iter().enumerate() {
            let process = self.layout.proctypes[own.proctype].clone();
            positions.push(Position { pid, process, at: line_of(own.proctype, own.point) });
        }
        positions
    }

    /// Its label, or else its line. A line of another file than that of its proctype has the file too.
    pub fn point_name(&self, proctype: usize, point: u32) -> String {
        let Some(SourceLine { file, line, .. }) = self.point_line(proctype, point) else {
            return "ended".into();
        };
        let Some(node) = self.statement_at(proctype, point).filter(|node| node.kind().is_step())
        else {
            return "its end".into();
        };
        let mut labels = node.openers().flat_map(Node::labels);
        match labels.find(|label| !is_generated(*label)) {
            Some(label) => label.name_text(),
            None if node.process().is_some_and(|own| own.position().file != file) => {
                format!("{file}:{line}")
            }
            None => format!("line {line}"),
        }
    }

    /// One line for each process that takes part: its name, and its statements.
    pub fn route_lines(&self, route: &Route) -> Vec<(String, String)> {
        let mut events = route.output.lines().filter_map(|line| Some(line.split_once(EVENT)?.1));
        let mut lines = Vec::new();
        for steps in route.steps.chunk_by(|(left, _), (right, _)| left == right) {
            let mut texts = Vec::new();
            for statement in steps.iter().map(|(_, transition)| &self.statements[*transition]) {
                if statement.is_event {
                    texts.push(events.next().unwrap_or(&statement.text));
                } else if steps.len() == 1 || !statement.is_hidden {
                    texts.push(&statement.text);
                }
            }
            let (pid, first) = steps[0];
            lines
                .push((self.process_name(self.transitions[first].proctype, pid), texts.join("; ")));
        }
        lines
    }

    /// The first statement of a route that is shown.
    pub fn route_start(&self, route: &Route) -> Option<&Statement> {
        let mut statements =
            route.steps.iter().map(|(_, transition)| &self.statements[*transition]);
        statements.clone().find(|statement| !statement.is_hidden).or(statements.next())
    }

    /// What a route prints beside its events, and how it fails.
    pub fn route_remarks(&self, route: &Route) -> Vec<String> {
        let has_event = route.steps.iter().any(|(_, step)| self.statements[*step].is_event);
        let lines = route.output.split_inclusive('\n');
        let prints =
            String::from_iter(lines.filter(|line| !(has_event && line.starts_with(EVENT))));
        let mut remarks = Vec::new();
        if !prints.is_empty() {
            remarks.push(format!("prints {:?}", prints.trim_end()));
        }
        remarks.extend(route.failure.as_deref().map(violation));
        remarks.extend(route.fault.clone());
        remarks
    }

    pub fn has_advice(&self, route: &Route) -> bool {
        route.steps.iter().any(|(_, transition)| self.statements[*transition].is_advice)
    }
}
