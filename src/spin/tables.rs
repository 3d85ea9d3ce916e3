//! Reads pan's table of transitions from its source, and corrects it.

use std::io::Write;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

/// The entries of all proctypes stand in front of this.
const END_OF_ENTRIES: &[u8] = b"\t/* np_ demon: */";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

static LINE_ARRAY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\nshort src_ln(\d+) \[\] = \{([^}]*)\}"));
/// Spin writes the claims of formulas into a file of their own, whose lines are not those of the listing.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\nS_F_MAP src_file(\d+) \[\] = \{[^;]*_spin_nvr"));
/// Its groups are the proctype, the point, the id, the next four fields, and the start of the text.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u)trans\[\s*(\d+)\]\[(\d+)\]\s*= (?:/\* c \*/ )?settr\((\d+),(\d+,\d+,\d+,\d+),"(goto |\.\(goto\)|break"|)"#,
    )
});
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)/\* proctype (\d+): :?(\w+)"));

/// The transition of one statement. pan later copies it to each point from which it can be taken.
struct OwnTransition {
    proctype: usize,
    /// The statement's own point.
    point: usize,
    /// As trails name it.
    id: u32,
    /// It leads to this point, past all statements that are merged into it.
    end: u32,
    /// pan executes no jump, and no `if`, `do` or `atomic` as such.
    is_executed: bool,
}

pub(super) struct Tables {
    entries: Vec<OwnTransition>,
    /// These are the proctype and the point of each statement that is merged into another.
    merged: Vec<(usize, usize)>,
    /// By proctype and point.
    lines: FxHashMap<usize, Vec<u32>>,
    names: FxHashMap<usize, String>,
    /// These proctypes are the claims of formulas.
    formulas: Vec<usize>,
}

pub(super) fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.trim().parse().ok()
}

/// No statement has so high an id, as the last one of each process ends it and has an entry in `pan.t`.
pub(super) fn id_count(tables: &[u8]) -> Option<u32> {
    const CALL: &str = "settr(";
    let entries = &tables[..memchr::memmem::rfind(tables, END_OF_ENTRIES)?];
    let id = |start: usize| {
        number::<u32>(entries[start + CALL.len()..].split(|byte| *byte == b',').next()?)
    };
    memchr::memmem::find_iter(entries, CALL).filter_map(id).max()?.checked_add(1)
}

impl Tables {
    /// `pan.t` ties an id to its statement's own point, and `pan.c` has the line of that. It is `None` if
    /// they are not as Spin 6 writes them.
    pub fn read(source: &[u8], tables: &[u8]) -> Option<Self> {
        let mut lines = FxHashMap::default();
        for found in LINE_ARRAY.captures_iter(source) {
            let (_, [proctype, numbers]) = found.extract();
            let numbers = numbers.split(|&byte| byte == b',').map(|line| number(line).unwrap_or(0));
            lines.insert(number(proctype)?, numbers.collect());
        }
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        for found in ENTRY.captures_iter(tables) {
            let (_, [proctype, point, id, fields, jump]) = found.extract();
            let proctype = number(proctype)?;
            let point = number(point)?;
            // A statement that is merged into another has an entry of zeros, which is never taken.
            if id == b"0" && fields == b"0,0,0,0" {
                merged.push((proctype, point));
                continue;
            }
            let has_code = fields.split(|&byte| byte == b',').nth(2) != Some(b"0");
            let is_executed = has_code && jump.is_empty();
            let end = number(fields.split(|&byte| byte == b',').nth(1)?)?;
            entries.push(OwnTransition { proctype, point, id: number(id)?, end, is_executed });
        }
        let mut names = FxHashMap::default();
        for found in HEADING.captures_iter(tables) {
            let (_, [proctype, name]) = found.extract();
            names.insert(number(proctype)?, String::from_utf8_lossy(name).into_owned());
        }
        let formulas =
            FORMULA.captures_iter(source).filter_map(|found| number(&found[1])).collect();
        (!entries.is_empty() && !lines.is_empty()).then_some(Self {
            entries,
            merged,
            lines,
            names,
            formulas,
        })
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

    pub fn ends_by_id(&self) -> FxHashMap<u32, u32> {
        self.entries.iter().map(|entry| (entry.id, entry.end)).collect()
    }

    /// The line of each statement that pan can execute, by its id. Those in a `d_step` are missing.
    pub fn lines_of_statements(&self) -> FxHashMap<u32, u32> {
        let mut lines = FxHashMap::default();
        // Within a proctype, ids and points count up together.
        let mut id_of_point_zero = FxHashMap::default();
        for &OwnTransition { proctype, point, id, is_executed, .. } in &self.entries {
            if self.formulas.contains(&proctype) {
                continue;
            }
            id_of_point_zero.insert(proctype, id.wrapping_sub(point as u32));
            if is_executed && let Some(line) = self.line(proctype, point) {
                lines.insert(id, line);
            }
        }
        for &(proctype, point) in &self.merged {
            if let Some((zero, line)) =
                id_of_point_zero.get(&proctype).zip(self.line(proctype, point))
            {
                lines.insert(zero.wrapping_add(point as u32), line);
            }
        }
        lines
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
