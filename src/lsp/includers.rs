//! Finds the files that may include or import a fragment, as that only makes sense inside them.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::documents::identity;
use super::locator::rest_of_line;
use crate::editor::Language;
use crate::source::has_extension;

const MOST_ENTRIES: usize = 20_000;
const MOST_CANDIDATES: usize = 8;
const LARGEST_FILE: u64 = 4 << 20;

/// A file, and the text that follows each `include` or `import` in it.
struct Source {
    path: PathBuf,
    directives: String,
}

impl Source {
    fn names(&self, file_name: &str) -> bool {
        self.directives.split(['"', '<', '>', '/']).any(|part| part == file_name)
    }
}

/// The outermost come first. They are guesses from the text, for an analysis to confirm.
pub fn candidates(fragment: &Path, language: Language, roots: &[PathBuf]) -> Vec<PathBuf> {
    let mut sources = sources_near(fragment, language, roots);
    let mut found = vec![fragment.to_owned()];
    for index in 0..MOST_CANDIDATES {
        let Some(inner) = found.get(index).cloned() else { break };
        let Some(name) = inner.file_name().and_then(|name| name.to_str()) else { break };
        for source in sources.extract_if(.., |source| source.names(name)) {
            let outer = identity(&source.path);
            if !found.contains(&outer) {
                found.push(outer);
            }
        }
    }
    found.drain(1..).take(MOST_CANDIDATES).rev().collect()
}

fn sources_near(fragment: &Path, language: Language, roots: &[PathBuf]) -> Vec<Source> {
    let keyword = if language == Language::Aspect { "import" } else { "include" };
    let source = |path: PathBuf| {
        let text = std::fs::read(&path).ok()?;
        let directive = |start: usize| String::from_utf8_lossy(rest_of_line(&text[start..]));
        Some(Source {
            path,
            directives: memchr::memmem::find_iter(&text, keyword).map(directive).collect(),
        })
    };
    let can_be_included = matches!(language, Language::Promela | Language::Aspect);
    let paths = if can_be_included { files_near(fragment, language, roots) } else { Vec::new() };
    paths.into_iter().filter_map(source).collect()
}

/// The files of one language in the workspace of `path`, and up to two folders above it.
pub fn files_near(path: &Path, language: Language, roots: &[PathBuf]) -> Vec<PathBuf> {
    let extensions: &[&str] = match language {
        Language::Promela => &["pml", "prom", "promela", "pm", "h"],
        Language::Aspect => &["asp"],
        Language::Description => &["env"],
        Language::Suite => &["toml"],
    };
    if !path.is_absolute() {
        return Vec::new();
    }
    // The nearest folders go first, as the search may be cut short.
    let near = path.ancestors().skip(1).take(3).map(|folder| WalkDir::new(folder).max_depth(1));
    let projects = roots.iter().filter(|root| path.starts_with(root)).map(WalkDir::new);
    let entries = near
        .chain(projects)
        .flat_map(|walk| {
            walk.sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry))
        })
        .flatten();
    let is_source = |entry: &DirEntry| {
        has_extension(entry.path(), extensions)
            && entry.metadata().is_ok_and(|found| found.is_file() && found.len() < LARGEST_FILE)
    };
    entries.take(MOST_ENTRIES).filter(is_source).map(DirEntry::into_path).collect()
}

/// Hidden files and the output of builds hold no sources.
fn is_skipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0 && (name.starts_with('.') || name == "target" || name == "node_modules")
}
