//! The description language: from its text to a checked [`Description`].

mod cursor;
mod defs;
pub mod description;
mod expression;
mod lists;
pub mod names;
mod parse;
mod resolve;
mod syntax;
pub mod tokens;
mod types;

use crate::source::{Diagnostics, Sources, Span, limits};
use description::{Description, Given};
use names::Names;

pub const DESCRIPTION_BYTES: usize = 1 << 20;

/// What a description is read with.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub given: &'a [Given],
    /// This is the text of an expression about its graphs.
    pub query: Option<Span>,
}

/// With errors, the result has gaps. It then serves an editor, but cannot be evaluated.
pub fn read(
    sources: &Sources,
    text: Span,
    context: Context<'_>,
    diagnostics: &mut Diagnostics,
) -> (Description, Names) {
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
    let mut file = parse::parse(sources, text, diagnostics);
    let query =
        context.query.map(|query| cursor::Cursor::new(sources, query).whole_expr("an operator"));
    file.query = query.and_then(|query| diagnostics.keep(query));
    // What a syntax error has cost would be reported as unknown.
    let is_whole = diagnostics.error_count() == errors;
    let unheard = &mut Diagnostics::default();
    resolve::resolve(&file, context.given, if is_whole { diagnostics } else { unheard })
}
