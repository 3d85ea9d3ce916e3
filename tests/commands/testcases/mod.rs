//! `weave tests`.

mod described;
mod languages;

use crate::support::Folder;
use serde_json::{Value, json};

const KERNEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/kernel");
const RTOS_TEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/kernel/rtos-test.pml");
const OBSERVED: [&str; 6] = ["tests", RTOS_TEST, "--observe", "running", "st[1]", "st[2]"];

fn calls(case: &Value, part: &str) -> Vec<String> {
    let spelt = |call: &Value| format!("{}{}", call["call"].as_str().unwrap(), call["arguments"]);
    case[part].as_array().unwrap().iter().map(spelt).collect()
}

fn cases(model: &str, flags: &[&str]) -> Vec<Value> {
    Folder::with(model, "").weave(&[&["tests", "model.pml"], flags].concat()).ok().json_lines()
}

#[test]
fn the_kernel_has_nine_cases_that_cover_each_call_in_each_state() {
    let folder = Folder::new();
    for flags in [&[][..], &["--shortest"]] {
        let cases = folder.weave(&[&OBSERVED[..], &["owner[1]"], flags].concat()).ok().json_lines();
        let lengths = Vec::from_iter(cases.iter().map(|case| calls(case, "calls").len()));
        assert!(
            cases.len() == 9 && lengths.iter().all(|length| (2..=4).contains(length)),
            "{lengths:?}"
        );
        assert_eq!(lengths.iter().sum::<usize>(), 26);
        assert_eq!(
            calls(&cases[8], "setup"),
            ["DeclareTask[1,1]", "DeclareTask[2,2]", "DeclareResource[1,2]"]
        );
        let steps = cases.iter().flat_map(|case| {
            let own = case["calls"].as_array().unwrap();
            let before = [&case["setup"][2]].into_iter().chain(own);
            before
                .zip(calls(case, "calls"))
                .map(|(earlier, call)| format!("{} {call}", earlier["expected"]))
        });
        assert_eq!(std::collections::BTreeSet::from_iter(steps).len(), 16);
    }
}

#[test]
fn a_port_passes_the_programs_and_one_with_the_release_bug_does_not() {
    let folder = Folder::new();
    let failures = |define: &str| {
        let programs =
            std::fs::read_dir(folder.join("out")).unwrap().map(|entry| entry.unwrap().path());
        let runs = programs.filter(|path| path.extension().unwrap() == "c").map(|path| {
            folder
                .run(
                    "gcc",
                    &[
                        "-Wall",
                        "-Wextra",
                        "-Werror",
                        define,
                        "-I",
                        KERNEL,
                        path.to_str().unwrap(),
                        "-o",
                        "test",
                    ],
                )
                .ok();
            folder.run("sh", &["-c", "./test"])
        });
        let runs = Vec::from_iter(runs);
        (
            runs.len(),
            Vec::from_iter(
                runs.into_iter().filter(|run| run.status != Some(0)).map(|run| run.stdout),
            ),
        )
    };
    for (per_file, programs) in [("1", 9), ("5", 2)] {
        folder
            .weave(
                &[&OBSERVED[..], &["--template", "c", "-o", "out", "--per-file", per_file]]
                    .concat(),
            )
            .ok();
        assert_eq!(failures("-DSOUND"), (programs, Vec::new()));
        let (_, failed) = failures("-DBUG_RELEASE");
        assert!(
            !failed.is_empty() && failed[0].contains(", step 4: running is 1, expected 2"),
            "{failed:?}"
        );
        assert_eq!(folder.read("out/tests.jsonl").lines().count(), 9);
    }
}

#[test]
fn a_template_can_group_calls_by_their_caller() {
    let folder = Folder::new();
    let template = "\u{feff}{% for turn in case.calls | by_caller %}{{ turn.first }}: task {{ turn.caller }} makes {{ turn.calls | length }}; {% endfor %}{{ case.calls[0].expected[0].name | c_string }}";
    folder.write("turns.txt.j2", template).write("out/mine.txt", "kept");
    folder
        .weave(&[
            "tests",
            RTOS_TEST,
            "--observe",
            "st[1] == '\"'",
            "--caller",
            "running",
            "--template",
            "turns.txt.j2",
            "-o",
            "out",
        ])
        .ok();

    let programs =
        Vec::from_iter((1..=9).map(|number| folder.read(&format!("out/test-{number:06}.txt"))));
    assert!(
        programs.contains(&"1: task 0 makes 1; 2: task 1 makes 3; \"st[1] == '\\\"'\"".into()),
        "{programs:?}"
    );
    assert_eq!(folder.read("out/mine.txt"), "kept");
}

#[test]
fn arguments_are_taken_before_the_call_and_a_dead_end_is_a_case() {
    let model = "typedef T { byte a[2] }; T t; byte n; chan c = [1] of { bit };
inline add(whole, by, link) { n = n + by }
inline both(by) { add(t.a, by, c); add(t, t.a[1], c) }
init { do :: atomic { n < 3 -> both(n + 1) } :: atomic { n == 1 -> both(4) } od }";
    let outer = cases(model, &["--observe", "n"]);
    assert_eq!(
        Vec::from_iter(outer.iter().map(|case| calls(case, "calls"))),
        [["both[2]"], ["both[4]"]]
    );
    assert_eq!(outer[1]["calls"][0]["expected"], json!({"n": 5}));

    let inner = cases(model, &["--observe", "n", "--calls", "call(\"add\")"]);
    assert_eq!(calls(&inner[0], "calls"), ["add[\"t.a\",2,\"c\"]", "add[\"t\",0,\"c\"]"]);
}

#[test]
fn what_a_call_assigns_to_is_passed_by_name_with_its_indices_evaluated() {
    let model = "typedef T { byte x[2] }; T q[2]; byte i = 1, k[1];
inline get(result, from) { result = from; i = 0 }
init { atomic { get(q[i].x[k[0]], i) } }";
    let cases = cases(model, &["--observe", "q[1].x[0]"]);
    assert_eq!(calls(&cases[0], "calls"), ["get[\"q[1].x[0]\",1]"]);
}

#[test]
fn the_count_is_edges_less_states_plus_one_and_dead_ends_in_any_order() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let option = |_| {
            format!(":: atomic {{ x % {} != 1 -> step({}) }}\n", random.u8(2..5), random.u8(1..9))
        };
        let model = format!(
            "byte x; inline step(by) {{ x = (x + by) % 11 }}\ninit {{ end: do {} od }}",
            String::from_iter((0..3).map(option))
        );
        let graph = Folder::with(&model, "")
            .weave(&["graph", "model.pml", "--no-patterns", "--format", "json"])
            .ok()
            .json_lines()
            .remove(0);
        let [nodes, edges] = ["nodes", "edges"].map(|name| graph[name].as_array().unwrap());
        let dead =
            nodes.iter().filter(|node| edges.iter().all(|edge| edge["from"] != node["id"])).count();
        for flags in [&["--observe", "x"][..], &["--observe", "x", "--shortest"]] {
            assert_eq!(cases(&model, flags).len(), edges.len() + 1 + dead - nodes.len(), "{model}");
        }
    }
}

#[test]
fn the_names_of_a_port_do_not_meet_those_of_the_template() {
    let model = "byte step, call; inline passes() { step++; call++ } init { passes() }";
    let folder = Folder::with(model, "");
    folder
        .weave(&["tests", "model.pml", "--observe", "step", "call", "--template", "c", "-o", "out"])
        .ok();
    let status = |body: &str| {
        let port = "static int step, call; static void reset(void) { step = call = 0; }";
        folder.write("port.h", format!("{port} static void passes(void) {{ {body} }}"));
        folder.run("gcc", &["-I.", "out/test-000001.c", "-o", "test"]).ok();
        folder.run("sh", &["-c", "./test"]).status.unwrap()
    };
    assert_eq!(["step++; call++;", "step++;", "call++;"].map(status), [0, 1, 1]);
}

#[test]
fn distinct_leaves_out_just_the_cases_that_another_covers() {
    let one_call = "byte n; inline inc() { n++ }
        active proctype A() { atomic { inc() } }
        active [2] proctype Idle() { byte x; x = 1; x = 2 }";
    assert_eq!(cases(one_call, &["--observe", "n", "--distinct"]).len(), 1);
    let twins = one_call.replace("active proctype A", "active [2] proctype A");
    assert_eq!(cases(&twins, &["--observe", "n", "--distinct"]).len(), 1);
    assert_eq!(cases(&twins, &["--observe", "n", "--distinct", "--caller", "_pid"]).len(), 2);

    let model = "byte n; inline add(by) { n = (n + by) % 4 }
        active proctype A() { do :: atomic { add(1) } :: atomic { add(2) } od }
        active proctype Idle() { bit x; do :: x = !x od }";
    let lists = |flags: &[&str]| {
        Vec::from_iter(cases(model, flags).iter().map(|case| calls(case, "calls")))
    };
    let mut all = lists(&["--observe", "n"]);
    let mut distinct = lists(&["--observe", "n", "--distinct"]);
    assert!(distinct.len() < all.len());
    all.sort();
    all.dedup();
    let is_needed = |own: &&Vec<String>| {
        !all.iter().any(|other| other.len() > own.len() && other.starts_with(own))
    };
    distinct.sort();
    assert_eq!(distinct, Vec::from_iter(all.iter().filter(is_needed).cloned()));
}

#[test]
fn a_call_of_several_steps_is_followed_to_its_end() {
    let model =
        "byte n; inline give() { if :: n < 2 -> n++ :: else fi } inline flush() { n = 0; skip }
        init { do :: give() :: flush() od }";
    let run = Folder::with(model, "").weave(&["tests", "model.pml", "--observe", "n"]).ok();
    assert!(
        run.stdout.contains("flush") && !run.stdout.contains("\"expected\":{}"),
        "{}",
        run.stdout
    );
    assert_eq!(run.stderr, "");
}

#[test]
fn mtypes_are_written_by_name_on_request_and_wholes_by_their_parts() {
    let model = "mtype = { ok, busy }; mtype:colour = { red, green };
        typedef Lamp { mtype:colour colour; byte uses[2] }; Lamp lamp[2]; mtype result; byte wide[70];
        inline paint(which, with) { lamp[which].colour = with; wide[69] = 9; result = ok }
        init { paint(1, red); paint(0, 1) }";
    let observed = ["--observe", "lamp", "result", "wide"];
    let named = cases(model, &[&observed[..], &["--mtype-names"]].concat()).remove(0);
    assert_eq!(calls(&named, "calls"), ["paint[1,\"red\"]", "paint[0,\"green\"]"]);
    let expected = &named["calls"][0]["expected"];
    assert_eq!(expected.as_object().unwrap().len(), 6 + 1 + 70);
    let names = ["lamp[0].colour", "lamp[1].colour", "lamp[1].uses[1]", "result", "wide[69]"];
    assert_eq!(json!(names.map(|name| &expected[name])), json!([0, "red", 0, "ok", 9]));
    assert_eq!(cases(model, &observed)[0]["calls"][0]["expected"]["result"], 2);
}

/// The model that takes the value of the argument first is what a function does.
#[test]
fn an_argument_is_warned_of_just_where_a_function_would_differ() {
    for (body, argument) in [
        ("n = v * 2", "k + 1"),
        ("n = 2 * v", "k - 1"),
        ("n = 20 - v", "k - 1"),
        ("n = 20 + v", "k - 1"),
        ("n = v - 1", "k * 2"),
        ("n = v * 2", "(k + 1)"),
        ("n = 3 * v", "k / 2"),
        ("n = !v", "k - 3"),
        ("n = a[v] * 2", "k - 2"),
        ("n = (v == 0)", "k || 0"),
        ("k = 0; n = v", "k"),
        ("n = v; k = 0", "k"),
        ("if :: n > 0 -> k = 0 :: else -> n = v fi", "k + 1"),
        ("do :: n < 4 -> n = n + v; k = 1 :: else -> break od", "k"),
    ] {
        let run = |call: &str| {
            let model =
                format!("int n, k = 3, copy, a[2] = 5; inline f(v) {{ {body} }} init {{ {call} }}");
            let run = Folder::with(model, "").weave(&["tests", "model.pml", "--observe", "n"]).ok();
            (run.json_lines()[0]["calls"][0]["expected"].clone(), run.stderr.contains("as text"))
        };
        let (as_text, is_warned_of) = run(&format!("f({argument})"));
        let (as_value, _) = run(&format!("copy = {argument}; f(copy)"));
        assert_eq!(is_warned_of, as_text != as_value, "{body} with {argument}");
    }
}
