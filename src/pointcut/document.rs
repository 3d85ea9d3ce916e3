//! The tree as a document of sxd-xpath's.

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
) -> dom::Element<'d> {
    let top = document.create_element(root.kind().name());
    let is_wanted = |node: &Node<'_>| {
        kinds.as_ref().is_none_or(|kinds| kinds.contains(&node.kind()))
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
    attach(top, root.subtree().skip(1).filter(is_wanted).map(|node| (node, create(node))));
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

/// Puts each element under that of its nearest ancestor. The nodes come in preorder.
fn attach<'a, 'd>(
    top: dom::Element<'d>,
    elements: impl Iterator<Item = (Node<'a>, dom::Element<'d>)>,
) {
    let mut open: Vec<(u32, dom::Element<'d>)> = Vec::new();
    for (node, element) in elements {
        while open.pop_if(|(end, _)| *end <= node.id.0).is_some() {}
        open.last().map_or(top, |(_, parent)| *parent).append_child(element);
        open.push((node.ids().end, element));
    }
}
