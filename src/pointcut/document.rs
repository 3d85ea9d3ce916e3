//! The tree as a document of sxd-xpath's.

use rustc_hash::FxHashMap;
use sxd_document::dom;

use crate::promela::{Code, Kind, Node, NodeId};
use crate::tree::{self, Element};

pub fn node_id(node: sxd_xpath::nodeset::Node<'_>) -> Option<NodeId> {
    node.element()?.attribute_value("id")?.parse().ok().map(NodeId)
}

/// The tree with only the elements and attributes that the queries look at, which makes it many times
/// smaller.
pub fn outline<'d>(
    document: dom::Document<'d>,
    root: Node<'_>,
    kinds: Option<Vec<Kind>>,
    stretches: &[Kind],
) -> dom::Element<'d> {
    let top = document.create_element(root.kind().name());
    let is_wanted = |node: &Node<'_>| {
        *node != root
            && (node.is_join_point()
                || matches!(node.kind(), Kind::Block | Kind::Empty | Kind::Label | Kind::Poll))
    };
    let create = |node: Node<'_>| {
        let element = document.create_element(node.kind().name());
        element.set_attribute_value("id", &node.id.0.to_string());
        if let Some(point) = tree::point(node) {
            element.set_attribute_value("point", point);
        }
        if matches!(node.kind(), Kind::Send | Kind::Receive | Kind::Poll) {
            element.set_attribute_value("op", &node.channel_operator());
        }
        element
    };
    let mut nodes =
        Vec::from_iter(root.subtree_of(kinds.as_deref().unwrap_or(Kind::ALL)).filter(is_wanted));
    if stretches.contains(&Kind::Macro) {
        nodes.extend(root.code.macro_calls());
    }
    if stretches.contains(&Kind::Pair) {
        nodes.extend(root.code.pairs());
    }
    if !stretches.is_empty() {
        nodes.sort_by_cached_key(|node| node.order());
    }
    attach(top, nodes.into_iter().map(|node| (node, create(node))));
    top
}

/// The tree as `weave xml` prints it, for the user's own XPath.
pub fn whole<'d>(document: dom::Document<'d>, code: &Code) -> dom::Element<'d> {
    let create = |name: &str, Element { attributes, text }: Element| {
        let element = document.create_element(name);
        for (name, value) in attributes {
            element.set_attribute_value(name, &value);
        }
        element.append_children(text.map(|text| document.create_text(&text)));
        element
    };
    let top = create(code.root().kind().name(), Element::of(code.root()));
    top.append_children(
        tree::macros(code).into_iter().map(|(name, element)| create(name, element)),
    );
    attach(
        top,
        code.root()
            .subtree()
            .skip(1)
            .map(|node| (node, create(node.kind().name(), Element::of(node)))),
    );
    top
}

/// Each element under `top`, by its id.
pub fn elements(top: dom::Element<'_>) -> FxHashMap<NodeId, dom::Element<'_>> {
    let mut found = FxHashMap::default();
    let mut pending = vec![top];
    while let Some(element) = pending.pop() {
        found.extend(node_id(element.into()).map(|id| (id, element)));
        pending.extend(element.children().into_iter().filter_map(|child| child.element()));
    }
    found
}

/// Puts each element under that of its nearest ancestor. The nodes come in preorder.
fn attach<'a, 'd>(
    top: dom::Element<'d>,
    elements: impl Iterator<Item = (Node<'a>, dom::Element<'d>)>,
) {
    let mut open: Vec<(u32, dom::Element<'d>)> = Vec::new();
    for (node, element) in elements {
        while open.pop_if(|(end, _)| *end <= node.ids().start).is_some() {}
        open.last().map_or(top, |(_, parent)| *parent).append_child(element);
        // Pairs overlap, so they hold no elements.
        if !node.is(Kind::Pair) {
            open.push((node.ids().end, element));
        }
    }
}
