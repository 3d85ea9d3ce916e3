//! The forms in which verdicts and counterexamples are shown.

mod chart;
mod json;
mod junit;
mod text;

pub use chart::chart;
pub use json::json_lines;
pub use junit::{is_junit, junit};
pub use text::{counterexample, factors, reproduction, summary};

/// Text as it can stand in XML, also in an attribute.
fn markup(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    crate::tree::escape(
        &mut out,
        &text.replace(|c| !matches!(c, '\t' | '\n' | ' '..'\u{fffe}' | '\u{10000}'..), "?"),
        true,
    );
    out
}
