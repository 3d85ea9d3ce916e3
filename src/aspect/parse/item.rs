//! The items of an aspect file.

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::space0;
use nom::combinator::{not, opt, peek, verify};
use nom::multi::{many0, separated_list1};
use nom::sequence::{preceded, terminated};

use super::Text;
use super::tokens::{
    Cause, Input, Outcome, blanks, code, delimited, end_of_line, expect, fail, hyphenated, keyword,
    mark, name, rest_of_line, word,
};
use crate::aspect::goal::{Expectation, Property, REASONS, SearchItem, WarningKind};
use crate::aspect::syntax::{Demand, Expression, Form, Item, ItemKind, Modifiers, Timing};
use crate::source::Span;

pub const ITEM_WORDS: [&str; 22] = [
    "before",
    "after",
    "around",
    "atomic",
    "each",
    "optional",
    "pointcut",
    "declare",
    "provided",
    "define",
    "undefine",
    "param",
    "import",
    "warning",
    "error",
    "require",
    "model",
    "search",
    "expect",
    "reachable",
    "assume",
    "accept",
];
pub const AN_ITEM: &str = "advice or another item";
const AFTER_POINTCUT: &str = "`&&`, `||`, `contains` or `{#`";

/// Whether an item starts at `input`, and not Promela's `atomic {` or a label.
pub fn starts_here(input: Input<'_>) -> bool {
    let first =
        verify(word, |found: Input<'_>| ITEM_WORDS.iter().any(|known| known.as_bytes() == found));
    (first, alt((mark(":"), mark("{#"), mark("\""), name))).parse(input).is_ok()
}

fn modifiers(mut input: Input<'_>) -> Outcome<'_, Modifiers> {
    let mut modifiers = Modifiers::default();
    loop {
        let (rest, found) = opt(word).parse(input)?;
        match found {
            Some(b"atomic") => modifiers.is_atomic = true,
            Some(b"each") => modifiers.is_each = true,
            Some(b"optional") => modifiers.is_optional = true,
            _ => return Ok((input, modifiers)),
        }
        input = rest;
    }
}

fn lossy(text: Input<'_>) -> String {
    String::from_utf8_lossy(text).into_owned()
}

fn search(input: Input<'_>) -> Outcome<'_, SearchItem> {
    let property = |property: Property| keyword(property.word()).map(move |_| property);
    let property = alt((
        property(Property::Safety),
        property(Property::Acceptance),
        property(Property::NonProgress),
    ));
    let claim = (keyword("claim"), expect("the name of a claim, or `none`", name));
    let flag = alt((keyword("fair"), keyword("ignore-end"))).map(|flag| (flag, flag));
    let (rest, (property, options)) =
        (expect("`safety`, `acceptance` or `non-progress`", property), many0(alt((flag, claim))))
            .parse(input)?;
    let option = |wanted: &[u8]| {
        options.iter().rfind(|(word, _)| *word == wanted).map(|(_, value)| lossy(value))
    };
    Ok((
        rest,
        SearchItem {
            property,
            is_fair: option(b"fair").is_some(),
            ignores_end: option(b"ignore-end").is_some(),
            claim: option(b"claim"),
        },
    ))
}

fn expectation(input: Input<'_>) -> Outcome<'_, Expectation> {
    const A_REASON: &str = "`assertion`, `invalid-end`, `acceptance-cycle`, `non-progress-cycle`, `claim`, `trace`, `runtime` or `unreachable`";
    let reason = |input| match opt(preceded(not(end_of_line), hyphenated)).parse(input)? {
        (_, Some(_)) if starts_here(input) => Ok((input, None)),
        (_, Some(word)) if !REASONS.contains(&&*lossy(word)) => {
            fail(blanks(input)?.0, Cause::Expected(A_REASON))
        }
        (rest, word) => Ok((rest, word.map(lossy))),
    };
    let text = opt(preceded(blanks, delimited("\"")).map(|text| lossy(text).replace("\\\"", "\"")));
    let failure = preceded(keyword("fail"), (reason, text))
        .map(|(reason, text)| Expectation::Fail { reason, text });
    let pass = keyword("pass").map(|_| Expectation::Pass);
    let no_failure = keyword("no-failure").map(|_| Expectation::NoFailure);
    expect("`pass`, `no-failure` or `fail`", alt((pass, no_failure, failure)))(input)
}

fn warning_kind(input: Input<'_>) -> Outcome<'_, WarningKind> {
    const A_KIND: &str = "`initial-state`, `unmet-premise`, `unused-part`, `unused-advice`, `unreached-assertion`, `lost-bits` or `no-progress-label`";
    let (rest, word) = opt(hyphenated).parse(input)?;
    match WarningKind::ALL.into_iter().find(|kind| Some(kind.word().as_bytes()) == word) {
        Some(kind) => Ok((rest, kind)),
        None => fail(blanks(input)?.0, Cause::Expected(A_KIND)),
    }
}

impl<'a> Text<'a> {
    pub(super) fn item(self, input: Input<'a>) -> Outcome<'a, Item> {
        let (start, modifiers) = modifiers(input)?;
        let (rest, first) = opt(word).parse(start)?;
        let is_modified = start.len() < input.len();
        let suits_declare = !modifiers.is_atomic && !modifiers.is_each;
        let advice = |timing| {
            let (rest, pointcut) = self.selection(rest)?;
            let (rest, code) = expect(AFTER_POINTCUT, code)(rest)?;
            Ok((rest, ItemKind::Advice { timing, modifiers, pointcut, code: self.span(code) }))
        };
        let (rest, kind) = match first.unwrap_or_default() {
            b"before" => advice(Timing::Before),
            b"after" => advice(Timing::After),
            b"around" => advice(Timing::Around),
            b"declare" if suits_declare => self.declare(rest, modifiers),
            b"provided" if suits_declare => {
                let (rest, pointcut) = self.selection(rest)?;
                let (rest, code) = expect(AFTER_POINTCUT, code)(rest)?;
                Ok((rest, ItemKind::Provided { modifiers, pointcut, code: self.span(code) }))
            }
            _ if is_modified => {
                fail(blanks(start)?.0, Cause::Expected("`before`, `after` or `around`"))
            }
            b"pointcut" => (self.name(), expect("`=`", mark("=")), |input| self.pointcut(input, 0))
                .map(|(name, _, value)| ItemKind::Pointcut { name, value })
                .parse(rest),
            b"param" => (self.name(), opt(preceded(mark("="), |input| self.default_value(input))))
                .map(|(name, default)| ItemKind::Parameter { name, default })
                .parse(rest),
            b"define" => self.define(rest),
            b"undefine" => self.name().map(ItemKind::Undefine).parse(rest),
            b"import" => self.import(rest),
            b"warning" => self.rule(rest, Demand::Warning),
            b"error" => self.rule(rest, Demand::Error),
            b"require" => self.rule(rest, Demand::Require),
            b"model" => expect("a file name in quotes", self.text())
                .map(|name| ItemKind::Model(name.content()))
                .parse(rest),
            b"search" => search.map(ItemKind::Search).parse(rest),
            b"expect" => expectation.map(ItemKind::Expect).parse(rest),
            b"reachable" => self.reachable(rest),
            b"assume" => {
                expect("`{#`", code).map(|code| ItemKind::Assume(self.span(code))).parse(rest)
            }
            b"accept" => separated_list1(mark(","), warning_kind).map(ItemKind::Accept).parse(rest),
            _ => fail(blanks(start)?.0, Cause::Expected(AN_ITEM)),
        }?;
        let (rest, otherwise) = match kind {
            ItemKind::Advice { .. } | ItemKind::Declare { .. } => {
                let message = expect("a message in quotes", self.text());
                opt(preceded(keyword("otherwise"), message)).parse(rest)?
            }
            _ => (rest, None),
        };
        let whole = self.between(input, rest);
        let end = match &kind {
            ItemKind::Advice { code, .. }
            | ItemKind::Declare { code, .. }
            | ItemKind::Provided { code, .. } => {
                let head = &self.bytes
                    [(whole.start - self.start) as usize..(code.start - 2 - self.start) as usize];
                self.span(head.trim_ascii_end()).end
            }
            _ => whole.end,
        };
        let item = Item { head: Span::new(whole.start, end), whole, kind, otherwise };
        Ok((opt(mark(";")).parse(rest)?.0, item))
    }

    fn name(self) -> impl Fn(Input<'a>) -> Outcome<'a, Span> {
        move |input| expect("a name", name).map(|name| self.span(name)).parse(input)
    }

    fn text(self) -> impl Fn(Input<'a>) -> Outcome<'a, Expression> {
        move |input| {
            let (rest, _) = preceded(blanks, delimited("\"")).parse(input)?;
            Ok((rest, Expression { span: self.between(input, rest), form: Form::Text }))
        }
    }

    fn selection(self, input: Input<'a>) -> Outcome<'a, Expression> {
        self.pointcut(expect("`:`", mark(":"))(input)?.0, 0)
    }

    fn line(self, input: Input<'a>) -> Outcome<'a, Expression> {
        if space0::<_, ()>(input).is_ok_and(|(rest, _)| rest.starts_with(b"{#")) {
            return self.value(input);
        }
        rest_of_line.map(|text| Expression { span: self.span(text), form: Form::Bare }).parse(input)
    }

    /// A value, or else Promela up to the end of the line.
    fn default_value(self, input: Input<'a>) -> Outcome<'a, Expression> {
        match self.value(input) {
            Ok((rest, value)) if end_of_line(rest).is_ok() || starts_here(rest) => {
                Ok((rest, value))
            }
            _ => self.line(input),
        }
    }

    /// A value without its `=` is a mistake, and not the start of the next item.
    fn define(self, input: Input<'a>) -> Outcome<'a, ItemKind> {
        let (rest, name) = self.name()(input)?;
        let is_over =
            end_of_line(rest).is_ok() || starts_here(rest) || mark(";").parse(rest).is_ok();
        if is_over && mark("=").parse(rest).is_err() {
            return Ok((rest, ItemKind::Define { name, value: None }));
        }
        let (rest, value) = self.line(expect("`=`", mark("="))(rest)?.0)?;
        Ok((rest, ItemKind::Define { name, value: Some(value) }))
    }

    fn declare(self, input: Input<'a>, modifiers: Modifiers) -> Outcome<'a, ItemKind> {
        let (rest, pointcut) =
            opt(preceded(mark(":"), |input| self.pointcut(input, 0))).parse(input)?;
        let (rest, code) =
            expect(if pointcut.is_some() { AFTER_POINTCUT } else { "`:` or `{#`" }, code)(rest)?;
        Ok((rest, ItemKind::Declare { modifiers, pointcut, code: self.span(code) }))
    }

    fn reachable(self, input: Input<'a>) -> Outcome<'a, ItemKind> {
        let (rest, pointcut) =
            opt(preceded(mark(":"), |input| self.pointcut(input, 0))).parse(input)?;
        let (rest, code) = match pointcut {
            Some(_) => opt(code).parse(rest)?,
            None => expect("`:` or `{#`", code).map(Some).parse(rest)?,
        };
        Ok((rest, ItemKind::Reachable { pointcut, code: code.map(|code| self.span(code)) }))
    }

    fn import(self, input: Input<'a>) -> Outcome<'a, ItemKind> {
        let built_in =
            hyphenated.map(|name| Expression { span: self.span(name), form: Form::Bare });
        let source = expect(
            "a file name in quotes, or the name of a library aspect",
            alt((self.text(), built_in)),
        );
        let argument = (
            name.map(|name| self.span(name)),
            preceded(expect("`=`", mark("=")), |input| self.value(input)),
            expect("`,` or `)`", alt((mark(","), peek(mark(")"))))),
        );
        let list = terminated(
            many0(argument.map(|(name, value, _)| (name, value))),
            expect("`NAME = VALUE` or `)`", mark(")")),
        );
        let condition = preceded(keyword("if"), |input| self.value(input));
        (source, opt(preceded(mark("("), list)), opt(condition))
            .map(|(source, arguments, condition)| ItemKind::Import {
                source,
                arguments: arguments.unwrap_or_default(),
                condition,
            })
            .parse(input)
    }

    fn rule(self, input: Input<'a>, demand: Demand) -> Outcome<'a, ItemKind> {
        let (rest, pointcut) = self.selection(input)?;
        let (rest, message) = match demand {
            Demand::Require => (rest, None),
            _ => expect("a message in quotes", self.text()).map(Some).parse(rest)?,
        };
        Ok((rest, ItemKind::Rule { demand, pointcut, message }))
    }
}
