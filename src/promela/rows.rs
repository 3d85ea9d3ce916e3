//! The text that tree-sitter is given: one lexeme a row, so that a row tells its lexeme.
//!
//! A row of statements that [`super::common`] can read is one placeholder row.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::common::{Loose, Reader};
use super::parse::Input;
use super::{Class, Lexeme, Meaning, Shape, sym};

/// A whole statement in one row.
const PLACEHOLDER: &[u8] = b"else\n";

#[derive(Default)]
pub struct Rows {
    pub text: Vec<u8>,
    /// For each row, the index of its first lexeme. Row 0 and the last row have none of their own.
    pub starts: Vec<u32>,
    /// The nodes of all statements that placeholders stand for.
    pub common: Vec<Loose>,
    /// For the first lexeme of each such placeholder, which of those nodes are its own.
    pub placeholders: FxHashMap<u32, Range<usize>>,
}

/// Whether a statement can start with `next` after these lexemes. Other braces than those of statements hold lists.
fn precedes_statement(lexemes: &[Lexeme], next: &Lexeme) -> bool {
    let ends_statement = |lexeme: &Lexeme| lexeme.is_separator() || lexeme.symbol == sym::OPTION;
    match lexemes {
        // The body of a `for` can follow a separator.
        [.., header, _] if header.symbol == sym::CLOSE_PAREN && next.symbol == sym::OPEN_BRACE => {
            false
        }
        [.., before, last] if last.symbol == sym::OPEN_BRACE => {
            ends_statement(before)
                || before.class == Class::Call
                || matches!(before.symbol, sym::ATOMIC | sym::D_STEP)
        }
        [.., last] => ends_statement(last),
        [] => false,
    }
}

impl Input<'_> {
    /// The rows of one unit. Each `skipped` range is one row, and without `reads_common` so is each other lexeme.
    pub fn rows(
        &self,
        unit: Range<usize>,
        shape: Shape,
        mut skipped: &[Range<usize>],
        reads_common: bool,
    ) -> Rows {
        let (open, close) = match shape {
            Shape::Units => (";\n", ""),
            Shape::Statements => ("init{\n", "}"),
            Shape::Options => ("init{if\n", "fi}"),
        };
        let mut rows =
            Rows { text: open.into(), starts: vec![unit.start as u32], ..Rows::default() };
        let mut reader = Reader::new(self);
        let in_formula = self.lexemes[unit.start].symbol == sym::LTL;
        let mut index = unit.start;
        while index < unit.end {
            if let [first, rest @ ..] = skipped
                && first.start == index
            {
                rows.text.extend_from_slice(PLACEHOLDER);
                rows.starts.push(index as u32);
                (index, skipped) = (first.end, rest);
                continue;
            }
            let earlier = &self.lexemes[unit.start..index];
            let is_worth_trying =
                reads_common && !in_formula && precedes_statement(earlier, &self.lexemes[index]);
            let known = reader.nodes.len();
            rows.starts.push(index as u32);
            // A skipped statement may be whole in itself.
            let limit = skipped.first().map_or(unit.end, |next| next.start);
            if is_worth_trying && let Some(end) = reader.statements(index..limit) {
                rows.text.extend_from_slice(PLACEHOLDER);
                rows.placeholders.insert(index as u32, known..reader.nodes.len());
                index = end;
            } else {
                rows.text.extend_from_slice(self.row(index, in_formula));
                rows.text.push(b'\n');
                index += 1;
            }
        }
        rows.common = reader.nodes;
        rows.text.extend_from_slice(close.as_bytes());
        rows.starts.extend([unit.end as u32; 2]);
        rows
    }

    fn row(&self, index: usize, in_formula: bool) -> &[u8] {
        let lexeme = &self.lexemes[index];
        match lexeme.class {
            // Some names are operators: `in` in a `for`, and several in a formula.
            Class::Name if lexeme.symbol != sym::IN && !in_formula => b"x",
            Class::Constant => b"0",
            Class::Stray => b"`",
            Class::String => b"\"\"",
            Class::Separator | Class::Implied => b";",
            Class::CGuard => b"[ ]",
            Class::CBlock => b"{}",
            Class::Definition => b"inline x(){}",
            Class::Call => b"x()",
            _ if lexeme.symbol == sym::COLON && self.follows_proctype(index) => b"@",
            _ => self.store.symbols.bytes(lexeme.symbol),
        }
    }

    /// Whether `P` or `P[…]` stands before `index`, where `P` is a proctype.
    pub(super) fn follows_proctype(&self, index: usize) -> bool {
        const LONGEST_PID: usize = 200;
        let mut depth = 0;
        let name = self.lexemes[..index].iter().rev().take(LONGEST_PID).find(|lexeme| {
            depth += i32::from(lexeme.symbol == sym::CLOSE_BRACKET);
            let is_outside = depth == 0;
            depth -= i32::from(lexeme.symbol == sym::OPEN_BRACKET);
            is_outside
        });
        name.is_some_and(|name| matches!((self.meaning)(name.symbol), Some(Meaning::Proctype)))
    }
}
