//! `weave check` and `weave replay`: which searches run, their verdicts, and how those are shown.

use crate::support::{Folder, check_all, require};
use serde_json::{Value, json};

/// Each run as `search/claim:verdict/reason`, without the parts that it lacks.
fn brief(runs: &[Value]) -> String {
    let join = |run: &Value, fields: [&str; 2]| {
        fields.iter().filter_map(|field| run[field].as_str()).collect::<Vec<_>>().join("/")
    };
    runs.iter()
        .map(|run| {
            format!("{}:{}", join(run, ["search", "claim"]), join(run, ["verdict", "reason"]))
        })
        .collect::<Vec<_>>()
        .join(" ")
}

const RACE: &str =
    "byte owner; active proctype A() { owner = 1 } active proctype B() { owner = 2 }\n";
const STUCK: &str = "byte x; active proctype P() { x = 1; x == 2 }\nltl small { [] (x < 2) }";
const STARVING: &str = "bit x, done; active proctype P() { do :: x = !x od } active proctype Q() { done = 1 }\nltl { <> done }";
const NO_ITEM: &str = "require : proctype() || init()";

/// A model, a goal, the exit status, and the runs.
const VERDICTS: &[(&str, &str, i32, &str)] = &[
    (RACE, NO_ITEM, 0, "safety:pass"),
    (STUCK, NO_ITEM, 1, "safety:fail/invalid-end acceptance/small:pass"),
    (STUCK, "search safety ignore-end claim none", 0, "safety:pass"),
    (STUCK, "search acceptance claim small", 0, "acceptance/small:pass"),
    (STUCK, "expect fail invalid-end", 0, "safety:fail/invalid-end acceptance/small:pass"),
    (STUCK, "expect fail assertion", 1, "safety:fail/invalid-end acceptance/small:pass"),
    (RACE, "expect fail", 1, "safety:pass"),
    (
        RACE,
        "declare {# #define TWO 2\n#}\nexpect fail assertion \"owner == TWO\"\nafter : assign() {# assert(owner == TWO) #}",
        0,
        "safety:fail/assertion",
    ),
    (
        RACE,
        "expect fail \"other\"\nafter : assign() {# assert(owner == 2) #}",
        1,
        "safety:fail/assertion",
    ),
    (
        RACE,
        "declare {# ltl last { <> [] (owner == 1) } ltl { <> owner } ltl { [] (owner < 2) } #}",
        1,
        "safety:pass acceptance/last:fail/acceptance-cycle acceptance/ltl_0:pass acceptance/ltl_1:fail/assertion",
    ),
    (
        RACE,
        "declare {# never named { false } never { do :: owner == 2 -> break :: true od } #}",
        1,
        "safety:pass acceptance/named:pass acceptance/never_1:fail/claim",
    ),
    (STARVING, "search acceptance", 1, "acceptance/ltl_0:fail/acceptance-cycle"),
    (STARVING, "search acceptance fair", 0, "acceptance/ltl_0:pass"),
    (
        STARVING,
        "import progress(at = assign(\"done\"))",
        1,
        "non-progress:fail/non-progress-cycle safety:pass",
    ),
    (
        "bit x; init { accept: do :: x = !x od }",
        NO_ITEM,
        1,
        "safety:pass acceptance:fail/acceptance-cycle",
    ),
    (
        "chan c = [0] of { bit }; bit x; active proctype P() { c!1; x = 1 } active proctype Q() { c?_ }\nltl { <> x }",
        "search acceptance fair",
        0,
        "acceptance/ltl_0:pass",
    ),
    (
        "int n; init { do :: n < 150000 -> n++ :: else -> break od; assert(n == 0) }",
        NO_ITEM,
        1,
        "safety:fail/assertion",
    ),
    (
        "proctype P() { int big[400]; big[1] = 1; end: big[1] == 2 } init { run P(); run P(); run P() }",
        NO_ITEM,
        0,
        "safety:pass",
    ),
    (
        "init { run P() } active proctype P() { assert(_pid < 2) }",
        NO_ITEM,
        1,
        "safety:fail/assertion",
    ),
    ("chan c = [2] of { bit }; active [2] proctype P() { xs c; c!1 }", NO_ITEM, 0, "safety:pass"),
    (
        "proctype P() { end: false } init { do :: run P() od }",
        NO_ITEM,
        3,
        "safety:incomplete/limit",
    ),
    ("byte x; init { d_step { x++; x == 0 } }", NO_ITEM, 1, "safety:fail/runtime"),
    ("byte a[2], i = 2; init { a[i] = 1; assert(a[0] == 0) }", NO_ITEM, 1, "safety:fail/assertion"),
    ("chan c = [1] of { bit }; init { c!0 } trace { c!1 }", NO_ITEM, 1, "safety:fail/trace"),
    ("byte x, y; init { y = 1 / x; assert(y) }", NO_ITEM, 1, "safety:fail/runtime"),
    ("byte volatile; init { volatile++; assert(volatile) }", NO_ITEM, 0, "safety:pass"),
    ("init { c_code { nowhere++; } }", NO_ITEM, 2, "safety:error/build"),
    ("chan c = [1] of { bit }; init { if :: c!1 :: else fi }", NO_ITEM, 2, ":error/weave"),
    ("init { do :: skip od }", NO_ITEM, 2, "safety:error/pan"),
    (
        "byte error; init { error++; assert(error) }\nltl { [] (error < 2) }",
        NO_ITEM,
        0,
        "safety:pass acceptance/ltl_0:pass",
    ),
    (RACE, "after : send() {# skip #}", 2, ":error/weave"),
];

#[test]
fn each_model_gets_the_searches_that_it_needs_and_their_verdicts() {
    check_all(VERDICTS, |&(model, goal, status, expected)| {
        let (found, runs) = Folder::with(model, goal).check(&["model.pml", "goal.asp"]);
        require((found, brief(&runs).as_str()) == (status, expected), || {
            format!("{model}\n{goal}\n{found} {} {}", brief(&runs), runs[0]["message"])
        })
    });
}

#[test]
fn runs_multiply_and_the_worst_status_wins() {
    let folder = Folder::with(
        "#define N 1\nbyte x; init { x = N; x = x * M }",
        "param most = 9\nafter : init() {# assert(x <= $most) #}",
    );
    folder
        .write(
            "goals/other.asp",
            "model \"../model.pml\"\nexpect fail\nafter : init() {# assert(x < 2) #}",
        )
        .write("more.asp", "after : init() {# assert(x != 6) #}");
    let (status, runs) = folder.check(&[
        "model.pml",
        "goal.asp",
        "goals/other.asp",
        "--sweep",
        "N=2..3",
        "--sweep",
        "most=2,9",
        "-DM=1",
    ]);
    let found: Vec<_> = runs
        .iter()
        .map(|run| {
            format!("{} {} {}", run["params"], run["verdict"], run["expected"]).replace('"', "")
        })
        .collect();
    assert_eq!(
        found,
        [
            "{N:2,most:2} pass pass",
            "{N:2,most:9} pass pass",
            "{N:3,most:2} fail pass",
            "{N:3,most:9} pass pass",
            "{N:2} fail fail",
            "{N:3} fail fail"
        ]
    );
    assert_eq!(status, 1);
    assert_eq!(
        brief(
            &folder.check(&["model.pml", "goal.asp", "--with", "more.asp", "--sweep", "M=5,6"]).1
        ),
        "safety:pass safety:fail/assertion"
    );
    assert_eq!(folder.check(&["goals/other.asp", "-DM=2"]).0, 0);
    assert_eq!(folder.check(&["model.pml", "none.pml", "goal.asp", "-DM=99"]).0, 2);
}

#[test]
fn variants_are_caught_or_survive_once_the_model_passes() {
    let model = "bit locked; byte inside;\nactive [2] proctype P() {\n  atomic { !locked; locked = 1 };\n  atomic { inside++; assert(inside == 1) };\n  inside--; locked = 0\n}\n";
    let folder = Folder::with(model, "import remove_atomic");
    let (status, runs) = folder.check(&["model.pml", "goal.asp"]);
    assert_eq!(
        (status, Vec::from_iter(runs.iter().map(|run| run["variant"].clone()))),
        (1, vec![Value::Null, json!("1.1"), json!("1.2")])
    );
    insta::assert_snapshot!(folder.weave(&["check", "model.pml", "goal.asp"]).stdout);
    let (status, runs) =
        folder.write("model.pml", model.replace("== 1", "== 2")).check(&["model.pml", "goal.asp"]);
    assert_eq!((status, runs.len()), (1, 1));
}

const TALK: &str = "mtype = { ask, reply };
typedef Books { byte paid[2] }; Books books;
chan line = [1] of { mtype, byte };
chan back = [0] of { mtype };
#include \"my parts/pay.h\"
proctype Server(chan inbox) {
  byte n;
  inbox?ask,n -> pay(n);
  printf(\"paid <%d>\\n\", n);
  if
  :: n > LIMIT -> back!reply
  :: else -> goto done
  fi;
  inbox?ask,n;
done: skip
}
init { run Server(line); line!ask,3; back?reply; do :: timeout -> break od }
";

fn talk(goal: &str) -> Folder {
    let folder = Folder::with(TALK, goal);
    folder.write(
        "my parts/pay.h",
        "#define LIMIT 2\ninline pay(amount) {\n  books.paid[1] = amount;\n  amount++\n}\n",
    );
    folder
}

/// What a command prints, without what differs from run to run.
fn steady(folder: &Folder, arguments: &[&str]) -> String {
    let printed = folder.weave(arguments).stdout.replace(folder.path().to_str().unwrap(), "");
    regex::Regex::new(r"\b[0-9a-f]{10}\b|\d+\.\d+( s)?")
        .unwrap()
        .replace_all(&printed, "…")
        .into_owned()
}

#[test]
fn a_counterexample_is_in_the_users_own_lines() {
    let shown = |goal| steady(&talk(goal), &["check", "model.pml", "goal.asp"]);
    let cycling = Folder::with(STARVING, "");
    insta::assert_snapshot!(
        [
            shown("before : send(\"back\") {# assert(n <= LIMIT) #}"),
            shown(NO_ITEM),
            steady(&cycling, &["check", "model.pml"])
        ]
        .join("\n")
    );
}

#[test]
fn a_kept_failure_replays_in_each_form_and_under_plain_spin() {
    let folder = talk("after : receive(\"back\") {# assert(books.paid[1] < LIMIT) #}");
    let (_, runs) = folder.check(&["model.pml", "goal.asp", "--keep", "kept runs"]);
    let kept = runs[0]["kept"].as_str().unwrap();
    assert_eq!(
        folder.weave(&["replay"]).ok().stdout.lines().next(),
        folder.weave(&["replay", kept]).ok().stdout.lines().next()
    );
    let record = folder.weave(&["replay", kept, "--json"]).ok().json_lines().remove(0);
    let last = record["steps"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&last["file"], &last["line"], &last["is_advice"]),
        (&json!("goal.asp"), &json!(1), &json!(true))
    );
    let svg = folder.weave(&["replay", "--format", "svg"]).ok().stdout;
    let chart = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(
        chart.descendants().filter(|node| node.attribute("class") == Some("message")).count(),
        2
    );
    assert!(chart.descendants().any(|node| node.text() == Some("printf(\"paid <%d>\\n\", n)")));
    let commands = folder
        .weave(&["replay", kept])
        .ok()
        .stdout
        .split_once("with plain Spin: ")
        .unwrap()
        .1
        .replace("gcc -O2", "tcc -w");
    assert!(
        folder
            .run("sh", &["-c", &commands])
            .stdout
            .contains("goal.asp:1, Error: assertion violated")
    );
}

#[test]
fn a_failure_kept_in_version_1_opens() {
    let folder = Folder::new();
    folder.write("old/run.json", include_str!("../kept-version-1.json"));
    assert!(folder.weave(&["replay", "old"]).ok().stdout.contains("assert(books.paid[1] < LIMIT)"));
}

#[test]
fn junit_tells_failures_from_searches_that_were_cut_short() {
    let folder = Folder::with(STUCK, "");
    folder.write("a<b>&\".pml", "proctype P() { end: false } init { do :: run P() od }").check(&[
        "model.pml",
        "a<b>&\".pml",
        "--junit",
        "report.xml",
    ]);
    let text = folder.read("report.xml");
    let report = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| report.root_element().attribute(name).unwrap()),
        ["3", "1", "1"]
    );
    let error = report.descendants().find(|node| node.has_tag_name("error")).unwrap();
    assert_eq!(error.parent().unwrap().attribute("classname"), Some("a<b>&\".pml"));
    assert!(
        folder
            .weave(&["check", "model.pml", "--junit", "model.pml"])
            .refused()
            .contains("is also the input")
    );
}

#[test]
fn the_cache_follows_the_text_and_the_options_but_not_the_layout() {
    let folder = Folder::with("#include \"n.h\"\nbyte x; init { x = N;\nassert(x == 1) }", "");
    let check = |flags: &[&str]| {
        let run = folder.check(&[&["model.pml"], flags].concat()).1.remove(0);
        (
            run["verdict"].as_str().unwrap().to_owned(),
            run["cached"] == true,
            run["place"]["line"].as_u64(),
        )
    };
    folder.write("n.h", "#define N 1");
    assert_eq!(
        [check(&[]), check(&[]), check(&["--no-cache"]), check(&["--pan-flag", "-E"])]
            .map(|(_, is_cached, _)| is_cached),
        [false, true, false, false]
    );
    folder.write("n.h", "#define N 2");
    assert_eq!(check(&[]), ("fail".into(), false, Some(3)));
    folder.write("model.pml", format!("// moved\n{}", folder.read("model.pml")));
    assert_eq!(check(&[]), ("fail".into(), true, Some(4)));
    for entry in
        std::fs::read_dir(folder.join("cache/verdicts")).unwrap().map(|entry| entry.unwrap().path())
    {
        std::fs::write(
            &entry,
            std::fs::read_to_string(&entry).unwrap().replace("\"fail\"", "\"pass\""),
        )
        .unwrap();
    }
    assert_eq!(check(&[]), ("fail".into(), false, Some(4)));
}

#[test]
fn embedded_c_finds_its_includes_and_is_never_cached() {
    let folder = Folder::new();
    folder.write("sub/m.pml", "c_decl {\n\\#include \"value.h\"\n}\nbyte x; init { c_code { now.x = VALUE; }; assert(x == 1) }");
    let verdict = |value| {
        brief(
            &folder.write("sub/value.h", format!("#define VALUE {value}")).check(&["sub/m.pml"]).1,
        )
    };
    assert_eq!([verdict(1), verdict(2)], ["safety:pass", "safety:fail/assertion"]);
}

#[test]
fn a_counterexample_does_not_wander() {
    let folder =
        Folder::with("byte n; init { do :: n < 200 -> n++ :: break od; assert(false) }", "");
    let (_, runs) = folder.check(&["model.pml"]);
    let record = folder.weave(&["replay", "--json"]).ok().json_lines().remove(0);
    assert!(
        runs[0]["depth"].as_u64() >= Some(400) && record["steps"].as_array().unwrap().len() <= 8,
        "{record}"
    );
}

#[test]
fn a_bad_index_is_shown_at_its_statement() {
    for (array, target) in [("byte all[2]", "all[at]"), ("Pair all[2]", "all[at].left")] {
        let model = format!(
            "typedef Pair {{ byte left }}; {array}; int at;\ninit {{ at = -1;\n{target} = 1 }}"
        );
        let run = Folder::with(model, "").check(&["model.pml"]).1.remove(0);
        assert_eq!((&run["reason"], &run["place"]["line"]), (&json!("assertion"), &json!(3)));
        assert!(run["kept"].is_string(), "{run}");
    }
}

#[test]
fn an_overflow_wraps_under_each_compiler() {
    let folder = Folder::with("int i = 2147483647; init { assert(i + 1 > i) }", "");
    for compiler in ["tcc", "gcc"] {
        assert_eq!(folder.check(&["model.pml", "--compiler", compiler]).1[0]["verdict"], "fail");
    }
}

#[test]
fn too_wide_a_shift_passes_under_no_compiler() {
    let folder = Folder::with("init { assert((1 << 32) == 0) }", "");
    for compiler in ["tcc", "gcc"] {
        assert_eq!(folder.check(&["model.pml", "--compiler", compiler]).1[0]["reason"], "runtime");
    }
}

#[test]
fn fairness_that_the_goal_does_not_ask_for_gives_no_pass() {
    let model = "bit x, y; active proctype A() { do :: y = 1 - y od }\n\
                 active proctype B() { x = 1 } ltl { <> x }";
    for (goal, verdict) in [("search acceptance", "incomplete"), ("search acceptance fair", "pass")]
    {
        let runs = Folder::with(model, goal).check(&["model.pml", "goal.asp", "--pan-flag=-f"]).1;
        assert_eq!(runs[0]["verdict"], verdict);
    }
}

#[test]
fn a_check_that_writes_no_report_leaves_no_earlier_one() {
    let folder = Folder::with("init { skip }", "");
    folder.weave(&["check", "model.pml", "--junit", "report.xml"]).ok();
    folder.write("other.xml", "<?xml version=\"1.0\"?><mine/>");
    for (report, stays) in [("report.xml", false), ("other.xml", true)] {
        assert!(folder.join(report).exists());
        folder.weave(&["check", "missing.env", "--junit", report]).refused();
        assert_eq!(folder.join(report).exists(), stays);
    }
}

#[test]
fn another_failure_is_not_called_the_expected_one() {
    let model = "bit x; init { false } ltl { <> x }";
    let folder = Folder::with(model, "expect fail acceptance-cycle");
    let table = folder.weave(&["check", "model.pml", "goal.asp"]).ok().stdout;
    assert!(table.contains("fail (invalid-end), beside the expected failure"), "{table}");
    assert!(table.contains("fail (acceptance-cycle), as expected"), "{table}");
}

#[test]
fn the_state_vector_grows_for_a_channel_too() {
    let folder =
        Folder::with("chan c[9] = [200] of { byte }; init { c[8]!1; assert(len(c[8]) == 0) }", "");
    assert_eq!(folder.check(&["model.pml"]).1[0]["reason"], "assertion");
}

#[test]
fn each_step_has_its_own_line_and_only_its_own_output() {
    let model = "typedef T { byte f; bit g }; mtype = { red green
        }
        inline swap(a) { byte old = a
            a = old + 1 }
        init { chan c = [1] of { byte, T
        }; skip;
        byte x = 1;
        x++
        byte y,
            z = 2
        T t ->
        swap(z);
        if :: short q
        :: else fi
        c_code { ; }
        c_expr { 1 }
        int last;
        assert(false) }";
    let folder = Folder::with(model, "");
    assert_eq!(folder.check(&["model.pml"]).0, 1);
    let kept = folder.weave(&["replay", "--json"]).ok().json_lines().remove(0);
    let steps = kept["steps"].as_array().unwrap();

    let lines = Vec::from_iter(steps.iter().map(|step| step["line"].clone()));
    assert_eq!(lines, [6, 7, 8, 9, 10, 11, 3, 4, 13, 15, 16, 17, 18]);
    assert!(steps.iter().all(|step| step["output"] == ""), "{steps:?}");
}

#[test]
fn a_counterexample_ends_at_the_assertion_that_pan_stops_at() {
    for block in ["atomic", "d_step"] {
        let model = format!(
            "byte x; chan c = [2] of {{ bit }}; init {{ {block} {{ c!1; x = 1;\nassert(x == 0);\nx = 2; assert(x == 3) }} }}"
        );
        let folder = Folder::with(model, "expect fail assertion \"x == 3\"");
        let (status, runs) = folder.check(&["model.pml", "goal.asp"]);
        assert_eq!((status, &runs[0]["place"]["line"]), (1, &json!(2)), "{block}");

        let kept = folder.weave(&["replay", "--json"]).ok().json_lines().remove(0);
        assert_eq!(kept["steps"].as_array().unwrap().last().unwrap()["text"], "assert(x == 0)");
        assert_eq!(kept["values"], json!([["x", "1"], ["c", "[1]"]]));
    }
}

#[test]
fn an_assertion_that_pan_ignores_is_not_the_place_of_a_deadlock() {
    let folder = Folder::with("init { assert(false); false }", "");
    let (_, runs) = folder.check(&["model.pml", "--pan-flag", "-A"]);
    assert_eq!([&runs[0]["reason"], &runs[0]["place"]], [&json!("invalid-end"), &Value::Null]);
}
