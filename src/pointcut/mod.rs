//! Pointcuts are compiled to XPath, and that XPath selects the join points.

mod alternatives;
mod compile;
mod conditions;
mod document;
mod evaluate;
mod explain;
mod functions;
mod pattern;
mod subject;
#[cfg(test)]
mod tests;

pub use compile::{Query, compile};
pub use conditions::AdviceEffects;
pub use evaluate::{Selection, select};
pub use explain::explain_empty;
pub use functions::{ChangedChannels, Changes};
