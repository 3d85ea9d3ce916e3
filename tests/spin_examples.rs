//! Everyday questions about Spin's own examples, each asked by a short aspect. The answers are
//! those of copies that were edited directly.

mod support;

use std::fs;
use std::path::PathBuf;

use support::spin::{Outcome, Search, verify};
use support::{Folder, folder_from};

fn path_of(example: &str) -> PathBuf {
    folder_from("SPIN_EXAMPLES").join("Examples").join(example)
}

fn weave(example: &str, aspect: &str, arguments: &[&str]) -> String {
    let model = path_of(example);
    let folder = Folder::with("", aspect);
    folder.weave(&[&[model.to_str().unwrap(), "goal.asp"], arguments].concat()).ok().stdout
}

fn safety(example: &str, aspect: &str) -> Outcome {
    verify(&weave(example, aspect, &[]), Search::Safety)
}

#[test]
fn the_alternating_bit_survives_loss_and_duplication_but_not_corruption() {
    let monitor = r#"declare {# byte unacknowledged #}
        atomic after : chan("receiver", "?", "cur_msg") {# unacknowledged++; assert(unacknowledged == 1) #}
        atomic after : chan("sender", "?", "good_ack") {# assert(unacknowledged == 1); unacknowledged-- #}"#;
    let verdict = |fault| safety("abp.pml", &format!("{monitor}\n{fault}")).verdict;
    assert_eq!(verdict(""), "pass");
    assert_eq!(verdict("import lossy(budget = -1)"), "pass");
    assert_eq!(verdict("import duplicating(budget = -1)"), "pass");
    let flipped = r#"import corrupting(channel = "receiver", message = "($arg(1) == msg0 -> msg1 : msg0)")
        import corrupting(channel = "sender", message = "($arg(1) == ack0 -> ack1 : ack0)")"#;
    assert_eq!(verdict(flipped), "assertion");
}

#[test]
fn a_crash_in_petersons_algorithm_keeps_exclusion_and_can_deadlock_the_survivor() {
    let crashing = weave("peterson.pml", "import crash", &[]);
    assert_eq!(verify(&crashing, Search::Assertions).verdict, "pass");
    assert_eq!(verify(&crashing, Search::Safety).verdict, "invalid-end");
    assert_eq!(safety("peterson.pml", "import crash(budget = 0)").verdict, "pass");
}

#[test]
fn a_bakery_ticket_overflows() {
    assert_eq!(safety("LTL/bakery.pml", "import overflow(var = \"turn\")").verdict, "assertion");
}

#[test]
fn the_ring_fills_a_channel_of_three_and_none_of_four() {
    let verdict = |slots| {
        safety("leader0.pml", &format!("define L = {slots}\nimport never_full(channel = \"q\")"))
            .verdict
    };
    assert_eq!([verdict(3), verdict(4)], ["assertion", "pass"]);
}

#[test]
fn a_monitor_on_the_trains_adds_no_states() {
    let aspect =
        "import mutual_exclusion(enter = label(\"Start\") && expr(), leave = label(\"Crossed\"))";
    let found = safety("LTL/train.pml", aspect);
    assert_eq!(found.verdict, "pass");
    let unwoven = fs::read_to_string(path_of("LTL/train.pml")).unwrap();
    assert_eq!(found.states, verify(&unwoven, Search::Safety).states);
}

#[test]
fn mutation_makes_one_variant_for_each_match() {
    let count = |example, aspect| weave(example, aspect, &["--out-dir", "all"]).lines().count();
    assert_eq!(count("pathfinder.pml", "import remove_atomic"), 4);
    assert_eq!(count("leader0.pml", "import negate_guard"), 8);
}
