//! `weave` on other people's models. `.ci/run` shows how to run these.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use support::lsp::Editor;
use support::spin::{Search, Verifier};
use support::{Folder, Run, WEAVE, check_all, folder_from, harmless, require, run_in};

struct Model {
    path: PathBuf,
    is_accepted: bool,
    /// Stored states and errors of a safety search, where known.
    figures: Option<(u64, u64)>,
}

fn from_table(folder: &Path, table: &str, states_column: usize) -> Vec<Model> {
    let rows = fs::read_to_string(folder.join(table)).unwrap();
    let model = |row: &str| {
        let cells: Vec<&str> = row.split('\t').collect();
        let figures = cells[states_column].parse().ok().zip(cells[states_column + 1].parse().ok());
        Model { path: folder.join(cells[0]), is_accepted: cells[1] == "accepts", figures }
    };
    rows.lines().skip(1).map(model).collect()
}

fn spin_examples(folder: &Path, found: &mut Vec<Model>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            spin_examples(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "pml") {
            let preprocessed = run_in(
                folder,
                "gcc",
                ["-std=gnu99".as_ref(), "-E".as_ref(), "-xc".as_ref(), path.as_os_str()],
            );
            found.push(Model {
                path,
                is_accepted: Verifier::generate(preprocessed.bytes).is_ok(),
                figures: None,
            });
        }
    }
}

fn models() -> Vec<Model> {
    let shared = folder_from("WEAVE_SHARED");
    let mut models = from_table(&shared.join("corpus"), "MANIFEST.tsv", 3);
    models.extend(from_table(&shared.join("reports"), "EXPECT.tsv", 2));
    spin_examples(&folder_from("SPIN_EXAMPLES"), &mut models);
    models
}

/// Checks each model that Spin accepts, and names it in the complaint.
fn check_accepted(check: impl Fn(&Model) -> Result<(), String> + Sync) {
    let accepted: Vec<Model> = models().into_iter().filter(|model| model.is_accepted).collect();
    check_all(&accepted, |model| {
        check(model).map_err(|complaint| format!("{}: {complaint:.600}", model.path.display()))
    });
    println!("checked {} models", accepted.len());
}

impl Model {
    fn weave(&self, command: &[&str], rest: &[&str]) -> Run {
        let name = format!("./{}", self.path.file_name().unwrap().display());
        run_in(self.path.parent().unwrap(), WEAVE, [command, &[name.as_str()], rest].concat())
    }

    fn is_treated_the_same(&self, text: &[u8]) -> Result<(), String> {
        let verifier = Verifier::generate(text)?;
        let Some(expected) = self.figures else { return Ok(()) };
        let outcome = verifier.search(Search::Safety, &[])?;
        require((outcome.states, outcome.errors) == expected, || {
            format!("{outcome:?}, expected {expected:?}")
        })
    }
}

fn output(run: Run) -> Result<Vec<u8>, String> {
    if run.status == Some(0) { Ok(run.bytes) } else { Err(run.stderr) }
}

#[test]
fn models_go_through_with_no_aspect() {
    check_accepted(|model| model.is_treated_the_same(&output(model.weave(&[], &[]))?));
}

#[test]
fn models_go_through_xml_and_back() {
    check_accepted(|model| {
        let folder = Folder::new();
        folder.write("tree.xml", output(model.weave(&["xml"], &[]))?);
        model.is_treated_the_same(&output(folder.weave(&["tree.xml"]))?)
    });
}

#[test]
fn models_without_includes_or_conditionals_come_out_byte_for_byte() {
    check_accepted(|model| {
        let original = fs::read(&model.path).unwrap();
        let is_settled = |line: &str| {
            let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
            directive.is_some_and(|name| name.starts_with("if") || name.starts_with("include"))
        };
        let is_same = output(model.weave(&[], &["--no-line-markers"]))? == original;
        require(is_same || String::from_utf8_lossy(&original).lines().any(is_settled), || {
            "it changed".into()
        })
    });
}

#[test]
fn advice_weaves_after_every_assignment() {
    let folder = Folder::with("", "after : assign() {# skip #}");
    let aspect = folder.join("goal.asp").display().to_string();
    check_accepted(|model| {
        if output(model.weave(&["list"], &["-e", "assign()"]))?.is_empty() {
            return Ok(());
        }
        Verifier::generate(output(model.weave(&[], &[&aspect]))?).map(drop)
    });
}

#[test]
fn each_listed_assignment_stands_where_the_list_says() {
    check_accepted(|model| {
        for found in model.weave(&["list"], &["-e", "assign()", "--json"]).ok().json_lines() {
            let calls =
                found["expanded_at"].as_array().unwrap().iter().map(|call| (call, &call["name"]));
            for (place, text) in calls.chain([(&found, &found["text"])]) {
                let file =
                    fs::read(model.path.with_file_name(place["file"].as_str().unwrap())).unwrap();
                let number = |name: &str| place[name].as_u64().unwrap() as usize - 1;
                // For Spin and for editors, a lone CR ends a line too.
                let file = String::from_utf8_lossy(&file).replace("\r\n", "\n").replace('\r', "\n");
                let rest: String = file
                    .lines()
                    .nth(number("line"))
                    .unwrap()
                    .chars()
                    .skip(number("column"))
                    .collect();
                let first_word = |text: &str| {
                    text.split(|c: char| !c.is_alphanumeric() && c != '_')
                        .next()
                        .unwrap()
                        .to_owned()
                };
                // A macro can be called through another name, and an inline behind `x =`.
                let is_indirect = place.get("name").is_some() && !first_word(&rest).is_empty();
                let word = first_word(text.as_str().unwrap());
                require(!word.is_empty() && (first_word(&rest) == word || is_indirect), || {
                    format!("{found} points at `{rest}`")
                })?;
            }
        }
        Ok(())
    });
}

#[test]
fn models_that_spin_rejects_are_woven_or_refused() {
    let rejected: Vec<Model> = models().into_iter().filter(|model| !model.is_accepted).collect();
    check_all(&rejected, |model| {
        let run = model.weave(&[], &[]);
        require(matches!(run.status, Some(0 | 2)), || {
            format!("{}: {}", model.path.display(), run.stderr)
        })
    });
}

/// Whether a safety search finds an error, if it ends soon. Which error comes first is chance.
fn has_error(text: &[u8], is_searched: bool) -> Result<Option<bool>, String> {
    let verifier = Verifier { patience: 2, ..Verifier::generate(text)? };
    if !is_searched {
        return Ok(None);
    }
    let verdict = verifier.search(Search::Safety, &[])?.verdict;
    Ok((verdict != "incomplete").then_some(verdict != "pass"))
}

#[test]
fn advice_that_does_nothing_changes_no_verdict() {
    const MOST_STATES: u64 = 100_000;
    let [points, refused, compared, exempt, past_limit] = [const { AtomicUsize::new(0) }; 5];
    check_accepted(|model| {
        let is_small = model
            .figures
            .map_or(model.path.starts_with(folder_from("SPIN_EXAMPLES")), |(states, _)| {
                states <= MOST_STATES
            });
        // Embedded C may need files that are not here.
        let expected = has_error(&output(model.weave(&[], &[]))?, is_small).unwrap_or_default();
        harmless::KINDS.into_iter().try_for_each(|kind| {
            let woven = harmless::weave(&model.path, kind)?;
            points.fetch_add(woven.points, Relaxed);
            refused.fetch_add(woven.refused, Relaxed);
            let Some(text) = woven.text else {
                past_limit.fetch_add(1, Relaxed);
                return Ok(());
            };
            let found = has_error(&text, expected.is_some())
                .map_err(|printed| format!("{kind}: {printed}"))?;
            compared.fetch_add(usize::from(found.is_some()), Relaxed);
            let differs = found.is_some() && found != expected;
            let is_exempt = differs && woven.is_noticed && matches!(kind, "before" | "after");
            exempt.fetch_add(usize::from(is_exempt), Relaxed);
            require(!differs || is_exempt, || format!("{kind}: an error is found: {found:?}"))
        })
    });
    println!(
        "{refused:?} of {points:?} placements refused; {past_limit:?} weaves past a limit of Spin's; {compared:?} verdicts compared, {exempt:?} exempt"
    );
}

impl Model {
    /// The errors that an editor shows for it, each as its file's name and its line.
    fn errors_in_editor(&self) -> Vec<(String, u64, String)> {
        let name = self.path.file_name().unwrap().to_str().unwrap();
        let mut editor = Editor::start(self.path.parent().unwrap(), serde_json::Value::Null);
        editor.open(name, &String::from_utf8_lossy(&fs::read(&self.path).unwrap()));
        editor.diagnostics(name);
        let of_file = |(uri, published): (&String, &serde_json::Value)| {
            let errors = published["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|one| one["severity"] == 1);
            let file = uri.rsplit('/').next().unwrap();
            errors
                .map(|one| {
                    (
                        file.to_owned(),
                        one["range"]["start"]["line"].as_u64().unwrap() + 1,
                        one["message"].to_string(),
                    )
                })
                .collect::<Vec<_>>()
        };
        editor.published.iter().flat_map(of_file).collect()
    }
}

#[test]
fn an_editor_shows_no_error_where_spin_has_none() {
    check_accepted(|model| {
        let errors = model.errors_in_editor();
        require(errors.is_empty(), || format!("{errors:?}"))
    });
}

#[test]
fn an_editor_shows_errors_on_spins_line() {
    let place =
        regex::Regex::new(r"([^/ (\n]+):(\d+)(?:, Error|:\d+: (?:fatal )?error|\) )").unwrap();
    let (mut rejected, mut placed, mut with_error, mut agreed) = (0, 0, 0, 0);
    for model in from_table(&folder_from("WEAVE_SHARED").join("corpus"), "MANIFEST.tsv", 3)
        .iter()
        .filter(|model| !model.is_accepted)
    {
        let run = Folder::new().run("timeout", &["20", "spin", "-a", model.path.to_str().unwrap()]);
        let (printed, errors) = (run.stderr + &run.stdout, model.errors_in_editor());
        let spins = place.captures(&printed);
        let agrees = spins.as_ref().is_some_and(|spins| {
            errors.iter().any(|(file, line, _)| *file == spins[1] && line.to_string() == spins[2])
        });
        rejected += 1;
        placed += usize::from(spins.is_some());
        with_error += usize::from(!errors.is_empty());
        agreed += usize::from(agrees);
    }
    println!(
        "{rejected} rejected, {with_error} with an error; Spin names a line for {placed}, and {agreed} have an error there"
    );
    assert!(agreed >= 6);
}

#[test]
fn models_can_be_typed_in() {
    const PREFIXES: usize = 60;
    check_all(&models(), |model| {
        let (name, text) =
            (model.path.file_name().unwrap().to_str().unwrap(), fs::read(&model.path).unwrap());
        let mut editor =
            Editor::start(model.path.parent().unwrap(), serde_json::json!({ "model": name }));
        editor.open("goal.asp", "optional before : guard() {# skip #}");
        let prefixes =
            std::env::var("WEAVE_PREFIXES").map_or(PREFIXES, |count| count.parse().unwrap());
        editor.type_in(
            name,
            &String::from_utf8_lossy(&text).replace("\r\n", "\n").replace('\r', "\n"),
            1 + text.len() / prefixes,
        );
        Ok(())
    });
}

#[test]
fn weave_check_agrees_with_the_manifest() {
    let corpus = folder_from("WEAVE_SHARED").join("corpus");
    let counts = std::sync::Mutex::new(std::collections::BTreeMap::new());
    let sources = fs::read_to_string(corpus.join("SOURCES.md")).unwrap();
    let failing = sources
        .split_once("stops at an error")
        .unwrap()
        .1
        .lines()
        .filter_map(|row| row.strip_prefix("| ")?.split_once(" | "));
    let failing =
        failing.filter(|(path, _)| path.contains('/')).map(|(path, _)| (corpus.join(path), None));
    let passing = from_table(&corpus, "MANIFEST.tsv", 3)
        .into_iter()
        .filter_map(|model| Some((model.path, Some(model.figures?.0))));
    check_all(&passing.chain(failing).collect::<Vec<_>>(), |(path, states)| {
        let run = Folder::with("", "search safety claim none")
            .check(&[path.to_str().unwrap(), "goal.asp"])
            .1
            .remove(0);
        let notes = run["notes"].to_string();
        let is_corrected = notes.contains("Spin ");
        let class = match states {
            None => "failing",
            Some(_) if run["reduction"] == false && !notes.contains("reduction was turned off") => {
                "without reduction"
            }
            Some(states) if run["states"].as_u64() <= Some(*states) => "no more states",
            Some(_) if is_corrected => "more states",
            Some(_) => return Err(format!("{states:?}, and no correction: {run}")),
        };
        *counts.lock().unwrap().entry(class).or_insert(0) += 1;
        if class == "more states" {
            println!("{}: {states:?} became {}: {}", path.display(), run["states"], run["notes"]);
        }
        let is_right = match states {
            Some(_) => run["verdict"] == "pass",
            None => run["verdict"] == "fail" && run["kept"].is_string(),
        };
        require(is_right, || format!("{states:?}: {run}"))
    });
    let counts = counts.into_inner().unwrap();
    println!("{counts:?}");
    let costlier = counts.get("more states").copied().unwrap_or(0);
    assert!(
        costlier * 19 <= counts["no more states"],
        "over 5% of the reduced searches have grown"
    );
}

#[test]
fn weave_check_steps_around_the_reported_traps() {
    let reports = folder_from("WEAVE_SHARED").join("reports");
    for (name, goal, expected) in [
        ("01-line-comments", "after : assign() {# skip #}", "pass"),
        ("02-two words", "search safety", "assertion"),
        ("03-c-keyword", "search safety", "build"),
        ("04-inline-array", "require : assign(\"slots\")", "spin"),
        ("05-end-label", "before : do() || receive() {# skip #}", "pass"),
        (
            "06-progress-label",
            "search non-progress\natomic after : assign(\"tick\") {# assert(true) #}",
            "pass",
        ),
        ("07-depth-limit", "expect pass", "assertion"),
        ("08-weak-fairness", "expect pass", "acceptance-cycle"),
        ("09-pid-order", "expect pass", "assertion"),
    ] {
        let (_, runs) = Folder::with("", goal)
            .check(&[reports.join(format!("{name}.pml")).to_str().unwrap(), "goal.asp"]);
        assert_eq!(
            runs.iter().find_map(|run| run["reason"].as_str()).or(runs[0]["verdict"].as_str()),
            Some(expected),
            "{name}"
        );
    }
}

#[test]
fn state_graphs_are_spins_own() {
    const MOST_STATES: usize = 20_000;
    let counts = std::sync::Mutex::new(std::collections::BTreeMap::<String, usize>::new());
    let note = |what: &str| *counts.lock().unwrap().entry(what.into()).or_default() += 1;
    check_accepted(|model| {
        let text = model.weave(&[], &[]).ok().stdout;
        let is_small = model.figures.is_none_or(|(states, _)| states <= MOST_STATES as u64);
        let has_c = model.weave(&["xml"], &[]).stdout.contains("<c_");
        let Some(expected) =
            (is_small && !has_c).then(|| Verifier::whole_graph(&text, MOST_STATES)).flatten()
        else {
            note("without a whole graph of that size, or with embedded C");
            return Ok(());
        };
        let drawn = |flags: &[&str]| {
            let run = model.weave(&["graph", "--format=json"], flags);
            require(run.status == Some(0), || run.stderr.clone())
                .map(|()| run.json_lines().remove(0))
        };
        let graph = drawn(&[])?;
        let found = [&graph["states"], &graph["transitions"]];
        require(found == [expected.0, expected.1], || format!("{found:?}, not {expected:?}"))?;
        let steps = graph["edges"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|edge| edge["steps"].as_array().unwrap());
        let names = std::collections::BTreeSet::from_iter(
            steps.filter_map(|step| step["process"].as_str()),
        );
        let mut patterns = std::collections::BTreeSet::from(["checked".to_owned()]);
        let processes: Vec<_> =
            names.into_iter().map(|name| drawn(&["--process", name])).collect::<Result<_, _>>()?;
        for drawing in processes.iter().chain([&graph]) {
            patterns.extend(
                drawing["patterns"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(|name| Some(name.as_str()?.into())),
            );
        }
        patterns.iter().for_each(|pattern| note(pattern));
        Ok(())
    });
    let counts = counts.into_inner().unwrap();
    println!("state graphs: {counts:?}");
    assert!(counts["checked"] > 100);
}
