//! Lines text up in columns, for a terminal.

use crate::source::width;

/// A wider cell does not widen its column.
const WIDEST_COLUMN: usize = 80;

/// Gives one line for each row. A column without any text is left out.
pub(super) fn table(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (widest, cell) in widths.iter_mut().zip(row) {
            *widest = width::of(cell).min(WIDEST_COLUMN).max(*widest);
        }
    }
    rows.iter().map(|row| line(row, &widths)).collect()
}

/// The headings of the columns that have any text, and nothing for the others.
pub(super) fn used_headings(headings: &[&str], rows: &[Vec<String>]) -> Vec<String> {
    let heading = |(column, name): (usize, &&str)| {
        let is_used = rows.iter().any(|row| !row[column].is_empty());
        if is_used { (*name).to_owned() } else { String::new() }
    };
    headings.iter().enumerate().map(heading).collect()
}

fn line(row: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, &width) in row.iter().zip(widths) {
        if width > 0 {
            line += &width::padded(cell, width);
            line += "  ";
        }
    }
    line.trim_end().replace(char::is_control, " ") + "\n"
}

/// Breaks text at its blanks into lines of at most `columns`. A longer word has a line of its own.
pub(super) fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width::of(line) + 1 + width::of(word) <= columns => {
                line.extend([" ", word])
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
