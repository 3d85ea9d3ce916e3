//! What a `printf` or a `printm` prints for given values.
//!
//! It is what Spin's simulator prints, but that takes the names for `%e` from the wrong `mtype` if the
//! argument is a constant or the field of a structure.

use super::probes::line_of;
use crate::promela::{Class, Kind, Node};
use crate::semantics::Model;

/// A report of values is this, the line of its statement, [`PRINTS`], and the values.
pub const PRINT_START: &str = "weave: line ";
pub const PRINTS: &str = " prints";

enum Piece {
    Byte(u8),
    /// The letter after a `%`.
    Conversion(u8),
}

fn pieces(print: Node<'_>) -> Vec<Piece> {
    if print.is(Kind::Printm) {
        return vec![Piece::Conversion(b'e')];
    }
    let format = print.lexemes().iter().find(|lexeme| lexeme.class == Class::String);
    let mut rest = format.map_or(&[][..], |format| print.code.store.symbols.bytes(format.symbol));
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (piece, length) = match *rest {
            [b'\\', b'n', ..] => (Some(Piece::Byte(b'\n')), 2),
            [b'\\', b't', ..] => (Some(Piece::Byte(b'\t')), 2),
            [b'\\', byte, ..] | [b'%', byte @ b'%', ..] => (Some(Piece::Byte(byte)), 2),
            [b'%', letter, ..] => (Some(Piece::Conversion(letter)), 2),
            [b'"', ..] | [] => (None, 1),
            [byte, ..] => (Some(Piece::Byte(byte)), 1),
        };
        pieces.extend(piece);
        rest = &rest[length..];
    }
    pieces
}

pub fn prints_a_name(print: Node<'_>) -> bool {
    pieces(print).iter().any(|piece| matches!(piece, Piece::Conversion(b'e')))
}

/// A statement that reports the values which `print` would print.
///
/// Spin evaluates no argument for which the format has no place. But all of them stay, as they decide
/// whether it takes the statement for local.
pub fn reporting(print: Node<'_>) -> String {
    let places = pieces(print).iter().filter(|piece| matches!(piece, Piece::Conversion(_))).count();
    let conversions = " %d".repeat(places.min(print.operands().count()));
    let arguments = String::from_iter(print.operands().map(|value| format!(", {}", value.text())));
    format!(r#"printf("\n{PRINT_START}{}{PRINTS}{conversions}\n"{arguments})"#, line_of(print))
}

pub fn output(model: &Model, print: Node<'_>, values: &[i32]) -> Vec<u8> {
    let mut arguments = print.operands().zip(values);
    let mut output = Vec::new();
    for piece in pieces(print) {
        let letter = match piece {
            Piece::Conversion(letter) => letter,
            Piece::Byte(byte) => {
                output.push(byte);
                continue;
            }
        };
        let Some((argument, &value)) = arguments.next() else { continue };
        let text = match letter {
            b'c' => {
                output.push(value as u8);
                continue;
            }
            b'd' => value.to_string(),
            b'e' => model.value_text(Some(model.mtype_of(argument).unwrap_or_default()), value),
            b'o' => format!("{value:o}"),
            b'u' => value.cast_unsigned().to_string(),
            b'x' => format!("{value:x}"),
            _ => continue,
        };
        output.extend_from_slice(text.as_bytes());
    }
    output
}
