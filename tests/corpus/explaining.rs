//! Failures of real models, whose trails are too long to read or too many to find one by one.

use crate::projects::project;

const RTEMS: &str = "rtems/formal/promela/models";

/// RTEMS makes its tests of these lines.
fn annotations(printed: &str) -> Vec<&str> {
    printed.lines().filter(|line| line.starts_with("@@@")).collect()
}

#[test]
fn each_path_of_chains_has_the_prints_of_plain_spin() {
    let folder = project(RTEMS, "");
    let model = "chains/chains.pml";
    let plain = "spin -DTEST_GEN -a chains/chains.pml && tcc -w -o pan pan.c && ./pan -c0 -e";
    assert!(folder.run("sh", &["-c", plain]).ok().stdout.contains("errors: 21"));
    let (_, runs) = folder.check(&[model, "-DTEST_GEN", "--each-path"]);
    let failures = runs[0]["failures"].as_array().unwrap();
    assert_eq!(failures.len(), 21);
    for (index, failure) in failures.iter().enumerate() {
        let trail = format!("chains.pml{}.trail", index + 1);
        let printed = folder.run("spin", &["-DTEST_GEN", "-T", "-k", &trail, model]).stdout;
        assert!(annotations(&printed).len() > 40, "{printed}");
        assert_eq!(annotations(failure["prints"].as_str().unwrap()), annotations(&printed));
    }
}

#[test]
fn the_barrier_manager_is_stepped_through_its_failure() {
    let folder = project(RTEMS, "");
    let model = ["barrier-mgr/barrier-mgr.pml", "-DTEST_GEN"];
    assert_eq!(folder.check(&model).0, 1);
    let script = format!("printf 'p\\nb\\nn\\n' | \"$0\" step {} --replay", model.join(" "));
    let printed = folder.run("sh", &["-c", &script, crate::support::WEAVE]).ok().stdout;
    assert_eq!(printed.matches("the counterexample ends here").count(), 2, "{printed:.2000}");
}

#[test]
fn the_first_screen_names_the_task_of_countsem_that_never_runs() {
    let folder = project("freertos-spin", "");
    folder.write("goal.asp", "search acceptance");
    let macros = ["-DLTL", "-DARMV7M", "-DconfigUSE_PREEMPTION=1", "-DconfigUSE_TIME_SLICING=0"];
    let run = folder.weave(&[&["check", "Demo/countsem.pml", "goal.asp"], &macros[..]].concat());
    let mut first_screen = run.stdout.lines().take(24);
    assert!(first_screen.any(|line| line.contains("CNT2[4] never moves")), "{}", run.stdout);
}

#[test]
fn the_distinct_tests_of_chains_are_its_thirty_longest_orders_of_calls() {
    let folder = project(RTEMS, "");
    let count = |more: &[&str]| {
        let words = [&["tests", "chains/chains.pml", "--observe", "chain.size"], more].concat();
        folder.weave(&words).ok().json_lines().len()
    };
    // Three appends go in any order, and three gets can follow them in five ways.
    assert_eq!([count(&[]), count(&["--distinct"])], [2599, 6 * 5]);
}
