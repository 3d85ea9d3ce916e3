//! Suites and aspects in place of what real projects do with Makefiles and macros.

use serde_json::Value;

use crate::models::corpus;
use crate::support::{Folder, check_all, require};

/// A copy of a project of the corpus, with its suite.
pub fn project(name: &str, suite: &str) -> Folder {
    let folder = Folder::new();
    folder.run("cp", &["-R", corpus().join(name).join(".").to_str().unwrap(), "."]).ok();
    folder.write("weave.toml", suite);
    folder
}

/// Whether plain Spin finds an error in a cell of FreeRTOS, with the flags of its Makefile.
fn fails_by_makefile(folder: &Folder, run: &Value) -> bool {
    let factor = |name: &str| run["factors"][name].as_str().unwrap();
    let (preempts, slices) = match factor("plan") {
        "cooperative" => (0, 1),
        "preemptive" => (1, 0),
        _ => (1, 1),
    };
    let (for_spin, for_compiler, for_pan) = match factor("target") {
        "safety_dfs" => ("", "-DSAFETY -DNOCLAIM", ""),
        "acceptance" => ("-DLTL", "", "-a"),
        _ => ("", "-DNP", "-l"),
    };
    let script = format!(
        "spin -a -D{} -DconfigUSE_PREEMPTION={preempts} -DconfigUSE_TIME_SLICING={slices} {for_spin} '{}' && \
         tcc -w -DXUSAFE -DCOLLAPSE -DNOFAIR {for_compiler} -o pan pan.c && ./pan -m2000000 {for_pan}",
        factor("arch"),
        folder.join(run["model"].as_str().unwrap()).display()
    );
    let printed = Folder::new().run("sh", &["-c", &script]).ok().stdout;
    assert!(printed.contains("errors: ") && !printed.contains("too small"), "{printed}");
    !printed.contains("errors: 0")
}

#[test]
fn a_suite_states_the_matrix_of_freertos() {
    let folder = project("freertos-spin", include_str!("suites/freertos-spin.toml"));
    let cells = folder.weave(&["check", "--list", "--json"]).ok().json_lines();
    assert_eq!(cells.len(), 10 * 2 * 3 * 2 * 4);
    let small = ["model=Demo/Demo.pml", "correction=off", "arch=RV32"].map(|wish| ["--only", wish]);
    let runs =
        folder.weave(&[&["check", "--json"], small.as_flattened()].concat()).ok().json_lines();
    assert_eq!(runs.len(), 3 * 3);
    check_all(&runs, |run| {
        require((run["verdict"] == "fail") == fails_by_makefile(&folder, run), || run.to_string())
    });
}

#[test]
fn a_suite_covers_liburcu_and_its_finished_cells_are_cached() {
    let folder = project("urcu", include_str!("suites/urcu.toml"));
    let check = || folder.weave(&["check", "--json", "--timeout", "10"]).json_lines();
    assert_eq!(check().len(), 21);
    for run in check() {
        // The fair search of the ticket lock can take longer than this test allows.
        let is_slow = run["model"] == "ticketlock/mem-progress.spin" && run["reason"] == "timeout";
        assert!(run["ok"] == true || is_slow, "{run}");
        assert_eq!(run["cached"], run["verdict"] != "incomplete", "{run}");
    }
}

#[test]
fn a_suite_covers_sddf() {
    let folder = project("sddf", include_str!("suites/sddf.toml"));
    assert_eq!(folder.weave(&["check", "--list", "--json"]).ok().json_lines().len(), 5);
    let run = folder.weave(&["check", "--only", "model=driver/*.pml", "--timeout", "10"]).ok();
    assert!(run.stdout.contains("no failure, as expected"), "{}", run.stdout);
}

#[test]
fn a_provided_clause_does_the_work_of_a_macro_of_perfbook() {
    let model = corpus().join("perfbook/dyntick/dyntickRCU-irqnn-ssl.spin");
    let folder = Folder::new();
    folder.write("without.asp", "around : macro(\"EXECUTE_MAINLINE\") {# atomic { $arg(2) } #}");
    folder.write("clause.asp", "provided : proctype(\"dyntick_nohz\") {# !in_dyntick_irq #}");
    let verdict = |goals: &[&str]| {
        let words = [&["check", "--json", model.to_str().unwrap()], goals].concat();
        folder.weave(&words).json_lines()[0]["verdict"].clone()
    };
    assert_eq!(verdict(&[]), "pass");
    assert_eq!(verdict(&["without.asp"]), "fail");
    assert_eq!(verdict(&["clause.asp", "--with", "without.asp"]), "pass");
}
