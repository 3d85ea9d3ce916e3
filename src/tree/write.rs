//! Writes the tree as XML: a line for each statement, with its expressions on that line.

use std::io;

use quick_xml::escape::partial_escape;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesDecl, BytesText, Event};
use rustc_hash::FxHashMap;

use super::element::{Element, macros};
use crate::promela::{Code, Kind, Node, NodeId, Symbol};
use crate::semantics::Model;

type Writer = quick_xml::Writer<Vec<u8>>;

/// Deeper elements are not indented further, which keeps the size linear.
const DEEPEST_INDENT: usize = 32;

/// The labels and jumps that have another name in the tree.
type NewNames = FxHashMap<NodeId, Symbol>;

pub fn to_xml(model: &Model) -> String {
    let code = &model.code;
    // A tree is read back with its calls written out, and no two labels of a scope may share a name then.
    let symbols = &code.store.symbols;
    let mut count = 0;
    let new_names = model.jumps().distinct_names(|label| {
        loop {
            count += 1;
            let name = format!("{}_w{count}", code.node(label).name_text());
            if symbols.find(name.as_bytes()).is_none() {
                break symbols.intern(name.as_bytes());
            }
        }
    });
    let mut writer = Writer::new(Vec::new());
    write_document(&mut writer, code, &new_names).expect("writing to memory cannot fail");
    String::from_utf8(writer.into_inner()).expect("only strings were written")
}

fn write_document(writer: &mut Writer, code: &Code, new_names: &NewNames) -> io::Result<()> {
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_node(writer, code.root(), 0, new_names)?;
    new_line(writer, 0);
    Ok(())
}

fn has_own_line(node: Node<'_>) -> bool {
    node.kind() <= Kind::Declaration
}

fn new_line(writer: &mut Writer, depth: usize) {
    let out = writer.get_mut();
    out.push(b'\n');
    out.extend(std::iter::repeat_n(b' ', 2 * depth.min(DEEPEST_INDENT)));
}

fn write_node(
    writer: &mut Writer,
    node: Node<'_>,
    depth: usize,
    new_names: &NewNames,
) -> io::Result<()> {
    let name = node.kind().name();
    let mut element = Element::of(node);
    if let Some(new_name) = new_names.get(&node.id) {
        // The first attribute of a label and of a jump is the name.
        element.attributes[0].1 = node.code.store.symbols.text(*new_name).into_owned();
    }
    if has_own_line(node) {
        new_line(writer, depth);
    }
    if node.ids().len() == 1 && !node.is(Kind::Model) {
        return write_leaf(writer, name, &element);
    }
    let tag = writer.create_element(name).with_attributes(attributes(&element));
    tag.write_inner_content(|writer| write_children(writer, node, depth, new_names))?;
    Ok(())
}

fn write_children(
    writer: &mut Writer,
    node: Node<'_>,
    depth: usize,
    new_names: &NewNames,
) -> io::Result<()> {
    if node.is(Kind::Model) {
        for (name, element) in macros(node.code) {
            new_line(writer, 1);
            write_leaf(writer, name, &element)?;
        }
    }
    for child in node.children() {
        write_node(writer, child, depth + 1, new_names)?;
    }
    if node.children().any(has_own_line) {
        new_line(writer, depth);
    }
    Ok(())
}

fn write_leaf(writer: &mut Writer, name: &str, element: &Element) -> io::Result<()> {
    let tag = writer.create_element(name).with_attributes(attributes(element));
    match &element.text {
        Some(text) => tag.write_text_content(BytesText::from_escaped(partial_escape(text)))?,
        None => tag.write_empty()?,
    };
    Ok(())
}

/// An apostrophe needs no escape between double quotes, and `'a'` is easier to read without one.
fn attributes(element: &Element) -> impl Iterator<Item = Attribute<'_>> {
    element.attributes.iter().map(|(name, value)| {
        let mut attribute = Attribute::from((*name, value.as_str()));
        if value.contains('\'') {
            attribute.value = attribute.value.replace("&apos;", "'").into();
        }
        attribute
    })
}

#[cfg(test)]
mod tests {
    use super::{Element, Writer, write_leaf};

    #[test]
    fn only_what_xml_needs_is_escaped() {
        let text = "'<&>\"\t\n&apos;";
        let element = Element { attributes: vec![("value", text.into())], text: Some(text.into()) };
        let mut writer = Writer::new(Vec::new());
        write_leaf(&mut writer, "a", &element).unwrap();
        assert_eq!(
            String::from_utf8(writer.into_inner()).unwrap(),
            "<a value=\"'&lt;&amp;&gt;&quot;&#9;&#10;&amp;apos;\">'&lt;&amp;&gt;\"\t\n&amp;apos;</a>"
        );
    }
}
