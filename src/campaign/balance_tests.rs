use super::balance::{falling, predict, split, tasks};

#[test]
fn the_largest_piece_goes_to_the_share_that_finishes_it_soonest() {
    let costs = [8.0, 7.0, 6.0, 5.0, 4.0];
    assert_eq!(split(&costs, &[1.0, 1.0]), [vec![0, 3, 4], vec![1, 2]]);
    assert_eq!(split(&costs, &[1.0, 3.0]), [vec![2], vec![0, 1, 3, 4]]);
}

#[test]
fn a_cost_is_the_measured_time_or_else_fitted_or_else_the_size() {
    assert_eq!(predict(&[(10, None), (30, None)]), [10.0, 30.0]);
    let pieces = [(10, Some(2.0)), (20, Some(3.0)), (40, None), (0, None)];
    assert_eq!(predict(&pieces), [2.0, 3.0, 5.0, 2.0]);
    assert_eq!(predict(&[(10, Some(2.0)), (99, None)]), [2.0, 2.0]);
}

#[test]
fn tasks_have_each_run_once_and_keep_to_the_limit() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let costs = Vec::from_iter((0..random.usize(1..400)).map(|_| 0.01 + random.f64().powi(4)));
        let workers = random.usize(1..30);
        let most = random.usize(1..100);
        let shares = tasks(&costs, workers, most, random.bool().then(|| random.usize(1..200)));
        let mut all = shares.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..costs.len()) && shares.len() <= most, "seed {seed}");

        let loads = split(&costs, &vec![1.0; workers]).into_iter();
        let loads =
            Vec::from_iter(loads.map(|share| share.iter().map(|run| costs[*run]).sum::<f64>()));
        let order = falling(&loads);
        let largest = costs[falling(&costs)[0]];
        assert!(loads[order[0]] - loads[order[workers - 1]] <= largest + 1e-9, "seed {seed}");
    }
}
