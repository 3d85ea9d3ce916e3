//! What a model has, as far as that decides whether a flag of pan's is sound for it. It is read from
//! the folder in which Spin has translated the model. In doubt, the model has it.

use std::fs;
use std::path::Path;

use super::MODEL_FILE;
use crate::promela::Kind;
use crate::semantics::{Model, has_preemption, is_interruptible};
use crate::trace::Listing;

pub struct Translation<'a> {
    pub folder: &'a Path,
}

impl Translation<'_> {
    fn has_line(&self, file: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        fs::read(self.folder.join(file))
            .map_or(true, |source| String::from_utf8_lossy(&source).lines().any(is_wanted))
    }

    /// Whether pan's source has a conditional on this macro, which tells it from one of embedded C.
    pub fn has_switch(&self, name: &str) -> bool {
        let asks = |line: &str| {
            let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
            (directive.starts_with("if") || directive.starts_with("elif"))
                && directive
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == name)
        };
        ["pan.c", "pan.h", "pan.m", "pan.b", "pan.t", "pan.p"]
            .iter()
            .any(|file| self.has_line(file, asks))
    }

    pub fn has_rendezvous(&self) -> bool {
        self.has_line("pan.h", |line| {
            line.strip_prefix("#define SYNC\t").is_some_and(|count| count != "0")
        })
    }

    /// Whether it has `xr` or `xs`.
    pub fn has_channel_claims(&self) -> bool {
        self.has_line("pan.c", |line| line.starts_with("\t\tsetq_claim("))
    }

    /// Whether a process can stand inside an `atomic` while the others move.
    pub fn has_interruptible_atomic(&self) -> bool {
        let Ok(listing) = fs::read(self.folder.join(MODEL_FILE)) else { return true };
        let Ok(Model { code, .. }) = Listing::read_model(&listing) else { return true };
        let can_preempt = has_preemption(&code);
        let mut atomics = code.root().subtree_of(&[Kind::Atomic]);
        atomics.any(|atomic| can_preempt || is_interruptible(atomic))
    }
}
