//! The threads that share work which needs no child process.

use std::num::NonZeroUsize;

/// This is room for the deepest nesting that the limits allow. Only the pages that are used cost memory.
pub const STACK_BYTES: usize = 512 << 20;

/// Without a number, there is one thread for each core.
pub fn start(count: Option<NonZeroUsize>) {
    // If they run already, they serve as well.
    let _ = rayon::ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, usize::from))
        .stack_size(STACK_BYTES)
        .build_global();
}
