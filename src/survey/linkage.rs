//! Complete linkage: the closest two clusters are joined until one is left, and the distance of two is
//! that of their farthest members. A cluster goes by its least member, and on a tie the least pair wins.
//! General-purpose implementations break ties in their own order, and with distances this small most
//! joins are ties.

use super::distance::Distances;
use crate::cancel::Cancel;
use crate::source::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Join {
    pub kept: usize,
    pub absorbed: usize,
    pub height: u16,
}

/// A join only makes distances grow. So one pass over the pairs, in order, finds all joins of a height.
pub fn joins(mut distances: Distances, cancel: &Cancel) -> Result<Vec<Join>, Diagnostic> {
    let count = distances.0.len();
    let mut alive = Vec::from_iter(0..count);
    let mut is_absorbed = vec![false; count];
    // For each row, no distance to a later cluster is less.
    let mut least = vec![0; count];
    let mut joins = Vec::new();
    while alive.len() > 1 {
        let height = alive.iter().map(|cluster| least[*cluster]).min().unwrap_or(0);
        for (place, &kept) in alive.iter().enumerate() {
            if is_absorbed[kept] || least[kept] > height {
                continue;
            }
            least[kept] = u16::MAX;
            for &absorbed in &alive[place + 1..] {
                let distance = if is_absorbed[absorbed] {
                    u16::MAX
                } else {
                    distances.between(kept, absorbed)
                };
                if distance > height {
                    least[kept] = least[kept].min(distance);
                    continue;
                }
                cancel.check()?;
                joins.push(Join { kept, absorbed, height });
                is_absorbed[absorbed] = true;
                for &other in alive.iter().filter(|other| **other != kept && !is_absorbed[**other])
                {
                    let far =
                        distances.between(absorbed, other).max(distances.between(kept, other));
                    distances.0[kept.min(other)][kept.abs_diff(other) - 1] = far;
                }
            }
        }
        alive.retain(|cluster| !is_absorbed[*cluster]);
    }
    Ok(joins)
}
