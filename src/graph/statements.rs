//! Each transition of pan's as the statement that the user wrote.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Graph;
use crate::promela::{Code, Kind, Node, NodeId, Unfolded, canonical, tidy};
use crate::source::{Sources, Span};
use crate::spin::explore::{Route, Transition};

const LONGEST_TEXT: usize = 400;

#[derive(Clone, Serialize)]
pub struct Statement {
    pub file: String,
    pub line: usize,
    pub text: String,
    /// The whole line that it starts on.
    pub source: String,
    #[serde(rename = "advice")]
    pub is_advice: bool,
    #[serde(skip)]
    pub node: NodeId,
}

#[derive(Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: usize,
    pub source: String,
}

impl SourceLine {
    fn of(sources: &Sources, span: Span) -> Self {
        let (file, position) = (sources.file(sources.visible(span)), sources.position(span));
        let start =
            file.line_starts().get(position.line as usize - 1).map_or(0, |start| *start as usize);
        let text = file.bytes[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next();
        let text = String::from_utf8_lossy(text.unwrap_or_default());
        let source = format!("{:.LONGEST_TEXT$}", text.trim());
        Self { file: position.file, line: position.line as usize, source }
    }
}

/// The files of the unwoven model. A statement from any other is advice.
pub struct Origins(FxHashSet<String>);

fn files(node: Node<'_>) -> impl Iterator<Item = &String> {
    let sources = &node.code.store.sources;
    node.spans().map(|span| &sources.file(sources.visible(span)).name)
}

impl Origins {
    pub fn of(model: &Code) -> Self {
        let sources = &model.store.sources;
        let origins = FxHashSet::from_iter(model.stream.lexemes.iter().map(|lexeme| lexeme.origin));
        let spans = origins.into_iter().flat_map(|origin| {
            let place = model.store.origins.place(origin, origin);
            place
                .calls
                .into_iter()
                .map(|(_, at)| at)
                .chain([model.store.origins.span(origin, origin)])
        });
        let names =
            FxHashSet::from_iter(spans.map(|span| &sources.file(sources.visible(span)).name));
        Self(names.into_iter().chain([&sources.file(model.source).name]).cloned().collect())
    }

    fn is_advice(&self, node: Node<'_>) -> bool {
        files(node).any(|file| !self.0.contains(file))
    }
}

impl Statement {
    pub(super) fn new(
        code: &Code,
        unfolded: &Unfolded,
        origins: &Origins,
        transition: &Transition,
    ) -> Self {
        let owner = code.node(unfolded.owner(transition.line).unwrap_or(NodeId(0)));
        let node = owner.ancestors().filter(|outer| outer.is(Kind::DStep)).last().unwrap_or(owner);
        let is_end = transition.text == "-end-";
        let is_advice = !is_end && origins.is_advice(node);
        let whole_call = node.parent().filter(|call| {
            node.is(Kind::DStep) && call.is(Kind::Call) && call.steps().count() == 1
        });
        let text = match node.kind() {
            _ if is_end => "(ends)".into(),
            Kind::DStep => whole_call.map_or_else(|| node.text(), Node::summary),
            // Spin has no words for the declaration of a structure.
            _ if transition.text.is_empty() => node.text(),
            // Spin makes several steps of these.
            Kind::Select | Kind::Declaration | Kind::Empty => transition.text.clone(),
            kind if kind.is_scoped() || !kind.is_step() || kind == Kind::Call => {
                transition.text.clone()
            }
            _ if is_advice || node.spans().count() > 1 => node.text(),
            _ => node.summary(),
        };
        let span = if is_end {
            code.span(node.range().end - 1..node.range().end)
        } else {
            whole_call.unwrap_or(node).span()
        };
        let SourceLine { file, line, source } = SourceLine::of(&code.store.sources, span);
        Self {
            file,
            line,
            text: format!("{:.LONGEST_TEXT$}", tidy(text.as_bytes())),
            source,
            is_advice,
            node: node.id,
        }
    }

    /// Only the weaver wrote it, and it does nothing.
    fn is_glue(&self) -> bool {
        canonical(&self.text) == "true==true"
    }
}

/// Whether the weaver made the name up.
pub fn is_generated(name: &str) -> bool {
    name.rsplit_once("_w").is_some_and(|(_, number)| number.parse::<u32>().is_ok())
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
            if !is_first || node.is(Kind::Do) && has_all(node) && outer.is(Kind::Option) {
                break;
            }
            node = outer;
        }
        Some(node)
    }

    /// The line of the statement that starts at a control point. Of an inline call, it is the first step's.
    pub fn point_line(&self, proctype: usize, point: u32) -> Option<SourceLine> {
        let Statement { file, line, source, .. } =
            self.statements[self.leaving(proctype, point).next()?].clone();
        let node = self
            .statement_at(proctype, point)
            .filter(|node| node.kind().is_step() && !node.is(Kind::Call));
        let own = node.map(|node| SourceLine::of(&self.model.code.store.sources, node.span()));
        Some(own.unwrap_or(SourceLine { file, line, source }))
    }

    /// Its label, or else its line.
    pub fn point_name(&self, proctype: usize, point: u32) -> String {
        let Some(SourceLine { line, .. }) = self.point_line(proctype, point) else {
            return "ended".into();
        };
        let Some(node) = self.statement_at(proctype, point).filter(|node| node.kind().is_step())
        else {
            return "its end".into();
        };
        let mut labels = node.openers().flat_map(Node::labels).map(Node::name_text);
        labels.find(|name| !is_generated(name)).unwrap_or_else(|| format!("line {line}"))
    }

    /// One line for each process that takes part: its name, and its statements.
    pub fn route_lines(&self, route: &Route) -> Vec<(String, String)> {
        let turns = route.steps.chunk_by(|(left, _), (right, _)| left == right).map(|steps| {
            let (pid, first) = steps[0];
            let shown = steps.iter().map(|(_, transition)| &self.statements[*transition]);
            let shown = shown.filter(|statement| steps.len() == 1 || !statement.is_glue());
            let text = Vec::from_iter(shown.map(|statement| &*statement.text)).join("; ");
            (self.process_name(self.transitions[first].proctype, pid), text)
        });
        turns.collect()
    }

    pub fn has_advice(&self, route: &Route) -> bool {
        route.steps.iter().any(|(_, transition)| self.statements[*transition].is_advice)
    }
}
