//! The forms of `weave replay` that look into a failure: some of its steps, one state, and its page.

use serde::Serialize;
use serde_json::json;

use super::failure::heading;
use super::graph::places::process_rows;
use super::page::page;
use super::page::viewer::{self, Library, SourceOf, ViewedRun};
use super::steps;
use crate::inspect::{Changes, Selection, State};
use crate::results::Kept;

pub fn selected_steps(kept: &Kept, selection: &Selection) -> String {
    heading(kept) + &steps::selected(&kept.counterexample, selection)
}

pub fn selected_steps_json(kept: &Kept, selection: &Selection) -> String {
    let trace = &kept.counterexample;
    let mut steps = Vec::new();
    for chosen in &selection.steps {
        let mut step = json!(trace.steps[chosen.number - 1 - trace.omitted]);
        step["number"] = chosen.number.into();
        step["watched"] = json!(chosen.watched);
        steps.push(step.to_string());
    }
    // The steps are made text one by one, as a tree of them all would take many times the memory.
    format!("{{\"watched\":{},\"steps\":[{}]}}\n", json!(selection.watched), steps.join(","))
}

pub fn state(kept: &Kept, state: &State) -> String {
    let trace = &kept.counterexample;
    let mut text = heading(kept);
    text += &match state.step.checked_sub(1 + trace.omitted).map(|index| &trace.steps[index]) {
        Some(step) => {
            format!("after step {}, {}: {}\n", state.step, step.process_name(), step.statement.text)
        }
        None => "at the start\n".into(),
    };
    text += &process_rows(&state.processes);
    text.extend(state.values.iter().map(|(name, value)| format!("  {name} = {value}\n")));
    text
}

#[derive(Serialize)]
struct Data<'a> {
    title: String,
    headline: String,
    warnings: Vec<&'a str>,
    library: Library<'a>,
    run: ViewedRun,
}

/// With `changes`, the page has the whole state after each step. `warnings` tell what it lacks.
pub fn failure_page(
    kept: &Kept,
    changes: Option<&[Changes]>,
    warnings: &[String],
    source_of: SourceOf<'_>,
) -> String {
    let title = format!("{}, {}", kept.title, kept.search);
    let trace = &kept.counterexample;
    let mut library = Library::new(source_of);
    let run = library.run(trace, &|step| Some(step), kept.search.word(), changes);
    let warnings = warnings.iter().chain(&kept.notes).map(String::as_str).collect();
    let data = Data { title: title.clone(), headline: kept.headline(), warnings, library, run };
    page(&title, &data, &[viewer::SCRIPTS, include_str!("page/failure/main.js")])
}
