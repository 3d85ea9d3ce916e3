//! The description language: from its text to a checked [`Description`].

mod cursor;
pub mod description;
mod expression;
pub mod names;
mod parse;
mod resolve;
mod syntax;
pub mod tokens;
mod types;

use crate::source::{Diagnostics, Sources, Span, limits};
use description::Description;
use names::Names;

pub const DESCRIPTION_BYTES: usize = 1 << 20;

/// With errors, the result has gaps. It then serves an editor, but cannot be evaluated.
pub fn read(sources: &Sources, text: Span, diagnostics: &mut Diagnostics) -> (Description, Names) {
    let is_small = text.range().len() <= DESCRIPTION_BYTES;
    let size = if is_small {
        Ok(())
    } else {
        Err(limits::too_large(DESCRIPTION_BYTES, Span::new(text.start, text.start)))
    };
    if diagnostics.keep(size.and_then(|()| sources.check_is_text(text))).is_none() {
        return Default::default();
    }
    let errors = diagnostics.error_count();
    let file = parse::parse(sources, text, diagnostics);
    // What a syntax error has cost would be reported as unknown.
    let is_whole = diagnostics.error_count() == errors;
    let unheard = &mut Diagnostics::default();
    resolve::resolve(&file, if is_whole { diagnostics } else { unheard })
}
