//! The `-D` and `-U` of `weave env`, which each written case keeps as its defaults.

use super::emit::HEADER;
use crate::promela::preprocess::{MacroFlag, predefined_names};

/// The directives that stand between the first comment of a case and its `#include`.
pub fn write(flags: &[MacroFlag]) -> String {
    let mut text = String::new();
    for (index, flag) in flags.iter().enumerate() {
        let name = flag.name();
        if flags[index + 1..].iter().any(|later| later.name() == name) {
            continue;
        }
        if predefined_names().any(|known| known == name) {
            text += &format!("#undef {name}\n");
        }
        if let MacroFlag::Define(definition) = flag {
            let (head, value) = definition.split_once('=').unwrap_or((definition, "1"));
            let value = value.lines().next().unwrap_or_default();
            text += &format!("#ifndef {name}\n#define {head} {value}\n#endif\n");
        }
    }
    text
}

/// A written case with blanks for its defaults of the macros that `flags` set, so that it reads as its
/// description would. The preprocessor alone cannot do that, as `#ifndef` takes `-U` for no setting.
///
/// `None` if `text` is no case, or has no such default.
pub fn without_overridden_defaults(text: &[u8], flags: &[MacroFlag]) -> Option<Vec<u8>> {
    if !text.starts_with(HEADER.as_bytes()) {
        return None;
    }
    let mut changed = text.to_vec();
    let mut lines: Vec<&mut [u8]> = changed
        .split_mut(|byte| *byte == b'\n')
        .take_while(|line| !line.starts_with(b"#include") && !line.starts_with(b"active "))
        .collect();
    let is_about_flag = |line: &[u8], directive: &str| {
        let name = line.trim_ascii_end().strip_prefix(directive.as_bytes());
        flags.iter().any(|flag| name == Some(flag.name().as_bytes()))
    };
    for start in 0..lines.len() {
        let count = match &lines[start..] {
            [first, ..] if is_about_flag(first, "#undef ") => 1,
            [first, second, third, ..]
                if is_about_flag(first, "#ifndef ")
                    && second.starts_with(b"#define ")
                    && third.starts_with(b"#endif") =>
            {
                3
            }
            _ => 0,
        };
        for line in &mut lines[start..start + count] {
            line.fill(b' ');
        }
    }
    (changed != text).then_some(changed)
}
