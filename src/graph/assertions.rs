//! Gives each failed assertion of the graph in the words of the user, and not in those of pan.

use super::Graph;
use crate::promela::{Kind, Node, sym};
use crate::semantics::Model;
use crate::spin::explore::Route;
use crate::trace::condition;

/// pan's words for a bad index start with this.
const NO_ASSERTION: &str = "- ";

fn without_parentheses(text: &str) -> String {
    text.replace(['(', ')', ' '], "")
}

/// An assertion much as pan spells it: with numbers for the names of constants.
fn skeleton(model: &Model, assertion: Node<'_>) -> String {
    let mut text = String::new();
    for lexeme in &assertion.lexemes()[1..] {
        match (lexeme.symbol, model.mtypes().number(lexeme.symbol)) {
            (_, Some(number)) => text += &number.to_string(),
            (sym::TRUE, _) => text.push('1'),
            (sym::FALSE, _) => text.push('0'),
            (symbol, _) => text += &model.code.store.symbols.text(symbol),
        }
    }
    without_parentheses(&text)
}

/// The assertion that pan spells as `failure`. A `d_step` can have several.
fn failed_in<'a>(model: &Model, statement: Node<'a>, failure: &str) -> Option<Node<'a>> {
    let assertions = Vec::from_iter(statement.subtree_of(&[Kind::Assert]));
    match assertions[..] {
        _ if failure.starts_with(NO_ASSERTION) => None,
        [only] => Some(only),
        _ => {
            assertions.into_iter().find(|own| skeleton(model, *own) == without_parentheses(failure))
        }
    }
}

impl Graph {
    pub(super) fn reword_failure(&self, route: &mut Route) {
        if let Some(failure) = &mut route.failure
            && let Some((_, transition)) = route.steps.get(route.failing_step)
            && let Some(assertion) = failed_in(&self.model, self.node(*transition), failure)
        {
            *failure = condition(assertion);
        }
    }
}
