//! Test cases from the state graph, with the verified model as their oracle.
//!
//! Advice prints each call with its arguments, and the observed values after it. A spanning tree of the
//! graph then gives a case for each leaf: each edge that is not in the tree, and each state that has none.

mod folder;
mod generate;
mod probe;
mod programs;
mod tree;

pub use folder::write_programs;
pub use generate::Request;
use probe::Probe;
pub use programs::C_TEMPLATE;
pub use tree::{Order, TestSuite};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Serialize)]
pub struct Call {
    pub call: String,
    /// Numbers, and the names of what has no one value, such as an array.
    pub arguments: Vec<Value>,
    pub caller: i64,
    /// Empty if the case ends before the call does.
    pub expected: IndexMap<String, i64>,
}
