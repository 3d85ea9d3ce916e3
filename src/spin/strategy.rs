//! How pan is built and started, and what is tried next when that was not enough.
//!
//! Most searches are small, so the first strategy is the one that starts soonest: a quick compiler and
//! a small table. Each attempt that ends without a verdict names what it [`Need`]s, and
//! [`Strategy::next`] answers that. Nothing here starts a process.

use super::Budget;

/// Clearing a larger table takes longer than most searches.
pub(super) const QUICK_TABLE_BITS: u32 = 16;
/// With only a quick compiler, a long search never starts anew with a larger table.
const ONLY_TABLE_BITS: u32 = 20;
const LARGE_TABLE_BITS: u32 = 24;
const FIRST_DEPTH: u64 = 10_000;
const LARGE_DEPTH: u64 = 2_000_000;
/// This is the size that pan gives a state unless it is told another.
const USUAL_VECTOR: u64 = 1024;
const BYTES_PER_DEPTH: u64 = 64;
const BYTES_PER_SLOT: u64 = 8;
/// A search in which fewer states than this fit into memory is not worth starting.
const FEWEST_STATES: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Strategy {
    pub is_optimised: bool,
    pub may_reduce: bool,
    /// The most bytes of a state, if that is not pan's usual size.
    pub vector: Option<u64>,
    pub depth: u64,
    /// The hash table has two to the power of this many slots.
    pub table_bits: u32,
}

/// What an attempt lacked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The search is long enough to pay for an optimising compiler.
    Speed,
    Depth,
    /// A state has this many bytes. It is 0 where pan does not say how many.
    Vector(u64),
    Memory,
    /// pan has found the partial order reduction invalid, for this reason.
    NoReduction(String),
}

/// The sizes that no strategy may pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    depth: u64,
    table_bits: u32,
    vector: u64,
    /// The user has given pan a depth, which replaces that of each strategy.
    pub is_depth_given: bool,
}

impl Limits {
    /// The stack may take half of the memory, and the hash table a quarter.
    pub fn new(budget: Budget, is_depth_given: bool) -> Self {
        let bytes = budget.memory_mb << 20;
        Self {
            depth: (bytes / 2 / BYTES_PER_DEPTH).min(i32::MAX as u64),
            table_bits: (bytes / 4 / BYTES_PER_SLOT).ilog2(),
            vector: bytes / FEWEST_STATES,
            is_depth_given,
        }
    }
}

impl Strategy {
    pub fn first(limits: Limits, may_reduce: bool, can_optimise: bool) -> Self {
        let table_bits = if can_optimise { QUICK_TABLE_BITS } else { ONLY_TABLE_BITS };
        Self {
            is_optimised: false,
            may_reduce,
            vector: None,
            depth: FIRST_DEPTH.min(limits.depth),
            table_bits: table_bits.min(limits.table_bits),
        }
    }

    /// The strategy that answers `need`, or `None` if there is none within the limits. Each answer
    /// raises a size or sets a switch for good, so a search cannot be repeated for ever.
    pub fn next(self, need: &Need, limits: Limits) -> Option<Self> {
        match need {
            Need::Speed if !self.is_optimised => Some(Self {
                is_optimised: true,
                depth: self.depth.max(LARGE_DEPTH).min(limits.depth),
                table_bits: LARGE_TABLE_BITS.min(limits.table_bits),
                ..self
            }),
            Need::Depth if self.depth < limits.depth && !limits.is_depth_given => {
                Some(Self { depth: (self.depth * 10).min(limits.depth), ..self })
            }
            Need::Vector(bytes) => self.with_vector_for(*bytes, limits),
            Need::NoReduction(_) if self.may_reduce => Some(Self { may_reduce: false, ..self }),
            _ => None,
        }
    }

    fn with_vector_for(self, bytes: u64, limits: Limits) -> Option<Self> {
        let needed = if bytes == 0 { self.vector.unwrap_or(USUAL_VECTOR) } else { bytes };
        // If the state should have fitted already, a flag of the user's has set the size.
        let should_have_fitted = self.vector.is_some_and(|size| size > needed);
        if should_have_fitted || needed >= limits.vector {
            return None;
        }
        Some(Self { vector: Some((2 * needed).next_power_of_two()), ..self })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Budget, Limits, Need, Strategy};

    fn limits(memory_mb: u64) -> Limits {
        Limits::new(Budget { time: Duration::from_secs(1), memory_mb }, false)
    }

    fn first() -> Strategy {
        Strategy::first(limits(4096), true, true)
    }

    #[test]
    fn a_long_search_is_optimised_and_gets_large_sizes_once() {
        let next = first().next(&Need::Speed, limits(4096)).unwrap();
        assert_eq!((next.is_optimised, next.depth, next.table_bits), (true, 2_000_000, 24));
        assert_eq!(next.next(&Need::Speed, limits(4096)), None);
    }

    #[test]
    fn the_depth_grows_tenfold_up_to_half_of_the_memory() {
        let deeper = |strategy: &Strategy| strategy.next(&Need::Depth, limits(64));
        let depths = std::iter::successors(Some(first()), deeper).map(|strategy| strategy.depth);
        assert_eq!(Vec::from_iter(depths), [10_000, 100_000, 524_288]);
    }

    #[test]
    fn a_depth_that_the_user_gives_is_not_raised() {
        let limits = Limits { is_depth_given: true, ..limits(4096) };
        assert_eq!(first().next(&Need::Depth, limits), None);
    }

    #[test]
    fn a_vector_gets_twice_the_room_that_it_needs() {
        let vector = |strategy: Strategy, bytes| {
            strategy.next(&Need::Vector(bytes), limits(4096)).and_then(|next| next.vector)
        };
        assert_eq!(vector(first(), 3000), Some(8192));
        assert_eq!(vector(first(), 0), Some(2048));
        assert_eq!(vector(Strategy { vector: Some(8192), ..first() }, 3000), None);
        assert_eq!(vector(first(), 1 << 30), None);
    }

    #[test]
    fn the_reduction_is_turned_off_once_and_nothing_gives_more_memory() {
        let need = Need::NoReduction(String::new());
        let next = first().next(&need, limits(4096)).unwrap();
        assert_eq!(next, Strategy { may_reduce: false, ..first() });
        assert_eq!(next.next(&need, limits(4096)), None);
        assert_eq!(first().next(&Need::Memory, limits(4096)), None);
    }

    #[test]
    fn any_series_of_needs_ends_within_the_limits() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let limits = limits(1 << random.u32(0..20));
            let mut tried = vec![Strategy::first(limits, random.bool(), random.bool())];
            for _ in 0..200 {
                let need = match random.u8(0..4) {
                    0 => Need::Speed,
                    1 => Need::Depth,
                    2 => Need::Vector(random.u64(0..2) << random.u32(0..40)),
                    _ => Need::NoReduction(String::new()),
                };
                let Some(next) = tried[tried.len() - 1].next(&need, limits) else { continue };
                assert!(!tried.contains(&next), "seed {seed} tries {next:?} again");
                assert!(next.depth <= limits.depth, "seed {seed}");
                assert!(next.table_bits <= limits.table_bits, "seed {seed}");
                tried.push(next);
            }
        }
    }
}
