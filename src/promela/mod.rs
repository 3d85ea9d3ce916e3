//! Promela as Spin reads it: from bytes to a syntax tree.
//!
//! The stages are [`preprocess`], `lexeme` (Spin's tokens), `stream` (inlines expanded and
//! separators made explicit), `parse` (tree-sitter) and `lower` (the [`Tree`]).

mod code;
mod common;
mod edits;
mod failure;
mod lexeme;
mod lower;
mod macro_calls;
mod origin;
mod parse;
pub mod preprocess;
mod restrictions;
mod rows;
mod rule;
mod search;
mod spelling;
mod stream;
mod stretch;
mod symbol;
mod syntax;
mod syntax_error;

pub use code::{Code, Shape, read_stream};
pub use lexeme::{Class, Lexeme, needs_blank, write_lexemes};
pub use origin::{Call, CallId, MacroArgument, Origin, OriginId, Origins};
pub use parse::LANGUAGE;
pub use spelling::{
    canonical, code_length, code_words, comment_length, is_valid, quoted_length, tidy, words,
};
pub use stream::Meaning;
pub use symbol::{Symbol, Symbols, keywords, sym};
pub use syntax::{Kind, Node, NodeId, Tree};

use crate::source::Sources;

/// What all texts of one run share. It only grows.
#[derive(Default)]
pub struct Store {
    pub sources: Sources,
    pub symbols: Symbols,
    pub origins: Origins,
}

impl Store {
    /// The opposite of [`Self::marker_name`].
    pub fn marked_name(&self, name: Symbol) -> String {
        self.symbols.text(name).replace("\\\"", "\"").replace(r"\\", r"\")
    }

    /// A file's name as it stands between the quotes of a line marker.
    pub fn marker_name(&self, name: &str) -> Symbol {
        let escaped = name.replace('\\', r"\\").replace('"', "\\\"");
        self.symbols.intern(escaped.replace(char::is_control, "?").as_bytes())
    }
}
