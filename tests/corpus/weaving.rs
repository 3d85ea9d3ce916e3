//! Reading, writing and weaving keep what Spin makes of a model.

use std::fs;

use serde_json::Value;

use crate::models::{Figures, MODELS, Model, check_accepted, check_each, output, read_lines};
use crate::support::harmless::Points;
use crate::support::spin::{Search, Verifier};
use crate::support::tally::Tally;
use crate::support::{Folder, folder_from, harmless, require};

/// Spin must accept the text, and count what it counts for the model, where that is known.
fn compare_with_spin(model: &Model, text: &[u8], tally: &Tally) -> Result<(), String> {
    let verifier = Verifier::generate(text)?;
    let Some(expected) = model.figures else {
        tally.note("accepted, with no figures to compare");
        return Ok(());
    };
    tally.note("searched");
    let outcome = verifier.search(Search::Safety, &[])?;
    let found = Figures { states: outcome.states, errors: outcome.errors };
    require(found == expected, || format!("{outcome:?}, expected {expected:?}"))
}

#[test]
fn models_go_through_with_no_aspect() {
    let tally = Tally::default();
    check_accepted(|model| compare_with_spin(model, &output(model.weave(&[], &[]))?, &tally));
    tally.expect(&["searched"]);
}

#[test]
fn models_go_through_xml_and_back() {
    let tally = Tally::default();
    check_accepted(|model| {
        let folder = Folder::new();
        folder.write("tree.xml", output(model.weave(&["xml"], &[]))?);
        compare_with_spin(model, &output(folder.weave(&["tree.xml"]))?, &tally)
    });
    tally.expect(&["searched"]);
}

#[test]
fn models_without_includes_or_conditionals_come_out_byte_for_byte() {
    let is_settled = |line: &str| {
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
        directive.is_some_and(|name| name.starts_with("if") || name.starts_with("include"))
    };
    let tally = Tally::default();
    check_accepted(|model| {
        let original = fs::read(&model.path).unwrap();
        if String::from_utf8_lossy(&original).lines().any(is_settled) {
            tally.note("with an include or a conditional");
            return Ok(());
        }
        tally.note("compared");
        let written = output(model.weave(&[], &["--no-line-markers"]))?;
        require(written == original, || "it changed".into())
    });
    tally.expect(&["compared"]);
}

#[test]
fn advice_weaves_after_every_assignment() {
    let folder = Folder::with("", "after : assign() {# skip #}");
    let aspect = folder.join("goal.asp").display().to_string();
    let tally = Tally::default();
    check_accepted(|model| {
        if !model.weave(&["xml"], &[]).ok().stdout.contains("<assign ") {
            tally.note("without an assignment");
            return Ok(());
        }
        tally.note("woven");
        Verifier::generate(output(model.weave(&[], &[&aspect]))?).map(drop)
    });
    tally.expect(&["woven"]);
}

fn first_word(text: &str) -> &str {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    text.split(|character| !is_in_name(character)).next().unwrap()
}

/// The rest of the line from a place that `weave list --json` gives.
fn text_at(model: &Model, place: &Value) -> String {
    let file = read_lines(&model.path.with_file_name(place["file"].as_str().unwrap()));
    let index = |name: &str| place[name].as_u64().unwrap() as usize - 1;
    file.lines().nth(index("line")).unwrap().chars().skip(index("column")).collect()
}

#[test]
fn each_listed_assignment_stands_where_the_list_says() {
    let tally = Tally::default();
    check_accepted(|model| {
        for found in model.weave(&["list"], &["-e", "assign()", "--json"]).ok().json_lines() {
            tally.note("assignments");
            let word = first_word(found["text"].as_str().unwrap());
            let there = text_at(model, &found);
            require(!word.is_empty() && first_word(&there) == word, || {
                format!("{found} points at `{there}`")
            })?;
            for call in found["expanded_at"].as_array().unwrap() {
                tally.note("calls");
                // Any name will do: a macro can be called through another, and an inline after `x =`.
                let there = text_at(model, call);
                require(!first_word(&there).is_empty(), || format!("{call} points at `{there}`"))?;
            }
        }
        Ok(())
    });
    tally.expect(&["assignments", "calls"]);
}

#[test]
fn models_that_spin_rejects_are_woven_or_refused() {
    check_each(MODELS.iter().filter(|model| !model.is_accepted), |model| {
        let run = model.weave(&[], &[]);
        require(matches!(run.status, Some(0 | 2)), || run.stderr)
    });
}

/// The verdict of a safety search that may take only a moment.
fn quick_verdict(verifier: Verifier) -> Result<String, String> {
    Ok(Verifier { patience: 2, ..verifier }.search(Search::Safety, &[])?.verdict)
}

/// Whether the model fails without advice, if that can be told soon. Which error comes first is chance,
/// so only this is compared.
fn has_error_unwoven(model: &Model, tally: &Tally) -> Result<Option<bool>, String> {
    const MOST_STATES: u64 = 100_000;
    let is_small = match model.figures {
        Some(figures) => figures.states <= MOST_STATES,
        None => model.path.starts_with(folder_from("SPIN_EXAMPLES")),
    };
    if !is_small {
        tally.note("models not known to be small");
        return Ok(None);
    }
    match quick_verdict(Verifier::generate(output(model.weave(&[], &[]))?)?).as_deref() {
        Ok("incomplete") => tally.note("models with a long search"),
        Ok("refused") => tally.note("models that pan refuses"),
        Ok(verdict) => return Ok(Some(verdict != "pass")),
        Err(_) if model.has_embedded_c() => tally.note("models whose C needs other files"),
        Err(printed) => return Err(printed.clone()),
    }
    Ok(None)
}

#[test]
fn advice_that_does_nothing_changes_no_verdict() {
    check_harmless(Points::Statements);
}

#[test]
fn advice_on_macro_calls_that_does_nothing_changes_no_verdict() {
    check_harmless(Points::MacroCalls);
}

fn check_harmless(advised: Points) {
    let tally = Tally::default();
    check_accepted(|model| {
        let lacks_calls = || model.weave(&["list"], &["-e", "macro()"]).stdout.is_empty();
        if advised == Points::MacroCalls && lacks_calls() {
            tally.note("models without such a call");
            return Ok(());
        }
        let expected = has_error_unwoven(model, &tally)?;
        for kind in harmless::KINDS {
            let blame = |complaint: String| format!("{kind}: {complaint}");
            let woven = harmless::weave(&model.path, kind, advised)?;
            tally.add("placements", woven.points);
            tally.add("placements refused", woven.refused);
            let text = woven.text.ok_or_else(|| blame("it passes a limit of Spin's".into()))?;
            let verifier = Verifier::generate(text).map_err(blame)?;
            let Some(expected) = expected else { continue };
            match quick_verdict(verifier).map_err(blame)?.as_str() {
                "incomplete" => tally.note("woven models with a long search"),
                "refused" => return Err(blame("pan refuses the woven model".into())),
                verdict if (verdict != "pass") == expected => tally.note("equal verdicts"),
                _ if woven.is_noticed && matches!(kind, "before" | "after") => {
                    tally.note("verdicts that changed after a warning");
                }
                verdict => return Err(blame(format!("the verdict became `{verdict}`"))),
            }
        }
        Ok(())
    });
    tally.expect(&["placements", "equal verdicts"]);
}
