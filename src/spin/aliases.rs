//! Gives the names of a model that clash with C other names, in the code of pan alone.
//!
//! Only `spin -a` gets the text with these aliases. The transitions keep their numbers, so a trail fits the
//! model as it is. In pan's strings and comments the names are put back, so that all that pan prints is in
//! the model's own terms.

use std::ops::Range;

use memchr::memmem;

use super::verifier::{Attempt, Verifier};
use crate::promela::{code_words, comment_length, quoted_length};

/// It has no `_`, as Spin reads a `select` otherwise if its variable has one.
const SUFFIX: &str = "W3ave";
pub(super) const SOURCES: [&str; 5] = ["pan.c", "pan.h", "pan.m", "pan.b", "pan.t"];

/// The words that are operators in a formula, and can be names elsewhere.
const OPERATORS: [&str; 4] = ["next", "until", "release", "always"];

/// The listing with an alias for each of the sorted `names`.
pub(super) fn with_aliases(listing: &[u8], names: &[String]) -> Vec<u8> {
    if names.is_empty() {
        return listing.to_vec();
    }
    let mut text = Vec::with_capacity(listing.len());
    for line in listing.split_inclusive(|byte| *byte == b'\n') {
        let mut written = 0;
        let names_in_strings = line.starts_with(b"c_state") || line.starts_with(b"c_track");
        for word in code_words(line, names_in_strings).filter(|word| needs_alias(line, word, names))
        {
            text.extend_from_slice(&line[written..word.end]);
            text.extend_from_slice(SUFFIX.as_bytes());
            written = word.end;
        }
        text.extend_from_slice(&line[written..]);
    }
    text
}

fn needs_alias(line: &[u8], word: &Range<usize>, names: &[String]) -> bool {
    let has = |text: &[u8]| names.binary_search_by(|name| name.as_bytes().cmp(text)).is_ok();
    let text = &line[word.clone()];
    // Embedded C has the locals of a proctype `Name` as `PName->`.
    let is_named = has(text) || text.strip_prefix(b"P").is_some_and(has);
    // pan is told a claim by its name.
    let is_claim = matches!(line[..word.start].trim_ascii_end(), b"ltl" | b"never");
    let is_operator =
        line.starts_with(b"ltl") && OPERATORS.iter().any(|operator| operator.as_bytes() == text);
    is_named && !is_claim && !is_operator
}

pub(super) fn without_aliases(text: &str) -> String {
    text.replace(SUFFIX, "")
}

/// The model's name for a name in C.
pub(super) fn original(name: &str) -> &str {
    name.strip_suffix(SUFFIX).unwrap_or(name)
}

/// A line of C with the model's own names in its strings and comments.
fn restored(mut line: &[u8], out: &mut Vec<u8>) {
    while !line.is_empty() {
        let length = comment_length(line).or_else(|| quoted_length(line));
        let (part, rest) = line.split_at(length.unwrap_or(1));
        let mut written = 0;
        for start in memmem::find_iter(part, SUFFIX).filter(|_| length.is_some()) {
            out.extend_from_slice(&part[written..start]);
            written = start + SUFFIX.len();
        }
        out.extend_from_slice(&part[written..]);
        line = rest;
    }
}

impl Verifier<'_> {
    pub(super) fn restore_names(&self) -> Attempt<()> {
        let finder = memmem::Finder::new(SUFFIX);
        for file in SOURCES.iter().filter(|_| !self.aliased.is_empty()) {
            let source = self.read(file)?;
            let mut changed = Vec::with_capacity(source.len());
            for line in source.split_inclusive(|byte| *byte == b'\n') {
                match finder.find(line) {
                    Some(_) => restored(line, &mut changed),
                    None => changed.extend_from_slice(line),
                }
            }
            self.write(file, &changed)?;
        }
        Ok(())
    }
}
