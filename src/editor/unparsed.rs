//! The places in a model that can have a name, and of which its tree knows nothing.

use std::path::PathBuf;

use super::{Analysis, Settings};
use crate::promela::preprocess::MacroSource;
use crate::source::{File, Loader, Span, limits};

/// Each line of a file, with its span.
fn lines(file: &File) -> impl Iterator<Item = (&[u8], Span)> {
    let starts = file.line_starts().iter().map(|start| *start as usize);
    let ends = starts.clone().skip(1).chain([file.bytes.len()]);
    starts.zip(ends).map(|(start, end)| (&file.bytes[start..end], file.span(start..end)))
}

fn included_name(line: &[u8]) -> Option<PathBuf> {
    let rest = line.trim_ascii().strip_prefix(b"#")?.trim_ascii().strip_prefix(b"include")?;
    let name = rest.split(|byte| b"\"<>".contains(byte)).nth(1)?;
    Some(String::from_utf8_lossy(name).into_owned().into())
}

impl Analysis {
    /// The files of the model, and those that it includes under other settings.
    pub(super) fn model_files(&self, loader: &dyn Loader, settings: &Settings) -> Vec<Span> {
        let sources = &self.store.sources;
        let is_of_model = |file: &Span| !self.is_in_aspect(*file) && !self.is_description(*file);
        let mut files = Vec::from_iter(self.files.iter().copied().filter(is_of_model));
        let mut known =
            Vec::from_iter(files.iter().map(|file| loader.identity(&sources.file(*file).path)));
        let mut next = 0;
        while let Some(file) = files.get(next).map(|text| sources.file(*text)) {
            next += 1;
            for name in lines(file).filter_map(|(line, _)| included_name(line)) {
                let others = settings.options.include_folders.iter().map(PathBuf::as_path);
                let read = |folder: &std::path::Path| {
                    let path = loader.identity(&folder.join(&name));
                    loader.read(&path, limits::SOURCE_BYTES).ok().map(|bytes| (path, bytes))
                };
                if let Some((path, bytes)) =
                    file.path.parent().into_iter().chain(others).find_map(read)
                    && !known.contains(&path)
                {
                    files.push(sources.add(&path, bytes).content());
                    known.push(path);
                }
            }
        }
        files
    }

    /// Where `name` stands in the strings of a `c_state` or a `c_track`, and for a proctype in `PName->`.
    pub(super) fn words_for_c(&self, file: Span, name: &[u8], may_be_proctype: bool) -> Vec<Span> {
        let mut found = Vec::new();
        let pointer = [b"P", name].concat();
        for (line, span) in lines(self.store.sources.file(file)) {
            if [b"c_state", b"c_track"]
                .iter()
                .any(|keyword| line.trim_ascii().starts_with(*keyword))
            {
                found.extend(self.occurrences_of(span, name, true));
            }
            for word in self.occurrences_of(span, &pointer, false).filter(|_| may_be_proctype) {
                if line[(word.end - span.start) as usize..].trim_ascii_start().starts_with(b"->") {
                    found.push(Span::new(word.start + 1, word.end));
                }
            }
        }
        found
    }

    /// Whether the word is a macro that a suite or a setting defines.
    pub fn is_set_macro(&self, word: Span) -> bool {
        let name = self.store.symbols.find(self.store.sources.text(word));
        let defined = self
            .model
            .as_ref()
            .zip(name)
            .and_then(|(model, name)| model.code.preprocessed.macros.get(name, 0));
        defined.is_some_and(|defined| defined.source == MacroSource::CommandLine)
    }
}
