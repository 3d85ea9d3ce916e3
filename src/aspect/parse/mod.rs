//! The parser of aspect files. It reads bytes, so comments may be in any encoding.

mod item;
mod tokens;

use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::combinator::{cut, eof, not, opt, recognize, verify};
use nom::multi::many0;
use nom::sequence::{delimited as between, preceded, terminated};
use nom::{Err, Offset, Parser};

use super::syntax::{Expression, Form, Item, Operator};
use crate::source::{Diagnostic, Diagnostics, Sources, Span, limits};
pub use item::ITEM_WORDS;
use tokens::{
    Cause, Input, Outcome, Problem, blanks, code, delimited, expect, fail, keyword, mark, name,
    word,
};

const MOST_ERRORS: usize = 20;

/// Gives spans to what is parsed.
#[derive(Clone, Copy)]
struct Text<'a> {
    bytes: Input<'a>,
    start: u32,
}

impl<'a> Text<'a> {
    fn span(self, part: Input<'a>) -> Span {
        let start = self.start + self.bytes.offset(part) as u32;
        Span::new(start, start + part.len() as u32)
    }

    /// From the first token of `from` up to `rest`.
    fn between(self, from: Input<'a>, rest: Input<'a>) -> Span {
        let first = blanks(from).map_or(from, |(first, _)| first);
        self.span(&first[..first.len().saturating_sub(rest.len())])
    }

    fn pointcut(self, input: Input<'a>, depth: usize) -> Outcome<'a, Expression> {
        if depth > limits::NESTING {
            return fail(input, Cause::TooDeep);
        }
        let operand = |input| expect("a pointcut", |input| self.operand(input, depth))(input);
        let containment =
            |input| self.chain(input, Operator::Contains, keyword("contains"), operand);
        let intersection = |input| self.chain(input, Operator::And, mark("&&"), containment);
        self.chain(input, Operator::Or, mark("||"), intersection)
    }

    fn chain(
        self,
        input: Input<'a>,
        operator: Operator,
        sign: impl Parser<Input<'a>, Error = Problem<'a>>,
        operand: impl Fn(Input<'a>) -> Outcome<'a, Expression> + Copy,
    ) -> Outcome<'a, Expression> {
        let (rest, (first, mut operands)) =
            (operand, many0(preceded(sign, operand))).parse(input)?;
        if operands.is_empty() {
            return Ok((rest, first));
        }
        operands.insert(0, first);
        Ok((
            rest,
            Expression { span: self.between(input, rest), form: Form::Chain(operator, operands) },
        ))
    }

    fn operand(self, input: Input<'a>, depth: usize) -> Outcome<'a, Expression> {
        let inner = |input| self.pointcut(input, depth + 1);
        if let (rest, Some(_)) = opt(mark("(")).parse(input)? {
            return terminated(inner, expect("`)`", mark(")"))).parse(rest);
        }
        let arguments = |input| {
            let first = preceded(not(mark(")")), cut(inner));
            let (rest, all) = opt((first, many0(preceded(mark(","), inner)))).parse(input)?;
            Ok((
                rest,
                all.map(|(first, more)| std::iter::once(first).chain(more).collect())
                    .unwrap_or_default(),
            ))
        };
        let call = (name, mark("("), arguments, expect("`,` or `)`", mark(")")));
        let negation = |input| match mark("!").parse(input)? {
            (rest, _) if depth >= limits::NESTING => fail(rest, Cause::TooDeep),
            (rest, _) => expect("a pointcut", |input| self.operand(input, depth + 1))(rest),
        };
        let parameter = preceded(mark("$"), alt((name, between(tag("{"), name, tag("}")))));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (rest, form) = alt((
            preceded(blanks, delimited("\"")).map(|_| Form::Text),
            preceded(blanks, delimited("/")).map(|_| Form::Regex),
            negation.map(|inner| Form::Not(inner.into())),
            parameter.map(|name| Form::Parameter(text(name))),
            call.map(|(name, _, arguments, _)| Form::Call { name: text(name), arguments }),
            (opt(mark("-")), word).map(|_| Form::Bare),
        ))
        .parse(input)?;
        Ok((rest, Expression { span: self.between(input, rest), form }))
    }

    /// What a parameter can be set to.
    fn value(self, input: Input<'a>) -> Outcome<'a, Expression> {
        match opt(code).parse(input)? {
            (rest, Some(_)) => {
                Ok((rest, Expression { span: self.between(input, rest), form: Form::Code }))
            }
            _ => self.pointcut(input, 0),
        }
    }

    fn explain(self, error: Err<Problem<'a>>) -> Diagnostic {
        let Problem { at, cause } = match error {
            Err::Error(problem) | Err::Failure(problem) => problem,
            Err::Incomplete(_) => Problem { at: self.bytes, cause: Cause::Unexpected },
        };
        let character = at.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let one_character = &at[..character.map_or(at.len().min(1), char::len_utf8)];
        let token = recognize(alt((word, tag("{#"), tag("#}"))))
            .parse(at)
            .map_or(one_character, |(_, token)| token);
        let found = match token {
            [] => "the end".to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(token)),
        };
        let span = self.span(if token.is_empty() {
            &self.bytes[self.bytes.trim_ascii_end().len()..][..0]
        } else {
            token
        });
        match cause {
            Cause::Unexpected => Diagnostic::error(format!("did not expect {found}")).at(span),
            Cause::Expected(what) => {
                let named = what.split('`').skip(1).step_by(2).filter(|word| word.len() > 2);
                let items = if what == item::AN_ITEM { &ITEM_WORDS[..] } else { &[] };
                Diagnostic::error(format!("expected {what}, found {found}"))
                    .at(span)
                    .suggest(&String::from_utf8_lossy(token), named.chain(items.iter().copied()))
            }
            Cause::Unclosed(open, close) => {
                Diagnostic::error(format!("this `{open}` is never closed"))
                    .label(self.span(&at[..open.len()]), format!("no `{close}` ends it"))
            }
            Cause::TooDeep => limits::too_deep(span),
        }
    }
}

/// The next line after `input` that starts an item, where parsing can go on after an error.
fn next_item(input: Input<'_>) -> Option<Input<'_>> {
    let lines = memchr::memchr2_iter(b'\n', b'\r', input).map(|end| &input[end + 1..]);
    let starts_item = |line: &Input<'_>| {
        let line = &line[line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..];
        line.first().is_some_and(u8::is_ascii_alphabetic) && item::starts_here(line)
    };
    lines.into_iter().find(starts_item)
}

pub fn items(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Vec<Item> {
    let text = Text { bytes: sources.text(span), start: span.start };
    let mut rest = text.bytes;
    let mut items = Vec::new();
    let mut errors = 0;
    while errors < MOST_ERRORS && preceded(blanks, eof).parse(rest).is_err() {
        match text.item(rest) {
            Ok((after, item)) => {
                items.push(item);
                rest = after;
            }
            Err(error) => {
                let resume = match &error {
                    Err::Error(problem) | Err::Failure(problem) => next_item(problem.at),
                    Err::Incomplete(_) => None,
                };
                diagnostics.push(text.explain(error));
                (rest, errors) = (resume.unwrap_or_default(), errors + 1);
            }
        }
    }
    items
}

pub fn lone_pointcut(sources: &Sources, span: Span) -> Result<Expression, Diagnostic> {
    let text = Text { bytes: sources.text(span), start: span.start };
    let end = expect("`&&`, `||` or `contains`", preceded(blanks, eof));
    let outcome = terminated(|input| text.pointcut(input, 0), end).parse(text.bytes);
    outcome.map(|(_, pointcut)| pointcut).map_err(|error| text.explain(error))
}

/// Whether `text` starts as an aspect does, and as no model can.
pub fn looks_like_one(text: &[u8]) -> bool {
    let is_timing = |found: Input<'_>| matches!(found, b"before" | b"after" | b"around");
    (verify(word, is_timing), mark(":")).parse(text).is_ok()
}
