//! Holds the code to the layers that `docs/architecture.md` describes, and that page to the code.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use crate::support::files_under;
use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// These modules get their files through a `Loader`, and start no process.
const WITHOUT_IO: [&str; 12] = [
    "source",
    "promela",
    "semantics",
    "lint",
    "tree",
    "aspect",
    "pointcut",
    "weaving",
    "trace",
    "simplify",
    "vacuity",
    "editor",
];

/// Each of these crates or modules may be named only in the modules that stand beside it.
const CONFINED: [(&str, &[&str]); 6] = [
    (r"\bclap\w*::", &["cli"]),
    (r"\bindicatif::", &["cli"]),
    (r"\b(lsp_server|\w*lsp_types)::", &["lsp"]),
    (r"\brusqlite::", &["results", "survey"]),
    (r"\be?print(ln)?!|\bstd(out|err)\(\)", &["cli", "lsp", "disk"]),
    (r"\bprocess::(Command|\{[^}]*\bCommand\b)", &["spin", "campaign", "report", "process"]),
];

/// A source file without its comments and its tests.
struct Source {
    /// It is relative to `src`.
    path: String,
    module: String,
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let inline_tests = Regex::new(r"#\[cfg\(.*test.*\)\]\nmod \w+ \{").unwrap();
        let before_tests = inline_tests.split(text).next().unwrap();
        let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
        Self {
            path: path.into(),
            module: path.split(['/', '.']).next().unwrap().into(),
            code: Vec::from_iter(lines).join("\n"),
        }
    }

    /// The other modules of the crate that it names.
    fn uses(&self) -> BTreeSet<String> {
        // From this file, so many `super::` lead to the root, just as `crate::` does.
        let depth = self.path.trim_end_matches("/mod.rs").split('/').count();
        let pattern = format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w+|\{{[^;]*)");
        let mut modules = BTreeSet::new();
        for found in Regex::new(&pattern).unwrap().captures_iter(&self.code) {
            modules.extend(outermost_names(&found[1]));
        }
        modules.remove(&self.module);
        modules
    }
}

/// Gives `a` and `c` for `{a::{b}, c}`.
fn outermost_names(import: &str) -> Vec<String> {
    let mut depth = 0;
    let mut outer = String::new();
    for character in import.strip_prefix('{').unwrap_or(import).chars() {
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ if depth == 0 => outer.push(character),
            _ => {}
        }
    }
    let first_word = |path: &str| path.trim().split([':', ' ']).next().unwrap().to_owned();
    outer.split(',').map(first_word).filter(|name| !name.is_empty()).collect()
}

static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(read_sources);

fn read_sources() -> Vec<Source> {
    let folder = Path::new(ROOT).join("src");
    let mut sources = Vec::new();
    for file in files_under(&folder) {
        let path = file.strip_prefix(&folder).unwrap().to_str().unwrap();
        let is_code = path.ends_with(".rs") && !path.ends_with("tests.rs");
        if is_code && !["lib.rs", "main.rs"].contains(&path) {
            sources.push(Source::new(path, &fs::read_to_string(&file).unwrap()));
        }
    }
    sources
}

fn architecture() -> String {
    fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap()
}

/// The modules in the table of the page, from the lowest layer to the highest.
fn layers() -> Vec<String> {
    let page = architecture();
    let table = page.split("## The modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)` \|").unwrap();
    row.captures_iter(table).map(|found| found[1].to_owned()).collect()
}

#[test]
fn each_way_to_name_a_module_is_seen() {
    let code = "use crate::{spin::{Flags, Tools}, tree};\n// crate::lsp\nuse super::super::cli::run;\n\
                use super::Own;\nfn f() { crate::report::chart() }";
    let uses = Source::new("graph/view.rs", code).uses();
    assert_eq!(Vec::from_iter(uses), ["cli", "report", "spin", "tree"]);
}

#[test]
fn the_page_lists_each_module() {
    let modules = BTreeSet::from_iter(SOURCES.iter().map(|source| source.module.clone()));
    assert_eq!(BTreeSet::from_iter(layers()), modules);
}

#[test]
fn a_module_uses_only_those_above_it_in_the_table() {
    let layers = layers();
    let mut breaches = Vec::new();
    for source in SOURCES.iter() {
        let above = Vec::from_iter(layers.iter().take_while(|layer| **layer != source.module));
        for used in source.uses() {
            if !above.contains(&&used) {
                breaches.push(format!("{} uses `{used}`", source.path));
            }
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn reports_draw_results_and_run_no_campaign() {
    for source in SOURCES.iter().filter(|source| source.module == "report") {
        assert!(!source.uses().contains("campaign"), "{}", source.path);
    }
}

#[test]
fn the_core_does_no_io() {
    let io = r"\b(fs|process|env|net)::|\bstd::\{[^}]*\b(fs|process|env)\b|\.(exists|is_file|is_dir|canonicalize|metadata)\(\)";
    let io = Regex::new(io).unwrap();
    for source in SOURCES.iter().filter(|source| WITHOUT_IO.contains(&&*source.module)) {
        let found = io.find(&source.code).map(|found| found.as_str());
        assert_eq!(found, None, "{}", source.path);
        for module in ["disk", "temporary"] {
            assert!(!source.uses().contains(module), "{} uses `{module}`", source.path);
        }
    }
}

#[test]
fn each_outer_interface_is_known_to_its_own_modules_alone() {
    let sources = &*SOURCES;
    for (pattern, allowed) in CONFINED {
        let regex = Regex::new(pattern).unwrap();
        let users = Vec::from_iter(sources.iter().filter(|source| regex.is_match(&source.code)));
        assert!(!users.is_empty(), "nothing matches {pattern}");
        for source in users {
            assert!(allowed.contains(&&*source.module), "{} matches {pattern}", source.path);
        }
    }
}

#[test]
fn each_file_that_the_page_names_exists() {
    let page = architecture();
    let paths = Regex::new(r"`([\w/]+(?:\.rs|\.sql|/))`").unwrap();
    let mut count = 0;
    for found in paths.captures_iter(&page) {
        let exists = |folder: &str| Path::new(ROOT).join(folder).join(&found[1]).exists();
        assert!(exists("src") || exists(""), "{}", &found[1]);
        count += 1;
    }
    assert!(count > 0);
}
