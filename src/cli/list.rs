//! `weave list`.

use std::path::Path;

use serde_json::{Value, json};

use super::args::List;
use super::disk::Output;
use super::session::Session;
use crate::pointcut;
use crate::promela::Node;
use crate::source::{Diagnostic, Position};
use crate::{aspect, weaving};

pub fn list(session: &mut Session<'_>, arguments: &List) -> Option<Vec<Output>> {
    let (model, aspects) = session.read(false);
    let Session { store, diagnostics, .. } = session;
    let lone = arguments.pointcut.as_ref().map(|text| {
        let text = store.sources.add(Path::new("<pointcut>"), text.clone().into_bytes()).content();
        aspect::read_pointcut(&store.sources, text, diagnostics)
    });
    let model = model?;
    let mut groups = Vec::new();
    if let Some(pointcut) = lone {
        let query = pointcut::compile(&pointcut?, diagnostics)?;
        let selection = pointcut::select(&model, &[&query], diagnostics).pop()??;
        if selection.is_empty() {
            diagnostics.push(Diagnostic::warning("this pointcut matches nothing").at(query.span));
        }
        groups.push((None, Some(query), selection));
    }
    for (advice, selection) in
        aspects.advice.iter().zip(weaving::select(&model, &aspects, diagnostics))
    {
        let query =
            arguments.xpath.then(|| pointcut::compile(&advice.pointcut, diagnostics)).flatten();
        groups.push((Some(advice), query, selection));
    }

    let mut text = String::new();
    for (advice, query, selection) in groups {
        let head = advice.map(|advice| {
            (
                store.sources.position(advice.head),
                crate::promela::tidy(store.sources.text(advice.head)),
            )
        });
        let query = query.filter(|_| arguments.xpath).map(|query| query.to_string());
        if !arguments.json {
            text.extend(head.iter().map(|(at, head)| format!("{}: {head}\n", place(at))));
            text.extend(query.iter().map(|query| format!("{query}\n")));
        }
        for node in selection.into_iter().map(|id| model.code.node(id)) {
            text += &match arguments.json {
                true => json_line(node, head.as_ref().map(|(at, _)| at), query.as_deref()),
                false => plain_line(node, if head.is_some() { "  " } else { "" }),
            };
        }
    }
    // What does match is worth seeing beside an error, but no file is replaced after one.
    let path = session.inputs.output.clone();
    (path.is_none() || !diagnostics.has_errors())
        .then(|| vec![Output { path, bytes: text.into_bytes() }])
}

fn place(Position { file, line, column }: &Position) -> String {
    format!("{file}:{line}:{column}")
}

fn plain_line(node: Node<'_>, indent: &str) -> String {
    let process = node.process_name().map(|name| format!(" in {name}")).unwrap_or_default();
    let calls: Vec<String> =
        node.expanded_at().iter().map(|(name, at)| format!("{name} at {}", place(at))).collect();
    let calls =
        if calls.is_empty() { String::new() } else { format!("  (from {})", calls.join(", ")) };
    format!(
        "{indent}{}: {}{process}: {}{calls}\n",
        place(&node.position()),
        node.kind().name(),
        node.summary()
    )
}

fn json_line(node: Node<'_>, advice: Option<&Position>, xpath: Option<&str>) -> String {
    let located = |Position { file, line, column }: &Position| json!({ "file": file, "line": line, "column": column });
    let named = |(name, at): &(String, Position)| {
        let mut call = located(at);
        call["name"] = json!(name);
        call
    };
    let mut object = located(&node.position());
    object["kind"] = json!(node.kind().name());
    object["process"] = json!(node.process_name());
    object["text"] = json!(node.summary());
    object["id"] = json!(node.id.0);
    object["expanded_at"] = node.expanded_at().iter().map(named).collect::<Value>();
    if let Some(advice) = advice {
        object["advice"] = located(advice);
    }
    if let Some(xpath) = xpath {
        object["xpath"] = json!(xpath);
    }
    format!("{object}\n")
}
