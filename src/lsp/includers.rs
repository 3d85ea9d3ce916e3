//! Finds the files that may include or import a fragment, as that only makes sense inside them.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::documents::identity;
use super::locator::rest_of_line;
use crate::editor::Language;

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
    let (keyword, extensions): (_, &[&str]) = match language {
        Language::Promela => ("include", &["pml", "prom", "promela", "pm", "h"]),
        Language::Aspect => ("import", &["asp"]),
        Language::Description => return Vec::new(),
    };
    let mut sources = Vec::new();
    if !fragment.is_absolute() {
        return sources;
    }
    // The nearest folders go first, as the search may be cut short.
    let near = fragment.ancestors().skip(1).take(3).map(|folder| WalkDir::new(folder).max_depth(1));
    let projects = roots.iter().filter(|root| fragment.starts_with(root)).map(WalkDir::new);
    let entries = near
        .chain(projects)
        .flat_map(|walk| {
            walk.sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry))
        })
        .flatten();
    for entry in entries.take(MOST_ENTRIES) {
        let extension = entry.path().extension().unwrap_or_default();
        if extensions.iter().any(|wanted| extension == *wanted)
            && entry.metadata().is_ok_and(|found| found.is_file() && found.len() < LARGEST_FILE)
            && let Ok(text) = std::fs::read(entry.path())
        {
            let directive = |start: usize| String::from_utf8_lossy(rest_of_line(&text[start..]));
            let directives = memchr::memmem::find_iter(&text, keyword).map(directive).collect();
            sources.push(Source { path: entry.into_path(), directives });
        }
    }
    sources
}

/// Hidden files and the output of builds hold no sources.
fn is_skipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0 && (name.starts_with('.') || name == "target" || name == "node_modules")
}
