//! Finds the messages in the source of `weave`.
//!
//! A *phrase* is the part of a string between its `{placeholders}` and escapes. It counts as a message
//! if it has four or more parts between blanks, of which three or more are words. That leaves out XPath,
//! templates and other code. No message is looked for in:
//!
//! - attributes, which hold the help and the reasons for lints;
//! - items that are built only for tests or for fuzzing;
//! - the text of a panic, which tells of a fault in `weave` and not in its input;
//! - SQL.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use regex::Regex;

const PANICS: [&str; 5] = ["panic", "unreachable", "assert", "assert_eq", "debug_assert"];

static SQL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(SELECT|INSERT|UPDATE|DELETE|REPLACE|WITH) ").unwrap());
static GAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{[^{}]*\}|\{\{|\}\}|\\.|\\\n\s*").unwrap());
/// A word may be a quoted name or flag, and may have punctuation around it.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\(?([A-Za-z][a-z'-]*|[A-Z]+|`.*|.*`)[,;:.?)]*$").unwrap());
static TEST_ONLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^cfg ?\((all ?\()?(test|fuzzing)\b").unwrap());

pub struct Phrase {
    /// The path starts with `src`.
    pub file: PathBuf,
    pub text: String,
}

/// The messages in all modules that `src/lib.rs` leads to.
pub fn phrases_of_crate(root: &Path) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    let mut files = vec![PathBuf::from("src/lib.rs")];
    while let Some(file) = files.pop() {
        let mut scan = Scan::default();
        scan.read(fs::read_to_string(root.join(&file)).unwrap().parse().unwrap());
        for module in &scan.modules {
            files.push(file_of_module(root, &file, module));
        }
        for text in scan.strings.iter().flat_map(|string| messages_in(string)) {
            phrases.push(Phrase { file: file.clone(), text: text.to_owned() });
        }
    }
    phrases
}

fn file_of_module(root: &Path, parent: &Path, name: &str) -> PathBuf {
    let is_top_of_folder = parent.ends_with("lib.rs") || parent.ends_with("mod.rs");
    let path = if is_top_of_folder {
        parent.with_file_name(name)
    } else {
        parent.with_extension("").join(name)
    };
    let plain = path.with_extension("rs");
    if root.join(&plain).exists() { plain } else { path.join("mod.rs") }
}

fn messages_in(string: &str) -> Vec<&str> {
    if SQL.is_match(string) {
        return Vec::new();
    }
    let is_message = |phrase: &&str| {
        let parts = phrase.split_whitespace();
        parts.clone().count() >= 4 && parts.filter(|part| WORD.is_match(part)).count() >= 3
    };
    GAP.split(string).map(str::trim).filter(is_message).collect()
}

/// What one file has.
#[derive(Default)]
struct Scan {
    /// Each is as written between its quotes.
    strings: Vec<String>,
    /// The modules that it declares, and that have files of their own.
    modules: Vec<String>,
}

impl Scan {
    fn read(&mut self, stream: TokenStream) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            rest = self.read_first(rest);
        }
    }

    /// Reads what the tokens start with, and returns those that follow it.
    fn read_first<'t>(&mut self, tokens: &'t [TokenTree]) -> &'t [TokenTree] {
        use TokenTree::{Group, Ident, Literal, Punct};
        match tokens {
            [Punct(hash), Group(attribute), rest @ ..] if hash.as_char() == '#' => {
                if TEST_ONLY.is_match(&attribute.stream().to_string()) {
                    after_item(rest)
                } else {
                    rest
                }
            }
            [Punct(hash), Punct(_), Group(_), rest @ ..] if hash.as_char() == '#' => rest,
            [Ident(name), Punct(bang), Group(_), rest @ ..]
                if bang.as_char() == '!' && PANICS.iter().any(|panic| name == panic) =>
            {
                rest
            }
            // A parser's own `expect` takes a token too, and its text is a message.
            [Ident(name), Group(arguments), rest @ ..]
                if name == "expect" && arguments.stream().into_iter().count() == 1 =>
            {
                rest
            }
            [Ident(keyword), Ident(name), Punct(_), rest @ ..] if keyword == "mod" => {
                self.modules.push(name.to_string());
                rest
            }
            [Group(group), rest @ ..] => {
                self.read(group.stream());
                rest
            }
            [Literal(literal), rest @ ..] => {
                if let Some(string) = quoted(&literal.to_string()) {
                    self.strings.push(string.to_owned());
                }
                rest
            }
            _ => &tokens[1..],
        }
    }
}

/// The text of a string. Raw strings are left out, as they hold regular expressions and code.
fn quoted(literal: &str) -> Option<&str> {
    literal.trim_start_matches('b').strip_prefix('"')?.strip_suffix('"')
}

/// Skips an item, a statement or a field, which ends with its braces, a semicolon or a comma.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_last = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(mark) => matches!(mark.as_char(), ';' | ','),
        _ => false,
    };
    tokens.iter().position(is_last).map_or(&[], |last| &tokens[last + 1..])
}
