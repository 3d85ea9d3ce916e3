//! Comments that allow a warning.
//!
//! ```text
//! heard = 2;  // weave: allow constant-range
//! /* weave: allow dead-code, misplaced-else */      alone on its line, it is for the next line
//! // weave: allow-file never-started
//! ```

use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::source::{File, Sources, Span};

const MARK: &str = "weave:";

/// The names that the comments of one file allow, by their line. The whole file has the line `None`.
type Allowed = FxHashMap<Option<u32>, Vec<String>>;

#[derive(Default)]
pub struct Allowances {
    /// Each file is known by its first offset.
    files: FxHashMap<u32, Allowed>,
}

impl Allowances {
    /// The names that are allowed at `place`, misspelt ones too.
    pub fn at(&mut self, sources: &Sources, place: Span) -> impl Iterator<Item = &str> {
        let place = sources.visible(place);
        let file = sources.file(place);
        let allowed = self.files.entry(file.content().start).or_insert_with(|| read(file));
        let lines = [None, Some(file.line(place.start))];
        lines.into_iter().filter_map(|line| allowed.get(&line)).flatten().map(String::as_str)
    }
}

/// The comment that allows the rule of this name on its line.
pub fn comment(rule: &str) -> String {
    format!("/* {MARK} allow {rule} */")
}

fn read(file: &File) -> Allowed {
    let mut allowed = Allowed::default();
    for start in memmem::find_iter(&file.bytes, MARK) {
        let line = file.line(file.span(start..start).start);
        let line_start = file.line_starts()[line as usize - 1] as usize;
        let before = file.bytes[line_start..start].trim_ascii_end();
        let Some(code) = before.strip_suffix(b"//").or(before.strip_suffix(b"/*")) else {
            continue;
        };
        let rest = &file.bytes[start + MARK.len()..];
        let end =
            rest.iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'*')).unwrap_or(rest.len());
        let text = String::from_utf8_lossy(&rest[..end]);
        let mut words = text.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty());
        let scope = match words.next() {
            Some("allow") if code.trim_ascii().is_empty() => Some(line + 1),
            Some("allow") => Some(line),
            Some("allow-file") => None,
            _ => continue,
        };
        allowed.entry(scope).or_default().extend(words.map(str::to_owned));
    }
    allowed
}
