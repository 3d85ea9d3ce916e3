//! Prints expressions, with the parentheses that their nesting needs.

use roxmltree::Node;

use super::{Open, Outcome, Printer, kind};
use crate::promela::{Kind, quoted_length};
use crate::tree::access::is_name;

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 12] = [
    &["->", "<->", "implies", "equivalent"],
    &["||"],
    &["&&"],
    &["U", "V", "W", "until", "stronguntil", "weakuntil", "release"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const UNARY: &[&str] = &["!", "-", "~", "[]", "<>", "X", "always", "eventually", "next"];
const FUNCTIONS: &[&str] =
    &["len", "empty", "nempty", "full", "nfull", "enabled", "pc_value", "get_priority"];

/// The index in [`PRECEDENCE`] of the operator of a binary expression.
fn level(element: Node<'_, '_>) -> Option<usize> {
    if kind(element) != Some(Kind::Binary) {
        return None;
    }
    let operator = element.attribute("op")?;
    PRECEDENCE.iter().position(|level| level.contains(&operator))
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, kind: Kind, open: &mut Open<'_, '_>) -> Outcome {
        let reader = self.reader;
        let element = open.element;
        let template = match kind {
            Kind::Binary => {
                let operator = reader.attribute(element, "op", |_| level(element).is_some())?;
                let level = level(element).unwrap_or_default();
                self.operand(open, level)?;
                loop {
                    self.put(&format!(" {operator} "));
                    self.operand(open, level + 1)?;
                    if open.rest.is_empty() {
                        return Ok(());
                    }
                }
            }
            Kind::Unary => {
                self.put(reader.one_of(element, "op", UNARY)?);
                return self.operand(open, PRECEDENCE.len());
            }
            Kind::Run => {
                self.fill("run %n(%l)", open)?;
                return self.optional(open, Kind::Priority);
            }
            Kind::Remote => {
                self.fill(&format!("%e{}%n", reader.one_of(element, "op", &["@", ":"])?), open)?;
                if open.rest.is_empty() { "" } else { "[%e]" }
            }
            Kind::Const => {
                let is_character = |text: &str| {
                    let is_quoted = quoted_length(text.as_bytes()) == Some(text.len());
                    text == "'''" || (text.starts_with('\'') && is_quoted)
                };
                let is_constant = |text: &str| {
                    is_name(text.strip_prefix('-').unwrap_or(text)) || is_character(text)
                };
                self.put(reader.attribute(element, "value", is_constant)?);
                ""
            }
            Kind::CExpr => {
                self.embedded("c_expr", element);
                ""
            }
            Kind::Function => &format!("{}(%e)", reader.one_of(element, "name", FUNCTIONS)?),
            Kind::Poll => &format!(
                "%e{}[%l]",
                reader.one_of(element, "op", &["?[]", "??[]"])?.trim_end_matches("[]")
            ),
            Kind::Parentheses => "(%e)",
            Kind::Conditional => "(%e -> %e : %e)",
            Kind::Eval => "eval(%l)",
            Kind::Index => "%e[%e]",
            Kind::Field => "%e.%n",
            _ => "%n",
        };
        self.fill(template, open)
    }

    /// Prints an operand, in parentheses if it binds more loosely than `loosest`.
    fn operand(&mut self, open: &mut Open<'_, '_>, loosest: usize) -> Outcome {
        let is_loose =
            open.rest.front().and_then(|next| level(*next)).is_some_and(|level| level < loosest);
        self.fill(if is_loose { "(%e)" } else { "%e" }, open)
    }
}
