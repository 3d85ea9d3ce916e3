//! The forms in which verdicts and counterexamples are shown.

mod cause;
mod cells;
mod chart;
mod coverage;
mod depfile;
mod diff;
mod extent;
mod failure;
pub mod graph;
mod json;
mod junit;
mod marks;
mod matches;
mod page;
pub mod replay;
mod steps;
pub mod stepwise;
mod summary;
mod survey;
mod table;
mod variants;

use crate::source::counted;
pub use cells::{cell_json_lines, cell_table};
pub use chart::chart;
pub use coverage::{lcov, unreached_statements};
pub use depfile::{make_depfile, ninja_depfile};
pub use diff::diff;
pub use extent::progress;
pub use failure::kept_failure;
pub use json::json_lines;
pub use junit::{is_junit, junit};
pub use marks::{Tone, marks, outcome};
pub use matches::MatchList;
pub use summary::{DROPPED_ISOMORPHIC, summary};

/// Replaces the characters that XML cannot hold, even when they are escaped, by `?`.
fn xml_characters(text: &str) -> String {
    text.replace(|c| !matches!(c, '\t' | '\n' | ' '..'\u{fffe}' | '\u{10000}'..), "?")
}

/// Escapes text for SVG or HTML.
fn markup(text: &str) -> String {
    quick_xml::escape::escape(xml_characters(text)).into_owned()
}

/// Text as a quoted string of DOT, in which Graphviz also reads entities and escapes.
fn dot_string(text: &str) -> String {
    let lines = text.split('\n').map(|line| {
        line.replace(char::is_control, " ")
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    });
    format!("\"{}\"", Vec::from_iter(lines).join("\\n"))
}
