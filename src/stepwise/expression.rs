//! Evaluates an expression as pan does, and tells which scalars a reference can mean.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::promela::{Code, Kind, Model, Node, sym};
use crate::source::Diagnostic;

/// `value_of` knows scalars, such as `a[1].f`, and the names of `mtype`s. There is no value after a bad
/// index, a division by zero or too wide a shift.
pub fn evaluate(node: Node<'_>, value_of: &dyn Fn(&str) -> Option<i32>) -> Option<i32> {
    let symbols = &node.code.store.symbols;
    let operand = |index| evaluate(node.operands().nth(index)?, value_of);
    match node.kind() {
        kind if kind.is_reference() => value_of(&path(node, &|index| evaluate(index, value_of))),
        Kind::Const => match symbols.bytes(node.keyword()) {
            [b'\'', letter, b'\''] => Some((*letter).into()),
            _ => node.constant_value().map(|value| value as i32).or_else(|| value_of(&node.text())),
        },
        Kind::Parentheses => operand(0),
        Kind::Conditional => operand(if operand(0)? != 0 { 1 } else { 2 }),
        Kind::Unary => match (symbols.bytes(node.keyword()), operand(0)?) {
            (b"-", value) => Some(value.wrapping_neg()),
            (b"~", value) => Some(!value),
            (b"!", value) => Some((value == 0).into()),
            _ => None,
        },
        Kind::Binary => node.operands().skip(1).try_fold(operand(0)?, |left, right| {
            let right = || evaluate(right, value_of);
            Some(match symbols.bytes(node.operator()) {
                b"&&" => (left != 0 && right()? != 0).into(),
                b"||" => (left != 0 || right()? != 0).into(),
                b"==" => (left == right()?).into(),
                b"!=" => (left != right()?).into(),
                b"<" => (left < right()?).into(),
                b"<=" => (left <= right()?).into(),
                b">" => (left > right()?).into(),
                b">=" => (left >= right()?).into(),
                b"+" => left.wrapping_add(right()?),
                b"-" => left.wrapping_sub(right()?),
                b"*" => left.wrapping_mul(right()?),
                b"/" => left.checked_div(right()?)?,
                b"%" => left.checked_rem(right()?)?,
                b"&" => left & right()?,
                b"|" => left | right()?,
                b"^" => left ^ right()?,
                b"<<" => left.checked_shl(right()?.try_into().ok()?)?,
                b">>" => left.checked_shr(right()?.try_into().ok()?)?,
                _ => return None,
            })
        }),
        _ => None,
    }
}

/// A reference as the name of a scalar, with `*` for each index that has no value.
pub fn path(reference: Node<'_>, index_of: &dyn Fn(Node<'_>) -> Option<i32>) -> String {
    let whole = || reference.subject().map(|whole| path(whole, index_of)).unwrap_or_default();
    match reference.kind() {
        Kind::Index => {
            let index = reference.operands().nth(1).and_then(index_of);
            format!("{}[{}]", whole(), index.map_or("*".into(), |index| index.to_string()))
        }
        Kind::Field => format!("{}.{}", whole(), reference.name_text()),
        _ => reference.name_text(),
    }
}

/// Whether a path can mean this scalar, or a whole that has it. A missing index stands for any.
pub fn covers(path: &str, scalar: &str) -> bool {
    let fits = |(wanted, own): (&str, &str)| {
        wanted == own || own.split('[').next() == Some(wanted.trim_end_matches("[*]"))
    };
    path.split('.').count() <= scalar.split('.').count()
        && path.split('.').zip(scalar.split('.')).all(fits)
}

/// The whole references in an expression or a statement, those in indices too.
pub fn references(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_part = |inner: &Node<'_>| {
        inner
            .parent()
            .is_some_and(|outer| outer.kind().is_reference() && outer.subject() == Some(*inner))
    };
    node.subtree().filter(move |inner| inner.kind().is_reference() && !is_part(inner))
}

pub struct Invariant(Code);

impl Invariant {
    /// It can use the macros of the model.
    pub fn read(model: &Model, text: &str) -> Result<Self, Vec<Diagnostic>> {
        let store = &model.code.store;
        let span = store
            .sources
            .add(Path::new("<invariant>"), text.replace(['\r', '\n'], " ").into())
            .content();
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
        for reference in references(self.0.root()) {
            let path = path(reference, &|index| evaluate(index, &|_| None));
            let is_meant = |name: &str| {
                covers(&path, name)
                    && name.matches(['.', '[']).count() == path.matches(['.', '[']).count()
            };
            let (before, meant) =
                (found.len(), (0..globals.len()).filter(|place| is_meant(globals[*place])));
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
        match whole.and_then(|whole| evaluate(whole, &value_of)) {
            None => Some("the invariant has a bad index, a division by zero or too wide a shift"),
            Some(0) => Some("the invariant is false"),
            Some(_) => None,
        }
    }
}
