//! Predicts what each piece of work costs, and shares the pieces out. It uses nothing of the crate, so
//! that the benchmark can simulate a cluster with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// The time that was measured, or else a straight line through the measured times, or else the size.
pub fn predict(pieces: &[(u32, Option<f64>)]) -> Vec<f64> {
    let known =
        Vec::from_iter(pieces.iter().filter_map(|(size, time)| Some((f64::from(*size), (*time)?))));
    let mean =
        |of: &dyn Fn(&(f64, f64)) -> f64| known.iter().map(of).sum::<f64>() / known.len() as f64;
    let size = mean(&|(size, _)| *size);
    let time = mean(&|(_, time)| *time);
    // Where all sizes are equal, this is not a number, and `max` gives 0.
    let slope =
        (mean(&|(x, y)| (x - size) * (y - time)) / mean(&|(x, _)| (x - size).powi(2))).max(0.0);
    let least = known.iter().map(|(_, time)| *time).reduce(f64::min);
    let guess =
        |own: f64| least.map_or(own.max(1.0), |least| (time + slope * (own - size)).max(least));
    pieces.iter().map(|(size, time)| time.unwrap_or_else(|| guess(f64::from(*size)))).collect()
}

/// The indices, from the largest cost to the least.
pub fn falling(costs: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..costs.len());
    order.sort_by(|left, right| costs[*right].total_cmp(&costs[*left]));
    order
}

/// Gives each piece, by falling cost, to the share that would finish it soonest, and on a tie to the first.
pub fn split(costs: &[f64], speeds: &[f64]) -> Vec<Vec<usize>> {
    // Numbers above 0 sort as their bits do. Of equally fast shares, only the least loaded can win.
    let mut by_speed: BTreeMap<u64, BinaryHeap<Reverse<(u64, usize)>>> = BTreeMap::new();
    for (share, speed) in speeds.iter().enumerate() {
        by_speed.entry(speed.to_bits()).or_default().push(Reverse((0, share)));
    }
    let mut shares = vec![Vec::new(); speeds.len()];
    for piece in falling(costs) {
        let loaded = |load: u64| f64::from_bits(load) + costs[piece];
        let soonest = by_speed.values_mut().filter_map(BinaryHeap::peek_mut).min_by_key(|least| {
            let Reverse((load, share)) = **least;
            ((loaded(load) / speeds[share]).to_bits(), share)
        });
        if let Some(mut least) = soonest {
            let Reverse((load, share)) = *least;
            *least = Reverse((loaded(load).to_bits(), share));
            shares[share].push(piece);
        }
    }
    shares
}

/// The runs of each task of a job array, for `workers` that each take the next task when they are free.
pub fn tasks(costs: &[f64], workers: usize, most: usize, wanted: Option<usize>) -> Vec<Vec<usize>> {
    const TASKS_A_WORKER: usize = 8;
    const RUNS_A_TASK: usize = 8;
    let usual = (costs.len() / RUNS_A_TASK).clamp(workers, TASKS_A_WORKER * workers).min(most);
    // A last round that only some workers have would take as long as a whole one.
    let usual = if usual > workers { usual - usual % workers } else { usual };
    let count = wanted.unwrap_or(usual).min(most).min(costs.len());
    // With enough rounds, the late tasks are short, so that all workers end together.
    let tiers = if count >= 4 * workers { 4 } else { 1 };
    let sizes = Vec::from_iter((0..count).map(|task| 0.5f64.powi((task * tiers / count) as i32)));
    split(costs, &sizes).into_iter().filter(|runs| !runs.is_empty()).collect()
}
