//! Which drawings of a graph a user asks for, and in what style.

use super::{Drawing, Graph, Mark, Pattern, Style, Values};
use crate::cancel::Cancel;
use crate::inputs::Session;
use crate::source::Diagnostic;

pub struct View<'a> {
    /// Only this proctype is drawn, and not the states of all.
    pub process: Option<&'a str>,
    /// Each proctype is drawn, or else the chosen one, and then the states of all.
    pub has_all_graphs: bool,
    /// Each mark is a range of labels or a pointcut.
    pub marks: &'a [String],
    pub left_out: &'a [Pattern],
    /// These frames are drawn as one node each. An empty list means all.
    pub collapsed: Option<&'a [String]>,
}

impl View<'_> {
    pub fn draw(
        &self,
        graph: &Graph,
        values: &Values,
        session: &mut Session,
        cancel: &Cancel,
    ) -> Option<Vec<Drawing>> {
        let mut marks = Vec::new();
        for text in self.marks {
            marks.push(mark(session, graph, text)?);
        }
        let collapsed = self.collapsed.map(<[String]>::to_vec);
        let style = Style { left_out: self.left_out.to_vec(), marks, collapsed };
        let mut drawings = Vec::new();
        if let Some(name) = self.process {
            let proctype = session.diagnostics.keep(proctype(graph, name))?;
            drawings.push(graph.draw_process(proctype, &style));
        } else if self.has_all_graphs {
            drawings.extend(graph.proctypes().map(|proctype| graph.draw_process(proctype, &style)));
        }
        if self.has_all_graphs || self.process.is_none() {
            let composed = graph.draw(values, &style, cancel)?;
            drawings.iter_mut().for_each(|own| own.first_colour = composed.marks.len());
            drawings.push(composed);
        }
        if let Some(names) = self.collapsed {
            session.diagnostics.keep(check_collapsed(names, &drawings))?;
        }
        let mut overlaps = drawings.iter().flat_map(Drawing::overlaps);
        if let Some((_, first)) = overlaps.next() {
            let message = format!("marks overlap in {} of the nodes", 1 + overlaps.count());
            session.diagnostics.push(Diagnostic::warning(message).note(first));
        }
        Some(drawings)
    }
}

fn mark(session: &mut Session, graph: &Graph, text: &str) -> Option<Mark> {
    let code = &graph.model.code;
    let is_label = Mark::range(code, &format!("{text}..")).is_some_and(|nodes| !nodes.is_empty());
    if is_label && !text.contains("..") {
        let error =
            Diagnostic::error(format!("`{text}` is a label, and a mark is a range or a pointcut"));
        let hint = format!("write `{text}..`, or `label(\"{text}\")` for its statement alone");
        return session.refuse(error.note(hint));
    }
    let nodes = match Mark::range(code, text) {
        Some(nodes) => nodes,
        None => {
            let selected = session.select(&graph.model, "mark", text)?.into_iter();
            let mut nodes = Vec::from_iter(selected.map(|id| code.node(id).first_in_tree().id));
            nodes.sort_unstable();
            nodes
        }
    };
    let mark = Mark::new(graph, text, &nodes);
    if mark.points.is_empty() {
        let error = Diagnostic::error(format!("no process can be at `{text}`"));
        let hint = "a range needs its labels in one process, in that order, \
                    and no process rests inside a `d_step`";
        return session.refuse(error.note(hint));
    }
    Some(mark)
}

fn proctype(graph: &Graph, name: &str) -> Result<usize, Diagnostic> {
    let name_of = |proctype: usize| &graph.layout.proctypes[proctype];
    if let Some(proctype) = graph.proctypes().find(|proctype| name_of(*proctype) == name) {
        return Ok(proctype);
    }
    let error = Diagnostic::error(format!("the model has no proctype `{name}`"));
    Err(error.suggest(name, graph.proctypes().map(name_of)))
}

fn check_collapsed(names: &[String], drawings: &[Drawing]) -> Result<(), Diagnostic> {
    let processes = Vec::from_iter(drawings.iter().filter(|drawing| drawing.proctype.is_some()));
    if processes.is_empty() {
        let message = "`--collapse` is for the graph of a process; name one with `--process`";
        return Err(Diagnostic::error(message));
    }
    let frames = processes.iter().flat_map(|drawing| &drawing.frames);
    let known = Vec::from_iter(frames.map(|frame| frame.short_name()));
    for name in names {
        if !known.iter().any(|own| own == name) {
            let message = format!("there is no section or inline call `{name}` to collapse");
            return Err(Diagnostic::error(message).suggest(name, known));
        }
    }
    Ok(())
}
