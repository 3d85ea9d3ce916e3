//! The language server shows the errors that Spin finds, and no others.

use std::fs;

use regex::Regex;
use serde_json::{Value, json};

use crate::models::{MODELS, Model, check_accepted, check_each, corpus, in_manifest, read_lines};
use crate::support::lsp::Editor;
use crate::support::tally::Tally;
use crate::support::{Folder, require};

#[derive(Debug)]
struct Error {
    /// The name of the file, without its folder.
    file: String,
    line: u64,
    message: String,
}

fn errors_in_editor(model: &Model) -> Vec<Error> {
    const ERROR: u8 = 1;
    let mut editor = Editor::start(model.folder(), Value::Null);
    editor.open(model.name(), &String::from_utf8_lossy(&fs::read(&model.path).unwrap()));
    editor.diagnostics(model.name());
    let mut errors = Vec::new();
    for (uri, published) in &editor.published {
        for diagnostic in published["diagnostics"].as_array().unwrap() {
            if diagnostic["severity"] == ERROR {
                errors.push(Error {
                    file: uri.rsplit('/').next().unwrap().to_owned(),
                    line: diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1,
                    message: diagnostic["message"].as_str().unwrap().to_owned(),
                });
            }
        }
    }
    errors
}

#[test]
fn an_editor_shows_no_error_where_spin_has_none() {
    check_accepted(|model| {
        let errors = errors_in_editor(model);
        require(errors.is_empty(), || format!("{errors:?}"))
    });
}

/// Such a model is no mistake, as an aspect or an including model can add the process.
const NO_PROCESS: &str = "no runable process";

/// The models in which the editor shows no error, each with Spin's words for what is wrong.
const LEFT_TO_SPIN: &[(&str, &str)] = &[
    // It has no process, and so may be a part of a model that has the channel.
    (
        "rtems/proto/chains-rqmts-spec-level/freechain/cpukit/1_pure/cpukit.pml",
        "msg parameters sent",
    ),
    // Some builds of Spin take `X`.
    ("spin/LTL/patterns.pml", "expected predicate, saw 'X'"),
];

/// The models whose first error is shown on another line than Spin's, with that line and the reason.
const ON_ANOTHER_LINE: &[(&str, u64, &str)] = &[
    (
        "perfbook/dyntick/dyntickRCU-irq-ssl.spin",
        183,
        "The stray `/` is in a macro, and Spin names the call of that.",
    ),
    (
        "promela-plugin/formatting/expression.pml",
        11,
        "The wrong `run` is on this line, and Spin names the end of its statement.",
    ),
    (
        "promela-plugin/formatting/never.pml",
        6,
        "The local is declared on this line, and Spin names the next.",
    ),
    (
        "urcu/urcu-controldataflow-alpha-ipi-compress/.input.spin",
        622,
        "This line of an inline starts with `||`, and Spin counts it as 613.",
    ),
    (
        "urcu/urcu-nosched-model/result-signal-over-reader/urcu.spin",
        412,
        "This inline is wrong too. Spin stops at a name on line 453, and counts that as 454.",
    ),
];

#[test]
fn an_editor_shows_errors_on_spins_line() {
    let place = Regex::new(r"([^/ (\n]+):(\d+)(?:, Error|:\d+: (?:fatal )?error|\) )").unwrap();
    let models = in_manifest();
    let tally = Tally::default();
    check_each(models.iter().filter(|model| !model.is_accepted), |model| {
        let spin =
            Folder::new().run("timeout", &["20", "spin", "-a", model.path.to_str().unwrap()]);
        let printed = spin.stderr + &spin.stdout;
        let errors = errors_in_editor(model);
        let agrees = place.captures(&printed).is_some_and(|spins| {
            errors.iter().any(|error| error.file == spins[1] && error.line.to_string() == spins[2])
        });
        let is_model = |path: &str| model.path == corpus().join(path);
        let (class, holds) = if let Some((_, rule)) =
            LEFT_TO_SPIN.iter().find(|(path, _)| is_model(path))
        {
            ("in LEFT_TO_SPIN", errors.is_empty() && printed.contains(rule))
        } else if let Some((_, line, _)) = ON_ANOTHER_LINE.iter().find(|(path, ..)| is_model(path))
        {
            let first = errors.iter().map(|error| error.line).min();
            ("in ON_ANOTHER_LINE", !agrees && first == Some(*line))
        } else if printed.lines().next().is_some_and(|line| line.ends_with(NO_PROCESS)) {
            ("without a process", errors.is_empty())
        } else {
            ("with an error on Spin's line", agrees)
        };
        tally.note(class);
        require(holds, || {
            let shown: Vec<_> = errors.iter().map(|error| (error.line, &error.message)).collect();
            format!("it counts as {class}, but the editor shows {shown:?}, and Spin says {printed}")
        })
    });
    tally.expect(&["with an error on Spin's line"]);
    assert_eq!(tally.count("in LEFT_TO_SPIN"), LEFT_TO_SPIN.len(), "a listed model is gone");
    assert_eq!(tally.count("in ON_ANOTHER_LINE"), ON_ANOTHER_LINE.len(), "a listed model is gone");
}

#[test]
fn models_can_be_typed_in() {
    let prefixes: usize =
        std::env::var("WEAVE_PREFIXES").map_or(60, |count| count.parse().unwrap());
    check_each(MODELS.iter(), |model| {
        let text = read_lines(&model.path);
        let mut editor = Editor::start(model.folder(), json!({ "model": model.name() }));
        editor.open("goal.asp", "optional before : guard() {# skip #}");
        // This panics if the server stops answering.
        editor.type_in(model.name(), &text, 1 + text.len() / prefixes);
        Ok(())
    });
}
