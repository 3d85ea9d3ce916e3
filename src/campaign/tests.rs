//! Runs checks through the engine alone, with real Spin and no command line.

use std::fs;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

use tempfile::TempDir;

use super::{Ending, Event, Events, Stage, merge, run};
use crate::cancel::Cancel;
use crate::results::{Cache, Judgement, Results};
use crate::spin::{Reason, Verdict};
use crate::suite::{Layer, Storage, Suite, Sweep};

const COUNTER: &str = "#define N 1\nbyte x;\ninit {\n  x = N;\n  x++\n}\n";
/// No search gets through these states within the budget.
const ENDLESS: &str = "int a, b; init { do :: a++ :: b++ od }";

#[derive(Debug, PartialEq)]
enum Seen {
    Message(String),
    Stage(Stage),
    Due,
    Done(Verdict),
}

/// Notes the events, and cancels as soon as `is_enough` says so of them.
struct Listener {
    seen: Mutex<Vec<Seen>>,
    cancel: Cancel,
    is_enough: fn(&[Seen]) -> bool,
}

impl Events for Listener {
    fn send(&self, event: Event<'_>) {
        let mut seen = self.seen.lock().unwrap();
        match event {
            Event::Messages { diagnostics, .. } => {
                seen.extend(diagnostics.into_iter().map(|one| Seen::Message(one.message)));
            }
            Event::Stage(stage) => seen.push(Seen::Stage(stage)),
            Event::SearchDue => seen.push(Seen::Due),
            Event::SearchDone(run) => seen.push(Seen::Done(run.outcome.verdict)),
            _ => panic!("this event is for descriptions and clusters"),
        }
        if (self.is_enough)(&seen) {
            self.cancel.cancel();
        }
    }
}

/// Writes the files into `folder`, and makes a suite that searches them one at a time.
fn suite_of(folder: &TempDir, files: &[(&str, &str)]) -> Suite {
    let mut paths = Vec::new();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        paths.push(path);
    }
    let (goals, models) = paths.into_iter().partition(|path| path.extension().unwrap() == "asp");
    let given = Layer { timeout: Some(Duration::from_secs(300)), ..Layer::default() };
    Suite {
        batches: vec![given.batch(models, goals, Vec::new())],
        jobs: NonZeroUsize::new(1),
        storage: Storage { cache: Some(folder.path().join("cache")), ..Storage::default() },
        ..Suite::default()
    }
}

fn check(suite: &Suite, is_enough: fn(&[Seen]) -> bool) -> (Option<Box<Results>>, Vec<Seen>) {
    let listener = Listener { seen: Mutex::default(), cancel: Cancel::default(), is_enough };
    let results = match run(suite, &listener, &listener.cancel).unwrap() {
        Ending::Judged(results) => Some(results),
        Ending::NotStarted | Ending::Detached { .. } => None,
    };
    (results, listener.seen.into_inner().unwrap())
}

fn verdicts(results: &Results) -> Vec<(Verdict, Option<Reason>)> {
    let runs = results.cases.iter().flat_map(|case| &case.runs);
    runs.map(|run| (run.outcome.verdict, run.outcome.reason)).collect()
}

fn count(seen: &[Seen], wanted: Seen) -> usize {
    seen.iter().filter(|event| **event == wanted).count()
}

#[test]
fn a_suite_gives_events_and_results() {
    let folder = TempDir::new().unwrap();
    let goal = "after : assign(\"x\") {# assert(x < 3) #}";
    let mut suite = suite_of(&folder, &[("counter.pml", COUNTER), ("small.asp", goal)]);
    suite.batches[0].sweeps.push(Sweep::parse("N=1..2").unwrap());
    let (results, seen) = check(&suite, |_| false);

    assert_eq!(seen.first(), Some(&Seen::Stage(Stage::Searching)));
    assert_eq!(seen.last(), Some(&Seen::Stage(Stage::Judging)));
    assert_eq!(count(&seen, Seen::Due), 2);
    assert_eq!(count(&seen, Seen::Done(Verdict::Pass)), 1);
    assert_eq!(count(&seen, Seen::Done(Verdict::Fail)), 1);
    let results = results.unwrap();
    assert_eq!(
        verdicts(&results),
        [(Verdict::Pass, None), (Verdict::Fail, Some(Reason::Assertion))]
    );
    assert_eq!(results.judgement, Judgement::Unexpected);
    let failure = &results.cases[1].runs[0];
    assert!(failure.kept.as_ref().unwrap().starts_with(folder.path().join("cache")));
    let values = results.counterexample(failure).unwrap().unwrap().values;
    assert_eq!(values, [("x".to_owned(), "3".to_owned())]);
}

#[test]
fn a_mistake_in_a_suite_is_an_event_and_starts_no_search() {
    let folder = TempDir::new().unwrap();
    let mut suite = suite_of(&folder, &[("counter.pml", COUNTER)]);
    suite.batches[0].settings.parameters.push(("size".into(), "1".into()));
    let (results, seen) = check(&suite, |_| false);
    assert!(results.is_none());
    assert_eq!(seen, [Seen::Message("`-P size` sets no parameter".into())]);
}

#[test]
fn cancelling_ends_one_check_and_keeps_what_it_has_found() {
    let folder = TempDir::new().unwrap();
    let mut suite = suite_of(&folder, &[("counter.pml", COUNTER), ("endless.pml", ENDLESS)]);
    suite.storage.database = Some(folder.path().join("results.db"));
    // The counter has more lines, so it is searched first.
    let is_at_endless_search =
        |seen: &[Seen]| count(seen, Seen::Due) == 2 && seen.contains(&Seen::Done(Verdict::Pass));
    let (results, seen) = check(&suite, is_at_endless_search);

    assert_eq!(count(&seen, Seen::Done(Verdict::Incomplete)), 0);
    let results = results.unwrap();
    let interrupted = (Verdict::Incomplete, Some(Reason::Interrupted));
    assert_eq!(verdicts(&results), [(Verdict::Pass, None), interrupted]);
    assert_eq!(results.judgement, Judgement::Incomplete);
    drop(results);

    // Another check in the same process has a token of its own, and searches only what is missing.
    fs::write(&suite.batches[0].models[1], "init { skip }").unwrap();
    let (results, seen) = check(&suite, |_| false);
    assert_eq!(count(&seen, Seen::Due), 1);
    assert_eq!(results.unwrap().judgement, Judgement::AsExpected);
}

#[test]
fn a_check_that_is_cancelled_before_its_variants_is_no_pass_now_or_later() {
    let folder = TempDir::new().unwrap();
    let goal = "expect fail\neach around : assign() {# skip #}";
    let mut suite = suite_of(&folder, &[("counter.pml", COUNTER), ("mutants.asp", goal)]);
    let database = folder.path().join("results.db");
    suite.storage.database = Some(database.clone());
    // While the unvaried model has no verdict, its case is complete without variants.
    let enough_time = std::mem::take(&mut suite.batches[0].budget.time);
    let (results, _) = check(&suite, |_| false);
    assert_eq!(verdicts(&results.unwrap()), [(Verdict::Incomplete, Some(Reason::Timeout))]);

    suite.batches[0].budget.time = enough_time;
    let (results, _) = check(&suite, |seen| seen.contains(&Seen::Done(Verdict::Pass)));
    let results = results.unwrap();
    assert_eq!(verdicts(&results), [(Verdict::Pass, None)]);
    assert_eq!(results.judgement, Judgement::Incomplete);
    drop(results);

    let listener =
        Listener { seen: Mutex::default(), cancel: Cancel::default(), is_enough: |_| false };
    let output = folder.path().join("merged.db");
    let merged = merge(&[database], &output, Cache::at(None, None), &listener, &listener.cancel);
    assert_eq!(merged.unwrap().judgement, Judgement::Incomplete);
}
