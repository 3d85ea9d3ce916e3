//! Where each process is, for a terminal.

use crate::graph::Position;
use crate::report::table::table;

pub(in crate::report) fn process_rows(positions: &[Position]) -> String {
    let mut rows = Vec::new();
    for Position { pid, process, at } in positions {
        let mut row = vec![format!("  {process}[{pid}]")];
        if let Some(at) = at {
            row.extend([format!("{}:{}", at.file, at.line), at.source.clone()]);
        }
        rows.push(row);
    }
    table(&rows).concat()
}
