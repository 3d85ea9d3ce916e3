//! What a description can state about its target: lists, results and the target's own constants. It also
//! has the reports that are made of its cases.

use crate::support::Folder;
use serde_json::{Value, json};

const QUEUE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/queue");

fn described(target: &str, description: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("target.pml", target)
        .write("all.env", format!("target \"target.pml\"\n{description}"));
    folder
}

fn verdicts(folder: &Folder, flags: &[&str]) -> Value {
    folder
        .check(&[&["all.env"], flags].concat())
        .1
        .iter()
        .map(|run| run["verdict"].clone())
        .collect()
}

#[test]
fn the_queue_meets_its_description_and_one_that_returns_the_newest_message_does_not() {
    let folder = Folder::new();
    let verdicts = |file: &str| {
        let (status, runs) = folder.check(&[&format!("{QUEUE}/{file}")]);
        (status, Value::from_iter(runs.iter().map(|run| run["verdict"].clone())))
    };
    assert_eq!(verdicts("queue.env"), (0, json!(["pass", "pass", "pass"])));
    assert_eq!(verdicts("lifo.asp"), (0, json!(["pass", "fail", "fail"])));
}

#[test]
fn each_operation_on_lists_has_its_value() {
    let claims = [
        "s == [3, 1, 3] && s != [3, 1] && a == [7, 7]",
        "size(s) == 3 && size([]) == 0 && s[1] == 1 && self.a[1] == 7",
        "head(s) == 3 && last(tail([4, 5])) == 5 && tail([4]) == []",
        "append(s, 2) == s + [2] && [2] + s == [2, 3, 1, 3]",
        "without(s, 3) == [1, 3] && without(s, 9) == s",
        "1 in s && !(2 in s) && (all x in s : x < 4) && !(some x in [] : true)",
        "twice(s)[3] == 3 && twice(2) == 4 && (if s[0] == 3 then [1] else []) == [1]",
    ];
    let status = |claim: &str| {
        let class = format!(
            "class C[1] {{ var s : seq[3] of 1..3 = [3, 1, 3]  var a[2] : 0..9 = 7  assert {{ $({claim}) }} }}"
        );
        verdicts(&described("", &format!("def twice(x) = x + x\n{class}")), &[])
    };
    assert_eq!(status(&claims.map(|claim| format!("({claim})")).join(" && ")), json!(["pass"]));
    assert_eq!(status("s == [3, 3, 1]"), json!(["fail"]));
}

#[test]
fn the_elements_of_an_array_are_set_from_the_state_before_the_step() {
    let target = "byte cell[2], spare;
        inline Put(i, v) { cell[i] = v }
        inline Swap() { spare = cell[0]; cell[0] = cell[1]; cell[1] = SOURCE; spare = 0 }";
    let description = "class C[1] { var a[2] : 0..2 = 0 }
        machine C {
          for i in 0..1, v in 1..2 call Put(i, v) set a[i] = v;
          call Swap() set a[0] = a[1], a[1] = a[0];
          assert { cell[0] == $(a[0]) && cell[1] == $(a[1]) };
        }";
    let folder = described(target, description);
    assert_eq!(
        [verdicts(&folder, &["-DSOURCE=spare"]), verdicts(&folder, &["-DSOURCE=cell[0]"])],
        [json!(["pass"]), json!(["fail"])]
    );
}

#[test]
fn the_constants_of_the_target_shape_the_cases_which_then_refuse_others() {
    let target = "#ifndef SLOTS\n#define SLOTS 2\n#endif\nmtype = { low, high }; mtype level; inline Set(to) { level = to }";
    let description = "class C[1] { attr slot : 1..SLOTS  var last : {0, low, high} = 0  assert { level == $last } }
        machine C { for to in {low, high} call Set(to) expect { level == $to } set last = to; }";
    let folder = described(target, description);
    assert_eq!(verdicts(&folder, &["-DSLOTS=3"]), json!(["pass", "pass", "pass"]));
    folder.weave(&["env", "all.env", "-o", "cases"]).ok();
    assert_eq!(folder.check(&["cases"]).0, 0);
    let stale = folder.weave(&["check", "cases", "-DSLOTS=3"]);
    assert!(
        stale.status == Some(2) && stale.stderr.contains("made for SLOTS = 2"),
        "{}",
        stale.stderr
    );
    folder.write("target.pml", target.replace("low, high", "high, low"));
    assert_eq!(folder.check(&["cases"]).0, 1);
}

#[test]
fn ids_in_a_list_are_treated_alike_unless_they_index_one() {
    let count = |members: &str, rule: &str| {
        let description = format!(
            "class T[2] {{ attr p : 1..2 }} class S[1] {{ {members} }} machine T {{ {rule}; }}"
        );
        described("", &description).weave(&["env", "all.env", "--count"]).ok().stdout
    };
    assert_eq!(
        count("var q : seq[2] of 1..2", "for s in S when !(id in s.q) set s.q = append(s.q, id)"),
        "3\n"
    );
    assert_eq!(count("var q : seq[2] of 1..2", "for s in S when s.q != [1] set s.q = [id]"), "4\n");
    assert_eq!(count("var a[3] : 0..1 = 0", "for s in S set s.a[id] = s.a[1]"), "4\n");
}

#[test]
fn a_count_far_past_the_limit_is_refused_without_counting_up_to_it() {
    // Counting up to this limit would take days.
    let description = "class T[12] { attr p : 1..9  link near : T[0..4] inverse near }";
    let message = described("", description)
        .weave(&["env", "all.env", "--count", "--limit", "1000000000000"])
        .refused();
    assert!(message.contains("the cases pass the limit"), "{message}");
}

/// A queue with room for two loses a message when both its users have sent one.
fn shared_queues() -> Folder {
    let target = "byte room[3], count[3], sender[3];
        inline Make(q, size) { room[q] = size }
        inline Send(t, q) { d_step { if :: count[q] == 1 && sender[q] != t :: else -> count[q]++ fi; sender[q] = t } }
        inline Take(q) { count[q]-- }";
    let description = "class Task[2] { link uses : Queue[1..2] inverse users }
        class Queue[2] {
          attr size : 1..2  link users : Task[*] inverse uses  var n : 0..2 = 0
          init Make(id, size)  assert { count[$id] == $n }
        }
        def is_shared(q) = size(q.users) == 2
        machine Task {
          for q in uses when q.n > 0 call Take(q) set q.n = q.n - 1;
          for q in uses when q.n < q.size call Send(id, q) set q.n = q.n + 1;
        }";
    described(target, description)
}

#[test]
fn a_derived_factor_tells_the_failures_from_the_passes() {
    let folder = shared_queues();
    folder.weave(&["env", "all.env", "-o", "cases"]).ok();
    let plain = "risk=some q in Queue : q.size == 2 && size(q.users) == 2";
    let deep = "risk=some t in Task : some q in t.uses : q.size == 2 && is_shared(q)";
    folder.weave(&["check", "all.env", "--db", "own.db"]);
    folder.weave(&["check", "cases", "--db", "listed.db"]);
    for words in [
        &["own.db", "--factor", deep][..],
        &["listed.db", "--factor", plain],
        &["listed.db", "--factor", deep, "--description", "all.env"],
    ] {
        let csv =
            folder.weave(&[&["report", "--cases", "--format", "csv"], words].concat()).ok().stdout;
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        let rows = reader
            .deserialize()
            .map(Result::<std::collections::BTreeMap<String, String>, _>::unwrap);
        let pairs = std::collections::BTreeSet::from_iter(
            rows.map(|row| format!("{} {}", row["risk"], row["verdict"])),
        );
        assert_eq!(Vec::from_iter(pairs), ["0 pass", "1 fail"], "{words:?}");
    }
}

#[test]
fn a_case_that_lacks_the_object_of_a_factor_has_no_value() {
    let folder = described("", "const N = 1  class C[N] { attr a : 7..7  assert { true } }");
    folder.weave(&["check", "all.env", "--const", "N=1..2", "--db", "own.db"]).ok();
    let words = ["report", "own.db", "--factor", "second=C[2].a", "--cases", "--format", "csv"];
    let csv = folder.weave(&words).ok().stdout;
    assert_eq!(
        Vec::from_iter(csv.lines().map(|line| line.split(',').nth(2).unwrap())),
        ["second", "", "7"]
    );
}

#[test]
fn the_failures_of_cases_are_clustered_by_their_shortest_counterexamples() {
    let folder = shared_queues();
    folder.weave(&["check", "all.env", "--db", "own.db"]);
    let report = folder
        .weave(&["report", "own.db", "--clusters", "--strip-arguments", "--json"])
        .ok()
        .json_lines()
        .remove(0);
    let clusters = report["clustering"]["clusters"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(clusters.iter().map(|cluster| cluster["events"].clone())),
        json!([["Send", "Send"]])
    );
}
