//! Aspect files: their syntax, and what their pointcuts mean.

mod parse;
mod pointcut;
mod syntax;

pub use parse::looks_like_one;
pub use pointcut::{Construct, Pattern, Pointcut, Selector};
pub use syntax::Timing;

use crate::source::{Diagnostic, Diagnostics, Sources, Span, limits};

#[derive(Clone, Debug)]
pub struct Advice {
    pub timing: Timing,
    pub is_atomic: bool,
    /// From its first word to the end of its pointcut.
    pub head: Span,
    pub pointcut: Pointcut,
    /// What stands between `{#` and `#}`.
    pub code: Span,
}

/// All that the aspect files of one run ask for, in order.
#[derive(Default)]
pub struct Aspects {
    pub advice: Vec<Advice>,
}

fn check_is_readable(sources: &Sources, text: Span) -> Result<(), Diagnostic> {
    if text.range().len() > limits::SOURCE_BYTES {
        return Err(limits::too_large(limits::SOURCE_BYTES, Span::new(text.start, text.start)));
    }
    sources.check_is_text(text)
}

impl Aspects {
    /// Adds what is sound in an aspect file, and reports the rest.
    pub fn add(&mut self, sources: &Sources, text: Span, diagnostics: &mut Diagnostics) {
        if diagnostics.keep(check_is_readable(sources, text)).is_none() {
            return;
        }
        let errors = diagnostics.error_count();
        let items = parse::items(sources, text, diagnostics);
        if items.is_empty() && diagnostics.error_count() == errors {
            let start = Span::new(text.start, text.start);
            diagnostics.push(
                Diagnostic::error("this aspect is empty, so it would check nothing").at(start),
            );
        }
        for syntax::Item { timing, is_atomic, head, pointcut, code } in items {
            if let Some(pointcut) = pointcut::resolve(&pointcut, diagnostics) {
                self.advice.push(Advice { timing, is_atomic, head, pointcut, code });
            }
        }
    }
}

/// Reads a pointcut that stands by itself.
pub fn read_pointcut(
    sources: &Sources,
    text: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Pointcut> {
    pointcut::resolve(&diagnostics.keep(parse::lone_pointcut(sources, text))?, diagnostics)
}
