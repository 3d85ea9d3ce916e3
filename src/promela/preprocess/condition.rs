//! The arithmetic of `#if`, on tokens whose macros are already replaced.

use super::{Token, TokenKind};
use crate::promela::{Store, sym};
use crate::source::{Diagnostic, Span, limits};

/// Loosest first. Within a level and across levels, the longest spelling wins.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Number {
    fn from(truth: bool) -> Self {
        Self { bits: i64::from(truth), is_unsigned: false }
    }
}

pub fn evaluate(store: &Store, tokens: &[Token], directive: Span) -> Result<i64, Diagnostic> {
    let mut parser = Parser { store, tokens, directive, depth: 0 };
    let value = parser.conditional(true)?;
    if parser.tokens.is_empty() { Ok(value.bits) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    store: &'a Store,
    tokens: &'a [Token],
    directive: Span,
    depth: usize,
}

impl Parser<'_> {
    fn expected(&self, what: &str) -> Diagnostic {
        let next = self.tokens.first().map(|token| self.store.origins.spelling(token.origin));
        Diagnostic::error(format!("expected {what} in this condition"))
            .at(next.unwrap_or(self.directive))
    }

    fn is_at(&self, spelling: &str) -> bool {
        self.tokens.len() >= spelling.len()
            && spelling.bytes().zip(self.tokens).enumerate().all(|(index, (byte, token))| {
                self.store.symbols.bytes(token.symbol) == [byte] && (index == 0 || !token.spaced)
            })
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let found = self.is_at(spelling);
        self.tokens = &self.tokens[if found { spelling.len() } else { 0 }..];
        found
    }

    fn expect(&mut self, spelling: &str) -> Result<(), Diagnostic> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Number, Diagnostic>,
    ) -> Result<Number, Diagnostic> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(limits::too_deep(self.directive));
        }
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// `counts` is false in an operand that is skipped, where dividing by zero is no error.
    fn conditional(&mut self, counts: bool) -> Result<Number, Diagnostic> {
        let test = self.binary(0, counts)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let holds = test.bits != 0;
        let yes = self.nested(|parser| parser.conditional(counts && holds))?;
        self.expect(":")?;
        let no = self.nested(|parser| parser.conditional(counts && !holds))?;
        let bits = if holds { yes.bits } else { no.bits };
        Ok(Number { bits, is_unsigned: yes.is_unsigned || no.is_unsigned })
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        let levels = OPERATORS.iter().enumerate();
        let all =
            levels.flat_map(|(level, spellings)| spellings.iter().map(move |text| (level, *text)));
        all.filter(|(_, text)| self.is_at(text)).max_by_key(|(_, text)| text.len())
    }

    fn binary(&mut self, loosest: usize, counts: bool) -> Result<Number, Diagnostic> {
        let mut left = self.operand(counts)?;
        while let Some((level, operator)) = self.operator().filter(|(level, _)| *level >= loosest) {
            self.eat(operator);
            let is_settled = matches!((operator, left.bits != 0), ("||", true) | ("&&", false));
            let right = self.binary(level + 1, counts && !is_settled)?;
            left = match apply(operator, left, right) {
                Some(value) => value,
                None if !counts => left,
                None => {
                    return Err(
                        Diagnostic::error("this condition divides by zero").at(self.directive)
                    );
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self, counts: bool) -> Result<Number, Diagnostic> {
        if self.eat("(") {
            let value = self.nested(|parser| parser.conditional(counts))?;
            return self.expect(")").map(|()| value);
        }
        if let Some(sign) = ["!", "~", "-", "+"].into_iter().find(|sign| self.eat(sign)) {
            let value = self.nested(|parser| parser.operand(counts))?;
            return Ok(match sign {
                "!" => Number::from(value.bits == 0),
                "~" => Number { bits: !value.bits, ..value },
                "-" => Number { bits: value.bits.wrapping_neg(), ..value },
                _ => value,
            });
        }
        let token = self.tokens.first();
        let symbol = token.map_or(sym::NOTHING, |token| token.symbol);
        let symbols = &self.store.symbols;
        let value = match token.map(|token| token.kind) {
            Some(TokenKind::Word) => Some(Number::from(false)),
            Some(TokenKind::Number) => integer(&symbols.text(symbol)),
            Some(TokenKind::Character) => {
                character(symbols.bytes(symbol)).map(|bits| Number { bits, is_unsigned: false })
            }
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.tokens = &self.tokens[1..];
        Ok(value)
    }
}

fn apply(operator: &str, left: Number, right: Number) -> Option<Number> {
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, "<<" | ">>"));
    let widen = |bits: i64| if is_unsigned { i128::from(bits as u64) } else { i128::from(bits) };
    let a = widen(left.bits);
    let b = widen(right.bits);
    let shift_left = |by: i128| if by < 0 { a >> (-by).min(127) } else { a << by.min(64) };
    let bits = match operator {
        "||" => return Some((a != 0 || b != 0).into()),
        "&&" => return Some((a != 0 && b != 0).into()),
        "==" => return Some((a == b).into()),
        "!=" => return Some((a != b).into()),
        "<" => return Some((a < b).into()),
        ">" => return Some((a > b).into()),
        "<=" => return Some((a <= b).into()),
        ">=" => return Some((a >= b).into()),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => shift_left(b),
        ">>" => shift_left(-b),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Number { bits: bits as i64, is_unsigned })
}

fn integer(text: &str) -> Option<Number> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let bits = u64::from_str_radix(digits, radix).ok()? as i64;
    Some(Number { bits, is_unsigned: bits < 0 || text.contains('u') })
}

/// The value of a character constant. As in GCC for x86, a `char` has a sign, and several characters are
/// the bytes of an `int`.
fn character(text: &[u8]) -> Option<i64> {
    let mut rest = &text[1..text.len() - 1];
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let (byte, length) = first_character(rest)?;
        bytes.push(byte);
        rest = &rest[length..];
    }
    match bytes[..] {
        [] => None,
        [byte] => Some((byte as i8).into()),
        _ => Some(bytes.iter().fold(0, |value: i32, byte| value << 8 | i32::from(*byte)).into()),
    }
}

/// The byte that `text` starts with, and the length of its spelling.
fn first_character(text: &[u8]) -> Option<(u8, usize)> {
    let number = |start: usize, radix: u32, most: usize| {
        let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
        let end = start + text[start..].iter().take(most).take_while(is_digit).count();
        let value = u64::from_str_radix(str::from_utf8(&text[start..end]).ok()?, radix).ok()?;
        Some((value as u8, end))
    };
    match text {
        [b'\\', b'x', ..] => number(2, 16, usize::MAX),
        [b'\\', b'0'..=b'7', ..] => number(1, 8, 3),
        [b'\\', b'e' | b'E', ..] => Some((0x1b, 2)),
        [b'\\', letter, ..] => {
            // These letters stand for the codes from 7 on. Any other stands for itself.
            let control = b"abtnvfr".iter().position(|known| known == letter);
            Some((control.map_or(*letter, |index| index as u8 + 7), 2))
        }
        _ => Some((*text.first()?, 1)),
    }
}
