//! Which of the model's own statements some run executes.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Woven;
use crate::spin::Execution;
use crate::trace::{Author, Statement};

/// One statement as it is written. The calls of an inline and the copies of the weaver count as one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Covered {
    #[serde(flatten)]
    pub statement: Statement,
    pub column: u32,
    /// The statements of one macro call differ in their line and column in the macro.
    pub spelled_at: (u32, u32),
    pub has_run: bool,
}

impl Covered {
    /// It is the same in each woven model that has the statement.
    pub fn key(&self) -> (&str, u32, u32, (u32, u32)) {
        (&self.statement.file, self.statement.line, self.column, self.spelled_at)
    }
}

/// Each comes with its line in the listing.
pub(super) fn own_statements(woven: Woven<'_>) -> Vec<(u32, Covered)> {
    let mut statements = Vec::new();
    for (number, line, node) in
        woven.statements().filter(|(_, line, _)| line.author == Author::Model)
    {
        let spelled = node.position();
        let covered = Covered {
            statement: line.statement.clone(),
            column: woven.sources().position(node.site()).column,
            spelled_at: (spelled.line, spelled.column),
            has_run: false,
        };
        statements.push((number, covered));
    }
    statements
}

pub(super) fn of(statements: &[(u32, Covered)], execution: &Execution) -> Vec<Covered> {
    let mut joined = IndexMap::new();
    for (number, covered) in statements {
        joined.entry(covered.key()).or_insert_with(|| covered.clone()).has_run |=
            !execution.is_idle(&[*number]);
    }
    joined.into_values().collect()
}
