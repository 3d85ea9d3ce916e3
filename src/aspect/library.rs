//! The aspects of `aspects/`, built into the program.

use crate::source::Diagnostic;

pub struct LibraryAspect {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! entries {
    ($($name:literal)*) => {
        &[$(LibraryAspect { name: $name, text: include_str!(concat!("../../aspects/", $name, ".asp")) }),*]
    };
}

pub const ENTRIES: &[LibraryAspect] = entries! {
    "always" "at_most" "between" "capacity" "corrupting" "crash" "delete_statement" "duplicating" "eventually"
    "fair_faults" "fault_budget" "forgotten_else" "invariant" "lossy" "mutual_exclusion" "negate_guard"
    "never" "never_between" "never_full" "no_jump_out" "off_by_one" "only_between" "order" "overflow" "progress" "remove_atomic"
    "reordering" "response" "rules" "swap_statements" "tracing" "until" "weaken_comparison"
};

/// A hyphen is as good as an underscore.
pub fn find(name: &str) -> Result<&'static LibraryAspect, Diagnostic> {
    ENTRIES.iter().find(|entry| entry.name == name.replace('-', "_")).ok_or_else(|| {
        Diagnostic::error(format!("the library has no aspect `{name}`"))
            .suggest(name, ENTRIES.iter().map(|entry| entry.name))
            .note("`weave library` lists them; the name of a file goes in quotes")
    })
}

impl LibraryAspect {
    /// Its first comment line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("// ")
    }

    /// Each parameter, with `?` after one that has a default.
    pub fn parameters(&self) -> Vec<String> {
        let lines =
            self.text.lines().filter_map(|line| line.strip_prefix("param ")?.split("//").next());
        let brief = |line: &str| match line.split_once('=') {
            Some((name, _)) => format!("{}?", name.trim()),
            None => line.trim().to_owned(),
        };
        lines.map(brief).collect()
    }
}
