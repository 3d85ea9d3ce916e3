//! The quick ways of clustering agree with the plain definitions, on seeded random lists.

use super::distance::Distances;
use super::events::List;
use super::linkage::{Join, joins};
use crate::cancel::Cancel;

const KINDS: u32 = 4;

fn lists(seed: u64, most: usize, longest: usize) -> Vec<List> {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(..=most);
    let list = |_| {
        let events = (0..random.usize(..=longest)).map(|_| random.u32(..KINDS)).collect();
        List { group: 0, events, runs: Vec::new() }
    };
    (0..count).map(list).collect()
}

fn plain_distance(left: &[u32], right: &[u32]) -> u16 {
    let mut common = vec![vec![0; right.len() + 1]; left.len() + 1];
    for (i, one) in left.iter().enumerate() {
        for (j, other) in right.iter().enumerate() {
            common[i + 1][j + 1] = if one == other {
                common[i][j] + 1
            } else {
                common[i][j + 1].max(common[i + 1][j])
            };
        }
    }
    left.len().max(right.len()) as u16 - common[left.len()][right.len()]
}

#[test]
fn distances_are_those_of_the_full_table() {
    for seed in 0..60 {
        let lists = lists(seed, 8, 255);
        let distances = Distances::of(&lists, KINDS as usize, &Cancel::default()).unwrap();
        for (i, left) in lists.iter().enumerate() {
            for (j, right) in lists.iter().enumerate() {
                assert_eq!(
                    distances.between(i, j),
                    plain_distance(&left.events, &right.events),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn joins_are_those_of_trying_every_pair() {
    for seed in 0..200 {
        let lists = lists(seed, 25, 7);
        let distances = Distances::of(&lists, KINDS as usize, &Cancel::default()).unwrap();
        let mut clusters = Vec::from_iter((0..lists.len()).map(|list| vec![list]));
        let mut expected = Vec::new();
        while clusters.len() > 1 {
            let far = |i: usize, j: usize| {
                let pairs = clusters[i]
                    .iter()
                    .flat_map(|one| clusters[j].iter().map(move |other| (*one, *other)));
                pairs.map(|(one, other)| distances.between(one, other)).max().unwrap()
            };
            let pairs = (0..clusters.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
            let (height, i, j) = pairs.map(|(i, j)| (far(i, j), i, j)).min().unwrap();
            let absorbed = clusters.remove(j);
            expected.push(Join { kept: clusters[i][0], absorbed: absorbed[0], height });
            clusters[i].extend(absorbed);
        }
        assert_eq!(joins(distances, &Cancel::default()).unwrap(), expected, "seed {seed}");
    }
}
