//! The test cases, as a tree of calls.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::Call;
use super::observed::Observed;
use crate::source::Diagnostic;

/// The JSON of that many takes some GB.
const MOST_CALLS: usize = 20_000_000;

/// A place in the tree, after a call.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub earlier: Option<usize>,
    pub call: usize,
    pub length: usize,
}

/// The test cases of one model.
pub struct Group {
    /// The calls before the first choice, which all its cases share.
    pub setup: Vec<usize>,
    /// If the model is a case of a description, this has its number and its factors.
    pub environment: Option<Value>,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub last: Option<usize>,
    pub group: usize,
}

#[derive(Default)]
pub struct TestSuite {
    /// Each different call once, under its JSON and its pid.
    pub calls: IndexMap<(String, i64), Call>,
    pub(super) observed: Vec<Observed>,
    /// A text among the arguments or the expected values is one of these, or else the name of a variable.
    pub(super) value_names: FxHashSet<String>,
    pub(super) groups: Vec<Group>,
    pub(super) links: Vec<Link>,
    pub(super) leaves: Vec<Leaf>,
    /// Two calls that start alike after the same calls, and end otherwise.
    pub ambiguity: Option<[usize; 2]>,
}

impl TestSuite {
    pub(super) fn intern(&mut self, call: Call) -> usize {
        let json = serde_json::to_string(&call).unwrap_or_default();
        self.calls.insert_full((json, call.pid), call).0
    }

    /// Adds the cases of one case of a description.
    pub(super) fn append(&mut self, other: Self, environment: Value) {
        let calls = Vec::from_iter(other.calls.into_values().map(|call| self.intern(call)));
        let first_link = self.links.len();
        let moved = |link: Option<usize>| link.map(|link| first_link + link);
        let link = |own: &Link| Link { earlier: moved(own.earlier), call: calls[own.call], ..*own };
        self.links.extend(other.links.iter().map(link));
        let group = self.groups.len();
        self.leaves.extend(other.leaves.iter().map(|leaf| Leaf { last: moved(leaf.last), group }));
        let setup = other.groups.iter().flat_map(|own| &own.setup).map(|call| calls[*call]);
        self.groups.push(Group { setup: setup.collect(), environment: Some(environment) });
        self.ambiguity =
            self.ambiguity.or(other.ambiguity.map(|pair| pair.map(|call| calls[call])));
        self.observed = other.observed;
        self.value_names.extend(other.value_names);
    }

    /// Leaves out each case that makes no call, or only the calls that another starts with.
    /// Unless `callers_count`, calls that differ only in their callers are the same.
    pub(super) fn keep_distinct(&mut self, callers_count: bool) {
        let mut kinds = IndexSet::<String>::new();
        let kind = |call: &Call| {
            let caller = if callers_count { call.caller } else { 0 };
            kinds
                .insert_full(
                    serde_json::to_string(&Call { caller, ..call.clone() }).unwrap_or_default(),
                )
                .0
        };
        let kind_of = Vec::from_iter(self.calls.values().map(kind));
        // The links after the same calls get one number. A link comes after the one before it.
        let mut places = IndexSet::<(Option<usize>, usize)>::new();
        let mut place_of = Vec::new();
        for link in &self.links {
            let earlier = link.earlier.map(|earlier| place_of[earlier]);
            place_of.push(places.insert_full((earlier, kind_of[link.call])).0);
        }
        let mut covered = FxHashSet::from_iter(places.iter().filter_map(|(earlier, _)| *earlier));
        self.leaves.retain(|leaf| leaf.last.is_some_and(|last| covered.insert(place_of[last])));
    }

    pub(super) fn check_size(&self) -> Result<(), Diagnostic> {
        let lengths = self.leaves.iter().filter_map(|leaf| Some(self.links[leaf.last?].length));
        if lengths.sum::<usize>().max(self.links.len()) <= MOST_CALLS {
            return Ok(());
        }
        let error = Diagnostic::error(format!(
            "the test cases pass the limit of {MOST_CALLS} calls in all"
        ));
        Err(error.note("`--shortest` covers the same steps with shorter cases"))
    }

    /// The names of the calls after which some case expects nothing.
    pub(super) fn unended(&self) -> IndexSet<&str> {
        let calls = self.links.iter().map(|link| &self.calls[link.call]);
        calls.filter(|call| call.expected.is_empty()).map(|call| &*call.call).collect()
    }

    pub(super) fn path(&self, last: Option<usize>) -> Vec<usize> {
        let links = std::iter::successors(last, |link| self.links[*link].earlier);
        Vec::from_iter(links.map(|link| self.links[link].call)).into_iter().rev().collect()
    }

    pub fn count(&self) -> usize {
        self.leaves.len()
    }

    /// Cases count from 0 here.
    pub fn group(&self, index: usize) -> &Group {
        &self.groups[self.leaves[index].group]
    }

    /// The calls after the set-up.
    pub fn case(&self, index: usize) -> Vec<usize> {
        self.path(self.leaves[index].last).split_off(self.group(index).setup.len())
    }

    /// The cases of each program, which has at most `per_file` and only one set-up.
    pub(super) fn programs(&self, per_file: usize) -> Vec<Range<usize>> {
        let groups = self.leaves.chunk_by(|left, right| left.group == right.group);
        let mut end = 0;
        let range = |cases: &[Leaf]| {
            end += cases.len();
            end - cases.len()..end
        };
        groups.flat_map(|group| group.chunks(per_file)).map(range).collect()
    }

    pub fn json_line(&self, index: usize) -> String {
        let list = |calls: &[usize]| {
            Vec::from_iter(calls.iter().filter_map(|call| Some(&*self.calls.get_index(*call)?.0.0)))
                .join(",")
        };
        let Group { setup, environment } = self.group(index);
        let environment = environment.as_ref().map(|own| format!(",\"environment\":{own}"));
        format!(
            "{{\"case\":{},\"setup\":[{}],\"calls\":[{}]{}}}\n",
            index + 1,
            list(setup),
            list(&self.case(index)),
            environment.unwrap_or_default()
        )
    }
}
