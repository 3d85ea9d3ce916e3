//! Runs queries with sxd-xpath.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use sxd_document::Package;
use sxd_xpath::nodeset::{self, Nodeset};
use sxd_xpath::{Context, Factory, Value};

use super::clues::ClueIndex;
use super::document::{self, node_id};
use super::functions::{self, Changes, State};
use super::pattern::Matcher;
use super::query::{Query, Stage};
use super::subject::Subject;
use crate::promela::{Kind, Node, NodeId};
use crate::semantics::Model;
use crate::source::{Diagnostic, Diagnostics, Span};

/// How sxd-xpath starts to show a name.
const NAME_PREFIX: &str = "OwnedPrefixedName { prefix: None, local_part: ";

/// From this many queries on, an index of their clues costs less than a pass for each.
const MANY_QUERIES: usize = 16;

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
    let kinds = kinds.map(|kinds| Vec::from_iter(BTreeSet::from_iter(kinds.concat())));
    let stretches = Vec::from_iter(queries.iter().flat_map(|query| query.stretches.clone()));
    let top = document::outline(outline, model.code.root(), kinds, &stretches);
    outline.root().append_child(top);
    let index = LazyCell::new(|| (ClueIndex::of(model), document::elements(top)));
    let whole = LazyCell::new(|| {
        whole.root().append_child(document::whole(whole, &model.code));
        whole
    });
    let state = State::new(model, changes);
    let context = functions::context(&state);
    let mut run = |query: &Query| {
        state.stages.borrow_mut().clear();
        for (stage, number) in query.stages.iter().zip(1..) {
            let (Stage::Compiled(path) | Stage::Written(path, _)) = stage;
            let (document, span) = match stage {
                Stage::Compiled(_) => (outline, query.span),
                Stage::Written(_, span) => (*whole, *span),
            };
            let nodes = match &query.shortcut {
                Some((clues, test))
                    if number == query.stages.len() && queries.len() >= MANY_QUERIES =>
                {
                    let (clue_index, elements) = &*index;
                    let candidates = clue_index.candidates(model, clues);
                    let candidates = candidates.iter().filter_map(|id| elements.get(id));
                    evaluate(test, &context, candidates.map(|element| (*element).into()))
                }
                _ => evaluate(path, &context, [document.root().into()]),
            };
            let nodes =
                diagnostics.keep(nodes.map_err(|reason| Diagnostic::error(reason).at(span)))?;
            // Asking sxd-xpath for document order would walk the whole tree again.
            let mut selection: Selection = nodes.iter().filter_map(node_id).collect();
            selection.sort_unstable();
            if matches!(stage, Stage::Written(..)) {
                diagnostics.extend(left_out(model, &selection, nodes.size(), span));
            }
            state.stages.borrow_mut().push(selection);
        }
        diagnostics.extend(state.diagnostics(query));
        diagnostics.extend(partial_calls(model, query));
        let mut selection = state.stages.borrow_mut().pop()?;
        if !query.stretches.is_empty() {
            selection.sort_by_cached_key(|id| model.code.node(*id).order());
        }
        Some(selection)
    };
    queries.iter().map(|query| run(query)).collect()
}

/// What `path` gives from any of the `starts`.
fn evaluate<'d>(
    path: &str,
    context: &Context<'d>,
    starts: impl IntoIterator<Item = nodeset::Node<'d>>,
) -> Result<Nodeset<'d>, String> {
    let path = Factory::new()
        .build(path)
        .map_err(|error| format!("invalid XPath: {error}"))?
        .ok_or("the XPath is empty")?;
    let mut found = Nodeset::new();
    for start in starts {
        let value = path.evaluate(context, start).map_err(|error| {
            format!("the XPath failed: {error}").replace(NAME_PREFIX, "").replace("\" }", "\"")
        })?;
        match value {
            Value::Nodeset(nodes) if found.size() == 0 => found = nodes,
            Value::Nodeset(nodes) => found.extend(nodes),
            _ => return Err("the XPath does not give elements".into()),
        }
    }
    Ok(found)
}

/// Warns of each macro that a `macro()` names, and that has a call which is no join point. A check on all
/// its calls would miss that one.
fn partial_calls(model: &Model, query: &Query) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for pattern in &query.macro_names {
        let Ok(matcher) = Matcher::new(Subject::Name, &pattern.text) else { continue };
        let mut seen = BTreeSet::new();
        for (name, call) in model.code.partial_macro_calls() {
            let name = model.code.store.symbols.text(name);
            if seen.insert(name.clone()) && matcher.matches(&name) {
                let message = format!("a call of `{name}` is not selected");
                let warning = Diagnostic::warning(message).at(pattern.span);
                warnings.push(warning.label(call, "this does not expand to whole statements"));
            }
        }
    }
    warnings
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
