//! `weave check` beside Spin with all its optimisations off, on generated models.
//!
//! `WEAVE_PROGRAM` names another `weave` to put to this test, such as an earlier release.

mod support;

use std::collections::BTreeMap;
use std::sync::Mutex;

use support::concurrent::{Case, Property, case};
use support::{Folder, WEAVE, check_all, seeds};

/// pan misses some fair cycles, whatever its flags are; `verdicts/optimisations.toml` has a small one. This
/// mends that in another way than `weave` does: where it tries the processes again, it takes the same ones
/// as at first.
const MEND_FAIRNESS: &str =
    " && sed -i 's/II = INI_P;/II = ((trpt->tau \\& (8|32)) ? To : FROM_P) + 1;/' pan.c";

/// The goal's `search` item, and the flags of the compiler and of pan for the same search.
fn search(case: &Case) -> (String, &'static str, String) {
    let (item, defines, flags) = match case.property {
        Property::Assertions => ("safety ignore-end", "-DSAFETY", "-E"),
        Property::Safety => ("safety", "-DSAFETY", ""),
        Property::Claim | Property::AcceptLabels => ("acceptance", "", "-a"),
        Property::NonProgress => ("non-progress ignore-end", "-DNP", "-l -E"),
    };
    match case.is_fair {
        true => (format!("search {item} fair\n"), defines, format!("{flags} -f")),
        false => (format!("search {item}\n"), defines, flags.into()),
    }
}

/// `pass` or `fail`. It is `None` if Spin refuses the model, or cannot search all of it.
fn reference(folder: &Folder, case: &Case, is_mended: bool) -> Option<&'static str> {
    let (_, defines, flags) = search(case);
    let mut script = String::from("spin -o1 -o2 -o3 -Pcat -a model.pml");
    if !case.advice.is_empty() {
        folder.weave(&["model.pml", "goal.asp", "--no-line-markers", "-o", "out.pml"]).ok();
        script = script.replace("model.pml", "out.pml");
    }
    // Embedded C has a directive, which Spin gets right only behind a real preprocessor.
    if case.model.contains("c_decl") {
        script = script.replace("-Pcat", "");
    }
    if is_mended {
        script += MEND_FAIRNESS;
    }
    script += &format!(
        " && tcc -w -DNOREDUCE -DNFAIR=4 {defines} pan.c -o pan && ./pan -n -w12 -m3000 {flags}"
    );
    let run = folder.run("sh", &["-c", &script]);
    let printed = run.stdout + &run.stderr;
    if printed.contains("Error:") || printed.starts_with("error:") {
        None
    } else if printed.contains("pan:1: ")
        || printed.contains("Floating point exception")
        || run.status.is_none()
    {
        Some("fail")
    } else {
        (printed.contains("errors: 0") && !printed.contains("too small")).then_some("pass")
    }
}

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
        if case.is_fair && expected == "pass" && reference(&folder, &case, true) == Some("fail") {
            count("with a fair cycle that plain pan misses");
            expected = "fail";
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
