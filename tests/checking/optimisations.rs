//! `weave check` beside Spin with all its optimisations off, on generated models.
//!
//! `WEAVE_PROGRAM` names another `weave` to put to this test, such as an earlier release.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::support::concurrent::case;
use crate::support::judge::{reference, search};
use crate::support::{Folder, WEAVE, check_all, seeds};

#[test]
fn generated_models_have_the_verdict_of_spin_without_optimisations() {
    let program = std::env::var("WEAVE_PROGRAM").unwrap_or(WEAVE.into());
    let counts = Mutex::new(BTreeMap::new());
    let count = |what: &'static str| *counts.lock().unwrap().entry(what).or_insert(0) += 1;
    let seeds = seeds(300);
    check_all(&seeds, |&seed| {
        let case = case(seed);
        let folder = Folder::with(&case.model, search(&case).0 + &case.advice);
        let Some(mut expected) = reference(&folder, &case, false) else {
            count("not searched by Spin");
            return Ok(());
        };
        if case.is_fair
            && let Some(mended) = reference(&folder, &case, true)
            && mended != expected
        {
            count("with a fair cycle that plain pan misses or invents");
            expected = mended;
        }
        count(expected);
        let run = folder.run(&program, &["check", "--json", "--no-cache", "model.pml", "goal.asp"]);
        if run.stdout.contains("Spin takes this step") || run.stdout.contains("`spin -o") {
            count("with a correction");
        }
        if run.status == Some(i32::from(expected == "fail")) {
            return Ok(());
        }
        let complaint = format!(
            "seed {seed} {:?}: Spin says {expected}, and the status is {:?}",
            case.features, run.status
        );
        // A long run shows what it finds at once.
        println!("{complaint}");
        Err(format!(
            "{complaint}\n{}{}{}{}",
            case.model,
            folder.read("goal.asp"),
            run.stdout,
            run.stderr
        ))
    });
    let counts = counts.into_inner().unwrap();
    println!("{counts:?}");
    for verdict in ["pass", "fail"] {
        assert!(
            counts[verdict] * 4 > seeds.len(),
            "the models hardly test a {verdict}: {counts:?}"
        );
    }
}
