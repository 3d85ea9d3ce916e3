//! What the grammar allows and Spin does not.

use rustc_hash::FxHashMap;

use super::{Code, Kind, Node, sym};
use crate::source::Diagnostic;

impl Code {
    pub(super) fn broken_restrictions(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let mut symbols = FxHashMap::default();
        for node in self.root().subtree_of(&[Kind::Function, Kind::Symbol]) {
            errors.extend(match node.kind() {
                Kind::Function => misplaced_test(node),
                Kind::Symbol => symbols
                    .insert((node.parent().and_then(Node::name), node.name()), node)
                    .map(|first| {
                        Diagnostic::error(format!("`{}` is defined twice", node.name_text()))
                            .at(node.span())
                            .label(first.span(), "first defined here")
                    }),
                _ => None,
            });
        }
        errors
    }
}

/// Outside a formula, the tests of a channel take part only in `&&` and `||`.
fn misplaced_test(function: Node<'_>) -> Option<Diagnostic> {
    let is_test = function.is_channel_test();
    let is_logical = |outer: &Node<'_>| {
        outer.is(Kind::Parentheses)
            || (outer.is(Kind::Binary) && matches!(outer.operator(), sym::AND | sym::OR))
    };
    let user = function
        .ancestors()
        .find(|outer| !is_logical(outer))
        .filter(|user| is_test && matches!(user.kind(), Kind::Unary | Kind::Binary))?;
    let name = function.code.store.symbols.text(function.keyword());
    let error =
        Diagnostic::error(format!("Spin takes `{name}` only by itself, or beside `&&` and `||`"))
            .at(user.span());
    (!function.ancestors().any(|outer| outer.is(Kind::Ltl)))
        .then(|| error.note("`empty` and `nempty` are opposites, as are `full` and `nfull`"))
}
