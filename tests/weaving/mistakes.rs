//! Spin judges each model for which `weave` has an error, a warning, or no word.

use std::collections::BTreeSet;

use crate::support::script::expand;
use crate::support::{Folder, check_all, require};
use regex::Regex;

/// Has `judge` say of each model in a script whether Spin's exit status and `weave`'s messages are right.
fn check_each(script: &str, judge: impl Fn(bool, i32, &str) -> bool + Sync) {
    let is_model = |line: &&str| !line.is_empty() && !line.starts_with("// ");
    check_all(&Vec::from_iter(script.lines().filter(is_model)), |line| {
        let folder = Folder::new();
        let spin = folder.write("m.pml", expand(line)).run("spin", &["-a", "m.pml"]);
        let weave = folder.weave(&["m.pml", "-o", "out.pml", "--message-format", "short"]);
        let is_right = judge(spin.status == Some(0), weave.status.unwrap(), &weave.stderr);
        require(is_right, || format!("{line}\n  Spin: {}\n  weave: {}", spin.stdout, weave.stderr))
    });
}

#[test]
fn each_error_is_one_of_spins() {
    check_each(include_str!("../diagnostics/rejected.txt"), |is_taken, status, said| {
        !is_taken && status == 2 && said.starts_with("m.pml:")
    });
}

#[test]
fn spin_takes_each_model_with_a_warning() {
    check_each(include_str!("../diagnostics/doubtful.txt"), |is_taken, status, said| {
        is_taken && status == 0 && said.lines().next().is_some_and(|first| first.ends_with(']'))
    });
}

#[test]
fn what_spin_takes_gets_no_message() {
    check_each(include_str!("../mistakes/clean.txt"), |is_taken, status, said| {
        is_taken && status == 0 && !said.lines().any(|line| line.ends_with(']'))
    });
}

/// The assertions in these models hold only if each is read as Spin reads it.
#[test]
fn what_spins_lexer_lets_through_is_woven_and_checked() {
    let script = include_str!("../mistakes/clean.txt").split("// Near").next().unwrap();
    let models = script.lines().filter(|line| !line.is_empty() && !line.starts_with("// "));
    check_all(&Vec::from_iter(models), |line| {
        let folder = Folder::with(
            expand(line),
            "optional after : assign() {# skip #}\nsearch safety ignore-end",
        );
        let script = "\"$0\" check model.pml goal.asp && \"$0\" model.pml goal.asp -o out.pml && spin -a out.pml \
            && \"$0\" xml model.pml > tree.xml && \"$0\" check tree.xml goal.asp";
        let run = folder.run("sh", &["-c", script, crate::support::WEAVE]);
        require(run.status == Some(0), || format!("{line}\n{}{}", run.stdout, run.stderr))
    });
}

/// Each word of the installed Spin's `pan.c` that can be a name in Promela.
fn words_of_pan() -> Vec<String> {
    let folder = Folder::new();
    folder
        .write("m.pml", "chan c = [1] of { bit }; init { c!1 } never { skip }")
        .run("spin", &["-a", "m.pml"])
        .ok();
    let sources =
        ["pan.c", "pan.h", "pan.m", "pan.b", "pan.t"].map(|name| folder.read(name)).concat();
    let code = Regex::new(r#"(?s)/\*.*?\*/|"(\\.|[^"\\])*""#)
        .unwrap()
        .replace_all(&sources, " ")
        .into_owned();
    let word = Regex::new(r"\b[A-Za-z]\w*").unwrap();
    let grammar = include_str!("../../grammars/promela/grammar.js");
    let keywords = grammar.split('`').find(|part| part.starts_with("active assert")).unwrap();
    let mut words = BTreeSet::from_iter(word.find_iter(&code).map(|found| found.as_str()));
    words.extend(["errno", "time", "index", "EOF", "stdin", "signal", "stat", "tm"]);
    for reserved in keywords.split_whitespace().chain(["else", "break", "defined", "linux", "unix"])
    {
        words.remove(reserved);
    }
    words.into_iter().map(str::to_owned).collect()
}

#[test]
fn each_word_of_pan_can_be_a_name_in_a_model() {
    let words = words_of_pan();
    let each = |words: &[String], line: fn(&str) -> String| {
        String::from_iter(words.iter().map(|word| line(word)))
    };
    let mut models = vec![
        each(&words, |word| format!("hidden int {word} = 7;\n"))
            + "init {\n"
            + &each(&words, |word| format!("assert({word} == 7); {word} = 8;\n")),
        each(&words, |word| format!("byte {word};\n"))
            + "init {\n"
            + &each(&words, |word| format!("{word} = 8;\n")),
        each(&words, |word| format!("typedef {word} {{ byte a_field }}\n")) + "init {\n",
        "init {\n".to_owned()
            + &each(&words, |word| format!("bit {word} = 1;\n"))
            + &each(&words, |word| format!("assert({word} && !timeout);\n")),
        "typedef All_of_them {\n".to_owned()
            + &each(&words, |word| format!("bit {word};\n"))
            + "}\nAll_of_them all_of_them;\ninit {\n",
    ];
    let after_p = Vec::from_iter(
        words
            .iter()
            .filter_map(|word| word.strip_prefix('P'))
            .filter(|rest| rest.starts_with(char::is_alphabetic) && *rest != "init")
            .map(str::to_owned),
    );
    models.push(each(&after_p, |word| format!("proctype {word}() {{ skip }}\n")) + "init {\n");
    check_all(&models, |model| {
        let folder = Folder::new();
        folder.write("m.pml", format!("{model} assert(2 + 2 == 5) }}"));
        let (_, runs) = folder.check(&["m.pml", "--compiler", "gcc", "--allow", "never-started"]);
        require(runs[0]["message"] == "assertion violated (2 + 2 == 5)", || {
            format!("{model:.60}: {}", runs[0]["message"])
        })
    });
}
