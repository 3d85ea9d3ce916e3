//! One JSON object for each run.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::aspect::Expectation;
use crate::results::{Case, Fate, Judgement, Run, judge};
use crate::spin::{Search, Shortness, Verdict};

pub fn json_lines(cases: &[Case]) -> String {
    let mut text = String::new();
    for case in cases {
        for (run, (expected, judgement)) in case.runs.iter().zip(judge(case)) {
            text += &format!("{}\n", object(case, run, expected, judgement));
        }
    }
    text
}

fn object(case: &Case, run: &Run, expected: Verdict, judgement: Judgement) -> Value {
    let title = &case.title;
    let listed = title.listed.as_ref();
    let search = run.search.as_ref();
    let outcome = &run.outcome;
    let figures = outcome.figures;
    let method = &outcome.method;
    let accepts_incomplete = matches!(case.expectation, Expectation::NoFailure);
    let mut object = json!({
        "model": title.model,
        "goal": title.goal,
        "variant": title.variant,
        "claim": search.and_then(Search::users_claim),
        "params": title.params,
        "expected": if accepts_incomplete { "no-failure" } else { expected.word() },
        "verdict": outcome.verdict,
        "reason": outcome.reason,
        "states": figures.map(|figures| figures.states),
        "transitions": figures.map(|figures| figures.transitions),
        "depth": figures.map(|figures| figures.depth),
        "memory_mb": figures.map(|figures| figures.memory_mb),
        "seconds": (run.seconds * 1e3).round() / 1e3,
        "ok": judgement == Judgement::AsExpected,
        "search": search.map(Search::word),
        "reduction": figures.map(|_| outcome.is_reduced),
        "cached": run.is_cached,
        "message": outcome.message,
        "notes": outcome.notes,
        "warnings": run.findings.warnings,
        "unchecked": run.findings.unchecked,
        "place": run.place,
        "commands": run.commands,
        "kept": run.kept.as_ref().map(|folder| folder.to_string_lossy()),
        "diff": case.diff,
        "source": listed.map(|listed| &listed.source),
        "case": listed.map(|listed| listed.case),
        "factors": title.factors(),
        "dropped_isomorphic": case.dropped_isomorphic,
        "simplified": method.simplified,
        "compression": method.compression,
        "hash_factor": method.hash_factor,
        "hunts": method.hunts,
        "growth": method.growth,
        "spot": method.uses_spot,
        "check": title.cell.as_ref().map(|cell| &cell.check),
        "because": case.because,
        "variant_name": case.variant_name,
        "accepted": case.fate() == Some(Fate::Accepted),
    });
    object["failures"] = failures(run).into();
    object["all_failures"] = method.has_all_failures.into();
    object["shortest"] = method.shortness.map(|own| own == Shortness::Shortest).into();
    object
}

/// The first failure is the one that the other fields of the run tell.
fn failures(run: &Run) -> Vec<Value> {
    if run.outcome.verdict != Verdict::Fail {
        return Vec::new();
    }
    let name = |folder: &Option<PathBuf>| folder.as_ref().map(|own| own.display().to_string());
    let mut all = vec![json!({
        "reason": run.outcome.reason,
        "message": run.outcome.message,
        "place": run.place,
        "kept": name(&run.kept),
        "prints": run.prints,
    })];
    for other in &run.others {
        all.push(json!({
            "reason": other.reason,
            "message": other.message,
            "place": other.place,
            "kept": name(&other.kept),
            "prints": other.prints,
        }));
    }
    all
}
