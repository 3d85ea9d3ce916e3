//! What Spin writes for each part of Promela builds with the `gcc` on the path, and gives the right verdict.
//! `scripts/test-with-compiler` puts a newer gcc, or clang, in that place.

use crate::support::{Folder, check_all, require};

/// Each model fails its assertion, but only if its feature works.
const MODELS: [&str; 7] = [
    "byte x; active proctype p() { x == 1 } active proctype q() { x = 1; assert(!enabled(0)) }",
    "active proctype p() { skip; here: false }
     active proctype q() { p@here && pc_value(0) > 0 && _last == 0 -> assert(false) }",
    "byte x; proctype p() provided (x < 2) { x++; x++ }
     init { run p() priority 2; set_priority(0, 3); x == 2 -> assert(get_priority(0) != 3) }",
    "byte nullptr = 1, constexpr = 2, alignas, thread_local, static_assert; hidden byte alignof;
     init { alignof = alignas + thread_local + static_assert; assert(nullptr + constexpr + alignof != 3) }",
    "c_decl { typedef int bool; }
     c_code { int twice(); static count; int use(void) { long *p = &count; int n = 0L + (char *) 0; return twice(later(n)); }
              int twice(int n) { return 2 * n; } int later(int n) { return n + 2; } }
     int x; init { c_code { now.x = use(); }; assert(x != 4) }",
    "mtype = { a, b }; chan meet = [0] of { byte }; chan box = [2] of { byte, mtype }; byte x;
     active proctype p() { meet!1; box!!2,a; box!!1,b }
     active proctype q() { meet?x; timeout; { box??x,a; false } unless { x == 2 -> assert(false) } }",
    "typedef T { byte f[2]; unsigned u : 3 }; T t; int i = 2147483647;
     init { d_step { t.u = 7; t.u++; t.f[1] = 6 / (t.u + 2) }; assert(i + 1 > i || t.f[1] != 3) }",
];

fn failure(folder: &Folder, flags: &[&str]) -> Result<serde_json::Value, String> {
    let (_, mut runs) =
        folder.check(&[&["model.pml", "goal.asp", "--compiler", "gcc"], flags].concat());
    let run = runs.remove(0);
    require(run["reason"] == "assertion", || format!("{flags:?} {run}")).map(|()| run)
}

#[test]
fn each_feature_builds_here_and_with_the_plain_commands() {
    check_all(&MODELS, |model| {
        let folder = Folder::with(model, "search safety ignore-end");
        let run = failure(&folder, &[])?;
        let commands = run["commands"].as_array().unwrap().iter().take(3);
        let commands = Vec::from_iter(commands.map(|command| command.as_str().unwrap()));
        // An optimiser takes long, and accepts the same texts.
        let script = commands.join(" && ").replace("-O2", "-O0");
        let plain = folder.write("woven.pml", model).run("sh", &["-c", &script]);
        require(plain.stdout.contains("assertion violated"), || {
            format!("{script}\n{}", plain.stderr)
        })
    });
}

#[test]
fn other_kinds_of_search_build() {
    check_all(&["-DBFS", "-DMA=40", "-DCOLLAPSE", "-DBITSTATE", "-O2"], |flag| {
        let folder = Folder::with(MODELS[0], "search safety ignore-end");
        failure(&folder, &["--cc-flag", flag]).map(drop)
    });
}

#[test]
fn searches_for_cycles_build() {
    let model = "bit x; active proctype p() { do :: x = 1 - x od }
                 ltl stops { <> !enabled(0) }";
    let folder = Folder::with(model, "search acceptance fair\nsearch non-progress");
    let (status, runs) = folder.check(&["model.pml", "goal.asp", "--compiler", "gcc"]);
    let verdicts = Vec::from_iter(runs.iter().map(|run| run["verdict"].as_str().unwrap()));
    assert_eq!((status, verdicts), (1, vec!["fail", "fail", "pass"]), "{runs:?}");
}

#[test]
fn the_pan_that_logs_its_graph_builds() {
    check_all(&MODELS, |model| {
        let folder = Folder::with(model, "");
        let run = folder.weave(&["graph", "model.pml", "--compiler", "gcc"]);
        require(run.stdout.starts_with("digraph"), || format!("{model}\n{}", run.stderr))
    });
}

#[test]
fn an_extended_pan_builds() {
    let model = "typedef S { bit b; short a[200] }; S s[2]; chan c = [1] of { byte }; byte n;
        active [2] proctype P() { unsigned u : 3; S own; u = n; c!u; c?own.a[1]; n = own.a[1] + s[u].b + 1 }
        active proctype Q() { assert(n != 1) }";
    check_all(&["--simplify=always", "--hunt=60"], |flag| {
        let (status, runs) = Folder::with(model, "").check(&["model.pml", flag]);
        let is_simplified = runs[0]["simplified"].to_string().contains("symmetry");
        require(status == 1 && is_simplified, || format!("{flag}: {}", runs[0]))
    });
}
