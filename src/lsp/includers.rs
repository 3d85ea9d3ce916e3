//! Finds the files that may include or import a fragment, as that only makes sense inside them.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::documents::identity;
use crate::editor::Language;

const MOST_ENTRIES: usize = 20_000;
const MOST_CANDIDATES: usize = 8;
const LARGEST_FILE: u64 = 4 << 20;

/// The outermost come first. They are guesses from the text, for an analysis to confirm.
pub fn candidates(fragment: &Path, language: Language, roots: &[PathBuf]) -> Vec<PathBuf> {
    let Some(folder) = fragment.parent().filter(|_| fragment.is_absolute()) else {
        return Vec::new();
    };
    let (keyword, extensions): (_, &[&str]) = match language {
        Language::Promela => ("include", &["pml", "prom", "promela", "pm", "h"]),
        Language::Aspect => ("import", &["asp"]),
        Language::Description => return Vec::new(),
    };
    let is_source = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !entry.file_name().to_str().is_some_and(|name| {
                name.starts_with('.') || ["target", "node_modules"].contains(&name)
            })
    };
    // The nearest folders go first, as the search may be cut short.
    let near = folder.ancestors().take(3).map(|folder| WalkDir::new(folder).max_depth(1));
    let walks =
        near.chain(roots.iter().filter(|root| fragment.starts_with(root)).map(WalkDir::new));
    let entries = walks
        .flat_map(|walk| walk.sort_by_file_name().into_iter().filter_entry(is_source))
        .flatten()
        .take(MOST_ENTRIES);
    let mut mentions: Vec<(PathBuf, String)> = entries
        .filter(|entry| {
            entry
                .path()
                .extension()
                .is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
        })
        .filter(|entry| {
            entry.metadata().is_ok_and(|found| found.is_file() && found.len() < LARGEST_FILE)
        })
        .filter_map(|entry| {
            let text = std::fs::read(entry.path()).ok()?;
            let line = |start: usize| {
                String::from_utf8_lossy(
                    text[start..].split(|byte| *byte == b'\n').next().unwrap_or_default(),
                )
            };
            Some((
                entry.path().to_owned(),
                memchr::memmem::find_iter(&text, keyword).map(line).collect(),
            ))
        })
        .collect();
    let mut found = vec![fragment.to_owned()];
    for index in 0..MOST_CANDIDATES {
        let Some(name) =
            found.get(index).and_then(|inner| inner.file_name()?.to_str()).map(str::to_owned)
        else {
            break;
        };
        let names_it = |lines: &str| lines.split(['"', '<', '>', '/']).any(|part| part == name);
        for outer in
            mentions.extract_if(.., |(_, lines)| names_it(lines)).map(|(path, _)| identity(&path))
        {
            found.extend((!found.contains(&outer)).then_some(outer));
        }
    }
    found.drain(1..).take(MOST_CANDIDATES).rev().collect()
}
