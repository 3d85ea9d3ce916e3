//! Enumerates the object graphs of a [`World`], on all cores and in one fixed order.

mod cause;
mod estimate;
mod plan;
mod symmetry;
mod walk;

use rayon::prelude::*;

use super::value::Value;
use super::world::{Graph, World};
use crate::source::Diagnostic;
pub use cause::why_none;
pub use estimate::far_more_than;
use plan::Plan;
pub use symmetry::has_isomorphic;
use walk::{Stop, Walk};

/// The work is cut into at least this many walks, where there are as many graphs.
const WALKS: usize = 1000;
const WALKS_AT_ONCE: usize = 64;
/// What one walk may hold back while those before it go on, and how long it runs in one round.
const BYTES_HELD: usize = 256 * size_of::<Vec<Value>>();
const STEPS_A_ROUND: u64 = 200_000;

/// One walk, with what it has not handed on yet.
struct Strand<'a, T> {
    walk: Walk<'a>,
    found: Vec<T>,
    steps: u64,
    end: Option<Result<(), Diagnostic>>,
}

impl<T> Strand<'_, T> {
    fn go(&mut self, keep: impl Fn(&[Value]) -> T) {
        let start = self.walk.steps();
        while self.end.is_none() && size_of_val(&self.found[..]) < BYTES_HELD {
            match self.walk.go(start + STEPS_A_ROUND) {
                Ok(Stop::Found) => self.found.push(keep(&self.walk.graph)),
                Ok(Stop::Paused) => break,
                end => self.end = Some(end.map(drop)),
            }
        }
        self.steps += self.walk.steps() - start;
    }
}

/// How [`enumerate`] ended, if not in an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// `take` wanted no more.
    Cut,
    /// It found no further graph in as many steps as it had patience for.
    GaveUp,
}

/// A depth at which there are enough places to share out.
fn depth_to_share(whole: &Walk<'_>, deepest: usize) -> usize {
    let is_enough = |depth: &usize| {
        let mut walk = whole.down_to(*depth);
        let stops = std::iter::repeat_with(|| walk.go(10 * STEPS_A_ROUND));
        stops.take(WALKS).all(|stop| stop != Ok(Stop::Ended))
    };
    std::iter::successors(Some(1), |depth| Some(depth + 1 + depth / 8))
        .take_while(|depth| *depth < deepest)
        .find(is_enough)
        .unwrap_or(0)
}

/// Gives `take` what `keep` makes of each graph, in batches that may be empty, until it says `false`.
pub fn enumerate<T: Send>(
    world: &World,
    drops_isomorphic: bool,
    patience: u64,
    keep: impl Fn(&[Value]) -> T + Sync,
    mut take: impl FnMut(Vec<T>) -> bool,
) -> Result<Ending, Diagnostic> {
    let plan = Plan::new(world, drops_isomorphic, |_| true);
    let whole = Walk::new(&plan)?;
    let mut starts = whole.down_to(depth_to_share(&whole, plan.choices.len()));
    let mut strands = Vec::new();
    let mut barren_steps = 0;
    let mut has_more = true;
    while has_more || !strands.is_empty() {
        let start = starts.steps();
        while has_more && strands.len() < WALKS_AT_ONCE {
            match starts.go(start + STEPS_A_ROUND)? {
                Stop::Found => strands.push(Strand {
                    walk: starts.below(),
                    found: Vec::new(),
                    steps: 0,
                    end: None,
                }),
                Stop::Paused => break,
                Stop::Ended => has_more = false,
            }
        }
        strands.par_iter_mut().with_max_len(1).for_each(|strand| strand.go(&keep));
        let mut batch = Vec::new();
        let ended = strands.iter().take_while(|strand| strand.end == Some(Ok(()))).count();
        strands.iter_mut().take(ended + 1).for_each(|strand| batch.append(&mut strand.found));
        barren_steps += starts.steps() - start
            + strands.iter_mut().map(|strand| std::mem::take(&mut strand.steps)).sum::<u64>();
        strands.drain(..ended);
        if !batch.is_empty() {
            barren_steps = 0;
        }
        if !take(batch) {
            return Ok(Ending::Cut);
        }
        strands.first_mut().and_then(|strand| strand.end.take()).transpose()?;
        if barren_steps > patience {
            return Ok(Ending::GaveUp);
        }
    }
    Ok(Ending::Whole)
}

/// The first graphs that `most_steps` on one core find. Also tells whether they are all.
pub fn first(
    world: &World,
    most: usize,
    most_steps: u64,
) -> Result<(Vec<Graph>, bool), Diagnostic> {
    let plan = Plan::new(world, world.description.use_of_ids.is_none(), |_| true);
    let mut walk = Walk::new(&plan)?;
    let mut found = Vec::new();
    loop {
        match walk.go(most_steps)? {
            Stop::Found if found.len() < most => found.push(walk.graph.clone()),
            stop => return Ok((found, stop == Stop::Ended)),
        }
    }
}
