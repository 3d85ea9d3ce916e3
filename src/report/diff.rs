//! What the aspects change in a model, as a unified diff.

use similar::{Algorithm, TextDiff};

use crate::semantics::Model;
use crate::trace::{Listing, StatementLines};
use crate::weaving::{Variant, Woven};

/// A diff without a longer line than this stays one that `patch` takes.
const LONGEST_LINE: usize = 120;

/// `plain` is the text of `model` with no aspect.
pub fn diff(model: &Model, variant: Option<Variant>, plain: &[u8], woven: &Woven) -> String {
    let name = model.code.store.sources.file(model.code.source).name.clone();
    let woven_name = match variant {
        Some(variant) => format!("{name} (variant {variant})"),
        None => format!("{name} (woven)"),
    };
    let before = String::from_utf8_lossy(plain);
    let after = String::from_utf8_lossy(&woven.text);
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&*before, &*after);
    let of_text = diff.unified_diff().header(&name, &woven_name).to_string();
    let has_long_line =
        of_text.lines().any(|line| line.starts_with('+') && line.len() > LONGEST_LINE);
    if woven.opens_macro
        && has_long_line
        && let Ok(unwoven) = Listing::read_model(plain)
        && let Ok(code) = woven.parse(model)
    {
        return StatementLines::of(&unwoven.code).shorter_diff(&code, &[name, woven_name], of_text);
    }
    of_text
}
