use std::time::Duration;

use super::{Budget, Limits, Need, Source, Storage, Strategy, Usage};

fn limits(memory_mb: u64) -> Limits {
    Limits::new(Budget { time: Duration::from_secs(1), memory_mb })
}

fn first() -> Strategy {
    let strategy = Strategy::first(limits(4096), Storage::Whole);
    Strategy { may_reduce: true, best_source: Source::Simplified, ..strategy }
}

fn after(needs: &[Need]) -> Option<Strategy> {
    needs.iter().try_fold(first(), |strategy, need| strategy.next(need, limits(4096)))
}

fn memory(depth: u64, vector_bytes: u64) -> Need {
    Need::Memory(Usage { states: 1000, depth, vector_bytes })
}

#[test]
fn only_the_number_of_states_starts_the_simplifying() {
    let slow = after(&[Need::Speed, Need::Speed]).unwrap();
    assert_eq!((slow.source, slow.is_optimised, slow.table_bits), (Source::Extended, true, 24));
    assert_eq!(slow.next(&Need::Speed, limits(4096)), None);
    let large = after(&[Need::FewerStates]).unwrap();
    assert_eq!(
        (large.source, large.is_optimised, large.depth),
        (Source::Simplified, false, 1 << 25)
    );
    assert_eq!(after(&[Need::Speed, Need::FewerStates]), Some(large));
    assert_eq!(large.next(&Need::FewerStates, limits(4096)), None);
}

#[test]
fn spins_own_pan_gets_no_stack_that_fills_the_memory() {
    let refusal = Need::PlainerSource(String::new());
    let plain = after(&[Need::FewerStates, refusal.clone(), refusal]).unwrap();
    assert_eq!(
        (plain.source, plain.best_source, plain.depth),
        (Source::Spin, Source::Spin, 2_000_000)
    );
}

#[test]
fn the_depth_grows_tenfold_up_to_half_of_the_memory_or_to_a_cap() {
    let depths = |limits| {
        let deeper = |strategy: &Strategy| strategy.next(&Need::Depth, limits);
        Vec::from_iter(std::iter::successors(Some(first()), deeper).map(|strategy| strategy.depth))
    };
    assert_eq!(depths(limits(64)), [10_000, 100_000, 524_288]);
    assert_eq!(depths(limits(64).with_depth_up_to(200_000)), [10_000, 100_000, 200_000]);
    assert_eq!(depths(Limits { is_depth_given: true, ..limits(64) }), [10_000]);
}

#[test]
fn a_vector_gets_twice_the_room_that_it_needs() {
    let vector = |needs: &[Need]| after(needs).and_then(|last| last.vector);
    assert_eq!(vector(&[Need::Vector(3000)]), Some(8192));
    assert_eq!(vector(&[Need::Vector(0)]), Some(2048));
    assert_eq!(vector(&[Need::Vector(3000), Need::Vector(3000)]), None);
    assert_eq!(vector(&[Need::Vector(1 << 30)]), None);
}

#[test]
fn the_storage_steps_down_and_stays_exhaustive() {
    let storage = |needs: &[Need]| after(needs).map(|last| last.storage);
    assert_eq!(storage(&[memory(9, 200)]), Some(Storage::Collapsed { whole_states: 1000 }));
    assert_eq!(storage(&[memory(9, 200), memory(9, 200)]), Some(Storage::Automaton(208)));
    assert_eq!(storage(&[memory(9, 40)]), Some(Storage::Automaton(48)));
    assert_eq!(storage(&[memory(9, 40), Need::Automaton(80)]), Some(Storage::Automaton(108)));
    assert_eq!(storage(&[memory(9, 40), memory(9, 40)]), None);
    assert_eq!(storage(&[memory(30_000_000, 40)]), None);
}

#[test]
fn the_reduction_is_turned_off_once() {
    let need = Need::NoReduction(String::new());
    assert_eq!(after(std::slice::from_ref(&need)), Some(Strategy { may_reduce: false, ..first() }));
    assert_eq!(after(&[need.clone(), need]), None);
}

#[test]
fn any_series_of_needs_ends_within_the_limits() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let limits = Limits { has_quick_compiler: random.bool(), ..limits(1 << random.u32(0..20)) };
        let start = Strategy::first(limits, Storage::Whole);
        let mut tried =
            vec![Strategy { may_reduce: true, best_source: Source::Simplified, ..start }];
        for _ in 0..200 {
            let size = random.u64(0..2) << random.u32(0..40);
            let need = match random.u8(0..8) {
                0 => Need::Speed,
                1 => Need::FewerStates,
                2 => Need::Depth,
                3 => Need::Vector(size),
                4 => Need::Automaton(size),
                5 => memory(9, size),
                6 => Need::PlainerSource(String::new()),
                _ => Need::NoReduction(String::new()),
            };
            let Some(next) = tried[tried.len() - 1].next(&need, limits) else { continue };
            assert!(!tried.contains(&next), "seed {seed} tries {next:?} again");
            assert!(next.depth <= limits.depth, "seed {seed}");
            assert!(next.table_bits <= limits.table_bits, "seed {seed}");
            assert!(next.source <= next.best_source, "seed {seed}");
            tried.push(next);
        }
    }
}
