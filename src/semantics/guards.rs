//! Whether two guards exclude each other, as far as their text tells.

use crate::promela::{Kind, Node, canonical, sym};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Unknown,
    /// Never both hold.
    Exclusive,
    /// Always exactly one holds.
    Opposite,
}

pub(super) fn relation(left: Node<'_>, right: Node<'_>) -> Relation {
    let condition = |guard: Node<'_>| guard.is(Kind::Expr);
    match (left.subject().filter(|_| condition(left)), right.subject().filter(|_| condition(right)))
    {
        (Some(left), Some(right)) => {
            let left = conjuncts(left);
            let right = conjuncts(right);
            let mut found = left
                .iter()
                .flat_map(|a| right.iter().map(|b| compare(*a, *b)))
                .filter(|found| *found != Relation::Unknown);
            match found.next() {
                Some(found) if left.len() + right.len() == 2 => found,
                Some(_) => Relation::Exclusive,
                None => Relation::Unknown,
            }
        }
        _ => Relation::Unknown,
    }
}

fn conjuncts(whole: Node<'_>) -> Vec<Node<'_>> {
    let whole = whole.without_parentheses();
    if whole.is(Kind::Binary) && whole.operator() == sym::AND {
        whole.operands().flat_map(conjuncts).collect()
    } else {
        vec![whole]
    }
}

/// A condition as "`subject` compares with `bound` in one of the ways in `orders`".
struct Comparison<'a> {
    subject: String,
    bound: Option<Node<'a>>,
    /// One bit each for less, equal and greater.
    orders: u8,
}

fn comparison(condition: Node<'_>) -> Comparison<'_> {
    let condition = condition.without_parentheses();
    let operands: Vec<_> = condition.operands().collect();
    let orders = match (condition.kind(), condition.operator(), &operands[..]) {
        (Kind::Unary, _, [inner]) if condition.keyword() == sym::BANG => {
            let inner = comparison(*inner);
            return Comparison { orders: !inner.orders & 0b111, ..inner };
        }
        (Kind::Function, _, [channel])
            if matches!(condition.keyword(), sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL) =>
        {
            let test = if matches!(condition.keyword(), sym::EMPTY | sym::NEMPTY) {
                "empty"
            } else {
                "full"
            };
            let orders =
                if matches!(condition.keyword(), sym::EMPTY | sym::FULL) { 0b101 } else { 0b010 };
            return Comparison {
                subject: format!("{test}({})", channel.text()),
                bound: None,
                orders,
            };
        }
        (Kind::Binary, sym::LESS, [_, _]) => 0b100,
        (Kind::Binary, sym::AT_MOST, [_, _]) => 0b110,
        (Kind::Binary, sym::SAME, [_, _]) => 0b010,
        (Kind::Binary, sym::DIFFERENT, [_, _]) => 0b101,
        (Kind::Binary, sym::AT_LEAST, [_, _]) => 0b011,
        (Kind::Binary, sym::GREATER, [_, _]) => 0b001,
        _ => {
            return Comparison {
                subject: canonical(&condition.text()),
                bound: None,
                orders: 0b101,
            };
        }
    };
    Comparison {
        subject: canonical(&operands[0].text()),
        bound: Some(operands[1].without_parentheses()),
        orders,
    }
}

fn compare(left: Node<'_>, right: Node<'_>) -> Relation {
    let left = comparison(left);
    let right = comparison(right);
    let value = |bound: Option<Node<'_>>| bound.map_or(Some(0), Node::constant_value);
    let text = |bound: Option<Node<'_>>| bound.map(|bound| canonical(&bound.text()));
    let is_symbol = |bound: Option<Node<'_>>| {
        bound.is_some_and(|bound| {
            bound.is(Kind::Const)
                && value(Some(bound)).is_none()
                && !matches!(bound.keyword(), sym::TIMEOUT | sym::NP)
        })
    };
    let holds = |orders: u8, at: i64, bound: i32| {
        orders & (0b100 >> (1 + at.cmp(&bound.into()) as i8)) != 0
    };
    match (value(left.bound), value(right.bound)) {
        _ if left.subject != right.subject => Relation::Unknown,
        (Some(a), Some(b)) => {
            let near =
                [a, b].into_iter().flat_map(|bound| i64::from(bound) - 1..=i64::from(bound) + 1);
            let truths: Vec<_> =
                near.map(|at| (holds(left.orders, at, a), holds(right.orders, at, b))).collect();
            match (truths.contains(&(true, true)), truths.contains(&(false, false))) {
                (true, _) => Relation::Unknown,
                (false, true) => Relation::Exclusive,
                (false, false) => Relation::Opposite,
            }
        }
        _ if text(left.bound) == text(right.bound) && left.orders & right.orders == 0 => {
            if left.orders | right.orders == 0b111 {
                Relation::Opposite
            } else {
                Relation::Exclusive
            }
        }
        _ if text(left.bound) != text(right.bound)
            && is_symbol(left.bound)
            && is_symbol(right.bound)
            && left.orders | right.orders == 0b010 =>
        {
            Relation::Exclusive
        }
        _ => Relation::Unknown,
    }
}
