//! Tests of the cases of a description.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::calls;
use crate::support::Folder;

fn semaphore(description: &str) -> Folder {
    let folder = Folder::new();
    let target = "byte count, most;
        inline Make(limit) { most = limit }
        inline Give() { if :: count < most -> count++ :: else fi }
        inline Flush() { count = 0; skip }";
    folder.write("sem.pml", target).write("sem.env", format!("target \"sem.pml\"\n{description}"));
    folder
}

const LIMITED: &str = "const N = 2
    class Sem[1] { attr limit : 1..N  states Live  init Make(limit) }
    machine Sem { Live -> Live call Give(); Live -> Live call Flush(); }";

#[test]
fn each_case_has_its_set_up_and_each_call_in_each_state_has_an_expectation() {
    let run = semaphore(LIMITED)
        .weave(&["tests", "sem.env", "--observe", "count", "--const", "N=1..3"])
        .ok();
    assert_eq!(run.stderr, "");
    let mut steps = BTreeSet::new();
    for case in run.json_lines() {
        let limit = case["environment"]["factors"]["Sem.limit"][0].as_i64().unwrap();
        assert_eq!(calls(&case, "setup"), [format!("Make[{limit}]")]);
        let mut count = 0;
        for call in case["calls"].as_array().unwrap() {
            steps.insert((case["environment"]["case"].as_u64(), count, call["call"].to_string()));
            count = if call["call"] == "Give" { limit.min(count + 1) } else { 0 };
            assert_eq!(call["expected"], json!({ "count": count }));
        }
    }
    // The limits are 1; 1, 2; and 1, 2, 3. Each has one state more, with two calls in each.
    assert_eq!(steps.len(), 2 * (2 + 2 + 3 + 2 + 3 + 4));
}

#[test]
fn a_program_has_the_cases_of_one_set_up() {
    let folder = semaphore(LIMITED);
    folder
        .write("list.txt.j2", "{{ environment }} {{ setup[0].arguments[0] }} {{ cases | length }}");
    folder
        .weave(&[
            "tests",
            "sem.env",
            "--observe",
            "count",
            "--template",
            "list.txt.j2",
            "--per-file",
            "99",
            "-o",
            "out",
        ])
        .ok();
    assert_eq!(
        [1, 2].map(|number| folder.read(&format!("out/test-00000{number}.txt"))),
        ["1 1 3", "2 2 4"]
    );
}

#[test]
fn without_observe_it_is_what_the_description_asserts() {
    let folder = semaphore(
        "class Sem[1] { init Make(1) } machine Sem { call Flush() expect { count == 0 }; }",
    );
    let case: Value = folder.weave(&["tests", "sem.env"]).ok().json_lines().remove(0);
    assert_eq!(case["calls"][0]["expected"], json!({ "count": 0 }));

    folder.write("sem.pml", "chan c = [1] of { bit }; inline Put() { c!1 }");
    folder.write("sem.env", "target \"sem.pml\" class C[1] { states A, B } machine C { A -> B call Put() expect { nempty(c) }; }");
    let case = folder.weave(&["tests", "sem.env"]).ok().json_lines().remove(0);
    assert_eq!(case["calls"][0]["expected"], json!({ "len(c)": 1 }));
}

#[test]
fn a_case_in_which_the_target_fails_is_no_oracle() {
    let folder = semaphore(
        "class Sem[1] { attr limit : 1..2  init Make(limit) }\nmachine Sem { call Give()\nexpect { count == 1 }; }",
    );
    let message = folder.weave(&["tests", "sem.env"]).refused();
    assert!(
        ["no oracle", "sem.env:4", "limit=2"].iter().all(|part| message.contains(part)),
        "{message}"
    );
}
