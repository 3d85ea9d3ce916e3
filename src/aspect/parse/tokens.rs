//! The words, strings and code blocks of an aspect file, and how parsing them can fail.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::{multispace1, space0};
use nom::combinator::{eof, opt, recognize, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{many0_count, separated_list1};
use nom::sequence::{preceded, terminated};
use nom::{Err, IResult, Offset, Parser};

pub type Input<'a> = &'a [u8];
pub type Outcome<'a, T> = IResult<Input<'a>, T, Problem<'a>>;

pub struct Problem<'a> {
    pub at: Input<'a>,
    pub cause: Cause,
}

pub enum Cause {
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

pub fn fail<T>(at: Input<'_>, cause: Cause) -> Outcome<'_, T> {
    Err(Err::Failure(Problem { at, cause }))
}

pub fn block_comment(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    let (rest, _) = tag("/*")(input)?;
    terminated(take_until("*/"), tag("*/"))
        .parse(rest)
        .or_else(|_: Err<Problem<'_>>| fail(input, Cause::Unclosed("/*", "*/")))
}

pub fn line_comment(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    preceded(tag("//"), take_till(|byte| byte == b'\n' || byte == b'\r')).parse(input)
}

pub fn blanks(input: Input<'_>) -> Outcome<'_, usize> {
    many0_count(alt((multispace1, tag("\x0c"), line_comment, block_comment))).parse(input)
}

pub fn word(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    preceded(blanks, take_while1(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_'))
        .parse(input)
}

/// Words joined by hyphens, as in `non-progress`.
pub fn hyphenated(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    let part = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || byte == b'_');
    preceded(blanks, recognize(separated_list1(tag("-"), part))).parse(input)
}

pub fn name(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    verify(word, |found: Input<'_>| !found[0].is_ascii_digit()).parse(input)
}

pub fn end_of_line(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    preceded(space0, alt((eof, tag("\n"), tag("\r"), tag("//"), tag("/*"), tag(";")))).parse(input)
}

/// What is left of the line, without blanks and comments at its ends.
pub fn rest_of_line(input: Input<'_>) -> Outcome<'_, Input<'_>> {
    let (start, _) = space0(input)?;
    let mut rest = start;
    let mut end = 0;
    while !matches!(rest, [] | [b'\n' | b'\r', ..] | [b'/', b'/', ..]) {
        if rest.starts_with(b"{#") {
            return fail(rest, Cause::Expected("the end of the line"));
        }
        if let (after, Some(_)) = opt(alt((block_comment, tag(" "), tag("\t")))).parse(rest)? {
            rest = after;
            continue;
        }
        rest = delimited("\"")(rest).map_or(&rest[1..], |(after, _)| after);
        end = start.offset(rest);
    }
    Ok((&start[end..], &start[..end]))
}

pub fn keyword<'a>(
    text: &'static str,
) -> impl Parser<Input<'a>, Output = Input<'a>, Error = Problem<'a>> {
    verify(hyphenated, move |found: Input<'_>| found == text.as_bytes())
}

pub fn mark<'a>(
    text: &'static str,
) -> impl Parser<Input<'a>, Output = Input<'a>, Error = Problem<'a>> {
    preceded(blanks, tag(text))
}

/// Commits to `parser`: if it does not apply, the text is wrong, and `what` was expected.
pub fn expect<'a, T>(
    what: &'static str,
    mut parser: impl Parser<Input<'a>, Output = T, Error = Problem<'a>>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, T> {
    move |input| match parser.parse(input) {
        Err(Err::Error(_)) => fail(blanks(input)?.0, Cause::Expected(what)),
        outcome => outcome,
    }
}

/// The text between two `delimiter`s on one line. A backslash keeps a delimiter from ending it.
pub fn delimited<'a>(delimiter: &'static str) -> impl Fn(Input<'a>) -> Outcome<'a, Input<'a>> {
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

/// Promela code. A `#}` in one of its strings or comments does not end it.
pub fn code(input: Input<'_>) -> Outcome<'_, Input<'_>> {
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
