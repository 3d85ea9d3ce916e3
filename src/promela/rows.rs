//! The text that tree-sitter is given: one lexeme a row, so that a row tells its lexeme.
//!
//! Names and constants do not change how a statement parses, and a model repeats few *forms* of
//! simple statement many times. Each form is parsed once. Later statements of that form are one
//! placeholder row, and get a copy of the first one's nodes. The calls of an inline repeat a form too.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::parse::Input;
use super::{Class, Lexeme, Meaning, Shape, sym};

/// A whole statement in one row.
const PLACEHOLDER: &[u8] = b"else\n";

#[derive(Default)]
pub struct Rows {
    pub text: Vec<u8>,
    /// For each row, the index of its first lexeme. Row 0 and the last row have none of their own.
    pub starts: Vec<u32>,
    /// For each row that is a placeholder, the first lexeme of the statement that it repeats.
    pub repeats: FxHashMap<u32, u32>,
}

/// The first lexeme of the first statement of each form.
pub type Forms = FxHashMap<Vec<u8>, u32>;

/// Whether it can be part of a statement that parses the same wherever it stands.
fn is_simple(lexeme: &Lexeme) -> bool {
    match lexeme.class {
        Class::Name | Class::Constant | Class::String => true,
        Class::Keyword => matches!(
            lexeme.symbol,
            sym::ASSERT
                | sym::PRINTF
                | sym::TRUE
                | sym::FALSE
                | sym::EVAL
                | sym::LEN
                | sym::EMPTY
                | sym::NEMPTY
                | sym::FULL
                | sym::NFULL
        ),
        Class::Punctuation => {
            !matches!(lexeme.symbol, sym::OPEN_BRACE | sym::CLOSE_BRACE | sym::OPTION | sym::COLON)
        }
        _ => false,
    }
}

/// The length of the simple statement that `lexemes` start with, if they do.
fn simple_statement(lexemes: &[Lexeme]) -> Option<usize> {
    let length =
        lexemes.iter().position(|lexeme| !is_simple(lexeme)).filter(|&length| length > 1)?;
    let is_declaration = lexemes[1].class == Class::Name && lexemes[0].class == Class::Name;
    (follows_statement(&lexemes[length]) && !is_declaration).then_some(length)
}

fn follows_statement(lexeme: &Lexeme) -> bool {
    lexeme.is_separator()
        || matches!(lexeme.symbol, sym::OPTION | sym::FI | sym::OD | sym::CLOSE_BRACE)
}

/// The length of the short call or block that `lexemes` start with, if they do. One that names a type is
/// left out, as that name has to be checked.
fn short_braces(earlier: &[Lexeme], lexemes: &[Lexeme]) -> Option<usize> {
    const MOST_LEXEMES: usize = 1000;
    // The body of a `for` can follow a separator.
    let may_be_body = matches!(earlier, [.., header, _] if header.symbol == sym::CLOSE_PAREN);
    let is_block = lexemes[0].symbol == sym::OPEN_BRACE && !may_be_body;
    if lexemes[0].class != Class::Call && !is_block {
        return None;
    }
    let mut depth = 0;
    for (index, pair) in lexemes.windows(2).take(MOST_LEXEMES).enumerate() {
        match pair[0].symbol {
            _ if pair[0].class == Class::Name && pair[1].class == Class::Name => return None,
            sym::OPEN_BRACE => depth += 1,
            sym::CLOSE_BRACE if depth == 1 => {
                return follows_statement(&pair[1]).then_some(index + 1);
            }
            sym::CLOSE_BRACE => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether a statement can follow these lexemes. Other braces than those of statements hold lists.
fn precedes_statement(lexemes: &[Lexeme]) -> bool {
    let ends_statement = |lexeme: &Lexeme| lexeme.is_separator() || lexeme.symbol == sym::OPTION;
    match lexemes {
        [.., before, last] if last.symbol == sym::OPEN_BRACE => {
            ends_statement(before)
                || before.class == Class::Call
                || matches!(before.symbol, sym::ATOMIC | sym::D_STEP)
        }
        [.., last] => ends_statement(last),
        [] => false,
    }
}

/// Spin reads `;;` as one separator, and a listing has one after each statement.
fn doubles_semicolon(earlier: &[Lexeme], lexeme: &Lexeme) -> bool {
    let is_semicolon = |own: &Lexeme| own.class == Class::Separator && own.symbol == sym::SEMICOLON;
    let follows_one =
        matches!(earlier, [.., word, last] if is_semicolon(last) && !word.is_separator());
    follows_one && is_semicolon(lexeme) && !lexeme.spaced
}

impl Input<'_> {
    /// The rows of one unit. Each `skipped` range is one row, and without `forms` so is each other lexeme.
    pub fn rows(
        &self,
        unit: Range<usize>,
        shape: Shape,
        mut skipped: &[Range<usize>],
        mut forms: Option<&mut Forms>,
    ) -> Rows {
        let (open, close) = match shape {
            Shape::Units => (";\n", ""),
            Shape::Statements => ("init{\n", "}"),
            Shape::Options => ("init{if\n", "fi}"),
        };
        let mut rows = Rows {
            text: open.into(),
            starts: vec![unit.start as u32],
            repeats: FxHashMap::default(),
        };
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
            if forms.is_some() && doubles_semicolon(earlier, &self.lexemes[index]) {
                index += 1;
                continue;
            }
            let later = &self.lexemes[index..unit.end];
            let starts_statement = precedes_statement(earlier) && !in_formula;
            if starts_statement
                && let Some(forms) = forms.as_deref_mut()
                && let Some(length) = short_braces(earlier, later)
            {
                let first = *forms.entry(self.form(index..index + length)).or_insert(index as u32);
                if first != index as u32 {
                    rows.text.extend_from_slice(PLACEHOLDER);
                    rows.starts.push(index as u32);
                    rows.repeats.insert(index as u32, first);
                    index += length;
                    continue;
                }
            }
            let length = starts_statement.then(|| simple_statement(later)).flatten();
            let offset = rows.text.len();
            let row = rows.starts.len();
            let end = index + length.unwrap_or(1);
            for index in index..end {
                rows.text.extend_from_slice(self.row(index, in_formula));
                rows.text.push(b'\n');
                rows.starts.push(index as u32);
            }
            if let Some(forms) = forms.as_deref_mut().filter(|_| length.is_some()) {
                if let Some(&first) = forms.get(&rows.text[offset..]) {
                    rows.text.splice(offset.., PLACEHOLDER.iter().copied());
                    rows.starts.truncate(row + 1);
                    rows.repeats.insert(index as u32, first);
                } else {
                    forms.insert(rows.text[offset..].to_vec(), index as u32);
                }
            }
            index = end;
        }
        rows.text.extend_from_slice(close.as_bytes());
        rows.starts.extend([unit.end as u32; 2]);
        rows
    }

    fn form(&self, lexemes: Range<usize>) -> Vec<u8> {
        let mut form = Vec::with_capacity(3 * lexemes.len());
        for index in lexemes {
            form.extend_from_slice(self.row(index, false));
            form.push(b'\n');
        }
        form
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
    fn follows_proctype(&self, index: usize) -> bool {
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
