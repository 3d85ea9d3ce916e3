//! Which analysis each open document belongs to, kept fresh.

mod users;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

pub use users::User;

use super::documents::{BufferLoader, Documents, Stamp, identity};
use super::includers;
use super::suites::{self, Suites};
use crate::editor::{Analysis, Language, Settings};
use crate::environment::is_description;
use crate::source::{Loader, limits};

pub struct CachedAnalysis {
    pub analysis: Analysis,
    pub settings: Settings,
    /// The state of each file that it read or looked for.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// For an aspect, the path of its model.
    model: Option<PathBuf>,
}

impl CachedAnalysis {
    pub fn reads(&self, path: &Path) -> bool {
        self.stamps.contains_key(path)
    }

    fn is_fresh(&self, documents: &Documents) -> bool {
        self.stamps.iter().all(|(path, stamp)| documents.stamp(path) == *stamp)
    }
}

#[derive(Default)]
pub struct Workspace {
    pub documents: Documents,
    /// These are the editor's own.
    pub settings: Settings,
    suites: Suites,
    pub roots: Vec<PathBuf>,
    /// The analysis of each model or aspect, by its path.
    cache: BTreeMap<PathBuf, Rc<CachedAnalysis>>,
    /// For each open document, the files on disk that may include it.
    includers: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// For each open document, the model or aspect that it is checked as a part of, perhaps itself.
    main_files: BTreeMap<PathBuf, PathBuf>,
}

impl Workspace {
    pub fn configure(&mut self, settings: Settings) {
        self.settings = settings;
        self.cache.clear();
    }

    /// Looks again for includers of the documents that have none, after a file was saved.
    pub fn forget_includers(&mut self) {
        self.includers.retain(|path, _| self.main_files.get(path).is_some_and(|main| main != path));
    }

    pub fn analysis_of(&self, path: &Path) -> Option<&Rc<CachedAnalysis>> {
        self.cache.get(self.main_files.get(path)?)
    }

    pub fn main_file_of(&self, path: &Path) -> Option<&PathBuf> {
        self.main_files.get(path)
    }

    /// Looks for the mistakes of the analyses in use that `is_due` accepts, and tells whether it has found any.
    pub fn seek_mistakes(&self, language: Language, is_due: impl Fn(&Analysis) -> bool) -> bool {
        let mut has_found = false;
        for CachedAnalysis { analysis, settings, .. } in
            self.in_use(language).into_iter().map(Rc::as_ref)
        {
            if !analysis.has_sought_mistakes() && is_due(analysis) {
                let loader = BufferLoader::new(&self.documents);
                // The panic is on standard error, which editors keep as the server's log.
                let _ =
                    catch_unwind(AssertUnwindSafe(|| analysis.seek_mistakes(&loader, settings)));
                has_found |= !analysis.mistakes.get_or_init(Vec::new).is_empty();
            }
        }
        has_found
    }

    /// The analyses that open documents of one language belong to.
    pub fn in_use(&self, language: Language) -> Vec<&Rc<CachedAnalysis>> {
        let documents = self.documents.in_language(language);
        let mut mains: Vec<_> =
            documents.filter_map(|(path, _)| self.main_files.get(path)).collect();
        mains.sort();
        mains.dedup();
        mains.into_iter().filter_map(|main| self.cache.get(main)).collect()
    }

    /// Brings the analyses of one language's documents up to date, and tells whether any changed.
    pub fn refresh(&mut self, language: Language) -> bool {
        let before: Vec<_> = self.in_use(language).into_iter().map(Rc::downgrade).collect();
        let count_before = self.main_files.len();
        let open = &self.documents.open;
        self.main_files.retain(|path, _| open.get(path).is_some_and(|buffer| !buffer.is_foreign()));
        self.includers.retain(|path, _| open.contains_key(path));
        let has_closed = self.main_files.len() < count_before;
        let paths: Vec<_> = self
            .documents
            .in_language(language)
            .filter(|(_, buffer)| !buffer.is_foreign())
            .map(|(path, _)| path.clone())
            .collect();
        for path in &paths {
            let main = self.find_main_file(path, language, &paths);
            self.fresh_analysis(&main, language);
            self.main_files.insert(path.clone(), main);
        }
        if language == Language::Aspect {
            self.drop_unused();
        }
        let has_opened = self.main_files.len() > count_before;
        let after = self.in_use(language).into_iter().map(Rc::as_ptr);
        has_closed || has_opened || before.iter().map(Weak::as_ptr).ne(after)
    }

    fn drop_unused(&mut self) {
        let mut used: Vec<PathBuf> = self.includers.values().flatten().cloned().collect();
        for (path, main) in &self.main_files {
            used.push(path.clone());
            used.push(main.clone());
            if let Some(model) = self.cache.get(main).and_then(|cached| cached.model.clone()) {
                used.push(model);
            }
        }
        self.cache.retain(|path, _| used.contains(path));
    }

    /// The outermost file that includes `path`, or else `path`. `open` has the documents of its language.
    fn find_main_file(&mut self, path: &Path, language: Language, open: &[PathBuf]) -> PathBuf {
        let text = self.documents.open[path].text.as_bytes();
        let loader = BufferLoader::new(&self.documents);
        let names_model = || Settings::default().model_of(&loader, path, text).is_some();
        if matches!(language, Language::Description | Language::Suite)
            || (language == Language::Aspect && names_model())
        {
            return path.to_owned();
        }
        let on_disk = self.candidates_on_disk(path, language);
        // What the user has open says best which of several includers they mean.
        let mut in_use =
            if language == Language::Promela { self.models_of_open_aspects() } else { Vec::new() };
        in_use.extend_from_slice(open);
        let mut includers: Vec<PathBuf> = Vec::new();
        for other in in_use {
            if self.includes(&other, path, language) {
                includers.push(other);
            }
        }
        for (index, other) in on_disk.iter().enumerate() {
            // One on disk is needed only if none is known, or it may include the best so far.
            let is_needed = includers.is_empty()
                || on_disk[index..].iter().any(|inner| includers.contains(inner));
            if is_needed && self.includes(other, path, language) {
                includers.push(other.clone());
            }
        }
        let is_included = |inner: &PathBuf| {
            includers.iter().any(|outer| outer != inner && self.cache[outer].reads(inner))
        };
        let outermost = includers.iter().find(|inner| !is_included(inner));
        outermost.map_or(path, PathBuf::as_path).to_owned()
    }

    /// The files on disk that may include `path`. A model that can run by itself needs none.
    fn candidates_on_disk(&mut self, path: &Path, language: Language) -> Vec<PathBuf> {
        let find = || includers::candidates(path, language, &self.roots);
        let candidates = self.includers.entry(path.to_owned()).or_insert_with(find).clone();
        let is_whole_model = language == Language::Promela
            && !candidates.is_empty()
            && self.fresh_analysis(path, language).analysis.can_run();
        if is_whole_model { Vec::new() } else { candidates }
    }

    fn models_of_open_aspects(&mut self) -> Vec<PathBuf> {
        self.documents
            .in_language(Language::Aspect)
            .filter_map(|(aspect, buffer)| {
                let settings = self.suites.settings(aspect, &self.settings, &self.documents);
                settings.model_of(
                    &BufferLoader::new(&self.documents),
                    aspect,
                    buffer.text.as_bytes(),
                )
            })
            .filter(|model| !is_description(model))
            .map(|model| identity(&model))
            .collect()
    }

    fn includes(&mut self, outer: &Path, inner: &Path, language: Language) -> bool {
        outer != inner && self.fresh_analysis(outer, language).reads(inner)
    }

    fn fresh_analysis(&mut self, path: &Path, language: Language) -> Rc<CachedAnalysis> {
        if let Some(cached) = self.cache.get(path)
            && cached.is_fresh(&self.documents)
        {
            return cached.clone();
        }
        // The old one goes first, so that two are never in memory.
        self.cache.remove(path);
        let settings = &self.suites.settings(path, &self.settings, &self.documents);
        let cached = Rc::new(match language {
            Language::Promela => {
                self.record(path, settings, |loader| Analysis::of_model(loader, settings, path))
            }
            Language::Description => self
                .record(path, settings, |loader| Analysis::of_description(loader, settings, path)),
            Language::Aspect => self.analyse_aspect(path, settings),
            Language::Suite => {
                self.record(path, settings, |_| suites::analyse(path, &self.documents))
            }
        });
        self.cache.insert(path.to_owned(), cached.clone());
        cached
    }

    fn analyse_aspect(&mut self, path: &Path, settings: &Settings) -> CachedAnalysis {
        let text =
            BufferLoader::new(&self.documents).read(path, limits::SOURCE_BYTES).unwrap_or_default();
        // An aspect that names an aspect as its model must not take that one's place in the cache.
        let is_aspect = |model: &Path| {
            model == path || model.extension().is_some_and(|extension| extension == "asp")
        };
        let named = settings.model_of(&BufferLoader::new(&self.documents), path, &text);
        let named = named.map(|model| identity(&model));
        let model = named.filter(|model| !is_aspect(model));
        let base = model.as_ref().map(|model| self.base_for_aspects(model, settings));
        let mut cached = self.record(path, settings, |loader| {
            let base = base.as_ref().map(|base| &base.analysis);
            Analysis::of_aspect(loader, settings, path, text, base)
        });
        if let Some(base) = base {
            cached.stamps.extend(base.stamps.clone());
        }
        CachedAnalysis { model, ..cached }
    }

    /// The analysis of a model, which is read afresh once its aspects have made its store grow.
    fn base_for_aspects(&mut self, model: &Path, settings: &Settings) -> Rc<CachedAnalysis> {
        if self.cache.get(model).is_some_and(|cached| cached.analysis.is_worn()) {
            self.cache.remove(model);
        }
        let language =
            if is_description(model) { Language::Description } else { Language::Promela };
        let shared = self.fresh_analysis(model, language);
        if shared.settings.options == settings.options || language == Language::Description {
            return shared;
        }
        // The cell of this aspect has other macros than the first cell of its model.
        Rc::new(self.record(model, settings, |loader| Analysis::of_model(loader, settings, model)))
    }

    /// Runs `analyse` on the file at `path`, and notes what it reads.
    fn record(
        &self,
        path: &Path,
        settings: &Settings,
        analyse: impl FnOnce(&dyn Loader) -> Analysis,
    ) -> CachedAnalysis {
        let loader = BufferLoader::new(&self.documents);
        // The panic is on standard error, which editors keep as the server's log.
        let analysis = catch_unwind(AssertUnwindSafe(|| analyse(&loader))).unwrap_or_default();
        let mut stamps = loader.stamps.take();
        for read in suites::places(path).into_iter().chain([path.to_owned()]) {
            let stamp = self.documents.stamp(&read);
            stamps.insert(read, stamp);
        }
        CachedAnalysis { analysis, settings: settings.clone(), stamps, model: None }
    }
}
