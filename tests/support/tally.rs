//! Counts what came of the inputs of a test, so that none is left out unseen.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

#[derive(Default)]
pub struct Tally(Mutex<BTreeMap<String, usize>>);

impl Tally {
    pub fn note(&self, what: &str) {
        self.add(what, 1);
    }

    pub fn add(&self, what: &str, count: usize) {
        *self.0.lock().unwrap().entry(what.to_owned()).or_default() += count;
    }

    pub fn count(&self, what: &str) -> usize {
        self.0.lock().unwrap().get(what).copied().unwrap_or(0)
    }

    /// Prints the counts, and fails unless each of these has occurred.
    #[track_caller]
    pub fn expect(&self, needed: &[&str]) {
        println!("{self}");
        for what in needed {
            assert!(self.count(what) > 0, "the test shows nothing, as none is `{what}`: {self}");
        }
    }

    /// The same for what is too rare to occur in each sample of the seeds.
    #[track_caller]
    pub fn expect_if_thorough(&self, needed: &[&str]) {
        if super::is_thorough() {
            self.expect(needed);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.0.lock().unwrap();
        let parts: Vec<String> =
            counts.iter().map(|(what, count)| format!("{what}: {count}")).collect();
        out.write_str(&parts.join("; "))
    }
}
