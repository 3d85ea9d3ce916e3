use super::{Finding, Need, Reason, Report, Search, Usage, Verdict};
use crate::aspect::Property;

/// These are the lines of a report that tell of a whole search for safety, as pan 6.5.2 words them.
const WHOLE: &str = "\
    \t+ Partial Order Reduction\n\
    Full statespace search for:\n\
    \tnever claim         \t- (not selected)\n\
    State-vector 20 byte, depth reached 7, errors: 0\n\
    \x20 1.5e+06 states, stored\n\
    \x20       3 states, matched\n\
    \x20      15 transitions (= stored+matched)\n\
    \x20   1.230\ttotal actual memory usage\n\
    pan: elapsed time 0 seconds\n";

fn read(text: &str) -> Report {
    let mut report = Report::default();
    for line in text.lines() {
        report.read(line);
    }
    report
}

fn finding_of(search: &Search, text: &str) -> Finding {
    read(text).finding(search, true, None)
}

/// What a search for safety comes to if pan prints `line` in front of a whole report.
fn finding_after(line: &str) -> Finding {
    finding_of(&Search::of(Property::Safety), &format!("{line}\n{WHOLE}"))
}

fn verdict(finding: Finding) -> (Verdict, Reason) {
    match finding {
        Finding::Settled(verdict, reason, _) => (verdict, reason),
        other => panic!("{other:?} has no reason"),
    }
}

#[test]
fn a_whole_report_is_a_pass_with_its_figures() {
    assert_eq!(finding_after(""), Finding::Pass);
    let report = read(WHOLE);
    let figures = report.figures.unwrap();
    assert_eq!((figures.states, figures.transitions, figures.depth), (1_500_000, 15, 7));
    assert_eq!(
        (figures.matched, figures.vector_bytes, figures.memory_mb),
        (Some(3), Some(20), 1.23)
    );
    assert!(report.is_reduced);
}

#[test]
fn a_report_that_is_cut_anywhere_is_no_pass() {
    let search = Search::of(Property::Safety);
    for end in 0..WHOLE.find("pan: elapsed").unwrap() {
        let finding = finding_of(&search, &WHOLE[..end]);
        assert_eq!(verdict(finding), (Verdict::Incomplete, Reason::Cut), "after {end} bytes");
    }
}

#[test]
fn a_report_that_lacks_one_sign_of_a_whole_search_is_no_pass() {
    let search = Search::of(Property::Safety);
    for (sign, other) in [("Full statespace", ""), ("errors: 0", "errors: 1"), ("1.5e+06", "0")] {
        let finding = finding_of(&search, &WHOLE.replace(sign, other));
        assert_eq!(verdict(finding), (Verdict::Incomplete, Reason::Cut), "without `{sign}`");
    }
}

#[test]
fn each_error_has_its_verdict_and_reason() {
    let errors = [
        ("assertion violated (x==1)", Verdict::Fail, Reason::Assertion),
        ("invalid end state", Verdict::Fail, Reason::InvalidEnd),
        ("acceptance cycle", Verdict::Fail, Reason::AcceptanceCycle),
        ("non-progress cycle", Verdict::Fail, Reason::NonProgressCycle),
        ("end state in claim reached", Verdict::Fail, Reason::Claim),
        ("event_trace error (no matching event)", Verdict::Fail, Reason::Trace),
        ("block in d_step seq", Verdict::Fail, Reason::Runtime),
        ("too many processes", Verdict::Incomplete, Reason::Limit),
        ("something that no pan says", Verdict::Error, Reason::Pan),
    ];
    for (error, expected, reason) in errors {
        let finding = finding_after(&format!("pan:1: {error} (at depth 4)"));
        assert_eq!(verdict(finding), (expected, reason), "{error}");
    }
}

#[test]
fn a_failure_stands_even_if_the_search_was_too_deep() {
    let finding =
        finding_after("error: max search depth too small\npan:1: invalid end state (at depth 4)");
    let message = "invalid end state".into();
    assert_eq!(finding, Finding::Settled(Verdict::Fail, Reason::InvalidEnd, message));
}

#[test]
fn a_lack_of_room_is_a_need() {
    let needs = [
        ("error: max search depth too small", Need::Depth),
        (
            "pan: reached -DMEMLIM bound",
            Need::Memory(Usage { states: 1_500_000, depth: 7, vector_bytes: 20 }),
        ),
        ("pan: error, MA too small, recompile pan.c with -DMA=N with N>47", Need::Automaton(47)),
        ("pan: error, recompile pan.c with -DVECTORSZ=N with N>3000", Need::Vector(3000)),
        ("pan:1: VECTORSZ is too small, edit pan.h (at depth 0)", Need::Vector(0)),
    ];
    for (line, need) in needs {
        assert_eq!(finding_after(line), Finding::Needs(need), "{line}");
    }
}

#[test]
fn a_search_that_can_lose_states_is_incomplete() {
    for line in ["Bit statespace search for:", "Hash-Compact 4 search for:"] {
        assert_eq!(verdict(finding_after(line)), (Verdict::Incomplete, Reason::Approximate));
    }
    let finding = finding_after("Warning: Search not completed");
    assert_eq!(verdict(finding), (Verdict::Incomplete, Reason::Cut));
}

#[test]
fn a_search_for_cycles_passes_only_if_pan_has_looked_for_that_kind() {
    let search = Search::of(Property::Acceptance);
    assert_eq!(verdict(finding_of(&search, WHOLE)), (Verdict::Incomplete, Reason::Unchecked));
    let other_kind = format!("\tnon-progress cycles \t+ (fairness disabled)\n{WHOLE}");
    assert_eq!(verdict(finding_of(&search, &other_kind)).1, Reason::Unchecked);
    let own_kind = format!("\tacceptance   cycles \t+ (fairness disabled)\n{WHOLE}");
    assert_eq!(finding_of(&search, &own_kind), Finding::Pass);
}

#[test]
fn a_verdict_on_another_claim_is_an_error() {
    let search = Search { claim: Some("wanted".into()), ..Search::of(Property::Safety) };
    let under = |claim| WHOLE.replace("- (not selected)", &format!("+ ({claim})"));
    assert_eq!(finding_of(&search, &under("wanted")), Finding::Pass);
    assert_eq!(verdict(finding_of(&search, &under("other"))), (Verdict::Error, Reason::Pan));
}

#[cfg(unix)]
#[test]
fn a_whole_report_of_a_pan_that_then_dies_is_no_pass() {
    use std::os::unix::process::ExitStatusExt;
    let by_signal = |number| {
        let status = std::process::ExitStatus::from_raw(number);
        verdict(read(WHOLE).finding(&Search::of(Property::Safety), true, Some(status)))
    };
    assert_eq!(by_signal(9), (Verdict::Incomplete, Reason::Crash));
    assert_eq!(by_signal(11), (Verdict::Error, Reason::Crash));
}
