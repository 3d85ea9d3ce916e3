//! Which analysis each open document belongs to, kept fresh.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::documents::{Documents, Reading, Stamp, identity};
use super::includers;
use crate::editor::{Analysis, Language, Settings};
use crate::environment::is_description;
use crate::source::{Loader, limits};

/// An analysis, and the state of each file that it read or looked for.
pub struct Entry {
    pub analysis: Analysis,
    stamps: BTreeMap<PathBuf, Stamp>,
    /// For an aspect, the path of its model.
    pub model: Option<PathBuf>,
}

#[derive(Default)]
pub struct Workspace {
    pub documents: Documents,
    pub settings: Settings,
    pub roots: Vec<PathBuf>,
    /// By the path of the model or aspect.
    entries: BTreeMap<PathBuf, Rc<Entry>>,
    /// For each open document, the files on disk that may include it.
    includers: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// For each open document, the model or aspect that it is checked as a part of, perhaps itself.
    homes: BTreeMap<PathBuf, PathBuf>,
}

impl Entry {
    pub fn reads(&self, path: &Path) -> bool {
        self.stamps.contains_key(path)
    }
}

impl Workspace {
    pub fn configure(&mut self, settings: Settings) {
        self.settings = settings;
        self.entries.clear();
    }

    /// Looks again for who includes the open documents, after a file was saved.
    pub fn forget_includers(&mut self) {
        self.includers.retain(|path, _| self.homes.get(path).is_some_and(|home| home != path));
    }

    pub fn home(&self, path: &Path) -> Option<&Rc<Entry>> {
        self.entries.get(self.homes.get(path)?)
    }

    /// The analyses that open documents of one language belong to.
    pub fn shown(&self, language: Language) -> Vec<&Rc<Entry>> {
        let is_wanted = |path: &PathBuf| {
            self.documents.open.get(path).is_some_and(|buffer| buffer.language == language)
        };
        let mut homes: Vec<_> =
            self.homes.iter().filter(|(path, _)| is_wanted(path)).map(|(_, home)| home).collect();
        homes.sort();
        homes.dedup();
        homes.into_iter().filter_map(|home| self.entries.get(home)).collect()
    }

    /// Brings the analyses of one language's documents up to date, and tells whether any changed.
    pub fn refresh(&mut self, language: Language) -> bool {
        let before: Vec<_> = self.shown(language).into_iter().map(Rc::downgrade).collect();
        let open = &self.documents.open;
        let count = self.homes.len();
        self.homes.retain(|path, _| open.get(path).is_some_and(|buffer| !buffer.is_foreign()));
        self.includers.retain(|path, _| open.contains_key(path));
        let has_closed = self.homes.len() < count;
        let paths: Vec<_> = open
            .iter()
            .filter(|(_, buffer)| buffer.language == language && !buffer.is_foreign())
            .map(|(path, _)| path.clone())
            .collect();
        for path in &paths {
            let home = self.find_home(path, language, &paths);
            self.entry(&home, language);
            self.homes.insert(path.clone(), home);
        }
        if language == Language::Aspect {
            self.drop_unused();
        }
        has_closed
            || self.homes.len() != count
            || !before
                .iter()
                .map(std::rc::Weak::as_ptr)
                .eq(self.shown(language).into_iter().map(Rc::as_ptr))
    }

    fn drop_unused(&mut self) {
        let models = self.homes.values().filter_map(|home| self.entries.get(home)?.model.as_ref());
        let used: Vec<PathBuf> = models
            .chain(self.homes.iter().flat_map(|(path, home)| [path, home]))
            .chain(self.includers.values().flatten())
            .cloned()
            .collect();
        self.entries.retain(|path, _| used.contains(path));
    }

    fn find_home(&mut self, path: &Path, language: Language, open: &[PathBuf]) -> PathBuf {
        let text = self.documents.open[path].text.as_bytes();
        let names_model = || Settings::default().model_of(path, text).is_some();
        if language == Language::Description || (language == Language::Aspect && names_model()) {
            return path.to_owned();
        }
        let on_disk = self
            .includers
            .entry(path.to_owned())
            .or_insert_with(|| includers::candidates(path, language, &self.roots))
            .clone();
        let is_model = language == Language::Promela
            && !on_disk.is_empty()
            && self.entry(path, language).analysis.can_run();
        let on_disk = if is_model { Vec::new() } else { on_disk };
        // What the user has open says best which of several includers they mean.
        let aspects = self.documents.open.iter().filter(|(_, buffer)| {
            buffer.language == Language::Aspect && language == Language::Promela
        });
        let models = aspects
            .filter_map(|(aspect, buffer)| self.settings.model_of(aspect, buffer.text.as_bytes()))
            .filter(|model| !is_description(model))
            .map(|model| identity(&model));
        let in_use: Vec<PathBuf> = models.chain(open.iter().cloned()).collect();
        let mut includers: Vec<PathBuf> = Vec::new();
        for (index, other) in
            in_use.iter().chain(&on_disk).enumerate().filter(|(_, other)| *other != path)
        {
            // One on disk is needed only if none is known, or it includes the best so far.
            let is_needed = index < in_use.len()
                || includers.is_empty()
                || on_disk
                    .iter()
                    .skip_while(|outer| *outer != other)
                    .any(|inner| includers.contains(inner));
            if is_needed && self.entry(other, language).reads(path) {
                includers.push(other.clone());
            }
        }
        let includes =
            |outer: &PathBuf, inner: &PathBuf| outer != inner && self.entries[outer].reads(inner);
        let outermost =
            includers.iter().find(|inner| !includers.iter().any(|outer| includes(outer, inner)));
        outermost.map_or(path, PathBuf::as_path).to_owned()
    }

    fn entry(&mut self, path: &Path, language: Language) -> Rc<Entry> {
        let is_fresh = |entry: &&Rc<Entry>| {
            entry.stamps.iter().all(|(path, stamp)| self.documents.stamp(path) == *stamp)
        };
        if let Some(entry) = self.entries.get(path).filter(is_fresh) {
            return entry.clone();
        }
        // The old one goes first, so that two are never in memory.
        self.entries.remove(path);
        let entry = Rc::new(self.analyse(path, language));
        self.entries.insert(path.to_owned(), entry.clone());
        entry
    }

    fn analyse(&mut self, path: &Path, language: Language) -> Entry {
        let text = (language == Language::Aspect).then(|| {
            Reading::new(&self.documents).read(path, limits::SOURCE_BYTES).unwrap_or_default()
        });
        let model = text
            .as_ref()
            .and_then(|text| self.settings.model_of(path, text))
            .map(|model| identity(&model));
        // An aspect that names an aspect as its model must not take that one's entry.
        let is_aspect = |model: &PathBuf| {
            model == path || model.extension().is_some_and(|extension| extension == "asp")
        };
        let model = model.filter(|model| !is_aspect(model));
        let base = model.as_ref().map(|model| {
            self.entries.retain(|path, entry| path != model || !entry.analysis.is_worn());
            self.entry(
                model,
                if is_description(model) { Language::Description } else { Language::Promela },
            )
        });
        let reading = Reading::new(&self.documents);
        let analyse = || match text {
            Some(text) => Analysis::of_aspect(
                &reading,
                &self.settings,
                path,
                text,
                base.as_ref().map(|base| &base.analysis),
            ),
            None if language == Language::Description => {
                Analysis::of_description(&reading, &self.settings, path)
            }
            None => Analysis::of_model(&reading, &self.settings, path),
        };
        // The panic is on standard error, which editors keep as the server's log.
        let analysis = catch_unwind(AssertUnwindSafe(analyse)).unwrap_or_default();
        let mut stamps = reading.stamps.take();
        stamps.insert(path.to_owned(), self.documents.stamp(path));
        stamps.extend(base.iter().flat_map(|base| base.stamps.clone()));
        Entry { analysis, stamps, model }
    }
}
