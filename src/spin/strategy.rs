//! How pan is built and started, and what is tried next when that was not enough.
//!
//! Most searches are small, so the first strategy is the one that starts soonest: Spin's own pan, a quick
//! compiler and a small table. Each attempt that ends without a verdict names what it [`Need`]s, and
//! [`Strategy::next`] answers that. Nothing here starts a process.
//!
//! | Need | Answer |
//! |---|---|
//! | `Speed` | First the sizes of a long search and an extended pan, and then an optimising compiler |
//! | `FewerStates` | Those sizes, and a simplified pan if that is allowed |
//! | `Depth`, `Vector`, `Automaton` | More of that |
//! | `Memory` | Collapsed states, and then an automaton |
//! | `NoReduction`, `PlainerSource` | A search without what has failed |

use super::Budget;

/// A search with this many states is large. It then starts anew, simplified and with large sizes.
pub(super) const LARGE_SEARCH: u64 = 100_000;
/// Clearing a larger table takes longer than most searches.
pub(super) const QUICK_TABLE_BITS: u32 = 16;
const LONG_TABLE_BITS: u32 = 21;
const OPTIMISED_TABLE_BITS: u32 = 24;
/// A small bit-state search has this many more bits in its index than a table of that size has.
const BITS_PER_SLOT_LOG: u32 = 6;
const FIRST_BIT_STATE_BITS: u32 = 27;
const FIRST_DEPTH: u64 = 10_000;
pub(super) const LARGE_DEPTH: u64 = 2_000_000;
/// This is the size that pan gives a state unless it is told another.
const USUAL_VECTOR: u64 = 1024;
const BYTES_PER_DEPTH: u64 = 64;
const BYTES_PER_SLOT: u64 = 8;
/// A search in which fewer states than this fit into memory is not worth starting.
const FEWEST_STATES: u64 = 64;
/// Each stored state costs some 32 bytes besides its own, so collapsing a smaller one gains little.
const SMALLEST_TO_COLLAPSE: u64 = 80;
/// pan counts the bytes of a state in an automaton in 16 bits.
const LARGEST_AUTOMATON: u64 = 60_000;

/// The C that pan is built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Spin,
    /// This pan takes memory for its stack as it needs it, counts values, and can hunt.
    Extended,
    /// It is extended, and applies a plan of `simplify`.
    Simplified,
}

/// How pan remembers the states that it has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Whole,
    /// Memory was too small for this many whole states.
    Collapsed {
        whole_states: u64,
    },
    /// The states form an automaton, and each has at most this many bytes.
    Automaton(u64),
    Bits,
    /// The user's flags choose it.
    Given,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Strategy {
    pub is_optimised: bool,
    /// Whether the search has turned out to take many states or much time.
    pub is_long: bool,
    pub may_reduce: bool,
    pub source: Source,
    /// No search of this model is to go beyond this source.
    pub best_source: Source,
    pub storage: Storage,
    /// The most bytes of a state, if that is not pan's usual size.
    pub vector: Option<u64>,
    pub depth: u64,
    /// The hash table has two to the power of this many slots, or bits.
    pub table_bits: u32,
    /// A hunt has its seed here.
    pub seed: Option<u32>,
}

/// What an attempt lacked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The search has gone on for a while, or an optimised pan is ready.
    Speed,
    /// It has stored `LARGE_SEARCH` states.
    FewerStates,
    Depth,
    /// A state has this many bytes. It is 0 where pan does not say how many.
    Vector(u64),
    /// A state has this many bytes, which is more than its automaton takes.
    Automaton(u64),
    Memory(Usage),
    /// pan has found the partial order reduction invalid, for this reason.
    NoReduction(String),
    /// Its source cannot be had, for this reason.
    PlainerSource(String),
}

/// What has filled the memory, or is about to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage {
    pub states: u64,
    pub depth: u64,
    pub vector_bytes: u64,
}

/// The sizes that no strategy may pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    depth: u64,
    table_bits: u32,
    vector: u64,
    bytes: u64,
    /// The user has given pan a depth, which replaces that of each strategy.
    pub is_depth_given: bool,
    /// Without a quick compiler, a long search is optimised at once.
    pub has_quick_compiler: bool,
    /// pan can miss a cycle if it has both an automaton and its reduction.
    pub looks_for_cycles: bool,
}

impl Limits {
    /// The stack may take half of the memory, and the hash table a quarter.
    pub fn new(budget: Budget) -> Self {
        let bytes = budget.memory_mb << 20;
        Self {
            depth: (bytes / 2 / BYTES_PER_DEPTH).min(i32::MAX as u64),
            table_bits: (bytes / 4 / BYTES_PER_SLOT).ilog2(),
            vector: bytes / FEWEST_STATES,
            bytes,
            is_depth_given: false,
            has_quick_compiler: true,
            looks_for_cycles: false,
        }
    }

    pub fn with_depth_up_to(self, depth: u64) -> Self {
        Self { depth: self.depth.min(depth), ..self }
    }

    /// The bits of a bit-state search get three quarters of the memory, and its stack most of the rest.
    pub fn bit_state_megabytes(self) -> u64 {
        ((self.bytes >> 20) * 3 / 4).max(1)
    }

    fn depth_with(self, storage: Storage) -> u64 {
        if storage == Storage::Bits {
            self.depth.min(self.bytes / 6 / BYTES_PER_DEPTH)
        } else {
            self.depth
        }
    }
}

impl Strategy {
    /// This is Spin's own pan with the smallest sizes.
    pub const QUICK: Self = Self {
        is_optimised: false,
        is_long: false,
        may_reduce: false,
        source: Source::Spin,
        best_source: Source::Spin,
        storage: Storage::Given,
        vector: None,
        depth: FIRST_DEPTH,
        table_bits: QUICK_TABLE_BITS,
        seed: None,
    };

    pub fn first(limits: Limits, storage: Storage) -> Self {
        let table_bits = match storage {
            Storage::Bits => FIRST_BIT_STATE_BITS.min(limits.table_bits + BITS_PER_SLOT_LOG),
            _ => QUICK_TABLE_BITS.min(limits.table_bits),
        };
        Self {
            storage,
            depth: FIRST_DEPTH.min(limits.depth_with(storage)),
            table_bits,
            ..Self::QUICK
        }
    }

    /// The strategy that answers `need`, or `None` if there is none within the limits. Each answer
    /// raises a size or sets a switch for good, so a search cannot be repeated for ever.
    pub fn next(self, need: &Need, limits: Limits) -> Option<Self> {
        let deepest = limits.depth_with(self.storage);
        match need {
            Need::Speed if !self.is_long => {
                Some(self.long(self.source.max(self.best_source.min(Source::Extended)), limits))
            }
            Need::Speed if !self.is_optimised => {
                Some(Self { is_optimised: true, ..self }.long(self.source, limits))
            }
            Need::FewerStates if !self.is_long || self.source < self.best_source => {
                Some(self.long(self.best_source, limits))
            }
            Need::Depth if self.depth < deepest && !limits.is_depth_given => {
                Some(Self { depth: (self.depth * 10).min(deepest), ..self })
            }
            Need::Vector(bytes) => self.with_vector_for(*bytes, limits),
            Need::Automaton(bytes) => match self.storage {
                Storage::Automaton(size) if size <= *bytes => {
                    self.with_automaton_for(bytes + bytes / 4)
                }
                _ => None,
            },
            Need::Memory(usage) => self.with_smaller_storage(*usage, limits),
            Need::NoReduction(_) if self.may_reduce => Some(Self { may_reduce: false, ..self }),
            Need::PlainerSource(_) if self.source != Source::Spin => {
                Some(self.with_plainer_source(limits))
            }
            _ => None,
        }
    }

    /// The stack of an extended pan costs nothing until it is used. But a bit-state search has a second one.
    fn long(self, source: Source, limits: Limits) -> Self {
        let is_optimised = self.is_optimised || !limits.has_quick_compiler;
        let deepest = limits.depth_with(self.storage);
        let is_stack_free = source != Source::Spin && self.storage != Storage::Bits;
        let depth = if is_stack_free { deepest } else { self.depth.max(LARGE_DEPTH).min(deepest) };
        let table_bits = if is_optimised { OPTIMISED_TABLE_BITS } else { LONG_TABLE_BITS };
        let table_bits = table_bits.min(limits.table_bits);
        Self { is_long: true, is_optimised, source, depth, table_bits, ..self }
    }

    fn with_plainer_source(self, limits: Limits) -> Self {
        let plainer =
            if self.source == Source::Simplified { Source::Extended } else { Source::Spin };
        if !self.is_long {
            return Self { source: plainer, best_source: plainer, ..self };
        }
        Self { best_source: plainer, depth: FIRST_DEPTH, ..self }.long(plainer, limits)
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

    /// pan needs a few bytes beside those of the state.
    fn with_automaton_for(self, bytes: u64) -> Option<Self> {
        (bytes < LARGEST_AUTOMATON)
            .then_some(Self { storage: Storage::Automaton(bytes + 8), ..self })
    }

    /// No storage helps where the stack has taken much of the memory.
    fn with_smaller_storage(self, usage: Usage, limits: Limits) -> Option<Self> {
        if usage.states == 0 || usage.depth * BYTES_PER_DEPTH > limits.bytes * 2 / 5 {
            return None;
        }
        match self.storage {
            Storage::Whole if usage.vector_bytes >= SMALLEST_TO_COLLAPSE => {
                Some(Self { storage: Storage::Collapsed { whole_states: usage.states }, ..self })
            }
            Storage::Whole | Storage::Collapsed { .. } => {
                let may_reduce = self.may_reduce && !limits.looks_for_cycles;
                Self { may_reduce, ..self }.with_automaton_for(usage.vector_bytes)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
