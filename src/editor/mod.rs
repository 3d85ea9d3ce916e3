//! What an editor asks about models, aspects and descriptions, answered in spans. `lsp` speaks the protocol.

mod analysis;
mod checkable;
mod completion;
mod description;
mod highlight;
mod marks;
mod mentions;
mod mistakes;
mod navigation;
mod outline;
mod unparsed;

pub use analysis::{Analysis, Settings};
pub use checkable::Checkable;
pub use completion::{Completion, complete};
pub use highlight::{TOKEN_TYPES, highlight};
pub use marks::Mark;
pub use mentions::Mentions;
pub use outline::{OutlineItem, outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Promela,
    Aspect,
    Description,
    Suite,
}

/// What a name in a list stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Variable,
    Field,
    Label,
    Constant,
    Type,
    Process,
    Function,
    Module,
    Advice,
    Keyword,
}
