//! The distance of two lists of events: the longer one's length, less their longest common subsequence.

use rayon::prelude::*;

use super::events::List;
use crate::cancel::Cancel;
use crate::source::Diagnostic;

/// Between lists that are never to be joined. No others are as far apart, as a list has 255 events at most.
pub const APART: u16 = 256;

/// Row `i` has the distances from `i` to each later list.
#[derive(Clone)]
pub struct Distances(pub Vec<Vec<u16>>);

impl Distances {
    pub fn between(&self, left: usize, right: usize) -> u16 {
        let first = left.min(right);
        let second = left.max(right);
        if first == second { 0 } else { self.0[first][second - first - 1] }
    }

    /// `kinds` is above each event.
    pub fn of(lists: &[List], kinds: usize, cancel: &Cancel) -> Result<Self, Diagnostic> {
        let row = |places: &mut Vec<[u64; 4]>, (index, list): (usize, &List)| {
            cancel.check()?;
            for (place, event) in list.events.iter().enumerate() {
                places[*event as usize][place / 64] |= 1 << (place % 64);
            }
            let common =
                [common::<1>, common::<2>, common::<3>, common::<4>][list.events.len() / 64];
            let distance = |other: &List| match other.group == list.group {
                true => {
                    list.events.len().max(other.events.len()) as u16 - common(places, &other.events)
                }
                false => APART,
            };
            let row = lists[index + 1..].iter().map(distance).collect();
            list.events.iter().for_each(|event| places[*event as usize] = [0; 4]);
            Ok(row)
        };
        let rows = lists.par_iter().enumerate().map_init(|| vec![[0; 4]; kinds], row);
        rows.collect::<Result<_, _>>().map(Self)
    }
}

/// The length of the longest common subsequence, 64 cells of its table at a time. `places` has a bit for
/// each place of each event in the one list. A zero in `row` marks where that length goes up.
fn common<const WORDS: usize>(places: &[[u64; 4]], other: &[u32]) -> u16 {
    let mut row = [u64::MAX; WORDS];
    for event in other {
        let mut carry = false;
        for (word, matches) in row.iter_mut().zip(&places[*event as usize]) {
            let sum;
            (sum, carry) = word.carrying_add(*word & matches, carry);
            *word = sum | (*word & !matches);
        }
    }
    row.iter().map(|word| word.count_zeros() as u16).sum()
}
