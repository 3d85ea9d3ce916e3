//! The flags and variables that the user has for sbatch.

use crate::source::Diagnostic;

/// These short flags take no value, so another may follow in the same word, as in `-HW`.
const SWITCHES: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];

/// A flag of sbatch. Its long name may be cut down to its first `shortest` letters.
struct Flag {
    long: &'static str,
    shortest: usize,
    short: Option<char>,
}

const ARRAY: Flag = Flag { long: "array", shortest: 2, short: Some('a') };
const WAIT: Flag = Flag { long: "wait", shortest: 4, short: Some('W') };
const WRAP: Flag = Flag { long: "wrap", shortest: 2, short: None };
const TEST_ONLY: Flag = Flag { long: "test-only", shortest: 2, short: None };
const CLUSTERS: Flag = Flag { long: "clusters", shortest: 7, short: Some('M') };
const MEMORY: [Flag; 3] = [
    Flag { long: "mem", shortest: 3, short: None },
    Flag { long: "mem-per-cpu", shortest: 9, short: None },
    Flag { long: "mem-per-gpu", shortest: 9, short: None },
];
const MEMORY_VARIABLES: [&str; 3] =
    ["SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"];

impl Flag {
    /// If `word` is this flag, gives the value in it, which may be empty.
    fn value_in<'a>(&self, word: &'a str) -> Option<&'a str> {
        if let Some(long) = word.strip_prefix("--") {
            let (name, value) = long.split_once('=').unwrap_or((long, ""));
            let is_named = name.len() >= self.shortest && self.long.starts_with(name);
            return is_named.then_some(value);
        }
        let short = self.short?;
        let is_other_switch = |letter| letter != short && SWITCHES.contains(&letter);
        word.strip_prefix('-')?.trim_start_matches(is_other_switch).strip_prefix(short)
    }

    fn is(&self, word: &str) -> bool {
        self.value_in(word).is_some()
    }
}

pub fn check_flags(flags: &[String]) -> Result<(), Diagnostic> {
    let is_own = |word: &&String| [ARRAY, WRAP, WAIT, TEST_ONLY].iter().any(|own| own.is(word));
    let Some(flag) = flags.iter().find(is_own) else { return Ok(()) };
    Err(Diagnostic::error(format!("`{flag}` cannot be passed on to sbatch"))
        .note("`weave` makes the array and waits for it; see `--tasks`, `--jobs` and `--detach`"))
}

/// This flag only keeps sbatch from printing the id of the job. In other spellings it is passed on, and the
/// job is then found by its name.
pub fn is_quiet(word: &str) -> bool {
    ["--quiet", "-Q"].contains(&word)
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn sets_memory(flags: &[String], variable: impl Fn(&str) -> Option<String>) -> bool {
    flags.iter().any(|word| MEMORY.iter().any(|flag| flag.is(word)))
        || MEMORY_VARIABLES.iter().any(|name| variable(name).is_some())
}

/// The clusters of which sbatch is to pick one, separated by commas. `None` means the local cluster.
pub fn clusters(flags: &[String], variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    for (index, word) in flags.iter().enumerate().rev() {
        match CLUSTERS.value_in(word) {
            Some("") => return flags.get(index + 1).cloned(),
            Some(names) => return Some(names.to_owned()),
            None => {}
        }
    }
    variable("SLURM_CLUSTERS").or_else(|| variable("SBATCH_CLUSTERS"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(String::from).collect()
    }

    fn only(set: &'static str) -> impl Fn(&str) -> Option<String> {
        move |name| (name == set).then(|| "value".into())
    }

    #[test]
    fn own_flags_are_refused_in_each_spelling() {
        for flag in words("--array=1 --arr -a1 -Ha --wait -W -vW -Wv --wrap=x --test") {
            assert!(check_flags(std::slice::from_ref(&flag)).is_err(), "{flag}");
        }
        assert!(check_flags(&words("--wait-all-nodes=1 -Aa -pWide --account=a -H -")).is_ok());
    }

    #[test]
    fn memory_is_set_by_a_flag_or_a_variable() {
        for flag in words("--mem=1G --mem --mem-per-cpu=1 --mem-per-c=1 --mem-per-gpu=1") {
            assert!(sets_memory(std::slice::from_ref(&flag), only("")), "{flag}");
        }
        assert!(sets_memory(&[], only("SBATCH_MEM_PER_NODE")));
        assert!(!sets_memory(&words("--mem-bind=local -mblock"), only("SBATCH_MEM_BIND")));
    }

    #[test]
    fn the_last_flag_names_the_clusters() {
        let named = |line| clusters(&words(line), only("SBATCH_CLUSTERS")).unwrap();
        assert_eq!(named("-Ma --clusters=b,c"), "b,c");
        assert_eq!(named("--cluster=a -M b"), "b");
        assert_eq!(named("--cluster-constraint=a"), "value");
        assert_eq!(clusters(&[], only("")), None);
    }
}
