//! What the benchmarks share.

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
