//! Reads an XML tree, and gives the Promela text that it stands for.

use roxmltree::{Document, Node};
use rustc_hash::FxHashSet;

use super::VERSION;
use super::access::ElementReader;
use super::print::Printer;
use crate::promela::preprocess::{Settled, predefined_names};
use crate::promela::{Store, quoted_length};
use crate::source::{Derivation, Diagnostic, File, Span, limits};

/// Adds the Promela text to the sources. Errors in it are shown at the elements that it came from.
pub fn to_promela(store: &Store, file: &File, line_markers: bool) -> Result<Span, Diagnostic> {
    let content = file.content();
    if file.bytes.len() > limits::XML_BYTES {
        return Err(limits::too_large(limits::XML_BYTES, Span::new(content.start, content.start)));
    }
    store.sources.check_is_text(content)?;
    let text = std::str::from_utf8(&file.bytes).map_err(|error| {
        Diagnostic::error("an XML tree must be UTF-8")
            .at(file.span(error.valid_up_to()..error.valid_up_to() + 1))
    })?;
    let document = Document::parse(text).map_err(|error| malformed(file, text, &error))?;
    let root = document.root_element();
    let reader = ElementReader { file };
    check_version(reader, root)?;

    let mut printer = Printer::new(store, reader, line_markers);
    let mut guards = String::new();
    let mut macros = Vec::new();
    for child in reader.children(root)? {
        match child.tag_name().name() {
            "settled" => guards += &read_macro(reader, child)?.guard(),
            "macro" => macros.push(read_macro(reader, child)?),
            _ => printer.unit(child)?,
        }
    }
    let (body, mut derivations) = printer.finish();
    let (head, tail) = place_macros(guards, &macros, &body);
    for derivation in &mut derivations {
        derivation.offset += head.len() as u32;
    }
    let at_root = |offset: usize| Derivation {
        offset: offset as u32,
        cause: reader.span(root),
        position: None,
        is_copy: false,
    };
    derivations.insert(0, at_root(0));
    derivations.push(at_root(head.len() + body.len()));
    Ok(store
        .sources
        .add_derived(&file.path, (head + &body + &tail).into_bytes(), derivations)
        .content())
}

fn malformed(file: &File, text: &str, error: &roxmltree::Error) -> Diagnostic {
    let position = error.pos();
    let line = file
        .line_starts()
        .get(position.row as usize - 1)
        .map_or(text.len(), |&start| start as usize);
    let column =
        text[line..].char_indices().nth(position.col as usize - 1).map_or(0, |(offset, _)| offset);
    let offset = match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            text.trim_end().len()
        }
        _ => line + column,
    };
    let reason = error.to_string().replace(&format!(" at {position}"), "");
    Diagnostic::error(format!("malformed XML: {reason}")).at(file.span(offset..offset))
}

fn check_version(reader: ElementReader<'_>, root: Node<'_, '_>) -> Result<(), Diagnostic> {
    let version = root.attribute("version").and_then(|text| text.parse::<u32>().ok());
    match version {
        Some(1..=VERSION) if root.has_tag_name("model") => Ok(()),
        Some(other) if root.has_tag_name("model") => {
            let message =
                format!("this tree has version {other}, and this `weave` reads version {VERSION}");
            Err(reader.error(root, message).note("a newer `weave` may read it"))
        }
        _ => {
            let message = "this is not a tree from `weave xml`: expected `<model version=\"1\">`";
            Err(reader.error(root, message))
        }
    }
}

fn read_macro(reader: ElementReader<'_>, element: Node<'_, '_>) -> Result<Settled, Diagnostic> {
    let name = reader.name(element, "name")?.to_owned();
    let signature = element.attribute("parameters").unwrap_or_default();
    let value = element.attribute("value");
    if [signature, value.unwrap_or_default()].iter().any(|text| text.contains(['\n', '\r'])) {
        return Err(reader.error(element, "a macro must stand on one line"));
    }
    Ok(Settled { name, meaning: value.map(|value| (signature.to_owned(), value.to_owned())) })
}

/// The text for before and after the body. Macros go first, where advice can use them. The body is
/// already expanded, so one whose name is still in it must come last.
fn place_macros(mut head: String, macros: &[Settled], body: &str) -> (String, String) {
    let words = words_outside_quotes(body);
    let mut tail = String::new();
    head.extend(
        predefined_names()
            .filter(|name| words.contains(name))
            .map(|name| format!("#undef {name}\n")),
    );
    for Settled { name, meaning } in macros {
        let (signature, value) = meaning.clone().unwrap_or_default();
        let place = if words.contains(name.as_str()) { &mut tail } else { &mut head };
        // The comment keeps a last backslash from joining the next line.
        let end = if value.ends_with('\\') { "/**/" } else { "" };
        *place += &format!("#define {name}{signature} {value}{end}\n");
    }
    (head, tail)
}

fn words_outside_quotes(mut text: &str) -> FxHashSet<&str> {
    let mut words = FxHashSet::default();
    while !text.is_empty() {
        let end = text.find(['"', '\'']).unwrap_or(text.len());
        words.extend(text[..end].split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let quoted = quoted_length(&text.as_bytes()[end..]).unwrap_or(1);
        text = text.get(end + quoted..).unwrap_or_default();
    }
    words
}
