//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::fmt::Write;

/// A model of about `lines` lines, of which `marked` in every 100 assign to `marked`.
pub fn generated(lines: usize, processes: usize, marked: usize) -> String {
    let mut text =
        String::from("#define LIMIT 7\nchan link = [2] of { byte };\nbyte shared, marked;\n");
    for process in 0..processes {
        writeln!(text, "active proctype P{process}() {{\n  byte x, y;").unwrap();
        for block in 0..lines / processes / 10 {
            let target = if block % 10 < marked { "marked" } else { "shared" };
            writeln!(
                text,
                "  x = (x + {block}) % LIMIT;\n  if\n  :: x > y -> y = x - 1\n  :: else -> y++\n  fi;\n  link!x;\n  \
                 link?y;\n  {target} = y; /* block {block} */\n  assert(y < LIMIT || x == 0);\n  printf(\"%d\\n\", x);"
            )
            .unwrap();
        }
        text += "}\n";
    }
    text
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of a ratio that was taken in each turn, and its range.
pub fn spread(ratios: impl Iterator<Item = f64>) -> String {
    let mut ratios = Vec::from_iter(ratios);
    ratios.sort_by(f64::total_cmp);
    let (least, most) = (ratios[0], ratios[ratios.len() - 1]);
    format!("{:.2} ({least:.2} to {most:.2})", median(ratios))
}
