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

/// A model of about `lines` lines, in which hardly two statements have the same form.
pub fn varied(lines: usize, processes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("chan link = [2] of { int, int };\nint shared, table[8];\n");
    for process in 0..processes {
        writeln!(text, "active proctype P{process}() {{\n  int x, y;").unwrap();
        let mut written = 0;
        while written < lines / processes {
            let [first, second] = [2, 2].map(|depth| expression(&mut random, depth));
            let target = ["x", "y", "shared", "table[x & 7]"][random.usize(..4)];
            let statement = match random.u8(..10) {
                0 => format!("if\n  :: {first} -> {target} = {second}\n  :: else -> y++\n  fi"),
                1 => format!("link!{first}, {second}"),
                2 => format!("link?{target}, _"),
                3 => format!("assert({first} || {second})"),
                4 => format!("printf(\"%d\\n\", {first})"),
                5 => format!("atomic {{ {first} -> {target} = {second} }}"),
                _ => format!("{target} = {first} + {second}"),
            };
            written += statement.lines().count();
            writeln!(text, "  {statement};").unwrap();
        }
        text += "}\n";
    }
    text
}

fn expression(random: &mut fastrand::Rng, depth: usize) -> String {
    const OPERATORS: [&str; 12] = ["+", "-", "*", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"];
    if depth == 0 || random.u8(..4) == 0 {
        return ["x", "y", "shared", "table[y & 7]", "x", "3"][random.usize(..6)].into();
    }
    let [left, right] = [(); 2].map(|()| expression(random, depth - 1));
    format!("({left} {} {right})", OPERATORS[random.usize(..OPERATORS.len())])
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
