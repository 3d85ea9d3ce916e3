//! `weave report`. `tests/pages` tries its page in a browser.

use crate::support::Folder;
use crate::support::campaign::BUGGY;
use serde_json::{Value, json};

fn checked(folder: Folder, arguments: &[&str]) -> Folder {
    assert_eq!(folder.check(&[arguments, &["--db", "r.db"]].concat()).0, 1);
    folder
}

fn text(folder: &Folder, arguments: &[&str]) -> String {
    folder.weave(&[&["report", "r.db"], arguments].concat()).ok().stdout
}

fn field(objects: &Value, name: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[name].clone()).collect()
}

#[test]
fn the_tables_lead_to_the_cases_that_a_planted_bug_affects() {
    let folder = checked(Folder::new(), &BUGGY);
    let overview = "failed/runs  TN=1  TN=2   TN=3\nRN=0         0/3   0/3    0/1\nRN=1         0/8   14/23  14/17\n";
    assert!(text(&folder, &["--rows", "RN", "--columns", "TN"]).contains(overview));
    assert!(text(&folder, &[]).contains(overview));
    assert_eq!(
        field(&folder.report(&["--rows", "TN"])["overview"]["cells"], "fail"),
        json!([0, 14, 14])
    );
    assert!(text(&folder, &["--format", "csv"]).contains("\n1,2,23,9,14,0,0,0,"));

    let mut arguments =
        vec!["--cases", "--where", "TN=2", "--where", "RN=1", "--sort", "Resource.pr"];
    arguments.extend(
        ["Task[1].pr", "Task[2].pr", "Task[1].res", "Task[2].res"]
            .into_iter()
            .flat_map(|name| ["--show", name]),
    );
    let cases = folder.report(&arguments)["cases"].as_array().unwrap().clone();
    assert!(cases.len() == 23 && cases.is_sorted_by_key(|case| case["Resource.pr"].as_str()));
    for case in cases {
        let get = |name: &str| case[name].as_str().unwrap();
        let (lower, higher) = if get("Task[1].pr") < get("Task[2].pr") { (1, 2) } else { (2, 1) };
        let is_affected = get(&format!("Task[{lower}].res")) != "none"
            && get("Resource.pr") >= get(&format!("Task[{higher}].pr"));
        assert_eq!(get("verdict") == "fail", is_affected, "{case}");
    }

    let clusters = &folder.report(&["--clusters", "--strip-arguments"])["clustering"]["clusters"];
    for events in field(clusters, "events").as_array().unwrap() {
        let events = events.as_array().unwrap();
        assert!(
            events.last() == Some(&json!("ReleaseResource"))
                && !events.contains(&json!("DeclareTask"))
        );
    }
}

#[test]
fn the_best_test_is_the_one_that_explains_the_failures() {
    let folder = Folder::with("init { assert(B != 2 || A == 1 && depth == 1) }", "");
    let folder = checked(
        folder,
        &["model.pml", "--sweep", "A=1..3", "--sweep", "B=1..4", "--sweep", "depth=1..9"],
    );

    let best = &folder.report(&["--factors"])["factors"][0];
    assert_eq!(
        *best,
        json!({"factor": "B", "operator": "=", "value": "2", "right": 107, "holds": {"runs": 27, "fail": 26}, "otherwise": {"runs": 81, "fail": 0}})
    );
    assert!(text(&folder, &["--cases"]).ends_with("page 1 of 2; `--page` shows another\n"));
    let last = &folder.report(&["--cases", "--page", "2"])["cases"];
    assert_eq!(
        (field(last, "depth"), last[0]["run.depth"].is_number()),
        (json!(["2", "3", "4", "5", "6", "7", "8", "9"]), true)
    );
}

fn with_lists(statement: fn(&str) -> String) -> Folder {
    let lists = ["A1 T1", "A1 A2 T1", "A1 G1 A2 R1", "A1 G1 A2 R1 T2", "A2 G2 A1 R2 T2 T1"];
    let (folder, names) = (Folder::new(), ["a.pml", "b.pml", "c.pml", "d.pml", "e.pml"]);
    for (name, events) in names.into_iter().zip(lists) {
        let steps = String::from_iter(events.split(' ').map(statement));
        folder.write(
            name,
            format!(
                "bit A1, A2, G1, G2, R1, R2, T1, T2; init {{ {steps} assert(_pid == {}) }}",
                1 + events.len() / 10
            ),
        );
    }
    checked(folder, &names)
}

/// The first letters of the models of some runs.
fn letters(folder: &Folder, runs: &[Value]) -> String {
    let cases = folder.report(&["--cases"])["cases"].as_array().unwrap().clone();
    let model = |run: &Value| {
        cases.iter().find(|case| case["run"] == *run).unwrap()["model"].as_str().unwrap()[..1]
            .to_owned()
    };
    runs.iter().map(model).collect()
}

fn clusters(folder: &Folder, flags: &[&str]) -> Vec<String> {
    let runs = field(&folder.report(flags)["clustering"]["clusters"], "runs");
    runs.as_array().unwrap().iter().map(|runs| letters(folder, runs.as_array().unwrap())).collect()
}

#[test]
fn clusters_are_of_complete_linkage_with_ties_to_the_least_names() {
    let calls = with_lists(|event| format!("printf(\"@call {event}\\n\");"));
    let steps = with_lists(|event| format!("{event} = 1;"));
    for folder in [&calls, &steps] {
        let found = &folder.report(&["--height", "2"])["clustering"];
        let joins =
            found["joins"].as_array().unwrap().iter().map(|join| {
                format!("{} {}", letters(folder, &join.as_array().unwrap()[..2]), join[2])
            });
        assert_eq!(Vec::from_iter(joins), ["ab 1", "cd 1", "ac 4", "ae 5"]);
        assert_eq!(
            letters(folder, field(&found["clusters"], "representative").as_array().unwrap()),
            "ace"
        );
        assert_eq!(clusters(folder, &["--height", "2"]), ["ab", "cd", "e"]);
        assert_eq!(clusters(folder, &["--clusters", "2"]), ["abcd", "e"]);
    }
    assert_eq!(clusters(&calls, &["--height", "99", "--split"]), ["cde", "ab"]);
    assert_eq!(
        clusters(&calls, &["--height", "0", "--events", "@call ([AT])", "--skip", "A"]),
        ["abd", "c", "e"]
    );
    assert_eq!(clusters(&calls, &["--height", "0", "--last", "1"]), ["abe", "c", "d"]);
}

#[test]
fn what_users_wrote_stays_text() {
    let name = "=1+\"<b>\",\\N&lt;.pml";
    let folder = Folder::new();
    folder
        .write(name, "init { printf(\"@call =x(\\\"</script>\\\")\\n\"); assert(false) }")
        .write("b.pml", "init { false }");
    let folder = checked(folder, &[name, "b.pml", "-DX"]);

    for view in [&["--rows", "model"][..], &["--cases"], &["--clusters"]] {
        let sheet = text(&folder, &[view, &["--format", "csv"]].concat());
        let rows = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap);
        let cells =
            Vec::from_iter(rows.flat_map(|row| Vec::from_iter(row.iter().map(str::to_owned))));
        assert!(cells.contains(&format!("'{name}")), "{sheet}");
        assert!(!cells.iter().any(|cell| cell.starts_with(['=', '-', '+', '@'])), "{sheet}");
    }
    let page = text(&folder, &["--format", "html"]);
    assert_eq!((page.matches("</script>").count(), page.matches("<b>").count()), (2, 0));

    folder.weave(&["report", "r.db", "-o", "tree.dot"]).ok();
    let picture = folder.run("dot", &["-Tsvg", "tree.dot"]).ok().stdout;
    assert!(
        picture.contains("=x(&quot;&lt;/script&gt;&quot;)") && picture.contains("1 apart"),
        "{picture}"
    );
}

#[test]
fn a_variant_that_survives_is_not_shown_as_well() {
    let folder = Folder::with(
        "byte x, y; init { x++; y++; assert(x) }",
        "expect fail\neach around : assign() {# skip #}",
    );
    let folder = checked(folder, &["model.pml", "goal.asp"]);

    let report = folder.report(&["--cases"]);
    assert_eq!(
        (field(&report["cases"], "verdict"), field(&report["cases"], "ok")),
        (json!(["pass", "fail", "pass"]), json!(["yes", "yes", "no"]))
    );
    assert!(report["warnings"][0].as_str().unwrap().contains("a failure was expected in 1 run"));
    assert_eq!(folder.report(&["--cases", "--where", "verdict=error"])["cases"], json!([]));
}

#[test]
fn the_runs_of_one_cluster_can_be_chosen() {
    let folder = checked(Folder::new(), &BUGGY);
    let cases = folder.report(&["--cases", "--where", "cluster=2"]);
    assert_eq!(field(&cases["cases"], "cluster").as_array().unwrap().len(), 4);
    assert_eq!(folder.report(&["--where", "cluster=2"])["totals"]["runs"], 4);
    assert!(
        folder.weave(&["report", "r.db", "--where", "verdict=failed"]).refused().contains("`fail`")
    );
}

#[test]
fn a_report_neither_replaces_an_input_nor_hides_that_one_has_changed() {
    let folder = Folder::with("#include \"n.h\"\ninit { assert(N) }", "after : init() {# skip #}");
    folder.write("n.h", "#define N 0");
    let folder = checked(folder, &["model.pml", "--with", "goal.asp"]);
    for input in ["n.h", "goal.asp"] {
        assert!(
            folder.weave(&["report", "r.db", "-o", input]).refused().contains("also the input")
        );
    }
    assert_eq!(folder.weave(&["report", "r.db"]).ok().stderr, "");
    folder.write("n.h", "#define N 1");
    assert!(folder.weave(&["report", "r.db"]).ok().stderr.contains("`n.h` has changed"));
}

#[test]
fn a_factor_keeps_its_heading_and_a_choice_of_no_event_is_warned_of() {
    let folder = Folder::with("init { printf(\"go\\n\"); assert(runs == 1) }", "");
    let folder = checked(folder, &["model.pml", "--sweep", "runs=1..2"]);
    assert!(text(&folder, &["--format", "csv"]).starts_with("runs,run.runs,pass,"));
    let warnings = |pattern| folder.weave(&["report", "r.db", "--events", pattern]).ok().stderr;
    assert_eq!(warnings("go"), "");
    assert!(warnings("stop").contains("leave no event"));
}
