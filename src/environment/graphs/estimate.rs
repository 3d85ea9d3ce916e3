//! Tells quickly that there are far more graphs than a limit allows, without counting up to it.
//!
//! A few walks go down the choices together. At each choice, the share by which they multiply goes into
//! the estimate, and some of them are picked at random to go on (Knuth's estimate of a search tree, with
//! several walks). The mean of the estimate is the true number. So by Markov's inequality, it passes twice
//! that number in at most half of all tries.

use super::plan::Plan;
use super::walk::{Stop, Walk};
use crate::environment::world::World;

const WALKS: usize = 48;
/// All of these must pass twice the limit, which they do by chance less than once in a million.
const TRIES: u64 = 20;
/// Past these, the answer is left to counting.
const MOST_STEPS: u64 = 1_000_000_000;
const MOST_COPIES: usize = 3_000_000;

struct Sampler {
    random: fastrand::Rng,
    steps: u64,
    copies: usize,
}

impl Sampler {
    /// There is none after an error, or once it has taken too long.
    fn estimate(&mut self, plan: &Plan<'_>) -> Option<f64> {
        let mut walks = vec![Walk::new(plan).ok()?];
        let mut estimate = 1.0;
        for depth in 1..=plan.choices.len() {
            let mut kept = Vec::new();
            let mut children = 0;
            for parent in &walks {
                let mut walk = parent.below().down_to(depth);
                let start = walk.steps();
                while walk.go(start + MOST_STEPS.checked_sub(self.steps)?).ok()? == Stop::Found {
                    children += 1;
                    let place =
                        if kept.len() < WALKS { kept.len() } else { self.random.usize(..children) };
                    if place < WALKS {
                        self.copies += 1;
                        kept.splice(place..kept.len().min(place + 1), [walk.clone()]);
                    }
                }
                self.steps += walk.steps() - start;
            }
            if children == 0 || self.steps >= MOST_STEPS || self.copies > MOST_COPIES {
                return None;
            }
            estimate *= children as f64 / walks.len() as f64;
            walks = kept;
        }
        Some(estimate)
    }
}

/// Whether each of several estimates of the number of graphs passes twice the limit.
pub fn far_more_than(world: &World, drops_isomorphic: bool, limit: u64) -> bool {
    let passes = |plan: &Plan<'_>, alike: f64| {
        let mut sampler = Sampler { random: fastrand::Rng::with_seed(0), steps: 0, copies: 0 };
        (0..TRIES)
            .all(|_| sampler.estimate(plan).is_some_and(|own| own / alike > 2.0 * limit as f64))
    };
    let all = Plan::new(world, false, |_| true);
    if !drops_isomorphic {
        return passes(&all, 1.0);
    }
    // No graph has more isomorphic ones than there are ways to renumber the objects. That bound is quick
    // to estimate, as no graph has to be compared with its renumberings.
    let renumberings = world.objects().map(|(_, id)| id as f64).product();
    passes(&all, renumberings) || passes(&Plan::new(world, true, |_| true), 1.0)
}
