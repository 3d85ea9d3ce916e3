//! The words in which a statement is shown: those of the user, whole and on one line.

use std::ops::Range;

use super::Form;
use crate::promela::{Class, Code, Kind, Lexeme, Node, needs_blank, sym, tidy, write_lexemes};
use crate::semantics::{Model, counts_up};

pub const LEAVES_LOOP: &str = "(leaves the loop)";
const GUARDS_SHOWN: usize = 4;

/// Whether two neighbours come from one macro call, or from the argument for one parameter.
fn share_their_text(left: &Lexeme, right: &Lexeme) -> bool {
    left.own.start <= right.own.start && right.own.start < left.own.end
}

/// These lexemes with the arguments of an inline put in. A macro stays a call if they cover all of it.
pub fn written(code: &Code, range: Range<u32>) -> String {
    let all = &code.stream.lexemes;
    let mut text = Vec::with_capacity(8 * range.len());
    let mut words = Vec::new();
    let mut start = range.start as usize;
    for group in code.lexemes(range).chunk_by(share_their_text) {
        let end = start + group.len();
        let first = &group[0];
        let last = &group[group.len() - 1];
        let is_part = all[..start].last().is_some_and(|before| share_their_text(before, first))
            || all.get(end).is_some_and(|after| share_their_text(last, after));
        let has_argument =
            group.iter().any(|lexeme| code.store.origins.is_inline_argument(lexeme.origin));
        if is_part || has_argument || first.class == Class::Implied {
            write_lexemes(&code.store, group, false, &mut words);
        } else {
            words.extend_from_slice(&code.preprocessed.flat.bytes[first.own.to(last.own).range()]);
        }
        // The preprocessor puts a blank after each macro, which the user has not written.
        let touches = all[..start].last().is_some_and(|before| before.own.end == first.own.start);
        let is_spaced = (first.spaced || first.starts_line) && !touches;
        let ends = text.last().zip(words.first());
        let would_join =
            has_argument && ends.is_some_and(|(left, right)| needs_blank(*left, *right));
        if !text.is_empty() && (is_spaced || would_join) {
            text.push(b' ');
        }
        text.append(&mut words);
        start = end;
    }
    tidy(&text)
}

pub fn whole(node: Node<'_>) -> String {
    written(node.code, node.range())
}

/// What an assertion asserts, in one pair of parentheses.
pub fn condition(assertion: Node<'_>) -> String {
    let operand = assertion.subject().unwrap_or(assertion);
    let inner = operand.subject().filter(|_| operand.is(Kind::Parentheses));
    format!("({})", whole(inner.unwrap_or(operand)))
}

/// What stands between the braces of an `ltl`, without the assumptions that the weaver has put in front.
pub fn formula(ltl: Node<'_>) -> String {
    let Some(formula) = ltl.subject() else { return String::new() };
    let has_premise = ltl.code.store.origins.is_woven(formula.lexemes()[0].origin)
        && formula.is(Kind::Binary)
        && formula.operator() == sym::ARROW;
    let own = formula.operands().last().filter(|_| has_premise).and_then(Node::subject);
    whole(own.unwrap_or(formula))
}

/// A simple statement is shown whole, and any other by how it can start.
pub fn text(node: Node<'_>) -> String {
    let code = node.code;
    let keyword = || code.store.symbols.text(node.keyword());
    match node.kind() {
        Kind::Empty => labels(node),
        Kind::Declaration | Kind::Decl => declaration(node),
        Kind::If => format!("if {} fi", guards(node)),
        Kind::Do => format!("do {} od", guards(node)),
        Kind::For => format!("for {}", node.child(Kind::Range).map(whole).unwrap_or_default()),
        Kind::Atomic | Kind::DStep => format!("{} {{ {} }}", keyword(), beginning(node)),
        Kind::Call => tidy(&code.preprocessed.flat.bytes[node.lexemes()[0].own.range()]),
        Kind::Block | Kind::Unless => beginning(node),
        kind if kind.is_process() => {
            let heading = node.lexemes().iter().take_while(|word| word.symbol != sym::OPEN_BRACE);
            let start = node.range().start;
            written(code, start..start + heading.count() as u32)
        }
        _ => whole(node),
    }
}

fn labels(node: Node<'_>) -> String {
    Vec::from_iter(node.labels().map(|label| format!("{}:", label.name_text()))).join(" ")
}

/// One name of a declaration with its type. A `Declaration` stands for its first name.
fn declaration(node: Node<'_>) -> String {
    let all = node.parent().filter(|_| node.is(Kind::Decl)).unwrap_or(node);
    let Some(first) = all.child(Kind::Decl) else { return whole(node) };
    if node.process().is_none() || (node == all && first.next_sibling().is_none()) {
        return whole(node);
    }
    let own = if node == all { first } else { node };
    format!("{} {}", written(node.code, all.range().start..first.range().start), whole(own))
}

/// The first statement of a sequence. An inner choice is not spelt out, so the text stays short.
fn first_statement(holder: Node<'_>) -> String {
    let first = holder.openers().last().unwrap_or(holder);
    match first.kind() {
        Kind::If => "if … fi".into(),
        Kind::Do => "do … od".into(),
        _ if first == holder => String::new(),
        _ => text(first),
    }
}

fn beginning(holder: Node<'_>) -> String {
    let has_more = holder.openers().any(|outer| outer.steps().nth(1).is_some());
    format!("{}{}", first_statement(holder), if has_more { "; …" } else { "" })
}

fn guards(choice: Node<'_>) -> String {
    let mut shown = Vec::new();
    for option in choice.options() {
        if shown.len() == GUARDS_SHOWN {
            shown.push("…".to_owned());
            break;
        }
        shown.push(format!(":: {}", first_statement(option)));
    }
    shown.join(" ")
}

/// The steps that Spin makes of one statement, if they are not simply that statement.
pub fn parts(model: &Model, node: Node<'_>) -> Vec<(Form, String)> {
    match node.kind() {
        Kind::Goto | Kind::Break if node.labels().next().is_some() => {
            vec![(Form::Skip, labels(node))]
        }
        Kind::For => loop_parts(model, node).unwrap_or_default(),
        Kind::Select if counts_up(node) => loop_parts(model, node).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn loop_parts(model: &Model, node: Node<'_>) -> Option<Vec<(Form, String)>> {
    let range = node.child(Kind::Range)?;
    let operands = Vec::from_iter(range.operands());
    let variable = whole(*operands.first()?);
    let (low, high) = match operands[1..] {
        [channel] if model.walks_channel(node) => {
            let channel = whole(channel);
            return Some(vec![
                (Form::Condition, format!("({channel} has more)")),
                (Form::Receive, format!("{channel}?{variable}")),
                (Form::Send, format!("{channel}!{variable}")),
                (Form::Increment, "(ends the round)".into()),
                (Form::Else, format!("({channel} has no more)")),
                (Form::Jump, LEAVES_LOOP.into()),
            ]);
        }
        [array] => {
            let size = model.names().resolve(array)?.child(Kind::Size)?;
            ("0".to_owned(), (size.subject()?.constant_value()? - 1).to_string())
        }
        [low, high] => (whole(low), bound(high)),
        _ => return None,
    };
    let test = if node.is(Kind::For) { "<=" } else { "<" };
    Some(vec![
        (Form::Assignment, format!("{variable} = {low}")),
        (Form::Condition, format!("{variable} {test} {high}")),
        (Form::Increment, format!("{variable}++")),
        (Form::Else, format!("{variable} > {high}")),
        (Form::Jump, LEAVES_LOOP.into()),
    ])
}

/// The upper bound of a loop as the right side of a comparison.
fn bound(high: Node<'_>) -> String {
    let operator = high.code.store.symbols.bytes(high.operator());
    let is_arithmetic = matches!(operator, b"+" | b"-" | b"*" | b"/" | b"%");
    if high.is(Kind::Binary) && !is_arithmetic { format!("({})", whole(high)) } else { whole(high) }
}
