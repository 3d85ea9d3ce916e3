//! The statements that Spin makes of the header of a `for` or a `select`.

use super::Speller;
use crate::promela::{Node, Symbol, sym};
use crate::weaving::occurrence::Occurrence;

#[derive(Clone, Copy)]
pub enum Bound<'a> {
    Expression(Node<'a>),
    Number(i32),
}

/// The variable in the header of a loop.
pub struct Counter<'o, 'a> {
    pub statement: &'o Occurrence<'a>,
    pub variable: Node<'a>,
}

impl<'a> Counter<'_, 'a> {
    /// Writes `i = value`.
    pub fn assign(&self, out: &mut Speller<'a>, value: Bound<'a>) {
        self.repeat(out, self.variable);
        out.words(&[sym::EQUALS]);
        self.bound(out, value);
    }

    /// Writes `i = i + 1`.
    pub fn increment(&self, out: &mut Speller<'a>) {
        self.assign(out, Bound::Expression(self.variable));
        out.words(&[sym::PLUS, sym::ONE]);
    }

    /// Writes `i <= (bound);`.
    pub fn test_at_most(&self, out: &mut Speller<'a>, bound: Bound<'a>) {
        self.compare(out, sym::AT_MOST, bound);
    }

    /// Writes `i < (bound);`.
    pub fn test_below(&self, out: &mut Speller<'a>, bound: Bound<'a>) {
        self.compare(out, sym::LESS, bound);
    }

    fn compare(&self, out: &mut Speller<'a>, operator: Symbol, bound: Bound<'a>) {
        self.repeat(out, self.variable);
        out.words(&[operator]);
        if let Bound::Expression(expression) = bound {
            out.words(&[sym::OPEN_PAREN]);
            self.repeat(out, expression);
            out.words(&[sym::CLOSE_PAREN]);
        } else {
            self.bound(out, bound);
        }
        out.separate();
    }

    fn bound(&self, out: &mut Speller<'a>, bound: Bound<'a>) {
        match bound {
            Bound::Expression(expression) => self.repeat(out, expression),
            Bound::Number(number) => {
                out.words(&[out.model.store.symbols.intern(number.to_string().as_bytes())]);
            }
        }
    }

    fn repeat(&self, out: &mut Speller<'a>, expression: Node<'a>) {
        out.repeat_lexemes(self.statement, expression.range());
    }
}

/// A loop over a channel, which receives each message and sends it back.
pub struct Rotation<'o, 'a> {
    pub statement: &'o Occurrence<'a>,
    pub channel: Node<'a>,
    pub message: Node<'a>,
    /// The local that counts the rounds.
    pub round: Symbol,
}

impl<'a> Rotation<'_, 'a> {
    /// Writes `round = 0;`.
    pub fn reset(&self, out: &mut Speller<'a>) {
        out.words(&[self.round, sym::EQUALS, sym::ZERO, sym::SEMICOLON]);
    }

    /// Writes `round < len(c);`.
    pub fn test(&self, out: &mut Speller<'a>) {
        out.words(&[self.round, sym::LESS, sym::LEN, sym::OPEN_PAREN]);
        out.repeat_lexemes(self.statement, self.channel.range());
        out.words(&[sym::CLOSE_PAREN, sym::SEMICOLON]);
    }

    /// Writes `c?m`.
    pub fn receive(&self, out: &mut Speller<'a>) {
        self.operation(out, sym::QUESTION);
    }

    /// Writes `c!m`.
    pub fn send(&self, out: &mut Speller<'a>) {
        self.operation(out, sym::BANG);
    }

    /// Writes `round++`.
    pub fn increment(&self, out: &mut Speller<'a>) {
        out.words(&[self.round, sym::INCREMENT]);
    }

    fn operation(&self, out: &mut Speller<'a>, operator: Symbol) {
        out.repeat_lexemes(self.statement, self.channel.range());
        out.words(&[operator]);
        out.repeat_lexemes(self.statement, self.message.range());
    }
}
