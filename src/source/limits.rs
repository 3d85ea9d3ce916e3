//! The limits of size and nesting. `docs/command-line.md` lists them for users.

use super::{Diagnostic, Span};

const MIB: usize = 1 << 20;
/// A model with its includes, and separately the text that its macros and inlines expand to.
pub const SOURCE_BYTES: usize = 64 * MIB;
/// A tree is some twenty times the size of its model.
pub const XML_BYTES: usize = 512 * MIB;
/// The tokens that are written in a model, also once it is woven. A weave then stays within 2 GB.
pub const TOKENS: usize = 4_000_000;
/// The tokens that `around` advice writes again, where it has a statement more than once.
pub const REPEATED_TOKENS: usize = 2_000_000;
/// Tokens that expansion may handle. This stops a macro that doubles without writing anything.
pub const EXPANSION_TOKENS: usize = 8_000_000;
pub const NESTING: usize = 500;
pub const INCLUDE_DEPTH: usize = 200;
pub const INCLUDES: usize = 100_000;
pub const IMPORTS: usize = 10_000;
/// The parts of one pointcut or one piece of code, with its names and parameters written out.
pub const PARTS: usize = 100_000;
/// All texts of one run, with each copy of advice that `$` variables make.
pub const ALL_BYTES: usize = 2048 * MIB;

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this passes the limit of {NESTING} levels of nesting")).at(span)
}

pub fn too_large(limit: usize, span: Span) -> Diagnostic {
    Diagnostic::error(format!("the input passes the limit of {} MiB", limit / MIB)).at(span)
}

pub fn too_many_tokens(span: Span) -> Diagnostic {
    let millions = TOKENS / 1_000_000;
    Diagnostic::error(format!("the input passes the limit of {millions} million tokens")).at(span)
}

pub fn too_many_parts(span: Span) -> Diagnostic {
    Diagnostic::error(format!("written out, this passes the limit of {PARTS} parts")).at(span)
}

/// What expansion has used so far.
#[derive(Default)]
pub struct Budget {
    tokens: usize,
    bytes: usize,
}

impl Budget {
    /// The error is the limit that was passed, in words.
    pub fn spend(&mut self, tokens: usize, bytes: usize) -> Result<(), String> {
        self.tokens += tokens;
        self.bytes += bytes;
        if self.bytes > SOURCE_BYTES {
            Err(format!("{} MiB", SOURCE_BYTES / MIB))
        } else if self.tokens > EXPANSION_TOKENS {
            Err(format!("{} million tokens", EXPANSION_TOKENS / 1_000_000))
        } else {
            Ok(())
        }
    }
}
