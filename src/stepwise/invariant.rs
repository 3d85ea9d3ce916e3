//! The invariant that `weave parts` checks, and its value in a state.

use rustc_hash::FxHashMap;

use crate::promela::{Code, Kind, Node, sym};
use crate::semantics::{Model, Place};
use crate::source::Diagnostic;

pub struct Invariant(Code);

impl Invariant {
    /// It can use the macros of the model.
    pub fn read(model: &Model, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let span = model.add_flag("<invariant>", text);
        let is_plain = |node: Node<'_>| {
            let is_predefined = node.is(Kind::Const)
                && (node.keyword() == sym::TIMEOUT
                    || node.text() == "np_"
                    || node.text().starts_with("'\\"));
            !is_predefined
                && !matches!(
                    node.kind(),
                    Kind::Run
                        | Kind::Function
                        | Kind::Poll
                        | Kind::Remote
                        | Kind::CExpr
                        | Kind::Eval
                )
        };
        let code = model.read_expression(span)?.filter(|code| code.root().subtree().all(is_plain));
        code.map(Self).ok_or_else(|| {
            vec![
                Diagnostic::error("an invariant is one expression of global variables")
                    .at(span)
                    .note("it takes no channel tests or remote references, and `a` implies `b` is `!a || b`"),
            ]
        })
    }

    /// The places of the scalars that it reads, among these globals.
    pub fn reads(&self, globals: &[&str]) -> Result<Vec<usize>, Diagnostic> {
        let mut found = Vec::new();
        for reference in self.0.root().references() {
            let place = Place::of(reference);
            let path = place.to_string();
            let is_meant = |name: &str| {
                place.covers(&Place::parse(name))
                    && name.matches(['.', '[']).count() == path.matches(['.', '[']).count()
            };
            let before = found.len();
            let meant = (0..globals.len()).filter(|place| is_meant(globals[*place]));
            found.extend(meant);
            if found.len() == before {
                let error =
                    Diagnostic::error(format!("`{path}` is no global variable with one value"));
                return Err(error.at(reference.span()).suggest(&path, globals));
            }
        }
        Ok(found)
    }

    /// What is wrong, unless it holds. `places` tell where each variable is among the `values`.
    pub fn breach(
        &self,
        places: &FxHashMap<&str, usize>,
        symbols: &FxHashMap<String, i32>,
        values: &[i32],
    ) -> Option<&'static str> {
        let value_of = |name: &str| {
            places.get(name).map(|place| values[*place]).or_else(|| symbols.get(name).copied())
        };
        let whole = self.0.root().steps().next().and_then(Node::subject);
        match whole.and_then(|whole| whole.evaluate(&|leaf| named_value(leaf, &value_of))) {
            None => Some("the invariant has a bad index, a division by zero or too wide a shift"),
            Some(0) => Some("the invariant is false"),
            Some(_) => None,
        }
    }
}

/// `value_of` knows scalars, such as `a[1].f`, and the names of `mtype`s.
fn named_value(leaf: Node<'_>, value_of: &dyn Fn(&str) -> Option<i32>) -> Option<i32> {
    if leaf.kind().is_reference() {
        value_of(&Place::evaluated(leaf, &|inner| named_value(inner, value_of)).to_string())
    } else {
        value_of(&leaf.text())
    }
}
