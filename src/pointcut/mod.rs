//! Pointcuts are compiled to XPath, and that XPath selects the join points.

mod compile;
mod document;
mod evaluate;
mod explain;
mod functions;
mod pattern;
mod subject;

pub use compile::{Query, compile};
pub use evaluate::{Selection, select};
pub use explain::explain_empty;
pub use functions::ChangedChannels;
