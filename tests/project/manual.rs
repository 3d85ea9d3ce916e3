//! The examples of the README and the manual do what they show.
//!
//! An `asp`, `promela` or `toml` block that starts with a comment `NAME.EXTENSION` is that file. In a `console` block, each command must print
//! the lines below it, in which `…` stands for any text.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, WEAVE, check_all, files_under, require};
use regex::Regex;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = files_under(root.join("docs"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.push(root.join("README.md"));
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn run_example(folder: &Folder, example: &str) -> Result<(), String> {
    let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
    let script = format!("PATH=\"$1:$PATH\"; exec 2>&1; {command}");
    let program = std::env::var("WEAVE_PROGRAM").unwrap_or(WEAVE.into());
    let binaries = Path::new(&program).parent().unwrap().to_str().unwrap();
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
    let pages = pages();
    // The steps of the tutorial build on each other. Elsewhere, each section starts in a fresh folder.
    let sections_of = |(path, page): &(PathBuf, String)| {
        let count = if path.ends_with("tutorial.md") { 1 } else { usize::MAX };
        Vec::from_iter(page.splitn(count, "\n## ").map(String::from))
    };
    let sections: Vec<String> = pages
        .iter()
        .flat_map(sections_of)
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

/// The name by which a link refers to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let code = Regex::new(r"(?s)```.*?```").unwrap();
    let link = Regex::new(r"\]\(([^):#]*)#?([^):]*)\)").unwrap();
    check_all(&pages(), |(path, page)| {
        for (whole, [file, heading]) in
            link.captures_iter(&code.replace_all(page, "")).map(|found| found.extract())
        {
            let target =
                if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let has_heading =
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            require(target.exists() && (heading.is_empty() || has_heading), || {
                format!("{}: {whole}", path.display())
            })?;
        }
        Ok(())
    });
}
