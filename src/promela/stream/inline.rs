//! Inline definitions, and their expansion. Like Spin, this works on tokens, not on syntax.

use std::rc::Rc;

use super::{Expander, Meaning};
use crate::promela::{Call, CallId, Class, Lexeme, Origin, Symbol, sym};
use crate::source::{Diagnostic, Span};

pub struct Inline {
    pub name: Symbol,
    pub parameters: Vec<Symbol>,
    /// With its braces.
    pub body: Vec<Lexeme>,
    pub span: Span,
}

/// The length of the bracketed run that `lexemes` start with.
fn bracketed(lexemes: &[Lexeme], open: Symbol, close: Symbol) -> Option<usize> {
    let mut depth = 0;
    lexemes.first().filter(|first| first.symbol == open)?;
    let last = lexemes.iter().position(|lexeme| {
        depth += i32::from(lexeme.symbol == open) - i32::from(lexeme.symbol == close);
        depth == 0
    });
    last.map(|last| last + 1)
}

fn split_arguments(list: &[Lexeme]) -> Vec<Vec<Lexeme>> {
    let mut depth = 0;
    let parts = list.split(|lexeme| {
        depth += i32::from(matches!(lexeme.symbol, sym::OPEN_PAREN | sym::OPEN_BRACKET));
        depth -= i32::from(matches!(lexeme.symbol, sym::CLOSE_PAREN | sym::CLOSE_BRACKET));
        depth == 0 && lexeme.symbol == sym::COMMA
    });
    parts.filter(|_| !list.is_empty()).map(<[Lexeme]>::to_vec).collect()
}

/// One call that is being expanded.
struct Instance<'a> {
    inline: &'a Inline,
    call: CallId,
    span: Span,
    site: Span,
    arguments: &'a [Vec<Lexeme>],
    /// What `return` stands for: the `x =` in front of the call.
    result: &'a [Lexeme],
}

impl Expander<'_> {
    /// Reads the definition that `lexemes` start with, and gives what follows it.
    pub(super) fn define<'l>(&mut self, lexemes: &'l [Lexeme]) -> Result<&'l [Lexeme], Diagnostic> {
        let keyword = lexemes[0];
        let malformed = || {
            Diagnostic::error("expected `inline NAME(PARAMETERS) { … }`").at(self.span(&keyword))
        };
        let name =
            *lexemes.get(1).filter(|name| name.class == Class::Name).ok_or_else(malformed)?;
        let head = 2 + bracketed(&lexemes[2..], sym::OPEN_PAREN, sym::CLOSE_PAREN)
            .ok_or_else(malformed)?;
        let parameters =
            split_arguments(&lexemes[3..head - 1]).into_iter().map(|part| match part[..] {
                [only] if only.class == Class::Name => Ok(only.symbol),
                _ => Err(malformed()),
            });
        let parameters = parameters.collect::<Result<_, _>>()?;
        let open = lexemes
            .get(head)
            .filter(|open| open.symbol == sym::OPEN_BRACE)
            .ok_or_else(malformed)?;
        let end = head
            + bracketed(&lexemes[head..], sym::OPEN_BRACE, sym::CLOSE_BRACE)
                .ok_or_else(|| Diagnostic::error("this `{` is never closed").at(self.span(open)))?;
        let span = self.span(&name);
        if let Some(Meaning::Inline(earlier)) = self.out.vocabulary.get(name.symbol, u32::MAX) {
            let name = self.store.symbols.text(name.symbol);
            return Err(Diagnostic::error(format!("inline `{name}` is defined twice"))
                .at(span)
                .label(earlier.span, "first defined here"));
        }
        let site = keyword.site.to(lexemes[end - 1].site);
        let inline =
            Inline { name: name.symbol, parameters, body: lexemes[head..end].to_vec(), span };
        self.learn(name.symbol, site.end, Meaning::Inline(Rc::new(inline)));
        self.push(Lexeme {
            class: Class::Definition,
            symbol: name.symbol,
            site,
            own: site,
            ..keyword
        })?;
        Ok(&lexemes[end..])
    }

    /// Expands the call that `lexemes` start with, and gives what follows it.
    pub(super) fn call<'l>(
        &mut self,
        inline: &Inline,
        lexemes: &'l [Lexeme],
    ) -> Result<&'l [Lexeme], Diagnostic> {
        let store = self.store;
        let wrong = |what: String| {
            Diagnostic::error(format!("inline `{}` {what}", store.symbols.text(inline.name)))
                .at(store.origins.spelling(lexemes[0].origin))
                .label(inline.span, "defined here")
        };
        let length = bracketed(&lexemes[1..], sym::OPEN_PAREN, sym::CLOSE_PAREN);
        let close = length.ok_or_else(|| wrong("has no `)` to end its arguments".into()))?;
        let arguments = split_arguments(&lexemes[2..close]);
        let given = arguments.iter().filter(|argument| !argument.is_empty()).count();
        if (given, arguments.len()) != (inline.parameters.len(), inline.parameters.len()) {
            return Err(wrong(format!(
                "takes {} argument(s), not {given}",
                inline.parameters.len()
            )));
        }
        if self.calls.iter().any(|(name, _)| *name == inline.name) {
            return Err(wrong("calls itself, so it expands without end".into()));
        }
        let result = self.take_result();
        let first = *result.first().unwrap_or(&lexemes[0]);
        let last = lexemes[close];
        let call =
            Call { name: inline.name, is_inline: true, first: first.origin, last: last.origin };
        let instance = Instance {
            inline,
            call: store.origins.add_call(call),
            span: store.origins.span(first.origin, last.origin),
            site: first.site.to(last.site),
            arguments: &arguments,
            result: &result,
        };
        let mut body = self.instantiate(&instance)?;
        let own = first.own.to(last.own);
        // Positions in the flat text of another text would mean nothing here.
        if self.out.vocabulary.get(inline.name, u32::MAX).is_none() {
            body.iter_mut().for_each(|lexeme| lexeme.own = own);
        }
        self.push(Lexeme {
            class: Class::Call,
            symbol: inline.name,
            site: instance.site,
            own,
            ..first
        })?;
        self.calls.push((inline.name, instance.span));
        self.out.arguments.insert(self.out.lexemes.len() as u32 - 1, arguments);
        self.read(&body)?;
        self.calls.pop();
        Ok(&lexemes[close + 1..])
    }

    /// Takes back the `x =` of `x = f()`.
    fn take_result(&mut self) -> Vec<Lexeme> {
        let written = &mut self.out.lexemes;
        if written.last().is_none_or(|last| last.symbol != sym::EQUALS) {
            return Vec::new();
        }
        let mut depth = 0;
        let target = written.iter().rev().skip(1).take_while(|lexeme| {
            depth += i32::from(lexeme.symbol == sym::CLOSE_BRACKET);
            let is_part = depth > 0 || lexeme.class == Class::Name || lexeme.symbol == sym::DOT;
            depth -= i32::from(lexeme.symbol == sym::OPEN_BRACKET);
            is_part && !matches!(lexeme.symbol, sym::OPEN_BRACE | sym::CLOSE_BRACE)
        });
        let start = written.len() - 1 - target.count();
        written.split_off(start)
    }

    fn instantiate(&mut self, instance: &Instance<'_>) -> Result<Vec<Lexeme>, Diagnostic> {
        let origins = &self.store.origins;
        let call = instance.call;
        let mut body: Vec<Lexeme> = Vec::with_capacity(instance.inline.body.len());
        for written in &instance.inline.body {
            let start = body.len();
            let formal = Lexeme { site: instance.site, after_marker: false, ..*written };
            match self.actual(instance, written)? {
                None => body.push(Lexeme {
                    origin: origins.add(Origin::Body { call, inner: written.origin }),
                    ..formal
                }),
                Some(actuals) => {
                    body.extend(actuals.iter().enumerate().map(|(index, actual)| Lexeme {
                        class: actual.class,
                        symbol: actual.symbol,
                        origin: origins.add(Origin::Argument {
                            call,
                            formal: written.origin,
                            actual: actual.origin,
                        }),
                        spaced: if index == 0 { written.spaced } else { actual.spaced },
                        starts_line: index == 0 && written.starts_line,
                        ..formal
                    }))
                }
            }
            shield_select(&mut body);
            let added = &body[start..];
            let bytes =
                added.iter().map(|lexeme| self.store.symbols.bytes(lexeme.symbol).len()).sum();
            self.budget.spend(added.len(), bytes).map_err(|limit| {
                Diagnostic::error(format!("inline expansion passes the limit of {limit}"))
                    .at(self.calls.first().map_or(instance.span, |(_, outermost)| *outermost))
            })?;
        }
        Ok(body)
    }

    /// What stands for `written` in this call, if it is a parameter or `return`.
    fn actual(
        &self,
        instance: &Instance<'_>,
        written: &Lexeme,
    ) -> Result<Option<Vec<Lexeme>>, Diagnostic> {
        if written.symbol == sym::RETURN && !instance.result.is_empty() {
            return Ok(Some(instance.result.to_vec()));
        }
        let argument = |lexeme: &Lexeme| {
            let index =
                instance.inline.parameters.iter().position(|&name| name == lexeme.symbol)?;
            let argument = &instance.arguments[index];
            let is_itself = matches!(argument[..], [only] if only.symbol == lexeme.symbol);
            let is_constant = matches!(self.meaning(lexeme.symbol), Some(Meaning::Mtype));
            (lexeme.class == Class::Name && !is_itself && !is_constant).then_some(argument)
        };
        // Spin looks at an argument's last token again, and replaces it if it names a parameter.
        let mut actuals = vec![*written];
        for round in 0..=instance.inline.parameters.len() {
            let Some(replacement) = actuals.last().and_then(argument) else {
                return Ok((round > 0).then_some(actuals));
            };
            actuals.pop();
            actuals.extend(replacement);
        }
        let name = self.store.symbols.text(written.symbol);
        Err(Diagnostic::error(format!(
            "the argument for `{name}` ends in a parameter's name, so it expands without end"
        ))
        .at(instance.span)
        .note("put the argument in parentheses"))
    }
}

/// Outside inlines, Spin turns `select (x : 1 .. 3)` into an `if`, which has fewer states than the
/// loop that it uses inside them. Parentheses keep the loop if the call is written out.
fn shield_select(body: &mut Vec<Lexeme>) {
    let [.., select, _, _, colon, low, dots] = body[..] else { return };
    if (select.symbol, colon.symbol, dots.symbol) == (sym::SELECT, sym::COLON, sym::DOTS) {
        let mark = |symbol, spaced| Lexeme { class: Class::Punctuation, symbol, spaced, ..low };
        body.truncate(body.len() - 2);
        body.extend([
            mark(sym::OPEN_PAREN, true),
            Lexeme { spaced: false, ..low },
            mark(sym::CLOSE_PAREN, false),
            dots,
        ]);
    }
}
