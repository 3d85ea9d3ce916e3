//! How a test passes each argument of an inline, which itself takes them all as text.

use std::ops::Range;

use super::{ValueNames, value_names};
use crate::promela::{Class, Kind, Lexeme, Node, Symbol, sym, write_lexemes};
use crate::semantics::{Model, Mtype, Place};
use crate::source::Diagnostic;

/// An argument that is passed by its name: the text around its indices, and their expressions.
type Name = (Vec<String>, Vec<String>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Argument {
    Value(ValueNames),
    Name(Name),
}

/// From the loosest to the tightest.
const OPERATORS: [&[Symbol]; 10] = [
    &[sym::OR],
    &[sym::AND],
    &[sym::BAR],
    &[sym::CARET],
    &[sym::AMPERSAND],
    &[sym::SAME, sym::DIFFERENT],
    &[sym::LESS, sym::AT_MOST, sym::GREATER, sym::AT_LEAST],
    &[sym::SHIFT_LEFT, sym::SHIFT_RIGHT],
    &[sym::PLUS, sym::MINUS],
    &[sym::STAR, sym::SLASH, sym::PERCENT],
];

fn written<'a>(call: Node<'a>) -> impl Iterator<Item = &'a Vec<Lexeme>> {
    call.code.stream.arguments.get(&call.range().start).into_iter().flatten()
}

/// The lexemes of each copy of an argument in the body of its call.
fn copies(call: Node<'_>, argument: &[Lexeme]) -> Vec<Range<u32>> {
    let origins = &call.code.store.origins;
    let is_copy = |(own, written): (&Lexeme, &Lexeme)| {
        origins.is_inline_argument(own.origin)
            && origins.spelling(own.origin) == origins.spelling(written.origin)
    };
    let windows = call.lexemes().windows(argument.len().max(1)).zip(call.range().start..);
    let copies = windows
        .filter(|(words, _)| !argument.is_empty() && words.iter().zip(argument).all(is_copy));
    copies.map(|(words, start)| start..start + words.len() as u32).collect()
}

fn node_at<'a>(call: Node<'a>, copy: &Range<u32>) -> Option<Node<'a>> {
    call.subtree().find(|node| node.kind().is_expression() && node.range() == *copy)
}

/// An array, a structure and a channel have no one value, and what the call assigns to is its result.
fn by_name(model: &Model, call: Node<'_>, argument: &[Lexeme]) -> Option<Name> {
    let names = model.names();
    let store = &model.code.store;
    let mut decl = names.variable(argument.first()?.symbol, call, call.range().start)?;
    let mut texts = vec![decl.name_text()];
    let mut indices = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    let mut is_indexed = false;
    for (place, pair) in (1..).zip(argument.windows(2)) {
        match (depth, pair[0].symbol, pair[1].symbol) {
            (0, _, sym::OPEN_BRACKET) => (depth, start, is_indexed) = (1, place + 1, true),
            (1, _, sym::CLOSE_BRACKET) => {
                let mut index = Vec::new();
                write_lexemes(store, &argument[start..place], false, &mut index);
                indices.push(String::from_utf8_lossy(&index).into_owned());
                texts.push(String::new());
                depth = 0;
            }
            (_, _, sym::OPEN_BRACKET) => depth += 1,
            (_, _, sym::CLOSE_BRACKET) => depth -= 1,
            (0, sym::DOT, field) => {
                (decl, is_indexed) = (names.member(names.structure(decl)?, field)?, false);
                *texts.last_mut()? += &format!(".{}", decl.name_text());
            }
            (0, _, other) if other != sym::DOT => return None,
            _ => {}
        }
    }
    let is_it = |target: Node<'_>| {
        store.origins.spelling(target.lexemes()[0].origin)
            == store.origins.spelling(argument[0].origin)
    };
    let is_whole =
        decl.child(Kind::Size).is_some() && !is_indexed || names.structure(decl).is_some();
    let is_result = call.subtree().flat_map(Node::writes).any(is_it);
    (is_whole || is_result || decl.declared_type()?.keyword() == sym::CHAN)
        .then_some((texts, indices))
}

/// A number has the `mtype` of what the inline stores it in, compares it with, or sends it as.
fn mtype_of(model: &Model, call: Node<'_>, argument: &[Lexeme]) -> Option<Mtype> {
    let of_use = |own: Node<'_>| {
        let outer = std::iter::successors(own.parent(), |outer| outer.parent())
            .find(|outer| !outer.is(Kind::Parentheses))?;
        match outer.kind() {
            Kind::Assign => model.mtype_of(outer.subject()?),
            Kind::Binary if matches!(outer.operator(), sym::SAME | sym::DIFFERENT) => {
                outer.operands().find_map(|operand| model.mtype_of(operand))
            }
            Kind::Send => {
                let channel = model.names().resolve(outer.subject()?)?;
                let place =
                    outer.operands().skip(1).position(|field| field.ids().contains(&own.id.0))?;
                model.message_mtypes(channel, outer.operands().count() - 1)?[place]
            }
            _ => None,
        }
    };
    let uses = Vec::from_iter(copies(call, argument).iter().filter_map(|copy| node_at(call, copy)));
    uses.iter().find_map(|own| model.mtype_of(*own)).or_else(|| uses.into_iter().find_map(of_use))
}

pub fn arguments(model: &Model, call: Node<'_>, names_mtypes: bool) -> Vec<Argument> {
    let argument = |words: &Vec<Lexeme>| match by_name(model, call, words) {
        Some(name) => Argument::Name(name),
        None => Argument::Value(value_names(
            model,
            mtype_of(model, call, words).filter(|_| names_mtypes),
        )),
    };
    written(call).map(argument).collect()
}

fn strength(operator: Symbol) -> Option<usize> {
    OPERATORS.iter().position(|alike| alike.contains(&operator))
}

fn ends_operand(lexeme: &Lexeme) -> bool {
    matches!(lexeme.class, Class::Name | Class::Constant)
        || matches!(lexeme.symbol, sym::CLOSE_PAREN | sym::CLOSE_BRACKET | sym::TRUE | sym::FALSE)
}

/// Those between two operands, and outside all brackets.
fn outer_operators(argument: &[Lexeme]) -> Vec<Symbol> {
    let mut depth = 0;
    let mut found = Vec::new();
    for [before, next] in argument.array_windows() {
        depth += i32::from(matches!(before.symbol, sym::OPEN_PAREN | sym::OPEN_BRACKET));
        depth -= i32::from(matches!(before.symbol, sym::CLOSE_PAREN | sym::CLOSE_BRACKET));
        if depth == 0 && ends_operand(before) && strength(next.symbol).is_some() {
            found.push(next.symbol);
        }
    }
    found
}

/// Whether an operator beside this copy takes a part of it, as the `*` does in `k + 1 * 2`.
fn is_torn(call: Node<'_>, copy: &Range<u32>) -> bool {
    let code = call.code;
    let own = outer_operators(code.lexemes(copy.clone()));
    let Some(loosest) = own.iter().copied().filter_map(strength).min() else { return false };
    let [before, after] = [copy.start - 1, copy.end].map(|index| code.lexeme(index).symbol);
    let follows_operand = ends_operand(code.lexeme(copy.start - 2));
    let is_prefix = matches!(before, sym::BANG | sym::MINUS | sym::TILDE) && !follows_operand;
    // `a + (b - c)` is `a + b - c`, but `a - (b - c)` and `a * (b / c)` need their brackets.
    let is_associative = match before {
        sym::PLUS | sym::OR | sym::AND | sym::BAR | sym::CARET | sym::AMPERSAND => true,
        sym::STAR => own.iter().all(|operator| *operator == sym::STAR),
        _ => false,
    };
    let from_left =
        strength(before).is_some_and(|left| left > loosest || (left == loosest && !is_associative));
    is_prefix || from_left || strength(after).is_some_and(|right| right > loosest)
}

/// Whether `write` can be taken before the lexeme at `index` is read, in one call.
fn can_precede(call: Node<'_>, write: Node<'_>, index: u32) -> bool {
    let around = write
        .ancestors()
        .take_while(|outer| *outer != call)
        .filter(|outer| outer.range().contains(&index));
    let mut around = around.peekable();
    let is_other_option = around.peek().is_some_and(|common| common.is(Kind::If));
    around.any(|outer| matches!(outer.kind(), Kind::Do | Kind::For))
        || (write.range().end <= index && !is_other_option)
}

/// A statement that changes what this copy reads, after the call has begun.
fn earlier_write<'a>(call: Node<'a>, copy: &Range<u32>) -> Option<Node<'a>> {
    let read = Vec::from_iter(
        call.references().filter(|own| copy.contains(&own.range().start)).map(Place::of),
    );
    let changes =
        |target: &Node<'_>| read.iter().any(|place| place.may_overlap(&Place::of(*target)));
    call.subtree()
        .find(|step| step.writes().iter().any(changes) && can_precede(call, *step, copy.start))
}

/// A warning for each argument whose text gives the inline another value than a function would get.
pub fn doubts(model: &Model, call: Node<'_>) -> Vec<Diagnostic> {
    let code = &model.code;
    let mut warnings = Vec::new();
    for argument in written(call).filter(|argument| by_name(model, call, argument).is_none()) {
        let mut text = Vec::new();
        write_lexemes(&code.store, argument, false, &mut text);
        let text = String::from_utf8_lossy(&text);
        let message =
            format!("`{}` takes `{text}` as text, so a function may differ", call.name_text());
        let warning = Diagnostic::warning(message).at(call.span());
        let copies = copies(call, argument);
        if let Some(copy) = copies.iter().find(|copy| is_torn(call, copy)) {
            let statement = call
                .subtree()
                .filter(|own| own.kind().is_step() && own.range().contains(&copy.start))
                .last();
            let result = statement.map(|own| code.text(own.range())).unwrap_or_default();
            warnings.push(
                warning.note(format!("it becomes `{result}`; put the argument in parentheses")),
            );
        } else if let Some(write) = copies.iter().find_map(|copy| earlier_write(call, copy)) {
            let warning = warning.label(write.span(), "this changes its value before it is used");
            warnings.push(warning.note("copy it into a variable of its own before the call"));
        }
    }
    warnings
}
