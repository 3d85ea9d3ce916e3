//! The variables of each state, by name and in words.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::Graph;
use crate::spin::explore::Speller;

/// Each pair of a name and a value is stored once.
#[derive(Default)]
pub struct Values {
    /// Each with the number of its values.
    names: IndexMap<String, usize>,
    pairs: IndexSet<(usize, String)>,
    /// The pairs of each state.
    pub states: Vec<Vec<u32>>,
}

impl Values {
    pub fn of(graph: &Graph) -> Self {
        let speller = Speller::new(&graph.model, &graph.layout);
        let mut all = Self::default();
        let mut names = FxHashMap::default();
        let mut scalars = FxHashMap::default();
        for state in 0..graph.states.len() {
            let snapshot = graph.snapshot(state);
            // A channel shows its messages under the first of its names.
            let mut pairs = Vec::new();
            let mut holders = FxHashMap::default();
            for (slot, value) in snapshot.slots() {
                let (name, is_channel) = *names.entry(slot).or_insert_with(|| {
                    (all.names.insert_full(speller.name(slot), 0).0, speller.is_channel(slot))
                });
                let text = || speller.text(&snapshot, slot, value);
                pairs.push(if is_channel {
                    let holder = *holders.entry(value).or_insert(name);
                    let text =
                        if holder == name || value == 0 { text() } else { all.name(holder).into() };
                    all.intern(name, text)
                } else {
                    *scalars.entry((name, value)).or_insert_with(|| all.intern(name, text()))
                });
            }
            all.states.push(pairs);
        }
        all
    }

    fn name(&self, index: usize) -> &str {
        self.names.get_index(index).map_or("", |(name, _)| name)
    }

    fn intern(&mut self, name: usize, text: String) -> u32 {
        let (pair, is_new) = self.pairs.insert_full((name, text));
        self.names[name] += usize::from(is_new);
        pair as u32
    }

    pub fn pair(&self, pair: u32) -> (&str, &str) {
        let (name, value) = &self.pairs[pair as usize];
        (self.name(*name), value)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        (0..self.pairs.len() as u32).map(|pair| self.pair(pair))
    }

    pub fn all(&self, state: usize) -> impl Iterator<Item = (&str, &str)> {
        self.states[state].iter().map(|pair| self.pair(*pair))
    }

    /// Those that have another value in some state.
    pub fn varying(&self, state: usize) -> impl Iterator<Item = (&str, &str)> {
        let varies = |pair: &&u32| self.names[self.pairs[**pair as usize].0] > 1;
        self.states[state].iter().filter(varies).map(|pair| self.pair(*pair))
    }
}
