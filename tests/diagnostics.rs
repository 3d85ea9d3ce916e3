//! A snapshot of every message, under the input that causes it.
//!
//! The lines of the scripts in `tests/diagnostics`:
//!
//! - `== NAME: TEXT` writes a file.
//! - `$ ARGUMENTS` runs `weave`.
//! - Any other line is woven: as an aspect once there is a `model.pml`, and until then as a model.
//!
//! In a text, `<<N PART>>` is PART N times, `↵` a line break, `␀` a NUL and `�` a byte that is not UTF-8.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use support::Folder;

fn files_under(folder: &str) -> Vec<PathBuf> {
    let (mut pending, mut found) =
        (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)], Vec::new());
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => found.push(path),
        }
    }
    found.sort();
    found
}

fn written_out(line: &str) -> Vec<u8> {
    let repeat = |found: &Captures<'_>| found[2].repeat(found[1].parse().unwrap());
    let text = Regex::new(r"<<(\d+) (.*?)>>").unwrap().replace_all(line, repeat).replace('↵', "\n");
    let byte = |c: char| match c {
        '␀' => vec![0],
        '�' => vec![0xFF],
        _ => c.to_string().into_bytes(),
    };
    text.chars().flat_map(byte).collect()
}

fn transcript(script: &str) -> String {
    let (folder, mut text) = (Folder::new(), String::new());
    let mut lone = ("model.pml", "model.pml");
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with("// ")) {
        text += &format!("{line}\n");
        let arguments = if let Some((name, content)) =
            line.strip_prefix("== ").and_then(|rest| rest.split_once(": "))
        {
            folder.write(name, written_out(content));
            lone = if name == "model.pml" { ("goal.asp", "model.pml goal.asp") } else { lone };
            continue;
        } else if let Some(arguments) = line.strip_prefix("$ ") {
            arguments
        } else {
            folder.write(lone.0, written_out(line));
            lone.1
        };
        let run = folder.weave(&arguments.split(' ').collect::<Vec<_>>());
        assert!(!run.stderr.is_empty(), "no message for: {line}");
        let mut messages: Vec<_> =
            run.stderr.lines().filter(|line| !matches!(line.trim(), "" | "|")).collect();
        if messages.len() > 60 {
            messages.splice(4..messages.len() - 1, ["…"]);
        }
        text +=
            &format!("    {}\n    [status {}]\n\n", messages.join("\n    "), run.status.unwrap());
    }
    text
}

#[test]
fn messages_are_as_reviewed() {
    for path in files_under("tests/diagnostics") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::assert_snapshot!(name, transcript(&fs::read_to_string(&path).unwrap()), name);
    }
}

/// Texts that no small input shows: guards against a fault of `weave` itself, and what is no message.
const NOT_SHOWN: &[&str] = &[
    "the woven model cannot be read back",
    "of the woven model would have",
    "it has no type",
    "a branch is open",
    "a keyword is listed",
    "(%e",
    "%e :",
    "OwnedPrefixedName",
    "two written tokens",
    "(self::",
    "@point",
    "weave model.pml",
    "weave list [",
    "Exit status",
    "weave check model.pml",
];

#[test]
fn every_message_has_a_snapshot() {
    let read = |path: &PathBuf| fs::read_to_string(path).unwrap();
    let shown: String = files_under("tests/snapshots").iter().map(read).collect();
    let token = Regex::new(r#"//.*|'\\?.'|\br"[^"]*"|b?"((?:[^"\\]|\\.|\\\n)*)""#).unwrap();
    let gaps = Regex::new(r"\{[^{}]*\}|\{\{|\}\}|\\.|\\\n\s*").unwrap();
    // Spin's words, and reports of verdicts, are no diagnostics.
    let is_product = |path: &&PathBuf| {
        !path.parent().is_some_and(|folder| {
            folder.ends_with("spin")
                || folder.ends_with("report")
                || folder.ends_with("lsp")
                || folder.ends_with("editor")
        }) && !["tests.rs", "fuzzing.rs", "guard.rs"].iter().any(|name| path.ends_with(name))
    };
    let mut missing = Vec::new();
    for source in files_under("src").iter().filter(is_product).map(read) {
        let source = source.split("#[cfg(all(test").next().unwrap();
        for literal in token.captures_iter(source).filter_map(|found| found.get(1)) {
            let phrases = gaps
                .split(literal.as_str())
                .filter(|phrase| phrase.split_whitespace().count() >= 4);
            let is_known = |phrase: &&str| {
                shown.contains(phrase.trim())
                    || NOT_SHOWN.iter().any(|start| phrase.trim().starts_with(start))
            };
            missing.extend(phrases.filter(|phrase| !is_known(phrase)).map(str::to_owned));
        }
    }
    assert!(missing.is_empty(), "no snapshot has: {missing:#?}");
}
