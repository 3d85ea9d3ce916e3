//! The common expressions, and the fields of a receive.

use super::{MOST_LEVELS, Reader};
use crate::promela::{Class, Kind, Symbol, sym};

/// How tightly a binary operator binds.
fn precedence(operator: Symbol) -> Option<u8> {
    Some(match operator {
        sym::OR => 1,
        sym::AND => 2,
        sym::BAR => 3,
        sym::CARET => 4,
        sym::AMPERSAND => 5,
        sym::SAME | sym::DIFFERENT => 6,
        sym::LESS | sym::AT_MOST | sym::GREATER | sym::AT_LEAST => 7,
        sym::SHIFT_LEFT | sym::SHIFT_RIGHT => 8,
        sym::PLUS | sym::MINUS => 9,
        sym::STAR | sym::SLASH | sym::PERCENT => 10,
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn expression(&mut self) -> Option<()> {
        self.nested(|reader| reader.binary(0))
    }

    /// Expressions with commas between them.
    pub(super) fn list(&mut self) -> Option<()> {
        self.expression()?;
        while self.skip(sym::COMMA) {
            self.expression()?;
        }
        Some(())
    }

    /// Operands with those operators between them that bind tighter than `outer`.
    fn binary(&mut self, outer: u8) -> Option<()> {
        let start = self.start();
        self.operand()?;
        for _ in 0..MOST_LEVELS {
            let operator = self.mark();
            let Some(own) = precedence(operator).filter(|own| *own > outer) else {
                return Some(());
            };
            // `a + b + c` is one node with three operands.
            while self.skip(operator) {
                self.binary(own)?;
            }
            self.wrap(Kind::Binary, start);
        }
        None
    }

    fn operand(&mut self) -> Option<()> {
        let start = self.start();
        let kind = match self.mark() {
            _ if self.class() == Some(Class::Name) => return self.reference_or_poll(),
            sym::BANG | sym::MINUS | sym::TILDE => {
                self.index += 1;
                self.nested(Self::operand)?;
                Kind::Unary
            }
            sym::OPEN_PAREN => self.parentheses()?,
            sym::LEN | sym::EMPTY | sym::NEMPTY | sym::FULL | sym::NFULL => {
                self.index += 1;
                self.enclosed(sym::OPEN_PAREN, Self::expression, sym::CLOSE_PAREN)?;
                Kind::Function
            }
            _ => return self.constant(),
        };
        self.wrap(kind, start);
        Some(())
    }

    fn enclosed(
        &mut self,
        open: Symbol,
        read: impl FnOnce(&mut Self) -> Option<()>,
        close: Symbol,
    ) -> Option<()> {
        self.expect(open)?;
        self.nested(read)?;
        self.expect(close)
    }

    fn constant(&mut self) -> Option<()> {
        let start = self.start();
        match self.mark() {
            sym::TRUE | sym::FALSE | sym::SKIP | sym::TIMEOUT => self.expect_class(Class::Keyword),
            _ => self.expect_class(Class::Constant),
        }?;
        self.wrap(Kind::Const, start);
        Some(())
    }

    fn parentheses(&mut self) -> Option<Kind> {
        self.index += 1;
        self.expression()?;
        let mut kind = Kind::Parentheses;
        if self.skip(sym::ARROW) {
            self.expression()?;
            (!self.input.follows_proctype(self.index)).then_some(())?;
            self.expect(sym::COLON)?;
            self.expression()?;
            kind = Kind::Conditional;
        }
        self.expect(sym::CLOSE_PAREN)?;
        Some(kind)
    }

    fn reference_or_poll(&mut self) -> Option<()> {
        let start = self.start();
        self.reference()?;
        let is_receive = matches!(self.mark(), sym::QUESTION | sym::RANDOM_RECEIVE);
        if is_receive && self.mark_at(1) == sym::OPEN_BRACKET {
            self.index += 1;
            self.enclosed(sym::OPEN_BRACKET, Self::received_fields, sym::CLOSE_BRACKET)?;
            self.wrap(Kind::Poll, start);
        }
        Some(())
    }

    fn reference(&mut self) -> Option<()> {
        let start = self.start();
        let name = self.expect_class(Class::Name)?;
        self.wrap(Kind::Var, start).name = name;
        for _ in 0..MOST_LEVELS {
            if self.mark() == sym::OPEN_BRACKET {
                self.enclosed(sym::OPEN_BRACKET, Self::expression, sym::CLOSE_BRACKET)?;
                self.wrap(Kind::Index, start);
            } else if self.skip(sym::DOT) {
                let name = self.expect_class(Class::Name)?;
                self.wrap(Kind::Field, start).name = name;
            } else {
                return Some(());
            }
        }
        None
    }

    pub(super) fn received_fields(&mut self) -> Option<()> {
        self.received_field()?;
        while self.skip(sym::COMMA) {
            self.received_field()?;
        }
        if self.mark() == sym::OPEN_PAREN {
            self.enclosed(sym::OPEN_PAREN, Self::received_fields, sym::CLOSE_PAREN)?;
        }
        Some(())
    }

    fn received_field(&mut self) -> Option<()> {
        let start = self.start();
        if self.class() == Some(Class::Name) {
            return self.reference();
        }
        if !self.skip(sym::EVAL) {
            return self.constant();
        }
        self.enclosed(sym::OPEN_PAREN, Self::list, sym::CLOSE_PAREN)?;
        self.wrap(Kind::Eval, start);
        Some(())
    }
}
