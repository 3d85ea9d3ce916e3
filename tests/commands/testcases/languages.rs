//! The built-in templates, whose programs are compiled and run.

use crate::support::{Folder, Run, check_all, require};

const QUEUE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/environments/queue");
const BUGS: [&str; 5] = ["lifo", "overfull", "silent-drop", "stale-message", "full-flush"];

/// Each has its template, its port, the command that builds the programs in `out`, and the one that runs them.
const LANGUAGES: [[&str; 4]; 3] = [
    [
        "c",
        "port.h",
        "for t in test-*.c; do gcc -Wall -Werror $t -o $t.exe || exit; done",
        "for t in *.exe; do ./$t || exit; done",
    ],
    ["pytest", "port.py", "true", "pytest -q -x -p no:cacheprovider"],
    [
        "rust",
        "port.rs",
        "for t in test-*.rs; do rustc --edition 2024 -D warnings --test $t -o $t.exe || exit; done",
        "for t in *.exe; do ./$t || exit; done",
    ],
];

fn in_out(folder: &Folder, script: &str) -> Run {
    folder.run("sh", &["-c", &format!("cd out; {script}")])
}

#[test]
fn the_suites_of_the_queue_pass_on_each_port_and_fail_on_each_of_its_bugs() {
    check_all(&LANGUAGES, |[template, port, build, run]| {
        let folder = Folder::new();
        let flags = [
            "--mtype-names",
            "--distinct",
            "--template",
            template,
            "--per-file",
            "1000",
            "-o",
            "out",
        ];
        let made =
            folder.weave(&[&["tests", &format!("{QUEUE}/queue.env")], &flags[..]].concat()).ok();
        assert_eq!(made.stderr, "");
        std::fs::copy(format!("{QUEUE}/{port}"), folder.join("out").join(port)).unwrap();
        in_out(&folder, build).ok();
        in_out(&folder, run).ok();
        for bug in BUGS {
            let failed = in_out(&folder, &format!("export BUG={bug}; {run}"));
            let is_caught = failed.status != Some(0) && failed.stdout.contains("step ");
            require(is_caught, || {
                format!("{template} misses {bug}: {}{}", failed.stdout, failed.stderr)
            })?;
        }
        Ok(())
    });
}

fn random_expression(random: &mut fastrand::Rng, depth: u8) -> String {
    const LEAVES: [&str; 16] = [
        "x",
        "-y",
        "a[1]",
        "a[x > 0]",
        "s.in",
        "type",
        "true",
        "'a'",
        "TWICE(x)",
        "_pid",
        "(mode == on)",
        "len(c)",
        "c?[1]",
        "-7",
        "0",
        "_nr_pr",
    ];
    if depth == 0 {
        return format!("({})", random.choice(LEAVES).unwrap());
    }
    let [first, second, third] = [(); 3].map(|()| random_expression(random, depth - 1));
    let operators = ["+", "-", "*", "&", "|", "^", "&&", "||", "==", "!=", "<", ">="];
    let [left, right] = [(); 2].map(|()| random.choice(operators).unwrap());
    match random.u8(..8) {
        0 => format!("({first} -> {second} : {third})"),
        1 => format!("({}({first}))", random.choice(["!", "~", "-"]).unwrap()),
        2 => format!("({first} {} -4)", random.choice(["/", "%"]).unwrap()),
        3 => format!("(({first} & 15) << 2 >> 1)"),
        _ => format!("({first} {left} {second} {right} {third})"),
    }
}

#[test]
fn any_observed_expression_compiles_and_has_the_value_that_spin_gives_it() {
    let model = "#define TWICE(v) (2 * (v))
        mtype = { on, off }; typedef S { short in }; S s; short x, y, a[2]; bool type; mtype mode; chan c = [1] of { bit };
        inline move(to) { x = to; y = 3; a[1] = 9; s.in = -2; type = true; mode = on; c!1 }
        active proctype Idle() { end: false }
        init { move(5) }";
    let ports = [
        "enum { on, off }; static struct { int in; } s; static int x, y, a[2], type, mode, c;
         #define len(channel) (channel)
         static int observe(const char *text) { return text[0] == 'c' ? 1 : 2; }
         static void reset(void) { mode = off; }
         static void move(int to) { x = to; y = 3; a[1] = 9; s.in = -2; type = 1; mode = on; c = 1; }",
        "import types\non, off = 'on', 'off'\ny, a, type, mode, c = 3, [0, 9], True, on, [1]\ns = types.SimpleNamespace(in_=-2)\n\
         def observe(text): return 1 if text[0] == 'c' else 2\ndef reset(): pass\ndef move(to):\n global x\n x = to\n",
        "pub const on: u8 = 0; pub struct S { pub in_: i16 }
         pub struct Port { pub x: i16, pub y: i16, pub a: [i16; 2], pub s: S, pub type_: bool, pub mode: u8, pub c: Vec<u8> }
         impl Port {
             pub fn new() -> Self { Self { x: 0, y: 3, a: [0, 9], s: S { in_: -2 }, type_: true, mode: on, c: vec![1] } }
             pub fn observe(&self, text: &str) -> i32 { if text.starts_with('c') { 1 } else { 2 } }
             pub fn move_(&mut self, to: i16) { self.x = to }
         }",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut observed =
        Vec::from_iter((0..150).map(|index| random_expression(&mut random, index % 3)));
    observed.push("x << 31".into());
    check_all(
        &Vec::from_iter(LANGUAGES.iter().zip(ports)),
        |([template, name, build, run], port)| {
            let folder = Folder::with(model, "");
            let mut words =
                vec!["tests", "model.pml", "--template", template, "-o", "out", "--observe"];
            words.extend(observed.iter().map(String::as_str));
            folder.weave(&words).ok();
            folder.write(&format!("out/{name}"), port);
            // These expressions give a compiler much to warn of.
            let result = in_out(
                &folder,
                &format!("{} && {run}", build.replace("-Werror", "-w").replace("-D warnings", "")),
            );
            require(result.status == Some(0), || {
                format!("{template}: {:.3000}{:.3000}", result.stdout, result.stderr)
            })
        },
    );
}
