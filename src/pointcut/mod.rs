//! Pointcuts are compiled to XPath, and that XPath selects the join points.

mod compile;
mod evaluate;
mod pattern;
mod subject;

pub use compile::{Query, compile};
pub use evaluate::{Selection, select};
