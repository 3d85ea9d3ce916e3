use super::lines::{Message, Printed, form_of, read};
use super::{Ending, Keeping, Probed, Reader, Replay};
use crate::trace::{Form, Listing};

fn probed(listing: &str) -> String {
    let model = Listing::read_model(listing.as_bytes()).unwrap();
    String::from_utf8(Probed::new(&model, None).text).unwrap()
}

/// In `printed`, `@D:L TEXT` stands for Spin's line for a step of `init` at depth D on line L.
fn replay(listing: &str, printed: &[&str], ending: Ending) -> Option<Replay> {
    let model = Listing::read_model(listing.as_bytes()).unwrap();
    let probed = Probed::new(&model, None);
    let mut reader = Reader::new(&probed, false, ending, Keeping::USUAL);
    for line in printed {
        let Some((depth, rest)) = line.strip_prefix('@').and_then(|rest| rest.split_once(':'))
        else {
            reader.read(line);
            continue;
        };
        let (number, text) = rest.split_once(' ').unwrap();
        reader.read(&format!(
            "{depth:>3}:\tproc  0 (:init::1) woven.pml:{number} (state 1)\t[{text}]"
        ));
    }
    reader.finish()
}

fn changes(replay: &Replay) -> Vec<String> {
    let all = replay.actions.iter().flat_map(|action| &action.changes);
    all.map(|(name, value)| format!("{name} = {value}")).collect()
}

const END: &str = "spin: trail ends after 1 steps";
const FAILURE_ON_4: &str = "spin: woven.pml:4, Error: assertion violated";

#[test]
fn a_probe_adds_no_line_and_leaves_constants_alone() {
    assert_eq!(
        probed("byte a[2], i;\ninit {\na[i] = i + 1 ;;\na[1] = 2 ;;\n}\n"),
        "local byte weave_probe_0[1]; local byte weave_probe_1[1]; byte a[2], i;\ninit {\n\
         a[(i) + weave_probe_0[i]] = (i + 1) + weave_probe_1[i + 1] ;;\na[1] = 2 ;;\n}\n"
    );
}

#[test]
fn a_silent_probe_is_zero_and_a_value_is_cut_to_its_type() {
    let printed = [
        "spin: indexing weave_probe_1[300] - size is 1",
        "spin: woven.pml:3, Error: indexing array 'weave_probe_1'",
        "@1:3 a[i] = n",
        END,
    ];
    let listing = "byte a[2], i; int n;\ninit {\na[i] = n ;;\n}\n";
    assert_eq!(changes(&replay(listing, &printed, Ending::Plain).unwrap()), ["a[0] = 44"]);
}

#[test]
fn a_remark_can_split_the_line_of_a_message() {
    let printed = [
        "  1:\tproc  0 (:init::1) woven.pml:3 Recv 7spin: indexing weave_probe_0[1] - size is 1",
        "spin: woven.pml:3, Error: indexing array 'weave_probe_0'",
        ",8\t<- queue 1 (c)",
        "@1:3 c?a[i],i",
        END,
    ];
    let listing = "byte a[2], i; chan c = [1] of { byte, byte };\ninit {\nc?a[i],i ;;\n}\n";
    let replay = replay(listing, &printed, Ending::Plain).unwrap();
    assert_eq!(changes(&replay), ["a[1] = 7", "i = 8"]);
    assert_eq!(replay.actions[0].transfer.as_ref().unwrap().fields, "7,8");
}

#[test]
fn what_spin_runs_after_the_failure_is_undone() {
    let listing = "byte x = 5;\ninit {\natomic {\nassert(x == 0) ;;\nx = 1 } ;;\n}\n";
    let printed = [FAILURE_ON_4, "@1:4 assert((x==0))", "@1:5 x = 1", END, "\t\tx = 1"];
    let failed = replay(listing, &printed, Ending::Assertion).unwrap();
    assert_eq!((failed.actions.len(), failed.failed_line), (1, Some(4)));
    assert_eq!(failed.values, [("x".into(), "5".into())]);

    let passed_over = replay(listing, &printed, Ending::Plain).unwrap();
    assert_eq!((passed_over.actions.len(), passed_over.failed_line), (2, None));
}

#[test]
fn a_replay_that_breaks_off_is_none() {
    assert!(replay("init {\nskip ;;\n}\n", &["@1:2 (1)"], Ending::Plain).is_none());
}

#[test]
fn a_choice_in_a_d_step_is_shown_by_the_guard_that_passed() {
    let listing = "byte x;\ninit {\nd_step {\nif ::\nx == 1 ::\nx == 0 ::\nelse ;;\nfi } ;;\n}\n";
    let line = |printed: &[&str]| replay(listing, printed, Ending::Plain).unwrap().actions[0].line;
    let second = [
        "spin: indexing weave_probe_0[1] - size is 1",
        "spin: woven.pml:6, Error: indexing array 'weave_probe_0'",
        "@1:3 IF",
        END,
    ];
    assert_eq!(line(&second), 6);
    assert_eq!(line(&["@1:3 IF", END]), 7);
}

#[test]
fn each_kind_of_line_is_read() {
    let message =
        Message { is_send: true, is_moved: true, queue: 2, channel: "c[1]", fields: "a,1" };
    for (line, expected) in [
        (
            "  3:\tproc  1 (P:1) woven.pml:7 Sent a,1\t-> queue 2 (c[1])",
            Printed::Message(7, message),
        ),
        ("weave: line 4 prints -1 2", Printed::Output(4, vec![-1, 2])),
        ("Starting P with pid 2 priority 3", Printed::Started(2)),
        ("  9: proc 1 terminates", Printed::Terminated(1)),
        ("spin: _spin_nvr.tmp:3, Error: assertion violated", Printed::Failure(None)),
        ("spin: indexing a[-1] - size is 2", Printed::BadIndex { name: "a", index: -1, size: "2" }),
        ("\t\tqueue 1 (c): [1][2]", Printed::Queue { number: 1, name: "c", contents: "[1][2]" }),
    ] {
        assert_eq!(read(line), Some(expected));
    }
    for line in [
        "spin: woven.pml:3, Error: value (300->44 (8)) truncated in assignment",
        "  3:\tproc  0 (P:1) woven.pml:9 (state 4) <valid end state>",
        "  3:\tproc  - (p:1) _spin_nvr.tmp:2 (state 6)",
        "\t\tweave_probe_0[0] = 0",
    ] {
        assert_eq!(read(line), None, "{line}");
    }
}

#[test]
fn the_steps_of_a_loop_have_different_forms() {
    for (spelling, form) in [
        ("i = (j+1)", Form::Assignment),
        ("a[i] = (a[i]+1)", Form::Increment),
        ("((i<=1))", Form::Condition),
        ("c[!(x)]?m.a", Form::Receive),
        ("c!m.a", Form::Send),
        ("goto :b0", Form::Jump),
    ] {
        assert_eq!(form_of(spelling), form, "{spelling}");
    }
}
