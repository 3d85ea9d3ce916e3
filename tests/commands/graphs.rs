//! `weave graph` and `weave step`. `tests/pages` tries the page in a browser.

use crate::support::generate::accepted_model;
use crate::support::spin::{Exploration, Verifier};
use crate::support::tally::Tally;
use crate::support::{Folder, check_all, require, seeds};
use serde_json::{Value, json};

const GRID: &str = "chan go = [0] of { bit }; chan done = [0] of { bit };
active proctype A() { do :: go!1; printf(\"a1\"); printf(\"a2\"); done!1 od }
active proctype B() { do :: go?1; printf(\"b1\"); printf(\"b2\"); printf(\"b3\"); done?1 od }";
const LOCK: &str = "bit lock; byte n;
active [2] proctype U() {
  do
  :: d_step { lock == 0 -> lock = 1 };
cs:  n++;
     n--;
     lock = 0
  od
}";
const COUNTER: &str =
    "byte n; active proctype C() { do :: d_step { n < 5 -> n++ } :: d_step { n > 0 -> n-- } od }";
const DOOR: &str = "active proctype Door() {
Shut: printf(\"unlock\"); printf(\"push\"); goto Open;
Open: if :: printf(\"wait\"); goto Open :: printf(\"pull\"); printf(\"latch\"); printf(\"lock\"); goto Shut fi
}";

fn drawn_in(folder: &Folder, flags: &[&str]) -> Value {
    folder
        .weave(&[&["graph", "model.pml", "--format", "json"], flags].concat())
        .ok()
        .json_lines()
        .remove(0)
}

fn drawn(model: &str, flags: &[&str]) -> Value {
    drawn_in(&Folder::with(model, ""), flags)
}

fn list<'a>(graph: &'a Value, name: &str) -> &'a [Value] {
    graph[name].as_array().unwrap()
}

fn size(graph: &Value) -> (usize, usize) {
    (list(graph, "nodes").len(), list(graph, "edges").len())
}

/// The name of each frame, and its number of nodes.
fn frames(graph: &Value) -> Value {
    let inside =
        |frame: usize| list(graph, "nodes").iter().filter(|node| node["frame"] == frame).count();
    list(graph, "frames")
        .iter()
        .enumerate()
        .map(|(number, frame)| json!([frame["name"], inside(number)]))
        .collect()
}

fn field(graph: &Value, name: &str, field: &str) -> Value {
    list(graph, name).iter().map(|part| part[field].clone()).collect()
}

#[test]
fn independent_steps_are_drawn_as_lanes() {
    assert_eq!(size(&drawn(GRID, &["--no-patterns"])), (13, 19));
    assert_eq!(size(&drawn(GRID, &["--no-pattern", "interleaving"])), (13, 19));
    let graph = drawn(GRID, &[]);
    assert_eq!(
        (size(&graph), frames(&graph)),
        ((8, 7), json!([["in any order", 0], ["A[0]", 3], ["B[1]", 4]]))
    );
    let last = list(&graph, "edges").last().unwrap();
    assert_eq!(
        (&last["label"], &last["from_lanes"]["nodes"]),
        (&json!("A[0]: done!1\nB[1]: done?1"), &json!([3, 7]))
    );

    // No lanes where the order counts, or where a box would hide a deadlock.
    for model in [
        "byte x; active [2] proctype P() { x = x * 2 + _pid; x++; end: false }",
        "active [2] proctype P() { skip; skip; false }",
    ] {
        assert_eq!(drawn(model, &["--no-pattern", "repetition"])["patterns"], json!([]), "{model}");
    }
}

#[test]
fn marked_states_are_framed_and_an_overlap_is_told() {
    assert_eq!(size(&drawn(LOCK, &["--process", "U"])), (4, 4));
    assert_eq!(size(&drawn(LOCK, &[])), (7, 8));
    for mark in ["cs..", "line(5, 7)", "assign()"] {
        let graph = drawn(LOCK, &["--mark", mark]);
        let expected = json!([[format!("U[0] in {mark}"), 3], [format!("U[1] in {mark}"), 3]]);
        assert_eq!((size(&graph), frames(&graph)), ((7, 8), expected));
        assert_eq!((&graph["nodes"][0]["marks"], &graph["overlaps"]), (&json!([]), &json!([])));
    }
    let racy = LOCK.replace("d_step { lock == 0 -> lock = 1 }", "lock == 0 -> lock = 1");
    let graph = drawn(&racy, &["--mark", "cs..", "--no-pattern", "repetition"]);
    let overlap = &graph["nodes"][graph["overlaps"][0].as_u64().unwrap() as usize];
    assert_eq!(list(overlap, "marks").len(), 2);
}

#[test]
fn a_chain_of_like_states_is_one_node() {
    assert_eq!(size(&drawn(COUNTER, &["--no-patterns"])), (6, 10));
    let graph = drawn(COUNTER, &[]);
    assert_eq!(
        (size(&graph), field(&graph, "nodes", "states")),
        ((3, 4), json!([[0], [1, 2, 3, 4], [5]]))
    );
    assert!(graph["nodes"][1]["label"].as_str().unwrap().starts_with("4 times\nn=1..4\n↻"));

    let with_reset = COUNTER.replace(" od", " :: d_step { n > 0 -> n = 0 } od");
    assert_eq!(size(&drawn(&with_reset, &[])).0, 3);
    let with_exit = COUNTER.replace(" od", " :: d_step { n < 9 -> n = n + 10 }; end: false od");
    assert_eq!(drawn(&with_exit, &[])["patterns"], json!([]), "each member has an exit of its own");
}

#[test]
fn sections_and_calls_are_frames_that_collapse() {
    let door = |flags: &[&str]| drawn(DOOR, &[&["--process", "Door"], flags].concat());
    assert_eq!(
        (size(&door(&["--no-patterns"])), frames(&door(&["--no-patterns"]))),
        ((5, 6), json!([]))
    );
    assert_eq!((size(&door(&[])), frames(&door(&[]))), ((5, 6), json!([["Shut", 2], ["Open", 3]])));
    let collapsed = door(&["--collapse"]);
    assert_eq!(
        (size(&collapsed), field(&collapsed, "edges", "label")),
        ((2, 2), json!(["printf(\"push\")", "printf(\"lock\")"]))
    );
    assert_eq!(size(&door(&["--collapse=Open"])), (3, 3));

    let calls = "byte a, b;\ninline twice(v) { v++; v = v * 2 }\ninit { twice(a); skip; L: twice(b); a--; goto L }";
    let graph = drawn(calls, &["--process", "init"]);
    assert_eq!(frames(&graph), json!([["twice(a)", 2], ["L", 1], ["twice(b)", 2]]));
    assert_eq!(
        (&graph["frames"][2]["parent"], &graph["edges"][3]["label"]),
        (&json!(1), &json!("b++"))
    );
}

#[test]
fn values_have_their_paths_and_names() {
    let model = "mtype = { ping }; mtype:fruit = { fig, plum };
typedef Pair { mtype:fruit kind[2]; short n };
Pair pairs[2]; chan link = [2] of { mtype, byte }; int unread = -7;
proctype P(chan out) { bit seen = 1; out!ping,3; pairs[1].kind[1] = plum; end: false }
init { run P(link) }
ltl never_mind { false }
trace { link?ping,3 }";
    let graph = drawn(model, &["--no-patterns"]);
    let values = &list(&graph, "nodes").last().unwrap()["values"];
    let expected = json!({"pairs[1].kind[1]": "plum", "pairs[0].n": 0, "link": "[ping,3]", "unread": -7, "P[1]:out": "link", "P[1]:seen": 1});
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&values[name], value, "{values}");
    }
}

#[test]
fn advice_deadlocks_and_failures_stand_out() {
    let folder = Folder::with(
        "byte x, a[2];\ninit {\n x++;\n x++;\n a[x] == 1\n}",
        "after : assign() {# assert(x < 2) #}",
    );
    let graph = drawn_in(&folder, &["goal.asp"]);
    assert_eq!(field(&graph, "edges", "advice"), json!([false, true, false, true]));
    assert_eq!(field(&graph, "edges", "fails"), json!([false, false, false, true]));
    assert_eq!(
        (&graph["nodes"][4]["deadlock"], &graph["nodes"][4]["fails"]),
        (&json!(true), &json!(true))
    );
    let places = list(&graph, "edges").iter().map(|edge| {
        format!("{}:{}", edge["steps"][0]["file"].as_str().unwrap(), edge["steps"][0]["line"])
    });
    assert_eq!(Vec::from_iter(places), ["model.pml:3", "goal.asp:1", "model.pml:4", "goal.asp:1"]);
}

#[test]
fn what_users_wrote_stays_text_in_a_picture() {
    let folder = Folder::new();
    folder.write("a \"<b>\" &amp; \\N.pml", "init { printf(\"\\\"];<i>&lt;\\\\G\\n@d 9\\n\") }");
    let picture =
        folder.weave(&["graph", "a \"<b>\" &amp; \\N.pml", "--format", "svg"]).ok().stdout;
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let picture = roxmltree::Document::parse_with_options(&picture, options).unwrap();
    let text = String::from_iter(
        picture.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()),
    );
    assert!(text.contains("printf(\"\\\"];<i>&lt;\\\\G\\n@d 9\\n\")"), "{text}");
}

#[test]
fn a_graph_that_is_not_whole_is_an_error() {
    let folder = Folder::with("int a, b; active [2] proctype P() { do :: a++ :: b++ od }", "");
    let graph =
        |flags: &[&str]| folder.weave(&[&["graph", "model.pml", "-o", "out.dot"], flags].concat());
    assert!(graph(&["--limit", "50"]).refused().contains("limit of 50 states"));
    assert_eq!(graph(&["--limit", "999999999", "--timeout", "0.3"]).status, Some(3));
    assert_eq!(graph(&["--limit", "999999999", "--memory", "8"]).status, Some(3));

    // This compiler makes pan forget to log the steps to states that it knows.
    folder
        .write("model.pml", COUNTER)
        .write("cc", "#!/bin/sh\nsed -i 's/Old state/Known state/' pan.c; exec tcc \"$@\"");
    folder.run("chmod", &["+x", "cc"]).ok();
    assert!(graph(&["--compiler", "./cc"]).refused().contains("does not agree with pan"));
    assert!(!folder.join("out.dot").exists());
}

fn step(folder: &Folder, flags: &[&str], commands: &str) -> String {
    folder
        .weave_with_input(&[&["step", "model.pml"], flags].concat(), commands.as_bytes())
        .ok()
        .stdout
}

#[test]
fn stepping_goes_forth_and_back() {
    let folder = Folder::with(LOCK, "after : assign(\"n\") {# assert(n == 1) #}");
    insta::assert_snapshot!(
        "stepping",
        step(&folder, &["goal.asp"], "2\r\n1\nb\n9\nv\nh\nn\nr\nn\np\nq\n1\n")
    );
}

/// What `weave step` says at the end of the counterexample of `weave check`, if that fails.
fn played(folder: &Folder, goal: &[&str]) -> Option<(String, String)> {
    let (_, runs) = folder.check(&[&["model.pml"], goal].concat());
    let run = runs.iter().rfind(|run| run["kept"].is_string() && run["reason"] != "runtime")?;
    let words =
        [&["step", "model.pml", "--limit", "20000"], goal, &["--replay", run["kept"].as_str()?]]
            .concat();
    let played = folder.weave_with_input(&words, b"p\n");
    let text = played.stdout.rsplit("\nstate ").next()?.to_owned() + &played.stderr;
    (!text.contains("passes the limit")).then(|| (run["reason"].as_str().unwrap().to_owned(), text))
}

#[test]
fn a_cycle_of_a_claim_is_played() {
    let folder = Folder::with(
        "never { accept: do :: true od }\nbyte x; init { x = 1; do :: x = 3 - x od }",
        "",
    );
    let (reason, end) = played(&folder, &[]).unwrap();
    assert!(reason == "acceptance-cycle" && end.contains("the counterexample ends here"), "{end}");
    assert!(
        step(&folder, &["--replay"], "n\nn\nn\n")
            .contains("the cycle of the counterexample starts here")
    );
}

#[test]
fn on_generated_models_the_graph_is_spins_and_has_each_counterexample() {
    let tally = Tally::default();
    check_all(&seeds(60), |&seed| {
        // The generator's own assertions hardly ever fail.
        let model = accepted_model(seed, &tally).0.replace("n = 1 - n", "assert(a == b)");
        let blame = |complaint: String| format!("seed {seed}: {complaint:.400}\n{model}");
        let exploration = Verifier::generate(&model)?.explore(5000).map_err(blame)?;
        let Exploration::Whole { states, transitions } = exploration else {
            tally.note(&format!("{exploration:?}"));
            return Ok(());
        };
        let expected = (states, transitions);
        let folder = Folder::with(&model, "");
        let run = folder.weave(&["graph", "model.pml", "--no-patterns", "--format", "json"]);
        require(run.status == Some(0) && size(&run.json_lines()[0]) == expected, || {
            blame(run.stderr)
        })?;
        let folded = drawn_in(&folder, &[]);
        let shown = list(&folded, "nodes")
            .iter()
            .flat_map(|node| list(node, "states"))
            .filter_map(Value::as_u64);
        require(std::collections::BTreeSet::from_iter(shown).len() == expected.0, || {
            blame("a state is not drawn".into())
        })?;
        let Some((reason, end)) = played(&folder, &[]) else {
            tally.note("with no counterexample to play");
            return Ok(());
        };
        tally.note(&reason);
        let sign = if reason == "assertion" { "\nassertion violated" } else { "\ndeadlock" };
        require(end.contains(sign) && end.contains("ends here"), || blame(end))
    });
    tally.expect(&["assertion", "invalid-end"]);
}

#[test]
fn a_declaration_among_statements_is_drawn_as_itself() {
    let model = "typedef T { bit f }
        active proctype P() { skip; byte y = 3; L: y++; T t; if :: byte a, b :: else fi; y--; bit z }";
    let graph = drawn(model, &["--process", "P", "--no-patterns"]);
    let labels = |list: &str| {
        Vec::from_iter(graph[list].as_array().unwrap().iter().map(|item| item["label"].clone()))
    };
    assert_eq!(
        labels("edges"),
        ["skip", "y = 3", "y++", "T t", "a = 0", "else", "b = 0", "y--", "z = 0", "(ends)"]
    );
    assert_eq!(labels("nodes").iter().filter(|label| *label == "L").count(), 1);
}

#[test]
fn the_graph_of_a_process_does_not_need_all_states() {
    let folder = Folder::with(COUNTER, "");
    let flags = ["--process", "C", "--no-patterns"];
    let (whole, cut) =
        (drawn_in(&folder, &flags), drawn_in(&folder, &[&flags[..], &["--limit", "2"]].concat()));
    assert_eq!([&whole["nodes"], &whole["edges"]], [&cut["nodes"], &cut["edges"]]);
    assert_eq!([&whole["states"], &cut["states"]], [&json!(6), &Value::Null]);
}
