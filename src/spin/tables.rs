//! Reads pan's table of transitions from its source, and corrects it.

use std::io::Write;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

/// The entries of all proctypes stand in front of this.
const END_OF_ENTRIES: &[u8] = b"\t/* np_ demon: */";

/// The transition of one statement. pan later copies it to each point from which it can be taken.
struct OwnTransition {
    proctype: usize,
    /// The statement's own point.
    point: usize,
    /// As trails name it.
    id: u32,
}

pub(super) struct Tables {
    entries: Vec<OwnTransition>,
    /// By proctype and point.
    lines: FxHashMap<usize, Vec<u32>>,
    names: FxHashMap<usize, String>,
}

pub(super) fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.trim().parse().ok()
}

impl Tables {
    /// `pan.t` ties an id to its statement's own point, and `pan.c` has the line of that. It is `None` if
    /// they are not as Spin 6 writes them.
    pub fn read(source: &[u8], tables: &[u8]) -> Option<Self> {
        let arrays = Regex::new(r"(?-u)\nshort src_ln(\d+) \[\] = \{([^}]*)\}").ok()?;
        let mut lines = FxHashMap::default();
        for found in arrays.captures_iter(source) {
            let (_, [proctype, numbers]) = found.extract();
            let numbers = numbers.split(|&byte| byte == b',').map(|line| number(line).unwrap_or(0));
            lines.insert(number(proctype)?, numbers.collect());
        }
        let pattern =
            Regex::new(r"(?-u)trans\[\s*(\d+)\]\[(\d+)\]\s*= settr\((\d+),(0,0,0,0,)?").ok()?;
        let mut entries = Vec::new();
        for found in pattern.captures_iter(tables) {
            // A statement that is merged into another has an entry of zeros, which is never taken.
            if &found[3] == b"0" && found.get(4).is_some() {
                continue;
            }
            let proctype = &found[1];
            let point = &found[2];
            let id = &found[3];
            entries.push(OwnTransition {
                proctype: number(proctype)?,
                point: number(point)?,
                id: number(id)?,
            });
        }
        let headings = Regex::new(r"(?-u)/\* proctype (\d+): :?(\w+)").ok()?;
        let mut names = FxHashMap::default();
        for found in headings.captures_iter(tables) {
            let (_, [proctype, name]) = found.extract();
            names.insert(number(proctype)?, String::from_utf8_lossy(name).into_owned());
        }
        (!entries.is_empty() && !lines.is_empty()).then_some(Self { entries, lines, names })
    }

    /// The name of the process that has a transition.
    pub fn proctype_of(&self, id: u32) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.id == id)?;
        self.names.get(&entry.proctype).map(String::as_str)
    }

    pub fn line(&self, proctype: usize, point: usize) -> Option<u32> {
        self.lines.get(&proctype)?.get(point).copied().filter(|line| *line > 0)
    }

    /// `pan -d` prints the line of the point that a transition leaves, which is the same for all options.
    pub fn lines_by_id(&self) -> FxHashMap<u32, u32> {
        let line =
            |entry: &OwnTransition| Some((entry.id, self.line(entry.proctype, entry.point)?));
        self.entries.iter().filter_map(line).collect()
    }

    /// `pan.t`, changed so that the reduction takes the transitions on these sorted lines for global, and
    /// those whose line is not known. Their numbers stay, so a trail still fits the plain model.
    pub fn with_shared_lines(&self, tables: &[u8], lines: &[u32]) -> Option<Vec<u8>> {
        let (entries, rest) = tables.split_at(memchr::memmem::rfind(tables, END_OF_ENTRIES)?);
        let mut text = entries.to_vec();
        for OwnTransition { proctype, point, .. } in &self.entries {
            if self.line(*proctype, *point).is_none_or(|line| lines.binary_search(&line).is_ok()) {
                // This bit says that a transition has no global references.
                writeln!(text, "\ttrans[{proctype}][{point}]->atom &= ~8;").ok()?;
            }
        }
        text.extend_from_slice(rest);
        Some(text)
    }
}
