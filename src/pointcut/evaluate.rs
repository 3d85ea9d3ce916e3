//! Runs queries with sxd-xpath.

use std::cell::LazyCell;
use std::rc::Rc;

use sxd_document::{Package, dom};
use sxd_xpath::nodeset::Nodeset;
use sxd_xpath::{Context, Factory, Value};

use super::compile::{Query, Stage};
use super::document::{self, node_id};
use super::functions::{self, Changes, State};
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Span};

/// How sxd-xpath starts to show a name.
const NAME_PREFIX: &str = "OwnedPrefixedName { prefix: None, local_part: ";

/// Join points, in the order of the model.
pub type Selection = Vec<NodeId>;

/// What each query selects, or `None` with an error.
pub fn select(
    model: &Rc<Model>,
    changes: &Changes,
    queries: &[&Query],
    diagnostics: &mut Diagnostics,
) -> Vec<Option<Selection>> {
    if queries.is_empty() {
        return Vec::new();
    }
    let packages = [Package::new(), Package::new()];
    let [outline, whole] = packages.each_ref().map(Package::as_document);
    let kinds: Option<Vec<Vec<Kind>>> = queries.iter().map(|query| query.kinds.clone()).collect();
    outline.root().append_child(document::outline(
        outline,
        model.code.root(),
        kinds.map(|kinds| kinds.concat()),
    ));
    let whole = LazyCell::new(|| {
        whole.root().append_child(document::whole(whole, &model.code));
        whole
    });
    let state = State::new(model, changes);
    let context = functions::context(&state);
    let mut run = |query: &Query| {
        state.stages.borrow_mut().clear();
        for stage in &query.stages {
            let (Stage::Compiled(path) | Stage::Written(path, _)) = stage;
            let (document, span) = match stage {
                Stage::Compiled(_) => (outline, query.span),
                Stage::Written(_, span) => (*whole, *span),
            };
            let nodes = evaluate(path, &context, document)
                .map_err(|reason| Diagnostic::error(reason).at(span));
            let nodes = diagnostics.keep(nodes)?;
            // Asking sxd-xpath for document order would walk the whole tree again.
            let mut selection: Selection = nodes.iter().filter_map(node_id).collect();
            selection.sort_unstable();
            if matches!(stage, Stage::Written(..)) {
                diagnostics.extend(left_out(model, &selection, nodes.size(), span));
            }
            state.stages.borrow_mut().push(selection);
        }
        diagnostics.extend(state.diagnostics(query));
        state.stages.borrow_mut().pop()
    };
    queries.iter().map(|query| run(query)).collect()
}

fn evaluate<'d>(
    path: &str,
    context: &Context<'d>,
    document: dom::Document<'d>,
) -> Result<Nodeset<'d>, String> {
    let path = Factory::new()
        .build(path)
        .map_err(|error| format!("invalid XPath: {error}"))?
        .ok_or("the XPath is empty")?;
    match path.evaluate(context, document.root()).map_err(|error| {
        format!("the XPath failed: {error}").replace(NAME_PREFIX, "").replace("\" }", "\"")
    })? {
        Value::Nodeset(nodes) => Ok(nodes),
        _ => Err("the XPath does not give elements".into()),
    }
}

/// Warns if the user's XPath gave a node that is neither a join point nor a part of one that it gave.
fn left_out(
    model: &Model,
    elements: &Selection,
    node_count: usize,
    span: Span,
) -> Option<Diagnostic> {
    let is_given = |node: Node<'_>| elements.binary_search(&node.id).is_ok();
    let is_lost = |node: &Node<'_>| {
        let point =
            std::iter::once(*node).chain(node.ancestors()).find(|outer| outer.is_join_point());
        !point.is_some_and(is_given) && !node.child(Kind::Decl).is_some_and(is_given)
    };
    let lost = elements.iter().map(|&id| model.code.node(id)).find(is_lost);
    (lost.is_some() || node_count > elements.len()).then(|| {
        let mut warning = Diagnostic::warning(
            "this XPath gives nodes that are not join points, and they are left out",
        )
        .at(span);
        warning
            .labels
            .extend(lost.map(|node| (node.span(), format!("a `<{}>`", node.kind().name()))));
        warning.note("`/ancestor-or-self::*[@point][1]` goes from a node to its statement")
    })
}
