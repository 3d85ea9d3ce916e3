//! The form that each part of a pointcut has while it is compiled.

use crate::promela::Kind;

/// A pointcut as a test on one element.
#[derive(Clone, Default)]
pub(super) struct Filter {
    pub kind: Option<Kind>,
    /// All of these hold.
    pub tests: Vec<String>,
    /// Whether only join points can pass. If not, `closed` says so.
    pub is_bounded: bool,
    /// The tests of its `label()`s, through which bare braces are reached, and those for stretches.
    pub labels: Vec<String>,
    /// Holds for members that are selected by a label, which encloses its statement.
    pub encloses_itself: Option<String>,
    pub walks: bool,
}

pub(super) fn any_of(tests: impl IntoIterator<Item = String>) -> Option<String> {
    let tests: Vec<String> = tests.into_iter().collect();
    match &tests[..] {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(format!("({})", tests.join(" or "))),
    }
}

impl Filter {
    pub fn of(kind: Kind, tests: impl IntoIterator<Item = String>) -> Self {
        Self { kind: Some(kind), ..Self::bounded(tests) }
    }

    /// A stretch is selected only by the pointcut that asks for it.
    pub fn of_stretch(kind: Kind, tests: impl IntoIterator<Item = String>) -> Self {
        let filter = Self::of(kind, tests);
        Self { labels: vec![filter.predicate()], ..filter }
    }

    pub fn bounded(tests: impl IntoIterator<Item = String>) -> Self {
        Self { tests: tests.into_iter().collect(), is_bounded: true, ..Self::default() }
    }

    /// Tests that say nothing of an element's kind.
    pub fn open(tests: impl IntoIterator<Item = String>) -> Self {
        Self { tests: tests.into_iter().collect(), ..Self::default() }
    }

    pub fn predicate(&self) -> String {
        let own = self.kind.map(|kind| format!("self::{}", kind.name()));
        own.into_iter().chain(self.tests.iter().cloned()).collect::<Vec<_>>().join(" and ")
    }

    pub fn step(&self, axis: &str) -> String {
        let tests = if self.tests.is_empty() {
            String::new()
        } else {
            format!("[{}]", self.tests.join(" and "))
        };
        format!("{axis}::{}{tests}", self.kind.map_or("*", Kind::name))
    }
}
