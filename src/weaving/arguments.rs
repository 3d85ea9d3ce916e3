//! The values of `$args` and `$arg(n)`.

use super::conditions::operand;
use super::variables::{JoinPoint, Value};
use crate::aspect::Role;
use crate::promela::{Kind, Lexeme, MacroArgument, Meaning, Node, Symbol, is_valid, write_lexemes};

fn spelt(call: Node<'_>, lexemes: &[Lexeme]) -> String {
    let mut text = Vec::new();
    write_lexemes(&call.code.store, lexemes, false, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn inline_arguments(call: Node<'_>) -> Option<&Vec<Vec<Lexeme>>> {
    call.code.stream.arguments.get(&call.range().start).filter(|_| call.is(Kind::Call))
}

/// What the inline around `point` has for its parameter of this name.
fn inline_argument(point: Node<'_>, name: Symbol) -> Option<String> {
    let call = point.ancestors().find(|outer| outer.is(Kind::Call))?;
    let Meaning::Inline(inline) = call.code.stream.vocabulary.get(call.name()?, u32::MAX)? else {
        return None;
    };
    let index = inline.parameters.iter().position(|parameter| *parameter == name)?;
    Some(spelt(call, inline_arguments(call)?.get(index)?))
}

fn macro_argument(call: Node<'_>, argument: &MacroArgument) -> String {
    let mut text = String::new();
    for &(symbol, has_blank) in &argument.tokens {
        if has_blank {
            text.push(' ');
        }
        match inline_argument(call, symbol) {
            Some(actual) => text += &actual,
            None => text += &call.code.store.symbols.text(symbol),
        }
    }
    text
}

impl JoinPoint<'_, '_> {
    pub(super) fn arguments(&self, role: Role) -> Value<Vec<String>> {
        let point = self.point;
        let is_closed = |text: &str| is_valid(text, 1, |kind| kind > Kind::Unary);
        if let Some(arguments) = point.macro_arguments() {
            // An argument of a macro can also be a statement, a type or a label.
            let text = |argument| {
                let text = macro_argument(point, argument);
                let is_open = || !is_closed(&text) && is_valid(&text, 1, |_| true);
                if role == Role::Operand && is_open() { format!("({text})") } else { text }
            };
            return Ok(arguments.iter().map(text).collect());
        }
        if let Some(arguments) = inline_arguments(point) {
            let text = |argument: &Vec<_>| {
                let text = spelt(point, argument);
                let is_open = || argument.len() > 1 && !is_closed(&text);
                if role == Role::Operand && is_open() { format!("({text})") } else { text }
            };
            return Ok(arguments.iter().map(text).collect());
        }
        let run = self
            .query
            .focus(point, |kind| kind == Kind::Run)
            .or_else(|| point.parts(Kind::Run).next());
        let list: Vec<_> = match (self.operation(), run) {
            (Ok(operation), _) => operation.operands().skip(1).collect(),
            (_, Some(run)) => run.operands().collect(),
            _ => {
                return Err(
                    "it is not a channel operation, a `run`, or a call of an inline or a macro",
                );
            }
        };
        let text = |argument: Node<'_>| match role {
            Role::Message | Role::Quoted | Role::Prose => argument.text(),
            _ if argument.is(Kind::Eval) => operand(argument.subject().unwrap_or(argument)),
            _ => operand(argument),
        };
        Ok(list.into_iter().map(text).collect())
    }

    /// Whether some argument of a macro call still has its macros, as the body had no use for its value.
    pub(super) fn has_unexpanded_argument(&self) -> bool {
        self.point.macro_arguments().into_iter().flatten().any(|argument| !argument.is_expanded)
    }
}
