//! The attributes and the text of each kind of element.

use crate::promela::preprocess::MacroSource;
use crate::promela::{Class, Code, Kind, Lexeme, Meaning, Node, sym, write_lexemes};

pub struct Element {
    pub attributes: Vec<(&'static str, String)>,
    pub text: Option<String>,
}

/// The value of the `point` attribute, which only join points have.
pub fn point(node: Node<'_>) -> Option<&'static str> {
    node.is_join_point().then(|| if node.kind().is_scoped() { "scoped" } else { "simple" })
}

/// Promela text as XML can hold it. What is not UTF-8 or not printable can only stand in a string
/// or in embedded C, where an octal escape means the same.
fn representable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    let escape = |text: &mut String, bytes: &[u8]| {
        text.extend(bytes.iter().map(|byte| format!("\\{byte:03o}")))
    };
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\t' | '\n' | ' '..'\u{fffe}' | '\u{10000}'.. => text.push(c),
                _ => escape(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text
}

/// The `<settled>` and `<macro>` elements, each with its tag.
pub fn macros(code: &Code) -> Vec<(&'static str, Element)> {
    let store = &code.store;
    let preprocessed = &code.preprocessed;
    let element = |name: String, meaning: Option<(String, String)>| {
        let mut attributes = vec![("name", name)];
        if let Some((signature, value)) = meaning {
            if !signature.is_empty() {
                attributes.push(("parameters", signature));
            }
            attributes.push(("value", value));
        }
        Element { attributes, text: None }
    };
    let settled = preprocessed.settled_macros(store).into_iter();
    let defined = preprocessed
        .macros
        .in_force()
        .into_iter()
        .filter(|defined| defined.source == MacroSource::Text);
    let defined = defined.map(|defined| {
        let meaning = (defined.signature(store), representable(&defined.replacement(store)));
        ("macro", element(store.symbols.text(defined.name).into_owned(), Some(meaning)))
    });
    settled
        .map(|settled| ("settled", element(settled.name, settled.meaning)))
        .chain(defined)
        .collect()
}

impl Element {
    pub fn of(node: Node<'_>) -> Self {
        let mut element = Self { attributes: Vec::new(), text: None };
        element.add_syntax(node);
        element.attributes.extend(point(node).map(|point| ("point", point.to_owned())));
        element.set("id", node.id.0.to_string());
        if !node.is(Kind::Model) {
            let position = node.position();
            if !node.kind().is_expression() {
                element.set("file", representable(position.file.as_bytes()));
            }
            element.set("line", position.line.to_string());
            element.set("column", position.column.to_string());
        }
        element
    }

    fn set(&mut self, name: &'static str, value: impl Into<String>) {
        self.attributes.push((name, value.into()));
    }

    fn add_syntax(&mut self, node: Node<'_>) {
        let symbols = &node.code.store.symbols;
        let text = |lexeme: &Lexeme| representable(symbols.bytes(lexeme.symbol));
        let inside = |lexeme: &Lexeme| {
            let bytes = symbols.bytes(lexeme.symbol);
            representable(&bytes[1..bytes.len() - 1])
        };
        let lexemes = node.lexemes();
        let keyword = || symbols.text(node.keyword());
        match node.kind() {
            Kind::Model => self.set("version", super::VERSION.to_string()),
            Kind::Priority | Kind::Width => self.set("value", node.name_text()),
            Kind::Const => match symbols.bytes(node.keyword()) {
                [b'\'', byte @ (..b' ' | 0x7f..), b'\''] => self.set("value", byte.to_string()),
                _ => self.set("value", text(&lexemes[0])),
            },
            Kind::Type => self.set("name", node.text().replace(' ', "")),
            Kind::Function => self.set("name", keyword()),
            Kind::Goto => self.set("label", node.name_text()),
            _ if node.name().is_some() => self.set("name", node.name_text()),
            _ => {}
        }
        match node.kind() {
            Kind::Proctype
                if node
                    .name_index()
                    .is_some_and(|name| node.code.lexeme(name - 1).symbol == sym::D_PROCTYPE) =>
            {
                self.set("deterministic", "true");
            }
            Kind::Declaration | Kind::Mtype
                if matches!(node.keyword(), sym::HIDDEN | sym::SHOW | sym::LOCAL) =>
            {
                self.set("visibility", keyword());
            }
            Kind::Send | Kind::Receive | Kind::Poll => self.set("op", node.channel_operator()),
            Kind::Assign | Kind::Binary | Kind::Remote | Kind::Range => {
                self.set("op", symbols.text(node.operator()))
            }
            Kind::Unary => self.set("op", keyword()),
            Kind::Printf => self.set("format", inside(&lexemes[2])),
            Kind::CCode | Kind::CExpr => {
                if node.is(Kind::CCode) {
                    self.set("keyword", keyword());
                }
                let guard = lexemes.iter().find(|lexeme| lexeme.class == Class::CGuard);
                self.attributes.extend(guard.map(|guard| ("guard", inside(guard))));
                self.text = lexemes.last().map(inside);
            }
            Kind::CState => {
                self.set("keyword", keyword());
                self.attributes.extend(
                    ["first", "second", "third"].into_iter().zip(lexemes[1..].iter().map(inside)),
                );
            }
            Kind::Inline => self.add_inline(node),
            _ => {}
        }
    }

    fn add_inline(&mut self, node: Node<'_>) {
        let store = &node.code.store;
        if let Some(Meaning::Inline(inline)) =
            node.code.stream.vocabulary.get(node.keyword(), u32::MAX)
        {
            let names: Vec<_> =
                inline.parameters.iter().map(|&name| store.symbols.text(name)).collect();
            self.set("parameters", names.join(", "));
            let mut body = Vec::new();
            write_lexemes(store, &inline.body[1..inline.body.len() - 1], true, &mut body);
            self.text = Some(representable(&body));
        }
    }
}
