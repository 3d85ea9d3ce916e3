//! The examples of the README and the manual do what they show.
//!
//! An `asp`, `promela` or `toml` block that starts with a comment `NAME.EXTENSION` is that file. In a `console` block, each command must print
//! the lines below it, in which `…` stands for any text.

mod support;

use std::fs;
use std::path::Path;

use regex::Regex;
use support::{Folder, WEAVE, check_all, files_under, require};

fn run_example(folder: &Folder, example: &str) -> Result<(), String> {
    let (command, expected) = example.split_once('\n').unwrap();
    let script = format!("PATH=\"$1:$PATH\"; exec 2>&1; {command}");
    let binaries = Path::new(WEAVE).parent().unwrap().to_str().unwrap();
    let printed = folder.run("timeout", &["120", "sh", "-c", &script, "sh", binaries]).stdout;
    let is_printed = |line: &str| {
        let pattern = format!("(?m)^{}$", regex::escape(line.trim_end()).replace('…', ".*"));
        Regex::new(&pattern.replace('$', "[ ]*$")).unwrap().is_match(&printed)
    };
    require(
        !expected.is_empty() && expected.lines().all(is_printed) && !printed.contains("too small"),
        || format!("$ {command}\n{printed:.1500}"),
    )
}

#[test]
fn each_example_prints_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = files_under(root.join("docs"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.push(root.join("README.md"));
    let pages: Vec<String> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let sections: Vec<&str> = pages
        .iter()
        .flat_map(|page| page.split("\n## "))
        .filter(|section| section.contains("```console"))
        .collect();
    let blocks = Regex::new(r"(?s)```(asp|promela|toml|console)\n(.*?)```").unwrap();
    let file_name = Regex::new(r"\A(?://|#) (\S+\.\w+)\n").unwrap();
    check_all(&sections, |section| {
        let folder = Folder::new();
        folder.run("cp", &["-R", concat!(env!("CARGO_MANIFEST_DIR"), "/models"), "."]).ok();
        for (_, [language, text]) in blocks.captures_iter(section).map(|block| block.extract()) {
            if language != "console" {
                if let Some(name) = file_name.captures(text) {
                    folder.write(&name[1], text);
                }
            } else {
                text.strip_prefix("$ ")
                    .unwrap()
                    .split("\n$ ")
                    .try_for_each(|example| run_example(&folder, example))?;
            }
        }
        Ok(())
    });
}
