//! Ranks the tests `factor = value` by how many runs they class rightly as passing or failing.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Role, Status, Table};

const TESTS_SHOWN: usize = 10;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Side {
    pub runs: u64,
    pub fail: u64,
    /// The sum of a hash of each run, which tells one set of runs from another.
    #[serde(skip)]
    members: u64,
}

#[derive(Serialize)]
pub struct Test<'a> {
    pub factor: &'a str,
    /// `=` or `!=`, whichever side fails more often.
    pub operator: &'static str,
    pub value: &'a str,
    /// The runs that fail where it holds, and that pass where it does not.
    pub right: u64,
    pub holds: Side,
    pub otherwise: Side,
}

impl Side {
    fn add(&mut self, other: Self) {
        (self.runs, self.fail) = (self.runs + other.runs, self.fail + other.fail);
        self.members = self.members.wrapping_add(other.members);
    }

    fn without(self, part: Self) -> Self {
        let members = self.members.wrapping_sub(part.members);
        Self { runs: self.runs - part.runs, fail: self.fail - part.fail, members }
    }
}

/// Of the tests that pick the same runs, the first stands for all.
pub fn best_tests(table: &Table) -> Vec<Test<'_>> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let decided = table
        .runs
        .iter()
        .enumerate()
        .filter(|(_, entry)| matches!(entry.status, Status::Pass | Status::Fail));
    let decided = Vec::from_iter(decided.map(|(run, entry)| {
        (
            run,
            Side {
                runs: 1,
                fail: (entry.status == Status::Fail).into(),
                members: hasher.hash_one(run),
            },
        )
    }));
    let mut all = Side::default();
    let mut tests = Vec::new();
    decided.iter().for_each(|(_, one)| all.add(*one));
    for column in table.columns.iter().filter(|column| column.role != Role::Result) {
        let mut sides = vec![Side::default(); column.values.len()];
        decided.iter().for_each(|(run, one)| sides[column.index(*run)].add(*one));
        for (value, equal) in column.values.iter().zip(sides) {
            let unequal = all.without(equal);
            let (operator, holds, otherwise) =
                match (equal.fail * unequal.runs).cmp(&(unequal.fail * equal.runs)) {
                    std::cmp::Ordering::Greater => ("=", equal, unequal),
                    std::cmp::Ordering::Less => ("!=", unequal, equal),
                    std::cmp::Ordering::Equal => continue,
                };
            let right = holds.fail + otherwise.runs - otherwise.fail;
            tests.push(Test { factor: &column.name, operator, value, right, holds, otherwise });
        }
    }
    tests.sort_by_key(|test| (Reverse(test.right), test.value.is_empty(), test.operator != "="));
    let mut seen = FxHashSet::default();
    tests.into_iter().filter(|test| seen.insert(test.holds.members)).take(TESTS_SHOWN).collect()
}
