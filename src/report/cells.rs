//! The cells of a suite, as `weave check --list` shows them.

use serde_json::json;

use super::table::{table, used_headings};
use crate::source::counted;
use crate::suite::Cell;

const HEADINGS: [&str; 7] = ["check", "model", "goal", "with", "search", "expect", "because"];

fn searches(cell: &Cell) -> Vec<&str> {
    cell.layer.searches.iter().flatten().map(|item| item.text.as_str()).collect()
}

fn expectation(cell: &Cell) -> Option<&str> {
    cell.layer.expect.as_ref().map(|item| item.text.as_str())
}

pub fn cell_table(cells: &[Cell]) -> String {
    let mut rows = Vec::new();
    for cell in cells {
        let title = cell.title();
        let expected = if cell.is_skipped() { Some("skipped") } else { expectation(cell) };
        rows.push(vec![
            cell.check.clone(),
            title.model.clone(),
            title.goal.clone().unwrap_or_default(),
            title.values().join(" "),
            searches(cell).join(", "),
            expected.unwrap_or_default().to_owned(),
            cell.layer.because.clone().unwrap_or_default(),
        ]);
    }
    rows.insert(0, used_headings(&HEADINGS, &rows));
    let mut text = table(&rows).concat() + "\n" + &counted(cells.len(), "cell");
    let skipped = cells.iter().filter(|cell| cell.is_skipped()).count();
    if skipped > 0 {
        text += &format!(", {skipped} skipped");
    }
    text + "\n"
}

pub fn cell_json_lines(cells: &[Cell]) -> String {
    let mut text = String::new();
    for cell in cells {
        let title = cell.title();
        let object = json!({
            "check": cell.check,
            "tags": cell.tags,
            "model": title.model,
            "goal": title.goal,
            "factors": title.factors(),
            "search": searches(cell),
            "expect": expectation(cell),
            "because": cell.layer.because,
            "skipped": cell.is_skipped(),
        });
        text += &format!("{object}\n");
    }
    text
}
