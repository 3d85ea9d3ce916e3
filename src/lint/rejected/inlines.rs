//! The arguments of an inline. Spin parses each as an expression, before it puts its text in.

use memchr::memmem;

use super::names::Defined;
use crate::lint::{Finding, Rule, error, warning};
use crate::promela::{Class, Kind, Lexeme, Meaning, Node, Symbol, sym};
use crate::semantics::{Model, PREDEFINED_VARIABLES};

/// Spin 6.5.2 takes no deeper calls.
const DEEPEST: usize = 16;

pub fn call<'a>(model: &'a Model, call: Node<'a>, defined: &Defined<'a>) -> Option<Finding<'a>> {
    let code = call.code;
    let Some(Meaning::Inline(inline)) = code.stream.vocabulary.get(call.keyword(), u32::MAX) else {
        return None;
    };
    let arguments = code.stream.arguments.get(&call.range().start)?;
    let is_used = |parameter: Symbol| inline.body.iter().any(|lexeme| lexeme.symbol == parameter);
    let mut newer = None;
    for (argument, &parameter) in arguments.iter().zip(&inline.parameters) {
        let text = spelt(call, argument);
        if !is_expression(argument) {
            return Some(
                error(call, format!("the argument `{text}` is no expression"))
                    .note("a macro takes any text"),
            );
        }
        if let Some(name) = undeclared(model, call, argument, defined) {
            return Some(error(
                call,
                format!("`{}` in this argument is not declared", code.store.symbols.text(name)),
            ));
        }
        if let Some(clash) = clashing_parameter(call, argument, parameter, &inline.parameters)
            .filter(|_| is_used(parameter))
        {
            let message = format!(
                "Spin confuses the argument `{text}` with the parameter `{}`",
                code.store.symbols.text(clash)
            );
            return Some(error(call, message).note("rename the parameter"));
        }
        newer = newer.or_else(|| whole_array(model, call, argument));
    }
    let depth = call.ancestors().filter(|outer| outer.is(Kind::Call)).count();
    newer.or_else(|| {
        let message = format!("Spin 6.5.2 takes only {DEEPEST} calls of inlines inside each other");
        (depth == DEEPEST).then(|| warning(Rule::NewerSpin, call, message))
    })
}

/// An argument as Spin keeps it, without blanks.
fn spelt(call: Node<'_>, argument: &[Lexeme]) -> String {
    argument.iter().map(|lexeme| call.code.store.symbols.text(lexeme.symbol)).collect()
}

/// It looks only for what no expression has. The rest is parsed where the argument is put in.
fn is_expression(argument: &[Lexeme]) -> bool {
    let is_foreign = |lexeme: &Lexeme| match lexeme.class {
        Class::String => true,
        Class::Keyword => !matches!(
            lexeme.symbol,
            sym::TRUE
                | sym::FALSE
                | sym::SKIP
                | sym::TIMEOUT
                | sym::NP
                | sym::LEN
                | sym::EVAL
                | sym::RUN
                | sym::PRIORITY
                | sym::ENABLED
                | sym::PC_VALUE
                | sym::GET_PRIORITY
                | sym::C_EXPR
        ),
        _ => matches!(
            lexeme.symbol,
            sym::EQUALS | sym::INCREMENT | sym::DECREMENT | sym::SEMICOLON | sym::OPTION
        ),
    };
    let is_transfer = |pair: &[Lexeme]| match pair[1].symbol {
        sym::BANG | sym::SORTED_SEND => pair[0].can_end_statement(),
        next => pair[0].symbol == sym::QUESTION && next != sym::OPEN_BRACKET,
    };
    !argument.iter().any(is_foreign) && !argument.windows(2).any(is_transfer)
}

fn undeclared<'a>(
    model: &'a Model,
    call: Node<'a>,
    argument: &[Lexeme],
    defined: &Defined<'a>,
) -> Option<Symbol> {
    let mut previous = sym::NOTHING;
    let is_undeclared = |lexeme: &&Lexeme| {
        let is_member = matches!(
            std::mem::replace(&mut previous, lexeme.symbol),
            sym::DOT | sym::AT | sym::COLON | sym::RUN
        );
        let name = lexeme.symbol;
        lexeme.class == Class::Name
            && !is_member
            && model.names().variable(name, call, call.range().start).is_none()
            && !PREDEFINED_VARIABLES.contains(&name)
            && call.code.stream.vocabulary.get(name, u32::MAX).is_none()
            && defined.label_at(name, call).is_none()
    };
    argument.iter().find(is_undeclared).map(|lexeme| lexeme.symbol)
}

/// Spin refuses an argument that is another parameter's name. It also refuses one in which its own
/// parameter's name touches a `.`, even as a part of a longer name.
fn clashing_parameter(
    call: Node<'_>,
    argument: &[Lexeme],
    own: Symbol,
    all: &[Symbol],
) -> Option<Symbol> {
    if let [only] = argument {
        let is_number = call.code.stream.vocabulary.get(only.symbol, u32::MAX).is_some();
        return Some(only.symbol).filter(|name| *name != own && all.contains(name) && !is_number);
    }
    argument.iter().find(|lexeme| lexeme.symbol == sym::DOT)?;
    let (text, name) = (spelt(call, argument), call.code.store.symbols.text(own));
    let has = |part: String| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    (has(format!(".{name}")) || has(format!("{name}."))).then_some(own)
}

fn whole_array<'a>(model: &'a Model, call: Node<'a>, argument: &[Lexeme]) -> Option<Finding<'a>> {
    let last = argument.last().filter(|last| last.class == Class::Name)?;
    let names = model.names();
    let mut decl = names.variable(argument[0].symbol, call, call.range().start)?;
    let mut depth = 0;
    for pair in argument.windows(2) {
        match pair[0].symbol {
            sym::OPEN_BRACKET => depth += 1,
            sym::CLOSE_BRACKET => depth -= 1,
            sym::DOT if depth == 0 => {
                decl = names.member(names.structure(decl)?, pair[1].symbol)?
            }
            _ => {}
        }
    }
    decl.child(Kind::Size).filter(|_| decl.name() == Some(last.symbol))?;
    let message = format!(
        "Spin 6.5.2 does not pass the whole array `{}` to an inline",
        spelt(call, argument)
    );
    Some(
        warning(Rule::NewerSpin, call, message)
            .note("a macro can take it, or a structure with the array as its field"),
    )
}
