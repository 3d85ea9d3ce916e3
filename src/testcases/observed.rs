//! The values that a test expects after each call.

use super::language::Language;
use super::{ValueNames, value_names};
use crate::promela::{Code, Kind, Node, sym};
use crate::semantics::{Model, Mtype, Type};
use crate::source::Diagnostic;

/// No call is followed by more values.
pub const MOST_VALUES: usize = 4096;

/// An expression with one value.
#[derive(Clone)]
pub struct Observed {
    pub text: String,
    pub names: ValueNames,
    /// Whether its value depends on which numbers the names of an `mtype` have.
    pub counts_with_names: bool,
    /// It is in each of `Language::ALL`.
    pub code: [String; 3],
}

pub struct Observer<'a> {
    pub model: &'a Model,
    /// The locals of this call's process can be observed.
    pub call: Node<'a>,
    pub names_mtypes: bool,
}

fn expression(code: &Code) -> Node<'_> {
    code.root().steps().next().and_then(Node::subject).unwrap_or(code.root())
}

impl<'a> Observer<'a> {
    fn declaration(&self, reference: Node<'_>) -> Option<Node<'a>> {
        let names = self.model.names();
        names.resolve_from(reference, &|variable| {
            names.variable(variable.name()?, self.call, self.call.range().start)
        })
    }

    fn mtype(&self, expression: Node<'_>) -> Option<Mtype> {
        let bare = expression.without_parentheses();
        match bare.kind() {
            Kind::Const => self.model.mtype_of(bare),
            Kind::Conditional => bare.operands().skip(1).find_map(|branch| self.mtype(branch)),
            _ => self.model.mtypes().of_declaration(self.declaration(bare)?),
        }
    }

    fn counts_with_names(&self, expression: Node<'_>) -> bool {
        let computes = |node: &Node<'_>| {
            node.is(Kind::Binary) && !matches!(node.operator(), sym::SAME | sym::DIFFERENT)
        };
        let mut operands = expression.subtree().filter(computes).flat_map(Node::operands);
        operands.any(|operand| self.mtype(operand).is_some())
    }

    /// What follows the text of an array or a structure to name each of its values, such as `[1].f`.
    fn parts(&self, whole: Node<'_>) -> Vec<String> {
        let Some(decl) = self.declaration(whole) else { return vec![String::new()] };
        let names = self.model.names();
        let mut fields = vec![String::new()];
        if let Some(typedef) = names.structure(decl) {
            let leaves = names.message_fields(typedef).into_iter();
            fields = leaves
                .filter(|(_, leaf)| Type::of(*leaf) != Some(Type::Chan))
                .map(|(path, _)| path)
                .collect();
        }
        let Some(size) = self.model.array_size(decl).filter(|_| !whole.is(Kind::Index)) else {
            return fields;
        };
        let element = |index| fields.iter().map(move |field| format!("[{index}]{field}"));
        (0..size).flat_map(element).take(MOST_VALUES).collect()
    }

    /// An array or a structure stands for all its values.
    pub fn observe(
        &self,
        source: &str,
        texts: &[String],
    ) -> Result<Vec<Observed>, Vec<Diagnostic>> {
        let mut all = Vec::new();
        let mut errors = Vec::new();
        for text in texts {
            let Ok(whole) = self.model.read_flag(source, text).map_err(|more| errors.extend(more))
            else {
                continue;
            };
            if self.declaration(expression(&whole).without_parentheses()).and_then(Type::of)
                == Some(Type::Chan)
            {
                let error = Diagnostic::error("a channel has no value to expect")
                    .at(expression(&whole).span());
                errors.push(error.note("observe its length with `len`, or a message with a poll"));
                continue;
            }
            let parts = self.parts(expression(&whole));
            if all.len() + parts.len() >= MOST_VALUES {
                let error = Diagnostic::error(format!(
                    "what is observed reaches the limit of {MOST_VALUES} values"
                ));
                return Err(vec![error.at(expression(&whole).span())]);
            }
            for part in parts {
                let text = format!("{text}{part}");
                let code = self.model.read_flag(source, &text)?;
                let mtype = self.mtype(expression(&code)).filter(|_| self.names_mtypes);
                let counts_with_names =
                    self.names_mtypes && self.counts_with_names(expression(&code));
                let code = Language::ALL.map(|language| language.expression(expression(&code)));
                all.push(Observed {
                    text,
                    names: value_names(self.model, mtype),
                    counts_with_names,
                    code,
                });
            }
        }
        if errors.is_empty() { Ok(all) } else { Err(errors) }
    }
}
