//! `weave list`.

use std::path::Path;

use super::args::List;
use super::invocation::Invocation;
use crate::report::MatchList;
use crate::source::Diagnostic;
use crate::weaving::Matches;
use crate::{aspect, pointcut};

pub fn list(invocation: &mut Invocation<'_>, arguments: &List) -> Option<()> {
    let session = &mut invocation.session;
    session.line_markers = false;
    let matched = session.read();
    let sources = &session.store.sources;
    let diagnostics = &mut session.diagnostics;
    let mut lone = None;
    if let Some(text) = &arguments.pointcut {
        let text = sources.add(Path::new("<pointcut>"), text.clone().into_bytes()).content();
        lone = Some(aspect::read_pointcut(sources, text, diagnostics)?);
    }
    let matched = matched?;
    let model = &matched.model;
    let list = MatchList { model, is_json: arguments.json, shows_xpath: arguments.xpath };
    let mut text = String::new();
    if let Some(pointcut) = lone {
        let query = pointcut::compile(&pointcut, diagnostics)?;
        let points =
            pointcut::select(model, &Default::default(), &[&query], diagnostics).pop()??;
        if points.is_empty() {
            let warning = Diagnostic::warning("this pointcut matches nothing").at(query.span);
            diagnostics.push(pointcut::explain_empty(model, &pointcut, warning));
        } else {
            diagnostics.extend(query.unmatched_alternatives(model).into_iter().flatten());
        }
        text += &list.lines(None, &Matches { query, points });
    }
    let advice = matched.aspects.placed();
    let matches = matched.selections.placed();
    for (numbered, matches) in (1..).zip(advice).zip(matches) {
        if let Some(matches) = matches {
            text += &list.lines(Some(numbered), matches);
        }
    }
    // What does match is worth seeing beside an error, but no file is replaced after one.
    if arguments.inputs.output.is_some() && diagnostics.has_errors() {
        return None;
    }
    invocation.write_result(text)
}
