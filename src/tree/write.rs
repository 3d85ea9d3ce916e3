//! Writes the tree as XML: a line for each statement, with its expressions on that line.

use super::element::{Element, macros};
use crate::promela::{Code, Kind, Node};

/// Deeper elements are not indented further, which keeps the size linear.
const DEEPEST_INDENT: usize = 32;

pub fn to_xml(code: &Code) -> String {
    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    write_node(&mut out, code.root(), 0);
    out.push('\n');
    out
}

fn has_own_line(node: Node<'_>) -> bool {
    node.kind() <= Kind::Declaration
}

fn new_line(out: &mut String, depth: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', 2 * depth.min(DEEPEST_INDENT)));
}

fn write_node(out: &mut String, node: Node<'_>, depth: usize) {
    let (name, element) = (node.kind().name(), Element::of(node));
    if has_own_line(node) {
        new_line(out, depth);
    }
    if node.ids().len() == 1 && !node.is(Kind::Model) {
        return write_leaf(out, name, &element);
    }
    open(out, name, &element);
    out.push('>');
    if node.is(Kind::Model) {
        for (tag, element) in macros(node.code) {
            new_line(out, 1);
            write_leaf(out, tag, &element);
        }
    }
    node.children().for_each(|child| write_node(out, child, depth + 1));
    if node.children().any(has_own_line) {
        new_line(out, depth);
    }
    out.extend(["</", name, ">"]);
}

fn open(out: &mut String, name: &str, element: &Element) {
    out.extend(["<", name]);
    for (attribute, value) in &element.attributes {
        out.extend([" ", attribute, "=\""]);
        escape(out, value, true);
        out.push('"');
    }
}

fn write_leaf(out: &mut String, name: &str, element: &Element) {
    open(out, name, element);
    let Some(text) = &element.text else { return out.push_str("/>") };
    out.push('>');
    escape(out, text, false);
    out.extend(["</", name, ">"]);
}

pub fn escape(out: &mut String, text: &str, in_attribute: bool) {
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' if in_attribute => out.push_str("&quot;"),
            '\n' if in_attribute => out.push_str("&#10;"),
            '\t' if in_attribute => out.push_str("&#9;"),
            _ => out.push(c),
        }
    }
}
