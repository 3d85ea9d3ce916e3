//! The little that Spin checks of embedded C. It does so on the text, and these rules do the same.

use crate::lint::{Finding, error};
use crate::promela::{Node, sym};

pub fn expression(node: Node<'_>) -> Option<Finding<'_>> {
    let block = node.code.store.symbols.text(node.lexemes().last()?.symbol);
    let text = block.strip_prefix('{')?.trim_start_matches(' ');
    let follows_quote = |at: usize| text[..at].ends_with(['"', '\'']);
    let calls = text
        .find('(')
        .is_some_and(|at| text[..at].ends_with(|last: char| last.is_ascii_alphanumeric()))
        && !text.starts_with("spin_mutex_free(");
    if calls {
        let finding = error(node, "Spin takes a call in `c_expr` for a side effect");
        return Some(finding.note("if it has none, put a blank in front of its `(`"));
    }
    let mut without_tests = text.to_owned();
    for test in ["!=", "<=", ">=", "\"=", "'=", "=="] {
        without_tests = without_tests.replace(test, "");
    }
    let has = |sign: &&str| text.find(sign).is_some_and(|at| !follows_quote(at));
    let sign =
        [";", "++", "--"].into_iter().find(has).or(without_tests.contains('=').then_some("="))?;
    Some(error(node, format!("`c_expr` can have no side effect, and so no `{sign}`")))
}

pub fn state(node: Node<'_>) -> Option<Finding<'_>> {
    let symbols = &node.code.store.symbols;
    let strings =
        Vec::from_iter(node.lexemes()[1..].iter().map(|lexeme| symbols.text(lexeme.symbol)));
    let strings = Vec::from_iter(strings.iter().map(|text| text.trim_matches('"').trim_start()));
    let message = match (node.keyword(), &strings[..]) {
        (sym::C_TRACK, [_, _, mode])
            if !["Matched", "UnMatched", "unMatched", "StackOnly"].contains(mode) =>
        {
            "the third string of `c_track` must be \"Matched\" or \"UnMatched\""
        }
        (sym::C_STATE, [declaration, place, ..])
            if declaration.contains('&')
                && !["Global", "Hidden", "Local"].iter().any(|word| place.starts_with(word)) =>
        {
            "`c_state` takes a declaration, and `c_track` an address"
        }
        _ => return None,
    };
    Some(error(node, message))
}
