//! A formula of the listing, taken apart so that Spin can be spared its translation.

use indexmap::IndexMap;

use super::whole;
use crate::promela::{Kind, Node};

/// The name of a proposition in a [`Formula::shape`] is this and its position.
pub const PROPOSITION: &str = "weave_proposition_";

#[derive(Clone)]
pub struct Formula {
    /// Spin knows its claim by this name.
    pub name: String,
    /// These are its largest parts without a temporal operator, each once.
    pub propositions: Vec<String>,
    /// These are the same parts in the user's words, with their macros.
    pub written: Vec<String>,
    /// This is the formula in the syntax of Spot, with a name for each proposition.
    pub shape: String,
    /// The number of temporal operators, once Spin has spelt `W` and `<->` out.
    pub operators: usize,
    pub has_next: bool,
    pub fairness: Option<Fairness>,
}

/// A formula of the form `([] <> a && [] <> b && …) -> conclusion`, taken apart. All texts are Promela.
#[derive(Clone)]
pub struct Fairness {
    /// These conditions are to hold again and again.
    pub recurring: Vec<String>,
    /// This is the formula without those premises.
    pub rest: String,
}

/// Spot's symbol for an operator that only a formula has.
fn temporal_operator(node: Node<'_>) -> Option<&'static str> {
    let symbols = &node.code.store.symbols;
    match node.kind() {
        Kind::Unary => match symbols.bytes(node.keyword()) {
            b"[]" | b"always" => Some("G"),
            b"<>" | b"eventually" => Some("F"),
            b"X" | b"next" => Some("X"),
            _ => None,
        },
        Kind::Binary => match symbols.bytes(node.operator()) {
            b"U" | b"until" | b"stronguntil" => Some("U"),
            b"W" | b"weakuntil" => Some("W"),
            b"V" | b"release" => Some("R"),
            b"->" | b"implies" => Some("->"),
            b"<->" | b"equivalent" => Some("<->"),
            _ => None,
        },
        _ => None,
    }
}

fn logical_operator(node: Node<'_>) -> Option<&'static str> {
    let symbols = &node.code.store.symbols;
    match node.kind() {
        Kind::Parentheses => Some(""),
        Kind::Unary if symbols.bytes(node.keyword()) == b"!" => Some("!"),
        Kind::Binary if symbols.bytes(node.operator()) == b"&&" => Some("&"),
        Kind::Binary if symbols.bytes(node.operator()) == b"||" => Some("|"),
        _ => None,
    }
}

/// Spot's symbol for the operator that joins the parts of `node`. That of parentheses is empty.
pub fn operator_of(node: Node<'_>) -> Option<&'static str> {
    temporal_operator(node).or_else(|| logical_operator(node))
}

/// Whether a part of a formula is a condition on one state.
pub fn is_proposition(part: Node<'_>) -> bool {
    part.subtree().all(|node| temporal_operator(node).is_none())
}

/// The parentheses around it stay only if they come from a macro, which then stays a call.
fn written_proposition(part: Node<'_>) -> String {
    let text = whole(part);
    match part.subject() {
        Some(inner) if part.is(Kind::Parentheses) && text.starts_with('(') => {
            written_proposition(inner)
        }
        _ => text,
    }
}

/// The shape of a part of a formula, and its number of operators. There is none if a temporal
/// operator stands under arithmetic, which only Spin can judge.
fn shape(part: Node<'_>, propositions: &mut IndexMap<String, String>) -> Option<(String, usize)> {
    if is_proposition(part) {
        let entry = propositions.entry(part.without_parentheses().text());
        let position = entry.index();
        entry.or_insert_with(|| written_proposition(part));
        return Some((format!("{PROPOSITION}{position}"), 0));
    }
    let operator = operator_of(part)?;
    let mut operands = part.operands();
    let (mut text, mut count) = shape(operands.next()?, propositions)?;
    if !part.is(Kind::Binary) {
        let own = usize::from(matches!(operator, "G" | "F" | "X"));
        return Some((format!("{operator}({text})"), count + own));
    }
    // A chain of one operator groups to the left.
    for operand in operands {
        let (right, inner) = shape(operand, propositions)?;
        text = format!("({text}) {operator} ({right})");
        count = match operator {
            "U" | "R" => count + inner + 1,
            "W" => 2 * count + inner + 2,
            "<->" => 2 * (count + inner),
            _ => count + inner,
        };
        count = count.min(u16::MAX.into());
    }
    Some((text, count))
}

/// The operands of `node`, and of each `&&` among them.
fn conjuncts(node: Node<'_>) -> Vec<Node<'_>> {
    let node = node.without_parentheses();
    if operator_of(node) == Some("&") {
        node.operands().flat_map(conjuncts).collect()
    } else {
        vec![node]
    }
}

/// The `a` of `[] <> a`, if that is a condition on one state.
fn recurring(premise: Node<'_>) -> Option<Node<'_>> {
    let mut inner = premise;
    for operator in ["G", "F"] {
        inner =
            inner.subject().filter(|_| operator_of(inner) == Some(operator))?.without_parentheses();
    }
    is_proposition(inner).then_some(inner)
}

impl Fairness {
    fn of(formula: Node<'_>) -> Option<Self> {
        let mut premises = Vec::new();
        let mut conclusion = formula.without_parentheses();
        while operator_of(conclusion) == Some("->")
            && let [premise, then] = Vec::from_iter(conclusion.operands())[..]
        {
            premises.extend(conjuncts(premise));
            conclusion = then.without_parentheses();
        }
        let mut fairness = Self { recurring: Vec::new(), rest: conclusion.text() };
        for premise in premises {
            match recurring(premise) {
                Some(condition) => fairness.recurring.push(condition.text()),
                None => fairness.rest = format!("({}) -> ({})", premise.text(), fairness.rest),
            }
        }
        (!fairness.recurring.is_empty()).then_some(fairness)
    }
}

impl Formula {
    pub(super) fn of(name: &str, ltl: Node<'_>) -> Option<Self> {
        let mut propositions = IndexMap::new();
        let (shape, operators) = shape(ltl.subject()?, &mut propositions)?;
        Some(Self {
            name: name.to_owned(),
            written: propositions.values().cloned().collect(),
            propositions: propositions.into_keys().collect(),
            shape,
            operators,
            fairness: Fairness::of(ltl.subject()?),
            has_next: !ltl.ignores_stuttering(),
        })
    }
}
