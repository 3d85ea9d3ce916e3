//! Test cases from the state graph, with the verified model as their oracle.
//!
//! Advice prints each call with its arguments, and the observed values after it. A spanning tree of the
//! graph then gives a case for each leaf: each edge that is not in the tree, and each state that has none.

mod arguments;
mod described;
mod folder;
mod generate;
mod language;
mod observed;
mod probe;
mod programs;
mod suite;
mod tree;

pub use folder::{Template, write_programs};
pub use generate::Request;
use probe::Probe;
pub use suite::TestSuite;
pub use tree::Order;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use crate::semantics::{Model, Mtype};

#[derive(Clone, Serialize)]
pub struct Call {
    pub call: String,
    /// Numbers, the names of `mtype` values, and the names of what has no one value, such as an array.
    pub arguments: Vec<Value>,
    pub caller: i64,
    /// Empty if the case ends before the call does.
    pub expected: IndexMap<String, Value>,
    /// This is the pid of its process, if something that is observed depends on that.
    #[serde(skip)]
    pub pid: i64,
}

/// The names of the values of an `mtype`, from 1 on. A plain number has none.
type ValueNames = Vec<String>;

fn value_names(model: &Model, mtype: Option<Mtype>) -> ValueNames {
    let names = (1..).map(|value| model.value_text(mtype, value));
    names.take_while(|name| name.parse::<i32>().is_err()).collect()
}

fn named(names: &[String], value: i64) -> Value {
    names.get((value as usize).wrapping_sub(1)).map_or(value.into(), |name| name.as_str().into())
}
