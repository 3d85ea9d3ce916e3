//! What the aspects change in a model, as a unified diff.

use similar::{Algorithm, TextDiff};

use crate::weaving::Variant;

pub fn diff(name: &str, variant: Option<Variant>, plain: &[u8], woven: &[u8]) -> String {
    let woven_name = match variant {
        Some(variant) => format!("{name} (variant {variant})"),
        None => format!("{name} (woven)"),
    };
    let plain = String::from_utf8_lossy(plain);
    let woven = String::from_utf8_lossy(woven);
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&*plain, &*woven);
    diff.unified_diff().header(name, &woven_name).to_string()
}
