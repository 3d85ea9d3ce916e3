//! The parser of aspect files. It reads bytes, so comments may be in any encoding.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::multispace1;
use nom::combinator::{cut, eof, not, opt, recognize, value, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{many0, many0_count};
use nom::sequence::{preceded, terminated};
use nom::{Err, IResult, Offset, Parser};

use super::syntax::{Expression, Form, Item, Operator, Timing};
use crate::source::{Diagnostic, Diagnostics, Sources, Span, limits};

const ITEM_WORDS: [&str; 3] = ["before", "after", "around"];
const MOST_ERRORS: usize = 20;

type Input<'a> = &'a [u8];
type Outcome<'a, T> = IResult<Input<'a>, T, Problem<'a>>;

struct Problem<'a> {
    at: Input<'a>,
    cause: Cause,
}

enum Cause {
    Unexpected,
    Expected(&'static str),
    Unclosed(&'static str, &'static str),
    TooDeep,
}

impl<'a> ParseError<Input<'a>> for Problem<'a> {
    fn from_error_kind(at: Input<'a>, _: ErrorKind) -> Self {
        Self { at, cause: Cause::Unexpected }
    }

    fn append(_: Input<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }
}

fn fail<T>(at: Input<'_>, cause: Cause) -> Outcome<'_, T> {
    Err(Err::Failure(Problem { at, cause }))
}

fn block_comment(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    let (rest, _) = tag("/*")(input)?;
    terminated(take_until("*/"), tag("*/"))
        .parse(rest)
        .or_else(|_: Err<Problem<'_>>| fail(input, Cause::Unclosed("/*", "*/")))
}

fn line_comment(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    preceded(tag("//"), take_till(|byte| byte == b'\n' || byte == b'\r')).parse(input)
}

fn blanks(input: Input<'_>) -> Outcome<'_, usize> {
    many0_count(alt((multispace1, tag("\x0c"), line_comment, block_comment))).parse(input)
}

fn word(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    preceded(blanks, take_while1(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'))
        .parse(input)
}

fn keyword<'a>(
    text: &'static str,
) -> impl Parser<Input<'a>, Output = Input<'a>, Error = Problem<'a>> {
    verify(word, move |found: Input<'_>| found == text.as_bytes())
}

fn mark<'a>(text: &'static str) -> impl Parser<Input<'a>, Output = Input<'a>, Error = Problem<'a>> {
    preceded(blanks, tag(text))
}

/// Commits to `parser`: if it does not apply, the text is wrong, and `what` was expected.
fn expect<'a, T>(
    what: &'static str,
    mut parser: impl Parser<Input<'a>, Output = T, Error = Problem<'a>>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, T> {
    move |input| match parser.parse(input) {
        Err(Err::Error(_)) => fail(blanks(input)?.0, Cause::Expected(what)),
        outcome => outcome,
    }
}

/// The text between two `delimiter`s on one line. A backslash keeps a delimiter from ending it.
fn delimited<'a>(delimiter: &'static str) -> impl Fn(Input<'a>) -> Outcome<'a, Input<'a>> {
    move |input| {
        let (inside, _) = tag(delimiter)(input)?;
        let mut end = 0;
        loop {
            match inside.get(end) {
                None | Some(b'\n' | b'\r') => {
                    return fail(input, Cause::Unclosed(delimiter, delimiter));
                }
                Some(byte) if delimiter.as_bytes() == [*byte] => {
                    return Ok((&inside[end + 1..], &inside[..end]));
                }
                Some(byte) => end += if *byte == b'\\' { 2 } else { 1 },
            }
        }
    }
}

/// Only a delimiter is unescaped. Other backslashes are for the regular expression or for Promela.
fn unescape(text: Input<'_>, delimiter: char) -> String {
    String::from_utf8_lossy(text).replace(&format!("\\{delimiter}"), &delimiter.to_string())
}

/// Promela code. A `#}` in one of its strings or comments does not end it.
fn code(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    let (opening, _) = blanks(input)?;
    let (start, _) = tag("{#")(opening)?;
    let mut rest = start;
    while !rest.starts_with(b"#}") {
        if rest.is_empty() || rest.starts_with(b"{#") {
            return fail(opening, Cause::Unclosed("{#", "#}"));
        }
        // An unclosed quote is left for the Promela parser to explain.
        let quoted = |quote| delimited(quote)(rest).ok().map(|(after, _)| after);
        let (after_comment, comment) = opt(alt((line_comment, block_comment))).parse(rest)?;
        rest = comment
            .map(|_| after_comment)
            .or_else(|| quoted("\""))
            .or_else(|| quoted("'"))
            .unwrap_or(&rest[1..]);
    }
    Ok((&rest[2..], &start[..start.offset(rest)]))
}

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

    fn item(self, input: Input<'a>) -> Outcome<'a, Item> {
        let timing = alt((
            value(Timing::Before, keyword("before")),
            value(Timing::After, keyword("after")),
            value(Timing::Around, keyword("around")),
        ));
        let (rest, modifier) = opt(keyword("atomic")).parse(input)?;
        let (rest, timing) = expect("`before`, `after` or `around`", timing)(rest)?;
        let (rest, _) = expect("`:`", mark(":"))(rest)?;
        let (rest, pointcut) = self.pointcut(rest, 0)?;
        let head = self.between(input, rest);
        let (rest, code) = expect("`&&`, `||`, `contains` or `{#`", code)(rest)?;
        Ok((
            rest,
            Item { timing, is_atomic: modifier.is_some(), head, pointcut, code: self.span(code) },
        ))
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
        let call = (word, expect("`(`", mark("(")), arguments, expect("`,` or `)`", mark(")")));
        let (rest, form) = alt((
            preceded(blanks, delimited("\"")).map(|text| Form::Text(unescape(text, '"'))),
            preceded(blanks, delimited("/")).map(|text| Form::Regex(unescape(text, '/'))),
            call.map(|(name, _, arguments, _)| Form::Call {
                name: String::from_utf8_lossy(name).into(),
                arguments,
            }),
        ))
        .parse(input)?;
        Ok((rest, Expression { span: self.between(input, rest), form }))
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
                Diagnostic::error(format!("expected {what}, found {found}")).at(span).suggest(
                    &String::from_utf8_lossy(token),
                    what.split('`').skip(1).step_by(2).filter(|word| word.len() > 2),
                )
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
        ITEM_WORDS
            .iter()
            .any(|word| line.starts_with(word.as_bytes()) && keyword(word).parse(line).is_ok())
    };
    lines.into_iter().find(starts_item)
}

pub fn items(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Vec<Item> {
    let text = Text { bytes: sources.text(span), start: span.start };
    let (mut rest, mut items, mut errors) = (text.bytes, Vec::new(), 0);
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
    let timing =
        verify(word, |found: Input<'_>| ITEM_WORDS.iter().any(|known| known.as_bytes() == found));
    (timing, mark(":")).parse(text).is_ok()
}
