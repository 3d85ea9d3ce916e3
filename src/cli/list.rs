//! `weave list`.

use std::path::Path;

use serde_json::{Value, json};

use super::args::List;
use super::session::Session;
use crate::aspect::{self, Advice};
use crate::pointcut;
use crate::promela::{Node, tidy};
use crate::semantics::Model;
use crate::source::{Diagnostic, Position};
use crate::weaving::{Matches, Variant};

pub fn list(session: &mut Session<'_>, arguments: &List) -> Option<()> {
    let work = session.read(false);
    let Session { store, diagnostics, .. } = session;
    let lone = arguments.pointcut.as_ref().map(|text| {
        let text = store.sources.add(Path::new("<pointcut>"), text.clone().into_bytes()).content();
        aspect::read_pointcut(&store.sources, text, diagnostics)
    });
    let (work, mut text) = (work?, String::new());
    if let Some(pointcut) = lone {
        let pointcut = pointcut?;
        let query = pointcut::compile(&pointcut, diagnostics)?;
        let points =
            pointcut::select(&work.model, &Default::default(), &[&query], diagnostics).pop()??;
        if points.is_empty() {
            let warning = Diagnostic::warning("this pointcut matches nothing").at(query.span);
            diagnostics.push(pointcut::explain_empty(&work.model, &pointcut, warning));
        } else {
            diagnostics.extend(query.unmatched_alternatives(&work.model).into_iter().flatten());
        }
        text += &group(arguments, &work.model, None, &Matches { query, points });
    }
    let advice = work.aspects.advice.iter().chain(&work.aspects.locals);
    for ((index, advice), matches) in
        advice.enumerate().zip(work.selections.advice.iter().chain(&work.selections.locals))
    {
        text.extend(
            matches
                .as_ref()
                .map(|matches| group(arguments, &work.model, Some((index + 1, advice)), matches)),
        );
    }
    // What does match is worth seeing beside an error, but no file is replaced after one.
    let path = arguments.inputs.output.as_deref();
    (path.is_none() || !diagnostics.has_errors()).then_some(())?;
    session.write(path, text.into_bytes())
}

/// The lines for one pointcut, which may be that of an advice with this number.
fn group(
    arguments: &List,
    model: &Model,
    advice: Option<(usize, &Advice)>,
    matches: &Matches,
) -> String {
    let sources = &model.code.store.sources;
    let head =
        advice.map(|(_, advice)| (sources.position(advice.head), tidy(sources.text(advice.head))));
    let query = arguments.xpath.then(|| matches.query.to_string());
    let mut text = String::new();
    if !arguments.json {
        text.extend(head.iter().map(|(at, head)| format!("{}: {head}\n", place(at))));
        text.extend(query.iter().map(|query| format!("{query}\n")));
    }
    for (index, node) in matches.points.iter().map(|&id| model.code.node(id)).enumerate() {
        let variant = advice
            .filter(|(_, advice)| advice.modifiers.is_each)
            .map(|(advice, _)| Variant { advice, number: index + 1 });
        text += &match (arguments.json, variant) {
            (true, _) => {
                json_line(node, head.as_ref().map(|(at, _)| at), variant, query.as_deref())
            }
            (false, Some(variant)) => plain_line(node, &format!("  {variant}  ")),
            (false, None) => plain_line(node, if head.is_some() { "  " } else { "" }),
        };
    }
    text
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

fn json_line(
    node: Node<'_>,
    advice: Option<&Position>,
    variant: Option<Variant>,
    xpath: Option<&str>,
) -> String {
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
    if let Some(variant) = variant {
        object["variant"] = json!(variant.to_string());
    }
    if let Some(xpath) = xpath {
        object["xpath"] = json!(xpath);
    }
    format!("{object}\n")
}
