//! The shorthand in the scripts of `tests/diagnostics`.
//!
//! In a text, `<<N PART>>` is PART N times, with its number for `§`; `↵` is a line break, `␀` a NUL and
//! `�` a byte that is not UTF-8.

use regex::{Captures, Regex};

pub fn expand(line: &str) -> Vec<u8> {
    let repeat = |found: &Captures<'_>| {
        let count: u32 = found[1].parse().unwrap();
        (0..count).map(|number| found[2].replace('§', &number.to_string())).collect::<String>()
    };
    let text = Regex::new(r"<<(\d+) (.*?)>>").unwrap().replace_all(line, repeat);
    let bytes = |character: char| match character {
        '↵' => vec![b'\n'],
        '␀' => vec![0],
        '�' => vec![0xFF],
        _ => character.to_string().into_bytes(),
    };
    text.chars().flat_map(bytes).collect()
}
