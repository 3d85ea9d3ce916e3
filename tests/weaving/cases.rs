//! The cases of `tests/cases`, each a placement that pasting advice gets wrong or nearly so.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::spin::{Search, Verifier};
use crate::support::{Folder, WEAVE, check_all, require, run_in};

fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut cases: Vec<_> =
        fs::read_dir(folder).unwrap().map(|case| case.unwrap().path()).collect();
    cases.sort();
    cases
}

fn expected(case: &Path, field: &str) -> String {
    let text = fs::read_to_string(case.join("expect.txt")).unwrap();
    text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(": ")).unwrap().to_owned()
}

#[test]
fn each_case_gets_its_verdict_with_and_without_reduction() {
    check_all(&cases(), |case| {
        let (name, verdict) = (case.file_name().unwrap().display(), expected(case, "verdict"));
        let run = run_in(case, WEAVE, ["model.pml", "aspect.asp"]);
        if verdict == "refused" || run.status != Some(0) {
            let is_refused = run.status == Some(2) && run.stdout.is_empty();
            let names_both =
                run.stderr.contains("aspect.asp:") && run.stderr.contains("model.pml:");
            return require(verdict == "refused" && is_refused && names_both, || {
                format!("{name}: {}", run.stderr)
            });
        }
        let search = match expected(case, "search").as_str() {
            "safety" => Search::Safety,
            "acceptance" => Search::Acceptance,
            _ => Search::NonProgress,
        };
        let verifier = Verifier::generate(run.bytes)?;
        [&[][..], &["-DNOREDUCE"]].into_iter().try_for_each(|flags| {
            let found = verifier.search(search, flags)?;
            require(found.verdict == verdict, || format!("{name} {flags:?}: {found:?}"))
        })
    });
}

#[test]
fn the_published_aspects_give_the_states_of_their_references() {
    check_all(&cases()[..3], |case| {
        let woven = run_in(case, WEAVE, ["model.pml", "aspect.asp"]).ok().bytes;
        let [found, reference] = [woven, fs::read(case.join("reference.pml")).unwrap()]
            .map(|model| Verifier::generate(model)?.search(Search::Safety, &[]));
        require(found.is_ok() && found == reference, || {
            format!("{}: {found:?}, not {reference:?}", case.display())
        })
    });
}

#[test]
fn a_replay_names_the_line_of_the_aspect() {
    let woven = run_in(&cases()[0], WEAVE, ["model.pml", "aspect.asp"]).ok().bytes;
    let verifier = Verifier::generate(woven).unwrap();
    assert_eq!(verifier.search(Search::Safety, &[]).unwrap().verdict, "assertion");
    let replay = verifier.folder.run("spin", &["-t", "-p", "out.pml"]).stdout;
    let aspect = fs::read_to_string(cases()[0].join("aspect.asp")).unwrap();
    let line = 1 + aspect.lines().position(|line| line.contains("assert(")).unwrap();
    assert!(
        replay.contains(&format!("spin: aspect.asp:{line}, Error: assertion violated")),
        "{replay}"
    );
    assert!(replay.contains(" model.pml:"), "{replay}");
}

#[test]
fn weave_check_gives_each_case_its_verdict() {
    check_all(&cases(), |case| {
        let read = |name| fs::read_to_string(case.join(name)).unwrap();
        let goal = format!("{}\nsearch {}", read("aspect.asp"), expected(case, "search"));
        let (status, runs) =
            Folder::with(read("model.pml"), goal).check(&["model.pml", "goal.asp"]);
        let reason = runs.iter().find_map(|run| run["reason"].as_str());
        let found = match (status, reason) {
            (0, None) => "pass",
            (1, Some(reason)) => reason,
            (2, Some("weave")) => "refused",
            _ => "",
        };
        require(found == expected(case, "verdict"), || format!("{}: {runs:?}", case.display()))
    });
}
