//! `-D`, `-U`, `--sweep` and `define` hold, or get a warning where they are undone.

use crate::support::{Folder, check_all, require};

const DEFAULT: &str = "#ifndef N\n#define N 2\n#endif\n";
const SMALL: &str = "#ifdef SMALL\n#undef N\n#define N 1\n#endif\n";

/// Directives, the value that `N` has after them if it is set to 5, and the line of the warning.
fn examples() -> Vec<(String, u32, Option<u32>)> {
    let plain = |text: &str, value, line| (text.to_owned(), value, line);
    vec![
        plain("#define N 2\n", 5, None),
        plain(DEFAULT, 5, None),
        plain("#undef N\n#define N 2\n", 5, None),
        plain("#if defined(N)\n#undef N\n#endif\n#define N 2\n", 5, None),
        plain("#ifndef GUARD\n#define GUARD\n#undef N\n#define N 2\n#endif\n", 5, None),
        plain("#ifdef LARGE\n#define N 9\n#else\n#define N 2\n#endif\n", 5, None),
        plain("#define N 2\n#define N 2\n", 5, None),
        plain("#define N 2\n#undef N\n#define N 5\n", 5, None),
        plain("#define N 2\n#define N 1\n", 1, Some(2)),
        plain("#define N 2\n#undef N\n#define N 2\n", 2, Some(3)),
        plain("#define N 2\n#if N > 4\n#undef N\n#define N 4\n#endif\n", 4, Some(4)),
        (format!("#define N 2\n{SMALL}"), 1, Some(4)),
        (format!("{DEFAULT}{SMALL}"), 1, Some(6)),
        (format!("{DEFAULT}{}", SMALL.replace("SMALL", "LARGE")), 5, None),
        (format!("{DEFAULT}#undef N\n#define N 1\n"), 1, Some(5)),
        (format!("{DEFAULT}#ifdef SMALL\n#define N 1\n#endif\n"), 1, Some(5)),
    ]
}

fn holds(directives: &str, value: u32, line: Option<u32>, setting: &str) -> Result<(), String> {
    let model = format!("{directives}init {{ assert(N == {value}) }}");
    let folder = Folder::with(&model, "define N = 5");
    let run = folder.weave(&["check", "model.pml", "-DSMALL", "--message-format=short", setting]);
    let is_told = match line {
        Some(line) => run.stderr.starts_with(&format!("model.pml:{line}:9: warning")),
        None => run.stderr.is_empty(),
    };
    require(run.status == Some(0) && is_told, || {
        format!("{setting}\n{model}\n{}{}", run.stderr, run.stdout)
    })
}

#[test]
fn only_the_first_definition_is_replaced() {
    check_all(&examples(), |(directives, value, line)| {
        holds(directives, *value, *line, "--sweep=N=5")?;
        holds(directives, *value, *line, "goal.asp")
    });
}

#[test]
fn a_sweep_needs_no_definition_to_be_undone() {
    holds(SMALL, 1, Some(3), "--sweep=N=5").unwrap();
    holds("byte a[N];\n#undef N\n#define N 1\n", 1, Some(3), "--sweep=N=5").unwrap();
}

#[test]
fn a_woven_model_can_be_woven_again_with_its_flags() {
    let folder = Folder::with(format!("{DEFAULT}init {{ assert(N == 5) }}"), "");
    folder.weave(&["model.pml", "-DN=5", "-USMALL", "-o", "out.pml"]).ok();
    assert_eq!(folder.weave(&["out.pml", "-DN=5", "-USMALL"]).ok().stderr, "");
}

fn with_cases(target: &str, flag: &str) -> Folder {
    let folder = Folder::with(target, "");
    folder.write(
        "e.env",
        "target \"model.pml\" class C[1] { states A, B } machine C { A -> B call F(); }",
    );
    folder.weave(&["env", "e.env", flag, "-o", "cases"]).ok();
    folder
}

#[test]
fn a_flag_overrides_the_default_of_written_cases() {
    let folder = with_cases(
        "#ifdef FIX\ninline F() { assert(FIX == 1) }\n#else\ninline F() { assert(false) }\n#endif\n",
        "-DFIX",
    );
    let status = |arguments: &[&str]| folder.check(arguments).0;
    assert_eq!(status(&["cases"]), 0);
    assert_eq!(status(&["cases", "-UOTHER"]), 0);
    assert_eq!(status(&["cases", "-UFIX"]), 1);
    assert_eq!(status(&["cases", "-DFIX=2"]), 1);
    assert_eq!(status(&["cases/e-000001.pml", "-UFIX"]), 1);
    let file = "cases/e-000001.pml";
    folder.write(file, folder.read(file).replace('\n', "\r\n"));
    assert_eq!(status(&["cases", "-UFIX"]), 1);
}

#[test]
fn a_sweep_over_written_cases_replaces_the_definition_of_the_target() {
    let folder = with_cases("#define N 2\ninline F() { assert(N == 2) }\n", "-DN=2");
    assert_eq!(folder.check(&["cases", "--sweep=N=3"]).0, 1);
}

#[test]
fn written_cases_keep_a_predefined_macro_undefined() {
    let folder = with_cases(
        "#ifdef linux\ninline F() { skip }\n#else\ninline F() { assert(false) }\n#endif\n",
        "-Ulinux",
    );
    assert_eq!([folder.check(&["cases"]).0, folder.check(&["cases", "-Dlinux"]).0], [1, 0]);
}
