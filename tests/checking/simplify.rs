//! Simplified searches, simplified texts and hunts beside Spin with all its optimisations off, on
//! generated models.

use crate::support::concurrent::Case;
use crate::support::judge::{Optimisations, preprocessor, reference, search, verdict};
use crate::support::simplifiable::case;
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, require, seeds};
use serde_json::Value;

/// Gives `check` each case that Spin can search, with the right verdict.
fn check_cases(
    usual: u64,
    tally: &Tally,
    check: impl Fn(u64, &Case, &Folder, &str) -> Result<(), String> + Sync,
) {
    check_all(&seeds(usual), |&seed| {
        let case = case(seed);
        let folder = Folder::with(&case.model, search(&case).0 + &case.advice);
        // Plain pan misses some fair cycles.
        let Some(expected) = reference(&folder, &case, case.is_fair) else {
            tally.note("not searched by Spin");
            return Ok(());
        };
        tally.note(expected);
        check(seed, &case, &folder, expected).map_err(|complaint| {
            // A long run shows what it finds at once.
            println!(
                "seed {seed}: Spin says {expected}, but {}",
                complaint.lines().next().unwrap()
            );
            format!(
                "seed {seed}: Spin says {expected}, but {complaint}\n{}{}",
                case.model,
                folder.read("goal.asp")
            )
        })
    });
}

/// Holds that plain Spin follows the trail of a failure on the model as it was woven.
fn check_replay(case: &Case, folder: &Folder, run: &Value) -> Result<(), String> {
    let kept = run["kept"].as_str().ok_or_else(|| format!("no failure is kept: {run}"))?;
    // Spin's simulator runs no C, and does not stop at a fault as pan does.
    if case.model.contains("c_decl") || run["reason"] == "runtime" {
        return Ok(());
    }
    let replay = run["commands"].as_array().unwrap().last().unwrap().as_str().unwrap();
    let replay = replay.replace("-t", &format!("{} -t", preprocessor(case)));
    let script = format!("cd \"$0\" && sed -i '/^#line/d' woven.pml && {replay}");
    let printed = folder.run("sh", &["-c", &script, kept]).stdout;
    let has_ended = printed.contains("trail ends after") || printed.contains("indexing");
    // The simulator has other values than pan for these, and so for an assertion about them.
    let differs = ["_last", "_nr_pr", "_pid !=", "enabled", "priority", "= run"]
        .iter()
        .any(|word| case.model.contains(word));
    let shows_failure = printed.contains("assertion violated") || printed.contains("indexing");
    require(has_ended && (shows_failure || differs || run["reason"] != "assertion"), || {
        format!("the trail does not replay: {run}\n{printed}")
    })
}

#[test]
fn a_simplified_search_has_the_verdict_of_spin_and_a_trail_of_the_original() {
    let tally = Tally::default();
    check_cases(400, &tally, |seed, case, folder, expected| {
        let mut arguments = vec!["--no-cache", "--simplify=always", "-j1", "model.pml", "goal.asp"];
        // A search that runs out of memory goes on with one of these.
        match seed % 23 {
            0 => arguments.push("--cc-flag=-DCOLLAPSE"),
            1 => arguments.push("--cc-flag=-DMA=400"),
            _ => {}
        }
        let (status, runs) = folder.check(&arguments);
        require(status == i32::from(expected == "fail"), || {
            format!("the status is {status}\n{runs:?}")
        })?;
        tally.note(&format!("{:?}{}", case.property, if case.is_fair { ", fair" } else { "" }));
        for run in &runs {
            for rewrite in run["simplified"].as_array().unwrap() {
                tally.note(rewrite.as_str().unwrap());
            }
            let is_refused = run["notes"].to_string().contains("not simplified");
            require(!is_refused || case.model.contains("c_decl"), || {
                format!("it is not simplified\n{run}")
            })?;
            if run["verdict"] == "fail" {
                check_replay(case, folder, run)?;
            }
        }
        Ok(())
    });
    tally.expect(&["pass", "fail", "reset", "drop", "join", "private", "symmetry"]);
    tally.expect_if_thorough(&["Claim, fair"]);
}

#[test]
fn a_simplified_text_has_the_verdict_of_the_original() {
    let tally = Tally::default();
    check_cases(200, &tally, |seed, case, folder, expected| {
        // Without a `search` item, the text has to suit every search.
        let weaving = if seed % 3 == 0 && case.advice.is_empty() {
            &["model.pml", "--no-line-markers", "-o"][..]
        } else {
            &["model.pml", "goal.asp", "--no-line-markers", "-o"]
        };
        let woven = folder.weave(&[weaving, &["simple.pml", "--simplify"]].concat()).ok();
        let text = folder.read("simple.pml");
        for rewrite in ["reset", "drop", "join", "private"] {
            tally.add(rewrite, usize::from(text.lines().next().unwrap().contains(rewrite)));
        }
        let exact = verdict(folder, case, "simple.pml", Optimisations::Off, case.is_fair);
        require(exact == Some(expected), || format!("of the text it says {exact:?}\n{text}"))?;

        // With its optimisations, Spin is to be wrong about the text only if it is about the original.
        let usual = verdict(folder, case, "simple.pml", Optimisations::On, false);
        if usual == Some(expected) || woven.stderr.contains("optimisations can hide") {
            return Ok(());
        }
        folder.weave(&[weaving, &["plain.pml"]].concat()).ok();
        let original = verdict(folder, case, "plain.pml", Optimisations::On, false);
        // The manual asks for `-DNOREDUCE` with these, and plain weaving does not.
        let needs_flags =
            case.is_fair || text.contains("provided") || text.contains("true ;;\ntrue ;;");
        tally.note("wrong with Spin's optimisations");
        require(original != Some(expected) || needs_flags, || {
            format!("with its optimisations {usual:?}\n{text}")
        })
    });
    tally.expect(&["pass", "fail", "reset", "drop", "join", "private"]);
}

#[test]
fn a_hunt_finds_only_failures_that_exist() {
    let tally = Tally::default();
    check_cases(60, &tally, |_, case, folder, expected| {
        let (status, runs) =
            folder.check(&["--no-cache", "--hunt=0.4", "-j1", "model.pml", "goal.asp"]);
        if status == 1 && expected == "fail" {
            tally.note("found");
            let mut failures = runs.iter().filter(|run| run["verdict"] == "fail");
            return failures.try_for_each(|run| check_replay(case, folder, run));
        }
        require(status == 3, || format!("the status is {status}\n{runs:?}"))
    });
    tally.expect(&["pass", "found"]);
}
