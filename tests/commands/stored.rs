//! What earlier releases stored opens whole. `tests/stored/README.md` tells how it was recorded.
//!
//! Today's JSON may have more fields than a release printed. Text and charts may be laid out in
//! another way, so they are held to the steps and values of that JSON.

use std::fs;
use std::path::Path;

use crate::support::{Folder, files_under};
use regex::Regex;
use serde_json::{Map, Value};

const RELEASES: [&str; 2] = ["0.2.0", "0.3.0"];
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
/// The arguments of the checks that filled the database, one check a line.
const CHECKS: &str = include_str!("../stored/checks.txt");

/// A folder with the inputs and with all that a release stored. Its database is `r.db`.
fn project_of(release: &str) -> Folder {
    let folder = Folder::new();
    let newest = RELEASES.iter().position(|known| *known == release).unwrap();
    for part in ["inputs"].iter().chain(&RELEASES[..=newest]) {
        let source = Path::new(STORED).join(part);
        for path in files_under(&source) {
            let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
            let mut text = fs::read_to_string(&path).unwrap();
            // A generated case includes its target by an absolute path.
            if name.starts_with("cases/") {
                text = text.replace("/project", folder.path().to_str().unwrap());
            }
            folder.write(name, text);
        }
    }
    let database = rusqlite::Connection::open(folder.join("r.db")).unwrap();
    database.execute_batch(&folder.read("results.sql")).unwrap();
    folder
}

fn for_each_release(check: impl Fn(&Folder)) {
    for release in RELEASES {
        // The output of a failed test then names the release.
        println!("release {release}");
        check(&project_of(release));
    }
}

fn json_lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn json(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Fails unless `today` has all of `earlier`. Only its objects may have grown.
fn assert_keeps(today: &Value, earlier: &Value, path: &str) {
    match (today, earlier) {
        (Value::Object(today), Value::Object(earlier)) => {
            for (name, value) in earlier {
                let kept = today.get(name).unwrap_or_else(|| panic!("{path}.{name} is lost"));
                assert_keeps(kept, value, &format!("{path}.{name}"));
            }
        }
        (Value::Array(today), Value::Array(earlier)) => {
            assert_eq!(today.len(), earlier.len(), "the length of {path} has changed");
            for (index, value) in earlier.iter().enumerate() {
                assert_keeps(&today[index], value, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(today, earlier, "{path} has changed"),
    }
}

#[track_caller]
fn assert_shows_in_order(shown: &str, parts: &[String]) {
    assert!(!parts.is_empty(), "there is nothing to look for");
    let mut rest = shown;
    for part in parts {
        let Some((_, after)) = rest.split_once(part.as_str()) else {
            panic!("`{part}` is missing or out of order in:\n{shown}");
        };
        rest = after;
    }
}

/// The runs with only those of these fields that they have.
fn only(fields: &[&str], runs: &[Value]) -> Value {
    let reduce = |run: &Value| {
        let mut run: Map<String, Value> = run.as_object().unwrap().clone();
        run.retain(|name, _| fields.contains(&name.as_str()));
        Value::Object(run)
    };
    runs.iter().map(reduce).collect()
}

/// The fields of a run that a new search must give again.
const RESULT: [&str; 12] = [
    "model", "goal", "variant", "claim", "params", "source", "case", "factors", "search",
    "verdict", "reason", "ok",
];

fn place(step: &Value) -> String {
    format!("{}:{}", text(&step["file"]), step["line"])
}

fn assignments(values: &Value) -> Vec<String> {
    list(values).iter().map(|pair| format!("{} = {}", text(&pair[0]), text(&pair[1]))).collect()
}

/// What the text of a replay shows of a failure, from top to bottom and left to right.
fn parts_of_text(failure: &Value) -> Vec<String> {
    let mut parts = Vec::new();
    for (index, step) in list(&failure["steps"]).iter().enumerate() {
        if failure["cycle_start"] == index {
            parts.push("cycle starts".to_owned());
        }
        parts.push(format!("{}[{}]", text(&step["process"]), step["pid"]));
        parts.push(place(step));
        parts.push(text(&step["text"]).to_owned());
        if let Some(fields) = step["transfer"]["fields"].as_str() {
            parts.push(fields.to_owned());
        }
        parts.extend(assignments(&step["changes"]));
        if step["output"] != "" {
            parts.push(step["output"].to_string());
        }
    }
    for step in list(&failure["blocked"]) {
        parts.push(place(step));
        parts.push(text(&step["text"]).to_owned());
    }
    parts.extend(assignments(&failure["values"]));
    parts
}

fn assert_chart_shows(svg: &str, failure: &Value) {
    let chart = roxmltree::Document::parse(svg).unwrap();
    let texts = chart.descendants().filter(roxmltree::Node::is_text);
    let shown: String = texts.filter_map(|node| node.text()).collect();
    let mut parts = Vec::new();
    let mut receives = 0;
    for step in list(&failure["steps"]) {
        parts.push(place(step));
        parts.push(text(&step["text"]).to_owned());
        if step["transfer"].is_null() {
            parts.extend(assignments(&step["changes"]));
        } else if step["transfer"]["is_send"] == false {
            receives += 1;
        }
    }
    parts.extend(list(&failure["blocked"]).iter().map(place));
    assert_shows_in_order(&shown, &parts);
    let arrows = chart.descendants().filter(|node| node.attribute("class") == Some("message"));
    assert_eq!(arrows.count(), receives, "{svg}");
}

/// `failure` is a `run.json`, which is also what `weave replay --json` printed.
fn assert_replays(folder: &Folder, which: &[&str], failure: &Value) {
    let replay = |format| folder.weave(&[&["replay", "--format", format], which].concat()).ok();
    let mut expected = failure.clone();
    // Today's JSON may be of a later version.
    expected.as_object_mut().unwrap().remove("version");
    assert_keeps(&replay("json").json_lines()[0], &expected, &which.join(" "));
    assert_shows_in_order(&replay("text").stdout, &parts_of_text(failure));
    assert_chart_shows(&replay("svg").stdout, failure);
}

/// The folders of the failures that the release kept, as in `kept/7141c29ed4`.
fn kept_failures(folder: &Folder) -> Vec<String> {
    let runs = json_lines(folder, "printed/merge.jsonl");
    let failed = runs.iter().filter(|run| run["verdict"] == "fail");
    let ids = failed.map(|run| text(&run["kept"]).rsplit_once('/').unwrap().1);
    let kept: Vec<String> = ids.map(|id| format!("kept/{id}")).collect();
    assert_eq!(kept.len(), fs::read_dir(folder.join("kept")).unwrap().count());
    kept
}

fn kept_failure_of(folder: &Folder, model: &str) -> String {
    let is_of_model = |kept: &String| json(folder, &format!("{kept}/run.json"))["model"] == model;
    kept_failures(folder).into_iter().find(is_of_model).unwrap()
}

#[test]
fn each_recorded_release_is_tested() {
    let mut recorded = Vec::new();
    for entry in fs::read_dir(STORED).unwrap() {
        let path = entry.unwrap().path();
        if path.join("results.sql").exists() {
            recorded.push(path.file_name().unwrap().to_str().unwrap().to_owned());
        }
    }
    assert_eq!(recorded.len(), RELEASES.len(), "add the new one of {recorded:?} to RELEASES");
}

#[test]
fn a_report_has_every_run_and_figure() {
    for_each_release(|folder| {
        assert_keeps(&folder.report(&[]), &json(folder, "printed/report.json"), "report");
        assert_keeps(&folder.report(&["--cases"]), &json(folder, "printed/cases.json"), "cases");
    });
}

#[test]
fn a_kept_failure_has_every_step_and_value() {
    for_each_release(|folder| {
        for kept in kept_failures(folder) {
            assert_replays(folder, &[&kept], &json(folder, &format!("{kept}/run.json")));
        }
    });
}

#[test]
fn a_failure_in_a_database_has_every_step_and_value() {
    for_each_release(|folder| {
        let cases = json(folder, "printed/cases.json");
        let failed: Vec<&Value> =
            list(&cases["cases"]).iter().filter(|run| run["verdict"] == "fail").collect();
        let kept = kept_failures(folder);
        assert_eq!(failed.len(), kept.len());
        for (run, kept) in failed.iter().zip(kept) {
            let failure = json(folder, &format!("{kept}/run.json"));
            assert_replays(folder, &["--db", "r.db", &run["run"].to_string()], &failure);
        }
    });
}

#[test]
fn a_merge_has_every_run_with_its_model_and_trail() {
    for_each_release(|folder| {
        let merge = folder.weave(&["merge", "r.db", "-o", "new.db", "--json", "--keep", "again"]);
        assert_eq!(merge.status, Some(2), "one run is in error: {}", merge.stderr);
        let runs = merge.json_lines();
        let mut expected = json_lines(folder, "printed/merge.jsonl");
        for run in &mut expected {
            run.as_object_mut().unwrap().remove("kept");
        }
        assert_keeps(&runs.clone().into(), &expected.into(), "runs");

        let failed = runs.iter().filter(|run| run["verdict"] == "fail");
        for (run, kept) in failed.zip(kept_failures(folder)) {
            let again = text(&run["kept"]);
            for file in ["woven.pml", "woven.pml.trail"] {
                let stored = folder.read(&format!("{kept}/{file}"));
                assert_eq!(folder.read(&format!("{again}/{file}")), stored);
            }
            assert_replays(folder, &[again], &json(folder, &format!("{kept}/run.json")));
        }
    });
}

#[test]
fn a_resumed_campaign_has_each_case_once_and_todays_verdicts() {
    for_each_release(|folder| {
        let stored_runs = json_lines(folder, "printed/merge.jsonl").len() as u64;
        let mut all_runs = Vec::new();
        for line in CHECKS.lines() {
            let arguments: Vec<&str> = line.split(' ').collect();
            let (status, resumed) = folder.check(&[&arguments[..], &["--db", "r.db"]].concat());
            let (fresh_status, fresh) = folder.check(&arguments);
            assert_eq!(status, fresh_status, "{line}");
            assert_eq!(only(&RESULT, &resumed), only(&RESULT, &fresh), "{line}");
            all_runs.extend(resumed);

            // The runs of the checks that are yet to be resumed stay.
            let totals = &folder.report(&[])["totals"];
            assert!(totals["runs"].as_u64().unwrap() >= stored_runs, "{line}: {totals}");
            assert_eq!(totals["missing"], 0, "{line}");
        }
        assert_eq!(folder.report(&[])["totals"]["runs"], all_runs.len());
        let race = all_runs.iter().find(|run| run["model"] == "race.pml").unwrap();
        assert_eq!(race["verdict"], "fail", "the wrong pass of 0.2.0 must not be taken over");
    });
}

/// The places and the values that the stepper shows once it has played a failure.
fn places_and_values(session: &str) -> Vec<String> {
    let (_, played) = session.split_once("> p\n").unwrap();
    let part = Regex::new(r"[\w/]+\.\w+:\d+|[\w.:\[\]]+ = (\d+|\[\])").unwrap();
    part.find_iter(played).map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn the_stepper_plays_a_kept_failure() {
    for_each_release(|folder| {
        for files in [&["shop.pml", "limit.asp"][..], &["deadlock.pml"]] {
            let kept = kept_failure_of(folder, files[0]);
            let arguments = [&["step"], files, &["--replay", &kept]].concat();
            let session = folder.weave_with_input(&arguments, b"p\nv\nh\n").ok().stdout;
            let name = files[0].trim_end_matches(".pml");
            let earlier = folder.read(&format!("printed/step-{name}.txt"));
            assert_shows_in_order(&session, &places_and_values(&earlier));
        }
    });
}

#[test]
fn a_manifest_is_checked_with_all_its_cases_and_factors() {
    for_each_release(|folder| {
        let (status, runs) = folder.check(&["cases/manifest.jsonl"]);
        assert_eq!(status, 1);
        let fields = [&RESULT[..], &["dropped_isomorphic"]].concat();
        let expected = only(&fields, &json_lines(folder, "printed/manifest.jsonl"));
        assert_keeps(&runs.into(), &expected, "runs");
    });
}

#[test]
fn a_tree_is_woven_with_every_statement_at_its_line() {
    let words = |model: &str| model.split_whitespace().collect::<Vec<_>>().join(" ");
    for_each_release(|folder| {
        for (files, printed) in [
            (&["constructs.xml"][..], "printed/constructs.pml"),
            (&["shop.xml"], "printed/shop.pml"),
            (&["shop.xml", "limit.asp"], "printed/shop-woven.pml"),
        ] {
            assert_eq!(words(&folder.weave(files).ok().stdout), words(&folder.read(printed)));
        }
    });
}
