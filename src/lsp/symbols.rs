//! The outline of a document, as a tree or as a list.

use gen_lsp_types::{DocumentSymbol, Location};
use serde_json::{Value, json};

use super::features::protocol_kinds;
use super::locator::Locator;
use super::open_document::OpenDocument;
use super::params::Query;
use super::transport::to_json;
use crate::editor::{self, OutlineItem};

pub fn symbols(document: &OpenDocument<'_>, query: &Query) -> Value {
    let outline = editor::outline(document.analysis, document.file);
    if query.client.takes_symbol_trees {
        return to_json(Vec::from_iter(
            outline.into_iter().map(|item| tree(&document.locator, item)),
        ));
    }
    let mut list = Vec::new();
    flatten(document, &outline, None, &mut list);
    list.into()
}

#[expect(deprecated, reason = "the type has no default, so its deprecated field must be named")]
fn tree(locator: &Locator<'_>, item: OutlineItem) -> DocumentSymbol {
    DocumentSymbol {
        name: item.title,
        kind: protocol_kinds(item.kind).1,
        range: locator.range(item.whole),
        selection_range: locator.range(item.name),
        children: Some(item.children.into_iter().map(|child| tree(locator, child)).collect()),
        detail: None,
        tags: None,
        deprecated: None,
    }
}

fn flatten(
    document: &OpenDocument<'_>,
    items: &[OutlineItem],
    container: Option<&str>,
    list: &mut Vec<Value>,
) {
    for item in items {
        let location = Location {
            uri: document.buffer.uri.clone(),
            range: document.locator.range(item.whole),
        };
        let mut symbol = json!({ "name": item.title, "kind": protocol_kinds(item.kind).1, "location": location });
        if let Some(container) = container {
            symbol["containerName"] = container.into();
        }
        list.push(symbol);
        flatten(document, &item.children, Some(&item.title), list);
    }
}
