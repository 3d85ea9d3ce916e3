//! Campaigns beside a plain loop, on a simulated cluster, and their reports at scale.
//! `docs/measurements.md` explains the method.

#[allow(dead_code, reason = "only the tasks of an array are simulated")]
#[path = "../src/campaign/balance.rs"]
mod balance;
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use rusqlite::Connection;
use support::{median, spread};

const WEAVE: &str = env!("CARGO_BIN_EXE_weave");
const RTOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/rtos/rtos.env");
const CASES: &str = "\"$RTOS\" --const TN=1..3 --const RN=0..2";
const COUNT: f64 = 324.0;

fn seconds(folder: &Path, script: &str) -> f64 {
    let (start, mut shell) = (Instant::now(), Command::new("sh"));
    shell.args(["-ec", script]).current_dir(folder).stdout(Stdio::null());
    shell.envs([("WEAVE", WEAVE), ("RTOS", RTOS)]).env("WEAVE_CACHE", folder.join("cache"));
    assert!(shell.status().unwrap().success(), "{script}");
    start.elapsed().as_secs_f64()
}

fn throughput(folder: &Path) {
    seconds(folder, &format!("\"$WEAVE\" env {CASES} -o cases"));
    let check = format!("\"$WEAVE\" check {CASES} --no-cache --db passing.db");
    let plain = |core: u8, names: &str| {
        format!(
            "(mkdir -p {core}; cd {core}; taskset -c {core} sh -ec 'for model in ../cases/*{names}.pml; do spin -a $model; tcc -w -DSAFETY -o pan pan.c; ./pan -w12; done')"
        )
    };
    let scripts = [
        format!("{} & {}; wait $!", plain(0, "[02468]"), plain(1, "[13579]")),
        plain(0, ""),
        format!("rm -f passing.db; taskset -c 0 {check} -j 1"),
        format!("rm -f passing.db; taskset -c 0,1 {check} -j 2"),
    ];
    // The speed of a shared machine drifts, so each ratio is of runs in one turn.
    let turns = [(); 7].map(|()| scripts.each_ref().map(|script| seconds(folder, script)));
    let hourly = |which: usize| COUNT * 3600.0 / median(turns.map(|turn| turn[which]).into());
    println!(
        "models an hour on one core: a plain loop {:.0}, weave {:.0}, x{}; efficiency on two cores {}, and of two plain loops {}",
        hourly(1),
        hourly(2),
        spread(turns.iter().map(|[_, plain, one, _]| plain / one)),
        spread(turns.iter().map(|[_, _, one, two]| one / two / 2.0)),
        spread(turns.iter().map(|[plain_two, plain, ..]| plain / plain_two / 2.0)),
    );
}

/// Each task starts, in order, on the worker that is free first. Its runs are chosen by size alone.
fn simulate(path: &Path) {
    const ARRAY_LIMIT: usize = 1001;
    let database = Connection::open(path).unwrap();
    let query = "SELECT size, translate_seconds + compile_seconds + search_seconds FROM runs JOIN cases ON cases.id = case_id";
    let mut select = database.prepare(query).unwrap();
    let runs: Vec<(u32, f64)> =
        select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    let costs = balance::predict(&Vec::from_iter(runs.iter().map(|(size, _)| (*size, None))));
    let work: f64 = runs.iter().map(|(_, seconds)| seconds).sum();
    for workers in [70, 1000] {
        let tasks = balance::tasks(&costs, workers, ARRAY_LIMIT, None);
        let efficiency = |start: f64| {
            let mut free = vec![0.0f64; workers];
            for task in &tasks {
                let first = free.iter_mut().min_by(|left, right| left.total_cmp(right)).unwrap();
                *first += start + task.iter().map(|run| runs[*run].1).sum::<f64>();
            }
            let end = free.into_iter().fold(0.0, f64::max);
            format!(
                "{:.0}% if a task takes {start} s to start",
                100.0 * work / (workers as f64 * end)
            )
        };
        let all = [0.0, 0.1, 1.0].map(efficiency).join(", ");
        println!(
            "simulated: {} runs of {work:.0} s in all, on {workers} workers in {} tasks: {all}",
            runs.len(),
            tasks.len()
        );
    }
}

/// The real campaign over and over, up to `count` runs that `filter` picks, each copy with a factor of its own.
fn multiplied(folder: &Path, name: &str, filter: &str, count: u32) -> Connection {
    fs::copy(folder.join("failing.db"), folder.join(name)).unwrap();
    let database = Connection::open(folder.join(name)).unwrap();
    let copy = |table: &str, changes: &str, link: &str| {
        format!(
            "CREATE TEMP TABLE new_{table} AS SELECT {table}.*, copy FROM picks JOIN {table} ON {link};
             UPDATE new_{table} SET {changes}; ALTER TABLE new_{table} DROP COLUMN copy;"
        )
    };
    let script = [
        format!(
            "CREATE TEMP TABLE picks AS WITH RECURSIVE copies (copy) AS (SELECT 1 UNION SELECT copy + 1 FROM copies LIMIT 999)
             SELECT id AS run, case_id AS owner, copy FROM copies CROSS JOIN runs WHERE {filter} LIMIT {count};"
        ),
        copy("cases", "id = id + 1000 * copy, identity = identity || copy, factors = json_set(factors, '$.copy', copy)", "id = owner"),
        copy("runs", "id = id + 1000 * copy, case_id = case_id + 1000 * copy", "id = run"),
        copy("counterexamples", "run_id = run_id + 1000 * copy", "run_id = run"),
        "DELETE FROM cases; INSERT INTO cases SELECT * FROM new_cases; INSERT INTO runs SELECT * FROM new_runs;
         INSERT INTO counterexamples SELECT * FROM new_counterexamples".into(),
    ];
    database
        .execute_batch(&format!("PRAGMA foreign_keys = ON; BEGIN; {}; COMMIT", script.concat()))
        .unwrap();
    database
}

/// Gives each failure 20 to 60 calls of its own, among as many other steps. Gives the calls.
fn scramble(database: &Connection) -> Vec<Vec<i64>> {
    let ids = |query: &str| -> Vec<i64> {
        database
            .prepare(query)
            .unwrap()
            .query_map([], |row| row.get(0))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    };
    let [calls, others] = ["", "NOT"].map(|not| {
        ids(&format!("SELECT id FROM steps WHERE step ->> 'output' {not} LIKE '@call%'"))
    });
    let (mut random, transaction) =
        (fastrand::Rng::with_seed(1), database.unchecked_transaction().unwrap());
    let scrambled = |run: i64| {
        let own =
            Vec::from_iter((0..random.usize(20..=60)).map(|_| *random.choice(&calls).unwrap()));
        let steps =
            Vec::from_iter(own.iter().flat_map(|call| [*call, *random.choice(&others).unwrap()]));
        let update =
            "UPDATE counterexamples SET path = json_set(path, '$.steps', json(?)) WHERE run_id = ?";
        database.execute(update, (format!("{steps:?}"), run)).unwrap();
        own
    };
    let lists = ids("SELECT run_id FROM counterexamples").into_iter().map(scrambled).collect();
    transaction.commit().unwrap();
    lists
}

/// For all pairs by the textbook's table, from a sample of them.
fn textbook_seconds(lists: &[Vec<i64>]) -> f64 {
    let (start, sample) = (Instant::now(), &lists[..300]);
    for (left, right) in
        sample.iter().flat_map(|left| sample.iter().map(move |right| (left, right)))
    {
        let mut row = vec![0u16; right.len() + 1];
        for one in left {
            let mut diagonal = 0;
            for (place, other) in right.iter().enumerate() {
                let common =
                    if one == other { diagonal + 1 } else { row[place].max(row[place + 1]) };
                diagonal = std::mem::replace(&mut row[place + 1], common);
            }
        }
        std::hint::black_box(row);
    }
    start.elapsed().as_secs_f64() * (lists.len() as f64 / sample.len() as f64).powi(2) / 2.0
}

fn check_failing_campaign(folder: &Path) {
    seconds(
        folder,
        &format!("\"$WEAVE\" check {CASES} -DBUG_RELEASE --db failing.db || [ $? = 1 ]"),
    );
}

/// The page of a trail of 100,000 steps beside the page of 100,000 runs. It needs `npm ci` and Chromium.
fn pages(folder: &Path) {
    check_failing_campaign(folder);
    multiplied(folder, "runs.db", "true", 100_000);
    let model = "chan c = [0] of { int };
                 active proctype Count() { int n; do :: n++; c!n od }
                 active proctype Watch() { int n; do :: c?n; assert(n < 25000) od }";
    fs::write(folder.join("long.pml"), model).unwrap();
    seconds(
        folder,
        "\"$WEAVE\" report runs.db -o runs.html
         \"$WEAVE\" check long.pml || [ $? = 1 ]
         \"$WEAVE\" replay -o steps.html",
    );
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/pages.js");
    let mut node = Command::new("node");
    node.args([script, "runs.html", "steps.html"]).current_dir(folder);
    assert!(node.status().unwrap().success());
}

fn reports(folder: &Path) {
    check_failing_campaign(folder);
    let lists = scramble(&multiplied(folder, "clusters.db", "verdict = 'fail'", 10_000));
    let own = seconds(folder, "\"$WEAVE\" report clusters.db --clusters");
    println!(
        "{} different counterexamples cluster in {own:.1} s, x{:.0} faster than their distances by the textbook's table",
        lists.len(),
        textbook_seconds(&lists) / own
    );

    let database = multiplied(folder, "large.db", "true", 100_000);
    for kind in ["as they are", "all different"] {
        let failures: i64 = database
            .query_row("SELECT count(*) FROM counterexamples", [], |row| row.get(0))
            .unwrap();
        let start = Instant::now();
        let mut all = database.prepare("SELECT * FROM cases JOIN runs ON case_id = cases.id LEFT JOIN counterexamples ON run_id = runs.id").unwrap();
        let runs = all.query_map([], |_| Ok(())).unwrap().count();
        let reading = start.elapsed().as_secs_f64();
        let [text, page] = ["txt", "html"]
            .map(|form| seconds(folder, &format!("\"$WEAVE\" report large.db -o large.{form}")));
        println!(
            "{runs} runs, with {failures} failures {kind}: text in {text:.1} s, a page of {} MB in {page:.1} s, x{:.0} of only reading the rows",
            fs::metadata(folder.join("large.html")).unwrap().len() >> 20,
            page / reading
        );
        scramble(&database);
    }
}

/// Arguments choose among `throughput`, `reports`, `pages` and the path of a database to simulate.
fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let mut parts = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    if parts.is_empty() {
        parts = vec!["throughput".into(), "reports".into()];
    }
    for part in parts {
        match &*part {
            "throughput" => throughput(scratch.path()),
            "reports" => reports(scratch.path()),
            "pages" => pages(scratch.path()),
            path => simulate(Path::new(path)),
        }
    }
}
