//! Each aspect of the library finds a real fault, and passes a model without it.

use std::collections::BTreeSet;

use crate::support::spin::{Search, verify};
use crate::support::{Folder, check_all, require};

struct Trial {
    name: &'static str,
    arguments: &'static str,
    /// Further items of the aspect.
    more: &'static str,
    /// Holds the fault if `BUG` is 1.
    model: &'static str,
    search: Search,
    verdict: &'static str,
}

const fn trial(
    name: &'static str,
    arguments: &'static str,
    verdict: &'static str,
    model: &'static str,
) -> Trial {
    Trial { name, arguments, more: "", model, search: Search::Safety, verdict }
}

const LOCK: &str = "bit locked; byte work;
active [2] proctype P() {
  do
  ::
#if BUG
     !locked; locked = 1;
#else
     atomic { !locked; locked = 1 };
#endif
enter: work++;
leave: work--;
     locked = 0
  od
}";

const SPAN: &str = r#"from = assign("at", "1"), event = assign("at", "2"), to = assign("at", "3")"#;

const TRIALS: &[Trial] = &[
    Trial {
        search: Search::Acceptance,
        ..trial("always", "holds = \"!(P[0]@leave && P[1]@leave)\"", "assertion", LOCK)
    },
    trial("at_most", "event = assign(\"n\"), times = 2", "assertion", "byte n; init { do :: n < 2 + BUG -> n++ :: break od }"),
    trial("between", SPAN, "assertion", "byte at; init { at = 1; if :: !BUG -> at = 2 :: else fi; at = 3 }"),
    trial("never_between", SPAN, "assertion", "byte at; init { at = 1; if :: BUG -> at = 2 :: else fi; at = 3; at = 2 }"),
    trial("only_between", SPAN, "assertion", "byte at; init { at = 1; at = 2; at = 3; if :: BUG -> at = 2 :: else fi }"),
    trial("never", "event = send()", "assertion",
        "chan r = [0] of { bit }; active proctype S() { end: r!1 } active proctype R() { if :: BUG -> r?_ :: else fi }"),
    Trial {
        search: Search::Acceptance,
        ..trial("eventually", "event = assign()", "acceptance-cycle", "bit ready; init { if :: ready = 1 :: BUG fi }")
    },
    Trial {
        search: Search::Acceptance,
        ..trial("response", "request = send(), answer = receive(), key = \"$arg(1)\"", "acceptance-cycle",
            "chan c = [2] of { byte }; init { c!1; c!2; c?1; if :: !BUG -> c?2 :: else fi }")
    },
    Trial {
        search: Search::Acceptance,
        ..trial("until", "holds = \"on\", from = print(\"from\"), to = print(\"to\"), must_end = 0", "assertion",
            "bit on = 1; init { printf(\"from\"); on = !BUG; printf(\"to\"); on = 0 }")
    },
    trial("capacity", "channel = \"c\", slots = 1", "invalid-end",
        "chan c = [2] of { byte }; init { c!1; if :: BUG :: else -> c?_ fi; c!2 }"),
    trial("corrupting", "channel = \"c\", message = \"$arg(1) + 1, $arg(2)\"", "assertion",
        "chan c = [1] of { byte, byte }; active proctype S() { c!5,5 }
         active proctype R() { byte v, copy; c?v,copy; if :: BUG || v == copy -> assert(v == 5) :: else fi }"),
    trial("crash", "process = \"Holder\"", "invalid-end",
        "bit locked; active proctype Holder() { locked = 1; locked = 0 }
         active proctype Waiter() { if :: !locked :: !BUG && timeout fi }"),
    trial("crash", "", "invalid-end",
        "bit busy; init { busy = BUG; busy = 0 } active proctype Waiter() { !busy }"),
    trial("crash", "process = \"P\"", "invalid-end",
        "bit busy; active proctype P() { busy = BUG; goto late; atomic { false; late: busy = 0 } } init { !busy }"),
    trial("duplicating", "channel = \"c\"", "assertion",
        "chan c = [1] of { byte }; active proctype S() { xs c; c!1; c!2 }
         active proctype R() { xr c; byte v, last, sum; end: do :: c?v -> sum = sum + (BUG || v != last -> v : 0); last = v; assert(sum <= 3) od }"),
    Trial {
        more: "around : assign(\"done\") {# if :: $proceed :: atomic { faults_left != 0 -> spend_fault() } fi #}",
        ..trial("fault_budget", "budget = 2", "assertion",
            "bit done; init { byte i; for (i : 1 .. 3 - BUG) { done = 1 }; assert(done) }")
    },
    trial("forgotten_else", "", "assertion",
        "init { byte k; select (k : 0 .. 1 + BUG); if :: k == 0 :: k == 1 :: else fi }"),
    trial("invariant", "holds = \"used <= 2\", var = \"used\"", "assertion",
        "byte used; active [3] proctype P() { end: atomic { used < 2 + BUG -> used++ } }"),
    trial("invariant", "holds = \"s[1].b != 3\", var = \"s[1].b\"", "assertion",
        "typedef T { byte a, b }; T s[2]; init { byte i = BUG; s[i].b = 3; s[1].b = 0 }"),
    trial("lossy", "budget = 65536", "invalid-end",
        "chan c = [1] of { bit }; active proctype S() { c!1 } active proctype R() { if :: c?1 :: !BUG && timeout fi }"),
    trial("lossy", "channel = \"c\", budget = 1", "invalid-end",
        "chan c = [2] of { bit }; active proctype S() { c!1; if :: !BUG -> c!1 :: else fi } active proctype R() { c?1 }"),
    trial("lossy", "", "invalid-end",
        "chan c = [0] of { bit }; active proctype S() { c!1; if :: !BUG -> end: c!1 :: else fi } active proctype R() { c?1 }"),
    trial("mutual_exclusion", "enter = label(\"enter\"), leave = label(\"leave\")", "assertion", LOCK),
    trial("never_full", "channel = \"c\"", "assertion",
        "chan c = [3 - BUG] of { bit }; proctype S(chan out) { xs out; out!1; out!1 } init { run S(c) }"),
    trial("order", "first = assign(\"ready\"), then = assign(\"used\")", "assertion",
        "bit ready, used; active proctype A() { ready = 1 } active proctype B() { ready || BUG; used = 1 }"),
    trial("order", "first = assign(\"ready\"), then = assign(\"used\"), again = 1", "assertion",
        "bit ready, used; init { ready = 1; used = 1; if :: !BUG -> ready = 1 :: else fi; used = 1 }"),
    trial("overflow", "", "assertion", "byte n = 250; unsigned u : 3; init { do :: n < 255 + BUG -> n++; u = n % 8 :: break od }"),
    trial("overflow", "var = \"n\"", "assertion", "byte n = 1; init { n--; if :: n = n - BUG fi }"),
    trial("overflow", "var = \"a[1]\"", "assertion", "byte a[2] = 254, i = 1; init { a[2 - 1]++; a[i] = a[i] + BUG }"),
    trial("overflow", "", "assertion",
        "#define full(n) (n + BUG)\nchan c = [1] of { bit }; byte x = 255; init { x = full(x); x = nempty(c) }"),
    trial("reordering", "budget = -1", "assertion",
        "chan c = [3] of { byte }; active proctype S() { c!1; c!2; c!3 } active proctype R() { byte v; c?v; assert(!BUG || v != 3) }"),
    Trial {
        search: Search::NonProgress,
        ..trial("progress", "at = assign(\"served\")", "non-progress-cycle",
            "bit served, idle; init { do :: served = !served :: BUG -> idle = !idle od }")
    },
    trial("reordering", "channel = \"c\"", "assertion",
        "chan c = [2] of { byte }; active proctype S() { c!1; c!2 }
         active proctype R() { byte v; if :: BUG -> c?v :: else -> c??1; v = 1 fi; assert(v == 1) }"),
];

fn weave(model: &str, aspect: &str, arguments: &[&str]) -> Result<(Folder, String), String> {
    let folder = Folder::with(model, aspect);
    let run = folder.weave(&[&["model.pml", "goal.asp"], arguments].concat());
    if run.status == Some(0) { Ok((folder, run.stdout)) } else { Err(run.stderr) }
}

#[test]
fn each_check_finds_a_fault_that_the_model_alone_hides_and_passes_without_it() {
    check_all(TRIALS, |Trial { name, arguments, more, model, search, verdict }| {
        let aspect = format!("import {name}({arguments})\n{more}");
        let found = |aspect, flag, search| {
            Ok::<_, String>(verify(&weave(model, aspect, &[flag])?.1, search).verdict)
        };
        let found = [
            found("optional after : never() {# #}", "-DBUG=1", Search::Safety)?,
            found(&aspect, "-DBUG=1", *search)?,
            found(&aspect, "-DBUG=0", *search)?,
        ];
        require(found == ["pass", verdict, "pass"], || format!("{aspect}: {found:?}"))
    });
}

fn verdicts_of_variants(model: &str, aspect: &str) -> Vec<String> {
    let (folder, listing) = weave(model, aspect, &["--out-dir", "all"]).unwrap();
    listing.lines().map(|path| verify(&folder.read(path), Search::Safety).verdict).collect()
}

#[test]
fn remove_atomic_tells_which_atomic_is_needed() {
    let model = "bit locked; byte inside;
        active [2] proctype P() { atomic { !locked; locked = 1 }; atomic { inside++; assert(inside == 1) }; inside--; locked = 0 }";
    assert_eq!(verdicts_of_variants(model, "import remove_atomic"), ["assertion", "pass"]);
}

#[test]
fn negate_guard_tells_which_guard_is_checked() {
    let model = "chan c = [1] of { bit }; init { byte x; if :: nfull(c) && !x -> x = 1 :: x -> x = 1 fi; assert(x) }";
    assert_eq!(verdicts_of_variants(model, "import negate_guard"), ["invalid-end", "pass"]);
}

#[test]
fn tracing_shows_the_way_to_a_fault_and_changes_no_verdict() {
    let model = "chan r = [0] of { byte };\nactive proctype S() { r!2 }\nactive proctype R() { byte v; r?v; v = v % 2 + BUG; assert(v == 0) }";
    assert_eq!(
        verify(&weave(model, "import tracing", &["-DBUG=0"]).unwrap().1, Search::Safety).verdict,
        "pass"
    );
    let (folder, text) = weave(model, "import tracing", &["-DBUG=1"]).unwrap();
    let printed = folder.write("out.pml", text).run("spin", &["-T", "out.pml"]).stdout;
    let place = |text| printed.find(text).unwrap_or_else(|| panic!("no `{text}` in {printed}"));
    assert!(place("model.pml:3 R[1]: r?v\n") < place("model.pml:3 R[1]: v = v % 2 + BUG\n"));
    assert!(place("v = v % 2 + BUG\n") < place("assertion violated"));
}

#[test]
fn the_library_lists_and_prints_each_file_and_each_has_a_test() {
    let folder = Folder::new();
    let listing = folder.weave(&["library"]).ok().stdout;
    let listed: BTreeSet<&str> =
        listing.lines().filter_map(|line| line.split(' ').next()).collect();
    let tested = TRIALS.iter().map(|trial| trial.name).chain([
        // It is tested beside brute force, in `tests/vacuity`.
        "fair_faults",
        // The cases of the patterns in `tests/verdicts` have it.
        "no_jump_out",
        // These have their cases in `tests/verdicts/mutation.toml`.
        "delete_statement",
        "off_by_one",
        "swap_statements",
        "weaken_comparison",
        "remove_atomic",
        "negate_guard",
        "rules",
        "tracing",
    ]);
    assert_eq!(listed, tested.collect());
    let files: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/aspects")).unwrap().collect();
    assert_eq!(files.len(), listed.len());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let printed =
            folder.weave(&["library", path.file_stem().unwrap().to_str().unwrap()]).ok().bytes;
        assert_eq!(printed, std::fs::read(path).unwrap());
    }
}

#[test]
fn a_section_that_one_statement_enters_and_leaves_is_refused() {
    let aspect = "import mutual_exclusion(enter = label(\"enter\"), leave = label(\"enter\"))";
    let refusal = weave(LOCK, aspect, &["-DBUG=1"]).err().unwrap();
    assert!(refusal.contains("both enters and leaves"), "{refusal}");
}
