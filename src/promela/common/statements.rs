//! The common statements.

use super::{Reader, Start};
use crate::promela::{Class, Kind, sym};

impl Reader<'_> {
    /// A statement with its labels. What follows it must show that it is whole.
    pub(super) fn step(&mut self) -> Option<()> {
        let first = self.nodes.len();
        while self.class() == Some(Class::Name) && self.mark_at(1) == sym::COLON {
            (!self.input.follows_proctype(self.index + 1)).then_some(())?;
            let label = self.start();
            self.index += 2;
            self.wrap(Kind::Label, label).name = label.lexeme as u32;
        }
        self.statement(Start { node: first, lexeme: self.index })?;
        let is_separated = self.lexemes.get(self.index)?.is_separator();
        (is_separated || self.ends_sequence()).then_some(())
    }

    fn ends_sequence(&self) -> bool {
        matches!(self.mark(), sym::OPTION | sym::FI | sym::OD | sym::CLOSE_BRACE)
    }

    fn statement(&mut self, start: Start) -> Option<()> {
        let kind = match self.mark() {
            _ if self.class() == Some(Class::Call) => return self.braces(Kind::Call, start),
            sym::OPEN_BRACE => return self.braces(Kind::Block, start),
            sym::ATOMIC => return self.braces(Kind::Atomic, start),
            sym::D_STEP => return self.braces(Kind::DStep, start),
            sym::IF => return self.choice(Kind::If, start),
            sym::DO => return self.choice(Kind::Do, start),
            sym::GOTO => return self.goto(start),
            sym::ELSE => self.expect(sym::ELSE).map(|()| Kind::Else),
            sym::BREAK => self.expect(sym::BREAK).map(|()| Kind::Break),
            sym::ASSERT => self.assertion(),
            sym::PRINTF => self.print(),
            _ => self.operation(),
        }?;
        self.wrap(kind, start);
        Some(())
    }

    fn goto(&mut self, start: Start) -> Option<()> {
        self.index += 1;
        let name = self.expect_class(Class::Name)?;
        self.wrap(Kind::Goto, start).name = name;
        Some(())
    }

    /// Steps up to the end of their option or their braces.
    fn sequence(&mut self) -> Option<()> {
        (self.index > self.gave_up_at).then_some(())?;
        loop {
            self.nested(Self::step)?;
            self.skip_separators();
            if self.ends_sequence() {
                return Some(());
            }
        }
    }

    fn braces(&mut self, kind: Kind, start: Start) -> Option<()> {
        self.open(kind, start);
        if kind == Kind::Call {
            self.nodes[start.node].name = self.index as u32;
        }
        self.index += usize::from(kind != Kind::Block);
        self.expect(sym::OPEN_BRACE)?;
        self.sequence()?;
        self.expect(sym::CLOSE_BRACE)?;
        self.close(start);
        Some(())
    }

    fn choice(&mut self, kind: Kind, start: Start) -> Option<()> {
        self.open(kind, start);
        self.index += 1;
        (self.mark() == sym::OPTION).then_some(())?;
        while self.mark() == sym::OPTION {
            let option = self.start();
            self.open(Kind::Option, option);
            self.index += 1;
            self.sequence()?;
            self.close(option);
        }
        self.expect(if kind == Kind::If { sym::FI } else { sym::OD })?;
        self.close(start);
        Some(())
    }

    fn assertion(&mut self) -> Option<Kind> {
        self.index += 1;
        self.expression()?;
        Some(Kind::Assert)
    }

    fn print(&mut self) -> Option<Kind> {
        self.index += 1;
        self.expect(sym::OPEN_PAREN)?;
        self.expect_class(Class::String)?;
        if self.skip(sym::COMMA) {
            self.list()?;
        }
        self.expect(sym::CLOSE_PAREN)?;
        Some(Kind::Printf)
    }

    /// A condition, or a statement that starts with its variable or its channel.
    fn operation(&mut self) -> Option<Kind> {
        let subject = self.nodes.len();
        self.expression()?;
        let kind = match self.mark() {
            _ if !self.nodes[subject].kind.is_reference() => return Some(Kind::Expr),
            sym::EQUALS | sym::INCREMENT | sym::DECREMENT => Kind::Assign,
            sym::BANG | sym::SORTED_SEND => Kind::Send,
            sym::QUESTION | sym::RANDOM_RECEIVE => Kind::Receive,
            _ => return Some(Kind::Expr),
        };
        let has_value = self.mark() == sym::EQUALS;
        self.index += 1;
        match kind {
            Kind::Send => self.sent_fields()?,
            Kind::Receive => self.received_fields()?,
            _ if has_value => self.expression()?,
            _ => {}
        }
        Some(kind)
    }

    fn sent_fields(&mut self) -> Option<()> {
        self.expression()?;
        if self.skip(sym::COMMA) {
            self.list()?;
        } else if self.skip(sym::OPEN_PAREN) {
            self.list()?;
            self.expect(sym::CLOSE_PAREN)?;
        }
        Some(())
    }
}
