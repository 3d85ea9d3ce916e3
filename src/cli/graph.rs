//! `weave graph`.

use super::args::{self, GraphFormat};
use super::invocation::Invocation;
use crate::cancel::Cancel;
use crate::graph::Values;
use crate::report::graph as forms;
use crate::source::Diagnostic;

pub fn graph(
    invocation: &mut Invocation<'_>,
    arguments: &args::Graph,
    cancel: &Cancel,
) -> Option<()> {
    let format = invocation.session.diagnostics.keep(arguments.format())?;
    let view = arguments.view(format);
    let needs_no_states = view.process.is_some() && !view.has_all_graphs;
    if needs_no_states {
        // The process is drawn even if the search runs out of time.
        invocation.clear_timeout();
    }
    let explored = invocation.explore(&arguments.exploring, cancel, |explorer| {
        let matched = explorer.session.read()?;
        if needs_no_states {
            explorer.explore_processes(&matched)
        } else {
            explorer.explore(&matched)
        }
    })?;
    let session = &mut invocation.session;
    let walk = session.diagnostics.keep(explored.walk(arguments.playing.played()))?;
    let graph = &explored.graph;
    let values = Values::of(graph);
    let drawings = view.draw(graph, &values, session, cancel)?;
    let text = match format {
        GraphFormat::Dot => forms::dot(graph, &drawings[0], forms::Purpose::Export),
        GraphFormat::Json => forms::json(graph, &values, &drawings[0]),
        GraphFormat::Svg => {
            match session.diagnostics.keep(forms::svg(graph, &drawings[0], cancel))? {
                Ok(picture) => picture,
                Err(why) => {
                    let hint = "`--process` draws less; \
                            `--format dot`, `json` and `html` take a graph of any size";
                    return session.refuse(Diagnostic::error(why).note(hint));
                }
            }
        }
        GraphFormat::Html => {
            let files = std::iter::once(&session.inputs.model).chain(&session.inputs.aspects);
            let title = Vec::from_iter(files.map(|path| path.display().to_string())).join(" + ");
            let page = forms::html(&title, graph, &values, &drawings, walk.as_ref(), cancel);
            let (page, gaps) = session.diagnostics.keep(page)?;
            session.diagnostics.extend(gaps.into_iter().map(Diagnostic::warning));
            page
        }
    };
    invocation.write_result(text)
}
