//! Reads the attributes and children of an element, and refuses what could not be printed as meant.

use std::collections::VecDeque;

use roxmltree::Node;

use crate::promela::quoted_length;
use crate::source::{Diagnostic, File, Span};

#[derive(Clone, Copy)]
pub struct ElementReader<'a> {
    pub file: &'a File,
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl ElementReader<'_> {
    pub fn span(self, element: Node<'_, '_>) -> Span {
        let start = element.range().start;
        self.file.span(start..start + 1 + element.tag_name().name().len())
    }

    pub fn error(self, element: Node<'_, '_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(element))
    }

    pub fn children<'d, 'i>(
        self,
        element: Node<'d, 'i>,
    ) -> Result<VecDeque<Node<'d, 'i>>, Diagnostic> {
        let is_text = |child: Node<'_, '_>| {
            child.is_text() && child.text().is_some_and(|text| !text.trim().is_empty())
        };
        if element.children().any(is_text) {
            return Err(
                self.error(element, format!("`<{}>` cannot hold text", element.tag_name().name()))
            );
        }
        Ok(element.children().filter(Node::is_element).collect())
    }

    pub fn attribute<'d>(
        self,
        element: Node<'d, '_>,
        name: &str,
        fits: impl Fn(&str) -> bool,
    ) -> Result<&'d str, Diagnostic> {
        let tag = element.tag_name().name();
        match element.attribute(name) {
            Some(value) if fits(value) => Ok(value),
            Some(value) => {
                Err(self.error(element, format!("`{value}` is no `{name}` for `<{tag}>`")))
            }
            None => Err(self.error(element, format!("`<{tag}>` needs the attribute `{name}`"))),
        }
    }

    pub fn name<'d>(self, element: Node<'d, '_>, attribute: &str) -> Result<&'d str, Diagnostic> {
        self.attribute(element, attribute, is_name)
    }

    pub fn one_of<'d>(
        self,
        element: Node<'d, '_>,
        attribute: &str,
        values: &[&str],
    ) -> Result<&'d str, Diagnostic> {
        self.attribute(element, attribute, |value| values.contains(&value))
    }

    pub fn string(self, element: Node<'_, '_>, attribute: &str) -> Result<String, Diagnostic> {
        let quote = |value: &str| format!("\"{value}\"");
        let is_one_string =
            |value: &str| quoted_length(quote(value).as_bytes()) == Some(value.len() + 2);
        self.attribute(element, attribute, is_one_string).map(quote)
    }
}
