//! Parses expressions, and the Promela that values are put into.

use super::cursor::{Cursor, Parsed};
use super::syntax::{Binary, Binder, Expr, Form, Piece, Template, Unary};
use super::tokens::{Kind, RESERVED, bracket_length, word_length};
use crate::promela::{comment_length, quoted_length};
use crate::source::{Diagnostic, Span, limits};

#[derive(Clone, Copy)]
enum Infix {
    Plain(Binary),
    Choice,
    In,
    Range,
}

/// Each with its strength, as in C.
const INFIXES: [(&str, u8, Infix); 22] = [
    ("?", 1, Infix::Choice),
    ("=>", 2, Infix::Plain(Binary::Implies)),
    ("||", 3, Infix::Plain(Binary::Or)),
    ("&&", 4, Infix::Plain(Binary::And)),
    ("|", 5, Infix::Plain(Binary::BitOr)),
    ("^", 6, Infix::Plain(Binary::BitXor)),
    ("&", 7, Infix::Plain(Binary::BitAnd)),
    ("==", 8, Infix::Plain(Binary::Equal)),
    ("!=", 8, Infix::Plain(Binary::Unequal)),
    ("<", 9, Infix::Plain(Binary::Less)),
    ("<=", 9, Infix::Plain(Binary::AtMost)),
    (">", 9, Infix::Plain(Binary::Greater)),
    (">=", 9, Infix::Plain(Binary::AtLeast)),
    ("in", 9, Infix::In),
    ("..", RANGE, Infix::Range),
    ("<<", 11, Infix::Plain(Binary::ShiftLeft)),
    (">>", 11, Infix::Plain(Binary::ShiftRight)),
    ("+", 12, Infix::Plain(Binary::Plus)),
    ("-", 12, Infix::Plain(Binary::Minus)),
    ("*", 13, Infix::Plain(Binary::Times)),
    ("/", 13, Infix::Plain(Binary::Divide)),
    ("%", 13, Infix::Plain(Binary::Remainder)),
];
const RANGE: u8 = 10;
const PREFIX: u8 = 14;

impl Cursor<'_> {
    pub fn expr(&mut self) -> Parsed<Expr> {
        self.at_least(0)
    }

    /// One end of a range.
    pub fn bound(&mut self) -> Parsed<Expr> {
        self.at_least(RANGE + 1)
    }

    pub fn binder(&mut self) -> Parsed<Binder> {
        let name = self.name("a name")?;
        self.expect("in")?;
        Ok(Binder { name, set: self.at_least(RANGE)? })
    }

    fn finish(&self, start: Span, form: Form) -> Expr {
        Expr { span: self.since(start), form: form.into() }
    }

    /// An expression whose operators have at least this strength.
    fn at_least(&mut self, weakest: u8) -> Parsed<Expr> {
        if self.depth == limits::NESTING {
            return Err(limits::too_deep(self.peek().span));
        }
        self.depth += 1;
        let parsed = self.operations(weakest);
        self.depth -= 1;
        parsed
    }

    fn operations(&mut self, weakest: u8) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut left = self.operand()?;
        while let Some(&(_, strength, infix)) =
            INFIXES.iter().find(|(text, strength, _)| *strength >= weakest && self.sees(text))
        {
            self.advance();
            let form = match infix {
                Infix::Choice => {
                    let then = self.expr()?;
                    self.expect(":")?;
                    Form::If(left, then, self.at_least(strength)?)
                }
                Infix::Plain(Binary::Implies) => {
                    Form::Binary(Binary::Implies, left, self.at_least(strength)?)
                }
                Infix::Plain(operator) => {
                    Form::Binary(operator, left, self.at_least(strength + 1)?)
                }
                Infix::In => Form::In(left, self.at_least(RANGE)?),
                Infix::Range => Form::Range(left, self.bound()?),
            };
            left = self.finish(start, form);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.peek().span;
        let mut operand = self.primary().map(|form| self.finish(start, form))?;
        loop {
            let form = if self.takes(".") {
                Form::Field(
                    operand,
                    if self.sees("id") { self.word() } else { self.name("a member")? },
                )
            } else if self.takes("[") {
                Form::Index(
                    operand,
                    self.expr().and_then(|index| self.expect("]").map(|()| index))?,
                )
            } else if self.takes("is") {
                Form::Is(operand, self.name("a state")?)
            } else {
                return Ok(operand);
            };
            operand = self.finish(start, form);
        }
    }

    fn primary(&mut self) -> Parsed<Form> {
        let prefixes = [("!", Unary::Not), ("-", Unary::Minus), ("~", Unary::Complement)];
        let kind = self.peek().kind;
        let is_all = self.sees("all");
        let is_true = self.sees("true");
        Ok(if let Some((_, operator)) = prefixes.into_iter().find(|(text, _)| self.takes(text)) {
            Form::Unary(operator, self.at_least(PREFIX)?)
        } else if kind == Kind::Number {
            let number = self.word();
            let wrong = |_| {
                Diagnostic::error(format!("expected a decimal number up to {}", i32::MAX))
                    .at(number.span)
            };
            Form::Number(number.text.parse::<i32>().map_err(wrong)?.into())
        } else if self.takes("true") || self.takes("false") {
            Form::Number(is_true.into())
        } else if self.takes("(") {
            let inner = self.expr()?;
            self.expect(")").map(|()| *inner.form)?
        } else if self.takes("{") {
            Form::List(self.list(Self::expr).and_then(|items| self.expect("}").map(|()| items))?)
        } else if self.takes("[") {
            Form::Sequence(self.list_until("]", Self::expr)?)
        } else if self.takes("if") {
            let (condition, (), then, ()) =
                (self.expr()?, self.expect("then")?, self.expr()?, self.expect("else")?);
            Form::If(condition, then, self.expr()?)
        } else if self.takes("all") || self.takes("some") {
            let (binder, ()) = (self.binder()?, self.expect(":")?);
            Form::Quantified { is_all, binder, body: self.expr()? }
        } else if kind == Kind::Word
            && (self.sees_any(&["self", "id"]) || !self.sees_any(&RESERVED))
        {
            let name = self.word();
            if self.takes("(") {
                Form::Apply(name, self.list_until(")", Self::expr)?)
            } else {
                Form::Name(name)
            }
        } else {
            return Err(self.unexpected("an expression"));
        })
    }

    /// `Name(arguments)`, or Promela in braces.
    pub fn call(&mut self) -> Parsed<Template<Expr>> {
        if self.peek().kind == Kind::Code {
            return self.code();
        }
        let name = self.name("a call, or Promela in `{ }`")?;
        self.expect("(")?;
        let mark = |text: &str| Piece::Text(text.into(), None);
        let mut pieces = vec![Piece::Text(name.text, Some(name.span)), mark("(")];
        for (index, argument) in self.list_until(")", Self::expr)?.into_iter().enumerate() {
            pieces.extend(
                (index > 0).then(|| mark(", ")).into_iter().chain([Piece::Value(argument)]),
            );
        }
        pieces.push(mark(")"));
        Ok(Template { span: self.since(name.span), is_block: false, pieces })
    }

    /// Its comments are left out, so that more can follow on its last line.
    pub fn code(&mut self) -> Parsed<Template<Expr>> {
        if self.peek().kind != Kind::Code {
            return Err(self.unexpected("Promela in `{ }`"));
        }
        let token = self.advance();
        let text = &token.text[..token.text.len() - 1];
        let part = |start: usize, end: usize| {
            Span::new(token.span.start + start as u32, token.span.start + end as u32)
        };
        let copy =
            |start, end| Piece::Text(self.sources.string(part(start, end)), Some(part(start, end)));
        let mut pieces = Vec::new();
        let mut copied = 1;
        let mut at = 1;
        let mut quoted_until = 0;
        while at < text.len() {
            let rest = &text[at..];
            let (piece, length) = match comment_length(rest).filter(|_| at >= quoted_until) {
                Some(length) => (Piece::Text(" ".into(), None), length),
                None if rest.starts_with(b"$$") => (Piece::Text("$".into(), None), 2),
                None if rest[0] == b'$' => {
                    let in_brackets =
                        || bracket_length(&rest[1..], *b"()").filter(|_| rest[1] == b'(');
                    let length = Some(word_length(&rest[1..]))
                        .filter(|length| *length > 0)
                        .or_else(in_brackets);
                    let bare = || {
                        Diagnostic::error("expected a name or `(…)` after `$`").at(part(at, at + 1))
                    };
                    let length = 1 + length.ok_or_else(bare)?;
                    (
                        Piece::Value(
                            Cursor::new(self.sources, part(at + 1, at + length))
                                .whole_expr("`)`")?,
                        ),
                        length,
                    )
                }
                None => {
                    if at >= quoted_until {
                        quoted_until = at + quoted_length(rest).unwrap_or(0);
                    }
                    at += 1;
                    continue;
                }
            };
            pieces.extend([copy(copied, at), piece]);
            (copied, at) = (at + length, at + length);
        }
        // An assertion may end like a statement.
        let tail = text[copied..]
            .iter()
            .rev()
            .take_while(|byte| **byte == b';' || byte.is_ascii_whitespace());
        pieces.push(copy(copied, at - tail.count()));
        let is_blank = |piece: &Piece<Expr>| matches!(piece, Piece::Text(text, _) if text.trim_matches(|c: char| c == ';' || c.is_whitespace()).is_empty());
        if pieces.iter().all(is_blank) {
            return Err(Diagnostic::error("there is no Promela in these braces").at(token.span));
        }
        Ok(Template { span: token.span, is_block: true, pieces })
    }

    pub fn whole_expr(&mut self, end: &str) -> Parsed<Expr> {
        let expr = self.expr()?;
        if self.peek().kind == Kind::End { Ok(expr) } else { Err(self.unexpected(end)) }
    }
}
