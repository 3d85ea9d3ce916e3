//! What can be told from a statement's text about how it runs. In doubt, it may block or choose.

use super::guards::{Relation, relation};
use crate::promela::{Code, Kind, Lexeme, Node, sym};

/// The statement that decides whether `node` can start.
pub fn first_statement(node: Node<'_>) -> Node<'_> {
    let first = |outer: &Node<'_>| outer.kind().holds_sequence() && !outer.is(Kind::For);
    std::iter::successors(Some(node), |outer| outer.steps().next().filter(|_| first(outer)))
        .last()
        .unwrap_or(node)
}

/// Whether `node` comes from the body of an inline.
pub fn is_inlined(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| outer.is(Kind::Call) && outer.range().start < node.range().start)
}

/// For a `select` of the plain form that Spin's lexer rewrites, the distance between its bounds.
pub fn plain_select_width(select: Node<'_>) -> Option<i64> {
    let [_, _, name, _, low, _, high, _] = select.lexemes() else { return None };
    let text = |lexeme: &Lexeme| select.code.store.symbols.text(lexeme.symbol);
    let number = |bound| text(bound).parse::<i64>().ok();
    Some(number(high)? - number(low)?).filter(|_| !text(name).contains('_') && !is_inlined(select))
}

/// Whether Spin makes a counting loop of it, whose steps other processes can see.
pub fn counts_up(node: Node<'_>) -> bool {
    node.is(Kind::Select) && plain_select_width(node).is_none_or(|width| width > 32)
}

/// The statement that `node` ends with, looking through braces.
pub fn last_statement(node: Node<'_>) -> Node<'_> {
    let is_entered = |outer: &Node<'_>| outer.kind().holds_sequence() && !outer.is(Kind::For);
    std::iter::successors(Some(node), |outer| outer.steps().last().filter(|_| is_entered(outer)))
        .last()
        .unwrap_or(node)
}

/// Whether it has no statement but `goto` and `break`, other than in escapes.
pub fn only_jumps(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Goto | Kind::Break => true,
        Kind::Block | Kind::Call | Kind::Atomic | Kind::Option => node.steps().all(only_jumps),
        Kind::If => node.options().all(only_jumps),
        Kind::Unless => node.steps().take(1).all(only_jumps),
        _ => false,
    }
}

/// Whether a process may have to wait at `node`.
pub fn can_block(node: Node<'_>) -> bool {
    let guards_option = || {
        node.ancestors()
            .find(|outer| outer.is(Kind::Option))
            .is_some_and(|option| first_statement(option) == node)
    };
    match node.kind() {
        Kind::Expr
            if node.subject().and_then(Node::constant_value).is_some_and(|value| value != 0) =>
        {
            false
        }
        Kind::Expr | Kind::Send | Kind::Receive => !guards_option(),
        Kind::If | Kind::Do => {
            let guards: Vec<_> = node.options().map(first_statement).collect();
            let is_total =
                matches!(guards[..], [left, right] if relation(left, right) == Relation::Opposite);
            !is_total
                && guards.iter().all(|guard| {
                    matches!(
                        guard.kind(),
                        Kind::Expr
                            | Kind::Send
                            | Kind::Receive
                            | Kind::If
                            | Kind::Do
                            | Kind::Unless
                    )
                })
        }
        Kind::Unless => true,
        _ => false,
    }
}

/// Whether two options of `node` may be open at once.
pub fn offers_choice(node: Node<'_>) -> bool {
    let guards: Vec<_> =
        node.options().map(first_statement).filter(|guard| !guard.is(Kind::Else)).collect();
    let overlaps = |(index, left): (usize, &Node<'_>)| {
        guards[..index].iter().any(|right| relation(*left, *right) == Relation::Unknown)
    };
    node.is(Kind::Select) || (!node.is(Kind::Model) && guards.iter().enumerate().any(overlaps))
}

/// Whether a process can be stopped, or be seen to be able to move, in the middle of an `atomic`.
pub fn has_preemption(code: &Code) -> bool {
    let kinds = [Kind::Provided, Kind::Priority, Kind::SetPriority, Kind::Function];
    code.root().subtree_of_or_predefined(&kinds).any(|node| match node.kind() {
        Kind::Provided | Kind::Priority | Kind::SetPriority => true,
        Kind::Var => node.keyword() == sym::OWN_PRIORITY,
        Kind::Function => matches!(node.keyword(), sym::ENABLED | sym::GET_PRIORITY),
        _ => false,
    })
}

/// Whether a process can wait inside an `atomic`. A jump or a loop can also lead it to a statement at
/// which it waits.
pub fn is_interruptible(atomic: Node<'_>) -> bool {
    let first = first_statement(atomic);
    let breaks_out = |jump: Node<'_>| {
        let mut inside = jump.ancestors().take_while(|outer| *outer != atomic);
        !inside.any(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
    };
    atomic.subtree().any(|node| match node.kind() {
        Kind::Goto | Kind::Unless => true,
        Kind::Break => breaks_out(node),
        Kind::Label => node.parent() != Some(atomic),
        Kind::Expr if node.subject().is_some_and(|subject| subject.is(Kind::Run)) => false,
        _ if node == first => node.is(Kind::Do),
        _ => can_block(node),
    })
}

/// Whether a jump inside `block` can pass its end by. One that is the last step of an option ends that option.
pub fn can_jump_out(block: Node<'_>) -> bool {
    let labels = block.steps().chain(block.options()).flat_map(Node::subtree);
    let labels = Vec::from_iter(labels.filter(|node| node.is(Kind::Label)).map(Node::name));
    let ending = block.steps().last().filter(|_| block.is(Kind::Option));
    let leaves = |node: Node<'_>| match node.kind() {
        Kind::Goto => !labels.contains(&node.name()),
        // The `break` of a loop itself ends it.
        Kind::Break => {
            let mut inside = node.ancestors().take_while(|outer| outer.id >= block.id);
            !inside.any(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
        }
        _ => false,
    };
    block.subtree().skip(1).filter(|node| Some(*node) != ending).any(leaves)
}
