//! The shorthand in the scripts of `tests/diagnostics`.
//!
//! In a text, `<<N PART>>` is PART N times, with its number for `§`; `↵` is a line break, `␀` a NUL and
//! `�` a byte that is not UTF-8.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static REPETITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<<(\d+) (.*?)>>").unwrap());

pub fn expand(line: &str) -> Vec<u8> {
    let repeat = |found: &Captures<'_>| {
        let (count, part): (usize, &str) = (found[1].parse().unwrap(), &found[2]);
        if part.contains('§') {
            (0..count).map(|number| part.replace('§', &number.to_string())).collect()
        } else {
            part.repeat(count)
        }
    };
    let line = line.replace('↵', "\n").replace('␀', "\0");
    let text = REPETITION.replace_all(&line, repeat);
    Vec::from_iter(text.split('�').map(str::as_bytes)).join(&0xFF)
}
