//! Pointcuts are compiled to XPath, and that XPath selects the join points.

mod alternatives;
mod clues;
mod compile;
mod conditions;
mod document;
mod evaluate;
mod explain;
mod filter;
mod functions;
mod pattern;
mod query;
mod subject;
#[cfg(test)]
mod tests;

pub use compile::compile;
pub use conditions::AdviceEffects;
pub use evaluate::{Selection, select};
pub use explain::explain_empty;
pub use functions::{ChangedChannels, Changes};
pub use query::Query;
